"""The truth must lie on the same pixels afterwards, so each element is painted in a colour of its own."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.images import decode
from annotators.core.ink_sources import ink_of
from annotators.core.samples import Sample, Source
from annotators.degrade.rasters import png_of
from annotators.degrade.recipe import NOISE_LEVELS, Recipe, mild, recipe_from, recipe_json, suited
from annotators.degrade.samples import degrade
from annotators.domains import domain_named
from annotators.domains.boxes.kept import Circle, Mask
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, WholeImage
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.symmetry.elements import Axis, Ellipse
from annotators.domains.symmetry.lattice import Lattice, vertices_of

COLOURS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 0, 255), (0, 255, 255)]
TURNED = Recipe((33.0, 33.0), (1.4, 1.4), resolution=0.8)
BENT = Recipe((-120.0, -100.0), (0.9, 1.3), distortion=0.02)
SQUARE = {(0, 0): (150, 90), (0, 1): (200, 95), (1, 0): (145, 140), (1, 1): (195, 145)}
SHAPES = {
    "boxes": (
        Box(0, 0, 70, 40, id="a", orientation_degrees=350.0, scale=2.0),
        RotatedBox(180, 40, 70, 30, 20, id="b"),
        Polygon((((10, 70), (110, 80), (40, 150)),), id="c"),
        Circle(200, 120, 25, id="d"),
        Mask(110, 110, 150, 150, 110, 110, 40, 40, (0, 800, *(20, 20) * 20), id="e"),
    ),
    "symmetry": (Ellipse((60, 60), (60, 60), (50, 25), 30, 4, id="a"), Lattice(vertices_of(SQUARE), id="b")),
}


def painted(*elements):
    image, document = Image.new("RGB", (240, 160), "white"), Document(elements)
    for element, colour in zip(elements, COLOURS, strict=False):
        if (marks := element.marks(document)) and len(marks[0].points) > 2:
            corners = [(x * 4, y * 4) for x, y in marks[0].points]
            mask = Image.new("L", (960, 640))
            ImageDraw.Draw(mask).polygon(corners, 255)
            image.paste(colour, mask=mask.reduce(4))
    return Sample("scans/a.tif", *image.size, document, Source(lambda: png_of(image)))


def pixels(sample):
    return np.asarray(decode(sample.source.load()))


def places(sample, colour):
    y, x = np.nonzero(np.abs(pixels(sample).astype(int) - colour).max(axis=2) < 128)
    return x + 0.5, y + 0.5


@pytest.mark.parametrize(("domain", "recipe"), [("boxes", TURNED), ("boxes", BENT), ("symmetry", TURNED)])
def test_shapes_stay_on_their_pixels(domain, recipe):
    copy = degrade(painted(*SHAPES[domain]), domain, recipe, 3)
    assert (copy.name, pixels(copy).shape[:2]) == ("scans/a.png", (copy.height, copy.width))
    domain_named(domain).codec.encode_checked(copy.document)
    for element, colour in zip(copy.document.elements, COLOURS, strict=False):
        region, at = shapely.Polygon(element.marks(copy.document)[0].points), places(copy, colour)
        assert shapely.contains_xy(region.buffer(1), *at).mean() > 0.995, element
        # A box cannot bend, so it encloses what does.
        loose = recipe.distortion and isinstance(element, Box | RotatedBox)
        assert len(at[0]) / region.area > (0.7 if loose else 0.96), element


def test_upright_boxes_turn_with_the_image_and_poses_add_up():
    sample = painted(SHAPES["boxes"][0], WholeImage(id="w", orientation_degrees=0.0), Box(5, 5, 9, 9, id="n"))
    box, whole, plain = degrade(sample, "boxes", TURNED, 0).document.elements
    assert isinstance(box, RotatedBox)
    assert (box.angle_degrees, box.orientation_degrees, box.scale) == pytest.approx((33, 23, 2 * 1.4 * 0.8))
    assert (whole.orientation_degrees, whole.scale, plain.orientation_degrees) == (33, None, None)
    quarter = degrade(sample, "boxes", Recipe((90.0, 90.0)), 0)
    assert quarter.document.elements[0] == Box(120, 0, 160, 70, id="a", orientation_degrees=80.0, scale=2.0)
    assert (pixels(quarter) == np.rot90(pixels(sample), -1)).all()
    (axis,) = degrade(
        painted(Axis((10, 20), (10, 100), id="x")), "symmetry", Recipe((90.0, 90.0)), 0
    ).document.elements
    assert (axis.start, axis.end) == ((140, 10), (60, 10))


def test_a_node_stays_around_its_pixels_and_one_without_a_place_gets_none():
    nodes = Node((20, 30, 120, 90), id="a", label="diamond"), Node((0, 0, 9, 9), "nothing", id="b")
    copy = degrade(painted(*nodes, Edge("a", "b", bends=((70, 60),), id="e")), "flowchart", BENT, 1)
    (node, nowhere, edge), (x, y) = copy.document.elements, places(copy, COLOURS[0])
    assert node.bounds == pytest.approx((x.min(), y.min(), x.max(), y.max()), abs=5)
    assert (nowhere.known, edge.bends[0]) == ("nothing", pytest.approx(node.centre))


def test_ink_keeps_its_strokes_and_symbols():
    sample = next(iter(domain_named("ink").examples(1).samples))
    copy = degrade(sample, "ink", suited(Recipe((90.0, 90.0), (2.0, 2.0), 0.5, NOISE_LEVELS[3]), "ink"), 0)
    before, after = ink_of(sample), ink_of(copy)
    assert (after.latex, after.size) == (before.latex, (copy.width, copy.height))
    for old, new in zip(before.strokes, after.strokes, strict=True):
        (x, y), (u, v) = (np.subtract(one.points[-1], one.points[0]) for one in (old, new))
        assert (new.id, u, v) == (old.id, pytest.approx(-2 * y, abs=0.01), pytest.approx(2 * x, abs=0.01))
        assert len(new.points) <= max(len(old.points) / 2 + 1, 2)
    symbols = [one for one in copy.document.elements if one.kind == "symbol"]
    assert [one.bounds for one in symbols] == [after.bounds_of(one.strokes) for one in symbols] != []
    assert ink_of(degrade(sample, "ink", mild("ink"), 1)).strokes != before.strokes
    with pytest.raises(InputError, match="no binary noise"):
        degrade(sample, "ink", Recipe(noise=NOISE_LEVELS[0]), 0)


def test_ink_in_pixels_is_lost_and_added_in_the_shares_asked_for():
    ink = np.tile(np.arange(40) < 3, (400, 10))
    sample = Sample("lines.png", 400, 400, None, Source(lambda: png_of(ink)))
    fewer, more = (
        ~pixels(degrade(sample, "boxes", one, 0)) for one in (Recipe(missing=0.2), Recipe(extra=0.2))
    )
    assert (fewer <= ink).all()
    assert (more >= ink).all()
    assert (fewer.sum() / ink.sum(), more.sum() / ink.sum()) == pytest.approx((0.8, 1.2), abs=0.05)


def test_the_seed_the_name_and_the_recipe_settle_the_outcome():
    sample, recipe = painted(*SHAPES["boxes"]), recipe_from(recipe_json(mild("boxes")))
    cases = (sample, 1), (sample, 1), (sample, 2), (replace(sample, name="b.png"), 1)
    first, again, *others = (degrade(one, "boxes", recipe, seed).source.load() for one, seed in cases)
    assert recipe == mild("boxes")
    assert first == again not in others
    for bad in ({"scale": [0, 1]}, {"distortion": float("nan")}, {"blur": 1}, {"rotation": [5, 1]}, []):
        with pytest.raises(InputError):
            recipe_from(bad)
    with pytest.raises(InputError, match=r"scans/a\.tif: .*100 megapixels"):
        degrade(replace(sample, width=20_000, height=20_000), "boxes", recipe, 0)
