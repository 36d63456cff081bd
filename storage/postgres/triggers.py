"""The triggers with which a server enforces the workflow's rules.

Each check first locks the item's row, and then reads the item's history, not its columns: only so does
it see the earlier rows of the same statement, and what was committed while it waited. State changes only
after an insert, so that a row that was never written changes nothing.
"""

from typing import Final

from storage.postgres.routines import FRESH_SNAPSHOTS, Function, Trigger, lacks, refuse
from storage.rules import FURTHER, MAY_TAG, RULES, VERSIONED, in_force, works_blind
from storage.views import CONSEQUENCES

_THIS_TRANSACTION: Final = "xmin = pg_current_xact_id()::xid"
_LOCK: Final = "SELECT * INTO it FROM item WHERE id = NEW.item_id FOR NO KEY UPDATE;"
_STANDING: Final = f"""{_LOCK} SELECT * INTO now FROM item_standing WHERE id = NEW.item_id;
    SELECT * INTO its FROM dataset WHERE id = it.dataset_id;"""
_VARIABLES: Final = "it item; its dataset; now record; own text;"
_ARCHIVED: Final = "it.archived OR its.archived"
_NO_REASON: Final = r"NEW.reason !~ '\S'"
_STAMP: Final = "NEW.created_at := clock_timestamp();"


def _unless_role(code: str, roles: str) -> tuple[str, str]:
    return (code, lacks("who", roles))


def _names(column: str) -> tuple[str, str]:
    return ("not-you", f"NEW.{column} <> who")


def _wrote(member_id: str) -> str:
    return f"EXISTS (SELECT FROM revision WHERE item_id = NEW.item_id AND author_id = {member_id})"


def _changed(*columns: str) -> str:
    return f"({' OR '.join(f'NEW.{column} IS DISTINCT FROM OLD.{column}' for column in columns)})"


def _unrecorded(about: str, kind: str | None, detail: str = "detail") -> str:
    """The change needs its event, from the same member in the same transaction."""
    kind = f"'{kind}'" if kind else "CASE WHEN NEW.archived THEN 'archive' ELSE 'restore' END"
    return f"""NOT EXISTS (SELECT FROM event WHERE {about} AND kind = {kind} AND detail = {detail}
        AND member_id = who AND {_THIS_TRANSACTION})"""


def _just_created(dataset_id: str) -> str:
    return f"""(EXISTS (SELECT FROM dataset WHERE id = {dataset_id} AND created_by = who)
        AND NOT EXISTS (SELECT FROM event WHERE dataset_id = {dataset_id} AND kind = 'create'))"""


def _next_version(table: str) -> tuple[str, str]:
    last = f"(SELECT coalesce(max(version), 0) FROM {table} WHERE dataset_id = NEW.dataset_id)"
    return ("stale", f"NEW.version <> {last} + 1")


def _rules() -> dict[str, str]:
    """For every writer."""
    may_revise = "designer OR (validator AND NEW.submitted AND now.state = 'in-review')"
    may_reopen = "CASE NEW.kind WHEN 'new-source' THEN contributor ELSE designer OR validator OR admin END"
    is_author = "EXISTS (SELECT FROM author WHERE item_id = NEW.item_id AND member_id = NEW.validator_id)"
    has_judged = """EXISTS (SELECT FROM verdict WHERE item_id = NEW.item_id
        AND validator_id = NEW.member_id AND revision >= NEW.revision)"""
    own_verdict = """own := coalesce((SELECT decision FROM standing_verdict WHERE item_id = NEW.item_id
        AND revision = NEW.revision AND round = NEW.round AND validator_id = NEW.validator_id),
        'withdraw');"""
    # Ids give the order of verdicts, and this one was drawn before the wait for the lock.
    in_order = """IF EXISTS (SELECT FROM verdict WHERE item_id = NEW.item_id AND id > NEW.id) THEN
        NEW.id := nextval('verdict_id_seq'); END IF;"""
    past_head = "NEW.revision > (SELECT max(number) FROM revision WHERE item_id = NEW.item_id)"
    return {
        "revision": _STANDING
        + refuse(
            ("not-designer", lacks("NEW.author_id", may_revise)),
            ("archived", _ARCHIVED),
            ("blind", works_blind("NEW.author_id")),
            ("stale", "NEW.number <> now.head + 1 OR NEW.source <> it.source"),
            ("validated", "now.state = 'validated'"),
            ("quorum", "NEW.quorum <> its.quorum"),
            *FURTHER["revision"],
        )
        + _STAMP,
        "verdict": _STANDING
        + own_verdict
        + refuse(
            ("own-work", f"{is_author} OR {_wrote('NEW.validator_id')}"),
            ("not-validator", lacks("NEW.validator_id", "validator")),
            ("blind", works_blind("NEW.validator_id")),
            ("archived", _ARCHIVED),
            ("stale", "NEW.revision <> now.head OR NEW.round <> now.round"),
            ("no-verdict", "NEW.decision = 'withdraw' AND own = 'withdraw'"),
            ("repeated", "NEW.decision = own"),
            ("not-in-review", "now.state <> 'in-review' AND own = 'withdraw'"),
            ("no-reason", f"NEW.decision = 'reject' AND {_NO_REASON}"),
            *FURTHER["verdict"],
        )
        + in_order
        + "".join(f"NEW.{of}_version := {in_force(of, 'its.id')};" for of in VERSIONED)
        + _STAMP,
        "reopening": _STANDING
        + refuse(
            ("not-reopener", lacks("NEW.member_id", may_reopen)),
            ("archived", _ARCHIVED),
            ("not-validated", "NEW.kind <> 'new-source' AND now.state <> 'validated'"),
            ("stale", "NEW.revision <> now.head OR NEW.round <> now.round + 1"),
            ("no-reason", _NO_REASON),
            *FURTHER["reopening"],
        )
        + _STAMP,
        "author": _LOCK + refuse(("own-work", has_judged), ("stale", past_head)),
        "outside_author": refuse(
            ("stale", "EXISTS (SELECT FROM member WHERE folded_name = NEW.folded_name)")
        ),
        "event": _STAMP,
        "blob": refuse(("checksum", "NEW.sha256 <> encode(sha256(NEW.data), 'hex')")),
        **{table: _lock_for(table) + refuse(*rules) + _stamp_for(table) for table, rules in RULES.items()},
    }


