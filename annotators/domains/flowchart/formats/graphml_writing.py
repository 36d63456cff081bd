"""Writes GraphML."""

from typing import Final

from lxml import etree

from annotators.core.document import Value
from annotators.core.files import names
from annotators.core.files.decoding import Node as Tag
from annotators.core.files.encoding import xml_bytes
from annotators.core.formats import WriteOptions
from annotators.domains.flowchart.elements import META_NODES, TITLE, Edge, Node
from annotators.domains.flowchart.formats.exporting import Chart

BOX: Final = ("left", "top", "right", "bottom")

_NAMESPACE: Final = "http://graphml.graphdrawing.org/xmlns"
_KEYS: Final = {
    "graph": {TITLE: "string", META_NODES: "string", "image": "string", "width": "int", "height": "int"},
    "node": {
        "type": "string",
        "text": "string",
        "number": "int",
        **dict.fromkeys(("x", "y", *BOX), "double"),
    },
    # networkx refuses a graph that mixes both kinds of edge in GraphML's own way.
    "edge": {"type": "string", "text": "string", "directed": "boolean", "bends": "string"},
}


def content(chart: Chart, options: WriteOptions) -> bytes:
    root = etree.Element(f"{{{_NAMESPACE}}}graphml", nsmap={None: _NAMESPACE})  # type: ignore[dict-item]
    for owner, keys in _KEYS.items():
        for name, kind in keys.items():
            declared = {"id": f"{owner}-{name}", "for": owner, "attr.name": name, "attr.type": kind}
            etree.SubElement(root, f"{{{_NAMESPACE}}}key", declared)

    def add(parent: Tag, owner: str, values: dict[str, Value], **attributes: str) -> Tag:
        tag = etree.SubElement(parent, f"{{{_NAMESPACE}}}{owner}", attributes)
        for name, value in values.items():
            text = str(value).lower() if isinstance(value, bool) else chart.printable(str(value))
            etree.SubElement(tag, f"{{{_NAMESPACE}}}data", key=f"{owner}-{name}").text = text
        return tag

    facts: dict[str, Value] = {TITLE: chart.title, META_NODES: chart.meta_nodes}
    if chart.sample.width:
        facts |= {
            "image": names.base_of(chart.image),
            "width": chart.sample.width,
            "height": chart.sample.height,
        }
    graph = add(
        root, "graph", {name: value for name, value in facts.items() if value}, edgedefault="directed"
    )
    ids = chart.node_names()
    for at, element in enumerate(chart.document.elements, 1):
        values: dict[str, Value] = {"type": element.label, "text": element.text}
        if isinstance(element, Node):
            add(graph, "node", values | _of_node(element), id=ids[element.id])
        elif isinstance(element, Edge):
            values["directed"] = element.directed
            if element.bends:
                values["bends"] = " ".join(f"{x},{y}" for x, y in element.bends)
            add(graph, "edge", values, id=f"e{at}", source=ids[element.start], target=ids[element.end])
    return xml_bytes(root)


def _of_node(node: Node) -> dict[str, Value]:
    """Only what is known."""
    values: dict[str, Value] = {} if node.number is None else {"number": node.number}
    if node.known != "nothing":
        values |= {"x": node.centre[0], "y": node.centre[1]}
    if node.known == "box":
        values |= dict(zip(BOX, node.bounds, strict=True))
    return values
