"""Finds the items whose current revision holds some text."""

from collections.abc import Callable
from typing import Final

import sqlalchemy as sa

from storage.records import folded
from storage.store import Transaction
from storage.tables import item, summary

_BATCH_ROWS: Final = 5000


def holding(
    tx: Transaction, dataset_id: int, text: str, check: Callable[[], None] = lambda: None
) -> frozenset[int]:
    """A list asks again for each page, so the connection keeps its last answer until a revision comes."""
    wanted = folded(text)
    heads = sa.select(sa.func.count(), sa.func.sum(item.c.head)).where(item.c.dataset_id == dataset_id)
    asked = (dataset_id, wanted, *tx.execute(heads).one())
    if tx.info.get("texts", (None,))[0] != asked:
        # The engines fold case differently, and neither does it for all scripts.
        ids: set[int] = set()
        with tx.execute(current_rows(dataset_id, "text").execution_options(yield_per=_BATCH_ROWS)) as rows:
            for batch in rows.partitions():
                check()
                ids.update(item_id for item_id, value in batch if wanted in folded(value))
        tx.info["texts"] = (asked, frozenset(ids))
    return frozenset(tx.info["texts"][1])


def current_rows(dataset_id: int, kind: str) -> sa.Select[int, str]:
    current = sa.and_(item.c.id == summary.c.item_id, item.c.head == summary.c.revision)
    query = sa.select(summary.c.item_id, summary.c.value).join_from(summary, item, current)
    return query.where(item.c.dataset_id == dataset_id, summary.c.kind == kind)
