"""What a member with `psql` is refused."""

from functools import cache

import pytest

from review.workflow.errors import REASONS
from review.workflow.workspace import Workspace
from storage import guards
from storage.postgres.routines import CODES
from storage.tables import metadata
from tests.server.plain_sql import (
    BOTH,
    CONTRIBUTOR,
    DENIED,
    DESIGNER,
    FIRST,
    IMPORTED,
    IN_REVIEW,
    LEAD,
    REOPENED,
    SECOND,
    VALIDATED,
    dump,
    event,
    location,
    refusal,
    revision,
    verdict,
)

__all__ = ["location"]


def reopening(item, who, reason="Again.", kind="rework"):
    return f"""INSERT INTO reopening (item_id, round, revision, kind, member_id, reason)
        VALUES ({item}, 1, 1, '{kind}', {who}, '{reason}')"""


def labels(who, body):
    return f"""INSERT INTO label_set (dataset_id, version, member_id, body)
        SELECT 1, 2, {who}, {body} FROM label_set"""


def item(who):
    return f"""INSERT INTO item
        (dataset_id, name, sort_key, folded_name, source, page, width, height, added_by)
        SELECT 1, 'x', 'x', 'x', source, 0, 1, 1, {who} FROM item LIMIT 1"""


def draft(who):
    return f"""INSERT INTO draft
        (item_id, member_id, base, writer, serial, borrowed, answer, active_seconds, document)
        VALUES ({REOPENED}, {who}, 2, '', 0, '', 'drawn', 0, '')"""


