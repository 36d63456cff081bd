"""labelme and X-AnyLabeling: one JSON file beside each image."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, Final, NamedTuple

from msgspec.structs import replace

from annotators.core.document import Value
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples, skim_entries
from annotators.core.files.decoding import number, shortened, stated_size
from annotators.core.files.encoding import json_bytes
from annotators.core.files.gathering import Gathering
from annotators.core.files.labelme import embedded, is_labelme, parse
from annotators.core.files.lookup import ImageFinder, expected_image
from annotators.core.files.output import Output
from annotators.core.files.placing import Placer, flat_names, leave_out_if_bare
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions, WriteOptions
from annotators.core.geometry import Point, enclose
from annotators.core.images import IMAGE_SUFFIXES, Page
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.boxes.formats import fields, masks
from annotators.domains.boxes.formats.conversions import (
    OF_DOCUMENTS,
    as_rotated_box,
    report_lost,
    report_whole_images,
    shapes_of,
)
from annotators.domains.boxes.kept import Circle, Dots, Line, Mask
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, Shape

# The oldest release that knows every kind of shape that is written.
_VERSION: Final = "5.4.0"
_RECTANGLE_SLACK_PIXELS: Final = 0.01
_POINT_COUNTS: Final = {
    "rectangle": (2, 4),
    "oriented_rectangle": (4, 4),
    "rotation": (4, 4),
    "quadrilateral": (4, 4),
    "polygon": (3, math.inf),
    "circle": (2, 2),
    "line": (2, math.inf),
    "linestrip": (2, math.inf),
    "point": (1, math.inf),
    "points": (1, math.inf),
    "mask": (2, 2),
}


def detect(tree: Tree) -> bool:
    return tree.holds(".json", is_labelme)


class _Facts(NamedTuple):
    image: str
    size: tuple[int, int]
    # The likely suffix of the embedded image; empty if there is none.
    embeds: str


def _skim(tree: Tree, file: str, report: Report) -> _Facts:
    content = parse(tree, file, report).value
    data = content.get("imageData")
    return _Facts(
        fields.a_text(content.get("imagePath"), "imagePath").strip(),
        stated_size(content.get("imageWidth"), content.get("imageHeight")),
        "" if not data else ".png" if str(data).startswith("iVBOR") else ".jpg",
    )


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    finder, read_file = ImageFinder(tree, report), partial(_read_file, tree)

    def entries_of(file: str, facts: _Facts) -> list[Entry]:
        stated, size, embeds = facts
        if not embeds:
            image, name = finder.for_file(file, stated), expected_image(file, stated, "")
            return [Entry(file, image, name, read_file, size)]
        suffix = names.suffix_of(stated)
        name = names.without_suffix(file) + (suffix if suffix in IMAGE_SUFFIXES else embeds)
        # With the picture at hand, the stated path is trusted only if it fits the file's own name.
        fits = names.stem_of(names.tidy(stated)) == names.stem_of(file)
        image = finder.for_file(file, stated) if fits else finder.twin(file, stated)
        return [Entry(file, image, name, read_file, size, partial(embedded, tree, file))]

    entries = skim_entries(tree, tree.claim(".json", is_labelme), _skim, entries_of, report)
    samples = Samples(tree, entries, options, report, apart=True)
    return Collection("boxes", samples, size=samples.size)


def _read_file(tree: Tree, found: Gathering) -> None:
    # The first pass over the file has reported on its encoding.
    parsed = parse(tree, found.where, Report())
    content, shapes = parsed.value, parsed.entries("shapes")
    found.expect(len(shapes))
    found.mark_unvalidated(content.get(fields.UNVALIDATED))
    found.properties = {
        **fields.values_of({"description": content.get("description") or None}, "description"),
        **fields.values_of(content.get("properties"), "properties"),
        **fields.values_of(content.get("flags"), "flags"),
    }
    for index, entry in enumerate(shapes):
        try:
            shape = _shape(fields.an_object(entry, "It"), found)
            if not (entry.get("continues") is True and _extend_last(found, shape)):
                fields.add_shape(found, shape)
        except InputError as error:
            found.skip(parsed.place("shapes", index), InputError(f"Shape {index + 1}: {error.message}"))


def _extend_last(found: Gathering, part: Shape) -> bool:
    """Puts a polygon together again that was written in several parts."""
    last = next(reversed(found.elements.values()), None)
    if (
        isinstance(last, Polygon)
        and isinstance(part, Polygon)
        and (last.label, last.group) == (part.label, part.group)
    ):
        found.elements[last.id] = replace(last, rings=last.rings + part.rings)
        return True
    return False


def _point(pair: object) -> Point:
    if not isinstance(pair, list) or len(pair) != 2:
        raise InputError("Each point must be a pair [x, y].")
    return number(pair[0], "An x"), number(pair[1], "A y")


def _shape(entry: dict[str, Any], found: Gathering) -> Shape:
    kind = fields.a_text(entry.get("shape_type"), "shape_type").strip().lower() or "polygon"
    if kind not in _POINT_COUNTS:
        raise InputError(f"The shape_type “{shortened(kind)}” is unknown.")
    points = tuple(map(_point, fields.a_list(entry.get("points"), "“points”")))
    if kind == "polygon" and 0 < len(points) < 3:
        found.note("A polygon with fewer than three points was kept as a line or a point.")
        kind = "line" if len(points) == 2 else "point"
    if not _POINT_COUNTS[kind][0] <= len(points) <= _POINT_COUNTS[kind][1]:
        raise InputError(f"A shape of type “{kind}” cannot have {len(points)} points.")
    attributes = fields.values_of(entry.get("attributes"), "attributes")
    attributes |= fields.values_of(entry.get("flags"), "flags")
    if fields.a_flag(entry.get("difficult"), "difficult"):
        attributes["difficult"] = True
    if entry.get("kie_linking"):
        found.note("Not read: links between shapes (kie_linking).")
    if entry.get("label") is None:
        raise InputError("It has no “label”.")
    shared: dict[str, Any] = {
        "id": found.next_id,
        "label": fields.a_text(entry["label"], "The label").strip(),
        "text": fields.a_text(entry.get("description"), "The description"),
        "attributes": attributes,
        "group": fields.a_group(entry.get("group_id")),
        "confidence": fields.a_score(entry.get("score")),
    }
    match kind:
        case "rectangle":
            return Box(*enclose(points), **shared)
        case "circle":
            return Circle(*points[0], number(math.dist(*points), "The radius"), **shared)
        case "line" | "linestrip":
            return Line(points, **shared)
        case "point" | "points":
            return Dots(points, **shared)
        case "mask":
            return masks.mask_from_png(entry.get("mask"), enclose(points), **shared)
    if kind in ("oriented_rectangle", "rotation") or entry.get("rotated_box") is True:
        if box := as_rotated_box(points, _RECTANGLE_SLACK_PIXELS, **shared):
            return box
        found.note("A rotated box whose corners are not square was kept as a polygon.")
    return Polygon((points,), **shared)


def _opens(page: Page, suffix: str) -> bool:
    """labelme applies a JPEG's orientation tag."""
    known = suffix in IMAGE_SUFFIXES - {".jp2", ".avif", ".jpe", ".pnm"} and page.mode not in (
        "I",
        "F",
        "LAB",
    )
    return known and (page.orientation == 1 or page.encoding == "JPEG")


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    placer = Placer(flat_names(collection), output, options, report, opens=_opens)
    for sample in collection.samples:
        if leave_out_if_bare(sample, output, options):
            continue
        placed, shapes = placer.place(sample), shapes_of(sample)
        if sample.document:
            report_lost(sample, "labelme", ("nesting", "reading order", *OF_DOCUMENTS), report)
            report_whole_images(sample, report)
            taken = {shape.group for shape in shapes}
            free_groups = (group for group in count(1) if group not in taken)
            flags, properties = _flags_and_rest(sample.document.properties)
            content = {
                "version": _VERSION,
                "flags": flags,
                "shapes": [
                    entry for shape in shapes for entry in _entries(shape, free_groups, sample, report)
                ],
                "imagePath": names.base_of(placed.image),
                "imageData": None,
                "imageHeight": sample.height or None,
                "imageWidth": sample.width or None,
                **({"properties": properties} if properties else {}),
                **fields.unvalidated_mark(sample),
            }
            output.write(f"{placed.stem}.json", json_bytes(content) + b"\n")
        report.wrote(len(shapes))


