"""The migrations, and opening and creating workspace files."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from annotators.core.errors import InputError
from review.workflow import members
from review.workflow.errors import REASONS
from review.workflow.workspace import Workspace, is_workspace
from storage import guards, migrations
from storage.errors import StorageError
from storage.portal.tables import metadata as of_portal
from storage.store import SCHEMA_VERSION, Store
from storage.tables import metadata
from tests.workflow.team import faults_in


@pytest.fixture
def engine():
    return "sqlite"


def test_the_migrations_build_the_schema_of_the_tables(team):
    with team.workspace.store.reading() as tx:
        context = MigrationContext.configure(tx, opts={"compare_server_default": True})
        assert compare_metadata(context, [metadata, of_portal]) == []
        # Alembic does not compare these.
        for table in (*metadata.tables.values(), *of_portal.tables.values()):
            built = {check["sqltext"] for check in sa.inspect(tx).get_check_constraints(table.name)}
            assert built == {str(c.sqltext) for c in table.constraints if isinstance(c, sa.CheckConstraint)}


def test_the_schema_version_is_the_newest_migration():
    assert ScriptDirectory.from_config(migrations.configuration()).get_heads() == [SCHEMA_VERSION]


def test_the_schema_compiles_for_postgresql():
    statements = []
    engine = sa.create_mock_engine(
        "postgresql://", lambda ddl, *_: statements.append(str(ddl.compile(dialect=engine.dialect)))
    )
    metadata.create_all(engine, checkfirst=False)
    text = "\n".join(statements)
    assert text.count("CREATE TABLE") == len(metadata.tables)
    for expected in ("BYTEA", "TIMESTAMP WITH TIME ZONE", 'COLLATE "C"', "WHERE NOT set_aside"):
        assert expected in text


def test_every_refusal_of_a_guard_has_words():
    codes = set(re.findall(r"truthmark:([a-z-]+)", " ".join(guards.definitions().values())))
    assert "own-work" in codes
    assert codes <= set(REASONS)


def test_a_newer_workspace_is_refused_and_left_as_it_is(location):
    with closing(sqlite3.connect(location)) as sql, sql:
        sql.execute("UPDATE alembic_version SET version_num = '9999'")
    before = Path(location).read_bytes()
    with pytest.raises(StorageError, match="newer Truthmark"):
        Workspace.open(location)
    assert Path(location).read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"Some notes. " * 100])
def test_another_file_is_no_workspace(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(StorageError, match="not a Truthmark workspace"):
        Workspace.open(tmp_path / "file")
    assert not is_workspace(tmp_path / "file")


def test_opening_creates_nothing_and_creating_overwrites_nothing(tmp_path, location):
    for missing in (tmp_path / "missing", "~no such home/missing"):
        with pytest.raises(StorageError, match="no workspace here"):
            Workspace.open(missing)
    with pytest.raises(StorageError, match="exists already"):
        Workspace.create(location, "lead")
    with pytest.raises(ZeroDivisionError):
        Store.create(tmp_path / "half", lambda tx: 1 / 0)
    assert list(tmp_path.iterdir()) == []


def test_a_password_in_an_address_is_not_repeated():
    with pytest.raises(InputError) as caught:
        Workspace.open("mysql://lead:secret@localhost/plans")
    assert "secret" not in str(caught.value)


def test_a_path_may_hold_any_characters(tmp_path):
    path = tmp_path / "ഫോൾഡർ #1" / "50% of it.truthmark"
    Workspace.create(path, "संपादक").close()
    with Workspace.open(f"sqlite:///{path}") as workspace:
        assert [member.name for member in workspace.members()] == ["संपादक"]


def test_a_new_workspace_ignores_the_log_that_a_deleted_one_left(team, location, tmp_path):
    members.add_member(team.lead, "third", ["validator"])
    shutil.copy(f"{location}-wal", tmp_path / "new-wal")
    with Workspace.create(tmp_path / "new", "founder") as workspace:
        assert ([member.name for member in workspace.members()], faults_in(workspace)) == (["founder"], [])
