"""Reads CVAT XML 1.1: one file for a set of images, or for the tracks of a video."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from annotators.core.document import Value
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples
from annotators.core.files.decoding import Node, number, parse_xml, shortened, stated_size, whole_number
from annotators.core.files.gathering import Gathering
from annotators.core.files.lookup import ImageFinder, Match
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.geometry import Matrix, Point, enclose, rounded
from annotators.core.labels import Attribute, AttributeKind, Label, LabelSet, colour_for
from annotators.core.limits import MAX_LABELS, MAX_PIXELS
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.boxes.formats import fields
from annotators.domains.boxes.kept import Circle, Dots, Line, Mask, run_lengths
from annotators.domains.boxes.shapes import Box, Polygon, Shape, WholeImage

# CVAT has no other place for a text than an attribute.
TEXT: Final = "text"
TRACK: Final = "track_id"
# On an image that nobody has annotated, which otherwise looks like one that shows nothing.
BARE: Final = "truthmark_bare"
# On a polygon that is a further part of the one before it.
CONTINUES: Final = "truthmark_continues"

_KINDS: Final[Mapping[str, AttributeKind]] = {
    "checkbox": "yes-no",
    "number": "number",
    "select": "choice",
    "radio": "choice",
}
_OWN_TAG: Final = re.compile(r"<(version|meta|image|track)[\s>]")
_FEWEST_POINTS: Final = {"polygon": 3, "polyline": 2, "points": 1}
_ELLIPSE_CORNERS: Final = 48


def _is_cvat(signs: frozenset[str]) -> bool:
    return "annotations" in signs


def detect(tree: Tree) -> bool:
    return any(_is_cvat(tree.signs(f)) and _OWN_TAG.search(tree.start(f)) for f in tree.with_suffix(".xml"))


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    finder, labels = ImageFinder(tree, report), LabelSet()
    entries: list[Entry] = []
    for file in tree.claim(".xml", _is_cvat):
        report.progress.check()
        try:
            root = parse_xml(tree.read(file), file, report)
            if root.tag != "annotations":
                raise InputError("This is not CVAT XML, which starts with <annotations>.")
            declared = _labels(root)
        except InputError as error:
            report.error(error.where or file, error.message)
            continue
        labels = labels.merged(declared)
        listed = [*_images(root, file, report), *_frames(root, file, report)]
        times = Counter(stated for stated, *_ in listed)
        for stated, subset, size, holder, nodes in listed:
            report.progress.check()
            folder = names.under(names.folder_of(file), "images")
            name = names.inside(folder, names.under(subset, stated))
            name = name or names.under(folder, names.portable(names.base_of(names.tidy(stated))))
            image = Match(there) if (there := tree.find(name)) and tree.is_image(there) else None
            # Where names repeat, the image of another subset must not be taken.
            image = image or finder.for_path(
                file, stated if times[stated] == 1 else names.under(subset, stated)
            )
            entries.append(Entry(file, image, name, partial(_read_item, holder, nodes, declared), size))
    samples = Samples(tree, entries, options, report)
    return Collection("boxes", samples, labels, size=samples.size)


def _labels(root: Node) -> LabelSet:
    """All that is taken from <meta>, which also names people and servers."""
    labels: dict[str, Label] = {}
    for node in root.iterfind("meta/*/labels/label"):
        name, colour = (node.findtext("name") or "").strip(), (node.findtext("color") or "").strip()
        if not name:
            continue
        if len(labels) >= MAX_LABELS:
            raise InputError(f"A dataset can have at most {MAX_LABELS:,} labels.")
        attributes = {
            one.name: one for one in map(_declared, node.iterfind("attributes/attribute")) if one.name
        }
        has_text = attributes.pop(TEXT, None) is not None
        colour = colour if re.fullmatch("#[0-9a-fA-F]{6}", colour) else colour_for(len(labels))
        labels.setdefault(name, Label(name, colour, tuple(attributes.values()), has_text))
    return LabelSet(tuple(labels.values()))


def _declared(node: Node) -> Attribute:
    name = (node.findtext("name") or "").strip()
    kind = _KINDS.get((node.findtext("input_type") or "").strip(), "text")
    values = (node.findtext("values") or "").split("\n")
    choices = tuple(dict.fromkeys(filter(None, map(str.strip, values)))) if kind == "choice" else ()
    # Files that were edited by hand part the choices otherwise, and any value must then be allowed.
    if kind == "choice" and (not choices or (len(choices) == 1 and " " in choices[0])):
        return Attribute(name, "text")
    return Attribute(name, kind, choices)


_Item = tuple[str, str, tuple[int, int], Node | None, list[Node]]


def _images(root: Node, file: str, report: Report) -> Iterator[_Item]:
    for node in root.iterfind("image"):
        if name := node.get("name", "").strip():
            size = stated_size(node.get("width"), node.get("height"))
            yield name, node.get("subset", ""), size, node, list(node)
        else:
            report.error(f"{file}:{node.sourceline}", "The <image> has no name.")
    for node in root:
        if node.tag not in ("version", "meta", "image", "track"):
            report.tally(file, f"Not read: <{shortened(node.tag)}>, which is in no image or track.")


def _frames(root: Node, file: str, report: Report) -> Iterator[_Item]:
    """CVAT lists a track's shape in every frame, so that nothing has to be interpolated."""
    frames: dict[tuple[str, str, int], list[Node]] = defaultdict(list)
    for track in root.iterfind("track"):
        for node in track:
            try:
                frame = whole_number(node.get("frame"), "The frame")
                frames[track.get("subset", ""), track.get("task_id", ""), frame].append(node)
            except InputError as error:
                report.error(f"{file}:{node.sourceline}", error.message)
    sizes = {}
    for node in root.iterfind("meta//original_size"):
        task = node.getparent()
        size = stated_size(node.findtext("width"), node.findtext("height"))
        sizes[""] = sizes[(task.findtext("id") or "") if task is not None else ""] = size
    several = len({task for _, task, _ in frames}) > 1
    for (subset, task_id, frame), nodes in frames.items():
        name = names.under(f"task_{task_id}" if several else "", f"frame_{frame:06}.png")
        yield name, subset, sizes.get(task_id, sizes.get("", (0, 0))), None, nodes


