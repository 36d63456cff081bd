"""ICDAR Robust Reading: its variants, results, and what is written."""

import json

import pytest

from annotators.domains.boxes.shapes import Polygon, RotatedBox
from tests.formats.making import box, contents, folder, picture, read, report_in, sample, write

QUAD = "20,30,80,30,80,70,20,70"


def lines(*rests):
    return "".join(f"{QUAD},{rest}\n" for rest in rests)


def page():
    return sample(
        "a.png",
        box((0.0, 0.0, 200.0, 40.0), "line", "first"),
        box((0.0, 50.0, 200.0, 90.0), "line", "blurred", dont_care=True),
        box((0.0, 0.0, 90.0, 40.0), "word", "a", text="एक", parent="first"),
        box((100.0, 0.0, 200.0, 40.0), "word", "b", text="two", parent="first"),
        box((100.0, 0.0, 120.0, 40.0), "glyph", "c", text="t", parent="b"),
    )


@pytest.mark.parametrize("name", ["gt_img_1.txt", "res_img_1.txt", "img_1.gt.txt", "GT_IMG_1.TXT"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_is_all_that_follows_the_corners(name, encoding, tmp_path):
    content = lines("1,25,000", "नदी,", "###", "42", '"so"').replace("\n", " \r\n\r\n").encode(encoding)
    found = read(folder(tmp_path, {name: content, "img_1.png": picture()}))
    assert (found.key, found.said, found.only.name) == ("icdar", "", "img_1.png")
    assert [e.text for e in found.elements] == ["1,25,000", "नदी,", "###", "42", '"so"']
    assert [e.dont_care for e in found.elements] == [False, False, True, False, False]
    assert found.boxes[0] == ("word", (20, 30, 80, 70))


@pytest.mark.parametrize("gap", [", ", ",", " "])
def test_2013_has_boxes_and_escapes(gap, tmp_path):
    line = gap.join(["20", "30", "80", "70", r'"4,000 \"a\\"'])
    found = read(folder(tmp_path, {"in/gt_7.txt": line}) / "in")
    assert found.elements == (box(label="word", text='4,000 "a\\'),)
    write(tmp_path / "out", "icdar", sample("a.png", *found.elements), to_variant="2013")
    assert contents(tmp_path / "out")["gt_a.txt"] == rb'20, 30, 80, 70, "4,000 \"a\\"' + b"\n"


def test_the_script_of_mlt_survives(tmp_path):
    content = lines("Hindi,किताब", "Latin,1,250", "None,###")
    found = read(folder(tmp_path / "in", {"gt_a.txt": content, "a.png": picture()}))
    assert [e.text for e in found.elements] == ["किताब", "1,250", "###"]
    assert write(tmp_path / "out", "icdar", sample("a.png", *found.elements)) == ""
    assert contents(tmp_path / "out")["gt_a.txt"].decode() == content
    assert read(tmp_path / "in", icdar_variant="2015").elements[0].text == "Hindi,किताब"


def test_a_missing_script_is_told_from_the_letters(tmp_path):
    words = [box(label="word", id=text, text=text) for text in ("নদী", "12", "aक", "!", "நதி")]
    assert "no name for" in write(tmp_path, "icdar", sample("a.png", *words), to_variant="mlt")
    scripts = [e.attributes["script"] for e in read(tmp_path).elements]
    assert scripts == ["Bangla", "Latin", "Mixed", "Symbols", "None"]


@pytest.mark.parametrize(
    ("name", "rests", "options", "wanted", "warned"),
    [
        ("res_a.txt", ["0.9", "1"], {}, [(0.9, ""), (1, "")], False),
        ("res_a.txt", ["0.9,1,250", "0.5,7"], {}, [(0.9, "1,250"), (0.5, "7")], False),
        ("res_a.txt", ["0.9,Latin", "0.5,Hindi"], {}, [(0.9, ""), (0.5, "")], False),
        ("res_a.txt", ["0.99", "sale"], {}, [(None, "0.99"), (None, "sale")], False),
        ("res_a.txt", ["42", "1,250"], {}, [(None, "42"), (None, "1,250")], True),
        ("res_a.txt", ["96,a", "40,b"], {}, [(96, "a"), (40, "b")], True),
        ("res_a.txt", ["42"], {"confidences": True}, [(42, "")], False),
        ("res_a.txt", ["0.99"], {"confidences": False}, [(None, "0.99")], False),
        ("gt_a.txt", ["0.99"], {}, [(None, "0.99")], False),
    ],
)
def test_confidence_or_numeric_word(name, rests, options, wanted, warned, tmp_path):
    found = read(folder(tmp_path, {name: lines(*rests), "a.png": picture()}), **options)
    assert [(e.confidence, e.text) for e in found.elements] == wanted
    assert ("confidences" in found.said) == warned


def test_the_whole_set_decides_and_a_faulty_line_is_named(tmp_path):
    files = {"res_a.txt": lines("0.5"), "res_b.txt": lines("a", "b") + "1,2,3,4,5\n", "res_c.txt": ""}
    found = read(folder(tmp_path, files))
    assert found.samples["a.jpg"].document.elements[0].text == "0.5"
    assert found.samples["b.jpg"].partial
    assert found.samples["c.jpg"].document.answer == "nothing"
    assert [error.split(" ")[0] for error in found.errors] == ["res_b.txt:3:"]


def test_results_beside_the_truth_are_read_only_when_asked_for(tmp_path):
    folder(tmp_path, {"a.gt.txt": lines("true"), "a.res.txt": lines("guess"), "a.png": picture()})
    assert read(tmp_path).elements[0].text == "true"
    assert "beside the truth" in read(tmp_path).said
    assert read(tmp_path / "a.res.txt").elements[0].text == "guess"


def test_corners_are_clockwise_whole_numbers(tmp_path):
    shapes = (
        Polygon((((20.2, 30.0), (20.0, 70.0), (80.0, 70.0), (80.0, 29.6)),), id="e1", text="a\nb"),
        RotatedBox(50.0, 50.0, 40.0, 60.0, 90.0, id="e2"),
        Polygon((((20.0, 30.0), (80.0, 70.0), (80.0, 30.0), (20.0, 70.0)),), id="e3"),
    )
    said = write(tmp_path, "icdar", sample("a.png", *shapes))
    assert contents(tmp_path)["gt_a.txt"].decode() == f"{QUAD},a b\n80,30,80,70,20,70,20,30,\n{QUAD},\n"
    assert all(note in said for note in ("rounded", "line break", "smallest rectangle"))


@pytest.mark.parametrize(("level", "wanted"), [(None, ["एक", "two"]), ("line", ["एक two"]), ("glyph", ["t"])])
def test_one_level_is_written(level, wanted, tmp_path):
    write(tmp_path, "icdar", page(), level=level)
    assert [e.text for e in read(tmp_path).elements] == [*wanted, "###"]


def test_a_page_without_that_level_is_not_called_empty(tmp_path):
    write(tmp_path, "icdar", page(), sample("b.png", box(label="line", text="a b")), sample("c.png"))
    assert [entry["item"] for entry in report_in(tmp_path)["left_out"]] == ["b.png"]
    assert contents(tmp_path)["gt_c.txt"] == b""


@pytest.mark.corpus
def test_reference_files(corpus):
    files = corpus / "boxes/corpus"
    listed = json.loads((files / "expected.json").read_bytes())["files"]
    chosen = {name: facts for name, facts in listed.items() if facts["format"] == "icdar"}
    assert chosen
    for name, facts in chosen.items():
        found = read(files / name)
        assert (found.key, found.errors, len(found.elements)) == ("icdar", [], facts["objects"])
        assert sum(element.dont_care for element in found.elements) == facts["dont_care"]
        for one in facts["samples"]:
            element = found.elements[one["index"]]
            assert (element.text, element.attributes.get("script")) == (one["text"], one.get("ninth_field"))
            assert element.bounds == pytest.approx(one["xyxy"], abs=0.001)
            if "quad" in one:
                flat = [value for point in element.outlines[0].points for value in point]
                assert flat == pytest.approx(one["quad"], abs=0.001)


@pytest.mark.corpus
def test_made_case(corpus):
    case = corpus / "boxes/cases/icdar-bom-commas"
    ((name, item),) = json.loads((case / "expected.json").read_bytes())["items"].items()
    found = read(case / "input")
    assert (found.said, found.only.name, found.only.width) == ("", name, item["width"])
    assert [(list(e.bounds), e.text) for e in found.elements] == [
        (b["xyxy"], b["text"]) for b in item["boxes"]
    ]


@pytest.mark.parametrize("mark", ["\t", ";", "|", " "])
@pytest.mark.parametrize(
    ("name", "fields", "confidence", "attributes"),
    [
        ("gt_a.txt", [], None, {}),
        ("gt_a.txt", ["Latin"], None, {"script": "Latin"}),
        ("res_a.txt", ["0.5"], 0.5, {}),
        ("res_a.txt", ["0.5", "Latin"], 0.5, {"script": "Latin"}),
    ],
)
def test_any_separator_parts_every_field(mark, name, fields, confidence, attributes, tmp_path):
    texts = ["1,250", "two words", "so, then", "###"]
    content = "".join(mark.join([*QUAD.split(","), *fields, text]) + "\n" for text in texts)
    found = read(folder(tmp_path, {name: content, "a.png": picture()}))
    assert (found.key, found.said) == ("icdar", "")
    assert [(e.bounds, e.text, e.confidence, e.attributes) for e in found.elements] == [
        ((20, 30, 80, 70), text, confidence, attributes) for text in texts
    ]


def test_a_spreadsheet_s_quotes_and_decimal_commas_are_undone(tmp_path):
    cells = ['0,5;"a;b"', '0,25;"say ""so"""', '1;"so"', "0,5;c;d"]
    content = "".join(f"{QUAD.replace(',', ';')};{cell}\n" for cell in cells)
    found = read(folder(tmp_path, {"res_a.txt": content, "a.png": picture()}))
    assert [(e.confidence, e.text) for e in found.elements] == [
        (0.5, "a;b"),
        (0.25, 'say "so"'),
        (1, '"so"'),
        (0.5, "c;d"),
    ]
    assert "parted by semicolons, and a further one" in found.said


@pytest.mark.parametrize("name", ["gt_img_1.txt", "gt_a.txt"])
@pytest.mark.parametrize(
    ("line", "named"),
    [
        (f"{QUAD}\tword", "commas and tabs"),
        ("20,5;30,5;80,5;70,5;word", "commas and semicolons"),
        ("20\t30\t80\t70,5\tword", "tabs and commas"),
        (f"{QUAD},word".replace(",", ":"), "“:”"),
        ('"20";"30";"80";"70";"word"', "semicolons"),
    ],
)
def test_separators_that_cannot_be_read_are_named(name, line, named, tmp_path):
    found = read(folder(tmp_path, {name: line, "img_1.png": picture(), "a.png": picture()}))
    assert f"parted by {named}." in found.said
    assert not any(one.document for one in found.samples.values())
