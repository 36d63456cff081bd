"""Reopens a filtered list, after showing what that would do."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from annotators.canvas.parts import label
from annotators.core.errors import Cancelled
from annotators.core.report import Report
from app.desktop.background import explain
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, choice, form
from app.desktop.jobs import JobBar, ReportView
from app.desktop.widgets import button
from app.wording import counted
from app.wording_rules import reopening_summary
from review.workflow import reopening
from review.workflow.batches import Batch
from storage.listing import Filter


class ReopenDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        words: str,
        find: Callable[[Report], Filter],
        told: Callable[[str], object],
    ) -> None:
        """`words` say which items are meant, and `find` runs in the background."""
        super().__init__(parent, "Reopen items")
        self._desk, self._find, self._told = desk, find, told
        self._plan: reopening.Plan | None = None
        self._working = False
        self.kind = choice(
            ("Rework: a designer changes them, and submits again", False),
            ("A second look: validators judge them again as they are", True),
        )
        self.reason = QLineEdit(placeholderText="Goes on record, and is shown with each item")
        self.report, self.job, fields = ReportView(), JobBar(), form()
        self.report.setAccessibleName("The effect")
        add_row(fields, "Items", label(words[:1].upper() + words[1:], wrap=True))
        add_row(fields, "For", self.kind)
        add_row(fields, "Reason", self.reason)
        self.reopen_button = button("Reopen", self._reopen, role="primary")
        self.lay_out(fields, self.report, self.job, buttons=[self.reopen_button], closing="Close")
        self.resize(640, 430)
        self.kind.currentIndexChanged.connect(self._preview)
        self.reason.textChanged.connect(self._follow)
        self.finished.connect(desk.recount)
        self.reason.setFocus()
        self._preview()

    def reject(self) -> None:
        """The member must learn how far it came."""
        if self._working:
            self.job.cancel()
        else:
            super().reject()

    def _preview(self) -> None:
        actor, find, second_look = self._desk.actor, self._find, self.kind.currentData()

        def arrive(plan: reopening.Plan, _: Report) -> None:
            self._plan = plan
            self.report.present(reopening_summary(plan))
            self._follow()

        self._plan = None
        self._follow()
        self.report.present("Looking…", tone="muted")
        self.job.start(
            lambda report: reopening.plan(actor, find(report), report, second_look=second_look),
            arrive,
            self.report.present_failure,
        )

    def _follow(self) -> None:
        count = len(self._plan.items) if self._plan else 0
        self.reopen_button.setText(f"Reopen {counted(count, 'item')}" if count else "Reopen")
        self.reopen_button.setEnabled(bool(count and self.reason.text().strip()))
        for part in (self.kind, self.reason):
            part.setEnabled(not self._working)

    def _reopen(self) -> None:
        plan, batch = self._plan, Batch()
        if plan is None:
            return

        def end(outcome: Batch | Exception, report: Report) -> None:
            self._working, said = False, f"Reopened {counted(len(batch.done), 'item')}"
            if outcome is batch and not report.findings:
                self._told(f"{said}.")
                self.accept()
                return
            why = explain(outcome) if isinstance(outcome, Exception) else "Not all went through."
            rest = f"{said} of {len(plan.items):,}. The others were left as they are."
            failed = isinstance(outcome, Exception) and not isinstance(outcome, Cancelled)
            self.report.present(f"{why} {rest}", report.findings, tone="bad" if failed else "text")
            self._follow()
            self._desk.recount()

        self._plan, self._working = None, True
        self._follow()
        self.job.start(
            partial(reopening.carry_out, self._desk.actor, plan, self.reason.text(), batch=batch), end, end
        )
