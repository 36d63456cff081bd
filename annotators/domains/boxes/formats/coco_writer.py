"""Writes COCO: annotations.json, with each image under its own name beside it.

A release has a file for each split, such as annotations_val.json. No id occurs in two of them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from annotators.core.files import names
from annotators.core.files.encoding import json_bytes
from annotators.core.files.output import Output
from annotators.core.files.placing import Placer, flat_names
from annotators.core.formats import WriteOptions
from annotators.core.geometry import ring_area
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.core.spool import Spool
from annotators.domains.boxes.formats.conversions import (
    OF_DOCUMENTS,
    named,
    report_lost,
    report_whole_images,
    rings_of,
    shapes_of,
)
from annotators.domains.boxes.formats.fields import unvalidated_mark
from annotators.domains.boxes.formats.masks import image_runs
from annotators.domains.boxes.kept import Dots, Line, Mask
from annotators.domains.boxes.shapes import Box, Polygon, Shape


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    placer = Placer(flat_names(collection), output, options, report, by_stem=False)
    files = defaultdict[str, tuple[Spool, Spool]](lambda: (Spool(), Spool()))
    written = 0
    # Ids start at 1, because pycocotools takes a match with id 0 for no match.
    for image_id, sample in enumerate(collection.samples, start=1):
        subset = names.subset_of(sample.split or "")
        file = f"annotations_{subset}.json" if subset else "annotations.json"
        images, annotations = files[file]
        images.add(_line({"id": image_id, **_image(sample, placer.place(sample).image, report)}))
        shapes = shapes_of(sample)
        report_lost(sample, "COCO", OF_DOCUMENTS, report)
        report_whole_images(sample, report)
        ids = {shape.id: number for number, shape in enumerate(shapes, start=written + 1)}
        written += len(shapes)
        for shape in shapes:
            record = {
                "id": ids[shape.id],
                "image_id": image_id,
                "category_id": collection.labels.numbers[shape.label] + 1,
                **_geometry(shape, sample, report),
                **_extras(shape, ids),
            }
            annotations.add(_line(record))
            if shape.group is not None:
                report.tally(
                    sample.name, "Each part of a group was written as an annotation, with a group_id."
                )
        report.wrote(len(shapes))
    for file, (images, annotations) in files.items():
        output.write_parts(file, _file(collection, images, annotations))


def _file(collection: Collection, images: Spool, annotations: Spool) -> Iterator[bytes]:
    categories = [
        _line({"id": number, "name": label.name, "supercategory": ""})
        for number, label in enumerate(collection.labels, start=1)
    ]
    licences = [_line({"id": 1, "name": collection.licence, "url": ""})] if collection.licence else []
    lists: dict[bytes, Iterable[bytes]] = {b"licenses": licences, b"categories": categories}
    yield b'{\n"info": ' + _line({"description": collection.name})
    for key, lines in (lists | {b"images": images, b"annotations": annotations}).items():
        yield b',\n"%b": [\n' % key
        # One record a line keeps a large file small, and lets an error name its line.
        yield from (b",\n" + line if at else line for at, line in enumerate(lines))
        yield b"\n]"
    yield b"\n}\n"


def _line(record: dict[str, Any]) -> bytes:
    # pycocotools opens the file in the system's encoding, so only ASCII is safe.
    return json_bytes(record, indent=None, ascii_only=True)


def _image(sample: Sample, file_name: str, report: Report) -> dict[str, Any]:
    record = {
        "file_name": file_name,
        "width": sample.width,
        "height": sample.height,
        **unvalidated_mark(sample),
    }
    if not sample.width:
        report.tally(sample.name, "The image's size is unknown, and was written as 0.")
    if sample.document is None:
        if not sample.withheld:
            message = "The image has no annotations yet. Other tools will take it to show nothing."
            report.tally(sample.name, message)
        return {**record, "annotated": False}
    return {**record, "properties": sample.document.properties} if sample.document.properties else record


def _geometry(shape: Shape, sample: Sample, report: Report) -> dict[str, Any]:
    x0, y0, x1, y1 = shape.bounds
    bbox = [x0, y0, round(x1 - x0, 10), round(y1 - y0, 10)]
    if isinstance(shape, Mask):
        width = sample.width or max(shape.left + shape.columns, 1)
        height = sample.height or max(shape.top + shape.rows, 1)
        runs = image_runs(shape, width, height)
        if sum(runs[1::2]) != sum(shape.runs[1::2]):
            report.tally(sample.name, "A mask was clipped to the image.")
        return {
            "bbox": bbox,
            "area": sum(runs[1::2]),
            "segmentation": {"size": [height, width], "counts": runs},
        }
    # A box gets an outline too, since annToMask fails on an empty segmentation.
    rings = rings_of(shape)
    record: dict[str, Any] = {
        "bbox": bbox,
        "area": round(sum(map(ring_area, rings)), 6),
        "segmentation": [[value for point in ring for value in point] for ring in rings],
    }
    if not isinstance(shape, Box | Polygon):
        form = "its enclosing box" if isinstance(shape, Line | Dots) else "a polygon"
        report.tally(
            sample.name, f"{named(shape)} was written as {form}; only Truthmark reads it back as it was."
        )
    if not isinstance(shape, Polygon):
        own = msgspec.to_builtins(shape).items()
        record["shape"] = {name: value for name, value in own if name not in Shape.__struct_fields__}
    return record


def _extras(shape: Shape, ids: dict[str, int]) -> dict[str, Any]:
    attributes = dict(shape.attributes)
    crowd = attributes.pop("iscrowd") if isinstance(attributes.get("iscrowd"), bool) else False
    extras = {
        "iscrowd": int(crowd),
        "text": shape.text or None,
        "attributes": attributes or None,
        "score": shape.confidence,
        "group_id": shape.group,
        "parent_id": ids.get(shape.parent or ""),
    }
    return {key: value for key, value in extras.items() if value is not None}
