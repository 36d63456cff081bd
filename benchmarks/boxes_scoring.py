"""Times COCO scoring against pycocotools, from the files to the figures, on a generated set.

.venv/bin/python -m benchmarks.boxes_scoring [IMAGES [DETECTIONS_PER_IMAGE]]

Exits with 1 if Truthmark is slower, or if any of the twelve figures differs.
"""

import contextlib
import importlib
import io
import json
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import truthmark

_CLASSES = 80
_RANDOM = random.Random(1)


def _object(image: int, classes: list[int]) -> dict[str, Any]:
    size = 2 ** _RANDOM.uniform(3, 8)
    bbox = [_RANDOM.uniform(0, 400), _RANDOM.uniform(0, 300), size, size * _RANDOM.uniform(0.5, 2)]
    return {"image_id": image, "category_id": _RANDOM.choice(classes), "bbox": [round(v, 2) for v in bbox]}


def _near(truth: dict[str, Any]) -> dict[str, Any]:
    spread = min(truth["bbox"][2:]) / 10
    return {**truth, "bbox": [round(abs(_RANDOM.gauss(value, spread)), 2) for value in truth["bbox"]]}


def generate(truth: Path, result: Path, images: int, per_image: int) -> None:
    """As in val2017, an image has about seven objects of three classes, and one in a hundred is a crowd."""
    objects, detections = [], []
    for image in range(1, images + 1):
        classes = _RANDOM.sample(range(1, _CLASSES + 1), 8)
        own = [_object(image, classes[:3]) for _ in range(_RANDOM.randint(1, 14))]
        objects += own
        for _ in range(per_image):
            true = _RANDOM.random() < 0.4
            found = _near(_RANDOM.choice(own)) if true else _object(image, classes)
            detections.append({**found, "score": round(_RANDOM.random() ** (1 if true else 3), 3)})
    for at, one in enumerate(objects, start=1):
        one.update(id=at, area=one["bbox"][2] * one["bbox"][3] * 0.6, iscrowd=int(_RANDOM.random() < 0.01))
    whole = {
        "images": [{"id": at, "file_name": f"{at}.jpg"} for at in range(1, images + 1)],
        "categories": [{"id": at, "name": f"class {at}"} for at in range(1, _CLASSES + 1)],
        "annotations": objects,
    }
    truth.write_text(json.dumps(whole))
    result.write_text(json.dumps(detections))
    print(f"{images:,} images, {len(objects):,} objects, {len(detections):,} detections")


def ours(truth: Path, result: Path) -> list[float]:
    summary = truthmark.score(truth, result, "coco").summary
    return [-1 if value is None else value for key, value in summary.items() if key.startswith(("ap", "ar"))]


def theirs(truth: Path, result: Path) -> list[float]:
    coco, cocoeval = (importlib.import_module(f"pycocotools.{name}") for name in ("coco", "cocoeval"))
    with contextlib.redirect_stdout(io.StringIO()):
        whole = coco.COCO(str(truth))
        scoring = cocoeval.COCOeval(whole, whole.loadRes(str(result)), "bbox")
        scoring.evaluate()
        scoring.accumulate()
        scoring.summarize()
    return list(scoring.stats)


def main(images: int = 5000, per_image: int = 30) -> int:
    seconds, figures = [], []
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "truth.json"), Path(folder, "results.json")
        generate(*files, images, per_image)
        for name, score in (("Truthmark", ours), ("pycocotools", theirs)):
            start = time.process_time()
            figures.append(score(*files))
            seconds.append(time.process_time() - start)
            print(f"{name}: {seconds[-1]:.1f} s of CPU time, AP {figures[-1][0]:.6f}")
    difference = max(abs(a - b) for a, b in zip(*figures, strict=True))
    print(f"The figures differ by at most {difference:.1g}")
    return int(seconds[0] > seconds[1] or difference > 1e-9)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
