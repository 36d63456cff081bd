"""What holds for the formats of text, and how all formats take the elements of documents."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from annotators.core.document import Document
from annotators.core.errors import Cancelled, InputError
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection, Provenance, Source
from annotators.domains.boxes.shapes import WholeImage
from review.datasets.files import AmbiguousFormat, ReadRequest, reading, write_collection
from tests.formats import making
from tests.formats.making import FOREIGN, box, contents, folder, picture, read, report_in, sample, write

KEYS = ("icdar", "words", "cvat")
each_format = pytest.mark.parametrize("key", KEYS)
STRAYS = {
    "icdar": {"gt_a.txt": "1,1,9,1,9,9,1,9,a\n"},
    "words": {"list.tsv": "a.png\tword\n"},
    "cvat": {"cvat.xml": '<annotations><image name="a.png"/></annotations>'},
}


def word(text="नदी", **more):
    return box(label="word", text=text, **more)


def texts(found):
    return [e.text for one in found.samples.values() if one.document for e in one.document.elements]


@each_format
@pytest.mark.parametrize("out", ["out", "out.zip"])
def test_awkward_names_stay_apart_and_within_the_export(key, out, tmp_path):
    names = [
        "A.png",
        "a.jpg",
        "a.png",
        "gt_a.png",
        "gt.png",
        "n/a.png",
        "scan.v1 图.png",
        "con.png",
        "../x.png",
    ]
    write(tmp_path / "in" / out, key, *(sample(name, word(name)) for name in names))
    assert all(name.startswith(f"in/{out}") for name in contents(tmp_path))
    back = read(tmp_path / "in" / out)
    assert (back.key, back.said, sorted(texts(back))) == (key, "", sorted(names))
    assert len(back.images) == len(names)


@each_format
def test_the_same_export_twice_is_the_same_files(key, tmp_path):
    shapes = [structs.replace(shape, text="a") for shape in making.every_shape()]
    for name in ("1.zip", "2.zip"):
        write(tmp_path / name, key, sample("a.png", *shapes))
    assert (tmp_path / "1.zip").read_bytes() == (tmp_path / "2.zip").read_bytes()
    assert texts(read(tmp_path / "1.zip")).count("a") >= len(shapes)


@each_format
def test_without_images_the_texts_come_back_and_drafts_are_listed(key, tmp_path):
    write(tmp_path, key, sample("deep/a.png", word(), provenance=Provenance("draft")), images=False)
    assert not any(name.endswith(".png") for name in contents(tmp_path))
    assert texts(read(tmp_path)) == ["नदी"]
    assert report_in(tmp_path)["unvalidated"] == [{"item": "deep/a.png", "state": "draft"}]


@each_format
def test_cancelling_leaves_nothing(key, tmp_path):
    report = Report()

    def load():
        report.progress.cancel()
        return picture()

    items = [replace(sample("b.png", word()), source=Source(load))]
    with pytest.raises(Cancelled):
        write_collection(Collection("boxes", items), tmp_path / "out", key, WriteOptions(), report)
    assert list(tmp_path.iterdir()) == []


@each_format
@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(
        st.text('aक0.,"\\# <&=', min_size=1).filter(lambda t: t.strip("# ") and t[-1] != " "),
        min_size=1,
        max_size=3,
    )
)
def test_texts_come_back(key, tmp_path_factory, wanted):
    out = tmp_path_factory.mktemp("out")
    write(out, key, sample("a.png", *(word(text, id=f"e{at}") for at, text in enumerate(wanted))))
    assert texts(read(out, key)) == wanted


@each_format
@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.data())
def test_a_damaged_file_is_read_or_refused(key, tmp_path_factory, data):
    out = tmp_path_factory.mktemp("out")
    write(out, key, sample("a.png", word(), *making.every_shape()[1:]))
    (file,) = (file for file in out.iterdir() if file.suffix in (".txt", ".xml"))
    content = file.read_bytes()
    at = data.draw(st.integers(0, len(content)))
    noise = data.draw(
        st.sampled_from([b"", b"\0", b",", b"\t", b"\n", b"-", b"9" * 40, b"e999", b'"', b"\xff"])
    )
    file.write_bytes(content[:at] + noise + content[at + data.draw(st.integers(0, 3)) :])
    try:
        found = read(out, key)
    except InputError as error:
        assert error.message  # noqa: PT017
    else:
        assert found.samples or found.errors


@each_format
@pytest.mark.parametrize("older", FOREIGN)
@pytest.mark.parametrize("domain", [None, "boxes"])
def test_newer_files_do_not_change_how_a_set_is_read(key, older, domain, tmp_path):
    report = Report()
    path = folder(tmp_path, making.one_box_set(older) | STRAYS[key])
    with reading(ReadRequest(path, None, domain), report) as (found, _):
        assert found == older
    assert any(f"also holds {key}" in finding.message for finding in report.findings)


def test_two_newer_formats_need_a_choice(tmp_path):
    with pytest.raises(AmbiguousFormat, match="icdar, cvat"):
        read(folder(tmp_path, STRAYS["icdar"] | STRAYS["cvat"]))


@pytest.mark.parametrize("key", [*FOREIGN, "icdar"])
def test_a_whole_image_becomes_a_box_over_it(key, tmp_path):
    said = write(tmp_path, key, sample("a.png", WholeImage(id="e1", label="word", text="a")))
    assert "whole image was written as a box" in said
    assert read(tmp_path).boxes == [("word", (0, 0, 200, 100))]


@pytest.mark.parametrize("key", [*FOREIGN, *KEYS])
def test_every_export_lists_what_it_cannot_carry(key, tmp_path):
    facts = {"language": "hi", "direction": "rtl", "scale": 2.0, "baseline": ((20.0, 60.0), (80.0, 60.0))}
    elements = (
        box(id="line", label="heading", level="line"),
        word(parent="line", pending=True, suggested_by="a program", **facts),
        word("", id="e2", parent="line", dont_care=True),
    )
    said = write(tmp_path, key, sample("a.png", document=Document(elements)))
    for lost in ("baselines", "language", "direction", "orientation and scale", "nobody has accepted"):
        assert lost in said
    assert ("don't care" in said) == (key != "icdar")
    assert ("only one level" if key in ("icdar", "words") else "levels") in said
    assert ("reading order" in said) == (key in ("yolo", "labelme", "cvat"))
