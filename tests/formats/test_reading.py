"""Finding formats and images, and files as people really save them."""

import json
import os
import re
import unicodedata
import zipfile

import pytest

from annotators.core.errors import Cancelled, InputError
from annotators.core.files import contents, gathering, joining, listing
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from review.benchmark import sides
from review.benchmark.protocols import parameters_of, protocol_named
from review.datasets.files import AmbiguousFormat, ReadRequest, convert, inspect, reading
from tests.formats import making
from tests.formats.making import FOREIGN, folder, one_box_set, picture, read, voc_file, voc_object, zipped

DOOR = [("door", (20, 30, 80, 70))]
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \n\n")).encode(),
}


def resaved(files, save):
    texts = {
        n: json.dumps(c, indent=1, ensure_ascii=False) if isinstance(c, dict) else c for n, c in files.items()
    }
    return {name: save(text) if isinstance(text, str) else text for name, text in texts.items()}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("key", FOREIGN)
def test_text_reads_alike_however_it_was_saved(key, way, tmp_path):
    found = read(folder(tmp_path, resaved(one_box_set(key, "Tür"), SAVED_AS[way])))
    assert (found.key, found.boxes, found.said) == (key, [("Tür", (20, 30, 80, 70))], "")


@pytest.mark.parametrize("key", FOREIGN)
def test_a_guessed_encoding_is_reported(key, tmp_path):
    found = read(folder(tmp_path, resaved(one_box_set(key, "Tür"), lambda text: text.encode("cp1252"))))
    assert found.boxes[0][0] == "Tür"
    assert found.said.count("Windows-1252") == 1


def test_a_declared_encoding_is_followed(tmp_path):
    text = '<?xml version="1.0" encoding="GBK"?>\n' + voc_file(voc_object("阀门"))
    assert read(folder(tmp_path, {"a.xml": text.encode("gbk"), "a.png": picture()})).boxes[0][0] == "阀门"


@pytest.mark.parametrize("key", FOREIGN)
def test_letter_case_of_file_names_does_not_matter(key, tmp_path):
    found = read(folder(tmp_path, {name.upper(): content for name, content in one_box_set(key).items()}))
    assert (found.boxes, found.said) == (DOOR, "")


@pytest.mark.parametrize("key", FOREIGN)
def test_a_zip_from_macos_or_windows_reads_like_the_folder(key, tmp_path):
    files = one_box_set(key, stem="façade")
    packed = {unicodedata.normalize("NFD", f"set/{name}").replace("/", "\\"): c for name, c in files.items()}
    clutter = {"__MACOSX/set/._a.png": b"\0\5", "set/.DS_Store": b"\0", "set/Thumbs.db": b"\0"}
    clean, found = read(folder(tmp_path / "set", files)), read(zipped(tmp_path / "set.zip", packed | clutter))
    assert (list(found.samples), found.boxes, found.said) == (list(clean.samples), DOOR, "")


def test_utf8_names_in_a_zip_that_does_not_say_so(tmp_path):
    path = zipped(tmp_path / "set.zip", {"XXX.png": picture()})
    path.write_bytes(path.read_bytes().replace(b"XXX", "图".encode()))
    assert read(path).only.name == "图.png"


@pytest.mark.parametrize("key", FOREIGN)
def test_one_annotation_file_finds_its_companions(key, tmp_path):
    files = one_box_set(key)
    folder(tmp_path, {**files, "other.png": picture()})
    found = read(tmp_path / next(name for name in files if name.endswith((".xml", ".json", ".txt"))))
    assert (found.key, found.boxes, found.said) == (key, DOOR, "")
    assert found.only.source


