"""The blocks, lines, words and glyphs of a file, on their way to becoming shapes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby, pairwise
from typing import Any, Final

from annotators.core.document import Value
from annotators.core.errors import InputError
from annotators.core.files.decoding import number, shortened
from annotators.core.files.gathering import Gathering
from annotators.core.geometry import Matrix, Point, corners, enclose
from annotators.domains.boxes.formats.layout_names import DIRECTIONS, language_tag
from annotators.domains.boxes.formats.layout_notes import (
    MADE_UP,
    OWN,
    Notes,
    fields_in,
    implied_level,
    values_in,
)
from annotators.domains.boxes.kept import Line
from annotators.domains.boxes.shapes import Box, Level, Polygon, Shape
from annotators.domains.boxes.structure import JOINTS

_DIRECTIONS: Final = {name: short for short, long in DIRECTIONS.items() for name in (short, long)}


@dataclass
class Part:
    # Empty for a region that is not text.
    tier: Level
    where: str
    id: str = ""
    label: str = ""
    text: str = ""
    # Empty if the file gives it no place.
    outline: tuple[Point, ...] = ()
    baseline: tuple[Point, ...] = ()
    attributes: dict[str, Value] = field(default_factory=dict)
    # Any other fields of its shape.
    fields: dict[str, Any] = field(default_factory=dict)
    parts: list["Part"] = field(default_factory=list)

    @property
    def text_of_parts(self) -> str:
        texts = [part for part in self.parts if part.tier]
        joint = JOINTS[texts[0].tier] if texts else ""
        return joint.join(filter(None, (part.text or part.text_of_parts for part in texts)))

    def take_language(self, stated: str | None) -> None:
        if tag := language_tag(stated or ""):
            self.fields["language"] = tag
        elif stated and stated.strip():
            self.attributes["language"] = stated.strip()

    def take_direction(self, stated: str | None, found: Gathering) -> None:
        if direction := _DIRECTIONS.get((stated or "").strip().lower()):
            self.fields["direction"] = direction
        elif stated and stated != "auto":
            found.note(f"Not read: the reading direction “{shortened(stated)}”.")

    def take_confidence(self, stated: str | None, what: str, full: float = 1) -> None:
        if stated and stated.strip():
            self.fields["confidence"] = number(stated, what) / full

    def take_notes(self, notes: Notes) -> None:
        """What another program may have changed since, the file's own fields, outranks the notes."""
        self.fields = fields_in(notes) | self.fields
        self.attributes = values_in(notes) | self.attributes
        self.label = self.fields.pop("label", self.label)
        exact = notes.get(OWN, {}).get("language", "")
        if exact and self.fields.get("language") in (None, language_tag(exact.partition("-")[0])):
            self.fields["language"] = exact

    def hand_down(self) -> list["Part"]:
        """Its parts, to stand in its place."""
        for part in self.parts:
            part.fields = {
                k: v for k, v in self.fields.items() if k in ("language", "direction")
            } | part.fields
        return self.parts


def points_in(text: str, what: str) -> tuple[Point, ...]:
    """Both "1,2 3,4" and "1 2 3 4"."""
    words = text.replace("(", " ").replace(")", " ").split()
    if len(words) > 1 and any(word.strip(",").count(",") > 1 for word in words):
        raise InputError(f"{what} has a point with more than two numbers. Write fractions with a full stop.")
    values = [number(word, f"A number of {what}") for word in " ".join(words).replace(",", " ").split()]
    if len(values) % 2:
        raise InputError(f"{what} has {len(values):,} numbers, which do not make pairs.")
    return tuple(zip(values[::2], values[1::2], strict=True))


def add_parts(found: Gathering, page: Part, scale: Matrix | None = None) -> None:
    _settle(page, found)
    page.hand_down()
    listed = list(_walk(page))
    found.expect(len(listed))
    stated = {part.fields.get("id") or part.id for part, _ in listed}
    spare = (name for at in count(1) if (name := f"e{at}") not in stated)
    page.id = ""
    for part, parent in listed:
        found.report.progress.check()
        part.id = part.fields.pop("id", "") or part.id
        if not part.id or part.id in found.elements:
            part.id = next(spare)
        try:
            shape = _shape(part, parent.id or None)
            found.add(shape.transformed(scale) if scale else shape)
        except InputError as error:
            found.skip(part.where, error)


def _walk(parent: Part) -> Iterator[tuple[Part, Part]]:
    for part in parent.parts:
        yield part, parent
        yield from _walk(part)


def _settle(parent: Part, found: Gathering) -> None:
    """Takes out the wrappers of an export, and deals with parts that have no place."""
    kept: list[Part] = []
    for part in parent.parts:
        # A wrapper that somebody has given a text of its own has become ground truth.
        is_wrapper = part.id.startswith(MADE_UP) and part.text in ("", part.text_of_parts)
        _settle(part, found)
        if is_wrapper:
            kept += part.hand_down()
            continue
        if not part.outline and part.parts:
            part.outline = corners(enclose(p for one in part.parts for p in one.outline or one.baseline))
            found.note("An element without an outline was given the box round its parts.")
        kept.append(part)
    parent.parts = kept
    for part in kept:
        if part.outline or part.baseline:
            continue
        if part.text and parent.tier:
            parent.text = parent.text or parent.text_of_parts
            found.note("An element has no outline, so only its parent has its text.")
        elif part.text:
            found.skip(part.where, InputError(f"“{shortened(part.text)}” has no outline."))
        else:
            found.note("Not read: an element with neither outline nor text.")
    parent.parts = [part for part in kept if part.outline or part.baseline]


def _shape(part: Part, parent: str | None) -> Shape:
    label = part.label or part.tier
    shared: dict[str, Any] = {
        "id": part.id,
        "label": label,
        "level": implied_level(label, part.tier),
        "parent": parent,
        "text": part.text,
        "attributes": part.attributes,
        "baseline": part.baseline,
        **part.fields,
    }
    if not part.outline and len(part.baseline) > 1:
        return Line(part.baseline, **shared)
    ring = without_repeats(part.outline or part.baseline)
    if len(ring) < 3 or is_upright_rectangle(ring):
        return Box(*enclose(ring), **shared)
    return Polygon((ring,), **shared)


def without_repeats(ring: Sequence[Point]) -> tuple[Point, ...]:
    points = tuple(point for point, _ in groupby(ring))
    return points[:-1] if len(points) > 1 and points[0] == points[-1] else points


def is_upright_rectangle(ring: Sequence[Point]) -> bool:
    is_upright = all(a[0] == b[0] or a[1] == b[1] for a, b in pairwise([*ring, ring[0]]))
    return len(ring) == 4 and is_upright and set(ring) == set(corners(enclose(ring)))
