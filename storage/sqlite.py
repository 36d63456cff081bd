"""A workspace in an SQLite file."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Final, Self

import sqlalchemy as sa

from storage import guards, statements, tables
from storage.errors import GuardRefusal, StorageError
from storage.store import SCHEMA_VERSION, Store, Transaction, newer_schema

_BUSY_SECONDS: Final = 10


class FileStore(Store):
    """Writes go one at a time through a single connection."""

    path: Path

    def __init__(self, path: Path) -> None:
        self.path, self.location, self.title = path, str(path), path.stem
        self._reader = _engine(path, "BEGIN", pool_size=4, max_overflow=-1)
        # A plain BEGIN that later writes fails at once when another process holds the lock.
        self._writer = _engine(path, "BEGIN IMMEDIATE", pool_size=1, max_overflow=0)
        self._turn = threading.Lock()
        # SQLite's count of changes means something only to the connection that gave it.
        self._watcher = _engine(path, "BEGIN", pool_size=1, max_overflow=0)

    @classmethod
    def opened(cls, path: Path) -> Self:
        if not path.is_file():
            raise StorageError(f"{path}: There is no workspace here. Check the path, or create one.")
        store = cls(path.resolve())
        try:
            store._bring_up_to_date()
            with store.reading() as tx:
                store.workspace_id = tx.execute(sa.select(tables.workspace.c.id)).scalar_one()
        except BaseException:
            store.close()
            raise
        return store

    @classmethod
    def built(cls, path: Path, build: Callable[[Transaction], None]) -> Self:
        """Builds the file under another name first, so that a failure leaves no half-made workspace."""
        from storage import building

        building.clear_abandoned(path.parent)
        if path.exists() and (path.is_dir() or path.stat().st_size):
            raise StorageError(f"{path}: This exists already. Open it, or choose another name.")
        try:
            with building.place_in(path.parent) as place:
                new = place.resolve() / "new"
                new.touch()
                with closing(cls(new)) as store, store.writing() as tx:
                    build(tx)
                with closing(sqlite3.connect(new)) as connection:
                    connection.execute("PRAGMA journal_mode = WAL")
                # SQLite would apply the log of a deleted workspace of this name to the new one.
                for suffix in ("-wal", "-shm", "-journal"):
                    path.with_name(path.name + suffix).unlink(missing_ok=True)
                new.replace(path)
        except OSError as error:
            raise StorageError(f"{path}: The workspace cannot be created ({error.strerror}).") from error
        return cls.opened(path)

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self._translated(), self._reader.begin() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with self._turn, self._translated(), self._writer.begin() as connection:
            yield connection

    def change_token(self) -> object:
        with self._translated(), self._watcher.begin() as connection:
            return connection.exec_driver_sql("PRAGMA data_version").scalar()

    def close(self) -> None:
        self._watcher.dispose()
        self._reader.dispose()
        self._writer.dispose()

    def _bring_up_to_date(self) -> None:
        with self.reading() as tx:
            names = set(tx.exec_driver_sql("SELECT name FROM sqlite_master").scalars())
            if not {"alembic_version", "workspace", "revision", "verdict"} <= names:
                raise StorageError(f"{self.path}: This file is not a Truthmark workspace.")
            stored = _version(tx)
        if stored > SCHEMA_VERSION:
            raise StorageError(f"{self.path}: {newer_schema(stored)}")
        if stored < SCHEMA_VERSION:
            from storage.migrations import upgrade
            from storage.transfer_upgrade import copy_before_upgrade

            with self.writing() as tx:
                # Another program may have upgraded it while this one waited for the lock.
                if _version(tx) == stored:
                    copy_before_upgrade(self.path, stored)
                    upgrade(tx)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            message = str(error.orig)
            if message.startswith(guards.REFUSAL_PREFIX):
                raise GuardRefusal(message.removeprefix(guards.REFUSAL_PREFIX)) from error
            raise StorageError(f"{self.path}: {_explain(error.orig)}") from error


def _version(tx: Transaction) -> str:
    return str(tx.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())


def _engine(path: Path, begin: str, **pool: int) -> sa.Engine:
    def connect() -> sqlite3.Connection:
        # mode=rw: a workspace that has vanished must be an error, not a new empty file.
        address = (
            path.as_uri().replace("file://", "file:////", 1) if path.drive[:1] == "\\" else path.as_uri()
        )
        connection = sqlite3.connect(
            f"{address}?mode=rw",
            uri=True,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA cache_size = -32000")
        return connection

    engine = sa.create_engine(
        "sqlite://", creator=connect, poolclass=sa.QueuePool, execution_options=statements.SHARED, **pool
    )

    @sa.event.listens_for(engine, "begin")
    def start(connection: Any) -> None:
        connection.exec_driver_sql(begin)

    return engine


def _explain(error: BaseException | None) -> str:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_NOTADB:
            return "This file is not a Truthmark workspace."
        case sqlite3.SQLITE_FULL:
            return "The disk is full. Free some space and try again."
        case sqlite3.SQLITE_IOERR:
            return "The disk refused to read or write. Check that it is connected, and not full."
        case sqlite3.SQLITE_BUSY:
            return "Another program keeps the workspace locked. Close it and try again."
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
            return "The workspace cannot be written. Check that it is there, and its folder's permissions."
        case sqlite3.SQLITE_CORRUPT:
            return "The workspace is damaged. Go back to a copy of it."
    return f"The database failed ({error})."
