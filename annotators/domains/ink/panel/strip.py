"""The strip under the ink: naming, the count of what is left, and the typeset expression."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter

from annotators.canvas.panel import Host, Panel
from annotators.canvas.paper import Paper
from annotators.canvas.parts import column, label, row, set_tone, styled
from annotators.canvas.strokes import paint_plate
from annotators.domains.ink.classes import glyph, is_math
from annotators.domains.ink.elements import RELATIONS, Relation, ungrouped
from annotators.domains.ink.panel.naming import Naming
from annotators.domains.ink.panel.order import Replay, paint_numbers
from annotators.domains.ink.panel.reading import Reading


class InkPanel(Panel):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.naming, self.reading, self.replay = Naming(host), Reading(host), Replay(self, self.canvas)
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
        self.canvas.gesture_changed.connect(self._advise)

    def sizeHint(self) -> QSize:
        return QSize(600, 204)

    def refresh(self) -> None:
        ink, math = self.canvas.ink, is_math(self.canvas.content.labels)
        for part in self._editing:
            part.setVisible(not self.host.reviewing)
        self._propose.setVisible(math and not self.host.reviewing)
        self.reading.setVisible(math)
        self.setMaximumHeight(600 if math else 44)
        count = len(ungrouped(self.canvas.editor.document, ink)) if ink else 0
        self.left.setVisible(ink is not None)
        self.left.setText(f"{count:,} ungrouped" if count else "All grouped")
        set_tone(self.left, "warn" if count else "good")
        self.naming.refresh()
        if math:
            self.reading.refresh()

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
            self.host.trigger("Group")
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
        if self.naming.proposal:
            self._paint_proposal(painter, paper)
        if self.host.is_on("order"):
            paint_numbers(painter, self.canvas, paper.ink)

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
        key, naming, editor = self.host.key, self.naming, self.canvas.editor
        if naming.active and (naming.proposal or naming.chosen):
            enter = f", or Enter for {naming.choice}" if naming.choice else ""
            text = f"Type the class{enter}. → and ← grow and shrink, Tab skips, Backspace undoes, Esc leaves."
        elif naming.active:
            relates = not editor.document.of_kind(Relation) and is_math(self.canvas.content.labels)
            text = f"All strokes are grouped. {'Enter proposes the relations' if relates else 'Esc leaves'}."
        elif any(isinstance(element, Relation) for element in editor.selected):
            kinds = ", ".join(f"{key(f'label.{at}')} {name}" for at, name in enumerate(RELATIONS, start=1))
            text = f"{key('next_relation')} changes the relation: {kinds}."
        elif editor.selection:
            text = (
                f"{key('edit_text')} names it, {key('split')} splits, {key('merge')} merges, "
                f"{key('next_relation')} changes how it hangs, {key('delete')} frees its strokes."
            )
        elif self.canvas.ink and ungrouped(editor.document, self.canvas.ink):
            text = f"{key('edit_text')} groups by keyboard. {self.canvas.tool.hint}"
        else:
            text = f"{self.canvas.tool.hint} {key('propose')} proposes all relations."
        self.host.advise(text)
