"""Ink, the kind of source that is written with a pen: the strokes of an InkML file, in its own units."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from annotators.core.geometry import Bounds, Point, enclose, union


@dataclass(frozen=True)
class Stroke:
    id: str
    # At least one. A stroke that stays in one place is a dot.
    points: tuple[Point, ...]

    @cached_property
    def bounds(self) -> Bounds:
        return enclose(self.points)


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

    def pick(self, ids: Iterable[str]) -> list[Stroke]:
        """Those of `ids` that exist, in writing order."""
        return [self.strokes[at] for at in sorted({self.positions[i] for i in ids if i in self.positions})]

    def bounds_of(self, ids: Iterable[str]) -> Bounds | None:
        strokes = self.pick(ids)
        return union(stroke.bounds for stroke in strokes) if strokes else None
