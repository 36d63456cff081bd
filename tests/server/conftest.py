import secrets
from contextlib import ExitStack, closing

import psycopg
import pytest

from annotators.core.samples import Provenance
from review.workflow import drafts, verdicts
from review.workflow.workspace import Workspace
from tests.formats.making import sample
from tests.workflow.fixtures import location, new_location, server_template, team
from tests.workflow.team import Team, drawing, password_of

__all__ = ["location", "new_location", "server_template", "team"]


@pytest.fixture
def engine():
    return "postgresql"


@pytest.fixture(scope="session")
def busy_template(server, server_template):
    """As `plain_sql` describes it."""
    server.new_database("busy", server_template)
    with closing(Team(Workspace.open(server.url("busy", "lead", password_of("lead"))))) as team:
        team.validate("p1")
        verdicts.approve(team.first, team.submit(team.both, "p2"))
        verdicts.reopen(team.lead, team.validate("p10"), "Again.")
        team.submit(name="p10")
        team.bring(sample("new.png", document=drawing(), provenance=Provenance("open", authors=("guest",))))
        drafts.save(team.designer, team.work(drawing(9), "new"))
    return "busy"


@pytest.fixture
def unique():
    """Makes a name that no other test on this server has."""
    suffix = secrets.token_hex(3)
    return lambda name: f"{name} {suffix}"


@pytest.fixture
def database(location):
    return location.rpartition("/")[2]


@pytest.fixture
def sql(server, database):
    """Logs in as `psql` would: as a member, or without a name as the owner."""
    with ExitStack() as connections:

        def log_in(name=None):
            url = server.url(database, name, password_of(name)) if name else server.owner_url(database)
            connection = psycopg.connect(url, autocommit=True, options="-c search_path=truthmark")
            return connections.enter_context(closing(connection))

        yield log_in
