"""Failures that a user can act on. Their text is shown as it is."""


class InputError(Exception):
    """Bad input. The message says where, what is wrong and, if known, what to do."""

    def __init__(self, message: str, where: str = "") -> None:
        super().__init__(f"{where}: {message}" if where else message)
        self.message = message
        self.where = where


class Cancelled(Exception):
    """The user stopped a long piece of work."""
