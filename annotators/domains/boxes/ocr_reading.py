"""What Tesseract is shown of a page or a shape, and what it reads there."""

import io
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

import numpy as np
from lxml import etree
from PIL import Image, ImageDraw, ImageOps

from annotators.core.errors import InputError
from annotators.core.geometry import Bounds, Matrix, Point, corners
from annotators.core.pixels import Pixels
from annotators.core.report import Progress
from annotators.domains.boxes.shapes import Box, Level, Polygon, RotatedBox
from annotators.domains.boxes.tesseract import Tesseract, run

_LIMIT_SECONDS: Final = 300
_LONGEST_PIXELS: Final = 10_000
_MARGIN_PIXELS: Final = 12
# A line is enlarged to the first height; a page is enlarged if its lines are below the second.
_GOOD_HEIGHT: Final = 40
_POOR_HEIGHT: Final = 20
_MOST_ENLARGED: Final = 4.0
_WHOLE_PAGE: Final = 3
# Page segmentation modes. The next is tried where one reads nothing.
_MODES: Final[dict[Level, tuple[int, ...]]] = {
    "block": (6,),
    "line": (7, 13),
    "word": (7, 8),
    "glyph": (10, 13),
    "": (6, 13),
}
_LEVEL_OF_CLASS: Final[dict[str, Level]] = {
    "ocr_carea": "block",
    **dict.fromkeys(("ocr_line", "ocr_header", "ocr_caption", "ocr_textfloat"), "line"),
    "ocrx_word": "word",
}


class Reading(NamedTuple):
    level: Level
    bounds: Bounds
    text: str
    confidence: float
    baseline: tuple[Point, ...]
    parts: "tuple[Reading, ...]"


@dataclass(frozen=True)
class Reader:
    tesseract: Tesseract
    codes: tuple[str, ...]
    progress: Progress = field(compare=False)

    @property
    def name(self) -> str:
        return f"Tesseract {self.tesseract.version} ({'+'.join(self.codes)})"

    def page(self, pixels: Pixels) -> tuple[Reading, ...]:
        """Its blocks."""
        level = next(one for one in pixels.levels if max(one.array.shape) <= _LONGEST_PIXELS)
        image = Image.fromarray(level.grey)
        (page,) = self._read([image], _WHOLE_PAGE, level.step)
        heights = [line.bounds[3] - line.bounds[1] for block in page.parts for line in block.parts]
        height = statistics.median(heights) / level.step if heights else _POOR_HEIGHT - 1
        factor = min(_GOOD_HEIGHT / max(height, 1), _MOST_ENLARGED, _LONGEST_PIXELS / 2 / max(image.size))
        if height < _POOR_HEIGHT and factor >= 1.5:
            (page,) = self._read([_enlarged(image, factor)], _WHOLE_PAGE, level.step / factor)
        return page.parts

    def crops(self, images: Sequence[Image.Image], level: Level) -> list[Reading | None]:
        """All in one run, because loading a language takes longer than reading a word."""
        found: list[Reading | None] = [None] * len(images)
        for mode in _MODES[level]:
            # Given blank paper, the last modes make up a text.
            unread = [
                at for at, image in enumerate(images) if not found[at] and np.ptp(np.asarray(image)) > 24
            ]
            readings = self._read([images[at] for at in unread], mode) if unread else []
            for at, reading in zip(unread, readings, strict=True):
                found[at] = reading if reading.text else None
        return found

    def _read(self, images: Sequence[Image.Image], mode: int, step: float = 1.0) -> list[Reading]:
        file = io.BytesIO()
        images[0].save(file, "TIFF", save_all=True, append_images=images[1:])
        options = ["-l", "+".join(self.codes), "--psm", str(mode), "-c", "tessedit_create_hocr=1"]
        command = [self.tesseract.path, "stdin", "stdout", *options]
        answer = run(command, file.getvalue(), self.progress, _LIMIT_SECONDS)
        try:
            root = etree.fromstring(answer, etree.XMLParser(resolve_entities=False))
            pages = [_reading(one, "", step) for one in root.iter("{*}div") if one.get("class") == "ocr_page"]
        except (etree.XMLSyntaxError, KeyError, ValueError) as error:
            raise InputError(f"Tesseract’s answer cannot be read: {error}") from error
        if len(pages) != len(images):
            raise InputError(f"Tesseract answered for {len(pages):,} of {len(images):,} images.")
        return pages


