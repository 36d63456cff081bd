"""Shapes that come from other tools. They can be moved, labelled and exported, but not reshaped."""

import math
from typing import Annotated, Final, Self

import numpy as np
from msgspec import Meta
from msgspec.structs import replace
from numpy.typing import NDArray

from annotators.core.document import Mark
from annotators.core.geometry import Bounds, Matrix, Point, corners, enclose
from annotators.core.limits import MAX_PIXELS
from annotators.domains.boxes.shapes import Shape

_CIRCLE_POINTS: Final = 48


class Circle(Shape, frozen=True, tag="circle"):
    cx: float
    cy: float
    radius: float

    @property
    def bounds(self) -> Bounds:
        return (self.cx - self.radius, self.cy - self.radius, self.cx + self.radius, self.cy + self.radius)

    @property
    def outlines(self) -> tuple[Mark, ...]:
        angles = (step * math.tau / _CIRCLE_POINTS for step in range(_CIRCLE_POINTS))
        rim = ((self.cx + self.radius * math.cos(a), self.cy + self.radius * math.sin(a)) for a in angles)
        return (Mark(tuple(rim)),)

    def _transformed(self, matrix: Matrix) -> Self:
        cx, cy = matrix.apply((self.cx, self.cy))
        return replace(self, cx=cx, cy=cy, radius=self.radius * matrix.scale)


class Line(Shape, frozen=True, tag="line"):
    points: Annotated[tuple[Point, ...], Meta(min_length=2)]

    @property
    def outlines(self) -> tuple[Mark, ...]:
        return (Mark(self.points, closed=False),)

    def _transformed(self, matrix: Matrix) -> Self:
        return replace(self, points=tuple(map(matrix.apply, self.points)))


class Dots(Shape, frozen=True, tag="points"):
    points: Annotated[tuple[Point, ...], Meta(min_length=1)]

    @property
    def outlines(self) -> tuple[Mark, ...]:
        return tuple(Mark((point,), closed=False) for point in self.points)

    def _transformed(self, matrix: Matrix) -> Self:
        return replace(self, points=tuple(map(matrix.apply, self.points)))


class Mask(Shape, frozen=True, tag="mask"):
    """Pixels, with the box that their file stated for them. The two often differ by a pixel."""

    x0: float
    y0: float
    x1: float
    y1: float
    # The grid of pixels, and its run lengths down the columns, background first.
    left: int
    top: int
    columns: int
    rows: int
    runs: tuple[int, ...]

    def __post_init__(self) -> None:
        area = self.columns * self.rows
        if min(self.columns, self.rows, *self.runs) < 0 or sum(self.runs) != area or area > MAX_PIXELS:
            raise ValueError("the runs of a mask must fill its grid, within the limit on pixels")

    @property
    def bounds(self) -> Bounds:
        return (self.x0, self.y0, self.x1, self.y1)

    @property
    def pixels(self) -> NDArray[np.bool_]:
        flat = np.repeat(np.arange(len(self.runs)) % 2 == 1, self.runs)
        return flat.reshape(self.columns, self.rows).T

    @property
    def outlines(self) -> tuple[Mark, ...]:
        """The outer contours of the pixels."""
        import shapely

        edges = np.diff(np.pad(self.pixels.T, ((0, 0), (1, 1))).astype(np.int8), axis=1)
        column, start = np.nonzero(edges == 1)
        if not len(column):
            return (Mark(corners(self.bounds)),)
        x, end = column + self.left, np.nonzero(edges == -1)[1]
        region = shapely.union_all(shapely.box(x, start + self.top, x + 1, end + self.top)).simplify(0)
        rings = (shapely.get_coordinates(part.exterior)[:-1].tolist() for part in shapely.get_parts(region))
        return tuple(Mark(tuple(map(tuple, ring))) for ring in rings)

    def with_pixels(self, pixels: NDArray[np.bool_], left: int, top: int) -> Self:
        rows, columns = pixels.shape
        return replace(self, left=left, top=top, columns=columns, rows=rows, runs=run_lengths(pixels))

    def _transformed(self, matrix: Matrix) -> Self:
        x0, y0, x1, y1 = enclose(map(matrix.apply, corners(self.bounds)))
        grid = corners((self.left, self.top, self.left + self.columns, self.top + self.rows))
        left, top, right, bottom = map(round, enclose(map(matrix.apply, grid)))
        moved = replace(self, x0=x0, y0=y0, x1=x1, y1=y1, left=left, top=top)
        if matrix.is_shift:
            return moved
        # Each new pixel takes the value of the old one under its centre.
        ys, xs = np.mgrid[top:bottom, left:right] + 0.5
        inverse = np.linalg.inv([[matrix.a, matrix.b], [matrix.c, matrix.d]])
        old_x, old_y = np.floor(np.tensordot(inverse, [xs - matrix.dx, ys - matrix.dy], 1)).astype(int)
        row = np.clip(old_y - self.top + 1, 0, self.rows + 1)
        column = np.clip(old_x - self.left + 1, 0, self.columns + 1)
        return moved.with_pixels(np.pad(self.pixels, 1)[row, column], left, top)


def run_lengths(pixels: NDArray[np.bool_]) -> tuple[int, ...]:
    """Down the columns, background first."""
    flat = np.concatenate([[False], pixels.T.ravel()])
    starts = np.flatnonzero(flat[1:] != flat[:-1])
    return tuple(np.diff([0, *starts, pixels.size]).tolist())
