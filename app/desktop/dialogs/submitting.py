"""Asks before everything is submitted, and whether untouched predictions are meant too."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from annotators.canvas.parts import label
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.widgets import button
from app.wording import counted
from review.workflow import batches


class SubmitAllDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, start: Callable[[bool], object]) -> None:
        """`start` is told whether predictions are to be submitted."""
        super().__init__(parent, "Submit all")
        self._start = start
        text = (
            "Submit all your drafts and imported annotations? Each is checked first. Those with errors "
            "stay as they are, and are listed. Parked items are left alone."
        )
        self.predictions = QCheckBox()
        submit = button("Submit all", self._go, role="primary")
        self.lay_out(label(text, wrap=True), self.predictions, buttons=[submit])
        submit.setFocus()
        self.predictions.hide()
        self.setMinimumWidth(520)
        self._open = True
        self.finished.connect(lambda: setattr(self, "_open", False))
        count = partial(batches.untouched_predictions, desk.actor, desk.place.dataset_id)
        desk.worker.run(count, self._offer, lambda _: None)

    def _offer(self, count: int) -> None:
        if count and self._open:
            self.predictions.setText(
                f"Also accept and submit {counted(count, 'untouched prediction')}, unseen"
            )
            self.predictions.show()
            self.adjustSize()

    def _go(self) -> None:
        self.accept()
        self._start(self.predictions.isChecked())
