"""Degrades pixels: their place, their resolution, and the ink among them."""

import io
import math
import zlib
from itertools import pairwise, product
from typing import Final

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageStat

from annotators.core.geometry import Matrix
from annotators.degrade.bending import Bend
from annotators.degrade.figures import count_of, drawn, stray
from annotators.degrade.kanungo import Bits, noisy
from annotators.degrade.recipe import Recipe

_MESH: Final = 48
# Pixels have no primitives, so a piece of stroke this many pens long stands for one.
_PIECE_PENS: Final = 12
_MOST_PIECES: Final = 2_000
_WIDEST_PEN: Final = 16


def placed(
    image: Image.Image, bend: Bend, matrix: Matrix, size: tuple[int, int], fill: tuple[int, ...] = ()
) -> Image.Image:
    """Bent, and then turned and scaled by `matrix`. What is new gets `fill`, or the rim's colour."""
    if not bend and matrix == Matrix() and size == image.size:
        return image
    # Interpolation alone would skip thin lines.
    step = max(math.floor(1 / math.hypot(matrix.a, matrix.c) + 0.01), 1)
    source, fill = image.reduce(step) if step > 1 else image, fill or _rim_colour(image)
    back = np.linalg.inv(np.array([matrix[:2] + matrix[4:5], matrix[2:4] + matrix[5:], (0, 0, 1)]))[:2]
    smooth = Image.Resampling.BILINEAR
    if not bend:
        data = (back / step).ravel().tolist()
        return source.transform(size, Image.Transform.AFFINE, data, smooth, fillcolor=fill)
    xs, ys = (np.unique(np.linspace(0, side, _MESH + 1).round()) for side in size)
    grid = np.tensordot(back, [*np.meshgrid(xs, ys, indexing="ij"), np.ones((len(xs), len(ys)))], 1)
    at = (np.stack(bend.backward(*grid), axis=-1) / step).tolist()
    columns, rows = (list(enumerate(pairwise(map(int, stops)))) for stops in (xs, ys))
    mesh = [
        ((x0, y0, x1, y1), (*at[i][j], *at[i][j + 1], *at[i + 1][j + 1], *at[i + 1][j]))
        for (i, (x0, x1)), (j, (y0, y1)) in product(columns, rows)
    ]
    return source.transform(size, Image.Transform.MESH, mesh, smooth, fillcolor=fill)


def _rim_colour(image: Image.Image) -> tuple[int, ...]:
    width, height = image.size
    sides = (
        (0, 0, width, 1),
        (0, height - 1, width, height),
        (0, 0, 1, height),
        (width - 1, 0, width, height),
    )
    counts = np.sum([image.crop(side).histogram() for side in sides], axis=0)
    return tuple(ImageStat.Stat(counts.tolist()).median)


def coarser(image: Image.Image, resolution: float) -> Image.Image:
    """As a scanner with larger cells would see it. Coordinates shrink by exactly `resolution`."""
    if resolution == 1:
        return image
    width, height = (math.ceil(side * resolution - 1e-6) for side in image.size)
    box = (0, 0, width / resolution, height / resolution)
    padded = Image.new(image.mode, (math.ceil(box[2]), math.ceil(box[3])), _rim_colour(image))
    padded.paste(image)
    return padded.resize((width, height), Image.Resampling.BOX, box)


def ink_in(image: Image.Image) -> Bits:
    """Parted at Otsu's threshold. Ink is the dark side, unless that has most of image and rim alike."""
    grey = image.convert("L")
    counts = np.array(grey.histogram(), dtype=float)
    below, mass = np.cumsum(counts), np.cumsum(counts * np.arange(256))
    spread = (mass[-1] * below - mass * below[-1]) ** 2 / np.maximum(below * (below[-1] - below), 1)
    best = np.flatnonzero(spread == spread.max())
    threshold = int(best[0] + best[-1]) // 2
    dark = np.asarray(grey) <= threshold
    rim = np.r_[dark[0], dark[-1], dark[:, 0], dark[:, -1]]
    return ~dark if min(below[threshold] / below[-1], rim.mean()) > 0.5 else dark


def pen_of(ink: Bits) -> float:
    """The typical width of a stroke: twice the area over the length of the edge."""
    edge = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
    return min(max(2 * int(np.count_nonzero(ink)) / max(int(edge), 1), 1.0), _WIDEST_PEN)


def with_pieces(ink: Bits, recipe: Recipe, random: Generator) -> Bits:
    """Wipes out the share `missing` of the ink, in patches, and adds about `extra` in stray strokes."""
    if not (recipe.missing or recipe.extra) or not ink.any():
        return ink
    places, (height, width), pen = np.flatnonzero(ink), ink.shape, pen_of(ink)
    length = max(min(_PIECE_PENS * pen, min(ink.shape) / 2), len(places) / pen / _MOST_PIECES, 2)
    result, side = ink.copy(), max(round(length / 4), 1)
    left = round(len(places) * recipe.missing)
    for place in random.integers(len(places), size=20 * _MOST_PIECES * bool(left)):
        if left <= 0:
            break
        y, x = divmod(int(places[place]), width)
        patch = result[max(y - side, 0) : y + side + 1, max(x - side, 0) : x + side + 1]
        left -= int(np.count_nonzero(patch))
        patch[:] = False
    count = count_of(recipe.extra, len(places) / (pen * length), random)
    ys, xs = np.divmod(random.choice(places, count), width)
    strays = [stray(random, x, y, length, pen) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
    return result | drawn(strays, width, height)


def with_ink_changed(image: Image.Image, recipe: Recipe, random: Generator) -> Image.Image:
    """Missing and extra pieces, then noise. A pixel that changes sides gets that side's usual colour."""
    if not (recipe.noise or recipe.missing or recipe.extra):
        return image
    ink = ink_in(image)
    changed = with_pieces(ink, recipe, random)
    changed = noisy(changed, recipe.noise, random) if recipe.noise else changed
    result = image.copy()
    paper = tuple(ImageStat.Stat(image, Image.fromarray(~ink)).median)
    pen = (
        ImageStat.Stat(image, Image.fromarray(ink)).median if ink.any() else [255 * (v < 128) for v in paper]
    )
    result.paste(paper, mask=Image.fromarray(ink & ~changed))
    result.paste(tuple(pen), mask=Image.fromarray(changed & ~ink))
    return result


def grey_of(ink: Bits) -> Image.Image:
    return Image.fromarray(~ink).convert("L")


def bits_of(grey: Image.Image) -> Bits:
    return np.asarray(grey) < 128


def placed_ink(ink: Bits, bend: Bend, matrix: Matrix, side: int) -> Bits:
    """On a square. Strokes that come out thinner than a pixel are kept one pixel wide."""
    cover = min(pen_of(ink) * math.hypot(matrix.a, matrix.c) / 3, 0.5)
    return np.asarray(placed(grey_of(ink), bend, matrix, (side, side), (255,))) < 255 * (1 - cover)


def png_of(image: Image.Image | Bits) -> bytes:
    png = io.BytesIO()
    picture = image if isinstance(image, Image.Image) else Image.fromarray(~image)
    # Without the original's profile, transparency and comments.
    picture.info = {}
    # Searching noise for repeats takes long and finds none.
    picture.save(png, "PNG", compress_type=zlib.Z_RLE)
    return png.getvalue()
