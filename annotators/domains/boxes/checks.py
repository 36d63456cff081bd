"""What can be wrong with boxes. Only what makes a document meaningless is an error."""

from collections.abc import Iterator
from itertools import combinations
from typing import Final

import numpy as np

from annotators.core.checks import Setting, finding_on
from annotators.core.document import Document
from annotators.core.geometry import beyond, centre_of, overshoot, touches
from annotators.core.report import Finding
from annotators.domains.boxes.shapes import LEVELS, Box, Polygon, RotatedBox, Shape, Thing
from annotators.domains.boxes.text_checks import text_findings

# Formats that round centre and size apart push edge boxes out by less than this.
_ROUNDING_PIXELS: Final = 0.05
# Of a shape's width and height.
_NEAR: Final = 0.1
# Up to so many, trying every pair is quicker than building a tree.
_FEW_SHAPES: Final = 20
_DUPLICATE_OVERLAP: Final = 0.9


def findings(document: Document, setting: Setting) -> Iterator[Finding]:
    extent, labels = setting.extent, setting.labels
    shapes = [element for element in document.elements if isinstance(element, Shape)]
    for thing in document.of_kind(Thing):
        if not thing.label:
            yield finding_on(thing, "error", "no-label", "has no label.")
        elif labels.get(thing.label) is None:
            yield finding_on(thing, "error", "unknown-label", "has a label that the dataset lacks.")
        parent = document.get(thing.parent) if thing.parent and thing.parent in document.positions else None
        if isinstance(parent, Thing) and thing.tier and parent.tier:
            if LEVELS.index(parent.tier) >= max(LEVELS.index(thing.tier), 1):
                yield finding_on(
                    thing, "warning", "bad-nesting", f"is a {thing.tier} within a {parent.tier}."
                )
            elif isinstance(thing, Shape) and isinstance(parent, Shape) and _lies_apart(thing, parent):
                yield finding_on(thing, "warning", "outside-parent", f"lies outside its {parent.tier}.")
    for shape in shapes:
        if _is_flat(shape):
            yield finding_on(shape, "error", "no-area", "has no area.")
        elif extent and not touches(shape.bounds, extent):
            yield finding_on(shape, "error", "outside", "lies outside the image.")
        elif extent and (past := overshoot(shape.bounds, extent)) > _ROUNDING_PIXELS:
            yield finding_on(shape, "warning", "overshoot", f"reaches {past:.1f} px past the image.")
        if isinstance(shape, Polygon) and _crosses_itself(shape):
            yield finding_on(shape, "warning", "self-crossing", "crosses itself.")
    for shape in _duplicates(shapes):
        yield finding_on(shape, "warning", "duplicate", "lies on another with the same label.")
    yield from text_findings(document, labels.language)


def _lies_apart(part: Shape, whole: Shape) -> bool:
    return beyond(centre_of(part.bounds), whole.bounds) > 0


def _is_flat(shape: Shape) -> bool:
    if isinstance(shape, RotatedBox):
        return min(shape.width, shape.height) <= 0
    x0, y0, x1, y1 = shape.bounds
    return isinstance(shape, Box | Polygon) and (x1 <= x0 or y1 <= y0)


def _crosses_itself(polygon: Polygon) -> bool:
    import shapely

    return not all(shapely.LinearRing(ring).is_simple for ring in polygon.rings)


def _duplicates(shapes: list[Shape]) -> list[Shape]:
    copies: set[int] = set()
    for first, second in _near_pairs(shapes):
        a, b = shapes[first], shapes[second]
        if second not in copies and (a.kind, a.label) == (b.kind, b.label) and _coincide(a, b):
            copies.add(second)
    return [shapes[at] for at in sorted(copies)]


def _near_pairs(shapes: list[Shape]) -> list[tuple[int, int]]:
    """Near copies have near centres. Gives their positions, the lower first."""
    if len(shapes) <= _FEW_SHAPES:
        boxes = (shape.bounds for shape in shapes)
        spots = [
            ((x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) * _NEAR, (y1 - y0) * _NEAR) for x0, y0, x1, y1 in boxes
        ]
        return [
            (first, second)
            for (first, (x, y, across, down)), (second, other) in combinations(enumerate(spots), 2)
            if x - across <= other[0] <= x + across and y - down <= other[1] <= y + down
        ]
    import shapely

    bounds = np.array([shape.bounds for shape in shapes], dtype=float)
    centres, slack = (bounds[:, :2] + bounds[:, 2:]) / 2, (bounds[:, 2:] - bounds[:, :2]) * _NEAR
    windows = shapely.box(*(centres - slack).T, *(centres + slack).T)
    pairs = shapely.STRtree(shapely.points(centres)).query(windows)
    return [(first, second) for first, second in pairs[:, pairs[0] < pairs[1]].T.tolist()]


def _coincide(a: Shape, b: Shape) -> bool:
    import shapely

    if a.outlines == b.outlines:
        return True
    first, second = (
        shapely.union_all([shapely.make_valid(shapely.Polygon(m.points)) for m in shape.outlines if m.closed])
        for shape in (a, b)
    )
    shared = first.intersection(second).area
    return shared > _DUPLICATE_OVERLAP * (first.area + second.area - shared)
