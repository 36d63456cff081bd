"""The exports that have a dialog in place of the Export page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath

from PySide6.QtWidgets import QWidget

from annotators.canvas.parts import label
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.file_fields import TargetFields
from app.desktop.jobs import JobBar, ReportView
from app.desktop.path_fields import typed_path
from app.desktop.widgets import button
from app.wording import written_summary
from review.datasets import predicting
from review.datasets.files import formats_of
from review.datasets.one_revision import write_revision
from review.workflow.datasets import Dataset
from review.workflow.items import ItemView


class _WritingOut(Dialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        about: str,
        target: TargetFields,
        write: Callable[[Path, str, WriteOptions, Report], object],
    ) -> None:
        super().__init__(parent, title)
        self.target, self._write = target, write
        target.allow_split(False)
        self.report, self._job = ReportView(), JobBar()
        go = button("Export", self._export, role="primary")
        self.lay_out(
            label(about, "muted", wrap=True), target, self.report, self._job, buttons=[go], closing="Close"
        )
        self.resize(680, 440)

    def _export(self) -> None:
        out = typed_path(self.target.out)
        if out is None:
            self.report.present("Say where to put it.", tone="bad")
        elif not self._job.running:
            self._job.start(
                partial(self._write, out, self.target.key, self.target.options()),
                lambda _, report: self.report.present(written_summary(report, out), report.findings),
                self.report.present_failure,
            )


class UnannotatedDialog(_WritingOut):
    def __init__(self, parent: QWidget, desk: Desk, dataset: Dataset) -> None:
        about = (
            "The sources of the items that hold no human work. "
            "Import what your model makes of them as predictions."
        )
        target = TargetFields(formats_of(dataset.domain), "coco")
        target.suggest(f"{dataset.name} unannotated")
        write = partial(predicting.export_unannotated, desk.workspace, dataset)
        super().__init__(parent, "Export for a model", about, target, write)


class RevisionDialog(_WritingOut):
    def __init__(self, parent: QWidget, desk: Desk, view: ItemView, number: int) -> None:
        about = f"Of {view.item.name}, with the source that it was drawn on. It is marked as unvalidated."
        target = TargetFields(formats_of(view.dataset.domain), "xml")
        target.suggest(f"{PurePosixPath(view.item.name).stem} revision {number}")
        write = partial(write_revision, desk.workspace, view.dataset, view.history, view.item, number)
        super().__init__(parent, f"Export revision {number}", about, target, write)
