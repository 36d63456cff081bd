"""Founding a workspace, enrolling members and their passwords."""

import io
import json

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import truthmark
from annotators.core.errors import InputError
from app.launch import main
from review.workflow import members, passwords
from review.workflow.workspace import Workspace
from scripts.local_server import OWNER
from storage.errors import ConnectError, StorageError
from storage.portal.tables import metadata as of_portal
from storage.store import Store
from storage.tables import metadata
from tests.keyrings import own_keyring
from tests.workflow.team import faults_in, password_of, refused


def opens(url, password=None):
    try:
        Workspace.open(url, password).close()
    except ConnectError as error:
        return error.kind
    return True


def test_the_migrations_build_the_schema_of_the_tables(team):
    with team.workspace.store.reading() as tx:
        # The one table that names this server's roles is no part of the schema.
        context = MigrationContext.configure(tx, opts={"include_name": lambda name, *_: name != "roles"})
        assert compare_metadata(context, [metadata, of_portal]) == []


def test_a_member_is_their_login_and_the_owner_is_none(server, database, team):
    assert (team.workspace.login, team.workspace.path) == ("lead", None)
    for name in ("designer", "Lead"):
        with refused("not-you"):
            team.workspace.acting_as(name)
    with Workspace.open(server.owner_url(database)) as owner:
        assert faults_in(owner) == []
        with refused("owner"):
            owner.acting_as("lead")


def test_a_login_is_locked_until_it_is_reset_and_then_its_members_own(server, database, team, unique):
    name = unique('Prüfer "ക" 100%')
    url = server.url(database, name)
    members.add_member(team.lead, name, ["validator"])
    assert (opens(url, "guess"), team.member(name).enrolled_by) == ("password", team.lead.member_id)
    with refused("not-admin"):
        members.reset_password(team.both, team.member(name), "first secret")
    members.reset_password(team.lead, team.member(name), "first secret")
    assert members.record(team.workspace, 1)[0].endswith(f"lead set the password of {name}")
    with Workspace.open(url, "first secret") as own:
        members.change_password(own.acting_as(name), "sécond ' secret")
        own.close()
        assert own.members()
    assert (opens(url, "first secret"), opens(url, "sécond ' secret")) == ("password", True)


def test_names_that_no_login_may_have_enrol_nobody(team):
    before = team.workspace.members()
    for code, name in (
        *(("login-name", name) for name in ("ക" * 22, "pg_monitor", "public")),
        *(("login-privileged", name) for name in (OWNER, "postgres")),
    ):
        with refused(code):
            members.add_member(team.lead, name, ["validator"], existing_login=True)
    assert team.workspace.members() == before


def test_two_workspaces_share_a_server_and_nothing_else(server, server_template, unique):
    name, founder = unique("other lab"), unique("founder")
    owner_url = server.new_database(name)
    with refused("login-exists"):
        Workspace.create(owner_url, "lead", founder_password="taken over")
    with Workspace.create(owner_url, founder, founder_password="secret") as other:
        admin = other.acting_as(founder)
        assert opens(server.url(name, "first"), password_of("first")) == "member"
        assert opens(server.url(server_template, founder), "secret") == "member"
        with refused("login-exists"):
            members.add_member(admin, "first", ["admin"], password="taken over")
        members.add_member(admin, "first", ["designer"], password="taken over", existing_login=True)
        with refused("login-foreign"):
            members.reset_password(admin, other.member_named("first"), "taken over")
        assert opens(server.url(name, "first"), password_of("first")) is True
        assert faults_in(other) == []
    with pytest.raises(StorageError, match="exists already"):
        Workspace.create(owner_url, unique("again"), founder_password="secret")


