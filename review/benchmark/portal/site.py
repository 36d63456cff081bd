"""The workspace as the portal sees it, and how its rules refuse."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Final, Self

from annotators.core.errors import InputError
from review.workflow.errors import Refused
from review.workflow.workspace import Workspace, checked_password, clean_name, clean_text, refusals
from storage import addresses
from storage.portal import logins
from storage.store import Store

# They would turn the text around them on a page.
_TURNING: Final = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


class Missing(InputError):
    """There is no such thing, or the asker may not know of it."""


class TooOften(Refused):
    def __init__(self, message: str) -> None:
        super().__init__("too-often", message=message)


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Site:
    store: Store
    now: Callable[[], datetime] = utc_now

    @classmethod
    def open(cls, location: str, password: str | None = None) -> Self:
        if addresses.is_server(location):
            return cls(Store.open_for_portal(location, password))
        return cls(Workspace.open(location).store)

    def close(self) -> None:
        self.store.close()


def line(text: str, what: str, most: int, *, needed: bool = False) -> str:
    """One line of a stranger's text."""
    return " ".join(prose(text, what, most, needed=needed).split())


def prose(text: str, what: str, most: int, *, needed: bool = False) -> str:
    if len(text) > most:
        raise InputError(f"{what} can have at most {most:,} characters.")
    letters = unicodedata.normalize("NFC", clean_text(text)).replace("\r\n", "\n")
    kept = (c for c in letters if c in "\n\t" or (unicodedata.category(c) != "Cc" and c not in _TURNING))
    text = "".join(c for c in kept if c not in "\ufffe\uffff").strip()
    if needed and not text:
        raise InputError(f"{what} is needed.")
    return text


def portal_logins(workspace: Workspace) -> list[str]:
    return workspace.store.at_once(logins.names) if workspace.login else []


def set_portal_login(workspace: Workspace, name: str, password: str) -> str:
    """Makes the login, or gives it a new password. Returns the address to serve with."""
    if workspace.login is None:
        raise InputError("An SQLite workspace has no logins. The portal opens the file as it is.")
    if not workspace.is_owner:
        message = (
            "Only the database's owner can set the portal's login, since it reads entrants' credentials."
        )
        raise Refused("not-owner", workspace.login, message)
    name = clean_name(name, "The portal's login")
    with refusals(name), workspace.store.writing() as tx:
        logins.set_login(tx, name, checked_password(password))
    return addresses.with_login(workspace.location, name)
