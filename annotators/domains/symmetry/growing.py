"""Follows a repeating pattern across the image, tile by tile, the best match first."""

import heapq
import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Final

import numpy as np
from msgspec.structs import replace

from annotators.core.errors import InputError
from annotators.core.geometry import Point, clamp, rounded
from annotators.core.pixels import Floats, Pixels
from annotators.core.report import Progress
from annotators.domains.symmetry.aligning import Sighting, aligned, basis_of, sighting
from annotators.domains.symmetry.lattice import MAX_VERTICES, Frieze, Index, Lattice, Vertex, corners_of

# The least distance, in pixels, between a tile's opposite sides.
SMALLEST_TILE: Final = 6

_LEAST_CONTRAST: Final = 1.0
# A tile needs this correlation, and these shares of its neighbours' correlation and contrast.
_LEAST_SCORE: Final = 0.5
_SCORE_SHARE: Final = 0.7
_CONTRAST_SHARE: Final = 0.25
# A corner this far outside the image, in tiles, is put on its edge.
_OVERHANG: Final = 0.04
# A tile's corners and middle, as columns and rows. Its place is surer than its shape.
_SPOTS: Final = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0.5, 0.5)])
_SPOT_WEIGHTS: Final = np.array([0.1, 0.1, 0.1, 0.1, 1.0])
# The spread and stiffness of a fit: wide and straight to reach new tiles, close to place their vertices.
_PREDICTING: Final = (1.5, 0.15)
_PLACING: Final = (0.7, 0.02)
# Keeps a fit from bending where few tiles are known.
_RIDGE: Final = np.diag([1e-8, 1e-8, 1e-8, 1, 1, 1])


def grown(pixels: Pixels, lattice: Lattice, progress: Progress) -> Lattice:
    """With the tiles that continue it. Its own tiles stay even where the pattern is not found."""
    progress.begin("Growing")
    growth = _Growth(pixels, lattice, progress)
    growth.start()
    growth.spread()
    return growth.result()


