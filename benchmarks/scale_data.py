"""Prepares what benchmarks.scale works on: `write FOLDER ITEMS`, or `approve WORKSPACE`."""

import json
import random
import sys
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Final

from PIL import Image

from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.domains import domain_named
from review.datasets.files import write_collection
from review.workflow import datasets
from review.workflow.workspace import Workspace
from storage import history, items

_WIDTH, _HEIGHT = 160, 120
_BOXES: Final = 5
_LABELS: Final = 10
_WORDS: Final = 500
_PER_FOLDER: Final = 1000
_OBJECT: Final = (
    "<object><name>label {}</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    "</bndbox></object>"
)


def write(folder: Path, size: int) -> None:
    chance = random.Random(1)
    images, annotations, results = list[Any](), list[Any](), list[Any]()
    for number in range(1, size + 1):
        stem = f"batch-{number // _PER_FOLDER}/scan-{number}"
        colours = Image.frombytes("RGB", (4, 3), chance.randbytes(36))
        colours.resize((_WIDTH, _HEIGHT), Image.Resampling.NEAREST).save(_new(folder / f"set/{stem}.jpg"))
        images.append({"id": number, "file_name": f"{stem}.jpg", "width": _WIDTH, "height": _HEIGHT})
        objects, true_lines, found_lines = [], [], []
        for column in range(_BOXES):
            x, y = 32 * column + chance.randint(1, 4), chance.randint(1, 60)
            w, h, label = chance.randint(12, 24), chance.randint(12, 50), chance.randint(1, _LABELS)
            near = [round(value + chance.uniform(0, 3), 2) for value in (x, y, w, h)]
            objects.append(_OBJECT.format(label, x + 1, y + 1, x + w, y + h))
            about = {"image_id": number, "category_id": label}
            annotations.append(
                {"id": len(annotations) + 1, **about, "bbox": [x, y, w, h], "area": w * h, "iscrowd": 0}
            )
            results.append({**about, "bbox": near, "score": round(chance.random(), 4)})
            true_lines.append(f"{_corners(x, y, w, h)},word{label}\n")
            found_lines.append(f"{_corners(*near)}\n")
        _new(folder / f"set/{stem}.xml").write_text(
            f"<annotation><filename>scan-{number}.jpg</filename><size><width>{_WIDTH}</width>"
            f"<height>{_HEIGHT}</height></size>{''.join(objects)}</annotation>"
        )
        _new(folder / f"text-truth/gt_img_{number}.txt").write_text("".join(true_lines))
        _new(folder / f"text-results/res_img_{number}.txt").write_text("".join(found_lines))
    categories = [{"id": at, "name": f"label {at}"} for at in range(1, _LABELS + 1)]
    whole = {"images": images, "categories": categories, "annotations": annotations}
    (folder / "set/instances.json").write_text(json.dumps(whole))
    (folder / "results.json").write_text(json.dumps(results))


def write_pages(folder: Path, count: int) -> None:
    """Slanted words, in the format `icdar`."""
    for number in range(count):
        Image.new("1", (2000, 1800 + number)).save(_new(folder / f"img_{number}.png"))
        places = [(5 + 95 * (at % 20), 5 + 70 * (at // 20)) for at in range(_WORDS)]
        lines = (f"{x},{y},{x + 80},{y + 1},{x + 80},{y + 40},{x},{y + 40},w{x}\n" for x, y in places)
        (folder / f"gt_img_{number}.txt").write_text("".join(lines))


def write_ink(folder: Path, count: int) -> None:
    """The demo's expressions, over and over."""
    examples = domain_named("ink").examples(20)
    some = islice(cycle(examples.samples), count)
    samples = [replace(one, name=f"{number}.inkml") for number, one in enumerate(some)]
    write_collection(replace(examples, samples=samples), folder, "inkml", WriteOptions(), Report())


def approve(location: str) -> None:
    """In one transaction, where `approve --all` would wait for the disk after each item."""
    with Workspace.open(location) as workspace:
        checker, dataset = workspace.acting_as("checker"), datasets.named(workspace, "set")
        with checker.writing() as tx:
            for item_id in [item.id for batch in items.batches(tx, dataset.id) for item in batch]:
                history.add_verdict(tx, item_id, 1, 0, checker.member_id, "approve", "")


def _corners(x: float, y: float, w: float, h: float) -> str:
    return ",".join(str(round(value)) for value in (x, y, x + w, y, x + w, y + h, x, y + h))


def _new(file: Path) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(Path(sys.argv[2]), int(sys.argv[3]))
        write_pages(Path(sys.argv[2], "pages"), max(int(sys.argv[3]) // 100, 1))
        write_ink(Path(sys.argv[2], "ink"), max(int(sys.argv[3]) // 10, 1))
    else:
        approve(sys.argv[2])
