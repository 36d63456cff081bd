"""Giving items to a member. Work that others had begun passes on as a revision in their own name."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import Final

from annotators.core.errors import InputError
from review.workflow import datasets, revisions
from review.workflow.errors import Refused
from review.workflow.items import document_at
from review.workflow.workspace import Actor
from storage import blobs, drafts, history, items, members, procedures
from storage.store import Transaction

# Small transactions, so that work can go on beside a large assignment.
_BATCH: Final = 500


def assign(actor: Actor, item_ids: Collection[int], member_id: int | None) -> int:
    """Without a member, the items are anyone's again. Returns how many changed hands."""
    # Always in one order, or two admins could each wait for the other.
    ordered, changed = sorted(set(item_ids)), 0
    for start in range(0, len(ordered) or 1, _BATCH):
        batch = ordered[start : start + _BATCH]
        with actor.writing() as tx:
            actor.require(tx, "admin")
            _check_assignee(tx, member_id, items.get(tx, batch[0]).dataset_id if batch else 0)
            changed += sum(holder != member_id for holder in items.assignees(tx, batch))
            procedures.ASSIGN.run(tx, actor.member_id, *({"item": one, "member": member_id} for one in batch))
            begun = drafts.begun_on(tx, batch)
            hand_over(tx, actor, [(item_id, other) for item_id, other in begun if other != member_id])
    return changed


def hand_over(tx: Transaction, actor: Actor, begun: list[tuple[int, int]]) -> None:
    """`begun` pairs items with members. A draft that cannot become the next revision stays theirs."""
    for item_id, member_id in begun:
        before = items.get(tx, item_id)
        procedures.HAND_OVER.run(tx, actor.member_id, {"item": item_id, "member": member_id})
        item = items.get(tx, item_id)
        if item.head != before.head and _is_handed_over(tx, item_id):
            dataset = datasets.load(tx, item.dataset_id)
            # A damaged draft must not stand in the way. `audit` will name it.
            with suppress(InputError):
                document = document_at(tx, dataset, item, item.head)
                findings = revisions.check(dataset, item, document, partial(blobs.get, tx))
                rows = revisions.summary(document, findings)
                history.add_summary(tx, item.id, item.head, rows)


def _is_handed_over(tx: Transaction, item_id: int) -> bool:
    """Otherwise someone submitted at the same moment."""
    return history.of_items(tx, [item_id])[item_id].revisions[-1].origin == "handed-over"


def _check_assignee(tx: Transaction, member_id: int | None, dataset_id: int) -> None:
    if member_id is None:
        return
    member = next((one for one in members.all_members(tx) if one.id == member_id), None)
    if member is None:
        raise InputError("There is no such member.")
    if not member.active:
        raise Refused("inactive", member.name)
    if member.roles.isdisjoint(("designer", "validator")):
        raise InputError("Items can be assigned only to a designer or a validator.", member.name)
    if not (member.may("designer", dataset_id) or member.may("validator", dataset_id)):
        message = "This dataset names its own designers and validators, and this member is not among them."
        raise Refused("not-in-crew", member.name, message)
