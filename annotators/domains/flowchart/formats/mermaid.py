"""Writes Mermaid flowcharts."""

import re
from typing import Final

from annotators.core.formats import WriteOptions
from annotators.domains.flowchart.formats.exporting import Chart

_BRACKETS: Final = {
    "rectangle": ("[", "]"),
    "oval": ("([", "])"),
    "diamond": ("{", "}"),
    "parallelogram": ("[/", "/]"),
    "circle": ("((", "))"),
    "double-rectangle": ("[[", "]]"),
    "cylinder": ("[(", ")]"),
    "no-box": ("[", "]:::bare"),
    "point": ("((", ")):::point"),
    "unknown": (">", "]"),
}
_CLASSES: Final = {"no-box": "classDef bare fill:none,stroke:none", "point": "classDef point fill:#888"}
# Without and with an arrowhead.
_LINES: Final = {"plain": ("---", "-->"), "unknown": ("===", "==>")}
_DOTTED: Final = ("-.-", "-.->")
# Within quotes Mermaid still heeds HTML, Markdown, formulas, icons and its own directives.
_SPECIAL: Final = re.compile(r"[^A-Za-z0-9 ,?\n\u00c0-\u2027\u202a-\ufb01\ufb03-\U0010ffff]|(?<=direction) ")


def content(chart: Chart, options: WriteOptions) -> bytes:
    chart.lacks_geometry()
    chart.lacks("meta-nodes", bool(chart.meta_nodes))
    chart.note("A wiggly edge is drawn dotted.", sum(edge.label == "wiggly" for edge in chart.edges))
    ids, lines = chart.node_names(), []
    for node in chart.nodes:
        opening, closing = _BRACKETS[node.label]
        lines.append(f"{ids[node.id]}{opening}{_quoted(node.text, chart)}{closing}")
    for edge in chart.edges:
        label = f"|{_quoted(edge.text, chart)}|" if edge.text.strip() else ""
        lines.append(
            f"{ids[edge.start]} {_LINES.get(edge.label, _DOTTED)[edge.directed]}{label} {ids[edge.end]}"
        )
    lines += [line for label, line in _CLASSES.items() if any(node.label == label for node in chart.nodes)]
    head = f'---\ntitle: "{_in_yaml(chart.printable(chart.title))}"\n---\n' if chart.title else ""
    return "".join((head, "flowchart TD\n", *(f"  {line}\n" for line in lines))).encode()


def _quoted(text: str, chart: Chart) -> str:
    text = _SPECIAL.sub(lambda match: f"#{ord(match[0])};", re.sub("\r\n?", "\n", chart.printable(text)))
    # An empty string is a syntax error.
    return '"' + (text.replace("\n", "<br>") or " ") + '"'


def _in_yaml(text: str) -> str:
    return "".join(
        letter if letter.isalnum() or letter in " .,-" else f"\\U{ord(letter):08x}" for letter in text
    )
