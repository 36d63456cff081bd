"""How well an element fits the pixels, as a score and as a picture."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Final

import numpy as np
from numpy.typing import NDArray

from annotators.core.pixels import Floats, Pixels
from annotators.domains.symmetry.elements import CONTINUOUS, UNKNOWN_FOLD, Axis, Ellipse
from annotators.domains.symmetry.lattice import Index, Lattice
from annotators.domains.symmetry.projection import from_disc

# Half the width of the compared band, as a share of the axis' length.
BAND: Final = 0.25
# A variance, in grey levels, below which there is nothing to compare.
FLAT: Final = 0.5
FOLDS: Final = range(2, 25)

_TILE_SAMPLES: Final = 16
# Concentric rings fit every fold, so they count for little in telling folds apart.
_RING_WEIGHT: Final = 0.1


def mirror_score(pixels: Pixels, axis: Axis) -> float | None:
    """The correlation of the two sides. None if they are flat or mostly outside the image."""
    score = float(mirror_scores(pixels, np.array([[axis.start, axis.end]]), 64)[0])
    return None if math.isnan(score) else score


def mirror_scores(pixels: Pixels, ends: Floats, samples: int) -> Floats:
    """Of many axes of one length, each read at `samples` places along it. NaN where undefined."""
    length, across = math.dist(*ends[0]), round(samples * BAND)
    if length < 4:
        return np.full(len(ends), np.nan)
    xs, ys = _band(ends, samples, across)
    sides = np.moveaxis(pixels.sample(xs, ys, 1.5 * length / samples), -1, 2).astype(np.float32)
    seen = ~np.isnan(sides[:, :, :1]).any(axis=1, keepdims=True)
    sides, mask = np.where(seen, sides, 0), seen.astype(np.float32)
    # Each side loses its own local mean, and with it the lighting.
    rows, columns = _blur(across, samples / 10), _blur(samples, samples / 10)
    weights = rows @ mask @ columns + 1e-9
    detail = (sides - rows @ sides @ columns / weights) * mask
    # A slope of light leaves a rest at the band's edges.
    for ramp in np.indices((across, samples), dtype=np.float32):
        rest = (ramp - rows @ (ramp * mask) @ columns / weights) * mask
        size = (rest**2).sum(axis=(3, 4), keepdims=True) + 1e-3
        detail -= rest * ((detail * rest).sum(axis=(3, 4), keepdims=True) / size)
    first, second = detail.reshape(len(ends), 2, -1).swapaxes(0, 1)
    floor = FLAT * sides.shape[2] * mask.sum(axis=(1, 2, 3, 4)) + 1e-9
    one, other = (first**2).sum(axis=1), (second**2).sum(axis=1)
    scores = (first * second).sum(axis=1) / np.sqrt(np.maximum(one, floor) * np.maximum(other, floor))
    known = (np.maximum(one, other) > floor) & (mask.mean(axis=(1, 2, 3, 4)) > 0.15)
    return np.where(known, scores.astype(float).clip(-1, 1), np.nan)


def fold_score(pixels: Pixels, ellipse: Ellipse) -> float | None:
    """The correlation of the region with itself turned by one fold, or by any angle if continuous."""
    spectrum = None if ellipse.fold == UNKNOWN_FOLD else harmonics(pixels, ellipse)
    if spectrum is None:
        return None
    power, cover = spectrum
    if ellipse.fold == CONTINUOUS:
        return float(power[0])
    power[0] *= _RING_WEIGHT
    cosines = np.cos(np.arange(len(power)) * math.tau / ellipse.fold)
    overlap = float(cover @ cosines)
    if overlap < 0.2:
        return None
    turned = (power[0] + power[1:] @ cosines[1:] / overlap) / power.sum()
    return float(np.clip(turned, -1, 1))


def likely_fold(pixels: Pixels, ellipse: Ellipse) -> int:
    """One of FOLDS, or CONTINUOUS, or UNKNOWN_FOLD if none fits."""
    spectrum = harmonics(pixels, ellipse)
    if spectrum is None:
        return UNKNOWN_FOLD
    power = spectrum[0]
    fits = {fold: fold_fit(power, fold) / (1 - power[0] + 1e-9) for fold in FOLDS}
    best = max(fits.values())
    if best < 0.4 or power[0] > 0.95:
        return CONTINUOUS if power[0] > 0.7 else UNKNOWN_FOLD
    # The divisors of the true fold fit as well as it does.
    return max(fold for fold, fit in fits.items() if fit >= 0.85 * best)


def fold_fit(power: Floats, fold: int) -> float:
    """The share of `power` that repeats with this fold, beyond rings and beyond chance."""
    return float(fold * power[fold::fold].sum() - power[1:].sum()) / (fold - 1)


def harmonics(pixels: Pixels, ellipse: Ellipse, rings: int = 20) -> tuple[Floats, Floats] | None:
    """The shares of the region's variance that go round 0, 1, 2… times, and the same of its visible part."""
    if min(ellipse.semi_axes) < 2:
        return None
    disc = _disc(rings, 12 * rings)
    step = 0.7 * math.sqrt(math.prod(ellipse.semi_axes)) / rings
    values = np.moveaxis(pixels.sample(*_polar(ellipse, rings, 12 * rings), step), -1, 0)
    seen = ~np.isnan(values[0])
    if seen.mean() < 0.3:
        return None
    values, areas = np.where(seen, values, 0), _middles(rings)
    ring_means = values.sum(axis=2, keepdims=True) / np.maximum(seen.sum(axis=1, keepdims=True), 1)
    # No fold has a slope, so that is lighting.
    rest, plane = (values - ring_means) * seen, (disc * seen[..., None]).reshape(-1, 2)
    slopes = rest.reshape(len(rest), -1) @ plane @ np.linalg.pinv(plane.T @ plane)
    power = _power(rest - (slopes @ plane.T).reshape(rest.shape), areas)
    weights = areas * seen.mean(axis=1)
    power[0] = (
        (ring_means[..., 0] - (ring_means[..., 0] @ weights / weights.sum())[:, None]) ** 2 @ weights
    ).sum()
    if power.sum() < FLAT * len(values) * weights.sum():
        return None
    cover = _power(seen[None].astype(float), areas)
    return power / power.sum(), cover / cover.sum()


