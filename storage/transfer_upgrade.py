"""The copy of an SQLite workspace that is kept before its schema is upgraded."""

import filecmp
import shutil
import sqlite3
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from storage.errors import StorageError


def copy_before_upgrade(path: Path, stored_version: str) -> Path:
    """Returns the copy, which lies beside the workspace. An earlier one is never overwritten.

    The caller holds the workspace's write lock, so a partial copy can only be that of a killed upgrade.
    """
    partial = path.with_name(f".{path.name}.building")
    try:
        _discard(partial)
        partial.touch()
        shutil.copymode(path, partial)
        # SQLite's own backup also takes what is still in the write-ahead log.
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
        # Or each try of an upgrade that fails for lack of space would take more of it.
        for earlier in copies_before_upgrades(path):
            if filecmp.cmp(earlier, partial, shallow=False):
                return earlier
        marks = (f"-{number}" if number > 1 else "" for number in count(1))
        names = (path.with_name(f"{path.name}.schema-{stored_version}{mark}.backup") for mark in marks)
        return partial.replace(next(name for name in names if not name.exists()))
    except (OSError, sqlite3.Error) as error:
        raise StorageError(
            f"{path}: This workspace needs an upgrade, but the backup that comes first could not be written "
            f"({getattr(error, 'strerror', error)}). Check the folder's free space and permissions."
        ) from error
    finally:
        with suppress(OSError):
            _discard(partial)


def copies_before_upgrades(path: Path) -> list[Path]:
    start = f"{path.name}.schema-"
    return sorted(one for one in path.parent.glob("*.backup") if one.name.startswith(start))


def _discard(partial: Path) -> None:
    for suffix in ("-journal", "-wal", "-shm", ""):
        partial.with_name(partial.name + suffix).unlink(missing_ok=True)
