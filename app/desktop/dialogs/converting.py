"""Checks annotation files, or writes them in another format, without a workspace."""

from PySide6.QtWidgets import QWidget

from annotators.canvas.parts import rule
from annotators.core.report import Report
from app.desktop.dialogs.base import Dialog
from app.desktop.file_fields import SourceFields, TargetFields
from app.desktop.jobs import JobBar, ReportView
from app.desktop.path_fields import typed_path
from app.desktop.widgets import button
from app.wording import counted, written_summary
from review.datasets import files


class ConvertDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Check or convert files")
        self.source, self.target = SourceFields(), TargetFields(files.all_formats(), "coco", "Convert to")
        self.report, self._job = ReportView(), JobBar()
        self.report.present(
            "“Check” reads the files and lists what is wrong with them. It writes nothing.", tone="muted"
        )
        buttons = [button("Check", self._check), button("Convert", self._convert, role="primary")]
        self.lay_out(
            self.source, rule(), self.target, self.report, self._job, buttons=buttons, closing="Close"
        )
        self.resize(700, 640)
        self.source.changed.connect(self._suggest)

    def _suggest(self) -> None:
        request = self.source.request()
        self.target.suggest(request.path.stem if request else None)

    def _check(self) -> None:
        def show(found: files.Inspection, _: Report) -> None:
            elements = counted(sum(len(item.elements) for item in found.items), "element")
            self.report.present(
                f"Format {found.format}: {counted(len(found.items), 'item')}, {elements}.", found.findings
            )

        request = self.source.request()
        self.problem.setText("" if request else "Choose the files first.")
        if request:
            self._job.start(lambda report: files.inspect(request, report), show, self.report.present_failure)

    def _convert(self) -> None:
        request, out, key, options = (
            self.source.request(),
            typed_path(self.target.out),
            self.target.key,
            self.target.options(),
        )
        self.problem.setText("" if request and out else "Choose the files, and where to write.")
        if request and out:
            self._job.start(
                lambda report: files.convert(request, out, key, options, report),
                lambda _, report: self.report.present(written_summary(report, out), report.findings),
                self.report.present_failure,
            )
