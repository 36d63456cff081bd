"""A page and one symbol on it, at the two sizes at which copies are sought and then checked."""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple, TypeAlias, TypeVar

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from annotators.core.errors import InputError
from annotators.core.geometry import Point, enclose
from annotators.core.pixels import Floats, Pixels
from annotators.core.report import Progress

Plane: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.bool_]
Number = TypeVar("Number", np.uint8, np.float32)

# The symbol's size in each view.
_COARSE_PIXELS: Final = 26
_FINE_PIXELS: Final = 64
_SMALLEST_PIXELS: Final = 8
_LEAST_CONTRAST: Final = 24
# Ink that is this many of the symbol's strokes wide is a wall.
_WALL_STROKES: Final = 2.6
_BLANK: Final = "The box holds nothing to look for. Draw it round one symbol."


class View(NamedTuple):
    # Blurred, from 0 for paper to 1, without walls.
    ink: Plane
    # Source pixels for each of its own.
    step: float

    def at(self, points: Floats) -> Plane:
        """For source coordinates in the last axis."""
        return sampled(self.ink, points / self.step)


class Symbol(NamedTuple):
    centre: Floats
    # The hull of its ink, from the centre.
    hull: Floats
    # Between its ink and its box.
    margin: float
    coarse: View
    fine: View
    # Where the fine view had walls, which may hide a part of a symbol.
    walls: View

    @property
    def radius(self) -> float:
        return float(np.hypot(*self.hull.T).max())

    def covers(self, offsets: Floats, step: float) -> Mask:
        """With a rim of paper, which tells a stroke from a blot."""
        area = shapely.Polygon(self.hull).buffer(1.5 * step, quad_segs=2)
        return np.asarray(shapely.contains_xy(area, offsets[..., 0], offsets[..., 1]))

    def grid(self, step: float, size: float = 1.0) -> Floats:
        """A square of offsets that holds it at any angle, `size` times as large."""
        reach = math.ceil(self.radius * size / step) + 2
        line = np.arange(-reach, reach + 1, dtype=np.float64) * step
        return np.stack(np.meshgrid(line, line), axis=-1)


def sampled(plane: Plane, points: Floats) -> Plane:
    rows_and_columns = np.stack([points[..., 1], points[..., 0]]) - 0.5
    return np.asarray(ndimage.map_coordinates(plane, rows_and_columns, order=1), np.float32)


def symbol_in(pixels: Pixels, outline: Sequence[Point], progress: Progress) -> Symbol:
    x0, y0, x1, y1 = enclose(outline)
    area = shapely.make_valid(shapely.Polygon(outline))
    size = max(math.sqrt(area.area), max(x1 - x0, y1 - y0) / 2)
    least = pixels.levels[0].step
    if size < _SMALLEST_PIXELS * least:
        raise InputError(f"The symbol is too small to look for: under {_SMALLEST_PIXELS * least:g} pixels.")
    close = pixels.crop((x0 - size / 4, y0 - size / 4, x1 + size / 4, y1 + size / 4), size / 200)
    if not close.array.size:
        raise InputError(_BLANK)
    grey = close.grey
    rows, columns = np.indices(grey.shape)
    places = np.stack([columns + 0.5, rows + 0.5], axis=-1) * close.step + (close.left, close.top)
    inside = np.asarray(shapely.contains_xy(area, places[..., 0], places[..., 1]))
    if not inside.any() or np.ptp(grey[inside]) < _LEAST_CONTRAST:
        raise InputError(_BLANK)

    # Most of a page is paper, be it white or black.
    light = bool(np.median(pixels.levels[-1].grey) >= (int(grey.min()) + int(grey.max())) / 2)
    darkness = 255 - grey if light else grey
    paper, full = np.percentile(darkness, 25), np.percentile(darkness[inside], 99.5)
    dark = darkness > (paper + full) / 2
    if full - paper < _LEAST_CONTRAST / 2:
        raise InputError(_BLANK)
    wall_width = _wall_width(dark, inside)
    thin = dark & ~_opened(dark, wall_width) if wall_width else dark
    own = places[_own_ink(thin, inside)]
    if len(own) < 3:
        raise InputError(_BLANK)
    hull = shapely.get_coordinates(shapely.LineString(own).convex_hull.buffer(close.step / 2, quad_segs=1))
    centre = (hull.min(axis=0) + hull.max(axis=0)) / 2
    gaps = shapely.distance(area.boundary, shapely.Polygon(hull))

    progress.check()
    step = max(size / _FINE_PIXELS, least)
    level = pixels.level(step)
    page = _reduced(level.grey, step / level.step)
    page = 255 - page if light else page
    progress.check()
    # Without walls to take out, a wide opening still takes out the paper's shading.
    width = max(round(wall_width * close.step / step), 3) if wall_width else round(1.5 * size / step)
    ground = ndimage.grey_opening(page, size=(width, width))
    progress.check()
    ink = (page - ground).astype(np.float32) / np.float32(full - paper)
    walls = ndimage.maximum_filter(ground > (paper + full) / 2, 3) if wall_width else np.zeros((1, 1))
    progress.check()
    coarse_step = max(size / _COARSE_PIXELS, step)
    return Symbol(
        centre,
        hull - centre,
        min(float(gaps), size / 10),
        View(ndimage.gaussian_filter(_reduced(ink, coarse_step / step), 0.8, truncate=3), coarse_step),
        View(ndimage.gaussian_filter(ink, 0.9, truncate=3), step),
        View(walls.astype(np.float32), step),
    )


def _reduced(array: NDArray[Number], factor: float) -> NDArray[Number]:
    """By exactly this factor, so the last fraction of a pixel is dropped."""
    height, width = (max(int(side / factor), 1) for side in array.shape)
    box = (0, 0, min(width * factor, array.shape[1]), min(height * factor, array.shape[0]))
    return np.asarray(Image.fromarray(array).resize((width, height), Image.Resampling.BILINEAR, box))


def _opened(dark: Mask, width: int) -> Mask:
    return np.asarray(ndimage.maximum_filter(ndimage.minimum_filter(dark, width), width + 2), bool)


def _wall_width(dark: Mask, inside: Mask) -> int:
    """0 for a symbol with solid parts of its own, which would go with the walls."""
    depth = np.asarray(ndimage.distance_transform_edt(dark))
    ridges = depth[dark & inside & (depth >= ndimage.maximum_filter(depth, 3))]
    if not ridges.size:
        raise InputError(_BLANK)
    width = round(_WALL_STROKES * max(2 * float(np.percentile(ridges, 40)) - 0.5, 1)) | 1
    parts, _ = ndimage.label(_opened(dark, width))
    within = np.bincount(parts[inside], minlength=parts.max() + 1)[1:]
    solid = within[within > 0.9 * np.bincount(parts.ravel())[1:]].sum()
    return 0 if solid > 0.25 * (dark & inside).sum() or width > min(dark.shape) / 3 else width


def _own_ink(ink: Mask, inside: Mask) -> Mask:
    """Without specks, and without the corners of neighbours that reach into the box."""
    parts, count = ndimage.label(ink, np.ones((3, 3)))
    within, whole = np.bincount(parts[inside], minlength=count + 1), np.bincount(parts.ravel())
    within[0] = 0
    own = ((within > 0.7 * whole) & (within > 0.01 * within.sum())) | (within > 0.25 * within.sum())
    return np.asarray(own[parts] & inside if own.any() else ink & inside)
