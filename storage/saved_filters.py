"""A dataset's saved filters. The table is append-only: the latest row of a name holds."""

from typing import NamedTuple

import sqlalchemy as sa

from storage.store import Transaction
from storage.tables import saved_filter


class Row(NamedTuple):
    name: str
    member_id: int
    body: str


def current(tx: Transaction, dataset_id: int) -> list[Row]:
    query = sa.select(*saved_filter.c[Row._fields]).where(saved_filter.c.dataset_id == dataset_id)
    latest = {row.name: Row(*row) for row in tx.execute(query.order_by(saved_filter.c.id))}
    return [row for row in latest.values() if row.body]


def put(tx: Transaction, dataset_id: int, row: Row) -> None:
    """An empty body deletes it."""
    tx.execute(sa.insert(saved_filter).inline(), row._asdict() | {"dataset_id": dataset_id})
