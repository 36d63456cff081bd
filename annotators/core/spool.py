"""Keeps in a temporary file what there may be too much of for memory."""

import os
import pickle
import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterator
from typing import IO, Any, Final, NamedTuple

# Small work never touches the disk.
_IN_MEMORY_BYTES: Final = 1_000_000


class Spool:
    """A list of byte strings that only grows. Safe to share between threads.

    Where no temporary file can be written, it stays in memory.
    """

    def __init__(self) -> None:
        self._ends = array("Q", [0])
        self._file: IO[bytes] | None = None
        # What comes after the bytes that the file has.
        self._tail, self._filed = bytearray(), 0
        self._room = _IN_MEMORY_BYTES
        self._turn = threading.Lock()

    def __len__(self) -> int:
        return len(self._ends) - 1

    def add(self, data: bytes) -> int:
        """Returns its position."""
        with self._turn:
            if len(self._tail) > self._room:
                self._spill()
            self._tail += data
            self._ends.append(self._filed + len(self._tail))
            return len(self._ends) - 2

    def __getitem__(self, position: int) -> bytes:
        with self._turn:
            start, end = self._ends[position], self._ends[position + 1]
            if self._file is None or start >= self._filed:
                return bytes(self._tail[start - self._filed : end - self._filed])
            if hasattr(os, "pread"):
                return os.pread(self._file.fileno(), end - start, start)
            self._file.seek(start)
            return self._file.read(end - start)

    def __iter__(self) -> Iterator[bytes]:
        return map(self.__getitem__, range(len(self)))

    def _spill(self) -> None:
        try:
            if self._file is None:
                # It has no name, so not even a kill leaves it behind.
                self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.seek(self._filed)
            whole = self._file.write(self._tail) == len(self._tail)
        except OSError:
            whole = False
        if whole:
            self._tail, self._filed = bytearray(), self._filed + len(self._tail)
        self._room = _IN_MEMORY_BYTES + 2 * len(self._tail)


class Shelved(NamedTuple):
    """A value that lies in a spool. It goes to another process as its bytes."""

    spool: Spool
    position: int

    def get(self) -> Any:
        """A new copy each time."""
        return pickle.loads(self.spool[self.position])

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self.spool[self.position],)


def shelve(spool: Spool, value: Any) -> Any:
    """Gives a stand-in for `fetch`, or the value itself if it cannot be put away."""
    try:
        data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    except (pickle.PicklingError, AttributeError, TypeError, RecursionError):
        return value
    return Shelved(spool, spool.add(data))


def fetch(held: Any) -> Any:
    return held.get() if isinstance(held, Shelved) else held
