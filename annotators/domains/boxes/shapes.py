"""The shapes that can be drawn and reshaped."""

import math
from itertools import pairwise
from typing import Annotated, Final, Literal, Self, TypeAlias

from msgspec import Meta
from msgspec.structs import replace

from annotators.core.document import Document, Element, Handle, Mark
from annotators.core.geometry import (
    Bounds,
    Matrix,
    Point,
    centre_of,
    corners,
    distance_to_segment,
    enclose,
    heading_degrees,
    midpoint,
    rounded,
)

Ring: TypeAlias = Annotated[tuple[Point, ...], Meta(min_length=3)]
Level: TypeAlias = Literal["", "block", "line", "word", "glyph"]

# From the outermost in.
LEVELS: Final[tuple[Level, ...]] = ("block", "line", "word", "glyph")
_LEVEL_OF_LABEL: Final[dict[str, Level]] = {level: level for level in LEVELS}

# Which edges each handle of a box moves: -1 the left or top one, 1 the right or bottom one.
_GRIPS: Final = ((-1, -1), (1, -1), (1, 1), (-1, 1), (0, -1), (1, 0), (0, 1), (-1, 0))


class Thing(Element, frozen=True, kw_only=True):
    """An element of this domain. Among those with one parent, the document's order is the reading order."""

    # Empty if the label says it, as "word" does, or if it is no part of a page's text.
    level: Level = ""
    # A BCP 47 tag such as "hi"; empty for its parent's, or else the dataset's.
    language: str = ""
    # Empty for its parent's, or else as its text runs.
    direction: Literal["", "ltr", "rtl", "ttb"] = ""
    # It cannot be read, and a system is neither rewarded nor blamed for what it finds there.
    dont_care: bool = False
    # Of a symbol against its label's model: clockwise on screen, and as a factor.
    orientation_degrees: float | None = None
    scale: float | None = None

    @property
    def wants_text(self) -> bool:
        return not self.dont_care

    @property
    def tier(self) -> Level:
        """Its level, stated or not."""
        return self.level or _LEVEL_OF_LABEL.get(self.label.lower(), "")

    @property
    def is_read(self) -> bool:
        return bool(self.tier or self.text)

    def carried(self, matrix: Matrix) -> Element:
        """A symbol's orientation and scale against its model change with the image."""
        angle, factor = self.orientation_degrees, self.scale
        if angle is not None:
            x, y = matrix.linear.apply(Matrix.turn(angle, (0.0, 0.0)).apply((1.0, 0.0)))
            angle = round(math.degrees(math.atan2(y, x)), 4) % 360
        if factor is not None:
            factor = round(factor * matrix.scale, 6)
        return replace(self, orientation_degrees=angle, scale=factor).transformed(matrix)


class WholeImage(Thing, frozen=True, tag="whole-image"):
    """The label or text of a crop, such as one word or one isolated symbol."""


class Shape(Thing, frozen=True, kw_only=True):
    """A thing with geometry of its own."""

    # The open line on which its text stands.
    baseline: tuple[Point, ...] = ()

    @property
    def outlines(self) -> tuple[Mark, ...]:
        raise NotImplementedError

    @property
    def bounds(self) -> Bounds:
        return enclose(point for mark in self.outlines for point in mark.points)

    def marks(self, document: Document) -> tuple[Mark, ...]:
        return self.outlines

    @property
    def ornaments(self) -> tuple[Mark, ...]:
        marks: tuple[Mark, ...] = (Mark(self.baseline, closed=False, style="thin"),) if self.baseline else ()
        if self.dont_care:
            a, b, c, d = corners(self.bounds)
            marks = (*marks, Mark((a, c), False, "thin"), Mark((b, d), False, "thin"))
        if self.orientation_degrees is not None:
            x0, y0, x1, y1 = self.bounds
            x, y = centre_of(self.bounds)
            tip = Matrix.turn(self.orientation_degrees, (x, y)).apply((x + min(x1 - x0, y1 - y0) / 2, y))
            marks = (*marks, Mark(((x, y), tip), False, "thin", arrow=True))
        return marks

    def extent(self, document: Document) -> Bounds:
        return self.bounds

    def transformed(self, matrix: Matrix) -> Self:
        moved = self._transformed(matrix)
        return replace(moved, baseline=tuple(map(matrix.apply, self.baseline))) if self.baseline else moved

    def _transformed(self, matrix: Matrix) -> Self:
        raise NotImplementedError


class Box(Shape, frozen=True, tag="box"):
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def bounds(self) -> Bounds:
        return (self.x0, self.y0, self.x1, self.y1)

    @property
    def outlines(self) -> tuple[Mark, ...]:
        return (Mark(corners(self.bounds)),)

    def spanning(self, *points: Point) -> Self:
        x0, y0, x1, y1 = enclose(points)
        return replace(self, x0=x0, y0=y0, x1=x1, y1=y1)

    def _transformed(self, matrix: Matrix) -> Self:
        return self.spanning(*map(matrix.apply, corners(self.bounds)))

    def turned(self, angle_degrees: float) -> "RotatedBox":
        cx, cy = centre_of(self.bounds)
        shared = {name: getattr(self, name) for name in Shape.__struct_fields__}
        return RotatedBox(cx, cy, self.x1 - self.x0, self.y1 - self.y0, 0.0, **shared).turned(angle_degrees)

    def handles(self, reach: float) -> tuple[Handle, ...]:
        return _frame_handles(corners(self.bounds), reach)

    def dragged(self, handle: Handle, to: Point) -> Self:
        # Whole pixels, so that a drawn box is the same box in formats without fractions.
        x0, y0, x1, y1 = _moved_edges(self.bounds, handle, rounded(to, 0))
        return self if x0 == x1 or y0 == y1 else self.spanning((x0, y0), (x1, y1))


