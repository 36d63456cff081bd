"""`read` and `write`."""

import gc

import pytest

import truthmark
from tests.formats import making
from tests.formats.making import FOREIGN, contents, every_shape, folder, one_box_set, picture, sample, zipped


@pytest.fixture
def shapes(tmp_path):
    others = (sample("b.png"), sample("c.png", document=None))
    making.write(tmp_path / "shapes", "xml", sample("a.png", *every_shape()), *others, labels=["unused"])
    return tmp_path / "shapes"


@pytest.mark.parametrize("key", FOREIGN)
def test_every_format_is_detected_and_read(tmp_path, key):
    found = truthmark.read(str(folder(tmp_path, one_box_set(key))))
    assert (found.format, found.domain, found.findings, len(found)) == (key, "boxes", (), 1)
    (item,) = found
    assert (found.labels[0].name, item.state, item.authors) == ("door", None, ())
    assert item.elements[0].bounds == pytest.approx((20, 30, 80, 70))


def test_xml_goes_round_without_loss(shapes, tmp_path):
    found = truthmark.read(shapes)
    assert [item.answer for item in found] == ["drawn", "nothing", None]
    assert [element.kind for element in found.items[0].elements] == [shape.kind for shape in every_shape()]
    assert truthmark.write(found, tmp_path / "again.zip", "xml") == ()
    assert contents(tmp_path / "again.zip") == contents(shapes)


def test_a_choice_of_items_keeps_the_class_numbers(shapes, tmp_path):
    found = truthmark.read(shapes)
    truthmark.write([item for item in found if item.answer == "nothing"], tmp_path / "out", "coco")
    again = truthmark.read(tmp_path / "out", "coco")
    assert (len(again), [one.name for one in again.labels]) == (1, [one.name for one in found.labels])


def test_an_item_from_a_zip_keeps_its_image_after_the_rest_is_gone(tmp_path):
    item = truthmark.read(zipped(tmp_path / "set.zip", one_box_set("coco"))).items[0]
    gc.collect(1)
    assert (item.source_bytes(), item.image().size) == (picture(), item.size)


def test_what_a_format_loses_is_returned_and_warned_of(shapes, tmp_path):
    with pytest.warns(truthmark.FindingWarning) as caught:
        findings = truthmark.write(truthmark.read(shapes), tmp_path / "out", "voc", images=False)
    assert [str(warning.message) for warning in caught] == list(map(str, findings))
    assert caught[0].filename == __file__
    assert not list((tmp_path / "out").rglob("*.png"))


def test_a_damaged_file_raises_unless_the_rest_is_asked_for(tmp_path):
    folder(tmp_path, one_box_set("voc") | {"Annotations/b.xml": "<annotation><object>"})
    with pytest.raises(truthmark.Error, match=r"b\.xml") as caught:
        truthmark.read(tmp_path)
    with pytest.warns(truthmark.FindingWarning, match=r"b\.xml"):
        found = truthmark.read(tmp_path, strict=False)
    assert (len(found), found.findings) == (1, caught.value.findings)


def test_a_missing_image_is_an_error_only_when_it_is_asked_for(tmp_path):
    folder(tmp_path, {"a.xml": making.voc_file(making.voc_object())})
    with pytest.warns(truthmark.FindingWarning):
        (item,) = truthmark.read(tmp_path)
    assert item.size == (200, 100)
    with pytest.raises(truthmark.Error, match="image is missing"):
        item.image()


def test_bad_requests_raise_and_write_nothing(shapes, tmp_path):
    found, out = truthmark.read(shapes), tmp_path / "out"
    for words, attempt in {
        "no such file": lambda: truthmark.read(tmp_path / "missing"),
        "no format": lambda: truthmark.write(found, out, "pdf"),
        "nothing to write": lambda: truthmark.write([], out, "xml"),
        "have this name": lambda: truthmark.write([*found, *found], out, "xml"),
        "empty": lambda: truthmark.write(found, shapes, "xml"),
    }.items():
        with pytest.raises(truthmark.Error, match=words):
            attempt()
    assert not out.exists()
