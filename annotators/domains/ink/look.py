"""How symbols and relations appear on their ink."""

import math
from typing import Final

from annotators.core.document import Document, Element, Look, Mark
from annotators.core.geometry import Bounds, Point, along, beyond, centre_of, midpoint
from annotators.core.ink import Ink
from annotators.domains.ink.classes import glyph
from annotators.domains.ink.elements import Relation, Symbol
from annotators.domains.ink.signs import ROOT

# All hold on light and on dark paper, and each differs clearly from the next four.
_COLOURS: Final = ("#2f86f0", "#e8710a", "#1aa251", "#e5397a", "#9560f0", "#0aa3b0", "#c08a00", "#e04343")
_RIGHT, _OTHER = "#8791a1", "#64748b"
_SHORTEST_SHARE: Final = 0.4


def look(element: Element, document: Document, ink: Ink | None) -> Look:
    if ink is None:
        return Look(())
    if isinstance(element, Symbol):
        marks = tuple(Mark(stroke.curve, closed=False) for stroke in ink.pick(element.strokes))
        return Look(marks, colour_of(element, ink), glyph(element.label) or "?")
    symbols = element.linked(document, Symbol) if isinstance(element, Relation) else []
    boxes = [box for symbol in symbols if (box := ink.bounds_of(symbol.strokes))]
    if len(boxes) < 2:
        return Look(())
    if symbols[1].label == ROOT or element.label not in ("Above", "Below"):
        boxes[1] = _beginning(boxes[1])
    if element.label == "Right":
        boxes[0] = _ending(boxes[0])
    if symbols[0].label == ROOT and element.label == "Above":
        # The index lies within the root's bounds, so the arrow rises from just under it.
        x, y = (boxes[1][0] + boxes[1][2]) / 2, boxes[1][3] + ink.stroke_size * 0.4
        boxes[0] = (x, y, x, y)
    start, end = _arrow(boxes[0], boxes[1], ink.stroke_size * 0.08, element.label in ("Above", "Below"))
    mark = Mark((start, end), closed=False, style="thin", arrow=True)
    # Most relations are Right, and the arrow says that well enough.
    if element.label == "Right":
        return Look((mark,), _RIGHT, "")
    return Look((mark,), _OTHER, element.label, _beside(start, end, ink.stroke_size * 0.22))


def colour_of(symbol: Symbol, ink: Ink) -> str:
    """By writing order and not by class, so that neighbours such as the two digits of 11 differ."""
    first = next((ink.positions[one] for one in symbol.strokes if one in ink.positions), 0)
    return _COLOURS[first % len(_COLOURS)]


def _beginning(box: Bounds) -> Bounds:
    """An arrow to the middle of a root or a bar would run along it, and seem to mean what stands there."""
    x0, y0, x1, y1 = box
    return (x0, y0, min(x1, x0 + (y1 - y0) / 2), y1)


def _ending(box: Bounds) -> Bounds:
    x0, y0, x1, y1 = box
    return (max(x0, x1 - (y1 - y0) / 2), y0, x1, y1)


def _arrow(start: Bounds, end: Bounds, gap: float, upright: bool) -> tuple[Point, Point]:
    """Across the room between two symbols, and long enough to be seen and picked if they touch."""
    a, b = centre_of(start), centre_of(end)
    if upright:
        a = (min(max(b[0], start[0]), start[2]), a[1])
    elif beyond(b, start) == 0 and start[2] - start[0] > end[2] - end[0]:
        a = (start[0] + (max(end[0], start[0]) - start[0]) / 2, b[1])
        start = (*a, *a)
    elif start[0] < b[0] < start[2]:
        a = (b[0], a[1])
    length = math.dist(a, b) or 1.0
    leaves, arrives = _exit(start, a, b) + gap / length, 1 - _exit(end, b, a) - gap / length
    half = max(arrives - leaves, min(_SHORTEST_SHARE, 6 * gap / length)) / 2
    middle = min(max((leaves + arrives) / 2, half), 1 - half)
    return along(a, b, middle - half), along(a, b, middle + half)


def _exit(box: Bounds, inside: Point, towards: Point) -> float:
    """The share of the way at which a line leaves the box."""
    shares = (
        (box[axis + 2 * (step > 0)] - inside[axis]) / step
        for axis in (0, 1)
        if (step := towards[axis] - inside[axis])
    )
    return min(1.0, *shares) if inside != towards else 0.0


def _beside(start: Point, end: Point, distance: float) -> Point:
    (x, y), length = midpoint(start, end), math.dist(start, end) or 1.0
    dx, dy = (end[1] - start[1]) / length, (start[0] - end[0]) / length
    side = -1 if (dx, dy) > (0, 0) else 1
    return (x + side * dx * distance * 1.3, y + side * dy * distance * 0.7)
