"""What holds for every format, in a folder and in a zip."""

import errno
from dataclasses import replace

import pytest
from PIL import Image

from annotators.core import spool
from annotators.core.document import Document
from annotators.core.errors import Cancelled, InputError
from annotators.core.files.output import Output
from annotators.core.formats import WriteOptions
from annotators.core.images import decode, probe
from annotators.core.report import Report
from annotators.core.samples import Collection, Provenance, Source
from review.datasets.files import ReadRequest, convert, formats_of, inspect, reading, write_collection
from tests.formats import making
from tests.formats.making import FOREIGN, FORMATS, box, contents, read, report_in, sample, write

PREFIX = {"voc": "JPEGImages/", "yolo": "images/", "cvat": "images/"}
# They hold no labels, and have a suite of their own in test_text_conformance.py.
OF_TEXT = ("icdar", "words")
# Tested in files of their own.
OTHERS = ("hocr", "grec", "sesyd")


@pytest.fixture(params=(*FORMATS, "cvat", "page", "alto"))
def key(request):
    return request.param


@pytest.fixture(params=["out", "out.zip"])
def out(request, tmp_path):
    return tmp_path / request.param


def test_the_suite_covers_every_format_of_boxes():
    assert {known.key for known in formats_of("boxes")} - {*OTHERS} == {
        *FORMATS,
        "cvat",
        "page",
        "alto",
        *OF_TEXT,
    }


def test_boxes_names_and_images_come_back(key, out):
    given = [
        sample("north/page-2.png", box(), box((0.0, 0.0, 200.0, 100.0), "खिड़की & 窗", "e2")),
        sample("north/page-10.png"),
        sample("south/page-2.png", box((1.0, 2.0, 3.0, 4.0)), size=(50, 60)),
        sample("south/scan.v1.2 图.png", box()),
    ]
    write(out, key, *given)
    back = read(out)
    assert (back.key, back.said, back.collection.size) == (key, "", 4)
    assert list(back.samples) == [PREFIX.get(key, "") + one.name for one in given]
    for before, after in zip(given, back.samples.values(), strict=True):
        assert (after.width, after.height, after.document) == (before.width, before.height, before.document)
        assert back.images[after.name] == before.source.load()
    assert report_in(out)["counts"] == {"items": 4, "elements": 4, "left_out": 0, "unvalidated": 0}


def test_an_export_of_an_export_keeps_the_names(key, out, tmp_path):
    write(out, key, sample("train/a.png", box()), sample("val/a.png", box()))
    convert(ReadRequest(out), tmp_path / "again", key, WriteOptions(), Report())
    assert list(read(tmp_path / "again").samples) == list(read(out).samples)


def test_every_kind_of_shape_keeps_its_place(key, out):
    shapes = making.every_shape()
    said = write(out, key, sample("a.png", *shapes))
    back = read(out)
    assert not back.errors
    slack = 0.5 if key in ("voc", "page") else 0.001
    assert back.boxes == [(shape.label, pytest.approx(shape.bounds, abs=slack)) for shape in shapes]
    for before, after in zip(shapes, back.elements, strict=True):
        assert after.kind == before.kind or before.kind.replace("-", " ") in said


def test_without_images_the_boxes_still_come_back(key, out):
    write(out, key, sample("deep/a.png", box()), images=False)
    back = read(out)
    assert not any(name.endswith(".png") for name in contents(out))
    assert (back.only.name, back.only.width, back.only.source) == (
        PREFIX.get(key, "") + "deep/a.png",
        200,
        None,
    )
    assert back.elements == (box(),)
    assert not back.errors
    assert "image was not found" in back.said


