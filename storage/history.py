"""The append-only tables: revisions, authors, verdicts, reopenings and events."""

import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

import sqlalchemy as sa
from msgspec import Struct, structs

from storage.comments import Comment
from storage.records import (
    Author,
    Decision,
    Event,
    Question,
    RecipeRow,
    Reopening,
    ReopeningKind,
    Revision,
    Verdict,
    Voiding,
    folded,
)
from storage.rows import Gathering, fetch
from storage.rules import VERSIONED, in_force
from storage.store import Transaction, on_server
from storage.tables import (
    author,
    event,
    item_comment,
    outside_author,
    question,
    recipe,
    reopening,
    revision,
    verdict,
    voiding,
)

# SQLite lets a damaged row hold text, hence the cast.
_DOCUMENT = sa.select(sa.cast(revision.c.document, sa.LargeBinary)).where(
    revision.c.item_id == sa.bindparam("item_id"), revision.c.number == sa.bindparam("number")
)
_ADD = {table.name: sa.insert(table).inline() for table in (revision, verdict, reopening, event)}
# SQLite's triggers can check a new row, but cannot fill it in.
_ADD_STAMPED = _ADD["verdict"].values(
    {
        f"{of}_version": sa.text(in_force(of, "(SELECT dataset_id FROM item WHERE id = :judged)"))
        for of in VERSIONED
    }
)


class SummaryRow(NamedTuple):
    kind: str
    value: str
    amount: int


class NewRevision(Struct, frozen=True):
    item_id: int
    number: int
    author_id: int
    submitted: bool
    quorum: int
    origin: str
    answer: str
    source: str
    label_set_version: int
    guideline_version: int
    active_seconds: float
    notes: str
    document: bytes


@dataclass(frozen=True, slots=True)
class History:
    """All that was recorded about one item, oldest first."""

    revisions: list[Revision] = field(default_factory=list)
    authors: list[Author] = field(default_factory=list)
    outside_authors: list[str] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    reopenings: list[Reopening] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    voidings: list[Voiding] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    # At most one.
    recipes: list[RecipeRow] = field(default_factory=list)

    @property
    def recipe(self) -> RecipeRow | None:
        return self.recipes[0] if self.recipes else None

    def standing(self, number: int, round: int) -> list[Verdict]:
        """Each validator's last word in that round, unless it was withdrawn or set aside."""
        last_words = {v.validator_id: v for v in self.verdicts if (v.revision, v.round) == (number, round)}
        void = {one.verdict_id for one in self.voidings}
        return [v for v in last_words.values() if v.decision != "withdraw" and v.id not in void]


class _Outsider(Struct, frozen=True):
    item_id: int
    folded_name: str
    name: str


_RECORDS: Final = Gathering(
    "item_id",
    {
        Revision: revision,
        Author: author,
        _Outsider: outside_author,
        Verdict: verdict,
        Reopening: reopening,
        Event: event,
        Comment: item_comment,
        Voiding: voiding,
        Question: question,
        RecipeRow: recipe,
    },
)


def of_items(tx: Transaction, item_ids: Collection[int]) -> dict[int, History]:
    found = {item_id: History() for item_id in item_ids}
    for record in _RECORDS.fetch(tx, item_ids):
        history = found[record.item_id]
        match record:
            case Revision():
                history.revisions.append(record)
            case Author():
                history.authors.append(record)
            case _Outsider():
                history.outside_authors.append(record.name)
            case Verdict():
                history.verdicts.append(record)
            case Reopening():
                history.reopenings.append(record)
            case Event():
                history.events.append(record)
            case Comment():
                history.comments.append(record)
            case Voiding():
                history.voidings.append(record)
            case Question():
                history.questions.append(record)
            case RecipeRow():
                history.recipes.append(record)
    return found


def document(tx: Transaction, item_id: int, number: int) -> bytes:
    return unpack(tx.execute(_DOCUMENT, {"item_id": item_id, "number": number}).scalar_one())


