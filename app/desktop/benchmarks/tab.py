"""What the tabs that score share: the settings at the side, one job at a time, running and exporting."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Final, TypeAlias, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QLineEdit, QSpinBox, QStackedWidget, QWidget

from annotators.canvas.parts import ElidedLabel, Part, column, frame, label, row, set_tone
from annotators.core.errors import Cancelled, InputError
from annotators.core.metrics import Parameters
from annotators.core.report import Finding, Report
from app.desktop.background import explain
from app.desktop.benchmarks.comparison import ComparisonView, Prepared, prepare
from app.desktop.benchmarks.items import ShowItem
from app.desktop.benchmarks.run_dialog import RunDialog
from app.desktop.benchmarks.systems import SystemList
from app.desktop.desk import Desk
from app.desktop.dialogs.scoring_fields import OptionFields
from app.desktop.forms import choice
from app.desktop.jobs import JobBar, ReportView
from app.desktop.path_fields import documents_folder
from app.desktop.settings import Settings
from app.desktop.widgets import EmptyState, Offer, button, refill, scrolling
from app.wording import counted
from review.benchmark import running
from review.benchmark.comparing import Comparison, Results
from review.benchmark.comparison_reports import headline
from review.benchmark.intervals import MAX_RESAMPLES, RESAMPLES, Bootstrap
from review.benchmark.protocols import Protocol, all_protocols
from review.benchmark.running import Recogniser
from review.benchmark.runs import Run
from review.datasets.files import formats_of
from review.home import unused_path

T = TypeVar("T")
Writer: TypeAlias = Callable[[Path, Report], list[str]]
Runner: TypeAlias = Callable[[Recogniser, Path, Report], Sequence[Run]]

_SIDE_PIXELS: Final = 280
_TYPING_MILLISECONDS: Final = 600
_MOST_REMEMBERED: Final = 100
_RUNNING: Final = (
    "You can work on other pages meanwhile. A run that you cancel keeps its results, and can go on."
)


class ScoringTab(QWidget):
    """It scores again by itself whenever a setting changes, so figures never stand under other settings."""

    # Whether what a stopped run has not reached shows as "not run". Elsewhere it would count as wrong.
    shows_gaps = False

    def __init__(self, desk: Desk, settings: Settings, show_item: ShowItem, systems: str) -> None:
        super().__init__()
        self.desk, self._settings = desk, settings
        self.systems = SystemList(systems, self.ask_run)
        self.protocol, self.options, self.format = choice(), OptionFields(1), choice()
        self.resamples = QSpinBox(maximum=MAX_RESAMPLES, singleStep=100, value=RESAMPLES)
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setMinimumWidth(90)
        self.path = QLineEdit()
        # A run may take hours, and goes on whatever else is scored meanwhile.
        self.job, self.run_job, self.export_job = JobBar(), JobBar(), JobBar()
        self.headline, self.message = ElidedLabel(role="heading"), label(wrap=True)
        self.export_button = button(
            "Export report…", self._ask_export, about="One HTML page, and CSV and LaTeX tables"
        )
        self.nothing, self.failure, self.comparison = (
            EmptyState(),
            ReportView(),
            ComparisonView(desk, show_item),
        )
        self.views = QStackedWidget()
        for view in (self.nothing, self.failure, self.comparison):
            self.views.addWidget(view)
        self._writer: tuple[str, Writer] | None = None
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._pause.timeout.connect(self.score)
        # Counts the changes, so that a job can tell whether it still matches the fields.
        self._revision = 0
        self._stopped: tuple[str, Runner, Recogniser, Path, str] | None = None
        self._resume = button("Go on with the run", self._go_on)
        names = {
            self.protocol: "Protocol",
            self.format: "Format of the results",
            self.resamples: "Resamples",
            self.seed: "Seed",
        }
        for widget, name in names.items():
            widget.setAccessibleName(name)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.protocol.activated.connect(self.follow_protocol)
        self.options.changed.connect(self.score_soon)
        self.comparison.items.said.connect(self.say)
        for signal in (self.protocol.activated, self.format.activated, self.systems.changed):
            signal.connect(self.score)
        for box in (self.resamples, self.seed):
            box.valueChanged.connect(self.score_soon)
        desk.closed.connect(self._shut_down)

    def lay_out(self, *source: Part, head: Sequence[Part] = ()) -> None:
        side = column(
            *(
                *source,
                6,
                self.systems,
                self.format,
                6,
                label("Protocol", "section"),
                self.protocol,
                self.options,
            ),
            *(6, label("Intervals: resamples and seed", "section"), row(self.resamples, self.seed), None),
            margins=(16, 12, 12, 12),
            spacing=6,
        )
        panel = frame(column(scrolling(side)), "side")
        panel.setFixedWidth(_SIDE_PIXELS)
        self._again = button("Score again", self.score, about="Read the truth and the results again")
        top = row(*head, self.headline, self._resume, self._again, self.export_button)
        top.setStretchFactor(self.headline, 1)
        self.job.make_compact()
        foot = row(self.message, self.job)
        foot.setStretchFactor(self.message, 1)
        self.message.setMinimumHeight(self.fontMetrics().height())
        main = column(
            top, self.run_job, self.export_job, self.views, foot, margins=(16, 10, 16, 6), spacing=6
        )
        main.setStretchFactor(self.views, 1)
        self.setLayout(row(panel, main, spacing=0))
        self._resume.hide()

    def start_scoring(self) -> None:
        """Starts the job for the fields as they are, or says what is lacking. May raise InputError."""
        raise NotImplementedError

    def runner(self) -> tuple[str, Runner]:
        """What a recogniser would run on, and how. Raises InputError if that is nothing."""
        raise NotImplementedError

    @property
    def key(self) -> str:
        """Under which the systems are remembered."""
        raise NotImplementedError

    @property
    def chosen(self) -> tuple[Protocol, Parameters]:
        return all_protocols()[self.protocol.currentData()], self.options.parameters()

    @property
    def results(self) -> list[Results]:
        key, confidences = self.format.currentData()
        return [Results(one.name, one.path, key, confidences) for one in self.systems.results]

    @property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.resamples.value(), self.seed.value())

    def offer_protocols(self, domain: str | None, wanted: str = "") -> None:
        """Those of a domain, or all."""
        fitting = (
            (one.metric.title, key) for key, one in all_protocols().items() if domain in (None, one.domain)
        )
        refill(self.protocol, fitting, wanted or self.protocol.currentData())
        self.follow_protocol()

    def follow_protocol(self) -> None:
        domain, metric = all_protocols()[self.protocol.currentData()]
        if metric is not self.options.offered:
            self.protocol.setToolTip(metric.about)
            self.options.offer(metric)
            self.format.clear()
            self.format.addItem("Detect their format", (None, None))
            for known in (known for known in formats_of(domain) if known.read):
                self.format.addItem(known.title, (known.key, None))
                for word, held in (("with", True), ("without", False)) if known.key == "icdar" else ():
                    self.format.addItem(f"ICDAR, {word} confidences", (known.key, held))

    def recall(self) -> str:
        """Fills in the systems that were last scored here, and returns their protocol."""
        protocol, *rest = self._settings.scoring.get(self.key) or [""]
        self.systems.fill(
            [Results(name, Path(path)) for name, path in zip(rest[::2], rest[1::2], strict=False)]
        )
        return protocol

    def score_soon(self) -> None:
        self._outdate()
        self._pause.start()

    def score(self) -> None:
        self._outdate()
        self._remember(self.key, self.protocol.currentData(), self.systems.results)
        try:
            self.start_scoring()
        except InputError as error:
            self.invite("alert-circle-outline", "Nothing was scored", str(error))

    def invite(self, icon: str, title: str, text: str, offers: Sequence[Offer] = ()) -> None:
        self.nothing.present(icon, title, text, offers)
        self.views.setCurrentWidget(self.nothing)

    def say(self, text: str, tone: str = "") -> None:
        set_tone(self.message, tone)
        self.message.setText(text)

    def work(self, task: Callable[[Report], T], done: Callable[[T], object], *, aside: bool = False) -> None:
        """With `aside`, what is shown stays, also if the task fails."""
        self._revision += 1
        revision = self._revision

        def failed(error: Exception, report: Report) -> None:
            if revision == self._revision and aside:
                self.say(explain(error), "" if isinstance(error, Cancelled) else "bad")
            elif revision == self._revision:
                self.failure.present_failure(error, report)
                self.views.setCurrentWidget(self.failure)

        if not aside:
            self.invite("progress-clock", "Scoring…", "")
        self.job.start(task, lambda result, _: revision == self._revision and done(result), failed)

    def compare(self, make: Callable[[Report], Comparison], *, aside: bool = False) -> None:
        """The figures come first, and then their intervals, which may take much longer."""
        bootstrap = self.bootstrap

        def first(report: Report) -> Prepared:
            return prepare(make(report), Bootstrap(0), report.findings, report.progress)

        def show(prepared: Prepared) -> None:
            comparison = prepared.analysis.comparison
            self.comparison.present(prepared)
            self.present(self.comparison, headline(comparison), comparison.truth.title, prepared.write)
            if prepared.analysis.bootstrap.resamples != bootstrap.resamples:
                self.count_problems(prepared.findings)
                if any(len(one.scores.missing) == len(one.scores.items) for one in comparison.systems):
                    self.say("A system has no result for any item: see “Notes”.", "bad")
                self.work(
                    lambda r: prepare(comparison, bootstrap, prepared.findings, r.progress), show, aside=True
                )
            elif not bootstrap.resamples:
                self.count_problems(prepared.findings)

        self.work(first, show, aside=aside)

    def present(self, view: QWidget, headline: str, title: str, write: Writer) -> None:
        self.views.setCurrentWidget(view)
        self.headline.setText(headline)
        self._writer = title, write
        self.export_button.setEnabled(True)

    def count_problems(self, findings: Sequence[Finding]) -> None:
        if errors := sum(finding.severity == "error" for finding in findings):
            self.say(f"{counted(errors, 'problem')} with the files: see “Notes”. The rest was scored.", "bad")

    def ask_run(self) -> None:
        try:
            if self.run_job.running:
                raise InputError("A recogniser is running. Wait for it, or cancel it.")
            title, runner = self.runner()
        except InputError as error:
            self.say(str(error), "bad")
            return
        key = self.key
        metric = all_protocols()[self.protocol.currentData()].metric
        RunDialog(self, self._settings, metric, title, lambda *asked: self._run(key, runner, *asked)).open()

    def drop_work(self) -> None:
        self._revision += 1
        self.job.cancel()

    def _run(self, key: str, runner: Runner, recogniser: Recogniser, out: Path, name: str) -> None:
        def done(runs: Sequence[Run], report: Report) -> None:
            if key == self.key:
                self.systems.add(out, name)
            errors = [finding for finding in report.findings if finding.severity == "error"]
            first = f" The first problem: {errors[0]}" if errors else ""
            self.say(
                f"{running.summary(runs)} The results are in {out}.{first}", "warn" if errors else "good"
            )

        def failed(error: Exception, report: Report) -> None:
            stopped = isinstance(error, Cancelled)
            self._stopped = (key, runner, recogniser, out, name)
            self._resume.setVisible(stopped)
            if stopped and self.shows_gaps and key == self.key and out.is_dir():
                self.systems.add(out, name)
            elif not self.systems.results:
                self.score()
            if stopped:
                self._resume.setFocus()
            causes = [str(finding) for finding in report.findings if finding.severity == "error"][:1]
            text = f"The run was stopped. Its results so far are in {out}."
            self.say(text if stopped else " ".join([explain(error), *causes]), "warn" if stopped else "bad")

        self._resume.hide()
        self.say("")
        if not self.systems.results:
            self.invite("progress-clock", f"Running {name}…", _RUNNING)
        self._settings.save()
        self.run_job.start(lambda report: runner(recogniser, out, report), done, failed)

    def _go_on(self) -> None:
        if self._stopped:
            self._run(*self._stopped)

    def _outdate(self) -> None:
        self.drop_work()
        self._pause.stop()
        self._writer = None
        self.export_button.setEnabled(False)
        self._again.setEnabled(bool(self.systems.results))
        self.headline.setText("")
        self.say("")
        self.comparison.forget()
        self.invite("progress-clock", "Scoring…", "")

    def _remember(self, key: str, protocol: str, results: Sequence[Results]) -> None:
        kept = self._settings.scoring
        if kept.pop(key, None) or results:
            kept[key] = [protocol, *(text for one in results for text in (one.name, str(one.path)))]
            for old in list(kept)[:-_MOST_REMEMBERED]:
                del kept[old]
            self._settings.save()

    def _ask_export(self) -> None:
        folder = QFileDialog.getExistingDirectory(self, "Choose where to put it", str(documents_folder()))
        if folder and self._writer:
            title, write = self._writer
            out = unused_path(Path(folder), f"Report on {short_title(title)}", "")
            self.export_job.start(
                lambda report: write(out, report),
                lambda files, _: self.say(
                    f"Wrote {out / files[0]} and {counted(len(files) - 1, 'more file')}.", "good"
                ),
                lambda error, _: self.say(explain(error), "bad"),
            )

    def _shut_down(self) -> None:
        self._pause.stop()
        for job in (self.job, self.run_job, self.export_job):
            job.shut_down()


def short_title(title: str) -> str:
    """Truth in files has its path for a title."""
    return Path(title).name if Path(title).is_absolute() else title
