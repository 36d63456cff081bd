"""Compiled statements, shared by all the engines of this process."""

from typing import Any, Final

import sqlalchemy as sa
from sqlalchemy.util import LRUCache


class _Shared(LRUCache[Any, Any]):
    """SQLAlchemy keys by the dialect's instance, so each engine would compile every statement anew."""

    def get(self, key: Any, default: Any = None) -> Any:
        return super().get(_general(key), default)

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(_general(key), value)


def _general(key: tuple[Any, ...]) -> tuple[Any, ...]:
    dialect, *rest = key
    if not isinstance(dialect, sa.Dialect):
        return key
    return (type(dialect), dialect.server_version_info, *rest)


# The `execution_options` of an engine.
SHARED: Final = {"compiled_cache": _Shared(1500)}
