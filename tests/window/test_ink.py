"""Grouping, naming and relating ink with real events."""

import shutil
from itertools import combinations

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QComboBox

import truthmark
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.domains.ink.elements import Relation
from review.datasets.files import ReadRequest
from review.datasets.importing import ImportRequest, run_import
from review.workflow.workspace import Workspace
from tests.ink.written import DERIVATIVE, ENERGY, EULER, LIMIT, PYTHAGORAS, meaning, truth_of, write_bare
from tests.window.driver import NONE
from tests.window.ink_scenes import hint, make_ink_team, named, on, panel, proposal, scribble, trace

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def writing(launch, tmp_path):
    def start(*numbers, latex=False, member="lead", labels=None):
        folder = write_bare(tmp_path / "ink", *numbers, latex=latex)
        ui = launch(make_ink_team(tmp_path / "team.truthmark", folder, labels), member)
        ui.until(lambda: ui.canvas.ink)
        return ui

    return start


@pytest.fixture
def energy(writing):
    """E = mc², named but not related, with the keyboard on the canvas."""
    ui = writing(ENERGY, latex=True)
    ui.keys("Return")
    ui.type("E=mc2")
    ui.keys("Esc")
    return ui


def test_tab_passes_through_the_class_field_until_it_is_used(writing):
    ui = writing(ENERGY)
    field = panel(ui).naming.field
    field.setFocus(Qt.FocusReason.BacktabFocusReason)
    ui.keys("Tab")
    assert not field.hasFocus()
    ui.keys("Shift+Tab")
    ui.type("E")
    before = proposal(ui)
    ui.keys("Tab")
    assert field.hasFocus()
    assert [one[0] for one in named(ui)] == ["E"]
    assert min(proposal(ui)) > max(before)


def relations(ui):
    get = ui.editor.document.get
    return [(get(r.start).label, r.label, get(r.end).label) for r in ui.editor.document.of_kind(Relation)]


def test_strokes_are_grouped_by_click_swipe_lasso_and_shift(writing):
    ui = writing(EULER)
    assert panel(ui).left.text() == "12 ungrouped"
    ui.tap(on(ui, 0))
    ui.type("e")
    trace(ui, (265, 30), (265, 55), (265, 80))
    ui.type("=")
    trace(ui, (108, 20), (178, 20), (178, 88), (108, 88), (108, 26))
    ui.type("+")
    assert len(ui.canvas.ink.strokes[2].points) == 1
    ui.tap(on(ui, 2))
    assert ("", 2) in named(ui)
    ui.tap(on(ui, 1), on(ui, 8), held=SHIFT)
    assert ("", 1, 2, 8) in named(ui)
    ui.tap(on(ui, 8), held=SHIFT)
    ui.type("i")
    assert named(ui) == [("e", 0), ("i", 1, 2), ("+", 6, 7), ("=", 9, 10)]
    assert panel(ui).left.text() == "5 ungrouped"


def test_split_and_merge_ask_for_the_new_names_and_can_be_undone(energy):
    ui, before = energy, named(energy)
    ui.tap(on(ui, 3))
    ui.keys("U")
    ui.type("--")
    assert named(ui)[1:3] == [("-", 3), ("-", 4)]
    ui.keys("Esc", "E")
    ui.tap(on(ui, 3))
    ui.tap(on(ui, 4), held=SHIFT)
    ui.keys("J")
    ui.type("=")
    assert named(ui) == before
    ui.keys("Ctrl+Z", "Ctrl+Z")
    assert named(ui)[1:3] == [("-", 3), ("-", 4)]
    ui.keys("Ctrl+Y", "Ctrl+Y")
    assert named(ui) == before


def test_keys_grow_shrink_skip_complete_and_undo(writing):
    ui = writing(EULER)
    ui.keys("Return", *["Left"] * 4)
    assert proposal(ui) == [0]
    ui.keys("Right")
    assert proposal(ui) == [0, 1]
    ui.keys("Left")
    ui.type("e")
    ui.keys("Tab")
    assert proposal(ui) == [3, 4, 5]
    ui.type("\\p")
    assert {"\\pi", "\\pm", "\\phi"} <= {made.text() for made in panel(ui).naming.buttons}
    first = panel(ui).naming.choice
    ui.keys("Down")
    ui.saved()
    ui.keys("Return")
    assert (first, named(ui)[-1]) == ("\\pm", ("\\pi", 3, 4, 5))
    ui.type("+7")
    ui.keys("Backspace")
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Backspace, NONE, "", True)
    QApplication.sendEvent(QApplication.focusWidget(), held)
    ui.type("1=0")
    assert proposal(ui) == [1, 2]
    # One letter too many is no shortcut: S would skip the item.
    ui.type("is")
    assert "Nothing is left" in panel(ui).naming.note.text()
    ui.keys("Return")
    assert meaning(ui.editor.document) == meaning(truth_of(EULER))


