"""Starts Qt and shows the window."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from app.desktop.mishaps import catch_all
from app.desktop.window import MainWindow


def run(location: str | None, member: str | None) -> int:
    app = QApplication(["truthmark"])
    app.setApplicationName("Truthmark")
    # What start-up made lives for good; looking through it again would stall frames.
    gc.freeze()
    gc.enable()
    window = prepare(location, member)
    catch_all(window.notice)
    # Every edit is in the journal already, so Ctrl+C in the terminal can simply end the program.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return app.exec()


def prepare(location: str | None, member: str | None) -> MainWindow:
    # The window's thread waits this long for a busy worker each time that Qt calls into Python.
    sys.setswitchinterval(0.0005)
    window = MainWindow()
    if location is None:
        window.resume(member)
    elif "://" in location:
        window.open_workspace(location, member)
    else:
        window.open_path(Path(location), member)
    window.show()
    return window
