"""Reads GREC tests. An isolated symbol belongs to the whole image, and a located one is a box."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, Final

from msgspec.structs import replace

from annotators.core.document import Value
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples
from annotators.core.files.decoding import Node, number, shortened
from annotators.core.files.gathering import Gathering, check_name
from annotators.core.files.lookup import ImageFinder, Match
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.label_models import by_stem, model_label, possible_models, with_models
from annotators.core.labels import Label, LabelSet, Tag, colour_for
from annotators.core.report import Report
from annotators.core.samples import Collection, Provenance
from annotators.domains.boxes.formats.fields import UNVALIDATED
from annotators.domains.boxes.formats.grec_files import (
    CANDIDATES,
    DESCRIPTION_SUFFIX,
    SERIES_FILE,
    TEST,
    TIME,
    ContestFile,
    label_of,
    parse,
    text_in,
)
from annotators.domains.boxes.shapes import Box, Thing, WholeImage

_DESCRIPTION: Final = re.compile(
    r"(?:^|\r)[^\S\r\n]*\[\s*(testname|models|images)\s*\]", re.IGNORECASE | re.MULTILINE
)
# Other programs write <test> too.
_TRUTH: Final = re.compile(r"[<:](testimage|modelspath|imagespath|model\s)", re.IGNORECASE)
_PARTS: Final = {
    "symbolname",
    "location",
    "orientation",
    "scalefactor",
    "time",
    "confidencerate",
    *CANDIDATES,
}


def _is_ours(tree: Tree, file: str) -> bool:
    if names.suffix_of(file) == ".test":
        return bool(_DESCRIPTION.search(tree.start(file)))
    signs = tree.signs(file)
    return "testresult" in signs or ("test" in signs and bool(_TRUTH.search(tree.start(file))))


def detect(tree: Tree) -> bool:
    return any(_is_ours(tree, file) for file in tree.with_suffix(".xml", ".test"))


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    files = list(_parsed(tree, report))
    if any(one.kind == "truth" for one in files):
        for one in files:
            if one.kind == "result":
                report.tally(
                    one.file, "Not read: results that lie beside ground truth. Name the file itself."
                )
        files = [one for one in files if one.kind != "result"]
    tree.used.update(_companions(tree, files))
    labels = _labels(tree, files, options, report)
    finder, entries = ImageFinder(tree, report), list[Entry]()
    described = {one.test: one for one in files if one.kind == "description"}
    several = len({one.test for one in files}) > 1
    taken: set[str] = set()
    for one in sorted(files, key=lambda one: one.kind == "description"):
        layout = described.get(one.test, one) if one.kind == "result" else one
        if one.has_noise and options.wants_images:
            report.tally(one.file, "Not read: the parameters of the test's noise.")
        for stated, node in one.images:
            report.progress.check()
            name, image = _image(tree, finder, layout, stated, several)
            entry = Entry(one.file, image, name, partial(_read_image, one, node))
            if node is not None or entry.item not in taken:
                entries.append(entry)
                taken.add(entry.item)
    samples = Samples(tree, entries, options, report)
    return Collection(
        "boxes", samples, labels, "" if several or not files else files[0].test, size=samples.size
    )


def _parsed(tree: Tree, report: Report) -> Iterator[ContestFile]:
    for file in tree.with_suffix(".xml", ".test"):
        damaged = names.suffix_of(file) == ".xml" and not tree.signs(file)
        if file == tree.only or damaged or _is_ours(tree, file):
            tree.used.add(file)
            try:
                yield parse(tree, file, report)
            except InputError as error:
                report.error(error.where or file, error.message)


def _companions(tree: Tree, files: list[ContestFile]) -> Iterator[str]:
    """The files of a generated test that hold no further truth."""
    for one in files:
        beside = (_path(one, "", name) for name in (one.test + DESCRIPTION_SUFFIX, SERIES_FILE))
        twins = (_path(one, one.images_path, f"{names.without_suffix(name)}.vec") for name, _ in one.images)
        yield from filter(None, map(tree.find, (*beside, *(twins if one.generated else ()))))


def _path(owner: ContestFile, folder: str, name: str) -> str | None:
    return names.inside(names.folder_of(owner.file), names.under(folder, name))


def _image(
    tree: Tree, finder: ImageFinder, owner: ContestFile, stated: str, several: bool
) -> tuple[str, Match | None]:
    """The item's name if its image is missing, and the image."""
    path = _path(owner, owner.images_path, stated)
    if (found := tree.find(path)) and tree.is_image(found):
        return found, Match(found)
    base = names.inside("", stated) or names.portable(names.base_of(names.tidy(stated)))
    if owner.kind == "result":
        path = None
    # Tests number their images alike, so among several the name alone tells nothing.
    if several:
        return path or names.under(names.portable(owner.test), base), None
    return path or base, finder.for_path(owner.file, stated)


