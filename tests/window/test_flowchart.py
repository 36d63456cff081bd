import shutil
from collections import Counter

import pytest
from PySide6.QtCore import QEvent, QPointF, QRect, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

import truthmark
from annotators.core.document import Document
from annotators.core.geometry import overshoot
from annotators.core.report import Report
from annotators.domains.flowchart.elements import TITLE, Edge, Node
from annotators.domains.flowchart.example_drawing import png
from review.datasets.files import ReadRequest, reading
from review.datasets.importing import ImportRequest, run_import
from review.workflow import members
from review.workflow.workspace import Workspace
from tests.window.driver import NONE
from tests.window.ink_scenes import hint, panel, trace
from tests.window.scenes import stored

SHIFT = Qt.KeyboardModifier.ShiftModifier
START = Node((300.0, 80.0, 500.0, 150.0), id="start", label="oval", text="START")
FILL = Node((260.0, 300.0, 540.0, 380.0), id="fill", label="rectangle", text="FILL")
FULL = Node((260.0, 540.0, 540.0, 660.0), id="full", label="diamond", text="FULL?")
NUMERAL = Node((648.0, 267.0, 692.0, 293.0), id="numeral", label="no-box", text="100")
CHART = Document(
    (
        *(START, FILL, FULL, NUMERAL),
        Edge("start", "fill", id="first", label="plain"),
        Edge("fill", "full", id="second", label="plain"),
        Edge("fill", "numeral", directed=False, id="leader", label="wiggly"),
    )
)
ON_FIRST, BLANK = (400, 200), (800, 600)


@pytest.fixture(scope="module")
def scan():
    return png(Document(CHART.elements, properties={TITLE: "FIG. 7"}))


def make_team(path, folder):
    with Workspace.create(path, "lead") as workspace:
        lead = workspace.acting_as("lead")
        for name, role in (("designer", "designer"), ("first", "validator"), ("second", "validator")):
            members.add_member(lead, name, [role])
        run_import(lead, ImportRequest("charts"), ReadRequest(folder, domain_key="flowchart"), Report())
    return path


@pytest.fixture
def open_chart(launch, tmp_path, scan):
    def opened(document=None, graph=""):
        (tmp_path / "charts").mkdir()
        (tmp_path / "charts/a.png").write_bytes(scan)
        if graph:
            (tmp_path / "charts/a.txt").write_text(graph)
        ui = launch(make_team(tmp_path / "team.truthmark", tmp_path / "charts"), "designer")
        ui.until(lambda: ui.canvas.pixels)
        if document:
            ui.editor.apply(document)
        ui.settle()
        return ui

    return opened


def links(ui):
    names = {node.id: node.text or node.label for node in ui.editor.document.of_kind(Node)}
    return {(names[e.start], names[e.end], e.directed, e.label) for e in ui.editor.document.of_kind(Edge)}


def near(a, b):
    return max(overshoot(a, b), overshoot(b, a)) <= 6


def on_window(ui, widget):
    return QRect(widget.mapTo(ui.window, widget.rect().topLeft()), widget.size())


def is_marked(ui, point):
    """Whether an edge's blue lies there, give or take a pixel."""
    image, at = ui.window.grab().toImage(), ui.on_screen(point)
    colours = (image.pixelColor(at.x() + x, at.y() + y) for x in (-1, 0, 1) for y in (-1, 0, 1))
    return any(colour.blue() > colour.red() + 100 for colour in colours)


def test_a_chart_is_clicked_typed_and_accepted(open_chart, tmp_path):
    ui = open_chart()
    inline = ui.page.drawing.inline
    for node in (START, FILL, FULL):
        # A second click must not hand the text to the shortcuts.
        ui.double_tap(node.centre) if node is FILL else ui.tap(node.centre)
        assert inline.crop.isVisible()
        assert not on_window(ui, inline).intersects(on_window(ui, ui.canvas))
        ui.type(node.text)
        assert (ui.elements[-1].label, ui.elements[-1].text) == (node.label, node.text)
        assert near(ui.elements[-1].bounds, node.bounds)
    ui.drag(FILL.centre, NUMERAL.centre, SHIFT)
    assert inline.text_field.selectedText() == "100"
    ui.keys("Return")
    assert hint(ui).startswith("P accepts")
    ui.keys("Shift+P")
    assert not panel(ui).proposals
    ui.keys("Shift+P")
    assert ui.button("Accept 2")
    ui.keys("P")
    assert not panel(ui).proposals
    assert links(ui) == {
        ("START", "FILL", True, "plain"),
        ("FILL", "FULL?", True, "plain"),
        ("FILL", "100", False, "wiggly"),
    }
    ui.editor.select([ui.elements[-1].id])
    ui.keys("Del", "P")
    assert (panel(ui).proposals, len(links(ui))) == ([], 2)
    assert ui.notice.endswith("except those that you deleted.")
    ui.keys("Ctrl+Z")
    ui.fill(panel(ui).title, "FIG. 7")
    ui.keys("Esc", "Ctrl+Z")
    assert (panel(ui).title.text(), len(ui.elements)) == ("", 7)
    ui.keys("Ctrl+Y")
    ui.saved()
    assert stored(tmp_path / "team.truthmark", "a.png", "designer").draft.document == ui.editor.document
    assert ui.editor.document.properties == {TITLE: "FIG. 7"}
    ui.keys("Ctrl+W")
    assert not ui.window.findChildren(type(inline))


