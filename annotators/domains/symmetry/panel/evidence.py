"""The region of one element, straightened: an axis' band, an ellipse unwrapped, or a lattice's tiles."""

from statistics import median
from typing import Final, NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from annotators.canvas.backdrop import qimage_of
from annotators.canvas.panel import Host
from annotators.core.pixels import Pixels
from annotators.domains.symmetry import matching
from annotators.domains.symmetry.elements import Axis, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import Index, Lattice

HEIGHT_PIXELS: Final = 72
_GAP_PIXELS: Final = 4
_MOST_TILES: Final = 120
# A tile is bad if it scores this much under the typical one.
_BAD_MARGIN: Final = 0.3


class Evidence(NamedTuple):
    images: tuple[QImage, ...] = ()
    # For a lattice: the tile of each image, the worst first, and all that are bad.
    tiles: tuple[Index, ...] = ()
    bad: frozenset[Index] = frozenset()
    caption: str = ""


def evidence_of(pixels: Pixels, shape: Symmetry, height: int) -> Evidence:
    if isinstance(shape, Axis) and shape.length:
        caption = "The two sides, one mirrored. They should look alike."
        return Evidence((qimage_of(matching.band_picture(pixels, shape, height)),), caption=caption)
    if isinstance(shape, Ellipse) and all(shape.semi_axes):
        caption = "Unwrapped. It wobbles if the centre or the rim is off."
        return Evidence((qimage_of(matching.polar_picture(pixels, shape, height)),), caption=caption)
    if isinstance(shape, Lattice) and (scores := matching.tile_scores(pixels, shape)):
        tiles, least = (
            sorted(scores, key=scores.__getitem__)[:_MOST_TILES],
            median(scores.values()) - _BAD_MARGIN,
        )
        images = tuple(map(qimage_of, matching.tile_pictures(pixels, shape, tiles, height)))
        return Evidence(images, tuple(tiles), frozenset(tile for tile in scores if scores[tile] < least))
    return Evidence()


class EvidenceStrip(QWidget):
    pointed = Signal()
    clicked = Signal(object)

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self.evidence, self._scroll = Evidence(), 0
        self.hovered: Index | None = None
        self.chosen: Index | None = None
        self.setAccessibleName("Straightened")
        self.setFixedHeight(HEIGHT_PIXELS)
        self.setMouseTracking(True)

    def start_over(self, evidence: Evidence) -> None:
        """For another element, whose tiles may well have the same rows and columns."""
        self.chosen, self._scroll = None, 0
        self.present(evidence)

    def present(self, evidence: Evidence) -> None:
        self.evidence, self.hovered = evidence, None
        self._scroll_by(0)
        self.chosen = self.chosen if self.chosen in evidence.tiles else None
        self.update()

    def places(self) -> list[QRect]:
        left, places = -self._scroll, []
        for image in self.evidence.images:
            places.append(
                QRect(left, 0, round(image.width() * HEIGHT_PIXELS / image.height()), HEIGHT_PIXELS)
            )
            left += places[-1].width() + _GAP_PIXELS
        return places

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(event.position().toPoint())

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self.chosen = self.hovered
        self.clicked.emit(self.chosen)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._scroll_by(-event.angleDelta().y() - event.angleDelta().x())
        self._point_at(event.position().toPoint())

    def _scroll_by(self, pixels: int) -> None:
        room = len(self.evidence.tiles) * (HEIGHT_PIXELS + _GAP_PIXELS) - self.width()
        self._scroll = max(min(self._scroll + pixels, room), 0)
        self.update()

    def _point_at(self, at: QPoint) -> None:
        pairs = zip(self.evidence.tiles, self.places(), strict=False)
        self._point(next((tile for tile, place in pairs if place.contains(at)), None))

    def _point(self, tile: Index | None) -> None:
        if tile != self.hovered:
            self.hovered = tile
            self.pointed.emit()
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        evidence, places, colour = self.evidence, self.places(), self._host.colour
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for image, place in zip(evidence.images, places, strict=True):
                painter.drawImage(place, image)
            for tile, place in zip(evidence.tiles, places, strict=False):
                if (marked := tile in (self.hovered, self.chosen)) or tile in evidence.bad:
                    painter.setPen(
                        QPen(colour("button" if marked else "#ef4444"), 4, j=Qt.PenJoinStyle.MiterJoin)
                    )
                    painter.drawRect(place.adjusted(2, 2, -2, -2))
            painter.setPen(colour("muted"))
            rest = self.rect().adjusted(places[-1].right() + 14 if places else 0, 0, 0, 0)
            flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(rest, flags if places else Qt.AlignmentFlag.AlignCenter, evidence.caption)
