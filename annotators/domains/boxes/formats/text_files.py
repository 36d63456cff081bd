"""Tells apart the plain text files of text recognition: ICDAR boxes, word lists and transcripts."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import decode_text, filled_lines, has_more_lines
from annotators.core.files.tree import Tree
from annotators.core.images import IMAGE_SUFFIXES
from annotators.core.limits import MAX_ELEMENTS
from annotators.core.report import Report
from annotators.domains.boxes.formats import separators
from annotators.domains.boxes.formats.icdar_lines import (
    has_eight_numbers,
    is_quoted,
    numbers_in,
    unquoted,
    wrong_separators,
)

LIST_SUFFIXES: Final = (".txt", ".tsv", ".csv")
_PREFIXED: Final = re.compile(r"(gt|res)_(.+)\.txt", re.IGNORECASE | re.DOTALL)
_SUFFIXED: Final = re.compile(r"(.+)\.(gt|res)\.txt", re.IGNORECASE | re.DOTALL)
_OFFICIAL: Final = re.compile(r"(gt|res)_img_[0-9]+\.txt", re.IGNORECASE)
_BEFORE_QUOTE: Final = re.compile(r', *+(?=")')
_SUFFIXES: Final = "|".join(map(re.escape, sorted(IMAGE_SUFFIXES)))
# The mark that follows an image's name, or else a name without spaces.
_AFTER_IMAGE: Final = re.compile(rf'"?([^";|,\t]*?(?:{_SUFFIXES}))"?(?: *+([;|,]) *+| ++)', re.IGNORECASE)
_AFTER_ID: Final = re.compile(r'"?([^";|,\s]++)"?([;|])')
_LINES_LOOKED_AT: Final = 50
# Enough to tell what a set is without opening every file of it.
_FILES_LOOKED_AT: Final = 200


def role_and_stem(file: str) -> tuple[str, str]:
    """("gt", "img_1") for gt_img_1.txt and img_1.gt.txt. The role is "gt", "res" or empty."""
    base = names.base_of(file)
    if match := _SUFFIXED.fullmatch(base):
        return match[2].lower(), match[1]
    if match := _PREFIXED.fullmatch(base):
        return match[1].lower(), match[2]
    return "", names.stem_of(file)


def first_lines(tree: Tree, file: str) -> list[str]:
    return _first_lines(tree.start(file))


def _first_lines(start: str) -> list[str]:
    lines = start.rstrip("\x1a").replace("\r", "\n").split("\n")
    return [line for line in lines if line.strip()][:_LINES_LOOKED_AT]


def element_lines(tree: Tree, file: str, report: Report) -> Iterator[tuple[int, str]]:
    """With their numbers, of a file that has a line for each element of one item."""
    text = decode_text(tree.read(file), file, report)
    if has_more_lines(text, MAX_ELEMENTS):
        raise InputError(f"An item can have at most {MAX_ELEMENTS:,} elements; this has more.", file)
    return filled_lines(text)


def holds_boxes(lines: list[str]) -> bool:
    """One faulty line does not hide a file of corners, but a text has to be all numbers to pass."""
    counts = [8 if has_eight_numbers(line) else numbers_in(line) for line in lines]
    return bool(lines) and (all(counts) or counts.count(8) * 2 >= len(counts))


def gt_files_hold_boxes(tree: Tree) -> bool:
    """Decided for all .gt.txt together, since a line of print may well start with four numbers."""
    files = tree.with_suffix(".gt.txt")
    starts = (first_lines(tree, file) for file in files[:: len(files) // _FILES_LOOKED_AT + 1])
    votes = [holds_boxes(lines) for lines in starts if lines]
    return sum(votes) * 2 > len(votes)


def is_icdar(tree: Tree) -> bool:
    for file in tree.with_suffix(".txt"):
        if _OFFICIAL.fullmatch(names.base_of(file)):
            return True
        if role_and_stem(file)[0] and not file.lower().endswith(".gt.txt"):
            lines = first_lines(tree, file)
            if sum(map(bool, map(numbers_in, lines))) * 2 >= max(len(lines), 1):
                return True
    return gt_files_hold_boxes(tree)


def nearly_icdar(tree: Tree, file: str) -> str:
    lines = first_lines(tree, file) if file.lower().endswith(".txt") else []
    causes = list(filter(None, map(wrong_separators, lines)))
    return f"It looks like ICDAR boxes. {causes[0]}" if len(causes) * 2 > len(lines) else ""


def otherwise_parted(line: str) -> tuple[str, str, str] | None:
    """The name, the separator and the rest, where that is no tab."""
    match = None if name_and_text(line) else _AFTER_IMAGE.match(line) or _AFTER_ID.match(line)
    return (match[1].strip(), match[2] or " ", line[match.end() :]) if match else None


def other_separator(lines: list[str]) -> str:
    """Of a list of names and texts that has no tabs. Without images' names, every line has to agree."""
    rows = list(filter(None, map(otherwise_parted, lines)))
    for mark, count in Counter(mark for _, mark, _ in rows).most_common(1):
        if sum(names_image(name) for name, _, _ in rows) * 2 >= len(lines) or count == len(lines) > 1:
            return mark
    return ""


def nearly_word_list(tree: Tree, file: str) -> str:
    mark = other_separator(first_lines(tree, file)) if file.lower().endswith(LIST_SUFFIXES) else ""
    advice = "If each line is an image's name and its text, use tabs, or name the format: words."
    return f"Its fields are parted by {separators.named(mark)}. {advice}" if mark else ""


def _has_two_cells(lines: list[str]) -> bool:
    """Lists of boxes have more, and those with commas or spaces mostly name classes."""
    rows = [row for row in map(otherwise_parted, lines) if row and row[1] in ";|" and names_image(row[0])]
    return sum(mark not in rest or is_quoted(rest) for _, mark, rest in rows) * 2 >= max(len(lines), 1)


def name_and_text(line: str) -> tuple[str, str] | None:
    """Of `word_1.png, "text"`, or of a name, a tab and the text."""
    name, tab, text = line.partition("\t")
    if is_quoted(name) and is_quoted(text):
        # A spreadsheet that quotes every cell doubles the quotes within.
        return name.strip()[1:-1], text.strip()[1:-1].replace('""', '"')
    if (comma := _BEFORE_QUOTE.search(name)) and is_quoted(line[comma.end() :]):
        text = line[comma.end() :]
        # A spreadsheet puts no space after its comma, and doubles the quotes within.
        cell = separators.in_quotes(text, ",") if comma[0] == "," and "\\" not in text else None
        return name[: comma.start()].strip(), cell or unquoted(text)
    return (name.strip(), text.rstrip("\t")) if tab else None


def names_image(name: str) -> bool:
    return names.suffix_of(name) in IMAGE_SUFFIXES


def is_word_list(tree: Tree, file: str) -> bool:
    if file.lower().endswith(".gt.txt"):
        return False
    start = tree.start(file)
    lines = _first_lines(start) if any(mark in start for mark in '\t";|') else []
    rows = [row for row in map(name_and_text, lines) if row]
    if not rows and _has_two_cells(lines):
        return True
    # PaddleOCR lists whole pages so, with their boxes as JSON.
    if not rows or any(text.startswith('[{"') for _, text in rows):
        return False
    if file == tree.only and names.suffix_of(file) == ".tsv" and all(one.count("\t") == 1 for one in lines):
        return sum(names_image(text) for _, text in rows) <= sum(names_image(name) for name, _ in rows)
    return sum(names_image(name) for name, _ in rows) * 2 >= len(lines)
