"""Takes a dataset out of a workspace: validated and generated truth only, unless more is asked for."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final, NamedTuple

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.formats import WriteOptions
from annotators.core.report import Report, counts_text
from annotators.core.samples import Collection, Provenance, Sample, Source, VerdictNote
from review.datasets.files import write_collection
from review.workflow import datasets, filters, guidelines, recipes, tags
from review.workflow.datasets import Dataset
from review.workflow.filters import EVERYTHING, Criteria
from review.workflow.items import document_at, read_document
from review.workflow.standing import standing_of
from review.workflow.workspace import Workspace
from storage import attempts, blobs, drafts, history, items, listing, members
from storage import recipes as stored_recipes
from storage.history import History
from storage.records import Draft, Item
from storage.store import Transaction

UNUSABLE: Final = "marked unusable"
_FINISHED: Final = ("validated", "generated")
_MOST_TRIED: Final = 500
NOT_VALIDATED: Final = {
    "open": "not submitted",
    "in-review": "still in review",
    "returned": "returned for rework",
}


@dataclass(frozen=True, slots=True)
class Selection:
    dataset_id: int
    include_unvalidated: bool = False
    # Whose drafts count as unvalidated work.
    member_id: int | None = None
    # Items that do not meet these are no part of the export, and so are not listed as left out.
    criteria: Criteria = EVERYTHING


@dataclass
class Contents:
    validated: int = 0
    unvalidated: int = 0
    # Item names, each with the reason.
    left_out: list[tuple[str, str]] = field(default_factory=list)
    generated: int = 0

    @property
    def size(self) -> int:
        return self.validated + self.generated + self.unvalidated

    @property
    def reasons(self) -> Counter[str]:
        return Counter(reason for _, reason in self.left_out)


class _Choice(NamedTuple):
    item: Item
    recorded: History
    draft: Draft | None
    tags: tuple[tuple[str, str], ...]
    # Why it is left out; empty if it is not.
    reason: str


def preview(
    workspace: Workspace, selection: Selection, format_key: str, options: WriteOptions, report: Report
) -> Contents:
    """What would go out. A trial run without images puts what the format would lose into the report."""
    with snapshot(workspace, selection, report) as (collection, contents), TemporaryDirectory() as scratch:
        if contents.size > _MOST_TRIED:
            report.warn("", f"What the format loses was tried on the first {_MOST_TRIED:,} items only.")
        if contents.size:
            # The notes name items and their shapes, so they leave out what the member is drawing blind.
            with workspace.store.reading() as tx:
                served = attempts.pending(tx, selection.dataset_id, selection.member_id or 0)
            hidden = {one.name for one in served}
            tried = list(islice((one for one in collection.samples if one.name not in hidden), _MOST_TRIED))
            trial = replace(collection, samples=tried, size=len(tried))
            if tried:
                write_collection(trial, Path(scratch), format_key, replace(options, images=False), report)
        return contents


def export(
    workspace: Workspace,
    selection: Selection,
    out: Path,
    format_key: str,
    options: WriteOptions,
    report: Report,
) -> Contents:
    with snapshot(workspace, selection, report) as (collection, contents):
        if not contents.size:
            why = counts_text(contents.reasons) or "no items"
            advice = "" if selection.include_unvalidated else " Validate some, or include unvalidated work."
            if selection.criteria and not contents.left_out:
                why, advice = f"no items {selection.criteria.words}", ""
            raise InputError(f"There is nothing to export ({why}).{advice}", collection.name)
        write_collection(collection, out, format_key, options, report, contents.left_out)
        return contents


@contextmanager
def snapshot(
    workspace: Workspace, selection: Selection, report: Report
) -> Iterator[tuple[Collection, Contents]]:
    """The dataset at one moment, whatever others do while it is being read."""
    wanted = _filter(workspace, selection)
    with workspace.store.reading() as tx:
        dataset = datasets.load(tx, selection.dataset_id)
        among = None if wanted is None else frozenset(listing.ids(tx, wanted))
        samples = _Samples(workspace, tx, dataset, selection, among)
        contents, labels = Contents(), dataset.labels
        report.progress.begin(
            "Choosing items", sum(items.counts(tx, dataset.id).values()) if among is None else len(among)
        )
        for choice in samples.choices():
            report.progress.step()
            if choice.reason:
                contents.left_out.append((choice.item.name, choice.reason))
            elif choice.item.state == "validated":
                contents.validated += 1
            elif choice.item.state == "generated":
                contents.generated += 1
            else:
                contents.unvalidated += 1
                if choice.draft:
                    labels = labels.covering(samples.document(choice).elements)
        yield (
            Collection(
                dataset.domain,
                samples,
                labels,
                dataset.name,
                dataset.guideline,
                dataset.licence,
                contents.size,
                guidelines.pictures(tx, dataset.id, dataset.guideline),
            ),
            contents,
        )


def _filter(workspace: Workspace, selection: Selection) -> listing.Filter | None:
    if not selection.criteria:
        return None
    dataset = workspace.store.at_once(lambda tx: datasets.load(tx, selection.dataset_id))
    chosen = filters.resolved(workspace, dataset, selection.criteria, selection.member_id or 0)
    return replace(chosen, masked=False)


class _Samples:
    def __init__(
        self,
        workspace: Workspace,
        tx: Transaction,
        dataset: Dataset,
        selection: Selection,
        among: frozenset[int] | None,
    ) -> None:
        self._among = among
        self._workspace, self._tx, self._dataset, self._selection = workspace, tx, dataset, selection
        self._overturned = stored_recipes.overturned(tx, dataset.id)
        self._names = members.names(tx)

    def __iter__(self) -> Iterator[Sample]:
        for choice in self.choices():
            if not choice.reason:
                item = choice.item
                source = Source(partial(self._workspace.source_bytes, item.source), item.page)
                provenance = _provenance(choice, self._selection.member_id, self._names)
                size = (item.width, item.height)
                yield Sample(item.name, *size, self.document(choice), source, provenance, tags=choice.tags)

    def choices(self) -> Iterator[_Choice]:
        member_id = self._selection.member_id if self._selection.include_unvalidated else None
        for whole in items.batches(self._tx, self._dataset.id):
            batch = [item for item in whole if self._among is None or item.id in self._among]
            ids = [item.id for item in batch]
            if not ids:
                continue
            recorded, tagged = history.of_items(self._tx, ids), tags.of_items(self._tx, ids)
            own = drafts.of_member(self._tx, member_id, ids) if member_id else []
            current = {draft.item_id: draft for draft in own if not draft.set_aside}
            for served in attempts.servings(self._tx, list(current)) if current else ():
                if served.member_id == member_id and current[served.item_id].base == 0:
                    # Blind work is no version of the item.
                    del current[served.item_id]
            for item in batch:
                # A leftover draft never takes the place of validated work.
                draft = None if item.state in _FINISHED else current.get(item.id)
                choice = _Choice(item, recorded[item.id], draft, tagged.get(item.id, ()), "")
                yield choice._replace(reason=self._reason(choice))

    def document(self, choice: _Choice) -> Document:
        if choice.draft:
            return read_document(self._dataset, choice.draft.document, choice.item.name)
        return document_at(self._tx, self._dataset, choice.item, choice.item.head)

    def _reason(self, choice: _Choice) -> str:
        item = choice.item
        if item.source == blobs.PURGED:
            return "image purged"
        if item.archived:
            return "archived"
        if item.id in self._overturned and not self._selection.include_unvalidated:
            return "copied from work that is no longer validated"
        if item.state not in _FINISHED and not self._selection.include_unvalidated:
            return NOT_VALIDATED[item.state]
        if choice.draft:
            document = self.document(choice)
            blank, answer = document.is_blank, str(document.answer)
        else:
            blank, answer = not item.head, choice.recorded.revisions[-1].answer if item.head else ""
        return "not annotated yet" if blank else UNUSABLE if answer == "unusable" else ""


def _provenance(choice: _Choice, member_id: int | None, names: Mapping[int, str]) -> Provenance:
    item, recorded, draft, *_ = choice
    if item.state == "generated" and recorded.recipe:
        return recipes.provenance(recipes.read(recorded.recipe))
    author_ids = [author.member_id for author in sorted(recorded.authors, key=lambda author: author.revision)]
    if draft and member_id:
        author_ids += [member_id, *sorted(draft.borrowed)]
    authors = tuple(dict.fromkeys([*(names[one] for one in author_ids), *recorded.outside_authors]))
    standing = () if draft else standing_of(recorded).verdicts
    verdicts = tuple(
        VerdictNote(
            names[v.validator_id],
            v.decision,
            v.revision,
            f"{v.created_at:%Y-%m-%dT%H:%M:%SZ}",
            v.reason,
            v in standing,
        )
        for v in recorded.verdicts
    )
    return Provenance("draft" if draft else item.state, item.head, item.quorum, authors, verdicts)
