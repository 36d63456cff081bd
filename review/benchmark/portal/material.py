"""An edition's items as entrants get them: under names that tell nothing, in files that hold no truth."""

import hmac
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Final, Literal, TypeAlias, TypeVar

import msgspec
from PIL import Image

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.placing import flat_name
from annotators.core.images import decode, displayable, vector_kind
from annotators.core.ink import Ink, Stroke
from annotators.core.inkml import read_ink, write_ink
from annotators.core.labels import LabelSet
from annotators.core.png import png_bytes
from annotators.core.samples import Sample, Source
from annotators.core.vec import read_vec, write_vec
from annotators.domains import domain_named
from annotators.domains.ink.elements import Symbol
from review.benchmark.portal.tasks import Task
from storage import history
from storage.portal import tasks as stored
from storage.portal.tasks import Edition, ItemRow
from storage.store import Store, Transaction

T = TypeVar("T")
Part: TypeAlias = Literal["training", "test", "unseen"]

_LOSSLESS: Final = ("1", "L", "RGB", "I;16")


def parts_of(task: Task, splits: Iterable[str]) -> dict[str, Part]:
    """Where each split goes. A release without splits is one test."""
    if set(splits) == {""}:
        return {"": "test"}
    unseen = task.settings.online == "unseen"
    return {"train": "training", "test": "test", "validation": "unseen" if unseen else "training"}


def sizes(tx: Transaction, task: Task, edition: Edition) -> dict[Part, int]:
    counts = stored.split_sizes(tx, edition.id)
    found: dict[Part, int] = {"training": 0, "test": 0, "unseen": 0}
    for split, part in parts_of(task, counts).items():
        found[part] += counts.get(split, 0)
    return found


def rows_by_part(tx: Transaction, task: Task, edition: Edition) -> dict[Part, list[ItemRow]]:
    parts = parts_of(task, stored.split_sizes(tx, edition.id))
    found: dict[Part, list[ItemRow]] = {"training": [], "test": [], "unseen": []}
    for row in stored.items(tx, edition.id):
        if row.split in parts:
            found[parts[row.split]].append(row)
    return found


def traces_of(row: ItemRow) -> set[object]:
    """Two items that share one of these have the same truth, or nearly."""
    return {(row.source, row.page), row.degraded_from or row.item_id}


def hidden_traces(tx: Transaction, tasks: Iterable[Task]) -> set[object]:
    found: set[object] = set()
    for task in tasks:
        for edition in task.editions:
            rows = rows_by_part(tx, task, edition)
            found.update(trace for row in (*rows["test"], *rows["unseen"]) for trace in traces_of(row))
    return found


def opaque(secret: str, *about: object) -> str:
    return hmac.new(secret.encode(), repr(about).encode(), "sha256").hexdigest()[:14]


@dataclass(frozen=True)
class Material:
    store: Store
    task: Task
    edition: Edition
    # For an edition that is not committed yet.
    within: Transaction | None = None

    @cached_property
    def _texts(self) -> tuple[str, str]:
        return self._read(lambda tx: stored.labels_and_guideline(tx, self.edition.id))

    @cached_property
    def labels(self) -> LabelSet:
        return msgspec.json.decode(self._texts[0], type=LabelSet)

    @property
    def guideline(self) -> str:
        return self._texts[1]

    @property
    def is_ink(self) -> bool:
        return domain_named(self.task.domain).source == "ink"

    def suffix(self, row: ItemRow) -> str:
        return ".inkml" if self.is_ink else ".vec" if names.suffix_of(row.name) == ".vec" else ".png"

    def public_name(self, row: ItemRow) -> str:
        if not self.edition.keeps_names:
            return opaque(self.edition.salt, row.position) + self.suffix(row)
        own = flat_name(Sample(row.name, 0, 0, None, Source(bytes, row.page)))
        return names.without_suffix(own) + self.suffix(row)

    def in_public_order(self, rows: Iterable[ItemRow]) -> list[ItemRow]:
        """The release's own order often goes class by class."""
        return sorted(rows, key=lambda row: opaque(self.edition.salt, row.position))

    def training(self, tx: Transaction, rows: Sequence[ItemRow]) -> list[Sample]:
        """With their truth and own files, and without the names of those who made them."""
        samples = []
        for row, document in self._documents(tx, rows):
            source = Source(partial(self._source, row.position), row.page)
            sample = Sample(row.name, row.width, row.height, document, source, split=row.split)
            if row.page:
                # A file of several pages would bring the hidden ones along, with their text.
                sample = replace(sample, name=flat_name(sample), source=Source(partial(self.bare, row)))
            samples.append(sample)
        return samples

    def hidden(self, tx: Transaction, rows: Sequence[ItemRow]) -> list[Sample]:
        """With their truth, as it fits the files that entrants get."""
        return [self._hidden(row, document) for row, document in self._documents(tx, rows)]

    def bare(self, row: ItemRow) -> bytes:
        """A new file. The old one may tell the truth in annotations, ids, metadata or a text layer."""
        data = self._source(row.position)
        if self.is_ink:
            ink = read_ink(data)
            ids = _plain_ids(ink)
            notes = {kind: text for kind, text in ink.notes.items() if kind.lower() == "copyright"}
            return write_ink(Ink(tuple(Stroke(ids[s.id], s.points) for s in ink.strokes), notes=notes))
        if self.suffix(row) == ".vec" and vector_kind(data) == "VEC":
            return write_vec(read_vec(data))
        image = decode(data, row.page, size=(row.width, row.height))
        image = image if image.mode in _LOSSLESS and not image.has_transparency_data else displayable(image)
        return png_bytes(Image.frombytes(image.mode, image.size, image.tobytes()), compress_level=3)

    def _documents(self, tx: Transaction, rows: Sequence[ItemRow]) -> Iterator[tuple[ItemRow, Document]]:
        codec = domain_named(self.task.domain).codec
        packed = dict(stored.documents(tx, self.edition.id, [row.position for row in rows]))
        for row in rows:
            yield row, self.labels.current(codec.decode(history.unpack(packed[row.position])))

    def _hidden(self, row: ItemRow, document: Document) -> Sample:
        symbols = document.of_kind(Symbol)
        # Ids that are numbers stay, so most ink need not be read for its truth.
        if not all(one.isdecimal() for symbol in symbols for one in symbol.strokes):
            document = _renumbered(document, _plain_ids(read_ink(self._source(row.position))))
        return Sample(self.public_name(row), row.width, row.height, document, Source(partial(self.bare, row)))

    def _read(self, work: Callable[[Transaction], T]) -> T:
        return self.store.at_once(work) if self.within is None else work(self.within)

    def _source(self, position: int) -> bytes:
        data = self._read(lambda tx: stored.source(tx, self.edition.id, position))
        if not data:
            raise InputError("This image was purged.")
        return data


def _plain_ids(ink: Ink) -> dict[str, str]:
    """An id such as "plus_1" names its symbol, and gets a number that no other stroke has."""
    ids = {stroke.id: stroke.id for stroke in ink.strokes if stroke.id.isdecimal()}
    free = (text for number in range(2 * len(ink.strokes)) if (text := str(number)) not in ids)
    return {stroke.id: ids.get(stroke.id) or next(free) for stroke in ink.strokes}


def _renumbered(document: Document, ids: Mapping[str, str]) -> Document:
    return document.put(
        *(
            msgspec.structs.replace(symbol, strokes=tuple(ids.get(one, one) for one in symbol.strokes))
            for symbol in document.of_kind(Symbol)
        )
    )
