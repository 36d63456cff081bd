"""The ink of a sample, and a picture of it."""

from typing import Final

from PIL import Image, ImageDraw

from annotators.core.files.placing import load_source
from annotators.core.ink import Ink
from annotators.core.inkml import read_ink
from annotators.core.samples import Sample

_SIDE: Final = 1024
_MARGIN: Final = 16
_PEN: Final = 3
# Pillow draws no smooth lines, so they are drawn larger and reduced.
_OVERSAMPLING: Final = 3


def ink_of(sample: Sample) -> Ink | None:
    """For a sample of a domain whose source is ink. None if the file is missing."""
    data = load_source(sample)
    return None if data is None else read_ink(data, sample.name)


def rendering(ink: Ink) -> Image.Image:
    """Black on white, 1,024 pixels on the longer side, whatever the ink's units."""
    x0, y0, x1, y1 = ink.bounds
    scale = (_SIDE - 2 * _MARGIN) / max(x1 - x0, y1 - y0, 1e-9)
    width, height = ((round(side * scale) + 2 * _MARGIN) * _OVERSAMPLING for side in (x1 - x0, y1 - y0))
    image = Image.new("L", (width, height), 255)
    draw, pen = ImageDraw.Draw(image), _PEN * _OVERSAMPLING
    for stroke in ink.strokes:
        points = [
            (((x - x0) * scale + _MARGIN) * _OVERSAMPLING, ((y - y0) * scale + _MARGIN) * _OVERSAMPLING)
            for x, y in stroke.points
        ]
        draw.line(points, fill=0, width=pen, joint="curve")
        for x, y in (points[0], points[-1]):
            draw.ellipse((x - pen / 2, y - pen / 2, x + pen / 2, y + pen / 2), fill=0)
    return image.reduce(_OVERSAMPLING)