def band_picture(pixels: Pixels, axis: Axis, height: int) -> NDArray[np.uint8]:
    """The two sides, one above the other and each with the axis along its lower edge, from start to end."""
    across = (height + 1) // 2
    along = round(across / BAND)
    xs, ys = (
        part[0, :, ::-1].reshape(-1, along)[-height:]
        for part in _band(np.array([[axis.start, axis.end]]), along, across)
    )
    return _picture(pixels, xs, ys, axis.length / along)


def polar_picture(pixels: Pixels, ellipse: Ellipse, height: int) -> NDArray[np.uint8]:
    """The region unwrapped: the rim at the top, and clockwise from its first axis along x."""
    xs, ys = _polar(ellipse, height, 8 * height)
    return _picture(pixels, xs[::-1], ys[::-1], max(ellipse.semi_axes) / height)


def tile_scores(pixels: Pixels, lattice: Lattice) -> dict[Index, float]:
    """Each tile's correlation with the median tile. One that is flat or outside the image gets 0."""
    if not lattice.tiles:
        return {}
    tiles = np.empty((len(lattice.tiles), _TILE_SAMPLES**2, pixels.levels[0].array[0, 0].size), np.float32)
    quads = np.array(list(lattice.tiles.values()))
    steps = 2 ** np.floor(np.log2(np.maximum(1.5 * _sides(quads) / _TILE_SAMPLES, 1)))
    for step in np.unique(steps):
        alike = np.flatnonzero(steps == step)
        for part in np.array_split(alike, len(alike) // 100 + 1):
            values = pixels.sample(*_rectified(quads[part], _TILE_SAMPLES), step).reshape(
                len(part), *tiles.shape[1:]
            )
            seen = ~np.isnan(values)
            means = np.nansum(values, axis=1, keepdims=True) / np.maximum(seen.sum(axis=1, keepdims=True), 1)
            tiles[part] = np.where(seen, values - means, 0)
    rows = tiles.reshape(len(tiles), -1)
    norms = np.linalg.norm(rows, axis=1, keepdims=True)
    rows /= np.where(norms**2 > FLAT * rows.shape[1], norms, np.inf)
    median = np.median(rows[:: len(rows) // 500 + 1], axis=0)
    scores = (rows @ median / (np.linalg.norm(median) + 1e-9)).clip(-1, 1)
    return dict(zip(lattice.tiles, scores.tolist(), strict=True))


def tile_pictures(
    pixels: Pixels, lattice: Lattice, tiles: Iterable[Index], side: int
) -> list[NDArray[np.uint8]]:
    """Rectified, with T1 to the right and T2 down."""
    pictures = []
    for tile in tiles:
        quad = np.array([lattice.tiles[tile]])
        xs, ys = _rectified(quad, side)
        pictures.append(_picture(pixels, xs[0], ys[0], float(_sides(quad)[0]) / side))
    return pictures


def _band(ends: Floats, along: int, across: int) -> tuple[Floats, Floats]:
    """By axis, side, distance from the axis, and place along it."""
    start, end = (ends[..., 0] + 1j * ends[..., 1]).T[..., None, None, None]
    offsets = np.array([-BAND, BAND])[:, None, None] * _middles(across)[:, None]
    points = start + (end - start) * (_middles(along) + 1j * offsets)
    return points.real, points.imag


def _polar(ellipse: Ellipse, rings: int, angles: int) -> tuple[Floats, Floats]:
    """Where the points of `_disc` are in the image."""
    matrix, around = from_disc(ellipse), math.tau * _middles(angles)
    spokes, radii = matrix[:, :2] @ [np.cos(around), np.sin(around)], _middles(rings)[:, None]
    xs, ys, depths = (radii * spoke + centre for spoke, centre in zip(spokes, matrix[:, 2], strict=True))
    return xs / depths, ys / depths


def _rectified(quads: Floats, side: int) -> tuple[Floats, Floats]:
    # In perspective a corner weighs as much as the triangle of the other three. Folded tiles have none.
    a, b = (
        np.roll(quads, -1, axis=1) - np.roll(quads, 2, axis=1),
        np.roll(quads, 1, axis=1) - np.roll(quads, 2, axis=1),
    )
    areas = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    weights = np.where((areas * areas[:, :1] > 0).all(axis=1, keepdims=True), np.abs(areas), 1)
    u, v = np.meshgrid(_middles(side), _middles(side))
    shares = np.array([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v])
    xs, ys, total = (np.tensordot(weights * part, shares, 1) for part in (quads[..., 0], quads[..., 1], 1))
    return xs / total, ys / total


def _sides(quads: Floats) -> Floats:
    sides: Floats = np.linalg.norm(quads - np.roll(quads, 1, axis=1), axis=2).mean(axis=1)
    return sides


def _picture(pixels: Pixels, xs: Floats, ys: Floats, step: float) -> NDArray[np.uint8]:
    """Black outside the image. It takes the nearest pixels, which is several times as fast as `sample`."""
    array, step, _, _ = pixels.level(step)
    rows, columns = array.shape[:2]
    inside = (xs >= 0) & (xs < pixels.width) & (ys >= 0) & (ys < pixels.height)
    x, y = ((np.where(inside, part, 0) / step).astype(np.intp) for part in (xs, ys))
    picture: NDArray[np.uint8] = array.reshape(rows * columns, -1).take(
        y.clip(0, rows - 1) * columns + x.clip(0, columns - 1), axis=0
    )
    picture[~inside] = 0
    return picture if array.ndim == 3 else picture.repeat(3, axis=2)


def _power(rings: Floats, areas: Floats) -> Floats:
    spectrum = np.fft.rfft(rings, norm="forward")
    power: Floats = areas @ (spectrum.real**2 + spectrum.imag**2).sum(axis=0)
    power[1:-1] *= 2
    return power


def _middles(count: int) -> Floats:
    return (np.arange(count, dtype=float) + 0.5) / count


@lru_cache(8)
def _disc(rings: int, angles: int) -> Floats:
    around = math.tau * _middles(angles)
    disc: Floats = _middles(rings)[:, None, None] * np.column_stack([np.cos(around), np.sin(around)])
    return disc


@lru_cache(8)
def _blur(count: int, sigma: float) -> NDArray[np.float32]:
    places = np.arange(count, dtype=np.float32)
    # Cut off, since the tiniest floats are slow.
    return np.asarray(np.exp(-0.5 * np.minimum(((places - places[:, None]) / sigma) ** 2, 30)))
