import pytest
from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.geometry import Matrix
from annotators.domains.boxes.shapes import Box, Polygon
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.ink.elements import Symbol
from annotators.domains.symmetry.elements import Axis, Ellipse
from app import wording_differences as wording
from review.quality.differences import Comparison, differences

BOX = Box(0, 0, 10, 10, id="a", label="door")
AXIS = Axis((0, 0), (5, 5), id="a")
WHEEL = Ellipse((5, 5), (5, 5), (3, 3), fold=3, id="a")
SYMBOL = Symbol(("1",), id="a", label="x")
NODES = tuple(Node((x, 0, x + 9, 9), id=f"n{x}", label="rectangle", text=str(x)) for x in (0, 20, 40))
EDGE = Edge("n0", "n20", bends=((1, 20), (21, 20)), id="a", label="plain")


def said(before, after):
    found = Comparison(before, after, differences(before, after))
    return [(one.kinds, wording.particulars(found, one)) for one in found.differences]


@pytest.mark.parametrize(
    ("old", "new", "kinds", "words"),
    [
        (BOX, replace(BOX, x1=12), ("moved",), "10×10 at 0, 0 → 12×10 at 0, 0"),
        (BOX, replace(BOX, x1=10.01), ("moved",), "x1 10 → 10.01"),
        (BOX, replace(BOX, label="wall", text="A"), ("relabelled", "retyped"), "text none → “A”"),
        (BOX, replace(BOX, attributes={"open": False}), ("relabelled",), "open none → no"),
        (BOX, replace(BOX, dont_care=True), ("relabelled",), "don’t care no → yes"),
        (BOX, replace(BOX, parent="n0"), ("relinked",), "within nothing → “0”"),
        (BOX, Polygon((((0, 0), (9, 0), (0, 9)),), id="a", label="door"), ("moved",), "“box” → “polygon”"),
        (replace(BOX, text="a" * 99 + "b"), replace(BOX, text="a" * 99 + "c"), ("retyped",), "ab” → “…a"),
        (AXIS, replace(AXIS, end=(6, 5)), ("moved",), "6×5"),
        (WHEEL, replace(WHEEL, fold=4), ("relabelled",), "fold 3 → 4"),
        (SYMBOL, replace(SYMBOL, strokes=("1", "2")), ("moved",), "strokes 1 → 1 2"),
        (EDGE, EDGE.reversed(), ("relinked",), "was “0” to “20”, now “20” to “0”"),
        (EDGE, replace(EDGE, directed=False), ("relinked",), "now “0” with “20”"),
        (EDGE, replace(EDGE, end="n40", bends=()), ("moved", "relinked"), "now “0” to “40”"),
    ],
)
def test_each_change_has_its_name_and_values(old, new, kinds, words):
    [(found, text)] = said(Document((*NODES, old)), Document((*NODES, new)))
    assert found == kinds
    assert words in text


def test_an_edge_does_not_move_with_its_node_and_the_order_of_nodes_means_nothing():
    after = Document((EDGE, *NODES[:0:-1], NODES[0].transformed(Matrix(dx=3))))
    assert [(one.element.id, one.kinds) for one in differences(Document((*NODES, EDGE)), after)] == [
        ("n0", ("moved",))
    ]


@pytest.mark.parametrize("more", [{"parent": "a"}, {"label": "word"}])
def test_reading_order_names_the_one_that_was_moved(more):
    words = [Box(at, 0, at + 1, 1, id=str(at), **more) for at in range(5)]
    before = Document((BOX, *words))
    assert said(before, Document((BOX, *words[1:], words[0]))) == [(("relinked",), "reading order 1 → 5")]
    assert [kinds for kinds, _ in said(before, Document((BOX, *words[1:])))] == [("removed",)]


def test_the_answer_and_properties_are_listed():
    assert said(Document(answer="nothing"), Document((BOX,), properties={"title": "Fig. 1"})) == [
        (("restated",), "answer “nothing” → none"),
        (("restated",), "title none → “Fig. 1”"),
        (("added",), "10×10 at 0, 0"),
    ]
