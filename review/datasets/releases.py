"""A release: a dataset's validated revisions with its labels, guideline, licence and splits, frozen."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import msgspec

from annotators.core.domain import Domain
from annotators.core.errors import InputError
from annotators.core.labels import LabelSet
from annotators.core.report import Report, counts_text
from annotators.core.samples import Sample, Source
from annotators.domains import domain_named
from review.datasets import splits
from review.datasets.releases_choosing import Plan, Record, choose, frozen
from review.workflow import datasets
from review.workflow.errors import Refused
from review.workflow.recipes import Recipe
from review.workflow.workspace import Actor, Workspace, clean_name, clean_text
from storage import blobs, bulk, history, members, releases
from storage import datasets as stored_datasets
from storage.records import DatasetRow, folded
from storage.releases import ReleaseRow
from storage.store import Transaction


@dataclass(frozen=True, slots=True)
class Withdrawal:
    member: str
    time: datetime
    reason: str


@dataclass(frozen=True, slots=True)
class Release:
    id: int
    name: str
    dataset_id: int
    dataset: str
    domain: str
    maker: str
    time: datetime
    notes: str
    licence: str
    labels: LabelSet
    guideline: str
    label_set_version: int
    guideline_version: int
    size: int
    # How many items each split has; "" stands for none.
    splits: Mapping[str, int]
    supersedes: str | None
    # The last four are all that can change.
    superseded_by: str | None
    withdrawal: Withdrawal | None
    # How many of its items have lost their image to a purge.
    purged: int
    # How many of its items carry an approval that has since been set aside.
    set_aside: int = 0

    @property
    def rules(self) -> Domain:
        return domain_named(self.domain)

    @property
    def state(self) -> str:
        return "withdrawn" if self.withdrawal else "superseded" if self.superseded_by else "current"


@dataclass(frozen=True, slots=True)
class Entry:
    # It has no source if its image was purged.
    sample: Sample
    # One of splits.SPLITS, or "".
    split: str
    revision: int
    # ISO 8601, UTC.
    submitted: str
    validated: str
    purged: bool
    # Of the source file; "" if it was purged.
    sha256: str
    # Those that it was validated under; 0 where the release does not say.
    label_set_version: int = 0
    guideline_version: int = 0
    recipe: Recipe | None = None


@dataclass(frozen=True, slots=True)
class Changes:
    """Item names. An item has changed if it is at another revision, or has been given a split."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()


def preview(
    workspace: Workspace, dataset: DatasetRow, report: Report, *, last_validated: bool = False
) -> Plan:
    with workspace.store.reading() as tx:
        return choose(tx, dataset.id, last_validated, report)


def create(
    actor: Actor,
    dataset: DatasetRow,
    name: str,
    report: Report,
    *,
    notes: str = "",
    supersedes: str | None = None,
    last_validated: bool = False,
) -> Release:
    """With `last_validated`, an item under repair goes in as it was last validated."""
    return create_with_plan(
        actor, dataset, name, report, notes=notes, supersedes=supersedes, last_validated=last_validated
    )[0]


def create_with_plan(
    actor: Actor,
    dataset: DatasetRow,
    name: str,
    report: Report,
    *,
    notes: str = "",
    supersedes: str | None = None,
    last_validated: bool = False,
) -> tuple[Release, Plan]:
    """Also says what was taken and what was left out."""
    name = clean_name(name, "A release")
    with actor.writing(name) as tx:
        _require_releaser(actor, tx)
        now = datasets.load_to_change(tx, dataset.id)
        if now.archived:
            raise Refused("archived", now.name)
        earlier = releases.of_dataset(tx, now.id)
        if any(folded(one.name) == folded(name) for one in earlier):
            raise InputError("There is a release of this name, and it never changes. Choose another.", name)
        old = None if supersedes is None else _find(earlier, now, supersedes)
        if old and (heir := next((one for one in earlier if one.supersedes == old.id), None)):
            raise InputError(f"“{heir.name}” supersedes it already. Supersede that one.", old.name)
        bulk.expect_many_rows(tx)
        plan = choose(tx, now.id, last_validated, report)
        if not plan.picks:
            why = counts_text(plan.reasons) or "no items"
            also = ", or take the last validated revisions (--last-validated)" if plan.under_repair else ""
            raise InputError(f"There is nothing to release ({why}). Validate some items{also}.", now.name)
        made = releases.insert(
            tx,
            dataset_id=now.id,
            name=name,
            member_id=actor.member_id,
            label_set_version=now.label_set_version,
            guideline_version=now.guideline_version,
            licence=now.licence,
            notes=clean_text(notes),
            supersedes=old.id if old else None,
            size=len(plan.picks),
        )
        report.progress.begin("Freezing items", len(plan.picks))
        for rows in frozen(tx, plan.picks):
            releases.add_items(tx, made, rows)
            report.progress.done += len(rows)
            report.progress.check()
        return _all_of(tx, now, made)[0], plan


def withdraw(actor: Actor, release: Release, reason: str) -> None:
    """It stays as it is and can be exported, marked as withdrawn. This cannot be undone."""
    if not clean_text(reason):
        raise Refused("no-reason", release.name)
    with actor.writing(release.name) as tx:
        _require_releaser(actor, tx)
        if any(one.release_id == release.id for one in releases.withdrawals(tx, release.dataset_id)):
            raise InputError("This release is withdrawn already.", release.name)
        releases.withdraw(tx, release.dataset_id, release.id, actor.member_id, clean_text(reason))


