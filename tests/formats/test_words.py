"""Crops of words and lines with their texts."""

import json

import pytest
from PIL import Image, ImageDraw

from annotators.core.errors import InputError
from annotators.core.images import decode
from annotators.domains.boxes.shapes import Polygon, RotatedBox, WholeImage
from tests.formats.making import box, contents, encoded, folder, patched, picture, read, sample, tagged, write


def texts(found):
    return {name: one.document.elements[0].text for name, one in found.samples.items() if one.document}


@pytest.mark.parametrize(
    "files",
    [
        {"gt.tsv": 'a.1.png\t"नदी", a\r\n'.encode("utf-16")},
        {"gt.txt": 'a.1.png, "\\"नदी\\", a"\n'},
        {"a.1.gt.txt": '\ufeff"नदी", a\r\n\r\n'},
    ],
)
@pytest.mark.parametrize("images", [{}, {"a.1.png": picture()}])
def test_each_form_reads_with_and_without_images(files, images, tmp_path):
    found = read(folder(tmp_path, files | images))
    assert (found.key, found.errors, texts(found)) == ("words", [], {"a.1.png": '"नदी", a'})
    assert isinstance(found.elements[0], WholeImage)
    assert bool(found.only.source) == bool(images)


def test_faulty_and_repeated_lines_are_named(tmp_path):
    found = read(folder(tmp_path, {"gt.txt": "a.png\tx\nnonsense\nb.png\na.png\ty\nc.png\tz\n"}))
    assert texts(found) == {"a.png": "x", "b.png": "", "c.png": "z"}
    assert [error.split(" ")[0] for error in found.errors] == ["gt.txt:2:", "gt.txt:4:"]


def test_a_list_from_windows_finds_its_images(tmp_path):
    found = read(folder(tmp_path, {"gt.txt": "crops\\A.PNG\tx\r\n", "crops/a.png": picture()}))
    assert (found.said, texts(found)) == ("", {"crops/a.png": "x"})


@pytest.mark.parametrize("row", ['"a.png"\t"say ""x"""', 'a.png\tsay "x"\t'])
def test_a_list_from_a_spreadsheet(row, tmp_path):
    found = read(folder(tmp_path, {"gt.tsv": f"file\ttext\n{row}\n"}))
    assert (found.errors, texts(found)) == ([], {"a.png": 'say "x"'})
    assert "gt.tsv:1: Not read" in found.said


def test_a_third_column_of_confidences(tmp_path):
    (element,) = read(folder(tmp_path, {"res.txt": "a.png\t7\t0.25\n"})).elements
    assert (element.text, element.confidence) == ("7", 0.25)


def test_one_line_of_numbers_does_not_make_a_set_icdar(tmp_path):
    found = read(folder(tmp_path, {"a.gt.txt": "10 20 30 40", "b.gt.txt": "one", "c.gt.txt": "two"}))
    assert (found.key, texts(found)["a.png"]) == ("words", "10 20 30 40")


def test_plain_text_files_are_read_only_on_request(tmp_path):
    folder(tmp_path, {"a.png": picture(), "a.txt": "one\ntwo\n\f"})
    assert read(tmp_path).key == "images"
    assert texts(read(tmp_path, "words")) == {"a.png": "one\ntwo"}


def test_a_list_of_names_without_extensions_is_read_on_request(tmp_path):
    images = {"x/a.png": picture(), "y/a.jpg": picture(encoding="JPEG")}
    found = read(folder(tmp_path, {"gt.txt": "x/a\tone\ny/a\ttwo\n", **images}), "words")
    assert (texts(found), found.said) == ({"x/a.png": "one", "y/a.jpg": "two"}, "")


def test_a_crop_is_cut_from_the_upright_image(tmp_path):
    word = box((8.0, 16.0, 40.0, 32.0), "word", text="a")
    write(tmp_path, "words", sample("p.png", word, data=tagged(patched(), 6, "PNG"), size=(96, 64)))
    crop = decode(contents(tmp_path)["p_word_0001.png"])
    assert (crop.size, crop.getextrema()) == ((32, 16), (0, 0))
    assert contents(tmp_path)["gt.txt"] == b"p_word_0001.png\ta\n"


