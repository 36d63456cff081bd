"""The Score page."""

import sys
from contextlib import closing

from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor

from annotators.core.document import Document
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.degrade.models import library
from annotators.degrade.recipe import Noise, Recipe
from annotators.degrade.suites import write_tests
from annotators.degrade.symbols import SymbolTest
from review.benchmark.pictures import COLOURS
from review.benchmark.running import join_command
from review.datasets import releases
from review.workflow.workspace import Workspace
from tests.benchmarking.systems import MATCHER, written
from tests.formats.making import sample
from tests.workflow.team import Team, drawing


def show_tab(ui, tabs, title):
    at = next(at for at in range(tabs.count()) if tabs.tabText(at).startswith(title))
    ui.click(tabs.tabBar(), tabs.tabBar().tabRect(at).center())


def texts(view):
    model = view.model()
    return [
        [model.index(row, at).data() for at in range(model.columnCount())] for row in range(model.rowCount())
    ]


def has_colour(widget, name):
    image = widget.grab().toImage()
    places = ((x, y) for y in range(0, image.height(), 4) for x in range(image.width()))
    return any(image.pixel(x, y) == QColor(name).rgb() for x, y in places)


def test_two_systems_are_compared_and_what_both_fail_goes_back_to_review(launch, team, tmp_path):
    with closing(Team(Workspace.open(team))) as people:
        for name in ("page-1", "page-2"):
            people.validate(name, drawing(3))
        releases.create(people.lead, people.dataset, "v1", Report())
        people.validate("page-10", drawing(3))
    for system, found in {"good": (3, 2), "poor": (0, 2)}.items():
        samples = [
            sample(f"page-{at}.png", document=drawing(n) if n else Document())
            for at, n in enumerate(found, 1)
        ]
        written(Collection("boxes", samples), samples, tmp_path / system)
    ui = launch(team, "lead")
    ui.keys("Ctrl+6")
    tab = ui.shown_page.results
    view, items = tab.comparison, tab.comparison.items
    ui.choose(tab.protocol, "Symbol localisation")
    ui.choose(tab.truth, "Release v1")
    for system in ("poor", "good"):
        ui.pick_in_file_dialog(tmp_path / system)
        ui.click("Add folder…")
    assert [row[:3] for row in texts(view.ranking)] == [
        ["1", "good", "90.91% (80.00% to 100.00%)"],
        ["2", "poor", "50.00% (0.00% to 80.00%)"],
    ]
    heads = view.ranking.horizontalHeader()
    ui.click(heads.viewport(), QPoint(heads.sectionViewportPosition(2) + 20, 10))
    assert [row[1] for row in texts(view.ranking)] == ["poor", "good"]
    show_tab(ui, view, "Confusions")
    ui.click_row(view.confusions.commonest, 0)
    assert view.confusions.about.text().startswith(
        "Truth “door”, result “(nothing)”: 1, 16.67% of the row (95%"
    )

    show_tab(ui, view, "Items")
    assert [row[0] for row in texts(items.rows)] == ["page-1", "page-2"]
    ui.click(items.only_failed)
    assert texts(items.rows) == [["page-2", "80.00%", "2", "2 of 2"]]
    assert texts(items.errors) == [["1", "Missed", "“door” (every system)"]]
    assert has_colour(items.canvas, COLOURS["missed"])
    ui.click("Send back to review…")
    assert "Every system disagrees" in ui.dialog.reason.text()
    ui.click("Send back")
    assert tab.message.text() == "page-2.png is in review again."
    assert ui.window.view.desk.tally.states["in-review"] == 1
    ui.pick_in_file_dialog(tmp_path)
    ui.click("Export report…")
    assert (tmp_path / "Report on plans, release v1" / "report.html").is_file()
    ui.click_row(items.errors, 0)
    ui.click("Open item")
    assert (ui.name, ui.editor.selection) == ("page-2.png", {"e2"})

    ui.keys("Ctrl+6")
    ui.fill(tab.options.fields["threshold"], "7")
    assert (view.isVisible(), tab.export_button.isEnabled()) == (False, False)
    ui.click("Score again")
    assert "“Threshold” takes a number from 0 up to 1" in tab.nothing.text.text()


def test_the_template_matcher_on_generated_tests_gives_a_degradation_chart(launch, team, tmp_path):
    recipes = {"ideal": Recipe(), "snow": Recipe(noise=Noise(0, 1, 0, 1, 0.5))}
    tests = [SymbolTest(name, library()[:5], recipe, 2, seed=1, size=128) for name, recipe in recipes.items()]
    write_tests("small", tests, tmp_path / "suite", Report())
    ui = launch(team, "lead")
    ui.keys("Ctrl+6")
    tab = ui.shown_page.series
    show_tab(ui, ui.shown_page, "Series")
    ui.pick_in_file_dialog(tmp_path / "suite")
    ui.click("Choose a folder…")
    assert tab.nothing.title.text() == "small has 2 tests"
    ui.click("Run a recogniser…")
    ui.dialog.command.setText(join_command([sys.executable, str(MATCHER)]))
    ui.dialog.out.setText(str(tmp_path / "results"))
    ui.click("Run")
    assert tab.message.text().startswith("Ran on 4 items of 2 tests")
    assert tab.by_method.isVisible()
    (chart,) = tab.by_method.charts
    (line,) = chart.lines
    assert (chart.y_title, line.name, line.points[0]) == ("Degradation index", "template_matcher", (0, 0))
    assert line.points[1][1] >= 0.5
    show_tab(ui, tab.tabs, "Tables")
    ui.click_row(tab.table, 1)
    ui.click("Examine this test")
    show_tab(ui, tab.comparison, "Items")
    assert tab.comparison.items.canvas.content.picture is not None
    assert texts(tab.comparison.items.errors)[0][1] in ("Wrong", "Missed")
    ui.click("Back to the series")
    assert tab.table.isVisible()
