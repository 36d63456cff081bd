"""Reads COCO: images, categories and annotations in one JSON file or several, joined by their ids."""

from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Final

import msgspec
from msgspec.structs import replace

from annotators.core.document import Element
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples
from annotators.core.files.decoding import JsonFile, number, shortened, stated_size
from annotators.core.files.gathering import Gathering, check_name
from annotators.core.files.long_json import is_list, read_json
from annotators.core.files.lookup import ImageFinder
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.geometry import Bounds, Point, enclose
from annotators.core.labels import LabelSet
from annotators.core.limits import MAX_COORDINATE
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.boxes.formats import fields
from annotators.domains.boxes.formats.masks import mask_from_runs
from annotators.domains.boxes.kept import Circle, Dots, Line
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, Shape

# Tools often take the bbox from the drawn pixels, which rounds each side outwards.
_BBOX_SLACK_PIXELS: Final = 2.0
_EXACT_SLACK_PIXELS: Final = 0.001


def is_coco(signs: frozenset[str]) -> bool:
    telling = (
        {"images", "file_name"},
        {"images", "annotations"},
        {"image_id", "category_id"},
        {"categories", "id"},
    )
    return (
        any(keys <= signs for keys in (*telling, {"annotations", "segmentation"})) and "shapes" not in signs
    )


def detect(tree: Tree) -> bool:
    return tree.holds(".json", is_coco)


@dataclass(slots=True)
class ImageRecord:
    """Positions in the file's lists. A list of results has no images."""

    position: int | None = None
    size: tuple[int, int] = (0, 0)
    annotations: "array[int]" = field(default_factory=lambda: array("I"))


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    if options.results:
        from annotators.domains.boxes.formats import coco_results

        if lists := coco_results.lists_in(tree):
            return coco_results.read(tree, lists, options, report)
    finder = ImageFinder(tree, report)
    entries: list[Entry] = []
    labels: list[str] = []
    # Where instances and keypoints describe the same images, the first file wins.
    for file in sorted(tree.claim(".json", is_coco), key=lambda file: "instances" not in file):
        try:
            parsed = read_json(tree, file, report)
            if _is_captions(parsed):
                report.warn(file, "Not read: the file holds captions, not objects.")
                continue
            categories = categories_of(parsed, report)
            images, orphans = _images(parsed, report)
        except InputError as error:
            report.error(error.where or file, error.message)
            continue
        labels += categories.values()
        gather = partial(read_image, parsed, categories, orphans)
        for stated, image in images.items():
            report.progress.check()
            name = names.inside("", stated) or names.inside("", names.base_of(names.tidy(stated))) or "image"
            entries.append(
                Entry(file, finder.for_path(file, stated), name, partial(gather, image), image.size)
            )
    declared = LabelSet.named(labels)
    declared.validate()
    samples = Samples(tree, entries, options, report)
    return Collection("boxes", samples, declared, size=samples.size)


def _is_captions(parsed: JsonFile) -> bool:
    if is_list(parsed.value):
        raise InputError(
            "This is a list, such as COCO results. Ground truth needs “images” and “categories”. "
            "Import it into a dataset with a model's name (--model) to attach it as predictions."
        )
    if not isinstance(parsed.value, dict) or "images" not in parsed.value:
        raise InputError("This is not COCO: it has no “images”.")
    first = next(iter(parsed.entries("annotations")), None)
    return isinstance(first, dict) and "caption" in first and "category_id" not in first


