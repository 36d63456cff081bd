"""Who holds which item. On a server members have no right to the lease columns, and call functions."""

from datetime import datetime, timedelta
from functools import cache
from typing import Any, Final

import sqlalchemy as sa

from storage import offers
from storage.columns import Now
from storage.offers import Task
from storage.store import Transaction, on_server
from storage.tables import dataset, item

_CLAIM: Final = sa.text("SELECT claim(:me, :dataset, :task, :after, :keep, :count, :seconds)")
_OFFER: Final = sa.text("SELECT offer(:me, :dataset, :task, :after, :count)")
_HOLD: Final = sa.text("SELECT hold(:me, CAST(:items AS integer[]), :seconds)")
_RENEW: Final = sa.text("SELECT renew(:me, :seconds)")


def is_free_for(member_id: int | sa.ColumnElement[int]) -> sa.ColumnElement[bool]:
    return sa.or_(item.c.lease_by.is_(None), item.c.lease_by == member_id, item.c.lease_until < Now())


def offered(
    tx: Transaction, member_id: int, dataset_id: int, task: Task, after: int | None, count: int
) -> list[int]:
    """What "Next" would offer, never `after` itself."""
    values: dict[str, Any] = {"me": member_id, "dataset": dataset_id, "after": after or 0}
    if on_server(tx):
        return list(tx.execute(_OFFER, values | {"task": task, "count": count}).scalar_one())
    archived, place, now = tx.execute(_start(), values).one()
    values |= {"key": place or "", "now": now, "count": count}
    found: dict[int, None] = {}
    for search in () if archived else _searches(task):
        if len(found) >= count:
            break
        found |= dict.fromkeys(tx.execute(search, values).scalars())
    return list(found)[:count]


@cache
def _start() -> sa.Select[bool, str, str]:
    key = sa.select(item.c.sort_key).where(item.c.id == sa.bindparam("after")).scalar_subquery()
    query = sa.select(dataset.c.archived, key, sa.cast(Now(), sa.Text))
    return query.where(dataset.c.id == sa.bindparam("dataset"))


def claim(
    tx: Transaction,
    member_id: int,
    dataset_id: int,
    task: Task,
    after: int | None,
    *,
    keep: bool,
    count: int,
    duration: timedelta,
) -> list[int]:
    """Leases the next items, with `after` if it is to be kept, in place of those that the member held."""
    count = min(count, offers.MOST_LEASES - 1)
    if on_server(tx):
        values = {"me": member_id, "dataset": dataset_id, "task": task, "after": after or 0, "keep": keep}
        return list(
            tx.execute(_CLAIM, values | {"count": count, "seconds": duration.total_seconds()}).scalar_one()
        )
    found = offered(tx, member_id, dataset_id, task, after, count)
    if found or keep:
        hold(tx, member_id, [*found, after] if keep and after else found, duration)
    return found


def hold(tx: Transaction, member_id: int, item_ids: list[int], duration: timedelta) -> None:
    """The member then holds these and no others. Another's running lease is left alone."""
    if on_server(tx):
        tx.execute(_HOLD, {"me": member_id, "items": item_ids, "seconds": duration.total_seconds()})
        return
    tx.execute(sa.update(item).where(item.c.lease_by == member_id).values(lease_by=None, lease_until=None))
    taking = sa.update(item).where(item.c.id.in_(item_ids), is_free_for(member_id))
    tx.execute(taking.values(lease_by=member_id, lease_until=_in(tx, duration)))


def held(tx: Transaction, member_id: int) -> set[int]:
    return set(tx.execute(sa.select(item.c.id).where(item.c.lease_by == member_id)).scalars())


def renew(tx: Transaction, member_id: int, duration: timedelta) -> None:
    if on_server(tx):
        tx.execute(_RENEW, {"me": member_id, "seconds": duration.total_seconds()})
    else:
        tx.execute(sa.update(item).where(item.c.lease_by == member_id).values(lease_until=_in(tx, duration)))


def _in(tx: Transaction, duration: timedelta) -> datetime:
    return tx.execute(sa.select(Now())).scalar_one() + duration


@cache
def _searches(task: Task) -> list[sa.TextClause]:
    searches = map(offers.for_sqlite, offers.searches(task))
    return [sa.text(f"{search} {offers.ORDER} LIMIT :count") for search in searches]
