"""The field in which classes are typed, with what it offers."""

from typing import Final

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPushButton, QSizePolicy, QWidget

from annotators.canvas.panel import Host
from annotators.canvas.parts import ElidedLabel, row, set_tone, styled
from annotators.core.errors import InputError
from annotators.domains.ink.classes import glyph, is_math
from annotators.domains.ink.elements import Symbol
from annotators.domains.ink.typing_path import TypingPath, completions, finished

_MOST_CHOICES: Final = 5
_K = Qt.Key
_ALWAYS: Final = {
    _K.Key_Return: "accept",
    _K.Key_Enter: "accept",
    _K.Key_Escape: "leave",
    _K.Key_Down: "next",
    _K.Key_Up: "previous",
    _K.Key_Tab: "accept",
    _K.Key_Backtab: "previous",
}
_WHEN_EMPTY: Final = {
    _K.Key_Right: "grow",
    _K.Key_Left: "shrink",
    _K.Key_Tab: "skip",
    _K.Key_Space: "accept",
    _K.Key_Backspace: "undo",
    _K.Key_Delete: "delete",
}


class _Field(QLineEdit):
    commanded = Signal(str)
    focus_changed = Signal()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            key, text = Qt.Key(event.key()), self.text()
            chord = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            if event.type() == QEvent.Type.ShortcutOverride and chord and not text:
                # Undo and the like are meant for the document.
                event.ignore()
                return True
            command = _ALWAYS.get(key) if text else _WHEN_EMPTY.get(key) or _ALWAYS.get(key)
            if key == _K.Key_Space and text.startswith("\\"):
                command = "accept"
            if command and event.type() == QEvent.Type.KeyPress and not chord:
                self.commanded.emit(command)
                return True
        return super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focus_changed.emit()


class Naming(QWidget):
    # What a typed class would be for, or whether the field has the keyboard.
    changed = Signal()

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host, self._canvas = host, host.canvas
        self._path: TypingPath | None = None
        self._offers: list[str] = []
        self._choices: list[str] = []
        self._current = 0
        self.proposal: list[str] = []
        self.field = _Field(placeholderText="Class")
        self.field.setAccessibleName("Class")
        self.field.setFixedWidth(104)
        self.note = ElidedLabel()
        self.buttons = [styled(QPushButton(), "flat") for _ in range(_MOST_CHOICES)]
        for at, made in enumerate(self.buttons):
            made.setCheckable(True)
            made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            made.setMinimumWidth(30)
            made.clicked.connect(lambda _=False, at=at: self.take(self._choices[at]))
        layout = row(self.field, 4, *self.buttons, 4, self.note, spacing=1)
        layout.setStretchFactor(self.note, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.field.textEdited.connect(self._on_text)
        self.field.commanded.connect(self._on_command)
        self.field.focus_changed.connect(self.refresh)

    @property
    def active(self) -> bool:
        return self.field.hasFocus()

    @property
    def choice(self) -> str:
        """What Enter would take."""
        return self._choices[self._current] if self._choices else ""

    @property
    def chosen(self) -> list[Symbol]:
        return [one for one in self._canvas.editor.changeable if isinstance(one, Symbol)]

    def refresh(self) -> None:
        ink = None if self._canvas.read_only else self._canvas.ink
        if ink is not (self._path and self._path.ink):
            self._path = TypingPath(ink) if ink else None
            self.field.clear()
        if self._path is None and self.active:
            self._canvas.setFocus()
        self.field.setEnabled(self._path is not None)
        self._offers, self._current = self._offered(), 0
        self._follow()

    def take(self, name: str) -> None:
        editor, labels = self._canvas.editor, self._canvas.content.labels
        if self._path is None or not (self.chosen or self.proposal):
            return
        chosen, proposal, known = self.chosen, self.proposal, labels.get(name)
        if known and known.retired:
            self._complain(f"“{name}” is retired.")
            return
        if known is None and not self._host.may_add_labels:
            self._complain(f"There is no class “{name}”. An admin can add it.")
            return
        try:
            name = known.name if known else self._host.add_label(name)
        except InputError as error:
            self._complain(error.message)
            return
        self.field.clear()
        edit = self._path.named(editor.document, chosen, proposal, name, labels)
        editor.apply(edit.document, edit.selection)
        self.refresh()

    def _offered(self) -> list[str]:
        if self._path is None or not self._path.ink.latex:
            return []
        from annotators.domains.ink.latex import offers

        return offers(self._canvas.editor.document, self._path.ink)

    def _follow(self) -> None:
        typed, labels, path = self.field.text().strip(), self._canvas.content.labels, self._path
        self._choices = (completions(typed, labels, self._offers) if typed else self._offers)[:_MOST_CHOICES]
        is_new = bool(typed) and not labels.get(typed) and self._host.may_add_labels
        if is_new and len(self._choices) < _MOST_CHOICES:
            self._choices.append(typed)
        self._current %= len(self._choices) or 1
        self.proposal = []
        if path and self.active and not self.chosen:
            # What is typed must not change the group that the member is looking at.
            expected = (self._offers or [""])[0 if typed else self._current]
            self.proposal = path.proposal(self._canvas.editor.document, expected)
        shown = self._choices if self.chosen or self.proposal else []
        for at, made in enumerate(self.buttons):
            made.setVisible(at < len(shown))
            made.setChecked(at == self._current and self.active)
            if at < len(shown):
                name = shown[at]
                text = f"New: {name}" if not labels.get(name) else name if typed else glyph(name)
                made.setText(text[:18].replace("&", "&&"))
        self.note.setText("No such class." if typed and not shown else "")
        set_tone(self.note, "bad" if self.note.text() else "")
        if self.proposal and path and (bounds := path.ink.bounds_of(self.proposal)):
            self._canvas.reveal(bounds)
        self.changed.emit()

    def _complain(self, text: str) -> None:
        self.note.setText(text)
        set_tone(self.note, "bad")

    def _on_text(self, typed: str) -> None:
        self._current = 0
        if not (self.chosen or self.proposal):
            self.field.clear()
        elif name := finished(typed.strip(), self._canvas.content.labels, self._offers):
            self.take(name)
        else:
            self._follow()

    def _on_command(self, command: str) -> None:
        editor, path = self._canvas.editor, self._path
        if path is None:
            return
        match command:
            case "accept" if self.chosen or self.proposal:
                if self.choice:
                    self.take(self.choice)
            case "accept":
                self._canvas.setFocus()
                if is_math(self._canvas.content.labels) and not any(e.ends for e in editor.document.elements):
                    self._host.trigger("Relate")
                    self._host.trigger("propose")
            case "leave":
                self.field.clear()
                self._canvas.setFocus()
            case "next" | "previous":
                self._current += 1 if command == "next" else -1
                self._follow()
            case "grow" | "shrink":
                step = 1 if command == "grow" else -1
                if len(self.chosen) == 1:
                    editor.apply(path.resized(editor.document, self.chosen[0], step))
                path.resize(editor.document, self.proposal, step)
                self._follow()
            case "skip":
                path.skip(self.proposal)
                editor.select(())
                self._follow()
            case "undo" | "delete":
                self._host.trigger(command)
