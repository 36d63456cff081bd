"""Reopens the validated items of a list, for rework or a second look, after saying what that would do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final

from annotators.core.report import Report
from review.workflow import datasets, verdicts
from review.workflow.batches import Batch
from review.workflow.errors import Refused
from review.workflow.members import is_alone
from review.workflow.workspace import Actor, clean_text
from storage import history, listing, members, releases
from storage.listing import Filter
from storage.records import Item, State
from storage.store import Transaction

# Others wait while a transaction holds these, and Cancel waits for its end.
_AT_ONCE: Final = 100
_READ_AT_ONCE: Final = 500


@dataclass(frozen=True, slots=True)
class Plan:
    second_look: bool
    # As they were when the plan was made. One that has changed since is refused.
    items: tuple[Item, ...]
    # How many listed items are not validated, by state.
    passed_over: dict[State, int]
    # Names of those that too few members could then judge.
    stuck: tuple[str, ...]
    # The releases that are not withdrawn, with how many of these revisions each holds.
    releases: dict[str, int]

    @property
    def approvals(self) -> int:
        return sum(item.approvals for item in self.items)


def plan(actor: Actor, chosen: Filter, report: Report, *, second_look: bool = False) -> Plan:
    report.progress.begin("Looking")
    with actor.reading() as tx:
        dataset, me = datasets.load(tx, chosen.dataset_id), actor.member(tx)
        if not me.active or me.roles.isdisjoint(("admin", "designer", "validator")):
            raise Refused("not-reopener", me.name)
        if not ("admin" in me.roles or me.may("designer", dataset.id) or me.may("validator", dataset.id)):
            raise Refused("not-in-crew", dataset.name)
        if dataset.archived or chosen.archived:
            raise Refused("archived", dataset.name)
        states = listing.counts(tx, chosen)
        if not states.pop("validated", 0):
            return Plan(second_look, (), states, (), {})
        validated = replace(chosen, state="validated")
        found = listing.everything(tx, validated)
        report.progress.check()
        # A second look keeps the revision, and so its quorum. Rework is submitted under the dataset's.
        quorum = None if second_look else dataset.quorum
        stuck = [] if is_alone(members.all_members(tx)) else listing.stuck_if_reopened(tx, validated, quorum)
        return Plan(second_look, tuple(found), states, tuple(stuck), _released(tx, dataset.id, found, report))


def carry_out(actor: Actor, planned: Plan, reason: str, report: Report, batch: Batch | None = None) -> Batch:
    """What was done stands if it is cancelled, and a `batch` that was handed in then says what that is."""
    batch, reason = Batch() if batch is None else batch, clean_text(reason)
    if not reason:
        raise Refused("no-reason")
    report.progress.begin("Reopening", len(planned.items))
    for start in range(0, len(planned.items), _AT_ONCE):
        report.progress.check()
        some = planned.items[start : start + _AT_ONCE]
        try:
            _reopen_all(actor, some, reason, planned.second_look)
            batch.done += [item.name for item in some]
        except Refused:
            for item in some:
                try:
                    verdicts.reopen(actor, item, reason, second_look=planned.second_look)
                    batch.done.append(item.name)
                except Refused as refusal:
                    batch.refused.append(refusal)
                    report.error(refusal.where, refusal.message)
        report.progress.done += len(some)
    return batch


def _reopen_all(actor: Actor, some: Sequence[Item], reason: str, second_look: bool) -> None:
    kind: Final = "second-look" if second_look else "rework"
    with actor.writing() as tx:
        # In the order of their ids, as every batch takes its locks.
        for item in sorted(some, key=lambda one: one.id):
            history.add_reopening(tx, item.id, item.head, item.round + 1, actor.member_id, kind, reason)


def _released(tx: Transaction, dataset_id: int, found: Sequence[Item], report: Report) -> dict[str, int]:
    withdrawn = {one.release_id for one in releases.withdrawals(tx, dataset_id)}
    names = {one.id: one.name for one in releases.of_dataset(tx, dataset_id) if one.id not in withdrawn}
    held = Counter[int]()
    for start in range(0, len(found) if names else 0, _READ_AT_ONCE):
        report.progress.check()
        heads = {item.id: item.head for item in found[start : start + _READ_AT_ONCE]}
        held.update(of for of, row in releases.holding(tx, heads) if row.revision == heads[row.item_id])
    return {name: held[release_id] for release_id, name in sorted(names.items()) if held[release_id]}
