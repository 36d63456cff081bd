"""A sheet as a table, with each interval under its figure."""

import math
from typing import Any, Final

from PySide6.QtCore import QAbstractTableModel, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from annotators.canvas.parts import styled, tip
from annotators.core.files.names import natural_key
from app.desktop.theme import colour
from app.desktop.widgets import LEFT, RIGHT, ROOT, Index, Role
from review.benchmark.intervals import Estimate
from review.benchmark.sheets import NOT_RUN, Cell, Sheet

_WORDS: Final = Role.UserRole
_PADDING: Final = 7
_WIDEST: Final = 240
_FEW_COLUMNS: Final = 6
_SHORT_TITLE: Final = 8
_NARROWEST_TEXT: Final = 100


class _Cells(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet("", "", (), ())
        # The sheet's row behind each of the table's.
        self.order: list[int] = []
        # The sorted column and its arrow. Qt's own would cover a title that is set to the right.
        self._sorted = (-1, "")

    def fill(self, sheet: Sheet) -> None:
        self.beginResetModel()
        self.sheet, self.order, self._sorted = sheet, list(range(len(sheet.rows))), (-1, "")
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.sheet.columns)

    @property
    def is_crowded(self) -> bool:
        return len(self.sheet.columns) > _FEW_COLUMNS

    def head(self, section: int) -> str:
        """In a crowded table, a title takes two lines."""
        title = self.sheet.columns[section].title
        spaces = [at for at, letter in enumerate(title) if letter == " "]
        if not (self.is_crowded and spaces and len(title) > _SHORT_TITLE):
            return title
        middle = min(spaces, key=lambda at: abs(2 * at - len(title)))
        return f"{title[:middle]}\n{title[middle + 1 :]}"

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or not 0 <= section < len(self.sheet.columns):
            return None
        column = self.sheet.columns[section]
        if role == Role.DisplayRole and section == self._sorted[0]:
            return self.head(section) + self._sorted[1]
        if role == Role.TextAlignmentRole:
            return RIGHT if column.shown else LEFT
        return (
            self.head(section)
            if role == Role.DisplayRole
            else tip(column.about or column.title)
            if role == Role.ToolTipRole
            else None
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column = self.sheet.columns[index.column()]
        if role == Role.TextAlignmentRole:
            return RIGHT if column.shown else LEFT
        if role not in (_WORDS, Role.DisplayRole, Role.ToolTipRole):
            return None
        main, ends = column.words(self.sheet.rows[self.order[index.row()]][index.column()])
        text = f"{main} ({ends})" if ends else main
        # The figure above has the unit.
        ends = ends.replace("%", "") if self.is_crowded else ends
        return (main, ends) if role == _WORDS else text if role == Role.DisplayRole else tip(text)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self.sheet.columns):
            numeric = self.sheet.columns[column].shown is not None
            keys = [_key(row[column], numeric) for row in self.sheet.rows]
            self.beginResetModel()
            self._sorted = (column, " ↓" if order == Qt.SortOrder.DescendingOrder else " ↑")
            self.order.sort(key=keys.__getitem__, reverse=order == Qt.SortOrder.DescendingOrder)
            # What has no figure stays last either way.
            self.order.sort(key=lambda at: keys[at] == math.inf)
            self.endResetModel()


def _key(cell: Cell, numeric: bool) -> Any:
    value = cell.value if isinstance(cell, Estimate) else cell
    return (value if isinstance(value, int | float) else math.inf) if numeric else natural_key(str(value))


class _Painter(QStyledItemDelegate):
    lines = 1

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        (main, ends), side = index.data(_WORDS), Qt.AlignmentFlag(index.data(Role.TextAlignmentRole))
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colour("selected"))
        line = option.rect.adjusted(_PADDING, 4, -_PADDING, 0)
        line.setHeight(option.fontMetrics.height())
        painter.setPen(colour("muted" if main in (NOT_RUN, "n/a") else "text"))
        painter.drawText(
            line, side, option.fontMetrics.elidedText(main, Qt.TextElideMode.ElideMiddle, line.width())
        )
        if ends:
            painter.setPen(colour("muted"))
            painter.setFont(_small(option.font))
            painter.drawText(line.translated(0, line.height() - 1), side, ends)
        painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        main, ends = index.data(_WORDS)
        width = max(
            option.fontMetrics.horizontalAdvance(main),
            QFontMetrics(_small(option.font)).horizontalAdvance(ends),
        )
        return QSize(width + 2 * _PADDING + 2, self.lines * option.fontMetrics.height() + 8)


def _small(font: QFont) -> QFont:
    made = QFont(font)
    made.setPixelSize(11)
    return made


class SheetView(QTableView):
    def __init__(self, title: str, *, sorting: bool = True) -> None:
        # A tree view would ask about every row at once, which takes half a second for 100,000.
        super().__init__(showGrid=False, wordWrap=False)
        self.verticalHeader().hide()
        self.verticalHeader().setResizeContentsPrecision(100)
        self.horizontalHeader().setHighlightSections(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        styled(self, "boxed").setAccessibleName(title)
        self._cells, self._painter = _Cells(), _Painter(self)
        self._needs: list[int] = []
        self.setModel(self._cells)
        self.setItemDelegate(self._painter)
        self.setSortingEnabled(sorting)
        self.horizontalHeader().setSortIndicatorShown(False)
        self.horizontalHeader().setStretchLastSection(False)
        self.horizontalHeader().setMinimumSectionSize(20)

    @property
    def sheet(self) -> Sheet:
        return self._cells.sheet

    @property
    def current_row(self) -> int | None:
        """In the sheet, however the table is sorted."""
        index = self.currentIndex()
        return self._cells.order[index.row()] if index.isValid() else None

    @property
    def full_height(self) -> int:
        rows = len(self.sheet.rows) * self.verticalHeader().defaultSectionSize()
        return self.horizontalHeader().sizeHint().height() + rows + 14

    def present(self, sheet: Sheet) -> None:
        cells = (cell for row in sheet.rows[:200] for cell in row)
        self._painter.lines = 1 + any(isinstance(cell, Estimate) and cell.low is not None for cell in cells)
        # Scroll bars come and go meanwhile, and each time the width is shared out.
        self._needs = []
        self.verticalHeader().setDefaultSectionSize(self._painter.lines * self.fontMetrics().height() + 8)
        self._cells.fill(sheet)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        heads = (
            self.fontMetrics().size(0, self._cells.head(at)).width() * 1.1 for at in range(len(sheet.columns))
        )
        room = 24 if self.isSortingEnabled() else 16
        self._needs = [
            min(max(round(h) + room, self.sizeHintForColumn(at)), _WIDEST) for at, h in enumerate(heads)
        ]
        self._share_width()

    def select(self, row: int) -> None:
        self.setCurrentIndex(self._cells.index(row, 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        """A last column of text takes all the slack. Otherwise the columns of text give what is lacking."""
        spare, widths = self.viewport().width() - sum(self._needs), list(self._needs)
        texts = [at for at, column in enumerate(self.sheet.columns) if widths and not column.shown]
        if widths and not self.sheet.columns[-1].shown:
            widths[-1] = max(widths[-1] + spare, _NARROWEST_TEXT)
        elif spare > 0:
            # A column of ranks stays narrow.
            start = min(texts, default=0)
            widths[start:] = [width + spare // len(widths[start:]) for width in widths[start:]]
        else:
            for at in texts:
                widths[at] = max(widths[at] + spare // len(texts), min(widths[at], _NARROWEST_TEXT))
        for at, width in enumerate(widths):
            self.horizontalHeader().resizeSection(at, width)
