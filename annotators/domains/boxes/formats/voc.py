"""Pascal VOC: one XML file for each image. Officially pixels count from 1, and both ends are included."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Final, NamedTuple

from lxml import etree

from annotators.core.document import Value
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples, skim_entries
from annotators.core.files.decoding import Node, number, parse_xml, stated_size, with_plain_tags
from annotators.core.files.encoding import NOT_XML, writable, xml_bytes
from annotators.core.files.gathering import Gathering
from annotators.core.files.lookup import ImageFinder, expected_image
from annotators.core.files.output import Output
from annotators.core.files.placing import Placer, flat_name, leave_out_if_bare
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions, WriteOptions
from annotators.core.limits import MAX_ELEMENTS
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.boxes.formats.conversions import (
    OF_DOCUMENTS,
    named,
    report_lost,
    report_whole_images,
    shapes_of,
)
from annotators.domains.boxes.formats.fields import UNVALIDATED, a_flag, unvalidated_mark
from annotators.domains.boxes.shapes import Box, RotatedBox, Shape

_IMAGES: Final = "JPEGImages"
_EDGES: Final = ("xmin", "ymin", "xmax", "ymax")
_FLAGS: Final = ("truncated", "difficult", "occluded")
_LOST: Final = ("text", "groups", "confidences", "item properties", *OF_DOCUMENTS)
_MASK_FOLDER: Final = re.compile(r"(^|/)Segmentation(Class|Object)\w*/|(^|/)\w*Visualization/", re.IGNORECASE)
_LISTS: Final = re.compile(r"(^|/)(ImageSets/.*|labelmap|labels|class_names|classes)\.txt$", re.IGNORECASE)
_IMAGE_SETS: Final = {"train": ("train", "trainval"), "validation": ("val", "trainval"), "test": ("test",)}


def _is_voc(signs: frozenset[str]) -> bool:
    return "annotation" in signs


def detect(tree: Tree) -> bool:
    return tree.holds(".xml", _is_voc)


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    finder, counting = ImageFinder(tree, report), _Counting()
    for file in tree.asked_for:
        if _LISTS.search(file):
            tree.used.add(file)
    for image in tree.images if not tree.only else ():
        if _MASK_FOLDER.search(image):
            tree.used.add(image)
            report.tally(image, "Not read: a segmentation mask or preview, which is not an item of its own.")

    read_file = partial(_read_file, tree, counting)

    def entries_of(file: str, facts: _Facts) -> list[Entry]:
        counting.observe(file, facts)
        image, name = finder.for_file(file, facts.image), expected_image(file, facts.image, _IMAGES)
        return [Entry(file, image, name, read_file, facts.size)]

    entries = skim_entries(tree, tree.claim(".xml", _is_voc), _skim, entries_of, report)
    counting.origin = counting.decide(report) if options.voc_origin is None else options.voc_origin
    samples = Samples(tree, entries, options, report, apart=True)
    return Collection("boxes", samples, size=samples.size)


class _Facts(NamedTuple):
    image: str
    size: tuple[int, int]
    has_boxes: bool
    has_zero: bool
    has_fractions: bool


def _skim(tree: Tree, file: str, report: Report) -> _Facts:
    root, boxes = _parse(tree, file, report), []
    # Parts are left out, because official files give some of them in fractions.
    for box in root.iterfind("object/bndbox"):
        with suppress(InputError):
            boxes.append(_edges_in(box, ""))
    return _Facts(
        _text(root, "filename") or _text(root, "path"),
        stated_size(root.findtext("size/width"), root.findtext("size/height")),
        bool(boxes),
        any(0 in box[:2] for box in boxes),
        not all(edge.is_integer() for box in boxes for edge in box),
    )


@dataclass
class _Counting:
    """Whether a set counts from 0 or 1. No file says, so its numbers have to tell."""

    origin: int = 1
    with_boxes: int = 0
    with_fractions: int = 0
    first_with_zero: str = ""
    first_with_fractions: str = ""

    def observe(self, file: str, facts: _Facts) -> None:
        self.with_boxes += facts.has_boxes
        if facts.has_zero:
            self.first_with_zero = self.first_with_zero or file
        if facts.has_fractions:
            self.with_fractions += 1
            self.first_with_fractions = self.first_with_fractions or file

    def decide(self, report: Report) -> int:
        if self.first_with_zero:
            where, sign = self.first_with_zero, "A box starts at 0"
        elif self.with_fractions * 2 > self.with_boxes:
            where, sign = self.first_with_fractions, "The boxes have fractions"
        else:
            return 1
        advice = "Use --voc-origin 1 for official counting, or --voc-origin 0 to confirm."
        report.warn(where, f"{sign}, so the whole set was read as counting pixels from 0. {advice}")
        return 0


def _parse(tree: Tree, file: str, report: Report) -> Node:
    root = parse_xml(tree.read(file), file, report)
    if len(root) > MAX_ELEMENTS:
        Gathering(file, report, 0, 0).expect(len(root.findall("object")))
    if with_plain_tags(root).tag != "annotation":
        raise InputError("This is not Pascal VOC, which starts with <annotation>.", file)
    return root


def _text(node: Node, tag: str) -> str:
    return (node.findtext(tag) or "").strip()


def _children(node: Node) -> dict[str, Node]:
    """The first of each tag. This takes no longer than one search does."""
    return {child.tag: child for child in reversed(node)}


def _edges_in(box: Node, of: str) -> list[float]:
    texts = {child.tag: child.text for child in reversed(box)}
    return [number(texts.get(edge), f"<{edge}>{of}") for edge in _EDGES]


def _read_file(tree: Tree, counting: _Counting, found: Gathering) -> None:
    # The first pass over the file has reported on its encoding.
    root = _parse(tree, found.where, Report())
    found.mark_unvalidated(_text(root, UNVALIDATED))
    objects = list(root.iter("object", "part"))
    found.expect(len(objects))
    ids: dict[Node | None, str] = {}
    for node in objects:
        try:
            found.add(_shape(node, counting.origin, found, ids.get(node.getparent())))
            ids[node] = next(reversed(found.elements))
        except InputError as error:
            found.skip(f"{found.where}:{node.sourceline}", error)
    strays = (
        box for box in root.iter("bndbox") if getattr(box.getparent(), "tag", "") not in ("object", "part")
    )
    for box in strays:
        found.skip(f"{found.where}:{box.sourceline}", InputError("This <bndbox> is in no <object>."))


def _shape(node: Node, origin: int, found: Gathering, parent: str | None) -> Shape:
    children = _children(node)
    label = (children["name"].text or "").strip() if "name" in children else ""
    attributes = dict(_attributes(node, children))
    if not label:
        raise InputError(f"The <{node.tag}> has no <name>.")
    shared: dict[str, Any] = {"id": found.next_id, "label": label, "attributes": attributes, "parent": parent}
    if (turned := children.get("robndbox")) is not None:
        cx, cy, w, h, angle = (
            number(turned.findtext(tag), f"<{tag}>") for tag in ("cx", "cy", "w", "h", "angle")
        )
        return RotatedBox(cx, cy, abs(w), abs(h), math.degrees(angle), **shared)
    boxes = list(node.iterchildren("bndbox"))
    if len(boxes) != 1:
        raise InputError(f"“{label}” needs one <bndbox>, and has {len(boxes)}.")
    left, top, right, bottom = _edges_in(boxes[0], f" of “{label}”")
    if left > right or top > bottom:
        found.note("A box had its corners swapped, and was put right.")
    for extra in ("polygon", "point"):
        if extra in children:
            found.note(f"Not read: an object's <{extra}>. Its box was kept.")
    # CVAT states the box before turning, and the angle as an attribute.
    rotation = attributes.get("rotation")
    angle = number(attributes.pop("rotation"), "The rotation") if type(rotation) in (int, float) else 0
    box = Box(
        min(left, right) - origin, min(top, bottom) - origin, max(left, right), max(top, bottom), **shared
    )
    return box.turned(angle) if angle else box


def _attributes(node: Node, children: dict[str, Node]) -> Iterator[tuple[str, Value]]:
    if "pose" in children and (pose := _text(node, "pose")) and pose.lower() != "unspecified":
        yield "pose", pose
    actions = node.iterfind("actions/*") if "actions" in children else ()
    for flag in (*(child for child in node if child.tag in _FLAGS), *actions):
        try:
            if a_flag(flag.text, flag.tag):
                yield flag.tag, True
        except InputError:
            # Some sets grade occlusion or truncation with a number.
            yield flag.tag, _typed((flag.text or "").strip())
    for attribute in node.iterfind("attributes/attribute") if "attributes" in children else ():
        if (name := _text(attribute, "name")) and (value := _text(attribute, "value")):
            yield name, _typed(value)


def _typed(text: str) -> Value:
    """A number only if it is spelt as one would be written, so that "007" stays text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for kind in (int, float):
        with suppress(ValueError):
            if str(value := kind(text)) == text and abs(value) < 2**63:
                return value
    return text


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    wanted = {s.name: f"{_IMAGES}/{flat_name(s).removeprefix(f'{_IMAGES}/')}" for s in collection.samples}
    placer = Placer(wanted, output, options, report)
    listed: dict[str, list[str]] = {}
    for sample in collection.samples:
        if leave_out_if_bare(sample, output, options):
            continue
        placed = placer.place(sample)
        stem, count = placed.stem.removeprefix(f"{_IMAGES}/"), 0
        if sample.document:
            root = _annotation(sample, placed.image.removeprefix(f"{_IMAGES}/"), report)
            output.write(f"Annotations/{stem}.xml", xml_bytes(root))
            count = sum(1 for _ in root.iter("bndbox"))
        if sample.document or sample.withheld:
            for image_set in _IMAGE_SETS.get(sample.split or "", ("default",)):
                listed.setdefault(image_set, []).append(f"{stem}\n")
        report.wrote(count)
    for image_set, lines in (listed or {"default": []}).items():
        output.write(f"ImageSets/Main/{image_set}.txt", "".join(lines).encode())


