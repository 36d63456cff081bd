"""Faults that people have met in other annotation tools. Those of decoding are in test_images.py."""

import json
import os
import subprocess
import sys

import pytest
import yaml
from lxml import etree

import resources
from annotators.core.report import Report
from annotators.domains.boxes.shapes import RotatedBox
from review.datasets.files import ReadRequest, inspect
from tests.formats import making
from tests.formats.making import FORMATS, box, contents, folder, picture, read, report_in, sample, write


def test_a_phone_photo_is_upright_and_its_file_untouched(tmp_path):
    photo = making.tagged(making.patched(), 6)
    content = making.labelme_file({"points": [[8, 16], [40, 32]]}, image="a.jpg", size=(96, 64))
    found = read(folder(tmp_path, {"a.jpg": photo, "a.json": content}))
    assert (found.only.width, found.only.height, found.boxes) == (96, 64, [("door", (8, 16, 40, 32))])
    assert (found.images["a.jpg"], found.said) == (photo, "")


def test_voc_boxes_do_not_move_by_a_pixel(tmp_path):
    corner = box((0.0, 0.0, 1.0, 1.0))
    write(tmp_path, "voc", sample("a.png", corner))
    assert [edge.text for edge in etree.parse(tmp_path / "Annotations/a.xml").find("object/bndbox")] == [
        "1"
    ] * 4
    assert read(tmp_path).elements == (corner,)
    assert read(tmp_path, voc_origin=0).elements[0].x0 == 1


def test_unused_classes_keep_their_numbers_in_the_users_order(tmp_path):
    order = ["window", "table", "door", "no"]
    write(tmp_path, "yolo", sample("a.png", box()), labels=order)
    assert yaml.safe_load((tmp_path / "data.yaml").read_bytes())["names"] == dict(enumerate(order))
    assert (tmp_path / "labels/a.txt").read_text() == "2 0.25 0.5 0.3 0.4\n"
    assert [label.name for label in read(tmp_path).collection.labels] == order


def test_equal_names_in_two_folders_share_no_label_file(tmp_path):
    write(tmp_path, "yolo", sample("east/1.png", box()), sample("west/1.png"))
    files = contents(tmp_path)
    assert (bool(files["labels/east/1.txt"]), bool(files["labels/west/1.txt"])) == (True, False)


def test_images_that_differ_in_extension_are_renamed_with_their_labels(tmp_path):
    said = write(tmp_path, "yolo", sample("a.jpg", data=picture(encoding="JPEG")), sample("a.png", box()))
    assert {"images/a.jpg", "labels/a.txt", "images/a-2.png", "labels/a-2.txt"} <= contents(tmp_path).keys()
    assert report_in(tmp_path)["renamed"] == [{"item": "a.png", "file": "images/a-2.png"}]
    assert "a.png: Renamed" in said


def test_only_the_last_extension_is_changed(tmp_path):
    write(tmp_path, "yolo", sample("v1.2/scan.exp0.001.png", box()))
    assert "labels/v1.2/scan.exp0.001.txt" in contents(tmp_path)


def test_letters_beyond_ascii_survive_an_ascii_locale(tmp_path):
    script = (
        "import sys, pathlib; from tests.formats.making import *\n"
        "for key in FORMATS: write(pathlib.Path(sys.argv[1], key + '.zip'), key,"
        " sample('\\u0d1a\\u0d3f/\\u56fe.png', box(label='\\u0d35\\u0d3e')))"
    )
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run(
        [sys.executable, "-c", script, tmp_path], env=environment, cwd=resources.FOLDER.parent, check=True
    )
    for key in FORMATS:
        found = read(tmp_path / f"{key}.zip")
        assert found.only.name.endswith("ചി/图.png")
        assert found.boxes[0][0] == "വാ"


def test_a_windows_image_path_is_read_and_written_with_slashes(tmp_path):
    files = {"work/1.json": making.labelme_file({}, image="..\\photos\\a.png"), "photos/a.png": picture()}
    found = read(folder(tmp_path / "in", files))
    assert (found.only.name, found.said) == ("photos/a.png", "")
    write(tmp_path / "out", "coco", sample(found.only.name))
    assert (
        json.loads((tmp_path / "out/annotations.json").read_bytes())["images"][0]["file_name"]
        == "photos/a.png"
    )


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": making.labelme_file({"points": [[80, 70], [20, 30]]})},
        {"a.json": making.labelme_file({"points": [[80, 30], [80, 70], [20, 70], [20, 30]]})},
        {"a.json": making.coco_file({"bbox": [80, 70, -60, -40]})},
        {"a.xml": making.voc_file(making.voc_object(edges=(80, 70, 21, 31)))},
    ],
)
def test_swapped_corners_are_put_right(files, tmp_path):
    assert read(folder(tmp_path, {"a.png": picture(), **files})).elements == (box(),)


