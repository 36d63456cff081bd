import json

import pytest
from hypothesis import given, settings
from lxml import etree

from annotators.core.document import Document
from annotators.core.samples import Provenance, VerdictNote
from annotators.domains.boxes.shapes import Box, Polygon, WholeImage
from annotators.domains.boxes.structure import children_of, text_of
from review.datasets.files import AmbiguousFormat
from tests.formats.layouts import outline, pages, part, through
from tests.formats.making import contents, every_shape, folder, picture, read, sample, write

COORDS = '<Coords points="20,30 80,30 80,70 20,70"/>'
both = pytest.mark.parametrize("key", ["page", "alto"])


def page_file(*lines, more=""):
    """The first of the lines is line 2."""
    head = '<PcGts xmlns="https://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15">'
    page = f'<Page imageFilename="a.png" imageWidth="200" imageHeight="100" {more}>'
    return "\n".join([head + page, *lines, "</Page></PcGts>"])


def node(tag, name, inner="", more="", coords=COORDS):
    return f'<{tag} id="{name}" {more}>{coords}{inner}</{tag}>'


def text(value, more=""):
    return f"<TextEquiv {more}><Unicode>{value}</Unicode></TextEquiv>"


def read_page(tmp_path, *lines, more=""):
    return read(folder(tmp_path, {"a.xml": page_file(*lines, more=more), "a.png": picture()}))


def test_levels_that_disagree_are_kept_and_the_lowest_index_wins(tmp_path):
    word = node("Word", "w", node("Glyph", "g", text("x")) + text("ab"))
    line = node(
        "TextLine", "l", word + text("machine", 'index="10"') + text(" truth", 'index="2" conf="0.5"')
    )
    found = read_page(tmp_path, node("TextRegion", "r", line + text("other")))
    assert outline(found) == [
        ("r", "block", None, "other"),
        ("l", "line", "r", " truth"),
        ("w", "word", "l", "ab"),
        ("g", "glyph", "w", "x"),
    ]
    assert found.elements[1].confidence == 0.5
    assert "further readings" in found.said


def test_the_reading_order_outranks_the_files(tmp_path):
    order = (
        '<ReadingOrder><OrderedGroup id="o"><RegionRefIndexed index="10" regionRef="a"/>'
        '<UnorderedGroupIndexed index="2" id="u"><RegionRef regionRef="d"/><RegionRef regionRef="c"/>'
        '</UnorderedGroupIndexed><RegionRefIndexed index="3" regionRef="gone"/></OrderedGroup></ReadingOrder>'
    )
    table = node("TableRegion", "t", node("TextRegion", "c") + node("TextRegion", "d"))
    found = read_page(tmp_path, order, node("ImageRegion", "i"), node("TextRegion", "a"), table)
    assert [(e.id, e.label) for e in found.elements] == [
        ("t", "table"),
        ("d", "block"),
        ("c", "block"),
        ("a", "block"),
        ("i", "image"),
    ]


def test_classes_languages_scripts_and_directions(tmp_path):
    line = node("TextLine", "l", '<Baseline points="20,60 80,62"/>', r'custom="structure {type:a\u0020b;}"')
    region = node("TextRegion", "r", line, 'type="heading" primaryLanguage="Hindi" primaryScript="Devangari"')
    logo = node("GraphicRegion", "g", more='type="logo"')
    region, line, logo = read_page(tmp_path, region, logo, more='readingDirection="right-to-left"').elements
    assert (region.label, region.level, region.language, region.direction) == (
        "heading",
        "block",
        "hi",
        "rtl",
    )
    assert region.attributes == {"script": "Deva"}
    assert (line.label, line.level, line.baseline) == ("a b", "line", ((20, 60), (80, 62)))
    assert (logo.label, logo.tier, logo.attributes) == ("logo", "", {"region": "graphic"})


