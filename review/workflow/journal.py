"""A local, append-only record of each edit, kept until the database has the draft.

A journal is lines of JSON: the document as it was found, then one change for each edit. So making an
edit safe costs the same in a large document as in a small one, and works while the database refuses.
"""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

import msgspec

from annotators.core.changes import Change
from annotators.core.codec import Codec
from annotators.core.errors import InputError
from annotators.core.files.safely import lock
from review.home import home
from review.workflow import datasets, drafts
from review.workflow.drafts import Work
from review.workflow.workspace import Actor, Workspace
from storage import items
from storage.errors import StorageError


class _Start(msgspec.Struct):
    member_id: int
    item_id: int
    writer: str
    seen: tuple[str, int] | None
    document: msgspec.Raw


class _Step(msgspec.Struct):
    serial: int
    base: int
    borrowed: frozenset[int]
    active_seconds: float
    change: msgspec.Raw
    restored: int = 0
    drawn_on: str = ""


class Recovery(msgspec.Struct, frozen=True):
    items: list[str]
    # Journals that could not be used. They are left where they are.
    problems: list[str]


class Journal:
    """The file appears with the first edit. Its methods raise OSError if the disk refuses."""

    def __init__(self, actor: Actor, start: Work, codec: Codec) -> None:
        self._path = recovery_folder(actor.workspace) / f"{start.writer}.journal"
        self._member_id = actor.member_id
        self._start = start
        self._codec = codec
        self._file: IO[bytes] | None = None

    def record(self, work: Work, change: Change) -> None:
        try:
            if self._file is None:
                self._file = self._begin()
            encoded = msgspec.Raw(self._codec.encode_change(change))
            step = _Step(
                *(work.serial, work.base, work.borrowed, work.active_seconds),
                *(encoded, work.restored, work.drawn_on),
            )
            _append(self._file, step)
        except OSError:
            # A later change means nothing without this one, so the next edit starts the file afresh.
            self._start = replace(self._start, document=work.document)
            self.close()
            raise

    def close(self) -> None:
        """Leaves the file for `recover`."""
        file, self._file = self._file, None
        if file:
            file.close()

    def discard(self, stored: Work) -> None:
        """The database has `stored`. A later edit begins a new file from there."""
        self._start = stored
        self.close()
        if self._path.exists():
            self._path.unlink()

    def _begin(self) -> IO[bytes]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        file = self._file = self._path.open("wb", buffering=0)
        lock(file)
        start, document = self._start, msgspec.Raw(self._codec.encode(self._start.document))
        _append(file, _Start(self._member_id, start.item_id, start.writer, start.seen, document))
        return file


def recover(workspace: Workspace) -> Recovery:
    """Turns what killed programs left into drafts of the members who drew it."""
    recovery = Recovery([], [])
    for path in sorted(recovery_folder(workspace).glob("*.journal"), key=_modified):
        try:
            with path.open("rb") as file:
                if not _is_abandoned(file):
                    continue
                # The last line is empty, or was cut short by the kill.
                lines = file.read().split(b"\n")[:-1]
            if len(lines) > 1:
                recovery.items.append(_replay(workspace, lines))
            path.unlink()
        except FileNotFoundError:
            continue
        except (OSError, InputError, StorageError, LookupError, msgspec.DecodeError) as error:
            recovery.problems.append(f"{path}: This recovery file cannot be used ({error}).")
    return recovery


def _replay(workspace: Workspace, lines: list[bytes]) -> str:
    start = msgspec.json.decode(lines[0], type=_Start)
    with workspace.store.reading() as tx:
        item = items.get(tx, start.item_id)
        codec = datasets.load(tx, item.dataset_id).rules.codec
    work = Work(item.id, 0, codec.decode(bytes(start.document)), writer=start.writer, seen=start.seen)
    for line in lines[1:]:
        step = msgspec.json.decode(line, type=_Step)
        document = codec.decode_change(bytes(step.change)).apply(work.document)
        work = Work(
            item.id,
            step.base,
            document,
            step.borrowed,
            step.active_seconds,
            work.writer,
            step.serial,
            work.seen,
            step.restored,
            step.drawn_on,
        )
    drafts.save(Actor(workspace, start.member_id), work)
    return item.name


def _append(file: IO[bytes], record: msgspec.Struct) -> None:
    line = msgspec.json.encode(record) + b"\n"
    if file.write(line) != len(line):
        raise OSError("the disk took only part of the edit")


def recovery_folder(workspace: Workspace) -> Path:
    # A copy of a workspace has the same id, and must not take the original's journals.
    place = hashlib.sha256(os.fsencode(workspace.path or _server_place(workspace.location))).hexdigest()[:8]
    return home() / "recovery" / f"{workspace.store.workspace_id}-{place}"


def _server_place(location: str) -> str:
    """The login and the database. A server may be reached under several names, and with other options."""
    parts = urlsplit(location)
    return f"{parts.username}{parts.path}"


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0


def _is_abandoned(file: IO[bytes]) -> bool:
    try:
        lock(file)
    except OSError:
        return False
    return True
