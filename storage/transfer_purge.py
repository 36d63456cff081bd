"""The only deletions from history. They lift the guards, so on PostgreSQL only the owner can make them."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Final

import sqlalchemy as sa

from storage import blobs, guards
from storage.errors import StorageError
from storage.portal import tables as portal
from storage.portal import tasks
from storage.records import Item
from storage.rows import fetch
from storage.store import Store, Transaction, on_server
from storage.tables import blob, dataset, event, item, metadata, release_item, revision

_BATCH: Final = 500
_BUSY_SECONDS: Final = 10
_SOURCE_COLUMNS: Final = [
    key.parent for table in metadata.sorted_tables for key in table.foreign_keys if key.references(blob)
]


@contextmanager
def unguarded(tx: Transaction) -> Iterator[None]:
    """A failure needs no repair, because the transaction's rollback brings the guards back."""
    if not on_server(tx):
        tx.exec_driver_sql("PRAGMA secure_delete = ON")
    guards.remove(tx)
    # Without these, deleting each image would read every item to check the references.
    for at, column in enumerate(_SOURCE_COLUMNS):
        tx.exec_driver_sql(f'CREATE INDEX purging_{at} ON "{column.table.name}" ("{column.name}")')
    yield
    for at in range(len(_SOURCE_COLUMNS)):
        tx.exec_driver_sql(f"DROP INDEX purging_{at}")
    guards.install(tx)


def showing(tx: Transaction, sha256: str) -> list[Item]:
    return fetch(tx, Item, item, item.c.source == sha256)


def delete_dataset(tx: Transaction, dataset_id: int) -> set[str]:
    """Returns the images that went with it: those that no other dataset uses."""
    ids = sa.select(item.c.id).where(item.c.dataset_id == dataset_id)
    images = _ever_shown(tx, ids)
    for table in reversed(metadata.sorted_tables):
        if "item_id" in table.c:
            tx.execute(sa.delete(table).where(table.c.item_id.in_(ids)))
        if "dataset_id" in table.c:
            tx.execute(sa.delete(table).where(table.c.dataset_id == dataset_id))
    tx.execute(sa.delete(dataset).where(dataset.c.id == dataset_id))
    # The portal's editions, with their entries, have gone with the releases.
    tasks.delete_without_editions(tx)
    return _delete_unused(tx, images)


def delete_image(tx: Transaction, sha256: str) -> set[str]:
    """Returns it, with the images that it had replaced, unless other items use those."""
    ids = sa.select(item.c.id).where(item.c.source == sha256)
    images = _ever_shown(tx, ids)
    blobs.put(tx, {blobs.PURGED: b""})
    drawn_on_it = sa.or_(revision.c.source == sha256, revision.c.item_id.in_(ids))
    tx.execute(sa.update(revision).where(drawn_on_it).values(source=blobs.PURGED))
    # A release may hold one of the images that this one replaced.
    tx.execute(sa.update(release_item).where(release_item.c.item_id.in_(ids)).values(source=blobs.PURGED))
    tx.execute(sa.update(item).where(item.c.source == sha256).values(archived=True))
    for column in _SOURCE_COLUMNS:
        tx.execute(sa.update(column.table).where(column == sha256).values({column.name: blobs.PURGED}))
    return _delete_unused(tx, images)


def rewrite(store: Store) -> None:
    """Deleted rows linger in a database's files until those are written anew."""
    if store.path is None:
        # The planner's statistics hold samples of the values, small images among them.
        for name in (*metadata.tables, *portal.metadata.tables, "pg_statistic"):
            store.at_once(partial(_rewrite_table, name), writes=True)
        return
    try:
        with closing(sqlite3.connect(store.path, timeout=_BUSY_SECONDS, isolation_level=None)) as connection:
            connection.execute("VACUUM")
            busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    except sqlite3.Error as error:
        raise StorageError(f"{store.path}: {error}.") from error
    if busy:
        raise StorageError(f"{store.path}: Another program is reading it.")


def _rewrite_table(name: str, tx: Transaction) -> None:
    tx.exec_driver_sql(f'VACUUM (FULL, ANALYZE) "{name}"')


def _ever_shown(tx: Transaction, ids: sa.Select[int]) -> set[str]:
    current = sa.select(item.c.source).where(item.c.id.in_(ids))
    drawn_on = sa.select(revision.c.source).where(revision.c.item_id.in_(ids))
    # An image that was replaced before anyone drew on it is named only by the event.
    replaced = sa.select(sa.func.substr(event.c.detail, 5, 64)).where(
        event.c.kind == "new-source", event.c.item_id.in_(ids)
    )
    return set(tx.execute(sa.union(current, drawn_on, replaced)).scalars())


def _delete_unused(tx: Transaction, candidates: Collection[str]) -> set[str]:
    unused = [~sa.exists().where(column == blob.c.sha256) for column in _SOURCE_COLUMNS]
    listed, gone = sorted(candidates), set[str]()
    for start in range(0, len(listed), _BATCH):
        deleting = sa.delete(blob).where(blob.c.sha256.in_(listed[start : start + _BATCH]), *unused)
        gone.update(tx.execute(deleting.returning(blob.c.sha256)).scalars())
    return gone - {blobs.PURGED}
