"""The views, triggers and rights with which the database itself enforces the workflow's rules.

They are installed afresh after every migration, so a change to them needs a migration, even an empty one.
A refusal's message is "truthmark:" and the code of the rule.
"""

from typing import Protocol

from storage import sqlite_guards
from storage.sqlite_guards import REFUSAL_PREFIX, definitions
from storage.store import Transaction, on_server

__all__ = ["REFUSAL_PREFIX", "damaged", "definitions", "install", "remove"]


class _Guards(Protocol):
    def remove(self, tx: Transaction, /) -> None: ...
    def install(self, tx: Transaction, /) -> None: ...
    def damaged(self, tx: Transaction, /) -> list[str]: ...


def remove(tx: Transaction) -> None:
    """On a server only the owner can. Others wait until the transaction ends, and never see them gone."""
    _portal().remove(tx)
    _of(tx).remove(tx)


def install(tx: Transaction) -> None:
    _of(tx).install(tx)
    _portal().install(tx)


def damaged(tx: Transaction) -> list[str]:
    """Names of the guards that are missing or not as installed."""
    return [*_of(tx).damaged(tx), *_portal().damaged(tx)]


def _portal() -> _Guards:
    from storage.portal import guards

    return guards


def _of(tx: Transaction) -> _Guards:
    if on_server(tx):
        from storage.postgres import guards

        return guards
    return sqlite_guards
