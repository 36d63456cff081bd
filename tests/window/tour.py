"""Opens every page, tab and dialog that menus and buttons lead to, and lists their faults.

With a folder it tours the demo, saves a picture of each there, and names the dialogs that it never saw:

xvfb-run -s "-screen 0 1366x768x24" .venv/bin/python -m tests.window.tour FOLDER [--dark]
QT_SCALE_FACTOR=2 xvfb-run -s "-screen 0 2732x1536x24" .venv/bin/python -m tests.window.tour FOLDER
"""

import argparse
import importlib
import os
import pkgutil
import re
import tempfile
from pathlib import Path
from unittest.mock import patch

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QColorDialog, QFileDialog, QPushButton, QTabWidget
from shiboken6 import isValid

import app.desktop
from app.desktop.command_table import MENUS
from app.desktop.dialogs.base import Dialog
from app.desktop.dialogs.handing_out import HandOutDialog
from app.desktop.dialogs.password import PasswordDialog
from app.desktop.dialogs.releasing import WithdrawDialog
from app.desktop.dialogs.writing_out import RevisionDialog
from app.desktop.tasks.small_dialogs import LoginDialog
from app.desktop.top_bar import PAGES
from review.datasets import releases
from review.datasets.demo import create_demo
from tests.window.driver import Driver
from tests.window.looks import faults

_ON_BENCH = ("annotate", "review")
_WITHOUT_DOTS = ("Report",)
_CANCELLED = {
    "getOpenFileName": lambda *_, **__: ("", ""),
    "getSaveFileName": lambda *_, **__: ("", ""),
    "getExistingDirectory": lambda *_, **__: "",
}


class Tour:
    def __init__(self, ui, pictures=None):
        self.ui, self._pictures = ui, pictures
        self.faults, self.dialogs, self._visited = [], set(), set()

    def everything(self):
        self.commands()
        self.ui.window.notice.complain("A message stays until it is dismissed.", [("Offer", print)])
        self.look("message", self.ui.window)
        self.ui.window.notice.hide()
        for page in PAGES:
            self.page(page)

    def commands(self):
        for command in (one for menu in MENUS.values() for one in menu if one and one.title.endswith("…")):
            self.ui.window.view.show_page("annotate")
            if not command.mode and self.ui.window.commands[command.id].isVisible():
                self.follow(command.title, self.ui.window.commands[command.id].trigger)

    def page(self, page, name=""):
        self.ui.window.view.show_page(page)
        self.ui.settle()
        if page == "export":
            # The preview comes after a pause, and may turn the button off.
            self.ui.until(lambda: self.ui.shown_page.report.whole_text != "Looking…")
        self.explore(name or page, self.ui.window)

    def follow(self, name, opener):
        before = self.ui.dialog
        # The system's own dialogs would block.
        with (
            patch.multiple(QFileDialog, **_CANCELLED),
            patch.object(QColorDialog, "getColor", lambda *_: QColor()),
        ):
            opener()
            self.ui.settle()
        dialog = self.ui.dialog
        if dialog is before:
            if before is None:
                # It may have opened a field in the window.
                self.ui.keys("Esc")
            return
        self.dialogs.add(type(dialog))
        if (type(dialog), dialog.windowTitle()) not in self._visited:
            self._visited.add((type(dialog), dialog.windowTitle()))
            self.explore(name, dialog)
        self.ui.keys("Esc")
        if isValid(dialog) and dialog.isVisible():
            self.faults.append(f"{name}: Escape does not close it")
            dialog.done(0)
            self.ui.settle()

    def explore(self, name, top, within=None):
        within = within or top
        self.look(name, top)
        for one in self._shown(within, QPushButton):
            opens = isValid(one) and (one.text().endswith("…") or one.text() in _WITHOUT_DOTS)
            if (
                opens
                and one.isVisible()
                and one.isEnabled()
                and (key := (type(one.parent()), one.text())) not in self._visited
            ):
                self._visited.add(key)
                self.follow(f"{name} > {one.text()}", one.click)
        for tabs in self._shown(within, QTabWidget):
            first = tabs.currentIndex()
            for at in range(tabs.count()):
                if at != first and tabs.isTabVisible(at) and tabs.isVisible():
                    tabs.setCurrentIndex(at)
                    self.ui.settle()
                    self.explore(f"{name} > {tabs.tabText(at)}", top, tabs.widget(at))
            tabs.setCurrentIndex(first)

    def look(self, name, top):
        # A change of size goes up through the layouts, one for each pass of the event loop.
        for _ in range(4):
            self.ui.settle()
        if self._pictures:
            count = len(list(self._pictures.glob("*.png")))
            top.grab().save(
                str(self._pictures / f"{count:03} {re.sub(r'[^A-Za-z]+', ' ', name).strip()}.png")
            )
        for fault in faults(top):
            if (type(top), fault) not in self._visited:
                self._visited.add((type(top), fault))
                self.faults.append(f"{name}: {fault}")

    def open(self, member, dataset):
        desk = self.ui.window.view.desk
        desk.switch_member(next(one.id for one in desk.overview.members if one.name == member))
        desk.open_dataset(next(one.id for one in desk.overview.datasets if one.name == dataset))
        self.ui.settle()

    @staticmethod
    def _shown(within, kind):
        return [
            one for one in within.findChildren(kind) if one.isVisible() and one.window() is within.window()
        ]


