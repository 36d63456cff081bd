"""Pages and drawings, from the first box to the export and its scores."""

import json
import shutil
import subprocess

import pytest
from lxml import etree
from PIL import Image, ImageDraw

from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.domains.boxes import tesseract
from review.datasets.files import ReadRequest
from review.datasets.importing import ImportRequest, run_import
from review.workflow import datasets, members
from review.workflow.workspace import Workspace
from tests.formats.making import encoded, folder, read
from tests.window.scenes import stored
from tests.window.test_transcription import compose

WORDS = [(40, 50, 120, 80), (150, 50, 260, 80)]


@pytest.fixture
def begin(tmp_path, launch):
    """Opens a team's workspace on one bare image, as its lead."""

    def start(name, image, labels=(), language=""):
        path = tmp_path / "team.truthmark"
        with Workspace.create(path, "lead") as workspace:
            lead = workspace.acting_as("lead")
            for member in ("first", "second"):
                members.add_member(lead, member, ["validator"])
            datasets.create(lead, "set", labels=LabelSet(LabelSet.named(labels).labels, language=language))
            run_import(
                lead, ImportRequest("set"), ReadRequest(folder(tmp_path / "in", {name: image})), Report()
            )
        ui = launch(path, "lead")
        ui.path = path
        return ui

    return start


def inked(*patches):
    image = Image.new("L", (400, 300), 250)
    for patch in patches:
        image.paste(20, patch)
    return encoded(image)


def set_field(ui, name, text):
    ui.fill(ui.page.inspector.fields.fields[name], text)
    ui.keys("Return")


def validate(ui, name):
    """Submits, and has two others approve."""
    ui.keys("Ctrl+Return")
    if stored(ui.path, name).item.state == "open":
        ui.click("Submit anyway")
    for member in ("first", "second"):
        ui.click(member)
        ui.keys("Ctrl+2", "Return")
    assert stored(ui.path, name).item.state == "validated"


def scored(ui, protocol, truth, result, out):
    ui.window.commands["score"].trigger()
    ui.settle()
    box = ui.dialog.fields.protocol
    box.setFocus()
    ui.keys("Home", *["Down"] * box.findText(protocol))
    ui.fill(ui.dialog.fields.truth.path, truth)
    ui.fill(ui.dialog.fields.result.path, result)
    ui.click("Score")
    assert f"{protocol}: 1 item." in ui.dialog.summary.toPlainText()
    ui.pick_in_file_dialog(folder(out, {}))
    ui.click("Save the report…")
    ui.click("Close")
    (saved,) = out.glob("*/scores.json")
    return json.loads(saved.read_bytes())["summary"]


def test_a_line_and_its_words_are_drawn_cut_and_described(begin):
    ui = begin("a.png", inked(*WORDS), ["line", "word"])
    ui.keys("2")
    ui.drag((30, 40), (270, 90))
    set_field(ui, "Text", "red fox")
    ui.keys("W")
    assert ui.bounds == [(40, 50, 260, 80)]
    ui.hover((390, 290))
    ui.keys("Shift+J")
    assert [(one.bounds, one.text) for one in ui.elements] == [(WORDS[0], "red"), (WORDS[1], "fox")]
    ui.keys("Ctrl+A", "J")
    assert [(one.bounds, one.text) for one in ui.elements] == [((40, 50, 260, 80), "redfox")]
    ui.keys("Ctrl+Z", "Esc", "Esc", "1", "R")

    ui.drag((20, 30), (290, 100))
    (line,) = ui.editor.selected
    assert [one.parent for one in ui.elements if one.label == "word"] == [line.id] * 2
    ui.keys("I")
    ui.drag((40, 78), (260, 78))
    assert ui.editor.document.get(line.id).baseline == ((40, 78), (260, 78))
    set_field(ui, "Language", "ur")
    ui.choose(ui.page.inspector.fields.fields["Direction"], "rtl")
    ui.canvas.setFocus()
    ui.keys("E")
    ui.tap((200, 60))
    ui.keys("#", "Alt+Up")
    assert ui.page.inspector.fields.fields["Don’t care"].isChecked()
    ui.saved()
    kept = stored(ui.path, "a.png").draft.document.elements
    assert [(one.text, one.dont_care) for one in kept if one.parent] == [("fox", True), ("red", False)]
    assert [(one.language, one.direction) for one in kept if not one.parent] == [("ur", "rtl")]