NEW_IMAGE = "UPDATE item SET source = (SELECT source FROM item WHERE id = 2) WHERE id = {}"
REFUSALS = {
    "own-work": [
        ("both", verdict(IN_REVIEW, BOTH)),
        ("both", verdict(IN_REVIEW, BOTH) + " ON CONFLICT DO NOTHING"),
        ("first", f"{revision(IN_REVIEW, FIRST)}; {verdict(IN_REVIEW, FIRST, revision=2)}"),
        ("designer", f"INSERT INTO author VALUES ({VALIDATED}, {FIRST}, 1, 'named')"),
    ],
    "not-you": [
        ("both", verdict(IN_REVIEW, SECOND)),
        ("lead", verdict(IN_REVIEW, SECOND)),
        ("both", verdict(IN_REVIEW, "NULL")),
        ("both", revision(IN_REVIEW, DESIGNER)),
        ("both", revision(IN_REVIEW, BOTH, origin="handed-over")),
        ("both", reopening(VALIDATED, LEAD)),
        ("both", event("quorum", LEAD, "1")),
        ("lead", event("licence", "NULL")),
        ("both", labels(LEAD, "body")),
        ("contributor", item(LEAD)),
        ("both", draft(DESIGNER)),
        ("both", f"INSERT INTO skip VALUES ({IMPORTED}, {DESIGNER}, 1)"),
        ("both", f"SELECT hold({DESIGNER}, '{{{IMPORTED}}}', 60)"),
        ("both", f"SELECT renew({DESIGNER}, 0)"),
        ("both", f"SELECT claim({DESIGNER}, 1, 'draw', 0, false, 1, 60)"),
        ("both", f"SELECT set_roles({LEAD}, {BOTH}, true, true, true, true)"),
    ],
    "repeated": [
        ("first", verdict(IN_REVIEW, FIRST)),
        ("first", verdict(IN_REVIEW, FIRST) + " ON CONFLICT DO NOTHING"),
        (
            "first",
            verdict(REOPENED, FIRST, revision=2, round=1) + f", ({REOPENED}, 2, 1, {FIRST}, 'approve')",
        ),
    ],
    "no-verdict": [("second", verdict(IN_REVIEW, SECOND, "withdraw"))],
    "not-validator": [("designer", verdict(IN_REVIEW, DESIGNER))],
    "not-designer": [("contributor", revision(IN_REVIEW, CONTRIBUTOR)), ("first", revision(IMPORTED, FIRST))],
    "not-reopener": [
        ("contributor", reopening(VALIDATED, CONTRIBUTOR)),
        ("both", reopening(IN_REVIEW, BOTH, kind="new-source")),
    ],
    "not-contributor": [
        ("both", item(BOTH)),
        ("both", f"INSERT INTO dataset (name, domain, quorum, created_by) VALUES ('x', 'boxes', 1, {BOTH})"),
        ("both", "INSERT INTO blob VALUES (encode(sha256('x'), 'hex'), 'x')"),
    ],
    "not-writer": [
        ("both", f"INSERT INTO author VALUES ({REOPENED}, {LEAD}, 2, 'named')"),
        ("both", f"INSERT INTO outside_author VALUES ({REOPENED}, 'x', 'x', 2)"),
        ("both", f"INSERT INTO author VALUES ({IN_REVIEW}, {BOTH}, 1, 'named')"),
    ],
    "not-admin": [
        ("both", event("quorum", BOTH, "1")),
        ("both", event("archive", BOTH, item=VALIDATED)),
        ("contributor", event("create", CONTRIBUTOR, "2")),
        ("lead", event("create", LEAD, "2")),
        ("lead", event("enrol", LEAD, "someone", dataset="NULL")),
        ("both", labels(BOTH, "replace(body, 'door', 'gate')")),
        ("both", labels(BOTH, """replace(body, ']}', ',{"name":"x","former_names":["door"]}]}')""")),
        ("first", labels(FIRST, "body")),
        ("both", f"INSERT INTO guideline (dataset_id, version, body, member_id) VALUES (1, 2, '', {BOTH})"),
        ("both", f"SELECT set_roles({BOTH}, {BOTH}, true, true, true, true)"),
        ("both", f"SELECT set_active({BOTH}, {FIRST}, false)"),
        ("both", f"SELECT enrol({BOTH}, 'twin', 'twin', false, false, false, true)"),
        ("both", f"SELECT assign({BOTH}, {IMPORTED}, {BOTH})"),
        ("both", f"SELECT hand_over({BOTH}, {IMPORTED}, {DESIGNER})"),
        ("both", "SELECT set_password('second', 'SCRAM-SHA-256$4096:a$b:c')"),
        ("both", "SELECT bind_login('second', true)"),
    ],
    "verifier": [("lead", "SELECT set_password('second', 'in the clear')")],
    "last-admin": [
        ("lead", f"SELECT set_active({LEAD}, {LEAD}, false)"),
        ("lead", f"SELECT set_roles({LEAD}, {LEAD}, false, true, true, true)"),
    ],
    "not-in-review": [("first", verdict(IMPORTED, FIRST))],
    "not-validated": [("both", reopening(IN_REVIEW, BOTH))],
    "no-reason": [
        ("second", verdict(IN_REVIEW, SECOND, "reject")),
        ("both", reopening(VALIDATED, BOTH, " ")),
    ],
    "stale": [
        ("both", verdict(REOPENED, BOTH)),
        ("both", verdict(REOPENED, BOTH, revision=2, round=0)),
        ("designer", revision(IN_REVIEW, DESIGNER, number=5)),
        ("both", f"INSERT INTO outside_author VALUES ({IN_REVIEW}, 'second', 'second', 1)"),
    ],
    "validated": [("designer", revision(VALIDATED, DESIGNER))],
    "archived": [
        ("lead", f"{event('archive', LEAD)}; UPDATE dataset SET archived = true; {verdict(IN_REVIEW, LEAD)}")
    ],
    "quorum": [
        ("designer", revision(IN_REVIEW, DESIGNER, quorum=1)),
        ("both", "UPDATE dataset SET quorum = 1"),
        ("lead", "UPDATE dataset SET quorum = 1"),
    ],
    "unrecorded": [
        ("both", "UPDATE item SET archived = true"),
        ("both", "UPDATE dataset SET archived = true"),
        ("both", "UPDATE dataset SET licence = 'mine'"),
        ("both", NEW_IMAGE.format(IMPORTED)),
    ],
    "source": [("lead", f"{event('new-source', LEAD, item=VALIDATED)}; {NEW_IMAGE.format(VALIDATED)}")],
    "checksum": [("contributor", "INSERT INTO blob VALUES (encode(sha256('x'), 'hex'), 'y')")],
    "history": [("both", f"INSERT INTO summary VALUES ({IN_REVIEW}, 1, 99, 'label', 'door', 50)")],
    DENIED: [
        *(
            ("lead", f"UPDATE item SET {change}")
            for change in (
                *("state = 'validated'", "quorum = 1", "approvals = 2", "head = 0", "round = 1"),
                *(f"lease_by = {LEAD}", "lease_until = now()", f"assigned_to = {LEAD}", "name = 'x'"),
            )
        ),
        ("lead", item(LEAD).replace("added_by", "added_by, state").replace(" FROM", ", 'validated' FROM")),
        (
            "second",
            verdict(IN_REVIEW, SECOND).replace("on)", "on, created_at)").replace("')", "', '2001-1-1')"),
        ),
        ("second", verdict(IN_REVIEW, SECOND).replace("on)", "on, id)").replace("')", "', -1)")),
        ("second", verdict(IN_REVIEW, SECOND) + " ON CONFLICT (id) DO UPDATE SET decision = 'approve'"),
        ("both", "UPDATE member SET admin = true"),
        ("lead", "INSERT INTO member (name, folded_name) VALUES ('x', 'x')"),
        ("designer", f"UPDATE draft SET member_id = {BOTH}"),
        ("lead", "SELECT * FROM private.login"),
        ("lead", "UPDATE alembic_version SET version_num = '0000'"),
        ("lead", "SELECT setval('verdict_id_seq', 1)"),
        ("lead", "ALTER TABLE verdict DISABLE TRIGGER USER"),
        ("lead", "DROP FUNCTION verdict_insert CASCADE"),
        ("lead", "SET session_replication_role = replica"),
        ("lead", "SELECT 1; LOCK TABLE verdict"),
        ("lead", "SELECT * FROM member FOR UPDATE"),
        ("lead", "CREATE TABLE truthmark.mine ()"),
        ("lead", "SET ROLE workspace_owner"),
        ("lead", "SET SESSION AUTHORIZATION second"),
        ("lead", "ALTER ROLE second PASSWORD 'mine'"),
        ("lead", "CREATE ROLE twin LOGIN"),
    ],
}


