import math
import random
import shutil
import threading
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from annotators.core.document import Document
from annotators.core.report import Report
from annotators.domains.symmetry import growing
from annotators.domains.symmetry.elements import CONTINUOUS, Axis, Ellipse
from annotators.domains.symmetry.lattice import Frieze, Lattice, vertices_of
from annotators.domains.symmetry.panel.strip import SymmetryPanel
from annotators.domains.symmetry.patterns import butterfly, painted, rosette, wall
from review.datasets.files import ReadRequest, reading
from review.datasets.importing import ImportRequest, run_import
from review.workflow import datasets, members
from review.workflow.workspace import Workspace
from tests.window.driver import NONE

AXIS = Axis((200.0, 60.0), (200.0, 340.0), id="axis")
ROSETTE = Ellipse((560.0, 200.0), (560.0, 200.0), (150.0, 150.0), fold=5, id="rosette")


def corner(row, column):
    return (60.0 + 100 * column, 400.0 + 80 * row)


def tiles(rows, columns, slant=0):
    indices = product(range(rows + 1), range(columns + 1))
    return Lattice(vertices_of({(r, c): corner(r, c + slant * r) for r, c in indices}), id="tiles")


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    """Twice the same: a butterfly, a rosette, and a wall of 3 by 5 tiles."""
    folder, chance = tmp_path_factory.mktemp("pictures"), random.Random(3)
    frame = (corner(0, 0), corner(0, 5), corner(3, 5), corner(3, 0))
    figures = [butterfly(chance, AXIS), rosette(chance, ROSETTE), wall(chance, frame, 3, 5)]
    painted(chance, (800, 680), figures).save(folder / "a.png", compress_level=1)
    shutil.copy(folder / "a.png", folder / "b.png")
    return folder


def make_team(path, folder):
    with Workspace.create(path, "lead") as workspace:
        lead = workspace.acting_as("lead")
        for name, role in (("designer", "designer"), ("first", "validator"), ("second", "validator")):
            members.add_member(lead, name, [role])
        run_import(lead, ImportRequest("patterns"), ReadRequest(folder, domain_key="symmetry"), Report())
    return path


@pytest.fixture(scope="module")
def fresh(tmp_path_factory, pictures):
    folder = tmp_path_factory.mktemp("fresh")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRUTHMARK_HOME", str(folder))
        return make_team(folder / "team.truthmark", pictures)


@pytest.fixture
def ui(launch, tmp_path, fresh):
    made = launch(shutil.copy(fresh, tmp_path), "designer")
    made.until(lambda: made.canvas.pixels)
    return made


def panel(ui):
    return ui.page.extras.panel


def hint(ui):
    return ui.page.status.hint.text()


def hold(ui, *shapes):
    ui.editor.apply(Document(shapes), {shapes[-1].id})
    ui.settle()


def last(ui):
    return ui.elements[-1]


def near(expected):
    """As exactly as the screen's pixels allow."""
    return pytest.approx(expected, abs=2)


def score(ui):
    return float(panel(ui).score.text().split()[-1])


def colours(ui, points):
    image = ui.window.grab().toImage()
    return np.array([image.pixelColor(ui.on_screen(point)).getRgb()[:3] for point in points], float)


def gap(first, second):
    return np.median(np.abs(first - second).max(axis=1))


def side(ui, number):
    handles = last(ui).handles(10 / ui.canvas.view.scale)
    return next(one.at for one in handles if (one.role, one.number) == ("side", number))


def test_axes_are_dragged_or_paired_and_snap_only_when_asked(ui):
    ui.drag((210, 60), (194, 340))
    rough = last(ui)
    assert (*rough.start, *rough.end) == near((210, 60, 194, 340))
    before = score(ui)
    ui.keys("W")
    assert (last(ui).start[0], last(ui).end[0]) == pytest.approx((200, 200), abs=1)
    assert score(ui) > max(before, 0.9)
    ui.keys("Ctrl+Z")
    assert ui.elements == (rough,)
    ui.keys("Ctrl+Shift+Z")
    ui.drag(last(ui).end, (230, 300))
    assert (len(ui.elements), last(ui).end) == (1, near((230, 300)))

    assert "snaps" in hint(ui)
    ui.keys("P")
    assert "mirror image" in hint(ui)
    ui.tap((120, 100), (280, 100), (150, 330), (250, 330))
    ui.keys("Return")
    assert (len(ui.elements), last(ui).start[0], last(ui).end[0]) == near((2, 200, 200))
    ui.keys("?")
    assert [one.ambiguous for one in ui.elements] == [False, True]
    assert ui.button("Ambiguous").isChecked()
    ui.click("Ambiguous")
    assert not last(ui).ambiguous
    assert not ui.button("Ambiguous").isChecked()


