"""Proposes which strokes form the next symbol."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median
from typing import Final

from annotators.core.geometry import Bounds, Point, union
from annotators.core.ink import Ink, Stroke
from annotators.domains.ink.classes import ALIASES, CLASSES

_MOST: Final = 6
# Strokes on either side, in writing order, that tell the size of the writing and what a bar divides.
_NEIGHBOURS: Final = 20
_SAMPLES: Final = 28
# How often a class is written with one stroke, two and so on.
_COUNTS: Final = dict.fromkeys(CLASSES, (0.93, 0.06, 0.01)) | {
    name: shares
    for names, shares in (
        (r"- ( ) 0 2 3 6 c e o s / | , . \prime \int \lt \gt", (0.985, 0.014)),
        (r"a b d f p q y z 1 [ ] B D M N P R \alpha \beta \lambda \mu \sqrt \sigma", (0.66, 0.3, 0.04)),
        (r"k x 4 5 7 G K Y \theta \sum \rightarrow \Delta", (0.3, 0.6, 0.09, 0.01)),
        (r"+ = ! i j t T X \times \leq \geq \in \phi", (0.02, 0.94, 0.04)),
        (r"A E F H I \exists \forall", (0.08, 0.42, 0.4, 0.1)),
        (r"\pi \pm \neq", (0.04, 0.12, 0.8, 0.04)),
        (r"\div \ldots", (0.005, 0.01, 0.97, 0.01)),
        (r"\cos \log", (0.15, 0.2, 0.6, 0.05)),
        (r"\sin \lim \tan", (0.04, 0.16, 0.22, 0.53, 0.05)),
    )
    for name in names.split()
}
_RARE: Final = 0.002
# The weight of the expected class against the geometry, since that class may be wrong.
_TRUST: Final = 0.7
# The usual width over height of the classes whose strokes stand side by side.
_WORDS: Final = {r"\sin": 1.9, r"\cos": 2.7, r"\tan": 2.1, r"\lim": 1.7, r"\log": 1.3, r"\ldots": 10.0}


@dataclass(frozen=True, eq=False)
class _Trace:
    """A stroke, measured in the size of the strokes around it."""

    box: Bounds
    points: Sequence[complex] = ()

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> float:
        return self.box[3] - self.box[1]

    @property
    def x(self) -> float:
        return (self.box[0] + self.box[2]) / 2

    @property
    def y(self) -> float:
        return (self.box[1] + self.box[3]) / 2

    @property
    def dot(self) -> bool:
        return max(self.width, self.height) < 0.3

    @property
    def flat(self) -> bool:
        return self.width > 2.2 * self.height and not self.dot


def next_group(ink: Ink, free: Sequence[str], expected: str = "") -> int:
    """How many of the first strokes of `free` form a symbol: at least 1. `expected` is its likely class."""
    first = free[:_MOST]
    known = next((at for at, key in enumerate(first) if key not in ink.positions), len(first))
    if known < 2:
        return 1
    strokes = [ink.strokes[ink.positions[key]] for key in first[:known]]
    at = ink.positions[first[0]]
    near = ink.strokes[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]
    sizes = [size for s in near if (size := max(s.bounds[2] - s.bounds[0], s.bounds[3] - s.bounds[1])) > 0]
    unit = median(sizes) if sizes else 1.0
    around = [_Trace(_scaled(stroke.bounds, unit)) for stroke in near]
    traces = [_Trace(_scaled(stroke.bounds, unit), _sampled(stroke, unit)) for stroke in strokes]
    name = ALIASES.get(expected, expected)
    bonds = {(i, j): _bond(traces[i], traces[j], around, name) for j in range(known) for i in range(j)}

    def score(count: int) -> float:
        cut = max(bonds[i, count] for i in range(count)) if count < known else 0.0
        return _cohesion(bonds, count) - 0.3 * max(cut, 0.0) + _TRUST * _fit(traces[:count], name)

    return max(range(1, known + 1), key=score)


def _cohesion(bonds: dict[tuple[int, int], float], count: int) -> float:
    """The weight of the best spanning tree: two strokes may be joined only by a later one, as in H."""
    joined, total = {0}, 0.0
    while len(joined) < count:
        bond, new = max(
            (bonds[min(i, j), max(i, j)], j) for i in joined for j in range(count) if j not in joined
        )
        joined.add(new)
        # One weak link makes two symbols, however well each of them holds together.
        total += min(bond, 1.5) if bond > 0 else 2.0 * bond
    return total


def _bond(a: _Trace, b: _Trace, around: Sequence[_Trace], name: str) -> float:
    """Above 0 if `a` and the later `b` seem to be parts of one symbol."""
    apart = max(a.box[0], b.box[0]) - min(a.box[2], b.box[2])
    between = max(a.box[1], b.box[1]) - min(a.box[3], b.box[3])
    if name == r"\ldots" and max(a.width, a.height, b.width, b.height) < 0.6 and between < 0.4:
        return 1.0
    if a.dot and b.dot and between < 0.2 and apart < 1.0:
        return 0.6
    if apart > 1.0 or between > 1.5:
        return -4.0
    distance = min(abs(p - q) for p in a.points for q in b.points)
    size = max(a.width, a.height, b.width, b.height, 0.3)
    bond = max(2.0 - 15.0 * distance / min(size, 1.2), -1.5 - distance)
    if _stacked_parts(a, b, between, around):
        return max(bond, 1.5)
    if any(bar.flat and _divides(bar, other, around) for bar, other in ((a, b), (b, a))):
        return min(bond, -2.0)
    if a.width > 1.3 and a.height > 1.1 and a.box[0] < b.box[0] and b.x < a.box[2] and not b.flat:
        # A root and its content.
        bond -= 1.5
    elif -apart > 0.6 * min(a.width, b.width) and between < 0.1:
        bond += 1.0
    if distance < 0.25 * size and _back_to_back(a, b):
        return max(bond, 0.6)
    if name in _WORDS and between < 0.1:
        return max(bond, -0.5 * max(apart, 0.0))
    return bond


def _back_to_back(a: _Trace, b: _Trace) -> bool:
    """The two arcs of a round x."""

    def bulge(trace: _Trace) -> float:
        ends = (trace.points[0].real + trace.points[-1].real) / 2
        return (trace.points[len(trace.points) // 2].real - ends) / max(trace.width, 0.1)

    tall = max(a.height, b.height)
    level = abs(a.y - b.y) < 0.3 * tall and min(a.height, b.height) > 0.6 * tall
    return level and a.x < b.x and tall < 1.3 * (a.width + b.width) and bulge(a) > 0.3 and bulge(b) < -0.3


def _stacked_parts(a: _Trace, b: _Trace, between: float, around: Sequence[_Trace]) -> bool:
    """The bars of =, the dots of i, ! and ÷, and the bar of ≤ and ±."""
    upper, lower = (a, b) if a.y < b.y else (b, a)
    wide, narrow = max(a.width, b.width), min(a.width, b.width)
    shift = abs(a.x - b.x)
    if a.dot and b.dot:
        return False
    if upper.dot:
        return shift < 0.25 + lower.width / 2 and -0.05 < between < 0.9 and lower.width < 1.5
    if lower.dot:
        slim = upper.flat or upper.width < 0.35 * upper.height
        return slim and shift < 0.1 + upper.width / 3 and 0 < between < 0.6 and upper.width < 1.5
    if a.flat and b.flat:
        return narrow > 0.45 * wide and shift < 0.5 * wide and lower.y - upper.y < min(1.1 * wide, 1.0)
    return (
        lower.flat
        and lower is b
        and narrow > 0.6 * wide
        and shift < 0.4 * wide
        and -0.2 < between < 0.6
        and not _divides(lower, upper, around)
    )


def _divides(bar: _Trace, other: _Trace, around: Sequence[_Trace]) -> bool:
    """Whether `other` stands on one side of a fraction bar, with more writing on the other."""
    if other.box[1] + 0.15 * other.height < bar.y < other.box[3] - 0.15 * other.height:
        return False
    side = 1 if other.y < bar.y else -1
    return any(
        bar.box[0] < trace.x < bar.box[2]
        and 0.4 * trace.height < side * (trace.y - bar.y) < 1.2 + trace.height / 2
        and trace.width < 1.3 * bar.width
        and not (trace.dot or trace.flat)
        for trace in around
    )


def _fit(traces: Sequence[_Trace], name: str) -> float:
    """How well the strokes suit the class."""
    if name not in _COUNTS:
        return -0.3 * len(traces)
    shares = _COUNTS[name]
    fit = math.log(shares[len(traces) - 1] if len(traces) <= len(shares) else _RARE)
    whole = _Trace(union(trace.box for trace in traces))
    aspect = (whole.width + 0.05) / (whole.height + 0.05)
    if name in _WORDS and name != r"\ldots":
        fit -= min(5.0 * math.log(aspect / _WORDS[name]) ** 2, 4.0)
    elif name == "x" and aspect < 0.65:
        fit -= 1.5
    return fit


def _scaled(box: Bounds, unit: float) -> Bounds:
    return box[0] / unit, box[1] / unit, box[2] / unit, box[3] / unit


def _sampled(stroke: Stroke, unit: float) -> list[complex]:
    """Evenly spaced along the stroke, since a quick pen leaves few points."""
    kept: Sequence[Point] = (*stroke.points[:: len(stroke.points) // 200 + 1], stroke.points[-1])
    points = [complex(x / unit, y / unit) for x, y in kept]
    lengths = [0.0, *accumulate(abs(b - a) for a, b in pairwise(points))]
    samples, step = [points[0]], lengths[-1] / _SAMPLES
    for (a, b), (start, end) in zip(pairwise(points), pairwise(lengths), strict=True):
        while len(samples) < _SAMPLES and start < (along := len(samples) * step) <= end:
            samples.append(a + (b - a) * (along - start) / (end - start))
    return [*samples, points[-1]]
