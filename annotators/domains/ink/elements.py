"""Symbols, which group strokes of the source, and the relations between them."""

from collections.abc import Iterable
from typing import ClassVar, Final

from msgspec.structs import replace

from annotators.core.document import Document, Element, Link, Mark
from annotators.core.geometry import Bounds, centre_of, corners
from annotators.core.ink import Ink

RELATIONS: Final = ("Right", "Sup", "Sub", "Above", "Below", "Inside")
# A document property: the MathML of a layout that relations cannot express, such as a matrix.
KEPT_LAYOUT: Final = "mathml"


class Symbol(Element, frozen=True, tag="symbol"):
    """Its label is its class, as LaTeX. The strokes themselves stay in the source."""

    strokes: tuple[str, ...]
    # Around its strokes; None if it was read without the ink.
    bounds: Bounds | None = None
    # Its id in the kept layout.
    href: str = ""

    def marks(self, document: Document) -> tuple[Mark, ...]:
        return (Mark(corners(self.bounds)),) if self.bounds else ()


class Relation(Link, frozen=True, tag="relation"):
    """From a symbol to one that stands right of it, above it and so on, which its label says."""

    own_labels: ClassVar[tuple[str, ...] | None] = RELATIONS

    def marks(self, document: Document) -> tuple[Mark, ...]:
        boxes = [end.bounds for end in self.linked(document, Symbol) if end.bounds]
        if len(boxes) < 2:
            return ()
        return (Mark(tuple(centre_of(box) for box in boxes), closed=False, arrow=True),)


def with_strokes(symbol: Symbol, strokes: Iterable[str], ink: Ink) -> Symbol:
    ids = tuple(stroke.id for stroke in ink.pick(strokes))
    return replace(symbol, strokes=ids, bounds=ink.bounds_of(ids))


def ungrouped(document: Document, ink: Ink) -> list[str]:
    """The ids of the strokes that no symbol has, in writing order."""
    taken = {stroke for symbol in document.of_kind(Symbol) for stroke in symbol.strokes}
    return [stroke.id for stroke in ink.strokes if stroke.id not in taken]
