"""The graph drawn afresh, with nothing of the scan in it, so that what is missing or wrong stands out."""

from typing import Final

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annotators.canvas import strokes
from annotators.canvas.panel import Host
from annotators.canvas.scene import as_polygon
from annotators.canvas.view import View
from annotators.core.document import Mark
from annotators.core.geometry import touches, union
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.joining import edge_at, node_at
from annotators.domains.flowchart.look import NODE_COLOURS, framed, middle_of
from annotators.domains.flowchart.shapes import outline

_FONT_PIXELS: Final = (13, 11, 10, 9, 8, 7)
_CENTRED: Final = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap | Qt.TextFlag.TextDontClip
_MOST_WITH_TEXT: Final = 300
_LONGEST_TEXT: Final = 400


class Redrawing(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host, self._canvas = host, host.canvas
        self.setAccessibleName("Redrawing")
        self._canvas.view_changed.connect(self.update)

    @property
    def view(self) -> View:
        """The part of the graph that the canvas shows."""
        document, seen = self._canvas.editor.document, self._canvas.view.source_area()
        boxes = [node.bounds for node in document.of_kind(Node)]
        for edge in document.of_kind(Edge):
            boxes += [
                (*bend, *bend) for bend in (edge.path(document) if edge.start == edge.end else edge.bends)
            ]
        whole = union(boxes) if boxes else seen
        part = (*map(max, whole[:2], seen[:2]), *map(min, whole[2:], seen[2:]))
        x0, y0, x1, y1 = part if part[0] < part[2] and part[1] < part[3] else seen
        own = View(self.width(), self.height(), quarter_turns=self._canvas.view.quarter_turns)
        return own.fitted((x0, y0, x1, y1), at_most=self._canvas.view.zoom * 1.5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        view, editor = self.view, self._canvas.editor
        where = (view.to_source(event.position()), 8 / view.scale, editor.hidden)
        hit = node_at(editor.document, *where) or edge_at(editor.document, *where)
        editor.select([hit.id] if hit else [])

    def paintEvent(self, event: QPaintEvent) -> None:
        document, view = self._canvas.editor.document, self.view
        seen = view.source_area()
        nodes = [node for node in document.of_kind(Node) if touches(node.bounds, seen)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not document.elements:
                painter.setPen(self._host.colour("muted"))
                painter.drawText(self.rect(), _CENTRED, "The graph is redrawn here as you mark it.")
            for edge in document.of_kind(Edge):
                self._draw(painter, view, edge.id, edge.line(document))
            for node in nodes:
                if node.label != "no-box" or node.id in self._canvas.editor.selection or not node.text:
                    self._draw(painter, view, node.id, outline(node.label, framed(node).bounds), node.label)
            if len(nodes) <= _MOST_WITH_TEXT:
                for node in nodes:
                    box = view.on_screen(node.bounds)
                    aside = box.width() / 8 if node.label == "diamond" else 0
                    self._write(painter, node.text[:_LONGEST_TEXT], box.adjusted(aside, 0, -aside, 0))
                for edge in (one for one in document.of_kind(Edge) if one.text and one.path(document)):
                    self._write_on(
                        painter, edge.text, view.transform.map(QPointF(*middle_of(edge.path(document))))
                    )

    def _draw(
        self, painter: QPainter, view: View, element_id: str, marks: tuple[Mark, ...], label: str = ""
    ) -> None:
        chosen, wash = element_id in self._canvas.editor.selection, QColor(NODE_COLOURS.get(label, "gray"))
        wash.setAlpha(38)
        painter.setBrush(wash)
        pen = strokes.pen(painter, self._host.colour("button" if chosen else "text"), 2.6 if chosen else 1.2)
        for mark in marks:
            strokes.line(painter, mark, view.transform.map(as_polygon(mark)), pen)

    def _write(self, painter: QPainter, text: str, box: QRectF) -> None:
        font = self.font()
        for pixels in _FONT_PIXELS:
            font.setPixelSize(pixels)
            needed = QFontMetrics(font).boundingRect(box.toRect(), _CENTRED, text)
            if needed.height() <= max(box.height(), 13) and needed.width() <= max(box.width() * 0.92, 22):
                break
        painter.setFont(font)
        painter.setPen(self._host.colour("text"))
        painter.drawText(box, _CENTRED, text)

    def _write_on(self, painter: QPainter, text: str, at: QPointF) -> None:
        font = self.font()
        font.setPixelSize(10)
        painter.setFont(font)
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, 90)
        plate = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 4, 12)
        plate.moveCenter(at)
        painter.fillRect(plate, self._host.colour("surface"))
        painter.setPen(self._host.colour("accent"))
        painter.drawText(plate, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
