import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from lxml import etree

import truthmark
from annotators.core.errors import InputError
from annotators.core.formats import WriteOptions
from annotators.core.inkml import read_ink
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from review.datasets.files import ReadRequest, inspect, reading, write_collection
from tests.formats.making import contents, folder, one_box_set, picture
from tests.ink.ink_files import bare, converted, group, inkml, load, said

ROOT = Path(__file__).parents[2]
READABLE = ("xml", "inkml", "lg", "lg-primitive")
PERSONAL = "".join(
    f'<annotation type="{kind}">{text}</annotation>'
    for kind, text in {"writer": "Secret", "UI": "1_secret", "shoe": "secret", "copyright": "A lab"}.items()
)
GRAMMAR = '<grammar><rule category="S"><category name="x" terminal="true"/></rule></grammar>'


@pytest.fixture
def source(tmp_path):
    return folder(tmp_path / "in", {"a/b.inkml": inkml(), "bare.InkML": bare()})


@pytest.mark.parametrize("out", ["out", "out.zip"])
@pytest.mark.parametrize("key", READABLE)
def test_every_export_is_detected_and_comes_back(tmp_path, source, key, out):
    assert not said(converted(source, tmp_path / out, key))
    found, back, report = load(tmp_path / out)
    assert (found, said(report)) == (key, "")
    assert {name: (s.width, s.height, s.document) for name, s in back.items()} == {
        name: (28, 20, s.document) for name, s in load(source)[1].items()
    }
    assert back["bare.InkML"].document is None


def test_xml_holds_the_source_and_fits_the_schema(tmp_path, source):
    converted(source, tmp_path / "out", "xml")
    files = contents(tmp_path / "out")
    assert files["a/b.inkml"] == inkml().encode()
    schema = etree.XMLSchema(file=str(ROOT / "resources/schemas/truthmark-1.xsd"))
    for name in ("a/b.xml", "truthmark-dataset.xml"):
        schema.assertValid(etree.fromstring(files[name]))
    assert b'"Sup"' not in files["truthmark-dataset.xml"]
    (tmp_path / "out/a/b.inkml").write_text(bare())
    assert "has changed since" in said(load(tmp_path / "out")[2])


def test_xml_without_sources_keeps_the_documents(tmp_path, source):
    converted(source, tmp_path / "out", "xml", images=False)
    back = load(tmp_path / "out")[1]["a/b.inkml"]
    assert (back.source, back.width, back.document) == (None, 28, load(source)[1]["a/b.inkml"].document)
    with pytest.raises(InputError, match="holds the strokes, is missing"):
        converted(tmp_path / "out", tmp_path / "again", "inkml")


def test_the_grammar_travels_in_xml(tmp_path):
    collection = Collection("ink", [Sample("a.inkml", 1, 1, None, None)], LabelSet((), GRAMMAR))
    write_collection(collection, tmp_path, "xml", WriteOptions(), Report())
    with reading(ReadRequest(tmp_path), Report()) as (_, back):
        assert back.labels.grammar == GRAMMAR


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('end="s2"', 'end="s9"', "links “s9”, which is not in the file"),
        ('end="s2"', 'end="r1"', "a link itself"),
        ('label="Sup"', 'label="Over"', "“Over”, not one of Right"),
    ],
)
def test_xml_with_a_bad_relation_is_an_error(tmp_path, source, old, new, cause):
    converted(source, tmp_path / "out", "xml")
    file = tmp_path / "out/a/b.xml"
    file.write_text(file.read_text().replace(old, new))
    _, samples, report = load(tmp_path / "out")
    assert (report.failed, samples["a/b.inkml"].partial) == (True, True)
    assert [element.kind for element in samples["a/b.inkml"].document.elements] == ["symbol"] * 2
    assert cause in said(report)


def test_latex_is_written_but_not_read(tmp_path, source):
    folder(source, {"told.inkml": bare(latex="$y$")})
    report = converted(source, tmp_path / "out", "latex", images=False)
    files = contents(tmp_path / "out")
    assert (files["a/b.tex"], files["told.tex"]) == (b"$x^{2}$\n", b"$y$\n")
    assert "bare.InkML: Left out" in said(report)
    with pytest.raises(InputError, match="written, but not read"):
        load(tmp_path / "out", "latex")


def test_a_bad_file_does_not_stop_the_batch(source):
    folder(source, {"empty.inkml": "", "none.inkml": bare(0), "other.inkml": "<html/>"})
    _, samples, report = load(source)
    assert set(samples) == {"a/b.inkml", "bare.InkML"}
    assert [finding.severity for finding in report.findings] == ["error"] * 3


