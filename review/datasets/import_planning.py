"""Decides what becomes of each sample of an import. It writes nothing, so a preview decides the same."""

import unicodedata
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.edits import renamed
from annotators.core.errors import InputError
from annotators.core.files.names import base_of, stem_of, suffix_of, without_suffix
from annotators.core.images import IMAGE_SUFFIXES, vector_kind
from annotators.core.report import Report
from review.datasets.import_loading import Loaded
from review.datasets.import_request import Fate, ImportRequest
from review.workflow.datasets import Dataset
from review.workflow.items import document_at
from review.workflow.revisions import ink_of
from review.workflow.workspace import Actor
from storage import blobs, items
from storage.records import Item
from storage.store import Transaction


class Step(NamedTuple):
    fate: Fate
    name: str
    known: Item | None
    loaded: Loaded

    @property
    def changes(self) -> bool:
        return self.fate in ("added", "annotated", "replaced")

    @property
    def document(self) -> Document | None:
        return self.loaded.sample.document

    @property
    def brings_image(self) -> bool:
        return self.changes and (self.known is None or _new_image(self.known, self.loaded))


class Planner:
    def __init__(self, actor: Actor, request: ImportRequest, report: Report) -> None:
        self._actor, self._request, self._report = actor, request, report
        self._into = _folder(request.into)
        self._names: set[str] = set()

    def plan(self, tx: Transaction, dataset: Dataset | None, batch: list[Loaded]) -> list[Step]:
        """Refuses the batch if the member lacks a role that it needs."""
        into = self._into
        names = [unicodedata.normalize("NFC", loaded.sample.name) for loaded in batch]
        known = items.named(tx, dataset.id, {*names, *(into + n for n in names)}) if dataset else {}
        steps = []
        for stated, arriving in zip(names, batch, strict=True):
            name, alike = stated, _of_any_extension(tx, dataset, into + stated, arriving)
            if len(alike) > 1:
                message = f"This could belong to {' or '.join(sorted(alike))}. Put its image beside it."
                self._report.error(arriving.sample.where or stated, f"{message} Not imported.")
                steps.append(Step("skipped", stated, None, arriving))
                continue
            if alike:
                name, known = next(iter(alike)).removeprefix(into), known | alike
            loaded = _on_known_source(tx, dataset, known.get(into + name) or known.get(name), arriving)
            if into and self._fate(tx, dataset, known.get(name), loaded) != "unchanged":
                name = into + name
            step = Step(self._fate(tx, dataset, known.get(name), loaded), name, known.get(name), loaded)
            steps.append(step._replace(fate=self._settle(step)))
            self._names.add(name)
        if any(step.brings_image for step in steps):
            self._actor.require(tx, "contributor")
        if any(step.changes and step.document for step in steps):
            self._actor.require(tx, "designer")
        return steps

    def _fate(self, tx: Transaction, dataset: Dataset | None, known: Item | None, loaded: Loaded) -> Fate:
        document = loaded.sample.document
        if known is None or dataset is None:
            return "added" if loaded.sha256 else "skipped"
        if _new_image(known, loaded) or _other_resolution(known, loaded):
            return "conflict"
        if document is None:
            return "unchanged"
        if known.head == 0:
            return "conflict" if known.archived else "annotated"
        # Work done since an earlier import is no reason to complain about the same file, unless the
        # file is meant to replace that work.
        numbers = range(known.head, known.head - 1 if self._request.replace else 0, -1)
        arriving = content(dataset.labels.current(document))
        same = any(content(document_at(tx, dataset, known, number)) == arriving for number in numbers)
        return "unchanged" if same else "conflict"

    def _settle(self, step: Step) -> Fate:
        """Reports each sample that will not be imported."""
        sample, known = step.loaded.sample, step.known
        if step.name in self._names:
            self._report.error(sample.where or step.name, f"The files name the item {step.name} twice.")
            return "skipped"
        if known is None:
            if step.fate == "skipped":
                self._report.error(
                    sample.where or step.name, f"The image {step.name} is missing; not imported."
                )
            return step.fate
        size = (sample.width, sample.height)
        if sample.source is None and all(size) and size != (known.width, known.height):
            self._report.error(
                known.name,
                f"The annotations are for an image of {size[0]} × {size[1]} pixels, and the dataset's "
                f"has {known.width} × {known.height}; not imported.",
            )
            return "conflict"
        return self._settle_conflict(known, step.loaded) if step.fate == "conflict" else step.fate

    def _settle_conflict(self, known: Item, loaded: Loaded) -> Fate:
        if _other_resolution(known, loaded):
            self._report.error(
                known.name,
                f"The dataset has this page at another resolution, with {known.width} × {known.height} "
                f"pixels and not {loaded.sample.width} × {loaded.sample.height}; not imported. "
                "Choose the same resolution (--dpi), or add it under a folder (--into).",
            )
            return "conflict"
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


def content(document: Document) -> Document:
    """The document with ids that depend only on order, since most formats keep none."""
    ids = {element.id: str(at) for at, element in enumerate(document.elements)}
    return Document(tuple(renamed(e, ids) for e in document.elements), document.answer, document.properties)


def _of_any_extension(tx: Transaction, dataset: Dataset | None, name: str, loaded: Loaded) -> dict[str, Item]:
    """The items that a file may mean if it tells nothing of its image, and needs none to be read."""
    sample = loaded.sample
    if not (dataset and dataset.rules.placed_on) or sample.source or sample.width:
        return {}
    # A file named chart.tif.txt does tell.
    if suffix_of(name) not in IMAGE_SUFFIXES or stem_of(sample.where) == base_of(sample.name):
        return {}
    stem = without_suffix(name)
    return items.named(tx, dataset.id, [stem + s for one in IMAGE_SUFFIXES for s in (one, one.upper())])


def _on_known_source(tx: Transaction, dataset: Dataset | None, known: Item | None, loaded: Loaded) -> Loaded:
    """Annotations that came without their source get their geometry from the dataset's."""
    document, place = loaded.sample.document, dataset.rules.placed_on if dataset else None
    if not (dataset and known and document and place) or loaded.sha256:
        return loaded
    ink = ink_of(dataset, known, partial(blobs.get, tx))
    setting = Setting(ink.bounds if ink else (0.0, 0.0, known.width, known.height), dataset.labels, ink)
    return loaded._replace(sample=replace(loaded.sample, document=place(document, setting)))


def _folder(into: str) -> str:
    parts = [
        part
        for part in unicodedata.normalize("NFC", into).replace("\\", "/").split("/")
        if part not in ("", ".")
    ]
    if ".." in parts or not all(part.isprintable() for part in parts):
        raise InputError("The folder must be a plain relative name, such as batch-2.", into)
    return "".join(f"{part}/" for part in parts)


def _other_resolution(known: Item, loaded: Loaded) -> bool:
    """Never replaced: revisions know their source by its hash, which would not tell of the change."""
    resized = (loaded.sample.width, loaded.sample.height) != (known.width, known.height)
    return resized and loaded.sha256 == known.source and vector_kind(loaded.data) == "PDF"


def _new_image(known: Item, loaded: Loaded) -> bool:
    return bool(loaded.sha256) and loaded.sha256 != known.source
