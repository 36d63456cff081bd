"""What is done to each program, in its own process, once it shows its first image."""

import json
import os
import re
import statistics
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from PySide6.QtCore import QEventLoop, QPoint, QSize, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from benchmarks.sides import Labelme, Moment, Side, Truthmark, now

if TYPE_CHECKING:
    from benchmarks.entrant import Watcher

Figures = Iterator[tuple[str, Moment]]

_CANVAS: Final = QSize(1400, 880)
_LEFT, _NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
_PATIENCE_SECONDS: Final = 120


class Player:
    def __init__(self, watcher: "Watcher", canvas: QWidget, launch: Moment) -> None:
        self.watcher, self.launch, self.window = watcher, launch, canvas.window()
        self.side: Side = Labelme(canvas) if watcher.program == "labelme" else Truthmark(canvas)
        self.handle = self.window.windowHandle()
        self._heart = QTimer(interval=20)
        self._heart.start()

    def until(self, condition: Callable[[], object]) -> None:
        end = time.time() + _PATIENCE_SECONDS
        while not condition():
            assert time.time() < end, "The program did not do what was asked."
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def rest(self, seconds: float = 1.0) -> None:
        self.window.activateWindow()
        end = time.time() + seconds
        self.until(lambda: time.time() > end and self.side.is_idle())

    def timed(self, act: Callable[[], object], until: Callable[[], object] = lambda: True) -> Moment:
        """From the event to the end of the painting that it causes."""
        began = now()
        act()
        self.until(until)
        QApplication.sendPostedEvents()
        return _less(now(), began)

    def frame(self, act: Callable[[], object]) -> Moment:
        paints = self.watcher.paints
        taken = self.timed(act)
        assert self.watcher.paints == paints + 1, (
            f"The canvas was painted {self.watcher.paints - paints} times."
        )
        return taken

    def step(self) -> Moment:
        """From the key to the end of the first paint of the next image."""
        name, began = self.side.name(), now()
        QTest.keyClick(self.handle, Qt.Key.Key_D)
        self.until(lambda: self.side.name() not in ("", name) and self.watcher.painted_at[0] > began[0])
        return _less(_less(self.watcher.painted_at, began), self.side.excused)

    def box(self, column: int, row: int) -> QPoint:
        return self.side.viewport.mapTo(self.window, self.side.on_canvas(40 * column + 20, 30 * row + 15))


def settle(player: Player) -> Figures:
    """Gives the canvas its size. Each program remembers its window for the later starts."""
    for _ in range(3):
        player.window.move(0, 0)
        player.window.resize(player.window.size() + _CANVAS - player.side.viewport.size())
        player.rest(0.2)
    assert player.window.close()
    yield from ()


def launch(player: Player) -> Figures:
    yield "launch", player.launch


def photos(player: Player) -> Figures:
    player.rest()
    steps = [player.step() for _ in range(player.side.rows() - 1)]
    # The mean, because what was fetched ahead during the rest makes the first steps quick.
    yield "next", _each(statistics.mean, steps)


def boxes(player: Player) -> Figures:
    side, move = player.side, partial(QTest.mouseMove, player.handle)
    player.rest()
    assert side.shapes() == 10_000
    side.arm_selection()
    move(player.box(10, 10))
    hovers = [player.frame(partial(move, player.box(20 + at, 20 + at))) for at in range(5)]
    yield "hover", _each(statistics.median, hovers)
    yield "repaint", _each(statistics.median, [player.frame(side.repaint) for _ in range(3)])
    drags, releases, finishes, stores, saves = [], [], [], [], _returns_of(*side.saver())
    for column in (30, 60):
        start = player.box(column, 50)
        move(start)
        QTest.mousePress(player.handle, _LEFT, _NONE, start)
        move(start + QPoint(12, 12))
        path = [start + QPoint(15 + 3 * at, 15 + 2 * at) for at in range(3)]
        drags += [player.frame(partial(move, point)) for point in path]
        saves.clear()
        began = now()
        painted = player.timed(partial(QTest.mouseRelease, player.handle, _LEFT, _NONE, path[-1]))
        player.until(lambda: saves and side.says_saved())
        stores.append(_less(now(), began))
        releases.append(_less(saves[0], began))
        finishes.append(max(painted, releases[-1]))
        player.rest(0.5)
    yield "drag", _each(statistics.median, drags)
    # The mean of an item's first edit, which begins the journal, and a later one.
    yield "release", _each(statistics.mean, releases)
    yield "painted", _each(statistics.mean, finishes)
    yield "stored", _each(statistics.mean, stores)


def items(player: Player) -> Figures:
    side, listed = player.side, player.side.rows() == 100_000
    player.timed(lambda: None, lambda: side.rows() == 100_000)
    yield "open", player.launch if listed else _less(now(), (player.watcher.started_at, 0.0))
    player.rest()
    yield "filter", player.timed(partial(side.search.setText, "batch-3"), lambda: side.rows() == 10_000)


def scan(player: Player) -> Figures:
    player.rest()
    first = player.step()
    # What follows the first pixels unasked counts towards the memory.
    player.rest(1.5)
    yield "scan", first
    paints, control = player.watcher.paints, Qt.KeyboardModifier.ControlModifier
    zoom = partial(QTest.keyClick, player.handle, Qt.Key.Key_0, control)
    wall, cpu = player.timed(zoom, lambda: player.watcher.paints > paints and player.side.is_whole())
    yield "whole", (first[0] + wall, first[1] + cpu)


SCENARIOS: Final = {one.__name__: one for one in (settle, launch, photos, boxes, items, scan)}


def play(watcher: "Watcher", canvas: Any, launched: Moment) -> None:
    try:
        player = Player(watcher, canvas, launched)
        size = player.side.viewport.size().toTuple()
        figures = {row: (*taken, _peak_mebibytes()) for row, taken in SCENARIOS[watcher.scenario](player)}
        Path(watcher.figures).write_text(json.dumps({"figures": figures, "canvas": size}))
    except Exception:
        os.write(2, traceback.format_exc().encode())
        os._exit(1)
    if watcher.scenario != "settle":
        os._exit(0)


def _peak_mebibytes() -> float:
    """getrusage would give the parent's peak if that is higher."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def _returns_of(owner: object, name: str) -> list[Moment]:
    """Grows whenever the function returns."""
    function, moments = getattr(owner, name), []

    def noted(*arguments: object) -> None:
        function(*arguments)
        moments.append(now())

    setattr(owner, name, noted)
    return moments


def _less(later: Moment, earlier: Moment) -> Moment:
    return later[0] - earlier[0], later[1] - earlier[1]


def _each(pool: Callable[[list[float]], float], moments: list[Moment]) -> Moment:
    return pool([wall for wall, _ in moments]), pool([cpu for _, cpu in moments])
