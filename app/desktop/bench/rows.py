"""The list that the side panels share, and how they paint a row."""

from PySide6.QtCore import QAbstractItemModel, QRect, Qt
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from app.desktop.theme import colour


class RowList(QTableView):
    """A table of one column, because unlike a list view it never visits rows that are out of sight."""

    def __init__(
        self, name: str, model: QAbstractItemModel, delegate: QStyledItemDelegate, row_pixels: int
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setModel(model)
        self.setItemDelegate(delegate)
        model.setParent(self)
        delegate.setParent(self)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(row_pixels)
        self.verticalHeader().setDefaultSectionSize(row_pixels)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.pressed_x = 0
        # A click must leave the keyboard with the canvas.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed_x = round(event.position().x())
        super().mousePressEvent(event)


def paint_ground(painter: QPainter, option: QStyleOptionViewItem, chosen: bool) -> QRect:
    """Returns the room inside."""
    area = option.rect.adjusted(4, 1, -4, -1)
    hovered = option.state & QStyle.StateFlag.State_MouseOver
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(colour("accent") if option.state & QStyle.StateFlag.State_HasFocus else Qt.PenStyle.NoPen)
    painter.setBrush(colour("selected" if chosen else "hover" if hovered else "surface"))
    painter.drawRoundedRect(area, 6, 6)
    return area.adjusted(6, 0, -6, 0)


def paint_text(
    painter: QPainter,
    area: QRect,
    text: str,
    tone: str = "text",
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> None:
    painter.setPen(colour(tone))
    shown = painter.fontMetrics().elidedText(text, elide, area.width())
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)


def paint_swatch(painter: QPainter, area: QRect, hex_colour: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(hex_colour))
    painter.drawRoundedRect(QRect(area.left(), area.center().y() - 5, 12, 12), 3, 3)