@pytest.mark.parametrize("codes", [list(REFUSALS)[:-1], [DENIED]], ids=["by a guard", "for lack of a right"])
def test_the_database_refuses(sql, codes):
    owner, as_member = sql(), cache(sql)
    before = dump(owner)
    for code in codes:
        for name, statement in REFUSALS[code]:
            with refusal(code, f"{name}: {statement}"):
                as_member(name).execute(statement)
    assert dump(owner) == before


def test_not_even_an_admin_can_rewrite_history(sql):
    lead = sql("lead")
    for table in metadata.tables.values():
        statements = [f'TRUNCATE "{table.name}" CASCADE']
        # These three hold no history.
        if table.name not in ("draft", "skip", "item_tag"):
            statements.append(f'DELETE FROM "{table.name}"')
        if table.name not in ("draft", "item", "dataset"):
            statements += [f'UPDATE "{table.name}" SET {c.name} = {c.name}' for c in table.c]
        for statement in statements:
            with refusal(DENIED):
                lead.execute(statement)


def test_what_the_rules_allow_works_in_plain_sql_too(sql, team):
    sql("second").execute(verdict(IN_REVIEW, SECOND))
    sql("both").execute(revision(IMPORTED, BOTH))
    sql("designer").execute(labels(DESIGNER, """replace(body, ']}', ',{"name":"x","colour":"#123456"}]}')"""))
    assert (team.item("p2").state, team.item("new").state, team.faults()) == ("validated", "in-review", [])


def test_a_draft_and_a_skip_are_their_members_alone(sql, team):
    sql("designer").execute(f"INSERT INTO skip VALUES ({IMPORTED}, {DESIGNER}, 1)")
    lead = sql("lead")
    for statement in ("SELECT * FROM draft", "UPDATE draft SET set_aside = true", "DELETE FROM draft"):
        assert lead.execute(statement).rowcount == 0
    assert lead.execute("DELETE FROM skip").rowcount == 0
    view = team.view(name="new")
    assert (view.draft is not None, view.listed.skipped) == (True, True)


def test_the_time_of_a_verdict_is_when_it_was_given(sql):
    second = sql("second")
    with second.transaction():
        second.execute("SELECT pg_sleep(0.05)")
        second.execute(verdict(IN_REVIEW, SECOND))
        assert second.execute("SELECT max(created_at) - now() >= '0.05s' FROM verdict").fetchone() == (True,)


def test_every_refusal_has_words():
    assert set(CODES) <= set(REASONS)


def test_audit_finds_guards_that_the_owner_weakened(sql, team):
    assert team.faults() == []
    sql().execute("""ALTER TABLE verdict DISABLE TRIGGER verdict_insert;
        DROP TRIGGER revision_caller_insert ON revision;
        ALTER FUNCTION verdict_added RESET search_path;
        CREATE OR REPLACE FUNCTION me() RETURNS integer LANGUAGE sql AS 'SELECT 1';
        ALTER TABLE draft DISABLE ROW LEVEL SECURITY;
        GRANT UPDATE (state) ON item TO "both"; GRANT EXECUTE ON FUNCTION revision_added TO PUBLIC""")
    assert {fault.split("“")[1].split("”")[0] for fault in team.faults()} == {
        *("verdict_insert", "revision_caller_insert", "verdict_added", "me", "draft_own"),
        *("rights on item", "rights on revision_added"),
    }


def test_audit_finds_what_the_owner_did_while_the_guards_were_off(server, database, team):
    with Workspace.open(server.owner_url(database)) as owner, owner.store.writing() as tx:
        guards.remove(tx)
        tx.exec_driver_sql(verdict(IN_REVIEW, BOTH))
        guards.install(tx)
    faults = "\n".join(team.faults())
    assert "both gave a verdict on revision 1, of which they are an author" in faults
    assert "guard" not in faults
