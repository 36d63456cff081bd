"""A server's workspace of the first schema, and a backup of it, under today's program."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
from alembic import command

from annotators.core.report import Report
from review.datasets import backup, releases, splits_setting
from review.quality import blind
from review.workflow import comments, revisions, verdicts
from review.workflow.drafts import Work
from review.workflow.workspace import Workspace
from storage import migrations, transfer
from storage.errors import ConnectError
from tests.released.test_released import DRAWN, first_schema
from tests.workflow.fixtures import server_template
from tests.workflow.team import Team, drawing, faults_in, password_of, refused

__all__ = ["first_schema", "server_template"]


def build_first_schema(url, file):
    """The first migration alone, the released file's rows, and logins that the team's fixture has made."""
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool)
    with engine.begin() as tx, closing(sqlite3.connect(file)) as source:
        tx.exec_driver_sql("CREATE SCHEMA truthmark; SET search_path = truthmark")
        config = migrations.configuration()
        config.attributes["connection"] = tx
        command.upgrade(config, "0001")
        (found := sa.MetaData()).reflect(tx)
        for table in (one for one in found.sorted_tables if one.name != "alembic_version"):
            for row in source.execute(f'SELECT {", ".join(table.c.keys())} FROM "{table.name}"'):
                values = dict(zip(table.c.keys(), row, strict=True))
                values["created_at"] = datetime.now(UTC)
                tx.execute(sa.insert(table), {c.name: values[c.name] for c in table.c})
            transfer._continue_numbering(tx, table)
        tx.exec_driver_sql("""CREATE ROLE first_schema_members; GRANT USAGE ON SCHEMA truthmark TO
            first_schema_members; GRANT SELECT ON alembic_version TO first_schema_members;
            INSERT INTO private.team VALUES ('first_schema_members');
            INSERT INTO private.login SELECT id, quote_ident(name)::regrole, false FROM member""")
        for (name,) in source.execute("SELECT name FROM member"):
            tx.exec_driver_sql(f'GRANT first_schema_members TO "{name}"')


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
