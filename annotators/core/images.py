"""The one decoder and the one orientation rule, for display, import and export alike."""

import io
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO, TYPE_CHECKING, Final

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from annotators.core.errors import InputError
from annotators.core.limits import DEFAULT_DPI, MAX_PAGES, MAX_PIXELS
from annotators.core.report import Progress

if TYPE_CHECKING:
    from annotators.core.svg import Drawing

IMAGE_SUFFIXES: Final = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp"}
    | {".pbm", ".pgm", ".ppm", ".pnm", ".jp2", ".avif"}
)
# Files that have no pixels until they are drawn.
VECTOR_SUFFIXES: Final = frozenset({".pdf", ".svg", ".vec"})
_START_BYTES: Final = 65_536
# Viewers allow some text before the mark. An image's header has one of the bytes that end the search.
_PDF_START: Final = re.compile(rb"[^\0\xff]{0,1024}?%PDF-")
# Pillow knows more, but some of its decoders start other programs.
_DECODERS: Final = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "PPM", "JPEG2000", "AVIF")
_ORIENTATION_TAG: Final = 0x0112
_SUBFILE_TYPE_TAG: Final = 254

# MAX_PIXELS takes the place of Pillow's guard, which refuses ordinary large scans.
Image.MAX_IMAGE_PIXELS = None
# A damaged tag is no reason to print to the terminal; what cannot be decoded raises.
warnings.filterwarnings("ignore", module=r"PIL\.")


@dataclass(frozen=True, slots=True)
class Page:
    # 0 in a file of one page; otherwise counted from 1.
    number: int
    # Of the upright image.
    width: int
    height: int
    orientation: int
    # Pillow's names, or PDF, SVG or VEC, found from the content.
    encoding: str
    mode: str
    # The size of a PDF's page, which can be drawn with any number of pixels.
    inches: tuple[float, float] | None = None
    # What whoever imports it should know.
    notes: tuple[str, ...] = ()

    def at(self, dpi: float) -> "Page":
        if self.inches is None or not all(self.inches):
            return self
        width, height = (max(round(side * dpi), 1) for side in self.inches)
        return replace(self, width=width, height=height)


def vector_kind(data: bytes) -> str:
    """PDF, SVG or VEC; empty for anything else. The start of the file is enough."""
    if data.startswith((b"\xff\xd8\xff", b"\x89PNG")):
        return ""
    # Here, so that showing a photograph needs no XML parser.
    from annotators.core.files.decoding import decode_start, root_tag

    start = decode_start(data[:_START_BYTES]).lstrip()
    if start[:4].upper() == "%VEC":
        return "VEC"
    if start.startswith("<") and root_tag(start) == "svg":
        return "SVG"
    return "PDF" if _PDF_START.match(data) else ""


def drawing_in(data: bytes) -> "Drawing | None":
    """Of an SVG or VEC file."""
    if (kind := vector_kind(data)) not in ("SVG", "VEC"):
        return None
    from annotators.core.svg import svg_drawing, vec_drawing

    return svg_drawing(data) if kind == "SVG" else vec_drawing(data)


def probe(file: bytes | IO[bytes]) -> list[Page]:
    """The pages of an image, from its headers alone. Those of a PDF have yet to pass `check_page`."""
    stream = io.BytesIO(file) if isinstance(file, bytes) else file
    kind = vector_kind(stream.read(_START_BYTES))
    stream.seek(0)
    if kind == "PDF":
        from annotators.core.pdf import page_inches

        sizes = page_inches(stream.read())
        return [
            Page(number if len(sizes) > 1 else 0, 0, 0, 1, kind, "RGB", inches).at(DEFAULT_DPI)
            for number, inches in enumerate(sizes, start=1)
        ]
    if kind and (drawing := drawing_in(stream.read())):
        return [Page(0, drawing.width, drawing.height, 1, kind, "RGB", notes=drawing.notes)]
    with _opened(file) as image:
        frames = _page_frames(image)
        pages = []
        for number, frame in enumerate(frames, start=1):
            image.seek(frame)
            _check_size(image)
            orientation = _orientation(image)
            width, height = image.size
            # Pillow reports a TIFF's size upright already.
            if orientation >= 5 and image.format != "TIFF":
                width, height = height, width
            encoding = "JPEG" if image.format == "MPO" else image.format or ""
            pages.append(
                Page(number if len(frames) > 1 else 0, width, height, orientation, encoding, image.mode)
            )
        return pages


