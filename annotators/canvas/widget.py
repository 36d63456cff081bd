"""The canvas: feeds pointer events to the armed tool, and paints what moves."""

import math
from collections.abc import Callable
from typing import Final, Literal

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QMouseEvent, QPainter

from annotators.canvas import aids, strokes
from annotators.canvas.display import Display
from annotators.core import edits
from annotators.core.changes import difference
from annotators.core.document import Document, Element, Handle
from annotators.core.domain import Domain
from annotators.core.selecting import SELECT
from annotators.core.tools import Context, Edit, Event, Gesture, Key, Pointer, Preview, Tool

_LOUPE_BELOW_SCALE: Final = 6.0
_MOST_LIVE_TAGS: Final = 40


class Canvas(Display):
    pointer_moved = Signal()
    # A gesture began or ended, or its hint changed.
    gesture_changed = Signal()
    drawn = Signal(str)
    double_clicked = Signal(str)
    menu_wanted = Signal(object)
    # What a long gesture has made so far, or None once it is over.
    unfinished = Signal(object)
    told = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.tool: Tool = SELECT
        self.label = self._label_at_start = ""
        # A domain's panel paints through this, between the resting marks and the moving ones.
        self.underlay: Callable[[QPainter], object] | None = None
        # Pins are painted through this, over the marks.
        self.markers: Callable[[QPainter], object] | None = None
        self.read_only, self._waiting = True, False
        # Shown under the shape that was just drawn.
        self.next_step = ""
        self.show_crosshair = self.show_loupe = True
        self.pointer: QPointF | None = None
        self._gesture: Gesture | None = None
        self._preview: Preview | None = None
        self._hover: str | None = None
        self._grip: tuple[str, Handle] | None = None
        self.setAccessibleName("Canvas")

    @property
    def is_drawing(self) -> bool:
        return self._gesture is not None

    @property
    def hint(self) -> str:
        return (self._preview and self._preview.hint) or self.tool.hint

    @property
    def shown(self) -> Document:
        """With what a gesture has made of it so far."""
        return self._preview.document if self._preview else self.editor.document

    @property
    def in_hand(self) -> list[Element]:
        """What a gesture is making or changing, or else the selection."""
        return [figure.element for figure in self._live] or self.editor.selected

    @property
    def context(self) -> Context:
        editor, content = self.editor, self.content
        return Context(
            *(content.extent, self.label, editor.selection, self._hover, self._grip),
            out_of_reach=editor.hidden | editor.locked,
            ink=self.ink,
            pixels=self.pixels,
            labels=content.labels,
            pointer=None if self.pointer is None else self.view.to_source(self.pointer),
            movable=self._movable,
            deleted=editor.deleted,
        )

    def set_domain(self, domain: Domain | None) -> None:
        self.next_step = ""
        super().set_domain(domain)

    def set_tool(self, tool: Tool) -> None:
        self.finish()
        self.tool = tool
        self._look_under_pointer()
        self.gesture_changed.emit()

    def set_read_only(self, read_only: bool, *, waiting: bool = False) -> None:
        if (read_only, waiting) != (self.read_only, self._waiting):
            self.finish()
            self.read_only, self._waiting = read_only, waiting
            self._look_under_pointer()

    def send_key(self, name: Literal["finish", "back"]) -> None:
        self._send(Key(name))

    def finish(self) -> None:
        """Keeps what the gesture can keep, such as a polygon that lacks only its closing."""
        self.send_key("finish")
        self.cancel()

    def cancel(self) -> None:
        if self._gesture:
            self._gesture.close()
            self._end()
            self.unfinished.emit(None)

    def abandon(self) -> None:
        """Cancels, but so that undo brings back what a long gesture had made."""
        so_far, before = self._preview and self._preview.so_far, self.editor.document
        self.cancel()
        if so_far:
            self.editor.apply(so_far)
            self.editor.apply(before)

    def remove_vertex(self) -> bool:
        """The one under the pointer. Returns whether there was one."""
        if self._grip is None:
            return False
        element_id, handle = self._grip
        document = self.editor.document
        self.editor.apply(document.put(document.get(element_id).without_handle(handle)))
        return True

    @property
    def takes_text(self) -> bool:
        """A text that came with an import can be changed in any domain."""
        able = self.domain is None or "text" in self.domain.abilities
        return able or any(one.text for one in self.editor.selected)

    @property
    def _movable(self) -> bool:
        return self.domain is None or "move" in self.domain.abilities

    @property
    def _draws(self) -> bool:
        return self.tool.draws and not self.read_only

    def _handles(self) -> tuple[str, tuple[Handle, ...]]:
        if (
            self.read_only
            or (self.tool.draws and not self.tool.grips)
            or len(self.editor.selection) != 1
            or not self.content.show_marks
        ):
            return "", ()
        for element in self.editor.changeable:
            return element.id, element.handles(self._reach) + element.link_handles(self.editor.document)
        return "", ()

    def _shown_handles(self) -> list[Handle]:
        at, near = None if self.pointer is None else self.view.to_source(self.pointer), 6 * self._reach
        handles = self._handles()[1]
        return [one for one in handles if one.role != "crowd" or (at and math.dist(one.at, at) < near)]

    def _look_under_pointer(self) -> None:
        self._hover = self._grip = None
        if self.pointer is not None and not self._gesture and (self.tool.grips or not self._draws):
            at = self.view.to_source(self.pointer)
            element_id, handles = self._handles()
            nearest = min(handles, key=lambda handle: math.dist(handle.at, at), default=None)
            if nearest and math.dist(nearest.at, at) <= self._grip_reach(element_id):
                self._grip = (element_id, nearest)
            elif not self._draws:
                self._hover = self._pick(self.pointer)
        self._update_cursor()
        self.update()

    def _grip_reach(self, element_id: str) -> float:
        """Less on a small element, whose middle must stay free for moving it."""
        x0, y0, x1, y1 = self.content.scene.figure(element_id).bounds
        return min(self._reach, max(math.hypot(x1 - x0, y1 - y0) / 4, self._reach * 0.3))

    def _resting_cursor(self) -> Qt.CursorShape:
        if self._waiting:
            return Qt.CursorShape.WaitCursor
        if self._draws or self._grip:
            return Qt.CursorShape.CrossCursor
        moves = self._hover and self._movable and self.tool is SELECT and not self.read_only
        return Qt.CursorShape.SizeAllCursor if moves else Qt.CursorShape.ArrowCursor

    def _pointer_event(
        self, kind: Literal["press", "move", "release", "double"], event: QMouseEvent
    ) -> Pointer:
        adding = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
        held = event.modifiers()
        at = self.view.to_source(event.position())
        return Pointer(
            kind, at, self._reach, bool(held & adding), bool(held & Qt.KeyboardModifier.AltModifier)
        )

    def _begin(self, press: Pointer) -> None:
        editor, self._label_at_start = self.editor, self.label
        tool = SELECT if self._grip else self.tool
        self._gesture = tool.begin(editor.document, self.context, press)
        self._hover = None
        self.want_detail()
        if tool.draws:
            editor.select(())
        self._send(None)

    def _send(self, event: Event | None) -> None:
        if self._gesture is None:
            return
        earlier = self._preview
        try:
            preview = self._preview = next(self._gesture) if event is None else self._gesture.send(event)
        except StopIteration as stop:
            edit = stop.value
        except Exception:
            # A tool's bug must not take with it what a long gesture had made.
            self._end()
            if earlier and earlier.so_far:
                self.editor.apply(earlier.so_far)
            self.unfinished.emit(None)
            raise
        else:
            self._show(preview, earlier)
            return
        # Outside the handler, or a bug from here on would log the whole document with it.
        self._complete(edit)

    def _show(self, preview: Preview, earlier: Preview | None) -> None:
        change = difference(self.editor.document, preview.document)
        self._live, self._gone = self.content.scene.altered(change, preview.document), change.removed
        self._leave_out()
        if preview.so_far is not (earlier and earlier.so_far):
            self.unfinished.emit(preview.so_far)
        if earlier is None or earlier.hint != preview.hint:
            self.gesture_changed.emit()
        self.update()

    def _complete(self, edit: Edit | None) -> None:
        self._end()
        if edit:
            document = edit.document
            if edit.drawn and self._label_at_start != self.label:
                # The label was changed while drawing.
                document = document.put(
                    *edits.relabelled([document.get(edit.drawn)], self.label, self.content.labels)
                )
            self.editor.apply(document, edit.selection)
        self.unfinished.emit(None)
        if edit and edit.drawn:
            self.drawn.emit(edit.drawn)
        if edit and edit.news:
            self.told.emit(edit.news)

    def _end(self) -> None:
        self._gesture, self._preview, self._live, self._gone = None, None, [], ()
        self._leave_out()
        self._look_under_pointer()
        self.gesture_changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position()
        if self._takes_press(event, minimap=not self._gesture) or event.button() != Qt.MouseButton.LeftButton:
            return
        if self._gesture:
            self._send(self._pointer_event("press", event))
            return
        self._look_under_pointer()
        if self.read_only:
            self.editor.select([self._hover] if self._hover else [])
            if not self._fitted:
                self._begin_pan(event)
        else:
            self._begin(self._pointer_event("press", event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position()
        if not self._takes_move(event):
            if self._gesture:
                self._send(self._pointer_event("move", event))
            else:
                self._look_under_pointer()
        self.pointer_moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._takes_release() and event.button() == Qt.MouseButton.LeftButton:
            self._send(self._pointer_event("release", event))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        if left and self._gesture:
            self._send(self._pointer_event("double", event))
        elif left and self._hover and not self.read_only:
            self.cancel()
            self.double_clicked.emit(self._hover)
        elif self._grip or not (left and self._draws):
            self.mousePressEvent(event)
        else:
            # A quick drag from where the last shape ended is a new shape; a mere double click is none.
            self._label_at_start = self.label
            self._gesture = self._after_double_click(self._pointer_event("press", event))
            self._send(None)

    def _after_double_click(self, press: Pointer) -> Gesture:
        document = self.editor.document
        while isinstance(event := (yield Preview(document, precise=False)), Pointer) and event.kind == "move":
            if math.dist(event.at, press.at) > event.reach:
                return (yield from self.tool.begin(document, self.context, press))
        return None

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self._gesture:
            hit = self._pick(QPointF(event.pos()))
            if hit and hit not in self.editor.selection:
                self.editor.select([hit])
            self.menu_wanted.emit(event.globalPos())

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self._look_under_pointer()
        self.pointer_moved.emit()

    def _paint_over(self, painter: QPainter) -> None:
        view, content, preview = self.view, self.content, self._preview
        colour = (
            QColor(content.labels.colour(self.label))
            if self._draws and self.label
            else content.colours.accent
        )
        overlays = preview.overlays if preview else ()
        if self.underlay:
            painter.save()
            self.underlay(painter)
            painter.restore()
        if self.pointer is not None and self._draws and self.show_crosshair and not self._grip:
            aids.paint_crosshair(painter, self.pointer, QRectF(self.rect()))
        aids.paint_live(painter, view, content, self._live, 1.6)
        aids.paint_overlays(painter, view, overlays, colour)
        painter.setFont(content.font)
        for figure in self._live[:_MOST_LIVE_TAGS]:
            if figure.marks and figure.look.tag:
                strokes.tag(painter, view, figure, figure.look.tag, QColor(content.colour_of(figure)))
        if self._hover:
            figure = content.scene.figure(self._hover)
            aids.paint_live(painter, view, content, [figure], 3)
            painter.setFont(content.font)
            own = QColor(content.colour_of(figure))
            if self._hover not in (content.tagged or ()):
                strokes.tag(painter, view, figure, figure.look.tag or strokes.caption(figure.element), own)
        if self.markers:
            painter.save()
            self.markers(painter)
            painter.restore()
        if self._draws and self.next_step and len(self.editor.selection) == 1 and self.hasFocus():
            shape = view.on_screen(self.bounds_of(self.editor.selection) or content.extent)
            painter.setFont(content.font)
            aids.paint_prompt(painter, self.next_step, shape.bottomLeft())
        if not (self._live or (self._gesture and self._draws)):
            aids.paint_handles(
                painter,
                view,
                self._shown_handles(),
                self._grip[1] if self._grip else None,
                content.colours.accent,
            )
        if (
            preview
            and preview.precise
            and self.show_loupe
            and self.pointer is not None
            and view.scale < _LOUPE_BELOW_SCALE
        ):
            aids.paint_loupe(painter, view, content, self.pointer, self._live, overlays, colour)
