"""Entries, with the uploads of offline ones and the turns of online ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Final, Literal, TypeAlias

import sqlalchemy as sa

from storage.portal.tables import edition, entry, turn, upload
from storage.rows import columns, fetch
from storage.store import Transaction

Mode: TypeAlias = Literal["offline", "online"]
TurnKind: TypeAlias = Literal["offline", "unseen", "degraded"]

_BATCH: Final = 50
_KEPT: Final = entry.c.state != "deleted"


@dataclass(frozen=True, slots=True)
class EntryRow:
    id: int
    edition_id: int
    entrant_id: int
    mode: Mode
    method: str
    description: str
    public: bool
    hidden: bool
    state: Literal["running", "waiting", "scored", "failed", "deleted"]
    tries: int
    stamp: str
    outcome: str
    seed: str
    created_at: datetime
    active_at: datetime


@dataclass(frozen=True, slots=True)
class Turn:
    number: int
    position: int
    kind: TurnKind
    served_at: datetime | None
    seconds: float | None
    suffix: str | None
    truth: bytes | None
    answer: bytes | None


def get(tx: Transaction, entry_id: int) -> EntryRow | None:
    return next(iter(fetch(tx, EntryRow, entry, entry.c.id == entry_id, _KEPT)), None)


def of_edition(tx: Transaction, edition_id: int) -> list[EntryRow]:
    return fetch(tx, EntryRow, entry, entry.c.edition_id == edition_id, _KEPT)


def of_entrant(tx: Transaction, entrant_id: int) -> list[EntryRow]:
    return fetch(tx, EntryRow, entry, entry.c.entrant_id == entrant_id, _KEPT)


def counts(tx: Transaction, *, public_only: bool) -> dict[int, int]:
    """By edition."""
    shown = (entry.c.public, ~entry.c.hidden, entry.c.state == "scored") if public_only else (_KEPT,)
    query = sa.select(entry.c.edition_id, sa.func.count()).where(*shown).group_by(entry.c.edition_id)
    return dict(tx.execute(query).all())


def made_since(tx: Transaction, entrant_id: int, task_id: int, since: datetime) -> list[EntryRow]:
    """Deleted ones too."""
    of_task = entry.c.edition_id.in_(sa.select(edition.c.id).where(edition.c.task_id == task_id))
    return fetch(tx, EntryRow, entry, entry.c.entrant_id == entrant_id, entry.c.created_at >= since, of_task)


def due(tx: Transaction, edition_id: int, stamp: str) -> EntryRow | None:
    """The first that waits, or else one that was scored against other truth or protocols."""
    outdated = sa.and_(entry.c.state == "scored", entry.c.stamp != stamp)
    query = sa.select(*columns(EntryRow, entry)).where(
        entry.c.edition_id == edition_id, sa.or_(entry.c.state == "waiting", outdated)
    )
    row = tx.execute(query.order_by(entry.c.state.desc(), entry.c.id).limit(1)).first()
    return EntryRow(*row) if row else None


def running(tx: Transaction, edition_id: int) -> list[EntryRow]:
    return fetch(tx, EntryRow, entry, entry.c.edition_id == edition_id, entry.c.state == "running")


def add(tx: Transaction, **values: Any) -> int:
    return int(tx.execute(sa.insert(entry).values(values).returning(entry.c.id)).scalar_one())


def update(tx: Transaction, entry_id: int, *, only_in: Sequence[str] = (), **values: Any) -> bool:
    """A deleted entry stays so, even if its scoring ends later."""
    state = entry.c.state.in_(only_in) if only_in else _KEPT
    return bool(tx.execute(sa.update(entry).where(entry.c.id == entry_id, state).values(values)).rowcount)


def drop_files(tx: Transaction, entry_id: int) -> None:
    for table in (upload, turn):
        tx.execute(sa.delete(table).where(table.c.entry_id == entry_id))


def add_upload(tx: Transaction, entry_id: int, file_name: str, data: bytes) -> None:
    tx.execute(sa.insert(upload).values(entry_id=entry_id, file_name=file_name, data=data))


def upload_of(tx: Transaction, entry_id: int) -> tuple[str, bytes] | None:
    row = tx.execute(
        sa.select(upload.c.file_name, upload.c.data).where(upload.c.entry_id == entry_id)
    ).first()
    return (row.file_name, bytes(row.data)) if row else None


def add_turns(tx: Transaction, entry_id: int, plan: Sequence[tuple[int, TurnKind]]) -> None:
    rows = [
        {"entry_id": entry_id, "number": number, "position": position, "kind": kind}
        for number, (position, kind) in enumerate(plan, start=1)
    ]
    tx.execute(sa.insert(turn), rows)


def turn_count(tx: Transaction, entry_id: int) -> int:
    return tx.execute(sa.select(sa.func.max(turn.c.number)).where(turn.c.entry_id == entry_id)).scalar() or 0


def open_turn(tx: Transaction, entry_id: int) -> Turn | None:
    query = sa.select(*columns(Turn, turn)).where(turn.c.entry_id == entry_id, turn.c.seconds.is_(None))
    row = tx.execute(query.order_by(turn.c.number).limit(1)).first()
    return Turn(*row) if row else None


def turn_at(tx: Transaction, entry_id: int, number: int) -> Turn | None:
    return next(iter(fetch(tx, Turn, turn, turn.c.entry_id == entry_id, turn.c.number == number)), None)


def update_turn(tx: Transaction, entry_id: int, number: int, **values: Any) -> None:
    tx.execute(sa.update(turn).where(turn.c.entry_id == entry_id, turn.c.number == number).values(values))


def turns(tx: Transaction, entry_id: int) -> Iterator[Turn]:
    for start in range(1, turn_count(tx, entry_id) + 1, _BATCH):
        among = turn.c.number.between(start, start + _BATCH - 1)
        yield from fetch(tx, Turn, turn, turn.c.entry_id == entry_id, among)
