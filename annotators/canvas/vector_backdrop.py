"""A drawing under the marks. Its pixels show at once, and sharp tiles take their place as they are drawn."""

import math
import threading
from collections import OrderedDict
from concurrent.futures import Future
from typing import TYPE_CHECKING, Final, NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from annotators.canvas.backdrop import Picture, qimage_of, toned
from annotators.core.errors import Cancelled
from annotators.core.geometry import Bounds
from annotators.core.report import Progress

if TYPE_CHECKING:
    from annotators.core.svg import Drawing

_SIDE: Final = 256
_SPARE_TILES: Final = 200
# Tools see a larger drawing halved.
_MOST_PIXELS: Final = 40_000_000


class _Tile(NamedTuple):
    zoom: float
    column: int
    row: int

    @property
    def area(self) -> QRectF:
        side = _SIDE / self.zoom
        return QRectF(self.column * side, self.row * side, side, side)


class VectorPicture(Picture):
    """It is made off the window's thread. Whoever paints it calls `collect` for as long as it is `busy`."""

    def __init__(self, drawing: "Drawing", progress: Progress | None = None) -> None:
        from annotators.core.svg_rendering import render

        width, height = drawing.width, drawing.height
        step = 2 ** max(math.ceil(math.log(width * height / _MOST_PIXELS, 4)), 0)
        size = math.ceil(width / step), math.ceil(height / step)
        super().__init__(render(drawing, size, 1 / step, progress=progress), (width, height))
        self._drawing = drawing
        self._tiles: OrderedDict[_Tile, QImage] = OrderedDict()
        self._most_in_sight = 0
        self._job: tuple[Future[dict[_Tile, QImage]], Progress] | None = None
        # Where the drawing proved too costly. It is not tried there again.
        self._failed_zooms: set[float] = set()

    @property
    def is_first_look(self) -> bool:
        return False

    @property
    def size_in_bytes(self) -> int:
        return super().size_in_bytes + len(self._drawing.markup)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def collect(self) -> bool:
        """Whether it is time to paint again."""
        if self._job is None or not self._job[0].done():
            return False
        self._tiles.update(self._job[0].result())
        self._job = None
        while len(self._tiles) > self._most_in_sight + _SPARE_TILES:
            self._tiles.popitem(last=False)
        return True

    def rest(self) -> None:
        """For when it is no longer shown."""
        if self._job:
            self._job[1].cancel()
        self._job = None
        self._tiles.clear()

    def paint(self, painter: QPainter, area: Bounds, device_scale: float, tones: bytes | None = None) -> None:
        super().paint(painter, area, device_scale, tones)
        left, top, right, bottom = max(area[0], 0), max(area[1], 0), *map(min, area[2:], self._size)
        if device_scale * self.reduction <= 1 or right <= left or bottom <= top:
            return
        per_pixel = device_scale / _SIDE
        wanted = [
            _Tile(device_scale, column, row)
            for row in range(math.floor(top * per_pixel), math.ceil(bottom * per_pixel))
            for column in range(math.floor(left * per_pixel), math.ceil(right * per_pixel))
        ]
        self._most_in_sight = max(self._most_in_sight, len(wanted))
        ready = [tile for tile in wanted if tile in self._tiles]
        for tile in ready:
            self._tiles.move_to_end(tile)
        if missing := [tile for tile in wanted if tile not in self._tiles]:
            self._begin(missing)
            ready = self._stand_ins(QRectF(left, top, right - left, bottom - top), device_scale) + ready
        painter.save()
        painter.setClipRect(QRectF(0, 0, *self._size), Qt.ClipOperation.IntersectClip)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for tile in ready:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, tile.zoom != device_scale)
            painter.drawImage(tile.area, toned(self._tiles[tile], tones))
        painter.restore()

    @property
    def _size(self) -> tuple[int, int]:
        return self.width, self.height

    def _stand_ins(self, area: QRectF, zoom: float) -> list[_Tile]:
        """The tiles of the nearest other zoom."""
        others = [tile for tile in self._tiles if tile.zoom != zoom and tile.area.intersects(area)]
        nearest = min((tile.zoom for tile in others), key=lambda z: abs(math.log(z / zoom)), default=0)
        return [tile for tile in others if tile.zoom == nearest]

    def _begin(self, tiles: list[_Tile]) -> None:
        """Nothing is queued: the painting that follows each job asks for what is missing by then."""
        if self._job is None and tiles[0].zoom not in self._failed_zooms:
            self._job = Future(), Progress()
            threading.Thread(target=self._work, args=(tiles, *self._job), daemon=True).start()

    def _work(self, tiles: list[_Tile], result: Future[dict[_Tile, QImage]], progress: Progress) -> None:
        from annotators.core.svg_rendering import render

        columns, rows = [tile.column for tile in tiles], [tile.row for tile in tiles]
        left, top = min(columns) * _SIDE, min(rows) * _SIDE
        size = (max(columns) + 1) * _SIDE - left, (max(rows) + 1) * _SIDE - top
        made = {}
        try:
            whole = qimage_of(np.asarray(render(self._drawing, size, tiles[0].zoom, (left, top), progress)))
            for tile in tiles:
                made[tile] = whole.copy(tile.column * _SIDE - left, tile.row * _SIDE - top, _SIDE, _SIDE)
        except Cancelled:
            pass
        except Exception:
            # The enlarged pixels stay in view.
            self._failed_zooms.add(tiles[0].zoom)
        result.set_result(made)
