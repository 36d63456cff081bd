"""Parking an item with a question for an admin. No queue offers it until it is answered or withdrawn."""

from typing import Final

from annotators.core.errors import InputError
from review.workflow.errors import Refused
from review.workflow.workspace import Actor, Workspace, clean_text
from storage import history, listing, questions
from storage.questions import Asked
from storage.records import Item, Question
from storage.store import Transaction

MOST_LETTERS: Final = 2000
MOST_LISTED: Final = 1000


def park(actor: Actor, item: Item, text: str) -> None:
    """The member's draft stays as it is. Sent twice, it counts once."""
    text = _checked(text, "A question", item)
    try:
        with actor.writing(item.name) as tx:
            # As the member sees it, or a refusal would give a gold check away.
            if (state := listing.one(tx, item.id, actor.member_id).item.state) in ("validated", "generated"):
                raise Refused(state, item.name, f"This item is {state}, and no queue offers it anyway.")
            questions.add(tx, item.id, actor.member_id, "ask", text)
    except Refused as refusal:
        last = actor.at_once(lambda tx: _last(tx, item.id)) if refusal.code == "parked" else None
        if last is None or (last.member_id, last.text) != (actor.member_id, text):
            raise


def answer(actor: Actor, item: Item, text: str, *, question_id: int | None = None) -> None:
    """Puts the item back in the queues. With `question_id`, only if that is still the one that waits."""
    text = _checked(text, "An answer", item)
    with actor.writing(item.name) as tx:
        questions.add(tx, item.id, actor.member_id, "answer", text)
        # Asked after the insert, whose guard waited for any other writer.
        asked = history.of_items(tx, [item.id])[item.id].questions[-2]
        if question_id not in (None, asked.id):
            raise Refused("stale", item.name, "That question is settled, and another waits. Read it first.")


def withdraw(actor: Actor, item: Item) -> None:
    with actor.writing(item.name) as tx:
        questions.add(tx, item.id, actor.member_id, "withdraw", "")


def current(workspace: Workspace, member_id: int, dataset_id: int = 0) -> list[Asked]:
    """All that wait, and the answers that the member has yet to act on. Newest first."""
    return workspace.store.at_once(
        lambda tx: questions.listed(tx, "current", member_id, dataset_id, MOST_LISTED)
    )


def answered(workspace: Workspace, member_id: int, dataset_id: int = 0) -> list[Asked]:
    return workspace.store.at_once(
        lambda tx: questions.listed(tx, "answered", member_id, dataset_id, MOST_LISTED)
    )


def _last(tx: Transaction, item_id: int) -> Question | None:
    return next(reversed(history.of_items(tx, [item_id])[item_id].questions), None)


def _checked(text: str, what: str, item: Item) -> str:
    text = clean_text(text)
    if not 0 < len(text) <= MOST_LETTERS:
        raise InputError(
            f"{what} needs some words, and can have up to {MOST_LETTERS:,} characters.", item.name
        )
    return text
