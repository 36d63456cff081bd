"""Gives a generated workspace a past. The workflow itself always stamps the present."""

from collections.abc import Mapping
from datetime import timedelta

import sqlalchemy as sa

from storage import guards, tables
from storage.store import Transaction

_STAMPED = (tables.revision, tables.verdict, tables.item_comment, tables.serving, tables.attempt)


def backdate(tx: Transaction, ages: Mapping[int, timedelta]) -> None:
    """Moves the whole history of each item, given by its id, so that its order stays."""
    guards.remove(tx)
    for table in _STAMPED:
        stamp, key = table.c.created_at, list(table.primary_key)
        rows = sa.select(stamp, table.c.item_id, *key).where(table.c.item_id.in_(list(ages)))
        for was, item_id, *values in tx.execute(rows).all():
            this = (column == value for column, value in zip(key, values, strict=True))
            tx.execute(sa.update(table).where(*this).values(created_at=was - ages[item_id]))
    guards.install(tx)
