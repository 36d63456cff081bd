"""A change of rules in the window: from the editor, to the members, to a list that is reopened."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from app.desktop.guideline_view import GuidelineView
from review.workflow import verdicts
from review.workflow.workspace import Workspace
from tests.window.scenes import boxes_in, stored, submit

RED = 0xFFC80000


def pick(ui, opener, *path):
    """Clicks through a button's menu."""
    menu = opener.menu()
    menu.popup(opener.mapToGlobal(QPoint()))
    ui.settle()
    for title in path:
        action = next(one for one in menu.actions() if one.text().startswith(title))
        ui.click(menu, menu.actionGeometry(action).center())
        if menu := action.menu():
            ui.until(menu.isVisible)


def shows_red(widget):
    image = widget.grab().toImage()
    return any(image.pixel(x, y) == RED for x in range(0, 60, 3) for y in range(0, image.height(), 3))


def test_new_rules_reach_the_members_and_older_work_is_reopened(launch, team, scans, tmp_path):
    for name in ("page-1.png", "page-2.png"):
        submit(team, name)
        with Workspace.open(team) as workspace:
            for validator in ("first", "second"):
                verdicts.approve(workspace.acting_as(validator), stored(team, name).item)
    ui = launch(team, "lead")
    items, inspector, commands = ui.page.items, ui.page.inspector, ui.window.commands

    commands["rules"].trigger()
    ui.settle()
    dialog = ui.dialog
    ui.fill(dialog.guideline, "Include the <b>frame</b>.")
    ui.pick_in_file_dialog(scans / "page-1.png")
    ui.click("Add a picture…")
    assert shows_red(dialog.writing.preview)
    pasted = QImage(8, 8, QImage.Format.Format_RGB32)
    pasted.fill(0)
    QApplication.clipboard().setImage(pasted)
    ui.keys("Ctrl+V")
    ui.keys("Escape")
    assert (ui.dialog, len(dialog.writing.pictures)) == (dialog, 2)
    ui.click(dialog.tabs.tabBar(), dialog.tabs.tabBar().tabRect(1).center())
    ui.click("Merge into another label…")
    ui.click("Merge")
    ui.click("Save")
    assert inspector.news_bar is None

    ui.window.view.desk.switch_member(stored(team, "page-1.png", "designer").me.id)
    ui.settle()
    assert (ui.dialog, ui.canvas.hasFocus()) == (None, True)
    assert inspector.news_bar.text.text() == "The guideline and labels changed since you last worked."
    ui.tab("Guideline")
    assert "<b>frame</b>" in inspector.guideline.toPlainText()
    assert shows_red(inspector.guideline)
    ui.click("Show what changed")
    assert all(part in ui.dialog.changes.toPlainText() for part in ("Merged “door”", "<b>frame</b>", "every"))
    assert not inspector.news_bar.isVisible()
    ui.click_row(ui.dialog.list, 2)
    ui.click("List the 2 items validated under it")
    assert (ui.listed, [one.label for one in ui.elements]) == (["page-1.png", "page-2.png"], ["window"])

    (tmp_path / "tags.csv").write_text("item,language\npage-1,Tamil\npage-2,Urdu\npage-10,Tamil\nx,y\n")
    pick(ui, items.more, "Split or tag")
    ui.pick_in_file_dialog(tmp_path / "tags.csv")
    ui.click("From a CSV file…")
    assert ui.dialog.windowTitle() == "Not all rows were taken"
    ui.keys("Esc")
    assert QApplication.activeModalWidget() is None
    pick(ui, items.more, "Tag", "language", "Tamil")
    assert ui.listed == ["page-1.png"]
    pick(ui, items.more, "Save or delete")
    ui.fill(ui.dialog.name, "Old Tamil")
    ui.keys("Return")
    pick(ui, items.more, "Export")
    assert ui.shown_page.only.currentText() == "Old Tamil"
    ui.export("COCO", tmp_path / "out")
    assert list(boxes_in(tmp_path / "out")[1]) == ["page-1"]

    ui.keys("Ctrl+5")
    page = ui.shown_page
    assert len(page.grid.crops) == 2
    pick(ui, page.narrow, "Saved filters", "Old Tamil")
    assert [crop.item.name for crop in page.grid.crops] == ["page-1.png"]
    pick(ui, page.narrow, "Reopen")
    assert "1 item would be returned for rework, and 2 approvals" in ui.dialog.report.whole_text
    assert not ui.dialog.reopen_button.isEnabled()
    ui.fill(ui.dialog.reason, "Frames count now")
    ui.keys("Return")
    assert [stored(team, name).item.state for name in ("page-1.png", "page-2.png")] == [
        "returned",
        "validated",
    ]
    ui.keys("Ctrl+1")
    assert (ui.listed, "Frames count now" in ui.banner) == ([], True)


def test_a_guideline_shows_no_file_of_this_computer(qtbot, scans, monkeypatch):
    monkeypatch.chdir(scans)
    view, file = GuidelineView(), scans / "page-1.png"
    qtbot.addWidget(view)
    view.resize(300, 600)
    ways = (f"![a]({file.as_posix()})", f"![]({file.as_uri()})", "> - 😀 ![b][c]![b][c]\n\n[c]: page-1.png")
    view.present("\n\n".join([*ways, "<img src='page-1.png'>", "| h |\n|---|\n| ![d](page-1.png) |"]), {})
    assert not shows_red(view)
    assert "\ufffc" not in view.toPlainText()
    assert "<img src='page-1.png'>" in view.toPlainText()
