"""Makes a release, withdraws one, and verifies an export of one."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from annotators.canvas.parts import label, row
from annotators.core.report import Finding, Report
from app.desktop.background import explain
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, choice, form
from app.desktop.jobs import JobBar, ReportView
from app.desktop.path_fields import ask_file, ask_folder, typed_path
from app.desktop.widgets import button
from app.wording import counted
from app.wording_releases import generated_summary, plan_summary
from review.datasets import releases, verifying
from review.datasets.releases import Release
from review.datasets.releases_choosing import Plan
from review.workflow.datasets import Dataset


class ReleaseDialog(Dialog):
    made = Signal(object)

    def __init__(self, parent: QWidget, desk: Desk, dataset: Dataset, earlier: Sequence[Release]) -> None:
        super().__init__(parent, "New release")
        self._desk, self._dataset = desk, dataset
        self.name = QLineEdit(placeholderText="Such as 1.0")
        open_to = [(one.name, one.name) for one in reversed(earlier) if not one.superseded_by]
        self.supersedes = choice(("No other release", None), *open_to)
        self.notes = QPlainTextEdit(placeholderText="For the dataset card", tabChangesFocus=True)
        self.last_validated = QCheckBox("Take items under repair as they were last validated")
        self.report, self._looking, self._job = ReportView(), JobBar(), JobBar()
        self.release_button = button("Release", self._release, role="primary")
        self._form = form()
        add_row(self._form, "Name", self.name)
        add_row(self._form, "Supersedes", self.supersedes)
        add_row(self._form, "Notes", self.notes)
        add_row(self._form, "", self.last_validated)
        self.notes.setFixedHeight(64)
        # Or the form would take spare height, and spread its rows.
        self.notes.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._form.setRowVisible(self.supersedes, bool(open_to))
        self._form.setRowVisible(self.last_validated, False)
        about = "A release freezes the validated items, labels, guideline, licence and splits for good."
        self.lay_out(
            *(label(about, "muted", wrap=True), self._form, self.report, self._looking, self._job),
            buttons=[self.release_button],
        )
        self.resize(640, 520)
        self.last_validated.toggled.connect(self._preview)
        self._preview()

    def _preview(self) -> None:
        workspace, dataset, last = self._desk.workspace, self._dataset, self.last_validated.isChecked()
        self.release_button.setEnabled(False)
        self.report.present("Looking…", tone="muted")
        self._looking.start(
            lambda report: releases.preview(workspace, dataset, report, last_validated=last),
            self._show,
            self.report.present_failure,
        )

    def _show(self, plan: Plan, _: Report) -> None:
        notes = (
            []
            if self._dataset.licence
            else ["The dataset has no licence. Set one under Dataset, Guideline and quorum."]
        )
        if "" in plan.splits and len(plan.splits) > 1:
            notes.append("Some items are in no split. Draw or set theirs under Splits first.")
        self._form.setRowVisible(self.last_validated, bool(plan.under_repair))
        self.release_button.setEnabled(bool(plan.picks))
        self.report.present(plan_summary(plan), [Finding("warning", note) for note in notes])

    def _release(self) -> None:
        actor, dataset, name, notes = (
            self._desk.actor,
            self._dataset,
            self.name.text(),
            self.notes.toPlainText(),
        )
        old, last = self.supersedes.currentData(), self.last_validated.isChecked()

        def done(release: Release, _: Report) -> None:
            self.made.emit(release)
            self.accept()

        def failed(error: Exception, _: Report) -> None:
            self.problem.setText(explain(error))
            self.release_button.setEnabled(True)
            self.last_validated.setEnabled(True)

        self.problem.clear()
        self.release_button.setEnabled(False)
        self.last_validated.setEnabled(False)
        self._job.start(
            lambda report: releases.create(
                actor, dataset, name, report, notes=notes, supersedes=old, last_validated=last
            ),
            done,
            failed,
        )


class WithdrawDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, release: Release) -> None:
        super().__init__(parent, f"Withdraw “{release.name}”")
        self._desk, self._release = desk, release
        self.reason, self._job, fields = QLineEdit(), JobBar(), form()
        add_row(fields, "Reason", self.reason)
        about = "The release stays as it is, and its later exports say that it was withdrawn. This is final."
        self.withdraw_button = button("Withdraw", self._withdraw, role="primary")
        self.lay_out(label(about, "muted", wrap=True), fields, self._job, buttons=[self.withdraw_button])
        self.setMinimumWidth(520)

    def _withdraw(self) -> None:
        actor, release, reason = self._desk.actor, self._release, self.reason.text()
        if not self._job.running:
            self._job.start(
                lambda _: releases.withdraw(actor, release, reason),
                lambda *_: self.accept(),
                lambda error, _: self.problem.setText(explain(error)),
            )


class VerifyDialog(Dialog):
    def __init__(self, parent: QWidget, path: str = "") -> None:
        super().__init__(parent, "Verify an export")
        self.path = QLineEdit(path, placeholderText="The folder or zip of an exported release")
        self.path.setAccessibleName("Export")
        self.report, self._job, fields = ReportView(), JobBar(), form()
        choosing = (
            button("Folder…", partial(ask_folder, self.path)),
            button("Zip…", partial(ask_file, self.path, "Choose a zip")),
        )
        add_row(fields, "Export", row(self.path, *choosing))
        self.digest = QLineEdit(placeholderText="Optional: the SHA-256 that its makers cite")
        add_row(fields, "Digest", self.digest)
        self.report.present(
            "This checks every file, author and validator against the manifest.", tone="muted"
        )
        self.verify_button = button("Verify", self._verify, role="primary")
        self.lay_out(fields, self.report, self._job, buttons=[self.verify_button], closing="Close")
        self.resize(700, 440)

    def _verify(self) -> None:
        path, cited = typed_path(self.path), self.digest.text().strip() or None
        self.problem.setText("" if path else "Choose an export first.")
        if path:
            self.report.present("Checking…", tone="muted")
            self._job.start(
                lambda report: verifying.verify(path, report, digest=cited),
                self._show,
                self.report.present_failure,
            )

    def _show(self, found: verifying.Verification, report: Report) -> None:
        checked = f"{counted(found.items, 'item')} and {counted(found.files, 'file')}"
        outcome = "all as the manifest says" if found.ok else counted(len(found.faults), "fault")
        summary = f"Release “{found.release}” of “{found.dataset}”, {checked}: {outcome}."
        summary += f"\n{generated_summary(found.generated)}" if found.generated else ""
        summary += f"\nThe manifest’s SHA-256, for citing: {found.digest}"
        self.report.present(summary, report.findings, tone="text" if found.ok else "bad")