class _Growth:
    def __init__(self, pixels: Pixels, lattice: Lattice, progress: Progress) -> None:
        self._pixels, self._lattice, self._progress = pixels, lattice, progress
        self._pins = {(one.row, one.column): (one.x, one.y) for one in lattice.vertices if one.pinned}
        self._erased = set(lattice.erased)
        self._needed = set(lattice.points)
        self._found: dict[Index, Sighting] = {}
        self._waiting: dict[Index, Sighting] = {}
        self._queue: list[tuple[float, Index]] = []
        # The sum of the found tiles' looks.
        self._looks: Floats = np.zeros(1)
        self._middles = np.empty((2, MAX_VERTICES + len(lattice.vertices)))
        # 1 if T2 is clockwise from T1, or else -1.
        self._hand = 1

    def start(self) -> None:
        """From the tiles whose corners are all pinned, or else from the one with most pins."""
        tiles = self._lattice.tiles
        pins = {
            tile: sum(corner in self._pins for corner in corners_of(tile)) for tile in self._checking(tiles)
        }
        problems = []
        for tile in self._checking(sorted(tiles, key=lambda at: (-pins[at], abs(at[0]) + abs(at[1])))):
            if self._found and pins[tile] < 4:
                break
            corners = np.array(tiles[tile], dtype=float)
            if not self._found:
                self._hand = _hand(corners)
            if not self._hand or _hand(corners) != self._hand:
                problems.append("The tile is folded. Move its corners so that it bulges everywhere.")
            elif _thickness(corners) < SMALLEST_TILE:
                problems.append(
                    f"The tile is too small to follow. Draw one at least {SMALLEST_TILE} pixels across."
                )
            elif not self._inside(corners, 0.25):
                problems.append("The tile is outside the image. Move it inside.")
            elif (seen := sighting(self._pixels, corners)).contrast < _LEAST_CONTRAST:
                problems.append(
                    "The tile shows no pattern. Draw it around one repeat with some detail in it."
                )
            else:
                self._accept(tile, seen)
        if not self._found:
            raise InputError(problems[0] if problems else "There is no tile to grow from. Draw one first.")

    def spread(self) -> None:
        for tile in self._checking(list(self._found)):
            self._try_around(tile)
        while self._queue:
            self._progress.check()
            tile = heapq.heappop(self._queue)[1]
            seen = self._waiting.pop(tile)
            room = len(self._needed) + len(set(corners_of(tile)) - self._needed) <= MAX_VERTICES
            if room and self._convincing(tile, seen) and not self._taken(seen.corners):
                self._accept(tile, seen)
                self._try_around(tile)

    def result(self) -> Lattice:
        before, points = self._lattice, self._points()
        tiles = set()
        for tile in self._checking(points):
            if tile not in self._erased and all(corner in points for corner in corners_of(tile)):
                corners = [points[corner] for corner in corners_of(tile)]
                if _hand(corners) == self._hand:
                    tiles.add(tile)
        needed = {corner for tile in self._checking(tiles) for corner in corners_of(tile)} | self._pins.keys()
        holes = {at for at in self._checking(needed - tiles) if needed.issuperset(corners_of(at))}
        vertices = tuple(Vertex(*at, *points[at], at in self._pins) for at in self._checking(sorted(needed)))
        erased = before.erased + tuple(sorted(holes - self._erased))
        return replace(before, vertices=vertices, erased=erased)

    def _points(self) -> dict[Index, Point]:
        extent, before = (0, 0, self._pixels.width, self._pixels.height), self._lattice.points
        points = {}
        for at in self._checking({corner for tile in self._found for corner in corners_of(tile)}):
            points[at] = tuple(self._fitted((at[1], at[0]), np.zeros((1, 2)), *_PLACING)[0])
        points |= self._pins
        # Vertices where no pattern was found move as the nearest found one did.
        reached = [at for at in points if at in before]
        for at in self._checking(reached):
            dx, dy = points[at][0] - before[at][0], points[at][1] - before[at][1]
            for other in _beside(at):
                if other in before and other not in points:
                    points[other] = (before[other][0] + dx, before[other][1] + dy)
                    reached.append(other)
        every = {**before, **points}
        return {at: rounded(clamp(every[at], extent)) for at in self._checking(every)} | self._pins

    def _accept(self, tile: Index, seen: Sighting) -> None:
        self._middles[:, len(self._found)] = seen.corners.mean(axis=0)
        self._found[tile] = seen._replace(look=seen.look.astype(np.float16))
        self._looks = self._looks + seen.look
        self._needed.update(corners_of(tile))
        self._progress.step()

    def _try_around(self, tile: Index) -> None:
        for other in _beside(tile):
            if other in self._found or other in self._waiting or other in self._erased:
                continue
            if isinstance(self._lattice, Frieze) and other[0] != tile[0]:
                continue
            for expected in self._expected(other):
                self._progress.check()
                if not self._sound(expected, 0.3):
                    continue
                # The mean of all keeps it from drifting; the neighbours follow a change of light or view.
                nearby = np.mean([one.look for one in self._around(other)], axis=0, dtype=float)
                seen = aligned(self._pixels, expected, nearby + self._looks / len(self._found))
                if self._sound(seen.corners, _OVERHANG) and self._convincing(other, seen):
                    self._waiting[other] = seen
                    heapq.heappush(self._queue, (-seen.score, other))
                    break

    def _expected(self, tile: Index) -> Iterator[Floats]:
        yield self._fitted((tile[1] + 0.5, tile[0] + 0.5), _SPOTS[:4] - 0.5, *_PREDICTING)
        if tile in self._lattice.tiles:
            yield np.array(self._lattice.tiles[tile], dtype=float)

    def _fitted(self, centre: Point, offsets: Floats, spread: float, stiffness: float) -> Floats:
        """The points at `offsets` from a column and row, by a quadratic through the tiles within `spread`.

        It follows bends as well as perspective, and unlike a homography it can be held straight.
        """
        reach = 2.2 * spread
        columns, rows = (
            range(math.ceil(at - 0.5 - reach), math.floor(at - 0.5 + reach) + 1) for at in centre
        )
        tiles = [tile for tile in product(rows, columns) if tile in self._found]
        corners = np.array([self._found[tile].corners for tile in tiles])
        targets = np.concatenate([corners, corners.mean(axis=1, keepdims=True)], axis=1).reshape(-1, 2)
        places = (np.array(tiles)[:, None, ::-1] + _SPOTS - centre).reshape(-1, 2)
        weights = np.tile(_SPOT_WEIGHTS, len(tiles)) * np.exp(-0.5 * (places**2).sum(axis=1) / spread**2)
        terms = _terms(places)
        weighted = terms.T * (weights / weights.max())
        points: Floats = _terms(offsets) @ np.linalg.solve(
            weighted @ terms + stiffness * _RIDGE, weighted @ targets
        )
        return points

    def _convincing(self, tile: Index, seen: Sighting) -> bool:
        around = self._around(tile)
        # A starting tile's score of 1 says nothing about how alike tiles are.
        scores = [one.score for one in around if one.score < 1]
        usual = sum(scores) / len(scores) if scores else 0.0
        contrast = sum(one.contrast for one in around) / len(around)
        return (
            seen.score >= max(_LEAST_SCORE, _SCORE_SHARE * usual)
            and seen.contrast >= _CONTRAST_SHARE * contrast
        )

    def _taken(self, corners: Floats) -> bool:
        """Whether a tile is there already, as when two fronts meet with different counts of rows."""
        offsets = self._middles[:, : len(self._found)] - corners.mean(axis=0)[:, None]
        return bool(np.abs(np.linalg.inv(basis_of(corners).T) @ offsets).max(axis=0).min() < 0.6)

    def _around(self, tile: Index) -> list[Sighting]:
        near = product(range(tile[0] - 1, tile[0] + 2), range(tile[1] - 1, tile[1] + 2))
        return [self._found[other] for other in near if other in self._found]

    def _sound(self, corners: Floats, overhang: float) -> bool:
        large = _hand(corners) == self._hand and _thickness(corners) >= 0.7 * SMALLEST_TILE
        return large and self._inside(corners, overhang)

    def _inside(self, corners: Floats, overhang: float) -> bool:
        slack, size = overhang * _thickness(corners), np.array([self._pixels.width, self._pixels.height])
        return bool((corners >= -slack).all() and (corners <= size + slack).all())

    def _checking(self, indices: Iterable[Index]) -> Iterator[Index]:
        for index in indices:
            self._progress.check()
            yield index


def _beside(at: Index) -> tuple[Index, ...]:
    row, column = at
    return ((row, column + 1), (row, column - 1), (row + 1, column), (row - 1, column))


def _terms(places: Floats) -> Floats:
    u, v = places.T
    return np.array([np.ones(len(u)), u, v, u * u, u * v, v * v]).T


def _hand(corners: Floats | list[Point]) -> int:
    """1 if the corners go round clockwise, -1 if the other way, and 0 if the tile is folded."""
    a = [complex(x, y) for x, y in corners]
    turns = [((a[at - 1] - a[at - 2]).conjugate() * (a[at] - a[at - 1])).imag for at in range(4)]
    return 1 if min(turns) > 0 else -1 if max(turns) < 0 else 0


def _thickness(corners: Floats) -> float:
    (a, b), (c, d) = basis_of(corners).tolist()
    return float(abs(a * d - b * c) / max(math.hypot(a, b), math.hypot(c, d), 1e-9))
