"""Fetches the parts of the Team page while they are in view, each by itself."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Final, TypeVar

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from app.desktop.background import Worker
from app.desktop.desk import Desk
from review.workflow.datasets import Dataset
from review.workflow.workspace import Workspace

T = TypeVar("T")

# A team changes something every second. A part rests this many times as long as it took to count.
_REST: Final = 20


@dataclass(slots=True)
class _Part:
    tab: QWidget
    fetch: Callable[[Workspace, Dataset], Any]
    present: Callable[[Any], object]
    stale: bool = True
    running: bool = False
    due: float = 0.0


class FiguresLoader(QObject):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.desk = desk
        # Its own, so that the lists do not wait for long counts.
        self.worker = Worker(self, threads=2)
        self._parts: list[_Part] = []
        self._timer = QTimer(self, singleShot=True, interval=500)
        self._timer.timeout.connect(self._fetch)
        desk.items_changed.connect(self._outdate)
        desk.moved.connect(self._forget)
        desk.closed.connect(self._close)

    @property
    def busy(self) -> bool:
        return any(part.running for part in self._parts)

    def add(
        self, tab: QWidget, fetch: Callable[[Workspace, Dataset], T], present: Callable[[T | None], object]
    ) -> None:
        """`present` is given None when what it shows belongs to another dataset."""
        self._parts.append(_Part(tab, fetch, present))
        tab.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            for part in self._parts:
                part.due = 0.0
            self._fetch()
        return False

    def _close(self) -> None:
        self._parts = []
        self.worker.close(finish=False)

    def _outdate(self) -> None:
        for part in self._parts:
            part.stale = True
        self._fetch()

    def _forget(self) -> None:
        for part in self._parts:
            part.due = 0.0
            part.present(None)

    def _fetch(self) -> None:
        dataset, now = self.desk.dataset, time.monotonic()
        for part in self._parts:
            if dataset is None or part.running or not (part.stale and part.tab.isVisible()):
                continue
            if now < part.due:
                self._timer.start()
                continue
            part.stale, part.running = False, True
            arrive = partial(self._arrive, part, dataset.id, now)
            self.worker.run(
                partial(part.fetch, self.desk.workspace, dataset), arrive, partial(self._fail, part)
            )

    def _arrive(self, part: _Part, dataset_id: int, began: float, found: object) -> None:
        part.running = False
        if dataset_id == self.desk.place.dataset_id:
            part.due = began + (time.monotonic() - began) * _REST
            part.present(found)
        self._fetch()

    def _fail(self, part: _Part, error: Exception) -> None:
        """The next change, or the server's return, brings another try."""
        part.running = False
        self.desk.report_unless_offline(error)
