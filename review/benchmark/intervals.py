"""Percentile bootstrap: items are drawn with replacement, and their tallies are pooled as for the score."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotators.core.charts import Line
from annotators.core.metrics import Measure, OptionError
from annotators.core.pixels import Floats
from annotators.core.report import Progress
from review.benchmark.scoring import Scores

RESAMPLES: Final = 1_000
MAX_RESAMPLES: Final = 10_000
# AP and curves are no ratios of sums. They need the whole summary again, so they get fewer resamples.
SLOW_RESAMPLES: Final = 200
MAX_SEED: Final = 2**32 - 1

_ENDS: Final = (0.025, 0.975)
_BAND_POINTS: Final = 50
_MOST_CELLS: Final = 5_000


@dataclass(frozen=True)
class Bootstrap:
    # 0 for no intervals.
    resamples: int = RESAMPLES
    seed: int = 0

    def __post_init__(self) -> None:
        if not (self.resamples == 0 or 40 <= self.resamples <= MAX_RESAMPLES):
            raise OptionError(f"The resamples must be from 40 to {MAX_RESAMPLES:,}, or 0 for no intervals.")
        if not 0 <= self.seed <= MAX_SEED:
            raise OptionError(f"The seed must be from 0 to {MAX_SEED:,}.")

    def draws(self, items: int, progress: Progress, most: int = MAX_RESAMPLES) -> Iterator[NDArray[np.intp]]:
        """How often each item is drawn. Every system gets the same, so that differences are paired."""
        # Unlike numpy's newer generators, this one is promised to stay the same.
        random = np.random.RandomState(self.seed)
        for _ in range(min(self.resamples, most)):
            progress.check()
            yield np.bincount(random.randint(items, size=items, dtype=np.int32), minlength=items)

    @property
    def note(self) -> str:
        if not self.resamples:
            return "No intervals were computed."
        fewer = f" ({SLOW_RESAMPLES} for AP and curves)" if self.resamples > SLOW_RESAMPLES else ""
        return (
            f"Intervals hold the middle 95% of {self.resamples:,} resamples of the items{fewer}, with seed "
            f"{self.seed}. They are too narrow for a few items, and for items that are alike."
        )


class Estimate(NamedTuple):
    # None where it is undefined.
    value: float | None
    low: float | None = None
    high: float | None = None


def estimate(value: float | None, resampled: Floats) -> Estimate:
    """Without an interval if the figure is undefined in most resamples."""
    known = resampled[np.isfinite(resampled)]
    if value is None or 2 * len(known) <= len(resampled):
        return Estimate(value)
    return Estimate(value, *map(float, np.quantile(known, _ENDS)))


class Resampled(NamedTuple):
    # By the measure's key; NaN where it is undefined.
    figures: Mapping[str, Floats]
    # By the chart's key and the line's name.
    bands: Mapping[tuple[str, str], list[tuple[float, float, float]]]


def resample(
    scores: Scores,
    names: Sequence[str],
    measures: Sequence[Measure],
    bootstrap: Bootstrap,
    progress: Progress,
    *,
    curves: bool = False,
) -> Resampled:
    figures = _ratios(scores, names, [one for one in measures if one.parts], bootstrap, progress)
    rest = [one for one in measures if not one.parts]
    charts = scores.metric.charts(scores.summary) if curves else {}
    grids = {
        (key, line.name): grid
        for key, chart in charts.items()
        for line in chart.lines
        if len(grid := _grid(line)) > 1
    }
    values: dict[str, list[float | None]] = {one.key: [] for one in rest}
    heights: dict[tuple[str, str], list[Floats]] = {key: [] for key in grids}
    tallies = [scores.tallies.get(name) for name in names]
    slow = bool(grids) or any(one.of(scores.summary) is not None for one in rest)
    for counts in bootstrap.draws(len(names), progress, SLOW_RESAMPLES if slow else 0):
        drawn = (tallies[at] for at in np.repeat(np.arange(len(names)), counts).tolist())
        pooled = {str(at): tally for at, tally in enumerate(drawn) if tally is not None}
        summary = scores.metric.summarise(pooled, scores.parameters) if pooled else None
        for one in rest:
            values[one.key].append(one.of(summary) if summary else None)
        again = scores.metric.charts(summary) if summary and grids else {}
        lines = {(key, line.name): line for key, chart in again.items() for line in chart.lines}
        for key, grid in grids.items():
            heights[key].append(_heights(lines.get(key), grid))
    figures |= {key: np.array(found, float) for key, found in values.items()}
    return Resampled(
        figures, {key: _band(grids[key], np.array(rows)) for key, rows in heights.items() if rows}
    )


def _ratios(
    scores: Scores,
    names: Sequence[str],
    measures: Sequence[Measure],
    bootstrap: Bootstrap,
    progress: Progress,
) -> dict[str, Floats]:
    parts = np.zeros((len(names), 2 * len(measures)))
    for at, name in enumerate(names if bootstrap.resamples else ()):
        progress.check()
        if name in scores.tallies:
            parts[at] = [part for one in measures if one.parts for part in one.parts(scores.tallies[name])]
    draws = bootstrap.draws(len(names), progress) if measures else ()
    sums = np.array([counts.astype(float) @ parts for counts in draws]).reshape(-1, len(measures) or 1, 2)
    return {
        one.key: sums[:, at, 0] if one.kind == "sum" else _shares(sums[:, at, 0], sums[:, at, 1])
        for at, one in enumerate(measures)
    }


def _shares(parts: Floats, wholes: Floats) -> Floats:
    shares: Floats = np.divide(parts, wholes, out=np.full(parts.shape, math.nan), where=wholes > 0)
    return shares


def _grid(line: Line) -> Floats:
    places = np.unique([x for x, _ in line.points]).astype(float)
    grid: Floats = places[np.linspace(0, len(places) - 1, min(len(places), _BAND_POINTS)).round().astype(int)]
    return grid


def _heights(line: Line | None, grid: Floats) -> Floats:
    """Where the line first reaches each x. NaN beyond its end."""
    points = np.array(line.points if line else [], float).reshape(-1, 2)
    heights: Floats = np.append(points[:, 1], math.nan)[np.searchsorted(points[:, 0], grid - 1e-12)]
    return heights


def _band(grid: Floats, heights: Floats) -> list[tuple[float, float, float]]:
    found = ((x, estimate(0, column)) for x, column in zip(grid.tolist(), heights.T, strict=True))
    return [(x, one.low, one.high) for x, one in found if one.low is not None and one.high is not None]


@dataclass(frozen=True)
class Matrix:
    title: str
    # By the truth's label and the result's. Cells of 0 are left out.
    counts: Mapping[tuple[str, str], int]
    # Of each cell in its row.
    shares: Mapping[tuple[str, str], Estimate]


def pooled_matrix(
    title: str, items: Sequence[Mapping[tuple[str, str], int]], bootstrap: Bootstrap, progress: Progress
) -> Matrix:
    """`items` has each item's counts. Of a huge matrix, only the largest cells get intervals."""
    counts, totals = Counter[tuple[str, str]](), Counter[str]()
    for item in items:
        counts.update(item)
    counts = +counts
    for (true, _), count in counts.items():
        totals[true] += count
    shares = {cell: Estimate(count / totals[cell[0]]) for cell, count in counts.items()}
    if bootstrap.resamples and counts:
        cells = {cell: at for at, (cell, _) in enumerate(counts.most_common())}
        rows = {true: at for at, true in enumerate(totals)}
        row_of = np.array([rows[true] for true, _ in cells])
        listed = [(at, cells[cell], n) for at, item in enumerate(items) for cell, n in item.items() if n]
        owners, places, amounts = np.array(listed).T.copy()
        resampled = []
        for drawn in bootstrap.draws(len(items), progress):
            sums = np.bincount(places, drawn[owners] * amounts, len(cells)).astype(float)
            wholes = np.bincount(row_of, sums).astype(float)[row_of[:_MOST_CELLS]]
            resampled.append(_shares(sums[:_MOST_CELLS], wholes).astype(np.float32))
        for cell, column in zip(cells, np.array(resampled).T, strict=False):
            shares[cell] = estimate(shares[cell].value, column.astype(float))
    return Matrix(title, dict(counts), shares)
