"""Documents and their elements: immutable values, edited by making new ones."""

import secrets
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Literal, NamedTuple, Self, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from annotators.core.geometry import Bounds, Matrix, Point, enclose

Value: TypeAlias = bool | int | float | str
Answer: TypeAlias = Literal["", "nothing", "unusable"]


class Mark(NamedTuple):
    """One line to draw. A single point is drawn as a dot."""

    points: tuple[Point, ...]
    closed: bool = True


class Handle(NamedTuple):
    """A place where a selected element can be gripped. `number` means something only to the element."""

    at: Point
    number: int
    role: Literal["vertex", "side", "insert", "turn"] = "vertex"


class Element(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    """What all domains' elements share. A subclass adds geometry, and its tag is its stored kind."""

    id: str
    label: str = ""
    text: str = ""
    attributes: dict[str, Value] = {}
    parent: str | None = None
    # Elements with one label and one group are parts of one object.
    group: int | None = None
    confidence: float | None = None

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def marks(self, document: "Document") -> tuple[Mark, ...]:
        """How the element is drawn. The document is there for elements that hang on others."""
        return ()

    def extent(self, document: "Document") -> Bounds | None:
        points = [point for mark in self.marks(document) for point in mark.points]
        return enclose(points) if points else None

    def transformed(self, matrix: Matrix) -> "Element":
        return self

    def turned(self, angle_degrees: float) -> "Element":
        """Turned about its own centre, if it is of a kind that turns."""
        return self

    def handles(self, reach: float) -> tuple[Handle, ...]:
        """`reach` is the grab distance in source units, so that handles can keep apart on screen."""
        return ()

    def handle_on_edge(self, near: Point) -> Handle | None:
        """The handle that would add a vertex to the nearest edge."""
        return None

    def dragged(self, handle: Handle, to: Point) -> Self:
        return self

    def without_handle(self, handle: Handle) -> Self:
        return self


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
        return Document(tuple(elements), answer, self.properties)

    def remove(self, ids: Collection[str]) -> "Document":
        """Children of a removed element stay, without a parent."""
        kept = tuple(
            replace(element, parent=None) if element.parent in ids else element
            for element in self.elements
            if element.id not in ids
        )
        return Document(kept, self.answer, self.properties)

    def answered(self, answer: Answer) -> "Document":
        return Document(self.elements, answer, self.properties)

    def transformed(self, matrix: Matrix) -> "Document":
        return self.put(*(element.transformed(matrix) for element in self.elements))


def new_id() -> str:
    return secrets.token_hex(6)
