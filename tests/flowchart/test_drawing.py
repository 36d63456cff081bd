"""Tools, handles and commands of flowcharts, without Qt."""

import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image, ImageDraw

from annotators.core import edits
from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.geometry import overshoot
from annotators.core.images import decode, displayable
from annotators.core.labels import LabelSet
from annotators.core.pixels import Pixels
from annotators.core.report import Progress
from annotators.core.selecting import SELECT
from annotators.core.tools import Context, Pointer
from annotators.domains.flowchart import DOMAIN
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.joining import next_numeral
from annotators.domains.flowchart.look import look
from annotators.domains.flowchart.shapes import NODE_TYPES

EXTENT = (0.0, 0.0, 600.0, 500.0)
TOOLS = {tool.name: tool for tool in (SELECT, *DOMAIN.tools)}
ACTIONS = {action.name: action for action in DOMAIN.actions}
TOP = Node((100.0, 50.0, 300.0, 110.0), id="top", label="rectangle", text="FILL")
BOTTOM = Node((100.0, 350.0, 300.0, 410.0), id="bottom", label="rectangle", text="DRAIN")
SIDE = Node((420.0, 200.0, 560.0, 260.0), id="side", label="rectangle", text="RINSE")
DOWN = Edge("top", "bottom", id="down", label="dotted", text="YES")
CHART = Document((TOP, BOTTOM, SIDE, DOWN))


@pytest.fixture(scope="module")
def pixels():
    image, file = Image.new("L", (600, 500), 255), io.BytesIO()
    for node in (TOP, BOTTOM, SIDE):
        ImageDraw.Draw(image).rectangle(node.bounds, outline=0, width=2)
    image.save(file, "PNG")
    return Pixels(displayable(decode(file.getvalue())))


def gesture(tool, document, *points, shift=False, **context):
    points = [(float(x), float(y)) for x, y in points]
    running = TOOLS[tool].begin(document, Context(EXTENT, **context), Pointer("press", points[0], 10, shift))
    next(running)
    try:
        for kind, at in [*(("move", at) for at in points), ("release", points[-1])]:
            running.send(Pointer(kind, at, 10, shift))
    except StopIteration as stop:
        return stop.value.document if stop.value else document
    raise AssertionError("the gesture outlasts its release")


def act(name, document, *ids, **context):
    return (
        ACTIONS[name].run(document, Context(EXTENT, selection=frozenset(ids), **context), Progress()).document
    )


def links(document):
    """Each edge by the text or type of its ends."""
    names = {node.id: node.text or node.label for node in document.of_kind(Node)}
    return {(names[e.start], names[e.end], e.directed, e.label, e.text) for e in document.of_kind(Edge)}


def near(a, b):
    return max(overshoot(a, b), overshoot(b, a)) <= 3


def test_a_drop_on_an_edge_splits_it_at_a_point():
    after = gesture("Node", CHART, SIDE.centre, (204, 230))
    assert after.of_kind(Node)[-1].bounds == (200, 230, 200, 230)
    assert links(after) == {
        ("FILL", "point", False, "dotted", "YES"),
        ("point", "DRAIN", True, "dotted", ""),
        ("RINSE", "point", True, "plain", ""),
    }


def test_each_piece_of_a_split_edge_keeps_its_bends():
    bent = CHART.put(replace(DOWN, bends=((40.0, 80.0), (40.0, 380.0))))
    after = gesture("Edge", bent, SIDE.centre, (40, 230))
    assert [edge.bends for edge in after.of_kind(Edge)] == [((40, 80),), ((40, 380),), ()]
    assert edits.deleted(after, {after.elements[-1].id}) == bent


@pytest.mark.parametrize("gone", ["edge", "side"])
def test_a_split_edge_is_whole_again_when_the_branch_goes(gone):
    after = gesture("Node", CHART, SIDE.centre, (204, 230))
    left = edits.deleted(after, {after.elements[-1].id if gone == "edge" else gone})
    assert left == CHART.remove({gone})


def test_a_junction_stays_where_one_edge_could_not_say_the_same():
    after = gesture("Node", CHART, SIDE.centre, (204, 230))
    assert links(edits.deleted(after, {"down"})) == links(after) - {("FILL", "point", False, "dotted", "YES")}


