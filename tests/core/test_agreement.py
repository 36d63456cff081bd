from collections import Counter

import pytest
from msgspec.structs import replace

from annotators.core.agreement import agreement_of, kappa, score
from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.geometry import Matrix
from annotators.core.labels import LabelSet
from annotators.domains import all_domains
from annotators.domains.boxes.kept import Line
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, WholeImage
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.ink.elements import Relation, Symbol
from annotators.domains.symmetry.elements import Axis, Ellipse
from annotators.domains.symmetry.lattice import Lattice, Vertex

SETTING = Setting((0, 0, 800, 600), LabelSet())


def counts(found):
    return found.matched, found.wrong_label, found.only_first, found.only_second


def between(key, first, second):
    sides = (side if isinstance(side, Document) else Document(tuple(side)) for side in (first, second))
    return agreement_of(all_domains()[key], *sides, SETTING)


def box(name, x, label="door", **more):
    return Box(x, 0, x + 100, 100, id=name, label=label, **more)


def test_the_best_overlap_gives_way_to_more_pairs():
    found = between("boxes", [box("a", 0), box("b", 35)], [box("c", 5), box("d", -30)])
    assert found.pairs == (("a", "d"), ("b", "c"))


def test_the_same_label_pairs_before_a_closer_shape():
    found = between("boxes", [box("a", 0)], [box("near", 1, "sink"), box("far", 20)])
    assert (found.pairs, counts(found)) == ((("a", "far"),), (1, 0, 0, 1))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (box("a", 0), box("b", 40), (0, 0, 1, 1)),
        (box("a", 0), box("b", 5, "sink"), (0, 1, 0, 0)),
        (box("a", 0, text="é x"), box("b", 5, text="e\u0301  x "), (1, 0, 0, 0)),
        (box("a", 0, text="x"), box("b", 5, text="y"), (0, 1, 0, 0)),
        (box("a", 0), box("b", 5, dont_care=True), (0, 1, 0, 0)),
        (box("a", 0, "word"), box("b", 0, "line"), (0, 0, 1, 1)),
        (
            box("a", 0),
            Polygon((((0, 0), (100, 0), (100, 90), (0, 100)),), id="b", label="door"),
            (1, 0, 0, 0),
        ),
        (RotatedBox(50, 50, 90, 9, 45, id="a"), RotatedBox(50, 50, 90, 9, -45, id="b"), (0, 0, 1, 1)),
        (Line(((0, 0), (90, 0)), id="a"), Line(((0, 2), (91, 2)), id="b"), (1, 0, 0, 0)),
        (WholeImage(id="a", text="x"), WholeImage(id="b", text="y"), (0, 1, 0, 0)),
    ],
)
def test_boxes(one, other, expected):
    assert counts(between("boxes", [one], [other])) == expected


def test_answers():
    nothing, unusable = Document(answer="nothing"), Document((box("a", 0),), "unusable")
    assert between("boxes", nothing, nothing).score == 1
    assert counts(between("boxes", nothing, unusable)) == (0, 1, 0, 0)
    assert counts(between("boxes", nothing, [box("a", 0)])) == (0, 0, 1, 1)


def test_ink_pairs_by_strokes_and_relations_by_their_ends():
    x, two = Symbol(("0", "1"), id="x", label="x"), Symbol(("2",), id="2", label="2")
    first = [x, two, Relation("x", "2", id="r", label="Sup")]
    found = between("ink", first, [replace(x, strokes=("1", "0")), two, replace(first[2], label="Right")])
    assert (counts(found), found.label_pairs["Sup", "Right"]) == ((2, 1, 0, 0), 1)
    assert counts(between("ink", first, [replace(x, strokes=("0",)), *first[1:]])) == (1, 0, 2, 2)


def test_symmetry_goes_by_the_tolerances():
    axis, wheel = Axis((0, 0), (0, 200), id="a"), Ellipse((99, 99), (99, 99), (50, 50), fold=4, id="e")
    grid = Lattice(tuple(Vertex(r, c, 40 * c, 40 * r) for r in range(4) for c in range(4)), id="l")
    near = [
        Axis((9, 190), (0, 0), id="a"),
        replace(wheel, centre=(110, 99), fold=8),
        grid.transformed(Matrix(dx=9)),
    ]
    found = between("symmetry", [axis, wheel, grid], near)
    assert (counts(found), found.label_pairs) == ((2, 1, 0, 0), {("4-fold", "8-fold"): 1})
    far = [axis.turned(11), replace(wheel, centre=(125, 99)), grid.transformed(Matrix(2, 0, 0, 2))]
    assert counts(between("symmetry", [axis, wheel, grid], far)) == (0, 0, 3, 3)


def test_flowcharts_count_direction_and_title():
    node, point = Node((0, 0, 80, 40), id="n", label="oval"), Node((40, 99, 40, 99), id="p", label="point")
    edge = Edge("n", "p", id="e", label="plain")
    moved = [element.transformed(Matrix(dx=6)) for element in (node, point)]
    assert between("flowchart", [node, point, edge], [*moved, edge]).whole
    assert counts(between("flowchart", [node, point, edge], [*moved, edge.reversed()])) == (2, 1, 0, 0)
    line = replace(edge, directed=False)
    assert between("flowchart", [node, point, line], [*moved, line.reversed()]).whole
    assert counts(between("flowchart", Document((node,), properties={"title": "FIG. 1"}), [node])) == (
        1,
        0,
        1,
        0,
    )


def test_score_and_kappa():
    assert (score(3, 1, 2, 0), score(0, 0, 0, 0)) == (0.6, None)
    assert kappa(Counter({("a", "a"): 20, ("a", "b"): 5, ("b", "a"): 10, ("b", "b"): 15})) == pytest.approx(
        0.4
    )
    assert kappa(Counter({("a", "a"): 9})) is None
    assert kappa(Counter()) is None
