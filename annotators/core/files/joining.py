"""Reads the annotations of one item and joins them with its image. This may run in a helper process."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files.contents import Contents
from annotators.core.files.gathering import Gathering
from annotators.core.files.lookup import Match
from annotators.core.formats import ReadOptions
from annotators.core.geometry import Matrix
from annotators.core.images import Page, check_page, page_name, probe
from annotators.core.report import Report
from annotators.core.samples import Provenance


class Entry(NamedTuple):
    """The annotations of one image, found but not yet read."""

    where: str
    image: Match | None
    # The item's name if the image is missing.
    name: str
    read: Callable[[Gathering], None]
    # As the file states it: (0, 0) if it fails to, and None if its format has no place for it.
    size: tuple[int, int] | None = None
    embedded: Callable[[], bytes] | None = None
    # Set by a format that knows its item exactly: the name stands, and only this page is meant.
    page: int | None = None
    sha256: str = ""
    # The files that `read` opens beside `where`.
    companions: tuple[str, ...] = ()

    @property
    def item(self) -> str:
        return self.image.name if self.image and self.page is None else self.name


class Joined(NamedTuple):
    """A sample, with its source only named."""

    name: str
    width: int
    height: int
    document: Document | None
    # Empty for an image that is embedded in the annotations.
    file: str
    # None if the source is missing.
    page: int | None
    provenance: Provenance | None = None
    where: str = ""
    partial: bool = False
    tags: tuple[tuple[str, str], ...] = ()

    @staticmethod
    def of(
        name: str,
        width: int,
        height: int,
        document: Document | None,
        file: str,
        page: int | None,
        found: Gathering,
    ) -> "Joined":
        facts = (found.provenance, found.where, found.partial, found.tags)
        return Joined(name, width, height, document, file, page, *facts)


class Joiner:
    def __init__(self, tree: Contents, options: ReadOptions) -> None:
        # The callback cannot be pickled, and is only for finding entries.
        self._tree, self._options = tree, replace(options, size_of=None)
        # The pages of one file follow each other, and need not each open and hash it.
        self._probed: tuple[str, list[Page]] = ("", [])
        self._hashed = ("", "")

    def __call__(self, item: Entry | str, report: Report) -> list[Joined]:
        """Of an entry, or of an image that has none."""
        return self.bare(item, report) if isinstance(item, str) else self.annotated(item, report)

    def _gathered(self, entry: Entry, found: Gathering) -> Document | None:
        try:
            entry.read(found)
            return found.document()
        except InputError as error:
            found.skip(entry.where, error)
            return None

    def bare(self, image: str, report: Report) -> list[Joined]:
        return _bare_pages(image, self._pages(image, report), image, report)

    def _pages(self, image: str, report: Report) -> list[Page]:
        probed = self._probed
        if probed[0] != image:
            try:
                with self._tree.open(image) as file:
                    probed = self._probed = image, [page.at(self._options.dpi) for page in probe(file)]
            except InputError as error:
                report.error(image, error.message)
                return []
        for note in probed[1][0].notes:
            report.tally(image, note)
        return probed[1]

    def annotated(self, entry: Entry, report: Report) -> list[Joined]:
        pages, file = self._image_of(entry, report)
        page = next((page for page in pages if page.number == entry.page), None) if entry.page else None
        if entry.page and pages and page is None:
            report.error(entry.where, f"The image has no page {entry.page}.")
        elif not entry.page and pages:
            page = pages[0]
        if page and page.inches:
            page = _at_stated_size(page, entry.size)
            if not _can_be_drawn(entry.item, page, report):
                return []
            if entry.page is None and page != pages[0]:
                pages = [other.at(_resolution(page)) for other in pages]
        sideways = page is not None and self._is_sideways(entry, page, report)
        width, height = (page.width, page.height) if page else entry.size or (0, 0)
        frame = _stored_size(page) if page and sideways else (width, height)
        found = Gathering(entry.where, report, *frame)
        document = self._gathered(entry, found)
        if document and page and sideways:
            document = document.transformed(_to_upright(page))
        if page is None and found.partial and document is None:
            return []
        name = page_name(entry.item, page.number) if page and entry.page is None else entry.item
        sample = Joined.of(name, width, height, document, file, page.number if page else None, found)
        if entry.page is not None or len(pages) < 2:
            return [sample]
        report.tally(entry.where, "The image has several pages; the annotations were put on the first.")
        return [sample, *_bare_pages(entry.item, pages[1:], file, report)]

    def _image_of(self, entry: Entry, report: Report) -> tuple[list[Page], str]:
        pages = self._pages(entry.image.name, report) if entry.image else []
        if entry.embedded:
            try:
                inner = probe(entry.embedded())
            except InputError as error:
                say = report.warn if pages else report.error
                say(entry.where, f"The embedded image cannot be used. {error.message}")
                inner = []
            # The file is the original; what is embedded has usually been encoded again.
            if inner and not (pages and _stored_size(inner[0]) in _sizes(pages[0])):
                if pages:
                    report.tally(entry.where, "The embedded image differs from the image file and was used.")
                return inner, ""
        elif entry.image is None and self._options.wants_images:
            report.tally(entry.where, "The image was not found.")
        if entry.image is None or not pages:
            return [], ""
        if not entry.image.sure:
            report.tally(entry.where, "The image is not where it was expected; one of its name was used.")
        if entry.sha256 and self._digest(entry.image.name) != entry.sha256.lower():
            report.warn(entry.where, f"{entry.image.name} has changed since it was annotated (its SHA-256).")
        return pages, entry.image.name

    def _digest(self, image: str) -> str:
        hashed = self._hashed
        if hashed[0] != image:
            hashed = self._hashed = image, hashlib.sha256(self._tree.read(image)).hexdigest()
        return hashed[1]

    def _is_sideways(self, entry: Entry, page: Page, report: Report) -> bool:
        """Whether the shapes are to be turned from the stored pixels to the upright ones."""
        upright, stored = _sizes(page)
        if entry.size == (0, 0):
            report.tally(entry.where, "The file states no size, or 0, so it was taken from the image.")
        elif entry.size not in (None, upright, stored):
            message = "The stated size is not the image's. The shapes were not scaled: check where they lie."
            report.tally(entry.where, message)
            return False
        if page.orientation == 1 or entry.page is not None or entry.size == upright != stored:
            return False
        if self._options.turn_sideways:
            report.tally(entry.where, "The shapes were turned with the image's orientation tag.")
        elif entry.size == stored != upright:
            report.tally(
                entry.where,
                "The stated size is that of the photo lying sideways, so the shapes probably lie "
                "sideways too. Read it with --turn-sideways to turn them.",
            )
        return self._options.turn_sideways


def _bare_pages(name: str, pages: list[Page], file: str, report: Report) -> list[Joined]:
    return [
        Joined(page_name(name, page.number), page.width, page.height, None, file, page.number)
        for page in pages
        if not page.inches or _can_be_drawn(page_name(name, page.number), page, report)
    ]


def _can_be_drawn(item: str, page: Page, report: Report) -> bool:
    try:
        check_page(page.width, page.height)
    except InputError as error:
        report.error(item, error.message)
        return False
    return True


def _at_stated_size(page: Page, size: tuple[int, int] | None) -> Page:
    """A PDF's page takes any size of its own proportions. Programs round each side in their own way."""
    if not (page.inches and all(page.inches) and size and min(size) > 0):
        return page
    (across, down), (width, height) = page.inches, size
    fits = abs(width / across - height / down) <= 1.5 / across + 1.5 / down
    return replace(page, width=width, height=height) if fits else page


def _resolution(page: Page) -> float:
    """In whole dots per inch, if that explains the page's size."""
    inches = max(page.inches or (1,))
    dpi = max(page.width, page.height) / inches
    return round(dpi) if abs(round(dpi) - dpi) * inches <= 1 else dpi


def _stored_size(page: Page) -> tuple[int, int]:
    return (page.height, page.width) if page.orientation >= 5 else (page.width, page.height)


def _sizes(page: Page) -> tuple[tuple[int, int], tuple[int, int]]:
    return (page.width, page.height), _stored_size(page)


def _to_upright(page: Page) -> Matrix:
    width, height = float(page.width), float(page.height)
    return {
        2: Matrix(-1, 0, 0, 1, width, 0.0),
        3: Matrix(-1, 0, 0, -1, width, height),
        4: Matrix(1, 0, 0, -1, 0.0, height),
        5: Matrix(0, 1, 1, 0, 0.0, 0.0),
        6: Matrix(0, -1, 1, 0, width, 0.0),
        7: Matrix(0, -1, -1, 0, width, height),
        8: Matrix(0, 1, -1, 0, 0.0, height),
    }[page.orientation]
