import dataclasses

import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import QSize
from PySide6.QtGui import QFont, QInputMethodEvent
from PySide6.QtWidgets import QApplication, QLabel

from annotators.canvas.backdrop import Picture
from annotators.canvas.lettering import missing_font
from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.domains.boxes.kept import Dots
from annotators.domains.boxes.panel.crops import crop_of
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox
from app.desktop.settings import Settings
from review.datasets.files import ReadRequest
from review.datasets.importing import ImportRequest, run_import
from review.workflow import datasets, drafts, revisions
from review.workflow.workspace import Workspace
from tests.window.scenes import stored

SAMPLES = ("क्षत्रिय", "শ্রীমতী", "தமிழ்", "తెలుగు", "ಕನ್ನಡ", "മലയാളം", "ਪੰਜਾਬੀ", "ଓଡ଼ିଆ", "اردو")


def page(**more):
    return Document(
        (
            Box(20, 40, 380, 80, id="one", label="line", text="red fox", **more),
            Box(20, 40, 180, 80, id="red", label="word", text="red", parent="one", **more),
            Box(200, 40, 380, 80, id="fox", label="word", text="fox", parent="one", **more),
            Box(20, 140, 380, 180, id="two", label="line", text="runs", **more),
        )
    )


def texts(ui):
    return [element.text for element in ui.elements]


def compose(preedit="", commit=""):
    event = QInputMethodEvent(preedit, [])
    event.setCommitString(commit)
    QApplication.sendEvent(QApplication.focusWidget(), event)


@pytest.fixture
def alone(tmp_path, scans, launch):
    def start(labels=(), document=None):
        path = tmp_path / "own.truthmark"
        with Workspace.create(path, "lead") as workspace:
            lead = workspace.acting_as("lead")
            datasets.create(lead, "pages", labels=LabelSet.named(labels))
            run_import(lead, ImportRequest("pages"), ReadRequest(scans), Report())
        ui = launch(path, "lead")
        ui.path = path
        if document:
            ui.editor.apply(document)
        return ui

    return start


def opened(ui):
    ui.keys("Ctrl+T")
    return ui.page.extras.panel.view


def test_a_page_is_corrected_line_by_line_and_word_by_word(alone):
    ui = alone(["line", "word"], page(pending=True, suggested_by="A reader"))
    assert ui.page.extras.panel.view is None
    assert ui.page.extras.panel.height() < 40
    assert ui.button("Accept").text() == "Accept 4"
    view = opened(ui)
    assert (view.level.currentText(), view.field.text, ui.editor.selection) == ("Lines", "red fox", {"one"})
    ui.type("es")
    assert texts(ui) == ["red foxes", "red", "foxes", "runs"]
    assert ui.name == "page-1.png"
    ui.keys("Ctrl+Z")
    assert (texts(ui), view.field.text) == (texts_of(page()), "red fox")
    ui.keys("Return")
    assert [one.pending for one in ui.elements] == [False, False, False, True]
    assert ui.editor.selection == {"two"}
    ui.keys("Ctrl+K", "Shift+Return")
    assert ui.elements[3].dont_care
    ui.type(" a")
    assert "more text than its words" in view.row_at(0).note
    ui.keys("Ctrl+Z")

    ui.choose(view.level, "Words")
    ui.keys("Down", "Ctrl+A")
    ui.type("hen")
    assert texts(ui)[:3] == ["red hen", "red", "hen"]
    ui.keys("Esc", "Esc")
    ui.tap((100, 60))
    assert view.field.text == "red"
    ui.keys("Ctrl+T", "Return")
    ui.type("old")
    assert texts(ui)[:3] == ["old hen", "old", "hen"]
    ui.keys("Return")
    before = ui.canvas.grab().toImage()
    ui.keys("Shift+O")
    assert ui.canvas.grab().toImage() != before
    assert ui.window.minimumSizeHint().width() <= 1280


def texts_of(document):
    return [element.text for element in document.elements]


def test_scripts_are_composed_once_and_stored_as_typed(alone):
    rows = [Box(20, 20 * at, 380, 20 * at + 18, id=f"r{at}", label="line") for at in range(12)]
    ui = alone(["line"], Document(tuple(rows)))
    view = opened(ui)
    for at, sample in enumerate(SAMPLES):
        compose(sample[:2])
        assert ui.elements[at].text == ""
        compose(sample[2:], sample[:2])
        ui.keys("Return")
        # An input method that commits late.
        compose(commit=sample[2:])
    assert texts(ui) == [*SAMPLES, "", "", ""]
    assert [view.row_at(at).leftwards for at in (0, 8)] == [False, True]
    compose(commit="\u095b\xa0क्\u200d")
    assert ui.elements[9].text == "\u095b\xa0क्\u200d"
    assert "U+00A0" in view.row_at(9).note
    ui.keys("Return")
    ui.click("Characters")
    keys = view.characters.keys
    for name in ("U+0915", "U+094D", "U+200D"):
        item = next(keys.item(at) for at in range(keys.count()) if name in keys.item(at).toolTip())
        keys.scrollToItem(item)
        ui.click(keys.viewport(), keys.visualItemRect(item).center())
    assert ui.elements[10].text == "क्\u200d"
    assert "⟨ZWJ⟩" in view.row_at(10).note
    compose("ष")
    editor = ui.editor
    ui.click_row(ui.page.items.rows, 1)
    assert (ui.name, editor.document.elements[10].text, view.field.text) == ("page-2.png", "क्\u200dष", "")