def _lock_for(table: str) -> str:
    """A dataset's releases are made one after another, so that each sees the splits of the others."""
    if table == "dataset_release":
        return "PERFORM FROM dataset WHERE id = NEW.dataset_id FOR NO KEY UPDATE;"
    return _LOCK if table in ("serving", "attempt", "question", "voiding", "prediction", "recipe") else ""


def _stamp_for(table: str) -> str:
    return "" if table == "release_item" else _STAMP


# An import may add labels and attributes. Giving a stored name another meaning is for an admin.
_RENAMES: Final = """EXISTS (
    WITH body AS (SELECT false AS is_new, body FROM label_set
            WHERE dataset_id = NEW.dataset_id AND version = NEW.version - 1 UNION ALL SELECT true, NEW.body),
        label AS (SELECT is_new, place, value FROM body,
            jsonb_array_elements(body::jsonb -> 'labels') WITH ORDINALITY AS l (value, place)),
        meaning AS (SELECT is_new, place, name FROM label, jsonb_array_elements_text(
            coalesce(value -> 'former_names', '[]') || jsonb_build_array(value -> 'name')) AS name)
    (SELECT place, (value - 'attributes')::text FROM label WHERE NOT is_new
        EXCEPT SELECT place, (value - 'attributes')::text FROM label WHERE is_new)
    UNION ALL SELECT 0, name FROM meaning WHERE is_new GROUP BY name HAVING count(*) > 1)"""

_NEW_SETTINGS: Final = """EXISTS (SELECT FROM label_set WHERE dataset_id = NEW.dataset_id
    AND version = NEW.version - 1 AND body::jsonb - 'labels' <> NEW.body::jsonb - 'labels')"""

# Those about members and assignments are written by the functions that make the change.
_MAY_RECORD: Final = f"""CASE
    WHEN NEW.item_id IS NOT NULL THEN NEW.dataset_id = (SELECT dataset_id FROM item WHERE id = NEW.item_id)
        AND (NEW.kind IN ('archive', 'restore') AND (admin OR contributor)
            OR NEW.kind = 'new-source' AND contributor)
    WHEN NEW.dataset_id IS NULL THEN NEW.kind = 'own-password' OR NEW.kind = 'first-password' AND admin
    WHEN NEW.kind = 'create' THEN {_just_created("NEW.dataset_id")}
        AND NEW.detail = (SELECT quorum::text FROM dataset WHERE id = NEW.dataset_id)
    WHEN NEW.kind IN ('labels', 'splits') THEN admin OR contributor OR designer
    WHEN NEW.kind IN ('archive', 'restore') THEN admin
        OR contributor AND who = (SELECT created_by FROM dataset WHERE id = NEW.dataset_id)
    ELSE admin AND NEW.kind IN ('guideline', 'quorum', 'licence', 'set-aside') END"""


