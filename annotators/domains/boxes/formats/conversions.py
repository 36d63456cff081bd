"""Turns shapes into what a format can hold, and says what is lost on the way."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, Final

from annotators.core.document import Element
from annotators.core.geometry import Point, corners, midpoint, rounded
from annotators.core.report import Report
from annotators.core.samples import Sample
from annotators.domains.boxes.shapes import RotatedBox, Shape

_EXTRAS: Final[Mapping[str, Callable[[Element], bool]]] = {
    "text": lambda element: bool(element.text),
    "attributes": lambda element: bool(element.attributes),
    "nesting": lambda element: element.parent is not None,
    "groups": lambda element: element.group is not None,
    "confidences": lambda element: element.confidence is not None,
}


def shapes_of(sample: Sample) -> list[Shape]:
    return [e for e in sample.document.elements if isinstance(e, Shape)] if sample.document else []


def named(shape: Shape) -> str:
    return "A set of points" if shape.kind == "points" else f"A {shape.kind.replace('-', ' ')}"


def report_lost(sample: Sample, title: str, extras: Sequence[str], report: Report) -> None:
    for extra in extras:
        if extra == "item properties":
            count = len(sample.document.properties) if sample.document else 0
        else:
            count = sum(map(_EXTRAS[extra], shapes_of(sample)))
        if count:
            report.tally(sample.name, f"Not written: {title} has no place for {extra}.", count)


def rings_of(shape: Shape) -> list[tuple[Point, ...]]:
    """The closed outlines; for a line or points, the enclosing box."""
    return [mark.points for mark in shape.outlines if mark.closed] or [corners(shape.bounds)]


def as_rotated_box(points: Sequence[Point], slack: float, **shared: Any) -> RotatedBox | None:
    """None unless each of the four points lies within `slack` of a rectangle's corner."""
    if len(points) != 4:
        return None
    a, b, c, d = points
    if (b[0] - a[0]) * (c[1] - b[1]) < (b[1] - a[1]) * (c[0] - b[0]):
        b, d = d, b
    left, right, top, bottom = midpoint(a, d), midpoint(b, c), midpoint(a, b), midpoint(c, d)
    angle = math.degrees(math.atan2(right[1] - left[1], right[0] - left[0]))
    size = rounded((math.dist(left, right), math.dist(top, bottom)), 6)
    box = RotatedBox(*rounded(midpoint(left, right), 6), *size, round(angle, 8), **shared)
    return box if max(map(math.dist, box.corners, (a, b, c, d))) <= slack else None


def clipped_ring(ring: Sequence[Point], width: float, height: float) -> list[Point]:
    """The part within the image, cut along one border after the other."""
    points = list(ring)
    for axis, border, side in ((0, 0.0, 1), (0, width, -1), (1, 0.0, 1), (1, height, -1)):
        kept = []
        for start, end in pairwise([*points, *points[:1]]):
            first, second = (start[axis] - border) * side, (end[axis] - border) * side
            if first >= 0:
                kept.append(start)
            if first * second < 0:
                share = first / (first - second)
                kept.append((start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])))
        points = kept
    return points


def joined_rings(rings: Sequence[Sequence[Point]]) -> list[Point]:
    """One outline for several parts, joined by bridges of no width."""
    points = list(rings[0])
    for ring in rings[1:]:
        points += [rings[0][0], *ring, ring[0]]
    return points
