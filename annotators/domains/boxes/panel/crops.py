"""The part of the image that a shape holds, upright and without its neighbours."""

from typing import Final

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPixmap, QTransform

from annotators.canvas.backdrop import Picture
from annotators.canvas.scene import as_polygon
from annotators.core.geometry import heading_degrees, widened
from annotators.domains.boxes.shapes import Polygon, RotatedBox, Shape, Thing

_LARGEST_ZOOM: Final = 3.0
_MARGIN_PIXELS: Final = 2


def crop_of(thing: Thing | None, picture: Picture, room: QSize, ratio: float, tones: bytes | None) -> QPixmap:
    """Of the whole image, unless it is a shape."""
    bounds = thing.bounds if isinstance(thing, Shape) else (0, 0, picture.width, picture.height)
    turn = QTransform().rotate(-_slant(thing))
    outline = QPainterPath()
    outline.setFillRule(Qt.FillRule.WindingFill)
    for mark in thing.outlines if isinstance(thing, Polygon | RotatedBox) else ():
        outline.addPolygon(as_polygon(mark))
    if outline.isEmpty():
        outline.addRect(QRectF(QPointF(*bounds[:2]), QPointF(*bounds[2:])))
    upright = turn.map(outline).boundingRect()
    if isinstance(thing, Shape) and not isinstance(thing, Polygon):
        upright.adjust(-_MARGIN_PIXELS, -_MARGIN_PIXELS, _MARGIN_PIXELS, _MARGIN_PIXELS)
    width, height = max(upright.width(), 1), max(upright.height(), 1)
    scale = max(min(room.width() / width, room.height() / height, _LARGEST_ZOOM) * ratio, 1e-6)
    crop = QPixmap(max(round(width * scale), 1), max(round(height * scale), 1))
    crop.fill(Qt.GlobalColor.transparent)
    with QPainter(crop) as painter:
        painter.setTransform(turn * QTransform().scale(scale, scale).translate(-upright.x(), -upright.y()))
        if isinstance(thing, Polygon):
            painter.setClipPath(outline)
        area = widened(bounds, 4)
        # Told of a smaller scale than the canvas shows as squares, so that letters stay smooth.
        picture.paint(painter, area, min(scale, 2.0), tones)
    crop.setDevicePixelRatio(ratio)
    return crop


def _slant(thing: Thing | None) -> float:
    """In degrees, clockwise. A polygon has that of its baseline, or of its first side if it has four."""
    if isinstance(thing, RotatedBox):
        return thing.angle_degrees
    if not isinstance(thing, Polygon):
        return 0.0
    ring = thing.rings[0]
    line = thing.baseline or (ring[:2] if len(thing.rings) == 1 and len(ring) == 4 else ())
    if len(line) < 2:
        return 0.0
    angle = heading_degrees(line[0], line[-1])
    # Neither a ring's first corner nor a baseline's direction is certain, so it turns as little as it can.
    period = 180 if thing.baseline else 90
    return (angle + period / 2) % period - period / 2
