"""Shows a typeset expression, whose symbols have the colours of their ink and can be clicked."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Final

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from annotators.canvas.panel import Host
from annotators.canvas.view import rectangle

if TYPE_CHECKING:
    from annotators.domains.ink.typeset import Piece, Typeset

_LARGEST_SCALE: Final = 1.9
_MARGIN_PIXELS: Final = 5


class Formula(QWidget):
    clicked = Signal(str)

    def __init__(self, host: Host, name: str) -> None:
        super().__init__()
        self._host = host
        self.typeset: Typeset | None = None
        self._paths: list[QPainterPath] = []
        self._instead = ""
        self._colours: Mapping[str, str] = {}
        self._selected: frozenset[str] = frozenset()
        self.setAccessibleName(name)
        self.setMinimumHeight(56)

    def present(self, typeset: "Typeset | None", instead: str = "") -> None:
        self.typeset, self._instead = typeset, instead
        self._paths = [_path(piece) for piece in typeset.pieces] if typeset else []
        self.update()

    def mark(self, colours: Mapping[str, str], selected: frozenset[str]) -> None:
        self._colours, self._selected = colours, selected
        self.update()

    def place_of(self, piece: "Piece") -> QRectF:
        return self._transform().mapRect(rectangle(piece.bounds)).adjusted(-3, -3, 3, 3)

    def _transform(self) -> QTransform:
        width, height = (max(side, 1.0) for side in self.typeset.size) if self.typeset else (1.0, 1.0)
        room = self.rect().adjusted(*[_MARGIN_PIXELS] * 2, *[-_MARGIN_PIXELS] * 2)
        scale = min(room.width() / width, room.height() / height, _LARGEST_SCALE)
        left, top = (self.width() - width * scale) / 2, (self.height() - height * scale) / 2
        return QTransform.fromTranslate(left, top).scale(scale, scale)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        places = {p.symbol_id or "": self.place_of(p) for p in self.typeset.pieces} if self.typeset else {}
        under = [one for one, place in places.items() if one and place.contains(event.position())]
        if under:
            self.clicked.emit(min(under, key=lambda one: places[one].width() * places[one].height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not (self.typeset and self.typeset.pieces):
                painter.setPen(self._host.colour("muted"))
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._instead
                )
                return
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._host.canvas.content.glow)
            for piece in (one for one in self.typeset.pieces if one.symbol_id in self._selected):
                painter.drawRoundedRect(self.place_of(piece), 4, 4)
            transform = self._transform()
            for piece, path in zip(self.typeset.pieces, self._paths, strict=True):
                colour = self._host.colour(self._colours.get(piece.symbol_id or "", "text"))
                if piece.text:
                    self._write(painter, piece.text, self.place_of(piece), colour)
                else:
                    painter.fillPath(transform.map(path), colour)

    def _write(self, painter: QPainter, text: str, place: QRectF, colour: QColor) -> None:
        """For letters that the math font lacks."""
        font = self.font()
        fitting = place.width() / max(self.fontMetrics().horizontalAdvance(text), 1) * font.pixelSize()
        font.setPixelSize(max(round(min(place.height(), fitting)), 1))
        painter.setFont(font)
        painter.setPen(colour)
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)


def _path(piece: "Piece") -> QPainterPath:
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for outline in piece.outlines:
        path.addPolygon(QPolygonF([QPointF(x, y) for x, y in outline]))
        path.closeSubpath()
    return path
