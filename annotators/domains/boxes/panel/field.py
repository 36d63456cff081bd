"""The field in which a row's text is typed."""

from typing import Final

from PySide6.QtCore import QEvent, QMimeData, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit, QWidget

from annotators.canvas.lettering import Composer

_Key, _Held = Qt.Key, Qt.KeyboardModifier
_COMMANDS: Final = {
    (_Key.Key_Return, _Held.NoModifier): "enter",
    (_Key.Key_Return, _Held.ShiftModifier): "back",
    (_Key.Key_Return, _Held.AltModifier): "break",
    (_Key.Key_Tab, _Held.NoModifier): "on",
    (_Key.Key_Backtab, _Held.ShiftModifier): "back",
    (_Key.Key_Down, _Held.NoModifier): "down",
    (_Key.Key_Up, _Held.NoModifier): "up",
    (_Key.Key_Escape, _Held.NoModifier): "escape",
    (_Key.Key_K, _Held.ControlModifier): "dont_care",
}


class Field(QTextEdit):
    typed = Signal(str)
    commanded = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.composer = Composer(self)
        self.many_lines = False
        # Letters typed while an item is on its way must not act as shortcuts. A validator's may.
        self.keeps_letters = True
        self._known, self._loading = "", False
        self.setAccessibleName("Transcription")
        self.setAcceptRichText(False)
        self.setUndoRedoEnabled(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(2)
        self.textChanged.connect(self._on_change)

    @property
    def text(self) -> str:
        """`toPlainText` would turn a no-break space into a plain one."""
        return self.document().toRawText().replace("\u2029", "\n")

    def load(self, text: str) -> None:
        self._loading = True
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)
        self._known, self._loading = self.text, False

    def set_leftwards(self, leftwards: bool) -> None:
        option = self.document().defaultTextOption()
        direction = Qt.LayoutDirection.RightToLeft if leftwards else Qt.LayoutDirection.LeftToRight
        if option.textDirection() != direction:
            option.setTextDirection(direction)
            self.document().setDefaultTextOption(option)

    def insert(self, text: str) -> None:
        if not self.isReadOnly():
            self.composer.settle()
            self.insertPlainText(text)
            self.setFocus()

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insert(source.text() if self.many_lines else " ".join(source.text().splitlines()))

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return super().event(event)
        held = event.modifiers() & ~_Held.KeypadModifier
        key = _Key.Key_Return if event.key() == _Key.Key_Enter else event.key()
        command = _COMMANDS.get((key, held))  # type: ignore[arg-type]
        if event.type() == QEvent.Type.ShortcutOverride:
            if event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo):
                # The document's history serves, in which typing is one step among the others.
                self.composer.settle()
                event.ignore()
                return True
            if command or (self.keeps_letters and event.text() and not held & ~_Held.ShiftModifier):
                event.accept()
                return True
        elif event.type() == QEvent.Type.KeyPress and command:
            self._carry_out(command, repeated=event.isAutoRepeat())
            return True
        return super().event(event)

    def _carry_out(self, command: str, *, repeated: bool) -> None:
        self.composer.settle()
        if command == "break":
            if self.many_lines:
                self.insert("\n")
        elif command in ("up", "down") and self.many_lines and self._move_line(command == "up"):
            pass
        elif not (repeated and command in ("enter", "dont_care")):
            # A key that is held down must not accept or submit what nobody has read.
            self.commanded.emit(command)

    def _move_line(self, up: bool) -> bool:
        cursor, way = self.textCursor(), QTextCursor.MoveOperation
        moved = cursor.movePosition(way.Up if up else way.Down)
        self.setTextCursor(cursor)
        return moved

    def _on_change(self) -> None:
        if not self._loading and self.text != self._known:
            self._known = self.text
            self.typed.emit(self._known)
