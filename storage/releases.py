"""Releases, their items and their withdrawals. All three tables are append-only."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Final, NamedTuple

import sqlalchemy as sa
from msgspec import Struct

from storage import blobs
from storage.records import State
from storage.rows import fetch
from storage.store import Transaction
from storage.tables import (
    dataset,
    dataset_release,
    item,
    outside_author,
    release_item,
    release_withdrawal,
    revision,
)

_BATCH: Final = 200
_ITS_RELEASE: Final = release_item.c.release_id == dataset_release.c.id


class ReleaseRow(Struct, frozen=True):
    id: int
    dataset_id: int
    name: str
    member_id: int
    label_set_version: int
    guideline_version: int
    licence: str
    notes: str
    supersedes: int | None
    size: int
    created_at: datetime


class WithdrawalRow(Struct, frozen=True):
    release_id: int
    member_id: int
    reason: str
    created_at: datetime


class Frozen(NamedTuple):
    """A row of release_item."""

    position: int
    item_id: int
    revision: int
    round: int
    source: str
    page: int
    width: int
    height: int
    split: str
    provenance: str


class Candidate(NamedTuple):
    """An item, with the answer of its current revision."""

    id: int
    name: str
    source: str
    page: int
    width: int
    height: int
    state: State
    head: int
    round: int
    archived: bool
    answer: str | None


def of_dataset(tx: Transaction, dataset_id: int) -> list[ReleaseRow]:
    return fetch(tx, ReleaseRow, dataset_release, dataset_release.c.dataset_id == dataset_id)


def withdrawals(tx: Transaction, dataset_id: int) -> list[WithdrawalRow]:
    return fetch(tx, WithdrawalRow, release_withdrawal, release_withdrawal.c.dataset_id == dataset_id)


def insert(tx: Transaction, **values: str | int | None) -> int:
    row = sa.insert(dataset_release).values(values)
    return int(tx.execute(row.returning(dataset_release.c.id)).scalar_one())


def add_items(tx: Transaction, release_id: int, rows: Sequence[Frozen]) -> None:
    tx.execute(sa.insert(release_item), [row._asdict() | {"release_id": release_id} for row in rows])


def withdraw(tx: Transaction, dataset_id: int, release_id: int, member_id: int, reason: str) -> None:
    values = {"dataset_id": dataset_id, "release_id": release_id, "member_id": member_id, "reason": reason}
    tx.execute(sa.insert(release_withdrawal).inline(), values)


def candidates(tx: Transaction, dataset_id: int) -> list[Candidate]:
    """Every item in natural order."""
    head = sa.and_(revision.c.item_id == item.c.id, revision.c.number == item.c.head)
    query = sa.select(*(item.c[name] for name in Candidate._fields[:-1]), revision.c.answer)
    query = query.outerjoin_from(item, revision, head).where(item.c.dataset_id == dataset_id)
    return [Candidate(*row) for row in tx.execute(query.order_by(item.c.sort_key, item.c.name))]


def outside_authors(tx: Transaction, item_ids: Collection[int]) -> list[tuple[int, int, str]]:
    """The item, the revision that first named them, and the name."""
    query = sa.select(*outside_author.c["item_id", "revision", "name"])
    query = query.where(outside_author.c.item_id.in_(item_ids)).order_by(*outside_author.primary_key)
    return [(item_id, number, name) for item_id, number, name in tx.execute(query)]


def entries(tx: Transaction, release_id: int, size: int) -> Iterator[tuple[Frozen, str, bytes]]:
    """Each with the item's name and its packed document. No cursor stays open between batches."""
    its_revision = sa.and_(
        revision.c.item_id == release_item.c.item_id, revision.c.number == release_item.c.revision
    )
    query = (
        sa.select(*release_item.c[Frozen._fields], item.c.name, sa.cast(revision.c.document, sa.LargeBinary))
        .join_from(release_item, item, item.c.id == release_item.c.item_id)
        .join(revision, its_revision)
        .where(release_item.c.release_id == release_id)
        .order_by(release_item.c.position)
    )
    for start in range(0, size, _BATCH):
        rows = tx.execute(query.where(release_item.c.position.between(start, start + _BATCH - 1))).all()
        yield from ((Frozen(*row[:-2]), row[-2], row[-1]) for row in rows)


