import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from annotators.domains.boxes.formats.masks import image_runs, mask_from_runs, window
from annotators.domains.boxes.shapes import RotatedBox
from tests.formats.making import box, coco_file, every_shape, folder, picture, read, sample, write

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")


def read_annotations(path, *annotations):
    return read(folder(path, {"a.png": picture(), "set.json": coco_file(*annotations)}))


def test_pycocotools_opens_every_kind_of_shape(tmp_path):
    shapes = every_shape()
    write(tmp_path, "coco", sample("图.png", *shapes), sample("empty.png"))
    assert (tmp_path / "annotations.json").read_bytes().isascii()
    coco = COCO(tmp_path / "annotations.json")
    assert (tmp_path / coco.imgs[1]["file_name"]).is_file()
    assert (list(coco.imgs), list(coco.anns), min(coco.cats)) == ([1, 2], list(range(1, 8)), 1)
    for shape, annotation in zip(shapes, coco.anns.values(), strict=True):
        assert coco.cats[annotation["category_id"]]["name"] == shape.label
        assert coco.annToMask(annotation).sum() == pytest.approx(annotation["area"], rel=0.05)
    assert (coco.annToMask(coco.anns[7])[70:76, 120:128] == shapes[6].pixels).all()
    assert coco.loadRes([{"image_id": 1, "category_id": 1, "bbox": [1, 1, 5, 5], "score": 1}]).anns


@given(arrays(bool, (9, 70)))
def test_packed_runs_agree_with_pycocotools(pixels):
    packed = coco_mask.encode(np.asfortranarray(pixels, np.uint8))
    mask = mask_from_runs({"size": packed["size"], "counts": packed["counts"].decode()}, None, id="e1")
    assert (window(mask, 0, 0, 70, 9) == pixels).all()
    again = coco_mask.frPyObjects({"size": [9, 70], "counts": image_runs(mask, 70, 9)}, 9, 70)
    assert again["counts"] == packed["counts"]


def test_extra_keys_carry_everything_about_an_element(tmp_path):
    attributes = {"iscrowd": True, "rotation": 5, "kind": "oak"}
    child = box(id="e8", text=" A\n", attributes=attributes, parent="e2", group=0, confidence=0.5)
    given = sample("a.png", *every_shape(), child)
    write(tmp_path, "coco", given)
    assert read(tmp_path).only.document == given.document


def test_a_bbox_edited_by_another_tool_outranks_our_extra_key(tmp_path):
    stale = {"kind": "box", "x0": 1, "y0": 1, "x1": 2, "y1": 2}
    found = read_annotations(tmp_path, {"shape": stale})
    assert found.elements == (box(),)
    assert "was ignored" in found.said


def test_each_annotation_is_one_element(tmp_path):
    rings = [[20, 30, 40, 30, 30, 50], [60, 60, 80, 60, 70, 70]]
    found = read_annotations(
        tmp_path,
        {"segmentation": rings},
        {"segmentation": {"size": [100, 200], "counts": [205, 3, 19792]}, "iscrowd": 1},
        {"segmentation": [], "attributes": {"rotation": 30.0, "occluded": True}},
    )
    polygon, mask, turned = found.elements
    assert [len(ring) for ring in polygon.rings] == [3, 3]
    assert (mask.bounds, mask.left, mask.top, mask.rows) == ((20, 30, 80, 70), 2, 5, 3)
    assert mask.attributes == {"iscrowd": True}
    assert turned == RotatedBox(50, 50, 60, 40, 30, id="e3", label="door", attributes={"occluded": True})
    assert "A mask was kept" in found.said


def test_keypoints_are_kept_as_points(tmp_path):
    found = read_annotations(tmp_path, {"keypoints": [30, 40, 2, 0, 0, 0]})
    assert (found.elements[1].points, found.elements[1].parent) == (((30, 40),), "e1")
    assert "Keypoints" in found.said


def test_train_and_val_files_have_ids_and_image_names_of_their_own(tmp_path):
    files = {
        "annotations/instances_train2017.json": coco_file({}),
        "annotations/instances_val2017.json": coco_file({}, label="sink", size=(90, 90)),
        "annotations/captions_val2017.json": {
            **coco_file(),
            "annotations": [{"image_id": 1, "caption": "A"}],
        },
        "train2017/a.png": picture(),
        "val2017/a.png": picture(90, 90),
    }
    found = read(folder(tmp_path, files))
    labels = {name: one.document.elements[0].label for name, one in found.samples.items()}
    assert labels == {"train2017/a.png": "door", "val2017/a.png": "sink"}
    assert found.said == "annotations/captions_val2017.json: Not read: the file holds captions, not objects."


def test_two_files_for_one_image_are_not_mixed(tmp_path):
    found = read(folder(tmp_path, {"a.png": picture(), "1.json": coco_file({}), "2.json": coco_file({}, {})}))
    assert len(found.elements) == 1
    assert found.errors[0].startswith("2.json: Not read for a.png")


def test_a_list_of_images_alone_does_not_say_that_they_are_empty(tmp_path):
    listed = {key: value for key, value in coco_file().items() if key != "annotations"}
    assert read(folder(tmp_path, {"a.png": picture(), "test.json": listed})).only.document is None


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"category_id": 9}, "No category has the id 9"),
        ({"image_id": 9}, "No image has the id 9"),
        ({"bbox": [1, 2, 3]}, "has 3 numbers"),
        ({"bbox": [1, 2, 3, float("nan")]}, "not a number"),
        ({"bbox": None}, "neither a bbox nor a segmentation"),
        ({"segmentation": [[1, 2, 3, 4, 5, 6, 7]]}, "odd count"),
        ({"segmentation": {"size": [100, 200], "counts": [1, 2]}}, "do not fill"),
        ({"segmentation": {"size": [10**6, 10**6], "counts": "0"}}, "the limit is"),
        ({"text": "\ud800"}, "surrogate"),
    ],
)
def test_a_bad_annotation_is_named_by_its_line(bad, cause, tmp_path):
    content = coco_file({}, bad)
    good, broken = map(json.dumps, content.pop("annotations"))
    text = f'{json.dumps(content)[:-1]}, "annotations": [\n{good},\n{broken}]}}'
    found = read(folder(tmp_path, {"a.png": picture(), "set.json": text}))
    (error,) = found.errors
    assert error.startswith("set.json:3: ")
    assert cause in error
    assert found.elements == (box(),)


def test_results_are_not_taken_for_ground_truth(tmp_path):
    found = read(folder(tmp_path, {"results.json": coco_file({"score": 1})["annotations"]}))
    assert "COCO results" in found.errors[0]
