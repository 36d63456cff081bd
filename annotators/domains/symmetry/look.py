"""How symmetries appear on their image."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Final

from annotators.core.document import Document, Element, LineStyle, Look, Mark
from annotators.core.ink import Ink
from annotators.domains.symmetry.elements import CONTINUOUS, UNKNOWN_FOLD, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import MANY_TILES, Index, Lattice

_COLOURS: Final = {"axis": "#ffc21f", "ellipse": "#2fd5ff", "lattice": "#4ade80", "frieze": "#ff7ab8"}
# More than these cannot be painted with a wide pen within a frame.
_FEW_TILES: Final = 12


def look(element: Element, document: Document, ink: Ink | None) -> Look:
    ambiguous = isinstance(element, Symmetry) and element.ambiguous
    # A lattice's lines must not hide the pattern that they are checked against.
    style: LineStyle = "dashed" if ambiguous else "thin" if isinstance(element, Lattice) else "plain"
    if isinstance(element, Lattice) and len(element.tiles) > MANY_TILES:
        at = element.points.__getitem__
        marks = [Mark(tuple(map(at, line)), False, "hair") for line in _lines(tuple(element.tiles))]
    elif isinstance(element, Lattice) and len(element.tiles) > _FEW_TILES:
        marks = [mark._replace(style="hair" if mark.closed else style) for mark in element.marks(document)]
    else:
        marks = [mark._replace(style=style) for mark in element.marks(document)]
    words = [fold_name(element.fold)] if isinstance(element, Ellipse) else []
    if isinstance(element, Lattice):
        marks += _crosses(element)
        marks += [Mark(((v.x, v.y),), closed=False, style="thin") for v in element.vertices if v.pinned]
    return Look(tuple(marks), _COLOURS[element.kind], ", ".join([*words, *["ambiguous"] * ambiguous]))


def fold_name(fold: int) -> str:
    return {CONTINUOUS: "continuous", UNKNOWN_FOLD: "no fold yet"}.get(fold, f"{fold}-fold")


def _crosses(lattice: Lattice) -> Iterator[Mark]:
    """Its neighbours draw all four sides of a single erased tile, so it would seem to be there."""
    points, tiles = lattice.points, lattice.tiles
    for r, c in lattice.erased:
        if all(one in tiles for one in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1))):
            yield Mark((points[r, c], points[r + 1, c + 1]), False, "hair")
            yield Mark((points[r, c + 1], points[r + 1, c]), False, "hair")


@lru_cache(4)
def _lines(tiles: tuple[Index, ...]) -> list[list[Index]]:
    """The tiles' sides, joined into long lines. They stay the same while vertices are dragged."""
    lines = []
    for down, right in ((0, 1), (1, 0)):
        starts = {(r + side * right, c + side * down) for r, c in tiles for side in (0, 1)}
        for first in sorted(one for one in starts if (one[0] - down, one[1] - right) not in starts):
            line = [first]
            while line[-1] in starts:
                line.append((line[-1][0] + down, line[-1][1] + right))
            lines.append(line)
    return lines