def test_ellipses_are_drawn_reshaped_and_given_their_fold(ui):
    ui.keys("O")
    ui.drag((560, 200), (710, 200))
    ui.tap((560, 350))
    assert (*last(ui).centre, *last(ui).semi_axes) == near((560, 200, 150, 150))
    folds = [last(ui).fold]
    for key in (".", ",", "2", ",", "9", "0"):
        ui.keys(key)
        folds.append(last(ui).fold)
    assert folds == [5, 6, 5, 2, CONTINUOUS, 9, CONTINUOUS]
    assert panel(ui).fold.text() == "continuous"
    ui.drag((560, 200), (580, 170))
    assert (*last(ui).centre, *last(ui).middle) == near((580, 170, 560, 200))
    ui.drag((710, 200), (640, 280))
    assert (last(ui).semi_axes[0], last(ui).angle_degrees) == near((113, 45))

    ui.keys("Del", "I")
    ui.tap(*((400 + 200 * math.cos(turn), 300 + 100 * math.sin(turn)) for turn in (0, 1.2, 2.5, 3.8, 5)))
    assert (*last(ui).middle, *last(ui).semi_axes) == pytest.approx((400, 300, 200, 100), abs=3)

    ui.keys("Del", "O")
    ui.drag((560, 200), (710, 200))
    ui.keys("D", "A")
    assert last(ui).semi_axes == near((150, 150)), "a circle in sight is kept on leaving"


@pytest.mark.parametrize("turned_view", [False, True])
def test_the_image_is_shown_mirrored_and_turned_over_itself(ui, turned_view):
    ui.keys("E", *["]"] * turned_view)
    off_axis = replace(AXIS, start=(250.0, 60.0), end=(250.0, 340.0))
    band = list(product(range(190, 240, 6), range(110, 300, 12)))
    rays = list(product(range(50, 135, 12), np.arange(0, math.tau, 0.3)))

    def disc(turn):
        return [(560 + r * math.cos(angle + turn), 200 + r * math.sin(angle + turn)) for r, angle in rays]

    for wrong, right, points, sources in (
        (off_axis, AXIS, band, [(500 - x, y) for x, y in band]),
        (replace(ROSETTE, fold=2), ROSETTE, disc(0), disc(math.pi)),
    ):
        ui.editor.apply(Document())
        own, other = colours(ui, points), colours(ui, sources)
        unlike = np.abs(own - other).max(axis=1) > 60
        assert unlike.sum() > 20
        hold(ui, wrong)
        for mode, expected in (("Blend", (own + other) / 2), ("Difference", abs(own - other)), ("None", own)):
            ui.click(mode)
            assert gap(colours(ui, points)[unlike], expected[unlike]) < 15, mode
        hold(ui, right)
        ui.click("Difference")
        assert gap(colours(ui, points), 0) < 15


def test_the_preview_follows_the_drag_and_flickers(ui):
    points = list(product(range(190, 240, 6), range(110, 300, 12)))
    own = colours(ui, points)
    ui.keys("Shift+B")
    ui.press((250, 60))
    ui.hover((250, 340))
    off = score(ui)
    for changed in (True, False):
        ui.until(lambda: (np.abs(colours(ui, points) - own).mean() > 10) == changed)  # noqa: B023
    ui.hover((200, 340))
    assert score(ui) != off
    ui.keys("Esc")
    assert (ui.elements, panel(ui).subject, gap(colours(ui, points), own)) == ((), None, 0)


