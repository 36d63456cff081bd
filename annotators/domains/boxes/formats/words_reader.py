"""Reads crops of words or lines with their texts: from lists, or from a .gt.txt beside each image."""

import re
from collections.abc import Callable
from functools import partial
from typing import Final, NamedTuple

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples
from annotators.core.files.decoding import decode_text, filled_lines, has_more_lines, shortened
from annotators.core.files.gathering import Gathering, check_name
from annotators.core.files.lookup import ImageFinder, Match
from annotators.core.files.sharing import any_file
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.labels import Label, LabelSet, colour_for
from annotators.core.limits import MAX_FILES
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.boxes.formats import separators, text_files
from annotators.domains.boxes.formats.icdar_lines import DONT_CARE
from annotators.domains.boxes.shapes import WholeImage

_ENDING: Final = re.compile(r"([.-]gt)?\.txt$", re.IGNORECASE)
_CONFIDENCE: Final = re.compile(r"\t *([01](?:\.[0-9]{1,30})?) *$")

_SHARE: Final = re.compile(r" *[01][.,][0-9]{1,30} *")


class _Row(NamedTuple):
    where: str
    image: Match | None
    name: str
    text: str
    confidence: float | None = None


def detect(tree: Tree) -> bool:
    if tree.with_suffix(".gt.txt") and not text_files.gt_files_hold_boxes(tree):
        return True
    return any_file(tree, tree.with_suffix(".txt", ".tsv"), text_files.is_word_list)


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    finder = ImageFinder(tree, report)
    lists, transcripts = _files(tree, finder)
    tree.used.update(lists, transcripts)
    rows: list[_Row] = []
    for reader, files in ((_listed, lists), (_transcribed, transcripts)):
        for file in files:
            report.progress.check()
            try:
                rows += reader(file, decode_text(tree.read(file), file, report), finder, report)
            except InputError as error:
                report.error(file, error.message)
    spaced = sum(" " in row.text.strip() for row in rows)
    label = "word" if lists and spaced * 2 <= len(rows) else "line"
    entries = [Entry(row.where, row.image, row.name, partial(_add, row, label)) for row in rows]
    samples = Samples(tree, entries, options, report)
    labels = LabelSet((Label(label, colour_for(0), has_text=True),))
    return Collection("boxes", samples, labels, size=samples.size)


def _files(tree: Tree, finder: ImageFinder) -> tuple[list[str], list[str]]:
    texts = tree.with_suffix(".txt", ".tsv")
    lists = [file for file in texts if text_files.is_word_list(tree, file)]
    transcripts = tree.with_suffix(".gt.txt")
    if lists or transcripts:
        return lists, transcripts
    # The format was asked for by name, so any text file will do, such as what Tesseract prints.
    plain = tree.with_suffix(".txt")
    unpaired = (
        file
        for file in tree.with_suffix(*text_files.LIST_SUFFIXES)
        if not finder.twins(_ENDING.sub(".txt", file))
    )
    if parted := [file for file in unpaired if text_files.nearly_word_list(tree, file)]:
        return parted, []
    paired = [file for file in plain if finder.twins(_ENDING.sub(".txt", file))]
    listed = [] if paired else [file for file in plain if _has_names_and_tabs(tree, file)]
    return [*tree.with_suffix(".tsv"), *listed], [] if listed else paired or plain


def _has_names_and_tabs(tree: Tree, file: str) -> bool:
    """As a list has whose names lack an extension. The tabs of a page start its lines, or are few."""
    lines = text_files.first_lines(tree, file)
    rows = [row for row in map(text_files.name_and_text, lines) if row and row[0]]
    return len(rows) * 2 > len(lines)


