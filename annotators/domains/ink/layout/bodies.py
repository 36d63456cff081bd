"""Where a symbol sits on its line of writing, judged from its box and its class."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Final

from annotators.core.geometry import Bounds
from annotators.domains.ink.classes import ALIASES
from annotators.domains.ink.elements import Symbol

# Start, end and relation.
Link = tuple["Body", "Body", str]


def _named(names: str) -> frozenset[str]:
    return frozenset(names.split())


OPERATORS: Final = _named(r"+ - = \pm \times \div \neq \lt \gt \leq \geq \rightarrow \in")
OPENING: Final = _named(r"( [ \{")
CLOSING: Final = _named(r") ] \}")
MARKS: Final = _named(r", . \ldots")
FUNCTIONS: Final = _named(r"\sin \cos \tan \log \lim")
BIG: Final = _named(r"\sum \int")
DIGITS: Final = frozenset("0123456789")
# The middle of a small letter on the same line and that letter's height, as shares of the box's height.
_SHAPES: Final = {
    name: shape
    for names, shape in (
        (_named(r"a c e m n o r s u v w x z \alpha \pi \sigma \infty \cos"), (0.5, 1.0)),
        (DIGITS | frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), (0.57, 0.7)),
        (_named(r"b d h i k l t ! \theta \lambda \Delta \exists \forall \sin \tan \lim"), (0.66, 0.6)),
        (_named(r"g p q y \gamma \mu"), (0.3, 0.55)),
        (_named(r"f j \beta \phi \log"), (0.48, 0.45)),
        (OPENING | CLOSING | _named("| /"), (0.53, 0.45)),
        (_named(r"\sum"), (0.53, 0.45)),
        (_named(r"\int"), (0.52, 0.3)),
        (_named(r"\sqrt"), (0.58, 0.42)),
    )
    for name in names
}
_UNKNOWN: Final = (0.55, 0.75)
_SIZELESS: Final = OPERATORS | MARKS | {r"\prime"}


@dataclass(frozen=True, eq=False, slots=True)
class Body:
    """Measured in heights of the expression's usual small letter."""

    id: str
    name: str
    x0: float
    y0: float
    x1: float
    y1: float
    # The middle of its line, and the height of a small letter there; 0 if its shape does not tell.
    axis: float
    size: float

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return (self.y0 + self.y1) / 2

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0


def unit_of(symbols: Sequence[Symbol]) -> float:
    """The height of the usual small letter, in the ink's units."""
    boxes = list(_placed(symbols))
    letters = [(box[3] - box[1]) * _SHAPES.get(name, _UNKNOWN)[1] for _, name, box in boxes if _sized(name)]
    sizes = [size for size in letters if size > 0]
    sizes = sizes or [size for _, _, b in boxes if (size := max(b[2] - b[0], b[3] - b[1])) > 0]
    return median(sizes) if sizes else 1.0


def bodies_of(symbols: Iterable[Symbol], unit: float) -> list[Body]:
    bodies = []
    for key, name, box in _placed(symbols):
        x0, y0, x1, y1 = (edge / unit for edge in box)
        middle, share = (0.5, 0.0) if name in _SIZELESS else _SHAPES.get(name, _UNKNOWN)
        axis = y0 - 0.3 if name in MARKS else y0 + middle * (y1 - y0)
        bodies.append(Body(key, name, x0, y0, x1, y1, axis, share * (y1 - y0)))
    return bodies


def _sized(name: str) -> bool:
    return name not in _SIZELESS and name != r"\sqrt"


def _placed(symbols: Iterable[Symbol]) -> Iterable[tuple[str, str, Bounds]]:
    for symbol in symbols:
        if (box := symbol.bounds) and math.isfinite(sum(box)):
            name = {"<": r"\lt", ">": r"\gt"}.get(symbol.label) or ALIASES.get(symbol.label, symbol.label)
            # A long flat symbol is taken for a bar until it is named.
            yield symbol.id, name or ("-" if box[2] - box[0] > 4 * (box[3] - box[1]) else ""), box
