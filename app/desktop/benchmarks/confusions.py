"""A system's confusion matrices, each beside its commonest confusions."""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from annotators.canvas.parts import ElidedLabel, column, row, styled, tip
from annotators.core.metrics import percent
from app.desktop.benchmarks.sheet_view import SheetView
from app.desktop.forms import choice
from app.desktop.theme import colour
from app.desktop.widgets import ROOT, Index, Role, explain_empty
from review.benchmark.comparing import Analysis
from review.benchmark.comparison_reports import CONFUSION_COLUMNS, confusion_rows
from review.benchmark.html_report import labels_of
from review.benchmark.intervals import Matrix
from review.benchmark.pictures import COLOURS
from review.benchmark.sheets import Column, Sheet

_LONGEST_LABEL: Final = 150
_HINT: Final = "Rows are the truth and columns the result. Choose a cell for its share and interval."


class Confused(NamedTuple):
    """It is made off the window's thread."""

    matrix: Matrix
    labels: Sequence[str]
    commonest: Sheet


def confused_in(analysis: Analysis) -> dict[str, list[Confused]]:
    def made(matrix: Matrix) -> Confused:
        rows = [one for one in confusion_rows(matrix) if one[0] != one[1]]
        columns = (*CONFUSION_COLUMNS[:3], Column("Share", percent))
        return Confused(matrix, labels_of(matrix), Sheet("", "", columns, rows))

    return {one.system.name: [made(matrix) for matrix in one.matrices] for one in analysis.ranking}


class _Cells(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.matrix = Matrix("", {}, {})
        self.labels: Sequence[str] = ()

    def fill(self, matrix: Matrix, labels: Sequence[str]) -> None:
        self.beginResetModel()
        self.matrix, self.labels = matrix, labels
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.labels)

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.rowCount(parent)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        label = self.labels[section] if 0 <= section < len(self.labels) else ""
        return label if role == Role.DisplayRole else tip(label) if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        cell = (self.labels[index.row()], self.labels[index.column()])
        share = self.matrix.shares.get(cell)
        if role in (Role.ToolTipRole, Role.AccessibleDescriptionRole):
            return tip(self.about(index)) if role == Role.ToolTipRole else self.about(index)
        if role == Role.BackgroundRole and share:
            shade = QColor(COLOURS["right" if cell[0] == cell[1] else "wrong"])
            shade.setAlphaF(0.14 + 0.42 * (share.value or 0))
            return shade
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        return f"{self.matrix.counts[cell]:,}" if role == Role.DisplayRole and share else None

    def about(self, index: Index) -> str:
        cell = (self.labels[index.row()], self.labels[index.column()])
        text = f"Truth “{cell[0]}”, result “{cell[1]}”: {self.matrix.counts.get(cell, 0):,}"
        if cell not in self.matrix.shares:
            return text
        main, ends = Column("", percent).words(self.matrix.shares[cell])
        return f"{text}, {main} of the row" + (f" (95% interval {ends})" if ends else "")


class _Heads(QHeaderView):
    """Labels too long for a column stand upright."""

    def __init__(self, orientation: Qt.Orientation) -> None:
        super().__init__(orientation)
        self.length_of_labels, self.upright = 0, False
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSectionSize(16)

    def sizeHint(self) -> QSize:
        level = self.orientation() == Qt.Orientation.Horizontal and not self.upright
        return QSize(self.length_of_labels + 14, 26 if level else self.length_of_labels + 14)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        label = self.model().headerData(section, self.orientation())
        text = self.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, _LONGEST_LABEL)
        painter.fillRect(rect, colour("surface"))
        painter.setPen(colour("muted"))
        sides = Qt.AlignmentFlag
        if self.orientation() == Qt.Orientation.Vertical:
            painter.drawText(rect.adjusted(0, 0, -7, 0), sides.AlignRight | sides.AlignVCenter, text)
        elif self.fontMetrics().horizontalAdvance(text) > rect.width() - 2:
            painter.translate(rect.bottomLeft())
            painter.rotate(-90)
            painter.drawText(QRect(6, 0, rect.height(), rect.width()), sides.AlignVCenter, text)
        else:
            painter.drawText(rect.adjusted(0, 0, 0, -4), sides.AlignHCenter | sides.AlignBottom, text)


class ConfusionsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._found: dict[str, list[Confused]] = {}
        self.system, self.kind, self.about = choice(), choice(), ElidedLabel(_HINT)
        self.cells, self.table, self.commonest = _Cells(), QTableView(), SheetView("The commonest confusions")
        self._columns, self._rows = _Heads(Qt.Orientation.Horizontal), _Heads(Qt.Orientation.Vertical)
        for widget, name in (
            (self.system, "System"),
            (self.kind, "Matrix"),
            (self.table, "Confusion matrix"),
        ):
            widget.setAccessibleName(name)
        self.system.setMinimumWidth(180)
        self.kind.setMinimumWidth(240)
        self.table.setHorizontalHeader(self._columns)
        self.table.setVerticalHeader(self._rows)
        styled(self.table, "boxed").setModel(self.cells)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.setTabKeyNavigation(False)
        self.table.setCornerButtonEnabled(False)
        self.table.setShowGrid(False)
        self.table.setAlternatingRowColors(True)
        self.table.setStyleSheet("QTableCornerButton::section { background: transparent; border: none }")
        explain_empty(self.commonest, "This system confuses none of them.")
        self.commonest.setFixedWidth(420)
        parts = (row(self.system, self.kind, None), row(self.table, self.commonest), self.about)
        self.setLayout(column(*parts, margins=(0, 10, 0, 0)))
        self.system.activated.connect(self._offer_kinds)
        self.kind.activated.connect(self._show)
        self.table.selectionModel().currentChanged.connect(self._follow_cell)
        self.commonest.selectionModel().currentChanged.connect(self._follow_confusion)

    def present(self, found: dict[str, list[Confused]]) -> None:
        before = self.system.currentText() if found.keys() == self._found.keys() else ""
        self._found = found
        self.system.clear()
        self.system.addItems(list(found))
        self.system.setCurrentText(before)
        self._offer_kinds()

    def _offer_kinds(self) -> None:
        before = self.kind.currentText()
        self.kind.clear()
        self.kind.addItems([one.matrix.title for one in self._found.get(self.system.currentText(), ())])
        self.kind.setCurrentText(before)
        self._show()

    def _show(self) -> None:
        own, at = self._found.get(self.system.currentText(), []), self.kind.currentIndex()
        matrix, labels, commonest = own[at] if own else (Matrix("", {}, {}), (), Sheet("", "", (), ()))
        advance = self.fontMetrics().horizontalAdvance
        longest = min(max(map(advance, sorted(labels, key=len)[-20:]), default=0) + 2, _LONGEST_LABEL)
        width = max(advance(f"{max(matrix.counts.values(), default=0):,}") + 12, 28)
        roomy = len(labels) * (longest + 14) < 440
        self._columns.upright = longest > width and not roomy
        self._columns.length_of_labels = self._rows.length_of_labels = longest
        self._columns.setDefaultSectionSize(max(width, longest + 14) if roomy else width)
        self._rows.setDefaultSectionSize(24)
        self.cells.fill(matrix, labels)
        self.table.updateGeometries()
        self.commonest.present(commonest)
        self.about.setText(_HINT)

    def _follow_cell(self, index: QModelIndex) -> None:
        self.about.setText(self.cells.about(index) if index.isValid() else _HINT)

    def _follow_confusion(self) -> None:
        if (at := self.commonest.current_row) is not None:
            true, given = map(self.cells.labels.index, self.commonest.sheet.rows[at][:2])
            self.table.setCurrentIndex(self.cells.index(true, given))
