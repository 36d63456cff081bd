"""The draft table. Unlike history, it is rewritten all the time."""

from collections.abc import Collection

import sqlalchemy as sa

from storage.history import pack, unpack
from storage.records import Draft
from storage.store import Transaction
from storage.tables import draft


def of_member(tx: Transaction, member_id: int, item_ids: Collection[int]) -> list[Draft]:
    """Those set aside too, oldest first."""
    query = sa.select(draft).where(draft.c.member_id == member_id, draft.c.item_id.in_(item_ids))
    return [
        Draft(
            *(row.id, row.item_id, row.base, row.writer, row.serial, row.set_aside),
            frozenset(map(int, row.borrowed.split())),
            *(row.active_seconds, row.created_at, unpack(row.document)),
        )
        for row in tx.execute(query.order_by(draft.c.id))
    ]


def current_stamp(tx: Transaction, item_id: int, member_id: int) -> tuple[int, str, int] | None:
    """The id, writer and serial of the member's draft."""
    query = sa.select(draft.c.id, draft.c.writer, draft.c.serial).where(
        draft.c.item_id == item_id, draft.c.member_id == member_id, ~draft.c.set_aside
    )
    row = tx.execute(query).first()
    return None if row is None else (row.id, row.writer, row.serial)


def insert(
    tx: Transaction,
    item_id: int,
    member_id: int,
    *,
    base: int,
    stamp: tuple[str, int],
    borrowed: Collection[int],
    active_seconds: float,
    document: bytes,
    aside: bool = False,
) -> None:
    values = {
        "item_id": item_id,
        "member_id": member_id,
        "base": base,
        "writer": stamp[0],
        "serial": stamp[1],
    }
    values |= {"borrowed": " ".join(map(str, sorted(borrowed))), "active_seconds": active_seconds}
    tx.execute(sa.insert(draft), values | {"set_aside": aside, "document": pack(document)})


def set_aside(tx: Transaction, draft_id: int) -> None:
    tx.execute(sa.update(draft).where(draft.c.id == draft_id).values(set_aside=True))


def delete(tx: Transaction, draft_id: int) -> None:
    tx.execute(sa.delete(draft).where(draft.c.id == draft_id))
