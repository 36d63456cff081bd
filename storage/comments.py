"""Pins on items, and what is said and done about them. They are read with an item's history."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal, TypeAlias

import sqlalchemy as sa
from msgspec import Struct

from storage.store import Transaction
from storage.tables import item_comment

Kind: TypeAlias = Literal["pin", "reply", "resolve", "unresolve"]


@dataclass(frozen=True, slots=True)
class Remark:
    """A comment as its writer makes it. It names its pin by token, as that may not be stored yet either."""

    kind: Kind
    token: str
    pin_token: str = ""
    element_id: str = ""
    x: float | None = None
    y: float | None = None
    reason: str = ""
    text: str = ""


class Comment(Struct, frozen=True):
    id: int
    item_id: int
    revision: int
    # The id of its pin; None for a pin.
    thread: int | None
    member_id: int
    kind: Kind
    element_id: str
    x: float | None
    y: float | None
    reason: str
    text: str
    token: str
    created_at: datetime


def add(tx: Transaction, item_id: int, revision: int, member_id: int, remark: Remark) -> None:
    values, pin = asdict(remark), item_comment.alias()
    thread = sa.select(pin.c.id).where(pin.c.token == values.pop("pin_token")).scalar_subquery()
    tx.execute(
        sa.insert(item_comment)
        .inline()
        .values(item_id=item_id, revision=revision, member_id=member_id, thread=thread, **values)
    )
