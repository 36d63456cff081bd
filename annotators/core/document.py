"""Documents and their elements: immutable values, edited by making new ones."""

import secrets
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, Self, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from annotators.core.geometry import Bounds, Matrix, Point, enclose

Value: TypeAlias = bool | int | float | str
Answer: TypeAlias = Literal["", "nothing", "unusable"]
LineStyle: TypeAlias = Literal["plain", "dashed", "wiggly", "thin", "hair"]


class Mark(NamedTuple):
    """One line to draw. A single point is drawn as a dot."""

    points: tuple[Point, ...]
    closed: bool = True
    style: LineStyle = "plain"
    # An arrowhead at the last point.
    arrow: bool = False


class Look(NamedTuple):
    """How an element appears on the canvas."""

    marks: tuple[Mark, ...]
    # Empty for the colour of its label.
    colour: str = ""
    # None for its text or label; empty for no tag.
    tag: str | None = None
    # Where the tag's middle goes; None puts it on the highest point.
    tag_at: Point | None = None


class Handle(NamedTuple):
    """A place where a selected element can be gripped. `number` means something only to the element."""

    at: Point
    number: int
    # A "crowd" is a vertex among so many that it is shown only near the pointer.
    role: Literal["vertex", "crowd", "side", "insert", "turn"] = "vertex"


class Former(Struct, frozen=True, omit_defaults=True):
    """What an element had before a program suggested a text for it."""

    text: str = ""
    confidence: float | None = None
    suggested_by: str = ""


class Element(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    """What all domains' elements share. A subclass adds geometry, and its tag is its stored kind."""

    # The labels that this kind can have. None: those of the dataset.
    own_labels: ClassVar[tuple[str, ...] | None] = None

    id: str
    label: str = ""
    text: str = ""
    attributes: dict[str, Value] = {}
    parent: str | None = None
    # Elements with one label and one group are parts of one object.
    group: int | None = None
    confidence: float | None = None
    # The program that proposed it, such as "Tesseract 5.3.0 (hin)". It stays on record once accepted.
    suggested_by: str = ""
    # A suggestion that no member has accepted or changed yet.
    pending: bool = False
    # Set while only its text is such a suggestion, so that refusing that leaves the element.
    former: Former | None = None

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def wants_text(self) -> bool:
        """False if it needs none even though its label asks for text."""
        return True

    @property
    def is_read(self) -> bool:
        """Whether its place in the document is its place in the reading order, even without a parent."""
        return False

    @property
    def ends(self) -> tuple[str, ...]:
        """The ids of the elements that it links. It is redrawn with them, and removed with any of them."""
        return ()

    @property
    def one_way(self) -> bool:
        """Whether the order of its `ends` means something."""
        return True

    def accepted(self) -> Self:
        return replace(self, pending=False, former=None)

    def with_own_label(self, name: str) -> Self:
        return replace(self, label=name)

    def after_losing_link(self, document: "Document") -> "Document":
        """For a kind that is there only for its links. The document lacks the deleted ones already."""
        return document

    def relinked(self, ids: Mapping[str, str]) -> Self:
        """With other ids for its `ends`."""
        return self

    def marks(self, document: "Document") -> tuple[Mark, ...]:
        """Its geometry. The document is there for elements that link others."""
        return ()

    @property
    def ornaments(self) -> tuple[Mark, ...]:
        """Drawn with its marks, but no part of its geometry."""
        return ()

    def extent(self, document: "Document") -> Bounds | None:
        points = [point for mark in self.marks(document) for point in mark.points]
        return enclose(points) if points else None

    def footing(self, document: "Document") -> Bounds | None:
        """The part that edits keep within the source."""
        return self.extent(document)

    def transformed(self, matrix: Matrix) -> "Element":
        return self

    def carried(self, matrix: Matrix) -> "Element":
        """Onto a new source. Unlike a member's move, this tells nothing new about where it lies."""
        return self.transformed(matrix)

    def turned(self, angle_degrees: float) -> "Element":
        """Turned about its own centre, if it is of a kind that turns."""
        return self

    def handles(self, reach: float) -> tuple[Handle, ...]:
        """`reach` is the grab distance in source units, so that handles can keep apart on screen."""
        return ()

    def link_handles(self, document: "Document") -> tuple[Handle, ...]:
        """More handles, whose places depend on the element's `ends`."""
        return ()

    def handle_on_edge(self, near: Point) -> Handle | None:
        """The handle that would add a vertex to the nearest edge."""
        return None

    def dragged(self, handle: Handle, to: Point) -> Self:
        return self

    def trimmed(self, extent: Bounds, before: Self) -> Self:
        """Without what dragging a side has added beyond the source, for a kind that grows by parts."""
        return self

    def without_handle(self, handle: Handle) -> Self:
        return self


E = TypeVar("E", bound=Element)


class Link(Element, frozen=True):
    """From one element to another, by their ids."""

    start: str
    end: str

    @property
    def ends(self) -> tuple[str, ...]:
        return (self.start, self.end)

    def relinked(self, ids: Mapping[str, str]) -> Self:
        return replace(self, start=ids.get(self.start, self.start), end=ids.get(self.end, self.end))

    def linked(self, document: "Document", kind: type[E]) -> list[E]:
        """Its start and end, as far as they are there and of this kind."""
        found = (document.get(end) for end in self.ends if end in document.positions)
        return [element for element in found if isinstance(element, kind)]


class Document(Struct, frozen=True, dict=True):
    elements: tuple[Element, ...] = ()
    # "nothing": looked at and found empty. "unusable": the source cannot be annotated.
    answer: Answer = ""
    # Facts about the whole source, such as labelme's image flags.
    properties: dict[str, Value] = {}

    @cached_property
    def positions(self) -> Mapping[str, int]:
        return {element.id: position for position, element in enumerate(self.elements)}

    @property
    def is_blank(self) -> bool:
        return not (self.elements or self.answer or self.properties)

    def get(self, element_id: str) -> Element:
        return self.elements[self.positions[element_id]]

    def pick(self, ids: Iterable[str]) -> list[Element]:
        """Those of `ids` that exist, in the document's order."""
        return [self.elements[at] for at in sorted(self.positions[i] for i in ids if i in self.positions)]

    def of_kind(self, kind: type[E]) -> list[E]:
        return [element for element in self.elements if isinstance(element, kind)]

    def put(self, *changed: Element) -> "Document":
        """Replaces elements by id and appends new ones. Drawing takes back an answer."""
        elements = list(self.elements)
        for element in changed:
            position = self.positions.get(element.id)
            if position is None:
                elements.append(element)
            else:
                elements[position] = element
        answer: Answer = "" if len(elements) > len(self.elements) else self.answer
        made = Document(tuple(elements), answer, self.properties)
        if changed and len(elements) == len(self.elements):
            vars(made)["positions"] = self.positions
        return made

    def remove(self, ids: Collection[str]) -> "Document":
        """Links go with their ends. Children of a removed element stay, without a parent."""
        kept = tuple(
            replace(element, parent=None) if element.parent in ids else element
            for element in self.elements
            if element.id not in ids and not any(end in ids for end in element.ends)
        )
        return Document(kept, self.answer, self.properties)

    def answered(self, answer: Answer) -> "Document":
        return Document(self.elements, answer, self.properties)

    def transformed(self, matrix: Matrix) -> "Document":
        return self.put(*(element.transformed(matrix) for element in self.elements))


def new_id() -> str:
    return secrets.token_hex(6)
