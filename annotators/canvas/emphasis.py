"""What changed, over the source: old shapes dashed, removed ones struck, new ones bold, the rest dimmed."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from annotators.canvas import strokes
from annotators.canvas.content import Content
from annotators.canvas.scene import Figure, Looks, Scene
from annotators.canvas.view import View
from annotators.core.document import Document, Element, Look
from annotators.core.geometry import Bounds, union

# They lie on the image, so they are the same in every theme. Words and strikes repeat what they say.
ADDED: Final = "#16c456"
CHANGED: Final = "#ffb020"
REMOVED: Final = "#f43f5e"
_OLD: Final = "#64748b"
_DIMMED: Final = "#8791a1"
_MOST_DETAILED: Final = 600
_MOST_TAGGED: Final = 40


class Changed(NamedTuple):
    old: Element | None
    new: Element | None
    word: str


class Emphasis:
    """It paints into the canvas's cached layer, under the marks of the changed elements."""

    def __init__(self, before: Document, changed: Sequence[Changed], looks: Looks | None) -> None:
        def old_look(element: Element, _: Document) -> Look:
            return looks(element, before) if looks else Look(element.marks(before))

        self._words = {element.id: one.word for one in changed if (element := one.new or one.old)}
        self._added = {one.new.id for one in changed if one.new and not one.old}
        self._removed = {one.old.id for one in changed if one.old and not one.new}
        self._old = Scene(Document(tuple(one.old for one in changed if one.old)), old_look)
        self.current = ""

    def old_bounds(self, element_id: str) -> Bounds | None:
        figures = [self._old.figures[slot] for slot in self._old.slots([element_id])]
        return next((figure.bounds for figure in figures if figure.marks), None)

    def paint(self, painter: QPainter, content: Content, view: View, area: Bounds) -> None:
        """The painter is set to source coordinates."""
        scene, whole = content.scene, view.source_area()
        figures = [scene.figures[slot] for slot in scene.within(area).tolist()]
        old = [self._old.figures[slot] for slot in self._old.within(area).tolist()]
        # Counted for the whole view, so that a patch is painted like its surroundings.
        slots = scene.within(whole).tolist()
        in_sight = len(self._old.within(whole)) + sum(
            scene.figures[s].element.id in self._words for s in slots
        )

        def trace(group: Sequence[Figure], colour: QColor | str, width: float, dashed: bool = False) -> None:
            pen = strokes.pen(painter, colour, width if in_sight <= _MOST_DETAILED else 0, dashed=dashed)
            strokes.outline(painter, group, pen)

        painter.save()
        dimmed = [figure for figure in figures if figure.element.id in content.dimmed]
        painter.setOpacity(0.75 if content.on_paper else 0.6)
        if content.on_paper:
            strokes.outline(painter, dimmed, strokes.pen(painter, content.colours.paper, 4))
            painter.setOpacity(0.4)
        strokes.outline(painter, dimmed, strokes.pen(painter, _DIMMED, 1.2 * (len(slots) <= _MOST_DETAILED)))
        painter.setOpacity(0.55)
        new = [figure for figure in figures if figure.element.id in self._words]
        trace([figure for figure in new if figure.element.id in self._added], ADDED, 11)
        trace([figure for figure in new if figure.element.id not in self._added], CHANGED, 11)
        trace([figure for figure in old if figure.element.id == self.current in self._removed], REMOVED, 10)
        painter.setOpacity(1)
        gone = [figure for figure in old if figure.element.id in self._removed]
        trace(old, content.colours.paper if content.on_paper else "white", 3.4)
        trace([figure for figure in old if figure.element.id not in self._removed], _OLD, 2, True)
        trace(gone, REMOVED, 2, True)
        painter.resetTransform()
        painter.setPen(strokes.pen(painter, REMOVED, 2 * (in_sight <= _MOST_DETAILED)))
        for figure in gone:
            _strike(painter, view, figure)
        if in_sight <= _MOST_TAGGED and content.show_tags:
            painter.setFont(content.font)
            for figure in (*gone, *new):
                self._name(painter, view, figure)
        painter.restore()

    def _name(self, painter: QPainter, view: View, figure: Figure) -> None:
        key, metrics = figure.element.id, painter.fontMetrics()
        # Links are named only one at a time: they crowd around whatever changed.
        if not figure.element.ends or key == self.current:
            plate = QRectF(0, 0, metrics.horizontalAdvance(self._words[key]) + 8, metrics.height() + 1)
            plate.moveTopLeft(view.on_screen(figure.bounds).bottomLeft() + QPointF(0, 7))
            colour = ADDED if key in self._added else REMOVED if key in self._removed else CHANGED
            strokes.paint_plate(painter, plate, self._words[key], QColor(colour))


def _strike(painter: QPainter, view: View, figure: Figure) -> None:
    """Across a shape. A lone line gets a small cross on its middle, since one across would run along it."""
    box, first = view.on_screen(figure.bounds), figure.marks[0]
    if (len(figure.marks) == 1 and not first.closed) or min(box.width(), box.height()) < 8:
        a, b = first.points[(len(first.points) - 1) // 2], first.points[len(first.points) // 2]
        box = QRectF(view.on_screen(union([(*a, *a), (*b, *b)])).center(), QRectF(0, 0, 14, 14).size())
        box.translate(-7, -7)
    painter.drawLine(box.topLeft(), box.bottomRight())
    painter.drawLine(box.topRight(), box.bottomLeft())
