"""Tags lie on blank paper or nowhere, since they would hide the arrowheads and words to be checked."""

from collections.abc import Iterator
from typing import Final

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPainter

from annotators.canvas import strokes
from annotators.canvas.scene import Figure
from annotators.canvas.tags import OwnTags, Tag
from annotators.canvas.view import View
from annotators.canvas.widget import Canvas
from annotators.domains.flowchart.elements import Edge, Node

_MOST_TAGS: Final = 300
_GAP_PIXELS: Final = 4
_DARKER_THAN_PAPER: Final = 48


class Tags(OwnTags):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._placed_for: tuple[object, ...] = ()
        self._inked: NDArray[np.bool_] = np.zeros((0, 0), bool)
        self._inked_for: tuple[object, ...] = ()

    def paint(self, painter: QPainter) -> None:
        content, view = self._canvas.content, self._canvas.view
        figures = self._in_sight(_MOST_TAGS)
        if (figures, view, content.picture) != self._placed_for:
            self._placed_for = (figures, view, content.picture)
            self.placed = list(self._place(figures, view)) if figures else []
        self._paint_placed(painter, QPointF())

    def _place(self, figures: list[Figure], view: View) -> Iterator[Tag]:
        # Typing changes the figures with every key, but not their marks.
        wanted = ([figure.marks for figure in figures], view, self._canvas.content.picture)
        if wanted != self._inked_for:
            self._inked_for, self._inked = wanted, self._ink(figures, view)
        taken, metrics = self._inked.copy(), QFontMetrics(self._canvas.content.font)
        for figure in (one for one in figures if one.look.tag):
            box, element = view.on_screen(figure.bounds), figure.element
            most = round(min(max(box.width() + 32, 88), strokes.TAG_WIDTH_PIXELS))
            words = " ".join((figure.look.tag or "")[:most].split())
            text = metrics.elidedText(words, Qt.TextElideMode.ElideRight, most)
            plate = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height() + 1)
            if isinstance(element, Node) and element.known == "nothing":
                plate.moveCenter(box.center())
                yield Tag(figure, text, plate)
                continue
            if isinstance(element, Edge) and figure.look.tag_at:
                at = view.transform.map(QPointF(*figure.look.tag_at))
                box = QRectF(at, at)
            for middle in _spots(box, plate):
                plate.moveCenter(middle)
                x, y, width, height = map(round, (plate.x(), plate.y(), plate.width(), plate.height()))
                under = taken[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
                if under.shape == (height, width) and not under.any():
                    under[:] = True
                    yield Tag(figure, text, plate)
                    break

    def _ink(self, figures: list[Figure], view: View) -> NDArray[np.bool_]:
        """The pixels of the canvas that show ink or marks."""
        image = QImage(view.width, view.height, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            painter.setTransform(view.transform)
            self._canvas.content.paint_source(
                painter, view.source_area(), view.scale * self._canvas.devicePixelRatio()
            )
            painter.setPen(strokes.pen(painter, "black", 0))
            for figure in figures:
                for mark, polygon in zip(figure.marks, figure.polygons, strict=True):
                    (painter.drawPolygon if mark.closed else painter.drawPolyline)(polygon)
        green = np.frombuffer(image.constBits(), np.uint8).reshape(view.height, view.width, 4)[:, :, 1]
        # A photograph's paper is grey, so it is measured where the chart is.
        area = view.on_screen(self._canvas.content.extent).toRect().intersected(image.rect())
        paper = green[area.top() : area.bottom() + 1 : 8, area.left() : area.right() + 1 : 8]
        return green < int(np.median(paper) if paper.size else 255) - _DARKER_THAN_PAPER


def _spots(box: QRectF, plate: QRectF) -> list[QPointF]:
    """For the plate's middle, the best first."""
    across, down = plate.width() / 2, plate.height() / 2
    above, below = box.top() - down - _GAP_PIXELS, box.bottom() + down + _GAP_PIXELS
    left, right = box.left() - across - _GAP_PIXELS, box.right() + across + _GAP_PIXELS
    beside_middle = box.center().x() - across - 2 * _GAP_PIXELS
    spots = (
        (min(box.left() + across, beside_middle) if box.width() > 2 * across else box.center().x(), above),
        *((left, box.center().y()), (right, box.center().y())),
        *((left, box.top()), (right, box.top()), (left, box.bottom()), (right, box.bottom())),
        *((box.center().x(), below), (left, above), (right, above), (left, below), (right, below)),
    )
    return [QPointF(x, y) for x, y in spots]
