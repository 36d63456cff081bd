"""Reads table rows into the records of the same field names."""

from dataclasses import fields
from typing import Any, TypeVar

import sqlalchemy as sa

from storage.store import Transaction

R = TypeVar("R")


def columns(record: type[Any], table: sa.FromClause) -> list[sa.ColumnElement[Any]]:
    return [table.c[field.name] for field in fields(record)]


def fetch(tx: Transaction, record: type[R], table: sa.Table, *where: sa.ColumnElement[bool]) -> list[R]:
    """In the order of the table's key."""
    query = sa.select(*columns(record, table)).where(*where).order_by(*table.primary_key)
    return [record(*row) for row in tx.execute(query)]
