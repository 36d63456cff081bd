"""Brings images and annotations into a dataset, in small transactions so that work can go on beside it."""

import time
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Final, Literal, NamedTuple, TypeAlias

import msgspec

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection, Provenance, Sample
from review.datasets.files import ReadRequest, reading
from review.workflow import datasets, revisions
from review.workflow.datasets import Dataset
from review.workflow.errors import Refused
from review.workflow.items import document_at
from review.workflow.workspace import Actor
from storage import blobs, history, items, members
from storage.items import NewItem
from storage.records import Item, folded
from storage.store import Transaction

# "annotated": a known image that had no annotations gets some.
Fate: TypeAlias = Literal["added", "annotated", "replaced", "unchanged", "conflict", "skipped"]

_BATCH_ITEMS: Final = 500
_BATCH_ELEMENTS: Final = 2_000
_BATCH_BYTES: Final = 32_000_000
_BATCH_SECONDS: Final = 0.25
# Writing a revision costs about as much as this many elements.
_REVISION_COST: Final = 30


@dataclass(frozen=True, slots=True)
class ImportRequest:
    dataset: str
    # For a new dataset.
    quorum: int | None = None
    submit: bool = False
    # A folder for everything that the dataset does not hold already.
    into: str = ""
    replace: bool = False
    # Decide and count the same, but write nothing.
    preview: bool = False


@dataclass
class ImportResult:
    format: str = ""
    dataset_id: int | None = None
    fates: Counter[Fate] = field(default_factory=Counter)
    revisions: int = 0
    elements: int = 0
    submitted: int = 0
    new_labels: list[str] = field(default_factory=list)


class _Loaded(NamedTuple):
    sample: Sample
    # Empty if the image is missing.
    sha256: str
    data: bytes


class _Step(NamedTuple):
    fate: Fate
    name: str
    known: Item | None
    loaded: _Loaded


def run_import(
    actor: Actor,
    request: ImportRequest,
    files: ReadRequest,
    report: Report,
    result: ImportResult | None = None,
) -> ImportResult:
    """`result` is filled as the import goes, so that another thread can follow it.

    What a cancelled import has stored stays, each item whole, and running it again adds the rest.
    """
    result = result or ImportResult()
    dataset = datasets.find(actor.workspace, request.dataset)
    if dataset and files.domain_key is None:
        files = replace(files, domain_key=dataset.domain)
    report.progress.begin("Looking through the files")
    with reading(files, report) as (result.format, collection):
        import_collection(actor, request, collection, report, result)
    if not result.fates and not report.failed:
        raise InputError("No images or annotations were found here.", str(files.path))
    return result


def import_collection(
    actor: Actor,
    request: ImportRequest,
    collection: Collection,
    report: Report,
    result: ImportResult | None = None,
) -> None:
    request = replace(request, into=_folder(request.into))
    with actor.reading() as tx:
        actor.require(tx, "contributor", "designer")
    dataset = datasets.find(actor.workspace, request.dataset)
    if dataset:
        _check_target(dataset, request, collection, report)
    importer = _Importer(actor, request, collection, dataset, report, result or ImportResult())
    report.progress.begin("Reading" if request.preview else "Importing", collection.size)
    for batch in _batches(collection, report):
        if request.preview:
            importer.weigh(batch)
        else:
            importer.store(batch)


