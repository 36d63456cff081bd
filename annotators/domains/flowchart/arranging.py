"""Makes up what a file leaves out: the sizes of nodes that have only a centre, and places for the rest."""

import math
import statistics
from collections import defaultdict
from typing import Final

from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.geometry import Bounds, Point
from annotators.domains.flowchart import detours
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.layout import half_size, laid_out

_NEIGHBOURS: Final = 16
_GRID: Final = 24
# Nodes times edges. In a larger chart, edges are not led round nodes that have only a centre.
_OBSTACLE_TESTS: Final = 50_000


def arranged(document: Document, extent: Bounds | None) -> Document:
    """Nothing that was made up before is built on, so the result depends only on the graph and the extent."""
    nodes = {node.id: node for node in document.of_kind(Node)}
    if all(node.known == "box" for node in nodes.values()):
        return document
    extent = extent if extent and extent[2] > extent[0] and extent[3] > extent[1] else None
    edges = [edge for edge in document.of_kind(Edge) if edge.start in nodes and edge.end in nodes]
    placed = _sized([node for node in nodes.values() if node.known != "nothing"])
    loose = {node.id: node for node in nodes.values() if node.known == "nothing"}
    routes: dict[str, tuple[Point, ...]] = {}
    if loose:
        among = [edge for edge in edges if edge.start in loose and edge.end in loose]
        bounds, routes = laid_out(list(loose.values()), among, _free_room(placed, extent))
        placed += [replace(node, bounds=_snapped(bounds[node.id])) for node in loose.values()]
    edges = [
        replace(edge, bends=tuple(_within(bend, extent) for bend in routes.get(edge.id, ())))
        if edge.start in loose or edge.end in loose
        else edge
        for edge in edges
    ]
    edges = _spread(edges, {node.id: node for node in placed}, extent)
    return document.put(*(_cropped(node, extent) for node in placed), *edges)


def without_made_up_bends(document: Document, extent: Bounds | None) -> Document:
    """For handing a chart on. `arranged` gives them back."""
    straight = [replace(edge, bends=()) for edge in document.of_kind(Edge) if edge.bends]
    if not straight:
        return document
    again = arranged(document.put(*straight), extent)
    return document.put(
        *(e for e in straight if not e.marks(document) or again.get(e.id) == document.get(e.id))
    )


def _exact(value: float) -> float:
    """A binary fraction, so that adding a size to a centre and taking it off again loses nothing."""
    return round(value * 1024) / 1024


def _snapped(bounds: Bounds) -> Bounds:
    x0, y0, x1, y1 = map(_exact, bounds)
    return (x0, y0, x1, y1)


def _around(centre: Point, across: float, down: float) -> Bounds:
    x, y = map(_exact, centre)
    return (x - across, y - down, x + across, y + down)


def _within(point: Point, extent: Bounds | None) -> Point:
    x0, y0, x1, y1 = extent or (0.0, 0.0, math.inf, math.inf)
    return (_exact(min(max(point[0], x0), x1)), _exact(min(max(point[1], y0), y1)))


def _halves(node: Node) -> Point:
    x0, y0, x1, y1 = node.bounds
    return ((x1 - x0) / 2, (y1 - y0) / 2)


def _sized(nodes: list[Node]) -> list[Node]:
    """Text sets each size, and two nodes that would touch both shrink."""
    if all(node.known == "box" for node in nodes):
        return nodes
    centres = [node.centre if node.known == "box" else _around(node.centre, 0, 0)[:2] for node in nodes]
    near = _nearest(centres)
    gaps = [math.dist(centres[at], centres[others[0]]) for at, others in enumerate(near) if others]
    letter = max(statistics.median(gaps) / 13, 1.0) if gaps else 10.0
    fixed = [_halves(node) if node.known == "box" else (0.0, 0.0) for node in nodes]
    wanted = [(0.0, 0.0) if node.known == "box" else half_size(node) for node in nodes]
    scales = [letter] * len(nodes)
    for a, others in enumerate(near):
        for b in others:
            room = (
                (abs(centres[a][axis] - centres[b][axis]) - fixed[a][axis] - fixed[b][axis])
                / (wanted[a][axis] + wanted[b][axis] or 1)
                for axis in (0, 1)
            )
            most = 0.75 * max(room)
            scales[a], scales[b] = min(scales[a], most), min(scales[b], most)
    return [
        replace(
            node, bounds=_around(node.centre, *(float(half and max(int(half * scale), 2)) for half in size))
        )
        if node.known == "centre"
        else node
        for node, size, scale in zip(nodes, wanted, scales, strict=True)
    ]


