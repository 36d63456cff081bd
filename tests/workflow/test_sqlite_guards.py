"""The triggers against plain SQL, and `audit` against what is done once they are gone."""

import sqlite3
from contextlib import closing

import pytest

from annotators.core.samples import Provenance
from review.workflow import verdicts
from review.workflow.workspace import Workspace
from storage import guards
from tests.formats.making import sample
from tests.workflow.team import Team, drawing, faults_in, found_team

LEAD, CONTRIBUTOR, DESIGNER, BOTH, FIRST, SECOND = range(1, 7)
VALIDATED, IN_REVIEW, REOPENED, IMPORTED = range(1, 5)
HISTORY = [
    *("revision", "verdict", "reopening", "author", "outside_author"),
    *("summary", "event", "label_set", "guideline", "blob"),
]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """The item in review is by "both", and has the approval of "first"."""
    path = tmp_path_factory.mktemp("template") / "busy.truthmark"
    found_team(path)
    with Workspace.open(path) as workspace:
        team = Team(workspace)
        team.validate("p1")
        verdicts.approve(team.first, team.submit(team.both, "p2"))
        verdicts.reopen(team.lead, team.validate("p10"), "Again.")
        team.submit(name="p10")
        team.bring(sample("new.png", document=drawing(), provenance=Provenance("open", authors=("guest",))))
    return path


@pytest.fixture
def location(template, tmp_path):
    path = tmp_path / template.name
    path.write_bytes(template.read_bytes())
    return path


