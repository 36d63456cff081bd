"""Hidden folders in which a database file is built. The next run clears away those of killed runs."""

import re
import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Final

# Earlier versions left files of such names too.
_NAME: Final = re.compile(r"\.[a-z0-9_]{8}\.building(-journal|-wal|-shm)?")
_CLAIM: Final = "claim"
_WORK: Final = "work"
# Without a claim, only its age tells that nobody works there.
_UNCLAIMED_SECONDS: Final = 24 * 3600


@contextmanager
def place_in(folder: Path) -> Iterator[Path]:
    """An empty folder on the same disk, which goes with all that is in it. Raises OSError."""
    hidden = folder / f".{secrets.token_hex(4)}.building"
    hidden.mkdir(parents=True)
    try:
        with _claimed(hidden):
            # Only now, so that whoever sees it and then gets the claim knows that this run is over.
            (hidden / _WORK).mkdir()
            yield hidden / _WORK
    finally:
        shutil.rmtree(hidden, ignore_errors=True)


def clear_abandoned(folder: Path) -> None:
    with suppress(OSError):
        for hidden in [one for one in folder.glob(".*.building*") if _NAME.fullmatch(one.name)]:
            # It is in use, or somebody else's.
            with suppress(OSError):
                _clear(hidden)


def _clear(hidden: Path) -> None:
    if hidden.is_symlink():
        return
    if (hidden / _WORK).is_dir():
        with _claimed(hidden):
            pass
    elif time.time() - hidden.stat().st_mtime < _UNCLAIMED_SECONDS:
        return
    if hidden.is_dir():
        shutil.rmtree(hidden)
    else:
        hidden.unlink()


@contextmanager
def _claimed(hidden: Path) -> Iterator[None]:
    """SQLite's lock ends with the process, and works wherever the database itself will."""
    try:
        claim = sqlite3.connect(hidden / _CLAIM, timeout=0, isolation_level=None)
        try:
            claim.execute("PRAGMA journal_mode = OFF")
            claim.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error:
            claim.close()
            raise
    except sqlite3.Error as error:
        raise OSError(None, str(error)) from error
    with closing(claim):
        yield
