"""The strip under the ink: naming, the count of what is left, and the typeset expression."""

from typing import Final

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter

from annotators.canvas.panel import Host, Panel
from annotators.canvas.paper import Paper
from annotators.canvas.parts import column, label, row, set_tone, styled
from annotators.canvas.strokes import paint_plate
from annotators.core.editing import Editor
from annotators.core.selecting import SELECT
from annotators.domains.ink.classes import glyph, is_math
from annotators.domains.ink.elements import KEPT_LAYOUT, RELATIONS, Relation, ungrouped
from annotators.domains.ink.panel.naming import Naming
from annotators.domains.ink.panel.order import Replay, paint_numbers
from annotators.domains.ink.panel.reading import Reading
from annotators.domains.ink.panel.tags import Tags
from annotators.domains.ink.tools import GROUP, RELATE

_HEIGHT_PIXELS: Final = 204
_BARE_PIXELS: Final = 44
_TALLEST_PIXELS: Final = 600


class InkPanel(Panel):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.naming, self.reading, self.replay = Naming(host), Reading(host), Replay(self, self.canvas)
        self.tags = Tags(self.canvas)
        self._domain, self._tool = self.canvas.domain, self.canvas.tool
        self._begun: Editor | None = None
        self.left = label(role="chip")
        self.left.setFixedHeight(22)
        self._propose = host.button("propose", "Relate all", "file-tree")
        self._editing = [
            self.naming,
            host.button("merge", icon="set-merge"),
            host.button("split", icon="set-split"),
            host.button("write", icon="draw-pen"),
        ]
        looking = [
            host.button("order", icon="order-numeric-ascending"),
            host.button("replay", icon="play-outline"),
        ]
        head = row(
            self.naming,
            None,
            self.left,
            6,
            *self._editing[1:3],
            self._propose,
            *looking,
            self._editing[3],
            spacing=0,
        )
        head.setStretchFactor(self.naming, 1000)
        layout = column(head, self.reading, margins=(12, 6, 6, 4), spacing=4)
        layout.setStretchFactor(self.reading, 1)
        styled(self, "side").setLayout(layout)
        self.naming.changed.connect(self._advise)
        self.naming.changed.connect(self.canvas.update)
        self.canvas.gesture_changed.connect(self._follow_tool)

    def sizeHint(self) -> QSize:
        return QSize(600, _HEIGHT_PIXELS)

    def refresh(self) -> None:
        ink, math = self.canvas.ink, is_math(self.canvas.content.labels)
        for part in self._editing:
            part.setVisible(not self.host.reviewing)
        self._propose.setVisible(self._is_tree and not self.host.reviewing)
        self.reading.setVisible(math)
        self._make_room(math)
        count = len(ungrouped(self.canvas.editor.document, ink)) if ink else 0
        self.left.setVisible(ink is not None)
        self.left.setText(f"{count:,} ungrouped" if count else "All grouped")
        set_tone(self.left, "warn" if count else "good")
        self.naming.refresh()
        if math:
            self.reading.refresh()
        editor = self.canvas.editor
        if ink and not self.canvas.read_only and editor is not self._begun:
            self._begun = editor
            # The last item ended with relating, and bare ink has nothing to relate.
            if self.canvas.tool is RELATE and not editor.document.elements:
                self.host.trigger(GROUP.name)

    def perform(self, name: str) -> None:
        if name == "replay":
            self.replay.toggle()
        elif name == "write":
            from annotators.domains.ink.panel.writing import WritingDialog

            WritingDialog(self.window(), self.host).open()
        self.canvas.update()

    def ask_label(self) -> bool:
        if not self.naming.chosen:
            self.canvas.editor.select(())
            if self.canvas.ink and ungrouped(self.canvas.editor.document, self.canvas.ink):
                self.host.trigger(GROUP.name)
        self.naming.field.setFocus()
        return True

    def take_label(self, name: str) -> bool:
        if self.naming.chosen or self.naming.proposal:
            self.naming.take(name)
        else:
            self.host.tell(
                f"Select a symbol first, or press {self.host.key('edit_text')} for the next strokes."
            )
        return True

    def finish(self) -> None:
        self.replay.clock.stop()

    def paint_on_canvas(self, painter: QPainter) -> None:
        paper = self.canvas.content.picture
        if not isinstance(paper, Paper):
            return
        if self.replay.running:
            self.replay.paint(painter, paper.ink)
            return
        self.tags.paint(painter, paper.ink, wanted=not self.host.is_on("order"))
        if self.naming.proposal:
            self._paint_proposal(painter, paper)
        if self.host.is_on("order"):
            paint_numbers(painter, self.canvas, paper.ink)

    @property
    def _is_tree(self) -> bool:
        """Neither a diagram nor a matrix."""
        kept = KEPT_LAYOUT in self.canvas.editor.document.properties
        return is_math(self.canvas.content.labels) and not kept

    def _make_room(self, math: bool) -> None:
        most = _TALLEST_PIXELS if math else _BARE_PIXELS
        if most != self.maximumHeight():
            self.setMaximumHeight(most)
            self.take_height(min(most, _HEIGHT_PIXELS))

    def _follow_tool(self) -> None:
        if self.canvas.tool is not self._tool:
            self._tool = self.canvas.tool
            self.naming.leave()
        self._advise()

    def _paint_proposal(self, painter: QPainter, paper: Paper) -> None:
        content, view, strokes = self.canvas.content, self.canvas.view, paper.ink.pick(self.naming.proposal)
        painter.setTransform(view.transform)
        paper.draw(painter, content.glow, 15, strokes)
        paper.draw(painter, content.colours.ink, 3, strokes)
        painter.resetTransform()
        bounds = paper.ink.bounds_of(self.naming.proposal)
        if bounds and self.naming.choice:
            text, box = f"{glyph(self.naming.choice)[:18]} ?", view.on_screen(bounds)
            width = painter.fontMetrics().horizontalAdvance(text) + 14
            paint_plate(
                painter,
                QRectF(box.center().x() - width / 2, box.bottom() + 12, width, 21),
                text,
                content.colours.accent,
            )

    def _advise(self) -> None:
        # Signals still arrive between a change of dataset and this panel's deletion.
        if self.canvas.domain is not self._domain:
            return
        key, naming, editor = self.host.key, self.naming, self.canvas.editor
        # Ink does not move.
        hint = "Click to select. Shift adds one." if self.canvas.tool is SELECT else self.canvas.tool.hint
        if naming.active and (naming.proposal or naming.chosen):
            enter = f", or Enter for {naming.choice}" if naming.choice else ""
            more = "→ and ← grow and shrink, Tab skips, Backspace undoes"
            if naming.field.text():
                more = "↓ and ↑ choose another" if naming.choice else "Backspace corrects it"
            text = f"Type the class{enter}. {more}, Esc leaves."
        elif naming.active:
            then = "Enter proposes the relations" if naming.would_relate else "Esc leaves"
            text = f"All strokes are grouped. {then}."
        elif any(isinstance(element, Relation) for element in editor.selected):
            kinds = ", ".join(f"{key(f'label.{at}')} {name}" for at, name in enumerate(RELATIONS, start=1))
            text = f"{key('next_relation')} changes the relation: {kinds}."
        elif editor.selection:
            text = (
                f"{key('edit_text')} names it, {key('split')} splits, {key('merge')} merges, "
                f"{key('next_relation')} changes how it hangs, {key('delete')} frees its strokes."
            )
        elif self.canvas.ink and ungrouped(editor.document, self.canvas.ink):
            text = f"{key('edit_text')} groups by keyboard. {hint}"
        elif self._is_tree and not editor.document.of_kind(Relation):
            text = f"{key('propose')} proposes all relations. {hint}"
        else:
            text = f"{hint} {key('submit')} submits."
        self.host.advise(text)
