"""Plane geometry on plain floats. The origin is top left and y points down."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]
Bounds: TypeAlias = tuple[float, float, float, float]


class Matrix(NamedTuple):
    """The affine map (x, y) -> (a x + b y + dx, c x + d y + dy)."""

    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 1.0
    dx: float = 0.0
    dy: float = 0.0

    @staticmethod
    def shift(dx: float, dy: float) -> "Matrix":
        return Matrix(dx=dx, dy=dy)

    @staticmethod
    def turn(angle_degrees: float, about: Point) -> "Matrix":
        """Clockwise on screen."""
        cos, sin = math.cos(math.radians(angle_degrees)), math.sin(math.radians(angle_degrees))
        x, y = about
        return Matrix(cos, -sin, sin, cos, x - cos * x + sin * y, y - sin * x - cos * y)

    def apply(self, point: Point) -> Point:
        x, y = point
        return (self.a * x + self.b * y + self.dx, self.c * x + self.d * y + self.dy)

    @property
    def is_shift(self) -> bool:
        return self[:4] == (1, 0, 0, 1)

    @property
    def linear(self) -> "Matrix":
        """Without its shift: what it does to a direction."""
        return self._replace(dx=0.0, dy=0.0)

    @property
    def scale(self) -> float:
        """The factor by which lengths grow, as the mean that keeps areas right."""
        return math.sqrt(abs(self.a * self.d - self.b * self.c))


def enclose(points: Iterable[Point]) -> Bounds:
    xs, ys = zip(*points, strict=True)
    return (min(xs), min(ys), max(xs), max(ys))


def union(boxes: Iterable[Bounds]) -> Bounds:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return (min(x0), min(y0), max(x1), max(y1))


def corners(bounds: Bounds) -> tuple[Point, Point, Point, Point]:
    """Clockwise on screen, from the top left."""
    x0, y0, x1, y1 = bounds
    return ((x0, y0), (x1, y0), (x1, y1), (x0, y1))


def midpoint(a: Point, b: Point) -> Point:
    return ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2)


def centre_of(bounds: Bounds) -> Point:
    return midpoint(bounds[:2], bounds[2:])


def heading_degrees(start: Point, end: Point) -> float:
    """Clockwise on screen from the x axis, between -180 and 180."""
    return math.degrees(math.atan2(end[1] - start[1], end[0] - start[0]))


def along(start: Point, end: Point, share: float) -> Point:
    return (start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share)


def cross(origin: Point, a: Point, b: Point) -> float:
    """Twice the triangle's area: positive if `b` lies clockwise of `a` on screen, seen from `origin`."""
    return (a[0] - origin[0]) * (b[1] - origin[1]) - (a[1] - origin[1]) * (b[0] - origin[0])


def clamp(point: Point, bounds: Bounds) -> Point:
    return (min(max(point[0], bounds[0]), bounds[2]), min(max(point[1], bounds[1]), bounds[3]))


def rounded(point: Point, digits: int = 2) -> Point:
    return (float(round(point[0], digits)), float(round(point[1], digits)))


def overshoot(inner: Bounds, outer: Bounds) -> float:
    """How far `inner` reaches past `outer`; 0 if it lies within."""
    return max(0.0, outer[0] - inner[0], outer[1] - inner[1], inner[2] - outer[2], inner[3] - outer[3])


def beyond(point: Point, bounds: Bounds) -> float:
    """How far it lies past the edges; 0 if it lies within."""
    return overshoot((*point, *point), bounds)


def smallest_at(boxes: Iterable[Bounds | None], point: Point, reach: float) -> int | None:
    """The place of the box that a click means."""
    hits = [
        (box[2] - box[0] + box[3] - box[1], at)
        for at, box in enumerate(boxes)
        if box and beyond(point, box) < reach
    ]
    return min(hits)[1] if hits else None


def widened(bounds: Bounds, margin: float) -> Bounds:
    return (bounds[0] - margin, bounds[1] - margin, bounds[2] + margin, bounds[3] + margin)


def touches(a: Bounds, b: Bounds, reach: float = 0.0) -> bool:
    return a[0] - reach <= b[2] and b[0] - reach <= a[2] and a[1] - reach <= b[3] and b[1] - reach <= a[3]


def overlap(a: Bounds, b: Bounds) -> float:
    """Intersection over union."""
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    if width <= 0 or height <= 0:
        return 0.0
    return width * height / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - width * height)


def segment_meets(start: Point, end: Point, bounds: Bounds) -> bool:
    first, last = 0.0, 1.0
    for origin, target, low, high in zip(start, end, bounds[:2], bounds[2:], strict=True):
        if step := target - origin:
            enters, leaves = sorted(((low - origin) / step, (high - origin) / step))
            first, last = max(first, enters), min(last, leaves)
        elif not low <= origin <= high:
            return False
    return first <= last


def distance_to_segment(point: Point, start: Point, end: Point) -> float:
    return math.dist(point, nearest_on_segment(point, start, end))


def nearest_on_segment(point: Point, start: Point, end: Point) -> Point:
    dx, dy = end[0] - start[0], end[1] - start[1]
    length_squared = dx * dx + dy * dy
    if length_squared == 0:
        return start
    along = ((point[0] - start[0]) * dx + (point[1] - start[1]) * dy) / length_squared
    along = min(max(along, 0.0), 1.0)
    return (start[0] + along * dx, start[1] + along * dy)


def distance_to_path(point: Point, path: Sequence[Point], *, closed: bool) -> float:
    stops = [*path, path[0] if closed else path[-1]]
    return min(distance_to_segment(point, start, end) for start, end in pairwise(stops))


def ring_contains(ring: Sequence[Point], point: Point) -> bool:
    x, y = point
    inside = False
    for (x0, y0), (x1, y1) in pairwise([*ring, ring[0]]):
        if (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0):
            inside = not inside
    return inside


def signed_area(ring: Sequence[Point]) -> float:
    """Positive if the ring runs clockwise on screen."""
    return sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in pairwise([*ring, ring[0]])) / 2


def ring_area(ring: Sequence[Point]) -> float:
    return abs(signed_area(ring))