def test_a_drop_on_blank_paper_makes_a_loose_point_that_goes_with_its_edge():
    after = gesture("Node", CHART, SIDE.centre, (490, 900))
    assert after.of_kind(Node)[-1].centre == (490, 500)
    assert links(after) - links(CHART) == {("RINSE", "point", True, "plain", "")}
    assert edits.deleted(after, {after.elements[-1].id}) == CHART


def test_corners_of_a_drag_are_bends_and_a_way_round_is_a_loop():
    assert gesture("Edge", CHART, TOP.centre, (490, 80), SIDE.centre).elements[-1].bends == ((490, 80),)
    assert gesture("Edge", CHART, TOP.centre, (260, 90)) == CHART
    looped = gesture("Edge", CHART, TOP.centre, (380, 80), (380, 15), (200, 15), TOP.centre)
    loop = looped.elements[-1]
    assert (loop.ends, len(loop.bends)) == (("top", "top"), 3)
    for _ in range(3):
        loop = loop.without_handle(loop.handles(10)[0])
    assert len(loop.bends) == 2


def test_a_second_edge_between_two_nodes_is_bent_aside():
    back = gesture("Edge", CHART, BOTTOM.centre, TOP.centre).elements[-1]
    assert back.ends == ("bottom", "top")
    assert abs(back.bends[0][0] - 200) == 20


def test_one_drag_makes_a_numeral_with_its_leader():
    after = gesture("Node", CHART, TOP.centre, (380, 30), shift=True)
    after = gesture("Numeral", after, BOTTOM.centre, (380, 330))
    assert links(after) - links(CHART) == {
        ("FILL", "100", False, "wiggly", ""),
        ("DRAIN", "102", False, "wiggly", ""),
    }
    assert gesture("Numeral", after, BOTTOM.centre, (380, 330)) == after
    assert gesture("Numeral", after, BOTTOM.centre, TOP.centre) == after


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("S10 S20", "S30"),
        ("100 102 108", "110"),
        ("5 10 15 16", "21"),
        ("007", "009"),
        ("104 102", "106"),
        ("12a NOTE", "14"),
    ],
)
def test_the_next_numeral(texts, expected):
    nodes = (replace(TOP, id=text, label="no-box", text=text) for text in texts.split())
    assert next_numeral(Document(tuple(nodes))) == expected


def test_the_frame_of_a_numeral_and_its_leader_keep_off_the_digits():
    numeral = Node((400.0, 70.0, 450.0, 90.0), id="numeral", label="no-box", text="12")
    leader = Edge("top", "numeral", id="leader", label="wiggly")
    chart = CHART.put(numeral, leader)
    assert look(numeral, chart, None).marks[0].points[0] == (390, 60)
    assert look(leader, chart, None).marks[0].points[-1] == (390, 80)


def test_edges_follow_a_move_a_copy_and_a_deletion():
    chart = CHART.put(replace(DOWN, bends=((40.0, 80.0), (40.0, 380.0))))
    one = chart.put(*edits.moved(chart, [TOP], (30, 0), EXTENT))
    assert one.get("down").path(one) == ((130, 80), (40, 80), (40, 380), (100, 380))
    assert edits.moved(chart, [TOP, BOTTOM], (30, 0), EXTENT)[-1].bends == ((70, 80), (70, 380))
    top, bottom, down = edits.copies(chart, edits.with_links(chart, [TOP, BOTTOM]), EXTENT, 5)
    assert down.ends == (top.id, bottom.id) != DOWN.ends
    assert len(edits.copies(chart, [TOP, DOWN], EXTENT)) == 1
    assert edits.deleted(chart, {"top"}).elements == (BOTTOM, SIDE)


def test_keys_reverse_restyle_and_take_the_arrowhead():
    assert links(act("reverse", CHART, "down")) == {("DRAIN", "FILL", True, "dotted", "YES")}
    assert links(act("arrow", act("restyle", CHART, "down"), "down")) == {
        ("FILL", "DRAIN", False, "wiggly", "YES")
    }
    with pytest.raises(InputError, match="Select an edge"):
        act("reverse", CHART, "top")


