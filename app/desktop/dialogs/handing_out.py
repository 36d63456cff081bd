"""Hands out first passwords and connection files."""

from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QLineEdit, QWidget

from annotators.canvas.parts import label, row
from annotators.core.report import Report
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, form
from app.desktop.jobs import ReportView
from app.desktop.path_fields import ask_folder, documents_folder, typed_path
from app.desktop.theme import application
from app.desktop.widgets import button
from app.wording_people import HANDING_OUT, NO_PASSWORDS
from review.workflow import connections
from storage.records import Member

# Asks clipboard histories to pass it over.
_SECRET_HINT: Final = "x-kde-passwordManagerHint"


def copy_secret(secret: str) -> None:
    data = QMimeData()
    data.setText(secret)
    data.setData(_SECRET_HINT, b"secret")
    application().clipboard().setMimeData(data)


def forget_copied(secrets: set[str]) -> None:
    if secrets and application().clipboard().text() in secrets:
        application().clipboard().clear()


class Destination(QWidget):
    """Where connection files go, and which server they name."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.folder = QLineEdit(str(documents_folder() / "Truthmark connections"))
        self.folder.setAccessibleName("Folder for connection files")
        self.host = QLineEdit(placeholderText="Only if members reach the server by another name than you do")
        fields = form(self)
        add_row(
            fields,
            "Files go to",
            row(self.folder, button("Choose…", partial(ask_folder, self.folder), about="Choose a folder")),
        )
        if desk.link.remote:
            add_row(fields, "Host", self.host)

    @property
    def path(self) -> Path:
        return typed_path(self.folder) or documents_folder()


class HandOutDialog(Dialog):
    """For one member: their connection file, and the first password if one was just made."""

    def __init__(self, parent: QWidget, desk: Desk, member: Member, password: str | None = None) -> None:
        super().__init__(parent, "First password" if password else "Connection file")
        self._desk, self._member, self._secrets = desk, member, {password} if password else set()
        self.destination, self.report = Destination(desk), ReportView()
        self.password = label(password or "")
        self.password.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.password.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        fields = form()
        add_row(fields, "Member", label(member.name))
        if password:
            add_row(
                fields, "Password", row(self.password, button("Copy", lambda: copy_secret(password)), None)
            )
        about = (
            "The file holds no secret, and opens from the start page." if desk.link.remote else NO_PASSWORDS
        )
        self.report.present(HANDING_OUT if password else about, tone="muted")
        self.report.setFixedHeight(120)
        saving = button("Save the connection file", self._save, role="primary")
        self.lay_out(fields, self.destination, self.report, buttons=[saving], closing="Close")
        self.setMinimumWidth(640)

    def done(self, result: int) -> None:
        forget_copied(self._secrets)
        super().done(result)

    def _save(self) -> None:
        location, name, report = self._desk.workspace.location, self._member.name, Report()
        host, folder = self.destination.host.text().strip(), self.destination.path

        def saved(path: Path) -> None:
            self.setEnabled(True)
            self.report.present(f"Wrote {path}.", report.findings)

        def failed(error: Exception) -> None:
            self.setEnabled(True)
            self.report.present_failure(error, report)

        self.setEnabled(False)
        self._desk.checker.run(
            lambda: connections.write(connections.site_of(location, host, report), name, folder),
            saved,
            failed,
        )
