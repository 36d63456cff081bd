"""Gestures, actions and the keyboard path, without a window."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotators.core.document import Document
from annotators.core.editing import Editor
from annotators.core.errors import InputError
from annotators.core.ink import Ink, Stroke
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.tools import Context, Pointer
from annotators.domains.ink.actions import ACTIONS
from annotators.domains.ink.classes import LABELS
from annotators.domains.ink.elements import KEPT_LAYOUT, Relation, Symbol
from annotators.domains.ink.look import look
from annotators.domains.ink.tools import group, relate
from annotators.domains.ink.typing_path import TypingPath, completions, finished
from tests.ink.written import ENERGY, EULER, LIMIT, groups, ink_of, links, meaning, truth_of

RUNS = {action.name: action.run for action in ACTIONS if action.run}


class Hand:
    """Does what the canvas does with tools and actions."""

    def __init__(self, ink, document=None, reach=3.0):
        self.ink, self.editor, self.reach = ink, Editor(document or Document()), reach

    document = property(lambda self: self.editor.document)

    @property
    def context(self):
        editor = self.editor
        return Context(
            self.ink.bounds,
            selection=editor.selection,
            out_of_reach=editor.locked,
            ink=self.ink,
            labels=LABELS,
        )

    def on(self, stroke):
        points = self.ink.strokes[stroke].points
        return points[len(points) // 5]

    def select(self, *labels):
        self.editor.select(one.id for one in self.document.elements if one.label in labels)

    def use(self, tool, *points, shift=False):
        gesture = tool(self.document, self.context, Pointer("press", points[0], self.reach, shift))
        try:
            next(gesture)
            for kind, point in [*(("move", point) for point in points[1:]), ("release", points[-1])]:
                gesture.send(Pointer(kind, point, self.reach, shift))
        except StopIteration as stop:
            if stop.value:
                self.editor.apply(stop.value.document, stop.value.selection)
        else:
            pytest.fail("the gesture outlived the release")

    def run(self, name):
        edit = RUNS[name](self.document, self.context, Report().progress)
        self.editor.apply(edit.document, edit.selection)


@pytest.fixture
def energy():
    return Hand(ink_of(ENERGY), truth_of(ENERGY))


@pytest.mark.parametrize("unit", [0.001, 1, 60])
def test_click_swipe_and_lasso_work_in_any_unit(unit):
    def scaled(*points):
        return tuple((x * unit, y * unit) for x, y in points)

    ink = Ink(tuple(Stroke(one.id, scaled(*one.points)) for one in ink_of(EULER).strokes))
    hand = Hand(ink, reach=3 * unit)
    hand.use(group, hand.on(2))
    hand.use(group, *scaled((265, 30), (265, 80)))
    hand.use(group, *scaled((108, 20), (178, 20), (178, 88), (108, 88), (108, 26)))
    hand.use(group, *scaled((0, 200), (300, 200)))
    assert set(groups(hand.document)) == {("2",), ("9", "10"), ("6", "7")}


def test_a_swipe_over_a_whole_symbol_only_selects_it(energy):
    energy.use(group, (100, 30), (100, 80))
    assert (energy.document, [one.label for one in energy.editor.selected]) == (truth_of(ENERGY), ["="])


def test_a_locked_symbol_keeps_its_strokes(energy):
    energy.select("=")
    energy.editor.set_locked(energy.editor.selection)
    energy.select("m")
    energy.use(group, energy.on(3), shift=True)
    energy.use(group, (100, 30), (100, 80))
    assert energy.document == truth_of(ENERGY)


def test_a_merge_keeps_the_outer_relations_and_a_split_gives_them_to_the_first_stroke(energy):
    energy.select("m", "c")
    energy.run("merge")
    assert {(("3", "4"), "Right", ("5", "6")), (("5", "6"), "Sup", ("7",))} < links(energy.document)
    energy.run("split")
    assert {(("3", "4"), "Right", ("5",)), (("5",), "Sup", ("7",))} < links(energy.document)
    assert groups(energy.document)["6",] == ""


def test_a_dragged_relation_replaces_the_old_parent_and_its_own_reverse(energy):
    energy.use(relate, energy.on(5), energy.on(7))
    assert [start for start, _, end in links(energy.document) if end == ("7",)] == [("5",)]
    energy.use(relate, energy.on(7), energy.on(5))
    assert [(a, b) for a, _, b in links(energy.document) if ("7",) in (a, b)] == [(("7",), ("5",))]


def test_proposing_restores_the_tree_but_spares_a_matrix(energy):
    energy.select("2")
    energy.run("next_relation")
    assert (("6",), "Sub", ("7",)) in links(energy.document)
    energy.run("propose")
    assert meaning(energy.document) == meaning(truth_of(ENERGY))
    matrix = Document(energy.document.elements, properties={KEPT_LAYOUT: "<math/>"})
    with pytest.raises(InputError, match="matrix"):
        Hand(energy.ink, matrix).run("propose")


def test_arrows_end_where_a_bar_begins_and_leave_where_it_ends():
    ink, document = ink_of(LIMIT), truth_of(LIMIT)
    (bar,) = (one for one in document.elements if one.label == "-")
    into, out = (
        look(one, document, ink).marks[0].points
        for one in document.of_kind(Relation)
        if one.label == "Right" and bar.id in one.ends
    )
    assert into[1][0] < bar.bounds[0] + 3
    assert out[0][0] > bar.bounds[2] - 3


@pytest.mark.parametrize(
    ("typed", "offers", "name"),
    [
        ("a", [], "a"),
        ("<", [], r"\lt"),
        (r"\alpha", [], r"\alpha"),
        (r"\in", [], None),
        ("s", [r"\sin"], None),
        ("sin", [r"\sin"], r"\sin"),
        ("Q", [], None),
    ],
)
def test_a_class_is_taken_once_no_key_could_change_it(typed, offers, name):
    assert finished(typed, LABELS, offers) == name


def test_digits_pick_labels_that_are_words():
    words = LabelSet.named(["arrow", "process"])
    assert [finished(key, words, []) for key in "123"] == ["arrow", "process", None]
    assert finished("2", LabelSet.named(["arrow", "process", "2-way"]), []) is None


def test_completion_puts_the_exact_name_first_and_then_what_the_file_calls_for():
    assert completions(r"\in", LABELS, [r"\infty"]) == [r"\in", r"\infty", r"\int"]


_INK = ink_of(EULER)
_POINTS = st.sampled_from([point for stroke in _INK.strokes for point in stroke.points[::8]]) | st.tuples(
    st.integers(-20, 380), st.integers(-20, 110)
)
_STEPS = st.one_of(
    st.tuples(st.sampled_from([group, relate]), st.lists(_POINTS, min_size=1, max_size=6), st.booleans()),
    st.tuples(
        st.sampled_from([*RUNS, "type", "grow", "shrink", "skip", "delete", "undo", "redo"]),
        st.lists(st.integers(0, 20), max_size=3),
        st.sampled_from(["x", "-", r"\prime", r"\sqrt"]),
    ),
)


def take_step(hand, path, what, where, how):
    if callable(what):
        hand.use(what, *where, shift=how)
        return
    editor, document = hand.editor, hand.document
    editor.select(document.elements[at % len(document.elements)].id for at in where if document.elements)
    chosen = [one for one in editor.selected if isinstance(one, Symbol)]
    proposal = [] if chosen else path.proposal(document, "")
    if what in RUNS:
        with suppress(InputError):
            hand.run(what)
    elif what == "type" and (chosen or proposal):
        editor.apply(path.named(document, chosen, proposal, how, LABELS).document)
    elif what in ("grow", "shrink"):
        step = 1 if what == "grow" else -1
        path.resize(document, proposal, step)
        editor.apply(path.resized(document, chosen[0], step) if chosen else document)
    elif what == "skip":
        path.skip(proposal)
    elif what == "delete":
        editor.apply(document.remove(editor.selection))
    elif what in ("undo", "redo"):
        getattr(editor, what)()


@given(st.sampled_from([Document(), truth_of(EULER)]), st.lists(_STEPS, min_size=8, max_size=25))
def test_whatever_is_done_no_stroke_is_shared_and_no_relation_dangles(start, steps):
    hand, path = Hand(_INK, start), TypingPath(_INK)
    for step in steps:
        take_step(hand, path, *step)
        symbols = hand.document.of_kind(Symbol)
        strokes = [stroke for symbol in symbols for stroke in symbol.strokes]
        assert len(strokes) == len(set(strokes))
        assert all(one.strokes and one.bounds == _INK.bounds_of(one.strokes) for one in symbols)
        for relation in hand.document.of_kind(Relation):
            assert len({one.id for one in symbols}.intersection(relation.ends)) == 2
            assert look(relation, hand.document, _INK).marks
    while hand.editor.can_undo:
        hand.editor.undo()
    assert hand.document == start