def _leaves(kind):
    return [leaf for sub in kind.__subclasses__() for leaf in _leaves(sub) or [sub]]


def _less_travelled(tour):
    """What needs a certain item, a chosen row or a server."""
    ui, view = tour.ui, tour.ui.window.view
    desk = view.desk
    tour.open("Validator A", "Floor plans")
    view.show_page("review")
    ui.settle()
    ui.page.show_only("disputed")
    ui.settle()
    tour.follow("Adjudicate", ui.button("Adjudicate…").click)
    tour.open("Lead", "Floor plans")
    release = releases.all_of(desk.workspace, desk.dataset)[-1]
    for make in (
        lambda: RevisionDialog(view, desk, ui.bench.item.view, 1),
        lambda: WithdrawDialog(view, desk, release),
        lambda: PasswordDialog(view, desk, "Change my password", print),
        lambda: HandOutDialog(view, desk, desk.me, "a first password"),
        lambda: LoginDialog(view, desk, []),
    ):
        dialog = make()
        tour.follow(dialog.windowTitle(), dialog.open)


def tour_demo(workspace, pictures, theme):
    ui = Driver(workspace, "Lead")
    # What is left within its frame.
    ui.window.resize(1358, 728)
    tour = Tour(ui, pictures)
    ui.window.commands[f"theme.{theme}"].trigger()
    try:
        tour.open("Lead", "Floor plans")
        tour.everything()
        for dataset in ("Pages", "Equations", "Patterns", "Flowcharts"):
            tour.open("Lead", dataset)
            for page in _ON_BENCH:
                ui.window.view.show_page(page)
                ui.settle()
                tour.look(f"{dataset} {page}", ui.window)
        tour.open("Lead", "Equations")
        ui.window.view.show_page("annotate")
        ui.settle()
        tour.follow("Write", ui.window.commands["ink.write"].trigger)
        _less_travelled(tour)
        ui.window.view.show_page("score")
        ui.shown_page.setCurrentIndex(0)
        ui.settle()
        ui.click("See the demo’s systems")
        tour.explore("systems", ui.window, ui.shown_page.results)
        tour.open("Lead", "Simulated team")
        tour.page("team", "Simulated team")
        ui.window.close_workspace()
        ui.settle()
        tour.look("start", ui.window)
    finally:
        print("\n".join(tour.faults))
        ui.close()
    for module in pkgutil.walk_packages(app.desktop.__path__, "app.desktop."):
        importlib.import_module(module.name)
    print("Not seen:", ", ".join(one.__name__ for one in _leaves(Dialog) if one not in tour.dialogs))
    return tour.faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--demo", type=Path, help="a demo that was made before")
    asked = parser.parse_args()
    asked.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["TRUTHMARK_HOME"] = home
        application = QApplication([])
        found = tour_demo(asked.demo or create_demo(), asked.folder, "dark" if asked.dark else "light")
    raise SystemExit(bool(found))
