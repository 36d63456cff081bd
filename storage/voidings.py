"""Finds a validator's standing approvals, and what rests on them, and sets them aside."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Final, NamedTuple

import sqlalchemy as sa

from storage import bulk
from storage.store import Transaction, on_server
from storage.tables import voiding


class Approval(NamedTuple):
    verdict_id: int
    item_id: int
    item_name: str
    dataset_id: int
    # It counts towards the item's state today. Otherwise it is of an earlier revision or round.
    current: bool
    # Without it, the item goes from validated back to review.
    decisive: bool
    # Without it, too few members are left who may judge the item.
    strands: bool


class Inclusion(NamedTuple):
    """An approval that an item of a release rests on."""

    verdict_id: int
    release_id: int
    dataset_id: int
    release_name: str
    item_id: int
    # Without it, the released revision misses its quorum.
    decisive: bool
    withdrawn: bool


_SAME_ROUND: Final = "w.item_id = v.item_id AND w.revision = v.revision AND w.round = v.round"
_CURRENT: Final = "(v.revision = i.head AND v.round = i.round)"
_OTHER_JUDGES: Final = f"""(SELECT count(*) FROM member m WHERE m.active AND m.validator
    AND (SELECT 1 FROM barred b
        WHERE b.dataset_id = i.dataset_id AND b.role = 'validator' AND b.member_id = m.id) IS NULL
    AND (SELECT 1 FROM author a WHERE a.item_id = i.id AND a.member_id = m.id) IS NULL
    AND coalesce((SELECT w.decision FROM verdict w WHERE {_SAME_ROUND} AND w.validator_id = m.id
        ORDER BY w.id DESC LIMIT 1), 'withdraw') = 'withdraw')"""
_APPROVALS: Final = f"""SELECT v.id, i.id, i.name, i.dataset_id, {_CURRENT},
        {_CURRENT} AND i.state = 'validated' AND i.approvals <= i.quorum,
        CASE WHEN {_CURRENT} AND i.state IN ('validated', 'in-review') AND NOT i.archived
            THEN i.approvals - 1 + {_OTHER_JUDGES} < i.quorum ELSE false END
    FROM standing_verdict v JOIN item i ON i.id = v.item_id WHERE {{chosen}} ORDER BY i.id, v.id"""
_SHORT: Final = f"""(SELECT count(*) FROM standing_verdict w WHERE {_SAME_ROUND} AND w.decision = 'approve')
    <= (SELECT quorum FROM revision WHERE item_id = v.item_id AND number = v.revision)"""
_INCLUSIONS: Final = f"""SELECT v.id, r.id, r.dataset_id, r.name, e.item_id, {_SHORT},
        (SELECT 1 FROM release_withdrawal WHERE release_id = r.id) IS NOT NULL
    FROM standing_verdict v JOIN item i ON i.id = v.item_id {{entry}}
    JOIN dataset_release r ON r.id = e.release_id WHERE {{chosen}}"""
_ITSELF: Final = (
    "JOIN release_item e ON e.item_id = v.item_id AND e.revision = v.revision AND e.round = v.round"
)
_COPIED: Final = (
    "JOIN recipe c ON c.from_item = v.item_id AND c.from_revision = v.revision AND c.from_round = v.round"
)
_ITS_COPY: Final = f"{_COPIED} JOIN release_item e ON e.item_id = c.item_id"
_COPIES: Final = f"""SELECT count(*) FROM standing_verdict v JOIN item i ON i.id = v.item_id {_COPIED}
    WHERE {{chosen}} AND {_SHORT}"""


class Choice(NamedTuple):
    validator_id: int
    # From `since` up to, but without, `before`.
    since: datetime
    before: datetime
    dataset_id: int | None


def approvals(tx: Transaction, chosen: Choice) -> list[Approval]:
    """By item, which is the order in which writers must lock them."""
    rows = _rows(tx, _APPROVALS, chosen)
    return [Approval._make([*row[:4], *map(bool, row[4:])]) for row in rows]


def inclusions(tx: Transaction, chosen: Choice) -> list[Inclusion]:
    """Also through degraded copies, which name their original's validators."""
    return [
        Inclusion._make([*row[:5], *map(bool, row[5:])])
        for entry in (_ITSELF, _ITS_COPY)
        for row in _rows(tx, _INCLUSIONS.replace("{entry}", entry), chosen)
    ]


def copies(tx: Transaction, chosen: Choice) -> int:
    """The degraded copies whose original would miss its quorum."""
    return int(_rows(tx, _COPIES, chosen)[0][0])


def add(tx: Transaction, chosen: Sequence[Approval], admin_id: int, reason: str) -> None:
    bulk.expect_many_rows(tx)
    shared = {"member_id": admin_id, "reason": reason}
    rows = [shared | {"verdict_id": one.verdict_id, "item_id": one.item_id} for one in chosen]
    tx.execute(sa.insert(voiding).inline(), rows)


def _rows(tx: Transaction, query: str, chosen: Choice) -> list[Any]:
    where = """v.validator_id = :validator AND v.decision = 'approve'
        AND v.created_at >= :since AND v.created_at < :before"""
    where += " AND i.dataset_id = :dataset" if chosen.dataset_id else ""
    values: dict[str, Any] = {"validator": chosen.validator_id, "dataset": chosen.dataset_id}
    for name, moment in (("since", chosen.since.astimezone(UTC)), ("before", chosen.before.astimezone(UTC))):
        # SQLite compares times as text, and its own have no fraction of a second.
        values[name] = moment if on_server(tx) else f"{moment:%Y-%m-%d %H:%M:%S}"
    return list(tx.execute(sa.text(query.replace("{chosen}", where)), values))
