"""Adds rows, columns and single tiles to a lattice, in the perspective that it has."""

import math
from collections.abc import Iterable, Mapping
from typing import Final, TypeVar

import numpy as np
from msgspec.structs import replace

from annotators.core.document import Handle
from annotators.core.geometry import Point, rounded
from annotators.core.pixels import Floats
from annotators.domains.symmetry.lattice import (
    MAX_VERTICES,
    Frieze,
    Index,
    Lattice,
    Side,
    corners_of,
    vertices_of,
)
from annotators.domains.symmetry.projection import fitted, inverted, mapped

L = TypeVar("L", bound=Lattice)

# By handle number: the index that a side bounds, and which way is out.
_SIDES: Final = ((1, -1), (1, 1), (0, -1), (0, 1))
_MOST_FITTED: Final = 300
_NEIGHBOURS: Final = 16
_MOST_LINES: Final = 200


def sides_of(lattice: Lattice) -> list[Side]:
    if not lattice.tiles:
        return []
    points, sides, onto = lattice.points, [], _plane(lattice.points)
    for number, (axis, way) in enumerate(_SIDES[: 2 if isinstance(lattice, Frieze) else 4]):
        middle = _middle_of_side(lattice, axis, way)
        places = np.array([np.mean(middle, axis=0)] * 2)
        places[1, axis] -= way / 2
        edge, inner = mapped(onto, places)
        if (length := math.dist(edge, inner)) > 0:
            x, y = np.mean([points[at] for at in middle], axis=0).tolist()
            dx, dy = ((edge - inner) / length).tolist()
            sides.append(Side(number, (x, y), (dx, dy)))
    return sides


def _middle_of_side(lattice: Lattice, axis: int, way: int) -> list[Index]:
    """One vertex or two. A bent lattice may lie far from the plane that fits it, so these are its own."""
    last = (max if way > 0 else min)(index[axis] for index in lattice.points)
    line = sorted(index for index in lattice.points if index[axis] == last)
    return line[(len(line) - 1) // 2 : len(line) // 2 + 1]


def with_side_at(lattice: L, handle: Handle, to: Point) -> L:
    """One tile's width stays, however far in the side is pushed."""
    (axis, way), onto = _SIDES[handle.number], _plane(lattice.points)
    known = _middle_of_side(lattice, axis, way)[0]
    there, here = mapped(inverted(onto), [to, lattice.points[known]])[:, axis]
    place = float(known[axis] + there - here)
    if math.isnan(place):
        return lattice
    lines = [way * index[axis] for index in lattice.points]
    limit = min(max(round(way * place), min(lines) + 1), max(lines) + _MOST_LINES)
    if limit <= max(lines):
        kept = [tile for tile in lattice.tiles if all(way * c[axis] <= limit for c in corners_of(tile))]
        return lattice.keeping(kept) if kept else lattice
    ends = {index[1 - axis]: index for index in sorted(lattice.points, key=lambda index: way * index[axis])}
    added: dict[Index, Point] = {}
    for across, end in ends.items():
        wanted = [(way * n, across)[:: 1 - 2 * axis] for n in range(way * end[axis] + 1, limit + 1)]
        added |= _predicted(lattice, onto, end, [(row, column) for row, column in wanted])
    grown = replace(lattice, vertices=lattice.vertices + vertices_of(added))
    return grown.keeping(grown.tiles) if len(grown.vertices) <= MAX_VERTICES else lattice


def with_tile_at(lattice: L, at: Point) -> L:
    """The tile that would lie there, if it touches the lattice."""
    points = lattice.points
    if not lattice.tiles:
        return lattice
    nearest = min(points, key=lambda index: math.dist(points[index], at))
    around = sorted(points, key=lambda index: math.dist(index, nearest))[:_NEIGHBOURS]
    onto = _plane({index: points[index] for index in around})
    row, column = mapped(inverted(onto), [at])[0]
    if math.isnan(row):
        return lattice
    tile = (math.floor(row), math.floor(column))
    missing = [corner for corner in corners_of(tile) if corner not in points]
    added = _predicted(lattice, onto, nearest, missing)
    off_row = isinstance(lattice, Frieze) and tile[0] != next(iter(lattice.tiles))[0]
    if len(missing) > 2 or len(added) < len(missing) or off_row:
        return lattice
    erased = tuple(one for one in lattice.erased if one != tile)
    grown = replace(lattice, vertices=lattice.vertices + vertices_of(added), erased=erased)
    return grown.keeping([*lattice.tiles, tile])


def _plane(points: Mapping[Index, Point]) -> Floats:
    """From rows and columns to the image."""
    indices = list(points)[:: len(points) // _MOST_FITTED + 1]
    return fitted(indices, [points[index] for index in indices])


def _predicted(lattice: Lattice, onto: Floats, known: Index, wanted: Iterable[Index]) -> dict[Index, Point]:
    """They go on from the vertex `known`, also where the lattice bends away from its plane."""
    indices = [known, *wanted]
    places = mapped(onto, indices)
    places += np.array(lattice.points[known]) - places[0]
    pairs = zip(indices[1:], places[1:].tolist(), strict=True)
    return {index: rounded((x, y)) for index, (x, y) in pairs if math.isfinite(x)}