def id_of(record: dict[str, Any], key: str) -> str:
    """Ids are only keys, and one file may spell the same one 7, 7.0 and "7"."""
    value = record.get(key)
    if value is None or isinstance(value, list | dict):
        raise InputError(f"“{key}” is missing.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _records(parsed: JsonFile, key: str, report: Report) -> Iterator[tuple[int, dict[str, Any]]]:
    for index, record in enumerate(parsed.entries(key)):
        report.progress.check()
        yield index, record if isinstance(record, dict) else {}


def categories_of(parsed: JsonFile, report: Report) -> dict[str, str]:
    categories: dict[str, str] = {}
    for index, record in _records(parsed, "categories", report):
        try:
            key, name = id_of(record, "id"), fields.a_text(record.get("name"), "The name").strip()
            check_name(name)
            if not name:
                raise InputError("It has no name.")
        except InputError as error:
            report.error(parsed.place("categories", index), f"Category {index + 1}: {error.message}")
            continue
        if categories.setdefault(key, name) != name:
            message = f"The category id {shortened(key)} means both “{categories[key]}” and “{name}”."
            raise InputError(message, parsed.place("categories", index))
    if len(set(categories.values())) < len(categories):
        report.warn(parsed.where, "Categories that have the same name were read as one label.")
    return dict(sorted(categories.items(), key=lambda pair: names.natural_key(pair[0])))


def _images(parsed: JsonFile, report: Report) -> tuple[dict[str, ImageRecord], bool]:
    """By file name, and whether there are annotations of which nobody can tell the image."""
    by_name: dict[str, ImageRecord] = {}
    by_id: dict[str, ImageRecord] = {}
    for index, record in _records(parsed, "images", report):
        try:
            key = id_of(record, "id")
            stated = fields.a_text(record.get("file_name") or record.get("coco_url"), "file_name").strip()
            if not stated:
                raise InputError("“file_name” is missing.")
        except InputError as error:
            report.error(parsed.place("images", index), f"Image {index + 1}: {error.message}")
            continue
        size = stated_size(record.get("width"), record.get("height"))
        image = by_name.setdefault(stated, ImageRecord(index, size))
        if by_id.setdefault(key, image) is not image:
            raise InputError(f"Two images have the id {shortened(key)}.", parsed.place("images", index))
    orphans = False
    for index, record in _records(parsed, "annotations", report):
        try:
            by_id[id_of(record, "image_id")].annotations.append(index)
        except (InputError, KeyError) as error:
            unknown = isinstance(error, KeyError)
            orphans |= not unknown
            cause = f"No image has the id {shortened(record['image_id'])}." if unknown else str(error)
            report.error(parsed.place("annotations", index), f"Annotation {index + 1}: {cause}")
    return by_name, orphans


def read_image(
    parsed: JsonFile, categories: dict[str, str], orphans: bool, image: ImageRecord, found: Gathering
) -> None:
    found.expect(len(image.annotations))
    about = {} if image.position is None else parsed.entries("images")[image.position]
    found.mark_unvalidated(about.get(fields.UNVALIDATED))
    found.properties = fields.values_of(about.get("properties"), "properties")
    # A file that only lists images, as those of test sets do, does not say that they are empty.
    listed = parsed.value.get("annotations") is not None and about.get("annotated") is not False
    found.annotated, found.partial = listed or bool(image.annotations), orphans
    records = parsed.entries("annotations")
    ids: dict[str, str] = {}
    parents: dict[str, str] = {}
    for index in image.annotations:
        record = records[index]
        try:
            shape = _shape(record, categories, found)
            keypoints = _keypoints(record)
            parent = None if record.get("parent_id") is None else id_of(record, "parent_id")
            fields.add_shape(found, shape)
            with suppress(InputError):
                ids[id_of(record, "id")] = shape.id
            if parent is not None:
                parents[shape.id] = parent
            if keypoints:
                found.note("Keypoints were kept as points within their object, without names or visibility.")
                found.add(Dots(keypoints, id=found.next_id, label=shape.label, parent=shape.id))
        except InputError as error:
            which = f"The annotation with id {shortened(record['id'])}" if "id" in record else "An annotation"
            found.skip(parsed.place("annotations", index), InputError(f"{which}: {error.message}"))
    for child, parent in parents.items():
        found.elements[child] = replace(found.elements[child], parent=ids.get(parent, "missing"))


def _shape(record: dict[str, Any], categories: dict[str, str], found: Gathering) -> Shape:
    category = id_of(record, "category_id")
    if category not in categories:
        raise InputError(f"No category has the id {shortened(category)}.")
    attributes = fields.values_of(record.get("attributes"), "attributes")
    if fields.a_flag(record.get("iscrowd"), "iscrowd"):
        attributes["iscrowd"] = True
    shared: dict[str, Any] = {
        "id": found.next_id,
        "label": categories[category],
        "text": fields.a_text(record.get("text", record.get("utf8_string")), "The text"),
        "attributes": attributes,
        "group": fields.a_group(record.get("group_id")),
        "confidence": fields.a_score(record.get("score")),
    }
    bounds, segmentation = _bbox(record.get("bbox"), found), record.get("segmentation")
    if bounds and "shape" in record:
        if exact := _exact_shape(record["shape"], bounds):
            return replace(exact, **shared)
        found.note("An annotation's “shape” does not fit its bbox, and was ignored.")
    if isinstance(segmentation, dict) and segmentation:
        mask = mask_from_runs(segmentation, bounds, **shared)
        if found.width and stated_size(*reversed(segmentation["size"])) != (found.width, found.height):
            found.note("A mask's size is not the image's. It was not scaled: check where it lies.")
        return mask
    if rings := _rings(segmentation, found):
        polygon = Polygon(rings, **shared)
        if bounds and _distance(polygon.bounds, bounds) > _BBOX_SLACK_PIXELS:
            found.note("A bbox does not fit its segmentation. The segmentation was kept.")
        return polygon
    if bounds is None:
        raise InputError("It has neither a bbox nor a segmentation.")
    # CVAT states the box before turning, and the angle as an attribute.
    turned = type(attributes.get("rotation")) in (int, float)
    angle = number(attributes.pop("rotation"), "The rotation") if turned else 0
    box = Box(*bounds, **shared)
    return box.turned(angle) if angle else box


def _bbox(value: object, found: Gathering) -> Bounds | None:
    if value is None or value == []:
        return None
    numbers = [number(entry, "A number of the bbox") for entry in fields.a_list(value, "The bbox")]
    if len(numbers) != 4:
        raise InputError(f"The bbox has {len(numbers)} numbers in place of x, y, width and height.")
    x, y, width, height = numbers
    if min(width, height) < 0:
        found.note("A box had a negative width or height, and was put right.")
    # Rounding takes off the dust that adding two decimals leaves.
    far = number(round(x + width, 10), "The right edge"), number(round(y + height, 10), "The bottom edge")
    return enclose([(x, y), far])


def _exact_shape(stated: object, bounds: Bounds) -> Shape | None:
    """What our own export adds. It counts only while it agrees with the bbox, which others may edit."""
    if not isinstance(stated, dict):
        return None
    geometry = {name: value for name, value in stated.items() if name not in Element.__struct_fields__}
    kinds = Box | RotatedBox | Circle | Line | Dots
    try:
        shape: Shape = msgspec.convert({**geometry, "id": ""}, kinds, strict=False)
        points = [point for mark in shape.outlines for point in mark.points]
    except ValueError:
        return None
    sound = all(abs(value) <= MAX_COORDINATE for point in points for value in point)
    return shape if sound and _distance(shape.bounds, bounds) <= _EXACT_SLACK_PIXELS else None


def _distance(first: Bounds, second: Bounds) -> float:
    return max(abs(a - b) for a, b in zip(first, second, strict=True))


def _rings(segmentation: object, found: Gathering) -> tuple[tuple[Point, ...], ...]:
    lists = fields.a_list(segmentation or [], "The segmentation")
    rings = []
    for flat in lists if all(isinstance(entry, list) for entry in lists) else [lists]:
        numbers = [number(entry, "A number of the segmentation") for entry in flat]
        if len(numbers) % 2:
            raise InputError("A ring of the segmentation has an odd count of numbers.")
        if len(numbers) >= 6:
            rings.append(tuple(zip(numbers[::2], numbers[1::2], strict=True)))
        elif numbers:
            found.note("Not read: a ring of a segmentation with fewer than three points.")
    return tuple(rings)


def _keypoints(record: dict[str, Any]) -> tuple[Point, ...]:
    numbers = [
        number(entry, "A keypoint") for entry in fields.a_list(record.get("keypoints") or [], "keypoints")
    ]
    if len(numbers) % 3:
        raise InputError("Each keypoint needs three numbers.")
    return tuple((numbers[at], numbers[at + 1]) for at in range(0, len(numbers), 3) if numbers[at + 2])