def _listed(file: str, content: str, finder: ImageFinder, report: Report) -> list[_Row]:
    if has_more_lines(content, MAX_FILES):
        raise InputError(f"The list has more than {MAX_FILES:,} lines, which is the limit.")
    lines = list(filled_lines(content))
    if mark := text_files.other_separator([line for _, line in lines[:50]]):
        lines = _with_tabs(lines, mark, partial(report.tally, file))
    scored = all(line.count("\t") == 2 and _CONFIDENCE.search(line) for _, line in lines)
    if scored and lines:
        report.tally(file, "The third column was read as the confidence.")
    named = [
        at for at, line in lines if text_files.names_image((text_files.name_and_text(line) or [line])[0])
    ]
    first = named[0] if len(named) * 2 >= len(lines) > 0 else 0
    rows = []
    for at, line in lines:
        report.progress.check()
        if at < first:
            report.warn(
                f"{file}:{at}", f"Not read: “{shortened(line)}” names no image, and is taken for a heading."
            )
            continue
        confidence = None
        if scored:
            line, _, last = line.rpartition("\t")
            confidence = float(last)
        try:
            stated, text = _name_and_text(line.lstrip("\ufeff"))
        except InputError as error:
            report.error(f"{file}:{at}", error.message)
            continue
        if "\t" in text:
            report.tally(file, "A line has a further tab, which was read as part of its text.")
        name = names.inside(names.folder_of(file), stated) or names.base_of(names.tidy(stated))
        twins = [] if text_files.names_image(stated) else finder.twins(f"{name}.txt")
        image = Match(twins[0]) if len(twins) == 1 else finder.for_path(file, stated)
        rows.append(_Row(f"{file}:{at}", image, name, text, confidence))
    return rows


def _with_tabs(
    lines: list[tuple[int, str]], mark: str, note: Callable[[str], object]
) -> list[tuple[int, str]]:
    """The lines of a list that has another separator, as they would be with tabs."""
    rows = {at: row for at, line in lines if (row := text_files.otherwise_parted(line)) and row[1] == mark}
    ends = {at: rest.rpartition(mark) for at, (_, _, rest) in rows.items()}
    scored = all(found and _SHARE.fullmatch(last) for _, found, last in ends.values())
    retabbed, quoting = {}, {at for at, line in lines if line.startswith('"')}
    for at, (name, _, text) in rows.items():
        text, last = (ends[at][0], f"\t{ends[at][2].replace(',', '.')}") if scored else (text, "")
        # Some spreadsheets quote every cell, and so the name too.
        if (inner := separators.in_quotes(text.strip(), mark, always=at in quoting)) is not None:
            text = inner
        elif mark != " " and mark in text != mark:
            note(separators.note_on_further(mark))
        retabbed[at] = f"{name}\t{text}{last}"
    return [(at, retabbed.get(at, line)) for at, line in lines]


def _name_and_text(line: str) -> tuple[str, str]:
    row = text_files.name_and_text(line)
    # An editor strips the tab before an empty text.
    if row is None and text_files.names_image(line.strip()):
        row = line.strip(), ""
    if row is None or names.base_of(names.tidy(row[0])) in ("", ".", ".."):
        other = text_files.otherwise_parted(line)
        cause = f" It has {separators.named(other[1])}, unlike the rest of the list." if other else ""
        raise InputError(f'“{shortened(line)}” is neither a name, a tab and a text, nor name, "text".{cause}')
    check_name(row[0])
    return row


def _transcribed(file: str, content: str, finder: ImageFinder, report: Report) -> list[_Row]:
    if "\0" in content:
        raise InputError("This is not a text file.")
    stem = _ENDING.sub("", file)
    if text_files.names_image(stem):
        image, name = finder.for_path(file, names.base_of(stem)), stem
    else:
        image, name = finder.for_file(f"{stem}.txt"), f"{stem}.png"
    # Tesseract ends a page with a form feed.
    return [_Row(file, image, name, content.strip("\n\f") if content.strip() else "")]


def _add(row: _Row, label: str, found: Gathering) -> None:
    dont_care = row.text.strip() == DONT_CARE
    found.add(
        WholeImage(
            id=found.next_id, label=label, text=row.text, confidence=row.confidence, dont_care=dont_care
        )
    )
