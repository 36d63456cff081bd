"""The Score page."""

from PySide6.QtWidgets import QTabWidget, QWidget

from annotators.canvas.parts import column
from app.desktop.benchmarks.items import ShowItem
from app.desktop.benchmarks.results import ResultsTab
from app.desktop.benchmarks.series import SeriesTab
from app.desktop.desk import Desk
from app.desktop.settings import Settings


class BenchmarksPage(QTabWidget):
    def __init__(self, desk: Desk, settings: Settings, show_item: ShowItem) -> None:
        super().__init__(documentMode=True)
        self._desk = desk
        self.results, self.series = (
            ResultsTab(desk, settings, show_item),
            SeriesTab(desk, settings, show_item),
        )
        self.tasks: QWidget | None = None
        self._holder, self._held = QWidget(), column()
        self._holder.setLayout(self._held)
        self.tabBar().setDrawBase(False)
        self.setStyleSheet("BenchmarksPage::tab-bar { left: 8px; }")
        for title, tab in (("Results", self.results), ("Series", self.series), ("Tasks", self._holder)):
            self.addTab(tab, title)
        self.currentChanged.connect(self._make_tasks)

    def _make_tasks(self) -> None:
        if self.tasks is None and self.currentWidget() is self._holder:
            from app.desktop.tasks.page import TasksPage

            self.tasks = TasksPage(self._desk)
            self._held.addWidget(self.tasks)
