"""Where the source lies on screen."""

from dataclasses import dataclass, replace
from typing import Final

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

from annotators.core.geometry import Bounds, Point, centre_of, clamp

_MAX_ZOOM: Final = 64.0
_MARGIN_PIXELS: Final = 22


@dataclass(frozen=True, slots=True)
class View:
    width: int = 1
    height: int = 1
    # The point of the source in the middle of the canvas.
    centre: Point = (0.0, 0.0)
    scale: float = 1.0
    quarter_turns: int = 0
    # The source's length that a zoom of 100% shows as one pixel. Ink comes in any unit.
    unit: float = 1.0

    @property
    def zoom(self) -> float:
        return self.scale * self.unit

    @property
    def transform(self) -> QTransform:
        moved = QTransform.fromTranslate(self.width / 2, self.height / 2).rotate(90 * self.quarter_turns)
        return moved.scale(self.scale, self.scale).translate(-self.centre[0], -self.centre[1])

    @property
    def _inverse(self) -> QTransform:
        # Built up, because Qt refuses to invert a transform whose scale is tiny.
        moved = QTransform.fromTranslate(*self.centre).scale(1 / self.scale, 1 / self.scale)
        return moved.rotate(-90 * self.quarter_turns).translate(-self.width / 2, -self.height / 2)

    def to_source(self, position: QPointF) -> Point:
        point = self._inverse.map(position)
        return (point.x(), point.y())

    def source_area(self, on_screen: QRectF | None = None) -> Bounds:
        area = self._inverse.mapRect(on_screen or QRectF(0, 0, self.width, self.height))
        return (area.left(), area.top(), area.right(), area.bottom())

    def on_screen(self, bounds: Bounds) -> QRectF:
        return self.transform.mapRect(rectangle(bounds))

    def source_direction(self, dx: float, dy: float) -> Point:
        """Which way a step on screen goes in the source, when the view is turned."""
        for _ in range(self.quarter_turns):
            dx, dy = dy, -dx
        return (dx, dy)

    def fitted(self, bounds: Bounds, *, share: float = 1.0, at_most: float = _MAX_ZOOM) -> "View":
        """`at_most` is a zoom."""
        least = 1e-6 * self.unit
        across, down = max(bounds[2] - bounds[0], least), max(bounds[3] - bounds[1], least)
        if self.quarter_turns % 2:
            across, down = down, across
        room = (max(self.width - 2 * _MARGIN_PIXELS, 16), max(self.height - 2 * _MARGIN_PIXELS, 16))
        scale = min(share * room[0] / across, share * room[1] / down, at_most / self.unit)
        return replace(self, centre=centre_of(bounds), scale=scale)

    def zoomed(self, factor: float, anchor: QPointF, extent: Bounds) -> "View":
        """The point under `anchor` stays where it is."""
        scale = min(max(self.zoom * factor, min(self.fitted(extent).zoom / 4, 0.5)), _MAX_ZOOM) / self.unit
        (x, y), kept = self.to_source(anchor), self.scale / scale
        return replace(
            self, scale=scale, centre=(x + (self.centre[0] - x) * kept, y + (self.centre[1] - y) * kept)
        )

    def panned(self, dx: float, dy: float, extent: Bounds) -> "View":
        """By whole screen pixels, and never so far that the source leaves the canvas."""
        half = (self.height, self.width) if self.quarter_turns % 2 else (self.width, self.height)
        slack_x, slack_y = (max(side / 2 - 80, 0) / self.scale for side in half)
        limits = (extent[0] - slack_x, extent[1] - slack_y, extent[2] + slack_x, extent[3] + slack_y)
        x, y = self.source_direction(dx / self.scale, dy / self.scale)
        wanted = clamp((self.centre[0] - x, self.centre[1] - y), limits)
        x, y = (round((wanted[axis] - self.centre[axis]) * self.scale) / self.scale for axis in (0, 1))
        return replace(self, centre=(self.centre[0] + x, self.centre[1] + y))


def rectangle(bounds: Bounds) -> QRectF:
    return QRectF(bounds[0], bounds[1], bounds[2] - bounds[0], bounds[3] - bounds[1])
