"""Everything that the window shows while a workspace is open."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QStackedWidget, QWidget

from annotators.canvas.parts import column
from annotators.core.report import Report
from app.desktop.bench.page import BenchPage
from app.desktop.commands import Commands
from app.desktop.desk import Desk
from app.desktop.jobs import JobStrip
from app.desktop.notice import Notice
from app.desktop.people import People
from app.desktop.settings import Settings
from app.desktop.top_bar import PAGES, TopBar
from app.desktop.widgets import confirm
from app.wording import counted, import_summary, submission_summary
from review.workflow import batches, datasets, members
from review.workflow.datasets import Dataset
from review.workflow.workspace import Actor
from storage.records import Item

if TYPE_CHECKING:
    from app.desktop.benchmarks.page import BenchmarksPage
    from app.desktop.pages.export import ExportPage
    from review.datasets.files import ReadRequest
    from review.datasets.importing import ImportRequest, ImportResult
    from review.workflow.filters import Criteria

_IMPORT_REFRESH_SECONDS = 0.7


class WorkspaceView(QWidget):
    def __init__(self, desk: Desk, commands: Commands, notice: Notice, settings: Settings) -> None:
        super().__init__()
        self.desk, self._commands, self._notice, self._settings = desk, commands, notice, settings
        self.bench_page = BenchPage(desk, commands, notice, settings)
        self.bench = self.bench_page.bench
        self.top_bar = TopBar(desk, commands, self.bench_page.main_buttons)
        self.strip = JobStrip()
        self.pages = QStackedWidget()
        self.pages.addWidget(self.bench_page)
        self._made: dict[str, QWidget] = {}
        self._import: ImportResult | None = None
        self._import_shown_at = 0.0
        self.setLayout(column(self.top_bar, self.strip, self.pages, spacing=0))

        for page in PAGES:
            commands.bind(f"page.{page}", partial(self.show_page, page))
        commands.bind("import", self.ask_import)
        commands.bind("new_dataset", partial(self._edit_dataset, new=True))
        commands.bind("labels", partial(self._edit_dataset, labels_first=True))
        commands.bind("rules", self._edit_dataset)
        commands.bind("blind_work", self._show_blind_work)
        commands.bind("export_unannotated", self._export_unannotated)
        commands.bind("submit_all", self._submit_all)
        commands.bind("approve_all", self._approve_all)
        commands.bind("audit", self._audit)
        commands.bind("password", self._change_password)
        commands.bind("archive_dataset", self._archive_dataset)
        items, inspector = self.bench_page.items, self.bench_page.inspector
        commands.bind("rule_versions", inspector.show_versions)
        commands.bind("save_filter", items.save_filter)
        commands.bind("export_listed", items.export_listed)
        commands.bind("reopen_listed", items.reopen_listed)
        items.export_wanted.connect(self._export_from)
        inspector.list_wanted.connect(self._list_items)
        desk.changed.connect(self._follow_desk)
        desk.moved.connect(self._follow_member)
        self.strip.bar.ticked.connect(self._follow_import)
        self.bench.moved_on.connect(self.strip.retire)
        self.strip.ended.connect(self._job_ended)
        People(self, desk, commands, notice, self._show_element)
        self._follow_desk()
        self.show_page(self._landing_page())
        desk.recount()

    def show_page(self, page: str) -> None:
        if page not in PAGES or (page == "review" and self.desk.alone):
            page = "annotate"
        self.desk.place.page = page
        self.top_bar.show_page(page)
        on_bench = page in ("annotate", "review")
        self.bench_page.set_task(("review" if page == "review" else "draw") if on_bench else None)
        shown = self.bench_page if on_bench else self._page(page)
        self.pages.setCurrentWidget(shown)
        if on_bench or not shown.isAncestorOf(self.window().focusWidget()):
            self.take_keyboard()

    def take_keyboard(self) -> None:
        if (page := self.pages.currentWidget()) is self.bench_page:
            self.bench_page.take_keyboard()
        elif page:
            page.setFocus()

    def show_series(self, folder: str) -> None:
        self.show_page("score")
        page = cast("BenchmarksPage", self._page("score"))
        page.setCurrentWidget(page.series)
        page.series.open_folder(folder)

    def ask_import(self, path: Path | None = None) -> None:
        from app.desktop.dialogs.importing import ImportDialog

        if self._is_free():
            ImportDialog(self, self.desk, path, self.start_import).open()

    def start_import(self, request: "ImportRequest", files: "ReadRequest") -> None:
        from review.datasets.importing import ImportResult, run_import

        if not self._is_free():
            return
        result, actor = ImportResult(), self.desk.actor

        def work(report: Report) -> str:
            return f"Imported: {import_summary(run_import(actor, request, files, report, result))}"

        self._import, self._import_shown_at = result, 0.0
        self.bench_page.set_importing(True)
        self.strip.start(
            f"Importing {files.path.name}. You can start at once.",
            work,
            lambda: f"Cancelled. Importing again adds the rest. Kept: {import_summary(result)}",
        )

    def shut_down(self) -> None:
        self.strip.bar.shut_down()
        self.bench.shut_down()

    def _page(self, name: str) -> QWidget:
        """Made on first use, to keep them out of start-up."""
        if name not in self._made:
            if name == "team":
                from app.desktop.pages.team_tabs import TeamTabs

                self._made[name] = TeamTabs(self.desk, self._commands, self._show_items)
            elif name == "score":
                from app.desktop.benchmarks.page import BenchmarksPage

                self._made[name] = BenchmarksPage(self.desk, self._settings, self._show_element)
            elif name == "search":
                from app.desktop.pages.search import SearchPage

                page = self._made[name] = SearchPage(
                    self.desk, self.bench.pictures.decode, self._show_element
                )
                page.export_wanted.connect(self._export_from)
            else:
                from app.desktop.pages.export import ExportPage

                self._made[name] = ExportPage(self.desk, self._settings)
            self.pages.addWidget(self._made[name])
        return self._made[name]

    def _show_element(self, item: Item, element_id: str) -> None:
        judges = item.state == "in-review" and self.desk.may("validator")
        self.show_page("review" if judges or not self.desk.may("designer") else "annotate")
        self.bench_page.open_at(item.id, element_id)

    def _export_from(self, criteria: "Criteria") -> None:
        self.show_page("export")
        cast("ExportPage", self._page("export")).offer(criteria)

    def _list_items(self, criteria: "Criteria") -> None:
        if self.pages.currentWidget() is not self.bench_page:
            self.show_page("annotate")
        self.bench_page.items.apply(criteria)
        self.bench.open_first()

    def _show_items(self, view: str) -> None:
        self.show_page("annotate")
        self.bench_page.show_only(view)

    def _follow_desk(self) -> None:
        desk = self.desk
        self._commands.set_facts(
            {
                "workspace": True,
                "server": desk.link.remote,
                "team": not desk.alone,
                "dataset": desk.dataset is not None,
                "team-dataset": desk.dataset is not None and not desk.alone,
                "leading": desk.dataset is not None and not desk.alone and desk.holds("admin"),
                "contributor": desk.holds("contributor"),
            }
        )
        if desk.alone and desk.place.page == "review":
            self.show_page("annotate")

    def _follow_member(self) -> None:
        self._notice.hide()
        self.show_page(self._landing_page())
        self.bench_page.begin()

    def _landing_page(self) -> str:
        """Someone who can only judge, or only draw, lands on that page."""
        draws, judges, page = self.desk.may("designer"), self.desk.may("validator"), self.desk.place.page
        if page in ("annotate", "review") and draws != judges:
            return "annotate" if draws else "review"
        return page

    def _follow_import(self) -> None:
        result = self._import
        if (
            result
            and result.dataset_id
            and time.monotonic() > self._import_shown_at + _IMPORT_REFRESH_SECONDS
        ):
            first, self._import_shown_at = not self._import_shown_at, time.monotonic()
            self.desk.reload(partial(self._show_dataset, result.dataset_id) if first else None)

    def _show_dataset(self, dataset_id: int) -> None:
        self.desk.open_dataset(dataset_id)
        self.show_page("annotate")

    def _job_ended(self) -> None:
        self._follow_import()
        self._import = None
        self.desk.reload(partial(self.bench_page.set_importing, False))

    def _is_free(self) -> bool:
        if self.strip.bar.running:
            self._notice.tell("Wait for the job at the top of the window, or cancel it.")
        return not self.strip.bar.running

    def _edit_dataset(self, *, new: bool = False, labels_first: bool = False) -> None:
        from app.desktop.dialogs.dataset import DatasetDialog

        DatasetDialog(self, self.desk, None if new else self.desk.dataset, labels_first=labels_first).open()

    def _show_blind_work(self) -> None:
        from app.desktop.dialogs.blind_work import BlindWorkDialog

        BlindWorkDialog(self, self.desk, self.desk.place.dataset_id).open()

    def _export_unannotated(self) -> None:
        from app.desktop.dialogs.writing_out import UnannotatedDialog

        if self.desk.dataset:
            UnannotatedDialog(self, self.desk, self.desk.dataset).open()

    def _change_password(self) -> None:
        from app.desktop.dialogs.password import PasswordDialog

        PasswordDialog(
            self, self.desk, "Change my password", partial(members.change_password, self.desk.actor)
        ).open()

    def _submit_all(self) -> None:
        from app.desktop.dialogs.submitting import SubmitAllDialog

        def start(predicted: bool) -> None:
            self._run_batch(
                "Submitting", submission_summary, partial(batches.submit_all, predicted=predicted)
            )

        self.bench_page.put_away()
        SubmitAllDialog(self, self.desk, start).open()

    def _approve_all(self) -> None:
        question = f"Approve {counted(self.desk.tally.judgeable, 'item')} without opening them?"
        start = partial(
            self._run_batch,
            "Approving",
            lambda batch: f"Approved {counted(len(batch.done), 'item')}.",
            batches.approve_all,
        )
        confirm(self, question, "Each approval is recorded under your name.", "Approve all", start)

    def _run_batch(
        self,
        title: str,
        summary: Callable[[batches.Batch], str],
        work: Callable[[Actor, Dataset, Report], batches.Batch],
    ) -> None:
        actor, dataset = self.desk.actor, self.desk.dataset

        def start(_: None) -> None:
            if dataset and self._is_free():
                self.strip.start(
                    title,
                    lambda report: summary(work(actor, dataset, report)),
                    lambda: "Cancelled. What was done before stands.",
                )

        # Behind the saving of the open draft, so that the batch sees it.
        self.bench_page.put_away()
        self.desk.worker.run(lambda: None, start, self.desk.report)

    def _audit(self) -> None:
        from review.workflow import audit

        def work(report: Report) -> str:
            checked = counted(audit.audit(self.desk.workspace, report), "item")
            return f"Audited {checked}" + ("." if report.failed else ": every state agrees with its history.")

        if self._is_free():
            self.strip.start("Auditing the workspace", work, lambda: "The audit was cancelled.")

    def _archive_dataset(self) -> None:
        if dataset := self.desk.dataset:
            self.bench_page.put_away()
            self.desk.change(partial(datasets.set_archived, self.desk.actor, dataset, not dataset.archived))
