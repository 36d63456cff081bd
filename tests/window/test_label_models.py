"""Labels with pictures and tags, in the dialog, the list and on the command line."""

import pytest
from PySide6.QtCore import Qt

from annotators.core.labels import Label, Tag
from app.desktop.label_pictures import tile
from app.launch import main
from tests.formats.making import encoded, folder, patched, picture
from tests.window.scenes import stored

VEC = "%VEC-1.0 40 20\nL C 2 2 38 18 1\n"


@pytest.fixture
def models(tmp_path):
    pumps = {f"pump{at}.png": encoded(patched()) for at in range(1, 10)}
    return folder(tmp_path / "models", {"door.vec": VEC, "torn.png": b"\x89PNG", **pumps})


def test_a_folder_becomes_labels_that_can_be_filtered(ui, team, models):
    panel = ui.page.inspector.labels
    assert not panel.filter.isVisible()
    ui.keys("Ctrl+L")
    ui.pick_in_file_dialog(models)
    ui.click("Add from a folder of models…")
    ui.until(ui.dialog.unread.isVisible)
    assert "torn.png" in ui.dialog.unread.toPlainText()
    ui.click("Save")
    labels = stored(team, "page-1.png").dataset.labels
    assert [one.name for one in labels if one.picture] == ["door", *(f"pump{at}" for at in range(1, 10))]
    rows = panel.rows.model()
    ui.fill(panel.filter, "lines")
    assert rows.stringList() == ["door"]
    assert "primitives: lines" in rows.index(0).data(Qt.ItemDataRole.ToolTipRole)
    ui.fill(panel.filter, "mp7")
    ui.keys("Return")
    assert (ui.canvas.label, ui.canvas.hasFocus(), rows.rowCount()) == ("pump7", True, len(labels))


def test_a_picture_is_set_and_removed_and_tags_are_edited(ui, team, models):
    ui.keys("Ctrl+L")
    editor = ui.dialog.labels
    ui.pick_in_file_dialog(models / "torn.png")
    ui.click("Choose a picture…")
    ui.until(lambda: "torn.png" in ui.dialog.problem.text())
    ui.pick_in_file_dialog(models / "door.vec")
    ui.click("Choose a picture…")
    ui.until(editor.picture.isVisible)
    ui.click("Remove the picture")
    ui.click("Add tag")
    ui.type("plumbing")
    ui.click("Save")
    door = stored(team, "page-1.png").dataset.labels.get("door")
    assert (door.picture, door.tags) == (b"", (Tag("primitives", "lines"), Tag("domain", "plumbing")))


def test_the_command_takes_the_good_models_and_fails_for_the_bad(team, models, capsys):
    name = stored(team, "page-1.png").dataset.name
    assert main(["dataset", "set", name, "--models", str(models), "--db", str(team), "--as", "lead"]) == 1
    assert "torn.png" in capsys.readouterr().err
    assert sum(bool(one.picture) for one in stored(team, "page-1.png").dataset.labels) == 10


@pytest.mark.parametrize(("cut", "shade"), [(None, 0), (45, 255)])
def test_a_damaged_picture_leaves_an_empty_tile(qapp, cut, shade):
    made = tile(Label("a", "#ff0000", picture=picture(64, 64, shade=0)[:cut]), 32, 1)
    assert made.toImage().pixelColor(16, 16).green() == shade
