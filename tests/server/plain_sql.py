"""Statements on the busy workspace.

The item in review is by "both" and has the approval of "first". The reopened one is in review again, as
revision 2 in round 1. The lead imported the last one, and "designer" has a draft of it.
"""

import re
from contextlib import contextmanager

import psycopg
import pytest

from storage.tables import metadata
from tests.workflow.team import password_of

LEAD, CONTRIBUTOR, DESIGNER, BOTH, FIRST, SECOND = range(1, 7)
VALIDATED, IN_REVIEW, REOPENED, IMPORTED = range(1, 5)
DENIED = "permission denied|must be owner|must have|must be superuser|row-level security"
REVISION_COLUMNS = """item_id, number, author_id, submitted, quorum, origin, answer, source,
    label_set_version, guideline_version, active_seconds, notes, document"""


@pytest.fixture
def location(server, busy_template, unique):
    name = unique("busy").replace(" ", "_")
    server.new_database(name, busy_template)
    yield server.url(name, "lead", password_of("lead"))
    server.drop_database(name)


def verdict(item, who, decision="approve", revision=1, round=0):
    return f"""INSERT INTO verdict (item_id, revision, round, validator_id, decision)
        VALUES ({item}, {revision}, {round}, {who}, '{decision}')"""


def revision(item, who, number=2, quorum=2, origin="drawn"):
    return f"""INSERT INTO revision ({REVISION_COLUMNS})
        SELECT item_id, {number}, {who}, true, {quorum}, '{origin}', answer, source, 1, 1, 0, '', document
        FROM revision WHERE item_id = {item} AND number = 1"""


def event(kind, who, detail="", dataset=1, item="NULL"):
    return f"""INSERT INTO event (kind, member_id, dataset_id, item_id, detail)
        VALUES ('{kind}', {who}, {dataset}, {item}, '{detail}')"""


def dump(owner):
    rows = " UNION ALL ".join(f'SELECT t::text FROM "{table}" t' for table in metadata.tables)
    return sorted(owner.execute(rows).fetchall())


@contextmanager
def refusal(code, attempt=""):
    """The code of a rule, or DENIED for a right that members lack."""
    expected = (code, "42501") if code == DENIED else (f"^truthmark:{code}$", "TM")
    try:
        yield
    except psycopg.Error as error:
        failure = error
    else:
        pytest.fail(f"Not refused. {attempt}")
    assert re.search(expected[0], failure.diag.message_primary), attempt
    assert failure.sqlstate.startswith(expected[1]), attempt