@pytest.fixture
def sql(location):
    with closing(sqlite3.connect(location, isolation_level=None)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        yield connection


def verdict(item, who, decision="approve", verb="INSERT", id="NULL", revision=1):
    return f"""{verb} INTO verdict (id, item_id, revision, round, validator_id, decision)
        VALUES ({id}, {item}, {revision}, 0, {who}, '{decision}')"""


def revision(item, who, number=2, quorum=2):
    return f"""INSERT INTO revision SELECT item_id, {number}, {who}, 1, {quorum}, origin, answer, source,
        1, 1, 0, '', created_at, document FROM revision WHERE item_id = {item} AND number = 1"""


def dump(sql):
    return [
        sql.execute(f"SELECT rowid, * FROM {t}").fetchall() for t in (*HISTORY, "item", "member", "dataset")
    ]


def assert_refused(sql, statement, code=""):
    before = dump(sql)
    with pytest.raises(sqlite3.IntegrityError, match=f"^truthmark:{code}"):
        sql.execute(statement)
    assert dump(sql) == before


def test_what_the_rules_allow_works_in_plain_sql_too(sql, team):
    sql.execute(verdict(IN_REVIEW, SECOND))
    sql.execute(revision(IMPORTED, DESIGNER))
    assert (team.item("p2").state, team.item("new").state, team.faults()) == ("validated", "in-review", [])


REFUSALS = {
    "own-work": [
        verdict(IN_REVIEW, BOTH),
        verdict(IN_REVIEW, BOTH, verb="INSERT OR IGNORE"),
        f"INSERT INTO author VALUES ({VALIDATED}, {FIRST}, 1, 'named')",
    ],
    "repeated": [
        verdict(IN_REVIEW, FIRST),
        verdict(IN_REVIEW, FIRST) + " ON CONFLICT DO NOTHING",
        verdict(IN_REVIEW, SECOND) + f", (NULL, {IN_REVIEW}, 1, 0, {SECOND}, 'approve')",
    ],
    "not-validator": [verdict(IN_REVIEW, DESIGNER), verdict(IN_REVIEW, 99)],
    "not-in-review": [verdict(IMPORTED, FIRST)],
    "no-reason": [verdict(IN_REVIEW, SECOND, "reject")],
    "stale": [verdict(REOPENED, BOTH), revision(IN_REVIEW, DESIGNER, number=5)],
    "validated": [revision(VALIDATED, DESIGNER)],
    "not-designer": [revision(IN_REVIEW, CONTRIBUTOR)],
    "quorum": [revision(IN_REVIEW, DESIGNER, quorum=1), "UPDATE dataset SET quorum = 1"],
    "not-admin": [
        f"INSERT INTO event (kind, member_id, dataset_id, detail) VALUES ('quorum', {BOTH}, 1, '1')"
    ],
    "state": [
        *(
            f"UPDATE item SET {change} WHERE id = {IN_REVIEW}"
            for change in ("state = 'validated'", "quorum = 1", "approvals = 2", "head = 0", "round = 1")
        ),
        """INSERT INTO item
        (dataset_id, name, sort_key, folded_name, source, page, width, height, added_by, state)
        SELECT 1, 'x', 'x', 'x', source, 0, 1, 1, 1, 'validated' FROM item LIMIT 1""",
    ],
    "source": [f"UPDATE item SET source = (SELECT source FROM item WHERE id = 2) WHERE id = {VALIDATED}"],
    "last-admin": ["UPDATE member SET admin = 0", "UPDATE member SET active = 0"],
    "name-taken": [f"INSERT OR REPLACE INTO {t} SELECT * FROM {t}" for t in ("member", "dataset", "item")],
    "history": [
        *(f"DELETE FROM {table}" for table in ("member", "dataset", "item")),
        f"UPDATE OR REPLACE member SET id = {BOTH} WHERE id = {SECOND}",
        "UPDATE OR REPLACE item SET name = 'p1.png'",
        verdict(IN_REVIEW, SECOND, verb="INSERT OR REPLACE", id=1),
        verdict(IN_REVIEW, SECOND, id=-1),
        # A new key, in the place of an old row.
        f"""INSERT OR REPLACE INTO author (rowid, item_id, member_id, revision, cause)
        SELECT rowid, item_id, {CONTRIBUTOR}, 1, cause FROM author WHERE member_id = {BOTH}""",
    ],
}


@pytest.mark.parametrize("code", REFUSALS)
def test_the_database_refuses(sql, code):
    for statement in REFUSALS[code]:
        assert_refused(sql, statement, code)


@pytest.mark.parametrize("table", HISTORY)
def test_history_cannot_be_rewritten_in_any_way(sql, table):
    column = sql.execute(f"SELECT * FROM {table}").description[-1][0]
    for statement in (
        f"UPDATE {table} SET {column} = {column}",
        f"UPDATE OR REPLACE {table} SET rowid = 1",
        f"DELETE FROM {table}",
        f"INSERT OR REPLACE INTO {table} SELECT * FROM {table}",
        f"INSERT INTO {table} SELECT * FROM {table} WHERE 1 ON CONFLICT DO UPDATE SET {column} = 'x'",
    ):
        assert_refused(sql, statement)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (f"UPDATE item SET state = 'validated' WHERE id = {IN_REVIEW}", "history gives in-review"),
        (f"DELETE FROM verdict WHERE item_id = {VALIDATED}", "history gives in-review"),
        (verdict(IN_REVIEW, BOTH), "both gave a verdict on revision 1, of which they are an author"),
        (verdict(IN_REVIEW, FIRST), "recorded twice"),
        (verdict(IMPORTED, FIRST), "never submitted"),
        (verdict(IN_REVIEW, SECOND, "reject"), "without a reason"),
        (f"DELETE FROM author WHERE member_id = {BOTH}", "not listed as its author"),
        ("UPDATE outside_author SET name = 'first'", "An import named first"),
        (f"DELETE FROM revision WHERE item_id = {REOPENED} AND number = 1", "revision is missing"),
        ("DELETE FROM reopening; UPDATE item SET round = 0", "without being reopened"),
        (
            f"""UPDATE revision SET quorum = 1 WHERE item_id = {IN_REVIEW};
            UPDATE item SET quorum = 1, state = 'validated' WHERE id = {IN_REVIEW}""",
            "never on record",
        ),
        ("UPDATE dataset SET quorum = 1", "not the one on record"),
        ("UPDATE revision SET document = 'text'", "cannot be read"),
        ("UPDATE blob SET data = 'text'", "checksum"),
        ("DELETE FROM blob", "image is missing"),
        ("UPDATE item SET source = (SELECT source FROM item WHERE id = 4)", "not the one that"),
    ],
    ids=lambda value: " ".join(value.split())[:40],
)
def test_audit_finds_damage_even_if_the_guards_were_put_back(sql, location, damage, words):
    triggers = sql.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
    dropped, restored = (f"DROP TRIGGER {name}" for name, _ in triggers), (text for _, text in triggers)
    sql.executescript(";".join(["BEGIN", *dropped, damage, *restored, "COMMIT"]))
    with Workspace.open(location) as workspace:
        assert words in "\n".join(faults_in(workspace))


def test_audit_finds_a_guard_that_is_gone_or_altered(sql, team):
    sql.executescript("DROP TRIGGER verdict_insert; DROP TRIGGER item_update")
    sql.execute(guards.definitions()["item_update"].replace("BEGIN", "WHEN 0 BEGIN"))
    assert [fault.split("“")[1].split("”")[0] for fault in team.faults()] == ["verdict_insert", "item_update"]
