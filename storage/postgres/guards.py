"""Installs the guards on a server, with the rights of the group role that all members share."""

import secrets
from collections.abc import Iterator
from typing import Final

from storage.plain_sql import rows, run_all
from storage.postgres.functions import FUNCTIONS
from storage.postgres.triggers import TRIGGERS
from storage.store import Transaction
from storage.tables import metadata
from storage.views import VIEWS

_ALL_FUNCTIONS: Final = (*FUNCTIONS, *(trigger.function for trigger in TRIGGERS))
_SET_BY_SERVER: Final = (
    *("id", "created_at", "state", "head", "approvals", "archived"),
    *("lease_by", "lease_until", "assigned_to", "item.round", "item.quorum"),
    *("verdict.label_set_version", "verdict.guideline_version"),
)
_READ_ONLY: Final = ("workspace", "member")
_UPDATES: Final = {
    "dataset": ("quorum", "licence", "archived"),
    "item": ("archived", "source", "page", "width", "height"),
    "draft": ("set_aside",),
}
# Members change only their own rows of these.
_PRIVATE_ROWS: Final = ("draft", "skip")
_SEQUENCES: Final = [
    name for name, table in metadata.tables.items() if "id" in table.c and name not in _READ_ONLY
]
_OWN: Final = "(member_id = (SELECT truthmark.me()))"
_POLICIES: Final = {
    "draft_own": f"ON draft USING {_OWN}",
    "skip_seen": "ON skip FOR SELECT USING (true)",
    "skip_added": f"ON skip FOR INSERT WITH CHECK {_OWN}",
    "skip_removed": f"ON skip FOR DELETE USING {_OWN}",
}
_HERE: Final = "to_regnamespace('truthmark')"

_FOUND_RIGHTS: Final = f"""
SELECT c.relname, a.privilege_type, '', a.grantee FROM pg_class c, aclexplode(c.relacl) a
WHERE c.relnamespace IN ({_HERE}, to_regnamespace('private')) AND a.grantee <> c.relowner
UNION ALL
SELECT c.relname, a.privilege_type, t.attname, a.grantee
FROM pg_class c JOIN pg_attribute t ON t.attrelid = c.oid, aclexplode(t.attacl) a
WHERE c.relnamespace = {_HERE} AND a.grantee <> c.relowner
UNION ALL
SELECT p.proname, a.privilege_type, '', a.grantee
FROM pg_proc p, aclexplode(coalesce(p.proacl, acldefault('f', p.proowner))) a
WHERE p.pronamespace = {_HERE} AND a.grantee <> p.proowner"""
_FOUND_TRIGGERS: Final = f"""
SELECT t.tgname, c.relname, p.proname, t.tgtype, t.tgqual IS NOT NULL, t.tgenabled::text
FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_proc p ON p.oid = t.tgfoid
WHERE c.relnamespace = {_HERE} AND NOT t.tgisinternal"""
_FOUND_POLICIES: Final = f"""
SELECT p.polname, c.relname, c.relrowsecurity FROM pg_policy p JOIN pg_class c ON c.oid = p.polrelid
WHERE c.relnamespace = {_HERE}"""
_FOUND_FUNCTIONS: Final = f"""
SELECT proname, prosrc, prosecdef, proconfig, provolatile = 's', oid::regprocedure::text
FROM pg_proc WHERE pronamespace = {_HERE}"""
_FOUND_VIEWS: Final = f"SELECT relname FROM pg_class WHERE relnamespace = {_HERE} AND relkind = 'v'"
# pg_trigger.tgtype: 1 for each row, 2 before, 4 insert, 8 delete, 16 update.
_MOMENTS: Final = {
    "BEFORE INSERT": 7,
    "AFTER INSERT": 5,
    "BEFORE UPDATE": 19,
    "AFTER UPDATE": 17,
    "BEFORE DELETE": 11,
}


def remove(tx: Transaction) -> None:
    # Triggers go with the functions that they call.
    statements = [f'DROP POLICY "{name}" ON "{table}"' for name, table, _ in rows(tx, _FOUND_POLICIES)]
    statements += [f"DROP FUNCTION {row[-1]} CASCADE" for row in rows(tx, _FOUND_FUNCTIONS)]
    statements += [f'DROP VIEW IF EXISTS "{name}" CASCADE' for (name,) in rows(tx, _FOUND_VIEWS)]
    run_all(tx, statements)


