"""A condition on any number of ids, which may be more than a statement can have parameters.

Written into the statement, each set would stay in the caches of SQLAlchemy and SQLite, at megabytes apiece.
"""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.types import UserDefinedType


def is_among(column: sa.ColumnElement[int], ids: frozenset[int]) -> sa.ColumnElement[bool]:
    return _Among(column, sa.bindparam(None, ids, _Ids())).as_comparison(1, 2)


class _Ids(UserDefinedType[frozenset[int]]):
    cache_ok = True

    def bind_processor(self, dialect: sa.Dialect) -> Callable[[Any], str]:
        return lambda ids: f"[{_listed(ids)}]"

    def literal_processor(self, dialect: sa.Dialect) -> Callable[[Any], str]:
        return lambda ids: f"'{{{_listed(ids)}}}'"


class _Among(sa.FunctionElement[bool]):
    inherit_cache = True


def _listed(ids: frozenset[int]) -> str:
    return ",".join(f"{one:d}" for one in sorted(ids))


@compiles(_Among)
def _among(element: _Among, compiler: Any, **options: Any) -> str:
    column, ids = element.clauses
    name = compiler.process(column, **options)
    if compiler.dialect.name == "postgresql":
        # Written out on sending, since the planner must see how many they are.
        return f"{name} = ANY({compiler.process(ids, **options | {'literal_execute': True})})"
    return f"{name} IN (SELECT value FROM json_each({compiler.process(ids, **options)}))"
