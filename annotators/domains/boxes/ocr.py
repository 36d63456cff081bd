"""Tesseract's suggestions: the text of the selected shapes or of a crop, or all that is on a page."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace as changed
from itertools import chain
from typing import Final, TypeAlias

from msgspec.structs import replace

from annotators.core.document import Document, new_id
from annotators.core.errors import InputError
from annotators.core.labels import Label, colour_for
from annotators.core.pixels import Pixels
from annotators.core.report import Progress, counted
from annotators.core.suggestions import with_suggested_text
from annotators.core.tools import Context, Edit
from annotators.domains.boxes.ocr_languages import tesseract_codes
from annotators.domains.boxes.ocr_reading import Reader, Reading, crop_of
from annotators.domains.boxes.shapes import Box, Level, Polygon, RotatedBox, Shape, Thing, WholeImage
from annotators.domains.boxes.structure import children_of, language_of
from annotators.domains.boxes.taken import Taken
from annotators.domains.boxes.tesseract import installed

_Readable: TypeAlias = Box | RotatedBox | Polygon | WholeImage

_PAGE_LEVELS: Final[tuple[Level, ...]] = ("block", "line", "word")
# A crop is no higher than this, or else much wider than high.
_CROP_PIXELS: Final = 400
_CROP_ASPECT: Final = 4
_CROPS_AT_ONCE: Final = 100
_SAME_PLACE: Final = 0.5
_NO_LANGUAGE: Final = (
    "It was read as English. An admin sets the language under Dataset, “Guideline and quorum…”."
)


def suggest(document: Document, context: Context, progress: Progress) -> Edit:
    pixels = context.image
    progress.begin("Reading with Tesseract")
    tesseract, languages = installed(progress), set[str]()

    def reader_for(thing: Thing | None) -> Reader:
        language = language_of(document, thing, context.labels.language) if thing else context.labels.language
        languages.add(language.strip())
        codes = tesseract_codes(language, tesseract.languages)
        tesseract.require(codes)
        return Reader(tesseract, codes, progress)

    chosen = [one for one in document.pick(context.selection) if isinstance(one, Shape)]
    whole = next(iter(document.of_kind(WholeImage)), None)
    if chosen:
        edit = _texts(document, context, pixels, _wanting_text(document, context, chosen), reader_for)
    elif whole and pixels.height <= max(_CROP_PIXELS, pixels.width / _CROP_ASPECT):
        edit = _texts(document, context, pixels, _wanting_text(document, context, [whole]), reader_for)
    else:
        edit = _Page(document, context, reader_for(whole)).filled(pixels)
    return changed(edit, news=f"{edit.news} {_NO_LANGUAGE}") if "" in languages else edit


def _wanting_text(document: Document, context: Context, things: Sequence[Thing]) -> list[_Readable]:
    readable = [one for one in things if isinstance(one, _Readable) and one.id not in context.out_of_reach]
    if not readable:
        raise InputError("Select a box or polygon that is not locked, or nothing for the whole page.")
    if context.selection == {readable[0].id}:
        return readable
    children = children_of(document)
    wanting = [
        one
        for one in readable
        if (one.pending or not one.text.strip())
        and not one.dont_care
        # The text of one with selected parts is theirs.
        and not any(
            part.id in context.selection and part.tier != "glyph" for part in children.get(one.id, ())
        )
    ]
    if not wanting:
        raise InputError("Typed text is kept. To replace it, select that one alone.")
    return wanting


def _texts(
    document: Document,
    context: Context,
    pixels: Pixels,
    things: Sequence[_Readable],
    reader_for: Callable[[Thing], Reader],
) -> Edit:
    groups: defaultdict[tuple[Reader, Level], list[_Readable]] = defaultdict(list)
    for thing in things:
        groups[reader_for(thing), thing.tier].append(thing)
    everything, read = Box(0, 0, pixels.width, pixels.height, id=""), []
    for (reader, level), group in groups.items():
        for start in range(0, len(group), _CROPS_AT_ONCE):
            batch, crops = group[start : start + _CROPS_AT_ONCE], []
            for thing in batch:
                reader.progress.check()
                crops.append(crop_of(pixels, everything if isinstance(thing, WholeImage) else thing))
            read += [
                with_suggested_text(thing, one.text, one.confidence, reader.name)
                for thing, one in zip(batch, reader.crops(crops, level), strict=True)
                if one
            ]
    news = f"Tesseract suggests {counted(len(read), 'text')}." if read else "Tesseract read nothing there."
    if 0 < len(read) < len(things):
        news += f" It read nothing in {counted(len(things) - len(read), 'shape')}."
    return Edit(document.put(*read), context.selection, news=news)


def _labels_for_page(context: Context) -> dict[Level, Label]:
    """A level without a label is left out. New labels are the last resort."""
    offered = context.labels.offered
    named = {label.name.lower(): label for label in offered}
    labels: dict[Level, Label] = {level: named[level] for level in _PAGE_LEVELS if level in named}
    if labels.keys() & {"line", "word"}:
        return labels
    if for_text := [label for label in offered if label.has_text and label not in labels.values()]:
        return {**labels, "word": next((one for one in for_text if one.name == context.label), for_text[0])}
    return {
        level: labels.get(level)
        or Label(level, colour_for(len(context.labels) + at), has_text=level != "block")
        for at, level in enumerate(_PAGE_LEVELS)
    }


class _Page:
    """Fits what was read among the shapes that are there."""

    def __init__(self, document: Document, context: Context, reader: Reader) -> None:
        self._document, self._context, self._reader = document, context, reader
        self._labels = _labels_for_page(context)
        shapes = document.of_kind(Shape)
        self._there = {
            level: [one for one in shapes if one.tier == level or (not one.tier and one.label == label.name)]
            for level, label in self._labels.items()
        }
        self._taken = {level: Taken(one.bounds for one in there) for level, there in self._there.items()}
        self._unreadable = Taken(one.bounds for one in shapes if one.dont_care)
        self._new: list[Box] = []
        self._adopted: dict[str, Shape] = {}

    def filled(self, pixels: Pixels) -> Edit:
        blocks = self._reader.page(pixels)
        for block in blocks:
            self._place(block, None)
        if not self._new:
            news = "Tesseract found nothing that is not marked." if blocks else "Tesseract found no text."
            return Edit(self._document, self._context.selection, news=news)
        counts = Counter(box.tier for box in self._new)
        summary = ", ".join(counted(count, level) for level, count in counts.items())
        return Edit(
            self._document.put(*chain(self._adopted.values(), self._new)),
            frozenset(),
            news=f"Tesseract suggests {summary}.",
            labels=tuple(one for one in self._labels.values() if self._context.labels.get(one.name) is None),
        )

    def _place(self, reading: Reading, parent: str | None) -> None:
        if not self._cared_for(reading):
            return
        if label := self._labels.get(reading.level):
            shares = self._taken[reading.level].shares(reading.bounds)
            if max(shares, default=0) > _SAME_PLACE:
                there = self._there[reading.level][shares.index(max(shares))]
                if parent and not there.parent and there.id not in self._context.out_of_reach:
                    self._adopted.setdefault(there.id, replace(there, parent=parent))
                parent = there.id
            else:
                self._new.append(self._box(reading, label, parent))
                parent = self._new[-1].id
        for part in reading.parts:
            self._place(part, parent)

    def _cared_for(self, reading: Reading) -> bool:
        if reading.parts:
            return any(map(self._cared_for, reading.parts))
        return self._unreadable.share(reading.bounds) <= _SAME_PLACE

    def _box(self, reading: Reading, label: Label, parent: str | None) -> Box:
        return Box(
            *reading.bounds,
            id=new_id(),
            label=label.name,
            level="" if label.name.lower() == reading.level else reading.level,
            text=reading.text if reading.level != "block" or label.has_text else "",
            parent=parent,
            baseline=reading.baseline,
            confidence=reading.confidence,
            suggested_by=self._reader.name,
            pending=True,
        )
