"""A workspace, and a member acting in it."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Self

from annotators.core.errors import InputError
from review.workflow.errors import Refused
from storage import blobs, members
from storage.errors import GuardRefusal
from storage.records import ROLES, Member, Role, folded
from storage.store import Store, Transaction

_MAX_NAME: Final = 200


class Workspace:
    def __init__(self, store: Store) -> None:
        self.store = store

    @classmethod
    def open(cls, location: str | Path) -> Self:
        return cls(Store.open(_path_of(location)))

    @classmethod
    def create(cls, location: str | Path, founder: str) -> Self:
        """The founder holds all roles."""
        name = clean_name(founder, "A member")
        return cls(Store.create(_path_of(location), lambda tx: members.insert(tx, name, ROLES, None)))

    @property
    def path(self) -> Path:
        return self.store.path

    def members(self) -> list[Member]:
        with self.store.reading() as tx:
            return members.all_members(tx)

    def member_named(self, name: str) -> Member:
        everyone = self.members()
        for member in everyone:
            if folded(member.name) == folded(name.strip()):
                return member
        raise InputError(
            f"There is no member “{name}”. The members are: {', '.join(m.name for m in everyone)}."
        )

    def acting_as(self, name: str) -> "Actor":
        return Actor(self, self.member_named(name).id)

    def source_bytes(self, sha256: str) -> bytes:
        with self.store.reading() as tx:
            return blobs.get(tx, sha256)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


@dataclass(frozen=True, slots=True)
class Actor:
    """Roles are read anew in each transaction, so a change to them holds at once."""

    workspace: Workspace
    member_id: int

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self.workspace.store.reading() as tx:
            yield tx

    @contextmanager
    def writing(self, where: str = "") -> Iterator[Transaction]:
        try:
            with self.workspace.store.writing() as tx:
                yield tx
        except GuardRefusal as refusal:
            raise Refused(refusal.code, where) from refusal

    def member(self, tx: Transaction) -> Member:
        return next(member for member in members.all_members(tx) if member.id == self.member_id)

    def require(self, tx: Transaction, role: Role, *alternatives: Role) -> None:
        member = self.member(tx)
        if not member.active:
            raise Refused("inactive", member.name)
        if member.roles.isdisjoint((role, *alternatives)):
            raise Refused(f"not-{role}", member.name)


def clean_name(name: str, of: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if not name:
        raise InputError(f"{of} needs a name.")
    if len(name) > _MAX_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise InputError(f"A name can have up to {_MAX_NAME} characters, and no control characters.")
    return name


def clean_text(text: str) -> str:
    """What no database can hold is shown as a replacement character."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd").strip()


def _path_of(location: str | Path) -> Path:
    text = str(location)
    if text.startswith("sqlite:///"):
        return Path(text.removeprefix("sqlite:///"))
    if "://" in text:
        # Only the scheme is repeated, because the rest may hold a password.
        raise InputError(f"This version opens SQLite files only, not {text.partition('://')[0]} addresses.")
    try:
        return Path(text).expanduser()
    except RuntimeError:
        # The name starts with "~", but is nobody's home folder.
        return Path(text)


def is_workspace(path: Path) -> bool:
    """Whether a file is a database at all, whatever it is called."""
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False
