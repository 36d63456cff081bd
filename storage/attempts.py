"""Blind work: the shares that are checked, the items served, and what came of each serving."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime, timedelta
from functools import cache
from typing import Final, Literal, NamedTuple, TypeAlias

import msgspec
import sqlalchemy as sa
from msgspec import Struct

from storage.columns import Now
from storage.history import pack, unpack
from storage.records import State
from storage.store import Transaction
from storage.tables import attempt, barred, item, parked, sampling, serving, skip

Kind: TypeAlias = Literal["duplicate", "gold"]

_OF_SERVING: Final = (attempt.c.item_id == serving.c.item_id) & (attempt.c.member_id == serving.c.member_id)
_WITH_ATTEMPTS: Final = serving.outerjoin(attempt, _OF_SERVING)
_UNANSWERED: Final = ~sa.exists().where(_OF_SERVING).correlate(serving)
_SERVINGS: Final[sa.Select[int, int, Kind, int, datetime, bool | None]] = sa.select(
    *serving.c["item_id", "member_id", "kind", "revision", "created_at"], attempt.c.abandoned
).select_from(_WITH_ATTEMPTS)
_SAMPLING: Final = (
    sa.select(sampling.c.duplicate_percent, sampling.c.gold_percent)
    .where(sampling.c.dataset_id == sa.bindparam("dataset"))
    .order_by(sampling.c.id.desc())
    .limit(1)
)


class Sampling(NamedTuple):
    duplicate_percent: int = 0
    gold_percent: int = 0


class Serving(Struct, frozen=True):
    item_id: int
    member_id: int
    kind: Kind
    revision: int
    created_at: datetime
    # None while the member has neither submitted nor given it up.
    abandoned: bool | None

    @property
    def is_open(self) -> bool:
        return self.abandoned is None


class Pending(NamedTuple):
    """A serving that is still open."""

    item_id: int
    name: str
    state: State
    age: timedelta
    # The member has had it before them. Otherwise it was only fetched ahead.
    shown: bool
    # It is parked, or the member is no longer one of the dataset's designers.
    held_back: bool


class Outcome(NamedTuple):
    matched: int
    wrong_label: int
    only_revision: int
    only_attempt: int
    # The revision's label, and the attempt's.
    label_pairs: Counter[tuple[str, str]]


class Attempt(Struct, frozen=True):
    item_id: int
    member_id: int
    kind: Kind
    # What it was compared with.
    revision: int
    created_at: datetime
    active_seconds: float
    outcome: Outcome


def sampling_of(tx: Transaction, dataset_id: int) -> Sampling | None:
    """None if it was never set."""
    row = tx.execute(_SAMPLING, {"dataset": dataset_id}).first()
    return None if row is None else Sampling(*row)


def add_sampling(tx: Transaction, dataset_id: int, member_id: int, shares: Sampling) -> None:
    values = shares._asdict() | {"dataset_id": dataset_id, "member_id": member_id}
    tx.execute(sa.insert(sampling).inline(), values)


def hidden_from(member_id: int) -> sa.Select[int]:
    """The ids of the items that the member is to see as untouched."""
    return sa.select(serving.c.item_id).where(serving.c.member_id == member_id, _UNANSWERED).correlate(None)


def is_hidden(tx: Transaction, item_id: int, member_id: int) -> bool:
    return tx.execute(hidden_from(member_id).where(serving.c.item_id == item_id)).first() is not None


def pending(tx: Transaction, dataset_id: int, member_id: int) -> list[Pending]:
    # The few ids come first, or the planner would start from the dataset's items.
    ids = list(tx.execute(hidden_from(member_id)).scalars())
    if not ids:
        return []
    shown = sa.exists().where(skip.c.item_id == item.c.id, skip.c.member_id == member_id).correlate(item)
    is_parked = sa.exists().where(parked.c.item_id == item.c.id).correlate(item)
    is_barred = sa.exists().where(
        barred.c.dataset_id == dataset_id, barred.c.role == "designer", barred.c.member_id == member_id
    )
    facts = (item.c.id, item.c.name, item.c.state, serving.c.created_at, Now(), shown, is_parked | is_barred)
    query = sa.select(*facts).where(item.c.id.in_(ids), item.c.dataset_id + 0 == dataset_id, ~item.c.archived)
    mine = query.where(serving.c.item_id == item.c.id, serving.c.member_id == member_id)
    return [
        Pending(item_id, name, state, now - since, bool(seen), bool(held_back))
        for item_id, name, state, since, now, seen, held_back in tx.execute(mine)
    ]


def mark_shown(tx: Transaction, item_id: int, member_id: int) -> None:
    """A skip of revision 0, which a served item is past, so that it counts as no skip."""
    tx.execute(sa.delete(skip).where(skip.c.item_id == item_id, skip.c.member_id == member_id))
    tx.execute(sa.insert(skip).values(item_id=item_id, member_id=member_id, revision=0))


def servings(tx: Transaction, item_ids: Collection[int]) -> list[Serving]:
    return [Serving(*row) for row in tx.execute(_of_items(), {"items": list(item_ids)})]


@cache
def _of_items() -> sa.Executable:
    return _SERVINGS.where(serving.c.item_id.in_(sa.bindparam("items"))).order_by(*serving.primary_key)


def open_servings(tx: Transaction, dataset_id: int) -> list[Serving]:
    query = _SERVINGS.join(item, item.c.id == serving.c.item_id).where(
        item.c.dataset_id == dataset_id, attempt.c.item_id.is_(None)
    )
    return [Serving(*row) for row in tx.execute(query.order_by(*serving.primary_key))]


def serving_of(tx: Transaction, item_id: int, member_id: int) -> Serving | None:
    return next((one for one in servings(tx, [item_id]) if one.member_id == member_id), None)


def add_serving(tx: Transaction, item_id: int, member_id: int, kind: Kind, revision: int) -> None:
    tx.execute(sa.insert(serving).values(item_id=item_id, member_id=member_id, kind=kind, revision=revision))


def add(
    tx: Transaction,
    item_id: int,
    member_id: int,
    outcome: Outcome,
    document: bytes,
    active_seconds: float,
    borrowed: Collection[int] = (),
) -> None:
    _add(tx, item_id, member_id, outcome, pack(document), active_seconds, abandoned=False, borrowed=borrowed)


def abandon(tx: Transaction, item_id: int, member_id: int) -> None:
    _add(tx, item_id, member_id, Outcome(0, 0, 0, 0, Counter()), b"", 0.0, abandoned=True)


def _add(
    tx: Transaction,
    item_id: int,
    member_id: int,
    outcome: Outcome,
    document: bytes,
    active_seconds: float,
    *,
    abandoned: bool,
    borrowed: Collection[int] = (),
) -> None:
    pairs = sorted((*labels, count) for labels, count in outcome.label_pairs.items())
    values = outcome._asdict() | {
        "item_id": item_id,
        "member_id": member_id,
        "abandoned": abandoned,
        "active_seconds": active_seconds,
        "label_pairs": msgspec.json.encode(pairs).decode(),
        "borrowed": " ".join(map(str, sorted(borrowed))),
        "document": document,
    }
    tx.execute(sa.insert(attempt).inline(), values)


def of_dataset(tx: Transaction, dataset_id: int) -> list[Attempt]:
    """Without the abandoned ones."""
    return _attempts(tx, serving.c.item_id.in_(sa.select(item.c.id).where(item.c.dataset_id == dataset_id)))


def of_item(tx: Transaction, item_id: int) -> list[Attempt]:
    return _attempts(tx, serving.c.item_id == item_id)


def _attempts(tx: Transaction, where: sa.ColumnElement[bool]) -> list[Attempt]:
    query = sa.select(
        *serving.c["item_id", "member_id", "kind", "revision"],
        *attempt.c[("created_at", "active_seconds", *Outcome._fields)],
    ).where(_OF_SERVING, ~attempt.c.abandoned, where)
    found = []
    for row in tx.execute(query.order_by(attempt.c.created_at, *serving.primary_key)):
        pairs = msgspec.json.decode(row.label_pairs, type=list[tuple[str, str, int]])
        counted = Counter({(one, other): count for one, other, count in pairs})
        outcome = Outcome(row.matched, row.wrong_label, row.only_revision, row.only_attempt, counted)
        found.append(
            Attempt(
                row.item_id,
                row.member_id,
                row.kind,
                row.revision,
                row.created_at,
                row.active_seconds,
                outcome,
            )
        )
    return found


def document(tx: Transaction, item_id: int, member_id: int) -> bytes:
    query = sa.select(sa.cast(attempt.c.document, sa.LargeBinary))
    mine = query.where(attempt.c.item_id == item_id, attempt.c.member_id == member_id)
    return unpack(tx.execute(mine).scalar_one())
