import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotators.core.ink import Ink, Stroke
from annotators.core.inkml import read_ink
from annotators.domains.ink.classes import CLASSES
from annotators.domains.ink.examples import expressions
from annotators.domains.ink.segmenting import next_group
from benchmarks.ink_layout import grouping_figure

LATER = [[(60, 0), (60, 10)], [(80, 0), (80, 10)]]
PLUS = [[(0, 5), (10, 5)], [(5, 0), (5, 10)]]


def count(lines, expected="", scale=1):
    strokes = [
        Stroke(str(at), tuple((x * scale, y * scale) for x, y in line)) for at, line in enumerate(lines)
    ]
    return next_group(Ink(tuple(strokes)), [stroke.id for stroke in strokes], expected)


@pytest.mark.parametrize("scale", [1, 0.001, 500])
@pytest.mark.parametrize(
    ("lines", "strokes"),
    [
        pytest.param(PLUS, 2, id="plus"),
        pytest.param([[(0, 3), (10, 3)], [(0, 7), (10, 7)]], 2, id="equals"),
        pytest.param([[(0, 3), (0, 10)], [(0, -1)]], 2, id="i"),
        pytest.param([[(0, 0), (0, 10)], [(7, 0), (7, 10)], [(0, 5), (7, 5)]], 3, id="H"),
        pytest.param([[(0, 0), (0, 10)], [(5, 0), (5, 10)]], 1, id="eleven"),
        pytest.param([[(1, 0), (9, 10)], [(0, 12), (10, 12)], [(5, 14), (5, 24)]], 1, id="fraction"),
        pytest.param([[(0, 8), (3, 14), (6, -3), (22, -3)], [(12, 0), (14, 10)]], 1, id="root"),
    ],
)
def test_geometry_alone(lines, strokes, scale):
    assert count(lines + LATER, scale=scale) == strokes


def test_the_class_joins_the_letters_of_a_word():
    letters = [[(x + 7, 0), (x, 5), (x + 7, 10)] for x in (0, 10, 20)]
    assert count(letters + LATER) == 1
    assert count(letters + LATER, r"\cos") == 3


def test_a_wrong_class_does_not_join_distant_strokes():
    assert count([[(0, 0), (0, 10)], *LATER], "=") == 1
    assert count(PLUS + LATER, r"\sin") == count(PLUS + LATER, "unknown") == 2


def test_missing_strokes_end_the_group():
    ink = Ink(tuple(Stroke(str(at), tuple(line)) for at, line in enumerate(PLUS)))
    assert next_group(ink, []) == next_group(ink, ["gone", "0"]) == next_group(ink, ["0", "gone", "1"]) == 1


def test_nearly_all_symbols_of_the_examples_are_proposed():
    written = [(read_ink(sample.source.load()), sample.document) for sample in expressions(18).samples]
    right, total = grouping_figure(written, lambda symbol: symbol.label)
    assert right >= 0.98 * total
    right, total = grouping_figure(written, lambda _: "")
    assert right >= 0.92 * total


PLACES = st.one_of(st.integers(0, 5), st.floats(-1e300, 1e300))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.tuples(PLACES, PLACES), min_size=1, max_size=4), min_size=1, max_size=8),
    st.sampled_from(["", r"\sin", *CLASSES]),
)
def test_any_strokes_give_a_count_in_range(lines, expected):
    assert 1 <= count(lines, expected) <= len(lines)
