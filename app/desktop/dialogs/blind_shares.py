"""The dataset dialog's two fields for blind duplicates and gold checks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFormLayout, QSpinBox
from shiboken6 import isValid

from annotators.canvas.parts import label, row
from app.desktop.desk import Desk
from app.desktop.forms import add_row
from review.quality import blind
from review.workflow.datasets import Dataset
from storage.attempts import Sampling


class BlindShares:
    def __init__(self, desk: Desk, dataset: Dataset | None) -> None:
        self._desk, self._dataset, self._stored = desk, dataset, Sampling()
        self.duplicates, self.gold = (QSpinBox(minimum=0, maximum=100, suffix="%") for _ in range(2))

    def add_to(self, fields: QFormLayout) -> None:
        for title, box, note in (
            (
                "Duplicates",
                self.duplicates,
                "of submitted items are drawn again, blind, by a second designer.",
            ),
            ("Gold checks", self.gold, "of what a designer is offered is a validated item, unannounced."),
        ):
            box.setAccessibleName(title)
            box.setFixedWidth(70)
            box.setEnabled(self._dataset is None)
            add_row(fields, title, row(box, label(note, "muted"), None))
        if self._dataset:
            self._desk.worker.run(partial(blind.sampling, self._desk.workspace, self._dataset.id), self._show)

    def after(self, save: Callable[[], Dataset]) -> Callable[[], Dataset]:
        """`save`, and then the shares if they were changed."""
        actor, typed = self._desk.actor, Sampling(self.duplicates.value(), self.gold.value())

        def both() -> Dataset:
            dataset = save()
            blind.set_sampling(actor, dataset, **typed._asdict())
            return dataset

        return save if typed == self._stored else both

    def _show(self, stored: Sampling) -> None:
        if isValid(self.gold):
            self._stored = stored
            for box, share in zip((self.duplicates, self.gold), stored, strict=True):
                box.setValue(share)
                box.setEnabled(True)
