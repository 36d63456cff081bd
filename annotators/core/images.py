"""The one decoder and the one orientation rule, for display, import and export alike."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Final

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from annotators.core.errors import InputError
from annotators.core.limits import MAX_PAGES, MAX_PIXELS

IMAGE_SUFFIXES: Final = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp"}
    | {".pbm", ".pgm", ".ppm", ".pnm", ".jp2", ".avif"}
)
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
    # Pillow's names, found from the content.
    encoding: str
    mode: str


def probe(file: bytes | IO[bytes]) -> list[Page]:
    """The pages of an image, from its headers alone."""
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


def decode(data: bytes, page: int = 0, *, at_least: int | None = None) -> Image.Image:
    """The upright pixels in their own mode. With `at_least`, a JPEG may come smaller, and sooner."""
    with _opened(data) as image:
        image.seek(_page_frames(image)[max(page, 1) - 1])
        _check_size(image)
        if at_least:
            image.draft(None, (at_least, at_least))
        turn = image.format != "TIFF" and _orientation(image) != 1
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


def upright_png(data: bytes, page: int = 0) -> bytes:
    image = decode(data, page)
    if image.mode not in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B"):
        image = displayable(image)
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3, icc_profile=None)
    return png.getvalue()


def page_name(file_name: str, page: int) -> str:
    return f"{file_name}#{page}" if page else file_name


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
