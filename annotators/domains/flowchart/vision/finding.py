"""What a click or a dragged box is on."""

from typing import NamedTuple

from annotators.core.geometry import Bounds, Point, centre_of, overlap
from annotators.core.pixels import Pixels
from annotators.domains.flowchart.vision.naming import type_of
from annotators.domains.flowchart.vision.outlines import hull_of, outline_at
from annotators.domains.flowchart.vision.sheet import Sheet, grown, sheet_of, window
from annotators.domains.flowchart.vision.words import box_of, letter_near, text_from, with_caught_letters


class Found(NamedTuple):
    bounds: Bounds
    type: str


def shape_at(pixels: Pixels, point: Point) -> Found | None:
    """The shape round the point, or else the unframed text at it."""
    if not (0 <= point[0] <= pixels.width and 0 <= point[1] <= pixels.height):
        return None
    sheet = sheet_of(pixels)
    if outline := outline_at(sheet, sheet.at(point)):
        return Found(sheet.source_bounds(outline.hull.bounds), outline.type)
    text = _text(sheet, point, block=True)
    return Found(text, "no-box") if text else None


def text_at(pixels: Pixels, point: Point) -> Bounds | None:
    """The word or numeral at the point, or within about a letter of it."""
    return _text(sheet_of(pixels), point, block=False)


def type_in(pixels: Pixels, bounds: Bounds) -> str:
    """On blank paper it is a rectangle, like the box itself."""
    sheet = sheet_of(pixels)
    box = sheet.box(bounds)
    outline = outline_at(sheet, centre_of(box), 2.2 * (box[2] - box[0]) * (box[3] - box[1]))
    if outline and overlap(outline.hull.bounds, box) > 0.45:
        return outline.type
    area = window(box, 1)
    walls = sheet.walls[area]
    if walls.any() and overlap((hull := hull_of(walls, area)).bounds, box) > 0.5:
        return type_of(hull)
    return "no-box" if (sheet.ink[area] & ~grown(walls, 1)).any() else "rectangle"


def _text(sheet: Sheet, point: Point, *, block: bool) -> Bounds | None:
    letter = letter_near(sheet, sheet.at(point), sheet.letter * (0.6 if block else 1))
    if letter is None:
        return None
    box = box_of(sheet.parts.boxes[text_from(sheet, letter, block=block)])
    return sheet.source_bounds(with_caught_letters(sheet, box))
