from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from annotators.core.document import Document
from annotators.domains.boxes.shapes import Box
from review.workflow import drafts, revisions
from review.workflow.workspace import Workspace
from tests.window.scenes import stored, submit


def test_the_team_page_charts_sorts_and_saves(launch, team, tmp_path, monkeypatch):
    submit(team, "page-1.png")
    submit(team, "page-2.png")
    ui = launch(team, "lead")
    ui.click("Team")
    page = ui.shown_page
    assert page.progress.chart.days[-1][1:] == (2, 0)
    assert page.progress.labels.bars[0][:2] == ("door", 2)
    assert page.progress.forecast.text().startswith("No forecast yet")

    ui.click(page.tabBar(), page.tabBar().tabRect(page.indexOf(page.quality)).center())
    table = page.quality.designers
    table.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    assert [table.cells.item(row, 0).text() for row in range(2)] == ["lead", "designer"]
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out.csv"), ""))
    ui.click(page.quality.cards[table].saving)
    assert "\ndesigner,2," in (tmp_path / "out.csv").read_text(encoding="utf-8-sig")


def test_a_validator_finds_a_flag_and_jumps_to_it(launch, team):
    doors = (Box(8.0 * n, 5.0, 8.0 * n + 6, 15.0, id=f"d{n}", label="door") for n in range(40))
    with Workspace.open(team) as workspace:
        work = drafts.Work(stored(team, "page-1.png").item.id, 0, Document(tuple(doors)))
        revisions.submit(workspace.acting_as("designer"), work)
    submit(team, "page-2.png")
    ui = launch(team, "first")
    listing, checks = ui.page.items, ui.page.inspector.checks
    ui.choose(listing.views, "Flagged")
    ui.until(lambda: listing.model.rowCount() == 1)
    ui.click_row(listing.rows, 0)
    ui.tab("Checks")
    assert (ui.name, checks.findings) == ("page-2.png", [])
    assert "unusually large" in checks.list.item(0).text()
    ui.click_row(checks.list, 0)
    assert ui.editor.selection == {"theirs"}
