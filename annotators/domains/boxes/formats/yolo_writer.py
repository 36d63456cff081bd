"""Writes YOLO, ready to train on: data.yaml, images/ and labels/."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

import yaml

from annotators.core.files.encoding import json_bytes
from annotators.core.files.names import REPORT_FILE
from annotators.core.files.output import Output
from annotators.core.files.placing import Placer, flat_name, leave_out_if_bare
from annotators.core.formats import WriteOptions
from annotators.core.geometry import Point, clamp, corners, enclose, overshoot
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.boxes.formats import conversions
from annotators.domains.boxes.formats.conversions import named, rings_of, shapes_of
from annotators.domains.boxes.formats.yolo_classes import SIZES_FILE
from annotators.domains.boxes.formats.yolo_layout import Layout, lay_out
from annotators.domains.boxes.kept import Circle, Dots, Line, Mask
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, Shape

# Eight decimals keep a hundredth of a pixel on the largest scans.
_UNITS: Final = 10**8
_LOST: Final = (
    *("text", "attributes", "nesting", "groups", "confidences", "item properties", "reading order"),
    *conversions.OF_DOCUMENTS,
)


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    files: dict[str, str] = {}
    splits: dict[str, str] = {}
    needs: set[str] = set()
    unvalidated = 0
    for sample in collection.samples:
        report.progress.check()
        if leave_out_if_bare(sample, output, options):
            continue
        if not (sample.width and sample.height):
            report.error(sample.name, "Not written: YOLO needs the image's size, which is unknown.")
            output.left_out.append((sample.name, "the image's size is unknown."))
        else:
            files[sample.name] = flat_name(sample)
            if sample.split is not None:
                splits[sample.name] = sample.split
            needs.update(map(_need, shapes_of(sample)))
            unvalidated += bool(sample.unvalidated)
    task = options.yolo_task or _task(needs)
    if options.yolo_task is None and task != "detect" and "detect" in needs:
        report.warn(
            "data.yaml",
            f"The task is “{task}”, because not all shapes are plain boxes. "
            "For a box detector, choose the task “detect” (--yolo-task).",
        )
    layout = lay_out(files, options.split, report, splits)
    placer, sizes = Placer(layout.paths, output, options, report), {}
    for sample in (sample for sample in collection.samples if sample.name in files):
        placed = placer.place(sample)
        label_file = f"labels/{placed.stem.removeprefix('images/')}.txt"
        lines = [
            " ".join([str(collection.labels.numbers[shape.label]), *map(_decimal, numbers)]) + "\n"
            for shape in shapes_of(sample)
            if (numbers := _numbers(shape, task, sample, partial(report.tally, sample.name)))
        ]
        conversions.report_lost(sample, "YOLO", _LOST, report)
        conversions.report_whole_images(sample, report)
        if sample.document:
            output.write(label_file, "".join(lines).encode())
        elif not sample.withheld:
            report.tally(
                sample.name, "The image has no annotations yet. A trainer will take it to show nothing."
            )
        if not placed.written:
            sizes[label_file] = {"image": placed.image, "width": sample.width, "height": sample.height}
        report.wrote(len(lines))
    output.write("data.yaml", _data_yaml(collection, layout, task, unvalidated))
    if sizes:
        output.write(SIZES_FILE, json_bytes(sizes) + b"\n")


def _need(shape: Shape) -> str:
    if isinstance(shape, RotatedBox):
        return "obb"
    if _is_quadrilateral(shape):
        return "corners"
    return "segment" if isinstance(shape, Polygon | Circle | Mask) else "detect"


def _is_quadrilateral(shape: Shape) -> bool:
    return isinstance(shape, Polygon) and [len(ring) for ring in shape.rings] == [4]


def _task(needs: set[str]) -> str:
    if "segment" in needs:
        return "segment"
    return "obb" if "obb" in needs else "segment" if "corners" in needs else "detect"


def _data_yaml(collection: Collection, layout: Layout, task: str, unvalidated: int) -> bytes:
    # Without "path", a trainer starts from this file's folder, so the export can be moved.
    content = {
        **{
            subset: folders[0] if len(folders) == 1 else folders for subset, folders in layout.folders.items()
        },
        "task": task,
        "nc": len(collection.labels),
        "names": {number: label.name for number, label in enumerate(collection.labels)},
    }
    note = f"# Not validated: {unvalidated} of the items. {REPORT_FILE} lists them.\n" if unvalidated else ""
    return (note + yaml.safe_dump(content, allow_unicode=True, sort_keys=False)).encode()


def _decimal(units: int) -> str:
    return f"{units / _UNITS:.8f}".rstrip("0").rstrip(".")


def _numbers(shape: Shape, task: str, sample: Sample, say: Callable[[str], None]) -> list[int]:
    """In hundred-millionths of the image; none if nothing of the shape is left."""
    extent = (0.0, 0.0, float(sample.width), float(sample.height))
    whole = _outlines(shape, task)
    rings: list[Sequence[Point]] = [conversions.clipped_ring(ring, *extent[2:]) for ring in whole]
    rings = [ring for ring in rings if len(ring) >= 3]
    # A rotated box has to keep four corners, so they are moved in where others are cut.
    points = (
        whole[0] if task == "obb" and rings else conversions.joined_rings(rings) if rings else [(0.0, 0.0)]
    )
    inside = (clamp(point, extent) for point in points)
    scaled = [(round(x / extent[2] * _UNITS), round(y / extent[3] * _UNITS)) for x, y in inside]
    x0, y0, x1, y1 = map(int, enclose(scaled))
    if min(x1 - x0, y1 - y0) < 4:
        say("Not written: a shape has no area within the image.")
        return []
    if overshoot(enclose(point for ring in whole for point in ring), extent) > 1e-6:
        say("A shape was clipped to the image.")
    if change := _change(shape, task):
        say(f"{named(shape)} {change}.")
    if task != "detect":
        return [value for point in scaled for value in point]
    (cx, width), (cy, height) = _centre_and_size(x0, x1), _centre_and_size(y0, y1)
    return [cx, cy, width, height]


def _centre_and_size(low: int, high: int) -> tuple[int, int]:
    """Rounded together, so that both edges are within 0..1 for a reader that adds them as floats."""
    size = (high - low) // 2 * 2
    centre = low + size // 2
    if centre / _UNITS + size / _UNITS / 2 > 1 or centre / _UNITS - size / _UNITS / 2 < 0:
        size -= 2
    return centre, size


def _outlines(shape: Shape, task: str) -> list[tuple[Point, ...]]:
    if task == "segment" or (task == "obb" and (isinstance(shape, RotatedBox) or _is_quadrilateral(shape))):
        return rings_of(shape)
    if task == "obb" and isinstance(shape, Polygon | Mask):
        import shapely

        hull = shapely.oriented_envelope(shapely.MultiPoint([p for ring in rings_of(shape) for p in ring]))
        if len(around := shapely.get_coordinates(hull).tolist()) == 5:
            return [tuple(map(tuple, around[:4]))]
    return [corners(shape.bounds)]


def _change(shape: Shape, task: str) -> str:
    if task == "detect":
        return "" if isinstance(shape, Box) else "was written as its enclosing box"
    if isinstance(shape, Line | Dots) or (task == "obb" and isinstance(shape, Circle)):
        return "was written as the corners of its enclosing box"
    if task == "obb":
        if isinstance(shape, RotatedBox) or _is_quadrilateral(shape):
            return ""
        box = isinstance(shape, Box)
        return (
            "was written as its four corners" if box else "was written as the smallest rotated box around it"
        )
    if isinstance(shape, Polygon):
        return "in several parts was written as one outline, joined by lines" if len(shape.rings) > 1 else ""
    return (
        "was written as its outline, without holes" if isinstance(shape, Mask) else "was written as a polygon"
    )
