"""Reads table rows into the records of the same field names."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, cached_property
from operator import attrgetter, itemgetter
from typing import Any, TypeVar, cast

import sqlalchemy as sa

from storage.store import Transaction

R = TypeVar("R")


def columns(record: type[Any], table: sa.FromClause) -> list[sa.ColumnElement[Any]]:
    return [table.c[name] for name in record.__match_args__]


def fetch(tx: Transaction, record: type[R], table: sa.Table, *where: sa.ColumnElement[bool]) -> list[R]:
    """In the order of the table's key."""
    query: sa.Executable = _all(cast(Any, record), table).where(*where)
    return [record(*row) for row in tx.execute(query)]


@cache
def _all(record: type[Any], table: sa.Table) -> sa.Select[Any]:
    return sa.select(*columns(record, table)).order_by(*table.primary_key)


class Gathering:
    """Reads related rows of several tables with one statement, since each costs a round trip to a server."""

    def __init__(self, by: str, tables: Mapping[type[Any], sa.Table]) -> None:
        self._by, self._tables = by, list(tables.items())

    def fetch(self, tx: Transaction, values: Collection[int]) -> Iterator[Any]:
        """Table by table, each in the order of its key."""
        query, places = self._plan
        found: list[list[Any]] = [[] for _ in self._tables]
        for row in tx.execute(query, {"values": list(values)}):
            found[row[0]].append(self._tables[row[0]][0](*places[row[0]](row)))
        for records, (_, table) in zip(found, self._tables, strict=True):
            yield from sorted(records, key=attrgetter(*(column.name for column in table.primary_key)))

    @cached_property
    def _plan(self) -> tuple[sa.Executable, list[Callable[[Any], Any]]]:
        """The tables share the result's columns, by type."""
        slots: dict[tuple[type[Any], int], sa.types.TypeEngine[Any]] = {}
        filled = []
        for record, table in self._tables:
            own: dict[tuple[type[Any], int], sa.ColumnElement[Any]] = {}
            for column in columns(record, table):
                slot = (type(column.type), sum(kind is type(column.type) for kind, _ in own))
                own[slot], slots[slot] = column, column.type
            filled.append(own)
        selects = [
            sa.select(
                sa.literal_column(str(at)),
                *(own.get(slot, sa.cast(sa.null(), kind)) for slot, kind in slots.items()),
            ).where(table.c[self._by].in_(sa.bindparam("values", expanding=True)))
            for at, (own, (_, table)) in enumerate(zip(filled, self._tables, strict=True))
        ]
        order = list(slots)
        return sa.union_all(*selects), [
            itemgetter(*(order.index(slot) + 1 for slot in own)) for own in filled
        ]
