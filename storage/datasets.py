"""Datasets, with every version of their label sets and guidelines."""

from typing import Literal, TypeAlias

import sqlalchemy as sa

from storage.records import DatasetRow
from storage.store import Transaction
from storage.tables import dataset, guideline, label_set, metadata

Versioned: TypeAlias = Literal["label_set", "guideline"]

_ROWS = sa.select(
    *dataset.c["id", "name", "domain", "quorum", "licence", "archived", "created_by"],
    *(
        sa.select(sa.func.max(table.c.version)).where(table.c.dataset_id == dataset.c.id).scalar_subquery()
        for table in (label_set, guideline)
    ),
)
_BY_ID = _ROWS.where(dataset.c.id == sa.bindparam("id"))
_BODY = {
    table.name: sa.select(table.c.body).where(
        table.c.dataset_id == sa.bindparam("id"), table.c.version == sa.bindparam("version")
    )
    for table in (label_set, guideline)
}


def all_datasets(tx: Transaction) -> list[DatasetRow]:
    return [DatasetRow(*row) for row in tx.execute(_ROWS.order_by(dataset.c.id))]


def get(tx: Transaction, dataset_id: int) -> DatasetRow:
    return DatasetRow(*tx.execute(_BY_ID, {"id": dataset_id}).one())


def insert(tx: Transaction, name: str, domain: str, quorum: int, licence: str, created_by: int) -> int:
    row = sa.insert(dataset).values(
        name=name, domain=domain, quorum=quorum, licence=licence, created_by=created_by
    )
    return int(tx.execute(row.returning(dataset.c.id)).scalar_one())


def update(tx: Transaction, dataset_id: int, **values: str | int | bool) -> None:
    tx.execute(sa.update(dataset).where(dataset.c.id == dataset_id).values(values))


def body(tx: Transaction, of: Versioned, dataset_id: int, version: int) -> str:
    return str(tx.execute(_BODY[of], {"id": dataset_id, "version": version}).scalar_one())


def add_version(
    tx: Transaction, of: Versioned, dataset_id: int, version: int, body: str, member_id: int
) -> None:
    values = {"dataset_id": dataset_id, "version": version, "body": body, "member_id": member_id}
    tx.execute(sa.insert(metadata.tables[of]), values)
