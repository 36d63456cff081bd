"""The panel beside the scan: title, types and the redrawn graph. It also paints proposals and the tint."""

from typing import Final

import numpy as np
from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QLineEdit

from annotators.canvas import strokes
from annotators.canvas.panel import Host, Panel
from annotators.canvas.parts import column, frame, row, rule, styled
from annotators.canvas.scene import as_polygon
from annotators.core.document import Document, Element, Mark
from annotators.core.pixels import Pixels
from annotators.domains.flowchart.elements import TITLE, Edge, Node
from annotators.domains.flowchart.joining import edge_at, node_at
from annotators.domains.flowchart.panel.redrawing import Redrawing
from annotators.domains.flowchart.panel.tags import Tags
from annotators.domains.flowchart.panel.types import TypeButton
from annotators.domains.flowchart.shapes import EDGE_TYPES, NODE_TYPES

_PROPOSED: Final = QColor(217, 70, 239, 150)
_TINT: Final = (255, 45, 85, 170)


def _prepared(pixels: Pixels) -> None:
    from annotators.domains.flowchart.vision import prepare

    prepare(pixels)


def _proposals(pixels: Pixels, document: Document, deleted: list[Element]) -> list[tuple[bool, Mark]]:
    """Each mark, with whether it is an edge's."""
    from annotators.domains.flowchart.proposals import proposed

    found = proposed(pixels, document, deleted)
    whole = document.put(*found)
    return [(isinstance(element, Edge), mark) for element in found for mark in element.marks(whole)]