def holding(tx: Transaction, item_ids: Collection[int]) -> list[tuple[int, Frozen]]:
    """The rows of these items in all releases, each with its release's id."""
    query = sa.select(*release_item.c[("release_id", *Frozen._fields)])
    return [
        (row[0], Frozen(*row[1:])) for row in tx.execute(query.where(release_item.c.item_id.in_(item_ids)))
    ]


def listing(tx: Transaction, release_id: int) -> dict[str, tuple[int, str]]:
    """The revision and split of each item, by name, in the release's order."""
    query = (
        sa.select(item.c.name, release_item.c.revision, release_item.c.split)
        .join_from(release_item, item, item.c.id == release_item.c.item_id)
        .where(release_item.c.release_id == release_id)
        .order_by(release_item.c.position)
    )
    return {name: (number, split) for name, number, split in tx.execute(query)}


def split_sizes(tx: Transaction, release_id: int) -> tuple[dict[str, int], int]:
    """Also how many of its items have lost their image."""
    purged = sa.func.count().filter(release_item.c.source == blobs.PURGED)
    query = sa.select(release_item.c.split, sa.func.count(), purged).group_by(release_item.c.split)
    rows = tx.execute(query.where(release_item.c.release_id == release_id)).all()
    return {split: count for split, count, _ in rows}, sum(row[2] for row in rows)


def fixed_splits(tx: Transaction, dataset_id: int) -> list[tuple[int, str, int, str]]:
    """The item, source, page and split of all that any release has put in a split."""
    query = sa.select(*release_item.c["item_id", "source", "page", "split"]).distinct()
    query = query.where(_ITS_RELEASE, dataset_release.c.dataset_id == dataset_id, release_item.c.split != "")
    return [(item_id, source, page, split) for item_id, source, page, split in tx.execute(query)]


def showing(tx: Transaction, sha256: str) -> list[tuple[str, str]]:
    """The dataset and name of each release that a purge of this image would leave a gap in."""
    shown = sa.select(item.c.id).where(item.c.source == sha256)
    holding = sa.union(
        sa.select(release_item.c.release_id).where(release_item.c.source == sha256),
        sa.select(release_item.c.release_id).where(
            release_item.c.item_id.in_(shown), release_item.c.source != blobs.PURGED
        ),
    )
    query = sa.select(dataset.c.name, dataset_release.c.name).where(
        dataset.c.id == dataset_release.c.dataset_id, dataset_release.c.id.in_(holding)
    )
    return [(of, name) for of, name in tx.execute(query.order_by(dataset_release.c.id))]


def voided(tx: Transaction, release_id: int) -> list[tuple[int, int, str]]:
    """The item, the verdict and the item's record, for each approval of a released round that is set aside.

    For a degraded copy those are its original's, since the copy was made.
    """
    query = """SELECT e.item_id, v.id, e.provenance FROM voiding o JOIN verdict v ON v.id = o.verdict_id
        {} WHERE e.release_id = :release"""
    joins = (
        "JOIN release_item e ON e.item_id = v.item_id AND e.revision = v.revision AND e.round = v.round",
        """JOIN recipe c ON c.from_item = v.item_id AND c.from_revision = v.revision
        AND c.from_round = v.round AND c.created_at <= o.created_at
        JOIN release_item e ON e.item_id = c.item_id""",
    )
    if tx.execute(sa.text("SELECT 1 FROM voiding LIMIT 1")).first() is None:
        return []
    found = (tx.execute(sa.text(query.format(join)), {"release": release_id}) for join in joins)
    return [(item_id, verdict_id, record) for rows in found for item_id, verdict_id, record in rows]
