"""The right panel: labels; elements, checks, history and guideline; the selection's fields."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QTabWidget, QWidget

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
from app.desktop.bench.rules_panel import GuidelinePanel, News, NewsBar
from app.desktop.commands import Commands


class Inspector(QFrame):
    # With the criteria of the items.
    list_wanted = Signal(object)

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
        self._rules = GuidelinePanel(bench.desk, partial(self.show_versions, in_full=True))
        self.guideline, self.news = self._rules.view, News(bench.desk)
        self.news_bar: NewsBar | None = None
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
            "Guideline": self._rules,
        }
        for title, page in pages.items():
            self.tabs.addTab(page, title)
        # Nothing can be labelled while changes are listed, and a small screen has no room for both.
        palette = frame(column(self.labels, rule(), spacing=0))
        drawing.changes.changed.connect(lambda: palette.setVisible(not drawing.changes.listed))
        layout = self._layout = column(palette, self.changes, self.tabs, self.fields, spacing=0)
        layout.setStretchFactor(self.tabs, 1)
        styled(self, "side").setLayout(layout)
        self.setMinimumWidth(250)
        self.tabs.currentChanged.connect(self._on_tab)
        self.checks.changed.connect(self._count_findings)
        self.fields.finished.connect(canvas.setFocus)
        bench.desk.changed.connect(self._on_tab)
        self.news.changed.connect(self._follow_news)
        self.news.look()

    def show_versions(self, *, in_full: bool = False) -> None:
        from app.desktop.dialogs.rule_versions import RuleVersionsDialog

        for shown in self.findChildren(RuleVersionsDialog):
            shown.reject()
        desk = self._bench.desk
        if desk.dataset:
            RuleVersionsDialog(
                self, desk, desk.dataset, self.news, self.list_wanted.emit, in_full=in_full
            ).show()

    def _follow_news(self) -> None:
        if self.news_bar is None:
            self.news_bar = NewsBar(self.show_versions)
            self._layout.insertWidget(self._layout.indexOf(self.tabs), self.news_bar)
        self.news_bar.follow(self.news)

    def _on_tab(self) -> None:
        self.history.refresh()
        self.checks.check()
        if self.tabs.currentWidget() is self._rules:
            self._rules.refresh()

    def _count_findings(self) -> None:
        # A blank item is not yet at fault.
        count = sum(finding.code != "empty" for finding in self.checks.findings) + len(self.checks.flags)
        self.tabs.setTabText(
            self.tabs.indexOf(self.checks), f"Checks {count if count < 100 else '99+'}" if count else "Checks"
        )
