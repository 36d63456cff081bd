"""Drawings of lines, arcs and circles: their control points, their traces and their pixels."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Final, TypeAlias

import numpy as np
from numpy.random import Generator

from annotators.core.geometry import Matrix
from annotators.core.pixels import Floats
from annotators.core.vec import VecArc, VecCircle, VecDrawing, VecLine
from annotators.degrade.kanungo import Bits

Primitive: TypeAlias = VecLine | VecArc | VecCircle
Figure: TypeAlias = tuple[Primitive, ...]

# An arc whose middle lies closer to its chord than this share of it is a line.
_STRAIGHT: Final = 0.005
_THINNEST: Final = 1.0


def figure_of(drawing: VecDrawing) -> Figure:
    arcs = (VecCircle(a.x, a.y, a.radius, a.width, a.dashed) if a.sweep == 360 else a for a in drawing.arcs)
    return (*drawing.lines, *arcs, *drawing.circles)


def drawing_of(figure: Figure, width: int, height: int) -> VecDrawing:
    """To a hundredth, and in an order that does not tell which primitive of the model is which."""

    def tidy(part: Primitive) -> Primitive:
        numbers = (name for name in part.__slots__ if name != "dashed")
        return replace(part, **{name: round(getattr(part, name), 2) + 0.0 for name in numbers})

    parts = sorted(map(tidy, figure), key=lambda part: min(controls(part)))
    return VecDrawing(
        (width, height),
        lines=tuple(part for part in parts if isinstance(part, VecLine)),
        arcs=tuple(part for part in parts if isinstance(part, VecArc)),
        circles=tuple(part for part in parts if isinstance(part, VecCircle)),
    )


def controls(part: Primitive) -> list[tuple[float, float]]:
    """A line's ends; an arc's start, middle and end; the ends of a circle's level diameter."""
    if isinstance(part, VecLine):
        return [(part.x1, part.y1), (part.x2, part.y2)]
    if isinstance(part, VecArc):
        return [part.point(part.start + part.sweep * share) for share in (0, 0.5, 1)]
    return [(part.x - part.radius, part.y), (part.x + part.radius, part.y)]


def points_of(figure: Figure) -> Floats:
    return np.array([point for part in figure for point in controls(part)], dtype=float)


def through(figure: Figure, points: Floats) -> Figure:
    """The same primitives through other control points."""
    given = iter([complex(x, y) for x, y in points.tolist()])
    return tuple(
        _through(part, [next(given) for _ in range(2 + isinstance(part, VecArc))]) for part in figure
    )


def _through(part: Primitive, points: Sequence[complex]) -> Primitive:
    a, b = points[0], points[-1]
    if isinstance(part, VecCircle):
        return replace(part, x=(a + b).real / 2, y=(a + b).imag / 2, radius=abs(b - a) / 2)
    if isinstance(part, VecArc) and a != b and abs((middle := (points[1] - a) / (b - a)).imag) > _STRAIGHT:
        centre = a + (b - a) * (middle - abs(middle) ** 2) / (2j * middle.imag)
        # VEC draws clockwise only.
        ends = (a, b) if middle.imag < 0 else (b, a)
        start, end = (math.degrees(math.atan2((p - centre).imag, (p - centre).real)) % 360 for p in ends)
        return VecArc(centre.real, centre.imag, abs(a - centre), start, end, part.width, part.dashed)
    return VecLine(a.real, a.imag, b.real, b.imag, part.width, part.dashed)


def moved(figure: Figure, matrix: Matrix) -> Figure:
    """By a turn, a uniform scaling and a shift."""
    scale, angle = math.hypot(matrix.a, matrix.c), math.degrees(math.atan2(matrix.c, matrix.a))

    def one(part: Primitive) -> Primitive:
        width = part.width * scale
        if isinstance(part, VecLine):
            ends = (*matrix.apply((part.x1, part.y1)), *matrix.apply((part.x2, part.y2)))
            return VecLine(*ends, width, part.dashed)
        x, y = matrix.apply((part.x, part.y))
        if isinstance(part, VecCircle):
            return VecCircle(x, y, part.radius * scale, width, part.dashed)
        start, end = (part.start + angle) % 360, (part.end + angle) % 360
        return VecArc(x, y, part.radius * scale, start, end, width, part.dashed)

    return tuple(map(one, figure))


def length_of(part: Primitive) -> float:
    if isinstance(part, VecLine):
        return math.hypot(part.x2 - part.x1, part.y2 - part.y1)
    return part.radius * math.radians(part.sweep if isinstance(part, VecArc) else 360)


def trace(part: Primitive, step: float) -> Floats:
    """Points along it, at most `step` apart, as two rows: x and y."""
    count = math.ceil(length_of(part) / step) + 1
    along = np.arange(count) / max(count - 1, 1)
    if isinstance(part, VecLine):
        return np.array([part.x1 + (part.x2 - part.x1) * along, part.y1 + (part.y2 - part.y1) * along])
    start, sweep = (part.start, part.sweep) if isinstance(part, VecArc) else (0, 360)
    angles = np.radians(start + sweep * along)
    return np.array([part.x + part.radius * np.cos(angles), part.y + part.radius * np.sin(angles)])


def outline_of(figure: Figure) -> Floats:
    """Enough of its points to tell how far it reaches."""
    steps = ((part, length_of(part) / (1 if isinstance(part, VecLine) else 64) or 1.0) for part in figure)
    return np.concatenate([trace(*step) for step in steps], axis=1)


def drawn(figure: Iterable[Primitive], width: int, height: int) -> Bits:
    """A pixel is ink if its centre lies under the round pen, which is at least one pixel wide."""
    pens: dict[float, list[Floats]] = {}
    for part in figure:
        pen = max(part.width, _THINNEST)
        points = trace(part, min(pen / 4, 1.0))
        if part.dashed:
            points = points[:, np.linspace(0, length_of(part), points.shape[1]) % (6 * pen) <= 3 * pen]
        pens.setdefault(pen, []).append(points)
    ink = np.zeros(height * width, np.bool_)
    for pen, traces in pens.items():
        x, y = np.concatenate(traces, axis=1) - 0.5
        # Each stop of the pen covers one run of pixels in each row.
        rows = np.ceil(y - pen / 2) + np.arange(math.floor(pen) + 1)[:, None]
        squares = pen * pen / 4 - (rows - y) ** 2
        half = np.sqrt(np.maximum(squares, 0))
        first, after = np.ceil(x - half).clip(0, width), np.ceil(x + half).clip(0, width)
        kept = (first < after) & (rows >= 0) & (rows < height)
        starts, lengths = (rows * width + first)[kept].astype(np.intp), (after - first)[kept].astype(np.intp)
        for offset in range(int(lengths.max(initial=0))):
            ink[starts[lengths > offset] + offset] = True
    return ink.reshape(height, width)


def stray(random: Generator, x: float, y: float, length: float, pen: float) -> Primitive:
    """A line or an arc of about this length that passes (x, y)."""
    angle, length = random.uniform(0, 360), length * random.uniform(0.5, 1.5)
    dx, dy = math.cos(math.radians(angle)) * length / 2, math.sin(math.radians(angle)) * length / 2
    if random.random() < 0.7:
        return VecLine(x - dx, y - dy, x + dx, y + dy, pen)
    return VecArc(x - dx, y - dy, length / 2, (angle - 57) % 360, (angle + 57) % 360, pen)


def count_of(share: float, total: float, random: Generator) -> int:
    """Rounded at random, so that small figures get the right share on average."""
    return math.floor(share * total + random.random())
