"""Two designers mean the same symmetry if each would count as a detection of the other's."""

import math
from collections.abc import Iterator, Sequence
from typing import Final

from annotators.core.checks import Setting
from annotators.core.document import Document, Element
from annotators.core.geometry import Bounds, distance_to_segment, heading_degrees, midpoint, widened
from annotators.core.pairing import Candidate, Pairing, diagonal_of, meeting
from annotators.core.report import Progress
from annotators.domains.symmetry.elements import CONTINUOUS, UNKNOWN_FOLD, Axis, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import Lattice
from annotators.domains.symmetry.tolerances import (
    AXIS_DEGREES,
    AXIS_DISTANCE,
    CENTRE_DISTANCE,
    VERTEX_DISTANCE,
)

# Of the tiles of both lattices.
LEAST_SHARED_TILES: Final = 0.5


def _candidates(first: Sequence[Element], second: Sequence[Element], setting: Setting) -> Iterator[Candidate]:
    radius = CENTRE_DISTANCE * diagonal_of(setting)
    for kind in sorted({element.kind for element in first}):
        ones, others = ([at for at, e in enumerate(side) if e.kind == kind] for side in (first, second))
        places = [_place(first[at], radius) for at in ones], [_place(second[at], radius) for at in others]
        for i, j, _ in meeting(*places):
            if (alike := _likeness(first[ones[i]], second[others[j]], radius)) > 0:
                yield ones[i], others[j], alike


def _place(element: Element, radius: float) -> Bounds:
    reach = AXIS_DISTANCE * element.length if isinstance(element, Axis) else radius
    return widened(element.footing(Document()) or (0, 0, 0, 0), reach)


def _likeness(one: Element, other: Element, radius: float) -> float:
    """Above 0 within the tolerances."""
    if isinstance(one, Axis) and isinstance(other, Axis):
        return _of_axes(one, other)
    if isinstance(one, Ellipse) and isinstance(other, Ellipse):
        return 1 - math.dist(one.centre, other.centre) / radius
    if isinstance(one, Lattice) and isinstance(other, Lattice):
        return _of_lattices(one, other)
    return 0.0


def _of_axes(one: Axis, other: Axis) -> float:
    reach = AXIS_DISTANCE * min(one.length, other.length)
    if not reach:
        return 0.0
    a, b = (heading_degrees(e.start, e.end) for e in (one, other))
    angle = abs((a - b + 90) % 180 - 90)
    distance = max(
        distance_to_segment(midpoint(p.start, p.end), q.start, q.end) for p, q in ((one, other), (other, one))
    )
    return 1 - max(angle / AXIS_DEGREES, distance / reach)


def _of_lattices(one: Lattice, other: Lattice) -> float:
    from annotators.domains.symmetry.scoring.alignment import match_lattices

    fitting = 0.0
    for truth, given in ((one, other), (other, one)):
        if match := match_lattices([truth], [given], VERTEX_DISTANCE, Progress())[0]:
            fitting += match[1] * len(truth.tiles)
    share = fitting / (len(one.tiles) + len(other.tiles) or 1)
    return share if share >= LEAST_SHARED_TILES else 0.0


def _label(element: Element) -> str:
    if not isinstance(element, Ellipse):
        return ""
    return {CONTINUOUS: "continuous", UNKNOWN_FOLD: "unknown fold"}.get(element.fold, f"{element.fold}-fold")


def _remark(element: Element) -> str:
    return "ambiguous" if isinstance(element, Symmetry) and element.ambiguous else ""


PAIRING: Final = Pairing(_candidates, _label, _remark)