def test_bare_images_come_in_natural_order_and_are_known_by_content(tmp_path):
    files = {
        "p10.png": picture(),
        "p2.jpg": picture(30, 20),
        "P3": picture(encoding="JPEG"),
        "README.txt": "Hi",
    }
    found = read(folder(tmp_path, {**files, "scan.tif": making.pages((10, 10), (20, 30))}))
    assert (found.key, found.collection.domain, found.said) == ("images", "boxes", "")
    assert list(found.samples) == ["p2.jpg", "P3", "p10.png", "scan.tif#1", "scan.tif#2"]
    last = found.samples["scan.tif#2"]
    assert (last.width, last.height, last.source.page, last.document) == (20, 30, 2, None)


def test_the_first_image_comes_before_the_others_are_opened(tmp_path, monkeypatch):
    opened, probe = [], joining.probe
    monkeypatch.setattr(joining, "probe", lambda file: opened.append(file) or probe(file))
    folder(tmp_path, {f"{number}.png": picture(4, 4) for number in range(20)})
    report = Report()
    with reading(ReadRequest(tmp_path), report) as (_, collection):
        samples = iter(collection.samples)
        assert (next(samples).name, collection.size, len(opened)) == ("0.png", 20, 1)
        report.progress.cancel()
        with pytest.raises(Cancelled):
            next(samples)


def test_a_damaged_image_is_an_error_and_the_rest_goes_on(tmp_path):
    found = read(folder(tmp_path, {"a.png": b"", "b.png": picture(), "c.heic": b""}))
    assert list(found.samples) == ["b.png"]
    assert found.errors == ["a.png: This is not an image that Truthmark can read."]
    assert "c.heic: Not read" in found.said


def test_an_empty_annotation_file_beside_bare_images_is_an_error(tmp_path):
    assert read(folder(tmp_path, {"a.png": picture(), "a.json": ""})).errors == ["a.json: The file is empty."]


def test_two_formats_side_by_side_need_a_choice(tmp_path):
    folder(tmp_path, {"a.png": picture(), "a.xml": voc_file(voc_object()), "a.txt": "0 .5 .5 .1 .1"})
    with pytest.raises(AmbiguousFormat, match="voc, yolo") as refusal:
        read(tmp_path)
    assert refusal.value.candidates == ["voc", "yolo"]
    assert read(tmp_path, "voc").boxes == DOOR
    assert "a.txt: Not read" in read(tmp_path, "voc").said
    assert (read(tmp_path, "images").only.document, read(tmp_path, "images").said) == (None, "")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("annotations.xml", "<dataset><image name='a.png'/></dataset>"),
        ("a.xml", "<layout xmlns='urn:other'/>"),
        ("boxes_a.txt", "1,1,9,1,9,9,1,9,word"),
        ("a.txt", '0 0 20 10 "word"'),
    ],
)
def test_annotations_in_an_unknown_format_are_reported(name, text, tmp_path):
    found = read(folder(tmp_path, {"a.png": picture(), name: text}))
    assert (found.key, found.errors) == ("images", [])
    assert found.said.startswith(f"{name}: Not read")


@pytest.mark.parametrize(
    ("path", "key", "message"),
    [
        ("absent", None, "no such file"),
        ("empty", None, "Found no images"),
        ("cut.zip", None, "damaged or incomplete"),
        ("cut.json", None, r"cut\.json:2: This is not valid JSON"),
        ("images", "coco", "no COCO files"),
        ("images", "cvs", "Choose from: xml, voc"),
    ],
)
def test_what_cannot_be_read_at_all_is_refused_with_the_cause(path, key, message, tmp_path):
    folder(
        tmp_path, {"cut.zip": b"PK\3\4...", "cut.json": '{\n"a', "images/a.png": picture(), "empty/.keep": ""}
    )
    with pytest.raises(InputError, match=message):
        read(tmp_path / path, key)


def test_a_renamed_pair_of_files_stays_a_pair(tmp_path):
    files = {"1.png": picture(), "2.png": picture(), "1.xml": voc_file(voc_object(), image="2.png")}
    found = read(folder(tmp_path, files))
    assert [bool(one.document) for one in found.samples.values()] == [True, False]
    assert "names another image" in found.said


