"""The backup file: an SQLite workspace that stands alone, so that the migrations keep it readable."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from storage import building
from storage.errors import StorageError
from storage.store import SCHEMA_VERSION, Store, Transaction


def write(out: Path, populate: Callable[[Transaction], object]) -> None:
    building.clear_abandoned(out.parent)
    if out.exists():
        raise StorageError(f"{out}: This exists already, and a backup never overwrites. Choose another name.")
    try:
        with building.place_in(out.parent) as place:
            new = place / out.name
            Store.create(new, populate).close()
            # With a write-ahead log it could not be read from a read-only disk.
            with closing(sqlite3.connect(new)) as connection:
                connection.execute("PRAGMA journal_mode = DELETE")
            new.replace(out)
    except OSError as error:
        raise StorageError(f"{out}: The backup cannot be written ({error.strerror}).") from error


@contextmanager
def opened(file: Path) -> Iterator[Store]:
    """Leaves the file as it is: one from an older release is upgraded in a temporary copy."""
    if not file.is_file():
        raise StorageError(f"{file}: There is no such file. Check the path.")
    with TemporaryDirectory() as scratch:
        readable = file
        try:
            with closing(sqlite3.connect(file)) as connection:
                (version,) = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()
                if (fault := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    raise sqlite3.DatabaseError(" ".join(fault.split()))
                if str(version) < SCHEMA_VERSION:
                    readable = Path(scratch, file.name)
                    with closing(sqlite3.connect(readable)) as copy:
                        connection.backup(copy)
        except sqlite3.Error as error:
            raise StorageError(f"{file}: This is no Truthmark backup, or a damaged one ({error}).") from error
        with closing(Store.open(readable)) as store:
            yield store
