"""An image's ink at a working size. The rest of the package measures in these pixels."""

import math
import threading
from dataclasses import dataclass, field
from typing import Final, NamedTuple, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from annotators.core.geometry import Bounds, Point
from annotators.core.pixels import Pixels

Mask: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.int32]
T = TypeVar("T", bound=np.generic)

_LONGEST_SIDE: Final = 1400
_ENLARGED_BELOW: Final = 700
_WIDEST_STROKE: Final = 21
# A sheet takes many times the memory of its image, and the window keeps hundreds of images.
_MOST_SHEETS: Final = 2


class Parts(NamedTuple):
    """A mask's connected parts. Label 0, the rest, has a box without size."""

    labels: NDArray[np.int16 | np.int32]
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
            for older in list(_sheets)[: 1 - _MOST_SHEETS]:
                del _sheets[older]
            _sheets[pixels] = _read(pixels)
        return _sheets[pixels]


def parts_of(mask: Mask, *, corners: bool = True) -> Parts:
    """Numbered in reading order. Joining the rows' runs is several times faster than `ndimage.label`."""
    height, width = mask.shape
    stride = width + 2
    framed = np.zeros((height, stride), bool)
    framed[:, 1:-1] = mask
    flat = framed.ravel()
    edges = np.flatnonzero(flat[1:] != flat[:-1])
    starts, stops = edges[::2], edges[1::2]
    # The runs in the row below that each one touches.
    first = np.searchsorted(stops, starts + stride - corners, "right")
    counts = np.searchsorted(starts, stops + stride + corners) - first
    ends = np.concatenate([[0], np.cumsum(counts)])
    below = np.arange(ends[-1]) + np.repeat(first - ends[:-1], counts)
    touching = csr_array((np.ones(len(below)), below, ends), shape=(len(starts), len(starts)))
    count, owners = connected_components(touching, directed=False)

    rows, lefts = np.divmod(starts, stride)
    boxes = np.zeros((count + 1, 4), np.int32)
    boxes[1:, :2] = (width, height)
    for side, values in enumerate((lefts, rows, stops - rows * stride, rows + 1)):
        (np.minimum if side < 2 else np.maximum).at(boxes[1:, side], owners, values.astype(np.int32))
    # A sheet keeps up to nine of these.
    shades = np.zeros(len(edges) + 1, np.int16 if count < 2**15 else np.int32)
    shades[1::2] = owners + 1
    lengths = np.diff(edges - 2 * np.repeat(rows, 2), prepend=0, append=mask.size)
    return Parts(np.repeat(shades, lengths).reshape(mask.shape), boxes)


def places_in(mask: Mask) -> NDArray[np.intp]:
    """Column and row of each pixel that is set. `np.argwhere` takes many times as long."""
    return np.column_stack(np.divmod(np.flatnonzero(mask), mask.shape[1])[::-1])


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
