"""An item with a system's errors over it: the truth solid, and what the system gave dashed."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from annotators.canvas import strokes
from annotators.canvas.backdrop import Picture
from annotators.canvas.content import Backdrop
from annotators.canvas.paper import Paper
from annotators.canvas.scene import as_polygon
from annotators.canvas.vector_backdrop import VectorPicture
from annotators.canvas.viewer import Viewer
from annotators.core import images
from annotators.core.errors import InputError
from annotators.core.files.placing import file_and_page
from annotators.core.geometry import Bounds, enclose, smallest_at, touches
from annotators.core.remarks import ERRORS, Remark
from annotators.core.report import Progress
from app.desktop.theme import canvas_colours
from review.benchmark.pictures import COLOURS, Examined, points_of

_REACH_PIXELS: Final = 8
_MOST_PAINTED: Final = 3_000
_MOST_NUMBERED: Final = 150
_MOST_CAPTIONS: Final = 4


def backdrop_of(item: Examined) -> Backdrop | None:
    """For any thread but the window's."""
    if item.ink:
        return Paper(item.ink)
    if not (item.data and item.sample and item.sample.width):
        return None
    size, page = (item.sample.width, item.sample.height), file_and_page(item.sample)[1]
    try:
        if drawing := images.drawing_in(item.data):
            return VectorPicture(drawing, Progress())
        return Picture(images.displayable(images.decode(item.data, page, size=size)), size)
    except InputError:
        return None


class ErrorCanvas(Viewer):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The errors over the truth")
        self.setMinimumSize(240, 160)
        # The keyboard goes through the list of errors instead.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.remarks: Sequence[Remark] = ()
        self._bounds: list[Bounds | None] = []
        self._at = -1
        self._plates: list[QRectF] = []
        self.show_minimap = False
        self.content.font.setPixelSize(12)
        self._follow_theme()

    def show_item(self, item: Examined | None, backdrop: Backdrop | None) -> None:
        self.content.on_paper = isinstance(backdrop, Paper)
        self.set_source(item.extent if item else (0, 0, 1, 1), backdrop)

    def present(self, remarks: Sequence[Remark]) -> None:
        self.remarks, self._at = remarks, -1
        self._bounds = [enclose(points) if (points := points_of(one)) else None for one in remarks]
        self.update()

    def point_out(self, at: int) -> None:
        self._at = at
        if at >= 0 and (bounds := self._bounds[at]) and not self.content.on_paper:
            self.zoom_to(bounds)
        else:
            self.fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._follow_theme()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._takes_press(event) or event.button() != Qt.MouseButton.LeftButton:
            return
        errors = (
            box if one.kind in ERRORS else None for one, box in zip(self.remarks, self._bounds, strict=True)
        )
        hit = smallest_at(errors, self.view.to_source(event.position()), _REACH_PIXELS / self.view.scale)
        if hit is not None and hit != self._at:
            self.chosen.emit(hit)
        elif not self._fitted:
            self._begin_pan(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._takes_move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._takes_release()

    def _follow_theme(self) -> None:
        self.set_colours(canvas_colours())

    def _paint_over(self, painter: QPainter) -> None:
        area = self.view.source_area()
        in_sight = [
            at for at, box in enumerate(self._bounds) if box and at != self._at and touches(box, area)
        ]
        current = [self._at] if self._at >= 0 and self._bounds[self._at] else []
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for at in [*reversed(in_sight[:_MOST_PAINTED]), *current]:
            self._paint_remark(painter, self.remarks[at], current=at == self._at)
        painter.setFont(self.content.font)
        self._plates.clear()
        for at in [*in_sight[:_MOST_NUMBERED], *current]:
            if self.remarks[at].kind in ERRORS and (box := self._bounds[at]):
                corner = self.view.on_screen(box).topLeft()
                self._paint_tag(
                    painter, at, corner - QPointF(1, 21), whole=at == self._at or len(in_sight) == 1
                )
        # What has no place of its own, such as the label of the whole image, is written on it.
        unplaced = [at for at, box in enumerate(self._bounds) if not box and self.remarks[at].kind in ERRORS]
        shown = [self._at] if self._at in unplaced[_MOST_CAPTIONS:] else unplaced[:_MOST_CAPTIONS]
        for line, at in enumerate(shown):
            self._paint_tag(painter, at, QPointF(8, 8 + 24 * line), whole=True)

    def _paint_remark(self, painter: QPainter, remark: Remark, *, current: bool) -> None:
        is_error = remark.kind in ERRORS
        width = 3.6 if current else 2.6 if is_error else 1.4
        given = [mark._replace(style="dashed") for mark in remark.result if remark.kind != "right"]
        pens = [strokes.pen(painter, COLOURS[remark.kind], width)]
        if is_error and not self.content.on_paper:
            pens.insert(0, strokes.pen(painter, QColor(255, 255, 255, 190), width + 2.5))
        for pen in pens:
            for mark in (*remark.truth, *given):
                strokes.line(painter, mark, self.view.transform.map(as_polygon(mark)), pen)

    def _paint_tag(self, painter: QPainter, at: int, corner: QPointF, *, whole: bool) -> None:
        remark, metrics = self.remarks[at], painter.fontMetrics()
        text = f"{at + 1}  {remark.kind.capitalize()}: {remark.text}" if whole else str(at + 1)
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.width() - 32)
        plate = QRectF(0, 0, metrics.horizontalAdvance(text) + 10, metrics.height() + 3)
        x, y = (
            min(corner.x(), self.width() - plate.width() - 4),
            min(corner.y(), self.height() - plate.height()),
        )
        plate.moveTopLeft(QPointF(max(x, 4), max(y, 4)))
        while not whole and (taken := next((one for one in self._plates if one.intersects(plate)), None)):
            plate.moveLeft(taken.right() + 2)
        self._plates.append(plate)
        strokes.paint_plate(painter, plate, text, QColor(COLOURS[remark.kind]))
