"""What the checks find in the shown document. A click, or the key for it, goes to each finding."""

from functools import partial
from typing import Final

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from annotators.core.document import Document
from annotators.core.report import Finding
from app.desktop.bench.bench import Bench
from app.desktop.bench.drawing import Drawing
from app.desktop.icons import icon
from app.desktop.widgets import column, label
from app.wording import counted
from review.workflow import revisions

_PAUSE_MILLISECONDS: Final = 250
# A larger document is checked only while this panel is in view, and on submission.
_MOST_CHECKED_UNASKED: Final = 1500
_MOST_LISTED: Final = 300


class ChecksPanel(QWidget):
    changed = Signal()

    def __init__(self, bench: Bench, drawing: Drawing) -> None:
        super().__init__()
        self._bench, self._drawing = bench, drawing
        self.findings: list[Finding] = []
        self._editor = bench.editor
        self.summary = label(role="muted", wrap=True)
        self.summary.setContentsMargins(12, 8, 12, 4)
        self.list = wrapped_list("Findings")
        self.setLayout(column(self.summary, self.list, spacing=0))
        self.list.itemClicked.connect(self._jump)
        self.list.itemActivated.connect(self._jump)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._timer.timeout.connect(self.check)
        bench.changed.connect(self._follow_bench)
        bench.edited.connect(lambda change: change and self._timer.start())

    def check(self) -> None:
        item, dataset, document = self._bench.item, self._bench.desk.dataset, self._bench.editor.document
        if item and dataset and (self.isVisible() or len(document.elements) <= _MOST_CHECKED_UNASKED):
            task = partial(revisions.check, dataset, item.view.item, document)
            self._bench.desk.checker.run(task, partial(self._arrive, document))

    def present(self, findings: list[Finding]) -> None:
        if findings == self.findings and findings:
            return
        self.findings = findings
        errors = len(revisions.errors_in(findings))
        parts = [
            counted(n, word) for n, word in ((errors, "error"), (len(findings) - errors, "warning")) if n
        ]
        advice = "Errors block submission." if errors else "Warnings do not block submission."
        self.summary.setText(
            f"{' and '.join(parts)}. {advice}" if parts else "The checks find nothing wrong."
        )
        self.list.clear()
        for finding in findings[:_MOST_LISTED]:
            look = ("alert-circle", "bad") if finding.severity == "error" else ("alert-outline", "warn")
            self.list.addItem(QListWidgetItem(icon(*look), finding.message))
        self.changed.emit()

    def go_to_next(self) -> None:
        if self.list.count():
            self.list.setCurrentRow((self.list.currentRow() + 1) % self.list.count())
            self._jump()

    def _arrive(self, document: Document, findings: list[Finding]) -> None:
        if document is self._bench.editor.document:
            self.present(findings)

    def _follow_bench(self) -> None:
        if self._bench.editor is not self._editor:
            self._editor = self._bench.editor
            self.present([])
            self.summary.clear()
        self._timer.start()

    def _jump(self) -> None:
        if element_id := self.findings[self.list.currentRow()].element_id:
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
