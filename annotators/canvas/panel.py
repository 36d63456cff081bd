"""A domain's own part of the window, and what the window offers it."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, Protocol, TypeVar

from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QFrame, QPushButton, QSplitter, QWidget

from annotators.canvas.widget import Canvas
from annotators.core.document import Element

T = TypeVar("T")


class Host(Protocol):
    """`name` is that of one of the domain's actions or tools, or of a command of the window."""

    @property
    def canvas(self) -> Canvas: ...

    @property
    def reviewing(self) -> bool: ...

    @property
    def may_add_labels(self) -> bool: ...

    def button(self, name: str, text: str = "", icon: str = "") -> QPushButton: ...

    def key(self, name: str) -> str: ...

    def is_on(self, name: str) -> bool: ...

    def trigger(self, name: str) -> None: ...

    def colour(self, name: str) -> QColor:
        """One of the theme's."""

    def tell(self, text: str) -> None: ...

    def advise(self, text: str) -> None:
        """Takes the place of the status bar's hint, until it is empty."""

    def work(self, job: str, task: Callable[[], T], done: Callable[[T], object]) -> None:
        """Off the window's thread. Of the tasks given for one job, only the latest is answered."""

    def add_label(self, name: str, *, has_text: bool = False) -> str:
        """Returns the name as it is stored."""

    def scratch_file(self, suffix: str) -> Path:
        """The member's own for this dataset, for work that belongs to no item yet."""

    def add_source(self, name: str, data: bytes, done: Callable[[str], object]) -> None:
        """As a new item, which is then opened. `done` gets what went wrong, or nothing."""


class Panel(QFrame):
    """A domain's folder may have a module `panel` with a subclass of this, called PANEL."""

    place: Literal["below", "beside"] = "below"
    # Text is typed over this part of it, if there is room, so that the source stays free to be clicked.
    typing_place: QWidget | None = None

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host, self.canvas = host, host.canvas

    def take_height(self, pixels: int) -> None:
        """Of what it shares with the canvas. A splitter would keep the old share, and leave it blank."""
        if isinstance(stage := self.parentWidget(), QSplitter):
            stage.setSizes([max(stage.height() - pixels, 1), pixels])

    def refresh(self) -> None:
        """The item, its source, the document, the selection or the right to edit has changed."""

    def paint_on_canvas(self, painter: QPainter) -> None:
        """In screen coordinates, under the marks that move."""

    def perform(self, name: str) -> None:
        """Carries out an action that has no `run`, or follows a switch."""

    def ask_label(self) -> bool:
        """Returns whether it takes the typing of labels over."""
        return False

    def ask_text(self) -> bool:
        """Returns whether it takes the typing of the selection's text over."""
        return False

    def take_text(self, element: Element, text: str) -> bool:
        """It was typed elsewhere in the window. Returns whether it has dealt with that."""
        return False

    def direction_of(self, element: Element) -> str:
        """Of its text: "rtl" or another, or empty for as its letters run."""
        return ""

    def take_label(self, name: str) -> bool:
        """A label was picked by key or click. Returns whether it has dealt with that."""
        return False

    def take_number(self, number: int) -> bool:
        """The key of label 1 to 10 was pressed. Returns whether it has dealt with that."""
        return False

    def finish(self) -> None:
        """The item is about to go."""
