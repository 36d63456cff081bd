from contextlib import closing

from PySide6.QtWidgets import QApplication

from review.benchmark.portal import posts, tasks
from review.benchmark.portal.posts import Content
from review.benchmark.portal.site import Site
from review.workflow.workspace import Workspace
from tests.portal.contest import PASSWORD, Contest, add_task
from tests.workflow.fixtures import engine, location, new_location, template
from tests.workflow.team import Team

__all__ = ["engine", "location", "new_location", "template"]


def cells(card):
    model = card.rows.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def test_an_admin_manages_tasks_entries_entrants_and_proposals(launch, location, tmp_path):
    with closing(Team(Workspace.open(location))) as team:
        site = Site(team.workspace.store)
        contest = Contest(team, site, add_task(team))
        entrant = contest.register("Designer")
        contest.submit(entrant, 1, method="<b>Half</b>")
        contest.score()
        posts.propose(site, entrant, "metric", Content(title="Another measure"))
        ui = launch(location, "lead")
        ui.keys("Ctrl+6")
        bar = ui.shown_page.tabBar()
        ui.click(bar, bar.tabRect(2).center())
        page = ui.shown_page.tasks
        assert cells(page.board) == [["1", "<b>Half</b>", "Designer", "50.00%", "Public"]]
        ui.click("Hide the entry")
        assert (contest.board(), cells(page.board)[0][-1]) == ([], "Hidden by the organisers")
        ui.click("Show the entry")

        assert cells(page.entrants)[0][1] == "Same name, not linked"
        ui.click("Link to a member…")
        ui.click("Save")
        assert (cells(page.entrants)[0][1], cells(page.board)[0][-1]) == (
            "designer",
            "Its entrant worked on the data",
        )
        ui.click("Reset code…")
        ui.click("Copy")
        ui.click("Close")
        assert contest.accounts.reset_password("designer", QApplication.clipboard().text(), PASSWORD)
        ui.click("Block")
        assert cells(page.entrants)[0][0] == "Designer (blocked)"

        ui.click("Decide…")
        ui.fill(ui.dialog.reply, "Yes")
        ui.click("Approve")
        ui.click("New post…")
        ui.choose(ui.dialog.kind, "Event")
        ui.fill(ui.dialog.title, "Meet")
        ui.click("Publish")
        assert "needs an opening date" in ui.dialog.problem.text()
        ui.fill(ui.dialog.opens, "2030-01-31")
        ui.click("Publish")
        assert [(one.kind, one.reply) for one in posts.listed(site.store, state="approved")] == [
            ("event", ""),
            ("metric", "Yes"),
        ]

        ui.click("New task…")
        ui.fill(ui.dialog.title, "Find Doors")
        ui.click("Create")
        assert "at least one protocol" in ui.dialog.problem.text()
        ui.click(ui.dialog.protocols.boxes["coco"])
        ui.click("Create")
        assert page.tasks.current.name == "find-doors"
        ui.click(page.tasks.buttons.itemAt(1).widget())
        ui.choose(ui.dialog.state, "Closed")
        ui.click("Save")
        made = tasks.named(site.store, "find-doors").settings
        assert (made.state, [one.protocol for one in made.protocols], made.gap_threshold) == (
            "closed",
            ["coco"],
            0.15,
        )
        ui.click("Export the hidden truth…")
        ui.dialog.out.setText(str(tmp_path / "truth"))
        ui.click("Export")
        ui.click("Close")
        assert len(list((tmp_path / "truth").glob("*.png"))) == 2
        ui.click("Remove…")
        ui.click("Remove")
        assert [row[1] for row in cells(page.tasks)] == ["plans"]
