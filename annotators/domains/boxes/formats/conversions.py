"""Turns shapes into what a format can hold, and says what is lost on the way."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, Final

from annotators.core.geometry import Point, along, corners, heading_degrees, midpoint, rounded
from annotators.core.report import Report
from annotators.core.samples import Sample
from annotators.domains.boxes.shapes import LEVELS, Box, RotatedBox, Shape, Thing

_EXTRAS: Final[Mapping[str, Callable[[Thing], bool]]] = {
    "labels": lambda thing: thing.label.lower() not in ("", *LEVELS),
    "text": lambda thing: bool(thing.text),
    "attributes": lambda thing: bool(thing.attributes),
    "nesting": lambda thing: thing.parent is not None,
    "groups": lambda thing: thing.group is not None,
    "confidences": lambda thing: thing.confidence is not None,
    # A level that the label states goes out with the label.
    "levels": lambda thing: thing.level not in ("", thing.label.lower()),
    "baselines": lambda thing: isinstance(thing, Shape) and bool(thing.baseline),
    "language": lambda thing: bool(thing.language),
    "direction": lambda thing: bool(thing.direction),
    "“don't care”": lambda thing: thing.dont_care,
    "orientation and scale": lambda thing: (thing.orientation_degrees, thing.scale) != (None, None),
    # It is the order among the parts of one parent, so it goes where nesting goes.
    "reading order": lambda thing: bool(thing.tier) and thing.parent is not None,
}
# What formats that were made for photos lack.
OF_DOCUMENTS: Final = (
    "levels",
    "baselines",
    "language",
    "direction",
    "“don't care”",
    "orientation and scale",
)


def shapes_of(sample: Sample, things: Sequence[Thing] | None = None) -> list[Shape]:
    """What belongs to the whole image becomes a box over it, if its size is known."""
    shapes = []
    for thing in sample.of_kind(Thing) if things is None else things:
        if isinstance(thing, Shape):
            shapes.append(thing)
        elif sample.width and sample.height:
            shared = {name: getattr(thing, name) for name in Thing.__struct_fields__}
            shapes.append(Box(0.0, 0.0, float(sample.width), float(sample.height), **shared))
    return shapes


def report_whole_images(sample: Sample, report: Report, things: Sequence[Thing] | None = None) -> None:
    """Says what `shapes_of` did with them."""
    count = sum(not isinstance(one, Shape) for one in (sample.of_kind(Thing) if things is None else things))
    if count and sample.width and sample.height:
        report.tally(sample.name, "A label or text of the whole image was written as a box over it.", count)
    elif count:
        report.tally(sample.name, "Not written: a label or text of a whole image of unknown size.", count)


def named(shape: Shape) -> str:
    return "A set of points" if shape.kind == "points" else f"A {shape.kind.replace('-', ' ')}"


def report_lost(
    sample: Sample, title: str, extras: Sequence[str], report: Report, things: Sequence[Thing] | None = None
) -> None:
    """`things` are those that are written, if not all are."""
    written = sample.of_kind(Thing) if things is None else things
    for extra in extras:
        if extra == "item properties":
            count = len(sample.document.properties) if sample.document else 0
        else:
            count = sum(map(_EXTRAS[extra], written))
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
    angle = heading_degrees(left, right)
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
                kept.append(along(start, end, first / (first - second)))
        points = kept
    return points


def joined_rings(rings: Sequence[Sequence[Point]]) -> list[Point]:
    """One outline for several parts, joined by bridges of no width."""
    points = list(rings[0])
    for ring in rings[1:]:
        points += [rings[0][0], *ring, ring[0]]
    return points
