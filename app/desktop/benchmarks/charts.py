"""Any number of charts, in as many columns as fit."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from annotators.core.charts import CHART_SIZE, Chart, chart_size
from app.desktop.dialogs.scoring_curves import CurveView
from app.desktop.widgets import empty

_GAP: Final = 10
_WIDEST: Final = 580


class ChartGrid(QScrollArea):
    def __init__(self, title: str) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(title)
        self.charts: Sequence[Chart] = ()
        self._views: list[CurveView] = []
        inside = QWidget()
        inside.setObjectName("plain")
        self._grid = QGridLayout(inside)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(_GAP)
        self.setWidget(inside)

    def present(self, charts: Sequence[Chart]) -> None:
        empty(self._grid)
        self.charts, self._views = charts, [CurveView() for _ in charts]
        for view, chart in zip(self._views, charts, strict=True):
            view.present([chart])
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        # From the outer width, which the scroll bar's coming and going does not change.
        room = self.width() - 12
        columns = max(min(room // (CHART_SIZE[0] + 2 * _GAP), len(self._views)), 1)
        width = min((room - _GAP * (columns - 1)) // columns, _WIDEST)
        for at, view in enumerate(self._views):
            first = at - at % columns
            height = max(chart_size(chart)[1] for chart in self.charts[first : first + columns])
            view.setFixedSize(width, round(width * height / CHART_SIZE[0]))
            self._grid.removeWidget(view)
            self._grid.addWidget(view, *divmod(at, columns))
        rows = -(-len(self._views) // columns)
        for at in range(max(self._grid.rowCount(), rows + 1)):
            self._grid.setRowStretch(at, at == rows)
        for at in range(max(self._grid.columnCount(), columns + 1)):
            self._grid.setColumnStretch(at, at == columns)
