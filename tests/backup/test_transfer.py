import io
import secrets
import sqlite3
from contextlib import closing
from dataclasses import dataclass

import pytest

from annotators.core.errors import Cancelled
from annotators.core.report import Progress, Report
from review.datasets import backup
from review.workflow import datasets, drafts, members
from review.workflow.workspace import Workspace
from scripts.local_server import OWNER
from storage import addresses, sqlite, transfer_file
from storage.errors import ConnectError, StorageError
from storage.transfer_upgrade import copies_before_upgrades, copy_before_upgrade
from tests.backup.looking import rows
from tests.workflow.team import Team, bare, faults_in, refused


@dataclass
class Interrupted(Progress):
    """Lets something happen in the middle of the copy."""

    happening: object = None

    def step(self):
        if self.done == 3:
            self.happening()
        super().step()


def test_there_and_back_keeps_every_row(busy, on_server, tmp_path):
    with Workspace.open(on_server) as workspace:
        backup.backup(workspace, tmp_path / "out" / "team.backup", report := Report())
        assert not faults_in(workspace)
    backup.restore(tmp_path / "out" / "team.backup", str(tmp_path / "back.truthmark"), report)

    assert rows(busy) == rows(on_server) == rows(tmp_path / "back.truthmark")
    assert len(rows(busy)["draft"]) == 2
    assert not report.findings
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["team.backup"]
    with Workspace.open(tmp_path / "back.truthmark") as workspace:
        assert not faults_in(workspace)


def test_work_goes_on_under_the_rules_after_a_copy(team):
    name = f"new-{secrets.token_hex(3)}"
    members.add_member(team.lead, name, ["designer"])
    datasets.create(team.lead, "third")
    team.bring(bare("p11.png", 11), actor=team.lead)
    drafts.save(team.designer, team.work(name="p11"))
    assert team.validate("p11").state == "validated"
    with refused("validated"):
        team.submit(name="p1")
    assert not team.faults()


def test_a_backup_is_of_one_moment_while_others_work(owner, team, busy_template, tmp_path):
    progress = Interrupted(happening=lambda: team.submit(name="p2"))
    backup.backup(owner, tmp_path / "team.backup", Report(progress))
    assert team.item("p2").state == "in-review"
    assert rows(tmp_path / "team.backup") == rows(busy_template)


def test_a_members_backup_says_what_it_lacks(on_server, tmp_path):
    with closing(Team(Workspace.open(on_server))) as team:
        backup.backup(team.lead.workspace, tmp_path / "mine.backup", report := Report())
        assert [row.member_id for row in rows(tmp_path / "mine.backup")["draft"]] == [team.lead.member_id]
    assert "(1 in progress)" in report.findings[0].message
    assert b"SCRAM" not in (tmp_path / "mine.backup").read_bytes()


def test_cancelling_leaves_nothing(busy, empty, tmp_path):
    def cancelling():
        progress = Interrupted()
        progress.happening = progress.cancel
        return Report(progress)

    url = empty()
    with Workspace.open(busy) as workspace:
        with pytest.raises(Cancelled):
            backup.backup(workspace, tmp_path / "out" / "team.backup", cancelling())
        with pytest.raises(Cancelled):
            backup.copy(workspace, url, cancelling(), existing_logins=True)
    assert not list((tmp_path / "out").iterdir())
    with pytest.raises(ConnectError, match="holds no Truthmark workspace"):
        Workspace.open(url)


def test_nothing_is_overwritten(busy, on_server, tmp_path):
    (tmp_path / "notes").write_text("mine")
    with Workspace.open(busy) as workspace, pytest.raises(StorageError, match="exists already"):
        backup.backup(workspace, tmp_path / "notes", Report())
    for target in (str(tmp_path / "notes"), on_server):
        with pytest.raises(StorageError, match="exists already"):
            backup.restore(busy, target, Report())
    assert (tmp_path / "notes").read_text() == "mine"


def test_existing_logins_are_taken_only_on_request(busy, empty):
    with refused("login-exists") as caught:
        backup.restore(busy, empty(), Report())
    assert caught.value.where == "lead, contributor, designer, both, first, second"


def test_new_logins_are_locked_until_the_owner_resets_one(run, empty, monkeypatch):
    name, url = f"admin-{secrets.token_hex(3)}", empty()
    run(f"init --db solo.truthmark --as {name}")
    run(f"member add {OWNER} --db solo.truthmark")
    run("backup solo.backup --db solo.truthmark")
    restored = run("restore solo.backup --json --db", url)
    assert restored.json["locked"] == [name]
    assert f"{OWNER}: This member's work is kept, but they have no login" in restored.err
    assert addresses.split(url).secrets["password"] not in restored.out + restored.err

    with pytest.raises(ConnectError):
        Workspace.open(addresses.with_login(url, name), "new secret")
    monkeypatch.setattr("sys.stdin", io.StringIO("new secret\n"))
    run(f"member reset {name} --password-stdin --db", url)
    with Workspace.open(addresses.with_login(url, name), "new secret") as workspace:
        assert workspace.acting_as(name).member_id == 1
    run("copy again.truthmark --db", url)
    assert run("audit --json --db again.truthmark").json["ok"]


def test_a_copy_that_no_admin_could_enter_is_refused(empty, tmp_path):
    with Workspace.create(tmp_path / "solo.truthmark", OWNER) as workspace, refused("login-privileged"):
        backup.copy(workspace, empty(), Report())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"not a database", "no Truthmark backup"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data.replace(b"IHDR", b"IHDX"), "no longer match"),
    ],
)
def test_a_damaged_backup_is_refused(run, busy, tmp_path, damage, message):
    run("backup team.backup --db", busy)
    (tmp_path / "team.backup").write_bytes(damage((tmp_path / "team.backup").read_bytes()))
    assert message in run("restore team.backup --db new.truthmark", status=1).err
    assert not (tmp_path / "new.truthmark").exists()


def test_a_backup_from_a_newer_release_is_refused(run, busy, tmp_path):
    run("backup team.backup --db", busy)
    with closing(sqlite3.connect(tmp_path / "team.backup")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "Update the program" in run("restore team.backup --db new.truthmark", status=1).err


def test_an_older_backup_is_upgraded_without_being_changed(run, busy, tmp_path, monkeypatch):
    run("backup team.backup --db", busy)
    before = (tmp_path / "team.backup").read_bytes()
    # Only one schema exists so far, so the program is told that it is ahead.
    for module in (transfer_file, sqlite):
        monkeypatch.setattr(module, "SCHEMA_VERSION", "9999")
    with transfer_file.opened(tmp_path / "team.backup") as store:
        assert len(Workspace(store).members()) == 6
    assert (tmp_path / "team.backup").read_bytes() == before
    assert not copies_before_upgrades(tmp_path / "team.backup")


def test_the_copy_before_an_upgrade_has_what_is_still_in_the_log(busy):
    with Workspace.open(busy) as workspace:
        Team(workspace).submit(name="p2")
        first, before = copy_before_upgrade(busy, "0001"), rows(busy)
        assert copy_before_upgrade(busy, "0001") == first
        members.add_member(Team(workspace).lead, "newcomer", ["designer"])
        second = copy_before_upgrade(busy, "0001")
    assert sorted([first, second]) == copies_before_upgrades(busy)
    assert rows(first) == before != rows(second) == rows(busy)
