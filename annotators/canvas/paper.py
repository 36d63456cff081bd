"""Ink under the marks, drawn as lines at every zoom."""

from collections.abc import Iterable
from typing import Final

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from annotators.canvas.view import View
from annotators.core.ink import Ink, Stroke

# At a zoom of 100%. The view's limits then keep a lone symbol from filling the window.
_STROKE_PIXELS: Final = 11
_BYTES_PER_POINT: Final = 700
_DOT_PIXELS: Final = 3


class Paper:
    """It is made off the window's thread."""

    def __init__(self, ink: Ink) -> None:
        self.ink, self.unit = ink, ink.stroke_size / _STROKE_PIXELS
        (x0, y0, x1, y1), margin = ink.bounds, ink.stroke_size / 4
        self.extent = (x0 - margin, y0 - margin, x1 + margin, y1 + margin)
        self._lines = {one.id: QPolygonF([QPointF(x, y) for x, y in one.curve]) for one in ink.strokes}
        self.size_in_bytes = _BYTES_PER_POINT * sum(len(stroke.points) for stroke in ink.strokes)

    def draw(self, painter: QPainter, colour: QColor, width: float, strokes: Iterable[Stroke]) -> None:
        """The painter is set to source coordinates; `width` is in pixels."""
        for stroke in strokes:
            draw_line(painter, self._lines[stroke.id], colour, width)

    def thumbnail(self, pixels: int) -> QImage:
        # A view keeps a margin, which a thumbnail cannot spare.
        view = View(pixels + 40, pixels * 3 // 4 + 40, unit=self.unit).fitted(self.extent)
        image = QImage(pixels, pixels * 3 // 4, QImage.Format.Format_RGB32)
        image.fill(QColor("white"))
        with QPainter(image) as painter:
            painter.translate(-20, -20)
            painter.setTransform(view.transform, True)
            self.draw(painter, QColor("#1b2230"), 2.0, self.ink.strokes)
        return image


def draw_line(painter: QPainter, line: QPolygonF, colour: QColor, width: float) -> None:
    """With a round nib of `width` pixels."""
    dot = line.size() == 1
    nib = QPen(colour, (width + _DOT_PIXELS * dot) * painter.device().devicePixelRatio())
    nib.setCosmetic(True)
    nib.setCapStyle(Qt.PenCapStyle.RoundCap)
    nib.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(nib)
    # On screen, since Qt's fixed tolerances would merge the points of ink in very small units.
    transform = painter.transform()
    painter.resetTransform()
    if dot:
        painter.drawPoint(transform.map(line.first()))
    else:
        painter.drawPolyline(transform.map(line))
    painter.setTransform(transform)