def test_inspect_checks_against_the_ink(tmp_path):
    folder(tmp_path, {"a.inkml": inkml(groups=[group("x", 0), group("2", 2)])})
    assert any(finding.code and "stroke" in finding.message for finding in checked(tmp_path))
    assert not checked(folder(tmp_path, {"a.inkml": inkml()}))


def checked(path):
    return inspect(ReadRequest(path), Report()).findings


@pytest.mark.parametrize(("key", "files"), [("voc", one_box_set("voc")), ("images", {"a.png": picture()})])
def test_stray_ink_does_not_change_how_images_are_read(tmp_path, key, files):
    found, samples, report = load(folder(tmp_path, {**files, "stray.inkml": inkml()}))
    assert (found, [name[-5:] for name in samples]) == (key, ["a.png"])
    assert "also holds inkml" in said(report)
    found, samples, report = load(tmp_path, domain="ink")
    assert (found, list(samples)) == ("inkml", ["stray.inkml"])
    assert "a.png: Not read" in said(report)


def test_pictures_of_ink_are_reported_and_not_read(tmp_path):
    found, _, report = load(folder(tmp_path, {"a.inkml": inkml(), "png/a.png": picture()}))
    assert found == "inkml"
    assert "png/a.png: Not read" in said(report)


@pytest.mark.parametrize("key", [None, "images"])
def test_images_cannot_be_ink(tmp_path, key):
    with pytest.raises(InputError, match="Images cannot be annotated as ink"):
        load(folder(tmp_path, {"a.png": picture()}), key, "ink")


@pytest.mark.parametrize("key", [*READABLE, "latex"])
def test_an_anonymous_export_holds_no_personal_details(tmp_path, key):
    hidden = '<!-- secret --><annotationXML><who>secret</who></annotationXML><inkSource serialNo="secret"/>'
    groups = [group("x", 0, 1, more='<annotation type="by">secret</annotation>'), group("2", 2)]
    source = folder(tmp_path / "in", {"a.inkml": inkml(groups=groups, notes=PERSONAL + hidden)})
    converted(source, tmp_path / "out", key, anonymous=True)
    files = contents(tmp_path / "out")
    assert not [name for name, data in files.items() if b"secret" in data.lower()]
    kept = read_ink(files["a.inkml"])
    assert (kept.notes, kept.latex) == ({"copyright": "A lab"}, "x^2")
    assert b"0.50 0 7, 8 20 09" in files["a.inkml"]
    _, back, report = load(tmp_path / "out")
    assert (back["a.inkml"].document, said(report)) == (load(source)[1]["a.inkml"].document, "")


@pytest.mark.parametrize("key", ["xml", "lg"])
def test_an_anonymous_export_leaves_tags_out(tmp_path, key):
    sample = load(folder(tmp_path / "in", {"a.inkml": inkml(groups=[group("x", 0, 1, 2)])}))[1]["a.inkml"]
    tagged, report = Collection("ink", [replace(sample, tags=(("writer", "Secret"),))]), Report()
    for anonymous in (False, True):
        out = tmp_path / str(anonymous)
        write_collection(tagged, out, key, WriteOptions(anonymous=anonymous), report)
        assert any(b"Secret" in data for data in contents(out).values()) is not anonymous
    assert "Its tags were left out" in said(report)


def test_a_writer_s_name_in_a_file_name_is_reported(tmp_path):
    source = folder(tmp_path / "in", {"1_secret.inkml": inkml(notes=PERSONAL)})
    assert "1_secret.inkml: The file's name still" in said(
        converted(source, tmp_path / "out", "lg", anonymous=True)
    )


def test_the_package_shows_strokes_and_relations(tmp_path, source):
    item = truthmark.read(source).items[0]
    assert item.strokes["2"] == ((20.5, 0), (28, 20))
    assert [(e.strokes, e.ends) for e in item.elements] == [
        (("0", "1"), ()),
        (("2",), ()),
        ((), ("s1", "s2")),
    ]
    assert (item.image().width, item.image().getextrema()) == (1024, (0, 255))
    truthmark.write([item], tmp_path / "out", "lg")
    assert truthmark.read(tmp_path / "out").items[0].elements == item.elements


def test_the_command_line_has_the_options(tmp_path, source):
    def run(*words):
        command = [sys.executable, ROOT / "main.py", *words, "--json"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    listed = {one["key"]: (one["read"], one["write"]) for one in run("formats")["formats"]}
    assert (listed["latex"], listed["lg"]) == ((False, True), (True, True))
    assert (
        run("convert", source, tmp_path / "out", "--to", "lg", "--strict-tree", "--anonymous")["items"] == 2
    )
