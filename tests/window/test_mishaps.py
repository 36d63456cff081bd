"""A bug, on any thread, costs no work and leaves a log that can be passed on."""

import logging
import re
import sys
import threading
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication

from app.desktop.mishaps import catch_all, described
from review.workflow import drafts
from tests.window.driver import Driver
from tests.window.scenes import stored

SECRET = "pa55 w@rd"


def connect(password):
    raise ValueError(f"cannot use {password!r}")


def test_bugs_keep_the_draft_and_offer_the_log(qtbot, team, own_home, monkeypatch, request):
    ui = Driver(team, "lead")
    request.addfinalizer(ui.close)
    # So that they are put back afterwards.
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    monkeypatch.setattr(logging.getLogger("truthmark"), "handlers", [])
    catch_all(ui.window.notice)

    def copied(kind):
        ui.until(lambda: ui.notice.startswith(f"Something went wrong ({kind}). Your drafts are kept."))
        ui.settle()
        ui.click("Copy the log")
        return QApplication.clipboard().text()

    # In a tool, with a polygon under way.
    ui.keys("P")
    sound = ui.canvas.tool

    def breaking(*start):
        gesture = sound.begin(*start)
        preview = next(gesture)
        while (event := (yield preview)).at[0] < 300:
            preview = gesture.send(event)
        raise ZeroDivisionError

    ui.canvas.set_tool(replace(sound, begin=breaking))
    ui.tap((50, 50), (150, 50), (150, 150))
    with monkeypatch.context() as patched:
        # And while that is being saved. A KeyError is a LookupError, as a purged item's is.
        patched.setattr(drafts, "save", lambda actor, work: {}["missing"])
        try:
            ui.hover((350, 100))
        except ZeroDivisionError as error:
            # PySide hands it to the test that sent the event, where the event loop would call the hook.
            sys.excepthook(type(error), error, None)
        assert "in breaking" in copied("ZeroDivisionError")
        ui.keys("Ctrl+S")
        assert "KeyError: 'missing'" in copied("KeyError")
    ui.keys("Ctrl+S")
    assert [one.bounds for one in stored(team, "page-1.png").draft.document.elements] == [
        pytest.approx((50, 50, 150, 150), abs=1)
    ]

    # Raised by the interpreter, inside one overridden method that another has called.
    monkeypatch.setattr(ui.canvas, "_takes_release", lambda: [][0])
    with pytest.raises(IndexError):
        ui.tap((20, 200))

    thread = threading.Thread(target=connect, args=[SECRET])
    thread.start()
    thread.join()
    log, file = copied("ValueError"), (own_home / "errors.log").read_text("utf-8")
    assert log.startswith("Truthmark ")
    assert log.count("Traceback") == file.count("Traceback") == 3
    assert "cannot use '***'" in log
    assert "pa55" not in log + file


@pytest.mark.parametrize(
    "text",
    [
        f"postgresql://lead:{SECRET}@lab/truth",
        "postgresql://lead@lab/truth?password=pa55%20w%40rd&sslmode=require",
        f"host=lab password='{SECRET}'",
        str({"password": SECRET, "host": "lab"}),
        "[parameters: ('lab', 'SCRAM-SHA-256$4096:pa55$a:b')]",
    ],
)
def test_the_log_holds_no_password_that_an_error_quotes(text):
    error = RuntimeError("It failed.")
    error.__cause__ = ValueError(text)
    log = described(error)
    assert "lab" in log
    assert not re.search("pa55|(?<!passwo)rd", log)