def _callers() -> dict[tuple[str, str], str]:
    """For members: they write in their own name, and only what their roles allow."""
    writer = refuse(("not-writer", f"NOT {_wrote('who')}"), _unless_role("inactive", "true"))
    is_summarised = f"""EXISTS (SELECT FROM revision WHERE item_id = NEW.item_id AND number = NEW.revision
        AND {_THIS_TRANSACTION})"""
    of_dataset, of_item = "dataset_id = OLD.id AND item_id IS NULL", "item_id = OLD.id"
    new_image = _changed("source", "page", "width", "height")
    is_unjudged = "(SELECT state = 'open' OR sent_back FROM item_standing WHERE id = OLD.id)"
    first_version = f"(NEW.version = 1 AND {_just_created('NEW.dataset_id')})"
    is_being_released = f"""EXISTS (SELECT FROM dataset_release WHERE id = NEW.release_id
        AND member_id = who AND {_THIS_TRANSACTION})"""
    may_tag = refuse(_unless_role("not-tagger", MAY_TAG))
    inserts = {
        "revision": refuse(_names("author_id"), ("not-you", "NEW.origin = 'handed-over'")),
        "verdict": refuse(_names("validator_id")),
        "reopening": refuse(_names("member_id")),
        # A writer's own row comes from the revision, so that they cannot date it later.
        "author": writer + refuse(("not-writer", "NEW.member_id = who")),
        "outside_author": writer,
        "summary": refuse(("history", f"NOT {is_summarised}")),
        "event": refuse(_names("member_id"), _unless_role("not-admin", _MAY_RECORD)),
        "label_set": refuse(
            _names("member_id"),
            _unless_role("not-admin", "admin OR contributor OR designer"),
            _next_version("label_set"),
            ("not-admin", f"{lacks('who', 'admin')} AND ({_RENAMES} OR {_NEW_SETTINGS})"),
        ),
        "guideline": refuse(
            _names("member_id"),
            _unless_role("not-admin", f"admin OR {first_version}"),
            _next_version("guideline"),
        ),
        "blob": refuse(_unless_role("not-contributor", "contributor")),
        "dataset": refuse(_names("created_by"), _unless_role("not-contributor", "contributor")),
        "item": refuse(_names("added_by"), _unless_role("not-contributor", "contributor")),
        "skip": refuse(_names("member_id")),
        "draft": refuse(_names("member_id")),
        **{table: refuse(_names("member_id")) for table in RULES if table != "release_item"},
        # An admin may end another's serving, but never draw for them.
        "attempt": refuse(
            ("not-you", f"NEW.member_id <> who AND (NOT NEW.abandoned OR {lacks('who', 'admin')})")
        ),
        "release_item": refuse(("history", f"NOT {is_being_released}")),
        "item_tag": may_tag,
    }
    updates = {
        "dataset": refuse(
            ("quorum", f"{_changed('quorum')} AND {_unrecorded(of_dataset, 'quorum', 'NEW.quorum::text')}"),
            ("unrecorded", f"{_changed('licence')} AND {_unrecorded(of_dataset, 'licence', 'NEW.licence')}"),
            ("unrecorded", f"{_changed('archived')} AND {_unrecorded(of_dataset, None)}"),
        ),
        "item": refuse(
            ("unrecorded", f"{_changed('archived')} AND {_unrecorded(of_item, None)}"),
            ("source", f"{new_image} AND NOT {is_unjudged}"),
            ("unrecorded", f"{new_image} AND {_unrecorded(of_item, 'new-source')}"),
        ),
    }
    return {
        **{(table, "insert"): body for table, body in inserts.items()},
        **{(table, "update"): body for table, body in updates.items()},
        ("item_tag", "delete"): may_tag,
    }


def _triggers() -> list[Trigger]:
    # Triggers of one moment fire in the order of their names: the caller's check comes first.
    triggers = [
        Trigger(
            Function(
                f"{table}_caller_{change}",
                f"{FRESH_SNAPSHOTS} {body} RETURN {'OLD' if change == 'delete' else 'NEW'};",
                declare="who integer := me();",
            ),
            table,
            f"BEFORE {change.upper()}",
            members_only=True,
        )
        for (table, change), body in _callers().items()
    ]
    for table, body in _rules().items():
        # A release grows its table in one transaction, under a plan that was made while it was small.
        settings = ("enable_seqscan=off", "jit=off") if table == "release_item" else ()
        function = Function(f"{table}_insert", f"{body} RETURN NEW;", declare=_VARIABLES, settings=settings)
        triggers.append(Trigger(function, table, "BEFORE INSERT"))
    for table, body in CONSEQUENCES.items():
        triggers.append(Trigger(Function(f"{table}_added", f"{body} RETURN NULL;"), table, "AFTER INSERT"))
    no_admin = refuse(("last-admin", "NOT EXISTS (SELECT FROM member WHERE admin AND active)"))
    return [
        *triggers,
        Trigger(Function("member_update", f"{no_admin} RETURN NULL;"), "member", "AFTER UPDATE"),
    ]


TRIGGERS: Final = _triggers()
