"""Passwords for servers, kept in the system's keyring and nowhere else."""

import re
import secrets
from contextlib import suppress
from typing import Final

from storage import addresses

_SERVICE: Final = "Truthmark"
# Without the signs that are mistaken for each other when read out or copied by hand.
_SIGNS: Final = "abcdefghjkmnpqrstuvwxyz23456789"


def generate() -> str:
    """A first password, of 79 bits."""
    return "-".join("".join(secrets.choice(_SIGNS) for _ in range(4)) for _ in range(4))


def looks_generated(password: str) -> bool:
    return re.search(f"([{_SIGNS}]{{4}}-){{3}}[{_SIGNS}]{{4}}", password) is not None


def without_password(location: str) -> str:
    """What may be shown or stored."""
    return addresses.split(location).location if "://" in location else location


def remember(location: str, password: str) -> bool:
    """Returns False if this computer has no keyring, or it is locked."""
    import keyring

    # Each system's keyring fails with exceptions of its own.
    with suppress(Exception):
        keyring.set_password(_SERVICE, _account(location), password)
        return recall(location) == password
    return False


def recall(location: str) -> str | None:
    import keyring

    with suppress(Exception):
        return keyring.get_password(_SERVICE, _account(location))
    return None


def forget(location: str) -> None:
    import keyring

    with suppress(Exception):
        keyring.delete_password(_SERVICE, _account(location))


def _account(location: str) -> str:
    # With its options, because they can name another host, which must not be sent this password.
    return without_password(location)
