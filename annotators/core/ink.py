"""Ink, the kind of source that is written with a pen: the strokes of an InkML file, in its own units."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from typing import Final

from annotators.core.geometry import Bounds, Point, enclose, union

# As a share of the stroke's size, so that real corners between sparse samples stay corners.
_DEEPEST_CUT: Final = 0.04
_DENSE_POINTS: Final = 200


@dataclass(frozen=True)
class Stroke:
    id: str
    # At least one. A stroke that stays in one place is a dot.
    points: tuple[Point, ...]

    @cached_property
    def bounds(self) -> Bounds:
        return enclose(self.points)

    @cached_property
    def curve(self) -> tuple[Point, ...]:
        """For showing: the pen's samples with their corners cut, so that no zoom makes them angular."""
        points = [point for point, _ in groupby(self.points)]
        deepest = math.dist(self.bounds[:2], self.bounds[2:]) * _DEEPEST_CUT
        for _ in range(2 if len(points) < _DENSE_POINTS else 0):
            cut = [points[0]]
            for (x0, y0), (x1, y1) in pairwise(points):
                share = min(0.25, deepest / (math.hypot(x1 - x0, y1 - y0) or 1.0))
                dx, dy = (x1 - x0) * share, (y1 - y0) * share
                cut += [(x0 + dx, y0 + dy), (x1 - dx, y1 - dy)]
            points = [*cut, points[-1]] if len(points) > 2 else points
        return tuple(points)


@dataclass(frozen=True)
class Ink:
    # In writing order.
    strokes: tuple[Stroke, ...]
    # What the file says was written, without "$"; empty if it does not say.
    latex: str = ""
    # The file's other annotations by type, such as "UI" and "writer".
    notes: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def positions(self) -> Mapping[str, int]:
        return {stroke.id: position for position, stroke in enumerate(self.strokes)}

    @cached_property
    def bounds(self) -> Bounds:
        return union(stroke.bounds for stroke in self.strokes) if self.strokes else (0.0, 0.0, 1.0, 1.0)

    @property
    def size(self) -> tuple[int, int]:
        """An item's width and height are whole numbers above 0."""
        x0, y0, x1, y1 = self.bounds
        return max(math.ceil(x1 - x0), 1), max(math.ceil(y1 - y0), 1)

    @cached_property
    def stroke_size(self) -> float:
        """The longer side of a typical stroke. Files share no unit, so distances are measured in this."""
        sides = sorted(max(x1 - x0, y1 - y0) for x0, y0, x1, y1 in (one.bounds for one in self.strokes))
        return next((side for side in sides[len(sides) // 2 :] if side), 1.0)

    def pick(self, ids: Iterable[str]) -> list[Stroke]:
        """Those of `ids` that exist, in writing order."""
        return [self.strokes[at] for at in sorted({self.positions[i] for i in ids if i in self.positions})]

    def bounds_of(self, ids: Iterable[str]) -> Bounds | None:
        strokes = self.pick(ids)
        return union(stroke.bounds for stroke in strokes) if strokes else None
