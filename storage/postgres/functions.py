"""The functions that members call: for leases, an admin's changes and logins."""

from typing import Final, get_args

from storage import offers
from storage.postgres.routines import FRESH_SNAPSHOTS, Function, lacks, refuse, with_variables
from storage.procedures import PROCEDURES

_CALLER: Final = FRESH_SNAPSHOTS + refuse(("not-you", "p_me <> me()"))
_OWNER_SESSION: Final = """pg_has_role(session_user,
    (SELECT nspowner FROM pg_namespace WHERE nspname = 'truthmark'), 'MEMBER')"""
_OWNER_OR_ADMIN: Final = FRESH_SNAPSHOTS + refuse(
    ("not-admin", f"{lacks('me()', 'admin')} AND NOT {_OWNER_SESSION}")
)
# The queue's order is an index's. Without this, stale statistics make the planner sort a whole dataset.
_BY_INDEX: Final = (
    *("jit=off", "enable_sort=off", "enable_seqscan=off", "enable_bitmapscan=off"),
    "plan_cache_mode=force_generic_plan",
)
_UNTIL: Final = "clock_timestamp() + make_interval(secs => least(p_seconds, 3600))"
_SEARCH: Final = "p_me integer, p_dataset integer, p_task text, p_after integer"
_SEARCH_STATE: Final = """p_now timestamptz := clock_timestamp(); taken integer[] := '{}';
    p_key text COLLATE "C" := coalesce((SELECT sort_key FROM item WHERE id = p_after), '');
    has_assigned boolean := EXISTS (SELECT FROM item WHERE assigned_to = p_me AND dataset_id = p_dataset);"""
# One at a time for each member, or several sessions could each take the most.
_MEMBERS_TURN: Final = "PERFORM FROM private.login WHERE member_id = p_me FOR NO KEY UPDATE;"


def _worth_trying(search: str) -> str:
    """Starting a search costs more than running it, and most members have nothing assigned."""
    needs = {offers.MINE: "has_assigned", offers.BEFORE: "p_after <> 0"}
    return " AND ".join(need for part, need in needs.items() if part in search) or "true"


def _searching(locking: str) -> str:
    steps = "".join(
        f"""IF p_task = '{task}' AND cardinality(taken) < wanted AND {_worth_trying(search)}
            THEN taken := taken || ARRAY(
            {with_variables(search)} AND i.id <> ALL (taken) {offers.ORDER}
            LIMIT wanted - cardinality(taken) {locking}); END IF;"""
        for task in get_args(offers.Task)
        for search in offers.searches(task)
    )
    return f"IF NOT (SELECT archived FROM dataset WHERE id = p_dataset) THEN {steps} END IF;"


_WANTED: Final = f"wanted integer := least(p_count, {offers.MOST_LEASES - 1});"

_HOLD: Final = f"""
    UPDATE item SET lease_by = NULL, lease_until = NULL WHERE id = ANY (ARRAY(
        SELECT id FROM item WHERE lease_by = p_me AND id <> ALL (p_items) FOR NO KEY UPDATE SKIP LOCKED));
    UPDATE item SET lease_by = p_me, lease_until = {_UNTIL} WHERE id = ANY (ARRAY(
        SELECT id FROM item i WHERE id = ANY (p_items) AND {with_variables(offers.FREE)}
        AND (SELECT active FROM member WHERE id = p_me) FOR NO KEY UPDATE SKIP LOCKED));
    {refuse(("leases", f"(SELECT count(*) FROM item WHERE lease_by = p_me) > {offers.MOST_LEASES}"))}"""

_IDENTITY: Final = (
    # By the role's number, so that a login that is dropped and made again inherits nothing.
    Function(
        "me",
        "RETURN (SELECT member_id FROM private.login WHERE role = to_regrole(quote_ident(session_user)));",
        returns="integer",
        offered=True,
        stable=True,
    ),
    Function(
        "is_owner",
        """RETURN pg_has_role(current_user,
            (SELECT nspowner FROM pg_namespace WHERE nspname = 'truthmark'), 'USAGE');""",
        returns="boolean",
        offered=True,
        as_owner=False,
        stable=True,
    ),
)

