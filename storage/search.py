"""Finds items by the summary rows of their current revisions."""

from collections.abc import Callable, Collection

import sqlalchemy as sa

from storage import listing
from storage.attempts import hidden_from
from storage.listing import Filter
from storage.records import Item, folded
from storage.store import Transaction
from storage.tables import begun, item, summary

_BATCH_ROWS = 5000


def items_with(
    tx: Transaction, chosen: Filter, text: str, finding: str, check: Callable[[], None]
) -> list[Item]:
    """Those with a revision, in natural order. `check` may raise, which stops the search."""
    hidden = set(
        tx.execute(sa.select(item.c.id).where(item.c.id.in_(hidden_from(chosen.member_id)))).scalars()
    )
    found = [one for one in listing.everything(tx, chosen) if one.head and one.id not in hidden]
    if finding:
        ids = set(tx.execute(_rows(chosen.dataset_id, "finding").where(summary.c.value == finding)).scalars())
        found = [one for one in found if one.id in ids]
    if wanted := folded(text):
        # The engines fold case differently, and neither does it for all scripts.
        ids = set()
        with tx.execute(_rows(chosen.dataset_id, "text").execution_options(yield_per=_BATCH_ROWS)) as rows:
            for batch in rows.partitions():
                check()
                ids.update(item_id for item_id, value in batch if wanted in folded(value))
        found = [one for one in found if one.id in ids]
    return found


def finding_codes(tx: Transaction, dataset_id: int) -> list[str]:
    return sorted(
        tx.execute(_rows(dataset_id, "finding").with_only_columns(summary.c.value).distinct()).scalars()
    )


def with_drafts(tx: Transaction, item_ids: Collection[int]) -> set[int]:
    return set(tx.execute(sa.select(begun.c.item_id)).scalars()).intersection(item_ids)


def _rows(dataset_id: int, kind: str) -> sa.Select[int, str]:
    current = sa.and_(item.c.id == summary.c.item_id, item.c.head == summary.c.revision)
    query = sa.select(summary.c.item_id, summary.c.value).join_from(summary, item, current)
    return query.where(item.c.dataset_id == dataset_id, summary.c.kind == kind)
