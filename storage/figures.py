"""Counts for the team's figures, from history and summary rows. Archived items never count."""

from datetime import date
from typing import Any, Final, Literal, NamedTuple, TypeAlias

import sqlalchemy as sa

from storage.store import Transaction, on_server

Outcome: TypeAlias = Literal["accepted", "failed", "undecided", "later"]
# What became of a verdict: another validator rejected the revision, or only judged it, or none came after.
Sequel: TypeAlias = Literal["rejected", "judged", "last"]

_ITEMS: Final = "i.dataset_id = :dataset AND i.archived = false"
# Nobody judged a submission that was recalled, so the next is still the first.
_IS_FIRST: Final = """(r.number = 1 OR NOT EXISTS
    (SELECT 1 FROM revision e WHERE e.item_id = r.item_id AND e.number < r.number AND e.submitted
        AND (SELECT origin FROM revision WHERE item_id = e.item_id AND number = e.number + 1)
            <> 'recalled'))"""
_ON_IT: Final = "v.item_id = r.item_id AND v.revision = r.number"


class Drawn(NamedTuple):
    """Submitted revisions. All but an item's first have the outcome "later"."""

    member_id: int
    outcome: Outcome
    revisions: int
    # Of those, how many are the member's first on their item.
    items: int
    active_seconds: float


class Judged(NamedTuple):
    member_id: int
    decision: str
    sequel: Sequel
    reworked: bool
    verdicts: int


class Attempted(NamedTuple):
    kind: str
    member_id: int
    # Who wrote the revision that it was compared with.
    author_id: int
    active_seconds: float
    matched: int
    wrong_label: int
    only_revision: int
    only_attempt: int
    label_pairs: str


def submitted_by_day(tx: Transaction, dataset_id: int) -> dict[date, int]:
    """Each item on the day of its first submission."""
    first = "SELECT created_at FROM revision WHERE item_id = i.id AND submitted ORDER BY number LIMIT 1"
    return _by_day(tx, dataset_id, f"({first})", "i.state IN ('in-review', 'returned', 'validated')")


def validated_by_day(tx: Transaction, dataset_id: int) -> dict[date, int]:
    """The items that are validated now, each on the day of its last verdict."""
    last = "SELECT max(created_at) FROM verdict WHERE item_id = i.id AND revision = i.head"
    return _by_day(tx, dataset_id, f"({last})", "i.state = 'validated'")


def waiting_by_day(tx: Transaction, dataset_id: int) -> dict[date, int]:
    """The items in review, each on the day when it was submitted, reopened, or lost an approval."""
    since = """coalesce(
        (SELECT max(o.created_at) FROM voiding o JOIN verdict v ON v.id = o.verdict_id
            WHERE o.item_id = i.id AND v.revision = i.head AND v.round = i.round),
        (SELECT created_at FROM reopening WHERE item_id = i.id AND round = i.round AND revision = i.head),
        (SELECT created_at FROM revision WHERE item_id = i.id AND number = i.head))"""
    return _by_day(tx, dataset_id, since, "i.state = 'in-review'")


def amounts(tx: Transaction, dataset_id: int, kind: Literal["label", "size"]) -> dict[str, int]:
    """Over the current revisions. The kind and the length are spelled out for the index summary_counted."""
    query = f"""SELECT s.value, sum(s.amount) FROM item i
        JOIN summary s ON s.item_id = i.id AND s.revision = i.head AND s.kind = '{kind}'
        WHERE {_ITEMS} AND length(s.value) < 600 GROUP BY s.value"""
    return {value: int(amount) for value, amount in _rows(tx, query, dataset_id)}


def drawn(tx: Transaction, dataset_id: int) -> list[Drawn]:
    # Most items end at one of the first two cases, which look nothing up.
    query = f"""SELECT r.author_id, CASE
            WHEN NOT {_IS_FIRST} THEN 'later'
            WHEN r.number = i.head AND i.state = 'validated' THEN 'accepted'
            WHEN {_any(f"standing_verdict v WHERE {_ON_IT} AND v.decision = 'reject'")}
                OR {_any(f"reopening v WHERE {_ON_IT} AND v.kind = 'rework'")} THEN 'failed'
            WHEN r.number = i.head THEN 'undecided'
            WHEN r.quorum <= (SELECT count(DISTINCT v.validator_id) FROM standing_verdict v WHERE {_ON_IT})
                THEN 'accepted'
            WHEN (SELECT e.author_id <> r.author_id AND e.origin = 'drawn' FROM revision e
                WHERE e.item_id = r.item_id AND e.number = r.number + 1) THEN 'failed'
            ELSE 'undecided' END,
        count(*),
        sum(CASE WHEN r.number = 1 THEN 1 WHEN (SELECT 1 FROM revision e WHERE e.item_id = r.item_id
            AND e.number < r.number AND e.submitted AND e.author_id = r.author_id LIMIT 1) IS NULL
            THEN 1 ELSE 0 END),
        sum(r.active_seconds)
        FROM item i JOIN revision r ON r.item_id = i.id WHERE {_ITEMS} AND r.submitted GROUP BY 1, 2"""
    return [Drawn(*row) for row in _rows(tx, query, dataset_id)]


