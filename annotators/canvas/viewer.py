"""The part of the canvas that only looks: zoom, pan, fit, turn and the minimap."""

from dataclasses import replace
from typing import Final

from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QFont,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from annotators.canvas import aids
from annotators.canvas.backdrop import Picture, tone_table
from annotators.canvas.content import Backdrop, Colours, Content
from annotators.canvas.layer import Layer
from annotators.canvas.paper import Paper
from annotators.canvas.vector_backdrop import VectorPicture
from annotators.canvas.view import View
from annotators.core.geometry import Bounds, centre_of, overshoot

_SETTLE_MILLISECONDS: Final = 110
_TILE_MILLISECONDS: Final = 25
_LARGEST_FIT: Final = 16.0


class Viewer(QWidget):
    view_changed = Signal()
    # The picture has been painted, so the member has had the chance to see it.
    picture_shown = Signal()
    # The picture is only a first look, and has too few pixels for what the member does.
    detail_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.content = Content()
        self.view = View()
        self.show_minimap = True
        self._layer = Layer(self.content)
        self._fitted = True
        self._picture_is_new = False
        self._space_held = False
        self._panning_from: QPointF | None = None
        self._in_minimap = False
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._settle.timeout.connect(self.redraw)
        self._await_tiles = QTimer(self, singleShot=True, interval=_TILE_MILLISECONDS)
        self._await_tiles.timeout.connect(self._collect_tiles)
        self.content.font = QFont(self.font())
        self.content.font.setPixelSize(11)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def set_source(self, extent: Bounds, picture: Backdrop | None) -> None:
        self.content.extent, self.view = extent, replace(self.view, unit=1.0)
        self.set_picture(picture)
        self.fit()

    def set_picture(self, picture: Backdrop | None) -> None:
        if isinstance(self.content.picture, VectorPicture) and self.content.picture is not picture:
            self.content.picture.rest()
        self.content.picture = picture
        self._picture_is_new = picture is not None
        if isinstance(picture, Paper):
            # Only the ink itself knows where it lies.
            self.content.extent, self.view = picture.extent, replace(self.view, unit=picture.unit)
            self.fit()
        self.redraw()

    def set_colours(self, colours: Colours) -> None:
        self.content.colours = colours
        self.redraw()

    def set_tones(self, brightness: int, contrast: int) -> None:
        self.content.tones = tone_table(brightness, contrast)
        self.redraw()

    def want_detail(self) -> bool:
        """Returns whether the picture lacks any."""
        lacking = isinstance(self.content.picture, Picture) and self.content.picture.is_first_look
        if lacking:
            self.detail_wanted.emit()
        return lacking

    def redraw(self) -> None:
        self._layer.invalidate()
        self.update()

    def fit(self) -> None:
        self._look(self.view.fitted(self.content.extent, at_most=_LARGEST_FIT), fitted=True)

    def zoom_to(self, bounds: Bounds) -> None:
        """Close enough to judge an element, with some of its surroundings."""
        whole = self.view.fitted(self.content.extent, at_most=_LARGEST_FIT)
        close = self.view.fitted(bounds, share=0.5, at_most=max(whole.zoom * 2, 3.0))
        if close.scale <= whole.scale and not overshoot(bounds, whole.source_area()):
            self.fit()
        else:
            self._look(close)

    def reveal(self, bounds: Bounds) -> None:
        if overshoot(bounds, self.view.source_area()):
            self._look(replace(self.view, centre=centre_of(bounds)))

    def zoom(self, factor: float, anchor: QPointF | None = None) -> None:
        middle = QPointF(self.width() / 2, self.height() / 2)
        self._look(self.view.zoomed(factor, middle if anchor is None else anchor, self.content.extent))

    def turn(self, quarters: int) -> None:
        fitted = self._fitted
        self._look(replace(self.view, quarter_turns=(self.view.quarter_turns + quarters) % 4))
        if fitted:
            self.fit()

    def _look(self, view: View, *, fitted: bool = False) -> None:
        self.view, self._fitted = view, fitted
        self.view_changed.emit()
        self.update()

    def _collect_tiles(self) -> None:
        picture = self.content.picture
        if isinstance(picture, VectorPicture) and picture.collect():
            self.redraw()
        elif isinstance(picture, VectorPicture) and picture.busy:
            self._await_tiles.start()

    def _paint_over(self, painter: QPainter) -> None:
        """What a subclass paints between the layer and the minimap."""

    def _update_cursor(self) -> None:
        if self._panning_from is not None:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
        else:
            self.setCursor(Qt.CursorShape.OpenHandCursor if self._space_held else self._resting_cursor())

    def _resting_cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def _takes_press(self, event: QMouseEvent, *, minimap: bool = True) -> bool:
        left = event.button() == Qt.MouseButton.LeftButton
        found = aids.minimap(self.view, self.content) if self.show_minimap and minimap else None
        if left and found and found[0].contains(event.position()):
            self._in_minimap = True
            return self._takes_move(event)
        if event.button() == Qt.MouseButton.MiddleButton or (left and self._space_held):
            self._begin_pan(event)
            return True
        return False

    def _begin_pan(self, event: QMouseEvent) -> None:
        self._panning_from = event.position()
        self._update_cursor()

    def _takes_move(self, event: QMouseEvent) -> bool:
        if self._in_minimap:
            if found := aids.minimap(self.view, self.content):
                wanted = replace(self.view, centre=found[1].to_source(event.position() - found[0].topLeft()))
                self._look(wanted.panned(0, 0, self.content.extent))
            return True
        if self._panning_from is None:
            return False
        step = (event.position() - self._panning_from).toPoint()
        self._panning_from += QPointF(step)
        self._look(self.view.panned(step.x(), step.y(), self.content.extent))
        return True

    def _takes_release(self) -> bool:
        taken = self._in_minimap or self._panning_from is not None
        self._in_minimap, self._panning_from = False, None
        self._update_cursor()
        return taken

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self._layer.paint(painter, self.view):
                self._settle.start()
            self._paint_over(painter)
            if self.show_minimap:
                aids.paint_minimap(painter, self.view, self.content)
        picture = self.content.picture
        if isinstance(picture, VectorPicture) and picture.busy and not self._await_tiles.isActive():
            self._await_tiles.start()
        if isinstance(picture, Picture) and self.view.scale * self.devicePixelRatio() * picture.reduction > 1:
            self.want_detail()
        if self._picture_is_new:
            self._picture_is_new = False
            self.picture_shown.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._look(replace(self.view, width=self.width(), height=self.height()), fitted=self._fitted)
        if self._fitted:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turned, modifiers = event.angleDelta(), event.modifiers()
        if modifiers & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1.25 ** (turned.y() / 120), event.position())
            return
        step = turned / 2 if event.pixelDelta().isNull() else event.pixelDelta()
        sideways = modifiers & Qt.KeyboardModifier.ShiftModifier and not step.x()
        dx, dy = (step.y(), 0) if sideways else (step.x(), step.y())
        if not self._fitted:
            self._look(self.view.panned(dx, dy, self.content.extent))

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._follow_space(event, True)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._follow_space(event, False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._space_held = False
        self._update_cursor()

    def _follow_space(self, event: QKeyEvent, held: bool) -> None:
        if event.key() != Qt.Key.Key_Space:
            event.ignore()
        elif not event.isAutoRepeat():
            self._space_held = held
            self._update_cursor()
