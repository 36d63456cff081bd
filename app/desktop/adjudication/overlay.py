"""Two designers' versions over one source: the first solid, the second dashed, and what is agreed in grey."""

from collections.abc import Mapping
from typing import Final

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QMouseEvent, QPainter

from annotators.canvas import strokes
from annotators.canvas.scene import Figure, Scene
from annotators.canvas.viewer import Viewer
from annotators.core.document import Document, Element, Look
from annotators.core.geometry import Bounds, smallest_at, touches, union
from annotators.core.merging import Pick
from app.desktop.theme import colour
from review.quality.adjudication import Case

# They differ in lightness too, and hold on scans, photographs and dark paper.
COLOURS: Final = ("#2672ec", "#ff8a1f")
_AGREED: Final = "#8791a1"
_SIDES: Final[tuple[Pick, ...]] = ("first", "second")
_LEFT_OUT_OPACITY: Final = 0.22
_OTHERS_OPACITY: Final = 0.7
_REACH_PIXELS: Final = 8


class Figures:
    """It is made off the window's thread."""

    def __init__(self, case: Case) -> None:
        self._case, versions = case, case.versions
        documents = (versions.first, versions.second)
        owned = [[dispute.first, dispute.second] for dispute in versions.disputes]
        self.disputed = [
            [
                [f for e in own if (f := Figure(e, d, self._marked)).marks]
                for own, d in zip(sides, documents, strict=True)
            ]
            for sides in owned
        ]
        # The links that stay or go with a dispute's elements.
        self.following: list[list[list[Figure]]] = [[[], []] for _ in owned]
        for side, document in enumerate(documents):
            paired = {pair[side] for pair in versions.agreement.pairs}
            places = {e.id: at for at, sides in enumerate(owned) for e in sides[side] if e.id not in paired}
            for link in document.elements:
                for at in {places[end] for end in link.ends if end in places and link.id not in places}:
                    self.following[at][side].append(Figure(link, document, self._look))
        self.agreed = Scene(versions.first, self._look)
        same = {a for a, b in versions.agreement.pairs if (a, b) not in versions.agreement.differing}
        self.not_agreed = frozenset(versions.first.positions.keys() - same)
        self.bounds: list[Bounds | None] = [
            union(figure.bounds for figure in (*a, *b)) if a or b else None for a, b in self.disputed
        ]

    def _look(self, element: Element, document: Document) -> Look:
        look = self._case.view.dataset.rules.look
        marks = look(element, document, self._case.setting.ink).marks if look else element.marks(document)
        return Look(marks, _AGREED, "")

    def _marked(self, element: Element, document: Document) -> Look:
        """Both designers have the same strokes, so only a frame shows how they are grouped."""
        frame = element.marks(document) if self._case.setting.ink and not element.ends else ()
        return Look(frame + self._look(element, document).marks)


class Overlay(Viewer):
    chosen = Signal(int)

    def __init__(self, figures: Figures, *, on_paper: bool) -> None:
        super().__init__()
        self._figures, self._at = figures, -1
        self._picks: Mapping[int, Pick] = {}
        self._tags = ("", "")
        content = self.content
        content.scene, content.left_out = figures.agreed, figures.not_agreed
        content.on_paper, content.show_tags = on_paper, False
        content.font.setPixelSize(13)
        self.setAccessibleName("Both versions")

    def present(self, at: int, picks: Mapping[int, Pick], tags: tuple[str, str]) -> None:
        self._at, self._picks, self._tags = at, picks, tags
        self.update()

    def close_in(self) -> None:
        if self._at >= 0 and (bounds := self._figures.bounds[self._at]):
            self.zoom_to(bounds)
        else:
            self.fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._takes_press(event) or event.button() != Qt.MouseButton.LeftButton:
            return
        hit = smallest_at(
            self._figures.bounds, self.view.to_source(event.position()), _REACH_PIXELS / self.view.scale
        )
        if hit is not None:
            self.chosen.emit(hit)
        elif not self._fitted:
            self._begin_pan(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._takes_move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._takes_release()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.update()

    def _paint_over(self, painter: QPainter) -> None:
        painter.save()
        painter.setTransform(self.view.transform, True)
        area = self.view.source_area()
        for at, box in enumerate(self._figures.bounds):
            if at != self._at and box and touches(box, area):
                self._paint_dispute(painter, at)
        if self._at >= 0:
            self._paint_dispute(painter, self._at)
        painter.restore()
        if self._at >= 0 and (bounds := self._figures.bounds[self._at]):
            self._paint_tags(painter, self.view.on_screen(bounds))
        painter.setPen(colour("accent" if self.hasFocus() else "border"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5))

    def _paint_dispute(self, painter: QPainter, at: int) -> None:
        current, pick = at == self._at, self._picks.get(at)
        if current and not self.content.on_paper:
            painter.setOpacity(1.0)
            halo = strokes.pen(painter, QColor(255, 255, 255, 200), 7.5)
            for own in self._figures.disputed[at]:
                strokes.outline(painter, own, halo)
        for side, name in enumerate(_SIDES):
            kept = pick in (None, name, "both")
            painter.setOpacity((1.0 if current else _OTHERS_OPACITY) if kept else _LEFT_OUT_OPACITY)
            # The first is wider, so that it shows where the second lies on it.
            width = ((4.5, 2.6) if current else (2.4, 1.6))[side]
            for figures, pixels in ((self._figures.following, 1.6), (self._figures.disputed, width)):
                pen = strokes.pen(painter, COLOURS[side], pixels, dashed=bool(side))
                strokes.outline(painter, figures[at][side], pen)

    def _paint_tags(self, painter: QPainter, around: QRectF) -> None:
        painter.setFont(self.content.font)
        metrics = painter.fontMetrics()
        for side, tag in enumerate(self._tags):
            if tag:
                text = metrics.elidedText(
                    f"{_SIDES[side].capitalize()}: {tag}", Qt.TextElideMode.ElideRight, self.width() - 40
                )
                plate = QRectF(0, 0, metrics.horizontalAdvance(text) + 12, metrics.height() + 4)
                y = around.bottom() + 8 if side else around.top() - 8 - plate.height()
                x = min(around.left(), self.width() - plate.width() - 4)
                plate.moveTopLeft(QPointF(max(x, 4), min(max(y, 4), self.height() - plate.height() - 4)))
                strokes.paint_plate(painter, plate, text, QColor(COLOURS[side]))
