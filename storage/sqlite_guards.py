"""The triggers with which an SQLite workspace enforces the workflow's rules."""

from collections.abc import Mapping
from functools import cache
from typing import Final

import sqlalchemy as sa

from storage.rules import FURTHER, KEYS, RULES, VERSIONED, in_force, works_blind
from storage.views import CONSEQUENCES, VIEWS

REFUSAL_PREFIX: Final = "truthmark:"

# Append-only tables with their keys. INSERT OR REPLACE fires no delete trigger, so a key that
# exists already has to be refused on the way in.
_HISTORY: Final = {
    "revision": ("item_id", "number"),
    "verdict": ("id",),
    "reopening": ("item_id", "round"),
    "author": ("item_id", "member_id"),
    "outside_author": ("item_id", "folded_name"),
    "summary": ("item_id", "revision", "position"),
    "event": ("id",),
    "label_set": ("dataset_id", "version"),
    "guideline": ("dataset_id", "version"),
    "blob": ("sha256",),
    **KEYS,
}

_ARCHIVED: Final = """(SELECT i.archived OR d.archived FROM item i JOIN dataset d ON d.id = i.dataset_id
    WHERE i.id = NEW.item_id)"""

_OWN_VERDICT: Final = """(SELECT decision FROM standing_verdict WHERE item_id = NEW.item_id
    AND revision = NEW.revision AND round = NEW.round AND validator_id = NEW.validator_id)"""

_NO_REASON: Final = "trim(NEW.reason, ' ' || char(9, 10, 13)) = ''"


def _item(column: str) -> str:
    return f"(SELECT {column} FROM item WHERE id = NEW.item_id)"


def _holds(member_id: str, roles: str) -> str:
    return f"EXISTS (SELECT 1 FROM member WHERE id = {member_id} AND active AND ({roles}))"


def _refuse(*rules: tuple[str, str]) -> str:
    return "\n".join(f"SELECT RAISE(ABORT, '{REFUSAL_PREFIX}{code}') WHERE {when};" for code, when in rules)


def _changed(*columns: str) -> str:
    return " OR ".join(f"NEW.{column} IS NOT OLD.{column}" for column in columns)


def _insert_rules() -> dict[str, list[tuple[str, str]]]:
    may_revise = f"designer OR (validator AND NEW.submitted AND {_item('state')} = 'in-review')"
    may_reopen = "CASE NEW.kind WHEN 'new-source' THEN contributor ELSE designer OR validator OR admin END"
    return {
        "revision": [
            ("not-designer", f"NOT {_holds('NEW.author_id', may_revise)}"),
            ("archived", _ARCHIVED),
            ("blind", works_blind("NEW.author_id")),
            ("stale", f"NEW.number <> {_item('head')} + 1 OR NEW.source <> {_item('source')}"),
            ("validated", f"{_item('state')} = 'validated'"),
            ("quorum", f"NEW.quorum <> (SELECT quorum FROM dataset WHERE id = {_item('dataset_id')})"),
        ],
        "verdict": [
            (
                "own-work",
                "EXISTS (SELECT 1 FROM author WHERE item_id = NEW.item_id AND member_id = NEW.validator_id)",
            ),
            ("not-validator", f"NOT {_holds('NEW.validator_id', 'validator')}"),
            ("blind", works_blind("NEW.validator_id")),
            ("archived", _ARCHIVED),
            ("stale", f"NEW.revision <> {_item('head')} OR NEW.round <> {_item('round')}"),
            ("no-verdict", f"NEW.decision = 'withdraw' AND {_OWN_VERDICT} IS NULL"),
            ("repeated", f"NEW.decision = {_OWN_VERDICT}"),
            ("not-in-review", f"{_item('state')} <> 'in-review' AND {_OWN_VERDICT} IS NULL"),
            ("no-reason", f"NEW.decision = 'reject' AND {_NO_REASON}"),
            *(("stale", f"NEW.{of}_version <> {in_force(of, _item('dataset_id'))}") for of in VERSIONED),
        ],
        "reopening": [
            ("not-reopener", f"NOT {_holds('NEW.member_id', may_reopen)}"),
            ("archived", _ARCHIVED),
            ("not-validated", f"NEW.kind <> 'new-source' AND {_item('state')} <> 'validated'"),
            ("stale", f"NEW.revision <> {_item('head')} OR NEW.round <> {_item('round')} + 1"),
            ("no-reason", _NO_REASON),
        ],
        "author": [
            (
                "own-work",
                """EXISTS (SELECT 1 FROM verdict WHERE item_id = NEW.item_id
                    AND validator_id = NEW.member_id AND revision >= NEW.revision)""",
            ),
            ("stale", f"NEW.revision > {_item('head')}"),
        ],
        "event": [
            ("not-admin", f"NEW.kind IN ('quorum', 'set-aside') AND NOT {_holds('NEW.member_id', 'admin')}")
        ],
        **RULES,
    }


