"""The summary of a scoring, and its items as a table that can be sorted."""

import html
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, Qt
from PySide6.QtWidgets import QHeaderView, QTextBrowser, QTreeView

from annotators.canvas.parts import styled, tip
from annotators.core.files.names import natural_key
from annotators.core.metrics import Table, figure
from app.desktop.theme import colour
from app.desktop.widgets import LEFT, RIGHT, ROOT, Index, Role, explain_empty
from review.benchmark import reports
from review.benchmark.scoring import Scores


class SummaryView(QTextBrowser):
    _shown: tuple[Scores, str] | None = None

    def __init__(self) -> None:
        super().__init__()
        styled(self, "boxed").setOpenLinks(False)
        self.setAccessibleName("Summary")
        self.document().setDocumentMargin(12)
        # Rounding makes a table of the full width a pixel too wide.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def invite(self, text: str) -> None:
        self._shown = None
        self.setHtml(_muted(text))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._shown:
            self.present(*self._shown)

    def present(self, scores: Scores, whose: str = "") -> None:
        self._shown = scores, whose
        tables = [table for table in reports.summary_tables(scores) if table.rows]
        columns = max((len(table.head) for table in tables), default=1)
        rows = "".join(_table_rows(table, columns) for table in tables)
        self.setHtml(
            f"<b>{html.escape(f'{whose}. ' * bool(whose) + reports.headline(scores))}</b>"
            f"<table width='100%' cellspacing='0' style='border-collapse: collapse'>{rows}</table>"
            + "".join(map(_muted, scores.notes))
        )


def _muted(text: str) -> str:
    return f"<p style='color: {colour('muted').name()}'>{html.escape(text)}</p>"


def _table_rows(table: Table, columns: int) -> str:
    """All tables share one grid, so that their columns line up."""
    line = f"border-bottom: 1px solid {colour('border').name()}"
    head = f"padding: 12px 6px 3px; font-weight: 600; color: {colour('muted').name()}; {line}"
    rows = []
    for at, (name, *values) in enumerate([table.head, *table.rows]):
        style = "padding: 2px 6px" if at else head
        figures = [*values, *[""] * (columns - 1 - len(values))]
        cells = "".join(f"<td align='right' style='{style}'>{html.escape(text)}</td>" for text in figures)
        rows.append(f"<tr><td width='36%' style='{style}'>{html.escape(name)}</td>{cells}</tr>")
    return "".join(rows)


class _Items(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self._columns: list[tuple[str, str]] = []
        self._rows: list[list[Any]] = []
        self._missing: frozenset[str] = frozenset()

    def fill(self, scores: Scores) -> None:
        self.beginResetModel()
        meanings = dict(scores.metric.columns)
        keys, self._rows = reports.item_rows(scores, list(meanings))
        self._columns = [("Item", ""), *((key, meanings.get(key, "")) for key in keys)]
        self._missing = frozenset(scores.missing)
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if not 0 <= section < len(self._columns):
            return None
        key, meaning = self._columns[section]
        if role == Role.TextAlignmentRole:
            return RIGHT if section else LEFT
        return key if role == Role.DisplayRole else tip(meaning) if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        value = self._rows[index.row()][index.column()]
        if role == Role.TextAlignmentRole:
            return RIGHT if index.column() else LEFT
        if role != Role.DisplayRole:
            return None
        return f"{value} (no result)" if not index.column() and value in self._missing else figure(value)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        def key(row: list[Any]) -> tuple[int, Any]:
            value = row[column]
            return (0, 0) if value is None else (2, natural_key(value)) if type(value) is str else (1, value)

        if 0 <= column < len(self._columns):
            self.beginResetModel()
            self._rows.sort(key=key, reverse=order == Qt.SortOrder.DescendingOrder)
            self.endResetModel()


class ItemTable(QTreeView):
    def __init__(self) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True)
        styled(self, "boxed").setAccessibleName("Items")
        self._items = _Items()
        self.setModel(self._items)
        explain_empty(self, "Each item’s figures come here.")
        self.setSortingEnabled(True)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(84)

    def present(self, scores: Scores) -> None:
        self._items.fill(scores)
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        for column in range(self._items.columnCount()):
            self.resizeColumnToContents(column)
        fits = self.header().length() < self.window().width() - 80
        modes = QHeaderView.ResizeMode
        self.header().setSectionResizeMode(0, modes.Stretch if fits else modes.Interactive)
