"""Source files, each stored once under its SHA-256."""

import hashlib
from collections.abc import Mapping

import sqlalchemy as sa

from storage.store import Transaction
from storage.tables import blob

_DATA = sa.select(blob.c.data).where(blob.c.sha256 == sa.bindparam("sha256"))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def put(tx: Transaction, files: Mapping[str, bytes]) -> None:
    known = set(tx.execute(sa.select(blob.c.sha256).where(blob.c.sha256.in_(files))).scalars())
    new = [{"sha256": sha256, "data": data} for sha256, data in files.items() if sha256 not in known]
    if new:
        tx.execute(sa.insert(blob), new)


def get(tx: Transaction, sha256: str) -> bytes:
    return bytes(tx.execute(_DATA, {"sha256": sha256}).scalar_one())


def all_digests(tx: Transaction) -> list[str]:
    return list(tx.execute(sa.select(blob.c.sha256)).scalars())
