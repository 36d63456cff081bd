"""A team's workspace on either engine. `engine` chooses; only the workflow's own tests take both."""

import hashlib
import hmac
import secrets
import shutil
import tempfile
from base64 import b64encode
from contextlib import closing

import pytest

from review.workflow.workspace import Workspace
from tests.workflow.team import ROLES, Team, found_team, password_of


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "team.truthmark"
    found_team(path)
    return path


def _quick_verifier(password):
    """SCRAM with one round in place of 4,096, which took a fifth of each login."""
    salt = secrets.token_bytes(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 1)
    stored = hashlib.sha256(hmac.digest(salted, b"Client Key", "sha256")).digest()
    parts = (salt, stored, hmac.digest(salted, b"Server Key", "sha256"))
    return "SCRAM-SHA-256$1:{}${}:{}".format(*(b64encode(part).decode() for part in parts))


def found_once(server):
    """Logins belong to the whole server, so the team is founded once, however many fixtures ask."""
    with server.superuser() as connection:
        if not connection.execute("SELECT FROM pg_database WHERE datname = 'team'").fetchall():
            found_team(server.new_database("team"))
            # The contributor keeps the verifier that the program made.
            for name in {"lead", *ROLES} - {"contributor"}:
                connection.execute(f"ALTER ROLE \"{name}\" PASSWORD '{_quick_verifier(password_of(name))}'")


@pytest.fixture(scope="session")
def server_template(server):
    found_once(server)
    return "team"


@pytest.fixture
def engine():
    return "sqlite"


@pytest.fixture
def new_location(engine, request, tmp_path_factory):
    """Makes a fresh copy of the team's workspace, and returns what the lead would give to `--db`."""
    if engine == "sqlite":
        template = request.getfixturevalue("template")
        with tempfile.TemporaryDirectory(
            dir=tmp_path_factory.getbasetemp(), ignore_cleanup_errors=True
        ) as folder:
            yield lambda: str(shutil.copy(template, tempfile.mkdtemp(dir=folder)))
        return
    server, template = request.getfixturevalue("server"), request.getfixturevalue("server_template")
    made = []

    def copy():
        made.append(f"team_{secrets.token_hex(4)}")
        server.new_database(made[-1], template)
        return server.url(made[-1], "lead", password_of("lead"))

    yield copy
    server.discard(*made)


@pytest.fixture
def location(new_location):
    return new_location()


@pytest.fixture
def team(location):
    with closing(Team(Workspace.open(location))) as team:
        yield team
