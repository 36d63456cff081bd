"""Finds the files of PAGE, ALTO and hOCR, and the image that each of their pages belongs to."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Final, NamedTuple, TypeAlias

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples, skim_entries
from annotators.core.files.decoding import Node, root_tag
from annotators.core.files.gathering import Gathering
from annotators.core.files.lookup import ImageFinder, Match, expected_image
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.images import page_name
from annotators.core.limits import MAX_PAGES
from annotators.core.report import Report
from annotators.core.samples import Collection

_ONE_PAGE: Final = re.compile(r"(.+\.(?:pdf|tiff?))#(?:page=)?([1-9][0-9]{0,5})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Sheet:
    """One page of a file."""

    image: str
    size: tuple[int, int]
    read: Callable[[Gathering], None]
    # Its place in an image of several pages, if the file says.
    number: int | None = None
    # False if its numbers are to be scaled to the image.
    in_pixels: bool = True


_SheetsOf: TypeAlias = Callable[[bytes, str, Report], list[Sheet]]


class _Facts(NamedTuple):
    """A sheet without its content."""

    image: str
    size: tuple[int, int]
    number: int | None
    in_pixels: bool


def holds_xml(tree: Tree, root: str, suffix: str) -> bool:
    others = (root_tag(tree.start(file)) for file in tree.with_suffix(suffix))
    return tree.holds(".xml", lambda signs: root in signs) or root in others


def claim_xml(tree: Tree, root: str, suffix: str) -> list[str]:
    tree.used.update(tree.with_suffix(suffix))
    return [*tree.claim(".xml", lambda signs: root in signs), *tree.with_suffix(suffix)]


def ranked(nodes: Iterable[Node], ranks: Mapping[str, int], id_key: str) -> list[Node]:
    """In reading order. A group stands where its first member does, and what is not listed comes last."""

    def rank(node: Node) -> int:
        within = (ranks[name] for one in node.iter() if (name := one.get(id_key, "")) in ranks)
        return min(within, default=len(ranks))

    return sorted(nodes, key=rank) if ranks else list(nodes)


def read_sheets(
    tree: Tree, files: Sequence[str], sheets_of: _SheetsOf, options: ReadOptions, report: Report
) -> Collection:
    entries_of = partial(_entries, ImageFinder(tree, report), _Reader(tree, sheets_of))
    entries = skim_entries(tree, files, partial(_skim, sheets_of), entries_of, report)
    samples = Samples(tree, entries, options, report, apart=True)
    return Collection("boxes", samples, size=samples.size)


def _skim(sheets_of: _SheetsOf, tree: Tree, file: str, report: Report) -> list[_Facts]:
    return [_Facts(s.image, s.size, s.number, s.in_pixels) for s in sheets_of(tree.read(file), file, report)]


class _Reader:
    """The pages of a file follow each other, so it is parsed once for all of them."""

    def __init__(self, tree: Tree, sheets_of: _SheetsOf) -> None:
        self._tree, self._sheets_of = tree, sheets_of
        self._last: tuple[str, list[Sheet]] = ("", [])

    def __call__(self, at: int, found: Gathering) -> None:
        file, sheets = self._last
        if file != found.where:
            sheets = self._sheets_of(self._tree.read(found.where), found.where, Report())
            self._last = found.where, sheets
        if at >= len(sheets):
            raise InputError("The file changed while it was read.")
        sheets[at].read(found)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Reader, (self._tree, self._sheets_of)


def _entries(finder: ImageFinder, read: _Reader, file: str, sheets: list[_Facts]) -> list[Entry]:
    if not 0 < len(sheets) <= MAX_PAGES:
        raise InputError(f"The file has {len(sheets):,} pages; it needs from 1 to {MAX_PAGES:,}.")
    shares, seen = Counter(sheet.image for sheet in sheets), Counter[str]()
    find = finder.for_file if len(shares) == 1 else finder.for_path
    images = {stated: _trusted(find(file, _file_and_page(stated)[0]), file) for stated in shares}
    numbers = {sheet.number for sheet in sheets}
    numbered = len(shares) == 1 and len(numbers) == len(sheets) and None not in numbers
    entries = []
    for at, sheet in enumerate(sheets):
        image = images[sheet.image]
        stated, page = _file_and_page(sheet.image)
        name = image.name if image else expected_image(file, stated, "")
        size = sheet.size if sheet.in_pixels or not image else None
        entry = Entry(file, image, name, partial(read, at), size)
        if shares[sheet.image] > 1 and not page:
            seen[sheet.image] += 1
            page = (sheet.number or 0) + (0 in numbers) if numbered else seen[sheet.image]
        entries.append(entry._replace(name=page_name(name, page), page=page) if page else entry)
    return entries


def _file_and_page(stated: str) -> tuple[str, int]:
    """A file of one page has no other way to say which of a PDF's or TIFF's it means."""
    match = _ONE_PAGE.fullmatch(stated)
    return (match[1], int(match[2])) if match else (stated, 0)


def _trusted(image: Match | None, file: str) -> Match | None:
    """Transkribus and others keep these files in a folder just below the images."""
    if image and names.folder_of(image.name) == names.folder_of(names.folder_of(file)):
        return Match(image.name, image.sure or names.stem_of(image.name) == names.stem_of(file))
    return image