def test_names_that_would_share_a_file_are_kept_apart(key, out):
    names = ["A.png", "a-2.png", "a.jpg", "a.png", "truthmark-report.png", "truthmark-dataset.png"]
    given = [sample(n, box((1.0, 1.0, 9.0, 9.0), n), size=(20 + at, 20)) for at, n in enumerate(names)]
    write(out, key, *given)
    assert len({name.lower() for name in contents(out)}) == len(contents(out))
    back = read(out).samples.values()
    assert {one.document.elements[0].label: one.width for one in back} == {s.name: s.width for s in given}
    assert "a.png" in [entry["item"] for entry in report_in(out)["renamed"]]
    assert "a-2.png" not in [entry["item"] for entry in report_in(out)["renamed"]]


def test_written_names_are_valid_on_windows(key, out):
    names = ["con.png", 'what?/a:b*"c".png', "dots../ x.png", ".hidden.png", "ü" * 200 + ".png"]
    write(out, key, *(sample(name, box()) for name in names))
    for part in (part for name in contents(out) for part in name.split("/")):
        assert not set(part) & set('<>:"|?*\\')
        assert part == part.strip(". ")
        assert part.split(".")[0].lower() != "con"
        assert len(part.encode()) <= 255
    assert [one.document.elements for one in read(out).samples.values()] == [(box(),)] * 5


def test_a_name_cannot_lead_out_of_the_export(key, tmp_path):
    write(tmp_path / "inner" / "out", key, sample("../../escaped.png", box()))
    assert all(name.startswith("inner/out/") for name in contents(tmp_path))


def test_unvalidated_work_is_marked_but_the_mark_is_no_ground_truth(key, out):
    draft = sample("draft.png", box(), provenance=Provenance("draft"))
    write(out, key, draft, sample("good.png", box(), provenance=Provenance("validated")))
    assert report_in(out)["unvalidated"] == [{"item": "draft.png", "state": "draft"}]
    first, second = read(out).samples.values()
    assert first.document == second.document == draft.document
    if key == "yolo":
        assert b"Not validated: 1" in contents(out)["data.yaml"]
    else:
        assert first.provenance.state == "draft"


@pytest.mark.parametrize("key", [*FOREIGN, "cvat", "page", "alto"])
def test_unusable_items_are_left_out_and_listed(key, out):
    given = [sample("a.png", box()), sample("b.png", document=Document(answer="unusable"))]
    write_collection(Collection("boxes", given), out, key, WriteOptions(), Report(), [("c.png", "in review")])
    assert len(read(out).samples) == 1
    assert [entry["item"] for entry in report_in(out)["left_out"]] == ["c.png", "b.png"]


def test_a_bare_image_does_not_come_back_as_nothing_here(key, out):
    write(out, key, sample("a.png", box()), sample("b.png", document=None), sample("c.png"))
    documents = [one.document for one in read(out).samples.values()]
    assert documents[1:] == [None, Document(answer="nothing")]


@pytest.mark.parametrize("key", [*FOREIGN, "cvat", "page", "alto"])
def test_an_element_without_a_label_is_still_written(key, out):
    assert "without a label" in write(out, key, sample("a.png", box(label="")))
    assert read(out).boxes == [("unlabelled", (20, 30, 80, 70))]


@pytest.mark.parametrize("key", [*FOREIGN, "cvat", "page", "alto"])
def test_a_page_is_written_as_a_png(key, out):
    scan = making.pages((200, 100), (90, 120))
    write(out, key, sample("scan.tif#2", box(), data=scan, size=(90, 120), page=2))
    back = read(out)
    assert back.only.name.endswith("scan-page2.png")
    assert decode(back.images[back.only.name]).tobytes() == decode(scan, 2).tobytes()
    assert back.elements == (box(),)


def test_a_tagged_photo_lies_under_its_boxes_for_the_formats_users(key, out):
    photo = making.tagged(making.patched(), 6)
    write(out, key, sample("photo.jpg", box((8.0, 16.0, 40.0, 32.0)), data=photo, size=(96, 64)))
    back = read(out)
    (data,) = back.images.values()
    assert making.patch_in(decode(data)) == back.elements[0].bounds
    assert data == photo if key in ("xml", "labelme") else probe(data)[0].orientation == 1


