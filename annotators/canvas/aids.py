"""What is painted over the layer in each frame: handles, crosshair, loupe and minimap."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from annotators.canvas import strokes
from annotators.canvas.content import Content
from annotators.canvas.scene import Figure, as_polygon
from annotators.canvas.view import View
from annotators.core.document import Handle, Mark
from annotators.core.geometry import overshoot

_LOUPE_PIXELS: Final = 148
_LOUPE_POWER: Final = 4
_MINIMAP_PIXELS: Final = 190
_INSET_PIXELS: Final = 12
_FRAME: Final = QColor(20, 24, 30, 220)
_MOST_WITH_HALO: Final = 200


def paint_live(
    painter: QPainter, view: View, content: Content, figures: Sequence[Figure], width: float
) -> None:
    """Figures that are being drawn, dragged or hovered over."""
    painter.save()
    painter.setTransform(view.transform, True)
    if len(figures) > _MOST_WITH_HALO:
        strokes.outline(painter, figures, strokes.pen(painter, "white", 0))
    else:
        for figure in figures:
            around = (content.glow, 9) if content.on_paper else (strokes.HALO, width + 2)
            own = max(width, strokes.INK_PIXELS) if content.on_paper else width
            strokes.outline(painter, [figure], strokes.pen(painter, *around))
            strokes.outline(painter, [figure], strokes.pen(painter, content.colour_of(figure), own))
    painter.restore()


def paint_overlays(painter: QPainter, view: View, marks: Sequence[Mark], colour: QColor) -> None:
    """A closed overlay is a selection band; an open one is a line in the making, or a guide."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for mark in marks:
        line = view.transform.map(as_polygon(mark))
        if mark.closed:
            painter.setPen(QPen(colour, 1))
            painter.setBrush(QColor(colour.red(), colour.green(), colour.blue(), 30))
            painter.drawPolygon(line)
            continue
        if mark.style != "plain":
            strokes.line(painter, mark, line, strokes.pen(painter, colour, 2.6))
            continue
        for line_pen in (QPen(strokes.HALO, 3.5), QPen(colour, 1.6)):
            painter.setPen(line_pen)
            painter.drawPolyline(line)
        painter.setBrush(QColor("white"))
        for at in range(line.size() - 1):
            radius = 2.5 if at else 4.5
            painter.drawEllipse(line.at(at), radius, radius)


def paint_handles(
    painter: QPainter, view: View, handles: Sequence[Handle], active: Handle | None, colour: QColor
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    transform = view.transform
    for handle in handles:
        at = transform.map(QPointF(*handle.at))
        radius = (2.5 if handle.role == "insert" else 4.5 if handle.role == "turn" else 3.5) + 1.5 * (
            handle == active
        )
        painter.setPen(QPen(_FRAME, 1))
        painter.setBrush(colour if handle == active or handle.role == "insert" else QColor("white"))
        if handle.role in ("insert", "turn"):
            painter.drawEllipse(at, radius, radius)
        else:
            painter.drawRect(QRectF(at.x() - radius, at.y() - radius, 2 * radius, 2 * radius))


def paint_prompt(painter: QPainter, text: str, under: QPointF) -> None:
    metrics = painter.fontMetrics()
    plate = QRectF(
        round(under.x()), round(under.y()) + 7, metrics.horizontalAdvance(text) + 12, metrics.height() + 4
    )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(20, 24, 30, 170))
    painter.drawRoundedRect(plate, 4, 4)
    painter.setPen(QColor("white"))
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)


def paint_crosshair(painter: QPainter, at: QPointF, frame: QRectF) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    lines = [
        QLineF(frame.left(), at.y(), frame.right(), at.y()),
        QLineF(at.x(), frame.top(), at.x(), frame.bottom()),
    ]
    # Dark dashes on a light line show on any image.
    for line_pen in (
        QPen(QColor(255, 255, 255, 170), 0),
        QPen(QColor(0, 0, 0, 170), 0, Qt.PenStyle.DashLine),
    ):
        painter.setPen(line_pen)
        painter.drawLines(lines)


def paint_loupe(
    painter: QPainter,
    view: View,
    content: Content,
    at: QPointF,
    figures: Sequence[Figure],
    marks: Sequence[Mark],
    colour: QColor,
) -> None:
    frame = QRectF(view.width - _LOUPE_PIXELS - _INSET_PIXELS, _INSET_PIXELS, _LOUPE_PIXELS, _LOUPE_PIXELS)
    if frame.adjusted(-60, -60, 60, 60).contains(at):
        frame.moveLeft(_INSET_PIXELS)
    close = replace(
        view,
        width=_LOUPE_PIXELS,
        height=_LOUPE_PIXELS,
        centre=view.to_source(at),
        scale=view.scale * _LOUPE_POWER,
    )
    _begin_inset(painter, frame, close, content)
    paint_live(painter, close, content, figures, 1.6)
    paint_overlays(painter, close, marks, colour)
    paint_crosshair(
        painter, QPointF(_LOUPE_PIXELS / 2, _LOUPE_PIXELS / 2), QRectF(0, 0, _LOUPE_PIXELS, _LOUPE_PIXELS)
    )
    _end_inset(painter, frame)


def minimap(view: View, content: Content) -> tuple[QRectF, View] | None:
    """Its place and its own view. There is none while the whole source is in sight."""
    if overshoot(content.extent, view.source_area()) * view.scale < 2:
        return None
    small = replace(view, width=_MINIMAP_PIXELS, height=_MINIMAP_PIXELS).fitted(content.extent)
    size = small.on_screen(content.extent).size()
    small = replace(small, width=max(round(size.width()), 8), height=max(round(size.height()), 8))
    corner = (view.width - small.width - _INSET_PIXELS, view.height - small.height - _INSET_PIXELS)
    return QRectF(*corner, small.width, small.height), small


def paint_minimap(painter: QPainter, view: View, content: Content) -> None:
    if found := minimap(view, content):
        (frame, small), colour = found, content.colours.accent
        _begin_inset(painter, frame, small, content)
        painter.setPen(QPen(colour, 2))
        painter.setBrush(QColor(colour.red(), colour.green(), colour.blue(), 40))
        painter.drawRect(small.on_screen(view.source_area()))
        _end_inset(painter, frame)


def _begin_inset(painter: QPainter, frame: QRectF, view: View, content: Content) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setClipRect(frame)
    painter.fillRect(frame, content.ground)
    painter.translate(frame.topLeft())
    if content.picture:
        painter.save()
        painter.setTransform(view.transform, True)
        content.paint_source(painter, view.source_area(), view.scale * painter.device().devicePixelRatio())
        painter.restore()


def _end_inset(painter: QPainter, frame: QRectF) -> None:
    painter.restore()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for line_pen in (QPen(_FRAME, 3), QPen(QColor("white"), 1)):
        painter.setPen(line_pen)
        painter.drawRoundedRect(frame.adjusted(-0.5, -0.5, 0.5, 0.5), 2, 2)
