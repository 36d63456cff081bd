"""Masks as COCO's run lengths and as labelme's small pictures."""

import base64
import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from annotators.core.errors import InputError
from annotators.core.files.decoding import whole_number
from annotators.core.geometry import Bounds
from annotators.core.images import decode
from annotators.core.limits import MAX_PIXELS
from annotators.domains.boxes.formats.fields import a_list
from annotators.domains.boxes.kept import Mask, run_lengths


def mask_from_runs(encoded: dict[str, Any], bounds: Bounds | None, **shared: Any) -> Mask:
    size, counts = a_list(encoded.get("size"), "The mask's size"), encoded.get("counts")
    if len(size) != 2:
        raise InputError("The mask's size must be [height, width].")
    height, width = (whole_number(side, "The mask's size") for side in size)
    if min(height, width) < 1 or height * width > MAX_PIXELS:
        raise InputError(f"The mask has {width:,} × {height:,} pixels; the limit is {MAX_PIXELS:,} in all.")
    if isinstance(counts, str):
        runs = _unpacked(counts)
    else:
        runs = [whole_number(run, "A run of the mask") for run in a_list(counts, "The mask's counts")]
    if sum(runs) != height * width or min(runs) < 0:
        raise InputError(f"The mask's runs do not fill its {width} × {height} pixels.")
    # Only the columns that the object touches are unfolded, since a photo may have hundreds of masks.
    ends = np.cumsum(runs)
    filled = np.flatnonzero((np.arange(len(runs)) % 2 == 1) & (np.array(runs) > 0))
    if not len(filled):
        return Mask(*(bounds or (0.0, 0.0, 0.0, 0.0)), 0, 0, 0, 0, (0,), **shared)
    left, right = int(ends[filled[0] - 1]) // height, (int(ends[filled[-1]]) - 1) // height + 1
    lengths = np.diff(np.clip(ends, left * height, right * height), prepend=left * height)
    strip = np.repeat(np.arange(len(runs)) % 2 == 1, lengths).reshape(right - left, height).T
    top, last = np.flatnonzero(strip.any(axis=1))[[0, -1]].tolist()
    x0, y0, x1, y1 = bounds or map(float, (left, top, right, last + 1))
    return Mask(
        x0, y0, x1, y1, left, top, right - left, last + 1 - top, run_lengths(strip[top : last + 1]), **shared
    )


def image_runs(mask: Mask, width: int, height: int) -> list[int]:
    """The run lengths over the whole image."""
    left, right = (min(max(x, 0), width) for x in (mask.left, mask.left + mask.columns))
    runs = list(run_lengths(window(mask, left, 0, right, height)))
    runs[0] += left * height
    if after := (width - right) * height:
        runs += [after + runs.pop()] if len(runs) % 2 else [after]
    return runs


def window(mask: Mask, left: int, top: int, right: int, bottom: int) -> NDArray[np.bool_]:
    if (right - left) * (bottom - top) > MAX_PIXELS:
        raise InputError(f"A mask would have more than {MAX_PIXELS:,} pixels, which is the limit.")
    pixels = np.zeros((bottom - top, right - left), dtype=bool)
    x0, x1 = max(left, mask.left), min(right, mask.left + mask.columns)
    y0, y1 = max(top, mask.top), min(bottom, mask.top + mask.rows)
    if x0 < x1 and y0 < y1:
        part = mask.pixels[y0 - mask.top : y1 - mask.top, x0 - mask.left : x1 - mask.left]
        pixels[y0 - top : y1 - top, x0 - left : x1 - left] = part
    return pixels


def mask_from_png(encoded: object, bounds: Bounds, **shared: Any) -> Mask:
    image = decode(from_base64(encoded, "The mask"))
    pixels = np.asarray(image.convert("L") if len(image.getbands()) > 1 else image) != 0
    rows, columns = pixels.shape
    return Mask(*bounds, int(bounds[0]), int(bounds[1]), columns, rows, run_lengths(pixels), **shared)


def png_text(pixels: NDArray[np.bool_]) -> str:
    png = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8)).save(png, "PNG")
    return base64.b64encode(png.getvalue()).decode()


def from_base64(text: object, what: str) -> bytes:
    if not isinstance(text, str):
        raise InputError(f"{what} is missing, or is not Base64 text.")
    try:
        # Web tools put "data:image/png;base64," in front.
        return base64.b64decode(text.rpartition(",")[2] + "==")
    except ValueError as error:
        raise InputError(f"{what} is not valid Base64.") from error


def _unpacked(text: str) -> list[int]:
    """Five bits a letter, lowest first; from the fourth run on, each is the change from two before."""
    runs: list[int] = []
    value = shift = 0
    for letter in text:
        bits = ord(letter) - 48
        if not 0 <= bits < 64 or shift > 60:
            raise InputError("The mask's packed counts are damaged.")
        value |= (bits & 0x1F) << shift
        shift += 5
        if not bits & 0x20:
            value -= 1 << shift if bits & 0x10 else 0
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs
