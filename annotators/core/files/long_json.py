"""Reads a large JSON file without holding it: the entries of its lists lie in a spool until asked for."""

import io
import json
import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO, Any, Final

import msgspec

from annotators.core.files.decoding import JsonFile
from annotators.core.files.tree import Tree
from annotators.core.limits import MAX_JSON_LISTS, MAX_JSON_VALUES
from annotators.core.report import Progress, Report
from annotators.core.spool import Spool

# A smaller file is parsed at once.
_LONG_BYTES: Final = 2_000_000
_CHUNK: Final = 1 << 20
# Past this many characters in one entry, the file is probably damaged. It is then parsed whole.
_LONGEST_ENTRY: Final = 1 << 23
_SPACE: Final = re.compile(r"[ \t\n]*")
_AFTER_ENTRY: Final = re.compile(r"[ \t\n]*([,\]}:])[ \t\n]*")
_DECODER: Final = json.JSONDecoder(strict=False)


def read_json(tree: Tree, file: str, report: Report) -> JsonFile:
    """The outermost lists may be `Entries`. A file with a fault, or not in UTF-8, is parsed whole."""
    with tree.open(file) as stream:
        if stream.seek(0, io.SEEK_END) > _LONG_BYTES and _within_limits(stream):
            stream.seek(0)
            with suppress(ValueError, RecursionError):
                return _LongFile(stream, file, report.progress)
    return JsonFile(tree.read(file), file, report)


def _within_limits(stream: IO[bytes]) -> bool:
    stream.seek(0)
    lists = values = 0
    while chunk := stream.read(1 << 20):
        lists, values = lists + chunk.count(b"[") + chunk.count(b"{"), values + chunk.count(b",")
    return lists <= MAX_JSON_LISTS and values <= MAX_JSON_VALUES


def is_list(value: object) -> bool:
    return isinstance(value, list | Entries)


class Entries(Sequence[Any]):
    """Each is parsed anew when it is asked for."""

    def __init__(self) -> None:
        self.texts, self.lines = Spool(), array("Q")

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: Any) -> Any:
        return _parsed(self.texts[index])

    def __iter__(self) -> Iterator[Any]:
        return map(_parsed, self.texts)


def _parsed(text: bytes) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        # Such as NaN, or a tab within a text.
        return _DECODER.decode(text.decode())


class _LongFile(JsonFile):
    def __init__(self, stream: IO[bytes], where: str, progress: Progress) -> None:
        self.where = where
        with io.TextIOWrapper(stream, "utf-8-sig") as text:
            self.value = _Scanner(text, progress).whole()

    def entries(self, key: str) -> Sequence[Any]:
        found = self.value.get(key)
        return found if isinstance(found, Entries) else super().entries(key)

    def place(self, key: str, index: int) -> str:
        return f"{self.where}:{self.value[key].lines[index]}"


class _Scanner:
    """Raises ValueError at whatever it does not expect."""

    def __init__(self, text: IO[str], progress: Progress) -> None:
        self._source, self._progress = text, progress
        self._text, self._at = "", 0
        self._line, self._counted = 1, 0

    def whole(self) -> Entries | dict[str, Any]:
        value: Entries | dict[str, Any]
        if self._takes("["):
            value = self._list()
        elif self._takes("{"):
            value = self._object()
        else:
            raise ValueError
        if self._peek():
            raise ValueError
        return value

    def _object(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        while True:
            key = self._value()[0]
            if not (isinstance(key, str) and self._takes(":")):
                raise ValueError
            found[key] = self._list() if self._takes("[") else self._value()[0]
            if self._takes("}"):
                return found
            if not self._takes(","):
                raise ValueError

    def _list(self) -> Entries:
        entries = Entries()
        if self._takes("]"):
            return entries
        while True:
            _, start, after = self._value()
            entries.lines.append(self._line_at(start))
            entries.texts.add(self._text[start : self._at].encode())
            self._at = after.end()
            if after[1] == "]":
                return entries
            if after[1] != ",":
                raise ValueError

    def _value(self) -> tuple[Any, int, re.Match[str]]:
        """With its start and the mark that follows it, which shows that a number was not cut short."""
        if self._text[self._at : self._at + 1] != "{":
            self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError:
                pass
            else:
                if after := _AFTER_ENTRY.match(self._text, end):
                    start, self._at = self._at, end
                    return value, start, after
            if len(self._text) > _LONGEST_ENTRY or not self._read_on():
                raise ValueError

    def _takes(self, mark: str) -> bool:
        found = self._peek() == mark
        self._at += found
        return found

    def _peek(self) -> str:
        """The next character that is no space; empty at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def _read_on(self) -> bool:
        self._progress.check()
        self._line_at(self._at)
        rest = self._text[self._at :]
        more = self._source.read(max(_CHUNK, len(rest)))
        self._text, self._at, self._counted = rest + more, 0, 0
        return bool(more)

    def _line_at(self, at: int) -> int:
        self._line += self._text.count("\n", self._counted, at)
        self._counted = at
        return self._line
