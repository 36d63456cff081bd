"""The generated workspaces that the benchmarks run on."""

import io
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from annotators.domains.boxes.shapes import Box
from review.datasets.importing import ImportRequest, import_collection
from review.workflow.workspace import Workspace

PHOTO_SIZE = (4000, 3000)
PHOTOS = 12
ITEMS = 100_000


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


def make_all(folder: Path) -> None:
    photos = [Source(partial(bytes, photograph(seed))) for seed in range(PHOTOS)]
    _workspace(
        folder / "photos", (Sample(f"{n}.jpg", *PHOTO_SIZE, None, one) for n, one in enumerate(photos))
    )
    grid = tuple(
        Box(x + 4.0, y + 4.0, x + 36.0, y + 26.0, id=f"{x}-{y}", label=f"label {(x // 40 + y // 30) % 10}")
        for x in range(0, 4000, 40)
        for y in range(0, 3000, 30)
    )
    _workspace(folder / "boxes", [Sample("grid.jpg", *PHOTO_SIZE, Document(grid), photos[0])])
    small = Source(partial(bytes, photograph(0, (640, 480))))
    _workspace(
        folder / "items",
        (Sample(f"batch-{n % 10}/scan-{n}.jpg", 640, 480, None, small) for n in range(ITEMS)),
    )


def _workspace(path: Path, samples: Iterable[Sample]) -> None:
    with Workspace.create(path.with_suffix(".truthmark"), "designer") as workspace:
        collection = Collection("boxes", samples, LabelSet.named(f"label {n}" for n in range(10)))
        import_collection(workspace.acting_as("designer"), ImportRequest(path.name), collection, Report())
