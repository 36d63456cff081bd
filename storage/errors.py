"""How storage fails."""

from typing import Literal, TypeAlias

ConnectProblem: TypeAlias = Literal["host", "password", "certificate", "database", "schema", "member"]


class StorageError(Exception):
    """The database cannot be opened, read or written. The text says why and what to do."""


class NoSuchItem(LookupError):
    """It was purged. A KeyError or IndexError, which is a bug, must never be taken for this."""

    def __init__(self, item_id: int) -> None:
        super().__init__(f"the workspace has no item {item_id}")


class GuardRefusal(Exception):
    """One of the database's own guards refused a write. `code` names the rule."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


class Offline(StorageError):
    """The server cannot be reached, or the connection dropped. A write may or may not have been saved."""


class ConnectError(StorageError):
    """A workspace on a server cannot be opened. `kind` says what is to be put right."""

    def __init__(self, kind: ConnectProblem, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Unreachable(ConnectError, Offline):
    """No server answers: a wrong host when opening, an outage later."""
