"""Only `new_location` knows the database engine, so another engine is one more parameter there."""

import shutil

import pytest

from review.workflow.workspace import Workspace
from tests.workflow.team import Team, found_team


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "team.truthmark"
    found_team(path)
    return path


@pytest.fixture
def new_location(template, tmp_path_factory):
    """Makes a fresh copy of the team's workspace, and returns what `--db` would be given."""
    return lambda: str(shutil.copy(template, tmp_path_factory.mktemp("workspace")))


@pytest.fixture
def location(new_location):
    return new_location()


@pytest.fixture
def team(location):
    with Workspace.open(location) as workspace:
        yield Team(workspace)
