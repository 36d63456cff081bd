"""Ways round the rules that plausible designs leave open, and races that are forced to happen."""

import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from review.workflow import members, queue
from review.workflow.workspace import Workspace
from storage.errors import ConnectError
from storage.offers import MOST_LEASES
from tests.server.plain_sql import (
    BOTH,
    DENIED,
    DESIGNER,
    FIRST,
    IMPORTED,
    IN_REVIEW,
    LEAD,
    REOPENED,
    SECOND,
    location,
    refusal,
    revision,
    verdict,
)
from tests.workflow.team import bare

__all__ = ["location"]


def race(sql, early, late):
    """The late statement starts while the early one is uncommitted. Returns its refusal, if any."""
    ahead, behind = sql(early[0]), sql(late[0])
    with ThreadPoolExecutor(1) as thread:
        with ahead.transaction():
            ahead.execute(early[1])
            pid = behind.info.backend_pid
            outcome = thread.submit(behind.execute, late[1])
            while not ahead.execute("SELECT pg_blocking_pids(%s)", [pid]).fetchone()[0]:
                assert not outcome.done(), "The second writer did not wait for the first."
                time.sleep(0.002)
        failure = outcome.exception()
    return failure and failure.diag.message_primary.removeprefix("truthmark:")


def approval(who):
    return verdict(REOPENED, who, revision=2, round=1)


APPROVAL = ("second", verdict(IN_REVIEW, SECOND))
WITHDRAWAL = ("first", verdict(IN_REVIEW, FIRST, "withdraw"))
NEW_REVISION = ("designer", revision(IN_REVIEW, DESIGNER))
NAMING = ("both", f"INSERT INTO author VALUES ({IN_REVIEW}, {SECOND}, 1, 'named')")
RACES = {
    "two approvals": (("first", approval(FIRST)), ("second", approval(SECOND)), None, "p10", "validated", 2),
    "one approval twice": (*[("first", approval(FIRST))] * 2, "repeated", "p10", "in-review", 1),
    "revision, approval": (NEW_REVISION, APPROVAL, "stale", "p2", "in-review", 0),
    "approval, revision": (APPROVAL, NEW_REVISION, "validated", "p2", "validated", 2),
    "withdrawal, approval": (WITHDRAWAL, APPROVAL, None, "p2", "in-review", 1),
    "approval, withdrawal": (APPROVAL, WITHDRAWAL, None, "p2", "in-review", 1),
    "two submissions": (NEW_REVISION, ("both", revision(IN_REVIEW, BOTH)), "stale", "p2", "in-review", 0),
    "authorship, approval": (NAMING, APPROVAL, "own-work", "p2", "in-review", 1),
    "approval, authorship": (APPROVAL, NAMING, "own-work", "p2", "validated", 2),
}


@pytest.mark.parametrize("name", RACES)
def test_a_forced_race(sql, team, name):
    early, late, refused, item, state, approvals = RACES[name]
    assert race(sql, early, late) == refused
    item = team.item(item)
    assert (item.state, item.approvals, team.faults()) == (state, approvals, [])


def test_two_admins_cannot_deactivate_each_other(sql):
    sql("lead").execute(f"SELECT set_roles({LEAD}, {BOTH}, true, false, false, false)")
    by_lead, by_both = (f"SELECT set_active({a}, {b}, false)" for a, b in ((LEAD, BOTH), (BOTH, LEAD)))
    assert race(sql, ("lead", by_lead), ("both", by_both)) == "not-admin"


def test_own_work_is_refused_by_copy_and_after_set_role(sql):
    both = sql("both")
    copying = "COPY verdict (item_id, revision, round, validator_id, decision) FROM STDIN"
    with refusal("own-work"), both.cursor().copy(copying) as copy:
        copy.write_row((IN_REVIEW, 1, 0, BOTH, "approve"))
    (group,) = sql().execute("SELECT role::text FROM private.team").fetchone()
    both.execute(f"SET ROLE {group}")
    for code, who in (("own-work", BOTH), ("not-you", SECOND)):
        with refusal(code):
            both.execute(verdict(IN_REVIEW, who))


def test_one_statement_cannot_both_write_and_approve(sql, team):
    second = sql("second")
    writing = revision(IN_REVIEW, SECOND)
    for judged in (1, 2):
        judging = verdict(IN_REVIEW, SECOND, revision=judged)
        for first, then in ((writing, judging), (judging, writing)):
            with refusal("(own-work|stale|not-designer)"):
                second.execute(f"WITH first AS ({first}) {then}")
    assert (team.item("p2").state, team.faults()) == ("in-review", [])


