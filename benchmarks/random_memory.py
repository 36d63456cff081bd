"""Follows the memory of a run of random use, on Linux, and judges whether it levels off."""

import gc
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Final, NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

# In 1,000 steps. Undo is unlimited, so some growth is kept work.
MOST_MEGABYTES: Final = 5
# In a shorter run, pages are still being opened for the first time and caches are still filling.
LEAST_STEPS: Final = 10_000
_STEPS_A_ROW: Final = 1000
_STEPS_A_SAMPLE: Final = 20


class Row(NamedTuple):
    step: int
    # Resident, over the steps since the row before.
    mean_megabytes: int
    most_megabytes: int
    python_objects: int
    qt_objects: int
    threads: int


class Gauge:
    """It reads while the workspace is open. Nothing is collected or trimmed for its sake."""

    def __init__(self, window: QWidget) -> None:
        self._window, self._steps, self._samples = window, 0, list[float]()
        self.rows: list[Row] = []
        print("| Step | Mean MB | Most MB | Python objects | Qt objects | Threads |\n" + "|---" * 6 + "|")

    def count_step(self) -> None:
        self._steps += 1
        if self._steps % _STEPS_A_SAMPLE == 0:
            self._samples.append(_status("VmRSS") / 1024)
        if self._steps % _STEPS_A_ROW == 0:
            qt_objects = len(self._window.findChildren(QObject)) + len(QApplication.topLevelWidgets())
            mean, most = round(statistics.mean(self._samples)), round(max(self._samples))
            self.rows.append(
                Row(self._steps, mean, most, len(gc.get_objects()), qt_objects, _status("Threads"))
            )
            self._samples.clear()
            print("|", " | ".join(f"{one:,}" for one in self.rows[-1]), "|", flush=True)


def verdict(rows: Sequence[Row]) -> tuple[bool, str]:
    """Whether the line fitted to the second half is flat enough, and a sentence that says so."""
    if not rows or rows[-1].step < LEAST_STEPS:
        return True, f"Memory is not judged in fewer than {LEAST_STEPS:,} steps."
    half = rows[len(rows) // 2 :]
    slope, _ = statistics.linear_regression(
        [row.step / 1000 for row in half], [r.mean_megabytes for r in half]
    )
    level = slope <= MOST_MEGABYTES
    return level, (
        f"Memory {'levels off' if level else 'DOES NOT LEVEL OFF'}: {slope:+.1f} MB in 1,000 steps "
        f"over the second half, where {MOST_MEGABYTES} are allowed."
    )


def _status(name: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return int(next(line for line in lines if line.startswith(f"{name}:")).split()[1])
