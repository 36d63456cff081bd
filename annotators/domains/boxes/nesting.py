"""Edits of a page's structure: what lies within what, and what is read after what."""

import math
import unicodedata
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Final

import numpy as np
from msgspec.structs import replace

from annotators.core.document import Document, Element
from annotators.core.geometry import Bounds
from annotators.domains.boxes.shapes import LEVELS, Shape, Thing
from annotators.domains.boxes.structure import ancestors, children_of, in_reading_order, text_of

_LEAST_SHARE_WITHIN: Final = 0.6


def nested(document: Document, ids: Collection[str]) -> Document:
    """Each of these goes into the smallest shape of a higher level that holds most of it."""
    shapes = [shape for shape in document.of_kind(Shape) if shape.tier]
    if not shapes:
        return document
    boxes, ranks = np.array([s.bounds for s in shapes]), np.array([LEVELS.index(s.tier) for s in shapes])
    areas, changed = np.prod(boxes[:, 2:] - boxes[:, :2], axis=1), []
    for at, shape in enumerate(shapes):
        if shape.id in ids:
            sides = np.minimum(boxes[:, 2:], boxes[at, 2:]) - np.maximum(boxes[:, :2], boxes[at, :2])
            shared = np.prod(sides.clip(0), axis=1)
            holders = np.flatnonzero((ranks < ranks[at]) & (shared > _LEAST_SHARE_WITHIN * areas[at]))
            for best in sorted(holders, key=lambda one: (-ranks[one], -shared[one], areas[one]))[:1]:
                if all(above.id != shape.id for above in ancestors(document, shapes[best])):
                    changed.append(replace(shape, parent=shapes[best].id))
    return document.put(*changed)


def with_drawn(document: Document, shape: Shape) -> Document:
    """A new shape finds its parent and its place among its siblings, and takes in loose parts."""
    document = document.put(shape)
    if not shape.tier:
        return document
    x0, y0, x1, y1 = shape.bounds
    near = (
        s
        for s in document.of_kind(Shape)
        if s.bounds[0] < x1 and s.bounds[2] > x0 and s.bounds[1] < y1 and s.bounds[3] > y0
    )
    rank = LEVELS.index(shape.tier)
    loose = {s.id for s in near if all(LEVELS.index(a.tier) < rank for a in ancestors(document, s) if a.tier)}
    document = nested(document, loose | {shape.id})
    parent = document.get(shape.id).parent
    siblings = [one for one in children_of(document)[parent] if isinstance(one, Shape)]
    if parent is None:
        return document
    by_place = _by_place(document, siblings)
    later = next((b for a, b in pairwise(by_place) if a.id == shape.id), None)
    rest = [one for one in siblings if one.id != shape.id]
    rest.insert(rest.index(later) if later else len(rest), by_place[[s.id for s in by_place].index(shape.id)])
    return reordered(document, rest)


def sorted_by_place(document: Document, ids: Collection[str]) -> Document:
    """These, among their siblings: rows from the top, each in the direction of its text."""
    for siblings in children_of(document).values():
        chosen = [one for one in siblings if one.id in ids and isinstance(one, Shape)]
        document = reordered(document, _by_place(document, chosen)) if len(chosen) > 1 else document
    ordered = {thing.id: thing for thing in in_reading_order(document)}
    return reordered(document, list(ordered.values()))


def stepped(document: Document, thing: Thing, step: int) -> Document:
    """One place earlier or later among its siblings."""
    siblings = next(group for group in children_of(document).values() if thing in group)
    at = siblings.index(thing)
    siblings.insert(min(max(at + step, 0), len(siblings) - 1), siblings.pop(at))
    return reordered(document, siblings)


def reordered(document: Document, elements: Sequence[Element]) -> Document:
    """They keep their places in the document, and fill them in this order."""
    result = list(document.elements)
    for position, element in zip(sorted(document.positions[e.id] for e in elements), elements, strict=True):
        result[position] = element
    return Document(tuple(result), document.answer, document.properties)


def direction_of(document: Document, thing: Thing, text: str = "") -> str:
    stated = next((one.direction for one in (thing, *ancestors(document, thing)) if one.direction), "")
    kinds = (unicodedata.bidirectional(letter) for letter in text or thing.text)
    return stated or next(
        ("ltr" if kind == "L" else "rtl" for kind in kinds if kind in ("L", "R", "AL")), "ltr"
    )


def _by_place(document: Document, shapes: Sequence[Shape]) -> list[Shape]:
    children = children_of(document)
    direction = direction_of(document, shapes[0], " ".join(text_of(one, children) for one in shapes[:20]))
    rows: list[list[Shape]] = []
    for shape in sorted(shapes, key=lambda one: one.bounds[1] + one.bounds[3]):
        if rows and direction != "ttb" and _share_of_height(rows[-1][-1].bounds, shape.bounds) > 0.5:
            rows[-1].append(shape)
        else:
            rows.append([shape])
    way = -1 if direction == "rtl" else 1
    return [shape for row in rows for shape in sorted(row, key=lambda one: way * one.bounds[0])]


def _share_of_height(a: Bounds, b: Bounds) -> float:
    return (min(a[3], b[3]) - max(a[1], b[1])) / (min(a[3] - a[1], b[3] - b[1]) or math.inf)
