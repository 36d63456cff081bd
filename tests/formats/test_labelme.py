import base64
import json
import math

import numpy as np
import pytest
from msgspec.structs import replace

from annotators.core.document import Document
from annotators.domains.boxes.formats.masks import png_text, window
from annotators.domains.boxes.shapes import RotatedBox
from tests.formats.making import box, every_shape, folder, labelme_file, picture, read, sample, write


def read_shapes(path, *shapes, **more):
    return read(folder(path, {"a.png": picture(), "a.json": labelme_file(*shapes, **more)}))


@pytest.mark.parametrize(
    ("shape_type", "points", "kind", "bounds"),
    [
        (None, [[1, 1], [9, 1], [5, 7]], "polygon", (1, 1, 9, 7)),
        ("circle", [[10, 10], [13, 14]], "circle", (5, 5, 15, 15)),
        ("line", [[9, 1], [1, 7]], "line", (1, 1, 9, 7)),
        ("linestrip", [[1, 1], [9, 1], [5, 7]], "line", (1, 1, 9, 7)),
        ("point", [[3, 4]], "points", (3, 4, 3, 4)),
        ("points", [[3, 4], [5, 6]], "points", (3, 4, 5, 6)),
        ("rotation", [[5, 0], [9, 4], [5, 8], [1, 4]], "rotated-box", (1, 0, 9, 8)),
        ("oriented_rectangle", [[5, 0], [1, 4], [5, 8], [9, 4]], "rotated-box", (1, 0, 9, 8)),
    ],
)
def test_each_type_of_shape_is_read(shape_type, points, kind, bounds, tmp_path):
    found = read_shapes(tmp_path, {"shape_type": shape_type, "points": points})
    assert (found.elements[0].kind, found.elements[0].bounds) == (kind, pytest.approx(bounds, abs=1e-5))
    assert ("not reshaped" in found.said) == (kind in ("circle", "line", "points"))


def test_a_mask_keeps_its_pixels_in_place(tmp_path):
    pixels = np.tri(3, 4, dtype=bool)
    shape = {"shape_type": "mask", "points": [[10.4, 20], [13.4, 22]], "mask": png_text(pixels)}
    (mask,) = read_shapes(tmp_path / "in", shape).elements
    assert (window(mask, 10, 20, 14, 23) == pixels).all()
    write(tmp_path / "out", "labelme", sample("a.png", mask))
    assert read(tmp_path / "out").elements == (mask,)


def test_a_mask_larger_than_its_box_loses_no_pixels(tmp_path):
    mask = replace(every_shape()[6], x1=121.0)
    assert "box was changed" in write(tmp_path, "labelme", sample("a.png", mask))
    assert read(tmp_path).elements[0].runs == mask.runs


def test_text_flags_and_groups_go_both_ways(tmp_path):
    shape = {
        "description": "EXIT",
        "group_id": 0,
        "flags": {"open": True},
        "attributes": {"floor": 2},
        "score": 0.5,
    }
    document = read_shapes(tmp_path / "in", shape, flags={"blurred": False}).only.document
    element = box(text="EXIT", group=0, attributes={"open": True, "floor": 2}, confidence=0.5)
    assert document == Document((element,), properties={"blurred": False})
    write(tmp_path / "out", "labelme", sample(document=document))
    assert read(tmp_path / "out").only.document == document


def test_a_rotated_box_is_a_polygon_to_labelme_and_a_rotated_box_to_us(tmp_path):
    write(
        tmp_path,
        "labelme",
        sample("a.png", RotatedBox(50.0, 50.0, 40.0, 20.0, -150.0, id="e1", label="sign")),
    )
    assert json.loads((tmp_path / "a.json").read_bytes())["shapes"][0]["shape_type"] == "polygon"
    (back,) = read(tmp_path).elements
    assert math.dist((back.width, back.height, back.angle_degrees), (40, 20, -150)) < 1e-5


@pytest.mark.parametrize("stated", ["a.png", "a.json", "other.png"])
def test_an_embedded_image_is_the_source(stated, tmp_path):
    content = labelme_file({}, image=stated, imageData=base64.b64encode(picture()).decode())
    found = read(folder(tmp_path, {"a.json": content, "other.png": picture(shade=1)}))
    assert (found.images["a.png"], found.samples["other.png"].document, found.said) == (picture(), None, "")


@pytest.mark.parametrize(
    ("embedded", "wins"), [(picture(shade=1), False), (picture(200, 101), True)], ids=["same", "other"]
)
def test_the_image_file_is_used_unless_the_embedded_image_is_another(embedded, wins, tmp_path):
    found = read_shapes(tmp_path, {}, imageData=base64.b64encode(embedded).decode())
    assert found.images["a.png"] == (embedded if wins else picture())


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"shape_type": "cuboid"}, "“cuboid” is unknown"),
        ({"points": [[1, 2]]}, "cannot have 1 points"),
        ({"points": [[1, 2], [3]]}, "pair"),
        ({"points": None}, "missing"),
        ({"label": None}, "no “label”"),
        ({"label": "a\0"}, "NUL"),
        ({"shape_type": "mask", "mask": "AAAA"}, "not an image"),
    ],
)
def test_a_bad_shape_is_named_by_its_line(bad, cause, tmp_path):
    found = read_shapes(tmp_path, bad, {})
    (error,) = found.errors
    assert error.startswith("a.json:3: Shape 1: ")
    assert cause in error
    assert found.elements == (box(),)
