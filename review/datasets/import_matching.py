"""Finds the item that annotations mean when they come without its source.

Tools change an image's extension, and move it into folders such as images/train. Other folders have to agree.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Final, NamedTuple

from annotators.core.files import names
from annotators.core.files.placing import flat_name
from annotators.core.images import IMAGE_SUFFIXES, VECTOR_SUFFIXES
from annotators.core.samples import Sample
from review.workflow.workspace import Workspace
from storage import items
from storage.records import Item

_SUFFIXES: Final = frozenset({*IMAGE_SUFFIXES, *VECTOR_SUFFIXES, ".inkml"})


class _Parts(NamedTuple):
    folders: tuple[str, ...]
    # "train", "val" or "test", if a folder says so.
    subset: str | None
    stem: str
    suffix: str


class Matcher:
    def __init__(self, workspace: Workspace, dataset_id: int, under: str) -> None:
        """`under` is empty, or a folder with its "/": then only the items in it count."""
        self._workspace, self._dataset_id, self._under = workspace, dataset_id, under

    def find(self, name: str, *, any_suffix: bool = True) -> list[Item]:
        """The items that fit best. More than one means that the name does not tell."""
        wanted, (by_stem, by_number) = _parts(name), self._index
        alike = by_stem.get(wanted.stem, [])
        if not alike and not wanted.suffix and wanted.stem.isdecimal():
            alike = by_number.get(wanted.stem.lstrip("0"), [])
        ranked = [
            ((own.folders == wanted.folders, own.subset == wanted.subset, own.suffix == wanted.suffix), item)
            for own, item in alike
            if _fits(own, wanted) and (any_suffix or own.suffix == wanted.suffix)
        ]
        best = max((rank for rank, _ in ranked), default=None)
        # A reader makes an extension up where the file states none, so that alone decides nothing.
        exact = not any_suffix
        return [item for rank, item in ranked if best and (rank == best if exact else rank[:2] == best[:2])]

    def size_of(self, name: str) -> tuple[int, int] | None:
        sizes = {(item.width, item.height) for item in self.find(name)}
        return sizes.pop() if len(sizes) == 1 else None

    def load(self) -> None:
        """So that `find` needs no transaction of its own."""
        self._index  # noqa: B018

    @cached_property
    def _index(self) -> tuple[dict[str, list[tuple[_Parts, Item]]], ...]:
        by_stem, by_number = defaultdict(list), defaultdict(list)
        for item in self._items():
            name = item.name.removeprefix(self._under)
            # Exports name a page scan-page2.png.
            parts = _parts(flat_name(Sample(name, 0, 0, None, None)) if item.page else name)
            by_stem[parts.stem].append((parts, item))
            if parts.stem.isdecimal():
                by_number[parts.stem.lstrip("0")].append((parts, item))
        return by_stem, by_number

    def _items(self) -> Iterable[Item]:
        with self._workspace.store.reading() as tx:
            found = (item for batch in items.batches(tx, self._dataset_id) for item in batch)
            return [item for item in found if item.name.startswith(self._under)]


def _parts(name: str) -> _Parts:
    """As an export would write the name."""
    *folders, base = names.folded(names.portable(unicodedata.normalize("NFC", name))).split("/")
    suffix = names.suffix_of(base) if names.suffix_of(base) in _SUFFIXES else ""
    subset = next(filter(None, map(names.subset_of, folders)), None)
    own = (one for one in folders if one not in names.LAYOUT_FOLDERS and not names.subset_of(one))
    return _Parts(tuple(own), subset, base.removesuffix(suffix), suffix)


def _fits(own: _Parts, wanted: _Parts) -> bool:
    """The files may have been read from a folder further up or further down."""
    same_end = all(a == b for a, b in zip(own.folders[::-1], wanted.folders[::-1], strict=False))
    return same_end and (None in (own.subset, wanted.subset) or own.subset == wanted.subset)
