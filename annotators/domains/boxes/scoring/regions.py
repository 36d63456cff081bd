"""The text regions of one side, at the level that is scored."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.metrics import Loaded, Side
from annotators.core.samples import Sample
from annotators.domains.boxes.shapes import LEVELS, Level, Shape
from annotators.domains.boxes.structure import ancestors, children_of, text_of


class Region(NamedTuple):
    shape: Shape
    text: str
    dont_care: bool


def load(side: Side) -> list[Loaded]:
    items = side.samples(side.format_key)
    level = _level([item for item in items if item.usable], side)
    return side.converted(items, partial(_regions_in, level, side.role))


def _regions_in(level: Level, role: str, sample: Sample) -> list[Region]:
    assert sample.document
    return regions_of(sample.document, level, role)


def _level(items: Sequence[Loaded], side: Side) -> Level:
    """Empty for all shapes."""
    wanted: Level = side.parameters["level"]
    tiers: set[Level] = set()
    for item in items:
        side.report.progress.check()
        tiers.update(shape.tier for shape in item.value.document.of_kind(Shape))
        if wanted in tiers:
            return wanted
    if not tiers and side.role == "truth" and any(item.value.document.elements for item in items):
        raise InputError("The truth has no boxes or polygons. Try the protocol text.", str(side.path))
    # Robust Reading files cannot state a level, so their boxes are words only in name.
    if tiers <= {""} or (tiers == {"word"} and all(item.where.lower().endswith(".txt") for item in items)):
        return ""
    message = f"has no {wanted}s, only: {', '.join(level for level in LEVELS if level in tiers)}."
    if side.role == "truth":
        raise InputError(f"The truth {message} Choose another level with --level.", str(side.path))
    side.report.warn("", f"The result {message} It counts as empty.")
    return wanted


def regions_of(document: Document, level: Level, role: str) -> list[Region]:
    """In the file's order. Of nested blocks, the innermost count."""
    children = children_of(document)
    coarser = ("", *LEVELS[: LEVELS.index(level) + 1]) if level else ()
    regions = []
    for shape in document.of_kind(Shape):
        outer = any(part.tier == level for part in children.get(shape.id, ()))
        if not level or (shape.tier == level and not outer):
            hidden = role == "truth" and any(one.dont_care for one in (shape, *ancestors(document, shape)))
            regions.append(Region(shape, text_of(shape, children), hidden))
        elif role == "truth" and shape.dont_care and shape.tier in coarser:
            regions.append(Region(shape, "", True))
    return regions
