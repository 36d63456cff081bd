import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.geometry import Matrix, ring_contains
from annotators.core.labels import LabelSet
from annotators.domains.symmetry.checks import findings
from annotators.domains.symmetry.elements import Axis, Ellipse
from annotators.domains.symmetry.lattice import Frieze, Lattice, Vertex, vertices_of
from annotators.domains.symmetry.reducing import is_shortest, reduced


def grid(rows=3, columns=3, t1=(40, 0), t2=(0, 40), kind=Lattice, view=lambda x, y: (x + 100, y + 100)):
    points = {
        (r, c): view(c * t1[0] + r * t2[0], c * t1[1] + r * t2[1])
        for r in range(rows + 1)
        for c in range(columns + 1)
    }
    return kind(vertices_of(points), id="e")


def axis(*ends):
    return Axis(ends[:2], ends[2:], id="e")


def ellipse(semi_axes=(50, 30), centre=(200, 200), angle=0.0, fold=5):
    return Ellipse(centre, (200, 200), semi_axes, angle, fold, id="e")


def found(*elements, extent=(0, 0, 640, 480)):
    document = Document(tuple(replace(one, id=str(at)) for at, one in enumerate(elements)))
    return list(findings(document, Setting(extent, LabelSet())))


def camera(tilt_degrees, turn_degrees):
    def view(x, y):
        x, y = Matrix.turn(turn_degrees, (0, 0)).apply((x, y))
        depth = 1 + y * math.sin(math.radians(tilt_degrees)) / 700
        return x / depth, y * math.cos(math.radians(tilt_degrees)) / depth

    return view


@pytest.mark.parametrize(
    ("element", "expected"),
    [
        (axis(10, 10, 10, 200), ""),
        (axis(10, 10, 10, 480.9), ""),
        (axis(10, 10, 10, 10), "error zero-length"),
        (axis(-50, 100, 700, 100), "warning past-edge"),
        (axis(-50, 20, 20, -50), "error outside"),
        (ellipse(), ""),
        (ellipse((2000, 2000)), "warning past-edge"),
        (ellipse().transformed(Matrix.shift(900, 0)), "error outside"),
        (ellipse((50, 0)), "error flat-ellipse"),
        (ellipse((0, 0)), "warning no-rim"),
        (ellipse(centre=(200, 240)), "warning centre-outside"),
        (ellipse(fold=1), "warning no-fold"),
        (ellipse(fold=0), ""),
        (grid(), ""),
        (grid(t1=(0, 40), t2=(40, 0)), ""),
        (grid(1, t2=(80, 40), kind=Frieze), ""),
        (grid(2, kind=Frieze), "error several-rows"),
        (grid(0), "error no-tile"),
        (Lattice((), id="e"), "error no-tile"),
        (Lattice((*grid().vertices, Vertex(0, 0, 5, 5)), id="e"), "error repeated-index"),
        (grid(t2=(20, 0)), "error parallel"),
        (grid(t2=(0, 0)), "error parallel"),
        (grid(t2=(40, 40)), "warning not-shortest"),
        (Lattice((Vertex(0, 0, 150, 150), *grid().vertices[1:]), id="e"), "warning folded"),
    ],
)
def test_each_fault_has_one_finding(element, expected):
    assert ", ".join(f"{one.severity} {one.code}" for one in found(element)) == expected
    assert all(one.element_id == "0" for one in found(element))


def test_place_is_not_judged_without_an_image():
    assert found(axis(-50, 20, 20, -50), extent=None) == []


def test_the_later_of_two_like_elements_is_a_duplicate():
    for first, second in [
        (axis(11, 10, 11, 200), axis(12.5, 201, 10, 9)),
        (ellipse(), ellipse((30, 50), angle=90)),
        (grid(), grid(t1=(0, 40), t2=(40, 0))),
    ]:
        assert [(one.code, one.element_id) for one in found(first, second)] == [("duplicate", "1")]


def test_crossing_and_concentric_elements_are_no_duplicates():
    crossing = axis(0, 0, 90, 90), axis(0, 90, 90, 0), ellipse(angle=45), ellipse(angle=135)
    assert found(*crossing, ellipse(), ellipse((90, 60))) == []


def test_a_pile_of_duplicates_is_all_found():
    assert len(found(*[axis(10, 10, 10, 200)] * 3000)) == 2999


@pytest.mark.parametrize("t2", [(0, 40), (20, 34.64), (-20, 34.64)])
def test_square_and_hexagonal_patterns_raise_no_alarm_from_an_angle(t2):
    for tilt in (0, 20, 40):
        for turn in range(0, 180, 15):
            assert is_shortest(grid(6, 6, t2=t2, view=camera(tilt, turn))), (tilt, turn)


def test_a_diagonal_is_noticed_in_perspective():
    assert not is_shortest(grid(6, 6, t2=(40, 40), view=camera(20, 0)))


@settings(derandomize=True, max_examples=120, deadline=None)
@given(
    st.integers(1, 6),
    st.integers(1, 6),
    st.integers(-4, 4),
    st.integers(-2, 2),
    st.integers(30, 50),
    st.data(),
)
def test_reducing_keeps_vertices_and_pins_and_ends_on_the_shortest_pair(rows, columns, k, m, side, data):
    t2 = (40 * k, side)
    lattice = grid(rows, columns, (40 + m * t2[0], m * t2[1]), t2)
    vertices = tuple(replace(one, pinned=data.draw(st.booleans())) for one in lattice.vertices)
    lattice = replace(lattice, vertices=vertices)
    after = reduced(lattice)
    assert {(v.x, v.y, v.pinned) for v in vertices} <= {(v.x, v.y, v.pinned) for v in after.vertices}
    assert 2 * len(after.tiles) >= len(lattice.tiles)
    assert is_shortest(after)
    assert reduced(after) is after
    for a, b, _, d in after.tiles.values():
        assert sorted((math.dist(a, b), math.dist(a, d))) == pytest.approx(sorted((40, side)), abs=0.02)


def test_a_large_lattice_gets_no_new_vertex_and_a_single_tile_stays_one():
    assert len(reduced(grid(6, 6, t2=(40, 40))).vertices) == 49
    assert len(reduced(grid(1, 1, t2=(40, 40))).tiles) == 1


@pytest.mark.parametrize("shear", [-2, -1, 1, 3])
def test_erased_regions_stay_erased(shear):
    whole = grid(6, 9, t2=(40 * shear, 40))
    after = reduced(replace(whole, erased=((3, 4),)))
    a, b, _, d = whole.tiles[3, 4]
    for u in (0.11, 0.52, 0.93):
        for v in (0.07, 0.46, 0.85):
            point = tuple(a[i] + u * (b[i] - a[i]) + v * (d[i] - a[i]) for i in (0, 1))
            assert any(ring_contains(quad, point) for quad in reduced(whole).tiles.values())
            assert not any(ring_contains(quad, point) for quad in after.tiles.values())
