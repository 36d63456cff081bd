"""Asks where a new workspace goes, and who its first member is."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from annotators.canvas.parts import label, row
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, form
from app.desktop.path_fields import documents_folder, take_path, typed_path
from app.desktop.widgets import button
from review.home import SUFFIX, unused_path


class NewWorkspaceDialog(Dialog):
    def __init__(self, parent: QWidget, name: str, create: Callable[[Path, str], object]) -> None:
        super().__init__(parent, "New workspace")
        self._create = create
        self.name = QLineEdit(name)
        self.path = QLineEdit(str(unused_path(documents_folder(), "Workspace", SUFFIX)))
        self.path.setAccessibleName("File")
        fields = form()
        add_row(fields, "Your name", self.name)
        add_row(fields, "File", row(self.path, button("Choose…", self._ask_path)))
        note = (
            "You hold all roles, and can enrol others later. "
            "Keep the file on this computer’s own disk, not on a network share."
        )
        self.lay_out(
            fields, label(note, "muted", wrap=True), buttons=[button("Create", self._finish, role="primary")]
        )
        self.name.selectAll()
        self.setMinimumWidth(580)

    def _ask_path(self) -> None:
        chosen = QFileDialog.getSaveFileName(
            self, "New workspace", self.path.text(), f"Workspaces (*{SUFFIX})"
        )[0]
        take_path(self.path, chosen)

    def _finish(self) -> None:
        path = typed_path(self.path)
        if path is None or not self.name.text().strip():
            self.problem.setText("Give your name and a file.")
        elif (path := path if path.suffix else Path(f"{path}{SUFFIX}")).exists():
            self.problem.setText("That file exists already.")
        else:
            self.accept()
            self._create(path, self.name.text())
