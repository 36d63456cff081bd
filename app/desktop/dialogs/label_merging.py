"""Asks which label another is to become part of, and says what that means."""

from collections.abc import Callable, Sequence
from typing import Final

from PySide6.QtWidgets import QWidget

from annotators.canvas.parts import label
from annotators.core.errors import InputError
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, choice, form
from app.desktop.widgets import button

_EFFECT: Final = (
    "All its shapes are read under the other label from then on. Verdicts stand, and earlier releases keep "
    "the two apart. The labels after it move up by one class number in exports.\n\n"
    "Once the labels are saved, this cannot be undone, and its name cannot be used again."
)


class MergeDialog(Dialog):
    def __init__(
        self, parent: QWidget, name: str, others: Sequence[tuple[str, int]], merge: Callable[[int], None]
    ) -> None:
        super().__init__(parent, "Merge a label")
        self._merge, self.into, fields = merge, choice(*others), form()
        add_row(fields, "Label", label(name, wrap=True))
        add_row(fields, "Into", self.into)
        go = button("Merge", self._go, role="primary")
        go.setEnabled(bool(others))
        self.lay_out(fields, label(_EFFECT, "muted", wrap=True), buttons=[go])
        self.resize(560, self.heightForWidth(560))

    def _go(self) -> None:
        try:
            self._merge(self.into.currentData())
        except InputError as error:
            self.problem.setText(error.message)
        else:
            self.accept()