def test_a_deleted_proposal_stays_away_after_a_restart_unless_that_was_undone(open_chart, launch, tmp_path):
    ui = open_chart(Document((START, FILL, FULL)))
    ui.keys("P")
    for edge, keys in zip(ui.editor.document.of_kind(Edge), (["Del"], ["Del", "Ctrl+Z"]), strict=True):
        ui.editor.select([edge.id])
        ui.keys(*keys)
    left = links(ui)
    ui.window.close()
    ui = launch(tmp_path / "team.truthmark", "designer")
    ui.until(lambda: ui.canvas.pixels)
    ui.keys("P")
    assert ui.notice.endswith("except those that you deleted.")
    assert (panel(ui).proposals, links(ui), len(left), len(ui.editor.deleted())) == ([], left, 1, 1)


def test_types_by_arrow_button_and_digit_and_text_only_for_its_own_node(open_chart):
    ui = open_chart(CHART)
    inline = ui.page.drawing.inline
    ui.drag((700, 560), (900, 640))
    ui.keys("Down")
    assert ui.elements[-1].label == "oval"
    ui.click("cylinder node")
    ui.type("LOG")
    assert (inline.label_field.text(), ui.elements[-1].text) == ("cylinder", "LOG")
    redrawing = panel(ui).redrawing
    ui.click(redrawing, redrawing.view.transform.map(QPointF(*FULL.centre)).toPoint())
    assert (ui.editor.selection, inline.isVisible()) == ({"full"}, False)
    ui.keys("4")
    assert (ui.elements[2].label, ui.elements[2].text) == ("parallelogram", "FULL?")
    assert list(ui.page.inspector.fields.fields) == ["Type", "Text"]


def test_edges_are_drawn_changed_and_deleted(open_chart):
    ui = open_chart(CHART)
    before = links(ui)
    ui.keys("C")
    trace(ui, FULL.centre, (120, 600), (120, 200), ON_FIRST)
    assert links(ui) - before == {
        ("START", "point", False, "plain"),
        ("point", "FILL", True, "plain"),
        ("FULL?", "point", True, "plain"),
    }
    assert len(ui.elements[-1].bends) == 2
    ui.keys("X", "V", "U", "Return")
    ui.type("NO")
    ui.keys("Return")
    assert ("point", "FULL?", False, "dotted") in links(ui)
    assert ui.elements[-1].text == "NO"
    ui.keys("E")
    ui.tap((400, 205))
    assert [one.label for one in ui.editor.selected] == ["point"]
    ui.tap((120, 300))
    ui.keys("Del")
    assert ui.editor.document == CHART
    ui.keys("G")
    ui.drag(FULL.centre, BLANK)
    assert links(ui) - before == {("FULL?", "102", False, "wiggly")}


def test_edges_follow_their_node_and_go_with_it_in_one_step(open_chart):
    ui = open_chart(CHART)
    ui.keys("E", "Shift+T")
    old, new = (400, 225), (600, 227)
    assert (is_marked(ui, old), is_marked(ui, new)) == (True, False)
    ui.press(START.centre)
    ui.hover((800, 115))
    assert (is_marked(ui, old), is_marked(ui, new)) == (False, True)
    ui.release((800, 115))
    assert (is_marked(ui, old), is_marked(ui, new)) == (False, True)
    ui.keys("Ctrl+Z")
    assert (is_marked(ui, old), is_marked(ui, new)) == (True, False)
    ui.tap(FILL.centre)
    ui.keys("Del")
    assert (links(ui), is_marked(ui, old)) == (set(), False)
    ui.keys("Ctrl+Z")
    assert ui.editor.document == CHART
    ui.tap(START.centre, held=SHIFT)
    ui.keys("Ctrl+C", "Ctrl+V")
    start, fill, edge = ui.editor.selected
    assert edge.ends == (start.id, fill.id) != ("start", "fill")


def test_an_imported_graph_is_put_on_its_outlines(open_chart):
    ui = open_chart(graph='NO 1 oval "START"\nNO 2 rectangle "FILL" (400,340)\nDE 1 2 plain ""\n')
    assert hint(ui).startswith("Drag each dashed node")
    ui.drag(ui.elements[0].centre, START.centre)
    ui.tap(BLANK)
    assert hint(ui).startswith("W fits")
    ui.keys("W")
    start, fill, _ = ui.elements
    assert near(start.bounds, START.bounds)
    assert near(fill.bounds, FILL.bounds)


