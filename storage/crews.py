"""Whom datasets name as their designers and validators."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

import sqlalchemy as sa

from storage.store import Transaction
from storage.tables import begun, crew, item

Duty: TypeAlias = Literal["designer", "validator"]


class Naming(NamedTuple):
    dataset_id: int
    role: Duty
    # Empty for everyone who holds the role.
    member_ids: frozenset[int]
    admin_id: int
    created_at: datetime


def namings(tx: Transaction) -> list[Naming]:
    """Oldest first. The last of a dataset and role holds."""
    query = sa.select(*crew.c["dataset_id", "role", "members", "member_id", "created_at"]).order_by(crew.c.id)
    return [
        Naming(dataset_id, role, frozenset(int(one) for one in ids.split() if one.isdecimal()), admin_id, at)
        for dataset_id, role, ids, admin_id, at in tx.execute(query)
    ]


def add(tx: Transaction, dataset_id: int, role: Duty, member_ids: Collection[int], admin_id: int) -> None:
    values = {"dataset_id": dataset_id, "role": role, "members": " ".join(map(str, sorted(member_ids)))}
    tx.execute(sa.insert(crew).inline(), values | {"member_id": admin_id})


def begun_in(tx: Transaction, dataset_id: int, member_ids: Collection[int]) -> list[tuple[int, int]]:
    """The item and the member of each of their drafts."""
    query = sa.select(begun).where(
        begun.c.member_id.in_(member_ids), item.c.id == begun.c.item_id, item.c.dataset_id == dataset_id
    )
    return [(row.item_id, row.member_id) for row in tx.execute(query.order_by(*begun.c))]


def assigned_in(tx: Transaction, dataset_id: int, member_ids: Collection[int]) -> list[int]:
    query = sa.select(item.c.id).where(item.c.assigned_to.in_(member_ids), item.c.dataset_id == dataset_id)
    return list(tx.execute(query.order_by(item.c.id)).scalars())
