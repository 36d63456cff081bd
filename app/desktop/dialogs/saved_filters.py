"""Saves the present filter under a name, and deletes saved ones."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget
from shiboken6 import isValid

from annotators.canvas.parts import label, row, styled
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, form
from app.desktop.widgets import button, explain_empty
from review.workflow import saved_filters
from review.workflow.datasets import Dataset
from review.workflow.filters import Criteria
from review.workflow.saved_filters import Saved
from storage.records import folded


class SavedFiltersDialog(Dialog):
    def __init__(
        self, parent: QWidget, desk: Desk, dataset: Dataset, criteria: Criteria, told: Callable[[str], object]
    ) -> None:
        super().__init__(parent, "Save the filter")
        self._desk, self._dataset, self._criteria, self._told = desk, dataset, criteria, told
        self._saved: list[Saved] = []
        self.name = QLineEdit(placeholderText="All members of the workspace can use it")
        self.list = styled(QListWidget(), "boxed")
        self.list.setAccessibleName("Saved filters")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        explain_empty(self.list, "None yet.")
        fields, words = (
            form(),
            criteria.words or "all items. Narrow the list first, or there is nothing to save.",
        )
        add_row(fields, "Items", label(words[:1].upper() + words[1:], wrap=True))
        add_row(fields, "Name", self.name)
        self.delete = button(
            "Delete", self._delete, icon="trash-can-outline", about="Your own or, for an admin, any"
        )
        self.save = button("Save", self._save, role="primary")
        self.lay_out(
            fields,
            row(label("Saved filters", "section"), None, self.delete),
            self.list,
            buttons=[self.save],
            closing="Close",
        )
        self.resize(600, 420)
        self.name.setEnabled(bool(criteria))
        self.name.textChanged.connect(self._follow)
        self.list.currentRowChanged.connect(self._follow)
        self._follow()
        desk.lister.run(self._all, lambda saved: self._list(saved) if isValid(self) else None)

    def _all(self) -> list[Saved]:
        return saved_filters.all_of(self._desk.workspace, self._dataset.id)

    def _list(self, saved: list[Saved]) -> None:
        self._saved = saved
        self.list.clear()
        self.list.addItems([f"{one.name}, by {one.member}\n{one.criteria.words}" for one in saved])
        self.setEnabled(True)
        self._follow()

    def _follow(self) -> None:
        typed, at = folded(self.name.text().strip()), self.list.currentRow()
        self.save.setText("Replace" if any(folded(one.name) == typed for one in self._saved) else "Save")
        self.save.setEnabled(bool(typed))
        own = 0 <= at < len(self._saved) and self._saved[at].member == self._desk.me.name
        self.delete.setEnabled(own or (at >= 0 and self._desk.holds("admin")))

    def _save(self) -> None:
        name = self.name.text().strip()

        def done(_: object) -> None:
            self._told(f"Saved the filter “{name}”.")
            self.accept()

        self._write(partial(saved_filters.save, self._desk.actor, self._dataset, name, self._criteria), done)

    def _delete(self) -> None:
        name = self._saved[self.list.currentRow()].name
        self._write(partial(saved_filters.delete, self._desk.actor, self._dataset, name), self._list)

    def _write(self, task: Callable[[], None], done: Callable[[list[Saved]], None]) -> None:
        def work() -> list[Saved]:
            task()
            return self._all()

        self.problem.clear()
        self.setEnabled(False)
        self._desk.worker.run(work, done, self.fail)
