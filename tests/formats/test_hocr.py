import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from tests.formats import making
from tests.formats.layouts import outline
from tests.formats.making import folder, picture, read

BOX = "bbox 20 30 80 70"


def tag(kind, name, inner="", title=BOX, more=""):
    return f"<span class='{kind}' id='{name}' title='{title}' {more}>{inner}</span>"


def hocr_file(*sheets, images=("a.png",)):
    body = "\n".join(
        f"<div class='ocr_page' title='image \"{image}\"; bbox 0 0 200 100; ppageno {at}'>{sheet}</div>"
        for at, (sheet, image) in enumerate(zip(sheets, images, strict=True))
    )
    head = '<?xml version="1.0"?><!DOCTYPE html SYSTEM "absent.dtd"><html><head><title/></head>'
    return f"{head}<body>\n{body}</body></html>"


def read_hocr(tmp_path, sheet):
    return read(folder(tmp_path, {"a.hocr": hocr_file(sheet), "a.png": picture()}))


LINE = tag(
    "ocr_header",
    "l",
    tag("ocrx_word", "w", "<em>न</em>ी&amp;", f"{BOX}; x_wconf 85", "dir='rtl'"),
    f"{BOX}; baseline 0.1 -10",
)
AREA = tag("ocr_carea", "c", tag("ocr_par", "p", LINE, more="lang='hin'"))


def test_paragraphs_become_the_blocks(tmp_path):
    found = read_hocr(tmp_path, AREA + tag("ocr_photo", "i"))
    assert outline(found) == [
        ("p", "block", None, ""),
        ("l", "line", "p", ""),
        ("w", "word", "l", "नी&"),
        ("i", "", None, ""),
    ]
    block, line, word, photo = found.elements
    assert (block.language, line.baseline, photo.label) == ("hi", ((20, 60), (80, 66)), "image")
    assert (word.confidence, word.direction, word.bounds, found.said) == (0.85, "rtl", (20, 30, 80, 70), "")


def test_a_line_without_boxed_words_has_their_text(tmp_path):
    words = tag("ocrx_word", "v", "a", "") + " " + tag("ocrx_word", "w", "b", "")
    found = read_hocr(tmp_path, tag("ocr_line", "k", words) + tag("ocr_line", "l", " c\n  d&nbsp;e "))
    assert outline(found) == [("k", "line", None, "a b"), ("l", "line", None, "c d\xa0e")]


def test_characters_with_boxes_are_glyphs_and_other_choices_are_no_text(tmp_path):
    glyphs = "\n ".join(
        tag("ocrx_cinfo", letter, letter, "x_bboxes 20 30 40 70; x_conf 99") for letter in "ab"
    )
    choice = tag("ocrx_cinfo", "c", "z", "x_confs 3")
    found = read_hocr(tmp_path, tag("ocrx_word", "w", glyphs + choice))
    assert outline(found) == [("w", "word", None, "ab"), ("a", "glyph", "w", "a"), ("b", "glyph", "w", "b")]


def test_each_page_finds_its_image(tmp_path):
    file = hocr_file(AREA, "", images=("x;1.png", "C:\\scans\\y.png"))
    found = read(folder(tmp_path, {"book.html": file, "x;1.png": picture(), "y.png": picture()}))
    assert {name: len(s.document.elements) for name, s in found.samples.items()} == {"x;1.png": 3, "y.png": 0}


@pytest.mark.parametrize(
    ("file", "error"),
    [
        (hocr_file(tag("ocr_line", "l", "a", "bbox 1 2")), "a.hocr:2: bbox needs four numbers."),
        (hocr_file(AREA)[:-40], "a.hocr: The file ends before </html>, so it is incomplete."),
        (hocr_file("<b>" * 5000), "a.hocr: The file is nested more than 64 deep, which is the limit."),
        ("<p>Notes</p>", "a.hocr: This is not hOCR: no element has the class ocr_page."),
        ("", "a.hocr: The file is empty."),
    ],
    ids=range(5),
)
def test_bad_files_are_named(tmp_path, file, error):
    assert read(folder(tmp_path, {"a.hocr": file, "a.png": picture()})).errors == [error]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(at=st.integers(0, 520), cut=st.integers(0, 9), put=st.text("<>'\";& 9-e\0", max_size=3))
def test_a_damaged_file_is_read_or_has_an_error(tmp_path_factory, at, cut, put):
    file = hocr_file(AREA)
    found = read(folder(tmp_path_factory.mktemp("hocr"), {"a.hocr": file[:at] + put + file[at + cut :]}))
    assert found.errors or found.only.document


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
def test_tesseracts_hocr_and_alto_of_two_pages_agree(tmp_path):
    texts, images = ["North door", "South window"], []
    for text in texts:
        images.append(Image.new("L", (400, 100), 255))
        ImageDraw.Draw(images[-1]).text((20, 25), text, font=ImageFont.load_default(40))
    folder(tmp_path, {"a.tif": making.encoded(images[0], "TIFF", save_all=True, append_images=images[1:])})
    subprocess.run(["tesseract", "a.tif", "a", "hocr", "alto"], cwd=tmp_path, check=True, capture_output=True)
    seen = []
    for key in ("hocr", "alto"):
        samples = read(tmp_path, key).samples
        assert list(samples) == ["a.tif#1", "a.tif#2"]
        seen.append([[(e.tier, e.bounds, e.text) for e in s.document.elements] for s in samples.values()])
    assert seen[0] == seen[1]
    assert [" ".join(text for _, _, text in page if text) for page in seen[0]] == texts
