from annotators.core.images import decode
from review.workflow import items, verdicts
from review.workflow.datasets import named
from review.workflow.workspace import Workspace
from tests.window.scenes import submit


def test_what_the_preview_shows_is_what_is_written_and_a_copy_becomes_a_dataset(launch, team, tmp_path):
    submit(team, "page-1.png")
    with Workspace.open(team) as workspace:
        item = items.named(workspace, named(workspace, "plans"), "page-1.png")
        for name in ("first", "second"):
            item = verdicts.approve(workspace.acting_as(name), item)
    ui = launch(team, "lead")
    ui.window.commands["generate"].trigger()
    ui.settle()
    dialog = ui.dialog
    sheet, recipe = dialog.preview.sheet, dialog.recipe
    clean = sheet.tiles[0].image.tobytes()
    ui.choose(recipe.noise, "Level 1")
    assert len(sheet.tiles) == 6
    assert sheet.tiles[0].image.tobytes() != clean
    ui.fill(dialog.symbols.models, tmp_path / "nowhere")
    ui.keys("Return")
    assert not sheet.tiles
    assert "no such file" in dialog.preview.summary.text()
    ui.keys("Ctrl+A", "Backspace", "Return")
    dialog.symbols.images.setValue(7)
    dialog.out.setText(str(tmp_path / "out"))
    ui.click("Next page")
    # Typed, and not ended with Enter.
    ui.fill(recipe.rotation[1], 40)
    ui.click("Generate")
    (last,), written = sheet.tiles, sorted((tmp_path / "out" / "rotation-noise-1-m50").iterdir())
    assert (len(written), decode(written[-1].read_bytes()).tobytes()) == (7, last.image.tobytes())
    ui.click("Generate")
    assert "not empty" in dialog.report.whole_text

    ui.choose(dialog.mode, "The suite")
    assert dialog.preview.summary.text().startswith("72 tests with 504 images")
    ui.choose(dialog.mode, "A degraded copy")
    ui.choose(dialog.target, "A new dataset")
    assert [(tile.caption, len(tile.lines)) for tile in sheet.tiles] == [
        ("Validated: page-1.png", 1),
        ("Copy: page-1.png", 1),
    ]
    dialog.out.setText("worn")
    ui.click("Generate")
    ui.click("Open the dataset")
    desk = ui.window.view.desk
    assert (desk.dataset.name, ui.listed, desk.tally.states["generated"]) == ("worn", ["page-1.png"], 1)
