"""Lattices and friezes. Real ones bend and have holes, so every vertex is stored."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Final, NamedTuple, Self, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from annotators.core.document import Document, Handle, Mark
from annotators.core.geometry import Bounds, Matrix, Point, beyond, enclose, rounded
from annotators.domains.symmetry.elements import Symmetry

# Row and column. A tile has those of its first corner.
Index: TypeAlias = tuple[int, int]
Quad: TypeAlias = tuple[Point, Point, Point, Point]

MAX_VERTICES: Final = 50_000
# Beyond this, tiles' sides are joined into long lines, and only handles near the pointer are shown.
MANY_TILES: Final = 60


class Vertex(Struct, frozen=True, omit_defaults=True):
    row: int
    column: int
    x: float
    y: float
    # Placed by hand, so that Grow leaves it where it is.
    pinned: bool = False


class Side(NamedTuple):
    """The outermost row or column in one direction."""

    number: int
    middle: Point
    # Of length 1.
    outward: Point


class Lattice(Symmetry, frozen=True, dict=True, tag="lattice"):
    """T1 leads to the next column and T2 to the next row."""

    vertices: tuple[Vertex, ...]
    # Tiles that are not there although all their corners are. Grow does not bring them back.
    erased: tuple[Index, ...] = ()

    @cached_property
    def points(self) -> Mapping[Index, Point]:
        return {(vertex.row, vertex.column): (vertex.x, vertex.y) for vertex in self.vertices}

    @cached_property
    def tiles(self) -> Mapping[Index, Quad]:
        """Each with its corners in turn: its own, along T1, across, along T2."""
        points, erased = self.points, set(self.erased)
        return {
            (r, c): (point, points[r, c + 1], points[r + 1, c + 1], points[r + 1, c])
            for (r, c), point in sorted(points.items())
            if (r, c) not in erased and all(corner in points for corner in corners_of((r, c)))
        }

    @cached_property
    def basis(self) -> tuple[Point, Point, Point] | None:
        """The origin, which is the first tile's corner, and the means of T1 and T2. None without tiles."""
        if not self.tiles:
            return None
        quads, count = self.tiles.values(), 2 * len(self.tiles)
        t1 = [sum(b[i] - a[i] + c[i] - d[i] for a, b, c, d in quads) / count for i in (0, 1)]
        t2 = [sum(d[i] - a[i] + c[i] - b[i] for a, b, c, d in quads) / count for i in (0, 1)]
        return next(iter(quads))[0], (t1[0], t1[1]), (t2[0], t2[1])

    def marks(self, document: Document) -> tuple[Mark, ...]:
        loose = self.points.keys() - {corner for tile in self.tiles for corner in corners_of(tile)}
        return (*map(Mark, self.tiles.values()), *(Mark((self.points[at],), False) for at in sorted(loose)))

    def extent(self, document: Document) -> Bounds | None:
        return enclose(self.points.values()) if self.vertices else None

    def transformed(self, matrix: Matrix) -> Self:
        moved = ((vertex, matrix.apply((vertex.x, vertex.y))) for vertex in self.vertices)
        return replace(self, vertices=tuple(replace(vertex, x=x, y=y) for vertex, (x, y) in moved))

    def handles(self, reach: float) -> tuple[Handle, ...]:
        basis = self.basis
        crowded = basis is not None and min(math.hypot(*basis[1]), math.hypot(*basis[2])) < 1.2 * reach
        away = 1.6 * reach
        sides = (Handle((x + dx * away, y + dy * away), at, "side") for at, (x, y), (dx, dy) in self._sides)
        return (*(() if crowded else self._vertex_handles), *sides)

    @cached_property
    def _vertex_handles(self) -> tuple[Handle, ...]:
        role: Final = "crowd" if len(self.tiles) > MANY_TILES else "vertex"
        return tuple(Handle((one.x, one.y), at, role) for at, one in enumerate(self.vertices))

    @cached_property
    def _sides(self) -> list[Side]:
        from annotators.domains.symmetry.extending import sides_of

        return sides_of(self)

    def dragged(self, handle: Handle, to: Point) -> Self:
        from annotators.domains.symmetry.extending import with_side_at

        if handle.role == "side":
            return with_side_at(self, handle, to)
        vertices, (x, y) = list(self.vertices), rounded(to)
        vertex = vertices[handle.number] = replace(vertices[handle.number], x=x, y=y, pinned=True)
        moved = replace(self, vertices=tuple(vertices))
        if len(self.points) == len(vertices):
            # Four tiles change at most, and finding thousands anew would take a whole frame.
            points, tiles = {**self.points, (vertex.row, vertex.column): (x, y)}, dict(self.tiles)
            for tile in tiles.keys() & corners_of((vertex.row - 1, vertex.column - 1)):
                a, b, c, d = (points[corner] for corner in corners_of(tile))
                tiles[tile] = (a, b, c, d)
            vars(moved).update(points=points, tiles=tiles)
        return moved

    def trimmed(self, extent: Bounds, before: Self) -> Self:
        outside = {at for at, point in self.points.items() if beyond(point, extent)}
        outside -= before.points.keys()
        return self.keeping(tile for tile in self.tiles if outside.isdisjoint(corners_of(tile)))

    def without_handle(self, handle: Handle) -> Self:
        """The tiles around the vertex go with it, unless they are the last."""
        if handle.role == "side":
            return self
        gone = self.vertices[handle.number]
        kept = [tile for tile in self.tiles if (gone.row, gone.column) not in corners_of(tile)]
        return self.keeping(kept) if kept else self

    def keeping(self, tiles: Iterable[Index]) -> Self:
        """With these of its tiles alone, and the vertices that they need."""
        kept = set(tiles)
        needed = {corner for tile in kept for corner in corners_of(tile)}
        holes = {tile for tile in needed if tile not in kept and needed.issuperset(corners_of(tile))}
        vertices = tuple(vertex for vertex in self.vertices if (vertex.row, vertex.column) in needed)
        return replace(self, vertices=vertices, erased=tuple(sorted(holes | (set(self.erased) - kept))))


class Frieze(Lattice, frozen=True, tag="frieze"):
    """A pattern that repeats along T1 alone: one row of tiles."""


def corners_of(tile: Index) -> tuple[Index, Index, Index, Index]:
    row, column = tile
    return ((row, column), (row, column + 1), (row + 1, column + 1), (row + 1, column))


def vertices_of(points: Mapping[Index, Point], *, pinned: bool = False) -> tuple[Vertex, ...]:
    return tuple(Vertex(*index, *point, pinned) for index, point in sorted(points.items()))
