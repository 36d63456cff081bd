"""Writes a GREC test: its description, its images, and the truth or else a result file."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Final

from lxml import etree

from annotators.core.files import names
from annotators.core.files.decoding import Node
from annotators.core.files.encoding import NOT_IN_A_LINE, numbers_text, xml_bytes
from annotators.core.files.output import Output
from annotators.core.files.placing import Placer, flat_names, opens_anywhere
from annotators.core.formats import WriteOptions
from annotators.core.images import Page
from annotators.core.labels import LabelSet, Tag
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.boxes.formats.conversions import named
from annotators.domains.boxes.formats.fields import unvalidated_mark
from annotators.domains.boxes.formats.grec_files import CANDIDATES, TEST, TIME
from annotators.domains.boxes.shapes import Box, Shape, Thing

_MODELS: Final = "models"
_PARTICIPANT: Final = "truthmark"
_DOMAINS: Final = ("architecture", "electronic")
_LOST: Final[Mapping[str, Callable[[Thing], bool]]] = {
    "text": lambda thing: bool(thing.text),
    "nesting": lambda thing: thing.parent is not None,
    "groups": lambda thing: thing.group is not None,
    "levels": lambda thing: bool(thing.level),
    "languages and directions": lambda thing: bool(thing.language or thing.direction),
    "baselines": lambda thing: isinstance(thing, Shape) and bool(thing.baseline),
    "the program that suggested an element": lambda thing: bool(thing.suggested_by),
}


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    test = names.portable(re.sub(r"[/\[\]]", "_", collection.name.strip()) or "test")
    wanted = flat_names(collection)
    folder = posixpath.commonpath([names.folder_of(name) for name in wanted.values()])
    if not folder or names.folded(folder).split("/")[0] == _MODELS or folder.endswith("]"):
        folder, wanted = "images", {item: f"images/{name}" for item, name in wanted.items()}
    placer = Placer(wanted, output, options, report, opens=_opens)
    models = _write_models(collection.labels, output, options, report)
    ids = {label: f"m{at}" for at, label in enumerate(models)}
    listed, nodes = [], []
    for sample in collection.samples:
        image = placer.place(sample).image.removeprefix(f"{folder}/")
        listed.append(image)
        things = _things(sample, options.result_file, report)
        if sample.document and options.result_file:
            nodes.append(_image_result(sample, image, things, models))
        elif sample.document:
            nodes.append(_test_image(sample, image, things, ids))
        report.wrote(len(things))
    head = {"testname": test, "modelspath": _MODELS, "imagespath": folder}
    sections = {
        **{key: [value] for key, value in head.items()},
        "models": [*models.values()],
        "images": listed,
    }
    lines = (f"{line}\n" for key, values in sections.items() for line in (f"[{key}]", *values))
    output.write(f"{test}.test", "".join(lines).encode())
    if options.result_file:
        root = etree.Element("testresult")
        _put(root, "testname", test)
        _put(root, "participant", _PARTICIPANT)
    else:
        root = etree.Element("test", _kind_of_test(listed, nodes, collection.labels))
        for tag, text in (*head.items(), ("noise", None)):
            _put(root, tag, text)
        for label, model in models.items():
            etree.SubElement(root, "model", id=ids[label], name=model)
    root.extend(nodes)
    if nodes:
        output.write(
            f"{_PARTICIPANT}-{test}.xml" if options.result_file else f"{test}.gt.xml", xml_bytes(root)
        )


def _opens(page: Page, suffix: str) -> bool:
    return suffix == ".vec" or opens_anywhere(page, suffix)


def _domain(labels: LabelSet) -> str:
    shared = (one for one in _DOMAINS if labels and all(Tag("domain", one) in label.tags for label in labels))
    return next(shared, "misc")


def _kind_of_test(images: Sequence[str], nodes: Sequence[Node], labels: LabelSet) -> dict[str, str]:
    vectorial = all(names.suffix_of(image) == ".vec" for image in images)
    segmented = all(len(node) == 1 and node.find("*/location") is None for node in nodes)
    return {
        "format": "vectorial" if vectorial else "bitmap",
        "segmented": str(segmented).lower(),
        "applicationdomain": _domain(labels),
    }


def _write_models(labels: LabelSet, output: Output, options: WriteOptions, report: Report) -> dict[str, str]:
    """The model's file name for each label."""
    models, written, carried = {}, set(), Tag("domain", _domain(labels))
    for label in labels:
        stem = NOT_IN_A_LINE.sub("\ufffd", label.name).strip()
        if stem != label.name:
            report.tally(stem, "A label lost its control characters, or the spaces around it.")
        stem = names.without_suffix(stem) if names.suffix_of(stem) == ".vec" else stem
        file = f"{stem}.png"
        fits = names.portable(file) == file and "/" not in file and names.folded(file) not in written
        if label.picture and options.images and fits:
            output.write(f"{_MODELS}/{file}", label.picture)
            written.add(names.folded(file))
            report.tally(stem, "The model is the label's small picture, not the file that it was made from.")
        else:
            file = f"{stem}.vec"
            report.tally(stem, f"The test names a model whose file is not written. Put it into {_MODELS}/.")
        if lost := sum(tag != carried for tag in label.tags):
            report.tally(stem, "Not written: GREC has no place for a label's tags.", lost)
        models[label.name] = file
    return models