class _Importer:
    def __init__(
        self,
        actor: Actor,
        request: ImportRequest,
        collection: Collection,
        dataset: Dataset | None,
        report: Report,
        result: ImportResult,
    ) -> None:
        self._actor, self._request, self._collection = actor, request, collection
        self._dataset, self._report, self._result = dataset, report, result
        self._labels = dataset.labels if dataset else LabelSet()
        self._names: set[str] = set()

    def weigh(self, batch: list[_Loaded]) -> None:
        with self._actor.reading() as tx:
            self._count(self._plan(tx, batch))

    def store(self, batch: list[_Loaded]) -> None:
        if self._dataset is None:
            if not any(loaded.sha256 for loaded in batch):
                self.weigh(batch)
                return
            self._dataset = self._create(batch)
        actor = self._actor
        with actor.writing(self._dataset.name) as tx:
            dataset = self._dataset = datasets.load(tx, self._dataset.id)
            self._labels = dataset.labels
            steps = self._plan(tx, batch)
            dataset = datasets.store_labels(tx, actor, dataset, self._labels)
            writing = [step for step in steps if step.fate in ("added", "annotated", "replaced")]
            blobs.put(tx, {step.loaded.sha256: step.loaded.data for step in writing if step.loaded.sha256})
            items.insert(
                tx, dataset.id, actor.member_id, [_new_item(s) for s in writing if s.fate == "added"]
            )
            for step in writing:
                if step.fate == "replaced":
                    self._make_way(tx, step)
            annotated = [
                s for s in steps if s.loaded.sample.document and s.fate not in ("conflict", "skipped")
            ]
            stored = items.named(tx, dataset.id, [step.name for step in annotated])
            for step in annotated:
                self._annotate(tx, dataset, stored[step.name], step)
        self._count(steps)
        self._result.dataset_id = dataset.id

    def _create(self, batch: list[_Loaded]) -> Dataset:
        with self._actor.reading() as tx:
            if any(loaded.sample.document for loaded in batch):
                self._actor.require(tx, "designer")
        found = self._collection
        return datasets.create(
            self._actor,
            self._request.dataset,
            found.domain,
            quorum=datasets.DEFAULT_QUORUM if self._request.quorum is None else self._request.quorum,
            guideline=found.guideline,
            licence=found.licence,
        )

    def _plan(self, tx: Transaction, batch: list[_Loaded]) -> list[_Step]:
        into = self._request.into
        names = [unicodedata.normalize("NFC", loaded.sample.name) for loaded in batch]
        known = (
            items.named(tx, self._dataset.id, {*names, *(into + n for n in names)}) if self._dataset else {}
        )
        steps = []
        for name, loaded in zip(names, batch, strict=True):
            if into and not (name in known and self._fate(tx, known[name], loaded) == "unchanged"):
                name = into + name
            fate = self._fate(tx, known.get(name), loaded)
            if name in self._names:
                fate = "skipped"
                self._report.error(loaded.sample.where or name, f"The files name the item {name} twice.")
            elif fate == "skipped":
                self._report.error(loaded.sample.where or name, f"The image {name} is missing; not imported.")
            elif fate == "conflict":
                fate = self._settle_conflict(known[name], loaded)
            self._names.add(name)
            steps.append(_Step(fate, name, known.get(name), loaded))

        changing = [step for step in steps if step.fate in ("added", "annotated", "replaced")]
        if any(step.known is None or _new_image(step.known, step.loaded) for step in changing):
            self._actor.require(tx, "contributor")
        documents = [step.loaded.sample.document for step in changing if step.loaded.sample.document]
        if documents:
            self._actor.require(tx, "designer")
        if changing:
            before = len(self._labels)
            used = (element for document in documents for element in document.elements)
            self._labels = self._labels.merged(self._collection.labels).covering(used)
            self._result.new_labels += [label.name for label in self._labels.labels[before:]]
        return steps

    def _fate(self, tx: Transaction, known: Item | None, loaded: _Loaded) -> Fate:
        document = loaded.sample.document
        if known is None or self._dataset is None:
            return "added" if loaded.sha256 else "skipped"
        if _new_image(known, loaded):
            return "conflict"
        if document is None:
            return "unchanged"
        if known.head == 0:
            return "conflict" if known.archived else "annotated"
        # Work done since an earlier import is no reason to complain about the same file, unless the
        # file is meant to replace that work.
        numbers = range(known.head, known.head - 1 if self._request.replace else 0, -1)
        arriving = _content(self._dataset.labels.current(document))
        same = any(_content(document_at(tx, self._dataset, known, number)) == arriving for number in numbers)
        return "unchanged" if same else "conflict"

    def _settle_conflict(self, known: Item, loaded: _Loaded) -> Fate:
        if self._request.replace and not known.archived:
            return "replaced"
        other = "another image" if _new_image(known, loaded) else "other annotations"
        self._report.error(
            known.name,
            "This item is archived; restore it first. Not imported."
            if known.archived
            else f"The dataset has this name with {other}; not imported. "
            "Add it under a folder (--into), or replace it (--replace).",
        )
        return "conflict"

    def _make_way(self, tx: Transaction, step: _Step) -> None:
        item, me = step.known, self._actor.member_id
        assert item is not None
        if _new_image(item, step.loaded):
            if item.state != "open":
                reason = "The image was replaced. Check the annotations against the new one."
                history.add_reopening(tx, item.id, item.head, item.round + 1, me, "new-source", reason)
            history.add_event(
                tx, "new-source", me, f"was {item.source}", dataset_id=item.dataset_id, item_id=item.id
            )
            items.set_source(tx, item.id, _new_item(step))
        elif item.state == "validated":
            reason = "An import replaced the annotations."
            history.add_reopening(tx, item.id, item.head, item.round + 1, me, "rework", reason)

    def _annotate(self, tx: Transaction, dataset: Dataset, item: Item, step: _Step) -> None:
        sample = step.loaded.sample
        assert sample.document is not None
        document = dataset.labels.current(sample.document)
        unchanged = step.fate == "unchanged"
        if unchanged and not self._awaits_submission(tx, dataset, item, document):
            return
        findings = revisions.check(dataset, item, document)
        errors = revisions.errors_in(findings)
        for finding in findings:
            if finding.severity == "warning":
                self._report.tally(item.name, f"The checks warn of: {finding.code.replace('-', ' ')}")
        if errors and self._request.submit:
            self._report.error(item.name, f"Imported, but not submitted. {errors[0].message}")
        elif errors:
            self._report.warn(item.name, errors[0].message)
        if sample.partial and self._request.submit:
            self._report.error(
                item.name, "Not submitted, because only part of its annotations could be read."
            )
        submitted = self._request.submit and not errors and not sample.partial
        if unchanged and not submitted:
            return
        number, notes = item.head + 1, _notes(sample.provenance)
        revisions.append(
            tx,
            self._actor,
            dataset,
            item,
            number,
            document,
            findings,
            submitted=submitted,
            origin="imported",
            notes=notes,
        )
        self._result.submitted += submitted
        if sample.provenance:
            self._credit(tx, item, number, sample.provenance.authors)

    def _awaits_submission(self, tx: Transaction, dataset: Dataset, item: Item, document: Document) -> bool:
        waiting = self._request.submit and item.state == "open" and not item.archived
        return waiting and _content(document_at(tx, dataset, item, item.head)) == _content(document)

    def _credit(self, tx: Transaction, item: Item, number: int, authors: tuple[str, ...]) -> None:
        ids = {folded(member.name): member.id for member in members.all_members(tx)}
        names = [name.strip() for name in authors]
        history.add_authors(tx, item.id, number, (ids[folded(n)] for n in names if folded(n) in ids), "named")
        history.add_outside_authors(tx, item.id, number, (n for n in names if folded(n) not in ids))

    def _count(self, steps: list[_Step]) -> None:
        for step in steps:
            self._result.fates[step.fate] += 1
            document = step.loaded.sample.document
            if document and step.fate in ("added", "annotated", "replaced"):
                self._result.revisions += 1
                self._result.elements += len(document.elements)


