"""The generated images and annotations that the benchmarks run on."""

import io
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Final

import numpy as np
from PIL import Image

PHOTO_SIZE: Final = (4000, 3000)
PHOTOS: Final = 13
ITEMS: Final = 100_000
SCAN_SIDE: Final = 10_000
# File systems limit the links to one file.
_LINKS: Final = 1000


def photograph(seed: int, size: tuple[int, int] = PHOTO_SIZE) -> bytes:
    """Smooth colours with noise, which at 12 MP makes a JPEG of the size that a camera writes."""
    chance = np.random.default_rng(seed)
    colours = Image.fromarray(chance.integers(40, 215, (6, 8, 3), np.uint8)).resize(
        size, Image.Resampling.BICUBIC
    )
    noisy = np.asarray(colours, np.int16) + chance.integers(-9, 10, (size[1], size[0], 1), np.int16)
    file = io.BytesIO()
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=90)
    return file.getvalue()


def _photos(folder: Path) -> None:
    for number in range(PHOTOS):
        (folder / f"photo-{number:02}.jpg").write_bytes(photograph(number))


def _boxes(folder: Path) -> None:
    (folder / "grid.jpg").write_bytes(photograph(0))
    width, height = PHOTO_SIZE
    shapes = [
        {
            "label": f"label {(x // 40 + y // 30) % 10}",
            "points": [[x + 4.0, y + 4.0], [x + 36.0, y + 26.0]],
            "shape_type": "rectangle",
        }
        for x in range(0, width, 40)
        for y in range(0, height, 30)
    ]
    image = {"imagePath": "grid.jpg", "imageData": None, "imageWidth": width, "imageHeight": height}
    (folder / "grid.json").write_text(json.dumps({"version": "7.9.1", "flags": {}, "shapes": shapes} | image))


def _items(folder: Path) -> None:
    paths = [folder / f"batch-{number % 10}-scan-{number}.jpg" for number in range(ITEMS)]
    for number, path in enumerate(paths):
        if number % _LINKS:
            os.link(paths[number - number % _LINKS], path)
        else:
            path.write_bytes(photograph(number, (640, 480)))


def _scan(folder: Path) -> None:
    """A small page, and after it a large one: lines of dark marks on grainy paper."""
    (folder / "page-1.jpg").write_bytes(photograph(0, (640, 480)))
    chance, side = np.random.default_rng(0), SCAN_SIDE
    marks = chance.random((side // 8, side // 8)) < 0.3
    marks[np.arange(side // 8) % 12 >= 5] = False
    paper = Image.fromarray(np.where(marks, 40, 228).astype(np.uint8)).resize((side, side))
    grey = np.asarray(paper).clip(10, 240) + chance.integers(0, 5, (side, side), np.uint8)
    tinted = [Image.fromarray(grey - np.uint8(less)) for less in (0, 3, 10)]
    Image.merge("RGB", tinted).save(folder / "page-2.jpg", quality=80)


FOLDERS: Final[dict[str, Callable[[Path], None]]] = {
    "photos": _photos,
    "boxes": _boxes,
    "items": _items,
    "scan": _scan,
}
