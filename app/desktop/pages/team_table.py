"""A table of members' figures that can be sorted, and is as tall as its rows."""

import math
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTreeView

from annotators.canvas.parts import tip
from app.desktop.icons import icon
from review.quality.figures_rates import Rate
from review.quality.figures_tables import Cell, Measure, Table, words

_ORDER: Final = Qt.ItemDataRole.UserRole
_WIDEST: Final = 200


class FiguresTable(QTreeView):
    def __init__(self, title: str) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True)
        self.setAccessibleName(title)
        self.cells = QStandardItemModel(self)
        self.cells.setSortRole(_ORDER)
        self.setModel(self.cells)
        self.setSortingEnabled(True)
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.header().setStretchLastSection(False)
        self.setFixedHeight(0)

    def present(self, table: Table | None) -> None:
        self.cells.setRowCount(0)
        if table is None:
            return
        for at, column in enumerate(table.columns):
            head = QStandardItem(column.title)
            head.setToolTip(tip(column.meaning or column.title))
            self.cells.setHorizontalHeaderItem(at, head)
        for cells in table.rows:
            self.cells.appendRow([_item(cell) for cell in cells])
        header = self.header()
        self.sortByColumn(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self.setFixedHeight(header.sizeHint().height() + len(table.rows) * self.sizeHintForRow(0) + 4)
        self._share_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        """Each column gets what it needs, and an equal part of what is left over or lacking."""
        header, columns = self.header(), range(self.cells.columnCount())
        needs = [min(max(header.sectionSizeHint(at), self.sizeHintForColumn(at)), _WIDEST) for at in columns]
        for at, need in enumerate(needs):
            header.resizeSection(at, need + (self.viewport().width() - sum(needs)) // len(needs))


def _item(cell: Cell) -> QStandardItem:
    made = QStandardItem(words(cell))
    if isinstance(cell, Rate | Measure):
        made.setData(-math.inf if cell.value is None else cell.value, _ORDER)
    else:
        made.setData(cell.casefold() if isinstance(cell, str) else float(cell), _ORDER)
    if isinstance(cell, str):
        made.setToolTip(tip(cell))
    if isinstance(cell, Rate) and cell.sample:
        low, high = cell.interval
        about = f"{cell.hits:,} of {cell.sample:,}. The 95% interval runs from {low:.1%} to {high:.1%}."
        if cell.stands_out:
            about += " Worse than the rest of the team, beyond chance."
            made.setIcon(icon("alert-circle", "bad"))
        made.setToolTip(tip(about))
        made.setAccessibleDescription(about)
    return made