def all_of(workspace: Workspace, dataset: DatasetRow) -> list[Release]:
    """Oldest first."""
    with workspace.store.reading() as tx:
        return _all_of(tx, dataset)


def named(workspace: Workspace, dataset: DatasetRow, name: str) -> Release:
    with workspace.store.reading() as tx:
        return _all_of(tx, dataset, _find(releases.of_dataset(tx, dataset.id), dataset, name).id)[0]


@contextmanager
def opened(workspace: Workspace, release: Release) -> Iterator[Iterable[Entry]]:
    """The entries stream in the release's order, and can be gone through more than once."""
    with workspace.store.reading() as tx:
        _row_of(tx, release)
        yield _Entries(workspace, tx, release)


def changes(workspace: Workspace, release: Release) -> Changes | None:
    """Against the release that it supersedes, if any."""
    with workspace.store.reading() as tx:
        if (old := _row_of(tx, release).supersedes) is None:
            return None
        before, after = releases.listing(tx, old), releases.listing(tx, release.id)
    return Changes(
        added=tuple(name for name in after if name not in before),
        removed=tuple(name for name in before if name not in after),
        changed=tuple(name for name, now in after.items() if before.get(name, now) != now),
    )


@dataclass(frozen=True)
class _Entries:
    workspace: Workspace
    tx: Transaction
    release: Release

    def __iter__(self) -> Iterator[Entry]:
        release, codec, records = self.release, self.release.rules.codec, msgspec.json.Decoder(Record)
        for row, name, stored in releases.entries(self.tx, release.id, release.size):
            try:
                document = release.labels.current(codec.decode(history.unpack(stored)))
                record = records.decode(row.provenance)
            except InputError as error:
                raise InputError(error.message, name) from error
            except msgspec.DecodeError as error:
                raise InputError(f"Its record in the release is damaged ({error}).", name) from error
            purged = row.source == blobs.PURGED
            source = None if purged else Source(partial(self.workspace.source_bytes, row.source), row.page)
            sample = Sample(
                name, row.width, row.height, document, source, record.provenance, tags=record.tags
            )
            yield Entry(
                *(sample, row.split, row.revision, record.submitted, record.validated),
                *(purged, "" if purged else row.source),
                label_set_version=record.label_set_version,
                guideline_version=record.guideline_version,
                recipe=record.recipe,
            )


def _require_releaser(actor: Actor, tx: Transaction) -> None:
    member = actor.member(tx)
    if not member.active or member.roles.isdisjoint(("admin", "contributor")):
        raise Refused("not-releaser", member.name)


def _find(rows: list[ReleaseRow], dataset: DatasetRow, name: str) -> ReleaseRow:
    for row in rows:
        if folded(row.name) == folded(name.strip()):
            return row
    known = f"Its releases are: {', '.join(row.name for row in rows)}." if rows else "It has none yet."
    raise InputError(f"There is no release “{name}” of “{dataset.name}”. {known}")


def _row_of(tx: Transaction, release: Release) -> ReleaseRow:
    for row in releases.of_dataset(tx, release.dataset_id):
        # SQLite gives a purged release's id to the next one.
        if (row.id, row.name, row.created_at) == (release.id, release.name, release.time):
            return row
    raise InputError("This release was purged with its dataset.", release.name)


def _all_of(tx: Transaction, dataset: DatasetRow, only: int | None = None) -> list[Release]:
    rows = releases.of_dataset(tx, dataset.id)
    withdrawn = {one.release_id: one for one in releases.withdrawals(tx, dataset.id)}
    people = members.names(tx)
    names: dict[int | None, str] = {row.id: row.name for row in rows}
    heirs = {row.supersedes: row.name for row in reversed(rows)}

    def completed(row: ReleaseRow) -> Release:
        sizes, purged = releases.split_sizes(tx, row.id)
        gone = withdrawn.get(row.id)
        labels = stored_datasets.body(tx, "label_set", dataset.id, row.label_set_version)
        return Release(
            *(row.id, row.name, dataset.id, dataset.name, dataset.domain, people[row.member_id]),
            time=row.created_at,
            notes=row.notes,
            licence=row.licence,
            labels=msgspec.json.decode(labels, type=LabelSet),
            guideline=stored_datasets.body(tx, "guideline", dataset.id, row.guideline_version),
            label_set_version=row.label_set_version,
            guideline_version=row.guideline_version,
            size=row.size,
            splits=splits.in_order(sizes),
            supersedes=names.get(row.supersedes),
            superseded_by=heirs.get(row.id),
            withdrawal=Withdrawal(people[gone.member_id], gone.created_at, gone.reason) if gone else None,
            purged=purged,
            set_aside=_set_aside(tx, row.id),
        )

    return [completed(row) for row in rows if only in (None, row.id)]


class _SetAside(msgspec.Struct):
    set_aside: frozenset[int] = frozenset()


def _set_aside(tx: Transaction, release_id: int) -> int:
    """Those that were void when it was made never counted in it."""
    decode, rows = msgspec.json.Decoder(_SetAside).decode, releases.voided(tx, release_id)
    return len(
        {item_id for item_id, verdict_id, record in rows if verdict_id not in decode(record).set_aside}
    )
