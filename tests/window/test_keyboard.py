"""Tab, Enter and the fields for paths, with the keyboard alone."""

from PySide6.QtWidgets import QApplication, QFileDialog, QWidgetItem
from shiboken6 import Shiboken

from app.desktop.top_bar import PAGES
from app.desktop.widgets import confirm
from tests.window.scenes import boxes_in, submit


def focused():
    one = QApplication.focusWidget()
    return one.accessibleName() or one.text()


def tab_to(ui, name, key="Tab"):
    """Returns the names on the way."""
    met = []
    while name not in met:
        assert len(met) < 40, met
        ui.keys(key)
        met.append(QApplication.focusWidget().accessibleName())
    return met


def test_tab_follows_the_layout_and_enter_presses_the_button(ui):
    assert [ui.window.commands.keys(f"page.{page}") for page in PAGES] == [[f"Ctrl+{n}"] for n in range(1, 7)]
    ui.keys("F6")
    assert tab_to(ui, "designer", "Shift+Tab") == ["second", "first", "designer"]
    ui.keys("Return")
    assert (ui.window.view.desk.me.name, ui.canvas.hasFocus()) == ("designer", True)
    ui.click("lead")
    ui.window.commands["assign"].trigger()
    ui.settle()
    ui.type("2")
    assert QApplication.focusWidget().text() == "2"
    ui.keys("Esc")
    # The rows are made after the field below them.
    ui.keys("Ctrl+3", "Tab")
    assert focused() == "lead is admin"
    tab_to(ui, "designer is admin")
    ui.keys("Space")
    assert (focused(), QApplication.focusWidget().isChecked()) == ("designer is admin", True)


def test_tab_leaves_no_wrappers_that_would_outlive_their_layout_items(ui):
    def wrapped():
        return {id(one) for one in Shiboken.getAllValidWrappers() if isinstance(one, QWidgetItem)}

    before = wrapped()
    ui.keys("F6", "Shift+Tab")
    assert (focused(), wrapped() - before) == ("second", set())


def test_the_keyboard_is_never_left_nowhere(ui):
    ui.keys("Ctrl+2", "F6")
    assert focused() == "Search by name"
    ui.keys("F6")
    assert ui.page.vacancy.hasFocus()

    # Enter in a field does not press the button to which the field gives the keyboard.
    ui.page.items.search.returnPressed.connect(ui.button("designer").setFocus)
    ui.keys("F6", "Return")
    assert ui.window.view.desk.me.name == "lead"

    ui.window.commands["new_dataset"].trigger()
    ui.settle()
    ui.type("plans")
    ui.keys("Return")
    assert "plans" in ui.dialog.problem.text()
    assert focused() == "Name"


def test_a_message_and_a_question_take_only_keys_that_are_meant_for_them(ui):
    taken, notice = [], ui.window.notice
    notice.complain("Something.", [("Mend it", lambda: taken.append("mend"))])
    ui.keys("F6")
    tab_to(ui, "Dataset", "Shift+Tab")
    assert tab_to(ui, "Mend it", "Shift+Tab") == ["Dismiss", "Mend it"]
    notice.complain("Something else.", [("Destroy it", lambda: taken.append("destroy"))])
    assert focused() == "Dataset"
    ui.keys("Shift+Tab", "Return")
    assert (notice.isHidden(), focused()) == (True, "Dataset")

    for keys in (["Return"], ["Tab", "Return"]):
        confirm(ui.window, "Really?", "It is final.", "Yes", lambda keys=keys: taken.append(keys))
        ui.settle()
        ui.keys(*keys)
        assert ui.dialog is None
    assert taken == [["Tab", "Return"]]


def test_folder_and_file_fill_the_field_and_begin_where_it_points(ui, scans, monkeypatch):
    ui.keys("Ctrl+I", "Tab")
    field = ui.dialog.source.path
    ui.pick_in_file_dialog(scans)
    ui.keys("Space")
    assert (field.text(), field.hasFocus()) == (str(scans), True)
    ui.pick_in_file_dialog("page-2.png")
    ui.keys("Tab", "Tab", "Space")
    assert field.text() == str(scans / "page-2.png")

    begun = []
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda _, __, start: begun.append(start) or "")
    field.setText(typed := str(scans / ("long" * 99) / "absent"))
    ui.click("Folder…")
    assert (begun, field.text()) == ([str(scans)], typed)


def test_history_exports_an_old_revision(launch, team, tmp_path):
    for left in (30.0, 40.0):
        submit(team, "page-1.png", bounds=(left, 50.0, 150.0, 120.0))
    ui = launch(team, "first")
    ui.tab("History")
    ui.page.inspector.history.setFocus()
    # Show, Compare… and Export…, for each revision.
    ui.keys(*["Tab"] * 6, "Return")
    assert ui.dialog.windowTitle() == "Export revision 1"
    ui.fill(ui.dialog.target.out, tmp_path / "old")
    ui.keys("Return")
    assert boxes_in(tmp_path / "old") == ("xml", {"page-1": [("door", (30, 50, 150, 120))]})
    assert list((tmp_path / "old").rglob("page-1.png"))
