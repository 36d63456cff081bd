"""Hidden places for unfinished output, which the next run clears away if their writer was killed."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Final

from annotators.core.files.safely import lock

_PREFIX: Final = ".truthmark-"


class Scratch:
    def __init__(self, path: Path, claim: IO[bytes]) -> None:
        # Nothing is there yet. It may become a file or a folder.
        self.path, self._claim = path, claim

    def spill(self) -> None:
        """Moves the folder's content up beside it. That takes many steps, so they are noted first."""
        moved, entries = [], list(self.path.iterdir())
        self._claim.write(json.dumps([_identity(entry) for entry in entries]).encode())
        self._claim.flush()
        try:
            for entry in entries:
                moved.append(entry.rename(self.path.parent / entry.name))
            self.path.rmdir()
        except BaseException:
            for entry in moved:
                _remove(entry)
            raise


@contextmanager
def scratch_in(folder: Path) -> Iterator[Scratch]:
    path = folder / f"{_PREFIX}{secrets.token_hex(4)}.partial"
    claim = path.with_suffix(".claim")
    file = claim.open("xb")
    try:
        # Where nothing can be locked, nobody clears anything away either.
        with suppress(OSError):
            lock(file, wait=True)
        yield Scratch(path, file)
    finally:
        _remove(path)
        with suppress(OSError):
            file.close()
        _remove(claim)


def clear_abandoned(folder: Path, *, spilled: bool) -> None:
    """With `spilled`, also what a killed writer had moved into the folder already."""
    with suppress(OSError):
        for claim in list(folder.glob(f"{_PREFIX}*.claim")):
            # It is in use, or somebody else's.
            with suppress(OSError):
                _clear(claim, spilled)


def _clear(claim: Path, spilled: bool) -> None:
    path = claim.with_suffix(".partial")
    with claim.open("r+b") as file:
        lock(file)
        if moved := _half_spilled(path, file.read()):
            if not spilled:
                return
            for entry in moved:
                _remove(entry)
        _remove(path)
    claim.unlink()


def _half_spilled(path: Path, noted: bytes) -> list[Path]:
    try:
        ours = set(json.loads(noted))
    except (ValueError, TypeError):
        # A note that was cut short was followed by no move.
        return []
    unfinished = path.is_dir() and any(path.iterdir())
    return [entry for entry in path.parent.iterdir() if _identity(entry) in ours] if unfinished else []


def _identity(entry: Path) -> str:
    """It survives a move, and tells the writer's file from one that was put there or changed since."""
    found = entry.lstat()
    return f"{entry.name}/{found.st_ino}/{found.st_mtime_ns}"


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
