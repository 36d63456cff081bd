import math
import random

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from annotators.core.geometry import Matrix
from annotators.core.pixels import Pixels
from annotators.domains.symmetry.elements import CONTINUOUS, UNKNOWN_FOLD, Axis, Ellipse
from annotators.domains.symmetry.snapping import centred, snapped
from benchmarks.symmetry import apart, axis_case, rosette_case, shaken


@pytest.mark.parametrize("seed", range(4))
def test_a_rough_axis_lands_on_the_true_one_and_keeps_the_rest(seed):
    pixels, axis = axis_case(seed)
    rough = replace(shaken(random.Random(seed), axis), ambiguous=True)
    found = snapped(pixels, rough)
    assert apart(axis, found) < 1 < apart(axis, rough)
    assert found.length == pytest.approx(rough.length, abs=0.02)
    assert replace(found, start=rough.start, end=rough.end) == rough


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("levels", [1, 255])
def test_plain_ground_and_noise_tell_nothing(levels):
    pixels = Pixels(Image.fromarray(np.random.default_rng(0).integers(0, levels, (300, 300), dtype=np.uint8)))
    assert snapped(pixels, Axis((150, 50), (150, 250), id="a")) is None
    assert snapped(pixels, Axis((150, 50), (150, 50), id="a")) is None
    assert centred(pixels, Ellipse((150, 150), (150, 150), (90, 90), fold=5, id="e")) is None
    assert centred(pixels, Ellipse((150, 150), (150, 150), (0, 0), id="e")) is None


def test_stripes_across_the_axis_tell_nothing():
    stripes = np.random.default_rng(0).integers(0, 255, (300, 1), dtype=np.uint8).repeat(300, axis=1)
    assert snapped(Pixels(Image.fromarray(stripes)), Axis((150, 50), (150, 250), id="a")) is None


@pytest.mark.parametrize(("drawn", "told"), [(5, 5), (5, UNKNOWN_FOLD), (CONTINUOUS, CONTINUOUS)])
def test_the_rim_moves_with_a_centre_in_its_middle(drawn, told):
    pixels, ellipse = rosette_case(0, drawn)
    found = centred(pixels, replace(ellipse, fold=told).transformed(Matrix.shift(14, -11)))
    assert math.dist(found.centre, ellipse.centre) < 1
    assert (found.middle, found.fold) == (found.centre, told)


def test_the_rim_stays_in_perspective():
    pixels, ellipse = rosette_case(1, 8)
    found = centred(pixels, replace(ellipse, centre=Matrix.shift(-12, 9).apply(ellipse.centre)))
    assert math.dist(found.centre, ellipse.centre) < 1
    assert replace(found, centre=ellipse.centre) == ellipse


@pytest.mark.corpus
def test_different_starts_agree_on_a_photograph(corpus):
    path = corpus / "symmetry/corpus/iccv17/refs_002.jpg"
    if not path.exists():
        pytest.skip("The photograph is absent")
    pixels, axis = Pixels(Image.open(path).convert("RGB")), Axis((269, 99), (290, 686), id="a")
    first, second = (snapped(pixels, shaken(random.Random(seed), axis)) for seed in range(2))
    assert apart(first, second) < 1
