"""The image and the resting marks, painted once into a pixmap. A frame costs one copy of it."""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Final

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPixmap, QTransform

from annotators.canvas import strokes
from annotators.canvas.content import Content
from annotators.canvas.scene import Figure
from annotators.canvas.view import View, rectangle
from annotators.core.geometry import Bounds

# With more figures than these in sight, tags and then thick lines cost more than they tell.
_MOST_TAGGED: Final = 150
_MOST_DETAILED: Final = 600
_MOST_PATCHES: Final = 24
_SMALLEST_OUTLINE_PIXELS: Final = 2.5
_SMALLEST_TAGGED_PIXELS: Final = 16
_FRAME_SECONDS: Final = 0.012


class Layer:
    def __init__(self, content: Content) -> None:
        self._content = content
        self._pixmap = QPixmap()
        self._view: View | None = None
        self._dirty: list[Bounds] = []
        self._in_sight = 0
        self._cost_seconds = 0.0

    @property
    def shows_tags(self) -> bool:
        return self._content.show_tags and self._in_sight <= _MOST_TAGGED

    def invalidate(self) -> None:
        self._view = None

    def invalidate_figures(self, ids: Iterable[str]) -> None:
        scene = self._content.scene
        slots = scene.slots(ids)
        if len(slots) + len(self._dirty) > _MOST_PATCHES or (slots and self._in_sight <= _MOST_TAGGED):
            self.invalidate()
        else:
            self._dirty += [scene.figures[slot].bounds for slot in slots if scene.figures[slot].marks]

    def paint(self, painter: QPainter, view: View) -> bool:
        """Returns False if it took a short cut, which `invalidate` makes good once the view rests."""
        ratio = painter.device().devicePixelRatio()
        size = QSize(round(view.width * ratio), round(view.height * ratio))
        if self._pixmap.size() != size or self._pixmap.devicePixelRatio() != ratio:
            self._pixmap = QPixmap(size)
            self._pixmap.fill(self._content.ground)
            self._pixmap.setDevicePixelRatio(ratio)
            self._view = None
        cached, exact = self._view, True
        if cached is not None and cached != view:
            if replace(cached, centre=view.centre) == view:
                self._scroll(cached, view)
                exact = False
            elif self._cost_seconds > _FRAME_SECONDS and cached.quarter_turns == view.quarter_turns:
                painter.fillRect(0, 0, view.width, view.height, self._content.ground)
                painter.drawPixmap(
                    view.on_screen(cached.source_area()), self._pixmap, QRectF(self._pixmap.rect())
                )
                return False
            else:
                self._view = None
        if self._view is None:
            self._repaint(view)
        for bounds in dict.fromkeys(self._dirty):
            self._patch(view, view.on_screen(bounds).adjusted(-8, -8, 8, 8))
        self._dirty.clear()
        painter.drawPixmap(0, 0, self._pixmap)
        return exact

    def _repaint(self, view: View) -> None:
        began = time.perf_counter()
        self._view = view
        self._dirty.clear()
        self._in_sight = len(self._content.scene.within(view.source_area()))
        self._patch(view, QRectF(0, 0, view.width, view.height))
        self._cost_seconds = time.perf_counter() - began

    def _scroll(self, cached: View, view: View) -> None:
        ratio = self._pixmap.devicePixelRatio()
        shift = view.on_screen(cached.source_area()).topLeft() * ratio
        whole = self._pixmap.rect()
        moved = whole.translated(shift.toPoint())
        self._pixmap.scroll(moved.x(), moved.y(), whole)
        self._view = view
        dx, dy = moved.x() / ratio, moved.y() / ratio
        self._patch(view, QRectF(0 if dx > 0 else view.width + dx, 0, abs(dx), view.height))
        self._patch(view, QRectF(0, 0 if dy > 0 else view.height + dy, view.width, abs(dy)))

    def _patch(self, view: View, on_screen: QRectF) -> None:
        content = self._content
        clip = on_screen.intersected(QRectF(0, 0, view.width, view.height)).toAlignedRect()
        if clip.isEmpty():
            return
        with QPainter(self._pixmap) as painter:
            painter.setClipRect(clip)
            painter.fillRect(clip, content.ground)
            painter.setTransform(view.transform)
            if content.picture:
                device_scale = view.scale * self._pixmap.devicePixelRatio()
                content.paint_source(painter, view.source_area(QRectF(clip)), device_scale)
            elif not content.on_paper:
                painter.fillRect(rectangle(content.extent), QColor(128, 128, 128, 40))
            if content.show_marks:
                # An edge exactly between two pixels must fall on the same side before and after a pan.
                painter.setTransform(view.transform * QTransform.fromTranslate(1e-4, 1e-4))
                margin = strokes.TAG_WIDTH_PIXELS if self.shows_tags or content.beneath else 8
                self._paint_marks(
                    painter, view, view.source_area(QRectF(clip).adjusted(-margin, -margin, margin, margin))
                )

    def _paint_marks(self, painter: QPainter, view: View, area: Bounds) -> None:
        content, scene = self._content, self._content.scene
        detailed = self._in_sight <= _MOST_DETAILED
        if content.beneath:
            content.beneath(painter, content, view, area)
        if content.other:
            others = [content.other.figures[slot] for slot in content.other.within(area).tolist()]
            strokes.outline(painter, others, strokes.pen(painter, "#10141a", 3))
            strokes.outline(painter, others, strokes.pen(painter, "white", 2, dashed=True))
        slots = scene.within(area, content.left_out)
        sizes = np.max(scene.bounds[slots, 2:] - scene.bounds[slots, :2], axis=1) * view.scale
        tiny = np.zeros(len(slots), bool) if detailed else sizes < _SMALLEST_OUTLINE_PIXELS
        figures = [scene.figures[slot] for slot in slots[~tiny].tolist()]
        if detailed and not content.on_paper:
            strokes.outline(painter, figures, strokes.pen(painter, strokes.HALO, 3.5))
        width = strokes.INK_PIXELS if content.on_paper else 1.6 if detailed else 0
        for colour, group in self._by_colour(figures).items():
            strokes.outline(painter, group, strokes.pen(painter, colour, width))
        for colour, group in self._by_colour(scene.figures[slot] for slot in slots[tiny].tolist()).items():
            painter.setPen(strokes.pen(painter, colour, 0))
            xs, ys = np.array([figure.bounds[:2] for figure in group], dtype=float).T.copy()
            painter.drawPointsNp(xs, ys)
        if content.selected:
            self._paint_selected(
                painter, [figure for figure in figures if figure.element.id in content.selected]
            )
        if self.shows_tags and content.tagged is None:
            painter.resetTransform()
            painter.setFont(content.font)
            for figure in figures:
                box = view.on_screen(figure.bounds)
                if max(box.width(), box.height()) >= _SMALLEST_TAGGED_PIXELS or not figure.marks[0].closed:
                    # The colour tells the label, so text gets the room.
                    text, element, own = figure.look.tag, figure.element, QColor(content.colour_of(figure))
                    if text is None:
                        text = (element.text or strokes.name_of(element)) + " ?" * element.pending
                    strokes.tag(painter, view, figure, text, own, max(box.width() + 40, 96))

    def _paint_selected(self, painter: QPainter, figures: list[Figure]) -> None:
        if self._content.on_paper:
            strokes.outline(painter, figures, strokes.pen(painter, self._content.glow, 13))
            for colour, group in self._by_colour(figures).items():
                strokes.outline(painter, group, strokes.pen(painter, colour, strokes.INK_PIXELS + 0.8))
            return
        if len(self._content.selected) > _MOST_DETAILED:
            strokes.outline(painter, figures, strokes.pen(painter, "white", 0))
            return
        strokes.outline(painter, figures, strokes.pen(painter, strokes.HALO, 7))
        strokes.outline(painter, figures, strokes.pen(painter, "white", 5))
        for colour, group in self._by_colour(figures).items():
            strokes.outline(painter, group, strokes.pen(painter, colour, 2.4))

    def _by_colour(self, figures: Iterable[Figure]) -> dict[str, list[Figure]]:
        by_label = defaultdict(list)
        for figure in figures:
            by_label[figure.element.label, figure.look.colour].append(figure)
        by_colour: dict[str, list[Figure]] = defaultdict(list)
        for key in sorted(by_label):
            by_colour[self._content.colour_of(by_label[key][0])] += by_label[key]
        return by_colour
