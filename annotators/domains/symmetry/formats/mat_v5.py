"""MAT files of versions 5 to 7. SciPy's reader trusts the sizes and type codes that a file claims."""

import math
import struct
import zlib
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotators.core.errors import InputError
from annotators.domains.symmetry.formats.mat_arrays import (
    DAMAGED,
    MAX_BYTES,
    Array,
    Budget,
    Cells,
    Structs,
    text_of,
)

_HEADER_BYTES: Final = 128
_PEEK_BYTES: Final = 2_048
_MAX_VARIABLES: Final = 10_000
_MATRIX, _COMPRESSED, _UTF8 = 14, 15, 16
_NUMBERS: Final = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_TYPES: Final = _NUMBERS | {17: "u2", 18: "u4"}
_CELL, _STRUCT, _CHAR, _OPAQUE = 1, 2, 4, 17
_NUMERIC: Final = range(6, 16)
_COMPLEX: Final = 0x800


class _Part(NamedTuple):
    type: int
    data: memoryview


class _Parts:
    """The tagged parts of one array, in turn."""

    def __init__(self, data: memoryview, order: str) -> None:
        self._data, self._at, self.order = data, 0, order

    def take(self) -> _Part:
        at = self._at
        kind, size = struct.unpack_from(f"{self.order}II", self._data, at)
        if kind >> 16:
            kind, size, start, self._at = kind & 0xFFFF, kind >> 16, at + 4, at + 8
        else:
            start, self._at = at + 8, at + 8 + size + -size % 8
        if start + size > min(len(self._data), self._at):
            raise InputError(DAMAGED)
        return _Part(kind, self._data[start : start + size])

    def numbers(self, part: _Part | None = None) -> NDArray[Any]:
        kind, data = part or self.take()
        return np.frombuffer(data, self.order + _TYPES[kind])

    def heading(self) -> tuple[int, list[int], str]:
        """The class with its flags, the dimensions and the name."""
        flags = int(self.numbers()[0])
        if flags & 0xFF == _OPAQUE:
            return flags, [0, 0], bytes(self.take().data[:64]).decode("latin-1")
        shape = self.numbers()
        if not 2 <= len(shape) <= 32 or shape.dtype.kind == "f" or min(shape.tolist()) < 0:
            raise InputError(DAMAGED)
        return flags, shape.tolist(), bytes(self.take().data[:64]).decode("latin-1")


_FAULTS: Final = (struct.error, zlib.error, ValueError, KeyError, IndexError, OverflowError)


def beginnings(start: bytes) -> dict[str, bytes]:
    """The first bytes of each variable that the start of a file shows."""
    found = {}
    with suppress(InputError, *_FAULTS):
        for name, beginning, _ in _variables(start, whole=False):
            found[name] = beginning
    return found


def load(data: bytes, wanted: Container[str], budget: Budget) -> dict[str, Array]:
    found = {}
    try:
        for name, _, (kind, body) in _variables(data, whole=True):
            if name not in wanted:
                continue
            if kind == _COMPRESSED:
                unpacker = zlib.decompressobj()
                size = struct.unpack(f"{_order(data)}II", zlib.decompressobj().decompress(body, 8))[1]
                budget.charge(size=size)
                body = memoryview(unpacker.decompress(body, min(size, MAX_BYTES) + 16))[8:]
                if not unpacker.eof:
                    raise InputError(DAMAGED)
            else:
                budget.charge(size=len(body))
            found[name] = _array(_Part(_MATRIX, body), _order(data), budget, 0)
    except _FAULTS as error:
        raise InputError(DAMAGED) from error
    return found


def _order(data: bytes) -> str:
    return {b"IM": "<", b"MI": ">"}[data[_HEADER_BYTES - 2 : _HEADER_BYTES]]


def _variables(data: bytes, *, whole: bool) -> Iterator[tuple[str, bytes, _Part]]:
    order, at = _order(data), _HEADER_BYTES
    for _ in range(_MAX_VARIABLES):
        if at >= len(data):
            return
        kind, size = struct.unpack_from(f"{order}II", data, at)
        body, at = memoryview(data)[at + 8 : at + 8 + size], at + 8 + size
        if kind not in (_MATRIX, _COMPRESSED) or (whole and len(body) < size):
            raise InputError(DAMAGED)
        beginning = bytes(body[:_PEEK_BYTES])
        if kind == _COMPRESSED:
            beginning = zlib.decompressobj().decompress(beginning, _PEEK_BYTES)[8:]
        yield _Parts(memoryview(beginning), order).heading()[2], beginning, _Part(kind, body)
    raise InputError(f"The file holds {_MAX_VARIABLES:,} variables or more, which is the limit.")


def _array(part: _Part, order: str, budget: Budget, depth: int) -> Array:
    budget.charge(depth=depth)
    if part.type != _MATRIX:
        raise InputError(DAMAGED)
    if not part.data:
        return np.zeros((0, 0))
    parts = _Parts(part.data, order)
    flags, shape, _ = parts.heading()
    kind, count = flags & 0xFF, math.prod(shape)
    if kind == _CELL:
        budget.charge(arrays=count)
        return Cells(shape[0], [_array(parts.take(), order, budget, depth + 1) for _ in range(count)])
    if kind == _STRUCT:
        width, packed = int(parts.numbers()[0]), parts.take().data
        starts = range(0, len(packed), max(width, 1))
        budget.charge(arrays=max(count, 1) * max(len(starts), 1))
        fields = [bytes(packed[at : at + width]).partition(b"\0")[0].decode("latin-1") for at in starts]
        return Structs(
            [{name: _array(parts.take(), order, budget, depth + 1) for name in fields} for _ in range(count)]
        )
    if kind == _CHAR and len(shape) == 2:
        return _text(parts, shape, budget) if count else ""
    if kind in _NUMERIC and len(shape) == 2 and not flags & _COMPLEX:
        return parts.numbers().reshape(shape, order="F") if count else np.zeros((0, 0))
    return None


def _text(parts: _Parts, shape: list[int], budget: Budget) -> str | Cells:
    part = parts.take()
    if part.type != _UTF8:
        return text_of(parts.numbers(part).reshape(shape, order="F"), budget)
    text, rows = bytes(part.data).decode(errors="replace"), shape[0]
    if rows == 1:
        return text
    budget.charge(arrays=rows)
    return Cells(rows, [text[row::rows] for row in range(rows)])


def is_cell(beginning: bytes) -> bool:
    """The class is the lowest byte of the flags, at whichever end that is."""
    return bool(beginning) and beginning[8 if beginning[0] else 11] == _CELL
