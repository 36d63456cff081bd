"""A workspace, and a member acting in it."""

import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final, Self, TypeVar

from msgspec import Struct

from annotators.core.errors import InputError
from review.workflow import connections, passwords
from review.workflow.errors import Refused
from storage import addresses, blobs, logins, members
from storage.errors import ConnectError, GuardRefusal
from storage.records import ROLES, Member, Role, folded
from storage.store import Store, Transaction, on_server

T = TypeVar("T")

_MAX_NAME: Final = 200


class Workspace:
    def __init__(self, store: Store) -> None:
        self.store = store

    @classmethod
    def open(cls, location: str | Path, password: str | None = None) -> Self:
        """A server's password is the argument, or comes from the URL, libpq's places or the keyring.

        A connection file stands for the workspace that it names.
        """
        return cls(_unlocking(connections.resolved(str(location)).location, password, Store.open))

    @classmethod
    def create(
        cls,
        location: str | Path,
        founder: str,
        *,
        password: str | None = None,
        founder_password: str | None = None,
        existing_login: bool = False,
    ) -> Self:
        """The founder holds all roles.

        On a server `location` and `password` are the owner's. The result is opened as the founder if
        their password was given and works, and otherwise as the owner.
        """
        name = clean_name(founder, "A member")

        def found(tx: Transaction) -> None:
            members.insert(tx, name, ROLES, None)
            if on_server(tx) and logins.ensure_login(tx, name, existing_ok=existing_login):
                if founder_password is None:
                    raise InputError("The first member's login needs a password (--password-stdin).", name)
                logins.set_password(tx, name, checked_password(founder_password))

        with refusals(name):
            created = cls(_unlocking(location, password, lambda at, secret: Store.create(at, found, secret)))
        if created.login and founder_password:
            with suppress(ConnectError):
                as_founder = cls.open(addresses.with_login(str(location), name), founder_password)
                created.close()
                return as_founder
        return created

    @classmethod
    def populated(
        cls, location: str | Path, populate: Callable[[Transaction], None], password: str | None = None
    ) -> Self:
        """A new workspace that `populate` fills. On a server it is opened as the owner."""
        with refusals():
            return cls(_unlocking(location, password, lambda at, secret: Store.create(at, populate, secret)))

    @property
    def location(self) -> str:
        """It never holds a password."""
        return self.store.location

    @property
    def title(self) -> str:
        return self.store.title

    @property
    def path(self) -> Path | None:
        """None on a server."""
        return self.store.path

    @property
    def login(self) -> str | None:
        """On a server: the member's name, or the owner's, who is no member."""
        return self.store.login

    @property
    def is_owner(self) -> bool:
        return self.login is not None and self.store.member_id is None

    def members(self) -> list[Member]:
        return self.store.at_once(members.all_members)

    def member_names(self) -> dict[int, str]:
        return self.store.at_once(members.names)

    def member_named(self, name: str) -> Member:
        everyone = self.members()
        for member in everyone:
            if folded(member.name) == folded(name.strip()):
                return member
        raise InputError(
            f"There is no member “{name}”. The members are: {', '.join(m.name for m in everyone)}."
        )

    def acting_as(self, name: str) -> "Actor":
        if self.login is None:
            return Actor(self, self.member_named(name).id)
        if self.store.member_id is None:
            raise Refused("owner", self.login)
        if name != self.login:
            raise Refused("not-you", name, f"You are logged in as {self.login}, and can act as nobody else.")
        return Actor(self, self.store.member_id)

    def source_bytes(self, sha256: str) -> bytes:
        if sha256 == blobs.PURGED:
            raise InputError("This image was purged.")
        return self.store.at_once(lambda tx: blobs.get(tx, sha256))

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


class Actor(Struct, frozen=True):
    """Roles are read anew in each transaction, so a change to them holds at once."""

    workspace: Workspace
    member_id: int

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self.workspace.store.reading() as tx:
            yield tx

    @contextmanager
    def writing(self, where: str = "") -> Iterator[Transaction]:
        with refusals(where), self.workspace.store.writing() as tx:
            yield tx

    def at_once(self, work: Callable[[Transaction], T], *, writes: bool = False, where: str = "") -> T:
        with refusals(where):
            return self.workspace.store.at_once(work, writes=writes)

    def member(self, tx: Transaction) -> Member:
        return next(member for member in members.all_members(tx) if member.id == self.member_id)

    def require(self, tx: Transaction, role: Role, *alternatives: Role) -> None:
        member = self.member(tx)
        if not member.active:
            raise Refused("inactive", member.name)
        if member.roles.isdisjoint((role, *alternatives)):
            raise Refused(f"not-{role}", member.name)


@contextmanager
def refusals(where: str = "") -> Iterator[None]:
    """Puts the guards' refusals into words."""
    try:
        yield
    except GuardRefusal as refusal:
        raise Refused(refusal.code, where) from refusal


def checked_password(password: str) -> str:
    if not password or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in password):
        raise InputError("A password cannot be empty, or hold control characters.")
    return password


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


def _unlocking(
    location: str | Path, password: str | None, connect: Callable[[str | Path, str | None], Store]
) -> Store:
    if not addresses.is_server(location):
        return connect(_path_of(location), None)
    try:
        return connect(location, password)
    except ConnectError as error:
        given = password or "password" in addresses.split(str(location)).secrets
        if error.kind != "password" or given or not (kept := passwords.recall(str(location))):
            raise
    return connect(location, kept)


def _path_of(location: str | Path) -> Path:
    text = str(location)
    if text.startswith("sqlite:///"):
        return Path(text.removeprefix("sqlite:///"))
    if "://" in text:
        # Only the scheme is repeated, because the rest may hold a password.
        raise InputError(f"A workspace is a file or a postgresql:// address, not {text.partition('://')[0]}.")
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
