"""The right panel: labels; elements, checks, history and guideline; the selection's fields."""

from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QFrame, QTabWidget, QTextBrowser, QWidget

from annotators.canvas.parts import column, frame, rule, styled
from annotators.canvas.widget import Canvas
from app.desktop.bench.bench import Bench
from app.desktop.bench.changes_panel import ChangesPanel
from app.desktop.bench.checks_panel import ChecksPanel
from app.desktop.bench.drawing import Drawing
from app.desktop.bench.elements_panel import ElementsPanel
from app.desktop.bench.fields_panel import FieldsPanel
from app.desktop.bench.flow import Flow
from app.desktop.bench.history_panel import HistoryPanel
from app.desktop.bench.labels_panel import LabelsPanel
from app.desktop.commands import Commands


class Inspector(QFrame):
    def __init__(
        self, bench: Bench, flow: Flow, drawing: Drawing, canvas: Canvas, commands: Commands
    ) -> None:
        super().__init__()
        self._bench = bench
        self.labels = LabelsPanel(bench, drawing, canvas, commands)
        self.elements = ElementsPanel(bench, drawing)
        self.checks = ChecksPanel(bench, drawing, commands)
        self.history = HistoryPanel(bench, flow)
        self.changes = ChangesPanel(drawing.changes)
        self.guideline = _Guideline()
        self.fields = FieldsPanel(bench, drawing)
        self.tabs = styled(QTabWidget(usesScrollButtons=False), "tight")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.tabBar().setExpanding(True)
        self.tabs.setDocumentMode(True)
        self.tabs.tabBar().setDrawBase(False)
        pages: dict[str, QWidget] = {
            "Shapes": self.elements,
            "Checks": self.checks,
            "History": self.history,
            "Guideline": self.guideline,
        }
        for title, page in pages.items():
            self.tabs.addTab(page, title)
        # Nothing can be labelled while changes are listed, and a small screen has no room for both.
        palette = frame(column(self.labels, rule(), spacing=0))
        drawing.changes.changed.connect(lambda: palette.setVisible(not drawing.changes.listed))
        layout = column(palette, self.changes, self.tabs, self.fields, spacing=0)
        layout.setStretchFactor(self.tabs, 1)
        styled(self, "side").setLayout(layout)
        self.setMinimumWidth(250)
        self.tabs.currentChanged.connect(self._on_tab)
        self.checks.changed.connect(self._count_findings)
        self.fields.finished.connect(canvas.setFocus)
        bench.desk.changed.connect(self._on_tab)

    def _on_tab(self) -> None:
        self.history.refresh()
        self.checks.check()
        if self.guideline.isVisible():
            dataset = self._bench.desk.dataset
            self.guideline.present(dataset.guideline if dataset else "")

    def _count_findings(self) -> None:
        # A blank item is not yet at fault.
        count = sum(finding.code != "empty" for finding in self.checks.findings) + len(self.checks.flags)
        self.tabs.setTabText(
            self.tabs.indexOf(self.checks), f"Checks {count if count < 100 else '99+'}" if count else "Checks"
        )


class _Guideline(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Guideline")
        self.setOpenLinks(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.document().setIndentWidth(16)

    def present(self, markdown: str) -> None:
        features = QTextDocument.MarkdownFeature
        text = (
            markdown
            or "This dataset has no guideline. An admin writes it under *Dataset, Guideline and quorum*."
        )
        self.document().setMarkdown(text, features.MarkdownDialectGitHub | features.MarkdownNoHTML)
        self.document().setDocumentMargin(12)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """A guideline may come from an imported file, and must not read files from this computer."""
        return b""