def test_the_files_latex_is_offered_in_order(writing):
    ui = writing(LIMIT, latex=True)
    ui.keys("Return")
    assert "Enter for \\lim" in hint(ui)
    # The Enter after a whole name belongs to that name.
    ui.type("\\lim")
    ui.keys("Return")
    assert named(ui) == [("\\lim", 0, 1, 2, 3)]
    ui.keys(*["Return"] * 10)
    assert meaning(ui.editor.document) == meaning(truth_of(LIMIT))
    assert panel(ui).reading.verdict.text() == "Agrees"

    ui.canvas.repaint()
    plates = [tag.plate for tag in panel(ui).tags.placed]
    shift = QPointF(ui.canvas.view.transform.dx(), ui.canvas.view.transform.dy())
    inked = [
        ui.canvas.view.transform.map(QPointF(*p)) - shift for s in ui.canvas.ink.strokes for p in s.points
    ]
    assert len(plates) >= 10
    assert not any(one.intersects(other) for one, other in combinations(plates, 2))
    assert not any(plate.contains(point) for plate in plates for point in inked)


def test_enter_keeps_a_name_and_half_a_name_stays_behind(writing):
    ui = writing(ENERGY, latex=True)
    ui.tap(on(ui, 5))
    ui.type("\\al")
    ui.tap(on(ui, 6))
    ui.type("c")
    ui.keys("Tab")
    ui.tap(on(ui, 6))
    ui.keys("Return", "Return")
    assert named(ui) == [("", 5), ("c", 6)]


def test_the_palette_names_and_a_designer_adds_no_class(writing):
    ui = writing(PYTHAGORAS, member="designer")
    grid = ui.page.inspector.labels.grid
    ui.tap(on(ui, 0))
    for name in ("\\alpha", "2"):
        ui.click(grid, grid.cells()[name].center().toPoint())
    ui.type("Q")
    ui.keys("Return")
    assert "An admin can add it" in panel(ui).naming.note.text()
    assert (len(grid.cells()), named(ui)) == (101, [("\\alpha", 0), ("2", 1)])


def test_a_diagram_has_its_own_labels_and_the_room_of_the_typeset_view(writing):
    ui = writing(ENERGY, labels=LabelSet.named(["arrow", "process"]))
    ui.tap(on(ui, 5))
    ui.type("2")
    ui.tap(on(ui, 6))
    ui.type("a")
    ui.keys("Return", "Esc", "P")
    assert named(ui) == [("process", 5), ("arrow", 6)]
    assert "mathematics only" in ui.notice
    assert ui.page.extras.stage.height() - ui.canvas.height() < 50


def test_a_relation_is_dragged_with_a_guess_that_a_key_changes(energy):
    ui = energy
    ui.keys("R")
    ui.drag(on(ui, 6), on(ui, 7))
    assert relations(ui) == [("c", "Sup", "2")]
    ui.keys("C")
    assert relations(ui) == [("c", "Sub", "2")]
    ui.keys("1")
    assert relations(ui) == [("c", "Right", "2")]
    ui.drag(on(ui, 5), on(ui, 7))
    assert [(start, end) for start, _, end in relations(ui)] == [("m", "2")]
    ui.keys("P")
    assert meaning(ui.editor.document) == meaning(truth_of(ENERGY))
    assert "Replaced 1" in ui.notice


def test_the_typeset_view_follows_edits_and_the_selection_both_ways(energy):
    ui, reading = energy, panel(energy).reading
    ui.keys("P")
    assert (reading.latex.text(), reading.verdict.text()) == ("E = mc^{2}", "Agrees")
    view = reading.ours
    places = {ui.editor.document.get(p.symbol_id).label: view.place_of(p) for p in view.typeset.pieces}

    def lit():
        image = ui.window.grab().toImage()

        def colour(at):
            return image.pixelColor(view.mapTo(ui.window, at))

        tops = {
            name: QPointF(place.center().x(), place.top() + 1).toPoint() for name, place in places.items()
        }
        return [name for name, top in tops.items() if colour(top) != colour(QPoint(1, 1))]

    assert lit() == []
    ui.tap(on(ui, 5))
    assert lit() == ["m"]
    ui.click(view, places["2"].center().toPoint())
    assert ([one.label for one in ui.editor.selected], lit()) == (["2"], ["2"])
    ui.keys("C")
    assert (reading.latex.text(), reading.verdict.text()) == ("E = mc_{2}", "Differs")


def test_the_checks_tab_fixes_a_prime(writing):
    ui = writing(DERIVATIVE, latex=True)
    ui.keys(*["Return"] * 13)
    right = meaning(ui.editor.document)
    assert right == meaning(truth_of(DERIVATIVE))
    ui.tap(on(ui, 2))
    ui.keys("C")
    ui.tab("Checks")
    checks = ui.page.inspector.checks
    ui.until(lambda: "prime" in [finding.code for finding in checks.findings])
    ui.click("Fix primes and class names (Q)")
    assert meaning(ui.editor.document) == right
    ui.until(lambda: not checks.findings)


