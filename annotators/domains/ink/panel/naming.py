"""The field in which classes are typed, with what it offers."""

from typing import Final

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPushButton, QSizePolicy, QWidget

from annotators.canvas.panel import Host
from annotators.canvas.parts import TAB_ONLY, ElidedLabel, row, set_tone, styled
from annotators.core.errors import InputError
from annotators.domains.ink.classes import glyph, is_math
from annotators.domains.ink.elements import KEPT_LAYOUT, Relation, Symbol
from annotators.domains.ink.typing_path import TypingPath, completions, finished

_MOST_CHOICES: Final = 5
_PASSING: Final = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)
_K = Qt.Key
_BY_TAB: Final = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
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
    # Whoever came by Tab goes on by Tab, until they press another key here.
    _on_the_way = False

    def event(self, event: QEvent) -> bool:
        if self._on_the_way and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            self._on_the_way = event.key() in (_K.Key_Tab, _K.Key_Backtab, _K.Key_Shift)
            if self._on_the_way:
                return super().event(event)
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
                # A key held to empty the field must not go on to undo the work.
                if not (event.isAutoRepeat() and command in ("undo", "delete")):
                    self.commanded.emit(command)
                return True
        return super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() not in _PASSING:
            self._on_the_way = event.reason() in _BY_TAB
        self.focus_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        # Half a name must not run into that of the next symbol. A look at another window keeps it.
        if event.reason() not in _PASSING:
            self.clear()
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
        self._editor = host.canvas.editor
        self._state: tuple[object, ...] = ()
        # A name of several letters was taken as soon as it was whole, and its Enter or Space may still come.
        self._ended_early = False
        self.proposal: list[str] = []
        self.field = _Field(placeholderText="Class")
        self.field.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.field.setProperty(TAB_ONLY, True)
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

    @property
    def would_relate(self) -> bool:
        """Whether Enter proposes the relations, once nothing is left to name."""
        document = self._canvas.editor.document
        bare = len(document.of_kind(Symbol)) > 1 and not document.of_kind(Relation)
        return bare and is_math(self._canvas.content.labels) and KEPT_LAYOUT not in document.properties

    def leave(self) -> None:
        self.field.clear()
        if self.active:
            self._canvas.setFocus()

    def refresh(self) -> None:
        self._ended_early &= self.active
        ink, editor = None if self._canvas.read_only else self._canvas.ink, self._canvas.editor
        # An autosave also comes here, and must not reset the choice that Enter is about to take.
        state = (ink, editor, editor.document, self.chosen, self._canvas.content.labels, self.active)
        if state == self._state:
            self.changed.emit()
            return
        self._state = state
        if ink is not (self._path and self._path.ink):
            self._path = TypingPath(ink) if ink else None
            self.field.clear()
        # Each item begins on the canvas, so that what a key does never depends on how fast it loaded.
        if self._path is None or self._editor is not self._canvas.editor:
            self._editor = self._canvas.editor
            self.leave()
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
        self._state = ()
        editor.apply(edit.document, edit.selection)
        self.refresh()

    def _offered(self) -> list[str]:
        if self._path is None or not self._path.ink.latex:
            return []
        from annotators.domains.ink.latex import offers

        return offers(self._canvas.editor.document, self._path.ink)

    def _follow(self) -> None:
        typed, labels, path = self.field.text().strip(), self._canvas.content.labels, self._path
        # Enter alone keeps the class that a symbol has.
        own = [one.label for one in self.chosen if one.label] if len(self.chosen) == 1 else []
        choices = completions(typed, labels, self._offers) if typed else dict.fromkeys([*own, *self._offers])
        self._choices = list(choices)[:_MOST_CHOICES]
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
                adds = self._host.may_add_labels and not labels.get(name)
                text = f"New: {name}" if adds else name if typed else glyph(name)
                made.setText(text[:18].replace("&", "&&"))
        self.note.setText("No such class. An admin can add it." if typed and not shown else "")
        set_tone(self.note, "bad" if self.note.text() else "")
        if self.proposal and path and (bounds := path.ink.bounds_of(self.proposal)):
            self._canvas.reveal(bounds)
        self.changed.emit()

    def _complain(self, text: str) -> None:
        self.note.setText(text)
        set_tone(self.note, "bad")

    def _on_text(self, typed: str) -> None:
        self._current, self._ended_early = 0, False
        if not (self.chosen or self.proposal):
            self.field.clear()
            self._complain("Nothing is left to name. Esc leaves this field.")
        elif name := finished(typed.strip(), self._canvas.content.labels, self._offers):
            self.take(name)
            self._ended_early = len(typed) > 1 and bool(self.chosen or self.proposal)
        else:
            self._follow()

    def _on_command(self, command: str) -> None:
        editor, path = self._canvas.editor, self._path
        if path is None:
            return
        ended_early, self._ended_early = self._ended_early, False
        match command:
            case "accept" if ended_early:
                pass
            case "accept" if self.chosen or self.proposal:
                if self.choice:
                    self.take(self.choice)
            case "accept":
                self._canvas.setFocus()
                if self.would_relate:
                    self._host.trigger("Relate")
                    self._host.trigger("propose")
            case "leave":
                self.leave()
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
