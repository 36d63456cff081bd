"""Puts each tag where it hides neither ink, nor an arrow, nor another tag."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Final, TypeAlias

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QTransform

from annotators.canvas.scene import Figure
from annotators.canvas.tags import OwnTags, Tag
from annotators.canvas.widget import Canvas
from annotators.core.geometry import Point, midpoint
from annotators.core.ink import Ink

_CELL_PIXELS: Final = 3
_GAP_PIXELS: Final = 5
_WIDEST_PIXELS: Final = 110
_MOST_TAGS: Final = 150
_MOST_SAMPLES: Final = 2000
# A tag that would cover more cells of ink is left out. Zooming in makes room, and pointing shows it.
_MOST_COVERED: Final = 3

_Cells: TypeAlias = set[tuple[int, int]]


class Tags(OwnTags):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._placed_for: tuple[object, ...] = ()
        self._inked: _Cells = set()
        self._inked_for: tuple[object, ...] = ()

    def paint(self, painter: QPainter, ink: Ink, *, wanted: bool) -> None:
        whole, figures = self._canvas.view.transform, self._in_sight(_MOST_TAGS) if wanted else []
        zoom = QTransform(whole.m11(), whole.m12(), whole.m21(), whole.m22(), 0, 0)
        if (figures, zoom) != self._placed_for:
            self._placed_for = (figures, zoom)
            self.placed = self._place(figures, ink, zoom) if figures else []
        # Plates count from the ink's origin, so that panning moves no tag against its symbol.
        self._paint_placed(painter, QPointF(whole.dx(), whole.dy()))

    def _place(self, figures: list[Figure], ink: Ink, zoom: QTransform) -> list[Tag]:
        matrix = np.array([[zoom.m11(), zoom.m12()], [zoom.m21(), zoom.m22()]])
        if (ink, zoom) != self._inked_for:
            self._inked_for = (ink, zoom)
            self._inked = _cells_on((stroke.points for stroke in ink.strokes), matrix)
        return _placed(figures, self._inked, matrix, QFontMetrics(self._canvas.content.font))


def _placed(figures: list[Figure], inked: _Cells, matrix: np.ndarray, metrics: QFontMetrics) -> list[Tag]:
    arrows = [mark.points for figure in figures for mark in figure.marks if mark.arrow]
    inked = inked | _cells_on(arrows, matrix)
    taken: _Cells = set()
    tags = []
    # Symbols first: an arrow's direction mostly tells its relation.
    for figure in sorted((one for one in figures if one.look.tag), key=lambda one: bool(one.element.ends)):
        text = metrics.elidedText(figure.look.tag or "", Qt.TextElideMode.ElideRight, _WIDEST_PIXELS)
        size = QRectF(0, 0, max(metrics.horizontalAdvance(text) + 6, 12), metrics.height() - 2)
        best, least = None, _MOST_COVERED + 1
        for plate in _candidates(figure, matrix, size):
            cells = _cells_in(plate)
            if taken.isdisjoint(cells) and (covered := len(inked & cells)) < least:
                best, least = plate, covered
                if not covered:
                    break
        if best:
            taken |= _cells_in(best)
            tags.append(Tag(figure, text, best))
    return tags


def _candidates(figure: Figure, matrix: np.ndarray, size: QRectF) -> Iterator[QRectF]:
    """Over the top, under the bottom and beside the ends, or else along an arrow. The best first."""
    points = np.array([point for mark in figure.marks for point in mark.points]) @ matrix
    xs, ys = points.T
    sides = [(0.0, -1.0), (0.0, 1.0), (-1.0, 0.0), (1.0, 0.0)]
    if figure.element.ends:
        middle = midpoint(tuple(points[0]), tuple(points[-1]))
        anchors = list(product((middle, points[0], points[-1]), sides))
    else:
        extremes = points[[ys.argmin(), ys.argmax(), xs.argmin(), xs.argmax()]]
        anchors = list(zip(extremes, sides, strict=True))
    for further, ((x, y), (dx, dy)), aside in product((1, 2.4), anchors, (0, -0.6, 0.6)):
        gap, plate = _GAP_PIXELS * further, QRectF(size)
        across = dx * (size.width() / 2 + gap) + abs(dy) * aside * size.width()
        down = dy * (size.height() / 2 + gap) + abs(dx) * aside * size.height()
        plate.moveCenter(QPointF(x + across, y + down))
        yield plate


def _cells_on(lines: Iterable[Sequence[Point]], matrix: np.ndarray) -> _Cells:
    cells: _Cells = set()
    for line in lines:
        xs, ys = (np.array(line) @ matrix / _CELL_PIXELS).T
        way = np.concatenate([[0], np.hypot(np.diff(xs), np.diff(ys)).cumsum()])
        steps = np.linspace(0, way[-1], int(min(way[-1], _MOST_SAMPLES)) + 2)
        columns, rows = (np.floor(np.interp(steps, way, axis)).tolist() for axis in (xs, ys))
        cells.update(zip(columns, rows, strict=True))
    return cells


def _cells_in(plate: QRectF) -> _Cells:
    left, top, right, bottom = (
        int(edge // _CELL_PIXELS) for edge in (plate.left(), plate.top(), plate.right(), plate.bottom())
    )
    return set(product(range(left, right + 1), range(top, bottom + 1)))
