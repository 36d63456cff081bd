"""The views, in SQL that both engines understand."""

from typing import Final

_STANDING_VERDICT: Final = """
SELECT v.* FROM verdict v
WHERE v.decision <> 'withdraw' AND v.id = (
    SELECT max(id) FROM verdict
    WHERE item_id = v.item_id AND revision = v.revision AND round = v.round
        AND validator_id = v.validator_id)
    AND (SELECT 1 FROM voiding WHERE verdict_id = v.id) IS NULL"""

_ITEM_STANDING: Final = """
SELECT id, head, round, quorum, approvals, sent_back,
    CASE WHEN origin = 'generated' AND EXISTS
            (SELECT 1 FROM recipe WHERE item_id = counted.id AND revision = counted.head) THEN 'generated'
         WHEN NOT submitted THEN 'open'
         WHEN sent_back OR rejected THEN 'returned'
         WHEN approvals >= quorum THEN 'validated'
         ELSE 'in-review' END AS state
FROM (
    SELECT h.*,
        (SELECT count(*) FROM standing_verdict
         WHERE item_id = h.id AND revision = h.head AND round = h.round
            AND decision = 'approve') AS approvals,
        EXISTS (SELECT 1 FROM standing_verdict
         WHERE item_id = h.id AND revision = h.head AND round = h.round AND decision = 'reject') AS rejected,
        EXISTS (SELECT 1 FROM reopening
         WHERE item_id = h.id AND revision = h.head AND round = h.round
            AND kind <> 'second-look') AS sent_back
    FROM (
        SELECT i.id, coalesce(r.number, 0) AS head, coalesce(r.submitted, false) AS submitted,
            coalesce(r.quorum, 0) AS quorum, r.origin,
            (SELECT coalesce(max(round), 0) FROM reopening WHERE item_id = i.id) AS round
        FROM item i LEFT JOIN revision r
            ON r.item_id = i.id AND r.number = (SELECT max(number) FROM revision WHERE item_id = i.id)
    ) h) counted"""

_BARRED: Final = """
SELECT c.dataset_id, c.role, m.id AS member_id
FROM crew c JOIN member m ON ' ' || c.members || ' ' NOT LIKE '% ' || m.id || ' %'
WHERE c.members <> ''
    AND c.id = (SELECT max(id) FROM crew WHERE dataset_id = c.dataset_id AND role = c.role)"""

_PARKED: Final = """
SELECT q.id, q.item_id, q.member_id, q.text, q.created_at FROM question q
WHERE q.kind = 'ask' AND q.id = (SELECT max(id) FROM question WHERE item_id = q.item_id)"""

VIEWS: Final = {
    "standing_verdict": _STANDING_VERDICT,
    "item_standing": _ITEM_STANDING,
    # That a member has begun an item is no secret, though the draft is theirs alone.
    "begun": "SELECT item_id, member_id FROM draft WHERE NOT set_aside",
    # Whom a dataset's crew leaves out, whatever roles they hold.
    "barred": _BARRED,
    "parked": _PARKED,
}

# An item's columns follow from its history.
SETTLE: Final = """UPDATE item SET (state, head, round, quorum, approvals) =
    (SELECT state, head, round, quorum, approvals FROM item_standing WHERE id = NEW.item_id){also}
    WHERE id = NEW.item_id;"""


def freeing(member_id: str, when: str = "true") -> str:
    """For SETTLE: who is done with an item no longer holds it."""
    return "".join(
        f", {column} = CASE WHEN {when} AND lease_by = {member_id} THEN NULL ELSE {column} END"
        for column in ("lease_by", "lease_until")
    )


# Any revision after a duplicate may be built from it, and so from what was pasted into it.
_LENDERS: Final = """
        INSERT INTO author (item_id, member_id, revision, cause)
        SELECT DISTINCT NEW.item_id, m.id, NEW.number, 'pasted'
        FROM attempt t JOIN serving s ON s.item_id = t.item_id AND s.member_id = t.member_id
            JOIN member m ON ' ' || t.borrowed || ' ' LIKE '% ' || m.id || ' %'
        WHERE t.item_id = NEW.item_id AND t.borrowed <> '' AND s.kind = 'duplicate'
            AND NOT EXISTS (SELECT 1 FROM author WHERE item_id = NEW.item_id AND member_id = m.id);"""

_HANDED_BACK: Final = """UPDATE item SET lease_by = NULL, lease_until = NULL
        WHERE id = NEW.item_id AND lease_by = NEW.member_id;"""

CONSEQUENCES: Final = {
    "revision": SETTLE.format(also=freeing("NEW.author_id", "NEW.submitted"))
    + """
        INSERT INTO author (item_id, member_id, revision, cause)
        SELECT NEW.item_id, NEW.author_id, NEW.number, NEW.origin WHERE NOT EXISTS
            (SELECT 1 FROM author WHERE item_id = NEW.item_id AND member_id = NEW.author_id);"""
    + _LENDERS,
    "verdict": SETTLE.format(also=freeing("NEW.validator_id")),
    "reopening": SETTLE.format(also=""),
    "member": """INSERT INTO author (item_id, member_id, revision, cause)
        SELECT item_id, NEW.id, revision, 'named' FROM outside_author WHERE folded_name = NEW.folded_name;""",
    # A blind duplicate makes an author, under the same rule as a revision. A gold check does not.
    "attempt": """INSERT INTO author (item_id, member_id, revision, cause)
        SELECT item_id, member_id, revision, kind FROM serving
        WHERE item_id = NEW.item_id AND member_id = NEW.member_id AND kind = 'duplicate' AND NOT NEW.abandoned
            AND NOT EXISTS
                (SELECT 1 FROM author WHERE item_id = NEW.item_id AND member_id = NEW.member_id);"""
    + _HANDED_BACK,
    "skip": _HANDED_BACK,
    "question": _HANDED_BACK,
    "voiding": SETTLE.format(also=""),
    "recipe": SETTLE.format(also="")
    + """
        INSERT INTO author (item_id, member_id, revision, cause)
        SELECT NEW.item_id, a.member_id, NEW.revision, 'copied' FROM author a
        WHERE a.item_id = NEW.from_item AND a.revision <= NEW.from_revision AND NOT EXISTS
            (SELECT 1 FROM author WHERE item_id = NEW.item_id AND member_id = a.member_id);""",
}
