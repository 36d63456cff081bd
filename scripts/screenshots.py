"""Takes the screenshots in docs/images from the real window, on the demo.

xvfb-run -s "-screen 0 1366x768x24" .venv/bin/python scripts/screenshots.py [NAME...]
"""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from annotators.core.report import Report
from annotators.degrade import suites
from annotators.degrade.models import library
from app.desktop.background import Worker
from app.desktop.benchmarks.page import BenchmarksPage
from app.desktop.generator.dialog import GeneratorDialog
from app.desktop.pages.search import SearchPage
from app.desktop.pages.team_tabs import TeamTabs
from app.desktop.start import prepare
from review.datasets.demo import create_demo
from review.workflow import queue
from storage.listing import Filter, Trait

ROOT = Path(__file__).resolve().parent.parent
IMAGES = ROOT / "docs" / "images"
MATCHER = ROOT / "examples" / "template_matcher.py"


class Camera:
    def __init__(self) -> None:
        self.window = prepare(str(create_demo()), None)
        self.window.setGeometry(0, 0, 1366, 768)
        self.pause()
        assert self.window.view is not None
        self.view, self.desk, self.bench = self.window.view, self.window.view.desk, self.window.view.bench

    def pause(self) -> None:
        for _ in range(100):
            loop = QEventLoop()
            QTimer.singleShot(600, loop.quit)
            loop.exec()
            if not any(worker.pending for worker in self.window.findChildren(Worker)):
                return

    def do(self, *commands: str) -> None:
        for command in commands:
            self.window.commands[command].trigger()
            self.pause()

    def open(self, member: str, dataset: str, position: int | None = None, *having: Trait) -> None:
        self.desk.switch_member(next(one.id for one in self.desk.overview.members if one.name == member))
        self.desk.open_dataset(next(one.id for one in self.desk.overview.datasets if one.name == dataset))
        self.pause()
        if position is not None:
            chosen = Filter(self.desk.place.dataset_id, self.desk.me.id, having=having)
            listed = queue.matching(self.desk.actor, chosen)
            self.bench.open(listed[position])
            self.pause()

    def take(self, name: str, *commands: str, of: QWidget | None = None) -> None:
        self.do(*commands)
        self.window.notice.hide()
        self.pause()
        if is_wanted(name):
            (of or self.window).grab().save(str(IMAGES / f"{name}.png"))


def is_wanted(name: str) -> bool:
    return name in (sys.argv[1:] or [name])


def take_generator(camera: Camera) -> None:
    camera.do("generate")
    (dialog,) = camera.window.findChildren(GeneratorDialog)
    dialog.recipe.rotation[1].setValue(360)
    dialog.recipe.noise.setCurrentIndex(2)
    dialog.recipe.distortion.setCurrentIndex(2)
    dialog.seed.setText("7")
    dialog.out.setText("tests/rough")
    camera.take("generator", of=dialog)
    dialog.reject()


def take_scores(camera: Camera) -> None:
    camera.do("page.score")
    page = camera.view.pages.currentWidget()
    assert isinstance(page, BenchmarksPage)
    page.results.show_demo()
    camera.pause()
    page.results.comparison.setCurrentWidget(page.results.comparison.items)
    camera.take("results")
    if is_wanted("series"):
        suite, results = Path("suite"), Path("Template matcher")
        suites.write_tests("grec03", suites.grec03(library(), 10, 0), suite, Report())
        results.mkdir()
        for test in suite.glob("*.test"):
            subprocess.run([sys.executable, MATCHER, test, results / f"{test.stem}.xml"], check=True)
        camera.view.show_series(str(suite))
        page.series.systems.add(results)
        camera.pause()
        camera.take("series")


def main() -> None:
    camera = Camera()
    camera.take("annotate", "theme.light", "fit")
    camera.open("Lead", "Floor plans", 0)
    camera.take("drawings", "tool.Select", "next_element")
    camera.open("Lead", "Floor plans", 0, "predicted")
    camera.take("predictions", "fit")
    camera.open("Lead", "Pages", 2)
    camera.take("documents", "fit", "boxes.transcribe")
    camera.do("boxes.transcribe")
    camera.open("Lead", "Equations", 0)
    camera.take("ink", "next_element", "fit")
    camera.open("Lead", "Patterns", 0)
    camera.take("symmetry", "next_element", "fit")
    camera.open("Lead", "Patterns", 7)
    camera.take("symmetry-lattice", "next_element", "fit")
    camera.open("Validator A", "Flowcharts")
    camera.take("flowchart", "fit")
    camera.open("Validator A", "Floor plans")
    camera.take("review", "theme.dark")
    camera.do("theme.light", "page.search")
    page = camera.view.pages.currentWidget()
    assert isinstance(page, SearchPage)
    page.grid.marked = {crop.key for crop in page.grid.crops[2:12:7]}
    page.grid.marks_changed.emit()
    camera.take("search")
    camera.open("Lead", "Simulated team")
    camera.take("team", "page.team")
    tabs = camera.view.pages.currentWidget()
    assert isinstance(tabs, TeamTabs)
    tabs.setCurrentWidget(tabs.quality)
    camera.take("quality")
    camera.open("Lead", "Floor plans")
    take_generator(camera)
    take_scores(camera)
    camera.window.close()


if __name__ == "__main__":
    # Paths in the pictures are relative, and so tell nothing of this computer.
    with tempfile.TemporaryDirectory() as home, contextlib.chdir(home):
        os.environ["TRUTHMARK_HOME"] = home
        app = QApplication([])
        IMAGES.mkdir(exist_ok=True)
        main()
