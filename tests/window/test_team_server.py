"""Real windows, each logged in as its own member, on a server that goes away and comes back."""

import secrets
from urllib.parse import unquote, urlsplit

import pytest

from annotators.core.document import Document
from annotators.core.report import Report
from benchmarks.slow_link import SlowLink
from review.datasets.files import ReadRequest
from review.datasets.importing import ImportRequest, run_import
from review.workflow import audit, datasets, drafts, items, members, revisions, verdicts
from review.workflow.passwords import without_password
from review.workflow.workspace import Workspace
from storage.addresses import with_login
from tests.keyrings import own_keyring
from tests.window.scenes import LABELS, boxes_in, write_images

PASSWORD = "correct horse battery"


class Lab:
    """Logins belong to the whole server, so each lab's have a suffix of their own."""

    def __init__(self, server, launch):
        self.server, self._launch, self._suffix = server, launch, secrets.token_hex(2)
        self.owner = server.new_database(f"lab{self._suffix}")

    def name(self, role):
        return f"{role}-{self._suffix}"

    def address(self, role):
        return with_login(without_password(self.owner), self.name(role))

    def workspace(self, role="lead"):
        return Workspace.open(self.address(role), PASSWORD)

    def found(self, folder):
        Workspace.create(self.owner, self.name("lead"), founder_password=PASSWORD).close()
        with self.workspace() as workspace:
            lead = workspace.acting_as(self.name("lead"))
            for role in ("designer", "validator"):
                members.add_member(lead, self.name(role), [role], password=PASSWORD)
            datasets.create(lead, "plans", labels=LABELS, quorum=1)
            run_import(lead, ImportRequest("plans"), ReadRequest(folder), Report())
        return self

    def window(self, role, address=None):
        ui = self._launch(address or self.address(role))
        ui.type(PASSWORD)
        ui.keys("Return")
        return ui

    def view(self, name):
        with self.workspace() as workspace:
            item = items.named(workspace, datasets.named(workspace, "plans"), name)
            return items.view(workspace.acting_as(self.name("lead")), item.id)

    def assert_clean(self):
        report = Report()
        with self.workspace() as workspace:
            audit.audit(workspace, report)
        assert report.findings == []


@pytest.fixture
def empty_lab(server, launch, monkeypatch):
    monkeypatch.setattr("app.desktop.link._POLL_MILLISECONDS", 250)
    return Lab(server, launch)


@pytest.fixture
def pages(tmp_path):
    return write_images(tmp_path / "pages", [f"page-{number}.png" for number in range(1, 5)])


@pytest.fixture
def lab(empty_lab, pages):
    return empty_lab.found(pages)


def saved_text(ui):
    return ui.page.status.saved.text()


def test_three_windows_take_a_dataset_from_import_to_export_through_an_outage(
    empty_lab, launch, pages, tmp_path
):
    lab, lead = empty_lab, launch()
    lead.click("Connect to a team server…")
    lead.type(lab.owner)
    lead.click(lead.dialog.setting_up)
    lead.fill(lead.dialog.founder, lab.name("lead"))
    lead.fill(lead.dialog.founder_password, PASSWORD)
    lead.click("Set up")
    lead.click("Team")
    for role in ("designer", "validator"):
        lead.fill(lead.shown_page.members.name, lab.name(role))
        lead.fill(lead.shown_page.members.password, PASSWORD)
        lead.keys("Return")
    lead.keys("Ctrl+I")
    lead.type(str(pages))
    lead.fill(lead.dialog.dataset, "plans")
    lead.click("Import")
    assert lead.name == "page-1.png"
    lead.drag((10, 10), (20, 20))
    lead.type("door")
    lead.keys("Return", "Ctrl+Z", "Ctrl+Z", "Ctrl+2")

    designer = lab.window("designer")
    designer.until(lambda: designer.name == "page-1.png")
    designer.settle()
    designer.drag((50, 50), (150, 101))
    designer.keys("Ctrl+Return")
    validator = lab.window("validator")
    validator.keys("Ctrl+2")
    validator.until(lambda: validator.name == "page-1.png")
    validator.settle()

    lab.server.stop(immediately=True)
    try:
        validator.keys("Tab", "3", "Ctrl+Z")
        assert "took it back" in validator.page.reviewing.panel.text.toPlainText()
        validator.keys("Return")
        validator.until(lambda: saved_text(validator) == "Offline, 3 changes waiting")
        designer.settle()
        for number in (2, 3):
            assert designer.name == f"page-{number}.png"
            designer.drag((50, 50), (150, 100 + number))
            designer.keys("Ctrl+Return")
        designer.drag((50, 50), (150, 104))
        designer.until(lambda: saved_text(designer) == "Offline, 3 changes waiting")
    finally:
        lab.server.start()
    designer.until(lambda: saved_text(designer) == "Draft saved")
    designer.settle()
    designer.keys("Ctrl+Return")
    designer.window.close()

    lead.keys("Ctrl+3")
    for _ in range(3):
        validator.until(lambda: validator.window.commands["approve"].isEnabled())
        validator.settle()
        validator.keys("Return")
    for _ in range(4):
        lead.keys("Ctrl+2")
        lead.until(lambda: lead.window.commands["approve"].isEnabled())
        lead.keys("Return")
    assert "4 validated" in lead.export("COCO", tmp_path / "out")
    wanted = {f"page-{number}": [("door", (50, 50, 150, 100 + number))] for number in range(1, 5)}
    assert boxes_in(tmp_path / "out") == ("coco", wanted)
    for name in wanted:
        history = lab.view(name).history
        assert (len(history.revisions), len(history.verdicts)) == (1, 2)
    assert [one.kind for one in lab.view("page-1").history.comments] == ["pin", "resolve"]
    lab.assert_clean()


