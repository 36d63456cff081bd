"""Finding the items that flags point at."""

from collections.abc import Sequence

import sqlalchemy as sa

from storage.blobs import PURGED
from storage.records import Item
from storage.store import Transaction
from storage.tables import item, summary


def twins(tx: Transaction, of: Item, limit: int) -> list[str]:
    """The names of the dataset's other items with the same source and page."""
    if of.source == PURGED:
        return []
    same = (item.c.source == of.source, item.c.page == of.page, item.c.dataset_id == of.dataset_id)
    # IS NOT keeps SQLite from choosing an index that begins with the dataset.
    query = sa.select(item.c.name).where(*same, item.c.id != of.id, item.c.archived.is_not(True))
    return sorted(tx.execute(query.limit(limit)).scalars())


def is_flagged(rows: Sequence[tuple[str, str]]) -> sa.ColumnElement[bool]:
    """Whether an item has a twin, or its current revision one of these kinds and values of summary rows."""
    other = item.alias("twin")
    twin = sa.exists().where(
        *(other.c[name] == item.c[name] for name in ("source", "page", "dataset_id")),
        other.c.id != item.c.id,
        other.c.archived.is_not(True),
        other.c.source != PURGED,
    )
    odd = [
        sa.exists()
        .where(summary.c.item_id == item.c.id, summary.c.revision == item.c.head)
        .where(summary.c.kind == sa.literal_column(f"'{kind}'"), summary.c.value.in_(values))
        .correlate(item)
        for kind in ("label", "size")
        if (values := [value for of_kind, value in rows if of_kind == kind])
    ]
    return sa.or_(twin.correlate(item), *odd)
