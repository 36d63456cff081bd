"""What can be wrong with annotated symmetries. Only what makes a document meaningless is an error."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Final

import numpy as np

from annotators.core.checks import Setting, finding_on
from annotators.core.document import Document
from annotators.core.geometry import Bounds, centre_of, overshoot, ring_contains, segment_meets
from annotators.core.report import Finding
from annotators.domains.symmetry.elements import UNKNOWN_FOLD, Axis, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import Frieze, Lattice
from annotators.domains.symmetry.reducing import corner_areas, is_shortest

# In pixels. Files that count from 1 reach this far past the edge.
_EDGE_SLACK: Final = 1.0
_SAME_PLACE: Final = 2.0
# How many earlier elements around one spot are compared, so that a pile of thousands stays quick.
_REMEMBERED: Final = 8
_PARALLEL: Final = math.sin(math.radians(0.5))


def findings(document: Document, setting: Setting) -> Iterator[Finding]:
    for element in document.of_kind(Symmetry):
        if isinstance(element, Axis) and not element.length:
            yield finding_on(element, "error", "zero-length", "has no length.")
        elif isinstance(element, Ellipse):
            yield from _of_ellipse(element)
        elif isinstance(element, Lattice):
            yield from _of_lattice(element)
        if setting.extent:
            yield from _of_place(element, document, setting.extent)
    yield from _duplicates(document)


def _of_ellipse(ellipse: Ellipse) -> Iterator[Finding]:
    if not any(ellipse.semi_axes):
        yield finding_on(ellipse, "warning", "no-rim", "has a centre but no rim.")
    elif min(ellipse.semi_axes) <= 0:
        yield finding_on(ellipse, "error", "flat-ellipse", "has no area. Both semi-axes must be above 0.")
    elif math.hypot(*ellipse.centre_in_circle) >= 1:
        yield finding_on(ellipse, "warning", "centre-outside", "has its centre outside its rim.")
    if ellipse.fold == UNKNOWN_FOLD:
        yield finding_on(ellipse, "warning", "no-fold", "does not state its fold.")


def _of_lattice(lattice: Lattice) -> Iterator[Finding]:
    if len(lattice.points) < len(lattice.vertices):
        yield finding_on(lattice, "error", "repeated-index", "has two vertices with the same row and column.")
        return
    if not lattice.tiles:
        yield finding_on(lattice, "error", "no-tile", "has no tile.")
        return
    if isinstance(lattice, Frieze) and (rows := len({row for row, _ in lattice.tiles})) > 1:
        yield finding_on(
            lattice, "error", "several-rows", f"has {rows:,} rows of tiles, and can have only one."
        )
    quads = np.array(list(lattice.tiles.values()), dtype=float)
    areas, sides = corner_areas(quads), np.linalg.norm(np.roll(quads, -1, axis=1) - quads, axis=2)
    if np.all(np.abs(areas) <= _PARALLEL * sides * np.roll(sides, 1, axis=1)):
        yield finding_on(lattice, "error", "parallel", "has parallel vectors, so its tiles have no area.")
        return
    sense = 1 if np.sign(areas).sum() >= 0 else -1
    if folded := np.flatnonzero((sense * areas <= 0).any(axis=1)).tolist():
        x, y = quads[folded[0]].mean(axis=0)
        count = "a folded tile" if len(folded) == 1 else f"{len(folded):,} folded tiles, the first"
        yield finding_on(lattice, "warning", "folded", f"has {count} near ({x:.0f}, {y:.0f}).")
    elif not is_shortest(lattice):
        yield finding_on(lattice, "warning", "not-shortest", "has vectors that are not the shortest pair.")


def _of_place(element: Symmetry, document: Document, image: Bounds) -> Iterator[Finding]:
    extent = element.extent(document)
    if extent is None or not (past := overshoot(extent, image)):
        return
    middle = centre_of(image)
    if not any(
        any(segment_meets(*side, image) for side in pairwise((*mark.points, mark.points[0])))
        or (mark.closed and ring_contains(mark.points, middle))
        for mark in element.marks(document)
    ):
        yield finding_on(element, "error", "outside", "lies outside the image.")
    elif past > _EDGE_SLACK:
        yield finding_on(element, "warning", "past-edge", f"reaches {past:,.0f} px past the image.")


def _duplicates(document: Document) -> Iterator[Finding]:
    seen: dict[tuple[object, ...], deque[tuple[float, ...]]] = {}
    for element in document.of_kind(Symmetry):
        if (extent := element.extent(document)) is None:
            continue
        sort, shapes = _shapes(element, extent)
        x, y = (value // (2 * _SAME_PLACE) for value in extent[:2])
        if any(
            all(abs(a - b) <= _SAME_PLACE for a, b in zip(shape, earlier, strict=True))
            for cell in product((x - 1, x, x + 1), (y - 1, y, y + 1))
            for earlier in seen.get((element.kind, sort, *cell), ())
            for shape in shapes
        ):
            yield finding_on(element, "warning", "duplicate", "repeats another in the same place.")
        else:
            seen.setdefault((element.kind, sort, x, y), deque(maxlen=_REMEMBERED)).append(shapes[0])


def _shapes(element: Symmetry, extent: Bounds) -> tuple[int, list[tuple[float, ...]]]:
    """What a duplicate shares exactly, and the ways to write the lengths that it shares nearly."""
    if isinstance(element, Axis):
        return 0, [(*element.start, *element.end), (*element.end, *element.start)]
    if isinstance(element, Ellipse):
        # The reach along a diagonal tells an ellipse from its mirror image, which has the same extent.
        onto = element.from_circle
        slant = math.hypot(onto.a + onto.c, onto.b + onto.d) / math.sqrt(2)
        return element.fold, [(*extent, *element.centre, slant)]
    points = list(element.points.values()) if isinstance(element, Lattice) else []
    sums = [x + y for x, y in points] or [0.0]
    return len(points), [(*extent, min(sums) / 2, max(sums) / 2)]
