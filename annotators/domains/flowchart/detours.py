"""Made-up bends for edges that could be neither seen nor picked if they were straight."""

import math
from itertools import pairwise
from typing import Final

from annotators.core.geometry import Point, midpoint, segment_meets
from annotators.domains.flowchart.elements import Node

_TRIES: Final = 4


def apart(a: Node, b: Node, at: int, count: int) -> tuple[Point, ...]:
    """For one of several edges between the same nodes."""
    (ax, ay), (bx, by) = a.centre, b.centre
    if a is b:
        # The first loop has a way of its own.
        size = max(ay - a.bounds[1], 12.0) * (1 + at / 2)
        right, top = a.bounds[2] + size, a.bounds[1] - size
        return ((right, ay), (right, top), (ax, top)) if at else ()
    (x, y), share = midpoint(a.centre, b.centre), (at - (count - 1) / 2) * min(0.3, 1 / count)
    return ((x + (by - ay) * share, y - (bx - ax) * share),) if share else ()


def round_others(a: Node, b: Node, nodes: list[Node]) -> tuple[Point, ...]:
    """For an edge along a column or row of nodes, as a loop back is. Empty if no way round is free."""
    (ax, ay), (bx, by) = a.centre, b.centre
    if a is b or min(abs(bx - ax), abs(by - ay)) > math.dist(a.centre, b.centre) / 8:
        return ()
    others = [node.bounds for node in nodes if node is not a and node is not b]
    if not (hit := [bounds for bounds in others if segment_meets(a.centre, b.centre, bounds)]):
        return ()
    axis = 0 if abs(bx - ax) < abs(by - ay) else 1
    low = min(bounds[axis] for bounds in (*hit, a.bounds, b.bounds))
    high = max(bounds[axis + 2] for bounds in (*hit, a.bounds, b.bounds))
    # Longer edges keep further out, so that nested loops do not share a lane.
    step = max((high - low) / 12, 4.0)
    for away in (step * (len(hit) + 1 + 2 * more) for more in range(_TRIES)):
        for lane in (low - away, high + away):
            bends = ((lane, ay), (lane, by)) if axis == 0 else ((ax, lane), (bx, lane))
            pieces = pairwise((a.centre, *bends, b.centre))
            if lane > 0 and not any(segment_meets(*piece, bounds) for piece in pieces for bounds in others):
                return bends
    return ()
