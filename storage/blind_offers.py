"""Which item can be served blind to a designer.

Subqueries are scalar because PostgreSQL would turn EXISTS into a join, and read whole tables for one item.
"""

from datetime import timedelta
from typing import Final

import sqlalchemy as sa

from storage.columns import Moment, Now
from storage.offers import in_crew, none_of
from storage.records import sort_key
from storage.store import Transaction

# Multiplying by the golden ratio spreads any run of ids evenly. A larger share holds all of a smaller one.
_IN_SHARE: Final = "CAST(i.id AS bigint) * 2654435761 % 4294967296 * 100 / 4294967296 < :percent"


_UNKNOWN: Final = " AND ".join(
    none_of(f"{table} x WHERE x.item_id = i.id AND x.{column} = :me")
    for table, column in (
        *((table, "member_id") for table in ("author", "serving", "draft", "skip", "item_comment")),
        ("reopening", "member_id"),
        ("verdict", "validator_id"),
    )
)
# Every member can read questions and their answers, which may give the truth away.
_UNSEEN: Final = f"""{in_crew(":me", "designer")} AND {_UNKNOWN}
    AND {none_of("question x WHERE x.item_id = i.id")}"""
_OTHERS_DUPLICATE: Final = """serving s WHERE s.item_id = i.id AND s.kind = 'duplicate' AND s.member_id <> :me
    AND coalesce((SELECT NOT t.abandoned FROM attempt t
        WHERE t.item_id = s.item_id AND t.member_id = s.member_id), s.created_at > :since)"""
# A second designer becomes an author, and so is lost as a validator.
_LEAVES_JUDGES: Final = f"""(NOT (SELECT validator FROM member WHERE id = :me)
    OR NOT {in_crew(":me", "validator")} OR i.quorum <=
    (SELECT count(*) FROM member m WHERE m.active AND m.validator AND m.id <> :me
        AND {in_crew("m.id", "validator")}
        AND {none_of("author a WHERE a.item_id = i.id AND a.member_id = m.id")}))"""
_IN_STATE: Final = "FROM item i WHERE i.dataset_id = :dataset AND i.archived = false AND i.state = :state"
_ORDER: Final = "ORDER BY i.sort_key, i.id"
_SINCE: Final = sa.bindparam("since", type_=Moment())

_DUPLICATE: Final = sa.text(
    f"""SELECT i.id {_IN_STATE} AND i.sort_key BETWEEN :low AND :high AND {_IN_SHARE}
    AND CASE WHEN {none_of(_OTHERS_DUPLICATE)} THEN {_UNSEEN} AND {_LEAVES_JUDGES} ELSE false END
    {_ORDER} LIMIT 1"""
).bindparams(_SINCE)
_EVERYWHERE: Final = {"low": "", "high": "\U0010ffff"}
_REACH: Final = {
    bound: sa.text(f"SELECT i.sort_key {_IN_STATE} AND i.sort_key {side} LIMIT 1 OFFSET 2000")
    for bound, side in (("low", "< :key ORDER BY i.sort_key DESC"), ("high", "> :key ORDER BY i.sort_key"))
}
_TAKEN: Final = sa.text(
    f"SELECT 1 FROM item i WHERE i.id = :item AND NOT ({none_of(_OTHERS_DUPLICATE)})"
).bindparams(_SINCE)
_COUNT: Final = sa.text(f"SELECT count(*) {_IN_STATE}")
_KEY: Final = sa.text(f"SELECT i.sort_key {_IN_STATE} {_ORDER} LIMIT 1 OFFSET :offset")
_GOLD: Final = [
    sa.text(f"SELECT i.id {_IN_STATE} AND i.sort_key {side} :key AND {_UNSEEN} {_ORDER} LIMIT 1")
    for side in (">=", "<")
]


def duplicate(
    tx: Transaction,
    dataset_id: int,
    member_id: int,
    percent: int,
    patience: timedelta,
    near: str | None = None,
) -> int | None:
    """Those still in review come first. Another's serving holds an item for as long as `patience`.

    With `near`, an item's name, validated items are looked for only around it.
    """
    since = tx.execute(sa.select(Now())).scalar_one() - patience
    values = {"dataset": dataset_id, "me": member_id, "percent": percent, "since": since} | _EVERYWHERE
    if found := tx.execute(_DUPLICATE, values | {"state": "in-review"}).scalar():
        return int(found)
    values["state"] = "validated"
    for bound, query in _REACH.items() if near else ():
        values[bound] = tx.execute(query, values | {"key": sort_key(near or "")}).scalar() or values[bound]
    return tx.execute(_DUPLICATE, values).scalar()


def is_duplicated(tx: Transaction, item_id: int, member_id: int, patience: timedelta) -> bool:
    """By someone other than this member."""
    since = tx.execute(sa.select(Now())).scalar_one() - patience
    return tx.execute(_TAKEN, {"item": item_id, "me": member_id, "since": since}).first() is not None


def gold(tx: Transaction, dataset_id: int, member_id: int, lot: int) -> int | None:
    """The first that the member has not seen, from a place that `lot` picks."""
    values = {"dataset": dataset_id, "me": member_id, "state": "validated"}
    count = tx.execute(_COUNT, values).scalar_one()
    if not count:
        return None
    key = tx.execute(_KEY, values | {"offset": lot % count}).scalar() or ""
    return next(filter(None, (tx.execute(side, values | {"key": key}).scalar() for side in _GOLD)), None)
