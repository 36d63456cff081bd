"""Binary noise after Kanungo, Haralick and Phillips, with the 3-4 chamfer distance that Qgar uses."""

import math
from functools import reduce
from typing import Final, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from annotators.degrade.recipe import Noise

# True is ink.
Bits: TypeAlias = NDArray[np.bool_]

_FAR: Final = 250
# exp(-17) is 4e-8: farther away only eta counts.
_NEGLIGIBLE: Final = 17
_PIXELS_AT_ONCE: Final = 1 << 16


def chamfer(ink: Bits, reach: int) -> NDArray[np.uint8]:
    """Thirds of a pixel to the nearest pixel of the other colour. Exact up to `reach` pixels, then 250."""
    height, width = ink.shape
    # One flat array, since numpy is quickest on those. The frame stays far from everything.
    row = width + 2
    colour = np.pad(ink, 1, mode="edge").ravel()
    distance = np.full((height + 2, row), _FAR, np.uint8)
    flat, size = distance.ravel(), colour.size - 2 * (row + 1)

    inner = slice(row + 1, row + 1 + size)
    sides, corners = (
        [slice(inner.start + by, inner.stop + by) for by in shifts]
        for shifts in ((-row, -1, 1, row), (-row - 1, -row + 1, row - 1, row + 1))
    )
    for cost, around in ((4, corners), (3, sides)):
        flat[inner][reduce(np.logical_or, (colour[at] != colour[inner] for at in around))] = cost
    for _ in range(reach - 1):
        distance[:, 0] = distance[:, -1] = _FAR
        straight, slanted = (reduce(np.minimum, (flat[at] for at in around)) for around in (sides, corners))
        np.minimum(flat[inner], np.minimum(straight + 3, slanted + 4), out=flat[inner])
    return distance[1:-1, 1:-1]


def noisy(ink: Bits, noise: Noise, random: Generator) -> Bits:
    reach = math.ceil(math.sqrt(_NEGLIGIBLE / min(noise.alpha, noise.beta)))
    distance = chamfer(ink, reach).ravel()
    squares = (np.arange(256) / 3) ** 2
    chances = [noise.beta0 * np.exp(-noise.beta * squares), noise.alpha0 * np.exp(-noise.alpha * squares)]
    # Of 2^31, so that a chance of 1 fits.
    limits = np.round(np.minimum(np.concatenate(chances) + noise.eta, 1) * 2**31).astype(np.uint32)
    result = ink.flatten()
    for start in range(0, result.size, _PIXELS_AT_ONCE):
        part = result[start : start + _PIXELS_AT_ONCE]
        raw = random.bit_generator.random_raw((part.size + 1) // 2)
        draws = raw.astype("<u8", copy=False).view("<u4")[: part.size] >> 1
        part ^= draws < limits.take((part.astype(np.uint16) << 8) | distance[start : start + part.size])
    return closed(result.reshape(ink.shape), noise.closing)


def closed(ink: Bits, radius: int) -> Bits:
    """Morphological closing with a square, with paper all around the image."""
    if not radius:
        return ink
    grown = np.pad(ink, 2 * radius)
    for combine in (np.logical_or, np.logical_and):
        for _ in range(2 * radius):
            grown = combine(grown[1:], grown[:-1])
            grown = combine(grown[:, 1:], grown[:, :-1])
    return grown
