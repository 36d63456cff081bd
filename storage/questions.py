"""Questions for an admin. An item is parked while its last one has no answer."""

from datetime import datetime
from typing import Final, Literal

import sqlalchemy as sa
from msgspec import Struct

from storage.columns import Moment
from storage.offers import none_of
from storage.rules import works_blind
from storage.store import Transaction
from storage.tables import question


class Asked(Struct, frozen=True):
    id: int
    item_id: int
    item_name: str
    dataset_id: int
    asker_id: int
    text: str
    asked_at: datetime
    # All None while it waits.
    admin_id: int | None
    answer: str | None
    answered_at: datetime | None


def _since_answer(table: str, member: str) -> str:
    rows = f"{table} x WHERE x.item_id = q.item_id AND x.{member} = :me AND x.created_at >= a.created_at"
    return none_of(rows)


_BLIND: Final = works_blind(":me", "q.item_id")
_WAITING: Final = "a.id IS NULL AND NOT i.archived AND NOT d.archived"
_UNHEEDED: Final = f"""a.kind = 'answer' AND q.member_id = :me AND a.member_id <> :me
    AND NOT i.archived AND NOT d.archived AND (i.state <> 'validated' OR {_BLIND})
    AND a.id = (SELECT max(id) FROM question WHERE item_id = q.item_id)
    AND {_since_answer("revision", "author_id")} AND {_since_answer("verdict", "validator_id")}
    AND {_since_answer("attempt", "member_id")}"""


def _listing(condition: str) -> sa.Executable:
    # Another's question would tell a member something about their blind work.
    return sa.text(
        f"""SELECT q.id, q.item_id, i.name, i.dataset_id, q.member_id, q.text, q.created_at AS asked_at,
            a.member_id, a.text, a.created_at AS answered_at
        FROM question q CROSS JOIN item i CROSS JOIN dataset d
        LEFT JOIN question a ON a.id = (SELECT min(id) FROM question WHERE item_id = q.item_id AND id > q.id)
        WHERE i.id = q.item_id AND d.id = i.dataset_id AND q.kind = 'ask'
            AND coalesce(nullif(:dataset, 0), d.id) = d.id
            AND (q.member_id = :me OR NOT {_BLIND}) AND ({condition})
        ORDER BY q.id DESC LIMIT :most"""
    ).columns(asked_at=Moment, answered_at=Moment)


_LISTS: Final = {"current": _listing(f"{_WAITING} OR {_UNHEEDED}"), "answered": _listing("a.kind = 'answer'")}


def add(
    tx: Transaction, item_id: int, member_id: int, kind: Literal["ask", "answer", "withdraw"], text: str
) -> None:
    values = {"item_id": item_id, "member_id": member_id, "kind": kind, "text": text}
    tx.execute(sa.insert(question).inline(), values)


def listed(
    tx: Transaction, which: Literal["current", "answered"], member_id: int, dataset_id: int, most: int
) -> list[Asked]:
    """Newest first; dataset 0 is any. "current" is all that wait, and answers yet to be acted on."""
    values = {"me": member_id, "dataset": dataset_id, "most": most}
    return [Asked(*row) for row in tx.execute(_LISTS[which], values)]
