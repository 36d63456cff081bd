"""The image under the marks, at every zoom."""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QImage, QPainter

from annotators.core.geometry import Bounds
from annotators.core.pixels import Pixels

# Beyond this zoom, pixels are shown as squares, so that edges can be placed on them.
_SHARP_FROM_SCALE: Final = 3.0


class Picture:
    """An image with halved copies of itself. It is made off the window's thread."""

    def __init__(self, image: Image.Image, size: tuple[int, int]) -> None:
        """`image` may be `size` halved a few times: a first look, until the whole is decoded."""
        self.width, self.height = size
        self.pixels = Pixels(image, size)
        self.reduction = round(self.pixels.levels[0].step)
        self._levels = [qimage_of(level.array) for level in self.pixels.levels]

    @property
    def is_first_look(self) -> bool:
        return self.reduction > 1

    @property
    def size_in_bytes(self) -> int:
        return sum(level.sizeInBytes() for level in self._levels)

    def paint(self, painter: QPainter, area: Bounds, device_scale: float, tones: bytes | None = None) -> None:
        """Paints `area` with a painter set to source coordinates, from the smallest level that is sharp."""
        number = min(max(math.floor(-math.log2(device_scale * self.reduction)), 0), len(self._levels) - 1)
        level, step = self._levels[number], 2**number * self.reduction
        # The margin gives smoothing its neighbours, so that strips painted apart join without a seam.
        left, top = (max(math.floor(edge / step) - 2, 0) for edge in area[:2])
        right = min(math.ceil(area[2] / step) + 2, level.width())
        bottom = min(math.ceil(area[3] / step) + 2, level.height())
        if right <= left or bottom <= top:
            return
        part = toned(level.copy(QRect(left, top, right - left, bottom - top)), tones)
        # A halved level of odd size reaches a little past the image.
        width, height = (
            min(right * step, self.width) - left * step,
            min(bottom * step, self.height) - top * step,
        )
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, device_scale < _SHARP_FROM_SCALE)
        painter.drawImage(
            QRectF(left * step, top * step, width, height), part, QRectF(0, 0, width / step, height / step)
        )


def toned(image: QImage, tones: bytes | None) -> QImage:
    """Of a grey or RGB image, in the form that paints fastest."""
    if tones:
        values = bytes(image.constBits()).translate(tones)
        image = QImage(values, image.width(), image.height(), image.bytesPerLine(), image.format())
    return image.convertToFormat(QImage.Format.Format_RGB32)


def qimage_of(array: NDArray[np.uint8]) -> QImage:
    """Of grey or RGB pixels, which it shares. PySide keeps them alive as long as the QImage."""
    array = np.ascontiguousarray(array)
    height, width = array.shape[:2]
    channels = 1 if array.ndim == 2 else array.shape[2]
    layout = QImage.Format.Format_Grayscale8 if channels == 1 else QImage.Format.Format_RGB888
    return QImage(array.reshape(-1).data, width, height, width * channels, layout)


def tone_table(brightness: int, contrast: int) -> bytes | None:
    """Both run from -100 to 100. It changes only what is shown."""
    if not (brightness or contrast):
        return None
    values = (np.arange(256) + brightness * 1.28 - 127.5) * 2 ** (contrast / 40) + 127.5
    return bytes(np.clip(values.round(), 0, 255).astype(np.uint8).tobytes())
