"""Paints how far a detection could be from each element and still count."""

import math
from typing import Final

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen

from annotators.canvas.widget import Canvas
from annotators.domains.symmetry import tolerances
from annotators.domains.symmetry.elements import Axis, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import Lattice

_MOST_VERTICES: Final = 600


def paint_zone(painter: QPainter, canvas: Canvas, shape: Symmetry) -> None:
    zone, edges = QPainterPath(), QPainterPath()
    if isinstance(shape, Axis) and shape.length:
        line, stroker = QLineF(*shape.start, *shape.end), QPainterPathStroker()
        stroker.setWidth(2 * tolerances.AXIS_DISTANCE * shape.length)
        stroker.setCapStyle(Qt.PenCapStyle.RoundCap)
        spine = QPainterPath(line.p1())
        spine.lineTo(line.p2())
        zone = stroker.createStroke(spine).simplified()
        for turn in (-tolerances.AXIS_DEGREES, tolerances.AXIS_DEGREES):
            half = QLineF.fromPolar(shape.length / 2, line.angle() + turn).p2()
            edges.moveTo(line.center() - half)
            edges.lineTo(line.center() + half)
    elif isinstance(shape, Ellipse):
        radius = tolerances.CENTRE_DISTANCE * math.dist(canvas.content.extent[:2], canvas.content.extent[2:])
        zone.addEllipse(QPointF(*shape.centre), radius, radius)
    elif isinstance(shape, Lattice):
        for point, side in _in_sight(shape, canvas):
            zone.addEllipse(point, side * tolerances.VERTEX_DISTANCE, side * tolerances.VERTEX_DISTANCE)
    zone, edges = canvas.view.transform.map(zone), canvas.view.transform.map(edges)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillPath(zone, QColor(255, 255, 255, 28))
    for pen in (QPen(QColor(0, 0, 0, 140), 1), QPen(QColor(255, 255, 255, 220), 1, Qt.PenStyle.DashLine)):
        painter.strokePath(zone, pen)
        painter.strokePath(edges, pen)


def _in_sight(lattice: Lattice, canvas: Canvas) -> list[tuple[QPointF, float]]:
    """Each vertex with the shortest side at it. None if they are too many to tell anything."""
    (x0, y0, x1, y1), points = canvas.view.source_area(), lattice.points
    shown = [(index, p) for index, p in points.items() if x0 <= p[0] <= x1 and y0 <= p[1] <= y1]
    found = []
    for (r, c), point in shown if len(shown) <= _MOST_VERTICES else ():
        near = (points.get(index) for index in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)))
        found.append((QPointF(*point), min((math.dist(point, one) for one in near if one), default=0.0)))
    return found