def _tint(pixels: Pixels, document: Document) -> tuple[QRectF, QImage]:
    from annotators.domains.flowchart.vision import unexplained

    mask, step, left, top = unexplained(pixels, document)
    (height, width), data = mask.shape, np.ascontiguousarray(mask > 0).tobytes()
    image = QImage(data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([0, QColor(*_TINT).rgba()])
    area = QRectF(left, top, width * step, height * step)
    return area, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


class FlowchartPanel(Panel):
    place = "beside"

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.proposals: list[tuple[bool, Mark]] = []
        self.tint: tuple[QRectF, QImage] | None = None
        # By whether the member reviews. On a bare chart all ink would be tinted.
        self._tinting = {True: True, False: False}
        self._looked_at: tuple[object, ...] = (None,)
        self.title = QLineEdit()
        self.title.setAccessibleName("Title")
        self.redrawing = self.typing_place = Redrawing(host)
        self.tags = Tags(self.canvas)
        self._types = [
            *(TypeButton(host, Node, name) for name in NODE_TYPES),
            *(TypeButton(host, Edge, name) for name in EDGE_TYPES),
        ]
        self._accept = host.button("accept", "Accept", "check-all")
        self._tint_button = host.button("tint", icon="marker")
        self._tint_button.setCheckable(True)
        turning = (
            host.button("reverse", icon="swap-horizontal"),
            host.button("arrow", icon="arrow-right-thin"),
        )
        self._editing = frame(
            column(
                row(*self._types[: len(NODE_TYPES)], None, spacing=0),
                row(*self._types[len(NODE_TYPES) :], *turning, None, self._accept, spacing=0),
                spacing=0,
            )
        )
        head = column(row(self.title, self._tint_button, spacing=4), self._editing, margins=6, spacing=4)
        layout = column(head, rule(), self.redrawing, spacing=0)
        layout.setStretchFactor(self.redrawing, 1)
        styled(self, "side").setLayout(layout)
        self.title.textEdited.connect(self._set_title)
        self.title.returnPressed.connect(self.canvas.setFocus)
        self.canvas.gesture_changed.connect(self._advise)
        self.canvas.installEventFilter(self)
        self.title.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.title and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self.canvas.setFocus()
            return True
        double = watched is self.canvas and event.type() == QEvent.Type.MouseButtonDblClick
        return double and isinstance(event, QMouseEvent) and self._type_at(event)

    def _type_at(self, click: QMouseEvent) -> bool:
        """The second click must not close the text field, or the text would be taken for shortcuts."""
        canvas, document = self.canvas, self.canvas.editor.document
        if click.button() != Qt.MouseButton.LeftButton or canvas.read_only or not canvas.tool.draws:
            return False
        where = (canvas.view.to_source(click.position()), 10 / canvas.view.scale)
        hit = node_at(document, *where) or edge_at(document, *where)
        if hit is None or canvas.editor.selection != {hit.id}:
            return False
        self.host.trigger("edit_text")
        return True

    def sizeHint(self) -> QSize:
        return QSize(330, 400)

    def refresh(self) -> None:
        document = self.canvas.editor.document
        if (title := str(document.properties.get(TITLE, ""))) != self.title.text():
            self.title.setText(title)
        self.title.setEnabled(not self.canvas.read_only or bool(title))
        self.title.setPlaceholderText("No title" if self.canvas.read_only else "Title, such as FIG. 1")
        self.title.setReadOnly(self.canvas.read_only)
        self._editing.setVisible(not self.host.reviewing)
        for made in self._types:
            made.refresh()
        self.redrawing.update()
        self._look(document)
        self._advise()

    def perform(self, name: str) -> None:
        if name == "tint":
            self._tinting[self.host.reviewing] ^= True
        self.refresh()

    def paint_on_canvas(self, painter: QPainter) -> None:
        transform = self.canvas.view.transform
        if not self.canvas.content.show_marks:
            return
        if self.tint:
            painter.setTransform(transform)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(*self.tint)
            painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for _, mark in () if self.canvas.is_drawing else self.proposals:
            strokes.line(painter, mark, transform.map(as_polygon(mark)), strokes.pen(painter, _PROPOSED, 3.5))
        self.tags.paint(painter)

    def _look(self, document: Document) -> None:
        pixels, tinting = self.canvas.pixels, self._tinting[self.host.reviewing]
        proposing = (
            not self.canvas.read_only and self.host.is_on("proposals") and bool(document.of_kind(Node))
        )
        self._tint_button.setChecked(tinting)
        wanted = (pixels, document, tinting, proposing)
        if wanted == self._looked_at:
            return
        if pixels is not self._looked_at[0]:
            self._show_proposals([])
            self._show_tint(None)
            if pixels and not self.canvas.read_only:
                self.host.work("prepare", lambda: _prepared(pixels), lambda _: None)
        self._looked_at, deleted = wanted, self.canvas.context.deleted()
        self.host.work(
            "proposals",
            lambda: _proposals(pixels, document, deleted) if pixels and proposing else [],
            self._show_proposals,
        )
        self.host.work(
            "tint", lambda: _tint(pixels, document) if pixels and tinting else None, self._show_tint
        )

    def _show_proposals(self, proposals: list[tuple[bool, Mark]]) -> None:
        self.proposals, count = proposals, sum(is_edge for is_edge, _ in proposals)
        self._accept.setText(f"Accept {count}" if count else "Accept")
        self._advise()
        self.canvas.update()

    def _show_tint(self, tint: tuple[QRectF, QImage] | None) -> None:
        self.tint = tint
        self.canvas.update()

    def _set_title(self, text: str) -> None:
        editor = self.canvas.editor
        rest = {name: value for name, value in editor.document.properties.items() if name != TITLE}
        properties = rest | {TITLE: text} if text else rest
        editor.apply(Document(editor.document.elements, editor.document.answer, properties), merge="title")

    def _advise(self) -> None:
        key, editor, tool = self.host.key, self.canvas.editor, self.canvas.tool
        known = {node.known for node in editor.document.of_kind(Node) if node.label != "point"}
        # The status bar has room for about two sentences.
        if "nothing" in known:
            task = "Drag each dashed node into its shape."
        elif "centre" in known:
            task = f"{key('fit_outline')} fits the nodes to their outlines."
        else:
            task = f"{key('accept')} accepts the faint edges." if self.proposals else ""
        if editor.selected and all(isinstance(one, Edge) for one in editor.selected):
            text = f"{key('reverse')} reverses, {key('arrow')} sets the arrowhead, {key('restyle')} restyles"
            text += f", {key('edit_text')} types text."
        elif editor.selected:
            text = f"Digits set the type, {key('edit_text')} types text."
            text += "" if task else f" {tool.hint.rpartition('. ')[2]}"
        else:
            text = "" if "nothing" in known else tool.hint
        self.host.advise(f"{task} {text}".strip())
