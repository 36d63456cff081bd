"""Tags on items, such as the writer or the split. They lie outside history, and can change."""

from collections.abc import Collection, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Final

import sqlalchemy as sa

from storage.records import folded
from storage.store import Transaction
from storage.tables import event, item, item_tag

_BATCH: Final = 500


def values(tx: Transaction, dataset_id: int, name: str) -> dict[int, str]:
    """By item."""
    query = sa.select(item_tag.c.item_id, item_tag.c.value).where(
        item_tag.c.name == name, item.c.id == item_tag.c.item_id, item.c.dataset_id == dataset_id
    )
    return dict(tx.execute(query).all())


def every(tx: Transaction, dataset_id: int) -> list[tuple[str, str, str]]:
    """The item's name, the tag and its value."""
    query = sa.select(item.c.name, item_tag.c.name, item_tag.c.value).where(
        item.c.id == item_tag.c.item_id, item.c.dataset_id == dataset_id
    )
    return sorted((of, name, value) for of, name, value in tx.execute(query))


def of_items(tx: Transaction, item_ids: Collection[int]) -> dict[int, tuple[tuple[str, str], ...]]:
    """Names and values, by name. The split is among them. For some hundreds of items at a time."""
    query = sa.select(item_tag.c.item_id, item_tag.c.name, item_tag.c.value)
    rows = sorted(map(tuple, tx.execute(query.where(item_tag.c.item_id.in_(item_ids)))))
    return {one: tuple(row[1:] for row in own) for one, own in groupby(rows, itemgetter(0))}


def counts(tx: Transaction, dataset_id: int) -> dict[str, tuple[int, int]]:
    """For each tag, how many items have it and how many values it takes."""
    query = sa.select(item_tag.c.name, sa.func.count(), sa.func.count(item_tag.c.value.distinct()))
    query = query.where(item.c.id == item_tag.c.item_id, item.c.dataset_id == dataset_id, ~item.c.archived)
    return {
        name: (tagged, kinds) for name, tagged, kinds in sorted(tx.execute(query.group_by(item_tag.c.name)))
    }


def spread(tx: Transaction, dataset_id: int) -> list[tuple[str, str, int]]:
    """Each tag and value, with how many items have it."""
    query = sa.select(item_tag.c.name, item_tag.c.value, sa.func.count())
    query = query.where(item.c.id == item_tag.c.item_id, item.c.dataset_id == dataset_id, ~item.c.archived)
    return [
        (name, value, n) for name, value, n in tx.execute(query.group_by(item_tag.c.name, item_tag.c.value))
    ]


def spellings(tx: Transaction, name: str, wanted: Collection[str]) -> tuple[str, ...]:
    """These values, and the stored ones that differ from them only in letter case."""
    alike = set(map(folded, wanted))
    stored = tx.execute(sa.select(item_tag.c.value).where(item_tag.c.name == name).distinct()).scalars()
    return tuple(sorted({*wanted, *(value for value in stored if folded(value) in alike)}))


def put(tx: Transaction, name: str, by_item: Mapping[int, str]) -> None:
    """An empty value takes the tag off."""
    ids = sorted(by_item)
    for start in range(0, len(ids), _BATCH):
        batch = ids[start : start + _BATCH]
        tx.execute(sa.delete(item_tag).where(item_tag.c.name == name, item_tag.c.item_id.in_(batch)))
        if rows := [{"item_id": one, "name": name, "value": by_item[one]} for one in batch if by_item[one]]:
            tx.execute(sa.insert(item_tag), rows)


def last_draw(tx: Transaction, dataset_id: int) -> str:
    """How the splits were last drawn, as it is on record; empty if they never were."""
    query = sa.select(event.c.detail).where(
        event.c.item_id.is_(None), event.c.dataset_id == dataset_id, event.c.kind == "splits"
    )
    return tx.execute(query.order_by(event.c.id.desc()).limit(1)).scalar() or ""
