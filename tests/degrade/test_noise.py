import numpy as np
import pytest
from scipy import ndimage

from annotators.degrade.kanungo import chamfer, closed, noisy
from annotators.degrade.recipe import NOISE_LEVELS, Noise, Recipe, levels, random_for


def distances(ink):
    """By trying every pixel of the other colour, in thirds of a pixel."""
    found, places = np.zeros(ink.shape, int), np.indices(ink.shape)
    for colour in (True, False):
        apart = np.abs(places[:, ink == colour, None] - places[:, None, ink != colour])
        found[ink == colour] = (3 * apart.max(axis=0) + apart.min(axis=0)).min(axis=1)
    return found


def test_distance_and_closing_equal_their_definitions():
    random = np.random.default_rng(1)
    for shape, share in (((23, 31), 0.01), ((17, 9), 0.5), ((1, 40), 0.1), ((30, 1), 0.9)):
        ink = random.random(shape) < share
        assert (chamfer(ink, 40) == distances(ink)).all()
        for radius in (1, 3):
            expected = ndimage.binary_closing(np.pad(ink, 9), np.ones((2 * radius + 1,) * 2))[9:-9, 9:-9]
            assert (closed(ink, radius) == expected).all()


@pytest.mark.parametrize("noise", [Noise(1, 2, 1, 2), Noise(0.9, 0.02, 0.1, 0.7, 0.2), *NOISE_LEVELS])
def test_flip_rates_match_the_formula(noise):
    y, x = np.indices((48, 48)) - 23.5
    disc = np.hypot(x, y) < 13
    ink, thirds = np.tile(disc, (14, 14)), np.tile(distances(disc), (14, 14))
    flipped = noisy(ink, noise, random_for(5)) != ink
    for colour, start, decay in ((True, noise.alpha0, noise.alpha), (False, noise.beta0, noise.beta)):
        for distance in np.unique(thirds[ink == colour]):
            flips = flipped[(ink == colour) & (thirds == distance)]
            chance = min(start * np.exp(-decay * (distance / 3) ** 2) + noise.eta, 1)
            allowed = 4.5 * np.sqrt(chance * (1 - chance) * flips.size) + 1
            assert abs(flips.sum() - chance * flips.size) <= allowed, (colour, distance)


def test_each_level_is_harsher_and_other_noise_is_ranked_among_them():
    ink = np.tile(np.arange(60) < 6, (300, 5))
    lost = [(~noisy(ink, noise, random_for(0)))[ink].mean() for noise in NOISE_LEVELS]
    gained = [noisy(ink, noise, random_for(0))[~ink].mean() for noise in NOISE_LEVELS]
    assert lost == sorted(lost)
    assert gained == sorted(gained)
    assert [levels(Recipe(noise=noise)) for noise in NOISE_LEVELS] == [{"noise": n} for n in range(1, 10)]
    assert 1 < levels(Recipe(noise=Noise(0.5, 1.2, 0.5, 1.2)))["noise"] < 2
