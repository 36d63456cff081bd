"""The Team page's charts. Each also describes itself in words, for a screen reader."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Final, NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from app.desktop.theme import colour
from review.quality.figures import Day, Progress, unfinished

_MIDDLE: Final = Qt.AlignmentFlag.AlignVCenter
_RIGHT: Final = Qt.AlignmentFlag.AlignRight | _MIDDLE
_LINE: Final = 22


class Bar(NamedTuple):
    name: str
    value: int
    tone: str = "accent"


class BarChart(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.bars: Sequence[Bar] = ()

    def present(self, bars: Sequence[Bar]) -> None:
        self.bars = bars
        self.setFixedHeight(_LINE * len(bars))
        self.setAccessibleDescription("; ".join(f"{bar.name}: {bar.value:,}" for bar in bars))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bars:
            return
        metrics, most = self.fontMetrics(), max(bar.value for bar in self.bars)
        names = min(max(metrics.horizontalAdvance(bar.name) for bar in self.bars) + 2, self.width() * 2 // 5)
        room = self.width() - names - metrics.horizontalAdvance(f"{most:,}") - 20
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for at, bar in enumerate(self.bars):
                top, length = at * _LINE, max(room * bar.value / most, 2) if bar.value else 0
                name = metrics.elidedText(" ".join(bar.name.split()), Qt.TextElideMode.ElideRight, names)
                painter.setPen(colour("text" if bar.value else "muted"))
                painter.drawText(QRectF(0, top, names, _LINE), _MIDDLE, name)
                painter.drawText(QRectF(names + length + 16, top, room, _LINE), _MIDDLE, f"{bar.value:,}")
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour(bar.tone))
                painter.drawRoundedRect(QRectF(names + 10, top + 5, length, _LINE - 10), 2, 2)


class ProgressChart(QWidget):
    """Running totals, from nothing on the eve of the first day until today."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Progress over time")
        self.setMinimumHeight(210)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)
        self.days: list[Day] = []
        self._total = 0

    def present(self, progress: Progress | None) -> None:
        self.days = []
        self._total = unfinished(progress.counts) + progress.counts["validated"] if progress else 0
        if progress:
            last = Day((progress.days[0].day if progress.days else progress.today) - timedelta(1), 0, 0)
            self.days.append(last)
            for day in progress.days:
                # An idle stretch is level, and no slope.
                if (day.day - last.day).days > 1:
                    self.days.append(last._replace(day=day.day - timedelta(1)))
                self.days.append(last := day)
            if last.day < progress.today:
                self.days.append(last._replace(day=progress.today))
        self.setAccessibleDescription(_told(self.days[-1]) if self.days else "")
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.days:
            nearest = min(self.days, key=lambda day: abs(self._at(day.day, 0).x() - event.position().x()))
            QToolTip.showText(event.globalPosition().toPoint(), _told(nearest), self)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.days:
            return
        with QPainter(self) as painter:
            self._paint_axes(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            end, plot = self.days[-1], self._plot()
            lines = (
                ("All items", "muted", [self._total] * len(self.days)),
                ("Submitted", "accent", [day.submitted for day in self.days]),
                ("Validated", "good", [day.validated for day in self.days]),
            )
            for at, (name, tone, values) in enumerate(lines):
                points = [self._at(day.day, value) for day, value in zip(self.days, values, strict=True)]
                painter.setPen(QPen(colour(tone), 2) if at else QPen(colour(tone), 1, Qt.PenStyle.DashLine))
                painter.drawPolyline(QPolygonF(points))
                if at:
                    painter.setBrush(colour(tone))
                    painter.drawEllipse(points[-1], 2.5, 2.5)
                # Each name stands at its line's end, and gives way to the one above it.
                lowest = plot.bottom() - 16 * (len(lines) - 1 - at)
                above = [
                    self._at(end.day, one[2][-1]).y() + 16 * (at - n) for n, one in enumerate(lines[: at + 1])
                ]
                place = QRectF(plot.right() + 10, min(max(above), lowest) - 9, self.width(), 18)
                painter.drawText(place, _MIDDLE, f"{name} {values[-1]:,}")

    def _paint_axes(self, painter: QPainter) -> None:
        plot, first, span = self._plot(), self.days[0].day, self._span()
        for value in range(0, self._total + 1, _round_step(self._total / 5)):
            y = round(self._at(first, value).y())
            painter.setPen(colour("border"))
            painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
            painter.setPen(colour("muted"))
            painter.drawText(QRectF(0, y - 9, plot.left() - 8, 18), _RIGHT, f"{value:,}")
        for back in range(0, span + 1, math.ceil(span / max(plot.width() // 90, 1))):
            day = self.days[-1].day - timedelta(back)
            text = f"{day:%b %Y}" if span > 365 else f"{day.day} {day:%b}"
            place = QRectF(self._at(day, 0).x() - 45, plot.bottom() + 6, 90, 18)
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)

    def _plot(self) -> QRectF:
        width = self.fontMetrics().horizontalAdvance
        left, right = max(width(f"{self._total:,}") + 12, 28), width(f"Submitted {self._total:,}") + 14
        return QRectF(self.rect()).adjusted(left, 10, -right, -26)

    def _span(self) -> int:
        return (self.days[-1].day - self.days[0].day).days

    def _at(self, day: date, value: int) -> QPointF:
        plot, passed = self._plot(), (day - self.days[0].day).days / self._span()
        height = plot.height() * value / max(self._total, 1)
        return QPointF(plot.left() + plot.width() * passed, plot.bottom() - height)


def _told(day: Day) -> str:
    return f"By {day.day.day} {day.day:%B %Y}: {day.submitted:,} submitted, {day.validated:,} validated"


def _round_step(least: float) -> int:
    """1, 2, 5, 10, 20 and so on."""
    power: int = 10 ** math.floor(math.log10(max(least, 1)))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)
