"""Shows the reading order: each shape's number among its siblings, and an arrow from the one before."""

from typing import Final

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPolygonF

from annotators.canvas import strokes
from annotators.canvas.widget import Canvas
from annotators.core.document import Document, Mark
from annotators.domains.boxes.shapes import Shape
from annotators.domains.boxes.structure import children_of

_MOST_NUMBERED: Final = 250
_PLATE_PIXELS: Final = 15
_ARROW: Final = Mark(((0, 0), (1, 1)), closed=False, arrow=True)


class Order:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._known: tuple[Document, object] | None = None
        self._plates: list[tuple[QRectF, str, QColor, QLineF | None]] = []

    def paint(self, painter: QPainter) -> None:
        canvas, document = self._canvas, self._canvas.editor.document
        sight = (canvas.view, canvas.editor.hidden, canvas.content.labels)
        if self._known is None or self._known[0] is not document or self._known[1] != sight:
            self._known = (document, sight)
            self._lay_out(document)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(canvas.content.font)
        for _, _, colour, arrow in self._plates:
            if arrow:
                points = QPolygonF([arrow.p1(), arrow.p2()])
                strokes.line(painter, _ARROW, points, strokes.pen(painter, colour.darker(130), 1.3))
        for plate, number, colour, _ in self._plates:
            strokes.paint_plate(painter, plate, number, colour)

    def _lay_out(self, document: Document) -> None:
        """From the outermost in, as far as there is room for numbers."""
        canvas, scene, children = self._canvas, self._canvas.content.scene, children_of(document)
        slots = scene.within(canvas.view.source_area(), canvas.editor.hidden).tolist()
        in_sight = {scene.figures[slot].element.id for slot in slots}
        self._plates = []
        groups, depth = [children.get(None, [])], 0
        while groups and len(self._plates) < _MOST_NUMBERED:
            for group in groups:
                shapes = [one for one in group if isinstance(one, Shape)]
                for at, shape in enumerate(shapes):
                    if shape.id in in_sight and len(self._plates) < _MOST_NUMBERED:
                        self._add(shape, at + 1, shapes[at - 1] if at else None, depth)
            groups = [children[one.id] for group in groups for one in group if one.id in children]
            depth += 1

    def _add(self, shape: Shape, number: int, before: Shape | None, depth: int) -> None:
        box = self._canvas.view.on_screen(shape.bounds)
        if depth and min(box.width(), box.height()) < _PLATE_PIXELS * (1.4 if shape.tier == "word" else 0.8):
            return
        plate = QRectF(0, 0, 8 + 7 * len(str(number)), _PLATE_PIXELS)
        plate.moveCenter(self._anchor(shape))
        arrow = QLineF(self._anchor(before), plate.center()) if before else None
        if arrow and arrow.length() > _PLATE_PIXELS:
            arrow.setLength(arrow.length() - _PLATE_PIXELS * 0.6)
        colour = QColor(self._canvas.content.labels.colour(shape.label))
        self._plates.append((plate, str(number), colour, arrow))

    def _anchor(self, shape: Shape) -> QPointF:
        """Each level has a place of its own, so that a line's number does not cover a word's."""
        box = self._canvas.view.on_screen(shape.bounds)
        places = {
            "block": QPointF(box.left() - 30, box.top()),
            "line": QPointF(box.left() - 11, box.center().y()),
            "word": QPointF(box.center().x(), box.bottom()),
        }
        return places.get(shape.tier, box.center())
