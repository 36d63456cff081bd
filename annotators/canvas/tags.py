"""For a domain that places its tags itself, where the usual place would hide its source."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from annotators.canvas.scene import Figure
from annotators.canvas.strokes import paint_plate
from annotators.canvas.widget import Canvas


class Tag(NamedTuple):
    figure: Figure
    text: str
    plate: QRectF


class OwnTags:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self.placed: list[Tag] = []
        canvas.content.tagged = frozenset()

    def _in_sight(self, most: int) -> list[Figure]:
        """None of them if tags are switched off, or if there are more than `most`."""
        content = self._canvas.content
        slots = content.scene.within(self._canvas.view.source_area()).tolist()
        shown = content.show_marks and content.show_tags and len(slots) <= most
        return [content.scene.figures[slot] for slot in slots] if shown else []

    def _paint_placed(self, painter: QPainter, origin: QPointF) -> None:
        """`origin` is the place on the screen that the plates count from."""
        content = self._canvas.content
        content.tagged = frozenset(tag.figure.element.id for tag in self.placed)
        painter.save()
        painter.setFont(content.font)
        for figure, text, plate in self.placed:
            if figure.element.id not in content.left_out:
                paint_plate(painter, plate.translated(origin), text, QColor(content.colour_of(figure)))
        painter.restore()
