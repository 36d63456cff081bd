"""How nodes and edges appear on their image."""

import math
from itertools import pairwise
from typing import Final

from annotators.core.document import Document, Element, Look
from annotators.core.geometry import Point, midpoint
from annotators.core.ink import Ink
from annotators.core.labels import UNLABELLED_COLOUR, colour_for
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.shapes import NODE_TYPES, outline

NODE_COLOURS: Final = {name: colour_for(at) for at, name in enumerate(NODE_TYPES)} | {
    "no-box": "#84cc16",
    "point": "#ef4444",
}
EDGE_COLOUR: Final = "#00b8d9"


def look(element: Element, document: Document, ink: Ink | None) -> Look:
    if isinstance(element, Edge):
        marks = element.line(document)
        return Look(marks, EDGE_COLOUR, element.text, middle_of(marks[0].points) if marks else None)
    if not isinstance(element, Node):
        return Look(())
    marks, colour = outline(element.label, element.bounds), NODE_COLOURS.get(element.label, UNLABELLED_COLOUR)
    tag = element.text or ("" if element.label == "point" else element.label)
    if element.known == "nothing":
        return Look(tuple(mark._replace(style="dashed") for mark in marks), colour, tag, element.centre)
    return Look(marks, colour, tag)


def middle_of(path: tuple[Point, ...]) -> Point:
    """Of its longest piece, where text has most room."""
    return midpoint(*max(pairwise(path), key=lambda piece: math.dist(*piece)))