def _read_item(image: Node | None, nodes: list[Node], labels: LabelSet, found: Gathering) -> None:
    found.expect(len(nodes))
    if image is not None:
        found.mark_unvalidated(image.get(fields.UNVALIDATED))
        found.annotated = bool(nodes) or image.get(BARE) is None
    for node in nodes:
        try:
            if fields.a_flag(node.get("outside"), "outside"):
                continue
            shared = _shared(node, node.getparent() if image is None else None, labels, found)
            if node.tag == "tag":
                found.add(WholeImage(**shared))
                continue
            shape, last = _shape(node, shared, found), next(reversed(found.elements.values()), None)
            if node.get(CONTINUES) and isinstance(shape, Polygon) and isinstance(last, Polygon):
                found.elements[last.id] = replace(last, rings=(*last.rings, *shape.rings))
            else:
                fields.add_shape(found, shape)
        except InputError as error:
            found.skip(f"{found.where}:{node.sourceline}", error)


def _shared(node: Node, track: Node | None, labels: LabelSet, found: Gathering) -> dict[str, Any]:
    owner = node if track is None else track
    label = owner.get("label", "").strip()
    known = labels.get(label)
    kinds = {one.name: one.kind for one in known.attributes} if known else {}
    stated = {one.get("name", "").strip(): one.text or "" for one in node.iterfind("attribute")}
    text = stated.pop(TEXT, "")
    attributes = {name: _typed(value, kinds.get(name)) for name, value in stated.items() if name and value}
    if fields.a_flag(node.get("occluded"), "occluded"):
        attributes["occluded"] = True
    if layer := whole_number(node.get("z_order") or 0, "z_order"):
        attributes["z_order"] = layer
    if track is not None:
        attributes[TRACK] = whole_number(track.get("id"), "The track's id")
        found.mark_unvalidated(None if found.provenance else node.get(fields.UNVALIDATED))
    group = fields.a_group(owner.get("group_id")) or None
    return {"id": found.next_id, "label": label, "text": text, "attributes": attributes, "group": group}


