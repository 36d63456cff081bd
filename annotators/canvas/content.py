"""What the canvas shows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from PySide6.QtGui import QColor, QFont, QPainter

from annotators.canvas.backdrop import Picture
from annotators.canvas.paper import Paper
from annotators.canvas.scene import Figure, Scene
from annotators.canvas.view import View
from annotators.core.document import Document
from annotators.core.geometry import Bounds
from annotators.core.labels import LabelSet

Backdrop: TypeAlias = Picture | Paper
Beneath: TypeAlias = Callable[[QPainter, "Content", View, Bounds], object]


class Colours(NamedTuple):
    surround: QColor = QColor("#dde2e9")
    accent: QColor = QColor("#2563eb")
    paper: QColor = QColor("white")
    ink: QColor = QColor("black")


@dataclass
class Content:
    """Whoever changes it tells the layer what to paint again."""

    extent: Bounds = (0.0, 0.0, 1.0, 1.0)
    picture: Backdrop | None = None
    scene: Scene = field(default_factory=lambda: Scene(Document()))
    # Another version of the document, shown dashed.
    other: Scene | None = None
    labels: LabelSet = field(default_factory=LabelSet)
    selected: frozenset[str] = frozenset()
    # Hidden, or being dragged and so painted on top.
    left_out: frozenset[str] = frozenset()
    # While changes are shown: what paints them under the marks, and the elements that only it paints.
    beneath: Beneath | None = None
    dimmed: frozenset[str] = frozenset()
    # Ink lies on paper that has no edge, and its marks need no halo.
    on_paper: bool = False
    show_marks: bool = True
    show_tags: bool = True
    # Where a panel paints the resting tags itself: the elements for which it has found room.
    tagged: frozenset[str] | None = None
    tones: bytes | None = None
    colours: Colours = field(default_factory=Colours)
    font: QFont = field(default_factory=QFont)

    @property
    def ground(self) -> QColor:
        return self.colours.paper if self.on_paper else self.colours.surround

    @property
    def glow(self) -> QColor:
        """Around what is selected on paper."""
        accent = self.colours.accent
        return QColor(accent.red(), accent.green(), accent.blue(), 85)

    def colour_of(self, figure: Figure) -> str:
        return figure.look.colour or self.labels.colour(figure.element.label)

    def paint_source(self, painter: QPainter, area: Bounds, device_scale: float) -> None:
        """The painter is set to source coordinates."""
        if isinstance(self.picture, Paper):
            self.picture.draw(painter, self.colours.ink, 2.0, self.picture.ink.strokes)
        elif self.picture:
            self.picture.paint(painter, area, device_scale, self.tones)
