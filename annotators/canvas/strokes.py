"""How figures and their tags are painted."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from annotators.canvas.scene import Figure
from annotators.canvas.view import View
from annotators.core.document import Element

HALO: Final = QColor(0, 0, 0, 175)
TAG_WIDTH_PIXELS: Final = 220
_DOT_PIXELS: Final = 6


def pen(painter: QPainter, colour: QColor | str, width: float, *, dashed: bool = False) -> QPen:
    """A width of 0 is one device pixel, which Qt paints several times faster than any other."""
    made = QPen(QColor(colour), width * painter.device().devicePixelRatio())
    made.setCosmetic(True)
    made.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
    made.setStyle(Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    return made


def outline(painter: QPainter, figures: Sequence[Figure], with_pen: QPen) -> None:
    """The painter is set to source coordinates."""
    painter.setPen(with_pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    rectangles = [figure.rectangle for figure in figures if figure.rectangle is not None]
    if rectangles:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawRects(rectangles)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, with_pen.widthF() > 0)
    for figure in figures:
        if figure.rectangle is None:
            for mark, polygon in zip(figure.marks, figure.polygons, strict=True):
                if len(mark.points) == 1:
                    _dot(painter, polygon.first(), with_pen)
                elif mark.closed:
                    painter.drawPolygon(polygon)
                else:
                    painter.drawPolyline(polygon)


def caption(element: Element) -> str:
    label = element.label or "no label"
    return f"{label}: {' '.join(element.text.split())}" if element.text else label


def tag(
    painter: QPainter, view: View, figure: Figure, text: str, colour: QColor, width: float = TAG_WIDTH_PIXELS
) -> None:
    """On the figure's highest point. The painter is set to screen coordinates."""
    metrics = painter.fontMetrics()
    text = metrics.elidedText(
        " ".join(text.split()), Qt.TextElideMode.ElideRight, round(min(width, TAG_WIDTH_PIXELS)) - 8
    )
    points = (point for polygon in figure.polygons for point in view.transform.map(polygon).toList())
    top, left = min((round(point.y()), round(point.x())) for point in points)
    plate = QRectF(left - 1, 0, metrics.horizontalAdvance(text) + 8, metrics.height() + 1)
    plate.moveBottom(top - 1)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(plate, 2, 2)
    luma = 0.299 * colour.redF() + 0.587 * colour.greenF() + 0.114 * colour.blueF()
    painter.setPen(QColor("#10141a" if luma > 0.45 else "white"))
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)


def _dot(painter: QPainter, at: QPointF, line_pen: QPen) -> None:
    fat = QPen(line_pen)
    fat.setWidthF(line_pen.widthF() + _DOT_PIXELS * painter.device().devicePixelRatio())
    fat.setCapStyle(Qt.PenCapStyle.RoundCap)
    painter.setPen(fat)
    painter.drawPoint(at)
    painter.setPen(line_pen)
