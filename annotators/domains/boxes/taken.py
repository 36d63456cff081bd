"""Keeps suggestions off the places that are marked already."""

from collections.abc import Iterable

import numpy as np

from annotators.core.geometry import Bounds


class Taken:
    def __init__(self, places: Iterable[Bounds]) -> None:
        self._places = np.array(list(places), dtype=float).reshape(-1, 4)

    def add(self, bounds: Bounds) -> None:
        self._places = np.vstack([self._places, bounds])

    def shares(self, bounds: Bounds) -> list[float]:
        """For each place, the area that it has in common with `bounds`, over the smaller of the two."""
        starts, ends = self._places[:, :2], self._places[:, 2:]
        common = (np.minimum(ends, bounds[2:]) - np.maximum(starts, bounds[:2])).clip(0).prod(axis=1)
        smaller = np.minimum((ends - starts).prod(axis=1), (bounds[2] - bounds[0]) * (bounds[3] - bounds[1]))
        shares: list[float] = (common / smaller.clip(1e-9)).tolist()
        return shares

    def share(self, bounds: Bounds) -> float:
        return max(self.shares(bounds), default=0.0)
