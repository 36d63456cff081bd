"""Compares two label graphs. The measures have the names and the values that LgEval gives them."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final, TypeAlias

from annotators.core.metrics import Json
from annotators.domains.ink.labelgraph.graph import NO_LABEL, NOTHING, LabelGraph, Labels, Pair

Confusions: TypeAlias = Counter[tuple[str, str]]

_ABSENT: Final = frozenset({"ABSENT"})
_MERGE: Final = "same symbol"
_UNRELATED: Final = "no relation"


@dataclass(frozen=True, slots=True)
class Comparison:
    measures: Json
    # Each by the truth's label and the result's.
    classes: Confusions
    directed: Confusions
    undirected: Confusions


def compare(truth: LabelGraph, result: LabelGraph) -> Comparison:
    """Only pairs with a label in either graph are visited, so the work follows the size of the files."""
    strokes = truth.nodes.keys() | result.nodes.keys()
    pairs = truth.edges.keys() | result.edges.keys()
    classes = Counter((truth.nodes.get(s, _ABSENT), result.nodes.get(s, _ABSENT)) for s in strokes)
    class_errors = sum(_distance(*labels) * count for labels, count in classes.items())
    measures = _stroke_measures(truth, result, len(strokes), class_errors, pairs)
    measures |= _symbol_measures(truth, result)
    named: Confusions = Counter()
    for (true, given), count in classes.items():
        named[_name(true), _name(given)] += count
    return Comparison(measures, named, *_pair_confusions(truth, result, pairs, measures["nEdges"]))


def _distance(true: Labels, given: Labels) -> int:
    """0 or 1, unless a side has several labels."""
    return 0 if true == given else max(len(true - given), len(given - true))


def _stroke_measures(
    truth: LabelGraph, result: LabelGraph, strokes: int, class_errors: int, pairs: set[Pair]
) -> Json:
    wrong = {
        pair: distance
        for pair in pairs
        if (distance := _distance(truth.edges.get(pair, NOTHING), result.edges.get(pair, NOTHING)))
    }
    true_merges, given_merges = truth.merges.keys(), result.merges.keys()
    split = true_merges ^ given_merges
    renamed = true_merges & given_merges & wrong.keys()
    edges, edge_errors = strokes * (strokes - 1), sum(wrong.values())
    terms = (
        class_errors / (strokes or 1),
        math.sqrt(len(split) / (edges or 1)),
        math.sqrt(edge_errors / (edges or 1)),
    )
    return {
        "D_B": class_errors + edge_errors,
        "D_C": class_errors,
        "D_S": len(split),
        "D_R": edge_errors - len(split),
        "D_L": edge_errors,
        "D_E": sum(terms) / 3,
        "D_Bn": (class_errors + edge_errors) / (strokes**2 or 1),
        "nNodes": strokes,
        "nEdges": edges,
        # LgEval counts no stroke as correct when the two files have different strokes.
        "nodeCorrect": max(strokes - class_errors, 0) if truth.nodes.keys() == result.nodes.keys() else 0,
        "dPairs": len(set(map(frozenset, wrong))),
        "segPairErrors": len(set(map(frozenset, split))),
        "edgeDiffClassCount": len(renamed),
        "undirDiffClassCount": len(set(map(frozenset, renamed))),
    }


def _symbol_measures(truth: LabelGraph, result: LabelGraph) -> Json:
    found = truth.symbols.keys() & result.symbols.keys()
    named = sum(truth.symbols[symbol] == result.symbols[symbol] for symbol in found)
    placed = truth.relations.keys() & result.relations.keys()
    related = sum(truth.relations[link] == result.relations[link] for link in placed)
    symbols, relations = len(truth.symbols), len(truth.relations)
    # Each stroke that the result lacks counts as a symbol of its own here.
    offered = len(result.symbols) + len(truth.nodes.keys() - result.nodes.keys())
    segmented = len(found) == symbols == offered
    linked = len(placed) == relations == len(result.relations)
    return {
        "nSeg": symbols,
        "detectedSeg": len(result.symbols),
        "CorrectSegments": len(found),
        "CorrectSegmentsAndClass": named,
        "ClassError": symbols + len(result.nodes.keys() - truth.nodes.keys()) - named,
        "nSegRelEdges": relations,
        "dSegRelEdges": len(result.relations),
        "CorrectSegRelLocations": len(placed),
        "CorrectSegRels": related,
        "SegRelErrors": len(result.relations) - related,
        "hasCorrectSegments": int(segmented),
        "hasCorrectSegLab": int(segmented and named == symbols),
        "hasCorrectRelationLocations": int(linked),
        "hasCorrectRelLab": int(linked and related == relations),
        "hasCorrectStructure": int(segmented and linked),
        "symbol_label_errors": symbols - named + relations - related if segmented and linked else None,
    }


def _name(labels: Labels) -> str:
    return " & ".join(sorted(labels)) or NO_LABEL


def _edge_names(graph: LabelGraph) -> Mapping[Pair, str]:
    return {pair: _MERGE if pair in graph.merges else _name(labels) for pair, labels in graph.edges.items()}


def _pair_confusions(
    truth: LabelGraph, result: LabelGraph, pairs: set[Pair], total: int
) -> tuple[Confusions, Confusions]:
    true, given = _edge_names(truth), _edge_names(result)
    directed = Counter((true.get(pair, _UNRELATED), given.get(pair, _UNRELATED)) for pair in pairs)
    undirected: Confusions = Counter()
    for ahead in pairs:
        back = ahead[::-1]
        if ahead < back or back not in pairs:
            one = (true.get(ahead, ""), true.get(back, ""), given.get(ahead, ""), given.get(back, ""))
            # The pair is turned the way that the truth's edge points.
            one = max(one, (one[1], one[0], one[3], one[2]))
            undirected[_both_ways(*one[:2]), _both_ways(*one[2:])] += 1
    directed[_UNRELATED, _UNRELATED] += total - directed.total()
    undirected[_UNRELATED, _UNRELATED] += total // 2 - undirected.total()
    return directed, undirected


def _both_ways(ahead: str, back: str) -> str:
    if ahead == back == _MERGE:
        return _MERGE
    if _MERGE in (ahead, back) and not (ahead and back):
        return f"{_MERGE} one way"
    return " and ".join(filter(None, (ahead, back and f"{back} reversed"))) or _UNRELATED
