"""Joins what a reader found with the images, into a stream of samples."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from typing import ClassVar, TypeVar

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.joining import Entry, Joined, Joiner
from annotators.core.files.sharing import each_file, shared
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.report import Notes, Report
from annotators.core.samples import Sample, Source

__all__ = ["Entry", "Samples", "gather_entries", "skim_entries"]

_Facts = TypeVar("_Facts")


def gather_entries(
    files: Iterable[str], entry_of: Callable[[str], Entry | None], report: Report
) -> list[Entry]:
    """One entry for each file that can be read, and an error for each that cannot."""
    entries = []
    for file in files:
        report.progress.check()
        try:
            entry = entry_of(file)
        except InputError as error:
            report.error(error.where or file, error.message)
        else:
            entries += [entry] if entry else []
    return entries


def skim_entries(
    tree: Tree,
    files: Sequence[str],
    skim: Callable[[Tree, str, Report], _Facts],
    entries_of: Callable[[str, _Facts], Iterable[Entry]],
    report: Report,
) -> list[Entry]:
    """For files that must be opened to tell their item. `skim` does that on all cores, and gives facts."""
    entries: list[Entry] = []
    with closing(each_file(tree, files, skim, report)) as skimmed:
        for file, facts in skimmed:
            try:
                entries += () if facts is None else entries_of(file, facts)
            except InputError as error:
                report.error(error.where or file, error.message)
    return entries


class Samples:
    """Every entry and every image without one. Only the first time through is anything reported."""

    _JOINER: ClassVar[type[Joiner]] = Joiner

    def __init__(
        self, tree: Tree, entries: list[Entry], options: ReadOptions, report: Report, *, apart: bool = False
    ) -> None:
        """Entries that stand `apart` are read on all cores: see `sharing` for what that asks of `read`."""
        self._tree, self._report, self._apart = tree, report, apart or not entries
        self._join = self._JOINER(tree, options)
        self._entries = _one_for_each_item(entries, report)
        claimed = {entry.image.name for entry in self._entries.values() if entry.image}
        bare = self._unclaimed(claimed)
        self._items = sorted(chain(bare, self._entries), key=names.natural_key) if entries else bare
        self._reported = 0
        tree.used.update(claimed)

    @property
    def size(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Sample]:
        with closing(self._joined()) as results:
            for position, (joined, notes) in enumerate(results):
                self._report.progress.check()
                if notes and position >= self._reported:
                    self._report.take(notes)
                self._reported = max(self._reported, position + 1)
                for one in joined:
                    yield self._sample(self._items[position], one)

    def _joined(self) -> Generator[tuple[list[Joined], Notes | None]]:
        jobs = (self._entries.get(item, item) for item in self._items)
        if self._apart:
            yield from shared(self._tree, self._join, ((job, _files_of(job)) for job in jobs), self.size)
            return
        for job in jobs:
            self._report.progress.check()
            report = Report(self._report.progress)
            yield self._join(job, report), report.notes()

    def _sample(self, item: str, one: Joined) -> Sample:
        source = None
        if one.page is not None:
            load = partial(self._tree.read, one.file) if one.file else self._entries[item].embedded
            assert load
            source = Source(load, one.page)
        facts = (one.provenance, one.where, one.partial)
        return Sample(one.name, one.width, one.height, one.document, source, *facts, tags=one.tags)

    def _unclaimed(self, claimed: set[str]) -> list[str]:
        tree = self._tree
        # Beside annotated raster images alone, a PDF or SVG is a paper or a logo.
        vectors = tree.vectors if not claimed or claimed.difference(tree.images) else []
        bare = [
            image
            for image in (sorted([*tree.images, *vectors], key=names.natural_key) if vectors else tree.images)
            if tree.only in (None, image)
            and not (image in claimed or image in tree.used or image in self._entries)
        ]
        tree.bare_vectors.update(set(vectors).intersection(bare))
        return bare


def _files_of(job: Entry | str) -> tuple[str, ...]:
    if isinstance(job, str):
        return (job,)
    return (job.where, *job.companions, job.image.name) if job.image else (job.where, *job.companions)


def _one_for_each_item(entries: list[Entry], report: Report) -> dict[str, Entry]:
    claims: dict[str, int] = defaultdict(int)
    for entry in entries:
        claims[entry.item] += 1
    chosen: dict[str, Entry] = {}
    clashes: dict[tuple[str, str], list[str]] = defaultdict(list)
    # Where two files claim an image, the one that shares its name has the better right.
    for entry in sorted(entries, key=lambda entry: names.stem_of(entry.where) != names.stem_of(entry.item)):
        if entry.image and not entry.image.sure and claims[entry.item] > 1:
            entry = entry._replace(image=None)
        first = chosen.setdefault(entry.item, entry)
        if first is not entry:
            clashes[entry.where, first.where].append(entry.item)
    for (where, other), items in clashes.items():
        more = f" and {len(items) - 1:,} more" if len(items) > 1 else ""
        report.error(
            where, f"Not read for {items[0]}{more}, which {other} annotates too. Read it on its own."
        )
    return chosen
