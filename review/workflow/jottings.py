"""Unfinished work on an item that is no document, such as half a comment. It stays on this computer."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

import msgspec

from annotators.core.codec import Codec
from annotators.core.document import Document, Element
from annotators.core.errors import InputError
from annotators.core.files.safely import write_whole
from review.workflow.journal import recovery_folder
from review.workflow.workspace import Actor

T = TypeVar("T")
Kind: TypeAlias = Literal["comment", "choices", "deleted"]


def keep(actor: Actor, item_id: int, kind: Kind, value: object) -> None:
    """None forgets it. A disk that refuses stops no work, since the window still has the value."""
    path = _path(actor, item_id, kind)
    with suppress(OSError, UnicodeError):
        if value is None:
            path.unlink()
            return
        write_whole(path, msgspec.json.encode(value))


def kept(actor: Actor, item_id: int, kind: Kind, shape: type[T]) -> T | None:
    try:
        return msgspec.json.decode(_path(actor, item_id, kind).read_bytes(), type=shape)
    except (OSError, msgspec.DecodeError):
        return None


def keep_deleted(actor: Actor, item_id: int, codec: Codec, deleted: tuple[Element, ...]) -> None:
    keep(actor, item_id, "deleted", msgspec.Raw(codec.encode(Document(deleted))) if deleted else None)


def kept_deleted(actor: Actor, item_id: int, codec: Codec) -> tuple[Element, ...]:
    try:
        return codec.decode(_path(actor, item_id, "deleted").read_bytes()).elements
    except (OSError, InputError):
        return ()


def _path(actor: Actor, item_id: int, kind: Kind) -> Path:
    return recovery_folder(actor.workspace) / f"{actor.member_id}-{item_id}.{kind}"
