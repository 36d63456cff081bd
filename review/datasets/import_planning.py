"""Decides what becomes of each sample of an import. It writes nothing, so a preview decides the same."""

import unicodedata
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.edits import renamed
from annotators.core.errors import InputError
from annotators.core.files.names import base_of, stem_of, suffix_of
from annotators.core.images import vector_kind
from annotators.core.report import Report
from annotators.core.samples import Sample
from review.datasets.import_loading import Loaded
from review.datasets.import_matching import Matcher
from review.datasets.import_request import SKIPPED, Fate, FileOutcome, ImportRequest, Status
from review.workflow.datasets import Dataset
from review.workflow.errors import Refused
from review.workflow.items import document_at
from review.workflow.revisions import ink_of
from review.workflow.sources import Replacement
from review.workflow.workspace import Actor
from storage import blobs, drafts, history, items
from storage.predictions import PREDICTED
from storage.records import Item
from storage.store import Transaction

_DRAFTED: Final = "it holds human work (a draft)"


class Step(NamedTuple):
    fate: Fate
    name: str
    known: Item | None
    loaded: Loaded
    detail: str = ""
    replacement: Replacement | None = None
    # The item's own elements, where they have to change to fit its new source.
    carried: Document | None = None

    @property
    def changes(self) -> bool:
        return self.fate in ("added", "annotated", "replaced")

    @property
    def sample(self) -> Sample:
        return self.loaded.sample

    @property
    def document(self) -> Document | None:
        return self.loaded.sample.document

    @property
    def revises(self) -> bool:
        return self.changes and (self.document or self.carried) is not None

    @property
    def brings_image(self) -> bool:
        return self.changes and (self.known is None or _new_image(self.known, self.loaded))

    @property
    def outcome(self) -> FileOutcome:
        status: Status = "identical" if self.fate == "unchanged" else "different"
        if self.known is None:
            status = "new" if self.fate == "added" else "unmatched"
        return FileOutcome(
            self.sample.name, self.name * (status != "unmatched"), status, self.fate, self.detail
        )


