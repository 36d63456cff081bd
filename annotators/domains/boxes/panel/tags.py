"""The tags on a page of text, where they would hide the line above: only those that find room."""

from typing import Final

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from annotators.canvas import strokes
from annotators.canvas.widget import Canvas
from annotators.core.document import Document

_MOST_IN_SIGHT: Final = 150
_NARROWEST_PIXELS: Final = 16


class Tags:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._known: tuple[Document, object] | None = None
        self._plates: dict[str, tuple[QRectF, str, QColor]] = {}

    def paint(self, painter: QPainter) -> frozenset[str]:
        """Returns the ids of those that have a tag."""
        canvas, content = self._canvas, self._canvas.content
        document, sight = canvas.editor.document, (canvas.view, content.left_out, content.labels)
        if self._known is None or self._known[0] is not document or self._known[1] != sight:
            self._known = (document, sight)
            self._lay_out()
        painter.setFont(content.font)
        for plate in self._plates.values():
            strokes.paint_plate(painter, *plate)
        return frozenset(self._plates)

    def _lay_out(self) -> None:
        view, content = self._canvas.view, self._canvas.content
        slots = content.scene.within(view.source_area(), content.left_out).tolist()
        figures = [content.scene.figures[slot] for slot in slots] if len(slots) <= _MOST_IN_SIGHT else []
        holders = {figure.element.parent for figure in figures}
        innermost = [(one, view.on_screen(one.bounds)) for one in figures if one.element.id not in holders]
        taken, metrics = [box.adjusted(2, 3, -2, -3) for _, box in innermost], QFontMetrics(content.font)
        self._plates = {}
        for figure, box in innermost:
            element = figure.element
            text = " ".join((element.text[:80] or element.label).split())
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, round(min(box.width() + 40, 600)))
            height = metrics.height() + 1
            plate = QRectF(box.left() - 1, box.top() - height, metrics.horizontalAdvance(text) + 8, height)
            if text and box.width() >= _NARROWEST_PIXELS and not any(map(plate.intersects, taken)):
                taken.append(plate)
                self._plates[element.id] = (plate, text, QColor(content.colour_of(figure)))
