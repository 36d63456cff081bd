"""The row of buttons under the image. All else is imported and built when it is first wanted."""

from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Final

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from annotators.canvas.lettering import missing_font
from annotators.canvas.panel import Host, Panel
from annotators.canvas.parts import column, frame, row, styled
from annotators.canvas.strokes import caption, paint_plate
from annotators.core.document import Document, Element
from annotators.core.editing import Editor
from annotators.core.suggestions import waiting
from annotators.domains.boxes.nesting import direction_of
from annotators.domains.boxes.shapes import Thing, WholeImage

if TYPE_CHECKING:
    from annotators.domains.boxes.panel.order import Order
    from annotators.domains.boxes.panel.tags import Tags
    from annotators.domains.boxes.panel.transcription import Transcription
    from annotators.domains.boxes.transcript import Typist

_ROW_PIXELS: Final = 34
_OPEN_SHARE: Final = 0.64
_SAMPLED_FOR_FONTS: Final = 50


class BoxesPanel(Panel):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.view: Transcription | None = None
        self._open = self._is_page = False
        self._counted: Document | None = None
        self._sampled: Editor | None = None
        self._wholes: list[WholeImage] = []
        self._told_of_font = ""
        self._accept = host.button("accept", "Accept", "check-all")
        self._pending = frame(row(self._accept, host.button("dismiss", icon="trash-can-outline"), spacing=0))
        self._pending.hide()
        editing = row(
            host.button("read", "Suggest text", "text-recognition"),
            host.button("similar", "Find similar", "image-search-outline"),
            host.button("tighten", icon="arrow-collapse-all"),
            host.button("split", icon="arrow-split-vertical"),
            host.button("merge", icon="vector-union"),
            host.button("whole", icon="image-text"),
            host.button("arrange", icon="file-tree"),
            spacing=0,
        )
        self._editing = frame(editing)
        looking = (
            host.button("transcribe", "Transcribe", "form-textbox"),
            host.button("order", icon="order-numeric-ascending"),
        )
        head = frame(row(*looking, self._editing, None, self._pending, margins=(6, 0, 6, 0), spacing=0))
        head.setFixedHeight(_ROW_PIXELS)
        self._column = column(head, spacing=0)
        styled(self, "side").setLayout(self._column)
        self.setMaximumHeight(_ROW_PIXELS)

    @cached_property
    def _order(self) -> "Order":
        from annotators.domains.boxes.panel.order import Order

        return Order(self.canvas)

    @cached_property
    def _tags(self) -> "Tags":
        from annotators.domains.boxes.panel.tags import Tags

        return Tags(self.canvas)

    @cached_property
    def _typist(self) -> "Typist":
        from annotators.domains.boxes.transcript import Typist

        return Typist()

    def refresh(self) -> None:
        editor = self.canvas.editor
        document = editor.document
        if document is not self._counted:
            self._counted = document
            pending = sum(map(attrgetter("pending"), document.elements))
            self._wholes = document.of_kind(WholeImage) if WholeImage in map(type, document.elements) else []
            nested = next(filter(attrgetter("parent"), document.elements), None)
            self._is_page = isinstance(nested, Thing) and bool(nested.tier)
            self._pending.setVisible(bool(pending))
        if not self._pending.isHidden():
            count = len(waiting(document, editor.selection, editor.hidden | editor.locked))
            self._accept.setText(f"Accept {count:,}")
        if editor is not self._sampled:
            self._sampled = editor
            self._name_missing_font(document)
        self._editing.setVisible(not self.host.reviewing)
        if self.host.is_on("transcribe") != self._open:
            self._toggle()
        if self.view and self._open:
            self.view.refresh()
        own_tags = self._is_page or self._open or self.host.is_on("order")
        if own_tags != (self.canvas.content.tagged is not None):
            self.canvas.content.tagged = frozenset() if own_tags else None
            self.canvas.redraw()

    def perform(self, name: str) -> None:
        self.refresh()
        if name == "transcribe" and self.view and self._open and not self.host.reviewing:
            self.view.begin()
        self.canvas.update()

    def ask_text(self) -> bool:
        return bool(self.view and self._open and self.view.take_keyboard())

    def take_text(self, element: Element, text: str) -> bool:
        self._typist.type(self.canvas.editor, element.id, text)
        return True

    def direction_of(self, element: Element) -> str:
        return direction_of(self.canvas.editor.document, element) if isinstance(element, Thing) else ""

    def finish(self) -> None:
        if self.view:
            self.view.field.composer.settle()

    def paint_on_canvas(self, painter: QPainter) -> None:
        content, ordering = self.canvas.content, self.host.is_on("order")
        if not content.show_marks:
            return
        if content.tagged is not None:
            # Numbers need the room, and the transcription view has the text already.
            wanted = content.show_tags and not (ordering or self._open)
            content.tagged = self._tags.paint(painter) if wanted else frozenset()
        if ordering:
            self._order.paint(painter)
        if self._wholes:
            self._paint_captions(painter)
        chosen = self.canvas.editor.selection
        if self._open and len(chosen) == 1 and (bounds := self.canvas.bounds_of(chosen)):
            painter.fillRect(self.canvas.view.on_screen(bounds), content.glow)

    def _toggle(self) -> None:
        self._open = not self._open
        if self.view is None:
            from annotators.domains.boxes.panel.transcription import Transcription

            self.view = Transcription(self.host)
            self._column.addWidget(self.view, 1)
        if not self._open and self.view.isAncestorOf(self.window().focusWidget()):
            self.canvas.setFocus()
        self.view.setVisible(self._open)
        self.setMaximumHeight(10_000 if self._open else _ROW_PIXELS)
        if stage := self.parentWidget():
            self.take_height(round(stage.height() * _OPEN_SHARE) if self._open else _ROW_PIXELS)

    def _name_missing_font(self, document: Document) -> None:
        text = "".join(element.text[:200] for element in document.elements[:_SAMPLED_FOR_FONTS])
        lack = missing_font(text, self.font())
        advice = lack.partition(". ")[2]
        if lack and advice != self._told_of_font:
            self._told_of_font = advice
            self.host.tell(lack)

    def _paint_captions(self, painter: QPainter) -> None:
        """On the image's upper edge, since they have no shape to hang on."""
        canvas, content = self.canvas, self.canvas.content
        image = canvas.view.on_screen(content.extent)
        painter.setFont(canvas.font())
        left, top = max(image.left(), 2), max(image.top() - 22, 0)
        for whole in self._wholes[:8]:
            if whole.id not in canvas.editor.hidden:
                text = caption(whole) + " (don’t care)" * whole.dont_care
                room = round(canvas.width() - left - 20)
                text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
                plate = QRectF(left, top, painter.fontMetrics().horizontalAdvance(text) + 14, 21)
                paint_plate(painter, plate, text, QColor(content.labels.colour(whole.label)))
                top += 23
