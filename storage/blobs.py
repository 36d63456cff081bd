"""Source files, each stored once under its SHA-256."""

import hashlib
from collections.abc import Iterator, Mapping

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


def all_digests(tx: Transaction) -> set[str]:
    return set(tx.execute(sa.select(blob.c.sha256)).scalars())


def every(tx: Transaction) -> Iterator[tuple[str, bytes]]:
    """Each file with its digest, one at a time."""
    # SQLite lets a damaged row hold text, hence the cast.
    query = sa.select(blob.c.sha256, sa.cast(blob.c.data, sa.LargeBinary))
    for sha256, data in tx.execute(query.execution_options(stream_results=True, max_row_buffer=1)):
        yield sha256, bytes(data)
