import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image, ImageDraw

from annotators.core.geometry import Matrix
from annotators.core.pixels import Pixels
from annotators.domains.symmetry.elements import CONTINUOUS, UNKNOWN_FOLD, Axis, Ellipse
from annotators.domains.symmetry.lattice import Lattice, corners_of, vertices_of
from annotators.domains.symmetry.matching import (
    band_picture,
    fold_score,
    likely_fold,
    mirror_score,
    polar_picture,
    tile_pictures,
    tile_scores,
)
from benchmarks.symmetry import axis_case, rosette_case, wall_case

FLAT = Pixels(Image.new("L", (300, 200), 90))
NOISE = Pixels(Image.fromarray(np.random.default_rng(0).integers(0, 255, (200, 300), dtype=np.uint8)))
AXIS = Axis((150, 20), (150, 180), id="a")
CIRCLE = Ellipse((150, 100), (150, 100), (80, 80), fold=4, id="e")


def test_the_true_axis_scores_high_in_uneven_light_and_a_shifted_one_low():
    pixels, axis = axis_case(0)
    assert mirror_score(pixels, axis) > 0.9
    assert mirror_score(pixels, axis.turned(12)) < 0.5


def test_light_that_changes_along_the_axis_is_no_symmetry():
    lit = np.linspace(0, 150, 200)[:, None] + NOISE.levels[0].array * 0.4
    assert abs(mirror_score(Pixels(Image.fromarray(lit.astype(np.uint8))), AXIS)) < 0.35


def test_there_is_no_score_without_something_to_compare():
    away = Matrix.shift(900, 0)
    assert mirror_score(FLAT, AXIS) is None
    assert mirror_score(NOISE, AXIS.transformed(away)) is None
    assert mirror_score(NOISE, replace(AXIS, end=AXIS.start)) is None
    assert fold_score(FLAT, CIRCLE) is None
    assert fold_score(NOISE, CIRCLE.transformed(away)) is None
    assert fold_score(NOISE, replace(CIRCLE, fold=UNKNOWN_FOLD)) is None
    assert fold_score(NOISE, replace(CIRCLE, semi_axes=(0, 0))) is None


def test_the_fold_is_scored_in_perspective():
    pixels, ellipse = rosette_case(1, 6)
    assert fold_score(pixels, ellipse) > 0.9
    assert fold_score(pixels, replace(ellipse, fold=5)) < 0.5
    assert fold_score(pixels, replace(ellipse, fold=CONTINUOUS)) < 0.6
    assert fold_score(pixels, replace(ellipse, centre=ellipse.middle)) < 0.6


def test_a_rosette_that_the_edge_cuts_still_fits():
    pixels, ellipse = rosette_case(0, 6)
    cut = Pixels(Image.fromarray(pixels.levels[0].array[:, :520]))
    assert fold_score(cut, ellipse) > 0.85
    assert likely_fold(cut, ellipse) == 6


@pytest.mark.parametrize("fold", [CONTINUOUS, 2, 3, 7, 12, 24])
def test_the_likely_fold_is_the_true_one_and_not_a_divisor(fold):
    pixels, ellipse = rosette_case(3, fold)
    assert likely_fold(pixels, replace(ellipse, fold=UNKNOWN_FOLD)) == fold


def test_noise_and_plain_ground_have_no_fold():
    assert likely_fold(NOISE, CIRCLE) == likely_fold(FLAT, CIRCLE) == UNKNOWN_FOLD


def test_the_band_shows_both_sides_the_same_way_up():
    image = Image.new("L", (300, 200))
    ImageDraw.Draw(image).rectangle((140, 20, 159, 59), fill=255)
    picture = band_picture(Pixels(image), AXIS, 80)
    expected = np.zeros((80, 160, 3), np.uint8)
    expected[30:40, :40] = expected[70:80, :40] = 255
    assert np.array_equal(picture, expected)


def test_the_unwrapped_region_repeats_with_the_fold():
    picture = polar_picture(*rosette_case(1, 4), 40).astype(float)
    assert picture.shape == (40, 320, 3)
    assert np.corrcoef(picture.ravel(), np.roll(picture, 80, axis=1).ravel())[0, 1] > 0.85


def test_a_misplaced_vertex_gives_its_tiles_the_lowest_scores():
    pixels, truth, _ = wall_case(0)
    x, y = truth.points[3, 3]
    scores = tile_scores(
        pixels, replace(truth, vertices=vertices_of({**truth.points, (3, 3): (x + 22, y + 18)}))
    )
    assert set(sorted(scores, key=scores.get)[:4]) == set(corners_of((2, 2)))
    assert np.median(list(scores.values())) > 0.9


def test_a_tile_picture_has_t1_to_the_right():
    points = {(0, 0): (10, 20), (0, 1): (10, 36), (1, 1): (26, 36), (1, 0): (26, 20)}
    (picture,) = tile_pictures(NOISE, Lattice(vertices_of(points), id="l"), [(0, 0)], 16)
    assert np.array_equal(picture[..., 1], NOISE.levels[0].array[20:36, 10:26].T)


POINTS = st.tuples(*[st.integers(-400, 1400).map(lambda number: number / 4)] * 2)


@pytest.mark.filterwarnings("error")
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.tuples(POINTS, POINTS, POINTS, POINTS), st.integers(0, 360), st.integers(1, 9))
def test_any_geometry_gives_a_score_in_range_and_a_picture(points, fold, height):
    a, b, c, _ = points
    axis, ellipse = Axis(a, b, id="a"), Ellipse(a, b, (abs(c[0]), abs(c[1])), 30, fold, id="e")
    lattice = Lattice(vertices_of(dict(zip(corners_of((0, 0)), points, strict=True))), id="l")
    for score in (mirror_score(NOISE, axis), fold_score(NOISE, ellipse), tile_scores(NOISE, lattice)[0, 0]):
        assert score is None or -1 <= score <= 1
    pictures = [band_picture(NOISE, axis, height), polar_picture(NOISE, ellipse, height)]
    for picture in pictures + tile_pictures(NOISE, lattice, [(0, 0)], height):
        assert (picture.shape[0], picture.shape[2], picture.dtype) == (height, 3, np.uint8)
        assert picture.flags.c_contiguous
