from PySide6.QtWidgets import QLabel, QLineEdit, QPushButton

from app.desktop.dialogs.base import Dialog
from app.desktop.field_words import without_flags
from app.desktop.widgets import button
from tests.window.looks import faults
from tests.window.tour import Tour


def test_pages_and_dialogs_have_names_and_room_and_work_by_keyboard(ui):
    tour = Tour(ui)
    tour.everything()
    assert not tour.faults, "\n".join(tour.faults)
    assert len(tour.dialogs) >= 25

    # The checks do see faults.
    dialog, pressed = Dialog(ui.window, "Faulty"), []
    narrow, mouse_only = QLabel("Far too long"), QPushButton("Mouse only")
    narrow.setFixedWidth(20)
    mouse_only.setFocusPolicy(mouse_only.focusPolicy().NoFocus)
    dialog.lay_out(QLineEdit(), narrow, mouse_only, buttons=[button("Go", lambda: pressed.append("Go"))])
    dialog.resize(400, 750)
    dialog.open()
    ui.settle()
    assert faults(dialog) == [
        "QLineEdit “” has no accessible name",
        "QLabel “Far too long” is narrower than its text",
        "it takes 400x750",
        "QPushButton “Mouse only” is not reached by Tab",
    ]

    # Enter presses the main button, but not with the keyboard on Cancel.
    ui.keys("Return", "Tab", "Return")
    assert (pressed, ui.dialog) == (["Go"], None)


def test_advice_names_fields_in_place_of_flags():
    said = without_flags(
        "Add it under a folder (--into), or replace it (--replace). Choose one with --format."
    )
    assert said == "Add it under a folder, or replace it (see Name clashes). Choose one under Format."


def test_the_keyboard_reaches_a_message_and_comes_back(ui):
    taken, canvas = [], ui.page.canvas
    canvas.setFocus()
    ui.window.notice.complain("Something.", [("Mend it", lambda: taken.append(1))])
    ui.settle()
    ui.keys("Shift+F6", "Space")
    assert taken == [1]
    ui.keys("Esc")
    assert ui.window.notice.isHidden()
    assert canvas.hasFocus()
