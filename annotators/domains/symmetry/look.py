"""How symmetries appear on their image."""

from collections.abc import Iterator
from typing import Final

from annotators.core.document import Document, Element, LineStyle, Look, Mark
from annotators.core.ink import Ink
from annotators.domains.symmetry.elements import CONTINUOUS, UNKNOWN_FOLD, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import Lattice

_COLOURS: Final = {"axis": "#ffc21f", "ellipse": "#2fd5ff", "lattice": "#4ade80", "frieze": "#ff7ab8"}
# Beyond this, long lines are painted in place of each tile's outline.
_MOST_OUTLINED: Final = 60


def look(element: Element, document: Document, ink: Ink | None) -> Look:
    ambiguous = isinstance(element, Symmetry) and element.ambiguous
    # A lattice's lines must not hide the pattern that they are checked against.
    style: LineStyle = "dashed" if ambiguous else "thin" if isinstance(element, Lattice) else "plain"
    many = isinstance(element, Lattice) and len(element.tiles) > _MOST_OUTLINED
    own = _grid(element) if isinstance(element, Lattice) and many else element.marks(document)
    marks = [mark._replace(style=style) for mark in own]
    words = [fold_name(element.fold)] if isinstance(element, Ellipse) else []
    if isinstance(element, Lattice):
        marks += [Mark(((v.x, v.y),), closed=False, style="thin") for v in element.vertices if v.pinned]
    return Look(tuple(marks), _COLOURS[element.kind], ", ".join([*words, *["ambiguous"] * ambiguous]))


def fold_name(fold: int) -> str:
    return {CONTINUOUS: "continuous", UNKNOWN_FOLD: "no fold yet"}.get(fold, f"{fold}-fold")


def _grid(lattice: Lattice) -> Iterator[Mark]:
    for down, right in ((0, 1), (1, 0)):
        starts = {(r + side * right, c + side * down) for r, c in lattice.tiles for side in (0, 1)}
        for row, column in sorted(one for one in starts if (one[0] - down, one[1] - right) not in starts):
            line = [(row, column)]
            while line[-1] in starts:
                line.append((line[-1][0] + down, line[-1][1] + right))
            yield Mark(tuple(lattice.points[index] for index in line), closed=False)
