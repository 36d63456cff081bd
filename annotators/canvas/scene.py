"""A document's marks, kept in arrays so that finding and culling them costs next to nothing."""

import math
from collections.abc import Callable, Iterable
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPolygonF

from annotators.canvas.view import rectangle
from annotators.core.changes import Change
from annotators.core.document import Document, Element, Look, Mark
from annotators.core.geometry import Bounds, Point, corners, distance_to_path, enclose, ring_contains

# NaN fails every comparison, so a slot with these bounds is never found.
_NOWHERE: Final = (math.nan,) * 4
# A pick looks closely at this many elements at most, the smallest first.
_PICK_CANDIDATES: Final = 64
_PLAIN: Final = Look(())

Looks: TypeAlias = Callable[[Element, Document], Look]


class Figure:
    """One element as it is drawn."""

    __slots__ = ("_polygons", "bounds", "element", "look", "marks", "rectangle")

    def __init__(self, element: Element, document: Document, looks: Looks | None = None) -> None:
        self.element = element
        if looks is None:
            self.look, self.marks = _PLAIN, element.marks(document)
            self.bounds: Bounds = element.extent(document) or _NOWHERE
        else:
            self.look = looks(element, document)
            self.marks = self.look.marks
            self.bounds = enclose(p for mark in self.marks for p in mark.points) if self.marks else _NOWHERE
        if element.pending:
            # Waves tell an edge's type, so they stay, and are dashed when painted.
            self.marks = tuple(m if m.style == "wiggly" else m._replace(style="dashed") for m in self.marks)
            self.look = self.look._replace(tag=self.look.tag and f"{self.look.tag} ?")
        self.marks += element.ornaments
        # Upright rectangles can be painted by the thousand in one call.
        upright = self.marks == (Mark(corners(self.bounds)),)
        self.rectangle: QRectF | None = rectangle(self.bounds) if upright else None
        self._polygons: list[QPolygonF] | None = None

    @property
    def polygons(self) -> list[QPolygonF]:
        if self._polygons is None:
            self._polygons = [as_polygon(mark) for mark in self.marks]
        return self._polygons


class Scene:
    def __init__(self, document: Document, looks: Looks | None = None) -> None:
        self._looks = looks
        self.figures = [Figure(element, document, looks) for element in document.elements]
        self.bounds = np.array([figure.bounds for figure in self.figures], dtype=float).reshape(-1, 4)
        self._slots = dict(document.positions)

    def figure(self, element_id: str) -> Figure:
        return self.figures[self._slots[element_id]]

    def slots(self, ids: Iterable[str]) -> list[int]:
        return [self._slots[one] for one in ids if one in self._slots]

    def altered(self, change: Change, document: Document) -> list[Figure]:
        """How the elements look that a change placed, and those that link any of them."""
        placed = {element.id: element for _, element in change.placed}
        if self._looks and placed:
            links = (e for e in document.elements if e.ends and not placed.keys().isdisjoint(e.ends))
            placed |= {link.id: link for link in links}
        return [Figure(element, document, self._looks) for element in placed.values()]

    def apply(self, removed: Iterable[str], made: list[Figure]) -> None:
        """A removed element keeps its slot, for when it comes back."""
        self.bounds[self.slots(removed)] = _NOWHERE
        for figure in made:
            slot = self._slots.setdefault(figure.element.id, len(self.figures))
            self.figures[slot : slot + 1] = [figure]
        if missing := len(self.figures) - len(self.bounds):
            self.bounds = np.vstack([self.bounds, np.empty((missing, 4))])
        for figure in made:
            self.bounds[self._slots[figure.element.id]] = figure.bounds

    def within(self, area: Bounds, without: Iterable[str] = ()) -> NDArray[np.intp]:
        x0, y0, x1, y1 = self.bounds.T
        touching = (x0 <= area[2]) & (x1 >= area[0]) & (y0 <= area[3]) & (y1 >= area[1])
        touching[self.slots(without)] = False
        return np.flatnonzero(touching)

    def pick(self, point: Point, reach: float, without: Iterable[str] = ()) -> str | None:
        """An outline right under the pointer wins, then the smallest shape around it, then one near it."""
        near = self.within((point[0] - reach, point[1] - reach, point[0] + reach, point[1] + reach), without)
        areas = np.prod(self.bounds[near, 2:] - self.bounds[near, :2], axis=1)
        around: tuple[Figure, float] | None = None
        nearest: tuple[Figure, float] | None = None
        for slot in near[np.argsort(areas, kind="stable")[:_PICK_CANDIDATES]].tolist():
            figure = self.figures[slot]
            distance = min(distance_to_path(point, mark.points, closed=mark.closed) for mark in figure.marks)
            if len(figure.marks) == len(figure.marks[0].points) == 1:
                # A dot is wider than the lines that end in it.
                distance -= 0.6 * reach
            if around is None and any(m.closed and ring_contains(m.points, point) for m in figure.marks):
                around = (figure, distance)
            if distance <= reach and (nearest is None or distance < nearest[1]):
                nearest = (figure, distance)
        if around and nearest and nearest[1] <= reach * 0.4 < around[1]:
            around = None
        found = around or nearest
        return found[0].element.id if found else None


def as_polygon(mark: Mark) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in mark.points])
