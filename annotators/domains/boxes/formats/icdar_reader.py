"""Reads ICDAR Robust Reading: one text file for each image, with a word's corners and text on each line."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples, skim_entries
from annotators.core.files.decoding import number, shortened
from annotators.core.files.gathering import Gathering
from annotators.core.files.lookup import ImageFinder, expected_image
from annotators.core.files.sharing import looked_at
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.geometry import corners, enclose
from annotators.core.labels import Label, LabelSet, colour_for
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.boxes.formats import icdar_lines, separators, text_files
from annotators.domains.boxes.formats.icdar_lines import DONT_CARE, SCRIPT, Evidence, Layout, Signs
from annotators.domains.boxes.shapes import Box, Polygon, Shape


@dataclass
class _Set:
    """What only all the files together can tell."""

    layout: Layout = field(default_factory=Layout)


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    finder, evidence, whole = ImageFinder(tree, report), Evidence(), _Set()
    files, results = _files(tree, report)
    read_file = partial(_read_file, tree, whole)

    def entries_of(file: str, signs: Signs) -> list[Entry]:
        evidence.add(signs)
        plain = names.under(names.folder_of(file), f"{text_files.role_and_stem(file)[1]}.txt")
        try:
            image = finder.for_file(plain)
        except InputError as error:
            raise InputError(error.message, file) from error
        name = expected_image(plain, "", "")
        if text_files.names_image(names.without_suffix(plain)):
            name = names.without_suffix(name)
            image = image or finder.for_path(file, names.base_of(name))
        return [Entry(file, image, name, read_file)]

    entries = skim_entries(tree, files, _skim, entries_of, report)
    whole.layout = evidence.decide(options, results, files[0] if len(files) == 1 else "", report)
    samples = Samples(tree, entries, options, report, apart=True)
    labels = LabelSet((Label("word", colour_for(0), has_text=True),))
    return Collection("boxes", samples, labels, size=samples.size)


def _files(tree: Tree, report: Report) -> tuple[list[str], bool]:
    """The set, and whether it may be a system's results. Truth goes before results that lie beside it."""
    by_role: dict[str, list[str]] = {"gt": [], "res": [], "": []}
    texts = tree.with_suffix(".txt")
    named_otherwise = any(text_files.role_and_stem(f)[0] and not f.lower().endswith(".gt.txt") for f in texts)
    transcripts = named_otherwise and not text_files.gt_files_hold_boxes(tree)
    for file, is_ours in looked_at(tree, texts, partial(_is_ours, transcripts)):
        if is_ours or file == tree.only:
            by_role[text_files.role_and_stem(file)[0]].append(file)
    if by_role["gt"]:
        tree.used.update(by_role["res"])
        for file in by_role["res"]:
            report.tally(file, "Not read: results that lie beside the truth. Read them on their own.")
    files = by_role["gt"] or by_role["res"] or by_role[""]
    tree.used.update(files)
    return files, not by_role["gt"]


def _is_ours(transcripts: bool, tree: Tree, file: str) -> bool:
    if not text_files.role_and_stem(file)[0]:
        lines = text_files.first_lines(tree, file)
        return not lines or text_files.holds_boxes(lines)
    return not (transcripts if file.lower().endswith(".gt.txt") else text_files.is_word_list(tree, file))


def _lines(tree: Tree, file: str, report: Report) -> dict[int, str]:
    # Files joined end to end have a byte order mark within.
    return {at: line.lstrip("\ufeff") for at, line in text_files.element_lines(tree, file, report)}


def _skim(tree: Tree, file: str, report: Report) -> Signs:
    return icdar_lines.signs_in(_lines(tree, file, report).values(), report.progress)


def _read_file(tree: Tree, whole: _Set, found: Gathering) -> None:
    # The first pass over the file has reported on its encoding.
    for at, line in _lines(tree, found.where, Report()).items():
        try:
            found.add(_shape(line, whole.layout, found))
        except InputError as error:
            found.skip(f"{found.where}:{at}", error)


def _shape(line: str, layout: Layout, found: Gathering) -> Shape:
    parts = icdar_lines.parted(line, layout.numbers)
    if parts is None or (layout.numbers == 4 and icdar_lines.has_eight_numbers(line)):
        raise InputError(
            icdar_lines.wrong_separators(line)
            or f"A line of this set starts with {layout.numbers} numbers, unlike “{shortened(line)}”."
        )
    values = [number(part, "A coordinate") for part in parts.numbers]
    points = tuple(zip(values[::2], values[1::2], strict=True))
    shared = {"id": found.next_id, "label": "word", **_fields(parts.rest, parts.mark, layout, found)}
    bounds = enclose(points)
    if layout.numbers == 4 and list(bounds) != values:
        found.note("A box had its corners swapped, and was put right.")
    # Starting at another corner says that the text is turned, which a plain box would forget.
    if layout.numbers == 4 or points == corners(bounds):
        return Box(*bounds, **shared)
    return Polygon((points,), **shared)


def _fields(rest: str, mark: str, layout: Layout, found: Gathering) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if layout.confidence:
        first, after = icdar_lines.first_field(rest, mark)
        fields["confidence"], rest = number(first, "The confidence"), after or ""
    if layout.script:
        gap = "," if mark == " " and "," in rest.partition(" ")[0] else mark
        script, comma, rest = rest.partition(gap)
        if not comma and not layout.confidence and script.strip():
            raise InputError("A line of this set has a script and a text after its corners; this lacks one.")
        fields["attributes"] = {SCRIPT: script.strip()} if script.strip() else {}
    if mark not in ", ":
        rest = _cell(rest.rstrip(" \t"), mark, layout, found)
    if layout.numbers == 4 and icdar_lines.is_quoted(padded := rest.rstrip(f"{mark}, \t")):
        # A spreadsheet pads its short rows.
        rest = padded
    text = icdar_lines.unquoted(rest) if layout.numbers == 4 else rest.rstrip(" \t")
    if layout.numbers == 4 and not icdar_lines.is_quoted(rest):
        text = text.strip()
    dont_care = text.strip() == DONT_CARE
    return {
        **fields,
        "text": DONT_CARE if dont_care else text if text.strip() else "",
        "dont_care": dont_care,
    }


def _cell(rest: str, mark: str, layout: Layout, found: Gathering) -> str:
    """The text, as a spreadsheet saves it."""
    if (inner := separators.in_quotes(rest.rstrip(mark), mark)) is not None:
        return inner
    if mark in rest != mark and not (layout.numbers == 4 and icdar_lines.is_quoted(rest.rstrip(mark))):
        found.note(separators.note_on_further(mark))
    return rest
