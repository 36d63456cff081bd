"""Reads a detector's list of COCO results. Its ids mean what the COCO file that it was run on says."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Final

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples
from annotators.core.files.decoding import JsonFile, shortened, stated_size
from annotators.core.files.gathering import check_name
from annotators.core.files.long_json import read_json
from annotators.core.files.tree import Tree, open_tree
from annotators.core.formats import ReadOptions
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.boxes.formats import coco_reader, fields
from annotators.domains.boxes.formats.coco_reader import ImageRecord, id_of

_MOST_ERRORS: Final = 100
_ADVICE: Final = "Name the COCO file that the model was run on (--coco-ids)."


class _Results(JsonFile):
    """Stands in for a whole COCO file, of which it is the annotations."""

    def __init__(self, tree: Tree, file: str, report: Report) -> None:
        self.where, self.value = file, {"annotations": read_json(tree, file, report).value}

    def entries(self, key: str) -> Sequence[Any]:
        listed: Sequence[Any] = self.value[key]
        return listed

    def place(self, key: str, index: int) -> str:
        return f"{self.where}, entry {index + 1}"


@dataclass
class _Ids:
    files: list[str] = field(default_factory=list)
    # The name and the size.
    images: dict[str, tuple[str, tuple[int, int]]] = field(default_factory=dict)
    categories: dict[str, str] = field(default_factory=dict)

    def add(self, parsed: JsonFile, report: Report) -> None:
        if not (isinstance(parsed.value, dict) and parsed.entries("images")):
            raise InputError("This is no COCO file with “images”, so it explains no ids.", parsed.where)
        self.files.append(parsed.where)
        for index, record in enumerate(parsed.entries("images")):
            try:
                key = id_of(record if isinstance(record, dict) else {}, "id")
                name = fields.a_text(record.get("file_name") or record.get("coco_url"), "file_name").strip()
            except InputError as error:
                raise InputError(error.message, parsed.place("images", index)) from error
            size = stated_size(record.get("width"), record.get("height"))
            if self.images.setdefault(key, (name, size))[0] != name:
                raise self._clash("image", key)
        for key, name in coco_reader.categories_of(parsed, report).items():
            if self.categories.setdefault(key, name) != name:
                raise self._clash("category", key)

    def _clash(self, kind: str, key: str) -> InputError:
        return InputError(
            f"The {kind} id {shortened(key)} has two meanings. {_ADVICE}", ", ".join(self.files)
        )


def lists_in(tree: Tree) -> list[str]:
    return [
        file
        for file in tree.with_suffix(".json")
        if _is_list(tree, file) and (file == tree.only or "image_id" in tree.signs(file))
    ]


def read(tree: Tree, files: list[str], options: ReadOptions, report: Report) -> Collection:
    ids, entries, labels = _ids(tree, files, options, report), list[Entry](), list[str]()
    tree.used.update(files, tree.images)
    for file in files:
        try:
            parsed = _Results(tree, file, report)
        except InputError as error:
            report.error(error.where or file, error.message)
            continue
        categories = dict(ids.categories)
        for name, (image, size) in _by_image(parsed, ids, categories, report).items():
            read_image = partial(coco_reader.read_image, parsed, categories, False, image)
            entries.append(Entry(file, None, name, read_image, size if all(size) else None))
        labels += categories.values()
    samples = Samples(tree, entries, options, report)
    return Collection("boxes", samples, LabelSet.named(labels), size=samples.size)


def _is_list(tree: Tree, file: str) -> bool:
    return tree.start(file).lstrip("\ufeff \t\r\n").startswith("[")


def _ids(tree: Tree, lists: list[str], options: ReadOptions, report: Report) -> _Ids:
    ids = _Ids()
    if options.coco_ids:
        with open_tree(options.coco_ids, report) as other:
            files = [other.only] if other.only else _sets_among(other, other.names)
            if not files:
                raise InputError("There is no COCO file here.", str(options.coco_ids))
            for file in files:
                ids.add(read_json(other, file, report), report)
        tree.used.update(_sets_among(tree, tree.names))
        return ids
    folders = set(map(names.folder_of, lists))
    for file in _sets_among(tree, [one for one in tree.names if names.folder_of(one) in folders]):
        tree.used.add(file)
        ids.add(read_json(tree, file, report), report)
    if ids.files:
        message = "The ids were looked up in this file, which lies beside the results."
        report.warn(", ".join(ids.files), f"{message} If the model was run on another, name it (--coco-ids).")
    return ids


def _sets_among(tree: Tree, files: list[str]) -> list[str]:
    found = (file for file in files if names.suffix_of(file) == ".json")
    return [file for file in found if coco_reader.is_coco(tree.signs(file)) and not _is_list(tree, file)]


def _by_image(
    parsed: _Results, ids: _Ids, categories: dict[str, str], report: Report
) -> dict[str, tuple[ImageRecord, tuple[int, int]]]:
    """Adds to `categories` those that only the results name, or only number."""
    found: dict[str, tuple[ImageRecord, tuple[int, int]]] = {}
    errors, numbered = 0, False
    for index, record in enumerate(parsed.entries("annotations")):
        report.progress.check()
        try:
            if not isinstance(record, dict):
                raise InputError("It is no object with “image_id”, “category_id” and “bbox”.")
            stated, size = _image(record, ids)
            if (key := id_of(record, "category_id")) not in categories and not ids.categories:
                label = fields.a_text(record.get("category_name"), "category_name").strip() or key
                check_name(label)
                categories[key] = label
            check_name(stated)
        except InputError as error:
            if (errors := errors + 1) <= _MOST_ERRORS:
                report.error(parsed.place("annotations", index), error.message)
            continue
        numbered |= stated.isdecimal()
        name = names.inside("", stated) or names.base_of(names.tidy(stated)) or "image"
        found.setdefault(name, (ImageRecord(), size))[0].annotations.append(index)
    if errors > _MOST_ERRORS:
        report.error(parsed.where, f"{errors - _MOST_ERRORS:,} more entries could not be read.")
    if numbered:
        message = "The images have only numbers, which were taken for names: 139 for 000139.jpg."
        report.warn(parsed.where, f"{message} If they are a COCO file's ids, name that file (--coco-ids).")
    return found


def _image(record: dict[str, Any], ids: _Ids) -> tuple[str, tuple[int, int]]:
    """Some detectors put the file's name, or its stem, where the id would be."""
    key = id_of(record, "image_id")
    if key in ids.images:
        return ids.images[key]
    stated = fields.a_text(record.get("file_name"), "file_name").strip()
    if ids.files and key.isdecimal() and not stated:
        raise InputError(f"{', '.join(ids.files)} has no image with the id {shortened(key)}. {_ADVICE}")
    return stated or key, (0, 0)
