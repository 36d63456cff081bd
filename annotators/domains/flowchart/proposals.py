"""The edges that the ink shows and the document still lacks."""

from collections.abc import Sequence
from itertools import combinations

from msgspec.structs import replace

from annotators.core.document import Document, Element
from annotators.core.pixels import Pixels
from annotators.core.report import Progress
from annotators.domains.flowchart import vision
from annotators.domains.flowchart.elements import Edge, Node


def proposed(pixels: Pixels, document: Document, deleted: Sequence[Element] = ()) -> list[Element]:
    """New points and edges. Lines that meet in new points come all together or not at all.

    What the member has deleted counts as drawn, so that it does not come back.
    """
    proposal = vision.proposed_edges(pixels, document.of_kind(Node), Progress())
    points = {point.id: point for point in proposal.points}
    bundles: list[list[Edge]] = []
    for edge in (replace(one, id=f"proposed edge {at}") for at, one in enumerate(proposal.edges)):
        shared = points.keys() & set(edge.ends)
        meeting = [bundle for bundle in bundles if any(shared.intersection(one.ends) for one in bundle)]
        bundles = [
            *(one for one in bundles if one not in meeting),
            [*(e for one in meeting for e in one), edge],
        ]
    drawn, found = [set(edge.ends) for edge in document.of_kind(Edge)], list[Element]()
    drawn += _parted(deleted)
    for bundle in bundles:
        ends = {end for edge in bundle for end in edge.ends}
        if len(bundle) == 1 and ends in drawn:
            drawn.remove(ends)
        elif len(bundle) == 1 or not any(pair <= ends for pair in drawn):
            found += [*(points[end] for end in sorted(ends & points.keys())), *bundle]
    return found


def _parted(deleted: Sequence[Element]) -> list[set[str]]:
    """The pairs of nodes that deleted edges joined, directly or in a deleted point."""
    pairs = [set(one.ends) for one in deleted if isinstance(one, Edge)]
    for point in (one.id for one in deleted if isinstance(one, Node) and one.label == "point"):
        met = {end for pair in pairs if point in pair for end in pair} - {point}
        pairs += map(set, combinations(met, 2))
    return pairs
