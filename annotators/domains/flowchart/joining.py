"""Edits that join nodes: new edges, the points that they need, and reference numerals."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from statistics import multimode
from typing import Final

from msgspec.structs import replace

from annotators.core.document import Document, new_id
from annotators.core.geometry import (
    Point,
    beyond,
    distance_to_path,
    midpoint,
    nearest_on_segment,
    ring_contains,
    rounded,
)
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.shapes import outline

_NUMERAL: Final = re.compile(r"(\D{0,3})([0-9]{1,6})\D{0,2}")
_FIRST_NUMERAL: Final = "100"
_USUAL_STEP: Final = 2
_LARGEST_STEP: Final = 100


def node_at(document: Document, at: Point, reach: float, without: Collection[str] = ()) -> Node | None:
    """The smallest around the point, so that a point or a node within a frame can be reached."""
    found = []
    for node in document.of_kind(Node):
        if node.id not in without and beyond(at, node.bounds) <= reach:
            ring = outline(node.label, node.bounds)[0].points
            near = reach if node.label == "point" else reach / 2
            if ring_contains(ring, at) or distance_to_path(at, ring, closed=True) <= near:
                found.append(node)
    return min(found, key=lambda node: math.dist(node.bounds[:2], node.bounds[2:]), default=None)


def edge_at(document: Document, at: Point, reach: float, without: Collection[str] = ()) -> Edge | None:
    paths = ((edge, edge.path(document)) for edge in document.of_kind(Edge) if edge.id not in without)
    near = [(distance_to_path(at, path, closed=False), edge) for edge, path in paths if path]
    distance, edge = min(near, key=lambda pair: pair[0], default=(math.inf, None))
    return edge if distance <= reach else None


def with_end_at(
    document: Document, at: Point, reach: float, without: Collection[str]
) -> tuple[Document, Node]:
    """The node there; or else a new point, which splits the edge there if there is one."""
    if node := node_at(document, at, reach, without):
        return document, node
    if edge := edge_at(document, at, reach, without):
        return split(document, edge, at)
    point = _point(at)
    return document.put(point), point


def split(document: Document, edge: Edge, near: Point) -> tuple[Document, Node]:
    """The first piece keeps the text, and only the second has the arrowhead."""
    path = edge.path(document)
    feet = [nearest_on_segment(near, a, b) for a, b in pairwise(path)]
    at = min(range(len(feet)), key=lambda piece: math.dist(feet[piece], near))
    point = _point(feet[at])
    first = replace(edge, end=point.id, directed=False, bends=path[1 : at + 1])
    second = replace(edge, id=new_id(), start=point.id, text="", bends=path[at + 1 : -1])
    return document.put(point, first, second), point


def joined(document: Document, edge: Edge, gap: float) -> Document:
    """An edge that would lie on another is bent aside."""
    if not edge.bends and edge.start != edge.end:
        twins = [
            one for one in document.of_kind(Edge) if set(one.ends) == set(edge.ends) and one.id != edge.id
        ]
        if any(not twin.bends for twin in twins):
            (ax, ay), (bx, by) = edge.path(document)
            (x, y), aside = (
                midpoint((ax, ay), (bx, by)),
                len(twins) * gap / (math.hypot(bx - ax, by - ay) or 1),
            )
            edge = replace(edge, bends=(rounded((x + (ay - by) * aside, y + (bx - ax) * aside), 0),))
    return document.put(edge)


def bends_of(trail: Sequence[Point], ends: Sequence[Node], tolerance: float) -> tuple[Point, ...]:
    """The corners of the way that the pointer took, outside the nodes."""
    from shapely import LineString

    corners = LineString(trail).simplify(tolerance, preserve_topology=False).coords[1:-1]
    points = (rounded((x, y), 0) for x, y in corners)
    return tuple(p for p in points if all(beyond(p, node.bounds) > tolerance / 3 for node in ends))


def next_numeral(document: Document) -> str:
    """It goes on from the last in the commonest step, and skips numbers that are taken."""
    texts = [node.text.strip() for node in document.of_kind(Node) if node.label == "no-box"]
    numerals = [found for text in texts if (found := _NUMERAL.fullmatch(text))]
    if not numerals:
        return _FIRST_NUMERAL
    prefix, digits = numerals[-1].groups()
    steps = (int(after[2]) - int(before[2]) for before, after in pairwise(numerals))
    usual = multimode(step for step in steps if 0 < step <= _LARGEST_STEP)
    step, number = min(usual, default=_USUAL_STEP), int(digits)
    while (text := f"{prefix}{(number := number + step):0{len(digits)}}") in texts:
        pass
    return text


def _point(at: Point) -> Node:
    at = rounded(at, 0)
    return Node((*at, *at), id=new_id(), label="point")
