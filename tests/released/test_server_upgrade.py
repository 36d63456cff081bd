"""A server's workspace of the first schema, and a backup of it, under today's program."""

from contextlib import closing

import pytest

from annotators.core.report import Report
from benchmarks.failures_server import build_first_schema
from review.datasets import backup, releases, splits_setting
from review.quality import blind
from review.workflow import comments, revisions, verdicts
from review.workflow.drafts import Work
from review.workflow.workspace import Workspace
from storage.errors import ConnectError
from tests.released.test_released import DRAWN, first_schema
from tests.workflow.fixtures import server_template
from tests.workflow.team import Team, drawing, faults_in, password_of, refused

__all__ = ["first_schema", "server_template"]


def use_what_is_new(location):
    with closing(Team(Workspace.open(location))) as team:
        waiting = team.item("waiting")
        assert team.view(name="drafted").draft.document == DRAWN
        assert [one.guideline_version for one in team.view(name="validated").history.verdicts] == [1, 1]
        comments.add(team.second, waiting, comments.pin("missed"))
        blind.set_sampling(team.lead, team.dataset, duplicate_percent=10)
        blind.serve(team.lead, waiting, "duplicate")
        revisions.submit(team.lead, Work(waiting.id, 0, drawing()))
        with refused("own-work"):
            verdicts.approve(team.lead, waiting)
        verdicts.approve(team.second, waiting)
        splits_setting.tag_items(team.designer, waiting.dataset_id, [waiting.id], "split", "test")
        made = releases.create(team.lead, team.dataset, "v1", Report())
        releases.withdraw(team.lead, made, "A trial.")
        assert (made.splits, team.faults()) == ({"test": 1, "": 1}, [])


def test_the_owner_upgrades_and_members_get_their_new_rights(server, server_template, first_schema):
    owner, lead = server.new_database("upgraded"), server.url("upgraded", "lead", password_of("lead"))
    build_first_schema(owner, first_schema)
    with pytest.raises(ConnectError, match="Its owner upgrades it"):
        Workspace.open(lead)
    with Workspace.open(owner) as workspace:
        assert faults_in(workspace) == []
    use_what_is_new(lead)


def test_an_old_backup_is_restored_to_a_server_and_left_as_it_is(server, server_template, first_schema):
    before = first_schema.read_bytes()
    backup.restore(first_schema, server.new_database("restored"), Report(), existing_logins=True)
    assert first_schema.read_bytes() == before
    use_what_is_new(server.url("restored", "lead", password_of("lead")))