class RotatedBox(Shape, frozen=True, tag="rotated-box"):
    cx: float
    cy: float
    width: float
    height: float
    # Clockwise on screen, about the centre.
    angle_degrees: float

    @property
    def corners(self) -> tuple[Point, ...]:
        """Clockwise on screen, from the corner that is top left before turning."""
        turn = Matrix.turn(self.angle_degrees, (self.cx, self.cy))
        return tuple(map(turn.apply, corners(self._unturned)))

    @property
    def outlines(self) -> tuple[Mark, ...]:
        return (Mark(self.corners),)

    @property
    def _unturned(self) -> Bounds:
        half_width, half_height = self.width / 2, self.height / 2
        return (self.cx - half_width, self.cy - half_height, self.cx + half_width, self.cy + half_height)

    def _transformed(self, matrix: Matrix) -> Self:
        cx, cy = matrix.apply((self.cx, self.cy))
        if matrix.is_shift:
            return replace(self, cx=cx, cy=cy)
        first, second, third, _ = map(matrix.apply, self.corners)
        angle = heading_degrees(first, second)
        width, height = math.dist(first, second), math.dist(second, third)
        return replace(self, cx=cx, cy=cy, width=width, height=height, angle_degrees=angle)

    def turned(self, angle_degrees: float) -> Self:
        return replace(self, angle_degrees=round((self.angle_degrees + angle_degrees + 180) % 360 - 180, 4))

    def handles(self, reach: float) -> tuple[Handle, ...]:
        above = (self.cx, self.cy - self.height / 2 - 2.5 * reach)
        knob = Matrix.turn(self.angle_degrees, (self.cx, self.cy)).apply(above)
        return (*_frame_handles(self.corners, reach), Handle(knob, 0, "turn"))

    def dragged(self, handle: Handle, to: Point) -> Self:
        centre = (self.cx, self.cy)
        if handle.role == "turn":
            angle = math.degrees(math.atan2(to[0] - self.cx, self.cy - to[1]))
            return replace(self, angle_degrees=round(angle, 1))
        x0, y0, x1, y1 = _moved_edges(
            self._unturned, handle, Matrix.turn(-self.angle_degrees, centre).apply(to)
        )
        width, height = rounded((abs(x1 - x0), abs(y1 - y0)))
        if min(width, height) < 1:
            return self
        cx, cy = rounded(Matrix.turn(self.angle_degrees, centre).apply(midpoint((x0, y0), (x1, y1))), 4)
        return replace(self, cx=cx, cy=cy, width=width, height=height)


class Polygon(Shape, frozen=True, tag="polygon"):
    # Several rings are several parts of one object, not holes.
    rings: Annotated[tuple[Ring, ...], Meta(min_length=1)]

    @property
    def outlines(self) -> tuple[Mark, ...]:
        return tuple(Mark(ring) for ring in self.rings)

    def _transformed(self, matrix: Matrix) -> Self:
        return replace(self, rings=tuple(tuple(map(matrix.apply, ring)) for ring in self.rings))

    def turned(self, angle_degrees: float) -> Self:
        return self.transformed(Matrix.turn(angle_degrees, centre_of(self.bounds)))

    def handles(self, reach: float) -> tuple[Handle, ...]:
        edges = self._edges
        vertices = [Handle(start, number) for number, (start, _) in enumerate(edges)]
        inserts = [
            Handle(midpoint(*edge), number, "insert")
            for number, edge in enumerate(edges)
            if math.dist(*edge) > 3 * reach
        ]
        return (*vertices, *inserts)

    def handle_on_edge(self, near: Point) -> Handle:
        distances = [distance_to_segment(near, *edge) for edge in self._edges]
        return Handle(near, distances.index(min(distances)), "insert")

    def dragged(self, handle: Handle, to: Point) -> Self:
        which, at = self._locate(handle.number)
        ring = self.rings[which]
        before = ring[: at + 1] if handle.role == "insert" else ring[:at]
        return self._with_ring(which, (*before, rounded(to), *ring[at + 1 :]))

    def without_handle(self, handle: Handle) -> Self:
        which, at = self._locate(handle.number)
        ring = self.rings[which]
        if handle.role != "vertex" or len(ring) <= 3:
            return self
        return self._with_ring(which, (*ring[:at], *ring[at + 1 :]))

    @property
    def _edges(self) -> list[tuple[Point, Point]]:
        return [edge for ring in self.rings for edge in pairwise([*ring, ring[0]])]

    def _locate(self, vertex: int) -> tuple[int, int]:
        for which, ring in enumerate(self.rings):
            if vertex < len(ring):
                return which, vertex
            vertex -= len(ring)
        raise IndexError(vertex)

    def _with_ring(self, which: int, ring: Ring) -> Self:
        return replace(self, rings=(*self.rings[:which], ring, *self.rings[which + 1 :]))


def _frame_handles(frame: tuple[Point, ...], reach: float) -> tuple[Handle, ...]:
    at_corners = [Handle(corner, number) for number, corner in enumerate(frame)]
    at_sides = [
        Handle(midpoint(*side), number, "side")
        for number, side in enumerate(pairwise([*frame, frame[0]]), start=4)
        if math.dist(*side) > 3 * reach
    ]
    return (*at_corners, *at_sides)


def _moved_edges(bounds: Bounds, handle: Handle, to: Point) -> Bounds:
    horizontal, vertical = _GRIPS[handle.number]
    x0, y0, x1, y1 = bounds
    return (
        to[0] if horizontal < 0 else x0,
        to[1] if vertical < 0 else y0,
        to[0] if horizontal > 0 else x1,
        to[1] if vertical > 0 else y1,
    )
