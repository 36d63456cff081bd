"""Asks for a new password, twice."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app.desktop.background import explain
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.file_fields import add_row, form
from app.desktop.server_fields import password_field
from app.desktop.widgets import button


class PasswordDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, title: str, change: Callable[[str], object]) -> None:
        super().__init__(parent, title)
        self._desk, self._change = desk, change
        self.first, self.second = password_field(), password_field()
        fields = form()
        add_row(fields, "New password", self.first)
        add_row(fields, "Once more", self.second)
        self.lay_out(fields, buttons=[button("Change", self._save, role="primary")])
        self.setMinimumWidth(480)

    def _save(self) -> None:
        if self.first.text() != self.second.text():
            self.problem.setText("The two differ.")
            return
        self.setEnabled(False)
        self._desk.change(partial(self._change, self.first.text()), lambda _: self.accept(), self._failed)

    def _failed(self, error: Exception) -> None:
        self.setEnabled(True)
        self.problem.setText(explain(error))
        self.first.setFocus()