@pytest.mark.parametrize("other", ["val/a.png", "b/a.png"])
def test_a_missing_image_is_not_replaced_by_a_namesake(other, tmp_path):
    files = {"train/a.xml": voc_file(voc_object()), other: picture(), "b/a.xml": voc_file()}
    assert read(folder(tmp_path, files)).samples["train/a.png"].source is None


def test_an_image_found_by_its_name_alone_is_reported(tmp_path):
    found = read(folder(tmp_path, {"xmls/a.xml": voc_file(voc_object()), "photos/a.png": picture()}))
    assert (found.only.name, found.boxes) == ("photos/a.png", DOOR)
    assert "not where it was expected" in found.said


@pytest.mark.parametrize("orientation", range(2, 9))
def test_boxes_drawn_on_the_stored_pixels_can_be_turned(orientation, tmp_path):
    upright = making.patched()
    lying = making.stored(upright, orientation)
    x0, y0, x1, y1 = making.patch_in(lying)
    shape = {"points": [[x0, y0], [x1, y1]]}
    files = {
        "a.jpg": making.tagged(upright, orientation),
        "a.json": making.labelme_file(shape, size=lying.size),
    }
    plain = read(folder(tmp_path, files))
    assert plain.boxes == [("door", (x0, y0, x1, y1))]
    assert ("--turn-sideways" in plain.said) == (orientation >= 5)
    assert read(tmp_path, turn_sideways=True).boxes == [("door", making.patch_in(upright))]


def test_boxes_stated_for_the_upright_size_are_never_turned(tmp_path):
    files = {"a.jpg": making.tagged(making.patched(), 6), "a.json": making.labelme_file({}, size=(96, 64))}
    assert read(folder(tmp_path, files), turn_sideways=True).boxes == DOOR


def test_checks_are_findings_but_no_failure_to_read(tmp_path):
    report = Report()
    folder(tmp_path, {"a.png": picture(), "a.xml": voc_file(voc_object(edges=(301, 1, 310, 9)))})
    (finding,) = inspect(ReadRequest(tmp_path), report).findings
    assert (finding.severity, finding.code, report.failed) == ("error", "outside", False)
    assert "a.xml" in finding.where


def test_a_partly_read_file_is_marked_and_never_says_nothing_here(tmp_path):
    bad = voc_object(edges=("x", 1, 2, 3))
    files = {"a.xml": voc_file(voc_object(), bad), "b.xml": voc_file(bad, image="b.png"), "c.xml": ""}
    found = read(
        folder(tmp_path / "in", {**files, "a.png": picture(), "b.png": picture(), "c.png": picture()})
    )
    first, second, third = found.samples.values()
    assert (len(first.document.elements), first.partial, second.document, third.document) == (
        1,
        True,
        None,
        None,
    )
    assert sorted(error.split(": ")[0] for error in found.errors) == ["a.xml:4", "b.xml:3", "c.xml"]
    convert(ReadRequest(tmp_path / "in"), tmp_path / "out", "coco", WriteOptions(), Report())
    assert making.report_in(tmp_path / "out")["incomplete"] == ["a.png", "b.png"]


@pytest.mark.parametrize("stated", ["../outside.png", "..\\outside.png", "{absolute}"])
def test_a_stated_path_cannot_lead_out_of_the_folder(stated, tmp_path):
    folder(tmp_path, {"outside.png": picture()})
    stated = stated.format(absolute=tmp_path / "outside.png")
    folder(tmp_path / "labelme", {"a.json": making.labelme_file({}, image=stated)})
    folder(tmp_path / "coco", {"a.json": making.coco_file({}, image=stated)})
    for path in ("labelme", "labelme/a.json", "coco", "coco/a.json"):
        found = read(tmp_path / path).only
        assert (found.name, found.source) == ("outside.png", None)