def test_a_change_of_type_loses_no_outline_and_leaves_no_shape_without_a_size():
    assert TOP.with_own_label("point").extent(CHART) == (200, 80, 200, 80)
    assert TOP.with_own_label("point").with_own_label("rectangle") == TOP
    grown = Node((90.0, 90.0, 90.0, 90.0), id="a", label="point").with_own_label("circle")
    assert (grown.bounds, grown.known) == ((60, 72, 120, 108), "centre")


def test_a_click_finds_an_outline_once_even_if_the_hand_slips(pixels):
    after = gesture("Node", Document(), (200, 80), (206, 83), pixels=pixels)
    (node,) = after.elements
    assert near(node.bounds, TOP.bounds)
    assert gesture("Node", after, (120, 60), pixels=pixels, out_of_reach=frozenset({node.id})) == after


def test_a_node_with_only_a_centre_takes_its_outline_by_a_click_or_a_key(pixels):
    chart = CHART.put(replace(TOP, bounds=(180.0, 70.0, 220.0, 90.0), known="centre"))
    for after in (gesture("Node", chart, (120, 60), pixels=pixels), act("fit_outline", chart, pixels=pixels)):
        assert near(after.get("top").bounds, TOP.bounds)
        assert after.put(replace(after.get("top"), bounds=TOP.bounds)) == CHART


def test_a_node_without_a_place_is_dragged_into_its_outline(pixels):
    lost = replace(TOP, bounds=(20.0, 200.0, 80.0, 230.0), known="nothing")
    chart = CHART.put(lost, replace(DOWN, bends=((10.0, 300.0),)))
    after = gesture("Node", chart, lost.centre, (210, 85), pixels=pixels)
    assert near(after.get("top").bounds, TOP.bounds)
    assert after.put(replace(after.get("top"), bounds=TOP.bounds)) == CHART
    assert gesture("Node", chart, lost.centre, (500, 450), pixels=pixels).get("top").known == "centre"


_PLACES = st.one_of(
    st.sampled_from([TOP.centre, BOTTOM.centre, SIDE.centre, (200, 230), (200, 300), (0, 0)]),
    st.tuples(st.floats(-50, 650), st.floats(-50, 550)),
)
_STEPS = st.tuples(
    st.sampled_from([*TOOLS, "Edge", *("reverse", "arrow", "restyle", "delete", "copy", "type", "handle")]),
    st.lists(_PLACES, min_size=1, max_size=5),
    st.integers(0, 99),
)


def step(document, name, points, number):
    chosen = document.elements[number % len(document.elements)] if document.elements else TOP
    if name in TOOLS:
        hit = chosen.id if document.elements else None
        return gesture(name, document, *points, shift=number % 5 == 0, hit=hit)
    if name == "delete":
        return edits.deleted(document, {chosen.id})
    if name == "copy":
        return document.put(*edits.copies(document, document.elements[number % 3 :][:6], EXTENT, 14))
    if name == "type":
        return document.put(chosen.with_own_label(chosen.own_labels[number % len(chosen.own_labels)]))
    if name == "handle":
        for handle in (chosen.handles(10) + chosen.link_handles(document))[number % 3 :][:1]:
            document = gesture("Select", document.put(chosen), *points, handle=(chosen.id, handle))
        return document
    with suppress(InputError):
        document = act(name, document, chosen.id)
    return document


@given(
    st.sampled_from(NODE_TYPES),
    st.sampled_from(["box", "centre", "nothing"]),
    st.lists(_STEPS, min_size=6, max_size=20),
)
def test_any_work_leaves_a_graph_that_can_be_stored_drawn_and_submitted(label, known, steps):
    document = CHART.put(replace(SIDE, label=label, known=known))
    for one in steps:
        document = step(document, *one)
        DOMAIN.codec.encode_checked(document)
        assert all(len(edge.nodes(document)) == 2 for edge in document.of_kind(Edge))
        assert all(look(element, document, None).marks for element in document.elements)
    errors = {one.code for one in DOMAIN.check(document, 600, 500, LabelSet()) if one.severity == "error"}
    assert errors <= {"empty"}
