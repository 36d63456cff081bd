"""The blind duplicates that disagree with their item, and that no revision has settled yet."""

from typing import Final

import sqlalchemy as sa
from msgspec import Struct

from storage.attempts import hidden_from
from storage.history import unpack
from storage.store import Transaction
from storage.tables import attempt, item, revision, serving

ORIGIN: Final = "adjudicated"

_SETTLED: Final = (
    sa.exists()
    .where(revision.c.item_id == serving.c.item_id, revision.c.number > serving.c.revision)
    .where(revision.c.origin == ORIGIN)
    .correlate(serving)
)
_UNSETTLED: Final = (
    sa.select(attempt.c.item_id)
    .join_from(attempt, serving)
    .where(serving.c.kind == "duplicate", ~attempt.c.abandoned, ~_SETTLED)
    .where(attempt.c.wrong_label + attempt.c.only_revision + attempt.c.only_attempt > 0)
)


class Duplicate(Struct, frozen=True):
    member_id: int
    document: bytes
    # It was drawn on the same source as this one.
    revision: int


def is_disputed(member_id: int) -> sa.ColumnElement[bool]:
    """A condition on `item`. It never holds for a member who is drawing the item blind."""
    unsettled = _UNSETTLED.where(attempt.c.item_id == item.c.id).exists().correlate(item)
    return unsettled & item.c.id.not_in(hidden_from(member_id))


def waiting(tx: Transaction, dataset_id: int) -> list[int]:
    query = sa.select(item.c.id).where(
        item.c.id.in_(_UNSETTLED), item.c.dataset_id == dataset_id, ~item.c.archived
    )
    return list(tx.execute(query.order_by(item.c.sort_key, item.c.id)).scalars())


def lenders(tx: Transaction, item_id: int) -> frozenset[int]:
    """The members whose work was pasted into the item's duplicates."""
    query = sa.select(attempt.c.borrowed).join_from(attempt, serving)
    lists = tx.execute(query.where(attempt.c.item_id == item_id, serving.c.kind == "duplicate")).scalars()
    return frozenset(int(word) for listed in lists for word in listed.split() if word.isdecimal())


def duplicate_of(tx: Transaction, item_id: int) -> Duplicate | None:
    document = sa.cast(attempt.c.document, sa.LargeBinary)
    query = _UNSETTLED.with_only_columns(attempt.c.member_id, document, serving.c.revision)
    row = tx.execute(query.where(attempt.c.item_id == item_id).order_by(attempt.c.created_at)).first()
    return Duplicate(row[0], unpack(row[1]), row[2]) if row else None
