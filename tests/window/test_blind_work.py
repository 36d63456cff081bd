from PySide6.QtWidgets import QAbstractButton, QLabel, QTabBar

from review.quality import blind
from review.workflow import datasets, drafts, revisions, verdicts
from review.workflow.workspace import Workspace
from tests.window.scenes import make_team, stored, submit, write_images
from tests.window.test_team_server import Lab, saved_text
from tests.workflow.team import attempts_on, drawing


def all_that_shows(ui):
    texts = [
        (one.text(), one.toolTip(), one.isEnabled())
        for kind in (QLabel, QAbstractButton)
        for one in ui.window.findChildren(kind)
        if one.isVisible()
    ]
    tabs = [bar.tabText(at) for bar in ui.window.findChildren(QTabBar) for at in range(bar.count())]
    commands = [one.text() for one in ui.window.actions() if one.isEnabled()]
    return texts, tabs, commands, ui.page.items.grab().toImage(), ui.canvas.grab().toImage()


def test_a_gold_check_cannot_be_told_from_an_untouched_item(launch, team, scans, tmp_path):
    (tmp_path / "twin").mkdir()
    twin = launch(make_team(tmp_path / "twin" / team.name, scans), "designer")
    untouched = all_that_shows(twin)
    twin.window.close()

    submit(team, "page-1.png", "lead")
    with Workspace.open(team) as workspace:
        for name in ("first", "second"):
            truth = verdicts.approve(workspace.acting_as(name), stored(team, "page-1.png").item)
    lead = launch(team, "lead")
    lead.window.commands["rules"].trigger()
    lead.settle()
    lead.fill(lead.dialog.shares.gold, "100")
    lead.click("Save")
    lead.window.close()

    ui = launch(team, "designer")
    ui.keys("N")
    assert ui.name == "page-1.png"
    assert all_that_shows(ui) == untouched
    ui.drag((50, 50), (150, 120))
    ui.keys("Ctrl+Return")
    assert (ui.name, ui.notice) == ("page-2.png", "Submitted page-1.png for review.")
    assert stored(team, "page-1.png").item == truth
    with Workspace.open(team) as workspace:
        assert attempts_on(workspace, truth.id)[0].outcome[:4] == (1, 0, 0, 0)


def test_a_duplicate_that_was_fetched_ahead_is_drawn_blind_in_an_outage(server, launch, tmp_path):
    lab = Lab(server, launch).found(write_images(tmp_path / "pages", [f"p{at}.png" for at in range(1, 4)]))
    item = lab.view("p2.png").item
    with lab.workspace() as workspace:
        lead = workspace.acting_as(lab.name("lead"))
        revisions.submit(lead, drafts.Work(item.id, 0, drawing(2)))
        # The stock now holds its neighbour p2 as it really is.
        ui = lab.window("designer")
        ui.until(lambda: ui.name == "p1.png" and ui.bench.stock.view(item.id))
        blind.set_sampling(lead, datasets.named(workspace, "plans"), duplicate_percent=100)
    ui.drag((50, 50), (150, 100))
    ui.until(lambda: (view := ui.bench.stock.view(item.id)) and view.item.state == "open")
    ui.settle()

    server.stop(immediately=True)
    try:
        ui.keys("Ctrl+Return")
        assert (ui.name, ui.elements) == ("p2.png", ())
        ui.drag((50, 50), (150, 100))
        ui.keys("Ctrl+Return")
        ui.until(lambda: saved_text(ui) == "Offline, 2 changes waiting")
    finally:
        server.start()
    ui.until(lambda: "Offline" not in saved_text(ui) and not ui.bench.desk.link.is_sending(item.id))
    assert ui.name == "p3.png"
    view = lab.view("p2.png")
    assert (view.document, len(view.author_ids)) == (drawing(2), 2)
    lab.assert_clean()


def test_an_admin_ends_the_blind_work_of_others_and_never_sees_their_own(launch, team):
    with Workspace.open(team) as workspace:
        for name, author, second in (("page-1.png", "lead", "designer"), ("page-2.png", "designer", "lead")):
            submit(team, name, author)
            own = stored(team, name).item
            blind.serve(workspace.acting_as(second), own, "duplicate")
        ui = launch(team, "lead")
        ui.window.commands["blind_work"].trigger()
        ui.settle()
        rows = ui.dialog.rows
        assert (rows.topLevelItemCount(), rows.topLevelItem(0).text(1)) == (1, "page-1.png")
        rows.selectAll()
        ui.click("End the chosen ones")
        assert rows.topLevelItemCount() == 0
        assert [one.item_id for one in blind.open_servings(workspace, own.dataset_id)] == [own.id]