def test_the_dialog_says_what_is_wrong_and_no_password_is_stored(lab, launch, own_home):
    ui = launch(lab.address("designer"))
    ui.type("not the one")
    ui.keys("Return")
    assert "password" in ui.dialog.problem.text()
    assert "not the one" not in ui.dialog.problem.text()
    ui.fill(ui.dialog.server.password, PASSWORD)
    ui.choose(ui.dialog.server.tls, "Required; check certificate and host")
    ui.click("Connect")
    assert ui.dialog.server.certificate.hasFocus()
    ui.choose(ui.dialog.server.tls, "If the server")
    ui.click("Connect")
    assert ui.window.view.desk.me.name == lab.name("designer")
    assert "no keyring" in ui.notice
    ui.window.close()
    assert not [path for path in own_home.rglob("*") if path.is_file() and b"horse" in path.read_bytes()]


def test_a_remembered_password_opens_at_once_until_it_is_forgotten(lab):
    with own_keyring() as ring:
        ui, address = lab.window("designer"), lab.address("designer")
        assert list(ring.kept.values()) == [PASSWORD]
        ui.window.open_workspace(address)
        ui.settle()
        assert (ui.dialog, ui.window.view.desk.me.name) == (None, lab.name("designer"))

        ui.window.commands["connect"].trigger()
        ui.settle()
        ui.fill(ui.dialog.server.host, address)
        ui.click(ui.dialog.remember)
        ui.click("Connect")
        assert (ui.dialog, ring.kept) == (None, {})
        ui.window.open_workspace(address)
        ui.settle()
        assert ui.dialog.server.password.hasFocus()


def test_work_done_offline_survives_closing_and_a_stale_one_is_kept(lab):
    ui = lab.window("designer")
    ui.keys("Shift+N", "Shift+N")
    lab.server.stop(immediately=True)
    try:
        for _ in range(2):
            ui.drag((200, 200), (260, 240))
            ui.keys("Ctrl+Return")
        ui.drag((10, 10), (30, 30))
        ui.keys("Ctrl+S", "Ctrl+Q")
        assert "not reached the server" in ui.dialog.text()
        ui.button("Leave anyway").click()
    finally:
        lab.server.start()
    with lab.workspace() as workspace:
        theirs = drafts.Work(lab.view("page-2.png").item.id, 0, Document().answered("nothing"))
        revisions.submit(workspace.acting_as(lab.name("lead")), theirs)

    ui = lab.window("designer")
    assert "page-2.png" in ui.notice
    assert (ui.name, ui.bounds) == ("page-3.png", [(10, 10, 30, 30)])
    assert lab.view("page-1.png").item.state == "in-review"
    ui.keys("A")
    assert "wrote revision 1 while you worked" in ui.banner
    assert ui.bounds == [(200, 200, 260, 240)]


