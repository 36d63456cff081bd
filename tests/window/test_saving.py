"""No stroke is lost: not to a kill, a refusing database, a second window or another member."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from PySide6.QtCore import QUrl

from tests.window.scenes import stored, submit

KILLED = """
import os, sys
from PySide6.QtWidgets import QApplication
from tests.window.driver import Driver
app = QApplication([])
ui = Driver(sys.argv[1], "designer")
ui.drag((50, 50), (150, 120))
ui.keys("Return")
ui.type("half a wo")
ui.keys("Return", "P")
ui.tap((200, 200), (300, 200), (250, 280))
os.kill(os.getpid(), 9)
"""


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(statement)


def test_drafts_save_themselves_and_the_window_says_so(ui, team):
    ui.press((50, 50))
    ui.release((150, 120))
    ui.saved()
    assert ui.page.status.saved.text() == "Draft saved"
    assert stored(team, "page-1.png").draft.document == ui.editor.document
    assert ui.state == "Draft"


def test_closing_keeps_even_the_last_edit_and_reopens_where_it_was(launch, team, own_home):
    ui = launch(team, "designer")
    ui.keys("D")
    ui.drag((50, 50), (150, 120))
    ui.window.close()
    assert not list(own_home.rglob("*.journal"))
    again = launch()
    assert (again.window.view.desk.me.name, again.name) == ("designer", "page-2.png")
    assert again.bounds == [(50, 50, 150, 120)]


def test_a_kill_loses_nothing_not_even_half_a_word_or_half_a_polygon(launch, team):
    command = [sys.executable, "-c", KILLED, str(team)]
    killed = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert killed.returncode in (9, -9), killed.stderr
    ui = launch(team, "designer")
    assert "recovered" in ui.notice
    assert [(element.kind, element.text) for element in ui.elements] == [
        ("box", "half a wo"),
        ("polygon", ""),
    ]


def test_a_refusing_database_is_shown_and_the_work_arrives_later(ui, team):
    sql(team, "CREATE TRIGGER full BEFORE INSERT ON draft BEGIN SELECT RAISE(ABORT, 'no room'); END")
    ui.drag((50, 50), (150, 120))
    ui.keys("D", "A")
    assert ui.page.status.saved.text() == "Not saved: 1 draft kept on this computer"
    assert "no room" in ui.notice
    assert ui.bounds == [(50, 50, 150, 120)]
    sql(team, "DROP TRIGGER full")
    ui.keys("Ctrl+S")
    assert ui.page.status.saved.text() == "Draft saved"
    assert stored(team, "page-1.png").draft.document == ui.editor.document


def test_work_that_the_database_refused_to_the_end_is_there_next_time(launch, team):
    ui = launch(team, "lead")
    sql(team, "CREATE TRIGGER full BEFORE INSERT ON draft BEGIN SELECT RAISE(ABORT, 'no room'); END")
    ui.drag((50, 50), (150, 120))
    ui.window.close()
    sql(team, "DROP TRIGGER full")
    assert launch(team, "lead").bounds == [(50, 50, 150, 120)]


def test_closing_asks_first_when_the_work_is_kept_nowhere(ui, team, own_home):
    (own_home / "recovery").write_text("in the way")
    sql(team, "CREATE TRIGGER full BEFORE INSERT ON draft BEGIN SELECT RAISE(ABORT, 'no room'); END")
    ui.drag((50, 50), (150, 120))
    ui.keys("Ctrl+S", "Ctrl+Q")
    assert "not saved anywhere" in ui.dialog.text()
    ui.click("Cancel")
    assert ui.window.isVisible()
    sql(team, "DROP TRIGGER full")
    ui.keys("Ctrl+S")
    assert stored(team, "page-1.png").draft is not None


@pytest.mark.parametrize("choice", ["Keep mine", "Take theirs"])
def test_a_stale_submission_shows_both_versions_and_keeps_both(ui, team, choice):
    ui.drag((200, 200), (260, 240))
    submit(team, "page-1.png")
    ui.keys("Ctrl+Return")
    assert "Your work is kept" in ui.notice
    assert "designer wrote revision 1 while you worked" in ui.banner
    assert ui.colour_at((100, 50)) != (200, 200, 200)
    ui.click(choice)
    if choice == "Take theirs":
        assert ui.bounds == [(50, 50, 150, 120)]
        ui.tab("History")
        ui.page.inspector.history.anchorClicked.emit(QUrl("draft:0"))
        ui.settle()
        ui.click("Use as my draft")
    ui.click("Submit")
    view = stored(team, "page-1.png")
    assert (view.item.head, view.document.elements[0].bounds) == (2, (200, 200, 260, 240))


def test_switching_member_puts_away_drafts_undo_and_the_clipboard(ui, team):
    ui.drag((50, 50), (150, 120))
    ui.keys("Ctrl+C")
    ui.click("designer")
    assert ui.name == "page-2.png"
    ui.keys("A", "Ctrl+V", "Ctrl+Y")
    assert (ui.name, ui.elements, ui.editor.can_undo) == ("page-1.png", (), False)
    ui.click("lead")
    assert ui.bounds == [(50, 50, 150, 120)]
    assert stored(team, "page-1.png", "designer").draft is None