def _labels(tree: Tree, files: list[ContestFile], options: ReadOptions, report: Report) -> LabelSet:
    """Also sets the model files aside, which are no items."""
    beside: dict[str, list[str]] = {}
    for image in possible_models(tree):
        beside.setdefault(names.folded(names.folder_of(image)), []).append(image)
    stems = {folder: by_stem(images) for folder, images in beside.items()}
    labels: dict[str, Label] = {}
    for one in files:
        folder, of_images = (_path(one, path, "_") for path in (one.models_path, one.images_path))
        here = stems.get(names.folded(names.folder_of(folder)), {}) if folder else {}
        if one.models_path and folder != of_images:
            tree.used.update(file for group in here.values() for file in group)
        for model in one.models.values():
            report.progress.check()
            name = label_of(model)
            found = {*here.get(name, ()), *filter(None, [tree.find(_path(one, one.models_path, model))])}
            tree.used.update(found)
            try:
                check_name(name)
            except InputError as error:
                report.error(one.file, error.message)
                continue
            if name not in labels:
                made = model_label(tree, name, sorted(found), report.warn) if options.wants_images else None
                if options.wants_images and not found:
                    report.tally(one.file, "A model's file was not found, so its label has no picture.")
                labels[name] = made or Label(name, colour_for(0))
            label = labels[name]
            if one.domain not in ("", "misc") and all(tag.name != "domain" for tag in label.tags):
                labels[name] = replace(label, tags=(Tag("domain", one.domain), *label.tags))
    return with_models(LabelSet(), labels.values())


def _read_image(owner: ContestFile, node: Node | None, found: Gathering) -> None:
    if node is None:
        found.annotated = False
        return
    if owner.generated:
        found.provenance = Provenance("generated")
    found.mark_unvalidated(node.get(UNVALIDATED))
    if owner.kind == "result":
        found.properties[TEST] = owner.test
    symbols = list(node.iter("refmodel", "symbol"))
    found.expect(len(symbols))
    for child in node:
        if child.tag not in ("refmodel", "symbol", "imagename"):
            found.note(f"Not read: an image's <{shortened(child.tag)}>.")
    for symbol in symbols:
        try:
            found.add(_symbol(symbol, owner.models, found))
        except InputError as error:
            found.skip(f"{owner.file}:{symbol.sourceline}", error)


def _model(node: Node, models: Mapping[str, str]) -> str:
    if node.tag == "symbol":
        if not (name := text_in(node, "symbolname")):
            raise InputError("The <symbol> has no <symbolname>.")
        return name
    key = node.get("ref", str(next(iter(node.values()), ""))).strip()
    if key not in models:
        raise InputError(f"No <model> has the id “{shortened(key)}”.")
    return models[key]


def _optional(node: Node, tag: str) -> float | None:
    return number(text, f"<{tag}>") if (text := text_in(node, tag)) else None


def _symbol(node: Node, models: Mapping[str, str], found: Gathering) -> Thing:
    seen = set()
    for child in node:
        if child.tag not in _PARTS:
            found.note(f"Not read: a symbol's <{shortened(child.tag)}>.")
        elif child.tag in seen:
            raise InputError(f"The symbol has more than one <{child.tag}>.")
        seen.add(child.tag)
    attributes: dict[str, Value] = {
        name: label_of(text) for tag, name in CANDIDATES.items() if (text := text_in(node, tag))
    }
    if (time := _optional(node, "time")) is not None:
        attributes[TIME] = time
    shared: dict[str, Any] = {
        "id": found.next_id,
        "label": label_of(_model(node, models)),
        "attributes": attributes,
        "confidence": _optional(node, "confidencerate"),
        "orientation_degrees": _optional(node, "orientation"),
        "scale": stated_scale(_optional(node, "scalefactor"), found),
    }
    if (place := node.find("location")) is None:
        return WholeImage(**shared)
    x1, y1, x2, y2 = (number(place.get(key), f"{key} of <location>") for key in ("x1", "y1", "x2", "y2"))
    return Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2), **shared)


def stated_scale(scale: float | None, found: Gathering) -> float | None:
    if scale is not None and scale <= 0:
        found.note("A scale of 0 or less was read as unknown.")
        return None
    return scale
