"""Where a comment is typed. What is half typed waits for the member's return, also in a later run."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit

from annotators.canvas.parts import label, row, styled
from annotators.canvas.widget import Canvas
from app.desktop.bench.bench import Bench
from app.desktop.bench.pins import Pins
from app.desktop.widgets import button
from review.workflow import jottings
from review.workflow.comments import LONGEST_TEXT
from review.workflow.workspace import Actor, clean_text
from storage.comments import Remark


@dataclass(slots=True)
class _Typing:
    question: str
    # It lacks only its text.
    remark: Remark
    text: str = ""


class CommentBar(QFrame):
    def __init__(self, bench: Bench, pins: Pins, canvas: Canvas) -> None:
        super().__init__()
        self._bench, self._pins, self._canvas = bench, pins, canvas
        self._question, self.field = label(), QLineEdit(maxLength=LONGEST_TEXT)
        # By member and item.
        self._typing: dict[tuple[int, int], _Typing] = {}
        self._key = (0, 0)
        self.field.setAccessibleName("Comment")
        self.field.installEventFilter(self)
        self.field.textEdited.connect(self._note)
        answers = (button("Send", self._send, role="primary"), button("Cancel", self._close))
        styled(self, "bar").setLayout(row(self._question, self.field, *answers, margins=(12, 5, 8, 5)))
        bench.changed.connect(self._follow_bench)
        self.hide()

    def ask(self, question: str, make: Callable[[str], Remark]) -> None:
        if not self.insist():
            self._typing[self._key] = _Typing(question, make("…"))
            self._present()
            self._take_keyboard()

    def insist(self) -> bool:
        """Whether a half-typed comment has to be settled first. The member is then told so."""
        if self.isHidden() or not self.field.text().strip():
            self._close()
            return False
        self._take_keyboard()
        self._bench.told.emit("Send or cancel your comment first.")
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            if event.key() == Qt.Key.Key_Escape:
                self._close()
                return True
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self._send()
                return True
        return False

    def _take_keyboard(self) -> None:
        """A click on the image must not turn the next letters into commands."""
        self._canvas.setFocusProxy(self.field)
        self.field.setFocus()

    def _send(self) -> None:
        if not self._pins.may_comment:
            self._bench.told.emit("This item takes no comments now.")
        elif text := clean_text(self.field.text()):
            self._pins.post(replace(self._typing[self._key].remark, text=text))
            self._close()

    def _close(self) -> None:
        if self._typing.pop(self._key, None):
            self._keep(None)
        self._present()

    def _note(self, text: str) -> None:
        if typing := self._typing.get(self._key):
            self._keep(replace(typing, text=text) if text.strip() else None)

    def _keep(self, typing: _Typing | None) -> None:
        jottings.keep(Actor(self._bench.desk.workspace, self._key[0]), self._key[1], "comment", typing)

    def _follow_bench(self) -> None:
        item = self._bench.item
        key = (item.view.me.id, item.view.item.id) if item else (0, 0)
        if key != self._key:
            if (left := self._typing.pop(self._key, None)) and self.field.text().strip():
                left.text = self.field.text()
                self._typing[self._key] = left
            self._key, actor = key, Actor(self._bench.desk.workspace, key[0])
            if item and (earlier := jottings.kept(actor, key[1], "comment", _Typing)):
                self._typing.setdefault(key, earlier)
            self._present()

    def _present(self) -> None:
        typing, had_keyboard = self._typing.get(self._key), self.field.hasFocus()
        if self._canvas.focusProxy() is self.field:
            self._canvas.setFocusProxy(None)  # type: ignore[arg-type]
        if had_keyboard:
            self._canvas.setFocus()
        if typing:
            self._question.setText(typing.question)
            self.field.setText(typing.text)
        self.setVisible(typing is not None)