def _flags_and_rest(values: dict[str, Value]) -> tuple[dict[str, Value], dict[str, Value]]:
    flags: dict[str, Value] = {name: value for name, value in values.items() if isinstance(value, bool)}
    return flags, {name: value for name, value in values.items() if name not in flags}


def _entries(
    shape: Shape, free_groups: Iterator[int], sample: Sample, report: Report
) -> Iterator[dict[str, Any]]:
    parts, group = _geometry(shape, sample, report), shape.group
    if len(parts) > 1:
        report.tally(sample.name, "A polygon in several parts was written as one shape a part, in one group.")
        group = next(free_groups) if group is None else group
    flags, attributes = _flags_and_rest(shape.attributes)
    for place, geometry in enumerate(parts):
        yield {
            "label": shape.label,
            "group_id": group,
            "description": shape.text,
            "flags": flags,
            "mask": None,
            **geometry,
            **({"attributes": attributes} if attributes else {}),
            **({"score": shape.confidence} if shape.confidence is not None else {}),
            **({"continues": True} if place else {}),
        }


def _geometry(shape: Shape, sample: Sample, report: Report) -> list[dict[str, Any]]:
    match shape:
        case Box():
            return [{"shape_type": "rectangle", "points": [shape.bounds[:2], shape.bounds[2:]]}]
        case RotatedBox():
            # Most releases in use refuse a file with an oriented_rectangle.
            report.tally(sample.name, "A rotated box was written as a polygon of its four corners.")
            return [{"shape_type": "polygon", "points": shape.corners, "rotated_box": True}]
        case Circle():
            return [
                {
                    "shape_type": "circle",
                    "points": [(shape.cx, shape.cy), (shape.cx + shape.radius, shape.cy)],
                }
            ]
        case Line():
            return [{"shape_type": "line" if len(shape.points) == 2 else "linestrip", "points": shape.points}]
        case Dots():
            return [{"shape_type": "point" if len(shape.points) == 1 else "points", "points": shape.points}]
        case Mask():
            return [_mask_geometry(shape, sample, report)]
    return [{"shape_type": "polygon", "points": mark.points} for mark in shape.outlines]


def _mask_geometry(mask: Mask, sample: Sample, report: Report) -> dict[str, Any]:
    """The picture starts at the first point and includes the second, or ends with the image."""
    x0, y0, x1, y1 = mask.bounds
    right, bottom = (
        min(int(end) + 1, side or int(end) + 1) for end, side in ((x1, sample.width), (y1, sample.height))
    )
    pixels = None
    with suppress(InputError):
        pixels = masks.window(mask, int(x0), int(y0), right, bottom) if right > x0 and bottom > y0 else None
    if pixels is None or pixels.sum() != sum(mask.runs[1::2]):
        report.tally(sample.name, "A mask's box was changed to hold all its pixels.")
        x0, y0, right, bottom = (
            mask.left,
            mask.top,
            mask.left + (mask.columns or 1),
            mask.top + (mask.rows or 1),
        )
        x1, y1, pixels = right - 1, bottom - 1, masks.window(mask, mask.left, mask.top, right, bottom)
    return {"shape_type": "mask", "points": [(x0, y0), (x1, y1)], "mask": masks.png_text(pixels)}
