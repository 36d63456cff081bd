"""A palette for labels that are signs, of which a list would show too few."""

import math
from collections.abc import Mapping
from typing import Final

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annotators.canvas.parts import tip
from app.desktop.theme import colour

_COLUMNS: Final = 12
_ROW_PIXELS: Final = 22
_MARGIN_PIXELS: Final = 6
_MOST_CELLS: Final = 156
_LONGEST_SIGN: Final = 3


class LabelGrid(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._glyphs: list[tuple[str, str]] = []
        self._used: set[str] = set()
        self._selected: set[str] = set()
        self._hover: str | None = None
        self.setAccessibleName("Palette")
        self.setMouseTracking(True)
        self.hide()

    def offer(self, glyphs: Mapping[str, str]) -> None:
        """It hides unless most of them fit a cell."""
        self._glyphs = list(glyphs.items())
        signs = sum(len(glyph) <= _LONGEST_SIGN for glyph in glyphs.values())
        self.setVisible(_COLUMNS < len(glyphs) <= _MOST_CELLS and signs > 0.7 * len(glyphs))
        self.setFixedHeight(math.ceil(len(glyphs) / _COLUMNS) * _ROW_PIXELS + 2)
        self.update()

    def mark(self, used: set[str], selected: set[str]) -> None:
        self._used, self._selected = used, selected
        self.update()

    def cells(self) -> dict[str, QRectF]:
        width = (self.width() - 2 * _MARGIN_PIXELS) / _COLUMNS
        return {
            name: QRectF(
                _MARGIN_PIXELS + at % _COLUMNS * width, at // _COLUMNS * _ROW_PIXELS, width, _ROW_PIXELS
            )
            for at, (name, _) in enumerate(self._glyphs)
        }

    def _name_at(self, position: QPointF) -> str | None:
        return next((name for name, cell in self.cells().items() if cell.contains(position)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover = self._name_at(event.position())
        self.setToolTip(tip(self._hover or ""))
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (name := self._name_at(event.position())):
            self.chosen.emit(name)

    def paintEvent(self, event: QPaintEvent) -> None:
        font = self.font()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for (name, glyph), cell in zip(self._glyphs, self.cells().values(), strict=True):
                chosen = name in self._selected
                if chosen or name == self._hover or name in self._used:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(
                        colour("button" if chosen else "hover" if name == self._hover else "selected")
                    )
                    painter.drawRoundedRect(cell.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
                font.setPixelSize(14 if len(glyph) == 1 else 10)
                painter.setFont(font)
                painter.setPen(colour("#ffffff" if chosen else "text"))
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, glyph.lstrip("\\")[:_LONGEST_SIGN])
