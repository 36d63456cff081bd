"""The shortest pair of vectors that spans a lattice.

Shortest is meant in the pattern's own plane, and one photograph does not tell its lengths. So a pair is
only called too long if one other pair is clearly shorter in the image, at nearly every tile.
"""

import math
from collections.abc import Iterable
from itertools import product
from typing import Final, TypeAlias

import numpy as np
from msgspec.structs import replace

from annotators.core.geometry import Point, rounded
from annotators.core.pixels import Floats
from annotators.domains.symmetry.lattice import MAX_VERTICES, Frieze, Index, Lattice, Quad, Vertex, corners_of
from annotators.domains.symmetry.projection import fitted, mapped

# The new T2 and T1, in rows and columns of the old lattice. The determinant is 1.
_Steps: TypeAlias = tuple[Index, Index]

_SAME: Final[_Steps] = ((1, 0), (0, 1))
# The share of its length that the longer vector must shrink to. A square's side is 0.71 of its diagonal.
_SHORTER: Final = 0.9
_SHORTER_IN_PERSPECTIVE: Final = 0.8
# Tiles whose areas differ by more than this are seen in perspective.
_EVEN_AREAS: Final = 1.15
_NEARLY_ALL: Final = 0.9
# Beyond this the tiles are slivers, whose shorter pair would be mostly noise.
_MAX_STEP: Final = 50


def is_shortest(lattice: Lattice) -> bool:
    """True also for a frieze, and where there is no telling, as with parallel vectors."""
    return _shorter(lattice) is None


def reduced(lattice: Lattice) -> Lattice:
    """The same vertices on the shortest pair, and more if under half of the tiles would remain."""
    steps = _shorter(lattice)
    if steps is None:
        return lattice
    overlaps = _overlaps(steps)
    erased = {tile for offset in overlaps for tile in _moved(lattice.erased, steps, offset)}
    # One new tile for each old one.
    successors = dict(zip(_moved(lattice.tiles, steps, overlaps[0]), lattice.tiles, strict=True))
    if erased.issuperset(successors):
        erased = set(_moved(lattice.erased, steps, overlaps[0]))
    vertices = {}
    for vertex in lattice.vertices:
        row, column = _new_index((vertex.row, vertex.column), steps)
        vertices[row, column] = replace(vertex, row=row, column=column)
    remaining = sum(at not in erased and all(one in vertices for one in corners_of(at)) for at in vertices)
    if 2 * remaining < len(lattice.tiles):
        for tile, old in successors.items():
            for corner in () if tile in erased else corners_of(tile):
                if corner not in vertices and len(vertices) < MAX_VERTICES:
                    row, column = _old_index(corner, steps)
                    point = _predicted(lattice.tiles[old], row - old[0], column - old[1])
                    vertices[corner] = Vertex(*corner, *point)
    ordered = tuple(vertices[at] for at in sorted(vertices))
    return replace(lattice, vertices=ordered, erased=tuple(sorted(erased)))


def corner_areas(quads: Floats) -> Floats:
    """The signed area of the parallelogram at each corner of each tile."""
    onward, back = np.roll(quads, -1, axis=1) - quads, np.roll(quads, 1, axis=1) - quads
    areas: Floats = onward[..., 0] * back[..., 1] - onward[..., 1] * back[..., 0]
    return areas


def _shorter(lattice: Lattice) -> _Steps | None:
    if isinstance(lattice, Frieze) or not lattice.tiles:
        return None
    quads = np.array(list(lattice.tiles.values()), dtype=float)
    a, b, c, d = quads.transpose(1, 0, 2)
    # For each tile, T2 and T1.
    bases = np.stack([d - a + c - b, b - a + c - d], axis=1) / 2
    steps = _gauss(np.mean(bases @ bases.transpose(0, 2, 1), axis=0))
    if steps is None or steps == _SAME:
        return None
    before, after = (np.linalg.norm(pair, axis=2).max(axis=1) for pair in (bases, np.array(steps) @ bases))
    shares = after / np.maximum(before, 1e-12)
    small, large = np.quantile(np.abs(corner_areas(quads)), [0.1, 0.9])
    limit = _SHORTER if large <= _EVEN_AREAS * small else _SHORTER_IN_PERSPECTIVE
    return steps if np.median(shares) < limit and np.mean(shares < 1) >= _NEARLY_ALL else None


def _gauss(products: Floats) -> _Steps | None:
    """Takes the shorter vector from the longer for as long as that helps. None if they are parallel."""
    if not np.linalg.det(products) > 1e-9 * products[0, 0] * products[1, 1]:
        return None
    steps = np.eye(2)
    while np.abs(steps).max() <= _MAX_STEP:
        now = steps @ products @ steps.T
        short = int(now[1, 1] <= now[0, 0])
        times = now[0, 1] / now[short, short]
        if abs(times) <= 0.5 + 1e-9:
            (a, b), (c, d) = steps.astype(int).tolist()
            return (a, b), (c, d)
        steps[1 - short] -= np.round(times) * steps[short]
    return None


def _old_index(index: Index, steps: _Steps) -> Index:
    (row, column), ((a, b), (c, d)) = index, steps
    return row * a + column * c, row * b + column * d


def _new_index(index: Index, steps: _Steps) -> Index:
    (row, column), ((a, b), (c, d)) = index, steps
    return row * d - column * c, column * a - row * b


def _moved(tiles: Iterable[Index], steps: _Steps, offset: Index) -> list[Index]:
    return [(row + offset[0], column + offset[1]) for row, column in (_new_index(at, steps) for at in tiles)]


def _overlaps(steps: _Steps) -> list[Index]:
    """The new tiles that share some area with the old tile (0, 0), the nearest first."""
    rows, columns = zip(*(_new_index(corner, steps) for corner in corners_of((0, 0))), strict=True)
    found = []
    for tile in product(range(min(rows), max(rows)), range(min(columns), max(columns))):
        spans = list(zip(*(_old_index(corner, steps) for corner in corners_of(tile)), strict=True))
        if all(min(span) < 1 and max(span) > 0 for span in spans):
            found.append((math.hypot(*(sum(span) / 4 - 0.5 for span in spans)), tile))
    return [tile for _, tile in sorted(found)]


def _predicted(quad: Quad, rows: int, columns: int) -> Point:
    """From the tile's first corner. In perspective, unless that leads far from the parallelogram's answer."""
    a, b, c, d = np.array(quad, dtype=float)
    t1, t2 = (b - a + c - d) / 2, (d - a + c - b) / 2
    point = (a + b + c + d) / 4 + (columns - 0.5) * t1 + (rows - 0.5) * t2
    seen = mapped(fitted([(0, 0), (1, 0), (1, 1), (0, 1)], quad), [(columns, rows)])[0]
    if math.dist(seen, point) < min(math.hypot(*t1), math.hypot(*t2)) / 2:
        point = seen
    return rounded((point[0], point[1]))
