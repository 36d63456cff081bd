"""Crops in rows, grouped by label. A click or Space marks a bad one."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby
from typing import Final

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from annotators.canvas.parts import tip
from annotators.core.files.names import natural_key
from app.desktop.icons import glyph
from app.desktop.pages.search_crops import HEIGHT_PIXELS, Crop
from app.desktop.states import LOOKS
from app.desktop.theme import colour
from app.wording import counted
from storage.records import Item

_GAP_PIXELS: Final = 8
_EDGE_PIXELS: Final = 16
_HEAD_PIXELS: Final = 32
_TEXT_PIXELS: Final = 24


class CropGrid(QAbstractScrollArea):
    marks_changed = Signal()
    opened = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.crops: list[Crop] = []
        self.marked: set[tuple[Item, str]] = set()
        self.message = ""
        self._places: list[QRect] = []
        self._heads: list[tuple[int, str]] = []
        self._current = 0
        self.setAccessibleName("Crops")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(40)

    def present(self, crops: Sequence[Crop], message: str = "") -> None:
        self.crops, self.message = sorted(crops, key=lambda crop: natural_key(crop.group)), message
        self._current = min(self._current, max(len(crops) - 1, 0))
        self._lay_out()

    def place_of(self, at: int) -> QRect:
        return self._places[at].translated(0, -self.verticalScrollBar().value())

    def _lay_out(self) -> None:
        self._places, self._heads, top = [], [], 0
        for group, members in groupby(self.crops, key=lambda crop: crop.group):
            crops, left = list(members), _EDGE_PIXELS
            self._heads.append((top, f"{group}   ·   {counted(len(crops), 'hit')}"))
            top += _HEAD_PIXELS
            height = HEIGHT_PIXELS + _TEXT_PIXELS * any(crop.text for crop in crops)
            for crop in crops:
                width = round(crop.image.deviceIndependentSize().width())
                if left > _EDGE_PIXELS and left + width > self.viewport().width() - _EDGE_PIXELS:
                    left, top = _EDGE_PIXELS, top + height + _GAP_PIXELS
                self._places.append(QRect(left, top, width, height))
                left += width + _GAP_PIXELS
            top += height + _GAP_PIXELS
        self.verticalScrollBar().setRange(0, max(top - self.viewport().height(), 0))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.viewport().update()

    def _at(self, position: QPoint) -> int | None:
        return next((at for at in self._in_sight() if self.place_of(at).contains(position)), None)

    def _in_sight(self) -> range:
        top = self.verticalScrollBar().value()
        first = bisect_left(self._places, top, key=QRect.bottom)
        return range(first, bisect_left(self._places, top + self.viewport().height(), key=QRect.top))

    def _toggle(self, at: int) -> None:
        self._current = at
        self.marked ^= {self.crops[at].key}
        self.viewport().update()
        self.marks_changed.emit()

    def _go(self, at: int) -> None:
        self._current = min(max(at, 0), len(self.crops) - 1)
        place, bar = self._places[self._current], self.verticalScrollBar()
        bar.setValue(
            min(
                max(bar.value(), place.bottom() + _GAP_PIXELS - self.viewport().height()),
                place.top() - _HEAD_PIXELS,
            )
        )
        self.viewport().update()

    def _in_next_row(self, way: int) -> int:
        here = self._places[self._current]
        others = (at for at, place in enumerate(self._places) if (place.top() - here.top()) * way > 0)

        def distance(at: int) -> tuple[int, float]:
            return abs(self._places[at].top() - here.top()), math.fabs(
                self._places[at].center().x() - here.center().x()
            )

        return min(others, key=distance, default=self._current)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() == Qt.MouseButton.LeftButton
            and (at := self._at(event.position().toPoint())) is not None
        ):
            self._toggle(at)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (at := self._at(event.position().toPoint())) is not None:
            # Its first click was not meant as a mark.
            self._toggle(at)
            self.opened.emit(self.crops[at])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, keys = event.key(), Qt.Key
        if not self.crops:
            super().keyPressEvent(event)
        elif key in (keys.Key_Left, keys.Key_Right):
            self._go(self._current + (1 if key == keys.Key_Right else -1))
        elif key in (keys.Key_Up, keys.Key_Down):
            self._go(self._in_next_row(1 if key == keys.Key_Down else -1))
        elif key == keys.Key_Space:
            self._toggle(self._current)
        elif key in (keys.Key_Return, keys.Key_Enter):
            self.opened.emit(self.crops[self._current])
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            crop = self.crops[at] if (at := self._at(event.pos())) is not None else None
            text = (
                f"{crop.item.name}, {LOOKS[crop.item.state].words.lower()}\n{crop.text}".strip()
                if crop
                else ""
            )
            QToolTip.showText(event.globalPos(), tip(text), self)
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, bold = self.viewport().rect(), self.font()
        bold.setBold(True)
        with QPainter(self.viewport()) as painter:
            painter.fillRect(area, colour("window"))
            painter.setPen(colour("text" if self.crops else "muted"))
            if not self.crops:
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, self.message)
            painter.setFont(bold)
            for top, text in self._heads:
                head = QRect(_EDGE_PIXELS, top - self.verticalScrollBar().value(), area.width(), _HEAD_PIXELS)
                painter.drawText(head, Qt.AlignmentFlag.AlignVCenter, text)
            painter.setFont(self.font())
            for at in self._in_sight():
                self._paint_crop(
                    painter, self.crops[at], self.place_of(at), at == self._current and self.hasFocus()
                )

    def _paint_crop(self, painter: QPainter, crop: Crop, place: QRect, current: bool) -> None:
        bad, under = crop.key in self.marked, place.adjusted(4, HEIGHT_PIXELS, -4, 0)
        painter.fillRect(place, colour("bad_wash" if bad else "surface"))
        painter.drawImage(place.topLeft(), crop.image)
        painter.setPen(colour("text"))
        text = painter.fontMetrics().elidedText(crop.text, Qt.TextElideMode.ElideRight, under.width())
        painter.drawText(under, Qt.AlignmentFlag.AlignCenter, text)
        painter.setPen(QPen(colour("#e5322d" if bad else "border"), 3 if bad else 1))
        painter.drawRect(place)
        if bad:
            painter.fillRect(place.left(), place.top(), 20, 20, colour("#e5322d"))
            painter.drawPixmap(place.left() + 2, place.top() + 2, glyph("close", "#ffffff", 16))
        if current:
            painter.setPen(QPen(colour("accent"), 2))
            painter.drawRect(place.adjusted(-3, -3, 3, 3))
