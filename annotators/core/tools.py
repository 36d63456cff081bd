"""The contract between the canvas and drawing tools. Tools know no Qt."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

from msgspec import Struct

from annotators.core.document import Document, E, Element, Handle, Mark
from annotators.core.errors import InputError
from annotators.core.geometry import Bounds, Point, clamp, rounded
from annotators.core.ink import Ink
from annotators.core.labels import Label, LabelSet
from annotators.core.report import Progress

if TYPE_CHECKING:
    from annotators.core.pixels import Pixels


class Pointer(Struct, frozen=True):
    kind: Literal["press", "move", "release", "double"]
    at: Point
    # The grab distance in source units, which follows the zoom.
    reach: float = 10.0
    shift: bool = False
    alt: bool = False

    def tells_apart(self, one: Point, other: Point) -> bool:
        """Whether they are further apart than a hand slips in a click."""
        return math.dist(one, other) > self.reach * 0.4


class Key(Struct, frozen=True):
    name: Literal["finish", "back"]


Event: TypeAlias = Pointer | Key


@dataclass(frozen=True, slots=True)
class Context:
    extent: Bounds
    label: str = ""
    selection: frozenset[str] = frozenset()
    # What lay under the pointer when the gesture began.
    hit: str | None = None
    handle: tuple[str, Handle] | None = None
    # Hidden and locked elements, which no gesture may pick.
    out_of_reach: frozenset[str] = frozenset()
    # The source, in a domain whose sources are ink.
    ink: Ink | None = None
    # The source, in a domain whose sources are images, once it is decoded.
    pixels: "Pixels | None" = None
    labels: LabelSet = field(default_factory=LabelSet)
    # Where the pointer rests, if it is over the canvas.
    pointer: Point | None = None
    # Whether elements can be moved in this domain.
    movable: bool = True
    # Gives what the member has removed, which a program should not propose again.
    deleted: Callable[[], list[Element]] = list

    @property
    def image(self) -> "Pixels":
        """For an action that cannot do without it."""
        if self.pixels is None:
            raise InputError("The image is not loaded yet.")
        return self.pixels

    def place(self, pointer: Pointer, digits: int = 2) -> Point:
        """Where a tool puts a point: within the source, and without all the zoom's digits."""
        return rounded(clamp(pointer.at, self.extent), digits)

    def chosen(self, document: Document, kind: type[E], what: str = "") -> list[E]:
        """Those of the selection that may be changed. Given `what`, finding none is an error."""
        found = [one for one in document.pick(self.selection - self.out_of_reach) if isinstance(one, kind)]
        if what and not found:
            raise InputError(f"Select {what} first.")
        return found


class Preview(Struct, frozen=True):
    document: Document
    overlays: tuple[Mark, ...] = ()
    hint: str = ""
    # Points are being placed, so the loupe helps.
    precise: bool = True
    # For a long gesture: what to recover if the program dies before it ends.
    so_far: Document | None = None


@dataclass(frozen=True, slots=True)
class Edit:
    """One undo step, or only a new selection if the document is unchanged."""

    document: Document
    selection: frozenset[str]
    # A newly drawn element, whose label or text may be asked for next.
    drawn: str | None = None
    # Something to tell the member.
    news: str = ""
    # Those that the document now uses and the dataset lacks. An action's edit adds them or is refused.
    labels: tuple[Label, ...] = ()


# What a gesture yields is shown, what it returns is kept, and Escape closes it.
Gesture: TypeAlias = Generator[Preview, Event, Edit | None]


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    # A name from the Material Design icons.
    icon: str
    shortcuts: tuple[str, ...]
    hint: str
    begin: Callable[[Document, Context, Pointer], Gesture]
    # A drawing tool gets a crosshair and picks nothing.
    draws: bool = True
    # The selection's handles can be dragged without putting this tool away.
    grips: bool = False
    # Another way to draw what the tool before it draws. Its button has no text.
    minor: bool = False


class Action(Struct, frozen=True):
    """A command of one domain. It refuses by raising InputError, whose message is shown."""

    name: str
    title: str
    shortcuts: tuple[str, ...] = ()
    # None for one that only shows something, which the domain's panel carries out.
    run: Callable[[Document, Context, Progress], Edit] | None = None
    needs: Literal["item", "editable", "changeable", "contributor"] = "editable"
    # It runs off the window's thread, and can be cancelled.
    slow: bool = False
    # For a switch: whether it starts on.
    switch: bool | None = None
    # The codes of the findings that it mends.
    fixes: tuple[str, ...] = ()
