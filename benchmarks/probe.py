"""One measurement on the real window, in a process of its own. Prints lists of milliseconds as JSON."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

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
        self.window = prepare(workspace, None)
        self.beats: list[float] = []
        self._heart = QTimer(timerType=Qt.TimerType.PreciseTimer, interval=1)
        self._heart.timeout.connect(lambda: self.beats.append(time.perf_counter()))
        self._heart.start()
        self.until(lambda: self.window.view is not None and self.window.view.bench.seen)
        self.usable_at = time.time()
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


def boxes(probe: Probe) -> Figures:
    canvas = probe.page.canvas
    QTest.keyClick(probe.handle, Qt.Key.Key_E)
    yield "Hover among 10,000 boxes, a frame", probe.sweep(probe.at(820, 615))
    before = canvas.editor.document
    frames, release = probe.drag(probe.at(820, 615), Qt.MouseButton.LeftButton)
    assert canvas.editor.document != before
    yield "Drag one of 10,000 boxes, a frame", frames
    yield "Mouse release to journalled and painted, 10,000 boxes", [release]
    probe.rest(1)
    yield "Full repaint of 10,000 boxes", [probe.timed(canvas.redraw) for _ in range(10)]
    canvas.zoom(1.5)
    probe.rest(0.3)
    centre = canvas.view.centre
    yield "Pan among 10,000 boxes, a frame", probe.drag(probe.at(2000, 1500), Qt.MouseButton.MiddleButton)[0]
    assert canvas.view.centre != centre


def photos(probe: Probe) -> Figures:
    bench, steps = probe.page.bench, []
    for _ in range(10):
        probe.rest(1)
        before = bench.item
        shown = partial(lambda old: bench.item is not old and bench.seen, before)
        steps.append(probe.timed(partial(QTest.keyClick, probe.handle, Qt.Key.Key_D), shown))
    yield "Next 12 MP photograph, prefetched", steps


def items(probe: Probe) -> Figures:
    panel = probe.page.items
    probe.beats.clear()

    def filtered(text: str, rows: int) -> float:
        return probe.timed(partial(panel.search.setText, text), lambda: panel.model.rowCount() == rows)

    pairs = [(filtered(f"batch-{number}", 10_000), filtered("", 100_000)) for number in range(5)]
    yield "Filter 100,000 names to 10,000", [pair[0] for pair in pairs]
    yield "List all 100,000 items", [pair[1] for pair in pairs]
    yield (
        "Jump to the last of 100,000 rows",
        [probe.timed(panel.rows.scrollToBottom, lambda: bool(panel.model.listed(99_999)))],
    )
    yield (
        "Longest stall of the window during those three",
        [max(b - a for a, b in pairwise(probe.beats)) * 1000],
    )


def main(scenario: str, workspace: str, started_at: str) -> None:
    app = QApplication([])
    probe = Probe(workspace)
    launches = {"photos": "a 12 MP photograph", "boxes": "10,000 boxes", "items": "100,000 items"}
    figures = {f"Launch to usable, on {launches[scenario]}": [(probe.usable_at - float(started_at)) * 1000]}
    figures |= {"photos": photos, "boxes": boxes, "items": items}[scenario](probe)
    probe.window.close()
    app.quit()
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
