"""Writes ICDAR Robust Reading: gt_img_1.txt beside img_1.jpg."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Final

import regex

from annotators.core.files import names
from annotators.core.files.output import Output
from annotators.core.files.placing import Placer, flat_names, leave_out_if_bare
from annotators.core.formats import WriteOptions
from annotators.core.geometry import signed_area
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.boxes.formats import conversions, one_level
from annotators.domains.boxes.formats.icdar_lines import DONT_CARE, SCRIPT, quoted
from annotators.domains.boxes.shapes import Box, Shape

_LOST: Final = (
    *("labels", "groups", "confidences", "item properties", "baselines", "language", "direction"),
    "orientation and scale",
)
_BREAK: Final = re.compile(r"\r\n|[\r\n]")
_LETTERS: Final = {
    name: regex.compile(letters)
    for name, letters in {
        "Latin": r"[\p{Latin}0-9]",
        "Arabic": r"\p{Arabic}",
        "Japanese": r"[\p{Hiragana}\p{Katakana}]",
        "Chinese": r"\p{Han}",
        "Korean": r"\p{Hangul}",
        "Bangla": r"\p{Bengali}",
        "Hindi": r"\p{Devanagari}",
    }.items()
}


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    choice = one_level.choose_level(collection.samples, options.level, report)
    elements = (e for s in collection.samples if s.document for e in s.document.elements)
    variant = options.to_variant or ("mlt" if any(SCRIPT in e.attributes for e in elements) else "2015")
    placer = Placer(flat_names(collection), output, options, report)
    for sample in collection.samples:
        if leave_out_if_bare(sample, output, options):
            continue
        things = one_level.at_level(sample, choice, report)
        shapes = conversions.shapes_of(sample, things)
        # An empty file would say that the image shows no text.
        if sample.document and sample.document.elements and not shapes:
            output.left_out.append((sample.name, f"it has no {choice.level} with a place on the image."))
            continue
        placed, say = placer.place(sample), partial(report.tally, sample.name)
        conversions.report_lost(sample, "ICDAR", _LOST, report, things)
        conversions.report_whole_images(sample, report, things)
        kept = {SCRIPT} if variant == "mlt" else set()
        if count := sum(bool(shape.attributes.keys() - kept) for shape in shapes):
            say("Not written: ICDAR has no place for attributes.", count)
        if sample.document:
            file = names.under(names.folder_of(placed.stem), f"gt_{names.base_of(placed.stem)}.txt")
            output.write(file, "".join(_line(shape, variant, say) for shape in shapes).encode())
        report.wrote(len(shapes))


def _line(shape: Shape, variant: str, say: Callable[[str], None]) -> str:
    text = _text(shape, say)
    if variant == "2013":
        if not isinstance(shape, Box):
            say(f"{conversions.named(shape)} was written as its enclosing box.")
        return ", ".join([*map(str, _whole(shape.bounds, say)), quoted(text)]) + "\n"
    if text != text.rstrip(" \t"):
        say("A text ends in a space, which reading will not keep.")
    quad = one_level.own_corners(shape)
    if quad is None:
        say(f"{conversions.named(shape)} was written as the smallest rectangle around it.")
        quad = one_level.corners_around(shape)
    values = _whole(tuple(value for point in quad for value in point), say)
    points = list(zip(values[::2], values[1::2], strict=True))
    # Rounding can turn a sliver over.
    if signed_area(points) < 0:
        points[1], points[3] = points[3], points[1]
    script = [_script(shape, say)] if variant == "mlt" else []
    return ",".join([*(str(value) for point in points for value in point), *script, text]) + "\n"


def _whole(values: tuple[float, ...], say: Callable[[str], None]) -> list[int]:
    whole = [math.floor(value + 0.5) for value in values]
    if math.dist(whole, values) > 1e-6:
        say("A shape was rounded to whole pixels.")
    return whole


def _text(shape: Shape, say: Callable[[str], None]) -> str:
    if shape.dont_care:
        if shape.text not in ("", DONT_CARE):
            say(f"Not written: the text of a “don't care” element, which has to be {DONT_CARE}.")
        return DONT_CARE
    if shape.text.strip() == DONT_CARE:
        say(f"A text is {DONT_CARE}, which readers will take for “don't care”.")
    if _BREAK.search(shape.text):
        say("A line break within a text was written as a space.")
    return _BREAK.sub(" ", shape.text)


def _script(shape: Shape, say: Callable[[str], None]) -> str:
    if stated := str(shape.attributes.get(SCRIPT, "")).strip():
        if re.search(r"[,\r\n]", stated):
            say("A comma or line break within a script's name was written as a space.")
        return re.sub(r"[,\r\n]", " ", stated)
    if shape.dont_care or not shape.text.strip():
        return "None"
    found = {name for name, letters in _LETTERS.items() if letters.search(shape.text)}
    if "Japanese" in found:
        found.discard("Chinese")
    if len(found) > 1 and not regex.search(r"\p{Latin}", shape.text):
        found.discard("Latin")
    if not found and any(map(str.isalpha, shape.text)):
        say("MLT has no name for a text's script, so “None” was written.")
        return "None"
    say("An element has no attribute “script”, so that was told from its letters.")
    return "Mixed" if len(found) > 1 else next(iter(found), "Symbols")
