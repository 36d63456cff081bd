"""What a file that lists many images says about each, and which images it means."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Final, Generic, TypeVar

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples
from annotators.core.files.gathering import Gathering, check_name
from annotators.core.files.lookup import ImageFinder, Match
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.images import IMAGE_SUFFIXES
from annotators.core.report import Report
from annotators.core.samples import Collection

Row = TypeVar("Row")

_LONGEST_NAME: Final = 4_096
_TRUTH: Final = re.compile(r"truth|label|(?<![a-z])gt(?![a-z])", re.IGNORECASE)


class Images:
    """These sets name an image without its extension, or with a wrong one."""

    def __init__(self, tree: Tree, report: Report) -> None:
        self.tree, self.finder = tree, ImageFinder(tree, report)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for image in tree.images:
            self._by_stem[names.folded(names.without_suffix(image))].append(image)

    def named(self, file: str, stated: str) -> tuple[Match | None, str]:
        """The image, and the item's name if there is none."""
        check_name(stated)
        if not names.base_of(names.tidy(stated)).strip(".") or len(stated) > _LONGEST_NAME:
            raise InputError(f"The image's name is missing, or longer than {_LONGEST_NAME:,} letters.")
        folder, whole = names.folder_of(file), names.suffix_of(stated) in IMAGE_SUFFIXES
        path = names.inside(folder, stated) or names.under(folder, names.base_of(names.tidy(stated)))
        expected = path if whole else f"{path}.jpg"
        if (exact := self.tree.find(path)) and self.tree.is_image(exact):
            return Match(exact), expected
        alike = self._by_stem.get(names.folded(names.without_suffix(expected)), [])
        if len(alike) > 1 and whole:
            return None, expected
        if len(alike) > 1:
            raise InputError(f"“{stated}” could be {' or '.join(alike[:3])}. Give the name in full.")
        if alike:
            return Match(alike[0], sure=not whole), expected
        return self.finder.for_path(file, stated if whole else f"{stated}.jpg"), expected


@dataclass
class Listed(Generic[Row]):
    image: Match | None
    name: str
    size: tuple[int, int] | None = None
    rows: list[Row] = field(default_factory=list)


class Listing(Generic[Row]):
    def __init__(self, images: Images, file: str) -> None:
        self._images, self.file = images, file
        self._by_stated: dict[str, Listed[Row]] = {}
        self._by_item: dict[str, Listed[Row]] = {}

    def item(self, stated: str) -> Listed[Row]:
        if stated not in self._by_stated:
            image, name = self._images.named(self.file, stated)
            key = image.name if image and image.sure else name
            self._by_stated[stated] = self._by_item.setdefault(key, Listed(image, name))
        return self._by_stated[stated]

    def entries(self, read: Callable[[list[Row], Gathering], None]) -> list[Entry]:
        return [
            Entry(self.file, item.image, item.name, partial(read, item.rows), item.size)
            for item in self._by_item.values()
        ]


def truth_first(files: Iterable[str]) -> list[str]:
    """Of two files about one image the second is refused, so those named as ground truth come first."""
    return sorted(files, key=lambda file: not _TRUTH.search(names.stem_of(file)))


def collected(
    tree: Tree,
    files: Iterable[str],
    entries_of: Callable[[str], list[Entry]],
    options: ReadOptions,
    report: Report,
) -> Collection:
    entries: list[Entry] = []
    for file in truth_first(files):
        report.progress.check()
        tree.used.add(file)
        try:
            entries += entries_of(file)
        except InputError as error:
            report.error(error.where or file, error.message)
    samples = Samples(tree, entries, options, report, apart=True)
    return Collection("symmetry", samples, size=samples.size)
