"""An image as tools look at it: its pixels at several sizes, read by source coordinates."""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from annotators.core.geometry import Bounds

Floats: TypeAlias = NDArray[np.float64]

_SMALLEST_LEVEL: Final = 256
_STRIP_PIXELS: Final = 250_000


class Patch(NamedTuple):
    """Its pixel (row, column) covers the source from (left + column * step, top + row * step)."""

    # Rows, columns and, unless it is grey, three channels.
    array: NDArray[np.uint8]
    step: float
    left: float = 0.0
    top: float = 0.0

    @property
    def grey(self) -> NDArray[np.uint8]:
        return self.array if self.array.ndim == 2 else np.asarray(Image.fromarray(self.array).convert("L"))


class Pixels:
    """The image and halved copies of it. It never changes, so any thread may read it."""

    def __init__(self, image: Image.Image, size: tuple[int, int] | None = None) -> None:
        """Of an 8-bit grey or RGB image, which may be `size` halved a few times."""
        self.width, self.height = size or image.size
        step = 2 ** max(round(math.log2(self.width / image.width)), 0)
        levels = [Patch(_as_array(image), step)]
        while max(image.size) > _SMALLEST_LEVEL:
            image = image.reduce(2)
            levels.append(Patch(_as_array(image), levels[-1].step * 2))
        self.levels: Sequence[Patch] = levels

    def level(self, step: float) -> Patch:
        """The smallest copy whose pixels are no larger than `step` source pixels, or else the largest."""
        return next((level for level in reversed(self.levels) if level.step <= step), self.levels[0])

    def crop(self, area: Bounds, step: float = 1.0) -> Patch:
        """The part of `area` that lies in the image, from `level(step)`. Nothing is copied."""
        array, step, _, _ = self.level(step)
        left, top = (max(math.floor(edge / step), 0) for edge in area[:2])
        right, bottom = (max(math.ceil(edge / step), 0) for edge in area[2:])
        return Patch(array[top:bottom, left:right], step, left * step, top * step)

    def sample(self, xs: Floats, ys: Floats, step: float = 1.0) -> Floats:
        """Interpolated from `level(step)`, with a last axis of 1 or 3 channels. NaN outside the image."""
        array, step, _, _ = self.level(step)
        array = array.reshape(*array.shape[:2], -1)
        inside = (xs >= 0) & (xs <= self.width) & (ys >= 0) & (ys <= self.height)
        x = np.clip(np.where(inside, xs, 0) / step - 0.5, 0, array.shape[1] - 1)
        y = np.clip(np.where(inside, ys, 0) / step - 0.5, 0, array.shape[0] - 1)
        x0, y0 = x.astype(np.intp), y.astype(np.intp)
        x1, y1 = np.minimum(x0 + 1, array.shape[1] - 1), np.minimum(y0 + 1, array.shape[0] - 1)
        across, down = (x - x0)[..., None], (y - y0)[..., None]
        upper = array[y0, x0] * (1 - across) + array[y0, x1] * across
        lower = array[y1, x0] * (1 - across) + array[y1, x1] * across
        return np.where(inside[..., None], upper * (1 - down) + lower * down, np.nan)


def _as_array(image: Image.Image) -> NDArray[np.uint8]:
    """In strips, since Pillow would hold two more copies of the whole meanwhile."""
    width, height = image.size
    array = np.empty((height, width) if image.mode == "L" else (height, width, 3), np.uint8)
    rows = max(_STRIP_PIXELS // width, 1)
    for top in range(0, height, rows):
        array[top : top + rows] = np.asarray(image.crop((0, top, width, min(top + rows, height))))
    array.flags.writeable = False
    return array
