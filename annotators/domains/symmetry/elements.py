"""Reflection axes and rotation ellipses."""

import math
from typing import Annotated, ClassVar, Final, Self

from msgspec import Meta
from msgspec.structs import replace

from annotators.core.document import Document, Element, Handle, Mark
from annotators.core.geometry import Bounds, Matrix, Point, enclose, heading_degrees, midpoint, rounded

CONTINUOUS: Final = 0
# As in a system's results, which often give the centre alone.
UNKNOWN_FOLD: Final = 1
MAX_FOLD: Final = 360

_RIM_POINTS: Final = 72
_CENTRE: Final = 4


class Symmetry(Element, frozen=True, kw_only=True):
    """An element of this domain. Its kind says what it is, so it has no label."""

    own_labels: ClassVar[tuple[str, ...] | None] = ()

    # People could disagree on whether it is there.
    ambiguous: bool = False


class Axis(Symmetry, frozen=True, tag="axis"):
    start: Point
    end: Point

    @property
    def length(self) -> float:
        return math.dist(self.start, self.end)

    def marks(self, document: Document) -> tuple[Mark, ...]:
        return (Mark((self.start, self.end), closed=False),)

    def transformed(self, matrix: Matrix) -> Self:
        return replace(self, start=matrix.apply(self.start), end=matrix.apply(self.end))

    def turned(self, angle_degrees: float) -> Self:
        return self.transformed(Matrix.turn(angle_degrees, midpoint(self.start, self.end)))

    def handles(self, reach: float) -> tuple[Handle, ...]:
        return (Handle(self.start, 0), Handle(self.end, 1))

    def dragged(self, handle: Handle, to: Point) -> Self:
        moved = replace(self, end=rounded(to)) if handle.number else replace(self, start=rounded(to))
        return moved if moved.length else self


class Ellipse(Symmetry, frozen=True, tag="ellipse"):
    """A region that looks the same when turned about `centre`."""

    # In perspective it is not the middle of the rim.
    centre: Point
    middle: Point
    # Half lengths. The first lies along the angle, and need not be the longer; both are 0 for a bare centre.
    semi_axes: tuple[float, float]
    # Clockwise on screen from the x axis.
    angle_degrees: float = 0.0
    fold: Annotated[int, Meta(ge=0, le=MAX_FOLD)] = UNKNOWN_FOLD

    @property
    def from_circle(self) -> Matrix:
        """Maps the unit circle onto the rim."""
        cos, sin = math.cos(math.radians(self.angle_degrees)), math.sin(math.radians(self.angle_degrees))
        a, b = self.semi_axes
        return Matrix(a * cos, -b * sin, a * sin, b * cos, *self.middle)

    @property
    def centre_in_circle(self) -> Point:
        """Where `from_circle` takes the centre from."""
        return self._in_circle(self.centre)

    def marks(self, document: Document) -> tuple[Mark, ...]:
        centre = Mark((self.centre,), closed=False)
        if not any(self.semi_axes):
            return (centre,)
        angles, onto = (at * math.tau / _RIM_POINTS for at in range(_RIM_POINTS)), self.from_circle
        return (Mark(tuple(onto.apply((math.cos(angle), math.sin(angle))) for angle in angles)), centre)

    def extent(self, document: Document) -> Bounds:
        (x, y), onto = self.middle, self.from_circle
        across, down = math.hypot(onto.a, onto.b), math.hypot(onto.c, onto.d)
        return enclose([(x - across, y - down), (x + across, y + down), self.centre])

    def footing(self, document: Document) -> Bounds:
        """The image's frame may well cut a wheel."""
        return (*self.centre, *self.centre)

    def transformed(self, matrix: Matrix) -> Self:
        moved = replace(self, centre=matrix.apply(self.centre), middle=matrix.apply(self.middle))
        if matrix.is_shift:
            return moved
        onto, linear = self.from_circle, matrix.linear
        semi_axes, angle = principal_axes(linear.apply((onto.a, onto.c)), linear.apply((onto.b, onto.d)))
        return replace(moved, semi_axes=semi_axes, angle_degrees=angle)

    def turned(self, angle_degrees: float) -> Self:
        centre = Matrix.turn(angle_degrees, self.middle).apply(self.centre)
        angle = (self.angle_degrees + angle_degrees) % 360
        return replace(self, centre=rounded(centre, 4), angle_degrees=round(angle, 4))

    def handles(self, reach: float) -> tuple[Handle, ...]:
        onto = self.from_circle
        ends = (Handle(onto.apply(end), at) for at, end in enumerate(((1, 0), (0, 1), (-1, 0), (0, -1))))
        return (*ends, Handle(self.centre, _CENTRE, "insert"))

    def dragged(self, handle: Handle, to: Point) -> Self:
        """The end of an axis turns and resizes at once. The centre keeps its place within the rim."""
        if handle.number == _CENTRE and any(self.semi_axes):
            return replace(self, centre=rounded(to)) if math.hypot(*self._in_circle(to)) < 0.95 else self
        radius = round(math.dist(self.middle, to), 2)
        if radius < 1:
            return self
        angle = heading_degrees(self.middle, to) - 90 * handle.number
        a, b = (side or radius for side in self.semi_axes)
        semi_axes = (a, radius) if handle.number % 2 else (radius, b)
        changed = replace(self, semi_axes=semi_axes, angle_degrees=round(angle % 360, 2))
        return replace(changed, centre=rounded(changed.from_circle.apply(self.centre_in_circle), 4))

    def without_handle(self, handle: Handle) -> Self:
        """Puts the centre back in the middle."""
        return replace(self, centre=self.middle) if handle.number == _CENTRE else self

    def _in_circle(self, point: Point) -> Point:
        x, y = Matrix.turn(-self.angle_degrees, self.middle).apply(point)
        a, b = self.semi_axes
        return ((x - self.middle[0]) / a, (y - self.middle[1]) / b) if a and b else (0.0, 0.0)


def principal_axes(first: Point, second: Point) -> tuple[tuple[float, float], float]:
    """The semi-axes, longer first, and the angle of the ellipse that has these conjugate radii."""
    xx, yy = first[0] ** 2 + second[0] ** 2, first[1] ** 2 + second[1] ** 2
    xy = first[0] * first[1] + second[0] * second[1]
    mean, spread = (xx + yy) / 2, math.hypot((xx - yy) / 2, xy)
    angle = math.degrees(math.atan2(2 * xy, xx - yy)) / 2 % 180
    return (math.sqrt(mean + spread), math.sqrt(max(mean - spread, 0.0))), angle
