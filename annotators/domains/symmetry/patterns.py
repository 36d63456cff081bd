"""Generated figures whose symmetry is known, because it is what was drawn."""

import colorsys
import math
import random
from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from PIL import Image, ImageDraw

from annotators.core.geometry import Point, rounded
from annotators.core.pixels import Floats
from annotators.domains.symmetry.elements import CONTINUOUS, Axis, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import Frieze, Lattice, Quad, vertices_of
from annotators.domains.symmetry.projection import fitted, from_disc, mapped

Colour: TypeAlias = tuple[int, int, int]
# An outline in complex numbers, which turn by multiplying.
Outline: TypeAlias = np.ndarray[tuple[int, ...], np.dtype[np.complex128]]
Shape: TypeAlias = tuple[Outline, Colour]

_SQUARE: Final = np.array([0, 1, 1 + 1j, 1j])
_ANGLES: Final = np.linspace(0, math.tau, 96, endpoint=False)
_CIRCLE: Final = np.exp(1j * _ANGLES)
# From 0 to 1, pointed at both ends.
_PETAL: Final = (1 - np.cos(_ANGLES[::4])) / 2 + 0.5j * np.sin(_ANGLES[::4]) * np.abs(np.sin(_ANGLES[::4]))


class Figure(NamedTuple):
    truth: Symmetry
    shapes: list[Shape]


def butterfly(chance: random.Random, axis: Axis) -> Figure:
    dark, main, second, _, light = _palette(chance)
    half: list[Shape] = []
    for angle, reach in ((chance.uniform(0.75, 0.9), 0.52), (chance.uniform(2.05, 2.2), 0.66)):
        wing = np.exp(1j * angle) * reach
        fan = _PETAL.real + 0.62j * np.sin(_ANGLES[::4]) * _PETAL.real**0.7
        half += [(0.47 + wing * fan, dark), (0.47 + wing * (0.03 + 0.84 * fan), main)]
        for turn in (-0.34, 0, 0.34):
            vein = wing * np.exp(1j * turn)
            half.append((0.47 + vein * (0.1 + 0.55 * _PETAL.real + 0.1j * _PETAL.imag), second))
            half.append((0.47 + vein * (0.73 + 0.06 * _CIRCLE[::4]), dark))
            half.append((0.47 + vein * (0.73 + 0.035 * _CIRCLE[::4]), light))
        half += [(0.47 + wing * (0.62 + 0.315 * spot + 0.016 * _CIRCLE[::8]), light) for spot in _rim_spots()]
    half.append((0.27 + (-0.25 + 0.09j) * (_PETAL.real + 0.04j * _PETAL.imag), dark))
    half += [(0.02 + 0.09j + 0.012 * _CIRCLE[::8], dark), (0.27 + 0.04 * _CIRCLE[::4], dark)]
    half.append((0.26 + 0.6 * _PETAL.real + 0.09j * np.sin(_ANGLES[::4]) / 2, dark))
    return _mirrored(axis, half)


def leaf(chance: random.Random, axis: Axis) -> Figure:
    hue, width = chance.choice((0.04, 0.1, 0.24, 0.3)), chance.uniform(0.17, 0.22)
    vein = _colour(hue + 0.05, 0.35, 0.92)
    half: list[Shape] = []
    for at in np.linspace(0.84, 0.24, 7):
        along = np.exp(1j * (1.6 + 1.1 * (0.9 - at))) * width * (0.9 + 2 * at * (1.1 - at))
        blade = _colour(hue + chance.uniform(-0.03, 0.04), 0.8, chance.uniform(0.45, 0.8))
        half.append((at + along * (_PETAL.real + 0.36j * _PETAL.imag), blade))
        half.append((at + along * (0.9 * _PETAL.real + 0.03j * _PETAL.imag), vein))
    half.append((0.26 * _PETAL.real + 0.1j * _PETAL.imag, _colour(hue, 0.8, 0.6)))
    half.append((np.array([0.04, 1 + 0.009j, 1 - 0.009j]), vein))
    return _mirrored(axis, half)


def rosette(chance: random.Random, ellipse: Ellipse) -> Figure:
    dark, main, second, third, light = _palette(chance)
    shapes = [(_CIRCLE, dark), (0.96 * _CIRCLE, light), (0.92 * _CIRCLE, dark)]
    if ellipse.fold == CONTINUOUS:
        for radius, colour in zip(np.linspace(0.86, 0.1, 8), (main, light, second, third) * 2, strict=True):
            shapes.append((radius * _CIRCLE, colour))
    else:
        turns = np.exp(1j * (math.tau * np.arange(ellipse.fold) / ellipse.fold + chance.uniform(0, math.tau)))
        between, width = np.exp(1j * math.pi / ellipse.fold), min(3.4 / ellipse.fold, 0.75)
        petal = (_PETAL.real + 1j * width * _PETAL.imag) * np.exp(
            1j * chance.uniform(-1, 1) * width * _PETAL.real
        )
        parts = (
            (between * 0.8 * petal, second),
            (0.9 * petal, light),
            (0.04 + 0.8 * petal, main),
            (between * 0.52 * petal, dark),
            (between * 0.46 * petal, third),
            (0.64 * petal[12] + 0.1 * width * _CIRCLE[::4], light),
        )
        shapes += [(outline * turn, colour) for outline, colour in parts for turn in turns]
        shapes += [(0.13 * _CIRCLE, dark), (0.09 * _CIRCLE, light)]
    matrix = from_disc(ellipse)
    return Figure(ellipse, [(_projected(matrix, outline), colour) for outline, colour in shapes])


