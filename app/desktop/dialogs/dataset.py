"""Creates a dataset, or changes its labels, guideline and quorum."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSpinBox, QTabWidget, QWidget

from annotators.canvas.parts import column, frame, label, row
from annotators.core.labels import LabelSet
from annotators.domains import all_domains
from app.desktop.background import explain
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.dialogs.label_editor import LabelEditor
from app.desktop.file_fields import add_row, choice, form
from app.desktop.widgets import button
from review.workflow import datasets
from review.workflow.datasets import Dataset


class DatasetDialog(Dialog):
    def __init__(
        self, parent: QWidget, desk: Desk, dataset: Dataset | None, *, labels_first: bool = False
    ) -> None:
        super().__init__(parent, dataset.name if dataset else "New dataset")
        self._desk, self._dataset = desk, dataset
        self.name = QLineEdit()
        self.domain = choice(*((domain.title, domain.key) for domain in all_domains().values()))
        self.quorum = QSpinBox(minimum=1, maximum=datasets.MAX_QUORUM)
        self.quorum.setValue(dataset.quorum if dataset else datasets.DEFAULT_QUORUM)
        self.quorum.setAccessibleName("Quorum")
        self.quorum.setFixedWidth(70)
        self.licence = QLineEdit(dataset.licence if dataset else "", placeholderText="Such as CC BY 4.0")
        self.guideline = QPlainTextEdit(
            placeholderText="What to mark, and how. Designers and validators see it beside the image."
        )
        self.guideline.setPlainText(dataset.guideline if dataset else "")
        self.guideline.setTabChangesFocus(True)
        self.labels = LabelEditor(dataset.labels if dataset else LabelSet())
        fields = form()
        if dataset is None:
            add_row(fields, "Name", self.name)
            add_row(fields, "Domain", self.domain)
        note = label("validators must approve. A change holds for what is submitted after it.", "muted")
        add_row(fields, "Quorum", row(self.quorum, note, None))
        add_row(fields, "Licence", self.licence)
        add_row(fields, "Guideline", self.guideline)
        self.tabs = QTabWidget()
        self.tabs.addTab(frame(column(fields, margins=(0, 12, 0, 0))), "Guideline and quorum")
        self.tabs.addTab(self.labels, "Labels")
        self.tabs.setCurrentIndex(int(labels_first))
        self.save = button("Save" if dataset else "Create", self._save, role="primary")
        self.lay_out(self.tabs, buttons=[self.save])
        self.resize(780, 540)
        if dataset is None:
            self.name.setFocus()
        if dataset and not desk.holds("admin"):
            for part in (self.save, self.quorum, self.licence):
                part.setEnabled(False)
            self.guideline.setReadOnly(True)
            self.labels.make_read_only()
            self.problem.setText("Only an admin can change these.")

    def _save(self) -> None:
        desk, labels, quorum = self._desk, self.labels.labels(), self.quorum.value()
        guideline, licence = self.guideline.toPlainText(), self.licence.text()
        if self._dataset:
            task = partial(datasets.revise, desk.actor, self._dataset)
        else:
            task = partial(datasets.create, desk.actor, self.name.text(), self.domain.currentData())
        self.setEnabled(False)
        desk.change(
            partial(task, labels=labels, guideline=guideline, quorum=quorum, licence=licence),
            self._saved,
            self._failed,
        )

    def _saved(self, dataset: Dataset) -> None:
        self.accept()
        self._desk.open_dataset(dataset.id)

    def _failed(self, error: Exception) -> None:
        self.setEnabled(True)
        self.problem.setText(explain(error))
