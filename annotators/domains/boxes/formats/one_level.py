"""Picks the words, lines, blocks or glyphs of a page, for formats that hold a single level."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final

from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.geometry import Point, corners, signed_area
from annotators.core.report import Report
from annotators.core.samples import Sample
from annotators.domains.boxes.shapes import Box, Level, Polygon, RotatedBox, Shape, Thing, WholeImage
from annotators.domains.boxes.structure import ancestors, children_of, in_reading_order, text_of

_BY_DEFAULT: Final[tuple[Level, ...]] = ("word", "line", "block", "glyph")


@dataclass(frozen=True, slots=True)
class Choice:
    level: Level
    # The set has no levels, so that every shape counts as one of `level`.
    everything: bool
    # Whether shapes of no level count if they have a text.
    loose: bool


def choose_level(samples: Iterable[Sample], asked: Level | None, report: Report) -> Choice:
    """One level for the whole set, so that a page without words adds no lines to a set of words."""
    present: set[Level] = set()
    with_text: set[Level] = set()
    for sample in samples:
        report.progress.check()
        for thing in sample.of_kind(Thing):
            present.add(thing.tier)
            with_text.update([thing.tier] if thing.text else [])
    if "glyph" in with_text:
        with_text |= present & {"word"}
    found = next((one for known in (with_text, present) for one in _BY_DEFAULT if one in known), None)
    return Choice(asked or found or "word", everything=found is None, loose=asked is None)


def at_level(sample: Sample, choice: Choice, report: Report) -> list[Thing]:
    """In reading order, each with the text of its parts if it has none, and its parents' “don't care”."""
    document = sample.document or Document()
    things, children = list(in_reading_order(document)), children_of(document)
    chosen = {one.id for one in things if choice.everything or one.tier == choice.level}
    if all(isinstance(one, WholeImage) for one in things):
        chosen = {one.id for one in things}
    above = {one.id: list(ancestors(document, one)) for one in things}
    holders = {outer.id for one in chosen for outer in above[one]}
    covered = holders | {one.id for one in things if any(outer.id in chosen for outer in above[one.id])}
    picked, left = [], 0
    for thing in things:
        dont_care = thing.dont_care or any(outer.dont_care for outer in above[thing.id])
        # An unreadable line has no words, and what a system finds in it must still not count.
        stands_in = thing.dont_care or (choice.loose and thing.text and not thing.tier)
        if thing.id in chosen or (stands_in and thing.id not in covered):
            picked.append(replace(thing, text=text_of(thing, children), dont_care=dont_care))
        elif thing.id not in covered:
            left += 1
    if left:
        message = f"Not written: an element that is no {choice.level} and holds none (see --level)."
        report.tally(sample.name, message, left)
    if others := len(things) - len(picked) - left:
        message = f"Not written: an element around or within a {choice.level}, since only one level fits."
        report.tally(sample.name, message, others)
    return picked


def own_corners(shape: Shape) -> tuple[Point, ...] | None:
    """Clockwise from its first corner, if the shape has four and its sides do not cross."""
    if isinstance(shape, Box | RotatedBox):
        return shape.outlines[0].points
    if not isinstance(shape, Polygon) or [len(ring) for ring in shape.rings] != [4]:
        return None
    a, b, c, d = shape.rings[0]
    turns = [signed_area(three) for three in ((a, b, c), (b, c, d), (c, d, a), (d, a, b))]
    if sum(turn > 0 for turn in turns) == 2 == sum(turn < 0 for turn in turns):
        return None
    return (a, b, c, d) if signed_area((a, b, c, d)) >= 0 else (a, d, c, b)


def from_top_left(quad: Sequence[Point]) -> tuple[Point, ...]:
    """Clockwise corners, starting with the side that runs most nearly to the right."""

    def slope(at: int) -> float:
        a, b, c, d = (quad[(at + step) % 4] for step in range(4))
        return abs(math.atan2(b[1] - a[1] + c[1] - d[1], b[0] - a[0] + c[0] - d[0]))

    first = min(range(4), key=slope)
    return (*quad[first:], *quad[:first])


def corners_around(shape: Shape) -> tuple[Point, ...]:
    """Of the smallest rectangle at any angle."""
    import shapely

    points = [point for mark in shape.outlines for point in mark.points]
    rectangle = shapely.oriented_envelope(shapely.MultiPoint(points))
    ring = [(float(x), float(y)) for x, y in shapely.get_coordinates(rectangle)[:-1]]
    if len(ring) != 4:
        return corners(shape.bounds)
    return from_top_left(ring if signed_area(ring) > 0 else ring[::-1])
