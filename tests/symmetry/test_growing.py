import random

import pytest
from msgspec.structs import replace
from PIL import Image

from annotators.core.errors import Cancelled, InputError
from annotators.core.geometry import overshoot
from annotators.core.pixels import Pixels
from annotators.core.report import Progress
from annotators.domains.symmetry import growing
from annotators.domains.symmetry.growing import grown
from annotators.domains.symmetry.lattice import Frieze, Lattice, Vertex, corners_of, vertices_of
from benchmarks.symmetry import near, vertex_errors, wall_case


@pytest.fixture(scope="module")
def case():
    return wall_case(0)


def share_right(truth, found):
    errors = vertex_errors(truth, found).values()
    return sum(error <= 0.1 for error in errors) / len(errors)


def one_tile(*corners):
    return Lattice(vertices_of(dict(zip(corners_of((0, 0)), corners, strict=True)), pinned=True), id="l")


@pytest.mark.parametrize("frieze", [False, True])
def test_one_rough_tile_grows_to_the_pattern_and_no_further(frieze):
    errors = []
    for seed in range(1, 5):
        pixels, truth, start = wall_case(seed, frieze=frieze)
        start = replace(start, id="kept", ambiguous=True)
        found = grown(pixels, start, Progress())
        assert found.tiles.keys() == truth.tiles.keys()
        assert tuple(vertex for vertex in found.vertices if vertex.pinned) == start.vertices
        assert replace(found, vertices=start.vertices) == start
        errors += vertex_errors(truth, found).values()
    assert sum(error <= 0.1 for error in errors) >= 0.95 * len(errors)
    assert max(errors) < 0.2


def test_a_frieze_on_a_wall_stays_one_row(case):
    pixels, truth, start = case
    ((row, _),) = start.tiles
    found = grown(pixels, Frieze(start.vertices, id="f"), Progress())
    assert found.tiles.keys() == {tile for tile in truth.tiles if tile[0] == row}


def test_a_tile_drawn_the_other_way_round_grows_on_a_grey_image(case):
    pixels, truth, start = case
    grey = Pixels(Image.fromarray(pixels.levels[0].grey))
    swapped = tuple(replace(one, row=one.column, column=one.row) for one in start.vertices)
    found = grown(grey, replace(start, vertices=swapped), Progress())
    assert found.tiles.keys() == {(column, row) for row, column in truth.tiles}


def test_erased_tiles_stay_away_and_leave_no_loose_vertex(case):
    pixels, truth, _ = case
    erased = ((0, 0), (3, 3))
    found = grown(pixels, replace(truth.keeping([(2, 2)]), erased=erased), Progress())
    assert found.tiles.keys() == truth.tiles.keys() - set(erased)
    assert found.points.keys() == truth.points.keys() - {(0, 0)}
    assert found.erased == erased


def test_dragged_out_vertices_are_refined_and_kept_beyond_the_pattern(case):
    pixels, truth, start = case
    chance = random.Random(0)
    rough = {at: near(chance, point, 9) for at, point in truth.points.items()}
    rough |= {(row, -1): (truth.points[row, 0][0] - 45, truth.points[row, 0][1]) for row in (0, 1)}
    loose = vertices_of({at: point for at, point in rough.items() if at not in start.points})
    before = replace(start, vertices=start.vertices + loose)
    found = grown(pixels, before, Progress())
    assert share_right(truth, before) < 0.6
    assert share_right(truth, found) >= 0.95
    assert found.tiles.keys() == before.tiles.keys()


def test_a_pin_that_folds_tiles_is_kept_without_them(case):
    pixels, truth, _ = case
    pin = Vertex(4, 4, *truth.points[4, 6], pinned=True)
    start = replace(truth, vertices=(*vertices_of(truth.keeping([(0, 0)]).points, pinned=True), pin))
    found = grown(pixels, start, Progress())
    assert pin in found.vertices
    assert truth.tiles.keys() - found.tiles.keys() == {(3, 4), (4, 4)}


def test_it_stays_in_the_image(case):
    pixels, truth, _ = case
    cut = Pixels(Image.fromarray(pixels.levels[0].array[:380, :500]))
    found = grown(cut, truth.keeping([(1, 1)]), Progress())
    assert not overshoot(found.extent(None), (0, 0, 500, 380))
    assert found.tiles.keys() >= {
        tile for tile, quad in truth.tiles.items() if all(x < 497 and y < 377 for x, y in quad)
    }


def test_it_stops_at_the_limit(case, monkeypatch):
    monkeypatch.setattr(growing, "MAX_VERTICES", 20)
    assert 18 < len(grown(case[0], case[2], Progress()).vertices) <= 20


def test_it_can_be_cancelled_midway(case):
    class Impatient(Progress):
        def step(self):
            super().step()
            if self.done == 5:
                self.cancel()

    progress = Impatient()
    with pytest.raises(Cancelled):
        grown(case[0], case[2], progress)
    assert progress.done == 5


@pytest.mark.parametrize(
    ("lattice", "advice"),
    [
        (one_tile((10, 10), (50, 10), (50, 50), (10, 50)), "no pattern"),
        (one_tile((10, 10), (50, 10), (50, 13), (10, 13)), "too small"),
        (one_tile((10, 10), (50, 50), (50, 10), (10, 50)), "folded"),
        (one_tile((210, 10), (250, 10), (250, 50), (210, 50)), "outside"),
        (Lattice((), id="l"), "no tile"),
    ],
)
def test_it_says_why_it_cannot_start(lattice, advice):
    with pytest.raises(InputError, match=advice):
        grown(Pixels(Image.new("RGB", (100, 100), "teal")), lattice, Progress())
