"""The objects of one side. COCO is taken as it is, since a document keeps neither ids nor stated areas."""

import math
from array import array
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from sys import intern
from typing import Any, Final, NamedTuple

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import JsonFile, number, shortened
from annotators.core.files.long_json import is_list, read_json
from annotators.core.files.tree import Tree, open_tree
from annotators.core.geometry import enclose, ring_area
from annotators.core.metrics import Loaded, Side
from annotators.domains.boxes.formats import fields
from annotators.domains.boxes.formats.conversions import rings_of, shapes_of
from annotators.domains.boxes.kept import Dots, Mask
from annotators.domains.boxes.shapes import Shape

_MAX_ERRORS: Final = 100
_NO_SCORE: Final = "A detection has no score, and was given 1."


class Object(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    area: float
    score: float
    crowd: bool
    label: str
    # Of the element that it was made from, if any.
    id: str = ""


@dataclass(slots=True)
class Scene:
    """One image. Only COCO gives it an id, and the labels that its file's category ids stand for."""

    id: str | None = None
    categories: Mapping[str, str] = field(default_factory=dict)
    # Decides between equal scores in different images.
    order: tuple[int, str] = (0, "")
    # The objects, in a quarter of the memory: the seven numbers of each, and its label and id.
    _numbers: "array[float]" = field(default_factory=lambda: array("d"))
    _words: list[str] = field(default_factory=list)

    def add(self, one: Object) -> None:
        self._numbers.extend(one[:7])
        self._words += one[7:]

    @property
    def labels(self) -> list[str]:
        return self._words[::2]

    @property
    def objects(self) -> list[Object]:
        numbers, words = iter(self._numbers), iter(self._words)
        rows = zip(*[numbers] * 7, words, words, strict=True)
        return [
            Object(x, y, w, h, area, score, bool(crowd), a, b)
            for x, y, w, h, area, score, crowd, a, b in rows
        ]


def load(side: Side) -> list[Loaded]:
    files, loaded = list[str](), list[Loaded]()
    if not side.in_memory:
        with open_tree(side.path, side.report) as tree:
            files = _coco_files(tree, side)
            loaded = [item for file in files for item in _read(tree, file, side)]
    if not files:
        loaded = [_converted(item, side) for item in side.samples(side.format_key)]
    if side.in_memory and side.role == "truth":
        _number(loaded, side)
    if side.role == "result":
        _warn_of_labels(loaded, side)
    return loaded


def _number(truth: list[Loaded], side: Side) -> None:
    """As a COCO export does, so that a list of results that was made for the export finds its images."""
    categories = {str(at): name for at, name in enumerate(side.classes, start=1)}
    for at, scene in enumerate((item.value for item in truth if item.value is not None), start=1):
        scene.id, scene.categories, scene.order = str(at), categories, (at, "")


def _coco_files(tree: Tree, side: Side) -> list[str]:
    if side.format_key not in (None, "coco"):
        return []
    files = [
        file
        for file in tree.with_suffix(".json")
        if "shapes" not in (signs := tree.signs(file))
        and (file == tree.only or signs & {"images", "annotations", "categories", "image_id", "segmentation"})
    ]
    # The published sets keep captions and keypoints of the same images beside the instances.
    instances = [file for file in files if "instances" in names.base_of(file)]
    for file in files if instances else ():
        if file not in instances:
            side.report.warn(file, "Not read: only the files named “instances” were.")
    return instances or files


def _read(tree: Tree, file: str, side: Side) -> list[Loaded]:
    try:
        parsed = read_json(tree, file, side.report)
        if isinstance(parsed.value, dict) and "images" in parsed.value:
            return _whole_set(parsed, side)
        if side.role == "truth":
            raise InputError("Ground truth in COCO needs “images” and “categories”. Are the two swapped?")
        return _bare_list(parsed, side)
    except InputError as error:
        if side.role == "truth" and tree.only:
            raise InputError(error.message, error.where or file) from error
        side.report.error(error.where or file, error.message)
        return []


def _whole_set(parsed: JsonFile, side: Side) -> list[Loaded]:
    categories = dict(_named(parsed, "categories", "name"))
    if len(set(categories.values())) < len(categories):
        side.report.warn(parsed.where, "Categories that have the same name were scored as one.")
    if parsed.value.get("annotations") is None:
        raise InputError("The file has no “annotations”.")
    images = dict(_named(parsed, "images", "file_name"))
    scenes = {key: Scene(key, categories, _order(key)) for key in images}
    spoilt = _fill(parsed, parsed.entries("annotations"), scenes, side)
    for key in sorted(spoilt) if side.role == "truth" else ():
        side.report.error(parsed.where, f"{images[key]} was not scored, as only part of its truth was read.")
    return [
        Loaded(
            names.inside("", name) or names.base_of(names.tidy(name)),
            parsed.where,
            None if side.role == "truth" and key in spoilt else scenes[key],
        )
        for key, name in images.items()
    ]


def _named(parsed: JsonFile, kind: str, name_key: str) -> Iterator[tuple[str, str]]:
    seen: dict[str, str] = {}
    for index, record in enumerate(parsed.entries(kind)):
        try:
            key = _id(record, "id")
            name = fields.a_text(record.get(name_key), name_key).strip() or key
            if seen.setdefault(key, name) != name:
                raise InputError(f"Two {kind} have the id {shortened(key)}.")
        except InputError as error:
            raise InputError(error.message, parsed.place(kind, index)) from error
        yield key, name


def _order(key: str) -> tuple[int, str]:
    return (int(key), "") if key.isdecimal() and len(key) < 100 else (0, key)


def _bare_list(parsed: JsonFile, side: Side) -> list[Loaded]:
    records = parsed.value.get("annotations") if isinstance(parsed.value, dict) else parsed.value
    if records is None or not is_list(records):
        raise InputError("This is neither a list of COCO results nor a COCO set.")
    truth = [item for item in side.truth if item.value is not None]
    if side.single:
        own = {"image_id": truth[0].value.id}
        records = [record | own if isinstance(record, dict) else record for record in records]
    scenes = {item.value.id: Scene(categories=item.value.categories) for item in truth}
    if None in scenes or len(scenes) < len(truth):
        raise InputError("A list of results names images by id, so the truth must be one COCO file.")
    _fill(parsed, records, scenes, side)
    return [Loaded(item.name, parsed.where, scenes[item.value.id]) for item in truth]


def _fill(parsed: JsonFile, records: Iterable[Any], scenes: Mapping[str, Scene], side: Side) -> set[str]:
    """Returns the ids of the images that lost an object."""
    spoilt, errors = set(), 0
    for index, record in enumerate(records):
        side.report.progress.check()
        key = None
        try:
            if (key := _id(record, "image_id")) not in scenes:
                raise InputError(f"No image that can be scored has the id {shortened(key)}.")
            category = _id(record, "category_id")
            if label := scenes[key].categories.get(category):
                scenes[key].add(_object(record, label, parsed.where, side))
            elif side.role == "truth":
                raise InputError(f"No category has the id {shortened(category)}.")
            else:
                side.report.tally(f"category {shortened(category)}", "Ignored: no category has this id.")
        except InputError as error:
            spoilt |= {key} if key is not None and key in scenes else set()
            if (errors := errors + 1) <= _MAX_ERRORS:
                in_set = isinstance(parsed.value, dict)
                where = parsed.place("annotations", index) if in_set else parsed.where
                side.report.error(where, f"Entry {index + 1}: {error.message}")
    if errors > _MAX_ERRORS:
        side.report.error(parsed.where, f"{errors - _MAX_ERRORS:,} more entries could not be read.")
    return spoilt


def _id(record: Any, key: str) -> str:
    value = record.get(key) if isinstance(record, dict) else None
    if value is None or isinstance(value, list | dict):
        raise InputError(f"“{key}” is missing.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _object(record: dict[str, Any], label: str, where: str, side: Side) -> Object:
    x, y, width, height = _bbox(record)
    if width < 0 or height < 0:
        side.report.tally(where, "A box has a negative width or height, and matches nothing.")
    if side.role == "truth":
        area = width * height if record.get("area") is None else number(record["area"], "The area")
        crowd = fields.a_flag(record.get("iscrowd"), "iscrowd") or record.get("dont_care") is True
        return Object(x, y, width, height, area, math.nan, crowd, label)
    if record.get("score") is None:
        side.report.tally(where, _NO_SCORE)
    score = 1.0 if record.get("score") is None else number(record["score"], "The score")
    return Object(x, y, width, height, width * height, score, False, label)


def _bbox(record: dict[str, Any]) -> list[float]:
    rings = record.get("segmentation")
    if not record.get("bbox") and rings and isinstance(rings, list):
        flat = [number(one, "A point") for ring in rings for one in fields.a_list(ring, "A ring")]
        if flat and len(flat) % 2 == 0:
            x0, y0, x1, y1 = enclose(zip(flat[::2], flat[1::2], strict=True))
            return [x0, y0, x1 - x0, y1 - y0]
    bbox = record.get("bbox")
    if not isinstance(bbox, list) or len(bbox) != 4:
        raise InputError("It needs a bbox of four numbers: x, y, width and height.")
    return [number(value, "A number of the bbox") for value in bbox]


def _converted(item: Loaded, side: Side) -> Loaded:
    if not item.usable:
        return item
    scene = Scene()
    for shape in shapes_of(item.value):
        # Points within an object are its keypoints.
        if isinstance(shape, Dots) and shape.parent:
            continue
        x0, y0, x1, y1 = shape.bounds
        width, height = round(x1 - x0, 10), round(y1 - y0, 10)
        if side.role == "result" and shape.confidence is None:
            side.report.tally(item.where, _NO_SCORE)
        area = _area(shape) if side.role == "truth" else width * height
        score = 1.0 if shape.confidence is None else shape.confidence
        crowd = shape.dont_care or shape.attributes.get("iscrowd") is True
        scene.add(Object(x0, y0, width, height, area, score, crowd, intern(shape.label), intern(shape.id)))
    return Loaded(item.name, item.where, scene)


def _area(shape: Shape) -> float:
    return sum(shape.runs[1::2]) if isinstance(shape, Mask) else sum(map(ring_area, rings_of(shape)))


def _warn_of_labels(results: list[Loaded], side: Side) -> None:
    scenes = [item.value for item in side.truth if item.value is not None]
    declared = {id(scene.categories): scene.categories for scene in scenes}
    known = {label for scene in scenes for label in scene.labels}
    known.update(label for categories in declared.values() for label in categories.values())
    for label in sorted({label for item in results for label in item.value.labels} - known):
        side.report.tally(f"“{shortened(label)}”", "Ignored: the truth has no such label.")