def crop_of(pixels: Pixels, shape: Box | RotatedBox | Polygon) -> Image.Image:
    """Straightened, dark on light, large enough, and with blank paper in place of its neighbours."""
    frame = shape.corners if isinstance(shape, RotatedBox) else corners(shape.bounds)
    width, height = math.dist(frame[0], frame[1]), math.dist(frame[0], frame[3])
    factor = min(
        max(_GOOD_HEIGHT / max(height, 1), 1), _MOST_ENLARGED, _LONGEST_PIXELS / max(width, height, 1)
    )
    patch = pixels.crop(shape.bounds, 1 / factor)
    if not patch.array.size or min(width, height) < 2:
        return Image.new("L", (1, 1), 255)
    grey = patch.grey
    image, paper = Image.fromarray(grey), int(np.median(grey))
    to_patch = Matrix(1 / patch.step, 0, 0, 1 / patch.step, -patch.left / patch.step, -patch.top / patch.step)
    if not isinstance(shape, Box):
        mask = Image.new("1", image.size)
        for outline in shape.outlines:
            ImageDraw.Draw(mask).polygon([to_patch.apply(point) for point in outline.points], fill=1)
        paper = int(np.median(grey[np.asarray(mask)])) if mask.getbbox() else paper
        image = Image.composite(image, Image.new("L", image.size, paper), mask)
    quad = [value for at in (0, 3, 2, 1) for value in to_patch.apply(frame[at])]
    size = (math.ceil(width * factor), math.ceil(height * factor))
    image = image.transform(size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC, fillcolor=paper)
    image = ImageOps.expand(image, _MARGIN_PIXELS, paper)
    darkest, lightest = np.percentile(np.asarray(image), (0.5, 99.5))
    return ImageOps.invert(image) if lightest - paper > 2 * (paper - darkest) else image


def _enlarged(image: Image.Image, factor: float) -> Image.Image:
    return image.resize((round(image.width * factor), round(image.height * factor)), Image.Resampling.BICUBIC)


def _within(node: etree._Element, step: float) -> Iterator[Reading]:
    for child in node:
        if level := _LEVEL_OF_CLASS.get(child.get("class", "")):
            reading = _reading(child, level, step)
            x0, y0, x1, y1 = reading.bounds
            # Rules and pictures come as words of blanks.
            if reading.text and x0 < x1 and y0 < y1:
                yield reading
        else:
            yield from _within(child, step)


def _reading(node: etree._Element, level: Level, step: float) -> Reading:
    facts = {words[0]: words[1:] for fact in node.get("title", "").split(";") if (words := fact.split())}
    x0, y0, x1, y1 = (float(round(float(edge) * step)) for edge in facts["bbox"])
    if level == "word":
        text = etree.tostring(node, method="text", encoding="unicode", with_tail=False).strip()
        return Reading(level, (x0, y0, x1, y1), text, float(facts["x_wconf"][0]) / 100, (), ())
    baseline: tuple[Point, ...] = ()
    if "baseline" in facts:
        slope, offset = map(float, facts["baseline"])
        baseline = tuple((x, float(round(y1 + offset * step + slope * (x - x0)))) for x in (x0, x1))
    parts = tuple(_within(node, step))
    text = (" " if level == "line" else "\n").join(part.text for part in parts)
    confidence = round(statistics.fmean(part.confidence for part in parts), 2) if parts else 0.0
    return Reading(level, (x0, y0, x1, y1), text, confidence, baseline, parts)