def test_without_tesseract_the_button_says_how_to_get_it(begin, monkeypatch):
    ui = begin("a.png", inked(*WORDS))
    monkeypatch.delenv("TRUTHMARK_TESSERACT", raising=False)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(tesseract, "usual_folders", list)
    ui.click("Suggest text")
    assert "apt install tesseract-ocr" in ui.notice
    assert ui.elements == ()


def test_the_accept_button_counts_what_it_takes(begin):
    image = Image.new("L", (400, 300), 255)
    for x in (30, 160, 290):
        ImageDraw.Draw(image).polygon([(x, 100), (x + 60, 100), (x, 180)], outline=0, width=3)
    ui = begin("a.png", encoded(image), ["flag"])
    ui.drag((25, 95), (96, 186))
    ui.click("Find similar")
    assert ui.button("Accept").text() == "Accept 2"
    ui.keys("E")
    ui.tap((390, 290), (300, 120))
    ui.click("Accept 1")
    assert [one.pending for one in ui.elements] == [False, True, False]
    ui.keys("Shift+Y")
    assert [one.suggested_by for one in ui.elements] == ["", "Find similar"]


@pytest.mark.corpus
def test_a_devanagari_page_from_tesseract_to_its_scores(begin, corpus, tmp_path):
    if not shutil.which("tesseract"):
        pytest.skip("Tesseract is not installed")
    scan = corpus / "boxes/corpus/indic/devanagari-pages/p001.png"
    truth = [line for line in scan.with_name("p001-gt.txt").read_text("utf-8").splitlines() if line.strip()]
    # The transcript breaks one printed line in two.
    truth[13:15] = [" ".join(truth[13:15])]
    ui = begin(scan.name, scan.read_bytes(), language="hi")
    ui.click("Suggest text")
    assert all(one.pending for one in ui.elements)
    ui.keys("Ctrl+Return")
    assert "suggestions wait" in ui.notice
    ui.keys("Esc", "Ctrl+T")
    for line in truth:
        ui.keys("Ctrl+A")
        compose(commit=line)
        ui.keys("Return")
    assert not any(one.pending for one in ui.elements)
    validate(ui, scan.name)

    ui.export("PAGE", tmp_path / "page")
    schema = etree.XMLSchema(file=str(corpus / "boxes/corpus/page/xsd/pagecontent-2019-07-15.xsd"))
    schema.assertValid(etree.parse(tmp_path / "page/p001.xml"))
    page = read(tmp_path / "page").elements
    assert [one.text for one in page if one.tier == "line"] == truth
    ui.export("Word and line", tmp_path / "crops")
    crops = read(tmp_path / "crops")
    words = [one.text for one in page if one.tier == "word"]
    assert [one.document.elements[0].text for one in crops.samples.values()] == words
    assert len(crops.images) == len(words) > 100
    assert "Suggested by Tesseract" in stored(ui.path, scan.name).history.revisions[-1].notes

    subprocess.run(
        ["tesseract", scan, tmp_path / "p001", "-l", "hin", "hocr"], check=True, capture_output=True
    )
    text, found, both = (
        scored(ui, protocol, tmp_path / "page", tmp_path / "p001.hocr", tmp_path / protocol)
        for protocol in ("Text", "Text detection", "End-to-end reading")
    )
    assert 0.03 < text["cer"] < 0.15
    # The boxes are Tesseract's own, and only the texts were corrected.
    assert 0.5 < both["hmean"] < 0.95 < found["hmean"]


@pytest.mark.corpus
def test_a_sesyd_plan_from_find_similar_to_grec(begin, corpus, tmp_path):
    plan = corpus / "symbols/corpus/sesyd/floorplans16-01/file_4.xml"
    truth, names = read(plan).elements, ["armchair", "table1", "sofa2", "door1"]
    ui = begin("file_4.tiff", plan.with_suffix(".tiff").read_bytes(), names)
    for key, name in enumerate(names, start=1):
        first = next(one for one in truth if one.label == name)
        ui.keys("Esc", "Esc", str(key), "R")
        ui.drag(first.bounds[:2], first.bounds[2:])
        ui.keys("Shift+F", "Y")
    validate(ui, "file_4.tiff")
    ui.export("GREC", tmp_path / "grec")
    assert read(tmp_path / "grec").key == "grec"
    summary = scored(ui, "Symbol localisation", plan, tmp_path / "grec", tmp_path / "scores")
    wanted = sum(one.label in names for one in truth)
    assert summary["precision"] >= 0.9
    assert summary["recall"] * len(truth) >= 0.8 * wanted
