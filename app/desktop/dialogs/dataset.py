"""Creates a dataset, or changes its labels, guideline and quorum."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit, QPlainTextEdit, QSpinBox, QTabWidget, QWidget
from shiboken6 import isValid

from annotators.canvas.parts import ElidedLabel, column, frame, label, row
from annotators.core.domain import Domain
from annotators.core.errors import InputError
from annotators.core.labels import Label, LabelSet
from annotators.core.report import Progress, Report
from annotators.domains import all_domains
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.dialogs.blind_shares import BlindShares
from app.desktop.dialogs.guideline_editor import GuidelineEditor
from app.desktop.dialogs.label_editor import LabelEditor
from app.desktop.forms import add_row, choice, form
from app.desktop.widgets import button
from app.wording import counted
from review.datasets import label_files
from review.workflow import datasets
from review.workflow.datasets import Dataset

T = TypeVar("T")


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
        self.writing = GuidelineEditor(desk, dataset)
        self.guideline = self.writing.text
        self.labels = LabelEditor(dataset.labels if dataset else LabelSet())
        self.language = QLineEdit(self.labels.language, placeholderText="Of the text, such as hi, ta or ur")
        fields = form()
        if dataset is None:
            add_row(fields, "Name", self.name)
            add_row(fields, "Domain", self.domain)
        note = label("validators must approve. A change holds for what is submitted after it.", "muted")
        add_row(fields, "Quorum", row(self.quorum, note, None))
        self.shares = BlindShares(desk, dataset)
        if desk.holds("admin"):
            self.shares.add_to(fields)
        add_row(fields, "Licence", self.licence)
        add_row(fields, "Language", self.language)
        self.tabs = QTabWidget()
        rules = column(fields, self.writing, margins=(0, 12, 0, 0))
        rules.setStretchFactor(self.writing, 1)
        self.tabs.addTab(frame(rules), "Guideline and quorum")
        self._from_list = button(
            "Replace from a list…", self._ask_list, about="A text file with a label on each line"
        )
        self._from_models = button(
            "Add from a folder of models…", self._ask_models, about="An image, SVG or VEC file for each label"
        )
        self.unread = QPlainTextEdit(readOnly=True)
        self.unread.hide()
        self.unread.setAccessibleName("Findings")
        self.unread.setFixedHeight(64)
        self._progress = Progress()
        self.finished.connect(lambda: self._progress.cancel())
        self.labels.picture_wanted.connect(self._ask_picture)
        self._grammar = button("", self._ask_grammar)
        self._news = ElidedLabel()
        files = row(self._from_list, self._from_models, self._grammar, self._news)
        files.setStretchFactor(self._news, 1)
        self.tabs.addTab(frame(column(self.labels, files, self.unread)), "Labels")
        self.tabs.setCurrentIndex(int(labels_first))
        self.save = button("Save" if dataset else "Create", self._save, role="primary")
        self.lay_out(self.tabs, buttons=[self.save])
        self.resize(940, 660)
        self.writing.problem.connect(self.problem.setText)
        self.writing.busy.connect(self.save.setDisabled)
        self._domain_before = self._domain
        self.domain.currentIndexChanged.connect(self._follow_domain)
        self._follow_grammar()
        if dataset is None:
            self.name.setFocus()
        if dataset and not desk.holds("admin"):
            for part in (self.save, self.quorum, self.licence, self.language, self._from_list, self._grammar):
                part.setEnabled(False)
            self._from_models.setEnabled(False)
            self.writing.make_read_only()
            self.labels.make_read_only()
            self.problem.setText("Only an admin can change these.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A slip onto Escape must not cost an hour of writing."""
        if event.key() == Qt.Key.Key_Escape and self.guideline.document().isModified():
            self.problem.setText("The guideline is not saved. Cancel discards the changes.")
        else:
            super().keyPressEvent(event)

    @property
    def _domain(self) -> Domain:
        return self._dataset.rules if self._dataset else all_domains()[self.domain.currentData()]

    def _follow_domain(self) -> None:
        """What the member has changed stays."""
        before, self._domain_before = self._domain_before, self._domain
        if self.labels.labels().labels == before.labels.labels:
            self.labels.start_from(self._domain.labels)
        if self.guideline.toPlainText() == before.guideline:
            self.guideline.setPlainText(self._domain.guideline)
        self.labels.grammar = ""
        self._follow_grammar()

    def _follow_grammar(self) -> None:
        self._grammar.setVisible(self._domain.check_grammar is not None)
        self._grammar.setText("Remove the grammar" if self.labels.grammar else "Load a grammar…")

    def _ask_list(self) -> None:
        def take(names: list[str]) -> None:
            self.labels.replace_with(names)
            self._news.setText(f"{counted(len(names), 'label')} will be offered.")

        self._read("A list of labels", label_files.read_label_list, take)

    def _ask_models(self) -> None:
        report = Report(self._progress)

        def take(models: list[Label]) -> None:
            new = self.labels.add_models(models)
            self._news.setText(f"{counted(len(models), 'model')}, {counted(new, 'new label')}.")
            self.unread.setPlainText("\n".join(map(str, report.findings)))
            self.unread.setVisible(bool(report.findings))

        if chosen := QFileDialog.getExistingDirectory(self, "A folder of models"):
            self._news.setText("Reading the models…")
            self._load(partial(label_files.read_models, Path(chosen), report), take)

    def _ask_picture(self) -> None:
        read = partial(label_files.read_models, report=Report(self._progress))
        self._read("An image, SVG or VEC file", read, lambda models: self.labels.set_model(models[0]))

    def _ask_grammar(self) -> None:
        def take(text: str) -> None:
            self.labels.grammar = text
            self._news.setText("Expressions outside the grammar will get a warning." if text else "")
            self._follow_grammar()

        if self.labels.grammar:
            take("")
        else:
            self._read(
                "A grammar in CROHME’s XML form", partial(label_files.read_grammar, domain=self._domain), take
            )

    def _read(self, title: str, read: Callable[[Path], T], take: Callable[[T], None]) -> None:
        if chosen := QFileDialog.getOpenFileName(self, title)[0]:
            self._load(partial(read, Path(chosen)), take)

    def _load(self, read: Callable[[], T], take: Callable[[T], None]) -> None:
        """Cancel stays in reach, and stops the reading."""

        def end(then: Callable[[Any], None], outcome: object) -> None:
            if isValid(self) and self.isVisible():
                self.tabs.setEnabled(True)
                self.save.setEnabled(True)
                self.problem.clear()
                self._news.clear()
                then(outcome)

        self.tabs.setEnabled(False)
        self.save.setEnabled(False)
        self._desk.checker.run(read, partial(end, take), partial(end, self.fail))

    def _save(self) -> None:
        try:
            if self.language.text() != self.labels.language:
                self.labels.language = datasets.language_tag(self.language.text())
        except InputError as error:
            self.fail(error)
            return
        desk, labels, quorum = self._desk, self.labels.labels(), self.quorum.value()
        guideline, licence = self.guideline.toPlainText(), self.licence.text()
        if self._dataset:
            task = partial(datasets.revise, desk.actor, self._dataset)
        else:
            task = partial(datasets.create, desk.actor, self.name.text(), self.domain.currentData())
        task = partial(task, pictures=dict(self.writing.pictures))
        self.setEnabled(False)
        desk.change(
            self.shares.after(
                partial(task, labels=labels, guideline=guideline, quorum=quorum, licence=licence)
            ),
            self._saved,
            self.fail,
        )

    def _saved(self, dataset: Dataset) -> None:
        self.accept()
        self._desk.open_dataset(dataset.id)