def test_a_folder_of_crops_is_typed_without_the_mouse(alone):
    ui = alone()
    view = opened(ui)
    ui.type("sand")
    ui.keys("Return")
    assert (ui.name, view.field.hasFocus(), view.field.text) == ("page-2.png", True, "")
    compose("नदी")
    ui.keys("Return")
    assert ui.name == "page-10.png"
    for name, text in (("page-1.png", "sand"), ("page-2.png", "नदी")):
        (whole,) = stored(ui.path, name).document.elements
        assert (whole.kind, whole.label, whole.text) == ("whole-image", "text", text)
    ui.bench.set_busy(True)
    ui.type("a")
    assert (ui.name, ui.elements) == ("page-10.png", ())
    ui.bench.set_busy(False)


def test_isolated_symbols_get_labels_by_completion(alone):
    ui = alone(["diode", "door", "valve"])
    opened(ui)
    ui.type("d")
    ui.keys("Return")
    assert "Several labels" in ui.notice
    ui.keys("Down", "Down", "Return")
    ui.type("va")
    ui.keys("Return")
    labels = [stored(ui.path, name).document.elements[0].label for name in ("page-1.png", "page-2.png")]
    assert labels == ["door", "valve"]

    ui.keys("Ctrl+T")
    before = ui.canvas.grab().toImage()
    ui.keys("Shift+W", "Left", "Ctrl+Right", "Tab", "Ctrl+Shift+F", "Return")
    assert ui.canvas.rect().contains(ui.page.drawing.inline.geometry())
    compose("اردو")
    ui.keys("Return")
    assert texts(ui) == [SAMPLES[-1]]
    assert ui.canvas.grab().toImage() != before


def test_validators_only_read(team, launch):
    item = stored(team, "page-1.png").item
    document = Document(
        tuple(Box(9, y, 99, y + 20, id=f"w{y}", label="word", text=f"at {y}") for y in (9, 50))
    )
    with Workspace.open(team) as workspace:
        revisions.submit(workspace.acting_as("designer"), drafts.Work(item.id, item.head, document))
    ui = launch(team, "first")
    view = opened(ui)
    assert ui.canvas.hasFocus()
    ui.click(view.field.viewport())
    ui.keys("Backspace", "Ctrl+K", "Return")
    assert (ui.editor.document, view.field.text) == (document, "at 50")


def test_font_language_and_direction_reach_every_field(alone):
    ui = alone(
        ["line"], Document((Box(20, 40, 380, 80, id="a", label="line", text="12 ab", direction="rtl"),))
    )
    ui.window.commands["text_font"].trigger()
    ui.settle()
    ui.dialog.family.setCurrentText("Noto Serif")
    ui.dialog.pixels.setValue(26)
    ui.click("Save")
    ui.window.commands["rules"].trigger()
    ui.settle()
    ui.fill(ui.dialog.language, "Urdu!")
    ui.click("Save")
    assert "no language tag" in ui.dialog.problem.text()
    ui.fill(ui.dialog.language, "ur")
    ui.click("Save")
    assert (ui.canvas.content.labels.language, Settings.load().text_pixels) == ("ur", 26)
    ui.canvas.setFocus()
    ui.keys("Tab", "Return")
    lines = [ui.page.drawing.inline.text_field, ui.page.inspector.fields.fields["Text"]]
    for line in lines:
        line.setCursorPosition(0)
        line.grab()
        assert line.cursorRect().x() > line.width() / 2
    ui.keys("Esc")
    for field in (*lines, opened(ui).field):
        assert (field.font().families()[0], field.font().pixelSize()) == ("Noto Serif", 26)


def test_a_missing_font_is_named(qapp):
    assert missing_font("".join(SAMPLES), qapp.font()) == ""
    only = QFont("Noto Sans Tamil")
    only.setStyleStrategy(QFont.StyleStrategy.NoFontMerging)
    assert "Install Noto Sans Oriya" in missing_font("ଓ", only)


def test_crops_are_upright_and_masked(qapp):
    image = Image.new("L", (200, 200), 255)
    ImageDraw.Draw(image).rectangle((90, 40, 110, 70), fill=0)
    picture, room = Picture(image, image.size), QSize(124, 24)
    # It reads downwards, so the ink at its top is at its beginning.
    crop = crop_of(RotatedBox(100, 100, 120, 20, 90, id="a"), picture, room, 1, None).toImage()
    assert (crop.size(), crop.pixelColor(15, 12).red(), crop.pixelColor(100, 12).red()) == (room, 0, 255)
    corner = Polygon((((0, 0), (100, 0), (0, 100)),), id="b")
    crop = crop_of(corner, picture, QSize(100, 100), 1, None).toImage()
    assert (crop.pixelColor(10, 10).alpha(), crop.pixelColor(90, 90).alpha()) == (255, 0)


def test_a_domain_without_text_offers_it_only_where_a_shape_has_some(alone):
    ui = alone(document=Document((Dots(((300.0, 200.0),), id="bare", label="word"), page().get("two"))))
    ui.canvas.set_domain(dataclasses.replace(ui.canvas.domain, abilities=frozenset()))
    offered = []
    for _ in ui.elements:
        ui.keys("Tab")
        told = "types text" in ui.page.status.hint.text()
        described = [one.text() for one in ui.page.inspector.fields.findChildren(QLabel)]
        ui.keys("Return")
        offered.append(
            (told, ui.page.drawing.inline.text_field.isVisible(), "Points at 300, 200" in described)
        )
        ui.keys("Return")
    assert offered == [(False, False, True), (True, True, False)]
