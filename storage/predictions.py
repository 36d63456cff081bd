"""What a model predicted for an item, beside the revision that holds its elements."""

from collections.abc import Collection
from typing import Final

import sqlalchemy as sa
from msgspec import Struct

from storage import offers
from storage.columns import Now
from storage.rows import columns
from storage.store import Transaction, on_server
from storage.tables import begun, dataset, item, prediction, revision

# The origin of such a revision.
PREDICTED: Final = "predicted"

# The item is a subquery, so that every planner walks the index of confidences and stops at the limit.
_LEAST_CONFIDENT: Final = f"""SELECT n.item_id FROM prediction n WHERE n.dataset_id = :dataset
    AND n.item_id NOT IN :passed
    AND (SELECT CASE WHEN {offers.DRAWABLE} THEN true ELSE false END
        FROM item i WHERE i.id = n.item_id AND i.head = n.revision)
    ORDER BY n.confidence, n.item_id LIMIT :count"""
_ASSIGNED: Final = f"""SELECT i.id FROM item i JOIN prediction n ON n.item_id = i.id AND n.revision = i.head
    WHERE i.dataset_id = :dataset AND {offers.MINE} AND {offers.DRAWABLE} AND i.id NOT IN :passed
    ORDER BY n.confidence, n.item_id LIMIT :count"""


class Prediction(Struct, frozen=True):
    item_id: int
    model: str
    # That of its least confident element; 1 if none states one.
    confidence: float


def add(tx: Transaction, dataset_id: int, number: int, member_id: int, new: Prediction) -> None:
    where = {"item_id": new.item_id, "revision": number, "dataset_id": dataset_id, "member_id": member_id}
    tx.execute(sa.insert(prediction).inline(), where | {"model": new.model, "confidence": new.confidence})


def current(tx: Transaction, item_ids: Collection[int]) -> dict[int, Prediction]:
    """Of those items whose current revision is one."""
    query = sa.select(*columns(Prediction, prediction)).where(
        item.c.id.in_(item_ids), prediction.c.item_id == item.c.id, prediction.c.revision == item.c.head
    )
    return {row.item_id: Prediction(*row) for row in tx.execute(query)}


def untouched(tx: Transaction, dataset_id: int, member_id: int) -> set[int]:
    """The items whose current revision is this member's prediction, and of which they have no draft."""
    query = sa.select(item.c.id).where(
        *(prediction.c.dataset_id == dataset_id, prediction.c.member_id == member_id),
        *(prediction.c.item_id == item.c.id, prediction.c.revision == item.c.head),
        ~sa.exists().where(begun.c.item_id == item.c.id, begun.c.member_id == member_id),
    )
    return set(tx.execute(query).scalars())


def without_human_work(tx: Transaction, dataset_id: int) -> set[int]:
    """The items that nobody has a draft of, and that have no revision but predictions."""
    query = sa.select(item.c.id).where(
        *(item.c.dataset_id == dataset_id, ~item.c.archived),
        ~sa.exists().where(begun.c.item_id == item.c.id),
        ~sa.exists().where(revision.c.item_id == item.c.id, revision.c.origin != PREDICTED),
    )
    return set(tx.execute(query).scalars())


def least_confident(
    tx: Transaction, member_id: int, dataset_id: int, passed: Collection[int], count: int, *, assigned: bool
) -> list[int]:
    """Predicted items that "Next" may offer the member; with `assigned`, only those that are theirs."""
    clock = Now() if on_server(tx) else sa.cast(Now(), sa.Text)
    archived, now = tx.execute(sa.select(dataset.c.archived, clock).where(dataset.c.id == dataset_id)).one()
    query = sa.text(_ASSIGNED if assigned else _LEAST_CONFIDENT).bindparams(
        sa.bindparam("passed", [0, *passed], expanding=True)
    )
    values = {"me": member_id, "dataset": dataset_id, "now": now, "count": count}
    return [] if archived else list(tx.execute(query, values).scalars())
