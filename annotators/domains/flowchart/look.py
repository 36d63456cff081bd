"""How nodes and edges appear on their image."""

import math
from itertools import pairwise
from typing import Final

from msgspec.structs import replace

from annotators.core.document import Document, Element, Look
from annotators.core.geometry import Point, midpoint, widened
from annotators.core.ink import Ink
from annotators.core.labels import UNLABELLED_COLOUR, colour_for
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.shapes import NODE_TYPES, outline

NODE_COLOURS: Final = {name: colour_for(at) for at, name in enumerate(NODE_TYPES)} | {
    "no-box": "#84cc16",
    "point": "#ef4444",
}
EDGE_COLOUR: Final = "#00b8d9"
_WIDEST_MARGIN: Final = 24.0


def look(element: Element, document: Document, ink: Ink | None) -> Look:
    if isinstance(element, Edge):
        marks = element.line(
            Document(tuple({node.id: framed(node) for node in element.nodes(document)}.values()))
        )
        return Look(marks, EDGE_COLOUR, element.text, middle_of(marks[0].points) if marks else None)
    if not isinstance(element, Node):
        return Look(())
    marks = outline(element.label, framed(element).bounds)
    colour = NODE_COLOURS.get(element.label, UNLABELLED_COLOUR)
    tag = element.text or ("" if element.label == "point" else element.label)
    if element.known == "nothing":
        return Look(tuple(mark._replace(style="dashed") for mark in marks), colour, tag, element.centre)
    if element.known == "centre" and element.label != "point":
        # Its size is made up, so it may well cross the words of the scan.
        return Look(tuple(mark._replace(style="thin") for mark in marks), colour, tag)
    return Look(marks, colour, tag)


def framed(node: Node) -> Node:
    """The bounds of unframed text touch its letters, which a line along them would hide."""
    if node.label != "no-box" or node.known != "box":
        return node
    x0, y0, x1, y1 = node.bounds
    margin = min((x1 - x0) / 2, (y1 - y0) / 2, _WIDEST_MARGIN)
    return replace(node, bounds=widened(node.bounds, margin))


def middle_of(path: tuple[Point, ...]) -> Point:
    """Of its longest piece, where text has most room."""
    return midpoint(*max(pairwise(path), key=lambda piece: math.dist(*piece)))
