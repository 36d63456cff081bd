"""The contract between the canvas and drawing tools. Tools know no Qt."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from annotators.core.document import Document, Handle, Mark
from annotators.core.geometry import Bounds, Point


@dataclass(frozen=True, slots=True)
class Pointer:
    kind: Literal["press", "move", "release", "double"]
    at: Point
    # The grab distance in source units, which follows the zoom.
    reach: float = 10.0
    shift: bool = False
    alt: bool = False


@dataclass(frozen=True, slots=True)
class Key:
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


@dataclass(frozen=True, slots=True)
class Preview:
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