def install(tx: Transaction) -> None:
    group = _group(tx)
    statements = [f"CREATE VIEW {name} AS {select}" for name, select in VIEWS.items()]
    statements += [function.statement for function in _ALL_FUNCTIONS]
    statements += [trigger.statement for trigger in TRIGGERS]
    statements += [f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY" for table in _PRIVATE_ROWS]
    statements += [f"CREATE POLICY {name} {policy}" for name, policy in _POLICIES.items()]
    # Anyone may run a new function, and could attach a trigger's to a table of their own.
    statements += [
        f"REVOKE ALL ON ALL {kind} IN SCHEMA truthmark, private FROM PUBLIC, {group}"
        for kind in ("FUNCTIONS", "TABLES", "SEQUENCES")
    ]
    statements.append(f"GRANT USAGE ON SCHEMA truthmark TO {group}")
    for name, right, column in _rights():
        target = f"FUNCTION {name}" if right == "EXECUTE" else f'"{name}"'
        statements.append(f"GRANT {right} {f'({column})' if column else ''} ON {target} TO {group}")
    run_all(tx, statements)


def damaged(tx: Transaction) -> list[str]:
    functions = {row[0]: tuple(row[1:-1]) for row in rows(tx, _FOUND_FUNCTIONS)}
    names = [
        one.name
        for one in _ALL_FUNCTIONS
        if functions.get(one.name) != (one.source, one.as_owner, one.configuration, one.stable)
    ]
    triggers = {
        (t.function.name, t.table, t.function.name, _MOMENTS[t.moment], t.members_only, "O") for t in TRIGGERS
    }
    names += sorted(row[0] for row in triggers ^ set(rows(tx, _FOUND_TRIGGERS)))
    policies = {(name, policy.split()[1], True) for name, policy in _POLICIES.items()}
    names += sorted(row[0] for row in policies ^ set(rows(tx, _FOUND_POLICIES)))
    names += sorted(VIEWS.keys() - {name for (name,) in rows(tx, _FOUND_VIEWS)})
    # The owner may let others read, as for a backup job. Any other right would get round the guards.
    granted = set(_rights())
    names += sorted(
        f"rights on {name}"
        for name, right, column, grantee in rows(tx, _FOUND_RIGHTS)
        if not grantee or ((name, right, column) not in granted and right != "SELECT")
    )
    return list(dict.fromkeys(names))


def _rights() -> Iterator[tuple[str, str, str]]:
    """All that a member may do: the object, the right, and the column if it is for one only."""
    for name in (*metadata.tables, *VIEWS, "alembic_version"):
        yield name, "SELECT", ""
    for table in metadata.tables.values():
        for column in () if table.name in _READ_ONLY else table.c:
            if column.name not in _SET_BY_SERVER and f"{table.name}.{column.name}" not in _SET_BY_SERVER:
                yield table.name, "INSERT", column.name
    yield from ((table, "UPDATE", column) for table, columns in _UPDATES.items() for column in columns)
    yield from ((table, "DELETE", "") for table in (*_PRIVATE_ROWS, "item_tag"))
    yield from ((f"{table}_id_seq", "USAGE", "") for table in _SEQUENCES)
    yield from ((function.name, "EXECUTE", "") for function in FUNCTIONS if function.offered)


def _group(tx: Transaction) -> str:
    """Roles belong to the whole server, so each workspace makes one of its own, the first time."""
    if known := rows(tx, "SELECT role::text FROM private.team"):
        return str(known[0][0])
    group = f"truthmark_members_{secrets.token_hex(6)}"
    ((database,),) = rows(tx, "SELECT quote_ident(current_database())")
    settings = (
        "search_path = truthmark",
        "lock_timeout = '10s'",
        "idle_in_transaction_session_timeout = '60s'",
    )
    statements = [
        f"CREATE ROLE {group} NOLOGIN",
        f"INSERT INTO private.team VALUES ('{group}')",
        f"REVOKE ALL ON DATABASE {database} FROM PUBLIC",
        f"GRANT CONNECT ON DATABASE {database} TO {group}",
    ]
    run_all(tx, [*statements, *(f"ALTER DATABASE {database} SET {setting}" for setting in settings)])
    return group
