"""Tools, handles and commands of symmetry, without Qt."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.geometry import Matrix, distance_to_path
from annotators.core.report import Progress
from annotators.core.selecting import SELECT
from annotators.core.tools import Context, Key, Pointer
from annotators.domains.symmetry import DOMAIN
from annotators.domains.symmetry.elements import CONTINUOUS, Ellipse
from annotators.domains.symmetry.fitting import axis_between, ellipse_through
from annotators.domains.symmetry.lattice import Frieze, Lattice, vertices_of
from annotators.domains.symmetry.look import look
from annotators.domains.symmetry.projection import mapped, turning

EXTENT = (0.0, 0.0, 1000.0, 800.0)
TOOLS = {tool.name: tool for tool in (SELECT, *DOMAIN.tools)}
ACTIONS = {action.name: action for action in DOMAIN.actions}
CAMERA = np.array([[60.0, 5, 200], [4, 55, 150], [0.02, 0.01, 1]])
EMPTY = Document()


def gesture(tool, events, document=EMPTY, **context):
    running = TOOLS[tool].begin(document, Context(EXTENT, **context), events[0])
    try:
        next(running)
        for event in events[1:]:
            running.send(event)
    except StopIteration as stop:
        return stop.value.document.elements if stop.value else None
    return "unfinished"


def clicks(*points):
    return [Pointer(kind, (float(x), float(y))) for x, y in points for kind in ("press", "release")]


def drag(*points):
    return [
        Pointer("press", points[0]),
        *(Pointer("move", at) for at in points),
        Pointer("release", points[-1]),
    ]


def seen(row, column):
    return tuple(mapped(CAMERA, [(column, row)])[0].tolist())


def wall(rows, columns, kind=Lattice):
    points = {(r, c): seen(r, c) for r in range(rows + 1) for c in range(columns + 1)}
    return kind(vertices_of(points), id="wall")


def pulled(shape, number, role, to):
    handle = next(one for one in shape.handles(10) if (one.number, one.role) == (number, role))
    return gesture("Select", drag(handle.at, to), Document((shape,)), handle=(shape.id, handle))[0]


def act(name, *elements):
    context = Context(EXTENT, selection=frozenset(element.id for element in elements))
    return ACTIONS[name].run(Document(elements), context, Progress()).document.elements[0]


@pytest.mark.parametrize("events", [drag((10.0, 20.0), (10.0, 900.0)), clicks((10, 20), (10, 20), (10, 900))])
def test_an_axis_is_one_drag_or_two_clicks_and_stays_in_the_image(events):
    (axis,) = gesture("Axis", events)
    assert (axis.start, axis.end) == ((10, 20), (10, 800))


def test_one_pair_gives_its_bisector_and_backspace_takes_a_point_back():
    events = [*clicks((100, 300), (300, 300), (5, 5)), Key("back"), Key("finish")]
    (axis,) = gesture("Axis by pairs", events)
    assert sorted([axis.start, axis.end]) == [(200, 200), (200, 400)]


@given(
    st.floats(0, 180),
    st.lists(st.tuples(st.integers(20, 150), st.integers(-150, 150)), min_size=1, max_size=5),
)
def test_mirrored_pairs_give_their_mirror(angle, offsets):
    turn = Matrix.turn(angle, (500, 400))
    pairs = [(turn.apply((500 - x, 400 + y)), turn.apply((500 + x, 400 + y))) for x, y in offsets]
    mirror = [turn.apply((500, -1000)), turn.apply((500, 2000))]
    assert max(distance_to_path(end, mirror, closed=False) for end in axis_between(pairs, EXTENT)) < 0.02


def test_an_ellipse_is_its_centre_and_two_handles():
    (ellipse,) = gesture("Ellipse", [*drag((500.0, 400.0), (500.0, 600.0)), *clicks((420, 450))])
    assert (ellipse.centre, ellipse.semi_axes, ellipse.angle_degrees) == ((500, 400), (200, 80), 90)


@given(st.floats(1, 179), st.integers(120, 300), st.integers(40, 100))
def test_five_points_on_a_rim_give_that_ellipse(angle, a, b):
    onto = Ellipse((500.0, 400.0), (500.0, 400.0), (a, b), angle, id="a").from_circle
    middle, semi_axes, found = ellipse_through(
        [onto.apply((math.cos(t), math.sin(t))) for t in (0, 1, 2.5, 4, 5)]
    )
    assert [*middle, *semi_axes, found] == pytest.approx([500, 400, a, b, angle], abs=0.02)


def test_points_that_give_no_shape_are_not_taken():
    assert gesture("Ellipse by rim", clicks(*((x, x) for x in range(100, 600, 100)))) == "unfinished"
    assert gesture("Lattice", clicks((0, 0), (50, 50), (90, 90))) == "unfinished"
    assert gesture("Lattice in perspective", clicks((0, 0), (90, 90), (90, 0), (0, 90))) == "unfinished"


def test_the_centre_moves_apart_from_the_rim_and_the_turned_region_keeps_both():
    before = Ellipse((500.0, 400.0), (500.0, 400.0), (200.0, 100.0), 30.0, 5, id="a")
    ellipse = pulled(before, 4, "insert", (560.0, 410.0))
    assert (ellipse.centre, ellipse.middle) == ((560, 410), (500, 400))
    rim, turn = ellipse.marks(EMPTY)[0].points, turning(ellipse, 72)
    assert mapped(turn, [ellipse.centre])[0] == pytest.approx(ellipse.centre)
    assert max(distance_to_path(point, rim, closed=True) for point in mapped(turn, rim)) < 0.3
    assert mapped(np.linalg.matrix_power(turn, 5), rim) == pytest.approx(np.array(rim))


def test_a_handle_turns_and_resizes_an_ellipse_even_past_the_frame():
    ellipse = pulled(
        Ellipse((100.0, 100.0), (100.0, 100.0), (50.0, 30.0), id="a"), 0, "vertex", (100.0, 400.0)
    )
    assert (ellipse.semi_axes, ellipse.angle_degrees) == ((300, 30), 90)


def test_keys_step_the_fold_down_to_continuous_and_back():
    ellipse = Ellipse((9.0, 9.0), (9.0, 9.0), (5.0, 5.0), fold=2, id="a")
    assert act("more_folds", ellipse).fold == 3
    assert act("fewer_folds", ellipse).fold == CONTINUOUS
    assert act("more_folds", act("fewer_folds", ellipse)).fold == 2


def test_only_the_clicked_vertices_of_a_new_tile_are_pinned():
    (lattice,) = gesture("Lattice", clicks((100, 100), (150, 110), (90, 160)))
    assert lattice.basis == ((100, 100), (50, 10), (-10, 60))
    assert [vertex.pinned for vertex in lattice.vertices] == [True, True, True, False]


@pytest.mark.parametrize(
    ("side", "to", "tiles"), [(0, (0.5, -2), 3), (1, (0.5, 5.2), 5), (2, (-1, 0.5), 2), (3, (4, 0.5), 4)]
)
def test_dragging_a_side_adds_tiles_in_perspective(side, to, tiles):
    lattice = pulled(wall(1, 1), side, "side", seen(*to))
    assert len(lattice.tiles) == tiles
    assert max(math.dist(point, seen(*index)) for index, point in lattice.points.items()) < 0.02


def test_a_side_stops_at_the_frame_and_leaves_one_tile_when_pushed_in():
    assert {column for _, column in pulled(wall(2, 3), 0, "side", (0.0, 200.0)).points} == set(range(-3, 4))
    assert list(pulled(wall(1, 4), 1, "side", seen(0.5, -2)).tiles) == [(0, 0)]
    assert len([one for one in wall(1, 4, Frieze).handles(10) if one.role == "side"]) == 2


def test_tiles_are_erased_and_added_again():
    (holed,) = gesture("Tiles", drag(seen(1.5, 1.5)), Document((wall(3, 3),)))
    assert (len(holed.tiles), holed.erased, len(holed.vertices)) == (8, ((1, 1),), 16)
    (whole,) = gesture("Tiles", drag(seen(1.5, 1.5), seen(1.5, 4.5)), Document((holed,)))
    assert set(whole.tiles) == {*wall(3, 3).tiles, (1, 3), (1, 4)}
    assert math.dist(whole.points[2, 5], seen(2, 5)) < 0.05


@given(st.sets(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=30))
def test_a_large_lattice_is_drawn_with_exactly_the_sides_of_its_tiles(erased):
    lattice = wall(10, 10).keeping(set(wall(10, 10).tiles) - erased)
    assert set(lattice.tiles) == set(wall(10, 10).tiles) - erased
    drawn = [
        frozenset(side)
        for m in look(lattice, EMPTY, None).marks
        for side in zip(m.points, m.points[1:], strict=False)
    ]
    assert len(set(drawn)) == len(drawn)
    sides = {frozenset((quad[at - 1], quad[at])) for quad in lattice.tiles.values() for at in range(4)}
    holes = (quad for tile, quad in wall(10, 10).tiles.items() if tile in erased)
    unseen = [quad for quad in holes if all(frozenset((quad[at - 1], quad[at])) in sides for at in range(4))]
    assert set(drawn) == sides | {frozenset(quad[at::2]) for quad in unseen for at in (0, 1)}


def test_a_single_erased_tile_is_crossed_out():
    holed = wall(3, 3).keeping(set(wall(3, 3).tiles) - {(1, 1)})
    a, b, c, d = wall(3, 3).tiles[1, 1]
    assert [mark.points for mark in look(holed, EMPTY, None).marks if not mark.closed] == [(a, c), (b, d)]


def test_the_side_handles_of_a_ragged_lattice_lie_at_its_own_edge():
    ragged = wall(4, 4).keeping([*product(range(4), range(3)), (0, 3)])
    handle = next(one for one in ragged.handles(1) if (one.role, one.number) == ("side", 1))
    assert math.dist(handle.at, seen(0.5, 4)) < 3


def test_only_one_row_becomes_a_frieze():
    assert act("frieze", wall(1, 3)) == wall(1, 3, Frieze)
    with pytest.raises(InputError, match="one row"):
        act("frieze", wall(2, 3))
