"""The real window under a stopwatch, for the benchmarks that measure Truthmark alone."""

import gc
import time
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.desktop.background import Worker
from app.desktop.start import prepare

Figures = Iterator[tuple[str, list[float]]]
NONE = Qt.KeyboardModifier.NoModifier
FRAMES = 60


class Probe:
    def __init__(self, workspace: str) -> None:
        # As the program's own start does.
        gc.freeze()
        self.window = prepare(workspace, None)
        self._heart = QTimer(timerType=Qt.TimerType.PreciseTimer, interval=1)
        self._heart.start()
        self.until(lambda: self.window.view is not None and self.window.view.bench.seen)
        assert self.window.view is not None
        self.page, self.handle = self.window.view.bench_page, self.window.windowHandle()
        self.window.activateWindow()
        self.rest(0.5)

    def until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def wait(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def rest(self, seconds: float) -> None:
        self.wait(seconds)
        self.until(lambda: not any(worker.pending for worker in self.window.findChildren(Worker)))

    def timed(self, act: Callable[[], object], until: Callable[[], bool] = lambda: True) -> float:
        """From the event to the end of the painting that it causes."""
        began = time.perf_counter()
        act()
        self.until(until)
        QApplication.sendPostedEvents()
        return (time.perf_counter() - began) * 1000

    def at(self, x: float, y: float) -> QPoint:
        return self.page.canvas.mapTo(
            self.window, self.page.canvas.view.transform.map(QPointF(x, y)).toPoint()
        )

    def sweep(self, start: QPoint) -> list[float]:
        frames = []
        for step in range(1, FRAMES + 1):
            frames.append(
                self.timed(partial(QTest.mouseMove, self.handle, start + QPoint(3 * step + 6, 2 * step)))
            )
            QApplication.processEvents()
        return frames

    def drag(self, start: QPoint, button: Qt.MouseButton) -> tuple[list[float], float]:
        QTest.mouseMove(self.handle, start)
        QTest.mousePress(self.handle, button, NONE, start)
        frames = self.sweep(start)
        end = start + QPoint(3 * FRAMES + 6, 2 * FRAMES)
        return frames, self.timed(partial(QTest.mouseRelease, self.handle, button, NONE, end))
