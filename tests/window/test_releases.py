"""From splits to a verified export of a release, in the window."""

from review.workflow import datasets, drafts, items, revisions, verdicts
from review.workflow.workspace import Workspace
from tests.workflow.team import drawing


def validate_all(path):
    with Workspace.open(path) as workspace:
        lead, (dataset,) = workspace.acting_as("lead"), datasets.all_datasets(workspace)
        judges = [one for one in workspace.members() if "validator" in one.roles and one.name != "lead"]
        for name in ("page-1", "page-2", "page-10"):
            item = items.named(workspace, dataset, name)
            revisions.submit(lead, drafts.Work(item.id, 0, drawing(1, dataset.labels.labels[0].name)))
            for judge in judges[: dataset.quorum]:
                item = verdicts.approve(workspace.acting_as(judge.name), items.by_id(workspace, item.id))
        verdicts.reopen(lead, item, "Look again.")


def test_a_lead_splits_releases_exports_verifies_and_withdraws(launch, team, tmp_path):
    validate_all(team)
    ui = launch(team, "lead")
    ui.keys("Ctrl+4")
    page = ui.shown_page
    ui.click(page.releases.splits_button)
    ui.click(ui.dialog.start_button)
    assert "1 train, 1 validation, 1 test" in ui.dialog.report.whole_text
    assert sorted(line.split()[-1] for line in ui.dialog.lines.stringList()) == [
        "test",
        "train",
        "validation",
    ]
    ui.keys("Escape")

    ui.click(page.releases.new_button)
    assert "left out, though validated before: page-10.png" in ui.dialog.report.whole_text
    ui.click(ui.dialog.last_validated, ui.dialog.last_validated.rect().center())
    ui.click(ui.dialog.release_button)
    assert "needs a name" in ui.dialog.problem.text()
    ui.fill(ui.dialog.name, "1.0")
    ui.click(ui.dialog.release_button)
    ui.until(lambda: page.what.currentText() == "Release 1.0")
    assert page.without_test_truth.isVisible()
    assert not page.unvalidated.isVisible()
    assert "Wrote 3 items" in ui.export("COCO", tmp_path / "out")

    ui.click(page.releases.verify_button)
    ui.click(ui.dialog.verify_button)
    assert "all as the manifest says" in ui.dialog.report.whole_text
    (tmp_path / "out/extra.txt").write_text("more")
    ui.click(ui.dialog.verify_button)
    assert "1 fault" in ui.dialog.report.whole_text
    ui.keys("Escape")

    ui.click(page.releases.withdraw_button)
    ui.fill(ui.dialog.reason, "Too early.")
    ui.click(ui.dialog.withdraw_button)
    ui.until(lambda: page.what.currentText() == "Release 1.0 (withdrawn)")
    assert not page.releases.withdraw_button.isEnabled()

    # Another dataset, while a release is chosen.
    ui.click(page.releases.new_button)
    ui.fill(ui.dialog.name, "1.1")
    ui.click(ui.dialog.release_button)
    ui.until(lambda: page.what.currentText() == "Release 1.1")
    ui.click_row(page.releases.rows, 1)
    desk = ui.bench.desk
    desk.change(
        lambda: datasets.create(desk.actor, "other", "boxes"), lambda made: desk.open_dataset(made.id)
    )
    ui.settle()
    assert (page.releases.current, page.what.count()) == (None, 1)


def test_verifying_needs_no_workspace(launch, team):
    ui = launch(team, "lead")
    ui.keys("Ctrl+W")
    ui.window.commands["verify"].trigger()
    assert ui.dialog.windowTitle() == "Verify an export"
