"""Opens a workspace's database, on either engine, and hands out transactions."""

import secrets
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Final, TypeAlias, TypeVar

import sqlalchemy as sa

from storage import addresses, tables

Transaction: TypeAlias = sa.Connection
T = TypeVar("T")

# The newest migration. Comparing it with the stored one keeps Alembic out of start-up.
SCHEMA_VERSION: Final = "0004"


class Store(ABC):
    """Safe to share between threads."""

    # A path, or a URL without its password.
    location: str
    title: str
    path: Path | None = None
    # On a server: the login, and the member that it is. The owner is none.
    login: str | None = None
    member_id: int | None = None
    workspace_id = ""

    @staticmethod
    def open(location: Path | str, password: str | None = None) -> "Store":
        # Each engine is imported on demand, because psycopg would slow every start.
        if addresses.is_server(location):
            from storage.postgres.store import ServerStore

            return ServerStore.connected(str(location), password)
        from storage.sqlite import FileStore

        return FileStore.opened(Path(location))

    @staticmethod
    def open_for_portal(url: str, password: str | None = None) -> "Store":
        """On a server, with the portal's own login and no other."""
        from storage.postgres.store import ServerStore

        return ServerStore.connected(url, password, portal=True)

    @staticmethod
    def create(
        location: Path | str, populate: Callable[[Transaction], object], password: str | None = None
    ) -> "Store":
        """All or nothing. On a server the login must own an empty database."""

        def build(tx: Transaction) -> None:
            from storage.migrations import upgrade

            upgrade(tx)
            tx.execute(sa.insert(tables.workspace).values(id=secrets.token_hex(16)))
            populate(tx)

        if addresses.is_server(location):
            from storage.postgres.store import ServerStore

            return ServerStore.built(str(location), password, build)
        from storage.sqlite import FileStore

        return FileStore.built(Path(location), build)

    @abstractmethod
    def reading(self) -> AbstractContextManager[Transaction]:
        """One consistent snapshot, however long it is held."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[Transaction]:
        """On a server others write meanwhile, so what was read may have changed: the guards decide."""

    def at_once(self, work: Callable[[Transaction], T], *, writes: bool = False) -> T:
        """For work that needs no transaction around its statements, and that may safely run twice.

        On a server this saves the round trips of BEGIN and COMMIT.
        """
        with self.writing() if writes else self.reading() as tx:
            return work(tx)

    def in_bulk(self) -> AbstractContextManager[None]:
        """As `bulk.expect_many_rows`, for the many small transactions that this thread makes meanwhile."""
        return nullcontext()

    @abstractmethod
    def change_token(self) -> object:
        """Differs from an earlier one if anything may have been committed since."""

    def use_password(self, password: str) -> None:  # noqa: B027
        """For the connections that are made from now on. A file has none."""

    def interrupt(self) -> None:  # noqa: B027
        """From any thread: makes every call that waits for a server fail as Offline."""

    @abstractmethod
    def close(self) -> None: ...


def on_server(tx: Transaction) -> bool:
    return tx.dialect.name == "postgresql"


def newer_schema(stored: str) -> str:
    return (
        f"A newer Truthmark made this workspace (schema {stored}; this program knows {SCHEMA_VERSION}). "
        "Update the program."
    )


def sqlite_version() -> str:
    return sqlite3.sqlite_version
