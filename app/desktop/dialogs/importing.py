"""Chooses what to import, and shows what that would do before anything is written."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QTabWidget,
    QWidget,
)

from annotators.canvas.parts import column, frame, row
from annotators.core.report import Report
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.dialogs.import_tables import FileTable, MappingRow, MappingTable
from app.desktop.field_words import without_flags
from app.desktop.file_fields import SourceFields
from app.desktop.forms import add_row, choice, form
from app.desktop.jobs import JobBar, ReportView
from app.desktop.path_fields import typed_path
from app.desktop.widgets import button
from app.wording import counted, import_summary, judging_summary
from review.datasets.files import ReadRequest, all_formats
from review.datasets.import_request import SKIPPED
from review.datasets.importing import ImportRequest, ImportResult, run_import
from storage.records import folded

_LABELS = "What each label of the files becomes. Type a name to make a new label."
_AUTHORS = (
    "Say which member each author is. They stay authors, and cannot judge these items. "
    "A member of the same name always counts as well."
)


class ImportDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        path: Path | None,
        start: Callable[[ImportRequest, ReadRequest], object],
    ) -> None:
        super().__init__(parent, "Import")
        self._desk, self._start = desk, start
        self.source = SourceFields(path)
        self._make_fields()
        self.preview, self._job, self.tabs = ReportView(), JobBar(), QTabWidget()
        self.files = FileTable()
        self.labels = MappingTable(_LABELS, "(leave out)", editable=True)
        self.authors = MappingTable(_AUTHORS, "(no member)", editable=False)
        for table in (frame(column(self.files, self.files.detail, spacing=4)), self.labels, self.authors):
            self.tabs.addTab(table, "")
        self.import_button = button("Import", self._finish, role="primary")
        left = frame(column(self.source, self._form, None))
        left.setFixedWidth(500)
        right = column(self.preview, self.tabs, self._job)
        right.setStretchFactor(self.preview, 2)
        right.setStretchFactor(self.tabs, 3)
        self.lay_out(row(left, right, spacing=20), buttons=[self.import_button])
        self.resize(1240, 640)
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self._look)
        # What was mapped for other files, or for another dataset, does not hold for these.
        self.source.path.textChanged.connect(self.authors.forget)
        self.source.path.textChanged.connect(self.labels.forget)
        self.dataset.editTextChanged.connect(self.labels.forget)
        for signal in (
            *(self.source.changed, self.dataset.editTextChanged, self.contents.activated),
            *(self.clashes.activated, self.into.textChanged, self.scale.toggled, self.turn.activated),
            *(self.model.textChanged, self.confidence.textChanged, self.ids.textChanged),
            *(self.labels.changed, self.authors.changed),
        ):
            signal.connect(self._follow)
        self._list(ImportResult())
        self._follow()

    def _make_fields(self) -> None:
        desk = self._desk
        self.dataset = QComboBox(editable=True)
        self.dataset.addItems([one.name for one in desk.overview.datasets if not one.archived])
        self.dataset.setCompleter(None)  # type: ignore[arg-type]
        self.dataset.setEditText(desk.dataset.name if desk.dataset and not desk.dataset.archived else "")
        self.contents = choice(("Sources and people’s annotations", False), ("A model’s predictions", True))
        self.clashes = choice(
            ("Leave them, and list them", ""),
            ("Add the new ones under a folder", "into"),
            ("Replace them", "replace"),
        )
        self.into = QLineEdit()
        self.scale = QCheckBox("Scale to the new image")
        self.turn = choice(
            ("Not turned", 0), ("Turn right by 90°", 90), ("Turn by 180°", 180), ("Turn left by 90°", 270)
        )
        self.turn.setAccessibleName("How the elements are turned")
        self.model, self.ids = (
            QLineEdit(),
            QLineEdit(placeholderText="For a result list; by default beside it"),
        )
        self.ids.setAccessibleName("The COCO file that the model was run on")
        self.confidence = QLineEdit(placeholderText="Keep all, or only from a number such as 0.4")
        self.submit = QCheckBox(
            "Mark the annotated items as done" if desk.alone else "Submit the annotations for review"
        )
        self._carrying = row(self.scale, self.turn)
        self._ids_row = row(self.ids, button("Choose…", self._ask_ids))
        self._form = form()
        for title, field in (
            *(("Dataset", self.dataset), ("Contents", self.contents), ("Name clashes", self.clashes)),
            *(("Model", self.model), ("Confidence", self.confidence), ("COCO ids", self._ids_row)),
            *(("Folder", self.into), ("Elements", self._carrying), ("", self.submit)),
        ):
            add_row(self._form, title, field)

    def _requests(self) -> tuple[ImportRequest, ReadRequest] | None:
        files, way = self.source.request(), self.clashes.currentData()
        if files is None:
            return None
        request = ImportRequest(
            self.dataset.currentText().strip() or _name_for(files.path),
            labels=dict(self.labels.mapping),
            authors=dict(self.authors.mapping),
        )
        if self.contents.currentData():
            model, least = self.model.text().strip() or _name_for(files.path), _number(self.confidence.text())
            files = replace(files, options=replace(files.options, coco_ids=typed_path(self.ids)))
            return replace(request, model=model, min_confidence=least, into=self.into.text().strip()), files
        if way == "into":
            request = replace(request, into=self.into.text().strip() or _name_for(files.path))
        elif way == "replace":
            request = replace(
                request, replace=True, scale=self.scale.isChecked(), turn_degrees=self.turn.currentData()
            )
        return replace(request, submit=self.submit.isChecked()), files

    def _follow(self) -> None:
        requests, predicted, way = self._requests(), self.contents.currentData(), self.clashes.currentData()
        for field, shown in (
            *((self.clashes, not predicted), (self.submit, not predicted), (self.model, predicted)),
            (self.into, predicted or way == "into"),
        ):
            self._form.setRowVisible(field, shown)
        self._form.setRowVisible(self._carrying, not predicted and way == "replace")
        self._form.setRowVisible(self.confidence, predicted)
        self._form.setRowVisible(self._ids_row, predicted)
        folder = _name_for(requests[1].path) if requests else "Such as batch-2"
        self.into.setPlaceholderText("Of the items, if names recur" if predicted else folder)
        self.import_button.setEnabled(requests is not None)
        self.model.setPlaceholderText(_name_for(requests[1].path) if requests else "Its name and version")
        if typed := self.dataset.lineEdit():
            typed.setPlaceholderText(_name_for(requests[1].path) if requests else "A new or an existing name")
        self._job.cancel()
        self.files.present(())
        self.preview.present(
            "Looking…" if requests else "Choose a folder or a file to see what would be imported.",
            tone="muted",
        )
        self._pause.start()

    def _look(self) -> None:
        if requests := self._requests():
            request, files, actor = replace(requests[0], preview=True), requests[1], self._desk.actor
            self._job.start(lambda report: run_import(actor, request, files, report), self._show, self._fail)

    def _fail(self, error: Exception, report: Report) -> None:
        # A look that was cancelled for a newer one has nothing to say.
        if not self._pause.isActive():
            self.preview.present_failure(error, report)

    def _show(self, result: ImportResult, report: Report) -> None:
        if self._pause.isActive():
            return
        if result.model and not self.contents.currentData():
            # The files turned out to be a list of results.
            self.contents.setCurrentIndex(1)
            self._follow()
            return
        title = next(
            (one.title for one in all_formats() if one.key == result.format), "Images without annotations"
        )
        lines = [f"{title}. This would import: {import_summary(result)}"]
        if not self._desk.alone:
            lines.append(judging_summary(result))
        if result.fates["replaced"]:
            lines.append("Replaced items lose their approvals. History and releases keep what they had.")
        # The table of files lists these.
        listed = (one for one in report.findings if not one.message.startswith(SKIPPED))
        findings = [replace(one, message=without_flags(one.message)) for one in listed]
        self.preview.present("\n".join(filter(None, lines)), findings)
        self._list(result)

    def _list(self, result: ImportResult) -> None:
        name, desk = folded(self.dataset.currentText().strip()), self._desk
        dataset = next((one for one in desk.overview.datasets if folded(one.name) == name), None)
        kinds = dataset.rules.element_types if dataset else ()
        offered = [one.name for one in dataset.labels.offered] if dataset else []
        offered += [own for kind in kinds for own in kind.own_labels or ()]
        self.files.present(result.files)
        self.labels.present(
            [
                MappingRow(old, counted(one.elements, "element"), one.becomes)
                for old, one in result.labels.items()
            ],
            list(dict.fromkeys(offered)),
        )
        is_first = bool(result.authors) and not self.authors.boxes
        self.authors.present(
            [
                MappingRow(author, counted(one.items, "item"), next(iter(one.members), ""))
                for author, one in result.authors.items()
            ],
            [one.name for one in desk.overview.members],
        )
        for at, (title, size) in enumerate(
            (("Files", len(result.files)), ("Labels", len(result.labels)), ("Authors", len(result.authors)))
        ):
            self.tabs.setTabText(at, f"{title} ({size:,})" if size else title)
            self.tabs.setTabVisible(at, at == 0 or bool(size))
        if is_first and not desk.alone and not all(one.members for one in result.authors.values()):
            self.tabs.setCurrentWidget(self.authors)

    def _ask_ids(self) -> None:
        chosen = QFileDialog.getOpenFileName(self, "Choose the COCO file that the model was run on")[0]
        self.ids.setText(chosen or self.ids.text())

    def _finish(self) -> None:
        if requests := self._requests():
            self.accept()
            self._start(*requests)


def _number(typed: str) -> float | None:
    """NaN, which the import refuses in words, if it is none."""
    try:
        return float(typed.replace(",", ".")) if typed.strip() else None
    except ValueError:
        return math.nan


def _name_for(path: Path) -> str:
    return (path.stem if path.suffix.lower() in (".zip", ".json", ".xml") else path.name) or "Images"