def wall(chance: random.Random, corners: Quad, rows: int, columns: int, warp: float = 0.0) -> Figure:
    """Tiles in perspective, bent by up to `warp` tiles. One row is a frieze."""
    matrix = fitted([(0, 0), (columns, 0), (columns, rows), (0, rows)], corners)
    first, second = chance.uniform(0, math.tau), chance.uniform(0, math.tau)

    def place(outline: Outline) -> Outline:
        x, y = outline.real, outline.imag
        bend = np.sin(0.7 * y + 0.3 * x + first) + 1j * np.sin(0.6 * x - 0.2 * y + second)
        return _projected(matrix, outline + warp * bend)

    origins = (np.arange(columns) + 1j * np.arange(rows)[:, None]).reshape(-1, 1)
    shapes = [(one, colour) for outline, colour in _motif(chance) for one in place(origins + outline)]
    grid = place(np.arange(columns + 1) + 1j * np.arange(rows + 1)[:, None])
    points = {(r, c): _point(grid[r, c]) for r in range(rows + 1) for c in range(columns + 1)}
    return Figure((Frieze if rows == 1 else Lattice)(vertices_of(points), id=""), shapes)


def painted(chance: random.Random, size: tuple[int, int], figures: Iterable[Figure]) -> Image.Image:
    """The figures on a mottled ground."""
    hue, noise = chance.random(), np.random.default_rng(chance.getrandbits(32))
    tones = np.array([_colour(hue, 0.3, 0.7), _colour(hue + 0.12, 0.12, 0.96)])
    mix = np.linspace(0.1, 0.7, 9)[:, None, None] + 0.3 * noise.random((9, 12, 1))
    clouds = Image.fromarray((tones[0] * mix + tones[1] * (1 - mix)).astype(np.uint8))
    ground = np.asarray(clouds.resize((size[0] // 3, size[1] // 3), Image.Resampling.BICUBIC))
    grain = noise.integers(0, 10, (*ground.shape[:2], 1), dtype=np.uint8)
    # Drawn larger and reduced, since Pillow does not smooth its edges.
    image = Image.fromarray(ground - grain).resize((2 * size[0], 2 * size[1]), Image.Resampling.NEAREST)
    pen = ImageDraw.Draw(image)
    for figure in figures:
        for outline, colour in figure.shapes:
            pen.polygon((2 * outline).view(np.float64).tolist(), fill=colour)
    return image.reduce(2)


def _motif(chance: random.Random) -> Iterator[Shape]:
    dark, main, second, third, light = _palette(chance)
    middle, quarters = 0.5 + 0.5j, (1, 1j, -1, -1j)
    yield _SQUARE, dark
    yield middle + 0.95 * (_SQUARE - middle), chance.choice((light, light, third))
    style, width = chance.randrange(3), chance.uniform(0.35, 0.6)
    petal = _PETAL.real + 1j * width * _PETAL.imag
    if style == 0:
        yield from ((middle + (0.45 + 0.45j) * turn * petal, main) for turn in quarters)
        yield from ((middle + turn * (0.16 + 0.3 * petal), second) for turn in quarters)
    elif style == 1:
        yield from (
            (middle + turn * np.array([0.47 + 0.47j, 0.47 + 0.2j, 0.2 + 0.47j]), second) for turn in quarters
        )
        yield from (
            (middle + 0.44 * np.array(quarters) * turn, main) for turn in (1, np.exp(0.25j * math.pi))
        )
        yield middle + 0.22 * _CIRCLE[::4], light
    else:
        lean = np.exp(1j * chance.uniform(-0.5, 0.5))
        for turn, colour in ((-1.1, second), (1.1, second), (-0.55, main), (0.55, main), (0, dark)):
            yield 0.5 + 0.8j - 1j * lean * np.exp(1j * turn) * (0.68 - 0.24 * abs(turn)) * petal, colour
        middle = 0.5 + 0.8j
    yield middle + 0.09 * _CIRCLE[::6], dark


def _rim_spots() -> Outline:
    spots: Outline = np.exp(1j * np.linspace(-0.8, 0.8, 5))
    return spots


def _mirrored(axis: Axis, half: Iterable[Shape]) -> Figure:
    start, along = complex(*axis.start), complex(*axis.end) - complex(*axis.start)
    return Figure(
        axis, [(start + along * side, colour) for one, colour in half for side in (one, one.conj())]
    )


def _projected(matrix: Floats, outline: Outline) -> Outline:
    points = mapped(matrix, np.stack([outline.real, outline.imag], axis=-1))
    projected: Outline = points[..., 0] + 1j * points[..., 1]
    return projected


def _point(number: complex) -> Point:
    return rounded((number.real, number.imag))


def _palette(chance: random.Random) -> tuple[Colour, ...]:
    """A dark colour, three strong ones and a light one."""
    hue = chance.choice((0.02, 0.07, 0.48, 0.55, 0.6, 0.93))
    tones = ((0.6, 0.55, 0.24), (0, 0.8, 0.85), (0.5, 0.75, 0.68), (0.08, 0.5, 0.97), (0.1, 0.08, 0.99))
    return tuple(_colour(hue + shift, saturation, value) for shift, saturation, value in tones)


def _colour(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(hue % 1, saturation, value))
    return red, green, blue
