"""How figures and their tags are painted."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Final

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from annotators.canvas.lettering import isolated
from annotators.canvas.scene import Figure
from annotators.canvas.view import View
from annotators.core.document import Element, Mark

HALO: Final = QColor(0, 0, 0, 175)
TAG_WIDTH_PIXELS: Final = 220
INK_PIXELS: Final = 2.8
_DOT_PIXELS: Final = 6
_ARROW_PIXELS: Final = 9
_WAVE_PIXELS: Final = 12
_MOST_WAVES: Final = 300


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
    transform = painter.transform()
    painter.resetTransform()
    for figure in figures:
        if figure.rectangle is None:
            for mark, polygon in zip(figure.marks, figure.polygons, strict=True):
                dashed = figure.element.pending and mark.style == "wiggly"
                line(painter, mark, transform.map(polygon), with_pen, dashed=dashed)
    painter.setTransform(transform)


def line(painter: QPainter, mark: Mark, points: QPolygonF, with_pen: QPen, *, dashed: bool = False) -> None:
    """The painter and `points` are in screen coordinates, in which waves and arrowheads have their size."""
    if mark.style == "hair":
        _hairline(painter, points, with_pen.color(), closed=mark.closed)
        return
    ratio, own = painter.device().devicePixelRatio(), QPen(with_pen)
    if not mark.closed:
        own.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        own.setCapStyle(Qt.PenCapStyle.RoundCap)
    if mark.style == "thin" and own.widthF():
        own.setWidthF(max(own.widthF() * 0.55, 1.2 * ratio))
    if len(mark.points) == 1:
        own.setWidthF(own.widthF() + _DOT_PIXELS * ratio)
        own.setCapStyle(Qt.PenCapStyle.RoundCap)
    painter.setPen(own)
    if len(mark.points) == 1:
        painter.drawPoint(points.first())
        return
    if mark.arrow:
        painter.drawPolyline(_arrowhead(points))
    if dashed or mark.style == "dashed":
        # Qt counts dashes in pen widths, and a halo's must match those of the line on it.
        width = max(own.widthF() / ratio, 1.0)
        own.setDashPattern([6 / width, 5 / width])
        own.setCapStyle(Qt.PenCapStyle.FlatCap)
        painter.setPen(own)
    if mark.closed:
        painter.drawPolygon(points)
    else:
        painter.drawPolyline(_waves(points) if mark.style == "wiggly" else points)


def _hairline(painter: QPainter, points: QPolygonF, colour: QColor, *, closed: bool) -> None:
    """For hundreds of long lines, which a wide pen paints ten times as slowly. The halo is a shadow."""
    painter.setPen(QPen(colour, 0))
    for shift in (1.0,) if colour == HALO else (-0.5, 0.0):
        (painter.drawPolygon if closed else painter.drawPolyline)(points.translated(shift, shift))


def name_of(element: Element) -> str:
    return element.label or ("no label" if element.own_labels is None else element.kind)


def caption(element: Element) -> str:
    sure = "" if element.confidence is None else f", {element.confidence:.2f}"
    label = name_of(element) + f" (suggested{sure})" * element.pending
    return f"{label}: {isolated(' '.join(element.text.split()))}" if element.text else label


def tag(
    painter: QPainter, view: View, figure: Figure, text: str, colour: QColor, width: float = TAG_WIDTH_PIXELS
) -> None:
    """On the figure's highest point, unless its look says where. The painter is in screen coordinates."""
    if not text:
        return
    metrics = painter.fontMetrics()
    text = metrics.elidedText(
        " ".join(text.split()), Qt.TextElideMode.ElideRight, round(min(width, TAG_WIDTH_PIXELS)) - 8
    )
    plate = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height() + 1)
    if figure.look.tag_at:
        plate.moveCenter(view.transform.map(QPointF(*figure.look.tag_at)))
    else:
        points = (point for polygon in figure.polygons for point in view.transform.map(polygon).toList())
        top, left = min((round(point.y()), round(point.x())) for point in points)
        plate.moveBottomLeft(QPointF(left - 1, top - 1))
    paint_plate(painter, plate, text, colour)


def paint_plate(painter: QPainter, plate: QRectF, text: str, colour: QColor) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(plate, 2, 2)
    luma = 0.299 * colour.redF() + 0.587 * colour.greenF() + 0.114 * colour.blueF()
    painter.setPen(QColor("#10141a" if luma > 0.45 else "white"))
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, isolated(text))


def _arrowhead(points: QPolygonF) -> QPolygonF:
    tip = points.last()
    back = next((point for point in reversed(points.toList()) if point != tip), tip)
    angle = QLineF(tip, back).angle()
    left, right = (tip + QLineF.fromPolar(_ARROW_PIXELS, angle + turn).p2() for turn in (-26, 26))
    return QPolygonF([left, tip, right])


def _waves(points: QPolygonF) -> QPolygonF:
    waved = []
    for start, end in pairwise(points.toList()):
        piece = QLineF(start, end)
        steps = 8 * min(max(round(piece.length() / _WAVE_PIXELS), 1), _MOST_WAVES)
        aside = QLineF.fromPolar(2.5, piece.angle() + 90).p2()
        waved += [piece.pointAt(at / steps) + aside * math.sin(at * math.pi / 4) for at in range(steps + 1)]
    return QPolygonF(waved)
