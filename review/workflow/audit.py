"""Recomputes every state from history, and looks for what the guards should have refused."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace

from annotators.core.errors import InputError
from annotators.core.report import Report
from review.workflow import datasets
from review.workflow.datasets import Dataset
from review.workflow.items import document_at, read_document
from review.workflow.standing import standing_of
from review.workflow.workspace import Workspace
from storage import attempts, blobs, guards, history, items, members, releases
from storage import datasets as stored_datasets
from storage.attempts import Serving
from storage.history import History
from storage.records import Item, folded
from storage.store import Transaction


def audit(workspace: Workspace, report: Report) -> int:
    """Each fault is an error in the report. Returns the number of items checked."""
    # It brings the exporters along, which a launch does not need.
    from review.datasets import releases_audit

    checked = 0
    with workspace.store.reading() as tx:
        for name in guards.damaged(tx):
            report.error(
                workspace.path.name if workspace.path else workspace.title,
                f"The database's guard “{name}” is missing or was altered.",
            )
        names = members.names(tx)
        digests, events = blobs.all_digests(tx), history.workspace_events(tx)
        for row in stored_datasets.all_datasets(tx):
            dataset = datasets.load(tx, row.id)
            quorums = [e.detail for e in events if e.dataset_id == row.id and e.kind in ("create", "quorum")]
            if quorums[-1:] != [str(dataset.quorum)]:
                report.error(dataset.name, f"Its quorum is {dataset.quorum}, which is not the one on record.")
            made = releases.of_dataset(tx, row.id)
            for fault in releases_audit.size_faults(tx, made):
                report.error(dataset.name, fault)
            total = sum(sum(items.counts(tx, row.id, archived=flag).values()) for flag in (False, True))
            report.progress.begin(f"Checking {dataset.name}", total)
            for batch in items.batches(tx, dataset.id):
                recorded = history.of_items(tx, [item.id for item in batch])
                served = defaultdict[int, list[Serving]](list)
                for one in attempts.servings(tx, list(recorded)):
                    served[one.item_id].append(one)
                misstated = releases_audit.record_faults(tx, made, recorded, names)
                for item in batch:
                    for fault in (
                        *_state_faults(item, recorded[item.id], digests),
                        *_revision_faults(recorded[item.id], quorums),
                        *_authorship_faults(recorded[item.id], names),
                        *_blind_faults(tx, dataset, recorded[item.id], served[item.id], names),
                        *_voiding_faults(recorded[item.id], names),
                        *releases_audit.recipe_faults(tx, recorded[item.id], names),
                        *misstated.get(item.id, ()),
                        *_unreadable(tx, dataset, item, recorded[item.id]),
                    ):
                        report.error(f"{dataset.name}/{item.name}", fault)
                    checked += 1
                    report.progress.step()
        report.progress.begin("Checking images", len(digests))
        for sha256, data in blobs.every(tx):
            if blobs.digest(data) != sha256:
                report.error(f"image {sha256[:12]}", "Its bytes no longer match their checksum.")
            report.progress.step()
    return checked


def _state_faults(item: Item, recorded: History, digests: Container[str]) -> Iterator[str]:
    standing = standing_of(recorded)
    for what in ("state", "head", "round", "quorum", "approvals"):
        stored, computed = getattr(item, what), getattr(standing, what)
        if stored != computed:
            yield f"Its {what} is stored as {stored}, but its history gives {computed}."
    if item.source not in digests:
        yield "Its image is missing."
    if standing.state in ("in-review", "validated") and recorded.revisions[-1].source != item.source:
        yield "Its image is not the one that the current revision was drawn on."


def _revision_faults(recorded: History, quorums: Container[str]) -> Iterator[str]:
    if any(revision.number != at for at, revision in enumerate(recorded.revisions, start=1)):
        yield "A revision is missing from its history."
    for revision in recorded.revisions:
        if str(revision.quorum) not in quorums:
            yield f"Revision {revision.number} has a quorum of {revision.quorum}, which was never on record."
    if recorded.recipe and (len(recorded.revisions) != 1 or recorded.revisions[0].submitted):
        yield "It has a recipe, but more than a generated revision."
    for revision in recorded.revisions[:-1]:
        until_then = [one for one in recorded.reopenings if one.revision <= revision.number]
        if standing_of(replace(recorded, revisions=[revision], reopenings=until_then)).state == "validated":
            yield f"Revision {revision.number} was validated, and was replaced without being reopened."


def _authorship_faults(recorded: History, names: Mapping[int, str]) -> Iterator[str]:
    revisions = {revision.number: revision for revision in recorded.revisions}
    author_since = {author.member_id: author.revision for author in recorded.authors}
    if named := set(map(folded, recorded.outside_authors)):
        for member_id, name in names.items():
            if folded(name) in named and member_id not in author_since:
                yield f"An import named {name} as an author, but they are not listed as one."
    for revision in recorded.revisions:
        if author_since.get(revision.author_id, revision.number + 1) > revision.number:
            who = names.get(revision.author_id)
            yield f"{who} wrote revision {revision.number} but is not listed as its author."
            author_since[revision.author_id] = revision.number

    last_word: dict[tuple[int, int, int], str] = {}
    for verdict in recorded.verdicts:
        who = names.get(verdict.validator_id)
        if author_since.get(verdict.validator_id, verdict.revision + 1) <= verdict.revision:
            yield f"{who} gave a verdict on revision {verdict.revision}, of which they are an author."
        if verdict.revision not in revisions or not revisions[verdict.revision].submitted:
            yield f"{who} gave a verdict on revision {verdict.revision}, which was never submitted."
        if verdict.decision == "reject" and not verdict.reason.strip():
            yield f"{who} rejected revision {verdict.revision} without a reason."
        key = (verdict.revision, verdict.round, verdict.validator_id)
        if last_word.get(key, "withdraw") == verdict.decision:
            yield f"{who}'s verdict on revision {verdict.revision} is recorded twice."
        last_word[key] = verdict.decision


def _voiding_faults(recorded: History, names: Mapping[int, str]) -> Iterator[str]:
    by_id = {verdict.id: verdict for verdict in recorded.verdicts}
    for voiding in recorded.voidings:
        void = by_id.get(voiding.verdict_id)
        if void is None or void.decision != "approve":
            yield f"{names.get(voiding.member_id)} set aside something that is no approval of it."
        elif any(
            (v.validator_id, v.revision, v.round) == (void.validator_id, void.revision, void.round)
            and v.id > void.id
            for v in recorded.verdicts
        ):
            who = names.get(void.validator_id)
            yield f"{who} judged revision {void.revision} again after their approval was set aside."


def _blind_faults(
    tx: Transaction, dataset: Dataset, recorded: History, served: Iterable[Serving], names: Mapping[int, str]
) -> Iterator[str]:
    author_since = {author.member_id: author.revision for author in recorded.authors}
    drew_again = set()
    for one in (one for one in served if one.abandoned is False):
        who = names.get(one.member_id)
        if one.kind == "duplicate":
            drew_again.add(one.member_id)
            if one.member_id not in author_since:
                yield f"{who} drew a blind duplicate but is not listed as an author."
        try:
            read_document(dataset, attempts.document(tx, one.item_id, one.member_id), "")
        except InputError as error:
            yield f"{who}'s blind attempt: {error.message}"
    for author in recorded.authors:
        if author.cause == "duplicate" and author.member_id not in drew_again:
            yield f"{names.get(author.member_id)} is an author by a blind duplicate that is not on record."


def _unreadable(tx: Transaction, dataset: Dataset, item: Item, recorded: History) -> Iterator[str]:
    for revision in recorded.revisions:
        try:
            document_at(tx, dataset, item, revision.number)
        except InputError as error:
            yield f"Revision {revision.number}: {error.message}"
