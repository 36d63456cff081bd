"""Reads GraphML: ours, yEd's, and that of graph libraries."""

from collections.abc import Callable
from functools import partial
from typing import Final

from msgspec.structs import replace

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, skim_entries
from annotators.core.files.decoding import Node as Tag
from annotators.core.files.decoding import (
    number,
    parse_xml,
    root_tag,
    shortened,
    stated_size,
    tag_of,
    whole_number,
)
from annotators.core.files.gathering import Gathering
from annotators.core.files.lookup import ImageFinder
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.geometry import Point, enclose
from annotators.core.images import IMAGE_SUFFIXES
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.flowchart.elements import META_NODES, TITLE, Edge, Node
from annotators.domains.flowchart.formats import importing, yed
from annotators.domains.flowchart.formats.graphml_writing import BOX
from annotators.domains.flowchart.shapes import EDGE_TYPES, NODE_TYPES

_TEXTS: Final = ("text", "label", "name")
_NODE_TYPES: Final = {
    **{name: name for name in NODE_TYPES},
    **dict.fromkeys(("box", "rect", "square", "rectangle3d"), "rectangle"),
    **dict.fromkeys(("ellipse", "roundrectangle"), "oval"),
    **dict.fromkeys(("hexagon", "octagon"), "diamond"),
    **dict.fromkeys(("plaintext", "none"), "no-box"),
    "parallelogram2": "parallelogram",
}
_EDGE_TYPES: Final = {
    **{name: name for name in EDGE_TYPES},
    **dict.fromkeys(("", "line", "solid"), "plain"),
    **dict.fromkeys(("dashed", "dashed_dotted"), "dotted"),
}
_NOWHERE: Final = (0.0, 0.0, 0.0, 0.0)


def _files(tree: Tree) -> list[str]:
    return tree.with_suffix(".graphml") + [f for f in tree.with_suffix(".xml") if "graphml" in tree.signs(f)]


def detect(tree: Tree) -> bool:
    # A file too damaged to show a root tag is claimed too, so that it gets a proper error.
    return any(file == tree.only or root_tag(tree.start(file)) in ("graphml", "") for file in _files(tree))


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    files = [tree.only] if tree.only and not tree.is_image(tree.only) else _files(tree)
    entries = skim_entries(tree, files, _skim, partial(_entries, tree, ImageFinder(tree, report)), report)
    return importing.collected(tree, files, entries, options, report)


class _File:
    def __init__(self, tree: Tree, file: str, report: Report) -> None:
        root = parse_xml(importing.content(tree, file), file, report)
        self.graphs = root.findall("{*}graph")
        if tag_of(root) != "graphml" or not self.graphs:
            raise InputError("This is not GraphML: it has no <graphml> with a <graph> in it.", file)
        self._names: dict[str | None, str] = {}
        self._defaults: dict[str, dict[str, str]] = {"graph": {}, "node": {}, "edge": {}}
        self.nodes_have_text = False
        for key in root.iterfind("{*}key"):
            name = (key.get("yfiles.type") or key.get("attr.name") or key.get("id") or "").lower()
            self._names[key.get("id")] = name
            for owner in self._defaults.keys() if key.get("for", "all") == "all" else [key.get("for", "")]:
                self.nodes_have_text |= owner == "node" and name in (*_TEXTS, "nodegraphics")
                if name in _DEFAULTED and (default := key.findtext("{*}default")):
                    self._defaults.get(owner, {})[name] = default

    def values(self, tag: Tag, owner: str) -> dict[str, str]:
        values, drawn = dict(self._defaults[owner]), {}
        for data in tag.iterfind("{*}data"):
            name = self._names.get(data.get("key"), data.get("key", "").lower())
            if name in _GRAPHICS:
                drawn = _GRAPHICS[name](data)
            else:
                values[name] = data.text or ""
        # What was drawn is newer than values that yEd only carried along.
        return values | {name: value for name, value in drawn.items() if value}


_GRAPHICS: Final[dict[str, Callable[[Tag], dict[str, str]]]] = {
    "nodegraphics": yed.node_values,
    "edgegraphics": yed.edge_values,
}
_DEFAULTED: Final = frozenset(
    {*_TEXTS, *BOX, TITLE, "type", "shape", "style", "directed", "x", "y", "width", "height"}
)


def _skim(tree: Tree, file: str, report: Report) -> tuple[str, tuple[int, int]]:
    """The image that the file names, and its size."""
    parsed = _File(tree, file, report)
    facts = parsed.values(parsed.graphs[0], "graph")
    stated = facts.get("image", "").strip()
    size = stated_size(facts.get("width"), facts.get("height")) if stated else (0, 0)
    return stated if names.suffix_of(stated) in IMAGE_SUFFIXES else importing.image_in_name(file), size


def _entries(tree: Tree, finder: ImageFinder, file: str, facts: tuple[str, tuple[int, int]]) -> list[Entry]:
    stated, size = facts
    image, name = finder.for_file(file, stated), importing.item_name(file, stated)
    return [Entry(file, image, name, partial(_read, tree), size if any(size) else None)]


