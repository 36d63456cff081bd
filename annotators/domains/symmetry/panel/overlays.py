"""Paints the image over itself, mirrored or turned, so that a wrong label shows double."""

from typing import Literal, TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QTransform

from annotators.canvas.scene import as_polygon
from annotators.canvas.view import rectangle
from annotators.canvas.widget import Canvas
from annotators.core.document import Document, Mark
from annotators.core.geometry import heading_degrees
from annotators.domains.symmetry.elements import CONTINUOUS, UNKNOWN_FOLD, Axis, Ellipse, Symmetry
from annotators.domains.symmetry.matching import BAND
from annotators.domains.symmetry.projection import turning

Mode: TypeAlias = Literal["blend", "flicker", "difference", "none"]

# No pattern of a small fold looks the same after this turn.
_ANY_ANGLE_DEGREES = 137.5


def paint_copy(painter: QPainter, canvas: Canvas, shape: Symmetry, mode: Mode) -> None:
    found = (
        _mirrored(shape)
        if isinstance(shape, Axis)
        else _turned(shape)
        if isinstance(shape, Ellipse)
        else None
    )
    if found is None or mode == "none":
        return
    (region, motion), view, content = found, canvas.view, canvas.content
    outline = QPainterPath()
    outline.addPolygon(as_polygon(region))
    needed = outline.boundingRect()
    if motion.isAffine():
        needed &= motion.inverted()[0].mapRect(rectangle(view.source_area()))
    painter.save()
    painter.setTransform(view.transform)
    painter.setClipRect(rectangle(content.extent))
    painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
    painter.setTransform(motion, True)
    if mode == "difference":
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Difference)
    painter.setOpacity(0.5 if mode == "blend" else 1.0)
    area = (needed.left(), needed.top(), needed.right(), needed.bottom())
    content.paint_source(painter, area, view.scale * painter.device().devicePixelRatio())
    painter.restore()
    if isinstance(shape, Axis):
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QColor(255, 255, 255, 130))
        painter.drawPolygon(view.transform.map(as_polygon(region)))


def _mirrored(axis: Axis) -> tuple[Mark, QTransform] | None:
    if not axis.length:
        return None
    (x0, y0), (x1, y1) = axis.start, axis.end
    dx, dy, angle = (y1 - y0) * BAND, (x0 - x1) * BAND, heading_degrees(axis.start, axis.end)
    band = Mark(((x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy)))
    return band, QTransform.fromTranslate(x0, y0).rotate(angle).scale(1, -1).rotate(-angle).translate(
        -x0, -y0
    )


def _turned(ellipse: Ellipse) -> tuple[Mark, QTransform] | None:
    if ellipse.fold == UNKNOWN_FOLD or not all(ellipse.semi_axes):
        return None
    matrix = turning(ellipse, _ANY_ANGLE_DEGREES if ellipse.fold == CONTINUOUS else 360 / ellipse.fold)
    # Qt's matrices multiply from the other side, and it takes a positive last coordinate for "in front".
    return ellipse.marks(Document())[0], QTransform(*matrix.T.flatten().tolist())
