"""Writes crops to train a recogniser on: words with one list, or lines with a .gt.txt each."""

import math
import re
from typing import Final

from PIL import Image

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.output import Output
from annotators.core.files.placing import Placer, file_and_page, flat_name, load_source
from annotators.core.formats import WriteOptions
from annotators.core.images import decode, displayable
from annotators.core.png import png_bytes
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.boxes.formats import one_level
from annotators.domains.boxes.formats.conversions import named, report_lost
from annotators.domains.boxes.shapes import Box, RotatedBox, Shape, Thing, WholeImage

_LIST: Final = "gt.txt"
_LOST: Final = (
    *("labels", "attributes", "groups", "confidences", "item properties", "baselines", "language"),
    *("direction", "orientation and scale"),
)
# What a line of the list cannot hold, or other readers would cut it at.
_UNLISTABLE: Final = re.compile(r'[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]|^\[\{"')


class _Texts:
    def __init__(self, output: Output, report: Report, *, listed: bool) -> None:
        self._output, self._report, self._listed = output, report, listed
        self.lines: list[str] = []

    def add(self, sample: Sample, image: str, text: str) -> None:
        if self._listed and not _UNLISTABLE.search(text):
            self.lines.append(f"{image}\t{text}\n")
            return
        if self._listed:
            message = "A text with a tab or line break is in a .gt.txt beside its crop, and not in the list."
            self._report.tally(sample.name, message)
        if "\r" in text or text != text.strip("\n\f"):
            message = "A text has a carriage return, or a line break at an end, which reading will not keep."
            self._report.tally(sample.name, message)
        self._output.write(f"{names.without_suffix(image)}.gt.txt", f"{text}\n".encode())


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    choice = one_level.choose_level(collection.samples, options.level, report)
    texts = _Texts(output, report, listed=choice.level in ("word", "glyph"))
    wanted = {sample.name: _file_name(sample) for sample in collection.samples}
    placer = Placer(wanted, output, options, report)
    taken = {names.folded(names.without_suffix(name)) for name in wanted.values()}
    for sample in collection.samples:
        if sample.withheld and options.images:
            # Crops would tell how many words there are, and where.
            placer.place(sample)
            report.wrote(0)
            continue
        things = _with_text(sample, one_level.at_level(sample, choice, report), report)
        report_lost(sample, "a set of crops", _LOST, report, things)
        shapes = [thing for thing in things if isinstance(thing, Shape)]
        wholes = [thing for thing in things if isinstance(thing, WholeImage)]
        for whole in wholes[:1]:
            texts.add(sample, placer.place(sample).image, whole.text)
        if wholes[1:]:
            report.tally(sample.name, "Not written: a further text for the whole image.", len(wholes) - 1)
        count = len(wholes[:1])
        page = _pixels(sample) if shapes and options.images else None
        if shapes and options.images and page is None:
            report.tally(sample.name, "Not written: a crop of an image that is missing.", len(shapes))
            shapes = []
        for place, shape in enumerate(shapes, start=1):
            report.progress.check()
            data = _crop(page, shape, sample, report) if page else None
            if page and data is None:
                report.tally(sample.name, "Not written: a shape has no area, or lies far outside the image.")
                continue
            stem = _crop_stem(f"{names.without_suffix(wanted[sample.name])}_{choice.level}", place, taken)
            if data:
                output.write(f"{stem}.png", data)
            output.shown.append((sample.name, f"{stem}.png"))
            texts.add(sample, f"{stem}.png", shape.text)
            report.tally(sample.name, "Not written: a set of crops has no place for where each lay.")
            count += 1
        if count:
            report.wrote(count)
        else:
            output.left_out.append((sample.name, f"it has no {choice.level} with text that can be cut out."))
            report.progress.step()
    if texts.lines:
        output.write(_LIST, "".join(texts.lines).encode())


def _file_name(sample: Sample) -> str:
    name = flat_name(sample)
    return name if names.suffix_of(name) else f"{name}.png"


def _crop_stem(start: str, place: int, taken: set[str]) -> str:
    """It ends in "_" and digits, so it cannot be the "a-2" that an item is renamed to."""
    while names.folded(stem := f"{start}_{place:04}") in taken:
        start += "_"
    taken.add(names.folded(stem))
    return stem


def _with_text(sample: Sample, things: list[Thing], report: Report) -> list[Thing]:
    readable = [thing for thing in things if not thing.dont_care]
    kept = [thing for thing in readable if thing.text.strip()]
    if count := len(things) - len(readable):
        report.tally(sample.name, "Not written: a “don't care” element.", count)
    if count := len(readable) - len(kept):
        report.tally(sample.name, "Not written: an element without text.", count)
    return kept


def _pixels(sample: Sample) -> Image.Image | None:
    data = load_source(sample)
    try:
        page, size = file_and_page(sample)[1], (sample.width, sample.height)
        return None if data is None else displayable(decode(data, page, size=size))
    except InputError as error:
        raise InputError(error.message, sample.name) from error


def _crop(page: Image.Image, shape: Shape, sample: Sample, report: Report) -> bytes | None:
    x0, y0, x1, y1 = shape.bounds
    left, top = max(math.floor(x0), 0), max(math.floor(y0), 0)
    right, bottom = min(math.ceil(x1), page.width), min(math.ceil(y1), page.height)
    if right <= left or bottom <= top:
        return None
    quad = None if isinstance(shape, Box) else one_level.own_corners(shape)
    if quad:
        # A polygon may have been drawn from any corner, while a rotated box knows its top.
        a, b, c, d = quad if isinstance(shape, RotatedBox) else one_level.from_top_left(quad)
        size = round((math.dist(a, b) + math.dist(d, c)) / 2), round((math.dist(a, d) + math.dist(b, c)) / 2)
        if not 0 < size[0] * size[1] <= 4 * page.width * page.height:
            return None
        source = (*a, *d, *c, *b)
        crop = page.transform(size, Image.Transform.QUAD, source, Image.Resampling.BICUBIC, fillcolor="white")
    else:
        if not isinstance(shape, Box):
            report.tally(sample.name, f"{named(shape)} was cut out as its enclosing box.")
        crop = page.crop((left, top, right, bottom))
    return png_bytes(crop)
