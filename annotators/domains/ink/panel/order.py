"""Shows the order of the strokes: as numbers, or by writing them again."""

from itertools import accumulate
from typing import Final

from PySide6.QtCore import QAbstractAnimation, QLineF, QObject, QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPolygonF

from annotators.canvas.paper import draw_line
from annotators.canvas.widget import Canvas
from annotators.core.ink import Ink

_MILLISECONDS_PER_STROKE: Final = 330
_LONGEST_MILLISECONDS: Final = 15_000
# The pen rests between strokes for about as long as it takes to write this many points.
_PAUSE_POINTS: Final = 24


def paint_numbers(painter: QPainter, canvas: Canvas, ink: Ink) -> None:
    """Each just before its stroke begins, which tells its direction and leaves a dot in sight."""
    colours, transform = canvas.content.colours, canvas.view.transform
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(canvas.content.font)
    for number, stroke in enumerate(ink.strokes, start=1):
        plate = QRectF(0, 0, max(painter.fontMetrics().horizontalAdvance(str(number)) + 7, 16), 16)
        first, later = (transform.map(QPointF(*stroke.points[at])) for at in (0, len(stroke.points) // 3))
        angle = QLineF(later, first).angle() if later != first else 135
        plate.moveCenter(first + QLineF.fromPolar(plate.width() / 2 + 4, angle).p2())
        painter.setPen(colours.ink)
        painter.setBrush(colours.paper)
        painter.drawRoundedRect(plate, 8, 8)
        painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, str(number))


class Replay(QObject):
    def __init__(self, parent: QObject, canvas: Canvas) -> None:
        super().__init__(parent)
        self._canvas = canvas
        self.clock = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self.clock.valueChanged.connect(lambda: canvas.update())
        self.clock.stateChanged.connect(lambda: canvas.update())

    @property
    def running(self) -> bool:
        return self.clock.state() == QAbstractAnimation.State.Running

    def toggle(self) -> None:
        if self.running:
            self.clock.stop()
        elif ink := self._canvas.ink:
            self.clock.setDuration(min(_MILLISECONDS_PER_STROKE * len(ink.strokes), _LONGEST_MILLISECONDS))
            self.clock.start()

    def paint(self, painter: QPainter, ink: Ink) -> None:
        colours = self._canvas.content.colours
        veil = QColor(colours.paper)
        veil.setAlpha(228)
        painter.fillRect(self._canvas.rect(), veil)
        starts = [0, *accumulate(len(stroke.curve) + _PAUSE_POINTS for stroke in ink.strokes)]
        now = self.clock.currentTime() / (self.clock.duration() or 1) * starts[-1]
        painter.setTransform(self._canvas.view.transform)
        for stroke, start, end in zip(ink.strokes, starts, starts[1:], strict=False):
            if start <= now:
                line = QPolygonF([QPointF(x, y) for x, y in stroke.curve[: int(now - start) + 1]])
                draw_line(painter, line, colours.accent if now < end else colours.ink, 2.8)
