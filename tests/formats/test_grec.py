"""GREC's test descriptions, truth and results, and the models that become labels."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

import truthmark
from annotators.core.errors import InputError
from annotators.core.label_models import picture_of
from annotators.core.labels import Label, LabelSet, Tag
from annotators.core.report import Report
from annotators.domains.boxes.shapes import Box, RotatedBox, WholeImage
from review.datasets.label_files import read_models
from tests.formats.making import box, contents, encoded, folder, patched, picture, read, sample, write

VEC = "%VEC-1.0 40 20\nL C 2 2 38 2 1\nA C 20 10 8 0 180 1\n"
TRUTH = """<test format="bitmap" segmented="true" applicationdomain="electronic">
<testname>set</testname><modelspath>models</modelspath><imagespath>shots</imagespath><noise/>
<model id="a" name="coil.vec"/><model id="b" name="diode.vec"/>
<testimage name="1.png"><refmodel ref="b"><orientation>30</orientation></refmodel></testimage>
<testimage name="2.vec"><refmodel ref="a"><location x1="30" y1="18" x2="4" y2="2"/>
<scalefactor>1.5</scalefactor></refmodel></testimage>
</test>"""
DESCRIPTION = """[testname]\nset\n[modelspath]\nmodels\n[imagepath]\nshots\n
[models]\ncoil.vec\ndiode.vec\n[images]\n1.png\n2.vec\n"""
RESULT = """<testresult><testname>set</testname><participant>p</participant>
<imageresult><imagename>1.png</imagename><symbol><symbolname>coil.vec</symbolname><time>2.5</time>
<confidencerate>0.75</confidencerate><secondcandidate>diode.vec</secondcandidate>
<thirdcandidate>fuse.vec</thirdcandidate></symbol></imageresult></testresult>"""
SOURCES = {
    "shots/1.png": picture(),
    "shots/2.vec": VEC,
    "models/coil.vec": VEC,
    "models/coil.png": encoded(patched()),
    "models/diode.png": encoded(patched()),
}


@pytest.fixture
def whole(tmp_path):
    return folder(tmp_path / "set", {"set.gt.xml": TRUTH, "set.test": DESCRIPTION, **SOURCES})


@pytest.mark.parametrize("part", ["", "set.gt.xml"])
def test_truth_gives_symbols_and_the_models_give_labels(whole, part):
    found = read(whole / part)
    assert found.key == "grec"
    assert {name: one.document.elements for name, one in found.samples.items()} == {
        "shots/1.png": (WholeImage(id="e1", label="diode", orientation_degrees=30),),
        "shots/2.vec": (Box(4, 2, 30, 18, id="e1", label="coil", scale=1.5),),
    }
    assert list(found.images) == list(found.samples)
    coil = found.collection.labels.get("coil")
    assert coil.tags == (Tag("domain", "electronic"), Tag("primitives", "lines, arcs"))
    assert Image.open(io.BytesIO(coil.picture)).width == 128
    assert part or (found.said, bool(found.collection.labels.get("diode").picture)) == ("", True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_description_alone_gives_bare_images(tmp_path, encoding):
    found = read(
        folder(tmp_path, {"set.test": DESCRIPTION.replace("\n", "\r\n").encode(encoding), **SOURCES})
    )
    assert {name: one.document for name, one in found.samples.items()} == dict.fromkeys(list(SOURCES)[:2])
    assert list(found.collection.labels.numbers) == ["coil", "diode"]


def test_a_result_keeps_its_candidates_also_through_a_result_file(tmp_path):
    found = read(folder(tmp_path / "in", {"p-set.xml": RESULT}))
    extras = {"second_candidate": "diode", "third_candidate": "fuse", "time": 2.5}
    assert found.elements == (WholeImage(id="e1", label="coil", confidence=0.75, attributes=extras),)
    assert "Not written" not in write(tmp_path / "out", "grec", found.only, result_file=True)
    assert read(tmp_path / "out").elements == found.elements
    symbol = etree.fromstring(contents(tmp_path / "out")["truthmark-plans.xml"]).find("*/symbol")
    assert [node.tag for node in symbol] == [node.tag for node in etree.fromstring(RESULT).find("*/symbol")]


def test_results_beside_the_truth_are_never_taken_for_it(whole):
    found = read(folder(whole, {"p-set.xml": RESULT}))
    assert found.samples["shots/1.png"].document.elements[0].label == "diode"
    assert "p-set.xml: Not read" in found.said


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ('ref="b"', 'ref="z"', "set.gt.xml:4: No <model> has the id “z”."),
        (">30<", ">north<", "set.gt.xml:4: <orientation> is “north”, which is not a number."),
        ('x2="4" ', "", "set.gt.xml:5: x2 of <location> is missing."),
        (' name="1.png"', "", "set.gt.xml:4: The <testimage> names no image."),
    ],
)
def test_a_bad_symbol_is_named_and_the_rest_is_read(whole, old, new, error):
    found = read(folder(whole, {"set.gt.xml": TRUTH.replace(old, new)}))
    assert found.errors == [error]
    assert sum(one.document is not None for one in found.samples.values()) == 1


def test_an_export_reads_back_with_its_models_and_drawings(whole, tmp_path):
    dataset = truthmark.read(whole)
    with pytest.warns(truthmark.FindingWarning, match="small picture|label's tags"):
        truthmark.write(dataset, tmp_path / "out.zip", "grec")
    before, after = read(whole), read(tmp_path / "out.zip")
    assert (after.key, after.said, after.images) == ("grec", "", before.images)
    assert [s.document for s in after.samples.values()] == [s.document for s in before.samples.values()]
    assert all(one.picture and Tag("domain", "electronic") in one.tags for one in after.collection.labels)


def test_an_export_says_what_it_cannot_carry(tmp_path):
    turned = RotatedBox(50, 50, 20, 10, 90, id="e2", label="a/b", text="x", parent="e1", confidence=0.5)
    said = write(tmp_path / "out", "grec", sample("a.png", box(), turned, box(id="e3", dont_care=True)))
    for lost in ("text", "nesting", "confidences", "don't care", "enclosing box", "model whose file"):
        assert lost in said
    assert read(tmp_path / "out").boxes == [
        ("door", (20, 30, 80, 70)),
        ("a/b", pytest.approx((45, 40, 55, 60))),
    ]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    st.text('ab<&"[]/. खि', min_size=1, max_size=8).map(str.strip).filter(bool),
    st.none() | st.floats(-720, 720),
    st.none() | st.floats(1e-3, 1e3),
)
def test_any_symbol_comes_back(tmp_path_factory, label, turn, scale):
    out, symbol = tmp_path_factory.mktemp("grec"), box(label=label, orientation_degrees=turn, scale=scale)
    write(out, "grec", sample("a.png", symbol))
    assert read(out).elements == (symbol,)


def test_pictures_and_tags_travel_in_xml_and_reach_python(whole, tmp_path):
    truthmark.write(truthmark.read(whole), tmp_path / "out", "xml")
    assert read(tmp_path / "out").collection.labels == read(whole).collection.labels
    coil = truthmark.read(tmp_path / "out").labels[0]
    assert (dict(coil.tags)["primitives"], coil.picture[:4]) == ("lines, arcs", b"\x89PNG")


@pytest.mark.parametrize(
    "data", [picture(257, 1), picture(8, 8, "JPEG"), picture(8, 8) + bytes(100_000), b"x"]
)
def test_only_a_small_png_is_a_picture(data):
    with pytest.raises(InputError, match="“door” must be a PNG of at most 256"):
        LabelSet((Label("door", "#000000", picture=data),)).validate()


def test_a_folder_of_models_falls_back_on_the_next_best_file(tmp_path):
    files = {
        "a.vec": "nonsense",
        "a.png": encoded(patched()),
        "blank.png": picture(shade=255),
        "notes.txt": "",
    }
    report = Report()
    (label,) = read_models(folder(tmp_path, files), report)
    assert (label.name, label.picture) == ("a", picture_of(files["a.png"]))
    assert Image.open(io.BytesIO(label.picture)).size == (32, 16)
    assert [finding.where for finding in report.findings] == ["a.vec", "blank.png"]


@pytest.mark.corpus
def test_the_contest_files_and_models_of_the_corpus(corpus):
    root = corpus / "symbols/corpus"
    expected = json.loads((root / "expected.json").read_text())
    stated = expected["constructed"]["team-demo.xml against demo.gt.xml"]
    scores = truthmark.score(root / "constructed/demo.gt.xml", root / "constructed/team-demo.xml", "grec")
    assert {key: scores.summary[key] for key in stated} == stated
    assert len(read(root / "constructed/demo.test").samples) == stated["images"]
    images = {name: one for name, one in expected["grec11"].items() if name != "note"}
    sizes = {name: [one.width, one.height] for name, one in read(root / "grec11").samples.items()}
    for name, one in images.items():
        assert (sizes[name], sizes[one["model"]]) == (one["size"], one["model_size"])
    assert len(read_models(root / "grec11", Report())) == 6
