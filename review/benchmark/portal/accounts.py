"""Entrants' accounts. An entrant is no member, and has no login to the database."""

import hashlib
import hmac
import ipaddress
import re
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Final

from annotators.core.errors import InputError
from review.benchmark.portal.site import Site, line
from review.benchmark.portal.throttle import Throttle
from review.workflow.errors import Refused
from storage.errors import GuardRefusal
from storage.portal import entrants
from storage.portal.entrants import Entrant
from storage.records import folded

MIN_PASSWORD: Final = 10
MAX_PASSWORD: Final = 200
MAX_NAME: Final = 60
_EMAIL: Final = re.compile(r"[^@\s]+@[^@\s]+")
_TAKEN: Final = "This name is taken. Choose another."
_BLOCKED: Final = "The organisers have blocked this account."


def digest(secret: str) -> str:
    """For long random secrets, which need no slow hash."""
    return hashlib.sha256(secret.strip().encode(errors="replace")).hexdigest()


class Accounts:
    """`address` is where a request came from."""

    def __init__(self, site: Site) -> None:
        # An extra of the installation, which the window's side of these rules does without.
        from argon2 import PasswordHasher

        self._site, self._hasher = site, PasswordHasher()
        self._registering = Throttle(30, minutes=60)
        # The lowest limit is for one name from one place, so that a stranger cannot easily lock it.
        self._failing = (Throttle(5, minutes=15), Throttle(50, minutes=15), Throttle(50, minutes=15))

    def register(
        self, name: str, password: str, *, affiliation: str = "", email: str = "", address: str = ""
    ) -> Entrant:
        name = line(name, "A name", MAX_NAME, needed=True)
        if not any(letter.isalnum() for letter in name):
            raise InputError("A name needs a letter or a digit.")
        profile, secret = _profile(affiliation, email), _checked(password)
        self._registering.take(_network(address), self._site.now())
        hashed = self._hasher.hash(secret)
        try:
            with self._site.store.writing() as tx:
                if entrants.by_name(tx, name):
                    raise InputError(_TAKEN)
                entrant_id = entrants.add(
                    tx, name, profile["affiliation"], profile["email"], self._site.now()
                )
                entrants.set_credential(tx, entrant_id, password_hash=hashed, session_key=_key())
                made = entrants.by_id(tx, entrant_id)
        except GuardRefusal as refusal:
            raise InputError(_TAKEN) from refusal
        assert made
        return made

    def log_in(self, name: str, password: str, address: str = "") -> Entrant:
        from argon2.exceptions import InvalidHashError, VerificationError

        name = line(name[:MAX_NAME], "A name", MAX_NAME)
        with self._tried(name, address):
            with self._site.store.reading() as tx:
                entrant = entrants.by_name(tx, name)
                kept = entrants.credential_of(tx, entrant.id) if entrant else None
            right = False
            with suppress(VerificationError, InvalidHashError):
                right = kept is not None and self._hasher.verify(kept.password_hash, _normal(password))
            if not (right and entrant):
                raise InputError("The name or the password is wrong.")
        return _allowed(entrant)

    def change_password(self, entrant: Entrant, old: str, new: str, address: str = "") -> None:
        """Ends the entrant's sessions, and voids their token."""
        secret = _checked(new)
        self.log_in(entrant.name, old, address)
        values = self._new_credential(secret)
        with self._site.store.writing() as tx:
            entrants.set_credential(tx, entrant.id, **values)

    def reset_password(self, name: str, code: str, new: str, address: str = "") -> Entrant:
        name, secret = line(name[:MAX_NAME], "A name", MAX_NAME), _checked(new)
        with self._tried(name, address):
            values = self._new_credential(secret)
            with self._site.store.writing() as tx:
                entrant = entrants.by_name(tx, name)
                if not (entrant and entrants.take_reset(tx, entrant.id, digest(code), self._site.now())):
                    raise InputError("The name or the code is wrong, or the code has expired.")
                entrants.set_credential(tx, entrant.id, **values)
        return _allowed(entrant)

    def set_profile(self, entrant: Entrant, affiliation: str, email: str) -> None:
        with self._site.store.writing() as tx:
            entrants.update(tx, entrant.id, **_profile(affiliation, email))

    def session_of(self, entrant: Entrant) -> str:
        kept = self._site.store.at_once(lambda tx: entrants.credential_of(tx, entrant.id))
        return f"{entrant.id}:{kept.session_key if kept else ''}"

    def in_session(self, session: str) -> Entrant | None:
        number = session.partition(":")[0]
        found = self._site.store.at_once(lambda tx: entrants.by_id(tx, int(number)))
        valid = found and not found.blocked and hmac.compare_digest(session, self.session_of(found))
        return found if valid else None

    def end_sessions(self, entrant: Entrant) -> None:
        with self._site.store.writing() as tx:
            entrants.set_credential(tx, entrant.id, session_key=_key())

    def new_token(self, entrant: Entrant) -> str:
        """It replaces the one before, and cannot be shown again."""
        token = f"tm_{secrets.token_urlsafe(32)}"
        with self._site.store.writing() as tx:
            entrants.set_credential(tx, entrant.id, token_hash=digest(token))
        return token

    def with_token(self, token: str) -> Entrant | None:
        found = self._site.store.at_once(lambda tx: entrants.with_token(tx, digest(token)))
        return found and _allowed(found)

    def cookie_secret(self) -> str:
        """Kept in the database, so that sessions outlast a restart."""
        with self._site.store.writing() as tx:
            return entrants.kept_secret(tx, "cookies", secrets.token_hex(32))

    def _new_credential(self, password: bytes) -> dict[str, str | None]:
        return {"password_hash": self._hasher.hash(password), "session_key": _key(), "token_hash": None}

    @contextmanager
    def _tried(self, name: str, address: str) -> Iterator[None]:
        place = _network(address)
        keyed = list(zip(self._failing, ((folded(name), place), place, folded(name)), strict=True))
        for throttle, key in keyed:
            throttle.take(key, self._site.now())
        yield
        for throttle, key in keyed:
            throttle.give_back(key)


def _allowed(entrant: Entrant) -> Entrant:
    if entrant.blocked:
        raise Refused("blocked", message=_BLOCKED)
    return entrant


def _key() -> str:
    return secrets.token_hex(16)


def _network(address: str) -> str:
    """One subscriber has a whole IPv6 network."""
    with suppress(ValueError):
        found = ipaddress.IPv6Address(address)
        return str(found.ipv4_mapped or ipaddress.IPv6Network((int(found), 64), strict=False))
    return address


def _normal(password: str) -> bytes:
    """Keyboards compose the same letters differently."""
    return unicodedata.normalize("NFKC", password[: MAX_PASSWORD + 1]).encode(errors="replace")


def _checked(password: str) -> bytes:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(f"A password needs {MIN_PASSWORD} to {MAX_PASSWORD} characters.")
    return _normal(password)


def _profile(affiliation: str, email: str) -> dict[str, str]:
    email = line(email, "The e-mail address", 200)
    if email and not _EMAIL.fullmatch(email):
        raise InputError("This is no e-mail address.")
    return {"affiliation": line(affiliation, "The affiliation", 120), "email": email}
