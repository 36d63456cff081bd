"""Single items and batches of them. Lists are in `listing`, and queues in `offers`."""

from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from functools import lru_cache
from typing import Final, NamedTuple

import sqlalchemy as sa

from storage import leases
from storage.errors import NoSuchItem
from storage.records import STATES, Item, State, folded, sort_key
from storage.rows import columns, fetch
from storage.store import Transaction, on_server
from storage.tables import item, skip

_BATCH: Final = 500
_BY_ID = sa.select(*columns(Item, item)).where(item.c.id == sa.bindparam("id"))
_BY_NAME = sa.select(*columns(Item, item)).where(
    item.c.dataset_id == sa.bindparam("dataset"), item.c.name.in_(sa.bindparam("names"))
)


class NewItem(NamedTuple):
    name: str
    source: str
    page: int
    width: int
    height: int


def get(tx: Transaction, item_id: int) -> Item:
    row = tx.execute(_BY_ID, {"id": item_id}).first()
    if row is None:
        raise NoSuchItem(item_id)
    return Item(*row)


def named(tx: Transaction, dataset_id: int, names: Collection[str]) -> dict[str, Item]:
    return {
        row.name: Item(*row) for row in tx.execute(_BY_NAME, {"dataset": dataset_id, "names": list(names)})
    }


def containing(tx: Transaction, dataset_id: int, text: str) -> list[Item]:
    matches = item.c.folded_name.contains(folded(text), autoescape=True)
    return fetch(tx, Item, item, item.c.dataset_id == dataset_id, matches)


def batches(tx: Transaction, dataset_id: int) -> Iterator[list[Item]]:
    """Every item in natural order, the archived ones last."""
    for archived in (False, True):
        for rows in tx.execute(_in_order(dataset_id, archived, on_server(tx))).partitions(_BATCH):
            yield [Item(*row) for row in rows]


@lru_cache(maxsize=32)
def _in_order(dataset_id: int, archived: bool, streamed: bool) -> sa.Executable:
    query = sa.select(*columns(Item, item)).where(
        item.c.dataset_id == dataset_id, item.c.archived == archived
    )
    return query.order_by(item.c.sort_key, item.c.id).execution_options(stream_results=streamed)


def insert(tx: Transaction, dataset_id: int, added_by: int, new: Sequence[NewItem]) -> None:
    shared = {"dataset_id": dataset_id, "added_by": added_by}
    rows = [
        one._asdict() | shared | {"sort_key": sort_key(one.name), "folded_name": folded(one.name)}
        for one in new
    ]
    if rows:
        tx.execute(sa.insert(item), rows)


def set_source(tx: Transaction, item_id: int, new: NewItem) -> None:
    values = {"source": new.source, "page": new.page, "width": new.width, "height": new.height}
    tx.execute(sa.update(item).where(item.c.id == item_id).values(values))


def set_archived(tx: Transaction, item_id: int, archived: bool) -> None:
    tx.execute(sa.update(item).where(item.c.id == item_id).values(archived=archived))


def counts(tx: Transaction, dataset_id: int, *, archived: bool = False) -> dict[State, int]:
    found = dict(tx.execute(_by_state(dataset_id, archived)).all())
    # "generated" is there only where some are.
    return dict.fromkeys(STATES, 0) | found


@lru_cache(maxsize=32)
def _by_state(dataset_id: int, archived: bool) -> sa.Select[State, int]:
    query = sa.select(item.c.state, sa.func.count()).group_by(item.c.state)
    return query.where(item.c.dataset_id == dataset_id, item.c.archived == archived)


def assignees(tx: Transaction, item_ids: Collection[int]) -> list[int | None]:
    return list(tx.execute(sa.select(item.c.assigned_to).where(item.c.id.in_(item_ids))).scalars())


def lease(tx: Transaction, item_id: int, member_id: int, duration: timedelta) -> None:
    """In place of those that the member held. Another's running lease is left alone."""
    leases.hold(tx, member_id, [item_id], duration)


def release(tx: Transaction, member_id: int) -> None:
    leases.hold(tx, member_id, [], timedelta())


def set_skipped(tx: Transaction, item_id: int, member_id: int, revision: int) -> None:
    """The guards free the member's lease on it."""
    tx.execute(sa.delete(skip).where(skip.c.item_id == item_id, skip.c.member_id == member_id))
    tx.execute(sa.insert(skip).values(item_id=item_id, member_id=member_id, revision=revision))
