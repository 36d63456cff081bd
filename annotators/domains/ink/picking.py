"""Which strokes a click, a swipe or a lasso means."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Final

from annotators.core.geometry import (
    Point,
    cross,
    distance_to_path,
    enclose,
    ring_area,
    ring_contains,
    touches,
)
from annotators.core.ink import Stroke

_SAMPLES: Final = 24
# A loop has about this much area for its length squared; a circle has 0.08 and a line none.
_LEAST_ROUNDNESS: Final = 0.012


def nearest(strokes: Sequence[Stroke], at: Point, reach: float) -> Stroke | None:
    near = [stroke for stroke in strokes if touches(stroke.bounds, (*at, *at), reach)]
    distances = [distance_to_path(at, stroke.points, closed=False) for stroke in near]
    return near[distances.index(min(distances))] if near and min(distances) <= reach else None


def crossed(strokes: Sequence[Stroke], start: Point, end: Point, reach: float) -> list[Stroke]:
    """Passing close is enough, or a dot could never be hit."""
    area = enclose([start, end])
    return [
        stroke
        for stroke in strokes
        if touches(stroke.bounds, area, reach)
        and (
            any(distance_to_path(point, (start, end), closed=False) <= reach for point in stroke.points)
            or any(_intersect(start, end, a, b) for a, b in pairwise(stroke.points))
        )
    ]


def is_lasso(path: Sequence[Point]) -> bool:
    length = sum(math.dist(a, b) for a, b in pairwise(path))
    return math.dist(path[0], path[-1]) < 0.3 * length and ring_area(path) > _LEAST_ROUNDNESS * length**2


def enclosed(strokes: Sequence[Stroke], ring: Sequence[Point]) -> list[Stroke]:
    """Those that lie mostly within, so that a lasso may clip a neighbour."""
    area, ring = enclose(ring), ring[:: len(ring) // 100 + 1]

    def is_within(stroke: Stroke) -> bool:
        samples = stroke.curve[:: len(stroke.curve) // _SAMPLES + 1]
        return sum(ring_contains(ring, point) for point in samples) > 0.6 * len(samples)

    return [stroke for stroke in strokes if touches(stroke.bounds, area) and is_within(stroke)]


def _intersect(a: Point, b: Point, c: Point, d: Point) -> bool:

    return (cross(a, b, c) > 0) != (cross(a, b, d) > 0) and (cross(c, d, a) > 0) != (cross(c, d, b) > 0)
