"""Entrants and their credentials."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.portal.tables import credential, entrant, entry, reset, secret
from storage.records import folded
from storage.rows import fetch
from storage.store import Transaction, on_server


@dataclass(frozen=True, slots=True)
class Entrant:
    id: int
    name: str
    affiliation: str
    email: str
    # The member who is the same person.
    member_id: int | None
    blocked: bool
    created_at: datetime


@dataclass(frozen=True, slots=True, repr=False)
class Credential:
    entrant_id: int
    password_hash: str
    session_key: str
    token_hash: str | None


def everyone(tx: Transaction) -> list[Entrant]:
    return fetch(tx, Entrant, entrant)


def count(tx: Transaction) -> int:
    return tx.execute(sa.select(sa.func.count()).select_from(entrant)).scalar_one()


def by_id(tx: Transaction, entrant_id: int) -> Entrant | None:
    return next(iter(fetch(tx, Entrant, entrant, entrant.c.id == entrant_id)), None)


def by_name(tx: Transaction, name: str) -> Entrant | None:
    return next(iter(fetch(tx, Entrant, entrant, entrant.c.folded_name == folded(name))), None)


def add(tx: Transaction, name: str, affiliation: str, email: str, now: datetime) -> int:
    row = sa.insert(entrant).values(
        name=name, folded_name=folded(name), affiliation=affiliation, email=email, created_at=now
    )
    return int(tx.execute(row.returning(entrant.c.id)).scalar_one())


def update(tx: Transaction, entrant_id: int, **values: Any) -> None:
    tx.execute(sa.update(entrant).where(entrant.c.id == entrant_id).values(values))


def lock(tx: Transaction, entrant_id: int) -> None:
    """Until the transaction ends, the same entrant's other requests wait."""
    if on_server(tx):
        tx.execute(sa.select(entrant.c.id).where(entrant.c.id == entrant_id).with_for_update(key_share=True))


def credential_of(tx: Transaction, entrant_id: int) -> Credential | None:
    return next(iter(fetch(tx, Credential, credential, credential.c.entrant_id == entrant_id)), None)


def with_token(tx: Transaction, token_hash: str) -> Entrant | None:
    owner = sa.select(credential.c.entrant_id).where(credential.c.token_hash == token_hash)
    return next(iter(fetch(tx, Entrant, entrant, entrant.c.id.in_(owner))), None)


def set_credential(tx: Transaction, entrant_id: int, **values: Any) -> None:
    changing = sa.update(credential).where(credential.c.entrant_id == entrant_id).values(values)
    if not tx.execute(changing).rowcount:
        tx.execute(sa.insert(credential).values(entrant_id=entrant_id, **values))


def add_reset(tx: Transaction, entrant_id: int, code_hash: str, expires_at: datetime) -> None:
    tx.execute(sa.insert(reset).values(entrant_id=entrant_id, code_hash=code_hash, expires_at=expires_at))


def take_reset(tx: Transaction, entrant_id: int, code_hash: str, now: datetime) -> bool:
    """Using one code voids the entrant's others."""
    own = reset.c.entrant_id == entrant_id
    taking = sa.delete(reset).where(own, reset.c.code_hash == code_hash, reset.c.expires_at > now)
    if taken := bool(tx.execute(taking).rowcount):
        tx.execute(sa.delete(reset).where(own))
    return taken


def kept_secret(tx: Transaction, name: str, fresh: str) -> str:
    adding = "INSERT INTO portal_secret (name, value) VALUES (:name, :value) ON CONFLICT DO NOTHING"
    tx.execute(sa.text(adding), {"name": name, "value": fresh})
    return str(tx.execute(sa.select(secret.c.value).where(secret.c.name == name)).scalar_one())


def of_edition(tx: Transaction, edition_id: int) -> list[Entrant]:
    """Those who have entered."""
    entered = sa.select(entry.c.entrant_id).where(entry.c.edition_id == edition_id)
    return fetch(tx, Entrant, entrant, entrant.c.id.in_(entered))