@pytest.mark.parametrize("as_polygon", [False, True])
def test_turned_crops_are_straightened(as_polygon, tmp_path):
    turned = RotatedBox(100.0, 50.0, 80.0, 20.0, 30.0, id="e1", text="a")
    a, b, c, d = turned.corners
    image = Image.new("L", (200, 100), 255)
    ImageDraw.Draw(image).polygon([a, b, c, d], fill=128)
    ImageDraw.Draw(image).circle(a, 10, fill=0)
    shape = Polygon(((c, b, a, d),), id="e1", text="a") if as_polygon else turned
    write(tmp_path, "words", sample("p.png", shape, data=encoded(image)))
    crop = decode(contents(tmp_path)["p_word_0001.png"])
    assert crop.size == (80, 20)
    assert [crop.getpixel(at) for at in ((3, 3), (76, 3), (76, 16), (3, 16))] == [0, 128, 128, 128]


def test_lines_get_a_text_file_each(tmp_path):
    words = [box(label="word", id=text, text=text, parent="e1") for text in ("एक", "दो")]
    write(tmp_path, "words", sample("p.png", box(label="line"), *words), level="line")
    assert contents(tmp_path).keys() == {"p_line_0001.png", "p_line_0001.gt.txt", "truthmark-report.json"}
    assert contents(tmp_path)["p_line_0001.gt.txt"].decode() == "एक दो\n"


def test_awkward_texts_stay_right_and_the_unreadable_are_counted(tmp_path):
    wanted = ["a\tb", "a\nb", '"a"', " a "]
    words = [box(id=f"w{at}", text=text) for at, text in enumerate([*wanted, "", " "])]
    away = box((300.0, 0.0, 320.0, 9.0), id="away", text="x")
    said = write(tmp_path, "words", sample("p.png", *words, box(text="x", dont_care=True), away))
    assert list(texts(read(tmp_path)).values()) == wanted
    assert all(note in said for note in ("without text. (2 times)", "don't care", "outside the image"))


def test_a_whole_image_keeps_its_own_file(tmp_path):
    own = sample("p_word_0001.jpg", WholeImage(id="e1", text="own"), data=picture(encoding="JPEG"))
    write(tmp_path, "words", sample("p.png", box(text="cut")), own)
    back = read(tmp_path)
    assert (back.said, back.images[own.name]) == ("", own.source.load())
    assert sorted(texts(back).values()) == ["cut", "own"]


@pytest.mark.corpus
def test_reference_files(corpus):
    files = corpus / "boxes/corpus"
    listed = json.loads((files / "expected.json").read_bytes())["files"]
    for name in ("icdar/word-crops/gt.txt", "indic/urdu-lines/gt.tsv"):
        found = read(files / name)
        assert (found.key, found.said, len(found.images)) == ("words", "", listed[name]["entries"])
        image, text = next(iter(texts(found).items()))
        assert listed[name]["first_line"] in (f"{image}\t{text}", f'{image}, "{text}"')
    transcripts = {name: facts for name, facts in listed.items() if facts["format"] == "text"}
    assert transcripts
    for name, facts in transcripts.items():
        found = read(files / name, "words")
        first = next(iter(found.samples.values()))
        assert (found.errors, bool(first.source)) == ([], True)
        assert len(first.document.elements[0].text.split()) == facts["words"]


@pytest.mark.parametrize(
    ("name", "mark", "named"),
    [
        ("gt.txt", ";", ""),
        ("gt.txt", "|", ""),
        ("gt.csv", ";", "semicolons"),
        ("gt.txt", ",", "commas"),
        ("gt.txt", " ", "spaces"),
    ],
)
def test_a_list_with_another_separator_is_read_or_that_is_named(name, mark, named, tmp_path):
    content = f'a b.png{mark}one\nc.png{mark}"x{mark}""y"""\nd.png{mark}{mark}\ne.png{mark}\n'
    path = folder(
        tmp_path, {name: content} | dict.fromkeys(["a b.png", "c.png", "d.png", "e.png"], picture())
    )
    if named:
        assert f"{name}: Not read. Its fields are parted by {named}." in read(path).said
    found = read(path, "words" if named else None)
    assert texts(found) == {"a b.png": "one", "c.png": f'x{mark}"y"', "d.png": mark.strip(), "e.png": ""}
    assert found.said == ""


def test_further_cells_are_a_confidence_but_never_taken_for_a_text_unasked(tmp_path):
    found = read(folder(tmp_path / "a", {"res.txt": '"a.png";"one";0,5\n'}), "words")
    assert (found.elements[0].text, found.elements[0].confidence) == ("one", 0.5)
    with pytest.raises(InputError, match=r"gt\.txt: Its fields are parted by semicolons"):
        read(folder(tmp_path / "b", {"gt.txt": "a.png;20;30;80;70;1\n"}))
