"""What the dialogs share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton, QWidget
from shiboken6 import isValid

from annotators.canvas.parts import Part, column, label, row, set_tone
from app.desktop.background import explain
from app.desktop.jobs import JobBar
from app.desktop.keyboard import EnterPressesButtons, follow_tab
from app.desktop.widgets import button


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.problem = label(wrap=True)
        set_tone(self.problem, "bad")
        self._had_keyboard: QWidget | None = None
        EnterPressesButtons(self)

    def lay_out(self, *parts: Part, buttons: list[QPushButton], closing: str = "Cancel") -> None:
        """The last of `buttons` is the one that Enter presses, unless the keyboard is on another."""
        foot = row(self.problem, button(closing, self.reject), *buttons)
        foot.setStretchFactor(self.problem, 1)
        self.setLayout(column(label(self.windowTitle(), "title"), *parts, foot, margins=20, spacing=12))
        for main in buttons[-1:]:
            main.setDefault(True)

    def fail(self, error: Exception) -> None:
        """Shows why a task failed, and lets the member go on. The dialog may have closed meanwhile."""
        if isValid(self):
            self.setEnabled(True)
            self.problem.setText(explain(error))

    def setEnabled(self, enabled: bool, /) -> None:
        """Qt takes the keyboard from a dialog that saves, and does not give it back if that fails."""
        if not enabled:
            self._had_keyboard = self.focusWidget() or self._had_keyboard
        super().setEnabled(enabled)
        if enabled and not self.focusWidget() and self._had_keyboard and isValid(self._had_keyboard):
            self._had_keyboard.setFocus()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return follow_tab(self, forward) or super().focusNextPrevChild(forward)

    def reject(self) -> None:
        # A dialog is disabled while it saves, and the answer still needs it.
        if self.isEnabled():
            super().reject()

    def done(self, result: int) -> None:
        for bar in self.findChildren(JobBar):
            bar.shut_down()
        super().done(result)
