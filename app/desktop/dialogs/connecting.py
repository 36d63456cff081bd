"""Connects to a team's PostgreSQL server, or sets a workspace up on one."""

import re
from collections.abc import Callable

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from annotators.canvas.parts import frame, label, row
from app.desktop.background import Worker, explain
from app.desktop.desk import FIRST_PASSWORD, open_as_member
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, form, password_field
from app.desktop.server_fields import ServerFields
from app.desktop.widgets import button, check_box
from review.workflow import passwords
from review.workflow.workspace import Workspace
from storage.addresses import with_login
from storage.errors import ConnectError


class ConnectDialog(Dialog):
    def __init__(
        self, parent: QWidget, location: str, problem: str, connected: Callable[[Workspace, str], object]
    ) -> None:
        """`connected` is also told what the member should know, if anything."""
        super().__init__(parent, "Connect to a team server")
        self._connected, self._worker = connected, Worker(self)
        self.server = ServerFields(location)
        self.remember = check_box("Remember the password in this computer’s keyring", checked=True)
        self.setting_up = QCheckBox("Set up a new workspace in an empty database")
        self.founder, self.founder_password = QLineEdit(), password_field("The first admin’s password")
        self.existing_login = QCheckBox("This login exists already; leave its password alone")
        options, founding = form(), form()
        add_row(options, "", self.remember)
        add_row(options, "", self.setting_up)
        note = "The login above must own the database and have CREATEROLE. It does not become a member."
        add_row(founding, "", label(note, "muted", wrap=True))
        add_row(founding, "First admin", row(self.founder, label("Password"), self.founder_password))
        add_row(founding, "", self.existing_login)
        self.founder.setAccessibleName("First admin")
        self._founding = frame(founding)
        self._founding.hide()
        self.own, self.once_more = password_field(), password_field()
        choosing = form()
        add_row(choosing, "", label(FIRST_PASSWORD, wrap=True))
        add_row(choosing, "New password", self.own)
        add_row(choosing, "Once more", self.once_more)
        self._choosing = frame(choosing)
        self._choosing.hide()
        self.go = button("Connect", self._connect, role="primary")
        self.lay_out(self.server, self._choosing, options, self._founding, None, buttons=[self.go])
        self.setMinimumWidth(640)
        self.problem.setText(_without_address(problem))
        self.setting_up.toggled.connect(self._follow_mode)
        self.existing_login.toggled.connect(self.founder_password.setDisabled)
        if location:
            self.server.password.setFocus()
        if problem == FIRST_PASSWORD:
            self._ask_own_password()

    def done(self, result: int) -> None:
        # An attempt ends by itself within seconds, and its answer needs this dialog.
        if self.go.isEnabled():
            self._worker.close()
            super().done(result)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest:
            # Qt does not count wrapped lines when it grows a window, and squeezes the fields for them.
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        return handled

    def _follow_mode(self, setting_up: bool) -> None:
        self._founding.setVisible(setting_up)
        self.go.setText("Set up" if setting_up else "Connect")

    def _ask_own_password(self) -> None:
        self.problem.clear()
        self.setting_up.hide()
        self._choosing.show()
        self.go.setText("Change it and connect")
        self.own.setFocus()

    def _connect(self) -> None:
        chosen = None if self._choosing.isHidden() else self.own.text()
        differs = chosen is not None and chosen != self.once_more.text()
        self.problem.setText(self.server.lacking() or "The two new passwords differ." * differs)
        if self.problem.text():
            return
        location, password = self.server.location(), self.server.password.text() or None
        setting_up, remember, existing = (
            box.isChecked() for box in (self.setting_up, self.remember, self.existing_login)
        )
        founder, founder_password = self.founder.text().strip(), self.founder_password.text() or None
        own_location = with_login(location, founder) if setting_up else location
        own_password = founder_password if setting_up else password

        def attempt() -> tuple[Workspace, str]:
            if setting_up:
                new_password = None if existing else founder_password
                Workspace.create(
                    location,
                    founder,
                    password=password,
                    founder_password=new_password,
                    existing_login=existing,
                ).close()
            workspace = open_as_member(own_location, own_password, chosen)
            kept = chosen or own_password
            if not remember:
                passwords.forget(own_location)
            if not (remember and kept) or passwords.remember(own_location, kept):
                return workspace, ""
            return workspace, "This computer has no keyring, so the password will be asked for again."

        self.go.setEnabled(False)
        self._worker.run(attempt, self._succeed, self._fail)

    def _succeed(self, outcome: tuple[Workspace, str]) -> None:
        self.go.setEnabled(True)
        self.accept()
        self._connected(*outcome)

    def _fail(self, error: Exception) -> None:
        self.go.setEnabled(True)
        self.problem.setText(_without_address(explain(error)))
        server = self.server
        fields = {
            "host": server.host,
            "password": server.password,
            "certificate": server.certificate,
            "database": server.database,
            "member": server.login,
        }
        if str(error) == FIRST_PASSWORD:
            self._ask_own_password()
        elif isinstance(error, ConnectError) and error.kind in fields:
            fields[error.kind].setFocus()
            fields[error.kind].selectAll()


def _without_address(message: str) -> str:
    """The fields show it already."""
    return re.sub(r"^postgres\S*://\S*: ", "", message)
