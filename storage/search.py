"""Finds items by the summary rows of their current revisions."""

from collections.abc import Callable, Collection
from dataclasses import replace

import sqlalchemy as sa

from storage import listing, texts
from storage.attempts import hidden_from
from storage.listing import Filter
from storage.records import Item
from storage.store import Transaction
from storage.tables import begun, item, summary


def items_with(tx: Transaction, chosen: Filter, check: Callable[[], None]) -> list[Item]:
    """Those with a revision, in natural order. `check` may raise, which stops the search."""
    hidden = set(
        tx.execute(sa.select(item.c.id).where(item.c.id.in_(hidden_from(chosen.member_id)))).scalars()
    )
    listed = listing.everything(tx, replace(chosen, wording=""))
    found = [one for one in listed if one.head and one.id not in hidden]
    if chosen.wording:
        ids = texts.holding(tx, chosen.dataset_id, chosen.wording, check)
        found = [one for one in found if one.id in ids]
    return found


def finding_codes(tx: Transaction, dataset_id: int) -> list[str]:
    codes = texts.current_rows(dataset_id, "finding").with_only_columns(summary.c.value).distinct()
    return sorted(tx.execute(codes).scalars())


def with_drafts(tx: Transaction, item_ids: Collection[int]) -> set[int]:
    return set(tx.execute(sa.select(begun.c.item_id)).scalars()).intersection(item_ids)
