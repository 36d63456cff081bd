"""How well “Find similar” does: python -m benchmarks.find_similar PLAN.tiff... [--shrink 4] [--scan]

Each plan has its SESYD XML beside it. Every symbol is the query in turn, and the others of its class are to
be found, with an overlap (IoU) above 0.5. The rules were tuned on plans 0 to 3 of floorplans16-01, and the
search at other sizes on other-plan.
"""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path

import numpy as np
from lxml import etree
from PIL import Image, ImageFilter

from annotators.core.document import Document
from annotators.core.geometry import Matrix, overlap
from annotators.core.images import decode, displayable
from annotators.core.pixels import Pixels
from annotators.core.report import Progress
from annotators.core.tools import Context
from annotators.domains.boxes.shapes import Box
from annotators.domains.boxes.similar import propose_copies


def plan(path: Path, shrink: float = 1.0, *, scan: bool = False) -> tuple[Pixels, list[Box]]:
    image = displayable(decode(path.read_bytes()))
    if shrink != 1:
        size = (round(image.width / shrink), round(image.height / shrink))
        image = image.resize(size, Image.Resampling.BOX)
    boxes = []
    for number, symbol in enumerate(etree.parse(path.with_suffix(".xml")).iter("gom.std.OSymbol")):
        x0, y0, x1, y1, turn = (float(symbol.attrib[key]) for key in ("x0", "y0", "x1", "y1", "direction"))
        box = Box(x0, y0, x1, y1, id=str(number), label=symbol.get("label", ""), orientation_degrees=turn)
        boxes.append(box.transformed(Matrix(a=1 / shrink, d=1 / shrink)))
    return Pixels(scanned(image) if scan else image), boxes


def scanned(image: Image.Image) -> Image.Image:
    """Blurred, grey, unevenly lit and noisy."""
    grey = np.asarray(image.convert("L").filter(ImageFilter.GaussianBlur(0.7)))
    lit = (70 + grey * 0.6) * np.linspace(1, 0.8, image.width)
    return Image.fromarray(np.random.default_rng(0).normal(lit, 6).clip(0, 255).astype(np.uint8))


def search(pixels: Pixels, query: Box, truth: list[Box]) -> Counter[str]:
    context = Context((0, 0, pixels.width, pixels.height), selection=frozenset({query.id}), pixels=pixels)
    proposed = propose_copies(Document((query,)), context, Progress()).document.of_kind(Box)[1:]
    wanted = [box for box in truth if box.label == query.label and box.id != query.id]
    counts = Counter(true=len(wanted), proposed=len(proposed))
    for box in proposed:
        if match := next((one for one in wanted if overlap(one.bounds, box.bounds) > 0.5), None):
            wanted.remove(match)
            error = ((box.orientation_degrees or 0) - (match.orientation_degrees or 0) + 180) % 360 - 180
            counts.update(found=1, oriented=int(abs(error) <= 3))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plans", nargs="+", type=Path)
    parser.add_argument("--shrink", type=float, default=1.0, help="reduce the plans by this factor")
    parser.add_argument("--scan", action="store_true", help="make them look like poor greyscale scans")
    parser.add_argument("--first", action="store_true", help="ask only with the first symbol of each class")
    arguments = parser.parse_args()
    classes: dict[str, Counter[str]] = {}
    seconds = []
    for path in arguments.plans:
        pixels, truth = plan(path, arguments.shrink, scan=arguments.scan)
        for query in {box.label: box for box in truth[::-1]}.values() if arguments.first else truth:
            start = time.process_time()
            classes.setdefault(query.label, Counter()).update(search(pixels, query, truth))
            seconds.append(time.process_time() - start)
    for name, counts in [*sorted(classes.items()), ("all", sum(classes.values(), Counter[str]()))]:
        shares = {"recall": ("found", "true"), "precision": ("found", "proposed")}
        shares["within 3°"] = ("oriented", "found")
        figures = (
            f"{title} {counts[part]}/{counts[whole]} ({counts[part] / counts[whole]:.1%})"
            for title, (part, whole) in shares.items()
            if counts[whole]
        )
        print(f"{name:10}", "  ".join(figures))
    median = statistics.median(seconds)
    print(f"{len(seconds)} searches; CPU seconds: median {median:.2f}, longest {max(seconds):.2f}")


if __name__ == "__main__":
    main()
