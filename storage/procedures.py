"""An admin's changes, each a few statements that both engines understand.

On a server members have no right to make them directly: each is installed as a function that checks
its caller. :me is the admin.
"""

from typing import Any, Final

import sqlalchemy as sa
from msgspec import Struct

from storage.records import ROLES
from storage.rules import works_blind
from storage.store import Transaction, on_server


class Procedure(Struct, frozen=True):
    name: str
    # Names and PostgreSQL's types.
    parameters: dict[str, str]
    statements: tuple[str, ...]
    # Stands in for SQLite's single writer.
    lock: str

    def run(self, tx: Transaction, admin_id: int, *rows: dict[str, Any]) -> None:
        """Once for each row. On a server they all travel together."""
        values = [{"me": admin_id} | row for row in rows]
        if values and on_server(tx):
            arguments = ", ".join(f"CAST(:{name} AS {kind})" for name, kind in self.parameters.items())
            tx.execute(sa.text(f"SELECT {self.name}(:me, {arguments})"), values)
        elif values:
            for statement in self.statements:
                tx.execute(sa.text(statement), values)


def _record(kind: str, detail: str) -> str:
    return f"""INSERT INTO event (kind, member_id, detail)
        SELECT {kind}, :me, {detail} FROM member WHERE id = :member"""


_FLAGS: Final = dict.fromkeys(ROLES, "boolean")
_LISTED: Final = " || ".join(f"CASE WHEN :{role} THEN ', {role}' ELSE '' END" for role in ROLES)
_ROLES: Final = f"name || ': ' || substr({_LISTED}, 3)"
_ONE_ADMIN_AT_A_TIME: Final = "PERFORM FROM private.team FOR UPDATE"
_LOCK_ITEM: Final = "PERFORM FROM item WHERE id = :item FOR NO KEY UPDATE"

ENROL: Final = Procedure(
    "enrol",
    {"name": "text", "folded": "text"} | _FLAGS,
    (
        f"""INSERT INTO member (name, folded_name, enrolled_by, {", ".join(ROLES)})
        VALUES (:name, :folded, :me, {", ".join(f":{role}" for role in ROLES)})""",
        f"""INSERT INTO event (kind, member_id, detail)
        SELECT 'enrol', :me, {_ROLES} FROM member WHERE folded_name = :folded""",
    ),
    # An import that names the newcomer at this moment must make them an author all the same.
    "LOCK TABLE outside_author IN SHARE MODE",
)

SET_ROLES: Final = Procedure(
    "set_roles",
    {"member": "integer"} | _FLAGS,
    (
        _record("'roles'", _ROLES),
        f"UPDATE member SET {', '.join(f'{role} = :{role}' for role in ROLES)} WHERE id = :member",
    ),
    _ONE_ADMIN_AT_A_TIME,
)

SET_ACTIVE: Final = Procedure(
    "set_active",
    {"member": "integer", "active": "boolean"},
    (
        _record("CASE WHEN :active THEN 'activate' ELSE 'deactivate' END", "name"),
        "UPDATE member SET active = :active WHERE id = :member",
        "UPDATE item SET lease_by = NULL, lease_until = NULL WHERE lease_by = :member AND NOT :active",
        "UPDATE item SET assigned_to = NULL WHERE assigned_to = :member AND NOT :active",
    ),
    _ONE_ADMIN_AT_A_TIME,
)

_CHANGES_HANDS: Final = "id = :item AND coalesce(assigned_to, 0) <> coalesce(:member, 0)"

ASSIGN: Final = Procedure(
    "assign",
    {"item": "integer", "member": "integer"},
    (
        f"""INSERT INTO event (kind, member_id, dataset_id, item_id, detail)
        SELECT CASE WHEN :member IS NULL THEN 'unassign' ELSE 'assign' END, :me, dataset_id, id,
            coalesce((SELECT name FROM member WHERE id = :member), '')
        FROM item WHERE {_CHANGES_HANDS}""",
        f"UPDATE item SET assigned_to = :member WHERE {_CHANGES_HANDS}",
        """UPDATE item SET lease_by = NULL, lease_until = NULL
        WHERE id = :item AND lease_by <> coalesce(:member, 0)""",
    ),
    _LOCK_ITEM,
)

_DRAFT: Final = "d.item_id = :item AND d.member_id = :member AND NOT d.set_aside"
_BECAME_REVISION: Final = f"""{_DRAFT} AND EXISTS (SELECT 1 FROM revision r JOIN item i ON i.id = r.item_id
    WHERE r.item_id = d.item_id AND r.number = d.base + 1 AND r.number = i.head
        AND r.author_id = d.member_id AND r.origin = 'handed-over' AND r.document = d.document)"""

# A draft that would displace later work, or work under review, stays with its member.
HAND_OVER: Final = Procedure(
    "hand_over",
    {"item": "integer", "member": "integer"},
    (
        f"""INSERT INTO revision (item_id, number, author_id, submitted, quorum, origin, answer, source,
            label_set_version, guideline_version, active_seconds, notes, document)
        SELECT i.id, i.head + 1, d.member_id, false, s.quorum, 'handed-over', d.answer, i.source,
            (SELECT max(version) FROM label_set WHERE dataset_id = s.id),
            (SELECT max(version) FROM guideline WHERE dataset_id = s.id), d.active_seconds,
            'Handed over by ' || (SELECT name FROM member WHERE id = :me) || '.', d.document
        FROM draft d JOIN item i ON i.id = d.item_id JOIN dataset s ON s.id = i.dataset_id
            JOIN member m ON m.id = d.member_id
        WHERE {_DRAFT} AND d.base = i.head AND i.state IN ('open', 'returned')
            AND NOT i.archived AND NOT s.archived AND m.active AND m.designer
            AND NOT EXISTS (SELECT 1 FROM barred b
                WHERE b.dataset_id = s.id AND b.role = 'designer' AND b.member_id = m.id)
            AND NOT {works_blind("d.member_id", "i.id")}""",
        f"""INSERT INTO author (item_id, member_id, revision, cause)
        SELECT d.item_id, m.id, d.base + 1, 'pasted' FROM draft d JOIN member m
            ON ' ' || d.borrowed || ' ' LIKE '% ' || m.id || ' %'
        WHERE {_BECAME_REVISION}
            AND NOT EXISTS (SELECT 1 FROM author a WHERE a.item_id = d.item_id AND a.member_id = m.id)""",
        f"DELETE FROM draft WHERE id IN (SELECT d.id FROM draft d WHERE {_BECAME_REVISION})",
    ),
    f"{_LOCK_ITEM}; PERFORM FROM draft d WHERE {_DRAFT} FOR UPDATE",
)

PROCEDURES: Final = (ENROL, SET_ROLES, SET_ACTIVE, ASSIGN, HAND_OVER)
