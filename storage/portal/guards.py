"""The portal's views and, on a server, who may do what with its tables. They go in after the workflow's."""

import secrets
from collections.abc import Iterator
from functools import cache
from typing import Any, Final

from storage.plain_sql import rows, run_all
from storage.portal import tables
from storage.portal.views import VIEWS
from storage.store import Transaction, on_server

_HERE: Final = "to_regnamespace('portal')"
_ADMIN: Final = """(EXISTS (SELECT FROM truthmark.member
    WHERE id = (SELECT truthmark.me()) AND active AND admin))"""
# Members hold the rights to write these, and a policy lets only admins use them.
_MANAGED: Final = ("task", "edition", "entrant", "entry", "post", "reset")
_PORTAL_ADDS: Final = {"post": "(state = 'proposed' AND member_id IS NULL AND entrant_id IS NOT NULL)"}
_ALL: Final = ("INSERT", "UPDATE", "DELETE")
_OPEN_TABLES: Final = tuple(t.name for t in tables.metadata.sorted_tables if t not in tables.CREDENTIALS)
_OF_WORKSPACE: Final = ("workspace", "alembic_version")

_GRANTED: Final = f"c.relnamespace IN ({_HERE}, to_regnamespace('truthmark')) AND a.grantee <> c.relowner"
_FOUND_RIGHTS: Final = f"""
SELECT c.relname::text, a.privilege_type, '', a.grantee::regrole::text, c.relnamespace = {_HERE}
FROM pg_class c, aclexplode(c.relacl) a WHERE {_GRANTED}
UNION ALL
SELECT c.relname, a.privilege_type, t.attname, a.grantee::regrole::text, c.relnamespace = {_HERE}
FROM pg_class c JOIN pg_attribute t ON t.attrelid = c.oid, aclexplode(t.attacl) a WHERE {_GRANTED}"""
_MEMBERS: Final = """SELECT m.member::regrole::text FROM pg_auth_members m
    JOIN portal.roles g ON m.roleid = g.members::oid"""
_FOUND_POLICIES: Final = f"""SELECT p.polname, c.relname, c.relrowsecurity
    FROM pg_policy p JOIN pg_class c ON c.oid = p.polrelid WHERE c.relnamespace = {_HERE}"""
_FOUND_VIEWS: Final = f"SELECT relname FROM pg_class WHERE relnamespace = {_HERE} AND relkind = 'v'"
_IN_BOTH: Final = """SELECT r.rolname FROM pg_roles r, portal.roles g WHERE NOT r.rolsuper
    AND NOT pg_has_role(r.oid, (SELECT nspowner FROM pg_namespace WHERE nspname = 'portal'), 'MEMBER')
    AND pg_has_role(r.oid, g.portal::oid, 'MEMBER') AND pg_has_role(r.oid, g.members::oid, 'MEMBER')"""


def remove(tx: Transaction) -> None:
    """Also of a workspace from before the portal."""
    if not on_server(tx):
        for name in VIEWS:
            tx.exec_driver_sql(f"DROP VIEW IF EXISTS {name}")
        return
    statements = [f'DROP POLICY "{name}" ON portal."{on}"' for name, on, _ in rows(tx, _FOUND_POLICIES)]
    run_all(tx, statements + [f'DROP VIEW portal."{name}"' for (name,) in rows(tx, _FOUND_VIEWS)])


def install(tx: Transaction) -> None:
    if not on_server(tx):
        for statement in _sqlite_views().values():
            tx.exec_driver_sql(statement)
        return
    members, portal = roles(tx) or _new_roles(tx)
    # Without the barrier, a condition's error message could quote a row that the view leaves out.
    statements = [f"CREATE VIEW portal.{name} WITH (security_barrier) AS {q}" for name, q in VIEWS.items()]
    statements += [f"ALTER TABLE portal.portal_{name} ENABLE ROW LEVEL SECURITY" for name in _MANAGED]
    statements += [f"CREATE POLICY {name} ON {on} {rule}" for name, on, rule in _policies(members, portal)]
    statements += [
        f"REVOKE ALL ON ALL {kind} IN SCHEMA portal FROM PUBLIC, {members}, {portal}"
        for kind in ("TABLES", "SEQUENCES")
    ]
    statements += [
        f"REVOKE ALL ON ALL TABLES IN SCHEMA truthmark FROM {portal}",
        f"GRANT USAGE ON SCHEMA portal TO {members}, {portal}",
        f"GRANT USAGE ON SCHEMA truthmark TO {portal}",
    ]
    for name, right, column, role in _rights(members, portal):
        statements.append(f"GRANT {right} {f'({column})' if column else ''} ON {name} TO {role}")
    run_all(tx, statements)


