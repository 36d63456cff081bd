"""Tightens, splits and merges boxes, with their text and their parts."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from annotators.core.document import Document, new_id
from annotators.core.geometry import Bounds, Point, union
from annotators.core.pixels import Pixels
from annotators.domains.boxes.inking import Inking
from annotators.domains.boxes.nesting import direction_of
from annotators.domains.boxes.shapes import Box, Shape
from annotators.domains.boxes.structure import children_of


def tightened(box: Box, pixels: Pixels) -> Box:
    """It only ever shrinks."""
    ink = Inking(pixels, box.bounds).bounds()
    if ink is None:
        return box
    return box.spanning(
        (max(ink[0], box.x0), max(ink[1], box.y0)), (min(ink[2], box.x1), min(ink[3], box.y1))
    )


def split(
    document: Document, box: Box, pixels: Pixels, near: Point | None
) -> tuple[Document, list[Box]] | None:
    """In two, at the gap in the ink that is nearest to a point in the box, or else at the widest."""
    inking, text = Inking(pixels, box.bounds), box.text.strip()
    upright = box.y1 - box.y0 > box.x1 - box.x0
    axis = int(box.tier == "block" or "\n" in text or (upright and box.tier != "word"))
    gaps, (low, high) = inking.gaps(axis), (box.bounds[axis], box.bounds[axis + 2])
    if near and low < near[axis] < high:
        at, size = near[axis], min(box.x1 - box.x0, box.y1 - box.y0)
        close = sorted((max(a - at, at - b), (a, b)) for a, b in gaps)
        gaps = [close[0][1] if close and close[0][0] < size / 4 else (float(round(at)), float(round(at)))]
    if not gaps or not low < gaps[0][0] <= gaps[0][1] < high:
        return None
    (end, start), x0, y0, x1, y1 = gaps[0], *box.bounds
    halves = [(x0, y0, x1, end), (x0, start, x1, y1)] if axis else [(x0, y0, end, y1), (start, y0, x1, y1)]
    share = ((end + start) / 2 - low) / (high - low)
    if not axis and direction_of(document, box) == "rtl":
        halves, share = halves[::-1], 1 - share
    parts = [
        replace(
            box.spanning(half[:2], half[2:]).accepted(),
            id=part_id,
            text=words,
            baseline=_within(box.baseline, half),
        )
        for half, part_id, words in zip(
            halves, (box.id, new_id()), _parted(text, share, "\n" if axis else " "), strict=True
        )
    ]
    cut = (end + start) / 2
    moved = [
        replace(child, parent=parts[1].id)
        for child in children_of(document).get(box.id, [])
        if isinstance(child, Shape)
        and ((child.bounds[axis] + child.bounds[axis + 2]) / 2 > cut) == (parts[1].bounds[axis] > low)
    ]
    elements = list(document.put(parts[0], *moved).elements)
    elements.insert(document.positions[box.id] + 1, parts[1])
    return Document(tuple(elements), document.answer, document.properties), parts


def merged(document: Document, shapes: Sequence[Shape]) -> tuple[Document, Box]:
    """One upright box in the place of the first. Texts are joined in reading order."""
    first, ids = shapes[0], {shape.id for shape in shapes}
    joint = {"block": "\n", "word": "", "glyph": ""}.get(first.tier, " ")
    fields = {name: getattr(first, name) for name in Shape.__struct_fields__}
    above = first.parent
    while above in ids and above:
        above = document.get(above).parent
    box = replace(
        Box(*union(shape.bounds for shape in shapes), **fields),
        parent=above,
        text=joint.join(shape.text for shape in shapes if shape.text),
        baseline=tuple(sorted(point for shape in shapes for point in shape.baseline)),
    )
    adopted = [replace(e, parent=box.id) for e in document.elements if e.parent in ids and e.id not in ids]
    return document.put(box, *adopted).remove(ids - {box.id}), box


def _parted(text: str, share: float, separator: str) -> tuple[str, str]:
    """At the separator nearest to that share of the text; without one, between two clusters."""
    import regex

    places = [at for at, letter in enumerate(text) if letter == separator]
    places = places or [cluster.start() for cluster in regex.finditer(r"\X", text)][1:] * (separator == " ")
    at = min(places, key=lambda place: abs(place - share * len(text)), default=len(text))
    return text[:at].strip(), text[at:].strip()


def _within(baseline: tuple[Point, ...], bounds: Bounds) -> tuple[Point, ...]:
    """The part of a baseline between the box's sides, if it runs through the box."""
    points: list[Point] = []
    for (ax, ay), (bx, by) in pairwise(baseline):
        ends = [min(max(x, bounds[0]), bounds[2]) for x in (ax, bx)]
        if ends[0] != ends[1]:
            points += [(x, round(ay + (by - ay) * (x - ax) / (bx - ax), 2)) for x in ends]
    runs_through = any(bounds[1] <= y <= bounds[3] for _, y in points)
    return tuple(dict.fromkeys(points)) if runs_through else ()
