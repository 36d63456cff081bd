"""Methods over a series of tests: degradation and scalability, by method and by data."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QTabWidget

from annotators.canvas.parts import ElidedLabel, column, frame, label, row
from annotators.core.charts import Chart
from annotators.core.errors import InputError
from annotators.core.report import Finding, Report, counted
from app.desktop.benchmarks.charts import ChartGrid
from app.desktop.benchmarks.items import ShowItem
from app.desktop.benchmarks.sheet_view import SheetView
from app.desktop.benchmarks.tab import Runner, ScoringTab
from app.desktop.desk import Desk
from app.desktop.forms import choice
from app.desktop.jobs import ReportView
from app.desktop.path_fields import typed_path
from app.desktop.settings import Settings
from app.desktop.widgets import button
from review.benchmark import series, series_reports, truths
from review.benchmark.comparing import Results
from review.benchmark.intervals import Bootstrap
from review.benchmark.series import Series
from review.benchmark.series_charts import Shown, by_data, by_method
from review.benchmark.series_scoring import SeriesScores, compare_on, score_series
from review.benchmark.sheets import Sheet

_FOLDER: Final = "folder"
_LAST_FOLDER: Final = "series"
_SHOWN: Final[tuple[Shown, ...]] = ("index", "figure")
_INVITATION: Final = (
    "Chart systems over tests that get harder and harder: a generated suite, or a dataset that has "
    "degraded copies."
)
_NEXT: Final = "Run a recogniser on them, or add a method's results: a folder with a result for each test."


class _Scored(NamedTuple):
    """It is made off the window's thread."""

    scores: SeriesScores
    # By method and by data.
    charts: Mapping[Shown, tuple[list[Chart], list[Chart]]]
    sheets: Sequence[Sheet]
    findings: Sequence[Finding]

    def write(self, out: Path, report: Report) -> list[str]:
        return series_reports.write_series(self.scores, self.findings, out)


def _score(
    load: Callable[[], Series], results: list[Results], bootstrap: Bootstrap, report: Report
) -> _Scored:
    scores = score_series(load(), results, bootstrap, report)
    charts = {shown: (by_method(scores, shown), by_data(scores, shown)) for shown in _SHOWN}
    return _Scored(scores, charts, series_reports.sheets(scores), report.findings)


