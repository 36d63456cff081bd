"""Puts items in a split, or gives them a tag such as their writer."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from annotators.core.report import Report
from app.desktop.background import explain
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.file_fields import add_row, choice, form
from app.desktop.jobs import JobBar
from app.desktop.widgets import button
from app.wording import counted
from review.datasets.splits import SPLITS
from review.datasets.splits_setting import tag_items
from review.workflow.tags import SPLIT


class TagDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        count: int,
        find: Callable[[], list[int]],
        told: Callable[[str], object],
    ) -> None:
        """`find` runs in the background, and lists the `count` items."""
        super().__init__(parent, f"Split or tag for {counted(count, 'item')}")
        self._desk, self._find, self._told = desk, find, told
        self.kind = choice(("The split", True), ("A tag, such as the writer", False))
        self.split = choice(*((split.capitalize(), split) for split in SPLITS), ("None", ""))
        self.name, self.value = QLineEdit("writer"), QLineEdit(placeholderText="Empty takes the tag off")
        self._form, self._job = form(), JobBar()
        for title, part in (
            ("Set", self.kind),
            ("Split", self.split),
            ("Tag", self.name),
            ("Value", self.value),
        ):
            add_row(self._form, title, part)
        self.set_button = button("Set", self._set, role="primary")
        self.lay_out(self._form, self._job, buttons=[self.set_button])
        self.setMinimumWidth(520)
        self.kind.currentIndexChanged.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        for part in (self.split, self.name, self.value):
            self._form.setRowVisible(part, (part is self.split) == self.kind.currentData())

    def _set(self) -> None:
        actor, dataset_id, find = self._desk.actor, self._desk.place.dataset_id, self._find
        typed = (self.name.text(), self.value.text())
        name, value = (SPLIT, self.split.currentData()) if self.kind.currentData() else typed

        def task(_: Report) -> int:
            chosen = find()
            tag_items(actor, dataset_id, chosen, name, value)
            return len(chosen)

        def done(count: int, _: Report) -> None:
            self._told(f"Set {name.strip()} to {value.strip() or 'none'} for {counted(count, 'item')}.")
            self.accept()

        if not self._job.running:
            self._job.start(task, done, lambda error, _: self.problem.setText(explain(error)))
