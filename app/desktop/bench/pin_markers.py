"""Pins as numbered markers on the canvas."""

from collections import Counter
from typing import Final

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPen

from annotators.canvas.widget import Canvas
from app.desktop.bench.pins import Pins
from review.workflow.threads import Thread

_RADIUS: Final = 10.0
# They lie on the image, so they are the same in every theme.
_OPEN: Final = QColor("#c81e5b")
_RESOLVED: Final = QColor("#64748b")


class PinMarkers(QObject):
    def __init__(self, pins: Pins, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._pins, self._canvas = pins, canvas
        canvas.markers = self._paint
        canvas.installEventFilter(self)
        pins.changed.connect(canvas.update)

    def placed(self) -> list[tuple[Thread, QPointF, QPointF]]:
        """Each with its point and its head, on screen. The head stands aside, to leave the fault in sight."""
        canvas, found, crowd = self._canvas, [], Counter[tuple[int, int]]()
        if not canvas.content.show_marks or canvas.content.picture is None:
            return []
        for thread in self._pins.threads:
            if not thread.taken_back:
                point = canvas.view.transform.map(
                    QPointF(*(self._pins.place(thread) or canvas.content.extent[:2]))
                )
                spot = (round(point.x() / _RADIUS), round(point.y() / _RADIUS))
                # Below, since labels' tags are above their shapes.
                drop = 24 if point.y() < canvas.height() - 4 * _RADIUS else -24
                found.append((thread, point, point + QPointF(18 + crowd[spot] * (2 * _RADIUS + 2), drop)))
                crowd[spot] += 1
        return found

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.MouseButtonPress or not isinstance(event, QMouseEvent):
            return False
        canvas = self._canvas
        # With a drawing tool in hand, a press on a marker begins a shape.
        if event.button() == Qt.MouseButton.LeftButton and (canvas.read_only or not canvas.tool.draws):
            for thread, _, head in self.placed():
                if _disc(head).contains(event.position()) and not canvas.is_drawing:
                    self._pins.choose(thread)
                    return True
        return False

    def _paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        font, current = QFont(self._canvas.content.font), self._pins.current
        font.setPixelSize(11)
        font.setBold(True)
        painter.setFont(font)
        for thread, point, head in self.placed():
            colour = _OPEN if thread.is_open else _RESOLVED
            painter.setOpacity(1 if thread.is_open or thread is current else 0.7)
            for pen in (QPen(QColor("white"), 4), QPen(colour, 2)):
                painter.setPen(pen)
                painter.drawLine(point, head)
            painter.setPen(QPen(QColor("white"), 1.5))
            painter.setBrush(colour)
            painter.drawEllipse(point, 3, 3)
            if thread is current:
                painter.drawEllipse(head, _RADIUS + 3.5, _RADIUS + 3.5)
            if not thread.is_open:
                # Hollow, so that colour is not all that tells it from an open one.
                painter.setPen(QPen(colour, 1.5))
                painter.setBrush(QColor("white"))
            painter.drawEllipse(head, _RADIUS, _RADIUS)
            painter.drawText(_disc(head), Qt.AlignmentFlag.AlignCenter, str(thread.number))


def _disc(middle: QPointF) -> QRectF:
    return QRectF(middle.x() - _RADIUS, middle.y() - _RADIUS, 2 * _RADIUS, 2 * _RADIUS)
