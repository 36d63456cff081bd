import io

from PIL import Image

from annotators.core.geometry import overshoot
from annotators.core.pixels import Pixels
from annotators.domains.symmetry.elements import Axis, Ellipse
from annotators.domains.symmetry.examples import patterns
from annotators.domains.symmetry.matching import likely_fold, mirror_score, tile_scores


def test_four_items_have_all_kinds_and_the_first_an_axis():
    kinds = [[one.kind for one in sample.document.elements] for sample in patterns(4).samples]
    assert "axis" in kinds[0]
    assert {kind for some in kinds for kind in some} == {"axis", "ellipse", "lattice", "frieze"}


def test_they_are_the_same_every_time():
    for one, other in zip(patterns(4).samples, patterns(4).samples, strict=True):
        assert one.document == other.document
        assert one.source.load() == other.source.load() == one.source.load()


def test_the_truth_is_inside_the_image_and_fits_its_pixels():
    for sample in patterns(14).samples:
        pixels, document = Pixels(Image.open(io.BytesIO(sample.source.load()))), sample.document
        assert (pixels.width, pixels.height) == (sample.width, sample.height) == (1200, 900)
        assert len(document.positions) >= 2
        for element in document.elements:
            assert not overshoot(element.extent(document), (0, 0, 1200, 900))
            if isinstance(element, Axis):
                assert mirror_score(pixels, element) > 0.9
            elif isinstance(element, Ellipse):
                assert likely_fold(pixels, element) == element.fold
            else:
                assert min(tile_scores(pixels, element).values()) > 0.8