@pytest.mark.parametrize(
    ("coords", "kind"),
    [
        ('<Coords points="20,70 20,30 80,30 80,70 20,70"/>', Box),
        ('<Coords points="20,30 80,70 80,30 20,70"/>', Polygon),
        ('<Coords><Point x="20" y="30"/><Point x="80" y="30"/><Point x="50" y="70"/></Coords>', Polygon),
    ],
)
def test_only_an_upright_rectangle_is_a_box(tmp_path, coords, kind):
    (shape,) = read_page(tmp_path, node("TextRegion", "r", coords=coords)).elements
    assert (type(shape), shape.bounds) == (kind, (20, 30, 80, 70))


def test_a_bad_outline_costs_only_its_element(tmp_path):
    bad = node("TextRegion", "r", node("TextLine", "l"), coords='<Coords points="1,2 x,4"/>')
    found = read_page(tmp_path, bad, node("TextRegion", "l"))
    assert found.errors == ["a.xml:2: A number of <Coords> is “x”, which is not a number."]
    assert outline(found) == [("l", "line", None, ""), ("e1", "block", None, "")]
    assert found.only.partial


def test_files_in_a_folder_below_their_images(tmp_path):
    found = read(folder(tmp_path, {"page/a.xml": page_file(node("TextRegion", "r")), "a.png": picture()}))
    assert (found.only.name, found.said) == ("a.png", "")
    alone = read(folder(tmp_path, {"b.png": picture()}) / "page/a.xml")
    assert (list(alone.images), alone.only.name, alone.said) == (["a.png"], "a.png", "")


def test_three_formats_of_one_image_are_listed(tmp_path):
    files = {"a.xml": page_file(), "a.alto.xml": "<alto/>", "a.hocr": "", "a.png": picture()}
    with pytest.raises(AmbiguousFormat) as caught:
        read(folder(tmp_path, files))
    assert caught.value.candidates == ["page", "alto", "hocr"]
    assert read(tmp_path, "page").only.document.answer == "nothing"


@settings(max_examples=40, derandomize=True, deadline=None)
@given(pages(any_text=True))
def test_any_page_comes_back_as_it_was(things):
    assert through("page", things)[0] == things


def test_parents_get_the_text_of_their_parts_and_loose_words_a_line_each():
    things = (
        part("b", "block"),
        part("l", "line", "b"),
        part("v", "word", "l", "a"),
        part("w", "word", "l", "b"),
    )
    things += (part("x", "word", text="c"), part("y", "word", text="d"))
    back, said, data = through("page", things)
    root = etree.fromstring(data)
    assert [line.findtext("{*}TextEquiv/{*}Unicode") for line in root.iter("{*}TextLine")] == [
        "a b",
        "c",
        "d",
    ]
    assert root.findtext(".//{*}TextRegion/{*}TextEquiv/*") == text_of(
        things[0], children_of(Document(things))
    )
    assert (back, said) == (things, "")


def test_what_another_program_typed_into_a_filled_in_parent_is_kept(tmp_path):
    data = through("page", (part("l", "line"), part("w", "word", "l", "a")))[2]
    root = etree.fromstring(data)
    for unicode in root.findall(".//{*}TextLine/{*}TextEquiv/*") + root.findall(
        ".//{*}TextRegion/{*}TextEquiv/*"
    ):
        unicode.text = etree.QName(unicode.getparent().getparent()).localname
    found = read(folder(tmp_path, {"a.xml": etree.tostring(root)}))
    assert [element.text for element in found.elements] == ["TextRegion", "TextLine", "a"]


def test_numbers_are_whole_and_within_the_image():
    shapes = (
        part("a", "word", bounds=(-5.0, 10.4, 30.5, 10.45)),
        part("b", "word", bounds=(300.0, 0.0, 310.0, 9.0)),
    )
    back, said, _ = through("page", shapes)
    assert [shape.bounds for shape in back] == [(0, 10, 31, 11)]
    assert all(words in said for words in ("clipped", "rounded", "outside the image"))


