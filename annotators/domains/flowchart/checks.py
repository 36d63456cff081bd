"""What can be wrong with an annotated flowchart. Only what makes a document meaningless is an error."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Final

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.geometry import Bounds, overlap, overshoot, touches
from annotators.core.report import Finding, Severity, clipped
from annotators.domains.flowchart.elements import META_NODES, Edge, Node
from annotators.domains.flowchart.shapes import EDGE_TYPES, NODE_TYPES

_QUOTED_CHARACTERS: Final = 40
_PIXELS_PAST_IMAGE: Final = 1.0
# Intersection over union. A small node within a frame stays well under it.
_SAME_PLACE: Final = 0.6
# The side of the square that stands for a node without a size.
_DOT: Final = 8.0
_KEPT_IN_CELL: Final = 8


def findings(document: Document, setting: Setting) -> Iterator[Finding]:
    nodes = {node.id: node for node in document.of_kind(Node)}
    edges = []
    for edge in document.of_kind(Edge):
        if edge.start in nodes and edge.end in nodes:
            edges.append(edge)
        # An end that is not there at all is reported by the checks of every domain.
        elif all(end in document.positions for end in edge.ends):
            message = "An edge ends on something that is not a node."
            yield Finding("error", message, code="not-a-node", element_id=edge.id)
    linked = {end for edge in document.of_kind(Edge) for end in edge.ends}
    exits = _exits(nodes, edges)
    for node in nodes.values():
        yield from _of_place(node, setting.extent)
        if node.label not in NODE_TYPES:
            yield _on(node, "error", "unknown-type", f"needs one of the types {', '.join(NODE_TYPES)}.")
        if node.label != "point" and not node.text.strip():
            yield _on(node, "warning", "empty-text", "has no text.")
        if node.id not in linked:
            yield _on(node, "warning", "isolated", "has no edge.")
        elif node.label == "diamond" and exits[node.id] < 2:
            yield _on(node, "warning", "few-exits", f"has {'only one' if exits[node.id] else 'no'} exit.")
    yield from _of_edges(nodes, edges)
    yield from _stacked([node for node in nodes.values() if node.known != "nothing"])
    if unplaced := [node for node in nodes.values() if node.known == "nothing"]:
        count = "1 node has" if len(unplaced) == 1 else f"{len(unplaced):,} nodes have"
        message = f"{count} not been dragged into place."
        yield Finding("warning", message, code="unplaced", element_id=unplaced[0].id)
    if document.properties.get(META_NODES):
        message = "Meta-nodes are kept as the file has them. They are not shown, checked or scored."
        yield Finding("warning", message, code="meta-nodes")


def _name(node: Node) -> str:
    kind = node.label if node.label in NODE_TYPES and node.label != "unknown" else "node"
    text = " ".join(node.text[: 4 * _QUOTED_CHARACTERS].split())
    if not text:
        return f"{'an' if kind == 'oval' else 'a'} {kind}"
    return f"the {kind} “{clipped(text, _QUOTED_CHARACTERS)}”"


def _on(node: Node, severity: Severity, code: str, problem: str) -> Finding:
    name = _name(node)
    return Finding(severity, f"{name[0].upper()}{name[1:]} {problem}", code=code, element_id=node.id)


def _of_place(node: Node, extent: Bounds | None) -> Iterator[Finding]:
    if extent is None or node.known == "nothing":
        return
    bounds = node.bounds if node.known == "box" else (*node.centre, *node.centre)
    if not touches(bounds, extent):
        yield _on(node, "error", "outside", "lies outside the image.")
    elif overshoot(bounds, extent) > _PIXELS_PAST_IMAGE:
        yield _on(node, "warning", "past-edge", "reaches past the image.")


def _of_edges(nodes: Mapping[str, Node], edges: Sequence[Edge]) -> Iterator[Finding]:
    seen = set()
    for edge in edges:
        ends = edge.ends if edge.directed else tuple(sorted(edge.ends))
        # A diamond's "yes" and "no" may well lead to the same node.
        key = (ends, edge.directed, edge.label, " ".join(edge.text.split()))
        if edge.label not in EDGE_TYPES:
            message = f"{_edge_name(edge, nodes)} needs one of the types {', '.join(EDGE_TYPES)}."
            yield Finding("error", message, code="unknown-type", element_id=edge.id)
        if key in seen:
            message = f"{_edge_name(edge, nodes)} is there twice."
            yield Finding("warning", message, code="duplicate-edge", element_id=edge.id)
        seen.add(key)


def _edge_name(edge: Edge, nodes: Mapping[str, Node]) -> str:
    start, end = _name(nodes[edge.start]), _name(nodes[edge.end])
    return f"The edge from {start} to {end}" if edge.directed else f"The edge between {start} and {end}"


def _exits(nodes: Mapping[str, Node], edges: Sequence[Edge]) -> Counter[str]:
    """A line without an arrowhead may be an exit, and one that forks at points is several. No leader is."""
    onward: defaultdict[str, list[tuple[str, bool]]] = defaultdict(list)
    for edge in edges:
        if edge.label != "wiggly":
            onward[edge.start].append((edge.end, edge.directed))
            if not edge.directed and edge.start != edge.end:
                onward[edge.end].append((edge.start, False))
    # For each point, the lines that leave its group of joined points: with arrowheads, and without.
    outlets: dict[str, Counter[bool]] = {}
    for first in nodes.values():
        if first.label != "point" or first.id in outlets:
            continue
        group = outlets[first.id] = Counter()
        waiting = [first.id]
        while waiting:
            for end, directed in onward[waiting.pop()]:
                if directed or nodes[end].label != "point":
                    group[directed] += 1
                elif end not in outlets:
                    outlets[end] = group
                    waiting.append(end)
    exits: Counter[str] = Counter()
    for start, ways in onward.items():
        for end, directed in ways:
            fork = outlets.get(end)
            # Where arrows leave a junction, the lines without one are those that feed it.
            exits[start] += max(1, fork[True] or fork[False] - (not directed)) if fork else 1
    return exits


def _stacked(nodes: Sequence[Node]) -> Iterator[Finding]:
    """Only nodes of like size in neighbouring cells of a grid of that size can be in the same place."""
    cells: dict[tuple[int, int, int], deque[tuple[Node, Bounds]]] = {}
    levels = set()
    for node in nodes:
        (x, y), box = node.centre, node.bounds
        if node.known != "box" or min(box[2] - box[0], box[3] - box[1]) < 1:
            box = (x - _DOT / 2, y - _DOT / 2, x + _DOT / 2, y + _DOT / 2)
        level = math.frexp(max(box[2] - box[0], box[3] - box[1]))[1]
        levels.add(level)
        near = (
            other
            for scale in (level, level - 1, level + 1)
            if scale in levels
            for column, row in product(_nearest_cells(x, scale), _nearest_cells(y, scale))
            for other, its_box in cells.get((scale, column, row), ())
            if overlap(box, its_box) >= _SAME_PLACE
        )
        if under := next(near, None):
            yield _on(node, "warning", "stacked", f"lies on top of {_name(under)}.")
        else:
            cell = (level, math.floor(x / 2**level), math.floor(y / 2**level))
            cells.setdefault(cell, deque(maxlen=_KEPT_IN_CELL)).append((node, box))


def _nearest_cells(at: float, level: int) -> tuple[int, int]:
    border = round(at / 2.0**level)
    return (border - 1, border)