def test_the_next_item_begins_with_grouping_and_the_keyboard_on_the_canvas(writing):
    ui = writing(ENERGY, PYTHAGORAS, EULER)
    ui.keys("Return")
    ui.type("E=mc2")
    ui.keys("Return", "Ctrl+Return")
    assert (ui.name, ui.canvas.tool.name) == ("ink-2.inkml", "Group")
    ui.keys("Return")
    ui.type("a\\al")
    ui.click("Skip")
    assert (ui.name, ui.canvas.hasFocus(), panel(ui).naming.field.text()) == ("ink-3.inkml", True, "")


def test_a_dataset_of_boxes_takes_the_place_of_ink_and_gives_it_back(launch, tmp_path, scans):
    path = make_ink_team(tmp_path / "team.truthmark", write_bare(tmp_path / "ink", ENERGY))
    with Workspace.open(path) as workspace:
        run_import(workspace.acting_as("lead"), ImportRequest("plans"), ReadRequest(scans), Report())
    ui = launch(path, "lead")
    ui.keys("Return")
    ui.type("E=mc2")
    (chooser,) = (
        box for box in ui.window.findChildren(QComboBox) if box.findText("plans") >= 0 and box.isVisible()
    )
    ui.choose(chooser, "plans")
    assert (panel(ui).view, ui.canvas.tool.name, ui.canvas.content.tagged) == (None, "Box", None)
    assert "Drag a box" in hint(ui)
    ui.choose(chooser, "math")
    assert ("".join(name for name, *_ in named(ui)), panel(ui).left.text()) == ("E=mc2", "All grouped")


def test_stroke_order_is_numbered_and_replayed(writing):
    ui = writing(ENERGY)
    plain = ui.canvas.grab().toImage()
    ui.keys("O")
    assert ui.canvas.grab().toImage() != plain
    ui.keys("O")
    assert ui.canvas.grab().toImage() == plain

    def darkness(stroke):
        image, at = ui.window.grab().toImage(), ui.on_screen(on(ui, stroke))
        near = (image.pixelColor(at + QPoint(dx, dy)) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
        return 255 - min(colour.lightness() for colour in near)

    ui.keys("Shift+O")
    clock = panel(ui).replay.clock
    clock.setCurrentTime(clock.duration() // 2)
    assert darkness(0) > 150 > 50 > darkness(7)
    ui.keys("Shift+O")
    assert ui.canvas.grab().toImage() == plain


def test_a_written_sample_survives_closing_and_becomes_an_item(launch, tmp_path):
    ui = launch(make_ink_team(tmp_path / "team.truthmark"), "lead")
    ui.click("Write…")
    for at in (QPoint(100, 100), QPoint(300, 100), QPoint(500, 100)):
        scribble(ui, at)
    ui.keys("Ctrl+Z")
    ui.fill(ui.dialog.latex, "11")
    ui.keys("Esc")
    assert (ui.dialog, ui.listed) == (None, [])
    ui.click("Write…")
    assert (len(ui.dialog.pad.strokes), ui.dialog.latex.text()) == (2, "11")
    ui.click("Add")
    ui.until(lambda: ui.canvas.ink)
    assert [stroke.points for stroke in ui.canvas.ink.strokes] == [((x, 100), (x, 160)) for x in (100, 300)]
    ui.keys(*["Return"] * 4)
    assert relations(ui) == [("1", "Right", "1")]
    ui.keys("Ctrl+Shift+N")
    assert ui.dialog.pad.strokes == ()


@pytest.mark.corpus
def test_two_real_files_go_from_bare_ink_to_exports_that_agree(launch, tmp_path, corpus):
    typed = {
        "001-equation000": ("y=Ax+A2", "y = Ax + A^{2}"),
        "KME2G3_6_sub_63": ("-a1F(ax+b)+C", r"\frac{1}{a} F(ax + b) + C"),
    }
    (tmp_path / "ink").mkdir()
    for stem in typed:
        shutil.copy(corpus / f"ink/corpus/inkml/unannotated2012/{stem}.inkml", tmp_path / "ink")
    ui = launch(make_ink_team(tmp_path / "team.truthmark", tmp_path / "ink"), "designer")
    for keys, latex in typed.values():
        ui.keys("Return")
        ui.type(keys)
        ui.keys("Return")
        assert (panel(ui).reading.latex.text(), panel(ui).left.text()) == (latex, "All grouped")
        ui.keys("Ctrl+Return")
    for name in ("first", "second"):
        ui.click(name)
        ui.keys("Ctrl+2", "Return", "Return")
    for title, folder in (("Label graph", "lg"), ("InkML", "inkml")):
        assert "2 validated" in ui.export(title, tmp_path / folder)
    assert [len(list((tmp_path / key).rglob(f"*.{key}"))) for key in ("lg", "inkml")] == [2, 2]
    for truth, result in (("lg", "inkml"), ("inkml", "lg")):
        scores = truthmark.score(tmp_path / truth, tmp_path / result, "crohme")
        assert {name: (one["D_B"], one["D_E"]) for name, one in scores.items.items()} == dict.fromkeys(
            typed, (0, 0)
        )
        assert scores.summary["expression_rate"] == 1
