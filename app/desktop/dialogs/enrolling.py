"""Enrols the people in a CSV file: a preview, and then their first passwords, one at a time."""

from functools import partial
from typing import Final

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from annotators.canvas.parts import column, frame, row, styled, tip
from annotators.core.report import Report
from app.desktop.background import explain
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.dialogs.handing_out import Destination, copy_secret, forget_copied
from app.desktop.forms import add_row, choice, form
from app.desktop.icons import icon
from app.desktop.jobs import JobBar, ReportView
from app.desktop.path_fields import ask_file, typed_path
from app.desktop.widgets import button, confirm
from app.wording import counted
from app.wording_people import HANDING_OUT, NO_PASSWORDS, enrolment_summary, outcome
from review.workflow import connections, enrolling, members
from review.workflow.enrolling import Entry

_PASSWORD: Final = 3
_LOOKS: Final = {
    "new": ("account-plus-outline", "accent"),
    "enrolled": ("check", "good"),
    "known": ("account-outline", "muted"),
    "refused": ("alert-circle-outline", "bad"),
}
_USUAL: Final = (
    ("Designer", "designer"),
    ("Validator", "validator"),
    ("Designer and validator", "designer,validator"),
)
_HELP: Final = (
    "Choose a CSV file with the columns “name” and “roles”. The roles are admin, contributor, designer and "
    "validator. A column for each role, marked yes or no, does as well."
)


class EnrolDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        super().__init__(parent, "Enrol members from a CSV")
        self._desk, self._entries, self._enrolling = desk, list[Entry](), False
        # The lines whose password was shown or copied.
        self._taken: set[int] = set()
        self.file = QLineEdit(placeholderText="A list saved from a spreadsheet")
        self.file.setAccessibleName("List of members")
        self.roles = choice(*((f"{text}, where a row names none", roles) for text, roles in _USUAL))
        self.existing = QCheckBox("Allow logins that the server has already; they keep their passwords")
        self.destination, fields = Destination(desk), form()
        add_row(fields, "List", row(self.file, button("Choose…", self._ask_file, about="Choose a list")))
        add_row(fields, "Roles", self.roles)
        if desk.link.remote:
            add_row(fields, "", self.existing)
        self._fields = frame(column(fields, self.destination))
        self.rows = styled(QTreeWidget(), "boxed")
        self.rows.setRootIsDecorated(False)
        self.rows.setUniformRowHeights(True)
        self.rows.setAccessibleName("Members in the list")
        self.rows.setHeaderLabels(["Line", "Name", "Roles", "First password", "Outcome"])
        self.report, self.job = ReportView(), JobBar()
        self.report.setFixedHeight(120)
        self.go = button("Enrol", self._enrol, role="primary")
        self.showing = button("Show the password", self._show_password)
        self.copying = button("Copy the password", self._copy_password, role="primary")
        buttons = [self.showing, self.copying, self.go]
        self.lay_out(self._fields, self.rows, self.report, self.job, buttons=buttons, closing="Close")
        self.resize(900, 640)
        self._pause = QTimer(self, singleShot=True, interval=300)
        self._pause.timeout.connect(self._look)
        for field in (self.file, self.destination.host):
            field.textChanged.connect(self._look_soon)
        self.roles.currentIndexChanged.connect(self._look)
        self.existing.toggled.connect(self._look)
        self.rows.currentItemChanged.connect(self._follow_row)
        self._look()

    def reject(self) -> None:
        """The passwords that were made exist nowhere else."""
        if self._enrolling:
            self.job.cancel()
        elif left := sum(bool(one.password) and one.line not in self._taken for one in self._entries):
            question = f"Close, although {counted(left, 'password')} can never be shown again?"
            detail = "You have not looked at them. The Team page can make a new first password for a member."
            confirm(self, question, detail, "Close", self.accept)
        else:
            super().reject()

    def done(self, result: int) -> None:
        forget_copied({one.password for one in self._entries if one.password})
        super().done(result)

    def _ask_file(self) -> None:
        ask_file(self.file, "Choose a list", "Tables (*.csv *.tsv *.txt);;All files (*)")

    def _outdate(self) -> None:
        self.job.cancel()
        self._present([])
        self.go.setEnabled(False)

    def _look_soon(self) -> None:
        self._outdate()
        self._pause.start()

    def _look(self) -> None:
        self._outdate()
        if (path := typed_path(self.file)) is None:
            self.report.present(_HELP, tone="muted")
            return
        actor, host = self._desk.actor, self.destination.host.text().strip()
        roles, existing = members.parse_roles(self.roles.currentData()), self.existing.isChecked()

        def look(report: Report) -> list[Entry]:
            entries = enrolling.preview(actor, path, report, roles=roles, existing_logins=existing)
            connections.site_of(actor.workspace.location, host, report)
            return entries

        self.job.start(look, self._previewed, self.report.present_failure)

    def _previewed(self, entries: list[Entry], report: Report) -> None:
        if report.progress.cancelled:
            # The fields have changed since.
            return
        self._present(entries)
        self.report.present(enrolment_summary(entries, done=False), report.findings)
        new = sum(one.fate == "new" for one in entries)
        self.go.setText(f"Enrol {counted(new, 'member')}" if new else "Write the connection files")
        self.go.setEnabled(any(one.fate != "refused" for one in entries))

    def _enrol(self) -> None:
        self._enrolling = True
        self._fields.setEnabled(False)
        self.go.setEnabled(False)
        folder, host = self.destination.path, self.destination.host.text().strip()
        work = partial(enrolling.enrol, self._desk.actor, self._entries, folder, host=host)
        self.job.start(work, lambda _, report: self._ended(None, report), self._ended)

    def _ended(self, error: Exception | None, report: Report) -> None:
        self._enrolling, entries = False, self._entries
        self._desk.reload()
        self.problem.setText(explain(error) if error else "")
        if error and not any(one.fate == "enrolled" for one in entries):
            self._fields.setEnabled(True)
            self.go.setEnabled(True)
            return
        self._fields.hide()
        self.go.hide()
        self._present(entries)
        text = enrolment_summary(entries, done=True)
        if any(one.file for one in entries):
            text += f" The connection files are in {self.destination.path}."
        if any(one.password for one in entries):
            text += f"\n{HANDING_OUT} Closing this window clears a copied one."
            self.copying.setDefault(True)
        elif not self._desk.link.remote:
            text += f"\n{NO_PASSWORDS}"
        self.report.present(text, report.findings)
        self.rows.setFocus()

    def _present(self, entries: list[Entry]) -> None:
        self.rows.clear()
        self._entries = entries
        for one in entries:
            cells = [str(one.line), one.name, ", ".join(members.in_order(one.roles)), "", outcome(one)]
            line = QTreeWidgetItem(self.rows, cells)
            line.setIcon(4, icon(*_LOOKS[one.fate]))
            line.setToolTip(4, tip(outcome(one)))
            self._mask(line, one)
        secrets = any(one.password for one in entries)
        for at, (least, most) in enumerate(((50, 70), (120, 200), (120, 220), (190, 190))):
            self.rows.setColumnWidth(at, min(max(self.rows.sizeHintForColumn(at) + 16, least), most))
        self.rows.setColumnHidden(_PASSWORD, not secrets)
        self.showing.setVisible(secrets)
        self.copying.setVisible(secrets)
        first = next((at for at, one in enumerate(entries) if one.password), -1)
        self.rows.setCurrentIndex(self.rows.model().index(first, 0))

    def _mask(self, line: QTreeWidgetItem, entry: Entry) -> None:
        if entry.password:
            line.setText(_PASSWORD, "••••  taken" if entry.line in self._taken else "••••")

    def _entry(self, line: QTreeWidgetItem | None) -> Entry | None:
        at = self.rows.indexOfTopLevelItem(line) if line else -1
        return self._entries[at] if 0 <= at < len(self._entries) else None

    def _follow_row(self, line: QTreeWidgetItem | None, before: QTreeWidgetItem | None) -> None:
        """One at a time, so that nobody reads another's over the admin's shoulder."""
        if before and (left := self._entry(before)):
            self._mask(before, left)
        chosen = self._entry(line)
        for part in (self.showing, self.copying):
            part.setEnabled(bool(chosen and chosen.password))

    def _show_password(self) -> None:
        if (line := self.rows.currentItem()) and (one := self._entry(line)) and one.password:
            self._taken.add(one.line)
            line.setText(_PASSWORD, one.password)

    def _copy_password(self) -> None:
        if (line := self.rows.currentItem()) and (one := self._entry(line)) and one.password:
            self._taken.add(one.line)
            copy_secret(one.password)
            self._mask(line, one)
