"""News, events, papers, challenges and proposals."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from storage.portal.tables import post
from storage.rows import fetch
from storage.store import Transaction


@dataclass(frozen=True, slots=True)
class PostRow:
    id: int
    kind: str
    state: str
    content: str
    task_id: int | None
    entrant_id: int | None
    reply: str
    created_at: datetime


def matching(tx: Transaction, **values: Any) -> list[PostRow]:
    return fetch(tx, PostRow, post, *(post.c[name] == value for name, value in values.items()))


def add(tx: Transaction, **values: Any) -> int:
    return int(tx.execute(sa.insert(post).values(values).returning(post.c.id)).scalar_one())


def update(tx: Transaction, post_id: int, **values: Any) -> bool:
    return bool(tx.execute(sa.update(post).where(post.c.id == post_id).values(values)).rowcount)


def delete(tx: Transaction, post_id: int) -> bool:
    return bool(tx.execute(sa.delete(post).where(post.c.id == post_id)).rowcount)
