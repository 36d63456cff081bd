"""Writes a label graph as the text of an .lg file."""

import re
from collections import Counter
from typing import Final

from annotators.domains.ink.labelgraph.graph import (
    NOTHING,
    Builder,
    LabelGraph,
    Strokes,
    in_order,
    stroke_order,
    symbol_order,
)

_WEIGHT: Final = "1.0"
_NOT_IN_ID: Final = re.compile(r"[^A-Za-z0-9]")


def object_text(graph: LabelGraph, name: str) -> str:
    """Edges that whole symbols cannot express, which no document has, follow in the primitive style."""
    ids: dict[Strokes, str] = {}
    counts: Counter[str] = Counter()
    said = Builder()
    objects, relations = [], []
    for strokes in sorted(graph.symbols, key=symbol_order):
        for label in sorted(graph.symbols[strokes]):
            if not _is_whole(graph, strokes, label):
                continue
            stem = "COMMA" if label == "," else _NOT_IN_ID.sub("", label)[:24] or "sym"
            counts[stem] += 1
            ids[strokes] = f"{stem}_{counts[stem]}"
            objects.append(_line("O", ids[strokes], _label(label), _WEIGHT, *in_order(strokes)))
            said.symbol(strokes, label)
    places = {strokes: place for place, strokes in enumerate(ids)}
    links = [link for link in graph.relations if link[0] in ids and link[1] in ids]
    for parent, child in sorted(links, key=lambda link: (places[link[0]], places[link[1]])):
        for label in sorted(graph.relations[parent, child]):
            relations.append(_line("R", ids[parent], ids[child], _label(label), _WEIGHT))
            said.relate(parent, child, label)
    nodes, edges = _primitives(graph, LabelGraph(said.nodes, said.edges))
    return _text(name, {"Objects": objects, "Relations": relations, "Nodes": nodes, "Edges": edges})


def primitive_text(graph: LabelGraph, name: str) -> str:
    nodes, edges = _primitives(graph, LabelGraph())
    return _text(name, {"Nodes": nodes, "Edges": edges})


def _is_whole(graph: LabelGraph, strokes: Strokes, label: str) -> bool:
    return all(label in graph.merges.get((a, b), NOTHING) for a in strokes for b in strokes if a != b)


def _primitives(graph: LabelGraph, said: LabelGraph) -> tuple[list[str], list[str]]:
    nodes = [
        _line("N", stroke, _label(label), _WEIGHT)
        for stroke in in_order(graph.nodes)
        for label in sorted(graph.nodes[stroke] - said.nodes.get(stroke, NOTHING))
    ]
    edges = [
        _line("E", *pair, _label(label), _WEIGHT)
        for pair in sorted(graph.edges, key=lambda pair: tuple(map(stroke_order, pair)))
        for label in sorted(graph.edges[pair] - said.edges.get(pair, NOTHING))
    ]
    return nodes, edges


def _text(name: str, parts: dict[str, list[str]]) -> str:
    # To a CSV reader a quotation mark, even in a comment, could swallow the lines that follow.
    lines = ["# IUD, " + " ".join(name.replace('"', "'").split())]
    for title, part in parts.items():
        if part:
            lines += ["", f"# {title} ({len(part)})", *part]
    return "\n".join(lines) + "\n"


def _label(label: str) -> str:
    return "COMMA" if label == "," else label


def _line(kind: str, *fields: str) -> str:
    return ",".join([kind, *map(_field, fields)])


def _field(text: str) -> str:
    text = " ".join(text.split())
    # A quotation mark counts only straight after the comma.
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else f" {text}"
