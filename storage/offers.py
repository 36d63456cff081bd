"""The order in which "Next" offers items, in SQL that both engines understand.

Its parameters are :me, :dataset and :now. Subqueries are scalar because PostgreSQL would turn EXISTS into
a join, and read a whole index to find one item.
"""

from typing import Final, Literal, TypeAlias

Task: TypeAlias = Literal["draw", "review"]

# The current item and those fetched ahead of it.
MOST_LEASES: Final = 8


def none_of(rows: str) -> str:
    return f"(SELECT 1 FROM {rows} LIMIT 1) IS NULL"


def in_crew(member_id: str, role: str) -> str:
    return none_of(
        f"barred b WHERE b.dataset_id = :dataset AND b.role = '{role}' AND b.member_id = {member_id}"
    )


def _may_judge(member_id: str) -> str:
    verdicts = f"""standing_verdict v WHERE v.item_id = i.id AND v.revision = i.head AND v.round = i.round
        AND v.validator_id = {member_id}"""
    set_aside = f"""voiding o WHERE o.item_id = i.id AND (SELECT v.validator_id = {member_id}
        AND v.revision = i.head AND v.round = i.round FROM verdict v WHERE v.id = o.verdict_id)"""
    answered = "attempt t WHERE t.item_id = s.item_id AND t.member_id = s.member_id"
    served = f"serving s WHERE s.item_id = i.id AND s.member_id = {member_id} AND {none_of(answered)}"
    return f"""{none_of(f"author a WHERE a.item_id = i.id AND a.member_id = {member_id}")}
        AND {none_of(served)}
        AND {none_of(verdicts)} AND {none_of(set_aside)} AND {in_crew(member_id, "validator")}
        AND (SELECT m.active AND m.validator FROM member m WHERE m.id = {member_id})"""


def _designs(member_id: str) -> str:
    return f"""((SELECT m.active AND m.designer FROM member m WHERE m.id = {member_id})
        AND {in_crew(member_id, "designer")})"""


FREE: Final = "(i.lease_by IS NULL OR i.lease_by = :me OR i.lease_until < :now)"

_FRESH: Final = none_of("skip s WHERE s.item_id = i.id AND s.member_id = :me AND s.revision = i.head")
_UNTOUCHED: Final = none_of("begun b WHERE b.item_id = i.id AND b.member_id <> :me")
MINE: Final = "i.assigned_to = :me"
# An assignment keeps an item from others only for what its holder can do with it. So what a designer
# was assigned reaches the validators, and a validator's verdict passes it on to the next one.
_ANYONE_DRAWS: Final = f"(i.assigned_to IS NULL OR NOT {_designs('i.assigned_to')})"
_ANYONE_JUDGES: Final = f"(i.assigned_to IS NULL OR NOT ({_may_judge('i.assigned_to')}))"
_FOR_ME: Final = f"""(SELECT r.author_id = :me OR NOT {_designs("r.author_id")}
    FROM revision r WHERE r.item_id = i.id AND r.number = i.head)"""
# What was recalled waits for its author.
_UNCLAIMED: Final = f"""(i.head = 0 OR (SELECT r.origin <> 'recalled' OR r.author_id = :me
    OR NOT {_designs("r.author_id")} FROM revision r WHERE r.item_id = i.id AND r.number = i.head))"""
_UNPARKED: Final = none_of("parked p WHERE p.item_id = i.id")
_ADMITTED: Final[dict[Task, str]] = {"draw": in_crew(":me", "designer"), "review": "true"}
_AFTER: Final = "(i.sort_key, i.id) > (:key, :after)"
BEFORE: Final = "(i.sort_key, i.id) < (:key, :after)"
_RETURNED: Final = "i.state = 'returned'"
_OPEN: Final = "i.state = 'open'"
_JUDGEABLE: Final = f"i.state = 'in-review' AND {_may_judge(':me')}"
# One more approval validates it. The words are those of the index item_last_approval.
_LAST: Final = "i.state = 'in-review' AND i.quorum - i.approvals = 1"
# All of those may be the member's own approvals, so a search gives up after this many.
_MOST_PASSED: Final = 100

# An open item that Next may give the member, for searches in another order.
DRAWABLE: Final = f"""{_OPEN} AND i.archived = false AND {FREE} AND {_ADMITTED["draw"]}
    AND ({MINE} OR {_ANYONE_DRAWS}) AND {_FRESH} AND {_UNTOUCHED} AND {_UNPARKED}"""

_TIERS: Final[dict[Task, list[tuple[str, ...]]]] = {
    "draw": [
        (_RETURNED, MINE, _FRESH),
        (_OPEN, MINE, _FRESH),
        (_RETURNED, _ANYONE_DRAWS, _FOR_ME, _FRESH),
        (_OPEN, _ANYONE_DRAWS, _UNCLAIMED, _FRESH, _UNTOUCHED),
        (_RETURNED, MINE),
        (_OPEN, MINE),
        (_RETURNED, _ANYONE_DRAWS, _FOR_ME),
        (_OPEN, _ANYONE_DRAWS, _UNCLAIMED, _UNTOUCHED),
        (_OPEN, _ANYONE_DRAWS, _UNCLAIMED),
    ],
    "review": [
        (_JUDGEABLE, MINE, _FRESH),
        (_LAST, _JUDGEABLE, _ANYONE_JUDGES, _FRESH),
        (_JUDGEABLE, _ANYONE_JUDGES, _FRESH),
        (_JUDGEABLE, MINE),
        (_JUDGEABLE, _ANYONE_JUDGES),
    ],
}


def searches(task: Task) -> list[str]:
    """Best first. Each tier goes onwards from the item at (:key, :after), then round from the start."""
    return [
        f"""SELECT i.id FROM item i WHERE i.dataset_id = :dataset AND i.archived = false
            AND {side} AND {FREE} AND {_ADMITTED[task]} AND {" AND ".join(tier)} AND {_UNPARKED}"""
        for tier in _TIERS[task]
        for side in ((_nearby(_AFTER), _nearby("i.id <> :after")) if _LAST in tier else (_AFTER, BEFORE))
    ]


def for_sqlite(search: str) -> str:
    """Without statistics it would prefer item_queue, which has more columns that fit."""
    hint = " INDEXED BY item_last_approval" if _LAST in search else ""
    return search.replace("FROM item i WHERE", f"FROM item i{hint} WHERE")


def _nearby(side: str) -> str:
    """The second side names no place, since SQLite would use only one of two upper bounds."""
    edge = f"""SELECT i.sort_key FROM item i WHERE i.dataset_id = :dataset AND i.archived = false
        AND {side} AND {_LAST} {ORDER} LIMIT 1 OFFSET {_MOST_PASSED}"""
    return f"{side} AND i.sort_key <= coalesce(({edge}), '\U0010ffff')"


ORDER: Final = "ORDER BY i.sort_key, i.id"