def _batches(collection: Collection, report: Report) -> Iterator[list[_Loaded]]:
    """The first batch is one item, so that drawing can begin at once."""
    batch: list[_Loaded] = []
    size = cost = 0
    due = 0.0
    previous: _Loaded | None = None
    for sample in collection.samples:
        report.progress.step()
        try:
            previous = _load(sample, previous)
        except InputError as error:
            report.error(error.where or sample.name, error.message)
            continue
        batch.append(previous)
        size += len(previous.data)
        cost += _REVISION_COST + len(sample.document.elements) if sample.document else 0
        if (
            len(batch) >= _BATCH_ITEMS
            or size > _BATCH_BYTES
            or cost > _BATCH_ELEMENTS
            or time.monotonic() > due
        ):
            yield batch
            batch, size, cost, due = [], 0, 0, time.monotonic() + _BATCH_SECONDS
    if batch:
        yield batch


def _load(sample: Sample, previous: _Loaded | None) -> _Loaded:
    if sample.source is None:
        return _Loaded(sample, "", b"")
    # The pages of one file follow each other, and it is read and hashed once for them all.
    file_name = sample.name.rpartition("#")[0]
    if (
        sample.source.page > 1
        and previous
        and previous.sha256
        and previous.sample.name.startswith(f"{file_name}#")
    ):
        return _Loaded(sample, previous.sha256, previous.data)
    data = sample.source.load()
    return _Loaded(sample, blobs.digest(data), data)


def _check_target(dataset: Dataset, request: ImportRequest, collection: Collection, report: Report) -> None:
    if dataset.archived:
        raise Refused("archived", dataset.name)
    if collection.domain != dataset.domain:
        raise InputError(f"Its domain is {dataset.domain}, not {collection.domain}.", dataset.name)
    if request.quorum not in (None, dataset.quorum):
        report.warn(
            dataset.name,
            f"The quorum stays {dataset.quorum}; an admin can change it in the dataset's settings.",
        )


def _folder(into: str) -> str:
    parts = [
        part
        for part in unicodedata.normalize("NFC", into).replace("\\", "/").split("/")
        if part not in ("", ".")
    ]
    if ".." in parts or not all(part.isprintable() for part in parts):
        raise InputError("The folder must be a plain relative name, such as batch-2.", into)
    return "".join(f"{part}/" for part in parts)


def _new_image(known: Item, loaded: _Loaded) -> bool:
    return bool(loaded.sha256) and loaded.sha256 != known.source


def _new_item(step: _Step) -> NewItem:
    sample = step.loaded.sample
    page = sample.source.page if sample.source else 0
    return NewItem(step.name, step.loaded.sha256, page, sample.width, sample.height)


def _content(document: Document) -> Document:
    """The document with ids that depend only on order, since most formats keep none."""
    ids: dict[str | None, str] = {element.id: str(at) for at, element in enumerate(document.elements)}
    elements = (msgspec.structs.replace(e, id=ids[e.id], parent=ids.get(e.parent)) for e in document.elements)
    return Document(tuple(elements), document.answer, document.properties)


def _notes(provenance: Provenance | None) -> str:
    if provenance is None:
        return ""
    lines = [f"The file names its authors as: {', '.join(provenance.authors)}."] if provenance.authors else []
    for verdict in provenance.verdicts:
        reason = f": {verdict.reason}" if verdict.reason else ""
        lines.append(
            f"Imported, not counted: {verdict.decision} by {verdict.validator}, {verdict.time}{reason}"
        )
    return "\n".join(lines)