def test_founding_is_all_or_nothing_and_says_what_it_needs(server, server_template, unique):
    name = unique("bare")
    url = server.new_database(name)
    with pytest.raises(ZeroDivisionError):
        Store.create(url, lambda tx: 1 / 0)
    with pytest.raises(InputError, match="needs a password"):
        Workspace.create(url, unique("founder"))
    assert opens(url) == "database"
    with pytest.raises(StorageError, match="does not own"):
        Workspace.create(server.url(name, "lead", password_of("lead")), "founder")
    with server.superuser(name) as connection:
        assert not connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [unique("founder")]).rowcount
        connection.execute("CREATE TABLE theirs ()")
    with pytest.raises(StorageError, match="not empty"):
        Workspace.create(url, "founder")


@pytest.fixture
def ring():
    with own_keyring() as made:
        yield made


def test_a_password_comes_from_argument_url_libpq_or_keyring(server, database, own_home, ring, monkeypatch):
    url, right = server.url(database, "lead"), password_of("lead")
    assert opens(url) == "password"
    assert passwords.remember(url, right)
    assert (opens(url), opens(url, "wrong"), opens(server.url(database, "lead", "wrong"))) == (
        *(True, "password", "password"),
    )
    passwords.forget(url)
    assert (opens(url), ring.kept) == ("password", {})
    assert opens(server.url(database, "lead", "wrong"), right) is True
    passwords.remember(url, "outdated")
    (own_home / "pgpass").write_text(f"127.0.0.1:*:*:lead:{right}\n")
    (own_home / "pgpass").chmod(0o600)
    assert opens(url) is True


def test_without_a_keyring_nothing_is_remembered():
    assert not passwords.remember("postgresql://lead@127.0.0.1/plans", "secret")
    passwords.forget("postgresql://lead@127.0.0.1/plans")


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("lead:secret@host:5432/plans?sslmode=require", "lead@host:5432/plans?sslmode=require"),
        ("lead:s@e/c#r?et@host/plans", "lead@host/plans"),
        ("lead:sec?r=et@host/plans", "lead@host/plans"),
        ("host/plans?user=a@b&password=secret&sslpassword=secret", "host/plans?user=a@b"),
        ("host:5432/plans?user=a@b&pass%77ord=secret", "host:5432/plans?user=a@b"),
        ("lead:secret@[::1]:5432/plans", "lead@[::1]:5432/plans"),
    ],
)
def test_a_location_is_shown_without_its_password(given, shown):
    assert passwords.without_password(f"postgresql://{given}") == f"postgresql://{shown}"


def test_the_python_api_reads_from_a_server(server, database, team):
    team.validate()
    with truthmark.open(server.url(database, "first"), password_of("first")) as workspace:
        (item,) = workspace.dataset("plans").items()
        assert (item.name, item.image().size) == ("p1.png", item.size)
    with truthmark.open(server.url(database, "first", password_of("first"))) as workspace:
        assert repr(workspace) == f"<truthmark.Workspace {server.url(database, 'first')!r}>"


def test_the_command_line_runs_a_team(server, unique, capsys, monkeypatch):
    name, lead, checker = unique("by command"), unique("lead"), unique("checker")
    owner = server.new_database(name)

    def run(url, *arguments, typed="", status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{typed}\n"))
        assert main([*arguments, "--db", url, "--json"]) == status
        printed = capsys.readouterr()
        assert "secret" not in printed.out + printed.err
        return json.loads(printed.out)

    run(owner, "init", "--as", lead, "--password-stdin", typed="secret 1")
    as_lead = server.url(name, lead, "secret 1")
    run(as_lead, "member", "add", checker, "--roles", "validator", "--password-stdin", typed="secret 2")
    run(as_lead, "member", "list", "--as", checker, status=3)
    run(as_lead, "member", "reset", checker, status=2)
    run(as_lead, "member", "list", as_lead, status=2)
    run(server.url(name, checker, "secret 2"), "member", "password", "--password-stdin", typed="secret 3")
    run(server.url(name, checker, "secret 2"), "member", "list", status=1)
    run(server.url(name, checker, "secret 3"), "member", "deactivate", lead, status=3)
    run(owner, "member", "reset", lead, "--password-stdin", typed="secret 4")
    assert run(server.url(name, lead, "secret 4"), "audit")["ok"]
    assert "secret 4" not in server.log.read_text()