def test_links_are_followed_only_within_the_folder(tmp_path):
    folder(tmp_path, {"outside/secret.png": picture(), "set/real/a.png": picture()})
    inside = tmp_path / "set"
    (inside / "b.png").symlink_to(inside / "real/a.png")
    (inside / "c.png").symlink_to(tmp_path / "outside/secret.png")
    (inside / "elsewhere").symlink_to(tmp_path / "outside")
    (inside / "real/loop").symlink_to(inside)
    os.mkfifo(inside / "pipe.png")
    found = read(inside)
    assert list(found.samples) == ["b.png", "real/a.png"]
    assert [error.split(":")[0] for error in found.errors] == ["c.png", "elsewhere"]


def test_zip_entries_that_lead_outside_are_refused(tmp_path):
    link = zipfile.ZipInfo("link.png")
    link.external_attr = 0o120777 << 16
    files = {"a.png": picture(), "../b.png": picture(), "/c.png": picture(), link: "a.png"}
    found = read(zipped(tmp_path / "set.zip", files))
    assert (list(found.samples), len(found.errors)) == (["a.png"], 3)


@pytest.mark.parametrize(
    "doctype", ['[<!ENTITY e "door">]', '[<!ENTITY e SYSTEM "own.txt">]', 'SYSTEM "own.dtd"']
)
def test_xml_entities_are_refused(doctype, tmp_path):
    text = f"<!DOCTYPE annotation {doctype}>\n" + voc_file(voc_object("&e;"))
    found = read(folder(tmp_path, {"a.xml": text, "a.png": picture(), "own.dtd": '<!ENTITY e "door">'}))
    assert found.only.document is None
    assert "entities" in found.errors[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.xml", f"<annotation>{'<a>' * 70}{'</a>' * 70}</annotation>"),
        ("a.json", '{"shapes":' + "[" * 100_000),
    ],
    ids=["xml", "json"],
)
def test_deep_nesting_is_refused(name, text, tmp_path):
    assert "nested more than 64" in read(folder(tmp_path, {name: text})).errors[0]


def test_limits_name_themselves(tmp_path, monkeypatch):
    files = {"a.png": picture(), "a.xml": voc_file(*[voc_object()] * 30)}
    path = zipped(tmp_path / "set.zip", files)
    monkeypatch.setattr(gathering, "MAX_ELEMENTS", 29)
    assert "at most 29 elements" in read(path).errors[0]
    monkeypatch.setattr(contents, "MAX_FILE_BYTES", 1000)
    assert "the limit is 1,000" in read(path, "voc").errors[0]
    monkeypatch.setattr(listing, "MAX_FILES", 1)
    with pytest.raises(InputError, match="more than 1 files"):
        read(path)
    monkeypatch.setattr(listing, "MAX_ARCHIVE_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than 1,000"):
        read(path)


@pytest.mark.parametrize("images", [{}, {"a.png": picture()}])
@pytest.mark.parametrize(
    ("files", "what", "domain", "protocol"),
    [
        ({"a.lg": "O, s, x, 1.0, 0\n"}, "which are for ink", "boxes", "coco"),
        ({"a.xml": voc_file(voc_object())}, "VOC files, which are for boxes", "flowchart", "clef-ip"),
        ({"a.xml": voc_file(voc_object())}, "VOC files, which are for boxes", "ink", "crohme"),
        ({"a.graphml": "<graphml><graph/></graphml>"}, "which are for flowchart", "symmetry", "reflection"),
    ],
)
def test_files_of_another_domain_are_named_as_such(files, what, domain, protocol, images, tmp_path):
    path, report, said = (
        folder(tmp_path, files | images),
        Report(),
        f"{what}, but expected files for {domain} (xml, ",
    )
    scoring = protocol_named(protocol)
    with pytest.raises(InputError, match=re.escape(said)):
        sides.from_files("result", path, scoring, parameters_of(scoring.metric, {}), Report())
    try:
        with reading(ReadRequest(path, None, domain), report) as (key, _):
            assert (key, bool(images)) == ("images", True)
    except InputError as error:
        assert not images or domain == "ink"
        report.error(error.where, error.message)
    assert [said in finding.message for finding in report.findings] == [True]
