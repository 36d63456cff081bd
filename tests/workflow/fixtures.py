"""A team's workspace on either engine. `engine` chooses; only the workflow's own tests take both."""

import secrets
import shutil
from contextlib import closing

import pytest

from review.workflow.workspace import Workspace
from tests.workflow.team import Team, found_team, password_of


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "team.truthmark"
    found_team(path)
    return path


@pytest.fixture(scope="session")
def server_template(server):
    """Logins belong to the whole server, so it is made once, however many folders import this fixture."""
    with server.superuser() as connection:
        if not connection.execute("SELECT FROM pg_database WHERE datname = 'team'").fetchall():
            found_team(server.new_database("team"))
    return "team"


@pytest.fixture
def engine():
    return "sqlite"


@pytest.fixture
def new_location(engine, request, tmp_path_factory):
    """Makes a fresh copy of the team's workspace, and returns what the lead would give to `--db`."""
    if engine == "sqlite":
        template = request.getfixturevalue("template")
        yield lambda: str(shutil.copy(template, tmp_path_factory.mktemp("workspace")))
        return
    server, template = request.getfixturevalue("server"), request.getfixturevalue("server_template")
    made = []

    def copy():
        made.append(f"team_{secrets.token_hex(4)}")
        server.new_database(made[-1], template)
        return server.url(made[-1], "lead", password_of("lead"))

    yield copy
    for name in made:
        server.drop_database(name)


@pytest.fixture
def location(new_location):
    return new_location()


@pytest.fixture
def team(location):
    with closing(Team(Workspace.open(location))) as team:
        yield team