def test_a_validator_sees_what_is_missing_tinted_and_not_redrawn(open_chart):
    ui = open_chart(CHART.remove({"second"}))
    assert panel(ui).tint is None
    ui.keys("Ctrl+Return")
    assert "has no edge" in ui.notice
    ui.keys("Ctrl+Return")
    ui.click("first")
    ui.keys("Ctrl+2")
    ui.until(lambda: panel(ui).tint)
    area, tint = panel(ui).tint
    scale = tint.width() / area.width()
    assert [tint.pixelColor(round(400 * scale), round(y * scale)).alpha() > 0 for y in (225, 450)] == [
        False,
        True,
    ]
    red, green, _ = ui.colour_at((400, 450))
    assert red > green + 40
    redrawing = panel(ui).redrawing
    image, paper = redrawing.grab().toImage(), redrawing.grab().toImage().pixel(1, 1)
    spots = (redrawing.view.transform.map(QPointF(400, y)).toPoint() for y in (225, 450))
    assert [any(image.pixel(at.x() + x, at.y()) != paper for x in (-1, 0, 1)) for at in spots] == [
        True,
        False,
    ]
    tags, view = panel(ui).tags.placed, ui.canvas.view
    assert {tag.text for tag in tags} == {"START", "FILL", "FULL?", "100"}
    # The scan's words, and its arrowheads.
    inked = (NUMERAL.bounds, FILL.bounds, (392, 280, 408, 300), (392, 520, 408, 540))
    assert not any(view.on_screen(box).intersects(tag.plate) for box in inked for tag in tags)
    ui.keys("I")
    assert panel(ui).tint is None


class Tally:
    """Annotates as one who reads the chart would, and counts what that takes."""

    def __init__(self, ui):
        self.ui, self.counts = ui, Counter()

    def tap(self, at):
        self.ui.tap(at)
        self.counts["clicks"] += 1

    def keys(self, *chords):
        self.ui.keys(*chords)
        self.counts["keys"] += len(chords)

    def type(self, text):
        # As one event, which saves a repaint for each letter.
        QApplication.sendEvent(QApplication.focusWidget(), QKeyEvent(QEvent.Type.KeyPress, 0, NONE, text))
        self.counts["characters"] += len(text)

    def annotate(self, truth):
        ui, nodes = self.ui, {node.id: node for node in truth.of_kind(Node)}
        for node in (one for one in nodes.values() if one.label not in ("point", "no-box")):
            self.tap(node.centre)
            self.type(node.text)
        for leader in (one for one in truth.of_kind(Edge) if one.label == "wiggly"):
            ui.drag(nodes[leader.start].centre, nodes[leader.end].centre, SHIFT)
            self.counts["drags"] += 1
            if ui.editor.selected[0].text != nodes[leader.end].text:
                self.type(nodes[leader.end].text)
        self.keys("Return", "P")
        for edge in (one for one in truth.of_kind(Edge) if one.text):
            document, texts = ui.editor.document, [nodes[end].text for end in edge.ends]
            drawn = next(e for e in document.of_kind(Edge) if [n.text for n in e.nodes(document)] == texts)
            (ax, ay), (bx, by) = drawn.path(document)[:2]
            self.tap(((ax + bx) / 2, (ay + by) / 2))
            self.keys("Return")
            self.type(edge.text)
        if title := truth.properties.get(TITLE):
            ui.click(panel(ui).title)
            self.counts["clicks"] += 1
            self.type(title)
        self.keys("Return", "Ctrl+Return")
        return dict(self.counts)


@pytest.mark.corpus
def test_two_real_charts_go_from_nothing_to_exports_that_score_zero(launch, tmp_path, corpus):
    images = [
        corpus / "flowchart/corpus" / name for name in ("cbd/normal_295.png", "made/patent_style_small.tif")
    ]
    for folder, files in (("bare", images), ("truth", [image.with_suffix(".txt") for image in images])):
        (tmp_path / folder).mkdir()
        for file in files:
            shutil.copy(file, tmp_path / folder)
    with reading(ReadRequest(tmp_path / "truth"), Report()) as (_, found):
        truths = {sample.name.partition(".")[0]: sample.document for sample in found.samples}
    ui, took = launch(make_team(tmp_path / "team.truthmark", tmp_path / "bare"), "designer"), {}
    for image in images:
        ui.until(lambda name=image.name: ui.name == name and ui.canvas.pixels)
        took[image.stem] = Tally(ui).annotate(truths[image.stem])
    for name in ("first", "second"):
        ui.click(name)
        ui.keys("Ctrl+2", "Return", "Return")
    assert "2 validated" in ui.export("CLEF-IP", tmp_path / "out")
    scores = truthmark.score(tmp_path / "truth", tmp_path / "out", "clef-ip").items
    levels = ("basic", "intermediate", "complete", "proven")
    assert {name: tuple(one[key] for key in levels) for name, one in scores.items()} == dict.fromkeys(
        took, (0, 0, 0, True)
    )
    assert took == {
        "normal_295": {"clicks": 11, "keys": 6, "characters": 152},
        "patent_style_small": {"clicks": 7, "drags": 4, "keys": 6, "characters": 39},
    }