def test_lattices_and_friezes_are_drawn_extended_and_erased(ui):
    ui.keys("G")
    ui.tap(corner(0, 0), corner(0, 1), corner(1, 0))
    ui.drag(side(ui, 1), corner(0.5, 3))
    ui.drag(side(ui, 3), corner(2, 1.5))
    assert set(last(ui).tiles) == set(product(range(2), range(3)))
    ui.drag(last(ui).points[1, 2], (270, 490))
    assert last(ui).tiles[0, 1][2] == last(ui).tiles[1, 2][0] == near((270, 490))
    assert {(v.row, v.column) for v in last(ui).vertices if v.pinned} == {(0, 0), (0, 1), (1, 0), (1, 2)}
    ui.keys("U")
    ui.drag(corner(0.5, 1.5), corner(0.5, 2.5))
    ui.tap(corner(2.5, 0.5))
    assert set(last(ui).tiles) == {(0, 0), (1, 0), (1, 1), (1, 2), (2, 0)}
    ui.tap((700, 30))
    assert "Start on a lattice" in ui.notice

    ui.keys("Del", "Y")
    ui.tap(corner(0, 1), corner(0, 2), corner(1, 1))
    ui.keys("J")
    assert (type(last(ui)), len(last(ui).tiles)) == (Frieze, 5)
    ui.keys("Ctrl+C", "D", "Ctrl+V")
    assert (ui.name, len(last(ui).tiles), len(panel(ui).strip.evidence.tiles)) == ("b.png", 5, 5)


def test_grow_is_one_step_that_keeps_placed_vertices_and_can_be_cancelled(ui, tmp_path, monkeypatch):
    ui.keys("Shift+G")
    ui.tap(corner(1, 1), corner(1, 2), corner(2, 2), corner(2, 1))
    (seed,) = ui.elements
    ui.keys("J")
    assert len(last(ui).tiles) == 15
    assert set(seed.vertices) < set(last(ui).vertices)
    assert all(math.dist(at, corner(r + 1, c + 1)) < 8 for (r, c), at in last(ui).points.items())
    ui.keys("Ctrl+Z")
    assert ui.elements == (seed,)

    go_on, grown = threading.Semaphore(0), growing.grown
    monkeypatch.setattr(growing, "grown", lambda *given: go_on.acquire(timeout=20) and grown(*given))
    handle, job = ui.window.windowHandle(), ui.page.extras.job
    # The driver's own keys would wait for Grow to end.
    for key in (Qt.Key.Key_Escape, Qt.Key.Key_D):
        QTest.keyClick(handle, Qt.Key.Key_J, NONE)
        assert job.cancel_button.isVisible()
        QTest.keyClick(handle, key, NONE)
        go_on.release()
        ui.settle()
        assert not job.running
        assert ui.elements == ((seed,) if ui.name == "a.png" else ())
    assert ui.name == "b.png"
    ui.keys("A")
    assert ui.elements == (seed,)

    with Workspace.open(tmp_path / "team.truthmark") as workspace:
        plans = datasets.create(workspace.acting_as("lead"), "plans")
    desk = ui.bench.desk
    patterns = desk.dataset
    desk.reload()
    hold(ui, seed)
    QTest.keyClick(handle, Qt.Key.Key_J, NONE)
    desk.open_dataset(plans.id)
    ui.until(lambda: not isinstance(panel(ui), SymmetryPanel))
    go_on.release()
    ui.settle()
    assert (job.running, ui.elements) == (False, ())
    desk.open_dataset(patterns.id)
    ui.until(lambda: ui.elements)
    assert ui.elements == (seed,)


def test_the_strip_puts_bad_tiles_first_and_erases_them_without_moving_a_button(ui):
    hold(ui, tiles(3, 7).keeping([*product(range(3), range(5)), (0, 5), (1, 5), (2, 5)]))
    strip = panel(ui).strip
    assert set(strip.evidence.tiles[:3]) == strip.evidence.bad == {(0, 5), (1, 5), (2, 5)}
    red, green, _ = ui.colour_at(corner(1.5, 5.5))
    ui.editor.select(())
    plain = ui.colour_at(corner(1.5, 5.5))
    assert red - green > plain[0] - plain[1] + 30
    ui.keys("E")
    ui.tap(corner(1.5, 1.5))
    names = ("Grow", "Ambiguous", "Erase this tile", "Erase the red")
    places = [ui.button(name).pos() for name in names]
    ui.click(strip, strip.places()[0].center())
    ui.click("Erase this tile")
    ui.click("Erase this tile")
    assert (len(last(ui).tiles), len(strip.evidence.bad)) == (16, 1)
    ui.click("Erase the red")
    assert set(last(ui).tiles) == set(product(range(3), range(5)))
    assert [ui.button(name).pos() for name in names] == places
    assert ui.window.minimumSizeHint().width() <= 1280


