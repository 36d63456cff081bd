"""Scores results against ground truth, without a workspace."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QTabWidget, QWidget

from annotators.canvas.parts import set_tone
from annotators.core.errors import InputError
from annotators.core.report import Finding, Report
from app.desktop.dialogs.base import Dialog
from app.desktop.dialogs.scoring_curves import CurveView
from app.desktop.dialogs.scoring_fields import ScoreFields
from app.desktop.dialogs.scoring_views import ItemTable, SummaryView
from app.desktop.jobs import JobBar, ReportView
from app.desktop.path_fields import documents_folder
from app.desktop.widgets import button
from app.wording import counted
from review.benchmark import reports
from review.benchmark.scoring import Scores, score
from review.home import unused_path


class ScoreDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Score results")
        self.fields, self._job = ScoreFields(), JobBar()
        self.summary, self.items, self.report = SummaryView(), ItemTable(), ReportView()
        self.tabs = QTabWidget()
        for view, title in ((self.summary, "Summary"), (self.items, "Items"), (self.report, "Notes")):
            self.tabs.addTab(view, title)
        self.curves = CurveView()
        self.tabs.addTab(self.curves, "Curves")
        self._scores: Scores | None = None
        self._findings: list[Finding] = []
        self._save = button(
            "Save the report…", self._ask_folder, about="As JSON, text, CSV and SVG, in a new folder"
        )
        buttons = [self._save, button("Score", self._score, role="primary")]
        self.lay_out(self.fields, self.tabs, self._job, buttons=buttons, closing="Close")
        self.resize(880, 690)
        self._clear()
        self.fields.changed.connect(self._outdate)

    def _clear(self) -> None:
        self._scores = None
        self._say("")
        self._save.setEnabled(False)
        self.summary.invite("Choose the truth and the results, then press “Score”.")
        self.tabs.setCurrentWidget(self.summary)
        for at, title in ((1, "Items"), (2, "Notes")):
            self.tabs.setTabText(at, title)
            self.tabs.setTabEnabled(at, False)
        self.tabs.setTabVisible(self.tabs.indexOf(self.curves), False)

    def _outdate(self) -> None:
        """Figures must never stand under settings that did not give them."""
        self._job.cancel()
        self._clear()

    def _say(self, text: str, tone: str = "bad") -> None:
        set_tone(self.problem, tone)
        self.problem.setText(text)

    def _score(self) -> None:
        self._clear()
        try:
            request = self.fields.request()
        except InputError as error:
            self._say(error.message)
            return
        revision = self.fields.revision

        def done(scores: Scores, report: Report) -> None:
            if self.fields.revision == revision:
                self._show(scores, report)

        def failed(error: Exception, report: Report) -> None:
            if self.fields.revision == revision:
                self._fail(error, report)

        self._job.start(lambda report: score(request, report), done, failed)

    def _show(self, scores: Scores, report: Report) -> None:
        self._scores, self._findings = scores, report.findings
        self.summary.present(scores)
        self.items.present(scores)
        self.report.present(reports.headline(scores), self._findings)
        for at, title, count in ((1, "Items", len(scores.items)), (2, "Notes", len(self._findings))):
            self.tabs.setTabText(at, f"{title} ({count:,})")
            self.tabs.setTabEnabled(at, count > 0)
        self.curves.present(list(scores.metric.charts(scores.summary).values()))
        self.tabs.setTabVisible(self.tabs.indexOf(self.curves), bool(self.curves.charts))
        self._save.setEnabled(True)
        if errors := sum(finding.severity == "error" for finding in self._findings):
            self._say(f"{counted(errors, 'problem')} with the files: see “Notes”. The rest was scored.")
        elif len(scores.missing) == len(scores.items):
            self._say("No item has a result: see “Notes”.")

    def _fail(self, error: Exception, report: Report) -> None:
        self.report.present_failure(error, report)
        self.tabs.setTabEnabled(2, True)
        self.tabs.setCurrentWidget(self.report)

    def _ask_folder(self) -> None:
        folder = QFileDialog.getExistingDirectory(self, "Choose where to put it", str(documents_folder()))
        scores, findings = self._scores, self._findings
        if folder and scores:
            out = unused_path(Path(folder), f"{scores.metric.key} scores", "")
            self._job.start(
                lambda _: reports.write_scores(scores, findings, out),
                lambda files, _: self._say(f"Wrote {counted(len(files), 'file')} to {out}.", "good"),
                self._fail,
            )