def _typed(value: str, kind: AttributeKind | None) -> Value:
    if kind in ("yes-no", None) and value.strip().lower() in ("true", "false"):
        return value.strip().lower() == "true"
    if kind == "number":
        with suppress(InputError):
            amount = number(value, "")
            return int(amount) if amount.is_integer() and "." not in value else amount
    return value


def _numbers(node: Node, *keys: str) -> list[float]:
    return [number(node.get(key), f"“{key}” of the <{node.tag}>") for key in keys]


def _shape(node: Node, shared: dict[str, Any], found: Gathering) -> Shape:
    angle = number(node.get("rotation") or 0, "The rotation") % 360
    if node.tag == "box":
        x0, y0, x1, y1 = _numbers(node, "xtl", "ytl", "xbr", "ybr")
        if x0 > x1 or y0 > y1:
            found.note("A box had its corners swapped, and was put right.")
        box = Box(*enclose([(x0, y0), (x1, y1)]), **shared)
        return box.turned(angle) if angle else box
    if node.tag == "ellipse":
        cx, cy, rx, ry = _numbers(node, "cx", "cy", "rx", "ry")
        if rx == ry:
            return Circle(cx, cy, abs(rx), **shared)
        found.note("An ellipse was read as a polygon.")
        turn, steps = (
            Matrix.turn(angle, (cx, cy)),
            (math.tau * at / _ELLIPSE_CORNERS for at in range(_ELLIPSE_CORNERS)),
        )
        ring = tuple(rounded(turn.apply((cx + rx * math.cos(t), cy + ry * math.sin(t)))) for t in steps)
        return Polygon((ring,), **shared)
    if node.tag == "mask":
        return replace(_mask(node), **shared)
    if node.tag not in _FEWEST_POINTS:
        raise InputError(f"<{shortened(node.tag)}> is a kind of shape that cannot be read.")
    points = tuple(_point(pair) for pair in node.get("points", "").split(";") if pair.strip())
    if len(points) < (fewest := _FEWEST_POINTS[node.tag]):
        raise InputError(f"The <{node.tag}> has {len(points)} points, and needs at least {fewest}.")
    if node.tag == "polygon":
        return Polygon((points,), **shared)
    return Line(points, **shared) if node.tag == "polyline" else Dots(points, **shared)


def _point(pair: str) -> Point:
    if pair.count(",") != 1:
        raise InputError(f"“{shortened(pair)}” is not a point such as 10.5,20.")
    x, _, y = pair.partition(",")
    return number(x, "A point's x"), number(y, "A point's y")


def _mask(node: Node) -> Mask:
    """Its run lengths go along the rows of its own box, background first."""
    left, top, width, height = (
        whole_number(node.get(key), f"“{key}” of the <mask>") for key in ("left", "top", "width", "height")
    )
    runs = [whole_number(run, "A run length") for run in node.get("rle", "").split(",")]
    if width * height > MAX_PIXELS:
        raise InputError(f"A mask can have at most {MAX_PIXELS:,} pixels.")
    if min(width, height) < 1 or min(runs) < 0 or sum(runs) != width * height:
        raise InputError("The mask's run lengths do not add up to its width times its height.")
    pixels = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(height, width)
    bounds = float(left), float(top), float(left + width), float(top + height)
    return Mask(*bounds, left, top, width, height, run_lengths(pixels), id="")