@pytest.mark.parametrize("level", ["REPEATABLE READ", "SERIALIZABLE"])
def test_an_old_snapshot_does_not_hide_a_new_author(sql, level):
    second = sql("second")
    second.execute(f"BEGIN ISOLATION LEVEL {level}; SELECT count(*) FROM author")
    sql("both").execute(NAMING[1])
    with refusal("isolation"):
        second.execute(verdict(IN_REVIEW, SECOND))


def test_a_deactivation_holds_in_a_transaction_that_is_open(sql, team):
    second = sql("second")
    second.execute("BEGIN; SELECT count(*) FROM member")
    members.set_active(team.lead, team.member("second"), False)
    with refusal("not-validator"):
        second.execute(verdict(IN_REVIEW, SECOND))


def test_temporary_tables_neither_stand_in_for_real_ones_nor_borrow_a_trigger(sql, database):
    sql().execute(f'GRANT TEMPORARY ON DATABASE {database} TO "both"')
    both = sql("both")
    for table in ("author", "revision", "verdict"):
        both.execute(f"CREATE TEMPORARY TABLE {table} (LIKE truthmark.{table})")
    with refusal("own-work"):
        both.execute(verdict(IN_REVIEW, BOTH).replace("INTO ", "INTO truthmark."))
    with refusal(DENIED):
        both.execute(
            "CREATE TRIGGER t AFTER INSERT ON pg_temp.verdict FOR EACH ROW EXECUTE FUNCTION verdict_added()"
        )


def test_every_function_pins_its_path_and_none_is_public(sql):
    functions = sql().execute("""SELECT proconfig[1], has_function_privilege('public', oid, 'EXECUTE')
        FROM pg_proc WHERE pronamespace = 'truthmark'::regnamespace""")
    assert set(functions) == {("search_path=truthmark, pg_temp", False)}


def test_an_uncommitted_write_holds_up_no_claim_and_no_writer_for_ever(sql, team):
    sql("both").execute(f"BEGIN; {revision(IMPORTED, BOTH)}")
    team.bring(bare("z.png"))
    assert queue.claim_next(team.designer, team.dataset.id, "draw") == team.item("z").id
    with team.designer.writing() as tx:
        for setting in ("lock_timeout", "idle_in_transaction_session_timeout"):
            assert tx.exec_driver_sql(f"SHOW {setting}").scalar() != "0"


def test_a_member_holds_few_leases_and_not_for_long(sql, team):
    team.bring(*(bare(f"z{number}.png") for number in range(3 * MOST_LEASES)))
    both = sql("both")
    for _ in range(3):
        both.execute(f"SELECT claim({BOTH}, 1, 'draw', (SELECT max(id) FROM item), true, 50, 1e9)")
    with refusal("leases"):
        both.execute(f"SELECT hold({BOTH}, ARRAY(SELECT id FROM item), 60)")
    held = both.execute(
        "SELECT count(*), max(lease_until) < now() + '2h' FROM item WHERE lease_by IS NOT NULL"
    )
    assert held.fetchone() == (MOST_LEASES, True)


def test_claims_at_the_same_time_never_meet(team):
    team.bring(*(bare(f"z{number}.png") for number in range(12)))
    actors, dataset_id = [team.lead, team.designer, team.both], team.dataset.id
    with ThreadPoolExecutor(3) as threads:
        for _ in range(10):
            claimed = threads.map(lambda actor: queue.claim_ahead(actor, dataset_id, "draw", None), actors)
            ids = [one for some in claimed for one in some]
            assert len(set(ids)) == len(ids) == 9


def test_a_login_that_is_dropped_and_made_again_inherits_nothing(sql, server, database, team, unique):
    name = unique("leaver")
    member_id = members.add_member(team.lead, name, ["validator"], password="old")
    owner = sql()
    (group,) = owner.execute("SELECT role::text FROM private.team").fetchone()
    owner.execute(f"""DROP ROLE "{name}"; CREATE ROLE "{name}" LOGIN PASSWORD 'new' IN ROLE {group}""")
    url = server.url(database, name, "new")
    with pytest.raises(ConnectError) as caught:
        Workspace.open(url)
    assert caught.value.kind == "member"
    with (
        psycopg.connect(url, autocommit=True, options="-c search_path=truthmark") as newcomer,
        refusal("not-you"),
    ):
        newcomer.execute(verdict(IN_REVIEW, member_id))
    with refusal("login-foreign"):
        sql("lead").execute("SELECT bind_login(%s, true)", [name])
