"""Backs a workspace up, restores or copies one, and purges what must not be kept."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Final

from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

from annotators.canvas.parts import label, row
from annotators.core.errors import InputError
from annotators.core.report import Report
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, choice, form, password_field
from app.desktop.jobs import JobBar, ReportView
from app.desktop.path_fields import documents_folder, take_path, typed_path
from app.desktop.widgets import button, confirm
from review.datasets import backup, purge
from review.home import unused_path
from review.workflow import members
from review.workflow.workspace import Workspace
from storage.addresses import with_login
from storage.records import Item

_JOBS: Final = {
    "backup": ("Back up this workspace", "One file with everything, consistent even while others work."),
    "copy": ("Copy this workspace", "To a new file or an empty database, with all history and authorship."),
    "restore": ("Restore a backup", "To a new file or an empty database. Nothing is overwritten."),
    "unlock": (
        "Set a password as the owner",
        "For the first admin after a restore or copy, or when no admin can log in.",
    ),
    "dataset": ("Purge this dataset", "Destroys an archived dataset with its history and images, for good."),
    "image": (
        "Purge this item’s image",
        "Destroys the image for good. Its items are archived, and their history stays.",
    ),
}


class UpkeepDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk | None, item: Item | None) -> None:
        super().__init__(parent, "Back up, restore, copy or purge")
        self._desk, self._item = desk, item
        possible = {
            "backup": desk,
            "copy": desk,
            "restore": True,
            "unlock": True,
            "dataset": desk and desk.dataset,
            "image": item,
        }
        self.job = choice(*((title, key) for key, (title, _) in _JOBS.items() if possible[key]))
        self._about = label(role="muted", wrap=True)
        self.file, self.target = (
            QLineEdit(),
            QLineEdit(placeholderText="A new file, or postgresql://owner@host/database"),
        )
        self.target_password = password_field()
        self.target_password.setPlaceholderText("The owner’s, if the target is a server")
        self.existing_logins = QCheckBox("Logins of the members’ names on that server are theirs")
        self.owner, self.owner_password = (
            QLineEdit(placeholderText="For purges, and all drafts"),
            password_field("The owner’s password"),
        )
        for name, field in (("Backup file", self.file), ("Owner", self.owner)):
            field.setAccessibleName(name)
        self._file_row = row(self.file, button("Choose…", self._ask_file))
        self._owner_row = row(self.owner, label("Password"), self.owner_password)
        self.login, self.new_password = QLineEdit(), password_field("New password")
        self.login.setAccessibleName("Member")
        self._login_row = row(self.login, label("New password"), self.new_password)
        self._form = form()
        for title, part in (
            ("Job", self.job),
            ("", self._about),
            ("Owner’s login", self._owner_row),
            ("Backup file", self._file_row),
            ("Workspace", self.target),
            ("Password", self.target_password),
            ("", self.existing_logins),
            ("Member", self._login_row),
        ):
            add_row(self._form, title, part)
        self.report, self._bar = ReportView(), JobBar()
        self.lay_out(
            self._form,
            self.report,
            self._bar,
            buttons=[button("Start", self._start, role="primary")],
            closing="Close",
        )
        self.resize(680, 480)
        self.job.activated.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        job, desk = self.job.currentData(), self._desk
        self._about.setText(_JOBS[job][1])
        self._form.setRowVisible(
            self._owner_row, job not in ("restore", "unlock") and desk is not None and desk.link.remote
        )
        self._form.setRowVisible(self._file_row, job in ("backup", "restore"))
        for part in (self.target, self.target_password):
            self._form.setRowVisible(part, job in ("copy", "restore", "unlock"))
        self._form.setRowVisible(self.existing_logins, job in ("copy", "restore"))
        self._form.setRowVisible(self._login_row, job == "unlock")
        name = desk.workspace.title if desk and job == "backup" else ""
        self.file.setText(str(unused_path(documents_folder(), name, ".backup")) if name else "")

    def _ask_file(self) -> None:
        ask = (
            QFileDialog.getSaveFileName if self.job.currentData() == "backup" else QFileDialog.getOpenFileName
        )
        take_path(self.file, ask(self, "Backup file", self.file.text())[0])

    def _start(self) -> None:
        job = self.job.currentData()
        run = partial(self._run, self._task(job))
        if self._bar.running:
            return
        if job in ("dataset", "image") and self._desk and self._desk.dataset:
            workspace, dataset = self._desk.workspace, self._desk.dataset
            item = self._item if job == "image" else None

            def ask(touched: list[str], _: Report) -> None:
                also = f"\n\nReleases affected: {', '.join(touched)}." if touched else ""
                detail = f"This cannot be undone. Earlier backups still hold it.{also}"
                confirm(self, f"Destroy “{(item or dataset).name}” for good?", detail, "Purge", run)

            self._bar.start(
                lambda _: purge.releases_touched(workspace, dataset, item), ask, self.report.present_failure
            )
        else:
            run()

    def _run(self, task: Callable[[Report], str]) -> None:
        def done(summary: str, report: Report) -> None:
            self.report.present(summary, report.findings)
            if self._desk:
                self._desk.reload()

        self._bar.start(task, done, self.report.present_failure)

    def _task(self, job: str) -> Callable[[Report], str]:
        """Reads the fields now, because the task runs on another thread."""
        desk, item, file = self._desk, self._item, typed_path(self.file)
        dataset, actor = (desk.dataset, desk.actor) if desk else (None, None)
        target, password, existing = (
            self.target.text().strip(),
            self.target_password.text() or None,
            self.existing_logins.isChecked(),
        )
        opened = partial(_opened, desk, self.owner.text().strip(), self.owner_password.text() or None)

        login, new_password = self.login.text(), self.new_password.text()

        def task(report: Report) -> str:
            if (file is None and job in ("backup", "restore")) or (
                not target and job in ("copy", "restore", "unlock")
            ):
                raise InputError("Fill in the fields above first.")
            if job == "unlock":
                with Workspace.open(target, password) as owned:
                    members.reset_as_owner(owned, owned.member_named(login), new_password)
                return f"{login} can log in with the new password."
            if job == "restore" and file:
                return _summary(
                    backup.restore(file, target, report, password=password, existing_logins=existing)
                )
            with opened() as workspace:
                if job == "copy":
                    return _summary(
                        backup.copy(workspace, target, report, password=password, existing_logins=existing)
                    )
                if job == "backup" and file:
                    backup.backup(workspace, file, report)
                    return f"Wrote {file}."
                if job == "image" and item:
                    purge.purge_image(workspace, item, report, by=actor)
                elif dataset:
                    purge.purge_dataset(workspace, dataset, report, by=actor)
                return "Purged, on record."

        return task


@contextmanager
def _opened(desk: Desk | None, owner: str, password: str | None) -> Iterator[Workspace]:
    assert desk is not None
    if owner and desk.link.remote:
        with Workspace.open(with_login(desk.workspace.location, owner), password) as workspace:
            yield workspace
    else:
        yield desk.workspace


def _summary(copied: backup.Copied) -> str:
    locked = (
        f" These logins are locked until they get a password: {', '.join(copied.locked)}."
        if copied.locked
        else ""
    )
    return f"The workspace is in {copied.location}.{locked}"
