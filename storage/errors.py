"""How storage fails."""


class StorageError(Exception):
    """The database cannot be opened, read or written. The text says why and what to do."""


class GuardRefusal(Exception):
    """One of the database's own guards refused a write. `code` names the rule."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code
