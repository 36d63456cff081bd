"""Writes the DOT language of Graphviz."""

import re
from typing import Final

from annotators.core.formats import WriteOptions
from annotators.domains.flowchart.formats.exporting import Chart

_SHAPES: Final = {
    "rectangle": "shape=box",
    "double-rectangle": "shape=box, peripheries=2",
    "no-box": "shape=plaintext",
    "unknown": "shape=note",
}
_STYLES: Final = {"plain": "solid", "dotted": "dotted", "wiggly": "dashed", "unknown": "bold"}
# Graphviz reads HTML entities in any label.
_ESCAPES: Final = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})
# It also refuses a string of more than 16 kB, but joins several.
_PIECE: Final = 2_000


def content(chart: Chart, options: WriteOptions) -> bytes:
    chart.lacks_geometry()
    chart.lacks("meta-nodes", bool(chart.meta_nodes))
    chart.note("A wiggly edge is drawn dashed.", sum(edge.label == "wiggly" for edge in chart.edges))
    ids = chart.node_names()
    lines = [f"label={_quoted(chart.title, chart)}"] if chart.title else []
    for node in chart.nodes:
        # A point shows only a label that stands beside it.
        key = "xlabel" if node.label == "point" and node.text else "label"
        shape = _SHAPES.get(node.label, f"shape={node.label}")
        lines.append(f'{ids[node.id]} [{key}={_quoted(node.text, chart)}, {shape}, class="{node.label}"]')
    for edge in chart.edges:
        label = f"label={_quoted(edge.text, chart)}, " if edge.text else ""
        style = f'style={_STYLES[edge.label]}{"" if edge.directed else ", dir=none"}, class="{edge.label}"'
        lines.append(f"{ids[edge.start]} -> {ids[edge.end]} [{label}{style}]")
    return "".join(("digraph {\n", *(f"  {line};\n" for line in lines), "}\n")).encode()


def _quoted(text: str, chart: Chart) -> str:
    text = re.sub("\r\n?", "\n", chart.printable(text))
    pieces = (text[at : at + _PIECE].translate(_ESCAPES) for at in range(0, len(text) or 1, _PIECE))
    return " + ".join(f'"{piece}"' for piece in pieces)
