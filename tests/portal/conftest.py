import pytest

from review.benchmark.portal.site import Site
from tests.cli.conftest import run
from tests.portal.contest import Clock, Contest, add_task
from tests.workflow.fixtures import engine, location, new_location, server_template, team, template

__all__ = ["engine", "location", "new_location", "run", "server_template", "team", "template"]


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    """The real argon2, at a cost that suits tests."""
    from functools import partial

    import argon2

    cheap = partial(argon2.PasswordHasher, time_cost=1, memory_cost=64, parallelism=1)
    monkeypatch.setattr(argon2, "PasswordHasher", cheap)


@pytest.fixture
def contest(team):
    """The task "plans": p1 trains, p2 and p10 are hidden. The designer drew them, and two validated."""
    return Contest(team, Site(team.workspace.store, Clock()), add_task(team))
