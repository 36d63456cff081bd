"""The fields under a shape, in which its label and text are typed."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPixmap
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit, QWidget

from annotators.canvas.backdrop import qimage_of
from annotators.canvas.lettering import Composer
from annotators.canvas.parts import ElidedLabel, column, row, set_tone, styled
from annotators.canvas.widget import Canvas
from annotators.core.document import Element

LONGEST_TEXT = 1_000_000
_GAP_PIXELS = 8
_CROP = QSize(368, 150)
_SMALLEST_PLACE = QSize(280, 240)
# The frame's margins and border, and the gap around it.
_AROUND_CROP_PIXELS = 22
_LARGEST_CROP_ZOOM = 3


class _Field(QLineEdit):
    """Takes the keys that would otherwise move the focus or reach the canvas."""

    commanded = Signal(str)
    left = Signal()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            command = {
                Qt.Key.Key_Return: "enter",
                Qt.Key.Key_Enter: "enter",
                Qt.Key.Key_Tab: "next",
                Qt.Key.Key_Backtab: "previous",
                Qt.Key.Key_Escape: "escape",
                Qt.Key.Key_Down: "down",
                Qt.Key.Key_Up: "up",
            }.get(Qt.Key(event.key()))
            if command:
                self.commanded.emit(command)
                return True
        return super().event(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.left.emit()


class InlineEditor(QFrame):
    # The label is taken when it is complete; the text with every key, so that a kill cannot lose it.
    text_typed = Signal(str)
    stepped = Signal(int)
    # For an element whose kind has labels of its own.
    own_label_chosen = Signal(str)

    def __init__(
        self, canvas: Canvas, describe: Callable[[str], tuple[bool, str]], take: Callable[[str, bool], bool]
    ) -> None:
        """`describe` tells whether a name can be a label, and what it would do. `take` is told whether
        text will follow, and returns whether the label asks for text."""
        super().__init__(canvas)
        self._canvas, self._describe, self._take = canvas, describe, take
        self._element_id: str | None = None
        self._over: QWidget | None = None
        self._taken = ""
        self.label_field, self.text_field = _Field(placeholderText="Label"), _Field(placeholderText="Text")
        self.label_field.setFixedWidth(132)
        self.text_field.setMaxLength(LONGEST_TEXT)
        self.hint = ElidedLabel()
        self._matches: list[str] = []
        self._own: tuple[str, ...] | None = None
        self.crop = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        styled(self, "float").setLayout(
            column(
                self.crop, row(self.label_field, self.text_field, spacing=4), self.hint, margins=6, spacing=4
            )
        )
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        for field in (self.label_field, self.text_field):
            field.setAccessibleName(field.placeholderText())
            field.left.connect(self._focus_moved)
            Composer(field)
        self.label_field.commanded.connect(self._on_label_key)
        self.label_field.textEdited.connect(self._find_matches)
        self.label_field.textChanged.connect(self._show_hint)
        self.text_field.commanded.connect(self._on_text_key)
        self.text_field.textEdited.connect(self.text_typed)
        canvas.view_changed.connect(self._place)
        # It may be the window's child by then, and would keep the closed workspace in memory.
        canvas.destroyed.connect(self.deleteLater)
        self.hide()

    def open(self, element: Element, *, at_text: bool, over: QWidget | None = None) -> None:
        """It lies under the element, or else on `over`."""
        roomy = over and over.isVisible() and over.size().expandedTo(_SMALLEST_PLACE) == over.size()
        self._over = over if roomy else None
        # Never a child of `over`, which may be deleted.
        if (parent := self._canvas.window() if roomy else self._canvas) is not self.parentWidget():
            self.finish()
            self.setParent(parent)
        self._element_id, self._taken = element.id, element.label
        self._own = element.own_labels
        self._find_matches("")
        self._show_crop(element)
        self.label_field.setText(element.label)
        self.label_field.setEnabled(self._own is None)
        if self._own is not None and len(self._canvas.editor.selection) != 1:
            self._element_id = None
            return
        self.text_field.setText(element.text)
        self.text_field.setEnabled(self._canvas.takes_text and len(self._canvas.editor.selection) == 1)
        self.text_field.setVisible(self._canvas.takes_text)
        if self._own and self._follow not in self._canvas.editor.listeners:
            self._canvas.editor.listeners.append(self._follow)
        self._place()
        self.show()
        self.raise_()
        self._focus(
            self.text_field if (at_text or self._own) and self.text_field.isEnabled() else self.label_field
        )

    def finish(self) -> None:
        if self._element_id is not None:
            self._take_label()
            self._element_id = None
            if self.label_field.hasFocus() or self.text_field.hasFocus():
                self._canvas.setFocus()
            self.hide()

    def _follow(self, _: object) -> None:
        """Buttons take no focus, so type, text and selection can change while it is open."""
        editor = self._canvas.editor
        if self._element_id is None or not self._own:
            return
        if editor.selection != {self._element_id}:
            self.finish()
            return
        element = editor.document.get(self._element_id)
        self._taken = element.label
        self.label_field.setText(element.label)
        if element.text != self.text_field.text():
            self.text_field.setText(element.text)

    def _show_crop(self, element: Element) -> None:
        """Large enough to read, whatever the zoom."""
        pixels, bounds = self._canvas.pixels, element.extent(self._canvas.editor.document)
        patch = None
        if pixels and bounds and self._own and not element.ends:
            patch = pixels.crop(bounds, (bounds[2] - bounds[0]) / (2 * _CROP.width()))
        self.crop.setVisible(bool(patch and patch.array.size))
        if patch and patch.array.size:
            ratio, image = self.devicePixelRatio(), qimage_of(patch.array)
            most = QSize(self._over.width() - _AROUND_CROP_PIXELS, _CROP.height()) if self._over else _CROP
            room = most.boundedTo(
                image.size() * patch.step * max(_LARGEST_CROP_ZOOM, self._canvas.view.scale)
            )
            large = image.scaled(
                room * ratio, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
            large.setDevicePixelRatio(ratio)
            self.crop.setPixmap(QPixmap.fromImage(large))

    def _focus(self, field: QLineEdit) -> None:
        field.setFocus()
        field.selectAll()
        self._show_hint()

    def _take_label(self, *, text_follows: bool = False) -> bool:
        name = self.label_field.text().strip()
        if not name or name == self._taken or not self._describe(name)[0]:
            return False
        self._taken = name
        return self._take(name, text_follows)

    def _on_label_key(self, command: str) -> None:
        if command in ("down", "up"):
            self._offer_match(1 if command == "down" else -1)
            return
        name = self.label_field.text().strip()
        if command == "escape":
            self.label_field.setText(self._taken)
        elif name and not self._describe(name)[0]:
            return
        wants_text = self._take_label(text_follows=command == "next") or command == "next"
        if wants_text and self.text_field.isEnabled():
            self._focus(self.text_field)
        else:
            self.finish()

    def _find_matches(self, typed: str) -> None:
        typed = typed.strip().casefold()
        names = [one.name for one in self._canvas.content.labels.offered if typed in one.name.casefold()]
        self._matches = sorted(names, key=lambda name: not name.casefold().startswith(typed))
        self._show_hint()

    def _offer_match(self, step: int) -> None:
        """Nothing is completed unasked: “car” must not turn into “carpet”."""
        now = self.label_field.text()
        if self._matches:
            at = self._matches.index(now) + step if now in self._matches else min(step, 0)
            self.label_field.setText(self._matches[at % len(self._matches)])

    def _on_text_key(self, command: str) -> None:
        if command in ("down", "up"):
            if self._own and self._taken in self._own:
                at = self._own.index(self._taken) + (1 if command == "down" else -1)
                self._taken = self._own[at % len(self._own)]
                self.label_field.setText(self._taken)
                self.own_label_chosen.emit(self._taken)
            return
        self.finish()
        if command in ("next", "previous"):
            self.stepped.emit(1 if command == "next" else -1)

    def _focus_moved(self) -> None:
        if self.text_field.hasFocus():
            self._take_label(text_follows=True)
        elif not self.label_field.hasFocus():
            self.finish()
        self._show_hint()

    def _show_hint(self) -> None:
        allowed, hint = self._describe(self.label_field.text().strip())
        if self.text_field.hasFocus():
            allowed, hint = True, "Enter is done. Tab goes on to the next shape."
            hint = "↓ and ↑ change the type. Enter is done." if self._own else hint
        elif others := [name for name in self._matches if name != self.label_field.text()]:
            hint += f"  ↓ {', '.join(others[:6])}"
        self.hint.setText(hint)
        set_tone(self.hint, "" if allowed else "bad")

    def _place(self) -> None:
        canvas = self._canvas
        if self._element_id and self._over:
            corner = self._over.mapTo(self.window(), QPoint(4, 4))
            self.setGeometry(corner.x(), corner.y(), self._over.width() - 8, self.sizeHint().height())
        elif self._element_id in canvas.editor.document.positions and self._element_id:
            shape = canvas.view.on_screen(canvas.bounds_of([self._element_id]) or canvas.content.extent)
            width, height = round(min(max(shape.width(), 380), canvas.width() - 8)), self.sizeHint().height()
            below = shape.bottom() + _GAP_PIXELS
            top = below if below + height < canvas.height() else shape.top() - height - _GAP_PIXELS
            left = min(max(shape.left(), 4), canvas.width() - width - 4)
            self.setGeometry(
                round(left), round(min(max(top, 4), canvas.height() - height - 4)), width, height
            )