def _put(parent: Node, tag: str, value: object = None) -> Node:
    node = etree.SubElement(parent, tag)
    node.text = None if value is None else writable(str(value))
    return node


def _annotation(sample: Sample, image: str, report: Report) -> Node:
    root = etree.Element("annotation")
    _put(root, "folder", names.under(_IMAGES, names.folder_of(image)).rstrip("/"))
    _put(root, "filename", image)
    for tag, state in unvalidated_mark(sample).items():
        _put(root, tag, state)
    size = _put(root, "size")
    for tag, value in (("width", sample.width), ("height", sample.height), ("depth", 3)):
        _put(size, tag, value)
    _put(root, "segmented", 0)
    report_lost(sample, "Pascal VOC", _LOST, report)
    report_whole_images(sample, report)
    nodes: dict[str | None, Node] = {}
    for shape in shapes_of(sample):
        if edges := _edges(shape, sample, report):
            nodes[shape.id] = _object(root, shape, edges)
            if NOT_XML.search(
                "".join([shape.label, *shape.attributes, *map(str, shape.attributes.values())])
            ):
                report.tally(sample.name, "A control character, which XML cannot hold, was replaced.")
    for shape in shapes_of(sample):
        node, parent = nodes.get(shape.id), nodes.get(shape.parent)
        if node is not None and parent is not None and node not in (parent, *parent.iterancestors()):
            node.tag = "part"
            parent.append(node)
    return root


