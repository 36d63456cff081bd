"""Chooses what to import, and shows what that would do before anything is written."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from annotators.canvas.parts import row
from annotators.core.report import Report
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.file_fields import SourceFields, add_row, choice, form
from app.desktop.jobs import JobBar, ReportView
from app.desktop.widgets import button
from app.wording import import_summary
from review.datasets.files import ReadRequest, all_formats
from review.datasets.importing import ImportRequest, ImportResult, run_import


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
        self.dataset = QComboBox(editable=True)
        self.dataset.addItems([one.name for one in desk.overview.datasets if not one.archived])
        self.dataset.setCompleter(None)  # type: ignore[arg-type]
        self.dataset.setEditText(desk.dataset.name if desk.dataset and not desk.dataset.archived else "")
        self.clashes = choice(
            ("Leave them, and list them", ""),
            ("Add the new ones under a folder", "into"),
            ("Replace them", "replace"),
        )
        self.clashes.setAccessibleName("Known names with other content")
        self.into = QLineEdit(placeholderText="Folder, such as batch-2")
        self.submit = QCheckBox(
            "Mark the annotated items as done" if desk.alone else "Submit the annotations for review"
        )
        self.preview, self._job = ReportView(), JobBar()
        self.import_button = button("Import", self._finish, role="primary")
        fields = form()
        add_row(fields, "Dataset", self.dataset)
        add_row(fields, "Name clashes", row(self.clashes, self.into))
        add_row(fields, "", self.submit)
        self.lay_out(self.source, fields, self.preview, self._job, buttons=[self.import_button])
        self.resize(680, 580)
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self._look)
        for signal in (
            self.source.changed,
            self.dataset.editTextChanged,
            self.clashes.activated,
            self.into.textChanged,
        ):
            signal.connect(self._follow)
        self._follow()

    def _requests(self) -> tuple[ImportRequest, ReadRequest] | None:
        files, way = self.source.request(), self.clashes.currentData()
        if files is None:
            return None
        name = self.dataset.currentText().strip() or _name_for(files.path)
        into = (self.into.text().strip() or _name_for(files.path)) if way == "into" else ""
        return ImportRequest(name, submit=self.submit.isChecked(), into=into, replace=way == "replace"), files

    def _follow(self) -> None:
        requests = self._requests()
        self.into.setVisible(self.clashes.currentData() == "into")
        self.import_button.setEnabled(requests is not None)
        if field := self.dataset.lineEdit():
            field.setPlaceholderText(_name_for(requests[1].path) if requests else "A new or an existing name")
        self._job.cancel()
        self.preview.present(
            "Looking…" if requests else "Choose a folder or a file to see what would be imported.",
            tone="muted",
        )
        self._pause.start()

    def _look(self) -> None:
        if requests := self._requests():
            request, files, actor = replace(requests[0], preview=True), requests[1], self._desk.actor
            self._job.start(
                lambda report: run_import(actor, request, files, report),
                self._show,
                self.preview.present_failure,
            )

    def _show(self, result: ImportResult, report: Report) -> None:
        title = next(
            (one.title for one in all_formats() if one.key == result.format), "Images without annotations"
        )
        lines = [f"{title}. This would import: {import_summary(result)}"]
        if result.revisions and not self._desk.alone:
            lines.append("You become an author of the annotated items, so others have to validate them.")
        if result.fates["replaced"]:
            lines.append("Replaced items lose their approvals. Their history stays.")
        self.preview.present("\n".join(lines), report.findings)

    def _finish(self) -> None:
        if requests := self._requests():
            self.accept()
            self._start(*requests)


def _name_for(path: Path) -> str:
    return (path.stem if path.suffix.lower() in (".zip", ".json", ".xml") else path.name) or "Images"
