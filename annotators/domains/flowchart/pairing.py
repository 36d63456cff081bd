"""Two designers mean the same node if theirs overlap, or lie close where one has no size."""

import math
from collections.abc import Iterator, Sequence
from typing import Final

from annotators.core.checks import Setting
from annotators.core.document import Element
from annotators.core.geometry import Bounds, widened
from annotators.core.pairing import Candidate, Pairing, diagonal_of, meeting
from annotators.domains.flowchart.elements import TITLE, Node

# Intersection over union. Nodes lie apart, and text without a frame has no sharp edge.
LEAST_OVERLAP: Final = 0.3
# Of the image's diagonal.
POINT_DISTANCE: Final = 0.015


def _candidates(first: Sequence[Element], second: Sequence[Element], setting: Setting) -> Iterator[Candidate]:
    reach = POINT_DISTANCE * diagonal_of(setting)
    ones, others = ([(at, e) for at, e in enumerate(side) if isinstance(e, Node)] for side in (first, second))
    for i, j, share in meeting(*([_place(node, reach) for _, node in side] for side in (ones, others))):
        (at, one), (other_at, other) = ones[i], others[j]
        if "nothing" in (one.known, other.known):
            continue
        if _has_size(one) and _has_size(other):
            if share >= LEAST_OVERLAP:
                yield at, other_at, share
        elif (distance := math.dist(one.centre, other.centre)) < reach:
            yield at, other_at, 1 - distance / reach
    # A node without a place, as CLEF-IP files have them, is known only by what it says.
    for at, one in ones:
        if one.known == "nothing":
            yield from ((at, j, 0.0) for j, other in others if _reads_alike(one, other))
    for j, other in others:
        if other.known == "nothing":
            yield from (
                (at, j, 0.0) for at, one in ones if one.known != "nothing" and _reads_alike(one, other)
            )


def _reads_alike(one: Node, other: Node) -> bool:
    return one.text == other.text and (bool(one.text) or one.label == other.label)


def _has_size(node: Node) -> bool:
    return node.known == "box" and node.label != "point"


def _place(node: Node, reach: float) -> Bounds:
    return node.bounds if _has_size(node) else widened((*node.centre, *node.centre), reach)


PAIRING: Final = Pairing(_candidates, properties=(TITLE,))
