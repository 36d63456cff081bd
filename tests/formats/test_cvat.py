"""CVAT XML: images, tracks, and what must not be passed on."""

import json
from collections import Counter

import pytest

from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.domains.boxes.shapes import RotatedBox, WholeImage
from review.datasets.files import ReadRequest, convert
from tests.formats.making import box, contents, every_shape, folder, picture, read, sample, write

EDGES = 'xtl="20" ytl="30" xbr="80" ybr="70"'
META = """<meta><task><owner><username>owner7</username><email>owner7@example.org</email></owner>
<original_size><width>200</width><height>100</height></original_size></task></meta>"""


def cvat(*parts):
    """The first part is on line 4."""
    return "\n".join(["<annotations>", META, *parts, "</annotations>"])


def image(*shapes, more=""):
    return "\n".join([f'<image name="a.png" width="200" height="100" {more}>', *shapes, "</image>"])


def test_a_rotated_box_is_stated_before_turning(tmp_path):
    found = read(folder(tmp_path, {"a.xml": cvat(image(f'<box label="a" {EDGES} rotation="330"/>'))}))
    assert found.elements == (RotatedBox(50, 50, 60, 40, -30, id="e1", label="a"),)


def test_masks_run_along_their_rows(tmp_path):
    mask = '<mask label="a" rle="1, 2, 3" left="5" top="6" width="3" height="2"/>'
    (element,) = read(folder(tmp_path, {"a.xml": cvat(image(mask))})).elements
    assert (element.bounds, element.pixels.tolist()) == ((5, 6, 8, 8), [[0, 1, 1], [0, 0, 0]])


def test_subsets_keep_equal_names_apart(tmp_path):
    listed = (image(f'<box label="{name}" {EDGES}/>', more=f'subset="{name}"') for name in ("day", "night"))
    found = read(folder(tmp_path, {"a.xml": cvat(*listed), "images/night/a.png": picture()}))
    labels = {name: (one.document.elements[0].label, bool(one.source)) for name, one in found.samples.items()}
    assert labels == {"images/day/a.png": ("day", False), "images/night/a.png": ("night", True)}


def test_a_faulty_shape_is_named_and_the_rest_read(tmp_path):
    shapes = ('<polygon points="1,2;3"/>', "<cuboid/>", f'<box label="a" {EDGES}/>')
    found = read(folder(tmp_path, {"a.xml": cvat(image(*shapes))}))
    assert [error.split(" ")[0] for error in found.errors] == ["a.xml:5:", "a.xml:6:"]
    assert (len(found.elements), found.only.partial) == (1, True)


def test_text_attributes_groups_and_tags_come_back(tmp_path):
    values = {"occluded": True, "z_order": 2, "code": "007", "size": 2.5, "lit": False, "word": "true"}
    elements = (
        box(text='a <b>\n"नदी"', attributes=values, group=3),
        WholeImage(id="e2", label="plan"),
        *every_shape()[3:],
    )
    write(tmp_path, "cvat", sample("a.png", *elements))
    back = read(tmp_path).elements
    assert back[:2] == elements[:2]
    assert back[-1].pixels.tolist() == elements[-1].pixels.tolist()


def test_tracks_become_frames_and_tracks_again_without_their_owner(tmp_path):
    shapes = (f'<box frame="{frame}" outside="{int(frame == 2)}" {EDGES}/>' for frame in (1, 2, 3))
    files = {
        "a.xml": cvat('<track id="4" label="car">', *shapes, "</track>"),
        "images/frame_000001.PNG": picture(),
    }
    found = read(folder(tmp_path / "in", files))
    car = (box(label="car", attributes={"track_id": 4}),)
    assert [one.document.elements for one in found.samples.values()] == [car, (), car]
    assert list(found.images) == ["images/frame_000001.PNG"]
    for key in ("cvat", "xml"):
        convert(ReadRequest(tmp_path / "in"), tmp_path / key, key, WriteOptions(), Report())
        assert not any(b"owner7" in data for data in contents(tmp_path / key).values())
        assert [one.document.elements for one in read(tmp_path / key).samples.values()] == [car, (), car]
    assert b'<track id="4" label="car">' in contents(tmp_path / "cvat")["annotations.xml"]


@pytest.mark.corpus
def test_reference_files(corpus, tmp_path):
    files = corpus / "boxes/corpus"
    listed = json.loads((files / "expected.json").read_bytes())["files"]
    chosen = {name: facts for name, facts in listed.items() if facts["format"] == "cvat"}
    assert chosen
    for name, facts in chosen.items():
        found = read(files / name)
        elements = [(item, e) for item, one in found.samples.items() for e in one.document.elements]
        assert (found.key, found.errors, len(found.images)) == ("cvat", [], facts["images"])
        if facts["tracks"]:
            assert len({e.attributes["track_id"] for _, e in elements}) == facts["tracks"]
        else:
            assert Counter({"line": "polyline"}.get(e.kind, e.kind) for _, e in elements) == facts["shapes"]
        for one in facts["samples"]:
            file = one.get("image") or f"frame_{int(one['frame']):06}.png"
            there = [
                (e.label, list(e.bounds))
                for n, e in elements
                if n.endswith(f"{one.get('subset', '')}/{file}")
            ]
            assert ((one["label"], one["xyxy"]) in there) == (one.get("outside") != "1")
        out = tmp_path / name.split("/")[1]
        convert(ReadRequest(files / name), out, "cvat", WriteOptions(), Report())
        again = [e for one in read(out).samples.values() for e in one.document.elements]
        assert [(e.bounds, e.attributes) for e in again] == [(e.bounds, e.attributes) for _, e in elements]