@pytest.mark.parametrize("stated", [(0, 0), (400, 200)])
def test_the_size_comes_from_the_pixels_whatever_the_extension(stated, tmp_path):
    text = making.voc_file(making.voc_object(), image="a.jpg", size=stated)
    found = read(folder(tmp_path, {"a.jpg": picture(encoding="PNG"), "a.xml": text}))
    assert (found.only.width, found.only.height) == (200, 100)
    assert ("size is not the image's" if any(stated) else "states no size") in found.said


def test_a_hair_of_overshoot_is_accepted_and_never_written(tmp_path):
    folder(tmp_path / "in", {"a.png": picture(), "a.txt": "0 0.833334 0.5 0.333334 1", "classes.txt": "door"})
    assert inspect(ReadRequest(tmp_path / "in"), Report()).findings == []
    spans = [span for at in range(1, 331) for span in ((0.0, float(at)), (float(at), 331.0))]
    edge_boxes = [box((low, low, high, high), id=f"{low} {high}") for low, high in spans]
    write(tmp_path / "out", "yolo", sample("a.png", *edge_boxes, size=(331, 331)))
    lines = (tmp_path / "out/labels/a.txt").read_text().splitlines()
    assert len(lines) == len(edge_boxes)
    for _, cx, _, width, _ in (map(float, line.split()) for line in lines):
        assert 0 <= cx - width / 2 < cx + width / 2 <= 1


@pytest.mark.parametrize("task", ["detect", "obb", "segment"])
def test_overshoot_is_flagged_on_reading_and_clipped_on_writing(task, tmp_path):
    folder(tmp_path / "in", {"a.png": picture(), "a.txt": "0 0.95 0.5 0.3 0.4", "classes.txt": "door"})
    assert [finding.code for finding in inspect(ReadRequest(tmp_path / "in"), Report()).findings] == [
        "overshoot"
    ]
    assert "clipped" in write(
        tmp_path / "out", "yolo", sample("a.png", *read(tmp_path / "in").elements), yolo_task=task
    )
    assert read(tmp_path / "out").boxes == [("door", (160, 30, 200, 70))]


@pytest.mark.parametrize("key", FORMATS)
def test_an_angle_is_kept_or_its_loss_is_reported(key, tmp_path):
    turned = RotatedBox(100.0, 50.0, 60.0, 20.0, 30.0, id="e1", label="sign")
    said = write(tmp_path, key, sample("a.png", turned))
    (back,) = read(tmp_path).elements
    if key == "voc":
        assert back.bounds == pytest.approx(turned.bounds, abs=0.5)
        assert "rotated box was written as its enclosing box" in said
    else:
        assert (back.width, back.height, back.angle_degrees) == pytest.approx((60, 20, 30), abs=0.001)


def test_any_coco_ids_are_read_and_ids_are_written_from_one(tmp_path):
    content = making.coco_file({"id": 0, "category_id": 0, "image_id": 2**40})
    content["images"][0]["id"] = 2**40
    content["categories"] = [{"id": 10, "name": "sink"}, {"id": 0, "name": "door"}, {"id": 9, "name": "bed"}]
    found = read(folder(tmp_path / "in", {"a.png": picture(), "set.json": content}))
    assert ([label.name for label in found.collection.labels], found.elements) == (
        ["door", "bed", "sink"],
        (box(),),
    )
    write(tmp_path / "out", "coco", sample("a.png", box()))
    written = json.loads((tmp_path / "out/annotations.json").read_bytes())
    assert [written[key][0]["id"] for key in ("images", "categories", "annotations")] == [1, 1, 1]


def test_an_export_counts_what_it_wrote_and_what_it_skipped(tmp_path):
    outside = [box((300.0, 0.0, 310.0, 9.0), id=name) for name in "xy"]
    write(tmp_path, "yolo", sample("a.png", box(), *outside))
    report = report_in(tmp_path)
    assert report["counts"]["elements"] == 1
    messages = [finding["message"] for finding in report["findings"]]
    assert "Not written: a shape has no area within the image. (2 times)" in messages
