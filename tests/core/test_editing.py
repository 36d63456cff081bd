"""Changes, undo and gestures, without Qt."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotators.core import edits
from annotators.core.changes import difference
from annotators.core.document import Document
from annotators.core.editing import Editor
from annotators.core.errors import InputError
from annotators.core.labels import Attribute, Label, LabelSet
from annotators.domains import domain_named
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox

EXTENT = (0.0, 0.0, 1200.0, 900.0)
BOXES = domain_named("boxes")

boxes = st.builds(
    Box, st.just(1.0), st.just(2.0), st.sampled_from([5.0, 9.0]), st.just(8.0), id=st.sampled_from("abcdefg")
)
documents = st.builds(
    Document, st.lists(boxes, unique_by=lambda box: box.id).map(tuple), st.sampled_from(["", "unusable"])
)
xs, ys = st.integers(-200, 1400), st.integers(-200, 1100)
points = st.tuples(xs.map(float), ys.map(float))


def box(*bounds, id="a", label="door", **more):
    return Box(*map(float, bounds), id=id, label=label, **more)


@given(documents, documents)
def test_a_change_leads_from_one_document_to_the_other_also_through_json(before, after):
    change = BOXES.codec.decode_change(BOXES.codec.encode_change(difference(before, after)))
    assert change.apply(before) == after


def test_a_change_holds_only_what_changed():
    before = Document(tuple(box(0, 0, 5, 5, id=str(number)) for number in range(1000)))
    assert difference(before, before.put(box(1, 1, 5, 5, id="500"))).touched == {"500"}
    assert difference(before, before.remove({"3"})).touched == {"3"}
    assert difference(before.remove({"3"}), before).touched == {"3"}


@given(st.lists(st.tuples(documents, st.sampled_from(["", "typing"])), min_size=1))
def test_undo_returns_to_the_start_and_redo_to_the_end(steps):
    editor = Editor(Document())
    for document, merge in steps:
        editor.apply(document, merge=merge)
    while editor.can_undo:
        editor.undo()
    assert editor.document == Document()
    while editor.can_redo:
        editor.redo()
    assert editor.document == steps[-1][0]


@given(st.floats(-180, 180), st.sampled_from(range(4)), points)
def test_resizing_a_rotated_box_holds_the_opposite_corner_still(angle, corner, to):
    before = RotatedBox(600.0, 450.0, 200.0, 100.0, angle, id="a")
    after = before.dragged(before.handles(10)[corner], to)
    assert min(math.dist(before.corners[(corner + 2) % 4], one) for one in after.corners) < 0.02


def test_copies_keep_nesting_and_grouping_among_themselves_and_come_into_the_image():
    originals = [box(1300, 10, 1400, 60, group=1), box(1310, 20, 1330, 40, id="b", parent="a", group=1)]
    whole, part = edits.copies(Document(tuple(originals)), originals, EXTENT)
    assert (whole.bounds, part.parent, whole.group, part.group) == ((1100, 10, 1200, 60), whole.id, 2, 2)


def test_relabelling_drops_only_the_old_labels_own_attributes():
    labels = LabelSet((Label("door", "#000000", (Attribute("hinge", "text"),)), Label("bed", "#000000")))
    door = box(0, 0, 5, 5, attributes={"hinge": "left", "imported": 1})
    assert edits.relabelled([door], "bed", labels)[0].attributes == {"imported": 1}


@pytest.mark.parametrize("elements", [[box(0, 0, math.nan, 5)], [box(0, 0, 5, 5), box(1, 1, 6, 6)]])
def test_what_would_not_read_back_is_refused_before_saving(elements):
    with pytest.raises(InputError):
        BOXES.codec.encode_checked(Document(tuple(elements)))


@pytest.mark.parametrize(
    ("elements", "wanted"),
    [
        ([box(0, 0, 1200.01, 900)], []),
        ([], [("error", "empty")]),
        ([box(0, 0, 5, 5, label="")], [("error", "no-label")]),
        ([box(0, 0, 5, 5, label="cat")], [("error", "unknown-label")]),
        ([box(5, 0, 5, 5)], [("error", "no-area")]),
        ([box(1300, 0, 1400, 5)], [("error", "outside")]),
        ([box(-3, 0, 5, 5)], [("warning", "overshoot")]),
        ([box(0, 0, 5, 5, label="word")], [("warning", "empty-text")]),
        ([box(0, 0, 5, 5, attributes={"open": "ajar"})], [("warning", "bad-attribute")]),
        ([box(0, 0, 100, 100), box(1, 1, 101, 101, id="b")], [("warning", "duplicate")]),
        ([box(0, 0, 100, 100), box(20, 20, 80, 80, id="b")], []),
        ([box(50, 50, 150, 60).turned(45), box(50, 50, 150, 60, id="b").turned(-45)], []),
        (
            [Polygon((((0, 0), (9, 9), (9, 0), (0, 9)),), id="a", label="door")],
            [("warning", "self-crossing")],
        ),
    ],
)
def test_the_checks_of_boxes(elements, wanted):
    labels = LabelSet(
        (Label("door", "#000000", (Attribute("open", "yes-no"),)), Label("word", "#000000", has_text=True))
    )
    found = BOXES.check(Document(tuple(elements)), 1200, 900, labels)
    assert [(finding.severity, finding.code) for finding in found] == wanted
