import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from annotators.domains.ink.classes import CLASSES
from annotators.domains.ink.elements import RELATIONS, Relation, Symbol
from annotators.domains.ink.examples import expressions
from annotators.domains.ink.layout import guess, propose
from benchmarks.ink_layout import halves, layout_figures

DOCUMENTS = [sample.document for sample in expressions(18).samples]


def symbol(label, *bounds, key=None):
    return Symbol((), bounds or None, id=key or label, label=label)


def truth(document):
    return {(relation.start, relation.end, relation.label) for relation in document.of_kind(Relation)}


def assert_strict_tree(symbols):
    links = propose(symbols)
    ids = {one.id for one in symbols if one.bounds}
    assert len({end for _, end, _ in links}) == len(links) == max(len(ids) - 1, 0)
    assert len({(start, label) for start, _, label in links}) == len(links)
    children = {key: [] for key in ids}
    for start, end, label in links:
        assert label in RELATIONS
        children[start].append(end)
    reached = list(ids - {end for _, end, _ in links})
    for key in reached:
        reached += children[key]
    assert set(reached) == ids


@pytest.mark.parametrize("document", DOCUMENTS)
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (0.0003, -7), (90, 5000)])
def test_the_examples_are_proposed_right_in_any_units_and_order(document, scale, shift):
    symbols = [
        replace(one, bounds=tuple(edge * scale + shift for edge in one.bounds))
        for one in document.of_kind(Symbol)
    ]
    assert set(propose(symbols[::-1])) == truth(document)


@pytest.mark.parametrize("document", DOCUMENTS)
def test_a_dragged_pair_gets_its_relation(document):
    symbols = list(document.of_kind(Symbol))
    for start, end, label in truth(document):
        assert guess(document.get(start), document.get(end), symbols) == label


def test_a_prime_is_a_superscript_even_on_the_line():
    symbols = [symbol("y", 0, 0, 10, 18), symbol(r"\prime", 12, 2, 14, 9)]
    assert propose(symbols) == [("y", r"\prime", "Sup")]
    assert guess(*symbols, symbols) == "Sup"


def test_two_primes_form_one_superscript():
    primes = [symbol("'", x, -4, x + 2, 3, key=str(x)) for x in (12, 16)]
    links = propose([symbol("y", 0, 0, 10, 18), *primes, symbol("=", 22, 3, 32, 7)])
    assert links == [("y", "12", "Sup"), ("12", "16", "Right"), ("y", "=", "Right")]


def test_a_comma_is_not_a_subscript():
    symbols = [symbol("a", 0, 0, 10, 10), symbol(",", 12, 9, 14, 15), symbol("c", 18, 0, 28, 10)]
    assert propose(symbols) == [("a", ",", "Right"), (",", "c", "Right")]


def test_an_unnamed_fraction_is_found():
    boxes = {"top": (5, 0, 15, 10), "bar": (0, 13, 20, 14), "bottom": (5, 17, 15, 27)}
    symbols = [symbol("", *box, key=key) for key, box in boxes.items()]
    assert set(propose(symbols)) == {("bar", "top", "Above"), ("bar", "bottom", "Below")}


def test_symbols_without_bounds_are_left_out():
    symbols = [symbol("a", 0, 0, 10, 10), symbol("b"), symbol("c", 14, 0, 24, 10)]
    assert propose(symbols) == [("a", "c", "Right")]
    assert propose(symbols[1:2]) == propose([]) == []
    assert guess(symbols[0], symbols[1], symbols) == "Right"


LENGTHS = st.one_of(st.integers(0, 12), st.floats(0, 1e300))
NAMES = st.one_of(st.sampled_from(["", "what", "-", r"\sqrt", r"\sum", r"\prime"]), st.sampled_from(CLASSES))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(NAMES, LENGTHS, LENGTHS, LENGTHS, LENGTHS), min_size=1, max_size=14))
def test_any_symbols_give_a_strict_tree(boxes):
    symbols = [symbol(name, x, y, x + w, y + h, key=str(at)) for at, (name, x, y, w, h) in enumerate(boxes)]
    assert_strict_tree(symbols)
    assert guess(symbols[0], symbols[-1], symbols) in RELATIONS


def test_nesting_deeper_than_the_stack_is_read():
    assert_strict_tree([symbol(r"\sqrt", 3 * at, at, 9000, 3000, key=str(at)) for at in range(1100)])


@pytest.mark.corpus
def test_the_held_out_half_of_the_corpus_meets_the_goal(corpus):
    figures = layout_figures(halves(corpus / "ink/corpus/inkml")[1])
    assert figures.expressions[1] > 100
    assert figures.relations[0] >= 0.9 * figures.relations[1]
    assert figures.expressions[0] >= 0.7 * figures.expressions[1]