def test_a_converted_image_takes_no_other_items_name(key, out):
    photo = making.tagged(Image.new("L", (200, 100)), 3)
    write(out, key, sample("a.jpg", box(label="photo"), data=photo), sample("a.png", box(label="plan")))
    back = read(out)
    labels = {
        back.images[name] == making.picture(): s.document.elements[0].label
        for name, s in back.samples.items()
    }
    assert labels == {False: "photo", True: "plan"}


def test_the_same_export_twice_is_the_same_files(key, tmp_path):
    given = [sample(f"{number}.png", *making.every_shape()) for number in range(3)]
    write(tmp_path / "1.zip", key, *given)
    write(tmp_path / "2.zip", key, *given)
    assert (tmp_path / "1.zip").read_bytes() == (tmp_path / "2.zip").read_bytes()


def test_a_set_too_large_to_keep_is_streamed_to_the_same_files(key, tmp_path, monkeypatch):
    given = [sample("a.png", box(label="")), sample("b.png", document=Document(answer="unusable"))]
    write(tmp_path / "kept", key, *given)
    monkeypatch.setattr(spool, "_IN_MEMORY_BYTES", 0)
    write(tmp_path / "streamed", key, *given)
    assert contents(tmp_path / "kept") == contents(tmp_path / "streamed")


def test_going_through_twice_reports_once(key, out):
    write(out, key, sample("a.png", *making.every_shape()), sample("b.png"), images=False)
    report = Report()
    with reading(ReadRequest(out), report) as (_, collection):
        next(iter(collection.samples))
        first, findings = list(collection.samples), report.findings
        assert list(collection.samples) == first
    assert report.findings == findings == read(out).report.findings != []


def test_inspect_needs_no_format(key, out):
    write(out, key, sample("a.png", box()))
    found = inspect(ReadRequest(out), Report())
    (element,) = found.items[0].elements
    assert (found.domain, found.format, found.findings) == ("boxes", key, [])
    assert (element.kind, element.label, element.bounds, element.text) == (
        "box",
        "door",
        (20, 30, 80, 70),
        "",
    )


def test_cancelling_leaves_nothing(key, out, tmp_path):
    report = Report()

    def load():
        report.progress.cancel()
        return making.picture()

    given = [sample("a.png", box()), replace(sample("b.png"), source=Source(load))]
    with pytest.raises(Cancelled):
        write_collection(
            Collection("boxes", given), out.parent / "new" / out.name, key, WriteOptions(), report
        )
    assert list(tmp_path.iterdir()) == []


def test_a_full_disk_leaves_nothing(key, out, tmp_path, monkeypatch):
    real = Output.write

    def write_until_full(self, name, data):
        if name == "truthmark-report.json":
            raise OSError(errno.ENOSPC, "No space left on device")
        real(self, name, data)

    monkeypatch.setattr(Output, "write", write_until_full)
    with pytest.raises(InputError, match="No space left"):
        write(out, key, sample("a.png", box()))
    assert list(tmp_path.iterdir()) == []


def test_with_no_samples_nothing_is_written(key, out):
    with pytest.raises(InputError, match="nothing to write"):
        write(out, key)
    assert not out.exists()


def test_nothing_is_overwritten(out):
    write(out, "voc", sample("a.png", box()))
    before = contents(out)
    with pytest.raises(InputError, match="Choose a new"):
        write(out, "coco", sample("b.png"))
    assert contents(out) == before


def test_an_empty_folder_is_filled_in_place_or_left_empty(tmp_path):
    inode = tmp_path.stat().st_ino
    with pytest.raises(InputError, match=r"b\.png"):
        write(tmp_path, "coco", sample("a.png"), sample("b.png", data=b"not a picture"))
    assert list(tmp_path.iterdir()) == []
    write(tmp_path, "coco", sample("a.png"))
    assert sorted(entry.name for entry in tmp_path.iterdir()) == [
        "a.png",
        "annotations.json",
        "truthmark-report.json",
    ]
    assert tmp_path.stat().st_ino == inode
