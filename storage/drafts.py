"""The draft table. Unlike history, it is rewritten all the time."""

from collections.abc import Collection

import sqlalchemy as sa

from storage.history import pack, unpack
from storage.records import Draft
from storage.store import Transaction
from storage.tables import begun, draft

_OF_MEMBER = (
    sa.select(draft)
    .where(draft.c.member_id == sa.bindparam("member"), draft.c.item_id.in_(sa.bindparam("items")))
    .order_by(draft.c.id)
)
# The writer's column also names the source, after this mark. Earlier versions only compare the whole.
_ON = " on "
_INSERT = sa.insert(draft).inline()
_DELETE = sa.delete(draft).where(draft.c.id == sa.bindparam("id"))
_STAMP = sa.select(draft.c.id, draft.c.writer, draft.c.serial).where(
    draft.c.item_id == sa.bindparam("item"), draft.c.member_id == sa.bindparam("member"), ~draft.c.set_aside
)


def of_member(tx: Transaction, member_id: int, item_ids: Collection[int]) -> list[Draft]:
    """Those set aside too, oldest first."""
    return [
        Draft(
            *(row.id, row.item_id, row.base, row.writer.partition(_ON)[0], row.serial, row.set_aside),
            frozenset(map(int, row.borrowed.split())),
            *(row.active_seconds, row.created_at, unpack(row.document), row.restored or 0),
            row.writer.partition(_ON)[2],
        )
        for row in tx.execute(_OF_MEMBER, {"member": member_id, "items": list(item_ids)})
    ]


def current_stamp(tx: Transaction, item_id: int, member_id: int) -> tuple[int, str, int] | None:
    """The id, writer and serial of the member's draft."""
    row = tx.execute(_STAMP, {"item": item_id, "member": member_id}).first()
    return None if row is None else (row.id, row.writer.partition(_ON)[0], row.serial)


def any_on(tx: Transaction, item_id: int) -> bool:
    return bool(begun_on(tx, [item_id]))


def begun_on(tx: Transaction, item_ids: Collection[int]) -> list[tuple[int, int]]:
    """The item and the member of each draft, whoever's it is."""
    return _begun(tx, begun.c.item_id.in_(item_ids))


def begun_by(tx: Transaction, member_id: int) -> list[tuple[int, int]]:
    return _begun(tx, begun.c.member_id == member_id)


def _begun(tx: Transaction, where: sa.ColumnElement[bool]) -> list[tuple[int, int]]:
    return [
        (row.item_id, row.member_id) for row in tx.execute(sa.select(begun).where(where).order_by(*begun.c))
    ]


def insert(
    tx: Transaction,
    item_id: int,
    member_id: int,
    *,
    base: int,
    stamp: tuple[str, int],
    borrowed: Collection[int],
    active_seconds: float,
    answer: str,
    document: bytes,
    aside: bool = False,
    restored: int = 0,
    drawn_on: str = "",
) -> None:
    values = {
        "restored": restored or None,
        "item_id": item_id,
        "member_id": member_id,
        "base": base,
        "writer": f"{stamp[0]}{_ON}{drawn_on}" if drawn_on else stamp[0],
        "serial": stamp[1],
        "borrowed": " ".join(map(str, sorted(borrowed))),
        "active_seconds": active_seconds,
        "answer": answer,
        "set_aside": aside,
        "document": pack(document),
    }
    tx.execute(_INSERT, values)


def set_aside(tx: Transaction, draft_id: int) -> None:
    tx.execute(sa.update(draft).where(draft.c.id == draft_id).values(set_aside=True))


def delete(tx: Transaction, draft_id: int) -> None:
    tx.execute(_DELETE, {"id": draft_id})