def test_the_time_is_that_of_the_last_verdict(tmp_path):
    verdicts = tuple(VerdictNote("checker", "approve", 1, f"2024-03-0{day}T10:00:00Z") for day in (2, 1))
    write(tmp_path, "page", sample("a.png", provenance=Provenance("validated", verdicts=verdicts)))
    assert b"<LastChange>2024-03-02T10:00:00+00:00<" in contents(tmp_path)["a.xml"]


@both
def test_a_whole_image_becomes_one_line(key):
    (line,), said, data = through(key, (WholeImage(id="e1", label="word", text="नीला"),))
    assert (line.bounds, line.text, data.count(b"<TextLine")) == ((0, 0, 200, 100), "नीला", 1)
    assert "one line over the image" in said


@both
def test_a_pending_suggestion_does_not_pass_for_truth(key):
    (word,), said, data = through(key, (part("w", "word", text="a", pending=True),))
    assert word.pending
    assert b"pending:true" in data
    assert "nobody has accepted" in said


@both
def test_what_cannot_be_carried_is_listed(key):
    things = (part("w", "word", text="a\x01", baseline=((1.0, 1.0), (9.0, 1.0))), part("l", "line", "w"))
    back, said, _ = through(key, things)
    assert [(one.id, one.parent, one.text) for one in back] == [("w", None, "a\ufffd"), ("l", None, "")]
    assert all(words in said for words in ("control character", "a baseline", "beside its parent"))


@pytest.mark.corpus
@pytest.mark.parametrize(
    ("key", "schema"), [("page", "pagecontent-2019-07-15.xsd"), ("alto", "alto-4-3.xsd")]
)
def test_exports_are_valid_against_the_real_schemas(corpus, key, schema):
    valid = etree.XMLSchema(etree.parse(corpus / "boxes/corpus" / key / "xsd" / schema)).assertValid

    @settings(max_examples=40, derandomize=True, deadline=None)
    @given(pages(any_text=True))
    def generated(things):
        valid(etree.fromstring(through(key, things)[2]))

    generated()
    valid(etree.fromstring(through(key, every_shape())[2]))


@pytest.mark.corpus
@pytest.mark.parametrize("key", ["page", "alto", "hocr"])
def test_real_files_hold_what_is_expected_and_survive_page(corpus, key, tmp_path):
    files = json.loads((corpus / "boxes/corpus/expected.json").read_text(encoding="utf-8"))["files"]
    expected = {name: facts for name, facts in files.items() if name.startswith(f"{key}/")}
    assert len(expected) >= 3
    for at, (name, facts) in enumerate(expected.items()):
        found = read(corpus.joinpath("boxes/corpus", *name.split("/")[:2]))
        assert (found.key, found.errors) == (key, [])
        assert [found.only.width, found.only.height] == (facts.get("size") or facts["page_xyxy"][2:])
        counts, tiers = facts["elements"], [element.tier for element in found.elements]
        # In these two each String is a whole line.
        words = 0 if "alto/v4" in name else sum(counts.get(tag, 0) for tag in ("Word", "String", "ocrx_word"))
        assert (tiers.count("line"), tiers.count("word")) == (
            counts.get("TextLine") or counts["ocr_line"],
            words,
        )
        placed = [(element.bounds, element.text) for element in found.elements]
        for one in facts["samples"]:
            bounds = tuple(one.get("xyxy") or one["xyxy_in_file_units"])
            texts = [text for place, text in placed if place == bounds]
            assert one["text"] in texts if one.get("text") else texts, (name, one)
        write(tmp_path / str(at), "page", found.only, images=False)
        back = read(tmp_path / str(at))
        assert outline(back) == outline(found)
        assert key != "page" or back.elements == found.elements


@pytest.mark.corpus
def test_the_case_of_several_readings(corpus):
    case = corpus / "boxes/cases/page-text-index"
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))["items"]["leaf.png"]["boxes"]
    elements = read(case / "input").elements
    assert [(list(e.bounds), e.text) for e in elements] == [(one["xyxy"], one["text"]) for one in expected]
    assert elements[2].direction == "rtl"
