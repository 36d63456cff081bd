"""Makes a test, the suite or a degraded copy, as files or as a dataset."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Final

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QSpinBox, QWidget

from annotators.canvas.parts import column, row, rule
from annotators.core.errors import Cancelled, InputError
from annotators.core.files import names
from annotators.core.report import Finding, Report
from annotators.degrade import suites
from annotators.degrade.models import load_models
from annotators.degrade.recipe import Recipe
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, choice, form
from app.desktop.generator.fields import RecipeFields, SeedField, SymbolFields, halves, named_line
from app.desktop.generator.plan import Plan, Shown
from app.desktop.generator.preview import Preview
from app.desktop.jobs import JobBar, ReportView
from app.desktop.path_fields import documents_folder, typed_path
from app.desktop.widgets import button, refill, select
from app.wording import written_summary
from app.wording_generated import dataset_summary, tests_summary
from review.datasets import generated, generated_files
from review.datasets.files import formats_of
from review.home import unused_path
from review.workflow.datasets import Dataset

_MODES: Final = (("One test of symbols", "test"), ("The suite of the GREC’03 design", "suite"))
_STOPPED: Final = "Cancelled. The items made so far are kept, and generating again adds the rest."


class GeneratorDialog(Dialog):
    # The folder of a suite that was written, for the Score page.
    series_wanted = Signal(str)

    def __init__(self, parent: QWidget, desk: Desk | None, *, copying: bool = False) -> None:
        super().__init__(parent, "Generate")
        self._desk, self._folder, self._suggested = desk, documents_folder(), ""
        self._title, self._made_id = "", 0
        self._notes: Sequence[Finding] = ()
        listed = [one for one in desk.overview.datasets if not one.archived] if desk else []
        self.mode = choice(*_MODES, *([("A degraded copy of a dataset", "copy")] if listed else []))
        self.dataset = choice(*((one.name, one.id) for one in listed))
        select(self.dataset, desk.place.dataset_id if desk else 0)
        self.mode.setCurrentIndex(self.mode.count() - 1 if copying and listed else 0)
        self.symbols, self.recipe, self.seed = SymbolFields(), RecipeFields(), SeedField()
        self.name = named_line("Name of the test", "Name of the test")
        self.target = choice(("Files", "files"), ("A new dataset", "dataset"))
        self.target.setCurrentIndex(int(copying and bool(listed)))
        self.format, self.out = choice(), named_line("To")
        self.target.setAccessibleName("Write as")
        self.format.setAccessibleName("Format")
        self._choose = button("Choose…", self._ask_folder)
        self._choose.setAccessibleName("Choose where to put it")
        self.preview, self.report, self._job = Preview(), ReportView(), JobBar()
        self.report.setFixedHeight(110)
        self.report.hide()
        self.open_button = button("Open the dataset", self._open)
        self.open_button.hide()
        self._suite = ""
        self.score_button = button("Score systems on it", self._score)
        self.score_button.hide()
        self.start_button = button("Generate", self._start, role="primary")
        self._lay_out()
        for box in (self.mode, self.dataset):
            box.currentIndexChanged.connect(self._begin_anew)
        self.target.activated.connect(self._follow)
        for signal in (
            self.symbols.changed,
            self.recipe.changed,
            self.seed.textChanged,
            self.name.textEdited,
        ):
            signal.connect(self._refresh)
        self.preview.arrived.connect(self._adopt)
        if copying:
            self.recipe.rotation[0].setValue(-3)
            self.recipe.rotation[1].setValue(3)
            self.recipe.noise.setCurrentIndex(1)
        self._follow()

    def propose_suite(self) -> None:
        self.mode.setCurrentIndex(self.mode.findData("suite"))

    def _lay_out(self) -> None:
        self._head, foot = form(), form()
        add_row(self._head, "Make", self.mode)
        add_row(self._head, "Dataset", self.dataset)
        add_row(foot, "Seed", row(self.seed, button("Random", self.seed.draw)))
        add_row(foot, "Write as", halves(self.target, self.name, self.format))
        add_row(foot, "To", row(self.out, self._choose))
        self._fields = QWidget()
        self._fields.setLayout(column(self._head, self.symbols, self.recipe, 2, rule(), 2, foot, None))
        self._fields.setFixedWidth(440)
        body = row(self._fields, column(self.preview, self.report, self._job), spacing=24)
        self.lay_out(body, buttons=[self.open_button, self.score_button, self.start_button], closing="Close")
        # Enter ends a typed value, so that the preview follows.
        self.start_button.setDefault(False)
        self.resize(1160, 660)

    @property
    def _source(self) -> Dataset | None:
        every = self._desk.overview.datasets if self._desk and self.mode.currentData() == "copy" else []
        return next((one for one in every if one.id == self.dataset.currentData()), None)

    @property
    def _to_files(self) -> bool:
        return bool(self.target.currentData() == "files")

    def _begin_anew(self) -> None:
        """The name that was proposed fits no longer. The preview brings the next."""
        self._title = ""
        if self.out.text() == self._suggested:
            self.out.clear()
        self._follow()

    def _follow(self) -> None:
        mode, source = self.mode.currentData(), self._source
        self._notes = ()
        self._hide_outcome()
        self._head.setRowVisible(self.dataset, mode == "copy")
        self.symbols.setVisible(mode != "copy")
        self.recipe.setVisible(mode != "suite")
        self.recipe.suit(source.domain if source else "")
        self.target.setEnabled(self._desk is not None and mode != "suite")
        if not self.target.isEnabled():
            self.target.setCurrentIndex(0)
        self.name.setVisible(mode == "test")
        self.format.setVisible(mode == "copy" and self._to_files)
        self._choose.setVisible(self._to_files)
        self.out.setPlaceholderText(
            "A new or empty folder, or a zip" if self._to_files else "The dataset’s name"
        )
        known = formats_of(source.domain) if source else ()
        refill(self.format, ((one.title, one.key) for one in known if one.write), self.format.currentData())
        self._suggest()
        self._refresh()

    def _plan(self) -> Plan:
        mode, actor = self.mode.currentData(), self._desk.actor if self._desk else None
        recipe = Recipe() if mode == "suite" else self.recipe.recipe()
        name = self.name.text().strip()
        return Plan(mode, self.symbols.symbols(), recipe, self.seed.value, name, actor, self._source)

    def _refresh(self) -> None:
        self.problem.setText("")
        try:
            self.preview.follow(self._plan())
        except InputError as error:
            self.preview.refuse(error)

    def _adopt(self, shown: Shown) -> None:
        if shown.models:
            self.symbols.offer_tags(shown.models)
        if list(shown.findings) != list(self._notes):
            self._notes = shown.findings
            self.report.present("About the models and examples:", shown.findings)
            self.report.setVisible(bool(shown.findings))
        if shown.name != self._title:
            self._title = shown.name
            self._suggest()

    def _suggest(self) -> None:
        """Unless the member has typed their own."""
        if self._title and self.out.text() in ("", self._suggested):
            stem = names.portable(self._title.replace("/", "_"))
            self._suggested = str(unused_path(self._folder, stem, "")) if self._to_files else self._title
            self.out.setText(self._suggested)

    def _ask_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose where to put it", str(self._folder)):
            self._folder = Path(folder)
            self.out.clear()
            self._suggest()

    def _start(self) -> None:
        # A click leaves the keyboard in the field, whose text has then not been taken yet.
        for spin in self.findChildren(QSpinBox):
            spin.interpretText()
        self.symbols.take_paths()
        try:
            task = self._task(self._plan())
        except InputError as error:
            self.problem.setText(str(error))
            return
        to_files = self._to_files
        self._suite = str(typed_path(self.out)) if self.mode.currentData() == "suite" and self._desk else ""

        def done(outcome: tuple[str, int], report: Report) -> None:
            self._made_id = outcome[1]
            self.report.present(outcome[0], report.findings)
            self.score_button.setVisible(bool(self._suite))
            self._end()

        def failed(error: Exception, report: Report) -> None:
            if isinstance(error, Cancelled) and not to_files:
                self.report.present(_STOPPED, report.findings, tone="muted")
            else:
                self.report.present_failure(error, report)
            self._end()

        self._made_id = 0
        self.problem.setText("")
        self._hide_outcome()
        for part in (self._fields, self.start_button):
            part.setEnabled(False)
        self._job.start(task, done, failed)

    def _task(self, plan: Plan) -> Callable[[Report], tuple[str, int]]:
        """It returns what to say, and the id of the dataset if it made one."""
        out, name = typed_path(self.out) if self._to_files else None, self.out.text().strip()
        format_key, actor, source = self.format.currentData(), plan.actor, plan.dataset
        if not name or (self._to_files and out is None):
            raise InputError("Choose where to write." if self._to_files else "Name the new dataset.")
        if source and plan.recipe == Recipe():
            raise InputError("Choose at least one kind of degradation.")

        def task(report: Report) -> tuple[str, int]:
            if actor and source and out:
                how = (format_key, plan.recipe, plan.seed, report)
                generated_files.write_degraded(actor.workspace, source, out, *how)
                return written_summary(report, out), 0
            if actor and source:
                outcome = generated.degrade_dataset(actor, source, name, plan.recipe, plan.seed, report)
                return dataset_summary(outcome), outcome.dataset.id
            tests = plan.tests(load_models(plan.symbols.models, plan.symbols.examples, report))
            if out:
                suites.write_tests("grec03" if plan.mode == "suite" else tests[0].name, tests, out, report)
                return tests_summary(tests, out), 0
            assert actor
            outcome = generated.generate_dataset(actor, name, tests[0], report)
            return dataset_summary(outcome), outcome.dataset.id

        return task

    def _end(self) -> None:
        for part in (self._fields, self.start_button):
            part.setEnabled(True)
        self.report.show()
        self.open_button.setVisible(bool(self._made_id))
        # The keyboard was on a button that has been off meanwhile.
        next(one for one in (self.open_button, self.score_button, self.report) if one.isVisible()).setFocus()
        self._suggest()
        if self._desk and not self._to_files:
            self._desk.reload()

    def _hide_outcome(self) -> None:
        for part in (self.report, self.open_button, self.score_button):
            part.hide()

    def _score(self) -> None:
        self.accept()
        self.series_wanted.emit(self._suite)

    def _open(self) -> None:
        if desk := self._desk:
            made = self._made_id
            desk.reload(lambda: desk.open_dataset(made))
        self.accept()

    def done(self, result: int) -> None:
        interrupted = self._job.running and not self._to_files
        self.preview.shut_down()
        super().done(result)
        if self._desk and interrupted:
            self._desk.reload()
