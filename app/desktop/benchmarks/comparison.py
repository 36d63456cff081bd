"""All that there is to see of systems' results against one truth."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QTabWidget

from annotators.canvas.parts import column, frame
from annotators.core.report import Finding, Progress, Report
from app.desktop.benchmarks.charts import ChartGrid
from app.desktop.benchmarks.confusions import Confused, ConfusionsView, confused_in
from app.desktop.benchmarks.items import ItemsView, ShowItem
from app.desktop.benchmarks.sheet_view import SheetView
from app.desktop.desk import Desk
from app.desktop.dialogs.scoring_views import SummaryView
from app.desktop.jobs import ReportView
from review.benchmark import comparison_reports as reports
from review.benchmark.comparing import Analysis, Comparison, analyse
from review.benchmark.intervals import Bootstrap

_HIGHEST_RANKING = 290


class Prepared(NamedTuple):
    """It is made off the window's thread."""

    analysis: Analysis
    confused: dict[str, list[Confused]]
    findings: Sequence[Finding]

    def write(self, out: Path, report: Report) -> list[str]:
        return reports.write_comparison(self.analysis, self.findings, out, report.progress)


def prepare(
    comparison: Comparison, bootstrap: Bootstrap, findings: Sequence[Finding], progress: Progress
) -> Prepared:
    analysis = analyse(comparison, bootstrap, progress)
    return Prepared(analysis, confused_in(analysis), findings)


class ComparisonView(QTabWidget):
    def __init__(self, desk: Desk, show_item: ShowItem) -> None:
        super().__init__()
        self.shown: Prepared | None = None
        self.ranking, self.details = SheetView("Ranking"), SummaryView()
        self.items, self.confusions = ItemsView(desk, show_item), ConfusionsView()
        self.curves, self.notes = ChartGrid("Curves"), ReportView()
        tabs = {
            "Summary": frame(column(self.ranking, self.details, margins=(0, 10, 0, 0))),
            "Items": self.items,
            "Curves": frame(column(self.curves, margins=(0, 10, 0, 0))),
            "Confusions": self.confusions,
            "Notes": frame(column(self.notes, margins=(0, 10, 0, 0))),
        }
        for title, tab in tabs.items():
            self.addTab(tab, title)
        self.ranking.selectionModel().currentChanged.connect(self._show_details)

    def present(self, prepared: Prepared) -> None:
        """The same comparison may come again with its intervals, and then the items stay as they are."""
        analysis, before, self.shown = prepared.analysis, self.shown, prepared
        if not before or before.analysis.comparison is not analysis.comparison:
            self.items.present(analysis.comparison)
        chosen = self.ranking.current_row if before else None
        self.ranking.present(reports.summary_sheet(analysis))
        self.ranking.setFixedHeight(min(self.ranking.full_height, _HIGHEST_RANKING))
        self.ranking.select(min(chosen or 0, len(analysis.ranking) - 1))
        self.curves.present(analysis.charts)
        self.confusions.present(prepared.confused)
        self.notes.present("\n\n".join(reports.notes(analysis)[:3]), prepared.findings)
        self.setTabText(1, f"Items ({len(analysis.comparison.standings):,})")
        self.setTabVisible(2, bool(analysis.charts))
        self.setTabVisible(3, any(prepared.confused.values()))
        self.setTabText(4, f"Notes ({len(prepared.findings):,})" if prepared.findings else "Notes")

    def forget(self) -> None:
        self.shown = None
        self.items.present(None)

    def _show_details(self) -> None:
        if self.shown and (at := self.ranking.current_row) is not None:
            system = self.shown.analysis.ranking[at].system
            self.details.present(system.scores, system.name)
