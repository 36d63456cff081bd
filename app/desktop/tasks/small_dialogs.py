"""Links an entrant, shows a reset code, exports hidden truth, and sets the portal's login."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from annotators.canvas.parts import label, row
from annotators.core.report import Report
from app.desktop.background import explain
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, choice, form, password_field
from app.desktop.jobs import JobBar, show_report
from app.desktop.path_fields import ask_folder, documents_folder, typed_path
from app.desktop.theme import application
from app.desktop.widgets import button, select
from app.wording import counted
from review.benchmark.portal import managing, site
from review.benchmark.portal.tasks import Task
from review.home import unused_path
from review.workflow.workspace import Workspace
from storage import addresses
from storage.portal.entrants import Entrant
from storage.portal.tasks import Edition
from storage.records import folded


class Saving(Dialog):
    """Does its work as a job, and closes unless that fails."""

    def __init__(self, parent: QWidget, desk: Desk, title: str) -> None:
        super().__init__(parent, title)
        self.desk, self.job, self._host = desk, JobBar(), parent
        self.setMinimumWidth(560)

    def save(self, work: Callable[[Report], object]) -> None:
        """If the work returns a text, that is shown afterwards."""

        def done(outcome: object, report: Report) -> None:
            self.accept()
            if report.findings or isinstance(outcome, str):
                summary = outcome if isinstance(outcome, str) else "Saved."
                show_report(self._host, self.windowTitle(), summary, report.findings)

        if not self.job.running:
            self.problem.clear()
            self.job.start(work, done, lambda error, _: self.problem.setText(explain(error)))


class LinkDialog(Saving):
    def __init__(self, parent: QWidget, desk: Desk, entrant: Entrant) -> None:
        super().__init__(parent, desk, "Link to a member")
        self._entrant, members = entrant, desk.overview.members
        self.member, fields = choice(("Nobody", None), *((one.name, one.id) for one in members)), form()
        alike = next((one.id for one in members if folded(one.name) == folded(entrant.name)), None)
        select(self.member, entrant.member_id or alike)
        add_row(fields, "Member", self.member)
        about = (
            f"If “{entrant.name}” is a member, they cannot enter a task whose data that member contributed, "
            "designed or validated, unless it was degraded. Such entries leave the leaderboards."
        )
        saving = button("Save", self._save, role="primary")
        self.lay_out(label(about, "muted", wrap=True), fields, self.job, buttons=[saving])

    def _save(self) -> None:
        member = next(
            (one for one in self.desk.overview.members if one.id == self.member.currentData()), None
        )
        linking = partial(managing.link, self.desk.actor, self._entrant, member)
        self.save(lambda _: linking())


class CodeDialog(Dialog):
    def __init__(self, parent: QWidget, entrant: Entrant, code: str) -> None:
        super().__init__(parent, "Reset code")
        self.code, fields = QLineEdit(code, readOnly=True), form()
        add_row(fields, "Code", self.code)
        about = (
            f"Give this to “{entrant.name}”, once you are sure who asks. It sets a new password under "
            f"“Lost the password?”, once and within {managing.RESET_DAYS} days."
        )
        copy = button("Copy", lambda: application().clipboard().setText(code), role="primary")
        self.lay_out(label(about, "muted", wrap=True), fields, buttons=[copy], closing="Close")
        self.setMinimumWidth(520)


class TruthDialog(Saving):
    def __init__(self, parent: QWidget, desk: Desk, task: Task, edition: Edition) -> None:
        super().__init__(parent, desk, "Export the hidden truth")
        self._task, self._edition = task, edition
        self.out, fields = QLineEdit(str(unused_path(documents_folder(), f"{task.name}-truth", ""))), form()
        self.out.setAccessibleName("To")
        add_row(
            fields,
            "To",
            row(self.out, button("Choose…", partial(ask_folder, self.out, "Choose an empty folder"))),
        )
        about = "The test items with their truth, under the names that entrants see. Keep it from entrants."
        exporting = button("Export", self._export, role="primary")
        self.lay_out(label(about, "muted", wrap=True), fields, self.job, buttons=[exporting])

    def _export(self) -> None:
        if (out := typed_path(self.out)) is None:
            self.problem.setText("Choose a folder first.")
            return
        writing = partial(managing.write_truth, self.desk.workspace, self._task, self._edition, out)
        self.save(lambda report: f"Wrote {counted(writing(report), 'item')} to {out}.")


class LoginDialog(Saving):
    def __init__(self, parent: QWidget, desk: Desk, logins: Sequence[str]) -> None:
        super().__init__(parent, desk, "The portal’s login")
        self.owner, self.owners_password = QLineEdit(), password_field()
        self.name = QLineEdit(logins[0] if logins else "", placeholderText="Such as portal")
        self.first, self.second, fields = password_field(), password_field(), form()
        add_row(fields, "Owner", self.owner)
        add_row(fields, "Its password", self.owners_password)
        add_row(fields, "Portal’s login", self.name)
        add_row(fields, "Password", self.first)
        add_row(fields, "Once more", self.second)
        about = (
            "This login reads the tasks’ releases and writes only the portal’s tables. It can also read "
            "entrants’ credentials, which no member may, so it takes the database’s owner to set it."
        )
        saving = button("Save", self._save, role="primary")
        self.lay_out(label(about, "muted", wrap=True), fields, self.job, buttons=[saving])

    def _save(self) -> None:
        if not self.owner.text().strip():
            self.problem.setText("Name the login that owns the database.")
            return
        if self.first.text() != self.second.text():
            self.problem.setText("The two new passwords differ.")
            return
        address = addresses.with_login(self.desk.workspace.location, self.owner.text().strip())
        secret, name, password = self.owners_password.text(), self.name.text(), self.first.text()

        def work(_: Report) -> None:
            with Workspace.open(address, secret or None) as owned:
                site.set_portal_login(owned, name, password)

        self.save(work)
