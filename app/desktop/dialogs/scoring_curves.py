"""A report's charts side by side, in the colours of the theme."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from annotators.core.charts import CHART_SIZE, Chart, Colours, chart_size, chart_svg
from app.desktop.theme import colour

_MARGIN = 8
_MAX_SCALE = 1.5


class CurveView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Curves")
        self.charts: Sequence[Chart] = ()

    def present(self, charts: Sequence[Chart]) -> None:
        self.charts = charts
        self.setAccessibleDescription(". ".join(chart.title for chart in charts))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.charts:
            return
        room = QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        highest = max(chart_size(chart)[1] for chart in self.charts)
        scale = min(room.width() / len(self.charts) / CHART_SIZE[0], room.height() / highest, _MAX_SCALE)
        width, height = scale * CHART_SIZE[0], scale * highest
        left, top = room.center().x() - width * len(self.charts) / 2, room.center().y() - height / 2
        colours = Colours(colour("surface").name(), colour("text").name(), colour("border").name())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour("border"))
            painter.setBrush(colour("surface"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            for at, chart in enumerate(self.charts):
                renderer = QSvgRenderer(chart_svg(chart, colours).encode())
                renderer.render(painter, QRectF(left + at * width, top, width, scale * chart_size(chart)[1]))
