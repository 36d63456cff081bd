"""Arranges any document as PAGE and ALTO want it: glyphs in words, words in lines and lines in blocks."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from typing import Final

from annotators.core.document import Document
from annotators.core.files import names
from annotators.core.files.decoding import Node
from annotators.core.files.encoding import NOT_XML, writable, xml_bytes
from annotators.core.files.output import Output
from annotators.core.files.placing import Placer, flat_names, leave_out_if_bare
from annotators.core.formats import WriteOptions
from annotators.core.geometry import Point, corners, enclose
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.boxes.formats.conversions import clipped_ring, joined_rings, named, rings_of
from annotators.domains.boxes.formats.fields import unvalidated_mark
from annotators.domains.boxes.formats.layout_notes import (
    ATTRIBUTES,
    MADE_UP,
    OWN,
    implied_level,
    noted_values,
    notes_text,
)
from annotators.domains.boxes.formats.layout_parts import Part, is_upright_rectangle, without_repeats
from annotators.domains.boxes.shapes import LEVELS, Box, Level, Polygon, Shape, Thing
from annotators.domains.boxes.structure import children_of

_LEGAL_ID: Final = re.compile(r"(?!truthmark_)[A-Za-z_][A-Za-z0-9_.-]*")
_NOTED: Final = ("dont_care", "orientation_degrees", "scale", "group", "confidence", "direction", "language")


@dataclass
class Layout:
    """One item while it is being written."""

    sample: Sample
    # The file name of its image, which lies beside it.
    image: str
    # The dataset's.
    language: str
    whole_pixels: bool
    report: Report

    def __post_init__(self) -> None:
        self._document = self.sample.document or Document()
        self._children = children_of(self._document)
        self._numbers = count(1)
        # By the id in the file. Wrappers have none.
        self.things: dict[str, Thing] = {}
        self.parts = self._wrapped(self._parts(None), None)

    def say(self, message: str) -> None:
        self.report.tally(self.sample.name, message)

    def new_id(self, kind: str) -> str:
        return f"truthmark_{kind}_{next(self._numbers)}"

    def wrapper(self, tier: Level, outline: Sequence[Point], parts: Sequence[Part] = ()) -> Part:
        name = f"{MADE_UP}{next(self._numbers)}"
        return Part(tier, "", name, outline=corners(enclose(outline)), parts=list(parts))

    def clean(self, text: str) -> str:
        if NOT_XML.search(text):
            self.say("A control character, which XML cannot hold, was replaced.")
        return writable(text)

    @property
    def page_notes(self) -> str:
        properties = noted_values(self._document.properties)
        return notes_text({OWN: unvalidated_mark(self.sample), ATTRIBUTES: properties})

    def notes(self, part: Part, stated: Sequence[str], text: str = "") -> str:
        """All about its thing that the format's own fields, of which `stated` were used, leave unsaid."""
        thing = self.things.get(part.id)
        if thing is None:
            return ""
        values = {name: getattr(thing, name) for name in (*_NOTED, "suggested_by", "pending")}
        own = {
            name: "true" if value is True else str(value)
            for name, value in values.items()
            if name not in stated and value is not False and value not in (None, "")
        }
        if thing.id != part.id:
            own["id"] = thing.id
        if thing.label != part.label or ("label" not in stated and thing.label != part.tier):
            own["label"] = thing.label
        if thing.level != implied_level(thing.label, part.tier):
            own["level"] = thing.level or "none"
        if text:
            own["text"] = text
        return notes_text({OWN: own, ATTRIBUTES: noted_values(thing.attributes)})

    def _parts(self, parent: str | None) -> list[Part]:
        parts = []
        for thing in self._children.get(parent, []):
            self.report.progress.check()
            within, outline = self._parts(thing.id), self._outline(thing)
            if not outline:
                parts += within
                continue
            part = self._part(thing, outline, bool(within))
            # A block holds anything, and the others only what is smaller.
            least = _rank(part) + bool(_rank(part))
            part.parts = self._wrapped([one for one in within if _rank(one) >= least], part)
            misfits = [one for one in within if _rank(one) < least]
            if misfits:
                self.say("An element was written beside its parent, whose level cannot hold it.")
            parts += [part, *misfits]
        return parts

    def _part(self, thing: Thing, outline: tuple[Point, ...], has_parts: bool) -> Part:
        tier = thing.tier
        if not isinstance(thing, Shape):
            tier = "line"
        elif thing.text and not tier:
            tier = "block" if has_parts else "line"
        name = thing.id if _LEGAL_ID.fullmatch(thing.id) else self.new_id("id")
        self.things[name] = thing
        part = Part(tier, "", name, writable(thing.label).strip(), self.clean(thing.text), outline)
        if isinstance(thing, Shape) and thing.baseline:
            if tier == "line" and len(thing.baseline) > 1:
                part.baseline = self._rounded([self._inside(point) for point in thing.baseline])
            else:
                self.say("Not written: a baseline that is a single point, or not that of a line.")
        if thing.pending:
            self.say("A suggestion that nobody has accepted was written. Only a note marks it as pending.")
        if thing.dont_care:
            self.say("“Don't care” was written as a note, which other programs do not heed.")
        return part

    def _wrapped(self, parts: list[Part], parent: Part | None) -> list[Part]:
        """With a parent made up for each run of those that are too small to stand where they are."""
        if parent and _rank(parent):
            return self._raised(parts, _rank(parent) + 1, apart=False)
        # Both formats keep a block's lines apart from the blocks in it, so mixed they would lose their order.
        holds_lines = parent is not None and parent.tier == "block" and all(map(_rank, parts))
        return self._raised(parts, int(holds_lines), apart=parent is None)

    def _raised(self, parts: list[Part], rank: int, *, apart: bool) -> list[Part]:
        raised: list[Part] = []
        for fits, members in groupby(parts, key=lambda part: _rank(part) <= rank):
            run = list(members)
            if fits:
                raised += run
                continue
            # Nothing says that two loose words are on one line.
            for group in [[part] for part in run] if apart and rank == 1 else [run]:
                outline = [point for part in group for point in part.outline]
                raised.append(self.wrapper(LEVELS[rank], outline, self._raised(group, rank + 1, apart=apart)))
        return raised

    def _outline(self, thing: Thing) -> tuple[Point, ...]:
        width, height = self.sample.width, self.sample.height
        if not isinstance(thing, Shape):
            self.say(
                "The label or text of a whole image was written as one line over the image."
                if width and height
                else "Not written: the label or text of a whole image of unknown size."
            )
            return corners((0, 0, width, height)) if width and height else ()
        rings = rings_of(thing)
        ring = joined_rings(rings)
        if any(point != self._inside(point) for point in ring):
            ring = clipped_ring(ring, width or math.inf, height or math.inf)
            self.say(
                "A shape was clipped to the image."
                if ring
                else "Not written: a shape lies outside the image."
            )
            if not ring:
                return ()
        if len(rings) > 1:
            self.say("The parts of a shape were joined into one outline.")
        if not isinstance(thing, Box | Polygon):
            is_closed = any(mark.closed for mark in thing.outlines)
            self.say(f"{named(thing)} was written as {'a polygon' if is_closed else 'its enclosing box'}.")
        points = without_repeats(self._rounded([self._inside(point) for point in ring]))
        if len(set(points)) > 2 and not is_upright_rectangle(points):
            return points
        x0, y0, x1, y1 = enclose(points)
        if self.whole_pixels:
            # A thin shape must not be rounded away.
            x0, y0 = min(x0, (width or math.inf) - 1), min(y0, (height or math.inf) - 1)
            x1, y1 = max(x1, x0 + 1), max(y1, y0 + 1)
        return corners((x0, y0, x1, y1))

    def _inside(self, point: Point) -> Point:
        x, y = point
        return min(max(x, 0), self.sample.width or math.inf), min(max(y, 0), self.sample.height or math.inf)

    def _rounded(self, points: Sequence[Point]) -> tuple[Point, ...]:
        if not self.whole_pixels:
            return tuple((round(x, 4), round(y, 4)) for x, y in points)
        whole = tuple((math.floor(x + 0.5), math.floor(y + 0.5)) for x, y in points)
        if whole != tuple(points):
            self.say("An outline or baseline was rounded to whole pixels.")
        return whole


def _rank(part: Part) -> int:
    return LEVELS.index(part.tier or "block")


def all_parts(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        yield part
        yield from all_parts(part.parts)


def number_text(value: float) -> str:
    return f"{value + 0.0:.4f}".rstrip("0").rstrip(".")


def points_text(points: Sequence[Point]) -> str:
    return " ".join(f"{number_text(x)},{number_text(y)}" for x, y in points)


def write_layouts(
    collection: Collection,
    output: Output,
    options: WriteOptions,
    report: Report,
    root_of: Callable[[Layout], Node],
    *,
    whole_pixels: bool,
) -> None:
    placer = Placer(flat_names(collection), output, options, report)
    for sample in collection.samples:
        if leave_out_if_bare(sample, output, options):
            continue
        placed, written = placer.place(sample), 0
        if sample.document:
            layout = Layout(
                sample, names.base_of(placed.image), collection.labels.language, whole_pixels, report
            )
            output.write(f"{placed.stem}.xml", xml_bytes(root_of(layout)))
            written = sum(part.id in layout.things for part in all_parts(layout.parts))
        report.wrote(written)