def _read(tree: Tree, found: Gathering) -> None:
    # The first pass over the file has reported on its encoding.
    parsed = _File(tree, found.where, Report())
    graph = parsed.graphs[0]
    facts = parsed.values(graph, "graph")
    found.properties = {name: facts[name] for name in (TITLE, META_NODES) if facts.get(name)}
    if len(parsed.graphs) > 1:
        message = "Only the first graph was read. Give each a file of its own."
        found.skip(f"{found.where}:{parsed.graphs[1].sourceline}", InputError(message))
    tags = list(graph.iter("{*}node", "{*}edge", "{*}hyperedge"))
    importing.check_count(len(tags))
    ends = {tag.get(end) for tag in tags for end in ("source", "target")}
    ids: dict[str | None, str] = {}
    read: dict[int, Node | Edge] = {}
    for at, tag in sorted(enumerate(tags, 1), key=lambda entry: not entry[1].tag.endswith("node")):
        found.report.progress.check()
        try:
            if not tag.tag.endswith("node"):
                read[at] = _edge(tag, f"e{at}", ids, parsed, found)
            elif tag.get("id") is None or tag.get("id") in ids:
                raise InputError("Each node needs an id of its own.")
            elif tag.find("{*}graph") is not None and tag.get("id") not in ends:
                found.note("A group was not read, only the nodes in it.")
            else:
                read[at] = _node(tag, f"n{at}", parsed, found)
                ids[tag.get("id")] = read[at].id
        except InputError as error:
            found.skip(f"{found.where}:{tag.sourceline}", error)
    for element in _in_pixels([read[at] for at in sorted(read)], found):
        found.add(element)
    importing.arrange(found)


def _taken(values: dict[str, str], *keys: str) -> str:
    return next((values.pop(key) for key in keys if values.get(key)), "")


def _numbers(values: dict[str, str], *keys: str) -> list[float]:
    """All of them or none."""
    if not any(values.get(key) for key in keys):
        return []
    return [number(values.pop(key, None), f"“{key}”") for key in keys]


def _type(values: dict[str, str], key: str, types: dict[str, str], found: Gathering) -> str:
    for name in ("type", key):
        if (stated := values.get(name, "").strip().lower()) and stated in types:
            return types[values.pop(name).strip().lower()]
    stated = _taken(values, "type", key).strip()
    if stated not in types:
        what = f"The type “{shortened(stated)}” is not listed" if stated else "A node has no type"
        found.note(f"{what}, so it was read as “unknown”.")
    return types.get(stated, "unknown")


def _note_rest(values: dict[str, str], found: Gathering) -> None:
    for name, value in values.items():
        if value.strip():
            found.note(f"Not read: a flowchart has no place for “{shortened(name)}”.")


def _node(tag: Tag, name: str, parsed: _File, found: Gathering) -> Node:
    values = parsed.values(tag, "node")
    text = _taken(values, *_TEXTS) if parsed.nodes_have_text else tag.get("id", "")
    own = whole_number(stated, "“number”") if (stated := _taken(values, "number")) else None
    node = Node(
        _NOWHERE, "nothing", own, id=name, label=_type(values, "shape", _NODE_TYPES, found), text=text
    )
    if box := _numbers(values, *BOX):
        _numbers(values, "x", "y")
        node = replace(node, bounds=enclose([(box[0], box[1]), (box[2], box[3])]), known="box")
    elif centre := _numbers(values, "x", "y"):
        (x, y), (width, height) = centre, _numbers(values, "width", "height") or (0, 0)
        bounds = enclose([(x - width / 2, y - height / 2), (x + width / 2, y + height / 2)])
        node = replace(node, bounds=bounds, known="box" if width and height else "centre")
    _note_rest(values, found)
    return replace(node, bounds=(*node.centre, *node.centre)) if node.label == "point" else node


def _edge(tag: Tag, name: str, ids: dict[str | None, str], parsed: _File, found: Gathering) -> Edge:
    if tag.tag.endswith("hyperedge"):
        raise InputError("A hyperedge cannot be read: an edge has two ends.")
    for end in ("source", "target"):
        if tag.get(end) not in ids:
            raise InputError(f"The edge's {end} “{shortened(tag.get(end, ''))}” is no node that was read.")
    values, graph = parsed.values(tag, "edge"), tag.getparent()
    default = (
        "false" if graph is not None and graph.get("edgedefault", "").lower() == "undirected" else "true"
    )
    directed = (_taken(values, "directed") or tag.get("directed", default)).strip().lower()
    if directed not in ("true", "false", "1", "0"):
        raise InputError(f"“directed” is “{shortened(directed)}”, which is neither true nor false.")
    start, end, bends = ids[tag.get("source")], ids[tag.get("target")], _bends(_taken(values, "bends"))
    arrowheads = _taken(values, "arrowheads")
    if arrowheads == "reversed":
        start, end, bends = end, start, bends[::-1]
    elif arrowheads == "both":
        found.note("An edge with an arrowhead at each end was read as undirected.")
    label, text = _type(values, "style", _EDGE_TYPES, found), _taken(values, *_TEXTS)
    # networkx repeats an edge's id among its values.
    values.pop("id", None)
    _note_rest(values, found)
    return Edge(start, end, directed in ("true", "1"), bends, id=name, label=label, text=text)


def _bends(text: str) -> tuple[Point, ...]:
    pairs = (pair.partition(",") for pair in text.split())
    return tuple((number(x, "A bend's x"), number(y, "A bend's y")) for x, _, y in pairs)


def _in_pixels(elements: list[Node | Edge], found: Gathering) -> list[Node | Edge]:
    """Layout programs place nodes within a unit square, which says nothing about the image."""
    placed = [node for node in elements if isinstance(node, Node) and node.known != "nothing"]
    if len(placed) < 2 or any(node.known == "box" or max(map(abs, node.centre)) > 1.5 for node in placed):
        return elements
    found.note("The positions are too close together to be pixels, so the chart was laid out anew.")
    return [replace(e, known="nothing") if isinstance(e, Node) else e for e in elements]
