"""An image's ink at a working size. The rest of the package measures in these pixels."""

import math
import threading
from dataclasses import dataclass, field
from typing import Final, NamedTuple, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from annotators.core.geometry import Bounds, Point
from annotators.core.pixels import Pixels

Mask: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.int32]
T = TypeVar("T", bound=np.generic)

_LONGEST_SIDE: Final = 1400
_ENLARGED_BELOW: Final = 700
_WIDEST_STROKE: Final = 21


class Parts(NamedTuple):
    """A mask's connected parts. Label 0, the rest, has a box without size."""

    labels: Ints
    boxes: Ints


@dataclass(frozen=True, eq=False)
class Sheet:
    size: tuple[int, int]
    # Source pixels to one of the sheet's.
    step: float
    ink: Mask
    parts: Parts
    # By label: small enough to be a letter, a dash or a speck.
    small: Mask
    # The ink that is not small.
    walls: Mask
    # Areas of another colour than the paper. Photographs have none.
    fills: Parts
    stroke: float
    letter: float
    _rooms: dict[tuple[int, bool], Parts] = field(default_factory=dict)

    @property
    def unit(self) -> float:
        """What gaps and arrowheads grow with: about a pixel."""
        return max(max(self.ink.shape) / 1300, 0.6)

    def rooms(self, gap: int, *, all_ink: bool = False) -> Parts:
        """The paper between the walls, once these are `gap` thicker on each side."""
        if (gap, all_ink) not in self._rooms:
            # Two threads at worst work out the same thing.
            self._rooms[gap, all_ink] = parts_of(
                ~grown(self.ink if all_ink else self.walls, gap), corners=False
            )
        return self._rooms[gap, all_ink]

    def at(self, point: Point) -> Point:
        return (point[0] / self.step, point[1] / self.step)

    def box(self, bounds: Bounds) -> Bounds:
        return (*self.at(bounds[:2]), *self.at(bounds[2:]))

    def source_point(self, point: Point) -> Point:
        x, y = (
            float(min(max(round(at * self.step), 0), most)) for at, most in zip(point, self.size, strict=True)
        )
        return (x, y)

    def source_bounds(self, box: Bounds) -> Bounds:
        return (*self.source_point(box[:2]), *self.source_point(box[2:]))


_sheets: Final[WeakKeyDictionary[Pixels, Sheet]] = WeakKeyDictionary()
_lock: Final = threading.Lock()


def prepare(pixels: Pixels) -> None:
    sheet_of(pixels).rooms(0)


def sheet_of(pixels: Pixels) -> Sheet:
    if (sheet := _sheets.get(pixels)) is not None:
        return sheet
    with _lock:
        if pixels not in _sheets:
            _sheets[pixels] = _read(pixels)
        return _sheets[pixels]


def parts_of(mask: Mask, *, corners: bool = True) -> Parts:
    labels, _ = ndimage.label(mask, np.ones((3, 3)) if corners else None)
    boxes = [(xs.start, ys.start, xs.stop, ys.stop) for ys, xs in ndimage.find_objects(labels)]
    return Parts(np.asarray(labels, np.int32), np.array([(0, 0, 0, 0), *boxes], np.int32))


def grown(mask: Mask, by: int) -> Mask:
    return _spread(mask, by, np.maximum)


def window(box: Bounds, margin: float = 0) -> tuple[slice, slice]:
    x0, y0 = (max(math.floor(edge - margin), 0) for edge in box[:2])
    x1, y1 = (max(math.ceil(edge + margin), 0) for edge in box[2:])
    return (slice(y0, y1), slice(x0, x1))


def _spread(array: NDArray[T], by: int, pick: np.ufunc) -> NDArray[T]:
    """A square maximum or minimum filter by doubling shifts, which is many times faster than scipy's."""
    for _ in range(2):
        done = 0
        while done < by:
            shift, before = min(done + 1, by - done), array
            array = before.copy(order="K")
            pick(array[shift:], before[:-shift], out=array[shift:])
            pick(array[:-shift], before[shift:], out=array[:-shift])
            done += shift
        array = array.T
    return array


def _read(pixels: Pixels) -> Sheet:
    longest = max(pixels.width, pixels.height)
    step = 0.5 if longest < _ENLARGED_BELOW else max(longest / _LONGEST_SIDE, 1.0)
    size = (max(round(pixels.width / step), 1), max(round(pixels.height / step), 1))
    image = Image.fromarray(pixels.level(step * 1.1).grey)
    grey = np.asarray(image.resize(size, Image.Resampling.BILINEAR))
    if np.median(grey[::4, ::4]) < 80:
        grey = 255 - grey
    paper = float(np.median(grey[::4, ::4]))
    printed = bool(np.mean(np.abs(grey[::4, ::4] - paper) <= 3) > 0.45)

    ink = _ink(grey, printed)
    parts = parts_of(ink)
    sizes = parts.boxes[:, 2:] - parts.boxes[:, :2]
    heights = sizes[(sizes[:, 1] >= 6) & (sizes.max(axis=1) < max(size) / 16), 1]
    letter = float(np.median(heights)) if len(heights) >= 3 else max(size) / 70
    small = (sizes[:, 1] <= max(2.8 * letter, max(size) / 30)) & (
        sizes[:, 0] <= max(4 * letter, max(size) / 30)
    )
    small[0] = False
    walls = ink.copy()
    walls[ink] = ~small[parts.labels[ink]]
    borders = np.count_nonzero(walls[1:] != walls[:-1]) + np.count_nonzero(walls[:, 1:] != walls[:, :-1])
    stroke = min(max(2.2 * int(np.count_nonzero(walls)) / max(int(borders), 1), 1.0), 10.0)

    tinted = (grey < paper - 12) if printed else np.zeros_like(ink)
    rim = max(round(stroke), 3) + 1
    fills = parts_of(grown(~grown(~tinted, rim), rim))
    return Sheet((pixels.width, pixels.height), step, ink, parts, small, walls, fills, stroke, letter)


def _ink(grey: NDArray[np.uint8], printed: bool) -> Mask:
    """What is darker than both its sides, so that shade and fills are no ink."""
    reach = _WIDEST_STROKE // 2
    paper = _spread(_spread(grey, reach, np.maximum), reach, np.minimum)
    depth = paper - grey
    if printed:
        # Half of the darkest nearby keeps blurred letters apart, and faint lines whole.
        return (depth > 36) & (depth > _spread(depth, 2, np.maximum) // 5 * 2)
    share = (depth * np.float32(255) / np.maximum(paper, 40)).astype(np.uint8)
    # The pen is told from squared paper by how dark the darkest strokes are.
    pen = float(np.percentile(share[::2, ::2], 99.5))
    return share > max(pen * 0.42, 16)
