"""The transcription view: goes through a level's shapes in reading order, and types their text."""

from typing import Final

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QPushButton, QWidget

from annotators.canvas.lettering import isolated, missing_font
from annotators.canvas.panel import Host
from annotators.canvas.parts import ElidedLabel, column, row, rule, styled, tip
from annotators.core.document import Document
from annotators.core.editing import Editor
from annotators.core.errors import InputError
from annotators.domains.boxes import text_checks, transcript
from annotators.domains.boxes.languages import main_language
from annotators.domains.boxes.nesting import direction_of
from annotators.domains.boxes.panel import whole
from annotators.domains.boxes.panel.palette import Palette, script_for
from annotators.domains.boxes.panel.sheet import Row, Sheet
from annotators.domains.boxes.shapes import Thing
from annotators.domains.boxes.structure import Children, ancestors, children_of, language_of, text_of

_TEXT_PIXELS: Final = 20
_CROP_PIXELS: Final = {"block": 170, "text": 200, "label": 200}
_USUAL_CROP_PIXELS: Final = 44
_LEFTWARD_LANGUAGES: Final = ("ur", "ar", "fa", "he", "ks", "ps", "sd", "yi")


class Transcription(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host, self._canvas = host, host.canvas
        self._editor, self._document = Editor(Document()), Document()
        self._selection: frozenset[str] = frozenset()
        self._typist = transcript.Typist()
        self._children: Children = {}
        self._levels: list[str] = []
        self._ids: list[str] = []
        self._level = self._wished = self._stem = ""
        self._at, self._typing = 0, False
        self.sheet, self.characters = Sheet(host, self.row_at), Palette()
        self.field = self.sheet.field
        self.level, self._keys = QComboBox(), ElidedLabel()
        self.level.setAccessibleName("Level")
        self.level.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.level.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._offer = styled(QPushButton("Characters"), "flat")
        self._offer.setCheckable(True)
        self._offer.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        head = row(
            self.level, 8, self._keys, self._offer, host.button("text_font", icon="format-font"), spacing=0
        )
        head.setContentsMargins(10, 3, 6, 3)
        head.setStretchFactor(self._keys, 1)
        body = row(self.sheet, self.characters, spacing=0)
        layout = column(rule(), head, body, spacing=0)
        layout.setStretchFactor(body, 1)
        self.setLayout(layout)
        self.characters.hide()
        self.level.activated.connect(self._choose_level)
        self._offer.toggled.connect(self._show_palette)
        self.characters.chosen.connect(self.field.insert)
        self.sheet.picked.connect(self._pick)
        self.field.typed.connect(self._type)
        self.field.commanded.connect(self._command)
        self._canvas.lettering.changed.connect(self.refresh)

    def begin(self) -> None:
        self._pick(self._at)

    def take_keyboard(self) -> bool:
        """Unless something of another level is selected."""
        mine = self._canvas.editor.selection <= set(self._ids[self._at : self._at + 1])
        if mine:
            self.field.setFocus()
        return mine

    def refresh(self) -> None:
        editor, before = self._canvas.editor, self._ids[self._at : self._at + 1]
        fresh, edited = editor is not self._editor, editor.document is not self._document
        self._editor, self._document = editor, editor.document
        if fresh or edited:
            self._children = children_of(editor.document)
            if not (self._typing and self._ids):
                self._list(fresh=fresh)
        if fresh or editor.selection != self._selection:
            self._selection = editor.selection
            self._follow_selection()
        moved = fresh or before != self._ids[self._at : self._at + 1]
        self._show(load=(moved or edited) and not self._typing, moved=moved and not self._typing)

    def row_at(self, at: int) -> Row:
        thing = self._thing(at)
        if self._level == "label":
            asking = at == self._at and not self.field.isReadOnly()
            offer = (
                whole.offer(self._host, self._stem, whole.matches(self._host, self._stem)) if asking else ""
            )
            note = "Don’t care" if thing and thing.dont_care else offer
            return Row(thing, thing.label if thing else "", False, note, "muted")
        text = text_of(thing, self._children) if thing else ""
        language = self._language(thing)
        # Until a letter tells, the language does.
        sample = text + "\u0628" * (main_language(language) in _LEFTWARD_LANGUAGES)
        leftwards = direction_of(self._document, thing or whole.blank(self._host), sample) == "rtl"
        return Row(thing, text, leftwards, *self._note(thing, text, language))

    def _note(self, thing: Thing | None, text: str, language: str) -> tuple[str, str]:
        if thing is None or thing.dont_care:
            return "Don’t care" if thing else "", "muted"
        faults = text_checks.faults_in(text, language, fragment=thing.tier == "glyph")
        for one in (thing, *list(ancestors(self._document, thing))[:1]):
            if stale := text_checks.disagreement(one, self._children):
                faults.append(
                    stale
                    if one is thing
                    else stale._replace(what=f"a {one.tier or 'parent'} with other text")
                )
        warnings = [missing_font(text, self.field.font()), *(f"Has {fault.what}." for fault in faults)]
        if any(warnings):
            return " ".join(filter(None, warnings)), "warn"
        words = [word for word in text.split(" ") if any(map(text_checks.is_invisible, word))]
        notes = ["Suggested"] * thing.pending + [isolated(text_checks.revealed(word)) for word in words[:8]]
        return "   ".join(notes), "muted"

    def _language(self, thing: Thing | None) -> str:
        usual = self._canvas.content.labels.language
        return language_of(self._document, thing, usual) if thing else usual

    def _thing(self, at: int) -> Thing | None:
        found = self._document.pick(self._ids[at : at + 1])
        return found[0] if found and isinstance(found[0], Thing) else None

    def _list(self, *, fresh: bool) -> None:
        rows, was = transcript.rows_by_level(self._document), self._ids[self._at : self._at + 1]
        if self._wished in rows:
            self._level = self._wished
        elif (fresh or list(rows) != self._levels) and not self._typing:
            self._level = transcript.usual_level(rows, self._canvas.content.labels)
        if list(rows) != self._levels:
            self._levels = list(rows)
            self.level.clear()
            self.level.addItems([transcript.TITLES[level] for level in rows])
        self.level.setCurrentIndex(self._levels.index(self._level))
        self._ids = [thing.id for thing in rows[self._level]]
        near = 0 if fresh else max(min(self._at, len(self._ids) - 1), 0)
        self._at = self._ids.index(was[0]) if was and not fresh and was[0] in self._ids else near

    def _follow_selection(self) -> None:
        """To the row that is selected, or holds what is, or lies within it."""
        chosen = self._editor.selected if len(self._selection) == 1 else []
        for thing in (one for one in chosen if isinstance(one, Thing)):
            related, inner = [thing, *ancestors(self._document, thing)], thing
            while inner.id in self._children and len(related) < 64:
                related.append(inner := self._children[inner.id][0])
            ids = [one.id for one in related]
            if not set(ids) & set(self._ids[self._at : self._at + 1]):
                self._at = next((self._ids.index(one) for one in ids if one in self._ids), self._at)

    def _show(self, *, load: bool, moved: bool) -> None:
        field, thing = self.field, self._thing(self._at)
        fixed = self._canvas.read_only or bool(thing and thing.id in self._editor.locked)
        if fixed != field.isReadOnly():
            field.setReadOnly(fixed)
        shown = self.row_at(self._at)
        field.keeps_letters = not self._host.reviewing
        field.many_lines = self._level in ("block", "other") or "\n" in shown.text
        if load and (moved or shown.text != field.text):
            field.load(shown.text)
            self._stem = shown.text
            if self._level == "label":
                field.selectAll()
        field.set_leftwards(shown.leftwards)
        crop = _CROP_PIXELS.get(self._level, _USUAL_CROP_PIXELS)
        self.sheet.show_rows(
            max(len(self._ids), 1), self._at, crop, self._canvas.lettering.font(_TEXT_PIXELS)
        )
        if moved or self._typing:
            self.sheet.reveal()
        self._offer.setVisible(not self._host.reviewing)
        self.characters.setVisible(self._offer.isChecked() and not self._host.reviewing)
        self._keys.setText(self._key_hint())
        self._keys.setToolTip(tip(self._keys.text()))

    def _key_hint(self) -> str:
        place = f"{self._at + 1:,} of {len(self._ids):,}."
        if self._host.reviewing:
            return f"{place} Read only."
        if self._is_whole:
            return "Enter submits and opens the next. Ctrl+K: don’t care. Esc: to the image."
        more = " Alt+Enter: new line." if self.field.many_lines else ""
        return f"{place} Enter: next. Shift+Enter: back.{more} Ctrl+K: don’t care. Esc: to the image."

    @property
    def _is_whole(self) -> bool:
        return self._level in ("text", "label")

    def _choose_level(self, number: int) -> None:
        self.field.composer.settle()
        self._wished, self._at = self._levels[number], 0
        self._list(fresh=False)
        self._follow_selection()
        self._show(load=True, moved=True)
        self._pick(self._at)

    def _show_palette(self, shown: bool) -> None:
        if shown:
            text = "".join(element.text for element in self._document.elements[:50])
            self.characters.offer(script_for(self._language(self._thing(self._at)), text), self.field.font())
        self.characters.setVisible(shown)

    def _pick(self, at: int) -> None:
        self.field.composer.settle()
        self._at = at
        ids = self._ids[at : at + 1]
        self._editor.select(ids)
        self._show(load=True, moved=True)
        if bounds := self._canvas.bounds_of(ids):
            self._canvas.zoom_to(bounds)
        self.field.setFocus()

    def _type(self, text: str) -> None:
        editor, thing = self._editor, self._thing(self._at)
        if self.field.isReadOnly() or editor is not self._canvas.editor:
            return
        self._typing = True
        try:
            if self._level == "label":
                self._stem = text
                whole.set_label(self._host, thing, whole.exact(self._host, text))
            elif thing:
                self._typist.type(editor, thing.id, text)
            else:
                made = replace(whole.for_text(self._host), text=text)
                editor.apply(editor.document.put(made), [made.id], merge=f"text {made.id}")
            self.refresh()
        finally:
            self._typing = False

    def _command(self, command: str) -> None:
        thing, editor, changeable = self._thing(self._at), self._editor, not self.field.isReadOnly()
        if command == "escape":
            self._canvas.setFocus()
        elif command == "dont_care" and changeable:
            if thing is None:
                text = self._level == "text"
                thing = whole.for_text(self._host) if text else whole.blank(self._host, self._canvas.label)
            editor.apply(editor.document.put(replace(thing, dont_care=not thing.dont_care)), [thing.id])
        elif command in ("up", "down") and self._level == "label" and changeable:
            self._offer_label(1 if command == "down" else -1)
        elif command == "enter" and changeable:
            self._enter()
        elif command != "dont_care":
            self._pick(max(min(self._at + (-1 if command in ("up", "back") else 1), len(self._ids) - 1), 0))

    def _offer_label(self, step: int) -> None:
        stem, now = self._stem, self.field.text
        if found := whole.matches(self._host, stem):
            at = found.index(now) + step if now in found else min(step, 0)
            whole.set_label(self._host, self._thing(self._at), found[at % len(found)])
            self.field.load(found[at % len(found)])
            self._stem = stem

    def _enter(self) -> None:
        host, editor = self._host, self._editor
        if self._level == "label":
            try:
                whole.set_label(host, self._thing(self._at), whole.completed(host, self.field.text))
            except InputError as error:
                host.tell(str(error))
                return
        if thing := self._thing(self._at):
            editor.apply(transcript.accepted(editor.document, thing))
        if self._at + 1 < len(self._ids):
            self._pick(self._at + 1)
        elif self._is_whole:
            host.trigger("submit")
        else:
            host.tell(f"That was the last one. {host.key('submit')} submits.")