def test_an_admin_sees_who_holds_what_and_reassigning_hands_a_draft_over(lab):
    designer = lab.window("designer")
    designer.drag((50, 50), (150, 120))
    designer.saved()
    lead = lab.window("lead")
    lead.until(lambda: lead.page.items.model.listed(0).held_by == lab.name("designer"))
    lead.window.commands["assign"].trigger()
    lead.fill(lead.dialog.count, 2)
    lead.click("Assign")
    lead.until(lambda: lead.name == "page-1.png")
    assert lead.bounds == [(50, 50, 150, 120)]
    view = lab.view("page-1.png")
    assert view.members[view.history.revisions[0].author_id].name == lab.name("designer")
    designer.until(lambda: f"assigned to {lab.name('lead')}" in designer.banner)
    lab.assert_clean()


def test_passwords_are_changed_and_reset_from_the_window(lab):
    ui = lab.window("lead")
    ui.click("Team")
    for role, start in (
        ("designer", lambda: ui.click(f"Reset the password of {lab.name('designer')}")),
        ("lead", ui.window.commands["password"].trigger),
    ):
        start()
        for field in (ui.dialog.first, ui.dialog.second):
            ui.fill(field, f"new for the {role}")
        ui.click("Change")
        with Workspace.open(lab.address(role), f"new for the {role}") as workspace:
            assert workspace.login == lab.name(role)


def test_a_server_is_backed_up_restored_and_purged_from_the_window(lab, tmp_path):
    ui = lab.window("lead")
    ui.window.commands["upkeep"].trigger()
    dialog, owner = ui.dialog, urlsplit(lab.owner)
    ui.fill(dialog.owner, owner.username)
    ui.fill(dialog.owner_password, unquote(owner.password))
    ui.fill(dialog.file, tmp_path / "lab.backup")
    ui.click("Start")
    ui.choose(dialog.job, "Restore")
    ui.fill(dialog.file, tmp_path / "lab.backup")
    ui.fill(dialog.target, tmp_path / "back.truthmark")
    ui.click("Start")
    with Workspace.open(tmp_path / "back.truthmark") as restored:
        assert audit.audit(restored, Report()) == 4
    ui.choose(dialog.job, "Set a password")
    for field, text in (
        (dialog.target, lab.owner),
        (dialog.login, lab.name("designer")),
        (dialog.new_password, "unlocked anew"),
    ):
        ui.fill(field, text)
    ui.click("Start")
    Workspace.open(lab.address("designer"), "unlocked anew").close()
    ui.choose(dialog.job, "Purge this item")
    ui.click("Start")
    ui.click("Purge")
    assert dialog.report.whole_text.startswith("Purged")
    ui.click("Close")
    assert "archived" in ui.banner
    lab.assert_clean()


def test_a_server_that_hangs_counts_as_an_outage(lab, monkeypatch):
    monkeypatch.setattr("app.desktop.link._SILENCE_SECONDS", 1.0)
    with SlowLink(lab.server.port, 0) as line:
        address = lab.address("designer").replace(f":{lab.server.port}/", f":{line.port}/")
        ui = lab.window("designer", address)
        line.round_trip_seconds = 5
        ui.drag((50, 50), (150, 120))
        ui.keys("Ctrl+Return")
        assert (ui.name, saved_text(ui)) == ("page-2.png", "Offline, 1 change waiting")
        line.round_trip_seconds = 0
        ui.until(lambda: saved_text(ui) == "Saved")
        ui.window.close()
    assert len(lab.view("page-1.png").history.revisions) == 1


def test_offline_a_verdict_can_be_undone_and_changed_and_each_refusal_stays_in_sight(lab):
    with lab.workspace("designer") as workspace:
        for name in ("page-1", "page-2"):
            work = drafts.Work(lab.view(name).item.id, 0, Document().answered("nothing"))
            revisions.submit(workspace.acting_as(lab.name("designer")), work)
    ui, seen = lab.window("validator"), [lab.view(name).item for name in ("page-1", "page-2")]
    with lab.workspace() as workspace:
        ui.window.view.desk.link._timer.stop()
        lab.server.stop(immediately=True)
        try:
            ui.keys("Return", "Ctrl+Z", "Ctrl+3", "Ctrl+2")
            for reason in ("A door is missed", "Two doors are missed"):
                ui.keys("X")
                ui.type(reason)
                ui.keys("Return")
        finally:
            lab.server.start()
        for item in seen:
            verdicts.approve(workspace.acting_as(lab.name("lead")), item)
    ui.window.view.desk.link._timer.start()
    ui.until(lambda: saved_text(ui) == "Saved")
    for name, reason in (("page-1", "A door is missed"), ("page-2", "Two doors are missed")):
        assert f"Your rejection of {name}.png was not recorded." in ui.notice
        assert reason in ui.notice