def _things(sample: Sample, as_result: bool, report: Report) -> list[Thing]:
    if sample.document is None:
        return []
    every = sample.of_kind(Thing)
    things = [thing for thing in every if not thing.dont_care]
    lost = {what: sum(map(has, things)) for what, has in _LOST.items()}
    lost["“don't care” regions"] = len(every) - len(things)
    lost["item properties"] = len(sample.document.properties.keys() - {TEST})
    lost["attributes"] = sum(len(t.attributes) > (len(_extras(t)) if as_result else 0) for t in things)
    lost["confidences in ground truth"] = 0 if as_result else sum(t.confidence is not None for t in things)
    for what, count in lost.items():
        if count:
            report.tally(sample.name, f"Not written: GREC has no place for {what}.", count)
    for thing in things:
        if isinstance(thing, Shape) and not isinstance(thing, Box):
            report.tally(sample.name, f"{named(thing)} was written as its enclosing box.")
    if not things and not as_result:
        report.tally(sample.name, "The image has no symbol, which the published format does not provide for.")
    return things


def _extras(thing: Thing) -> dict[str, str | float]:
    """The attributes that a result file can hold, by its tags."""
    given = thing.attributes
    extras: dict[str, str | float] = {
        tag: name for tag, key in CANDIDATES.items() if isinstance(name := given.get(key), str)
    }
    if isinstance(time := given.get(TIME), int | float) and not isinstance(time, bool):
        extras["time"] = time
    return extras


def _spelt(value: str | float) -> str:
    if isinstance(value, str):
        return NOT_IN_A_LINE.sub("\ufffd", value)
    return numbers_text(value)


def _put(parent: Node, tag: str, value: str | float | None = None) -> Node:
    node = etree.SubElement(parent, tag)
    node.text = None if value is None else _spelt(value)
    return node


def _put_known(node: Node, values: Mapping[str, str | float | None]) -> None:
    for tag, value in values.items():
        if value is not None:
            _put(node, tag, value)


def _put_pose(node: Node, thing: Thing) -> None:
    if isinstance(thing, Shape):
        edges = zip(("x1", "y1", "x2", "y2"), map(_spelt, thing.bounds), strict=True)
        etree.SubElement(node, "location", dict(edges))
    _put_known(node, {"orientation": thing.orientation_degrees, "scalefactor": thing.scale})


def _test_image(sample: Sample, image: str, things: Sequence[Thing], ids: Mapping[str, str]) -> Node:
    node = etree.Element("testimage", {"name": image, **unvalidated_mark(sample)})
    for thing in things:
        _put_pose(etree.SubElement(node, "refmodel", ref=ids[thing.label]), thing)
    return node


def _image_result(sample: Sample, image: str, things: Sequence[Thing], models: Mapping[str, str]) -> Node:
    node = etree.Element("imageresult", unvalidated_mark(sample))
    _put(node, "imagename", image)
    for thing in things:
        symbol, extras = _put(node, "symbol"), _extras(thing)
        _put(symbol, "symbolname", models[thing.label])
        _put_pose(symbol, thing)
        _put_known(symbol, {"time": extras.pop("time", None), "confidencerate": thing.confidence})
        for tag, name in extras.items():
            _put(symbol, tag, models.get(str(name), f"{name}.vec"))
    return node
