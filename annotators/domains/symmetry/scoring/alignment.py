"""Shifts a detected lattice onto a true one, and counts the tiles that then fit."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from annotators.core.pixels import Floats
from annotators.core.report import Progress
from annotators.domains.symmetry.lattice import Lattice, corners_of
from annotators.domains.symmetry.scoring.counting import Match

_NEIGHBOURS: Final = 9
# Up to this many shifts times vertices, every shift is tried on every vertex.
_EXHAUSTIVE: Final = 20_000
# Beyond that, shifts from a grid of this many cells a side are tried on a sample, and the best on all.
_CELLS: Final = 20
_SAMPLE: Final = 128
_FINALISTS: Final = 12


class _Mesh:
    """The tiles of a lattice, as positions among the vertices that they use."""

    def __init__(self, lattice: Lattice) -> None:
        used: dict[tuple[int, int], int] = {}
        tiles = [[used.setdefault(at, len(used)) for at in corners_of(tile)] for tile in lattice.tiles]
        self.tiles: NDArray[np.intp] = np.array(tiles, np.intp)
        self.points: Floats = np.array([lattice.points[at] for at in used], float)
        self.low, self.high = self.points.min(axis=0), self.points.max(axis=0)


class _Truth(_Mesh):
    def __init__(self, lattice: Lattice, tolerance: float) -> None:
        super().__init__(lattice)
        a, b, c, d = self.points[self.tiles].transpose(1, 0, 2)
        # For each vertex, the means of T1 and T2 over the tiles around it.
        bases = np.zeros((len(self.points), 2, 2))
        np.add.at(bases, self.tiles, np.stack([b - a + c - d, d - a + c - b], axis=1)[:, None] / 2)
        self.bases: Floats = bases / np.bincount(self.tiles.ravel())[:, None, None]
        sides = np.linalg.norm(self.bases, axis=2)
        self.radii: Floats = tolerance * sides.min(axis=1)
        self.reach = float(sides.sum(axis=1).max() / 2 + self.radii.max())
        self.tree = KDTree(self.points)

    def correct_tiles(self, detected: _Mesh) -> int:
        if np.any(detected.low > self.high + self.reach) or np.any(detected.high < self.low - self.reach):
            return 0
        matched, _ = self._matched(detected.points + self._best_shift(detected.points))
        corners = np.sort(matched[detected.tiles], axis=1)
        good = (corners[:, 0] >= 0) & np.all(corners[:, 1:] != corners[:, :-1], axis=1)
        # Tiles on the same four true vertices count once.
        return len(set(map(tuple, corners[good].tolist())))

    def _matched(self, points: Floats) -> tuple[NDArray[np.intp], Floats]:
        """The true vertex of each point and its distance, or -1 and 0."""
        distances, nearest = self.tree.query(points, distance_upper_bound=float(self.radii.max()) + 1e-6)
        near = distances <= np.take(self.radii, nearest, mode="clip")
        return np.where(near, nearest, -1), np.where(near, distances, 0.0)

    def _best_shift(self, points: Floats) -> Floats:
        shifts, movable = self._shifts(points)
        if len(shifts) * len(points) > _EXHAUSTIVE and len(shifts) > _FINALISTS:
            cell = float(np.ptp(shifts, axis=0).max()) / _CELLS or 1.0
            shifts = shifts[np.unique(shifts // cell, axis=0, return_index=True)[1]]
            # Seeded, and not at even steps, which could all fall in one column.
            sample = np.random.default_rng(0).permutation(movable)[:_SAMPLE]
            shifts = self._ranked(shifts, sample)[:_FINALISTS]
        best: Floats = self._ranked(np.vstack([(0.0, 0.0), shifts]), points)[0]
        return best

    def _shifts(self, points: Floats) -> tuple[Floats, Floats]:
        """From each point to the true vertices within half a tile, and the points that have any."""
        count = min(_NEIGHBOURS, len(self.points))
        nearest = np.minimum(self.tree.query(points, count)[1], len(self.points) - 1)
        shifts, bases = self.points[nearest] - points[:, None], self.bases[nearest]
        t1, t2 = bases[..., 0, :], bases[..., 1, :]
        half = _area(t1, t2) * (0.5 + 1e-9)
        within = (_area(shifts, t1) <= half) & (_area(shifts, t2) <= half) & (half > 0)
        distinct = np.unique(shifts[within] @ np.array([1, 1j]))
        return np.column_stack([distinct.real, distinct.imag]), points[within.any(axis=1)]

    def _ranked(self, shifts: Floats, points: Floats) -> Floats:
        """The most matches first, then the least summed distance."""
        matched, distances = self._matched(points + shifts[:, None])
        return shifts[np.lexsort((distances.sum(axis=1), (matched < 0).sum(axis=1)))]


def match_lattices(
    truths: Sequence[Lattice], detections: Sequence[Lattice], tolerance: float, progress: Progress
) -> list[Match | None]:
    """For each detection, the truth with the highest tile success ratio, then with the most correct tiles."""
    matches: list[Match | None] = []
    with np.errstate(all="ignore"):
        prepared = [(at, _Truth(truth, tolerance)) for at, truth in enumerate(truths) if truth.tiles]
        for detection in detections:
            best, match = (0.0, 0), None
            if prepared and detection.tiles:
                mesh = _Mesh(detection)
                for at, truth in prepared:
                    progress.check()
                    correct = truth.correct_tiles(mesh)
                    if (merit := (min(1.0, correct / len(truth.tiles)), correct)) > best:
                        best, match = merit, Match(at, merit[0])
            matches.append(match)
    return matches


def _area(first: Floats, second: Floats) -> Floats:
    area: Floats = np.abs(first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0])
    return area
