"""Puts items in a split, or gives them a tag such as their writer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QFileDialog, QLineEdit, QWidget
from shiboken6 import isValid

from annotators.canvas.parts import row
from annotators.core.report import Report
from app.desktop.background import explain
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, choice, form
from app.desktop.jobs import JobBar, show_report
from app.desktop.widgets import button
from app.wording import counted
from review.datasets.splits import SPLITS
from review.datasets.splits_files import import_tags
from review.datasets.splits_setting import tag_items
from review.workflow import tags
from review.workflow.tags import SPLIT
from storage.records import folded

_USUAL: Final = ("language", "modality", "writer")


class TagDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        which: str,
        find: Callable[[Report], list[int]],
        told: Callable[[str], object],
    ) -> None:
        """`find` runs in the background, and lists the items that `which` speaks of."""
        super().__init__(parent, f"Split or tag for {which}")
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
        table = button(
            "From a CSV file…", self._ask_table, about="A row for each item, such as: item,language,writer"
        )
        self.lay_out(self._form, row(None, table), self._job, buttons=[self.set_button])
        self.setMinimumWidth(520)
        self.kind.currentIndexChanged.connect(self._follow)
        self.finished.connect(desk.recount)
        self._follow()
        self._known: dict[str, dict[str, int]] = {}
        self._names, self._values = QStringListModel(self), QStringListModel(self)
        for field, model in ((self.name, self._names), (self.value, self._values)):
            field.setCompleter(QCompleter(model, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive))
        self.name.textChanged.connect(self._suggest)
        desk.lister.run(
            partial(tags.spread, desk.workspace, desk.place.dataset_id),
            lambda known: self._take_known(known) if isValid(self) else None,
        )

    def _take_known(self, known: dict[str, dict[str, int]]) -> None:
        """They are offered while typing, so that one writer does not get two spellings."""
        self._known = known
        self._names.setStringList([name for name in dict.fromkeys([*known, *_USUAL]) if name != SPLIT])
        self._suggest()

    def _suggest(self) -> None:
        self._values.setStringList(list(self._known.get(folded(self.name.text().strip()), ())))

    def _ask_table(self) -> None:
        parent = self.parentWidget() or self

        def done(tagged: dict[str, int], report: Report) -> None:
            said = " ".join(f"Set {tag} for {counted(count, 'item')}." for tag, count in tagged.items())
            if not said:
                show_report(self, "No row was taken", "No tag was set.", report.findings)
                return
            # Left open, its Enter would put every listed item in a split.
            self.accept()
            if report.findings:
                show_report(parent, "Not all rows were taken", said, report.findings)
            else:
                self._told(said)

        kinds = "Tables (*.csv *.tsv *.txt);;All files (*)"
        if not self._job.running and (
            chosen := QFileDialog.getOpenFileName(self, "Tags by item", filter=kinds)[0]
        ):
            task = partial(import_tags, self._desk.actor, self._desk.place.dataset_id, Path(chosen))
            self.problem.clear()
            self._job.start(task, done, lambda error, _: self.problem.setText(explain(error)))

    def _follow(self) -> None:
        for part in (self.split, self.name, self.value):
            self._form.setRowVisible(part, (part is self.split) == self.kind.currentData())

    def _set(self) -> None:
        actor, dataset_id, find = self._desk.actor, self._desk.place.dataset_id, self._find
        typed = (self.name.text(), self.value.text())
        name, value = (SPLIT, self.split.currentData()) if self.kind.currentData() else typed

        def task(report: Report) -> int:
            chosen = find(report)
            tag_items(actor, dataset_id, chosen, name, value)
            return len(chosen)

        def done(count: int, _: Report) -> None:
            self._told(f"Set {name.strip()} to {value.strip() or 'none'} for {counted(count, 'item')}.")
            self.accept()

        if not self._job.running:
            self._job.start(task, done, lambda error, _: self.problem.setText(explain(error)))
