"""Source files, each stored once under its SHA-256."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any, Final

import sqlalchemy as sa

from storage.errors import StorageError
from storage.store import Transaction, on_server
from storage.tables import blob

# The source of an item whose image was purged: an empty file, so that every checksum still holds.
PURGED: Final = hashlib.sha256(b"").hexdigest()

_DATA = sa.select(blob.c.data).where(blob.c.sha256 == sa.bindparam("sha256"))
_INSERT = "INSERT INTO blob (sha256, data) VALUES (%(sha256)s, %(data)b) ON CONFLICT DO NOTHING"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def put(tx: Transaction, files: Mapping[str, bytes]) -> None:
    known = set(tx.execute(sa.select(blob.c.sha256).where(blob.c.sha256.in_(files))).scalars())
    new = [{"sha256": sha256, "data": data} for sha256, data in files.items() if sha256 not in known]
    if new and on_server(tx):
        # Another import may be adding the same file. Sorted, so that neither waits for the other in turn.
        with _binary_cursor(tx) as cursor:
            cursor.executemany(_INSERT, sorted(new, key=lambda row: str(row["sha256"])))
    elif new:
        tx.execute(sa.insert(blob), new)


def get(tx: Transaction, sha256: str) -> bytes:
    if on_server(tx):
        with _binary_cursor(tx) as cursor:
            row = cursor.execute("SELECT data FROM blob WHERE sha256 = %s", [sha256]).fetchone()
    else:
        row = tx.execute(_DATA, {"sha256": sha256}).first()
    if row is None:
        raise StorageError(f"The workspace no longer holds the image {sha256[:12]}.")
    return bytes(row[0])


def all_digests(tx: Transaction) -> set[str]:
    return set(tx.execute(sa.select(blob.c.sha256)).scalars())


def every(tx: Transaction) -> Iterator[tuple[str, bytes]]:
    """Each file with its digest, one at a time."""
    if on_server(tx):
        yield from ((sha256, get(tx, sha256)) for sha256 in sorted(all_digests(tx)))
        return
    # SQLite lets a damaged row hold text, hence the cast.
    query = sa.select(blob.c.sha256, sa.cast(blob.c.data, sa.LargeBinary))
    for sha256, data in tx.execute(query.execution_options(stream_results=True, max_row_buffer=1)):
        yield sha256, bytes(data)


def _binary_cursor(tx: Transaction) -> Any:
    """SQLAlchemy's cursor would fetch hexadecimal text: twice the traffic, and five times as long."""
    driver = tx.connection.driver_connection
    assert driver is not None
    return driver.cursor(binary=True)