class Planner:
    def __init__(self, actor: Actor, request: ImportRequest, matcher: Matcher | None, report: Report) -> None:
        self._actor, self._request, self._matcher, self._report = actor, request, matcher, report
        self._into = folder_prefix(request.into)
        self._names: set[str] = set()

    def prepare(self, batch: list[Loaded]) -> None:
        """The slow part, which must not happen while others wait for a transaction."""
        if self._matcher and any(map(self._attaches, batch)):
            self._matcher.load()

    def plan(self, tx: Transaction, dataset: Dataset | None, batch: list[Loaded]) -> list[Step]:
        """Refuses the batch if the member lacks a role that it needs."""
        into = self._into
        names = [unicodedata.normalize("NFC", loaded.sample.name) for loaded in batch]
        known = items.named(tx, dataset.id, {*names, *(into + n for n in names)}) if dataset else {}
        steps = []
        for name, arriving in zip(names, batch, strict=True):
            if dataset and self._attaches(arriving):
                step = self._attached(tx, dataset, name, known, arriving)
            else:
                step = self._compared(tx, dataset, name, known.get(name), arriving)
                if into and step.fate != "unchanged":
                    step = self._compared(tx, dataset, into + name, known.get(into + name), arriving)
            steps.append(self._settled(tx, dataset, step))
            self._names.add(step.name)
        if any(step.brings_image for step in steps):
            self._actor.require(tx, "contributor")
        if any(step.revises for step in steps):
            self._actor.require(tx, "designer")
            if dataset and not self._actor.member(tx).may("designer", dataset.id):
                raise Refused("not-in-crew", dataset.name)
        return steps

    def _attaches(self, loaded: Loaded) -> bool:
        """Predictions never bring a source, though one may lie beside them."""
        return bool(self._request.model) or not loaded.sha256

    def _attached(
        self, tx: Transaction, dataset: Dataset, name: str, known: dict[str, Item], loaded: Loaded
    ) -> Step:
        sample, item = loaded.sample, known.get(self._into + name)
        # A file named chart.tif.txt tells the extension. Otherwise its reader may have made one up.
        tells = bool(suffix_of(name)) and stem_of(sample.where) == base_of(sample.name)
        guessed = bool(dataset.rules.placed_on) and not (tells or sample.width or not sample.where)
        if self._matcher and (item is None or guessed):
            alike = self._matcher.find(name, any_suffix=not tells)
            if len(alike) > 1 and sample.width:
                alike = self._matcher.find(name, any_suffix=False) or alike
            if len(alike) > 1:
                listed = " or ".join(sorted(one.name for one in alike)[:3])
                return Step("skipped", name, None, loaded, f"This could belong to {listed}")
            item = items.get(tx, alike[0].id) if alike else item
        if item is None:
            return Step("skipped", self._into + name, None, loaded)
        if item.name != self._into + name:
            # An export may have converted the image that lies beside these.
            loaded = Loaded(sample, "", b"")
            if not self._request.model:
                self._report.tally(f"{name} → {item.name}", "Matched to an item whose name is only alike.")
        loaded = _on_known_source(tx, dataset, item, loaded)
        return self._compared(tx, dataset, item.name, item, loaded)

    def _compared(
        self, tx: Transaction, dataset: Dataset | None, name: str, known: Item | None, loaded: Loaded
    ) -> Step:
        def step(fate: Fate, detail: str = "") -> Step:
            return Step(fate, name, known, loaded, detail)

        document, model = loaded.sample.document, self._request.model
        if known is None or dataset is None:
            return step("added" if loaded.sha256 else "skipped")
        if _new_image(known, loaded) or _other_resolution(known, loaded):
            return step("conflict", "another image" if dataset.rules.source == "image" else "other ink")
        if document is None:
            return step("unchanged")
        held = _held(tx, known) if model else ""
        if model and (held or not document.elements):
            return step("skipped", held or "no prediction is left for it")
        # Work done since an earlier import is no reason to complain about the same file, unless the
        # file is meant to replace that work.
        numbers = range(known.head, max(known.head - 1, 0) if self._request.replace or model else 0, -1)
        arriving = content(dataset.labels.current(document))
        if any(content(document_at(tx, dataset, known, number)) == arriving for number in numbers):
            return step("unchanged")
        if not model and (held := _held(tx, known)):
            return step("conflict", "a member's draft" if held == _DRAFTED else "other annotations")
        return step("annotated", "in place of an untouched prediction" if known.head else "")

    def _settled(self, tx: Transaction, dataset: Dataset | None, step: Step) -> Step:
        """Reports each sample that will not be imported."""
        sample, known = step.sample, step.known

        def refused(fate: Fate, detail: str, where: str, message: str) -> Step:
            self._report.error(where, message)
            return step._replace(fate=fate, detail=detail)

        where = sample.where or step.name
        if step.name in self._names:
            return refused("skipped", "named twice", where, f"The files name the item {step.name} twice.")
        if known is None or dataset is None:
            if step.fate == "added":
                return step
            if step.detail:
                advice = "Name its folder (--into)" if self._request.model else "Put its image beside it"
                return refused(
                    "skipped", "several items fit", where, f"{step.detail}. {advice}. Not imported."
                )
            missing = "" if self._request.model else f"The image {step.name} is missing. "
            message = f"{missing}No item is named like {step.name}; not imported."
            return refused("skipped", "no item has this name", where, message)
        size = (sample.width, sample.height)
        if step.fate == "skipped":
            self._report.warn(known.name, f"{SKIPPED} {step.detail}.")
        elif not step.loaded.sha256 and all(size) and size != (known.width, known.height):
            message = (
                f"The annotations are for an image of {size[0]} × {size[1]} pixels, and the dataset's "
                f"has {known.width} × {known.height}; not imported."
            )
            return refused("conflict", "for an image of another size", known.name, message)
        elif step.fate == "conflict":
            if problem := self._obstacle(known, step):
                return refused("conflict", step.detail, known.name, problem)
            return self._replacing(tx, dataset, known, step._replace(fate="replaced"))
        return step

    def _obstacle(self, known: Item, step: Step) -> str:
        if _other_resolution(known, step.loaded):
            return (
                f"The dataset has this page at another resolution, with {known.width} × {known.height} "
                f"pixels and not {step.sample.width} × {step.sample.height}; not imported. "
                "Choose the same resolution (--dpi), or add it under a folder (--into)."
            )
        if known.archived:
            return "This item is archived; restore it first. Not imported."
        if known.state == "generated":
            return "This item is generated, and takes no import. Add the file under a folder (--into)."
        if self._request.model:
            return f"The predictions are for {step.detail} than the dataset has by this name; not imported."
        advice = "Add it under a folder (--into), or replace it (--replace)."
        return (
            ""
            if self._request.replace
            else f"The dataset has this name with {step.detail}; not imported. {advice}"
        )

    def _replacing(self, tx: Transaction, dataset: Dataset, known: Item, step: Step) -> Step:
        request, sample = self._request, step.sample
        lost = ["loses its validation" if known.state == "validated" else "loses its approvals"]
        notes = [step.detail, *lost * bool(known.approvals)]
        if not step.brings_image:
            return step._replace(detail="; ".join(notes))
        before, after = (known.width, known.height), (sample.width, sample.height)
        is_image, carried = dataset.rules.source == "image", None
        change = Replacement(
            known.source, before, after, request.turn_degrees * is_image, request.scale and is_image
        )
        if is_image and before != after:
            notes[0] = "{} × {} → {} × {}".format(*before, *after)
        if step.document is None and (own := document_at(tx, dataset, known, known.head)).elements:
            moved = change.carry(own)
            carried = moved if moved != own else None
            ways = ["turned"] * bool(change.turn_degrees) + ["scaled"] * (
                change.scaled and change.turned_size != after
            )
            notes.append(f"elements {' and '.join(ways) or 'carried over as they are'}")
            if is_image and not change.scaled and change.turned_size != after:
                message = "The new image has another size, and the elements were not scaled (--scale)."
                self._report.tally(known.name, message)
            elif is_image and _stretch(change) > 1.05:
                message = "The new image has other proportions, so the elements were stretched. Is it turned?"
                self._report.tally(known.name, message)
        if (known.head and not step.document) or drafts.any_on(tx, known.id):
            self._report.tally(known.name, "There is work that was drawn on the earlier source. Check it.")
        return step._replace(detail="; ".join(notes), replacement=change, carried=carried)


