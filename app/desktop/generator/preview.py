"""The live preview: the very images that would be written, a page at a time."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Final

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from annotators.canvas.backdrop import qimage_of
from annotators.canvas.parts import column, label, row, set_tone
from annotators.core.images import displayable
from annotators.core.report import Report
from app.desktop.background import Worker, explain
from app.desktop.forms import choice
from app.desktop.generator.plan import Plan, Previewer, Shown, Tile
from app.desktop.theme import colour
from app.desktop.widgets import button

_GAP: Final = 8
_VIEWS: Final = (("Six images", "several"), ("One image", "one"), ("The models", "models"))
_COPY_VIEWS: Final = (("Before and after", "several"), ("The copy alone", "one"))


class Sheet(QWidget):
    """Lays the tiles out as large as they fit."""

    def __init__(self) -> None:
        super().__init__()
        self.tiles: Sequence[Tile] = ()
        self._images: list[QImage] = []
        self.setAccessibleName("Preview")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(420, 200)

    def present(self, tiles: Sequence[Tile]) -> None:
        self.tiles = tiles
        self._images = [qimage_of(np.asarray(displayable(tile.image))).copy() for tile in tiles]
        self.setAccessibleDescription("; ".join(tile.caption for tile in tiles))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.tiles:
            return
        font = self.font()
        if len(self.tiles) > 12:
            font.setPixelSize(10)
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            text, count = painter.fontMetrics().height() + 4, len(self.tiles)
            shape = max(image.height() / image.width() for image in self._images)

            def room(columns: int) -> float:
                tall = (self.height() + _GAP) / math.ceil(count / columns) - _GAP - text
                return min((self.width() + _GAP) / columns - _GAP, tall / shape)

            columns = max(range(1, count + 1), key=room)
            across, down = (self.width() + _GAP) / columns, room(columns) * shape + text + _GAP
            for at, (tile, image) in enumerate(zip(self.tiles, self._images, strict=True)):
                cell = QRectF(at % columns * across, at // columns * down, across - _GAP, down - _GAP - text)
                self._draw(painter, tile, image, cell, text)

    def _draw(self, painter: QPainter, tile: Tile, image: QImage, cell: QRectF, text: int) -> None:
        ratio = self.devicePixelRatioF()
        size = image.size().scaled((cell.size() * ratio).toSize(), Qt.AspectRatioMode.KeepAspectRatio)
        # Enlarged pixels stay square, so that a low resolution shows.
        modes = Qt.TransformationMode
        how = modes.FastTransformation if size.width() > 1.5 * image.width() else modes.SmoothTransformation
        width, height = size.width() / ratio, size.height() / ratio
        place = QRectF(round(cell.center().x() - width / 2), round(cell.bottom() - height), width, height)
        painter.drawImage(place, image.scaled(size, Qt.AspectRatioMode.IgnoreAspectRatio, how))
        painter.setPen(colour("border"))
        painter.drawRect(place.adjusted(0.5, 0.5, -0.5, -0.5))
        for shade, points in tile.lines:
            painter.setPen(QPen(QColor(shade), 1.5))
            painter.drawPolyline([QPointF(place.x() + x * width, place.y() + y * height) for x, y in points])
        painter.setPen(colour("muted"))
        caption = painter.fontMetrics().elidedText(
            tile.caption, Qt.TextElideMode.ElideRight, int(cell.width())
        )
        painter.drawText(
            QRectF(cell.x(), cell.bottom(), cell.width(), text), Qt.AlignmentFlag.AlignCenter, caption
        )


class Preview(QWidget):
    arrived = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.sheet, self.summary, self._place = Sheet(), label(role="muted", wrap=True), label(role="muted")
        self.view = choice(*_VIEWS)
        self.view.setAccessibleName("What to preview")
        self.view.setMinimumWidth(160)
        self._steps = [
            button("", partial(self._turn, by), icon=f"chevron-{side}", role="flat", about=about)
            for by, side, about in ((-1, "left", "Previous page"), (1, "right", "Next page"))
        ]
        head = row(label("Preview", "heading"), None, self._place, *self._steps, self.view)
        self.summary.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(head, self.summary, self.sheet))
        self._worker, self._previewer, self._report = Worker(self), Previewer(), Report()
        self._plan: Plan | None = None
        self._page, self._copying = 0, False
        self.view.activated.connect(lambda: self._turn(-self._page))

    def follow(self, plan: Plan) -> None:
        if (copying := plan.mode == "copy") != self._copying:
            self._copying = copying
            self.view.clear()
            for text, key in _COPY_VIEWS if copying else _VIEWS:
                self.view.addItem(text, key)
        if self._plan and (self._plan.mode, self._plan.dataset) != (plan.mode, plan.dataset):
            self._page = 0
        if plan != self._plan:
            self._plan = plan
            self._turn(0)

    def refuse(self, error: Exception) -> None:
        """Nothing that was shown or is on its way would be written now."""
        self._report.progress.cancel()
        self._report, self._plan = Report(), None
        self._complain(error)

    def shut_down(self) -> None:
        self._report.progress.cancel()
        self._worker.close(finish=False)

    def _turn(self, by: int) -> None:
        self._page += by
        self._report.progress.cancel()
        report = self._report = Report()
        plan, view, page = self._plan, self.view.currentData(), self._page
        if plan:
            self._place.setText("Drawing…" if not self.sheet.tiles else self._place.text())
            self._worker.run(
                lambda: self._previewer.shown(plan, view, page, report),
                lambda shown: self._present(shown) if report is self._report else None,
                lambda error: self._complain(error) if report is self._report else None,
            )

    def _present(self, shown: Shown) -> None:
        self._page = shown.page
        self.sheet.present(shown.tiles)
        self._say(shown.summary, "")
        self._place.setText(f"{shown.page + 1:,} of {shown.pages:,}")
        for step in self._steps:
            step.setEnabled(shown.pages > 1)
        self.arrived.emit(shown)

    def _complain(self, error: Exception) -> None:
        self.sheet.present(())
        self._place.setText("")
        self._say(explain(error), "bad")

    def _say(self, text: str, tone: str) -> None:
        self.summary.setText(text)
        set_tone(self.summary, tone)
