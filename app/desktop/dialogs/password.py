"""Asks for a new password, twice."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, form, password_field
from app.desktop.widgets import button


class PasswordDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        title: str,
        change: Callable[[str], object],
        generate: Callable[[], object] | None = None,
    ) -> None:
        """`generate` offers a first password in place of a typed one."""
        super().__init__(parent, title)
        self._desk, self._change = desk, change
        self.first, self.second = password_field(), password_field()
        fields = form()
        add_row(fields, "New password", self.first)
        add_row(fields, "Once more", self.second)
        buttons = [button("Change", self._save, role="primary")]
        if generate:
            buttons.insert(0, button("Make a first password", self.accept))
            buttons[0].clicked.connect(lambda: generate())
        self.lay_out(fields, buttons=buttons)
        self.setMinimumWidth(480)

    def _save(self) -> None:
        if self.first.text() != self.second.text():
            self.problem.setText("The two differ.")
            return
        self.setEnabled(False)
        self._desk.change(partial(self._change, self.first.text()), lambda _: self.accept(), self._failed)

    def _failed(self, error: Exception) -> None:
        self.fail(error)
        self.first.setFocus()
