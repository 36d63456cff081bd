"""Writes the items that a model is to predict on."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from annotators.canvas.parts import label
from annotators.core.report import Report
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.file_fields import TargetFields, typed_path
from app.desktop.jobs import JobBar, ReportView
from app.desktop.widgets import button
from app.wording import written_summary
from review.datasets import predicting
from review.datasets.files import formats_of
from review.workflow.datasets import Dataset

_ABOUT = (
    "The sources of the items that hold no human work. Import what your model makes of them as predictions."
)


class UnannotatedDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, dataset: Dataset) -> None:
        super().__init__(parent, "Export for a model")
        self._desk, self._dataset = desk, dataset
        self.target = TargetFields(formats_of(dataset.domain), "coco")
        self.target.allow_split(False)
        self.target.suggest(f"{dataset.name} unannotated")
        self.report, self._job = ReportView(), JobBar()
        go = button("Export", self._export, role="primary")
        self.lay_out(
            label(_ABOUT, wrap=True), self.target, self.report, self._job, buttons=[go], closing="Close"
        )
        self.resize(680, 440)

    def _export(self) -> None:
        out, key, options = typed_path(self.target.out), self.target.key, self.target.options()
        if out is None:
            self.report.present("Say where to put it.", tone="bad")
        elif not self._job.running:
            workspace, dataset = self._desk.workspace, self._dataset

            def write(report: Report) -> Path:
                predicting.export_unannotated(workspace, dataset, out, key, options, report)
                return out

            self._job.start(write, self._show, self.report.present_failure)

    def _show(self, out: Path, report: Report) -> None:
        self.report.present(written_summary(report, out), report.findings)
