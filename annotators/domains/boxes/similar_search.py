"""Finds a symbol at any angle: correlation on a coarse view, then a fit and a score on a finer one.

A pose is a row of x, y, the clockwise turn in radians, and the logarithm of the scale.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import Final, NamedTuple

import numpy as np
from scipy import fft, ndimage

from annotators.core.geometry import Bounds, Point
from annotators.core.pixels import Floats, Pixels
from annotators.core.report import Progress
from annotators.domains.boxes.similar_views import Plane, Symbol, View, symbol_in

MOST_COPIES: Final = 2000

_ANGLES: Final = 36
_TILE_PIXELS: Final = 256
_WORTH_A_FIT: Final = 0.35
_WORTH_TURNING: Final = 0.45
_ALIKE: Final = 0.86
_BATCH: Final = 24
_MOST_GROWTH: Final = math.log(1.5)
# Tried too, at every other angle, unless the symbol is so small on its page that this would take long.
_OTHER_SIZES: Final = (0.8, 1.25)
_MOST_PIXELS_FOR_SIZES: Final = 320_000
_FAINTEST_STROKE: Final = 0.1
# The share of a symbol's ink that walls may hide at no cost.
_MAY_BE_HIDDEN: Final = 0.35
# A symmetric symbol fits at several angles, and the least turn is the one to report.
_COST_OF_HALF_TURN: Final = 0.01


class Copy(NamedTuple):
    bounds: Bounds
    turn_degrees: float
    # As a factor of the original's.
    size: float
    # Up to 1.
    score: float


def copies(pixels: Pixels, outline: Sequence[Point], progress: Progress) -> list[Copy]:
    """Of the symbol within `outline`, itself among them, best first. One place may come up twice."""
    progress.begin("Looking at the symbol")
    symbol = symbol_in(pixels, outline, progress)
    candidates = _candidates(symbol, progress)
    progress.begin("Checking what was found")
    coarse, fine = _Fit(symbol, symbol.coarse), _Fit(symbol, symbol.fine)
    found: list[Copy] = []
    for start in range(0, len(candidates), _BATCH):
        poses = fine.improved(coarse.improved(candidates[start : start + _BATCH], 6), 2)
        before = len(found)
        for pose in poses[fine.scores(poses) > _WORTH_TURNING]:
            progress.step()
            # The coarse view hardly tells the sides of a nearly symmetric symbol apart.
            turned = pose + np.outer(range(4), (0, 0, math.pi / 2, 0))
            turned[1:] = coarse.improved(turned[1:], 4)
            turned = fine.improved(turned, 3)
            scores, turns = fine.scores(turned), (np.degrees(turned[:, 2]) + 180) % 360 - 180
            best = np.argmax(scores - _COST_OF_HALF_TURN * np.abs(turns) / 180)
            if scores[best] >= _ALIKE:
                hull = _placed(symbol.hull, turned[best][None])[0]
                (x0, y0), (x1, y1) = hull.min(axis=0) - symbol.margin, hull.max(axis=0) + symbol.margin
                bounds = (float(x0), float(y0), float(x1), float(y1))
                found.append(Copy(bounds, float(turns[best]), math.exp(turned[best, 3]), float(scores[best])))
        # The candidates come best first, so a batch without a copy is the end.
        if len(found) == before or len(found) >= MOST_COPIES:
            break
    return sorted(found, key=lambda copy: -copy.score)[:MOST_COPIES]


def _placed(offsets: Floats, poses: Floats) -> Floats:
    """Poses, offsets, x and y."""
    factors = np.exp(poses[:, 3] + 1j * poses[:, 2])[:, None]
    points = (poses[:, 0] + 1j * poses[:, 1])[:, None] + factors * (offsets[:, 0] + 1j * offsets[:, 1])
    return np.stack([points.real, points.imag], axis=-1)


def _candidates(symbol: Symbol, progress: Progress) -> Floats:
    """The poses at the peaks of the correlation, best first. Tiles keep blank paper and memory cheap."""
    page, step = symbol.coarse
    tried = [(0, 0, angle * math.tau / _ANGLES, 0.0) for angle in range(_ANGLES)]
    sizes = _OTHER_SIZES if page.size <= _MOST_PIXELS_FOR_SIZES else ()
    tried += [(0, 0, turn, math.log(size)) for size in sizes for _, _, turn, _ in tried[::2]]
    grid = symbol.grid(step, max(sizes, default=1.0))
    side, reach = len(grid), len(grid) // 2
    tile = max(_TILE_PIXELS, fft.next_fast_len(3 * side, real=True))
    shape, stride = (tile, tile), tile - side + 1
    kernels, energies = [], []
    for pose in tried:
        offsets = _placed(grid.reshape(-1, 2), -np.array([pose])).reshape(grid.shape)
        mask = symbol.covers(offsets, step)
        pattern = symbol.coarse.at(offsets + symbol.centre)
        pattern = (pattern - pattern[mask].mean()) * mask
        energies.append(max(float(np.square(pattern).sum()), 1e-9))
        both: tuple[Plane, Plane] = (pattern / math.sqrt(energies[-1]), mask.astype(np.float32))
        kernels.append([fft.rfft2(one, shape).conj() for one in both])

    padded = np.pad(page, reach)
    best, which = np.zeros(page.shape, np.float32), np.zeros(page.shape, np.uint8)
    tiles = list(product(range(0, page.shape[0], stride), range(0, page.shape[1], stride)))
    progress.begin("Looking for copies", len(tiles))
    for top, left in tiles:
        progress.step()
        part = padded[top : top + tile, left : left + tile]
        if np.square(part).sum() < min(energies) / 4:
            continue
        here = np.s_[top : top + stride, left : left + stride]
        valid = np.s_[: best[here].shape[0], : best[here].shape[1]]
        plain, squared = fft.rfft2(part, shape), fft.rfft2(np.square(part), shape)
        for number, (pattern_spectrum, mask_spectrum) in enumerate(kernels):
            # The ink under the mask changes slowly with the angle. The floor keeps faint noise down.
            if number % 2 == 0:
                norm = np.sqrt(
                    np.asarray(fft.irfft2(squared * mask_spectrum, shape))[valid].clip(energies[number])
                )
            score = np.asarray(fft.irfft2(plain * pattern_spectrum, shape))[valid] / norm
            np.copyto(which[here], number, where=score > best[here])
            np.maximum(best[here], score, out=best[here])

    apart = max(round(float(np.ptp(symbol.hull, axis=0).min()) / step / 2), 3)
    peaks = (best >= ndimage.maximum_filter(best, apart)) & (best > _WORTH_A_FIT * best.max())
    rows, columns = np.nonzero(peaks)
    poses: Floats = np.array(tried)[which[peaks]]
    poses[:, :2] = (np.column_stack([columns, rows]) + 0.5) * step
    return poses[np.argsort(-best[peaks], kind="stable")]


class _Fit:
    """Aligns the symbol with a view by Gauss-Newton steps, whose slopes are the symbol's own."""

    def __init__(self, symbol: Symbol, view: View) -> None:
        self._view, self._walls = view, symbol.walls
        grid = symbol.grid(view.step)
        pattern = view.at(grid + symbol.centre)
        used = symbol.covers(grid, view.step) & (symbol.walls.at(grid + symbol.centre) < 0.5)
        if used.sum() > 1500:
            # Blurred as it is, every other pixel says as much.
            used &= np.indices(used.shape).sum(axis=0) % 2 == 0
        down, across = np.asarray(np.gradient(pattern, view.step))[:, used]
        self._offsets, self._pattern = grid[used], pattern[used]
        self._paper = float(np.percentile(self._pattern, 20))
        crests = (pattern >= ndimage.maximum_filter1d(pattern, 3, axis) for axis in (0, 1))
        self._strokes = np.logical_or(*crests)[used] & (self._pattern > self._paper + _FAINTEST_STROKE)
        x, y = self._offsets.T
        # The last two take up differences of contrast and of paper.
        slopes = [across, down, down * x - across * y, across * x + down * y, self._pattern, np.ones(len(x))]
        self._solver = np.linalg.pinv(np.column_stack(slopes), rcond=1e-6)[:5]

    def improved(self, poses: Floats, rounds: int) -> Floats:
        poses = poses.copy()
        for _ in range(rounds):
            solved = np.einsum("pn,kn->pk", self._view.at(_placed(self._offsets, poses)), self._solver)
            error = solved[:, :4] / solved[:, 4:].clip(0.4)
            poses[:, 2:] -= error[:, 2:].clip(-0.08, 0.08)
            poses[:, 3] = poses[:, 3].clip(-_MOST_GROWTH, _MOST_GROWTH)
            shift = error[:, :2].clip(-self._view.step, self._view.step)
            moved = (shift[:, 0] + 1j * shift[:, 1]) * np.exp(poses[:, 3] + 1j * poses[:, 2])
            poses[:, :2] -= np.column_stack([moved.real, moved.imag])
        return poses

    def scores(self, poses: Floats) -> Floats:
        """Correlations over what no wall hides."""
        points = _placed(self._offsets, poses)
        seen, weights = self._view.at(points), 1 - self._walls.at(points)
        total = weights.sum(axis=1, keepdims=True).clip(1e-6)
        a, b = (one - (one * weights).sum(axis=1, keepdims=True) / total for one in (seen, self._pattern))
        own, other = (weights * b * b).sum(axis=1), (weights * a * a).sum(axis=1)
        # Much fainter ink, such as what shows through from the back, is no copy.
        alike = (weights * a * b).sum(axis=1) / np.sqrt(own * np.maximum(other, own / 6)).clip(1e-9)
        hidden = 1 - (weights * self._pattern).sum(axis=1) / max(float(self._pattern.sum()), 1e-9)
        # A correlation hardly misses a hairline beside a heavy stroke, so strokes also count by length.
        lacking = (seen - self._paper < 0.35 * (self._pattern - self._paper)) * weights
        lacked = lacking[:, self._strokes].sum(axis=1) / max(int(self._strokes.sum()), 1)
        return np.asarray(alike - lacked - (hidden - _MAY_BE_HIDDEN).clip(0), np.float64)