def submitted_by(tx: Transaction, item_id: int, number: int, author_id: int) -> bytes | None:
    """The revision's document, if this member submitted it."""
    query = _DOCUMENT.where(revision.c.author_id == author_id, revision.c.submitted)
    stored = tx.execute(query, {"item_id": item_id, "number": number}).scalar()
    return None if stored is None else unpack(stored)


def pack(document: bytes) -> bytes:
    return zlib.compress(document, 1)


def unpack(stored: bytes) -> bytes:
    try:
        return zlib.decompress(stored)
    except zlib.error:
        # Damage is reported by whoever reads the document, with the item's name.
        return stored


def add_revisions(tx: Transaction, many: Sequence[tuple[NewRevision, Sequence[SummaryRow]]]) -> None:
    """In two statements, which for an import's batch take half the time of two for each revision."""
    if many:
        values = (structs.asdict(new) | {"document": pack(new.document)} for new, _ in many)
        tx.execute(_ADD["revision"], list(values))
    _add_summaries(tx, ((new.item_id, new.number, rows) for new, rows in many))


def add_summary(tx: Transaction, item_id: int, number: int, rows: Sequence[SummaryRow]) -> None:
    _add_summaries(tx, [(item_id, number, rows)])


def _add_summaries(tx: Transaction, many: Iterable[tuple[int, int, Sequence[SummaryRow]]]) -> None:
    """Straight to the driver, since SQLAlchemy would take as long over each row as the database."""
    if values := [
        (item_id, number, at, *row) for item_id, number, rows in many for at, row in enumerate(rows)
    ]:
        marks = ", ".join(["%s" if on_server(tx) else "?"] * 6)
        tx.exec_driver_sql(
            f"INSERT INTO summary (item_id, revision, position, kind, value, amount) VALUES ({marks})", values
        )


def add_authors(tx: Transaction, item_id: int, number: int, member_ids: Iterable[int], cause: str) -> None:
    if new := set(member_ids):
        new -= set(tx.execute(sa.select(author.c.member_id).where(author.c.item_id == item_id)).scalars())
    for member_id in sorted(new):
        tx.execute(
            sa.insert(author).values(item_id=item_id, member_id=member_id, revision=number, cause=cause)
        )


def add_outside_authors(tx: Transaction, item_id: int, number: int, names: Iterable[str]) -> None:
    listed = sa.select(outside_author.c.folded_name).where(outside_author.c.item_id == item_id)
    known = set(tx.execute(listed).scalars())
    for key, name in {folded(name): name for name in names}.items():
        if key not in known:
            tx.execute(
                sa.insert(outside_author).values(item_id=item_id, folded_name=key, name=name, revision=number)
            )


def add_verdict(
    tx: Transaction, item_id: int, number: int, round: int, validator_id: int, decision: Decision, reason: str
) -> None:
    where = {"item_id": item_id, "revision": number, "round": round}
    values = where | {"validator_id": validator_id, "decision": decision, "reason": reason}
    if on_server(tx):
        tx.execute(_ADD["verdict"], values)
    else:
        tx.execute(_ADD_STAMPED, values | {"judged": item_id})


def add_reopening(
    tx: Transaction, item_id: int, number: int, round: int, member_id: int, kind: ReopeningKind, reason: str
) -> None:
    where = {"item_id": item_id, "revision": number, "round": round}
    tx.execute(_ADD["reopening"], where | {"member_id": member_id, "kind": kind, "reason": reason})


def add_event(
    tx: Transaction,
    kind: str,
    member_id: int | None,
    detail: str = "",
    *,
    dataset_id: int | None = None,
    item_id: int | None = None,
) -> None:
    about = {"dataset_id": dataset_id, "item_id": item_id}
    tx.execute(_ADD["event"], about | {"kind": kind, "member_id": member_id, "detail": detail})


def with_new_source(tx: Transaction, dataset_id: int) -> set[int]:
    """The items whose source was ever replaced."""
    query = sa.select(event.c.item_id).where(event.c.kind == "new-source", event.c.dataset_id == dataset_id)
    return set(tx.execute(query).scalars())


def workspace_events(tx: Transaction) -> list[Event]:
    """Those about members and whole datasets."""
    return fetch(tx, Event, event, event.c.item_id.is_(None))
