"""Documents and changes as JSON, the form in which they are stored."""

import operator
from collections.abc import Sequence
from functools import reduce
from typing import Any, Final

import msgspec

from annotators.core.changes import Change
from annotators.core.document import Answer, Document, Element, Value
from annotators.core.errors import InputError

DOCUMENT_VERSION: Final = 1


class _Envelope(msgspec.Struct):
    version: int
    elements: msgspec.Raw
    answer: Answer
    properties: dict[str, Value]


class Codec:
    def __init__(self, element_types: Sequence[type[Element]]) -> None:
        element: Any = reduce(operator.or_, element_types)
        self._elements = msgspec.json.Decoder(tuple[element, ...])
        self._change = msgspec.json.Decoder(
            tuple[tuple[str, ...], tuple[tuple[int, element], ...], Answer, dict[str, Value]]
        )

    def encode(self, document: Document) -> bytes:
        elements = msgspec.Raw(msgspec.json.encode(document.elements))
        return msgspec.json.encode(
            _Envelope(DOCUMENT_VERSION, elements, document.answer, document.properties)
        )

    def encode_checked(self, document: Document) -> bytes:
        """Refuses what would not read back: msgspec checks nothing itself and writes NaN as null."""
        try:
            data = self.encode(document)
            same = self.decode(data) == document
        except (TypeError, ValueError, InputError) as error:
            raise InputError(f"The document holds a value that cannot be stored ({error}).") from error
        if not same:
            raise InputError("The document holds a value that would change in storage.")
        if len(document.positions) != len(document.elements):
            raise InputError("Two elements of the document have the same id.")
        return data

    def decode(self, data: bytes) -> Document:
        try:
            stored = msgspec.json.decode(data, type=_Envelope)
            if stored.version > DOCUMENT_VERSION:
                raise InputError("This document was written by a newer Truthmark. Update the program.")
            return Document(self._elements.decode(stored.elements), stored.answer, stored.properties)
        except msgspec.DecodeError as error:
            raise InputError(f"The document cannot be read: {error}") from error

    def encode_change(self, change: Change) -> bytes:
        return msgspec.json.encode((change.removed, change.placed, change.answer, change.properties))

    def decode_change(self, data: bytes) -> Change:
        try:
            return Change(*self._change.decode(data))
        except msgspec.DecodeError as error:
            raise InputError(f"The change cannot be read: {error}") from error
