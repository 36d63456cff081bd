import pytest
from msgspec.structs import replace

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.core.merging import compared, merged
from annotators.domains import all_domains
from annotators.domains.boxes.shapes import Box
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.ink.elements import Relation, Symbol


def versions_of(key, first, second):
    sides = (side if isinstance(side, Document) else Document(tuple(side)) for side in (first, second))
    return compared(all_domains()[key], *sides, Setting((0, 0, 800, 600), LabelSet()))


def box(name, x, label="door", **more):
    return Box(x, 0, x + 50, 50, id=name, label=label, **more)


@pytest.mark.parametrize(
    ("pick", "labels"), [("first", "door"), ("second", "sink"), ("both", "door sink"), ("neither", "")]
)
def test_each_choice_keeps_what_is_agreed(pick, labels):
    versions = versions_of(
        "boxes", [box("a", 0, "bed"), box("b", 99)], [box("b", 2, "bed"), box("a", 97, "sink")]
    )
    result = merged(versions, {0: pick})
    assert result.elements[0] == box("a", 0, "bed")
    assert [element.label for element in result.elements[1:]] == labels.split()


def test_a_word_that_only_the_second_has_gets_its_line_and_its_place():
    line = Box(0, 0, 300, 50, id="l", label="line")
    words = [box(text, 100 * at, "word", text=text, parent="l") for at, text in enumerate("abc")]
    others = [replace(line, id="m"), *(replace(word, parent="m") for word in words)]
    result = merged(versions_of("boxes", [line, words[0], words[2]], others), {0: "second"})
    assert [(e.text, e.parent) for e in result.elements[1:]] == [("a", "l"), ("b", "l"), ("c", "l")]


def test_opposite_nesting_makes_no_circle():
    first = [box("a", 0, parent="b"), box("b", 99)]
    result = merged(
        versions_of("boxes", first, [box("a", 0), box("b", 99, "sink", parent="a")]), {0: "second"}
    )
    assert [element.parent for element in result.elements] == ["b", None]


def test_rival_groupings_of_strokes_are_one_choice_and_relations_follow():
    two = Symbol(("2",), id="two", label="2")
    first = [Symbol(("0", "1"), id="x", label="x"), two, Relation("x", "two", id="r", label="Sup")]
    second = [Symbol(("0",), id="a", label=")"), Symbol(("1",), id="b", label="("), two]
    second += [Relation("a", "b", id="r", label="Right"), Relation("b", "two", id="s", label="Right")]
    versions = versions_of("ink", first, second)
    assert [one.picks for one in versions.disputes] == [("first", "second", "neither")]
    assert sorted(e.label for e in merged(versions, {0: "second"}).elements) == [
        "(",
        ")",
        "2",
        "Right",
        "Right",
    ]
    assert merged(versions, {0: "neither"}).elements == (two,)


def test_edges_hang_on_the_chosen_node_and_the_title_is_a_choice():
    a, b = Node((0, 0, 80, 40), id="a", label="oval"), Node((0, 99, 80, 140), id="b", label="oval")
    edge = Edge("a", "b", id="e", label="plain")
    second = Document((a, replace(b, label="diamond"), edge), properties={"title": "FIG. 2"})
    versions = versions_of("flowchart", [a, b, edge], second)
    assert merged(versions, {0: "second", 1: "second"}) == second
    assert merged(versions, {0: "neither", 1: "first"}) == Document((a,))


def test_an_answer_against_a_drawing_is_one_choice():
    versions = versions_of("boxes", [box("a", 0), box("b", 99)], Document(answer="nothing"))
    assert len(versions.disputes) == 1
    assert merged(versions, {0: "second"}) == Document(answer="nothing")