def damaged(tx: Transaction) -> list[str]:
    """Names of the views, policies and rights that are missing or not as installed."""
    if not on_server(tx):
        found = dict(rows(tx, "SELECT name, sql FROM sqlite_master WHERE type = 'view'"))
        return [name for name, statement in _sqlite_views().items() if found.get(name) != statement]
    members, portal = roles(tx) or ("", "")
    names = sorted(VIEWS.keys() - {name for (name,) in rows(tx, _FOUND_VIEWS)})
    policies = {(name, on, True) for name, on, _ in _policies(members, portal)}
    names += sorted(row[0] for row in policies ^ set(rows(tx, _FOUND_POLICIES)))
    granted = set(_rights(members, portal))
    team = {name for (name,) in rows(tx, _MEMBERS)}
    for name, right, column, role, is_ours in rows(tx, _FOUND_RIGHTS):
        # The owner may let others read, as for a backup job, but no member and not everyone.
        outsider_reads = right == "SELECT" and role not in (members, portal, "-", *team)
        if (is_ours or role == portal) and (name, right, column, role) not in granted and not outsider_reads:
            names.append(f"rights on {name}")
    names += [f"rights of {name}, who is both a member and the portal" for (name,) in rows(tx, _IN_BOTH)]
    return list(dict.fromkeys(names))


def roles(tx: Transaction) -> tuple[str, str] | None:
    """The group of the members, and that of the portal's logins."""
    found = rows(tx, "SELECT members::text, portal::text FROM portal.roles")
    return (str(found[0][0]), str(found[0][1])) if found else None


def _new_roles(tx: Transaction) -> tuple[str, str]:
    portal = f"truthmark_portal_{secrets.token_hex(6)}"
    ((database, members),) = rows(tx, "SELECT quote_ident(current_database()), role::text FROM private.team")
    statements = [
        f"CREATE ROLE {portal} NOLOGIN",
        f"INSERT INTO portal.roles VALUES ('{members}', '{portal}')",
        f"GRANT CONNECT ON DATABASE {database} TO {portal}",
    ]
    run_all(tx, statements)
    return members, portal


def _policies(members: str, portal: str) -> Iterator[tuple[str, str, str]]:
    for short in _MANAGED:
        on = f"portal_{short}"
        yield f"{on}_seen", on, "FOR SELECT USING (true)"
        yield f"{on}_managed", on, f"TO {members} USING {_ADMIN}"
        yield f"{on}_served", on, f"TO {portal} USING (true) WITH CHECK {_PORTAL_ADDS.get(short, '(true)')}"


def _rights(members: str, portal: str) -> Iterator[tuple[str, str, str, str]]:
    """The object, the right, the column if it is for one only, and the role."""
    entry_columns = [column.name for column in tables.entry.c if column.name not in ("id", "hidden")]
    fixed = ("edition_id", "entrant_id", "mode", "seed", "created_at")
    writes: dict[str, dict[tuple[str, str], Any]] = {
        members: {
            **{(name, right): [""] for name in ("task", "edition", "post") for right in _ALL},
            ("entrant", "UPDATE"): ["member_id", "blocked"],
            ("entry", "UPDATE"): ["hidden"],
            ("reset", "INSERT"): [""],
        },
        portal: {
            **{(name, right): [""] for name in ("credential", "upload", "turn") for right in _ALL},
            **{(name, "INSERT"): [""] for name in ("secret", "download", "post")},
            ("entrant", "INSERT"): ["name", "folded_name", "affiliation", "email", "created_at"],
            ("entrant", "UPDATE"): ["affiliation", "email"],
            ("entry", "INSERT"): entry_columns,
            ("entry", "UPDATE"): [name for name in entry_columns if name not in fixed],
            ("reset", "DELETE"): [""],
        },
    }
    reads = {
        members: (*_OPEN_TABLES, *VIEWS, "roles"),
        portal: (*tables.metadata.tables, *VIEWS, "roles", *_OF_WORKSPACE),
    }
    for role in (members, portal):
        yield from ((name, "SELECT", "", role) for name in reads[role])
        for (short, right), columns in writes[role].items():
            table = tables.metadata.tables[f"portal_{short}"]
            yield from ((table.name, right, column, role) for column in columns)
            if right == "INSERT" and "id" in table.c:
                yield f"{table.name}_id_seq", "USAGE", "", role


@cache
def _sqlite_views() -> dict[str, str]:
    return {name: " ".join(f"CREATE VIEW {name} AS {select}".split()) for name, select in VIEWS.items()}
