"""Datasets, with every version of their label sets and guidelines."""

import sqlalchemy as sa

from storage.errors import NoSuchItem
from storage.records import DatasetRow, Item
from storage.rows import columns
from storage.store import Transaction, on_server
from storage.tables import dataset, guideline, item, label_set, metadata
from storage.versions import Versioned

_ROWS = sa.select(
    *dataset.c["id", "name", "domain", "quorum", "licence", "archived", "created_by"],
    *(
        sa.select(sa.func.max(table.c.version)).where(table.c.dataset_id == dataset.c.id).scalar_subquery()
        for table in (label_set, guideline)
    ),
)
_ALL = _ROWS.order_by(dataset.c.id)
_BY_ID = _ROWS.where(dataset.c.id == sa.bindparam("id"))
_WITH_ITEM = _ROWS.add_columns(*columns(Item, item)).where(
    item.c.dataset_id == dataset.c.id, item.c.id == sa.bindparam("id")
)
_BODY = {
    table.name: sa.select(table.c.body).where(
        table.c.dataset_id == sa.bindparam("id"), table.c.version == sa.bindparam("version")
    )
    for table in (label_set, guideline)
}


def all_datasets(tx: Transaction) -> list[DatasetRow]:
    return [DatasetRow(*row) for row in tx.execute(_ALL)]


def get(tx: Transaction, dataset_id: int) -> DatasetRow:
    return DatasetRow(*tx.execute(_BY_ID, {"id": dataset_id}).one())


def with_item(tx: Transaction, item_id: int) -> tuple[DatasetRow, Item]:
    row = tx.execute(_WITH_ITEM, {"id": item_id}).first()
    if row is None:
        raise NoSuchItem(item_id)
    split = len(_ROWS.selected_columns)
    return DatasetRow(*row[:split]), Item(*row[split:])


def lock(tx: Transaction, dataset_id: int) -> None:
    """Until the transaction ends, others who import into the dataset or change its settings wait."""
    if on_server(tx):
        tx.execute(sa.select(dataset.c.id).where(dataset.c.id == dataset_id).with_for_update(key_share=True))


def insert(tx: Transaction, name: str, domain: str, quorum: int, licence: str, created_by: int) -> int:
    row = sa.insert(dataset).values(
        name=name, domain=domain, quorum=quorum, licence=licence, created_by=created_by
    )
    return int(tx.execute(row.returning(dataset.c.id)).scalar_one())


def update(tx: Transaction, dataset_id: int, **values: str | int | bool) -> None:
    tx.execute(sa.update(dataset).where(dataset.c.id == dataset_id).values(values))


def body(tx: Transaction, of: Versioned, dataset_id: int, version: int) -> str:
    """A version never changes, so each connection to a server asks for it once."""
    known = tx.info.setdefault("bodies", {}) if on_server(tx) else {}
    if known.get((of, dataset_id), (None, ""))[0] == version:
        return str(known[of, dataset_id][1])
    text = str(tx.execute(_BODY[of], {"id": dataset_id, "version": version}).scalar_one())
    # One that this transaction wrote may yet be rolled back.
    if tx.info.get("adding") is not tx.get_transaction():
        known[of, dataset_id] = (version, text)
    return text


def add_version(
    tx: Transaction, of: Versioned, dataset_id: int, version: int, body: str, member_id: int
) -> None:
    tx.info["adding"] = tx.get_transaction()
    values = {"dataset_id": dataset_id, "version": version, "body": body, "member_id": member_id}
    tx.execute(sa.insert(metadata.tables[of]), values)