_LEASES: Final = (
    Function(
        "hold",
        f"""{_CALLER} {_MEMBERS_TURN} {_HOLD}""",
        "p_me integer, p_items integer[], p_seconds double precision",
        "void",
        "p_now timestamptz := clock_timestamp();",
        offered=True,
        settings=_BY_INDEX,
    ),
    Function(
        "renew",
        f"""{_CALLER} UPDATE item SET lease_until = {_UNTIL} WHERE id = ANY (ARRAY(
            SELECT id FROM item WHERE lease_by = p_me FOR NO KEY UPDATE SKIP LOCKED));""",
        "p_me integer, p_seconds double precision",
        "void",
        offered=True,
        settings=_BY_INDEX,
    ),
    Function(
        "offer",
        f"{_searching('')} RETURN taken;",
        f"{_SEARCH}, p_count integer",
        "integer[]",
        _SEARCH_STATE + _WANTED,
        offered=True,
        stable=True,
        settings=_BY_INDEX,
    ),
    Function(
        "claim",
        f"""{_CALLER} {_MEMBERS_TURN} {_searching("FOR NO KEY UPDATE OF i SKIP LOCKED")}
        IF p_keep OR taken <> '{{}}' THEN
            p_items := CASE WHEN p_keep THEN taken || p_after ELSE taken END; {_HOLD}
        END IF;
        RETURN taken;""",
        f"{_SEARCH}, p_keep boolean, p_count integer, p_seconds double precision",
        "integer[]",
        f"{_SEARCH_STATE} {_WANTED} p_items integer[];",
        offered=True,
        settings=_BY_INDEX,
    ),
)

_UNUSABLE: Final = "octet_length(p_name) > 63 OR p_name ~ '^(pg_|public$|none$)'"
# Whoever has one of these could get round the guards.
_PRIVILEGED: Final = """EXISTS (SELECT FROM pg_roles r WHERE pg_has_role(known, r.oid, 'MEMBER')
    AND (r.rolsuper OR r.rolcreaterole OR r.rolbypassrls OR r.rolreplication OR r.rolname = current_user
        OR r.rolname IN ('pg_write_all_data', 'pg_write_server_files', 'pg_execute_server_program')))"""
_NO_LOGIN: Final = "NOT (SELECT rolcanlogin FROM pg_roles WHERE oid = known)"
_NOT_OURS: Final = """NOT EXISTS (SELECT FROM private.login l JOIN member m ON m.id = l.member_id
    WHERE m.name = p_name AND l.role = known AND l.created_here)"""
_NO_VERIFIER: Final = r"p_verifier !~ '^SCRAM-SHA-256\$\d+:[\w+/=]+\$[\w+/=]+:[\w+/=]+$'"
_KNOWN: Final = "known oid := (SELECT oid FROM pg_roles WHERE rolname::text = p_name);"

_LOGINS: Final = (
    Function(
        "bind_login",
        f"""{_OWNER_OR_ADMIN} {refuse(("login-name", f"{_UNUSABLE} OR who IS NULL"))}
        IF known = (SELECT role::oid FROM private.login WHERE member_id = who) THEN RETURN false; END IF;
        IF NOT {_OWNER_SESSION} THEN
            {refuse(("login-foreign", "EXISTS (SELECT FROM private.login WHERE member_id = who)"))}
        END IF;
        IF known IS NULL THEN
            EXECUTE format('CREATE ROLE %I LOGIN PASSWORD NULL', p_name);
        ELSE
            {refuse(("login-privileged", f"{_PRIVILEGED} OR {_NO_LOGIN}"))}
            {refuse(("login-exists", "NOT p_existing"))}
        END IF;
        EXECUTE format('GRANT %s TO %I', (SELECT role FROM private.team), p_name);
        DELETE FROM private.login WHERE member_id = who;
        INSERT INTO private.login SELECT who, oid, known IS NULL FROM pg_roles WHERE rolname::text = p_name;
        RETURN known IS NULL;""",
        "p_name text, p_existing boolean",
        "boolean",
        f"{_KNOWN} who integer := (SELECT id FROM member WHERE name = p_name);",
        offered=True,
    ),
    Function(
        "set_password",
        f"""{_OWNER_OR_ADMIN}
        {refuse(("login-foreign", _NOT_OURS), ("login-privileged", _PRIVILEGED), ("verifier", _NO_VERIFIER))}
        INSERT INTO event (kind, member_id, detail) SELECT 'reset', me(), p_name WHERE me() IS NOT NULL;
        EXECUTE format('ALTER ROLE %I PASSWORD %L', p_name, p_verifier);""",
        "p_name text, p_verifier text",
        "void",
        _KNOWN,
        offered=True,
    ),
)

# Asked before the lock, which others may not take, and again after the wait for it.
_ADMIN: Final = refuse(("not-admin", lacks("p_me", "admin")))
_ADMINS: Final = tuple(
    Function(
        procedure.name,
        f"""{_CALLER} {_ADMIN} {with_variables(procedure.lock)}; {_ADMIN}
        {with_variables(";".join(procedure.statements))};""",
        ", ".join(f"p_{name} {kind}" for name, kind in ({"me": "integer"} | procedure.parameters).items()),
        "void",
        offered=True,
    )
    for procedure in PROCEDURES
)

FUNCTIONS: Final = (*_IDENTITY, *_LEASES, *_LOGINS, *_ADMINS)