def _nearest(points: list[Point]) -> list[list[int]]:
    """For each point some of the others, the nearest first."""
    if len(points) <= 200:
        ranked = [sorted(range(len(points)), key=lambda at: math.dist(one, points[at])) for one in points]
    else:
        # Importing it takes longer than a chart of the usual size does without.
        import numpy as np
        from scipy.spatial import KDTree

        ranked = np.asarray(KDTree(points).query(np.array(points), _NEIGHBOURS + 1)[1]).tolist()
    return [[other for other in row[: _NEIGHBOURS + 1] if other != at] for at, row in enumerate(ranked)]


def _cropped(node: Node, extent: Bounds | None) -> Node:
    if node.known != "centre" or extent is None:
        return node
    (x, y), (across, down) = node.centre, _halves(node)
    room = (min(x - extent[0], extent[2] - x), min(y - extent[1], extent[3] - y))
    if min(room) < 0:
        return node
    return replace(
        node, bounds=_around((x, y), min(across, max(room[0] // 1, 2)), min(down, max(room[1] // 1, 2)))
    )


def _free_room(placed: list[Node], extent: Bounds | None) -> Bounds | None:
    """The largest part of the extent that no node lies in."""
    if not placed:
        return extent
    if extent is None:
        right = max(node.bounds[2] for node in placed)
        return (right, 0.0, right + 600, 900.0)
    left, top = extent[:2]
    width, height = (extent[2] - left) / _GRID, (extent[3] - top) / _GRID

    def cells(low: float, high: float) -> range:
        return range(max(math.floor(low), 0), min(math.floor(high) + 1, _GRID))

    taken = {
        (row, column)
        for x0, y0, x1, y1 in (node.bounds for node in placed)
        for row in cells((y0 - top) / height, (y1 - top) / height)
        for column in cells((x0 - left) / width, (x1 - left) / width)
    }
    best, room, free_above = 0, extent, [0] * _GRID
    for row in range(_GRID):
        free_above = [0 if (row, column) in taken else free + 1 for column, free in enumerate(free_above)]
        for first in range(_GRID):
            for end in range(first + 1, _GRID + 1):
                rows = min(free_above[first:end])
                # A thin strip is of less use than a square of its area.
                if (worth := rows * (end - first) * min(rows, end - first)) > best:
                    bottom = top + (row + 1) * height
                    best, room = (
                        worth,
                        (left + first * width, bottom - rows * height, left + end * width, bottom),
                    )
    return room


def _spread(edges: list[Edge], nodes: dict[str, Node], extent: Bounds | None) -> list[Edge]:
    """Bends those that would lie on each other, or on a column of nodes."""
    bundles: dict[tuple[str, ...], list[Edge]] = defaultdict(list)
    for edge in edges:
        bundles[tuple(sorted(edge.ends, key=lambda end: nodes[end].centre))].append(edge)
    obstacles = [node for node in nodes.values() if node.known != "nothing"]
    affordable = len(obstacles) * len(edges) <= _OBSTACLE_TESTS
    spread = []
    for (first, second), bundle in bundles.items():
        a, b = nodes[first], nodes[second]
        for at, edge in enumerate(bundle):
            bends: tuple[Point, ...] = ()
            if len(bundle) > 1 and "box" not in (a.known, b.known):
                bends = detours.apart(a, b, at, len(bundle))
            elif a.known == b.known == "centre" and affordable:
                bends = detours.round_others(nodes[edge.start], nodes[edge.end], obstacles)
            # Bends that were made up before the extent was known may have to move into it.
            if edge.bends in ((), tuple(_within(bend, None) for bend in bends)):
                spread.append(replace(edge, bends=tuple(_within(bend, extent) for bend in bends)))
            else:
                spread.append(edge)
    return spread