def test_a_large_lattice_shows_the_handles_near_the_pointer_and_drags_them(ui):
    points = {(r, c): (100.0 + 60 * c, 80.0 + 60 * r) for r, c in product(range(10), range(11))}
    hold(ui, Lattice(vertices_of(points), id="large"))
    here, far = points[1, 2], points[8, 8]
    ui.hover(points[1, 1])
    assert ui.colour_at(here) == (255, 255, 255) != ui.colour_at(far)
    ui.drag(far, (far[0] + 15, far[1]))
    assert last(ui).points[8, 8] == near((far[0] + 15, far[1]))
    assert last(ui).tiles == replace(last(ui)).tiles


def test_the_checks_tab_offers_the_shortest_vectors(ui):
    hold(ui, tiles(2, 3, slant=1))
    ui.tab("Checks")
    checks = ui.page.inspector.checks
    ui.until(lambda: checks.findings)
    assert [finding.code for finding in checks.findings] == ["not-shortest"]
    ui.click("Use the shortest vectors (Q)")
    assert sorted(math.hypot(*vector) for vector in last(ui).basis[1:]) == [80, 100]
    ui.until(lambda: not checks.findings)


def test_a_validator_gets_the_previews_and_zones_and_changes_nothing(ui):
    hold(ui, AXIS, ROSETTE, tiles(3, 5))
    ui.keys("Ctrl+Return")
    ui.click("first")
    ui.keys("Ctrl+2")
    ui.until(lambda: panel(ui).strip.evidence.images)
    submitted = ui.elements
    assert (panel(ui).subject, score(ui) > 0.9) == (AXIS, True)
    ui.click("Difference")
    assert gap(colours(ui, product((140, 260), range(100, 300, 20))), 0) < 15
    seen = []
    for _ in submitted:
        ui.keys("Tab")
        seen.append(panel(ui).subject)
        with_zone = ui.canvas.grab().toImage()
        ui.keys("Shift+Z")
        assert ui.canvas.grab().toImage() != with_zone
        ui.keys("Shift+Z", "W", "J", ".", "?", "Q", "Del")
        assert ui.elements == submitted
        if isinstance(seen[-1], Lattice):
            assert len(panel(ui).strip.evidence.tiles) == 15
            offered = [one.text() for one in panel(ui).findChildren(QPushButton) if one.isVisible()]
            assert offered == ["Tolerance"]
    assert sorted(seen, key=submitted.index) == list(submitted)
    assert ui.window.minimumSizeHint().width() <= 1280
    # Here a digit pins a fault, and sets no fold.
    ui.editor.select({ROSETTE.id})
    ui.keys("3", "Esc")
    assert ui.elements == submitted


@pytest.mark.corpus
def test_photographs_go_from_drawing_through_review_to_exports_that_read_back(
    launch, tmp_path, pictures, corpus
):
    folder = tmp_path / "photos"
    folder.mkdir()
    shutil.copy(pictures / "a.png", folder)
    for name in ("iccv17/refs_001.jpg", "park-lattice/wild_w-018.jpg"):
        shutil.copy(corpus / "symmetry/corpus" / name, folder)
    ui, drawn = launch(make_team(tmp_path / "team.truthmark", folder), "designer"), {}
    for tool, points, keys in (
        ("O", [(560, 200), (710, 200), (560, 350)], ["W"]),
        ("R", [(150, 20), (146, 150)], ["W", "?"]),
        ("G", [(212, 240), (266, 241), (213, 167)], ["J"]),
    ):
        ui.until(lambda: ui.canvas.pixels)
        ui.keys(tool)
        ui.tap(*points)
        ui.keys(*keys)
        drawn[ui.name] = ui.elements
        ui.keys("Ctrl+Return")
    (ellipse,), (axis,), (lattice,) = drawn.values()
    assert (ellipse.fold, axis.ambiguous, len(lattice.tiles) > 20) == (5, True, True)
    for name in ("first", "second"):
        ui.click(name)
        ui.keys("Ctrl+2", "Return", "Return", "Return")
    for title, key in (("Truthmark XML", "xml"), ("Symmetry text", "symmetry-text")):
        assert "3 validated" in ui.export(title, tmp_path / key)
        report = Report()
        with reading(ReadRequest(tmp_path / key), report) as (found, collection):
            back = {one.name.rpartition("/")[2]: one.document.elements for one in collection.samples}
        assert (found, report.failed, back.keys()) == (key, False, drawn.keys())
        for name, (shape,) in drawn.items():
            assert [replace(one, id=shape.id) for one in back[name]] == [shape]
