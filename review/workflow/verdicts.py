"""Judging and reopening. Each names the item as the member saw it, and the database decides."""

from review.workflow.errors import Refused
from review.workflow.workspace import Actor, clean_text
from storage import history, items
from storage.records import Decision, Item
from storage.store import Transaction


def approve(actor: Actor, seen: Item) -> Item:
    return _judge(actor, seen, "approve", "")


def reject(actor: Actor, seen: Item, reason: str) -> Item:
    return _judge(actor, seen, "reject", reason)


def withdraw(actor: Actor, seen: Item) -> Item:
    return _judge(actor, seen, "withdraw", "")


def reopen(actor: Actor, seen: Item, reason: str, *, second_look: bool = False) -> Item:
    """Voids the approvals. It does not make the member an author."""
    with actor.writing(seen.name) as tx:
        history.add_reopening(
            tx,
            seen.id,
            seen.head,
            seen.round + 1,
            actor.member_id,
            "second-look" if second_look else "rework",
            clean_text(reason),
        )
        return items.get(tx, seen.id)


def _judge(actor: Actor, seen: Item, decision: Decision, reason: str) -> Item:
    attempts = 0

    def give(tx: Transaction) -> Item:
        nonlocal attempts
        attempts += 1
        history.add_verdict(tx, seen.id, seen.head, seen.round, actor.member_id, decision, clean_text(reason))
        return items.get(tx, seen.id)

    try:
        return actor.at_once(give, writes=True, where=seen.name)
    except Refused as refusal:
        # The connection dropped after the first attempt had been saved.
        if attempts > 1 and refusal.code in ("repeated", "no-verdict"):
            return actor.at_once(lambda tx: items.get(tx, seen.id))
        raise
