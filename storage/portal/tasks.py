"""Tasks, their editions, and what the portal may see of the releases behind them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Final, NamedTuple

import sqlalchemy as sa

from storage import blobs
from storage.portal import views
from storage.portal.tables import download, edition, task
from storage.rows import fetch
from storage.store import Transaction
from storage.tables import dataset_release

_BATCH: Final = 200


@dataclass(frozen=True, slots=True)
class TaskRow:
    id: int
    name: str
    domain: str
    settings: str
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Edition:
    id: int
    task_id: int
    release_id: int
    salt: str
    keeps_names: bool
    dataset: str
    # The release's.
    name: str
    licence: str
    size: int
    withdrawn: bool


class ItemRow(NamedTuple):
    position: int
    name: str
    split: str
    source: str
    page: int
    width: int
    height: int
    item_id: int
    degraded_from: int | None


def all_tasks(tx: Transaction) -> list[TaskRow]:
    return fetch(tx, TaskRow, task)


def all_editions(tx: Transaction) -> dict[int, list[Edition]]:
    """By task, oldest first."""
    query = sa.select(
        *edition.c["id", "task_id", "release_id", "salt", "keeps_names"],
        *views.release.c["dataset", "name", "licence", "size", "withdrawn"],
    ).where(views.release.c.edition_id == edition.c.id)
    found = defaultdict(list)
    for row in tx.execute(query.order_by(edition.c.id)):
        found[row.task_id].append(Edition(*row))
    return found


def add(tx: Transaction, **values: Any) -> int:
    return int(tx.execute(sa.insert(task).values(values).returning(task.c.id)).scalar_one())


def set_settings(tx: Transaction, task_id: int, settings: str) -> None:
    tx.execute(sa.update(task).where(task.c.id == task_id).values(settings=settings))


def delete(tx: Transaction, task_id: int) -> None:
    tx.execute(sa.delete(task).where(task.c.id == task_id))


def add_edition(tx: Transaction, **values: Any) -> int:
    return int(tx.execute(sa.insert(edition).values(values).returning(edition.c.id)).scalar_one())


def delete_edition(tx: Transaction, edition_id: int) -> None:
    tx.execute(sa.delete(edition).where(edition.c.id == edition_id))


def of_dataset(tx: Transaction, dataset_id: int) -> list[str]:
    """The names of the tasks that use a release of it."""
    releases = sa.select(dataset_release.c.id).where(dataset_release.c.dataset_id == dataset_id)
    using = sa.select(edition.c.task_id).where(edition.c.release_id.in_(releases))
    return list(tx.execute(sa.select(task.c.name).where(task.c.id.in_(using)).order_by(task.c.id)).scalars())


def delete_without_editions(tx: Transaction) -> None:
    tx.execute(sa.delete(task).where(task.c.id.not_in(sa.select(edition.c.task_id))))


def labels_and_guideline(tx: Transaction, edition_id: int) -> tuple[str, str]:
    query = sa.select(*views.release.c["labels", "guideline"]).where(views.release.c.edition_id == edition_id)
    labels, guideline = tx.execute(query).one()
    return labels, guideline


def split_sizes(tx: Transaction, edition_id: int) -> dict[str, int]:
    """Purged items are not counted, but a split that had only those is still listed."""
    kept = sa.func.count().filter(views.item.c.source != blobs.PURGED)
    query = sa.select(views.item.c.split, kept).where(views.item.c.edition_id == edition_id)
    return dict(tx.execute(query.group_by(views.item.c.split)).all())


def items(tx: Transaction, edition_id: int, position: int | None = None) -> list[ItemRow]:
    """Without those whose image was purged."""
    query = sa.select(*views.item.c[ItemRow._fields]).order_by(views.item.c.position)
    query = query.where(views.item.c.edition_id == edition_id, views.item.c.source != blobs.PURGED)
    if position is not None:
        query = query.where(views.item.c.position == position)
    return [ItemRow(*row) for row in tx.execute(query)]


def documents(tx: Transaction, edition_id: int, positions: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    """Packed. No cursor stays open between batches."""
    query = sa.select(views.truth.c.position, sa.cast(views.truth.c.document, sa.LargeBinary))
    query = query.where(views.truth.c.edition_id == edition_id)
    for start in range(0, len(positions), _BATCH):
        rows = tx.execute(query.where(views.truth.c.position.in_(positions[start : start + _BATCH]))).all()
        yield from ((position, bytes(document)) for position, document in rows)


def source(tx: Transaction, edition_id: int, position: int) -> bytes:
    """Empty if it was purged."""
    here = (views.source.c.edition_id == edition_id, views.source.c.position == position)
    return bytes(tx.execute(sa.select(views.source.c.data).where(*here)).scalar() or b"")


def insiders(tx: Transaction, of: Edition, member_ids: Collection[int]) -> set[int]:
    """Those who worked on undegraded items of the task, unless all of this edition's are degraded."""
    as_made = sa.exists().where(views.item.c.edition_id == of.id, views.item.c.degraded_from.is_(None))
    if not member_ids or not tx.execute(sa.select(as_made)).scalar():
        return set()
    worked = sa.exists().where(views.insider.c.task_id == of.task_id)
    return {
        one
        for one in member_ids
        if tx.execute(sa.select(worked.where(views.insider.c.member_id == one))).scalar()
    }


def note_download(tx: Transaction, edition_id: int, entrant_id: int, part: str, now: datetime) -> None:
    """Only the first counts."""
    statement = """INSERT INTO portal_download (edition_id, entrant_id, part, created_at)
        VALUES (:edition, :entrant, :part, :now) ON CONFLICT DO NOTHING"""
    moment = sa.bindparam("now", now, type_=download.c.created_at.type)
    tx.execute(sa.text(statement).bindparams(moment, edition=edition_id, entrant=entrant_id, part=part))


def downloads(tx: Transaction, entrant_id: int) -> list[tuple[int, str, datetime]]:
    query = sa.select(*download.c["edition_id", "part", "created_at"])
    query = query.where(download.c.entrant_id == entrant_id).order_by(download.c.created_at.desc())
    return [(edition_id, part, time) for edition_id, part, time in tx.execute(query)]


def download_counts(tx: Transaction, part: str | None = None) -> dict[int, int]:
    """By edition."""
    query = sa.select(download.c.edition_id, sa.func.count()).group_by(download.c.edition_id)
    rows = tx.execute(query.where(download.c.part == part) if part else query)
    return dict(rows.all())
