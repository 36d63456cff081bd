"""Buttons for the types of the selection, each showing its own shape."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton

from annotators.canvas import strokes
from annotators.canvas.panel import Host
from annotators.canvas.parts import styled, tip
from annotators.canvas.scene import as_polygon
from annotators.core.document import Document, Mark
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.look import EDGE_COLOUR, NODE_COLOURS
from annotators.domains.flowchart.shapes import outline


class TypeButton(QPushButton):
    def __init__(self, host: Host, kind: type[Node | Edge], name: str) -> None:
        super().__init__()
        self._host, self._kind, self._name = host, kind, name
        self.setAccessibleName(f"{name} {kind.__struct_config__.tag}")
        styled(self, "flat").setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedSize(30, 28)
        self.clicked.connect(self._apply)

    def refresh(self) -> None:
        canvas, number = self._host.canvas, (self._kind.own_labels or ()).index(self._name) + 1
        chosen = [one for one in canvas.editor.changeable if isinstance(one, self._kind)]
        self.setEnabled(bool(chosen) and not canvas.read_only)
        self.setChecked(bool(chosen) and all(one.label == self._name for one in chosen))
        self.setToolTip(tip(f"{self._name}  ({self._host.key(f'label.{number}')})"))

    def _apply(self) -> None:
        editor = self._host.canvas.editor
        chosen = (one for one in editor.changeable if isinstance(one, self._kind))
        editor.apply(editor.document.put(*(one.with_own_label(self._name) for one in chosen)))
        self.refresh()

    def _marks(self) -> tuple[Mark, ...]:
        if self._kind is Node:
            return outline(self._name, (8, 7, 22, 21) if self._name == "circle" else (4, 7, 26, 21))
        ends = (Node((x, 14, x, 14), id=str(x), label="point") for x in (4, 26))
        return Edge("4", "26", directed=False, id="", label=self._name).line(Document(tuple(ends)))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        own = NODE_COLOURS[self._name] if self._kind is Node else EDGE_COLOUR
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            pen = strokes.pen(painter, self._host.colour(own if self.isEnabled() else "faint"), 1.5)
            painter.setPen(pen)
            if self._kind is Edge and self._name == "unknown":
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "?")
            else:
                for mark in self._marks():
                    strokes.line(painter, mark, as_polygon(mark), pen)