def _history_triggers() -> dict[str, tuple[str, str]]:
    triggers, rules = {}, _insert_rules()
    for table, key in _HISTORY.items():
        same_key = " AND ".join(f"{column} = NEW.{column}" for column in key)
        # The rowid is a key too, and as an id it gives the order of events. SQLite shows one that
        # it has yet to assign as -1, so a real -1 can be told from that only afterwards.
        taken = f"""EXISTS (SELECT 1 FROM {table} WHERE {same_key})
            OR (NEW.rowid <> -1 AND NEW.rowid <= (SELECT max(rowid) FROM {table}))"""
        triggers[f"{table}_order"] = (f"AFTER INSERT ON {table}", _refuse(("history", "NEW.rowid < 1")))
        triggers[f"{table}_insert"] = (
            f"BEFORE INSERT ON {table}",
            _refuse(*rules.get(table, []), *FURTHER.get(table, []), ("history", taken)),
        )
        triggers[f"{table}_update"] = (f"BEFORE UPDATE ON {table}", _refuse(("history", "1")))
        triggers[f"{table}_delete"] = (f"BEFORE DELETE ON {table}", _refuse(("history", "1")))
    return triggers


def _consequences() -> dict[str, tuple[str, str]]:
    # State changes only after an insert, so that a row that was never written changes nothing.
    return {f"{table}_added": (f"AFTER INSERT ON {table}", body) for table, body in CONSEQUENCES.items()}


def _record_triggers() -> dict[str, tuple[str, str]]:
    standing = "state, head, round, quorum, approvals"
    new_standing = ", ".join(f"NEW.{column}" for column in standing.split(", "))
    same_name = {
        "member": "folded_name = NEW.folded_name",
        "dataset": "name = NEW.name",
        "item": "dataset_id = NEW.dataset_id AND name = NEW.name",
    }
    fixed = {
        "member": ("id", "name", "folded_name", "enrolled_by"),
        "dataset": ("id", "name", "domain"),
        "item": ("id", "dataset_id", "name"),
    }
    on_insert = {"item": [("state", f"({new_standing}) <> ('open', 0, 0, 0, 0)")]}
    on_update = {
        "member": [
            (
                "last-admin",
                """OLD.admin AND OLD.active AND NOT (NEW.admin AND NEW.active)
                AND NOT EXISTS (SELECT 1 FROM member WHERE admin AND active AND id <> OLD.id)""",
            )
        ],
        "dataset": [
            (
                "quorum",
                """NEW.quorum <> OLD.quorum AND CAST(NEW.quorum AS TEXT) IS NOT (SELECT detail FROM event
                WHERE dataset_id = OLD.id AND kind = 'quorum' ORDER BY id DESC LIMIT 1)""",
            )
        ],
        "item": [
            (
                "state",
                f"""({_changed(*standing.split(", "))})
                AND ({new_standing}) <> (SELECT {standing} FROM item_standing WHERE id = OLD.id)""",
            ),
            (
                "source",
                f"""({_changed("source", "page", "width", "height")})
                AND NOT (SELECT state = 'open' OR sent_back FROM item_standing WHERE id = OLD.id)""",
            ),
        ],
    }
    triggers = {}
    for table, name_matches in same_name.items():
        taken = f"EXISTS (SELECT 1 FROM {table} WHERE id = NEW.id OR ({name_matches}))"
        triggers[f"{table}_insert"] = (
            f"BEFORE INSERT ON {table}",
            _refuse(("name-taken", taken), *on_insert.get(table, [])),
        )
        triggers[f"{table}_update"] = (
            f"BEFORE UPDATE ON {table}",
            _refuse(("history", _changed(*fixed[table])), *on_update[table]),
        )
        triggers[f"{table}_delete"] = (f"BEFORE DELETE ON {table}", _refuse(("history", "1")))
    return triggers


@cache
def definitions() -> Mapping[str, str]:
    triggers = _history_triggers() | _consequences() | _record_triggers()
    statements = {name: f"CREATE VIEW {name} AS {select}" for name, select in VIEWS.items()}
    for name, (when, body) in triggers.items():
        statements[name] = f"CREATE TRIGGER {name} {when} BEGIN {body} END"
    return {name: " ".join(statement.split()) for name, statement in statements.items()}


def _installed(connection: sa.Connection) -> list[sa.Row[str, str, str]]:
    listing = "SELECT type, name, sql FROM sqlite_master WHERE type IN ('trigger', 'view') ORDER BY type"
    return list(connection.exec_driver_sql(listing))


def remove(connection: sa.Connection) -> None:
    quote = connection.dialect.identifier_preparer.quote
    for kind, name, _ in _installed(connection):
        connection.exec_driver_sql(f"DROP {kind} {quote(name)}")


def install(connection: sa.Connection) -> None:
    for statement in definitions().values():
        connection.exec_driver_sql(statement)


def damaged(connection: sa.Connection) -> list[str]:
    """Names of the guards that are missing or not as installed."""
    found = {name: statement for _, name, statement in _installed(connection)}
    return [name for name, statement in definitions().items() if found.get(name) != statement]
