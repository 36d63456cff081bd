"""Masks as COCO's run lengths and as labelme's small pictures."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from annotators.core.errors import InputError
from annotators.core.files.decoding import whole_number
from annotators.core.files.labelme import from_base64
from annotators.core.geometry import Bounds
from annotators.core.images import decode
from annotators.core.limits import MAX_PIXELS
from annotators.core.png import png_bytes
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
    # Nothing is unfolded to pixels: a photo may have hundreds of masks, and three runs can fill a huge one.
    ends = np.cumsum(runs)
    spans = np.column_stack([ends[:-1:2], ends[1::2]])
    spans = spans[spans[:, 0] < spans[:, 1]]
    if not len(spans):
        return Mask(*(bounds or (0.0, 0.0, 0.0, 0.0)), 0, 0, 0, 0, (0,), **shared)
    # Of the first and the last pixel of each filled run.
    xs, ys = np.divmod(spans - (0, 1), height)
    left, right = int(xs.min()), int(xs.max()) + 1
    top, bottom = (0, height) if (xs[:, 0] != xs[:, 1]).any() else (int(ys.min()), int(ys.max()) + 1)
    columns, rows = right - left, bottom - top
    # Where one run starts at the end of another, the two are one.
    edges, uses = np.unique((xs - left) * rows + ys - top + (0, 1), return_counts=True)
    changes = edges[(uses == 1) & (edges < columns * rows)]
    cropped = tuple(np.diff(changes, prepend=0, append=columns * rows).tolist())
    x0, y0, x1, y1 = bounds or map(float, (left, top, right, bottom))
    return Mask(x0, y0, x1, y1, left, top, columns, rows, cropped, **shared)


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
    return base64.b64encode(png_bytes(Image.fromarray(pixels.astype(np.uint8)))).decode()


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
