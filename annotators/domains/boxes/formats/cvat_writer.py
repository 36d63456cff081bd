"""Writes CVAT XML 1.1: annotations.xml, with the images under images/."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, pairwise
from typing import Final

from lxml import etree

from annotators.core.document import Value
from annotators.core.files.decoding import Node
from annotators.core.files.encoding import NOT_XML, writable, xml_bytes
from annotators.core.files.output import Output
from annotators.core.files.placing import Placer, flat_name
from annotators.core.formats import WriteOptions
from annotators.core.geometry import Point
from annotators.core.labels import Attribute, Label
from annotators.core.limits import MAX_COORDINATE
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.boxes.formats import masks
from annotators.domains.boxes.formats.conversions import OF_DOCUMENTS, report_lost
from annotators.domains.boxes.formats.cvat_reader import BARE, CONTINUES, TEXT, TRACK
from annotators.domains.boxes.formats.fields import UNVALIDATED, unvalidated_mark
from annotators.domains.boxes.kept import Circle, Dots, Line, Mask, run_lengths
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, Shape, Thing

_LOST: Final = ("nesting", "reading order", "confidences", "item properties", *OF_DOCUMENTS)
_INPUTS: Final = {"choice": "select", "yes-no": "checkbox", "number": "number", "text": "text"}
_FRAME: Final = re.compile(r"(?:images/)?frame_([0-9]{6})\.\w+")
# Attributes that CVAT has fields for, with the type that fits there.
_BUILT_IN: Final[Mapping[str, type]] = {"occluded": bool, "z_order": int}


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    wanted = {s.name: f"images/{flat_name(s).removeprefix('images/')}" for s in collection.samples}
    placer, is_video = Placer(wanted, output, options, report, by_stem=False), _is_video(collection.samples)
    images: list[Node] = []
    with_text: set[str] = set()
    for place, sample in enumerate(collection.samples):
        name = placer.place(sample).image.removeprefix("images/")
        facts = {"id": place, "name": name, "width": sample.width, "height": sample.height}
        images.append(image := _put(None, "image", {**facts, **unvalidated_mark(sample)}))
        if not sample.width:
            report.tally(sample.name, "The image's size is unknown, and was written as 0.")
        if sample.document is None:
            image.set(BARE, "true")
            report.tally(sample.name, "The image has no annotations yet. CVAT will take it to show nothing.")
        things = sample.of_kind(Thing)
        report_lost(sample, "CVAT", _LOST, report)
        with_text.update(thing.label for thing in things if thing.text)
        # To CVAT, the group 0 is none.
        taken = {thing.group for thing in things}
        free = (group for group in count(1) if group not in taken)
        groups = {0: next(free)} if 0 in taken else {}
        for thing in things:
            _add(image, thing, groups, free, sample, report)
        report.wrote(len(things))
    root = _put(None, "annotations")
    _put(root, "version", text="1.1")
    task = _put(_put(root, "meta"), "task")
    mode = "interpolation" if is_video else "annotation"
    for tag, text in (("name", collection.name), ("size", len(images)), ("mode", mode)):
        _put(task, tag, text=text)
    holder = _put(task, "labels")
    for label in collection.labels:
        _declare(holder, label, label.has_text or label.name in with_text, is_video)
    if is_video:
        size = _put(task, "original_size")
        for side in ("width", "height"):
            _put(size, side, text=images[0].get(side))
    root.extend(_tracks(images, report) if is_video else images)
    output.write("annotations.xml", xml_bytes(root))


def _is_video(samples: Iterable[Sample]) -> bool:
    """Whether these are the frames of one video, with every shape in a track."""
    sizes, frames, any_shape = set(), set(), False
    for sample in samples:
        elements, frame = sample.document.elements if sample.document else (), _FRAME.fullmatch(sample.name)
        tracks = [e.attributes.get(TRACK) for e in elements if isinstance(e, Shape)]
        whole = all(len(e.rings) == 1 for e in elements if isinstance(e, Polygon))
        if not frame or frame[1] in frames or not whole or len(set(tracks)) != len(elements):
            return False
        if any(type(track) is not int for track in tracks):
            return False
        sizes.add((sample.width, sample.height))
        frames.add(frame[1])
        any_shape |= bool(tracks)
    return any_shape and len(sizes) == 1


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else writable(str(value))


def _put(
    parent: Node | None, tag: str, keys: Mapping[str, object] | None = None, text: object = None
) -> Node:
    node = etree.Element(tag) if parent is None else etree.SubElement(parent, tag)
    for key, value in (keys or {}).items():
        node.set(key, _text(value))
    node.text = None if text is None else _text(text)
    return node


def _declare(holder: Node, label: Label, has_text: bool, is_video: bool) -> None:
    node = _put(holder, "label")
    _put(node, "name", text=label.name)
    _put(node, "color", text=label.colour)
    _put(node, "type", text="any")
    built_in = {("occluded", "yes-no"), ("z_order", "number"), *([(TRACK, "number")] if is_video else [])}
    listed = [(_name(one.name), one) for one in label.attributes if (one.name, one.kind) not in built_in]
    attributes = _put(node, "attributes")
    for name, one in [*listed, *([(TEXT, Attribute(TEXT, "text"))] if has_text else [])]:
        limit = f"{MAX_COORDINATE:.0f}"
        values = {"yes-no": ("false",), "number": (f"-{limit}", limit, "0.000001")}.get(one.kind, one.choices)
        default = "0" if one.kind == "number" else values[0] if values else ""
        attribute = _put(attributes, "attribute")
        _put(attribute, "name", text=name)
        _put(attribute, "mutable", text="True" if is_video else "False")
        _put(attribute, "input_type", text=_INPUTS[one.kind])
        _put(attribute, "default_value", text=default)
        _put(attribute, "values", text="\n".join(values))


def _name(attribute: str) -> str:
    return f"{TEXT}_" if attribute == TEXT else attribute


def _add(
    image: Node, thing: Thing, groups: Mapping[int, int], free: Iterator[int], sample: Sample, report: Report
) -> None:
    parts = _geometry(thing)
    group = None if thing.group is None else groups.get(thing.group, thing.group)
    if len(parts) > 1:
        report.tally(sample.name, "A polygon in several parts was written as one shape a part, in one group.")
        group = group or next(free)
    if TEXT in thing.attributes:
        report.tally(
            sample.name, f"The attribute “{TEXT}” was written as “{TEXT}_”, to keep it from the text."
        )
    rest: dict[str, Value] = {_name(name): value for name, value in thing.attributes.items()}
    keys: dict[str, object] = {"label": thing.label, "source": "manual"}
    if thing.pending:
        keys["source"] = "auto"
    for name, kind in _BUILT_IN.items() if isinstance(thing, Shape) else ():
        keys[name] = int(rest.pop(name)) if type(rest.get(name)) is kind else 0
    rest |= {TEXT: thing.text} if thing.text else {}
    if NOT_XML.search("".join([thing.label, *rest, *map(str, rest.values())])):
        report.tally(sample.name, "A control character, which XML cannot hold, was replaced.")
    for place, (tag, geometry) in enumerate(parts):
        node = _put(image, tag, {**keys, **geometry, **({"group_id": group} if group else {})})
        if place:
            node.set(CONTINUES, "true")
        for name, value in rest.items():
            _put(node, "attribute", {"name": name}, value)


def _points(points: Iterable[Point]) -> dict[str, object]:
    return {"points": ";".join(f"{x},{y}" for x, y in points)}


def _geometry(thing: Thing) -> list[tuple[str, dict[str, object]]]:
    edges = ("xtl", "ytl", "xbr", "ybr")
    match thing:
        case Box():
            return [("box", dict(zip(edges, thing.bounds, strict=True)))]
        case RotatedBox(cx=cx, cy=cy, width=width, height=height):
            bounds = (cx - width / 2, cy - height / 2, cx + width / 2, cy + height / 2)
            return [("box", {**dict(zip(edges, bounds, strict=True)), "rotation": thing.angle_degrees % 360})]
        case Circle():
            return [("ellipse", {"cx": thing.cx, "cy": thing.cy, "rx": thing.radius, "ry": thing.radius})]
        case Line() | Dots():
            return [("polyline" if isinstance(thing, Line) else "points", _points(thing.points))]
        case Mask(left=left, top=top):
            width, height = thing.columns or 1, thing.rows or 1
            runs = run_lengths(masks.window(thing, left, top, left + width, top + height).T)
            rle = ", ".join(map(str, runs))
            return [("mask", {"rle": rle, "left": left, "top": top, "width": width, "height": height})]
        case Shape():
            return [("polygon", _points(mark.points)) for mark in thing.outlines]
    return [("tag", {})]


def _tracks(images: list[Node], report: Report) -> list[Node]:
    """A track has one label and one kind of shape, and is marked as outside where it breaks off."""
    frames = {int(match[1]): image for image in images if (match := _FRAME.fullmatch(image.get("name", "")))}
    following = dict(pairwise(sorted(frames)))
    found: dict[tuple[int, str, str, str], dict[int, Node]] = defaultdict(dict)
    for frame, image in sorted(frames.items()):
        for node in image:
            (stated,) = node.findall(f"attribute[@name='{TRACK}']")
            node.remove(stated)
            if state := image.get(UNVALIDATED):
                node.set(UNVALIDATED, state)
            owner = (str(node.attrib.pop(key, "")) for key in ("label", "group_id"))
            found[int(stated.text or 0), node.tag, next(owner), next(owner)][frame] = node
    tracks, used, shown = [], set(), set()
    free = count(max(key[0] for key in found) + 1)
    for (number, tag, label, group), nodes in sorted(found.items()):
        if number in used:
            report.tally("annotations.xml", "A track that changes its label, group or shape was split.")
        keys = {"id": next(free) if number in used else number, "label": label}
        tracks.append(track := _put(None, "track", {**keys, **({"group_id": group} if group else {})}))
        used.add(number)
        for frame, node in nodes.items():
            node.attrib.update({"frame": str(frame), "keyframe": "1", "outside": "0"})
            track.append(node)
            after = following.get(frame, frame)
            shown |= {frame, after}
            if after not in nodes:
                stated_keys = {str(key): value for key, value in node.items() if key != UNVALIDATED}
                _put(track, tag, {**stated_keys, "frame": after, "outside": 1})
    if unlisted := len(frames.keys() - shown):
        report.tally(
            "annotations.xml", "Not written: tracks have no place for a frame without shapes.", unlisted
        )
    return tracks
