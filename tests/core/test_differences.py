from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs
from msgspec.structs import replace

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.geometry import Matrix
from annotators.core.labels import LabelSet
from annotators.domains import all_domains
from annotators.domains.boxes.shapes import Box, Polygon
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.ink.elements import Symbol
from annotators.domains.symmetry.elements import Axis, Ellipse
from app import wording_differences as wording
from review.quality.differences import Comparison, compare, differences

BOX = Box(0, 0, 10, 10, id="a", label="door")
AXIS = Axis((0, 0), (5, 5), id="a")
WHEEL = Ellipse((5, 5), (5, 5), (3, 3), fold=3, id="a")
SYMBOL = Symbol(("1",), id="a", label="x")
NODES = tuple(Node((x, 0, x + 9, 9), id=f"n{x}", label="rectangle", text=str(x)) for x in (0, 20, 40))
EDGE = Edge("n0", "n20", bends=((1, 20), (21, 20)), id="a", label="plain")


@cache
def example(key):
    return list(all_domains()[key].examples(3).samples)[-1].document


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


def other_than(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, dict):
        return {**value, "more": 0}
    if isinstance(value, tuple):
        return value[:-1] or ((1.0, 2.0),)
    return 1 if value is None else value + ("x" if isinstance(value, str) else 1)


@pytest.mark.parametrize("key", all_domains())
@settings(max_examples=40, derandomize=True, deadline=None)
@given(data=st.data())
def test_exactly_the_elements_that_differ_are_listed(key, data):
    before = after = example(key)
    for _ in range(data.draw(st.integers(0, 3))):
        one = data.draw(st.sampled_from(before.elements))
        name = data.draw(st.sampled_from(one.__struct_fields__))
        changed = after.put(replace(one, **{name: other_than(getattr(one, name))}))
        after = data.draw(st.sampled_from([changed, after.remove({one.id})]))
    old, new = ({e.id: e for e in document.elements} for document in (before, after))
    found = differences(before, after)
    listed = {one.element.id for one in found if {d.field for d in one.details} != {"reading_order"}}
    assert listed == {key for key in {*old, *new} if old.get(key) != new.get(key)}
    assert bool(found) == (before != after) or old == new


@pytest.mark.parametrize("key", all_domains())
def test_no_field_goes_unlisted(key):
    document = example(key)
    for one in {e.kind: e for e in document.elements}.values():
        for name, value in structs.asdict(one).items():
            assert differences(document, document.put(replace(one, **{name: other_than(value)}))), name


@pytest.mark.parametrize("key", all_domains())
def test_a_new_import_is_paired_by_place(key):
    before, setting = example(key), Setting(None, LabelSet(), None)
    ids = {e.id: f"new-{e.id}" for e in before.elements}
    after = Document(
        tuple(replace(e.relinked(ids), id=ids[e.id], parent=ids.get(e.parent)) for e in before.elements),
        properties=before.properties,
    )
    after = after.put(replace(after.elements[0], text="other"))
    found = compare(all_domains()[key], before, after, setting)
    assert found.by_place
    assert [(one.after, one.kinds) for one in found.differences] == [(after.elements[0], ("retyped",))]