def check_page(width: int, height: int) -> None:
    """For a page of a PDF, once its resolution is settled."""
    if not (width and height):
        raise InputError("This page of the PDF is damaged or missing.")
    if width * height > MAX_PIXELS:
        raise InputError(
            f"The page would have {width:,} × {height:,} pixels; the limit is {MAX_PIXELS // 10**6} "
            "megapixels. Choose a lower resolution (--dpi)."
        )


def decode(
    data: bytes,
    page: int = 0,
    *,
    size: tuple[int, int] | None = None,
    at_least: int | None = None,
    progress: Progress | None = None,
) -> Image.Image:
    """The upright pixels in their own mode. With `at_least`, they may come halved a few times, and sooner.

    Give an item's `size`: nothing else tells the resolution of a PDF's page.
    """
    if vector_kind(data) == "PDF":
        from annotators.core import pdf

        index = max(page, 1) - 1
        if not (size and all(size)):
            found = Page(page, 0, 0, 1, "PDF", "RGB", pdf.one_page_inches(data, index)).at(DEFAULT_DPI)
            size = found.width, found.height
        check_page(*size)
        return pdf.render(data, index, _reduced(size, at_least)[0])
    if drawing := drawing_in(data):
        from annotators.core.svg_rendering import render

        return render(drawing, *_reduced((drawing.width, drawing.height), at_least), progress=progress)
    with _opened(data) as image:
        image.seek(_page_frames(image)[max(page, 1) - 1])
        _check_size(image)
        if at_least:
            image.draft(None, (at_least, at_least))
        turn = image.format != "TIFF" and _orientation(image) != 1
        if image.format in ("JPEG", "MPO"):
            # In one piece, since after each the decoder waits for Python's lock.
            vars(image)["decodermaxblock"] = len(data)
        image.load()
        if turn:
            ImageOps.exif_transpose(image, in_place=True)
        return image


def displayable(image: Image.Image) -> Image.Image:
    """As 8-bit grey or RGB. Deep grey is stretched over its real range; transparency lies on white."""
    if image.mode.startswith("I") or image.mode == "F":
        values = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0)
        low, high = float(values.min()), float(values.max())
        if high == low:
            return Image.new("L", image.size, 255 if high > 0 else 0)
        return Image.fromarray(((values - low) * (255 / (high - low)) + 0.5).astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")
    if image.mode in ("L", "RGB"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def upright_png(data: bytes, page: int = 0, size: tuple[int, int] | None = None) -> bytes:
    image = decode(data, page, size=size)
    if image.mode not in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B"):
        image = displayable(image)
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3, icc_profile=None)
    return png.getvalue()


def page_name(file_name: str, page: int) -> str:
    return f"{file_name}#{page}" if page else file_name


def _reduced(size: tuple[int, int], at_least: int | None) -> tuple[tuple[int, int], float]:
    step = 2 ** max(math.floor(math.log2(min(size) / at_least)), 0) if at_least else 1
    return (math.ceil(size[0] / step), math.ceil(size[1] / step)), 1 / step


@contextmanager
def _opened(file: bytes | IO[bytes]) -> Iterator[Image.Image]:
    try:
        yield Image.open(io.BytesIO(file) if isinstance(file, bytes) else file, formats=_DECODERS)
    except UnidentifiedImageError as error:
        raise InputError("This is not an image that Truthmark can read.") from error
    except MemoryError as error:
        raise InputError("There is not enough memory for this image.") from error
    except InputError:
        raise
    except Exception as error:
        # Pillow's decoders raise many types on damaged data.
        raise InputError(f"The image is damaged ({error}).") from error


def _page_frames(image: Image.Image) -> list[int]:
    """Only a TIFF has pages. Its reduced copies are none, nor are the frames of an animation."""
    if image.format != "TIFF":
        return [0]
    frames: list[int] = []
    for frame in range(MAX_PAGES + 1):
        try:
            image.seek(frame)
        except EOFError:
            return frames or [0]
        if not image.getexif().get(_SUBFILE_TYPE_TAG, 0) & 1:
            frames.append(frame)
    raise InputError(f"The file has more than {MAX_PAGES:,} pages, which is the limit.")


def _orientation(image: Image.Image) -> int:
    # Asking a PNG for a tag that its header lacks would decode all its pixels.
    if image.format == "PNG" and "exif" not in image.info:
        return 1
    orientation = image.getexif().get(_ORIENTATION_TAG, 1)
    return int(orientation) if orientation in range(1, 9) else 1


def _check_size(image: Image.Image) -> None:
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise InputError(
            f"The image has {width:,} × {height:,} pixels; the limit is {MAX_PIXELS // 10**6} megapixels."
        )
