"""The grid of crops, with real events."""

from annotators.core.report import Report
from annotators.domains import all_domains
from review.datasets.importing import ImportRequest, import_collection
from review.workflow import datasets
from review.workflow.workspace import Workspace
from tests.window.scenes import stored, submit


def click_crop(ui, at):
    grid = ui.shown_page.grid
    ui.click(grid.viewport(), grid.place_of(at).center())


def test_a_validator_marks_only_the_bad_crop_and_its_item_goes_back(launch, team):
    submit(team, "page-1.png", bounds=(0.0, 0.0, 20.0, 20.0))
    submit(team, "page-2.png")
    ui = launch(team, "first")
    ui.click("Search")
    grid = ui.shown_page.grid
    assert [(crop.item.name, crop.group) for crop in grid.crops] == [
        ("page-1.png", "door"),
        ("page-2.png", "door"),
    ]
    assert [crop.image.pixelColor(42, 42).getRgb()[:3] for crop in grid.crops] == [
        (200, 0, 0),
        (200, 200, 200),
    ]
    assert not ui.window.commands["approve"].isEnabled()
    click_crop(ui, 0)
    ui.keys("Space", "Right", "Space")
    ui.click("Return 1 item")
    assert ui.shown_page.news.text() == "Pinned and returned 1 item."
    assert [stored(team, name).item.state for name in ("page-1.png", "page-2.png")] == [
        "in-review",
        "returned",
    ]
    assert [thread.pin.element_id for thread in stored(team, "page-2.png").threads] == ["theirs"]
    ui.keys("Return")
    assert (ui.bench.task, ui.name, ui.editor.selection) == ("review", "page-1.png", {"theirs"})


def test_hits_are_relabelled_after_their_effect_was_shown(launch, team):
    submit(team, "page-1.png")
    submit(team, "page-2.png")
    ui = launch(team, "lead")
    ui.keys("Ctrl+5")
    page = ui.shown_page
    ui.choose(page.state, "Any state")
    ui.choose(page.new_label, "window")
    click_crop(ui, 1)
    ui.click("Relabel 1 marked…")
    assert "1 element in 1 item would become “window”" in ui.dialog.text()
    ui.click("Relabel")
    assert [(crop.item.name, crop.group) for crop in page.grid.crops] == [
        ("page-1.png", "door"),
        ("page-2.png", "window"),
    ]
    ui.fill(page.text, "nowhere")
    ui.keys("Return")
    assert (page.grid.crops, page.grid.message) == ([], "Nothing matches.")


def test_every_element_of_every_domain_gets_a_crop_that_shows_something(launch, team):
    wanted = {}
    with Workspace.open(team) as workspace:
        for key, domain in all_domains().items():
            examples = domain.examples(1)
            import_collection(workspace.acting_as("lead"), ImportRequest(key), examples, Report())
            wanted[key] = len(next(iter(examples.samples)).document.elements)
    ui = launch(team, "lead")
    ui.click("Search")
    for key, count in wanted.items():
        ui.choose(ui.window.view.top_bar.datasets, key)
        images = [crop.image for crop in ui.shown_page.grid.crops]
        assert len(images) == count
        assert all(len(set(bytes(image.constBits()))) > 3 for image in images)


def test_another_dataset_opens_on_what_waits_for_the_validator(launch, team):
    submit(team, "page-1.png")
    with Workspace.open(team) as workspace:
        (plans,) = datasets.all_datasets(workspace)
        spare = datasets.create(workspace.acting_as("lead"), "spare")
    ui = launch(team, "first")
    ui.click("Search")
    for dataset, state in ((spare, "Any state"), (plans, "Waiting for me")):
        ui.bench.desk.open_dataset(dataset.id)
        ui.settle()
        assert ui.shown_page.state.currentText() == state
