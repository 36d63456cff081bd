"""Precision and recall over confidence."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from typing import Final, NamedTuple

# The confidence of a detection that states none, which therefore counts at every threshold.
CERTAIN: Final = math.inf
MAX_FULL_CURVE: Final = 1000


class Counts(NamedTuple):
    tp: int
    fp: int
    fn: int

    @property
    def precision(self) -> float | None:
        return self.tp / (self.tp + self.fp) if self.tp + self.fp else None

    @property
    def recall(self) -> float | None:
        return self.tp / (self.tp + self.fn) if self.tp + self.fn else None

    @property
    def f(self) -> float | None:
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn) if any(self) else None

    @property
    def figures(self) -> dict[str, float | None]:
        return {**self._asdict(), "precision": self.precision, "recall": self.recall, "f": self.f}


class Step(NamedTuple):
    """What counts if the detections below `threshold` are dropped."""

    threshold: float
    counts: Counts

    @property
    def figures(self) -> dict[str, float | None]:
        return {"threshold": None if self.threshold == CERTAIN else self.threshold, **self.counts.figures}


def sweep(
    hits: Iterable[float], false: Iterable[float], truths: int, idle: Iterable[float] = ()
) -> list[Step]:
    """A step for each confidence, the highest first.

    `hits` has, for each truth that was found, the highest confidence that found it. `idle` has those of
    detections that are neither true nor false. A long curve keeps only its corners, which give the same line.
    """
    found, wrong = sorted(hits), sorted(false)
    thresholds = sorted({*found, *wrong, *idle}, reverse=True)
    if len(thresholds) > MAX_FULL_CURVE:
        rises = set(found)
        corners = {at - back for at, value in enumerate(thresholds) if value in rises for back in (0, 1)}
        thresholds = [thresholds[at] for at in sorted((corners - {-1}) | {0, len(thresholds) - 1})]
    steps = []
    for threshold in thresholds:
        tp, fp = (len(values) - bisect_left(values, threshold) for values in (found, wrong))
        steps.append(Step(threshold, Counts(tp, fp, truths - tp)))
    return steps


def best_step(steps: Iterable[Step]) -> Step | None:
    """The first with the highest F."""
    return max((step for step in steps if any(step.counts)), key=lambda s: s.counts.f or 0, default=None)
