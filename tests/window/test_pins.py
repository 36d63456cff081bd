from PIL import Image
from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from annotators.core.report import Report
from review.datasets.files import ReadRequest
from review.datasets.importing import ImportRequest, run_import
from review.workflow.workspace import Workspace
from tests.window.scenes import SIZE, stored, submit


def test_a_validator_pins_faults_and_the_designer_resolves_them_one_by_one(launch, team):
    submit(team, "page-1.png")
    ui = launch(team, "first")
    pins, whole = ui.page.reviewing.pins, ui.canvas.view.scale
    ui.keys("Tab")
    assert (ui.page.reviewing.bar.position.text(), ui.canvas.view.scale > whole) == ("1 of 1", True)
    ui.keys("3", "2", "Ctrl+Z", "Tab")
    assert (ui.editor.selection, ui.canvas.view.scale) == (frozenset(), whole)
    ui.hover((300, 200))
    ui.keys("1", "F2")
    ui.type("<b>A door")
    ui.keys("Return", "Return")
    assert "2 open pins" in ui.dialog.text()
    ui.click("Cancel")
    assert ui.page.minimumSizeHint().width() <= 1280
    ui.keys("X", "Return")

    ui.click("designer")
    assert ui.banner == "Returned by first: (1) Wrong label; (3) Missed: <b>A door"
    assert "<b>A door" in ui.page.reviewing.panel.text.toPlainText()
    assert (ui.editor.selection, ui.canvas.view.scale > whole) == ({"theirs"}, True)
    ui.keys("Right")
    assert pins.place(pins.current) == (151, 50)
    ui.keys("Del")
    assert pins.place(pins.current) == (150, 50)
    ui.keys("Ctrl+Z", "F4")
    assert [round(value, -1) for value in ui.canvas.view.centre] == [300, 200]
    ui.keys("Ctrl+Return")
    assert "1 pin still open" in ui.notice
    ui.keys("Ctrl+Return")
    view = stored(team, "page-1.png")
    assert (view.item.head, [one.is_open for one in view.threads]) == (2, [False, False, True])


def test_a_pin_on_empty_space_follows_a_source_that_is_scaled(launch, team, tmp_path):
    submit(team, "page-1.png")
    ui = launch(team, "first")
    ui.hover((300, 200))
    ui.keys("1", "X", "Return")
    Image.new("RGB", (2 * SIZE[0], 2 * SIZE[1])).save(tmp_path / "page-1.png")
    with Workspace.open(team) as workspace:
        asked = ImportRequest("plans", replace=True, scale=True)
        run_import(workspace.acting_as("lead"), asked, ReadRequest(tmp_path / "page-1.png"), Report())
    ui.click("designer")
    pins = ui.page.reviewing.pins
    assert [round(value, -1) for value in pins.place(pins.threads[0])] == [600, 400]
    ui.page.inspector.history.anchorClicked.emit(QUrl("revision:1"))
    ui.settle()
    assert [round(value, -1) for value in pins.place(pins.threads[0])] == [300, 200]


def test_a_half_typed_comment_outlasts_a_click_another_item_and_closing(launch, team):
    submit(team, "page-1.png")
    submit(team, "page-2.png")
    ui = launch(team, "first")
    at = ui.canvas.mapFrom(ui.window, ui.on_screen((100, 80)))
    menu = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, ui.canvas.mapToGlobal(at))
    QApplication.sendEvent(ui.canvas, menu)
    QApplication.sendEvent(ui.canvas, QEvent(QEvent.Type.Leave))
    ui.keys(*["Down"] * 7, "Return")
    ui.type("Is this")
    ui.tap((300, 200))
    ui.type(" a")
    ui.click("Next in the list")
    assert (ui.name, ui.page.reviewing.comment.isVisible()) == ("page-2.png", False)
    ui.keys("A")
    ui.window.open_workspace(str(team), "first")
    ui.settle()
    ui.bench.open(stored(team, "page-1.png").item.id)
    ui.settle()
    ui.keys("Return")
    ui.type(" door?")
    ui.keys("Return")
    view = stored(team, "page-1.png")
    assert [(one.pin.element_id, one.words) for one in view.threads] == [("theirs", "Is this a door?")]
    assert view.item.approvals == 0


def test_a_validator_fixes_an_item_or_backs_out_and_goes_on_reviewing(launch, team):
    submit(team, "page-1.png")
    submit(team, "page-2.png")
    ui = launch(team, "first")
    ui.click("Fix it myself")
    assert "lead, second can still sign" in ui.dialog.text()
    ui.click("Fix it")
    ui.drag((200, 200), (260, 250))
    ui.saved()
    assert stored(team, "page-1.png", "first").draft
    ui.click("Back to review")
    ui.click("Discard")
    ui.saved()
    view = stored(team, "page-1.png", "first")
    assert (view.draft, view.set_aside, view.why_no_verdict, len(ui.elements)) == (None, (), "", 1)

    ui.keys("Shift+X")
    ui.click("Fix it")
    ui.drag((200, 200), (260, 250))
    ui.keys("Ctrl+Return")
    view = stored(team, "page-1.png", "first")
    assert (view.item.head, len(view.document.elements), view.me.id in view.author_ids) == (2, 2, True)
    assert (ui.name, ui.bench.task, ui.bench.editable) == ("page-2.png", "review", False)
