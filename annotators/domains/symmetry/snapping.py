"""Moves an axis or a centre to the best place nearby."""

import math
from collections.abc import Callable
from typing import Final

import numpy as np
from msgspec.structs import replace

from annotators.core.geometry import rounded
from annotators.core.pixels import Floats, Pixels
from annotators.domains.symmetry.elements import CONTINUOUS, UNKNOWN_FOLD, Axis, Ellipse
from annotators.domains.symmetry.matching import FOLDS, fold_fit, harmonics, mirror_scores

# How far each end of an axis is searched, as a share of its length, and a centre, of the radius.
_AXIS_REACH: Final = 0.06
_CENTRE_REACH: Final = 0.16
# Unrelated pixels reach about this much at the best of many places.
_CHANCE: Final = 0.25
# How much worse it must be to either side. Stripes across an axis fit it wherever it is.
_PEAK: Final = 0.1
_AROUND: Final = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)])


def snapped(pixels: Pixels, axis: Axis) -> Axis | None:
    """Shifted sideways and turned. None if no place nearby looks mirrored."""
    start, along = complex(*axis.start), complex(*axis.end) - complex(*axis.start)

    def ends(shifts: Floats) -> Floats:
        middle = 0.5 + 0.5j * shifts.sum(axis=1, keepdims=True)
        half = 0.5 * np.exp(1j * (shifts[:, 1:] - shifts[:, :1]))
        points = start + along * (middle + half * [-1, 1])
        return np.stack([points.real, points.imag], axis=-1)

    def scores(samples: int) -> Callable[[Floats], Floats]:
        return lambda shifts: np.nan_to_num(mirror_scores(pixels, ends(shifts), samples), nan=-1)

    peaks = _peaks(scores(40), _AXIS_REACH, 11)[:2]
    _, shift = max((_climbed(scores(64), peak, 0.006, 0.003) for peak in peaks), key=lambda found: found[0])
    score, shift = _climbed(scores(96), shift, 0.002, 0.0005)
    aside = scores(96)(shift + _AXIS_REACH * np.array([[1, 1], [-1, -1]])).max()
    if score < _CHANCE or score - aside < _PEAK:
        return None
    first, second = ends(shift[None])[0]
    return replace(axis, start=rounded(tuple(first)), end=rounded(tuple(second)))


def centred(pixels: Pixels, ellipse: Ellipse) -> Ellipse | None:
    """For its fold, or for any if that is unknown. The rim moves along if the centre was in its middle."""
    rigid = math.dist(ellipse.centre, ellipse.middle) < 0.5
    folds = {CONTINUOUS: (), UNKNOWN_FOLD: tuple(FOLDS)}.get(ellipse.fold, (ellipse.fold,))
    onto = ellipse.from_circle.linear

    def moved(shift: Floats) -> Ellipse:
        dx, dy = onto.apply(tuple(shift))
        centre, middle = (rounded((x + dx, y + dy)) for x, y in (ellipse.centre, ellipse.middle))
        return replace(ellipse, centre=centre, middle=middle if rigid else ellipse.middle)

    def score(shift: Floats, rings: int) -> float:
        candidate = moved(shift)
        inside = math.hypot(*candidate.centre_in_circle) < 0.95
        spectrum = harmonics(pixels, candidate, rings) if inside else None
        if spectrum is None:
            return -1.0
        return float(spectrum[0][0]) + max((fold_fit(spectrum[0], fold) for fold in folds), default=0.0)

    def scores(rings: int) -> Callable[[Floats], Floats]:
        return lambda shifts: np.array([score(shift, rings) for shift in shifts])

    best, shift = _climbed(scores(16), _peaks(scores(10), _CENTRE_REACH, 9)[0], 0.02, 0.001)
    return moved(shift) if best >= 1.5 * _CHANCE else None


def _peaks(scores: Callable[[Floats], Floats], reach: float, count: int) -> Floats:
    """The local maxima on a square grid, best first."""
    line = np.linspace(-reach, reach, count)
    grid = np.stack(np.meshgrid(line, line), axis=-1)
    # Among equals the nearest wins.
    values = np.array([scores(row) for row in grid]) - 0.01 * np.linalg.norm(grid, axis=2) / reach
    around = np.lib.stride_tricks.sliding_window_view(np.pad(values, 1, mode="edge"), (3, 3))
    highest = values >= around.max(axis=(2, 3))
    peaks: Floats = grid[highest][np.argsort(-values[highest])]
    return peaks


def _climbed(
    scores: Callable[[Floats], Floats], at: Floats, step: float, finest: float
) -> tuple[float, Floats]:
    best = float(scores(at[None])[0])
    for _ in range(8):
        around = at + step * _AROUND
        values = scores(around)
        gain = float(values.max()) - best
        if gain > 0:
            best, at = best + gain, around[values.argmax()]
        if gain < 1e-3:
            step /= 2
        if step < finest:
            break
    return best, at
