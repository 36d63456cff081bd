"""From a document to its label graph, and back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Final

from annotators.core.document import Document
from annotators.core.ink import Ink
from annotators.core.report import Report
from annotators.domains.ink.elements import RELATIONS, Relation, Symbol
from annotators.domains.ink.labelgraph.graph import (
    MATRIX_PARTS,
    NO_LABEL,
    NOTHING,
    Builder,
    LabelGraph,
    Labels,
    Link,
    Pair,
    Strokes,
    in_order,
    symbol_order,
)
from annotators.domains.ink.labelgraph.inheritance import inherited_links

# In a label graph "_" means no label, and strokes without one cannot be merged.
_CLASS_IN_GRAPH: Final = {"": "UNNAMED", NO_LABEL: "UNDERSCORE"}
_CLASS_IN_DOCUMENT: Final = {NO_LABEL: "", **{name: label for label, name in _CLASS_IN_GRAPH.items()}}
_RELATION_NAMED: Final = {name.lower(): name for name in RELATIONS}


def graph_of(document: Document, *, second_inside: bool = True) -> LabelGraph:
    """Strokes in no symbol are not in it. Raises InputError beyond the limits of a graph."""
    symbols = {symbol.id: symbol for symbol in document.of_kind(Symbol)}
    links = [
        (relation.start, relation.end, relation.label)
        for relation in document.of_kind(Relation)
        if relation.label and relation.start in symbols and relation.end in symbols
    ]
    builder = Builder()
    for symbol in symbols.values():
        label = " ".join(symbol.label.split())
        builder.symbol(symbol.strokes, _CLASS_IN_GRAPH.get(label, label))
    for start, end, label in [*links, *(_second_insides(links) if second_inside else ())]:
        builder.relate(symbols[start].strokes, symbols[end].strokes, label)
    return builder.finish()


def _second_insides(links: list[tuple[str, str, str]]) -> Iterator[tuple[str, str, str]]:
    """CROHME's converter links a root to the first two symbols under it, unless the root has an index."""
    following = {start: end for start, end, label in reversed(links) if label == "Right"}
    indexed = {start for start, _, label in links if label == "Above"}
    for start, end, label in links:
        if label == "Inside" and start not in indexed and end in following:
            yield start, following[end], label


def document_of(graph: LabelGraph, ink: Ink | None, where: str, report: Report) -> Document:
    """Stores a strict tree: relations that follow from others are left out."""
    if graph.has_matrix:
        report.tally(where, "A matrix's cells, rows and columns were left out; its symbols were kept.")
        graph = _without_matrices(graph)
    symbols = _symbols(graph, ink, where, report)
    links = _known_relations(graph, where, report)
    implied = inherited_links(links)
    if any(labels != {"Inside"} for labels in implied.values()):
        report.tally(where, "Inherited relations were left out, as they follow from the tree.")
    places = {strokes: place for place, strokes in enumerate(symbols)}
    kept = sorted(
        (places[parent], places[child], label)
        for (parent, child), labels in links.items()
        if parent in places and child in places
        for label in labels - implied.get((parent, child), NOTHING)
    )
    ids = [symbol.id for symbol in symbols.values()]
    relations = [
        Relation(ids[parent], ids[child], id=f"r{number}", label=label)
        for number, (parent, child, label) in enumerate(kept, 1)
    ]
    return Document((*symbols.values(), *relations))


def _symbols(graph: LabelGraph, ink: Ink | None, where: str, report: Report) -> dict[Strokes, Symbol]:
    symbols: dict[Strokes, Symbol] = {}
    taken: set[str] = set()
    for strokes in sorted(graph.symbols, key=symbol_order):
        label, *others = sorted(graph.symbols[strokes])
        if others:
            report.tally(where, "A symbol has several classes; only the first in the alphabet was kept.")
        own = in_order(strokes - taken)
        taken.update(own)
        if len(own) < len(strokes):
            report.tally(where, "A stroke is in two symbols; it was kept in the first.")
        if ink:
            found = [stroke.id for stroke in ink.pick(own)]
            if len(found) < len(own):
                report.tally(
                    where, "A stroke that the ink does not have was left out.", len(own) - len(found)
                )
            own = found
        if own:
            symbols[strokes] = Symbol(
                tuple(own),
                ink.bounds_of(own) if ink else None,
                id=f"s{len(symbols) + 1}",
                label=_CLASS_IN_DOCUMENT.get(label, label),
            )
    return symbols


def _known_relations(graph: LabelGraph, where: str, report: Report) -> Mapping[Link, Labels]:
    links = {}
    for link, labels in graph.relations.items():
        known = frozenset(_RELATION_NAMED[x.lower()] for x in labels if x.lower() in _RELATION_NAMED)
        if len(known) < len(labels):
            report.tally(where, f"A relation that is none of {', '.join(RELATIONS)} was left out.")
        if known:
            links[link] = known
    covered = _pairs(graph.relations)
    if any(pair not in covered and pair not in graph.merges for pair in graph.edges):
        report.tally(where, "Edges that link only some strokes of two symbols were left out.")
    return links


def _pairs(relations: Mapping[Link, Labels]) -> Mapping[Pair, Labels]:
    pairs: dict[Pair, Labels] = defaultdict(frozenset)
    for (parent, child), labels in relations.items():
        for first in parent:
            for second in child:
                pairs[first, second] |= labels
    return pairs


def _without_matrices(graph: LabelGraph) -> LabelGraph:
    """A bracket's relation to a matrix goes too, or it would be taken for one to each symbol in it."""
    symbols = graph.symbols
    outer = _pairs(
        {
            link: labels if any("*M" in symbols[end] for end in link) else labels.difference(RELATIONS)
            for link, labels in graph.relations.items()
            if any(symbols[end] & MATRIX_PARTS for end in link)
        }
    )
    nodes = {stroke: labels - MATRIX_PARTS or frozenset({NO_LABEL}) for stroke, labels in graph.nodes.items()}
    edges = {pair: labels - MATRIX_PARTS - outer.get(pair, NOTHING) for pair, labels in graph.edges.items()}
    return LabelGraph(nodes, {pair: labels for pair, labels in edges.items() if labels})
