"""The kinds of column that the tables are made of, and the database's clock."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Column, ForeignKey, Index
from sqlalchemy.ext.compiler import compiles


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, so it is put back on reading."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value and value.tzinfo is None else value


class Now(sa.FunctionElement[datetime]):
    """The database's clock, since members' computers disagree about the time."""

    type = Moment()
    inherit_cache = True


@compiles(Now)
def _now(element: Now, compiler: Any, **options: Any) -> str:
    on_server = compiler.dialect.name == "postgresql"
    return "statement_timestamp()" if on_server else "strftime('%Y-%m-%d %H:%M:%f000', 'now')"


def needed(name: str, kind: Any, default: Any = None) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=default)


def id_key() -> Column[int]:
    return Column("id", sa.Integer, primary_key=True)


def reference(name: str, target: str, *, key: bool = False, optional: bool = False) -> Column[Any]:
    return Column(name, ForeignKey(target), primary_key=key, nullable=optional)


def number_key(name: str) -> Column[int]:
    return Column(name, sa.Integer, primary_key=True, autoincrement=False)


def created() -> Column[Any]:
    return needed("created_at", Moment, sa.func.current_timestamp())


def index_where(name: str, where: str, *columns: str, unique: bool = False) -> Index:
    index = Index(name, *columns, unique=unique, sqlite_where=sa.text(where))
    # Only when it is needed, because naming the server's dialect imports it, which slows every launch.
    sa.event.listen(index, "before_create", _set_server_condition)
    return index


def _set_server_condition(index: Index, *_: object, **__: object) -> None:
    index.dialect_options["postgresql"]["where"] = index.dialect_options["sqlite"]["where"]
