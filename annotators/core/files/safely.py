"""Locks and writes that leave nothing stuck or half done if the program is killed."""

import sys
from pathlib import Path
from typing import IO


def write_whole(path: Path, data: bytes) -> None:
    """A reader finds the old content or the new. Makes the folder, and raises OSError if the disk refuses."""
    path.parent.mkdir(parents=True, exist_ok=True)
    written = path.with_suffix(".part")
    written.write_bytes(data)
    written.replace(path)


def lock(file: IO[bytes], *, wait: bool = False) -> None:
    """It ends with the process. Without `wait`, raises OSError if another process has it."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_LOCK if wait else msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