def content(document: Document) -> Document:
    """The document with ids that depend only on order, since most formats keep none."""
    ids = {element.id: str(at) for at, element in enumerate(document.elements)}
    return Document(tuple(renamed(e, ids) for e in document.elements), document.answer, document.properties)


def folder_prefix(into: str) -> str:
    parts = [
        part
        for part in unicodedata.normalize("NFC", into).replace("\\", "/").split("/")
        if part not in ("", ".")
    ]
    if ".." in parts or not all(part.isprintable() for part in parts):
        raise InputError("The folder must be a plain relative name, such as batch-2.", into)
    return "".join(f"{part}/" for part in parts)


def _held(tx: Transaction, item: Item) -> str:
    """Why annotations cannot simply be put on it; empty if it has at most predictions that nobody touched."""
    if item.archived or item.state == "generated":
        return f"it is {'archived' if item.archived else 'generated'}"
    if item.state != "open":
        return f"it holds human work ({item.state.replace('-', ' ')})"
    if item.head and any(r.origin != PREDICTED for r in history.of_items(tx, [item.id])[item.id].revisions):
        return "it holds human work (not submitted)"
    return _DRAFTED if drafts.any_on(tx, item.id) else ""


def _stretch(change: Replacement) -> float:
    across, down = (change.after[at] / change.turned_size[at] for at in (0, 1))
    return max(across / down, down / across)


def _on_known_source(tx: Transaction, dataset: Dataset, known: Item, loaded: Loaded) -> Loaded:
    """Annotations that came without their source get their geometry from the dataset's."""
    document, place = loaded.sample.document, dataset.rules.placed_on
    if not (document and place) or loaded.sha256:
        return loaded
    ink = ink_of(dataset, known, partial(blobs.get, tx))
    setting = Setting.of(known.width, known.height, dataset.labels, ink)
    return loaded._replace(sample=replace(loaded.sample, document=place(document, setting)))


def _other_resolution(known: Item, loaded: Loaded) -> bool:
    """Never replaced: revisions know their source by its hash, which would not tell of the change."""
    resized = (loaded.sample.width, loaded.sample.height) != (known.width, known.height)
    return resized and loaded.sha256 == known.source and vector_kind(loaded.data) == "PDF"


def _new_image(known: Item, loaded: Loaded) -> bool:
    return bool(loaded.sha256) and loaded.sha256 != known.source
