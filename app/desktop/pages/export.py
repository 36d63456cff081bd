"""Takes ground truth out: says beforehand what goes and what is lost, and afterwards what went."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from annotators.canvas.parts import column, frame, label, row
from annotators.core.report import Report
from app.desktop.desk import Desk
from app.desktop.file_fields import TargetFields
from app.desktop.forms import add_row, choice, form
from app.desktop.jobs import JobBar, ReportView
from app.desktop.pages.releases import ReleasesCard
from app.desktop.path_fields import typed_path
from app.desktop.settings import Settings
from app.desktop.widgets import button, card, select
from app.wording import export_summary, written_summary
from app.wording_releases import release_summary
from review.datasets import exporting
from review.datasets.exporting import Contents, Selection
from review.datasets.files import all_formats
from review.datasets.releases import Release
from review.workflow import saved_filters
from review.workflow.filters import EVERYTHING, Criteria
from review.workflow.saved_filters import Saved

_CURRENT_WORK = ("Current work", None)
_ALL_ITEMS = ("All items", None)


class ExportPage(QWidget):
    def __init__(self, desk: Desk, settings: Settings) -> None:
        super().__init__()
        self._desk, self._settings = desk, settings
        self._written: Path | None = None
        self._for: object = None
        self.unvalidated = QCheckBox("Include unvalidated work, marked as such")
        self.target = TargetFields(all_formats(), settings.export_format)
        self.export_button = button("Export", self._export, icon="export-variant", role="primary")
        self.report, self._title = ReportView(), label("Preview", "heading")
        self._looking, self.job = JobBar(), JobBar()
        self._show_folder = button("Show the folder", self._reveal, icon="folder-open-outline")
        self.releases, self.what = ReleasesCard(desk), choice(_CURRENT_WORK)
        self.pseudonyms = QCheckBox("Give members pseudonyms in place of their names")
        self.without_test_truth = QCheckBox("Leave out the truth of the test split")
        self._which = form()
        add_row(self._which, "Items", self.what)
        self.only, self._words = choice(_ALL_ITEMS), label(role="muted", wrap=True)
        # A filter that another page handed over, and those that the dataset has saved.
        self._handed: Criteria = EVERYTHING
        self._filters: list[Criteria] = [EVERYTHING]
        add_row(self._which, "Filter", self.only)
        add_row(self._which, "", self._words)
        for box in (self.unvalidated, self.pseudonyms, self.without_test_truth):
            add_row(self._which, "", box)
        choices = card("Export", self._which, self.target, 4, row(None, self.export_button))
        choices.setFixedWidth(600)
        outcome = column(
            row(self._title, None, self._show_folder),
            self.report,
            self._looking,
            self.job,
            margins=16,
            spacing=10,
        )
        beside = column(self.releases, frame(outcome, "card"), spacing=16)
        beside.setStretch(1, 1)
        self.setLayout(row(column(choices, None), beside, margins=24, spacing=16))
        self._pause = QTimer(self, singleShot=True, interval=120)
        self._pause.timeout.connect(self._preview)
        self.unvalidated.toggled.connect(self._follow)
        self.target.changed.connect(self._follow)
        self.target.out.returnPressed.connect(self.export_button.click)
        self.what.activated.connect(self._follow)
        self.releases.listed.connect(self._offer_releases)
        self.releases.chosen.connect(self._choose)
        self.only.activated.connect(self._follow)
        desk.leaving.connect(self._forget_filters)
        desk.moved.connect(self._fetch_filters)
        desk.moved.connect(self._follow)

    def offer(self, criteria: Criteria) -> None:
        """The filter of a list or a search, to export from."""
        self._handed = criteria
        self.what.setCurrentIndex(0)
        self._offer_filters([], criteria)
        self._fetch_filters()
        self._follow()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.releases.refresh()
            self._fetch_filters()
            self._follow()

    @property
    def _release(self) -> Release | None:
        chosen = (self._desk.place.dataset_id, self.what.currentData())
        return next((one for one in self.releases.releases if (one.dataset_id, one.name) == chosen), None)

    @property
    def _criteria(self) -> Criteria:
        return self._filters[max(self.only.currentIndex(), 0)]

    def _forget_filters(self) -> None:
        self._handed = EVERYTHING
        self._offer_filters([], EVERYTHING)

    def _fetch_filters(self) -> None:
        def arrive(saved: list[Saved]) -> None:
            if dataset_id == self._desk.place.dataset_id:
                self._offer_filters(saved, self._criteria)

        dataset_id = self._desk.place.dataset_id
        if self.isVisible():
            self._desk.lister.run(partial(saved_filters.all_of, self._desk.workspace, dataset_id), arrive)

    def _offer_filters(self, saved: list[Saved], chosen: Criteria) -> None:
        """The choice stays, also if its saved filter has changed meanwhile: the preview is of that."""
        offered = [(_ALL_ITEMS[0], EVERYTHING), *((one.name, one.criteria) for one in saved)]
        for unsaved in (self._handed, chosen):
            if all(unsaved != criteria for _, criteria in offered):
                offered.append(("Not saved", unsaved))
        self._filters = [criteria for _, criteria in offered]
        self.only.clear()
        self.only.addItems([name for name, _ in offered])
        self.only.setCurrentIndex(self._filters.index(chosen))

    def _offer_releases(self) -> None:
        name = self.what.currentData()
        self.what.clear()
        self.what.addItem(*_CURRENT_WORK)
        for one in self.releases.releases:
            self.what.addItem(f"Release {one.name}" + f" ({one.state})" * (one.state != "current"), one.name)
        if name:
            self._choose(name)

    def _choose(self, name: str) -> None:
        select(self.what, name)
        self._follow()

    def _follow(self) -> None:
        desk, release = self._desk, self._release
        self.releases.select(release.name if release else None)
        self._which.setRowVisible(self.unvalidated, release is None)
        self._which.setRowVisible(self.only, release is None)
        self._which.setRowVisible(self._words, release is None and bool(self._criteria))
        self._words.setText(f"Only items {self._criteria.words}.")
        self._which.setRowVisible(self.pseudonyms, release is not None)
        self._which.setRowVisible(self.without_test_truth, release is not None and "test" in release.splits)
        self.target.allow_split(release is None)
        if self._for != (desk.place.dataset_id, desk.alone):
            self._for = (desk.place.dataset_id, desk.alone)
            self.unvalidated.setChecked(desk.alone)
            if desk.dataset:
                self.target.offer_for(desk.dataset.domain)
        name = desk.dataset.name if desk.dataset else None
        self.target.suggest(f"{name} {release.name}" if release else name)
        self._settings.export_format = self.target.key
        if self.isVisible() and not self.job.running:
            self._title.setText("Preview")
            self._show_folder.hide()
            self.export_button.setEnabled(desk.dataset is not None)
            self.report.present("Looking…" if desk.dataset else "Import some images first.", tone="muted")
            self._pause.start()

    def _selection(self) -> Selection:
        return Selection(
            self._desk.place.dataset_id,
            self.unvalidated.isChecked(),
            self._desk.place.member_id,
            self._criteria,
        )

    def _preview(self) -> None:
        workspace, selection, key, options = (
            self._desk.workspace,
            self._selection(),
            self.target.key,
            self.target.options(),
        )

        def start(_: None) -> None:
            if not (self.job.running or self._release):
                self._looking.start(
                    lambda report: exporting.preview(workspace, selection, key, options, report),
                    self._show_preview,
                    self._show_failure,
                )

        if release := self._release:
            self._looking.cancel()
            self.report.present(release_summary(release))
        elif self._desk.dataset:
            # Behind the saving of the open draft, which may be part of the export.
            self._desk.worker.run(lambda: None, start, lambda error: self._show_failure(error, Report()))

    def _show_preview(self, contents: Contents, report: Report) -> None:
        if self._title.text() == "Preview" and not self._release:
            advice = "\nNothing is written yet. A trial run gave these notes:" if report.findings else ""
            advice = advice if contents.size else "\nThere is nothing to export yet."
            self.export_button.setEnabled(bool(contents.size))
            self.report.present(export_summary(contents) + advice, report.findings)

    def _show_failure(self, error: Exception, report: Report) -> None:
        if self._title.text() == "Preview" and not self._release:
            self.report.present_failure(error, report)

    def _export(self) -> None:
        out, key, options = typed_path(self.target.out), self.target.key, self.target.options()
        workspace, selection = self._desk.workspace, self._selection()
        if out is None:
            self.target.suggest()
            return

        release, pseudonyms = self._release, self.pseudonyms.isChecked()
        hide_truth = self.without_test_truth.isVisible() and self.without_test_truth.isChecked()

        def write(report: Report) -> str:
            if release is None:
                return export_summary(exporting.export(workspace, selection, out, key, options, report))
            from review.datasets import release_export

            exported = release_export.export_release(
                workspace,
                release,
                out,
                key,
                options,
                report,
                pseudonyms=pseudonyms,
                without_test_truth=hide_truth,
            )
            return f"The manifest’s SHA-256, for citing: {exported.digest}"

        def done(summary: str, report: Report) -> None:
            self._written = out
            if release:
                self.releases.last_export = str(out)
            self._end("Exported")
            self._show_folder.show()
            self.report.present(f"{written_summary(report, out)}\n{summary}", report.findings)

        def failed(error: Exception, report: Report) -> None:
            self._end("Nothing was written")
            self.report.present_failure(error, report)

        self._pause.stop()
        self._looking.cancel()
        self._title.setText("Exporting…")
        self._show_folder.hide()
        self.export_button.setEnabled(False)
        self._desk.worker.run(
            lambda: None,
            lambda _: self.job.start(write, done, failed),
            lambda error: failed(error, Report()),
        )

    def _end(self, title: str) -> None:
        self._title.setText(title)
        self.export_button.setEnabled(True)
        self.target.suggest()

    def _reveal(self) -> None:
        if self._written:
            folder = self._written if self._written.is_dir() else self._written.parent
            QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder.resolve())))
