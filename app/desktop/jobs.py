"""Long work: its progress, its Cancel button and its report."""

import html
from collections.abc import Callable, Sequence
from typing import Final, TypeVar

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QFrame, QLabel, QProgressBar, QTextBrowser, QWidget

from annotators.canvas.parts import ElidedLabel, column, label, row, set_tone, styled
from annotators.core.errors import Cancelled
from annotators.core.report import Finding, Report
from app.desktop.background import Worker, explain
from app.desktop.field_words import without_flags
from app.desktop.icons import set_icon
from app.desktop.theme import application, colour
from app.desktop.widgets import button
from app.wording import counted

T = TypeVar("T")

_TICK_MILLISECONDS: Final = 50
_MOST_SHOWN: Final = 500


class JobBar(QWidget):
    """Runs one job at a time, and is visible while it does. A new job cancels the one before."""

    ticked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._worker = Worker(self)
        self._report: Report | None = None
        self._stage, self._bar = ElidedLabel(width=230), QProgressBar(textVisible=False)
        self.cancel_button = button("Cancel", self.cancel)
        self.setLayout(row(self._stage, self._bar, self.cancel_button))
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)
        self.hide()

    @property
    def running(self) -> bool:
        return self._report is not None

    def make_compact(self) -> None:
        """As low as a line of text, so that nothing moves when it appears."""
        self.cancel_button.setStyleSheet("padding: 0 8px; border: none")
        self._stage.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._bar.setFixedWidth(120)
        self.setFixedHeight(self.fontMetrics().height())

    def start(
        self,
        task: Callable[[Report], T],
        done: Callable[[T, Report], object],
        failed: Callable[[Exception, Report], object],
    ) -> None:
        self.cancel()
        report = self._report = Report()

        def end(then: Callable[[], object]) -> None:
            if self._report is report:
                self._report = None
                self._timer.stop()
                self.hide()
                then()

        self._worker.run(
            lambda: task(report),
            lambda result: end(lambda: done(result, report)),
            lambda error: end(lambda: failed(error, report)),
        )
        self._tick()
        self._timer.start()
        self.show()

    def cancel(self) -> None:
        if self._report:
            self._report.progress.cancel()

    def shut_down(self) -> None:
        self.cancel()
        self._timer.stop()
        self._worker.close(finish=False)

    def _tick(self) -> None:
        if self._report:
            progress = self._report.progress
            count = f" {progress.done:,} of {progress.total:,}" if progress.total else "…"
            self._stage.setText((progress.stage or "Starting") + count)
            self._bar.setRange(0, progress.total)
            self._bar.setValue(min(progress.done, progress.total))
            self.ticked.emit()


class ReportView(QTextBrowser):
    """A summary, and under it what was skipped or lost."""

    def __init__(self) -> None:
        super().__init__()
        styled(self, "boxed").setOpenLinks(False)
        self.setAccessibleName("Report")
        self.setPlaceholderText("Nothing to report yet.")
        self.document().setDocumentMargin(10)
        self.whole_text = ""

    def present(self, summary: str, findings: Sequence[Finding] = (), *, tone: str = "text") -> None:
        ordered = sorted(findings, key=lambda finding: finding.severity != "error")
        self.whole_text = "\n".join([summary, *(f"{finding.severity}: {finding}" for finding in ordered)])
        parts = [f"<p style='color: {colour(tone).name()}; white-space: pre-wrap'>{html.escape(summary)}</p>"]
        for finding in ordered[:_MOST_SHOWN]:
            word, shade = ("Error", "bad") if finding.severity == "error" else ("Note", "warn")
            where = f"<br><span style='color: {colour('muted').name()}'>{html.escape(finding.where)}</span>"
            parts.append(
                f"<p><b style='color: {colour(shade).name()}'>{word}</b>&nbsp; "
                f"{html.escape(without_flags(finding.message))}{where if finding.where else ''}</p>"
            )
        if len(ordered) > _MOST_SHOWN:
            parts.append(f"<p>… and {len(ordered) - _MOST_SHOWN:,} more.</p>")
        self.setHtml("".join(parts))

    def present_failure(self, error: Exception, report: Report) -> None:
        tone = "muted" if isinstance(error, Cancelled) else "bad"
        self.present(without_flags(explain(error)), report.findings, tone=tone)


def show_report(parent: QWidget, title: str, summary: str, findings: Sequence[Finding]) -> None:
    dialog, view = QDialog(parent), ReportView()
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    view.present(summary, findings)
    copy = button("Copy all", lambda: application().clipboard().setText(view.whole_text))
    buttons = row(copy, None, button("Close", dialog.accept, role="primary"))
    dialog.setLayout(column(label(title, "title"), view, buttons, margins=20, spacing=12))
    dialog.resize(680, 440)
    dialog.open()


class JobStrip(QFrame):
    """A job that runs beside the work, in a strip across the window, and then its outcome."""

    ended = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.bar, self._icon, self.text = JobBar(), QLabel(), ElidedLabel(role="")
        self._title, self._findings = "", list[Finding]()
        self._details = button(
            "Report", lambda: show_report(self, self._title, self.text.text(), self._findings)
        )
        self._close = button("", self.hide, icon="close", role="flat", about="Dismiss")
        layout = row(self._icon, self.text, self.bar, self._details, self._close, margins=(12, 4, 8, 4))
        layout.setStretchFactor(self.text, 1)
        layout.setStretchFactor(self.bar, 1)
        styled(self, "banner").setLayout(layout)
        self.hide()

    def start(self, title: str, task: Callable[[Report], str], if_cancelled: Callable[[], str]) -> None:
        """The task returns its summary."""

        def failed(error: Exception, report: Report) -> None:
            cancelled = isinstance(error, Cancelled)
            self._end(if_cancelled() if cancelled else explain(error), report, "warn" if cancelled else "bad")

        self._title = title
        self._present(title, "progress-clock", "info")
        self.bar.start(task, lambda summary, report: self._end(summary, report, "good"), failed)

    def retire(self) -> None:
        """Good news goes when the view changes anyway. On a timer it would move the image under a pen."""
        if self.property("tone") == "good":
            self.hide()

    def _end(self, summary: str, report: Report, tone: str) -> None:
        self._findings = report.findings
        if errors := sum(finding.severity == "error" for finding in self._findings):
            summary, tone = f"{counted(errors, 'problem')}. {summary}", "bad"
        elif self._findings and tone == "good":
            summary, tone = f"{counted(len(self._findings), 'note')}. {summary}", "warn"
        self._present(summary, "check-circle-outline" if tone == "good" else "alert-outline", tone)
        self.ended.emit()

    def _present(self, text: str, icon: str, tone: str) -> None:
        set_icon(self._icon, icon, tone)
        set_tone(self, tone)
        self.text.setText(text)
        self._details.setVisible(tone != "info")
        self._close.setVisible(tone != "info")
        self.show()
