import secrets
import shutil

import pytest

from annotators.core.report import Report
from review.datasets import backup
from review.workflow import comments, datasets, drafts, members, queue, verdicts
from review.workflow.workspace import Workspace
from tests.backup.looking import OWN_SHADE
from tests.cli.conftest import run
from tests.workflow.fixtures import found_once
from tests.workflow.team import Team, bare, found_team

__all__ = ["run"]


@pytest.fixture(scope="session")
def busy_template(tmp_path_factory):
    """Every kind of work, with work by a member who has left."""
    path = tmp_path_factory.mktemp("busy") / "busy.truthmark"
    found_team(path)
    with Workspace.open(path) as workspace:
        team = Team(workspace)
        team.validate("p1")
        verdicts.reopen(team.lead, team.validate("p2"), "Look again: ünïcode.")
        verdicts.reject(team.first, team.submit(team.both, "p10"), "A door is missing.")
        comments.add(team.first, team.item("p10"), comments.pin("missed", at=(1.5, 2.0)))
        comments.add(team.both, team.item("p10"), comments.reply(team.view(name="p10").threads[0], "Where?"))
        members.set_active(team.lead, team.member("both"), False)
        drafts.save(team.designer, team.work(name="p2"))
        drafts.save(team.lead, team.work(name="p10"))
        queue.skip(team.designer, team.item("p10"))
        queue.hold(team.designer, team.item("p2").id)
        datasets.create(team.lead, "private", labels=team.dataset.labels)
        team.bring(bare("same-as-p1.png", 0), bare("own.png", OWN_SHADE), dataset="private")
        Team(workspace, "private").validate("own")
    return path


@pytest.fixture
def busy(busy_template, tmp_path):
    return shutil.copy(busy_template, tmp_path / "busy.truthmark")


@pytest.fixture(scope="session")
def logins(server):
    """Logins belong to the whole server, and other tests' teams have the same names."""
    found_once(server)


@pytest.fixture
def empty(server, logins):
    """Makes an empty database, and returns its owner's URL."""
    made = []

    def new():
        made.append(f"copy_{secrets.token_hex(4)}")
        return server.new_database(made[-1])

    yield new
    server.discard(*made)


@pytest.fixture
def on_server(busy, empty):
    url = empty()
    backup.restore(busy, url, Report(), existing_logins=True)
    return url


@pytest.fixture(params=["busy", "on_server"], ids=["sqlite", "postgresql"])
def owner(request):
    """The busy workspace on each engine, opened by whoever may do everything."""
    with Workspace.open(request.getfixturevalue(request.param)) as workspace:
        yield workspace


@pytest.fixture
def team(owner):
    team = Team(owner)
    yield team
    team.close()
