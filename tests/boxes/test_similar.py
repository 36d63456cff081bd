"""“Find similar”."""

from collections import Counter

import pytest
from msgspec.structs import replace
from PIL import Image, ImageChops, ImageDraw, ImageOps

from annotators.core.document import Document
from annotators.core.errors import Cancelled, InputError
from annotators.core.geometry import overlap
from annotators.core.images import decode
from annotators.core.pixels import Pixels
from annotators.core.report import Progress
from annotators.core.tools import Context
from annotators.domains.boxes.examples import floor_plans
from annotators.domains.boxes.shapes import Box, Shape
from annotators.domains.boxes.similar import propose_copies
from benchmarks.find_similar import plan, scanned, search

TURNS = (0, 37, 90, 204)


def similar(image, query, *others, progress=None):
    context = Context((0, 0, *image.size), selection=frozenset({query.id}), pixels=Pixels(image))
    edit = propose_copies(Document((query, *others)), context, progress or Progress())
    return sorted(edit.document.pick(edit.selection - {query.id}), key=lambda box: box.x0), edit.news


def sheet(*, solid=False, shrink=1):
    """A flag at several angles, then a ring and a square, over a wall. With the flags' boxes."""
    flag, image, boxes = Image.new("L", (240, 240)), Image.new("L", (1440, 400)), []
    pen = ImageDraw.Draw(flag)
    pen.polygon([(80, 50), (180, 90), (80, 130)], 255 if solid else None, 255, 5)
    pen.line([(80, 50), (80, 190), (130, 190)], 255, 5)
    for at, turn in enumerate(TURNS):
        layer = Image.new("L", image.size)
        layer.paste(flag.rotate(-turn, Image.Resampling.BICUBIC), (240 * at, 20))
        x0, y0, x1, y1 = layer.getbbox()
        boxes.append(Box(*(v / shrink for v in (x0 - 4, y0 - 4, x1 + 4, y1 + 4)), id=str(at), label="flag"))
        image = ImageChops.lighter(image, layer)
    pen = ImageDraw.Draw(image)
    pen.ellipse((1000, 70, 1130, 200), None, 255, 5)
    pen.rectangle((1220, 70, 1330, 200), 255 if solid else None, 255, 5)
    pen.rectangle((0, 260, 1440, 300), 255)
    return ImageOps.invert(image).reduce(shrink), boxes


@pytest.mark.parametrize(
    ("options", "look"),
    [
        ({}, Image.Image.copy),
        ({"solid": True}, Image.Image.copy),
        ({"shrink": 6}, Image.Image.copy),
        ({"shrink": 2}, scanned),
        ({"shrink": 2}, lambda image: ImageOps.colorize(image, "white", "navy")),
    ],
    ids=["outlined", "solid", "small", "scanned", "blueprint"],
)
def test_copies_are_found_at_any_angle(options, look):
    image, (query, *others) = sheet(**options)
    found, news = similar(look(image), replace(query, orientation_degrees=0.0))
    assert [box.orientation_degrees for box in found] == pytest.approx(TURNS[1:], abs=3)
    assert all(overlap(box.bounds, true.bounds) > 0.75 for box, true in zip(found, others, strict=True))
    assert news == "Found 3 more copies."


def test_copies_take_after_the_original_and_keep_off_its_label():
    image, boxes = sheet()
    query = replace(boxes[1], orientation_degrees=300.0, scale=2.0)
    (copy,), news = similar(image, query, boxes[0], boxes[2], replace(boxes[3], label="other"))
    assert copy.orientation_degrees == pytest.approx((300 + 204 - 37) % 360, abs=1)
    assert (copy.label, copy.scale, copy.pending, copy.suggested_by) == ("flag", 2.0, True, "Find similar")
    assert (0.8 < copy.confidence <= 1, news) == (True, "Found 1 more copy.")
    unturned, _ = similar(image, replace(query, orientation_degrees=None, scale=None))
    assert [(one.orientation_degrees, one.scale) for one in unturned] == [(None, None)] * 3
    assert similar(image, *boxes) == ([], "No further copy was found.")


def test_a_smaller_copy_has_its_own_scale():
    image, boxes = sheet()
    image.paste(image.crop((480, 20, 720, 260)).resize((180, 180)), (510, 50))
    (copy,), _ = similar(image, replace(boxes[0], scale=2.0), boxes[1], boxes[3])
    assert copy.scale == pytest.approx(1.5, abs=0.05)


@pytest.mark.parametrize("label", ["door", "table"])
def test_our_own_plan(label):
    (sample,) = floor_plans(1).samples
    query, *others = [one for one in sample.document.of_kind(Shape) if one.label == label]
    found, _ = similar(decode(sample.source.load()), query)
    assert len(found) == len(others) > 1
    for true in others:
        (box,) = [one for one in found if overlap(one.bounds, true.bounds) > 0.7]
        assert abs((box.orientation_degrees - true.orientation_degrees + 180) % 360 - 180) <= 2


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ((10, 320, 90, 390), "holds nothing"),
        ((2000, 0, 2100, 90), "holds nothing"),
        ((80, 70, 84, 74), "too small"),
    ],
)
def test_a_box_without_a_symbol_is_refused(bounds, message):
    with pytest.raises(InputError, match=message):
        similar(sheet()[0], Box(*bounds, id="a"))


def test_it_needs_one_box_and_can_be_cancelled():
    (image, boxes), progress = sheet(), Progress()
    with pytest.raises(InputError, match="Select one box"):
        propose_copies(Document(tuple(boxes)), Context((0, 0, 9, 9), selection=frozenset("01")), progress)
    progress.cancel()
    with pytest.raises(Cancelled):
        similar(image, boxes[0], progress=progress)


@pytest.mark.corpus
def test_the_goal_holds_on_a_sesyd_plan(corpus):
    pixels, truth = plan(corpus / "symbols/corpus/sesyd/floorplans16-01/file_4.tiff")
    repeated = Counter(box.label for box in truth)
    queries = {box.label: box for box in truth[::-1] if repeated[box.label] > 1}
    counts = sum((search(pixels, query, truth) for query in queries.values()), Counter())
    assert counts["found"] >= 0.8 * counts["true"] > 10
    assert counts["found"] >= 0.9 * counts["proposed"]
