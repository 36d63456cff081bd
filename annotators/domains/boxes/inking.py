"""Where the ink lies within a box."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from annotators.core.geometry import Bounds, widened
from annotators.core.pixels import Pixels

_MOST_PIXELS_A_SIDE: Final = 3000
_LEAST_CONTRAST: Final = 24
_SPECK_PIXELS: Final = 3


class Inking:
    """Ink is whichever of dark and light is rarer just around the box, whose own rim may be all ink."""

    def __init__(self, pixels: Pixels, bounds: Bounds) -> None:
        x0, y0, x1, y1 = bounds
        step, margin = max(x1 - x0, y1 - y0) / _MOST_PIXELS_A_SIDE, 2 + min(x1 - x0, y1 - y0) / 10
        self._patch, self._mask = pixels.crop(bounds, step), np.zeros((0, 0), bool)
        if self._patch.array.size:
            around = pixels.crop(widened(bounds, margin), step)
            self._mask = _without_specks(_ink(self._patch.grey, around.grey))

    def bounds(self) -> Bounds | None:
        columns, rows = (np.flatnonzero(self._mask.any(axis=axis)) for axis in (0, 1))
        if not len(rows):
            return None
        return (
            self._at(0, columns[0]),
            self._at(1, rows[0]),
            self._at(0, columns[-1] + 1),
            self._at(1, rows[-1] + 1),
        )

    def gaps(self, axis: int) -> list[tuple[float, float]]:
        """The stretches of x (0) or y (1) between ink that have next to none, the widest first."""
        profile = self._mask.sum(axis=axis)
        inked = np.flatnonzero(profile > (0.04 * profile.max(initial=0) if axis else 0))
        found = [(inked[at] + 1, inked[at + 1]) for at in np.flatnonzero(np.diff(inked) > 1)]
        return [
            (self._at(axis, a), self._at(axis, b)) for a, b in sorted(found, key=lambda gap: gap[0] - gap[1])
        ]

    def _at(self, axis: int, index: int) -> float:
        return float((self._patch.left, self._patch.top)[axis] + index * self._patch.step)


def _ink(grey: NDArray[np.uint8], around: NDArray[np.uint8]) -> NDArray[np.bool_]:
    counts = np.bincount(grey.ravel(), minlength=256).astype(float)
    below, sums = counts.cumsum(), (counts * np.arange(256)).cumsum()
    above = below[-1] - below
    # Otsu's threshold.
    contrast = (sums[-1] - sums) / np.maximum(above, 1) - sums / np.maximum(below, 1)
    threshold = int(np.argmax(below * above * contrast**2))
    if not (below[threshold] and above[threshold]) or contrast[threshold] < _LEAST_CONTRAST:
        return np.zeros(grey.shape, bool)
    dark: NDArray[np.bool_] = grey <= threshold
    rim = np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]])
    return dark if (rim <= threshold).mean() < 0.5 else ~dark


def _without_specks(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Drops a pixel with fewer than two others around it. SciPy's labelling would take longer to load."""
    padded, (height, width) = np.pad(mask, 1).astype(np.uint8), mask.shape
    around = sum(padded[r : r + height, c : c + width] for r in range(3) for c in range(3))
    kept: NDArray[np.bool_] = mask & (around >= _SPECK_PIXELS)
    return kept
