import pytest
from PySide6.QtCore import QUrl

from annotators.core.document import Document
from annotators.domains.boxes.shapes import Box
from review.quality import blind
from review.workflow import members, revisions
from review.workflow.drafts import Work
from review.workflow.workspace import Workspace
from tests.window.scenes import stored, submit


@pytest.fixture
def disputed(launch, team):
    submit(team, "page-2.png")
    item = stored(team, "page-2.png").item
    boxes = (Box(52, 50, 150, 120, id="a", label="window"), Box(200, 200, 250, 250, id="b", label="door"))
    with Workspace.open(team) as workspace:
        members.add_member(workspace.acting_as("lead"), "other", ["designer"])
        blind.serve(workspace.acting_as("other"), item, "duplicate")
        revisions.submit(workspace.acting_as("other"), Work(item.id, 0, Document(boxes)))
    ui = launch(team, "lead")
    ui.choose(ui.page.items.views, "To adjudicate")
    assert ui.listed == ["page-2.png"]
    ui.click_row(ui.page.items.rows, 0)
    ui.click("Adjudicate…")
    return ui


def test_one_key_for_each_disagreement_builds_the_revision(disputed, team):
    ui = disputed
    assert ui.dialog.warning.text().startswith("You, designer and other will be authors")
    ui.keys("2", "Ctrl+Return", "Return")
    assert stored(team, "page-2.png").item.head == 1
    ui.keys("Esc")
    ui.window.open_workspace(str(team), "lead")
    ui.settle()
    ui.click("Adjudicate…")
    assert (ui.dialog.picks, ui.dialog.overlay.view.centre) == ({0: "second"}, (225, 225))
    ui.keys("2", "Up", "1", "Ctrl+Return")
    view = stored(team, "page-2.png")
    assert [(e.label, e.x0) for e in view.document.elements] == [("door", 50), ("door", 200)]
    assert (ui.dialog, len(ui.elements), ui.page.adjudication.isVisible()) == (None, 2, False)
    ui.bench.desk.reload()
    ui.settle()
    assert ui.notice.startswith("Adjudicated page-2.png")


def test_a_restoring_is_not_noted_on_revisions_after_the_adjudicated_one(disputed):
    ui = disputed
    ui.keys("Ctrl+2")
    ui.click("Correct it first")
    ui.page.inspector.history.anchorClicked.emit(QUrl("restore:1"))
    ui.settle()
    ui.drag((300, 30), (350, 80))
    ui.keys("Esc")
    item = ui.bench.item
    assert item.work().restored == 1
    ui.click("Submit as adjudication")
    ui.click("Submit")
    assert (item.work().base, item.work().restored) == (2, 0)


def test_the_result_can_be_corrected_with_the_ordinary_tools(disputed, team):
    ui = disputed
    ui.keys("Ctrl+2")
    ui.click("Correct it first")
    ui.drag((300, 30), (350, 80))
    ui.keys("Esc")
    ui.click("Submit as adjudication")
    ui.click("Submit")
    view = stored(team, "page-2.png")
    assert (view.history.revisions[-1].origin, len(view.document.elements), view.draft) == (
        "adjudicated",
        3,
        None,
    )
    assert not ui.page.adjudication.isVisible()
