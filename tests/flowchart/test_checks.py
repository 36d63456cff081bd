"""What the checks say of a flowchart."""

import pytest

from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.domains.flowchart import DOMAIN
from annotators.domains.flowchart.elements import META_NODES, Edge, Node

SLOTS = "abcdepq"


def node(name, label="rectangle", text=None, bounds=None, known="box"):
    x = 100 * SLOTS.find(name)
    text = ("" if label == "point" else name) if text is None else text
    bounds = bounds or ((x, 10, x, 10) if label == "point" else (x, 10, x + 60, 50))
    return Node(bounds, known, id=name, label=label, text=text)


def edge(spelling, label="plain", text="", name=None):
    """a>b is directed, a-b is not, and a~b is a leader."""
    start, sign, end = spelling
    return Edge(
        start, end, sign == ">", id=name or spelling, label="wiggly" if sign == "~" else label, text=text
    )


def check(*elements, size=1000, **properties):
    return DOMAIN.check(Document(elements, properties=properties), size, size, LabelSet())


def brief(*elements, **more):
    return [(found.severity, found.code, found.element_id) for found in check(*elements, **more)]


def test_a_sound_chart_has_no_findings():
    assert not check(node("a", "diamond"), node("b"), node("p", "point"), edge("a>b"), edge("a>p"))


def test_only_what_is_meaningless_is_an_error():
    far = node("b", bounds=(2000, 0, 2050, 40))
    assert brief(node("a", "blob"), far, edge("a>b", "bold", name="x"), edge("a>x"), edge("a>z")) == [
        ("error", "missing-end", "a>z"),
        ("error", "not-a-node", "a>x"),
        ("error", "unknown-type", "a"),
        ("error", "outside", "b"),
        ("error", "unknown-type", "x"),
    ]


def test_messages_name_a_node_by_type_and_text():
    assert [found.message for found in check(node("a", "oval", " "), node("b", text="x" * 500))] == [
        "An oval has no text.",
        "An oval has no edge.",
        f"The rectangle “{'x' * 40}…” has no edge.",
    ]


@pytest.mark.parametrize(
    ("edges", "enough"),
    [
        ("a>b a>c", True),
        ("c>a a>b", False),
        ("a>b a~c", False),
        ("a>b a>a", True),
        ("a-b c-a", True),
        ("a>b a-p p>c", True),
        ("a-p p>b p>c", True),
        ("a-p q-p p>b q>c", True),
        ("a-p p>b", False),
        ("a-p c-p p>b", False),
        ("a-p p-b", False),
        ("a-p p-b p-c", True),
        ("a>p p>b p~c", False),
    ],
)
def test_a_diamond_needs_two_exits(edges, enough):
    nodes = (node("a", "diamond"), node("b"), node("c"), node("p", "point"), node("q", "point"))
    assert (("warning", "few-exits", "a") not in brief(*nodes, *map(edge, edges.split()))) == enough


def test_duplicate_edges():
    edges = [
        *map(edge, ["a>b", "b>a", "a-b", "b-a"]),
        edge("a>b", text="no", name="no"),
        edge("a>b", name="x"),
    ]
    assert brief(node("a"), node("b"), *edges) == [("warning", "duplicate-edge", at) for at in ("b-a", "x")]


@pytest.mark.parametrize("shift", range(0, 140, 7))
def test_a_node_on_another_is_found_wherever_it_lies_but_one_in_a_frame_is_not(shift):
    under, over = (shift, shift, shift + 62, shift + 40), (shift + 3, shift + 2, shift + 69, shift + 42)
    nodes = (node("a", bounds=under), node("b", bounds=over), node("c", bounds=(0, 0, 400, 400)))
    assert brief(*nodes, edge("a>b"), edge("b>c")) == [("warning", "stacked", "b")]


def test_places_that_were_made_up_are_not_judged():
    unplaced = [node(name, bounds=(-90, 0, -30, 40), known="nothing") for name in "ab"]
    centred = node("c", bounds=(-20, 0, 40, 40), known="centre")
    (found,) = check(*unplaced, centred, edge("a>b"), edge("b>c"))
    assert (found.message, found.element_id) == ("2 nodes have not been dragged into place.", "a")


def test_reaching_past_the_image_and_meta_nodes():
    chart = (node("a", bounds=(-20, 0, 40, 40)), edge("a>a"))
    assert brief(*chart) == [("warning", "past-edge", "a")]
    assert brief(*chart, size=0, **{META_NODES: "MN 9"}) == [("warning", "meta-nodes", None)]