class SeriesTab(ScoringTab):
    shows_gaps = True

    def __init__(self, desk: Desk, settings: Settings, show_item: ShowItem) -> None:
        super().__init__(desk, settings, show_item, "Methods")
        self.scored: _Scored | None = None
        self._followed: tuple[int, str] | None = None
        self.source = choice(
            ("A folder of generated tests", _FOLDER), ("The dataset and its copies", "dataset")
        )
        self.shown, self.table_choice, self.table = choice(), choice(), SheetView("The chosen table")
        self.by_method, self.by_data, self.notes = ChartGrid("By method"), ChartGrid("By data"), ReportView()
        named = {self.source: "Series", self.path: "The series' folder", self.shown: "What the charts show"}
        for widget, name in (named | {self.table_choice: "Table"}).items():
            widget.setAccessibleName(name)
        self.path.setPlaceholderText("The folder")
        self.path.setText("".join(settings.scoring.get(_LAST_FOLDER, [])[:1]))
        self.shown.setMinimumContentsLength(16)
        self.table_choice.setMinimumWidth(280)
        self.examine_button = button(
            "Examine this test", self._examine, about="Its items, errors and confusions"
        )
        self.back_button = button("Back to the series", self._show_series, icon="arrow-left")
        self.tabs = QTabWidget()
        choosing = row(self.table_choice, ElidedLabel(), self.examine_button)
        choosing.setStretch(1, 1)
        tabs = (self.by_method,), (self.by_data,), (choosing, self.table), (self.notes,)
        for title, parts in zip(("By method", "By data", "Tables", "Notes"), tabs, strict=True):
            self.tabs.addTab(frame(column(*parts, margins=(0, 10, 0, 0))), title)
        self.tabs.setCornerWidget(self.shown)
        self.views.addWidget(self.tabs)
        folder = button("", self._ask_folder, icon="folder-outline", about="Choose the series' folder")
        self._folder = frame(row(self.path, folder, spacing=4))
        self.lay_out(label("Series", "section"), self.source, self._folder, head=[self.back_button])
        self.back_button.hide()
        self.source.activated.connect(self._follow)
        self.path.editingFinished.connect(self._follow)
        self.shown.activated.connect(self._show_charts)
        self.table_choice.activated.connect(self._show_table)
        self.table.selectionModel().currentChanged.connect(self._enable)
        self.table.activated.connect(self._examine)
        self.tabs.currentChanged.connect(lambda at: self.shown.setEnabled(at < 2))
        self.views.currentChanged.connect(
            lambda: self.back_button.setVisible(self.views.currentWidget() is self.comparison)
        )
        desk.moved.connect(self._follow)

    @property
    def key(self) -> str:
        place = self.desk.place
        return f"series {typed_path(self.path) if self._in_folder else f'{place.path}#{place.dataset_id}'}"

    @property
    def _in_folder(self) -> bool:
        return bool(self.source.currentData() == _FOLDER)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def open_folder(self, folder: str) -> None:
        self.source.setCurrentIndex(0)
        self.path.setText(folder)
        self._follow()

    def start_scoring(self) -> None:
        self.scored = None
        if self._in_folder and not typed_path(self.path):
            sources = [("Generate a suite…", self._generate), ("Choose a folder…", self._ask_folder)]
            self.invite("chart-line", "How does it degrade?", _INVITATION, sources)
        elif not self.results:
            offers = [("Run a recogniser…", self.ask_run), ("Add results…", self.systems.ask_folder)]
            load = self._source()[1]
            self.work(lambda _: load(), lambda found: self.invite("chart-line", _about(found), _NEXT, offers))
        else:
            self.work(partial(_score, self._source()[1], self.results, self.bootstrap), self._adopt)

    def runner(self) -> tuple[str, Runner]:
        title, load = self._source()
        return title, lambda recogniser, out, report: [
            *series.run_series(load(), recogniser, out, report).values()
        ]

    def _source(self) -> tuple[str, Callable[[], Series]]:
        desk, path = self.desk, typed_path(self.path)
        if self._in_folder and path:
            return path.name, partial(series.in_folder, path, *self.chosen)
        if self._in_folder or not desk.dataset:
            raise InputError("Choose the series' folder." if self._in_folder else "There is no dataset yet.")
        load = partial(series.of_dataset, desk.workspace, desk.dataset.id, *self.chosen, desk.place.member_id)
        return f"{desk.dataset.name} and its copies", load

    def _ask_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Choose the series' folder", self.path.text()):
            self.open_folder(chosen)

    def _generate(self) -> None:
        from app.desktop.generator.dialog import GeneratorDialog

        dialog = GeneratorDialog(self, self.desk)
        dialog.propose_suite()
        dialog.series_wanted.connect(self.open_folder)
        dialog.open()

    def _follow(self) -> None:
        followed, dataset, path = (
            (self.desk.place.member_id, self.key),
            self.desk.dataset,
            typed_path(self.path),
        )
        if followed == self._followed or not self.isVisible():
            return
        self._followed, wanted = followed, self.recall()
        self._folder.setVisible(self._in_folder)
        if self._in_folder or not dataset:
            self._settings.scoring[_LAST_FOLDER] = [self.path.text()]
            self.offer_protocols(None, wanted or (series.protocol_of(path) if path else "") or "grec")
        else:
            self.offer_protocols(
                dataset.domain, wanted or truths.usual_protocol(dataset.domain, dataset.labels)
            )
        self.score()

    def _adopt(self, scored: _Scored) -> None:
        self.scored = scored
        titles = {self.shown: ["Degradation index", scored.scores.measure.title]}
        for box, listed in (titles | {self.table_choice: [sheet.title for sheet in scored.sheets]}).items():
            before = box.currentIndex()
            box.clear()
            box.addItems(listed)
            box.setCurrentIndex(before if 0 <= before < len(listed) else 0)
        self.notes.present("\n\n".join(series_reports.notes(scored.scores)), scored.findings)
        self.tabs.setTabText(3, f"Notes ({len(scored.findings):,})" if scored.findings else "Notes")
        self._show_charts()
        self._show_table()
        self._show_series()
        self.count_problems(scored.findings)

    def _show_series(self) -> None:
        if scored := self.scored:
            self.drop_work()
            self.comparison.forget()
            self.present(
                self.tabs, series_reports.headline(scored.scores), scored.scores.series.name, scored.write
            )

    def _show_charts(self) -> None:
        if self.scored:
            charts = self.scored.charts[_SHOWN[self.shown.currentIndex()]]
            for at, grid in enumerate((self.by_method, self.by_data)):
                grid.present(charts[at])
                # A single test has nothing to be charted against.
                self.tabs.setTabVisible(at, bool(charts[at]))

    def _show_table(self) -> None:
        if self.scored:
            self.table.present(self.scored.sheets[self.table_choice.currentIndex()])
            self.table.select(0)
            self._enable()

    @property
    def _test(self) -> series.Test | None:
        at, sheet = self.table.current_row, self.table.sheet
        if at is None or not self.scored or sheet.key == "scalability":
            return None
        scores, name = self.scored.scores, sheet.rows[at][0]
        was_run = any(name in own for own in scores.outcomes.values())
        return next(test for test in scores.series.tests if test.name == name) if was_run else None

    def _enable(self) -> None:
        self.examine_button.setEnabled(self._test is not None)

    def _examine(self) -> None:
        if self.scored and (test := self._test):
            self.compare(partial(compare_on, self.scored.scores, test, self.results), aside=True)


def _about(found: Series) -> str:
    return f"{found.name} has {counted(len(found.tests), 'test')}"