def judged(tx: Transaction, dataset_id: int) -> list[Judged]:
    """Each validator's last word in a round. An approval that was set aside has the decision "set-aside"."""
    last_word = """w.id = (SELECT max(id) FROM verdict WHERE item_id = w.item_id AND revision = w.revision
        AND round = w.round AND validator_id = w.validator_id)"""
    sequel = f"""SELECT max(CASE
            WHEN w.validator_id = v.validator_id THEN CASE WHEN w.round = v.round THEN 3 ELSE 0 END
            WHEN {_any("voiding WHERE verdict_id = w.id")} THEN 0
            WHEN w.decision <> 'reject' THEN 1 WHEN {last_word} THEN 2 ELSE 1 END)
        FROM verdict w WHERE w.item_id = v.item_id AND w.revision = v.revision AND w.id > v.id"""
    reworked = _any(
        "reopening o WHERE o.item_id = v.item_id AND o.revision = v.revision AND o.round > v.round"
        " AND o.kind = 'rework'"
    )
    decision = f"CASE WHEN {_any('voiding WHERE verdict_id = v.id')} THEN 'set-aside' ELSE v.decision END"
    query = f"""SELECT v.validator_id, {decision}, coalesce(({sequel}), 0),
        i.round > v.round AND {reworked}, count(*)
        FROM item i JOIN verdict v ON v.item_id = i.id
        WHERE {_ITEMS} AND v.decision <> 'withdraw' GROUP BY 1, 2, 3, 4"""
    sequels: tuple[Sequel, ...] = ("last", "judged", "rejected")
    return [
        Judged(member_id, decision, sequels[after], bool(reopened), count)
        for member_id, decision, after, reopened, count in _rows(tx, query, dataset_id)
        if after < len(sequels)
    ]


def rejections(tx: Transaction, dataset_id: int) -> list[tuple[int, int, str]]:
    """Each rejection's id and the revision's author, once for each reason that its validator pinned."""
    # As Thread.taken_back has it: the thread ends resolved, and is all by its writer on that revision.
    of_thread = "item_comment t WHERE t.item_id = c.item_id AND t.thread = c.id"
    last = f"SELECT t.kind FROM {of_thread} AND t.kind <> 'reply' ORDER BY t.id DESC LIMIT 1"
    answered = _any(f"{of_thread} AND (t.member_id <> c.member_id OR t.revision <> c.revision)")
    query = f"""SELECT DISTINCT v.id, r.author_id, coalesce(c.reason, '')
        FROM item i JOIN standing_verdict v ON v.item_id = i.id AND v.decision = 'reject'
        JOIN revision r ON {_ON_IT}
        LEFT JOIN item_comment c ON c.item_id = v.item_id AND c.revision = v.revision
            AND c.member_id = v.validator_id AND c.kind = 'pin'
            AND (coalesce(({last}), '') <> 'resolve' OR {answered})
        WHERE {_ITEMS} AND (i.head > 1 OR i.round > 0 OR i.state = 'returned')"""
    return _rows(tx, query, dataset_id)


def attempts(tx: Transaction, dataset_id: int) -> list[Attempted]:
    """Finished ones only: work that is under way must leave no trace."""
    query = f"""SELECT s.kind, t.member_id, r.author_id, t.active_seconds, t.matched, t.wrong_label,
            t.only_revision, t.only_attempt, CASE WHEN s.kind = 'duplicate' THEN t.label_pairs ELSE '[]' END
        FROM attempt t CROSS JOIN item i
        JOIN serving s ON s.item_id = t.item_id AND s.member_id = t.member_id
        JOIN revision r ON r.item_id = s.item_id AND r.number = s.revision
        WHERE i.id = t.item_id AND {_ITEMS} AND NOT t.abandoned"""
    return [Attempted(*row) for row in _rows(tx, query, dataset_id)]


def _any(rows: str) -> str:
    """Scalar, because for EXISTS PostgreSQL may first hash the whole table."""
    return f"(SELECT 1 FROM {rows} LIMIT 1) IS NOT NULL"


def _by_day(tx: Transaction, dataset_id: int, moment: str, where: str) -> dict[date, int]:
    day = f"CAST({moment} AS date)" if on_server(tx) else f"substr({moment}, 1, 10)"
    query = f"SELECT {day}, count(*) FROM item i WHERE {_ITEMS} AND {where} GROUP BY 1"
    return {date.fromisoformat(str(day)): count for day, count in _rows(tx, query, dataset_id) if day}


def _rows(tx: Transaction, query: str, dataset_id: int) -> list[Any]:
    return list(tx.execute(sa.text(query), {"dataset": dataset_id}))
