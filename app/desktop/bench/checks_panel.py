"""What the checks find in the shown document. A click, or the key for it, goes to each finding."""

from collections.abc import Sequence
from functools import partial
from typing import Final

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from annotators.canvas.parts import column, label
from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.report import Finding
from app.desktop.bench.bench import Bench
from app.desktop.bench.drawing import Drawing
from app.desktop.commands import Commands
from app.desktop.icons import icon
from app.desktop.widgets import Offers
from app.wording import counted
from review.workflow import revisions
from storage.errors import Offline

_PAUSE_MILLISECONDS: Final = 250
# A larger document is checked only while this panel is in view, and on submission.
_MOST_CHECKED_UNASKED: Final = 1500
_MOST_LISTED: Final = 300


class ChecksPanel(QWidget):
    changed = Signal()

    def __init__(self, bench: Bench, drawing: Drawing, commands: Commands) -> None:
        super().__init__()
        self._bench, self._drawing, self._commands = bench, drawing, commands
        self.findings: list[Finding] = []
        # Hints for a validator. They are listed after the findings, and never stop a submission.
        self.flags: Sequence[Finding] = ()
        self._editor = bench.editor
        self.summary = label(role="muted", wrap=True)
        self.summary.setContentsMargins(12, 8, 12, 4)
        self.list = wrapped_list("Findings")
        self._fixes = Offers()
        self._fixes.setContentsMargins(12, 2, 12, 6)
        self.setLayout(column(self.summary, self._fixes, self.list, spacing=0))
        self.list.itemClicked.connect(self._jump)
        self.list.itemActivated.connect(self._jump)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._timer.timeout.connect(self.check)
        bench.changed.connect(self._follow_bench)
        bench.flags.found.connect(self._arrive_flags)
        bench.flags.norms_changed.connect(self.check)
        bench.edited.connect(lambda change: change and self._timer.start())

    def check(self) -> None:
        item, dataset, document = self._bench.item, self._bench.desk.dataset, self._bench.editor.document
        if item and dataset and (self.isVisible() or len(document.elements) <= _MOST_CHECKED_UNASKED):
            task = partial(
                revisions.check,
                dataset,
                self._bench.shown or item.view.item,
                document,
                self._bench.pictures.source_bytes,
            )
            self._bench.desk.checker.run(task, partial(self._arrive, document), self._failed)
            if self._bench.task == "review" and not item.view.listed.blind:
                self._bench.flags.look_at(item.view.item, document)
            else:
                self._arrive_flags(document, ())

    def present(self, findings: list[Finding]) -> None:
        self._offer_fixes(findings)
        if findings == self.findings and findings:
            return
        self.findings = findings
        self._fill()

    def _fill(self) -> None:
        findings = self.findings
        errors = len(revisions.errors_in(findings))
        parts = [
            counted(n, word) for n, word in ((errors, "error"), (len(findings) - errors, "warning")) if n
        ]
        advice = "Errors block submission." if errors else "Warnings do not block submission."
        self.summary.setText(
            f"{' and '.join(parts)}. {advice}" if parts else "The checks find nothing wrong."
        )
        if self.flags:
            flagged = f"{counted(len(self.flags), 'flag')} for what is unusual in this dataset."
            self.summary.setText(f"{self.summary.text()} {flagged}")
        self.list.clear()
        for finding in findings[:_MOST_LISTED]:
            look = ("alert-circle", "bad") if finding.severity == "error" else ("alert-outline", "warn")
            self.list.addItem(QListWidgetItem(icon(*look), finding.message))
        for flag in self.flags[:_MOST_LISTED]:
            self.list.addItem(QListWidgetItem(icon("flag-outline", "info"), flag.message))
        self.changed.emit()

    def go_to_next(self) -> None:
        if self.list.count():
            self.list.setCurrentRow((self.list.currentRow() + 1) % self.list.count())
            self._jump()

    def _offer_fixes(self, findings: list[Finding]) -> None:
        dataset, codes, offers = self._bench.desk.dataset, {finding.code for finding in findings}, []
        if dataset and self._bench.editable:
            for action in (one for one in dataset.rules.actions if codes.intersection(one.fixes)):
                command_id = f"{dataset.domain}.{action.name}"
                text = self._commands.with_key(action.title, command_id)
                offers.append((text, self._commands[command_id].trigger))
        self._fixes.set_offers(offers)

    def _failed(self, error: Exception) -> None:
        """The banner says why a source cannot be had."""
        if not isinstance(error, Offline | InputError):
            self._bench.desk.report(error)

    def _arrive(self, document: Document, findings: list[Finding]) -> None:
        if document is self._bench.editor.document:
            self.present(findings)

    def _arrive_flags(self, document: Document, flags: Sequence[Finding]) -> None:
        if document is self._bench.editor.document and list(flags) != list(self.flags):
            self.flags = flags
            self._fill()

    def _follow_bench(self) -> None:
        if self._bench.editor is not self._editor:
            self._editor = self._bench.editor
            self.flags = ()
            self.present([])
            self.summary.clear()
        self._timer.start()

    def _jump(self) -> None:
        listed = [*self.findings[:_MOST_LISTED], *self.flags]
        if element_id := listed[self.list.currentRow()].element_id:
            self._drawing.focus_on(element_id, zoom=True)


def wrapped_list(name: str) -> QListWidget:
    made = QListWidget()
    made.setAccessibleName(name)
    made.setWordWrap(True)
    made.setTextElideMode(Qt.TextElideMode.ElideNone)
    made.setResizeMode(QListWidget.ResizeMode.Adjust)
    made.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made