def _edges(shape: Shape, sample: Sample, report: Report) -> tuple[int, int, int, int] | None:
    say = partial(report.tally, sample.name)
    width, height = sample.width or math.inf, sample.height or math.inf
    x0, y0, x1, y1 = shape.bounds
    if x1 < 0 or y1 < 0 or x0 > width or y0 > height:
        say("Not written: a shape lies outside the image.")
        return None
    if not isinstance(shape, Box):
        say(f"{named(shape)} was written as its enclosing box.")
    exact = (max(x0, 0), max(y0, 0), min(x1, width), min(y1, height))
    if exact != shape.bounds:
        say("A shape was clipped to the image.")
    left, top, right, bottom = (math.floor(edge + 0.5) for edge in exact)
    # The smallest box that VOC can state is one pixel.
    left, top = int(min(left, width - 1)), int(min(top, height - 1))
    right, bottom = max(right, left + 1), max(bottom, top + 1)
    if (left, top, right, bottom) != exact:
        say("A box was rounded to whole pixels.")
    return left + 1, top + 1, right, bottom


def _object(root: Node, shape: Shape, edges: tuple[int, int, int, int]) -> Node:
    node, rest = _put(root, "object"), dict(shape.attributes)
    _put(node, "name", shape.label)
    _put(node, "pose", rest.pop("pose") if isinstance(rest.get("pose"), str) else "Unspecified")
    for flag in _FLAGS:
        # Loaders expect the first two in every object.
        if flag != "occluded" or isinstance(rest.get(flag), bool):
            _put(node, flag, int(rest.pop(flag)) if isinstance(rest.get(flag), bool) else 0)
    box = _put(node, "bndbox")
    for tag, edge in zip(_EDGES, edges, strict=True):
        _put(box, tag, edge)
    if rest:
        holder = _put(node, "attributes")
        for name, value in rest.items():
            attribute = _put(holder, "attribute")
            # Under its own name, readers would take it for CVAT's angle and turn the box.
            _put(
                attribute, "name", "rotation_" if name == "rotation" and not isinstance(value, str) else name
            )
            _put(attribute, "value", value)
    return node
