"""Reads YOLO: one text file for each image, with a class and fractions of the image's size on each line."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples, skim_entries
from annotators.core.files.decoding import JsonFile, number, stated_size, whole_number
from annotators.core.files.gathering import Gathering
from annotators.core.files.lookup import ImageFinder, expected_image
from annotators.core.files.sharing import any_file
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.geometry import Point, rounded
from annotators.core.labels import LabelSet
from annotators.core.limits import MAX_LABELS
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.boxes.formats.conversions import as_rotated_box
from annotators.domains.boxes.formats.fields import an_object
from annotators.domains.boxes.formats.text_files import element_lines
from annotators.domains.boxes.formats.yolo_classes import SIZES_FILE, Classes, class_files, read_classes
from annotators.domains.boxes.kept import Dots
from annotators.domains.boxes.shapes import Box, Polygon

_IMAGE_LISTS: Final = re.compile(r"(^|/)(train|val|valid|test|trainval)\d*\.txt$", re.IGNORECASE)
# Real files overshoot 0..1 a little. Beyond this, the numbers are something else, such as pixels.
_LOWEST, _HIGHEST = -1.0, 2.0
# What six decimals can move a corner by, as a share of the image's longer side.
_ROUNDING: Final = 2e-6


def _fields(line: str) -> list[str]:
    line = line.partition("#")[0].strip()
    # A comma between digits is a decimal mark, unless nothing else parts the numbers.
    parts = [part.rstrip(",") for part in line.replace(";", " ").split()]
    return line.split(",") if len(parts) == 1 else [part for part in parts if part]


def _looks_like_labels(start: str) -> bool:
    for line in start.splitlines()[:5]:
        parts = _fields(line)
        with suppress(InputError):
            fractions = (_LOWEST <= number(part, "") <= _HIGHEST for part in parts[1:5])
            if len(parts) >= 5 and all(fractions) and whole_number(parts[0], "") >= 0:
                return True
    return False


def _starts_like_labels(tree: Tree, file: str) -> bool:
    return _looks_like_labels(tree.start(file))


def _in_labels_folder(file: str) -> bool:
    return "labels" in file.lower().split("/")[:-1]


def detect(tree: Tree) -> bool:
    texts = tree.with_suffix(".txt")
    if any_file(tree, texts, _starts_like_labels):
        return True
    # A set may hold only empty or faulty label files.
    lists = class_files(tree) if texts else []
    finder = ImageFinder(tree, Report())
    return bool(lists) and any(_in_labels_folder(f) or finder.twins(f) for f in texts if f not in lists)


@dataclass
class _Set:
    """What only all the lines together can tell."""

    highest_class: int = -1
    # Nine numbers are a rotated box, unless other lines show that the set holds polygons.
    has_polygons: bool = False

    def add(self, other: "_Set") -> None:
        self.highest_class = max(self.highest_class, other.highest_class)
        self.has_polygons |= other.has_polygons


def _skim(tree: Tree, file: str, report: Report) -> _Set:
    own = _Set()
    for parts in (_fields(line) for _, line in element_lines(tree, file, report)):
        own.has_polygons |= len(parts) == 7 or len(parts) > 10
        with suppress(InputError):
            if len(parts) >= 5 and (found := whole_number(parts[0], "")) < MAX_LABELS:
                own.highest_class = max(own.highest_class, found)
    return own


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    finder, whole = ImageFinder(tree, report), _Set()
    lists = [file for file in class_files(tree) if not _is_label_file(tree, finder, file)]
    # Without its names every label would be wrong, so a broken list stops the reading.
    classes = [read_classes(tree, file, report) for file in lists]
    sizes = _sizes(tree, report)
    tree.used.update(lists, filter(_IMAGE_LISTS.search, tree.names))
    files = [
        file
        for file in tree.with_suffix(".txt")
        if file not in lists
        and (
            file == tree.only
            or finder.twins(file)
            or _in_labels_folder(file)
            or _starts_like_labels(tree, file)
        )
    ]
    tree.used.update(files)
    chosen: dict[str, Classes | None] = {}

    def entries_of(file: str, own: _Set) -> list[Entry]:
        whole.add(own)
        if (folder := names.folder_of(file)) not in chosen:
            chosen[folder] = _nearest(classes, file, report)
        name, size = sizes.get(file, (expected_image(file, "", "images"), None))
        image = finder.twin(file, name) if file in sizes else finder.for_file(file)
        if image is None and size is None and options.size_of:
            size = options.size_of(name)
        if image is None and size is None:
            raise InputError("The image was not found. YOLO's numbers need its size.", file)
        return [Entry(file, image, name, partial(_read_file, tree, chosen[folder], whole), size)]

    entries = skim_entries(tree, files, _skim, entries_of, report)
    used = [known for known in classes if known in chosen.values()] or classes[:1]
    labels = [name for known in used for name in known.names]
    if None in chosen.values():
        report.warn(
            "", "No data.yaml, obj.names or classes.txt names the classes, so their numbers are the labels."
        )
        labels += map(str, range(whole.highest_class + 1))
    samples = Samples(tree, entries, options, report, apart=True)
    return Collection("boxes", samples, LabelSet.named(labels), size=samples.size)


def _is_label_file(tree: Tree, finder: ImageFinder, file: str) -> bool:
    """An image may happen to be called classes.png."""
    if names.suffix_of(file) != ".txt":
        return False
    start = tree.start(file)
    return _looks_like_labels(start) or (
        not start.strip() and bool(finder.twins(file) or _in_labels_folder(file))
    )


def _nearest(classes: list[Classes], file: str, report: Report) -> Classes | None:
    """A trainer goes by the YAML file; a labelling tool leaves a list in each folder."""
    above = names.folders_above(file)
    around = [known for known in classes if names.folder_of(known.file) in above]
    ranked = sorted(
        around or classes,
        key=lambda known: (
            names.suffix_of(known.file) not in (".yaml", ".yml"),
            above.index(names.folder_of(known.file)) if around else 0,
        ),
    )
    if any(known.names != ranked[0].names for known in ranked):
        report.tally(above[0], f"Several files name the classes differently; {ranked[0].file} was used.")
    return ranked[0] if ranked else None


def _sizes(tree: Tree, report: Report) -> dict[str, tuple[str, tuple[int, int]]]:
    sizes = {}
    for file in (file for file in tree.names if names.base_of(file) == SIZES_FILE):
        tree.used.add(file)
        folder = names.folder_of(file)
        try:
            for labels, facts in an_object(JsonFile(tree.read(file), file, report).value, "The file").items():
                size = stated_size(an_object(facts, "Each entry").get("width"), facts.get("height"))
                if image := names.inside(folder, str(facts.get("image"))):
                    sizes[names.under(folder, names.tidy(labels))] = image, size
        except InputError as error:
            report.error(error.where or file, error.message)
    return sizes


def _read_file(tree: Tree, classes: Classes | None, whole: _Set, found: Gathering) -> None:
    if not found.width:
        raise InputError("Without its image's size, YOLO's numbers cannot be read.")
    # The first pass over the file has reported on its encoding.
    for line_number, line in element_lines(tree, found.where, Report()):
        try:
            if parts := _fields(line):
                _read_line(parts, classes, whole, found)
        except InputError as error:
            found.skip(f"{found.where}:{line_number}", error)


def _label(text: str, classes: Classes | None) -> str:
    index = whole_number(text, "The class")
    if classes and not 0 <= index < len(classes.names):
        raise InputError(f"There is no class {index}: {classes.file} names {len(classes.names)}, from 0.")
    if not 0 <= index < MAX_LABELS:
        raise InputError(f"The class {index:,} must lie between 0 and {MAX_LABELS - 1:,}.")
    return classes.names[index] if classes else str(index)


def _read_line(parts: list[str], classes: Classes | None, whole: _Set, found: Gathering) -> None:
    shared: dict[str, Any] = {"id": found.next_id, "label": _label(parts[0], classes)}
    values = [number(part, f"Number {place}") for place, part in enumerate(parts[1:], start=2)]
    task = classes.task if classes else ""
    if classes and classes.keypoints and len(values) > 5:
        count, each = classes.keypoints
        if len(values) != 4 + count * each:
            raise InputError(
                f"With {count} keypoints a line needs {5 + count * each} numbers, not {len(parts)}."
            )
        marked = (values[at : at + each] for at in range(4, len(values), each))
        points = _pixels([value for point in marked if any(point[2:] or point) for value in point[:2]], found)
        found.add(_box(values[:4], found, shared))
        if points:
            found.note("Keypoints were kept as points within their object, without names or visibility.")
            found.add(Dots(points, id=found.next_id, label=shared["label"], parent=shared["id"]))
    elif len(values) == 4:
        found.add(_box(values, found, shared))
    elif len(values) == 5 and 0 <= values[4] <= 1:
        found.note("The sixth number of a line was read as the box's confidence.")
        found.add(_box(values[:4], found, {**shared, "confidence": values[4]}))
    elif len(values) >= 6 and len(values) % 2 == 0:
        points = _pixels(values, found)
        may_turn = task == "obb" or not (task == "segment" or whole.has_polygons)
        slack = _ROUNDING * max(found.width, found.height) + 2e-4
        found.add(
            (as_rotated_box(points, slack, **shared) if may_turn else None) or Polygon((points,), **shared)
        )
    else:
        raise InputError(
            f"The line has {len(parts)} numbers. A box needs 5, and an outline a class and x y pairs."
        )


def _check_fractions(values: list[float]) -> None:
    for value in values:
        if not _LOWEST <= value <= _HIGHEST:
            raise InputError(
                f"{value:g} is far outside 0..1. YOLO needs fractions of the image's size, not pixels."
            )


def _pixels(values: list[float], found: Gathering) -> tuple[Point, ...]:
    _check_fractions(values)
    pairs = zip(values[::2], values[1::2], strict=True)
    return tuple(rounded((x * found.width, y * found.height), 4) for x, y in pairs)


def _box(values: list[float], found: Gathering, shared: dict[str, Any]) -> Box:
    _check_fractions(values)
    cx, cy, width, height = values
    if min(width, height) < 0:
        found.note("A box had a negative width or height, and was put right.")
    near = (cx - abs(width) / 2) * found.width, (cy - abs(height) / 2) * found.height
    far = (cx + abs(width) / 2) * found.width, (cy + abs(height) / 2) * found.height
    return Box(*rounded(near, 4), *rounded(far, 4), **shared)
