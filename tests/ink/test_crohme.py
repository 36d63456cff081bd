"""The measures, on graphs small enough to count by hand."""

from collections import Counter

import pytest
from hypothesis import given

from annotators.domains.ink.labelgraph import LabelGraph, graph_of
from annotators.domains.ink.scoring.comparison import compare
from annotators.domains.ink.scoring.summary import summarise
from tests.ink.graphs import MISNAMED, MISPLACED, ROOT, SQUARE
from tests.ink.test_labelgraph import graph, trees

SPLIT = "O,a,x,1,0\nO,b,x,1,1\nO,c,2,1,2\nR,a,b,Right,1\nR,b,c,Sup,1"


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (SQUARE, {"D_B": 0, "D_E": 0, "hasCorrectStructure": 1, "symbol_label_errors": 0}),
        (
            MISNAMED,
            {"D_B": 4, "D_C": 2, "D_S": 0, "D_R": 2, "edgeDiffClassCount": 2, "symbol_label_errors": 1},
        ),
        (MISPLACED, {"D_B": 2, "D_R": 2, "CorrectSegRelLocations": 1, "CorrectSegRels": 0}),
        (SPLIT, {"D_L": 3, "D_S": 2, "dPairs": 2, "CorrectSegments": 1, "symbol_label_errors": None}),
        ("", {"D_B": 7, "D_C": 3, "detectedSeg": 0, "D_E": (1 + (2 / 6) ** 0.5 + (4 / 6) ** 0.5) / 3}),
        (SQUARE + "N,9,z", {"D_B": 1, "nNodes": 4, "nodeCorrect": 0, "ClassError": 1}),
    ],
)
def test_measures(result, expected):
    measures = compare(graph(SQUARE), graph(result)).measures
    assert {key: measures[key] for key in expected} == pytest.approx(expected)


def test_counts_are_pooled_and_undefined_rates_are_null():
    nothing = compare(graph(ROOT), LabelGraph())
    summary = summarise({"a": compare(graph(SQUARE), graph(MISNAMED)), "b": nothing}, {})
    assert summary["segmentation"] == pytest.approx(
        {"recall": 2 / 6, "precision": 1, "f": 0.5, "correct": 2, "truth": 6, "detected": 2}
    )
    assert summary["expression_rate"] == summary["at_most_stroke_errors"]["3"]["rate"] == 0
    assert summary["at_most_symbol_errors"]["1"]["rate"] == 0.5
    assert summarise({"b": nothing}, {})["segmentation"]["precision"] is None


def test_confusions_tell_a_reversed_relation_from_a_right_one():
    found = compare(graph(SQUARE), graph(MISNAMED.replace("x_1, 2_1", "2_1, x_1")))
    assert found.classes == {("x", "y"): 2, ("2", "2"): 1}
    same = ("same symbol", "same symbol")
    assert found.directed == Counter({same: 2, ("Sup", "no relation"): 2, ("no relation", "Sup"): 2})
    assert found.undirected == Counter({same: 1, ("Sup", "Sup reversed"): 2})


@given(trees(), trees())
def test_distances_are_symmetric_and_the_confusions_count_everything_once(first, second):
    one, other = graph_of(first), graph_of(second)
    found, back = compare(one, other), compare(other, one).measures
    assert all(found.measures[key] == back[key] for key in ("D_B", "D_C", "D_S", "D_L", "D_E"))
    assert (found.measures["D_B"] == 0) == (one == other)
    totals = found.classes.total(), found.directed.total(), 2 * found.undirected.total()
    assert totals == (back["nNodes"], back["nEdges"], back["nEdges"])
