import dataclasses

import pytest
from msgspec.structs import replace
from PIL import Image
from PySide6.QtCore import QUrl

from annotators.core.geometry import Matrix
from annotators.core.report import Report
from annotators.domains import all_domains
from review.datasets.files import ReadRequest
from review.datasets.importing import ImportRequest, import_collection, run_import
from review.workflow import members, revisions, verdicts
from review.workflow.drafts import Work
from review.workflow.threads import place_on
from review.workflow.workspace import Workspace
from tests.window.scenes import SIZE, stored, submit, write_images


def with_a_fault(truth, key):
    """The document, its faulty element, the key of the quick reason, and the key that mends it."""
    if key == "ink":
        fault = replace(next(one for one in truth.elements if one.label == "Right"), label="Inside")
        return truth.put(fault), fault.id, "6", "C"
    fault = replace(truth.elements[0].transformed(Matrix(dx=40, dy=30)), id="fault")
    return truth.put(fault), fault.id, "2", "Del"


def reject(team):
    item = stored(team, "page-1.png").item
    with Workspace.open(team) as workspace:
        verdicts.reject(workspace.acting_as("first"), item, "Look again")


@pytest.mark.parametrize("key", all_domains())
def test_a_validator_pins_a_fault_and_then_sees_only_its_mending(launch, tmp_path, key):
    examples, path = all_domains()[key].examples(1), tmp_path / "team.truthmark"
    [sample] = examples.samples
    flawed, fault, reason, mend = with_a_fault(sample.document, key)
    examples = dataclasses.replace(examples, samples=[dataclasses.replace(sample, document=None)])
    with Workspace.create(path, "lead") as workspace:
        lead = workspace.acting_as("lead")
        members.add_member(lead, "first", ["validator"])
        members.add_member(lead, "designer", ["designer"])
        import_collection(lead, ImportRequest("set", quorum=1), examples, Report())
        work = Work(stored(path, sample.name).item.id, 0, flawed)
        revisions.submit(workspace.acting_as("designer"), work)

    ui = launch(path, "first")
    assert not ui.page.changes_bar.isVisible()
    ui.until(lambda: ui.bench.seen)
    ui.tap(place_on(ui.canvas.content.scene.figure(fault).marks))
    assert ui.editor.selection == {fault}
    ui.keys(reason, "X", "Return")
    ui.click("designer")
    ui.until(lambda: ui.editor.selection == {fault})
    ui.keys(mend, "F4", "Ctrl+Return")
    if stored(path, sample.name).item.head == 1:
        # The checks have warned.
        ui.keys("Ctrl+Return")

    ui.click("first")
    changes, content = ui.page.drawing.changes, ui.canvas.content
    ui.until(lambda: changes.listed and ui.bench.seen)
    word = "relabelled" if key == "ink" else "removed"
    assert f"since you saw revision 1: 1 {word}." in ui.page.changes_bar.text.text()
    assert [one.element.id for one in changes.listed] == [fault]
    assert content.left_out == {one.id for one in ui.elements} - {fault}
    assert not ui.page.inspector.labels.isVisible()
    whole = ui.canvas.view.centre
    ui.keys("Tab")
    assert ui.page.changes_bar.text.text().startswith(f"Change 1 of 1. {word.capitalize()}")
    assert ui.canvas.view.centre != whole or key == "symmetry"
    ui.keys("W")
    assert (content.left_out, content.beneath, ui.canvas.view.centre) == (frozenset(), None, whole)
    ui.keys("W", "Return")
    assert stored(path, sample.name).item.state == "validated"


def test_it_says_when_nothing_changed_and_when_the_source_was_replaced(launch, team, tmp_path):
    submit(team, "page-1.png")
    reject(team)
    submit(team, "page-1.png")
    ui = launch(team, "first")
    assert ui.page.changes_bar.text.text() == "Nothing changed since you saw revision 1."
    assert not ui.canvas.content.left_out
    other = write_images(tmp_path / "new", ["spare.png", "page-1.png"])
    with Workspace.open(team) as workspace:
        asked = ImportRequest("plans", replace=True)
        run_import(workspace.acting_as("lead"), asked, ReadRequest(other), Report())
    submit(team, "page-1.png", bounds=(60.0, 50.0, 150.0, 120.0))
    ui.bench.refresh()
    ui.settle()
    assert ui.page.changes_bar.text.text().startswith("The source itself was replaced. Changes since")
    assert ui.canvas.content.beneath is None


def test_a_draft_on_a_replaced_source_waits_for_an_answer_over_edits_and_restarts(launch, team, tmp_path):
    ui = launch(team, "designer")
    ui.drag((100, 100), (150, 150))
    Image.new("RGB", (2 * SIZE[0], 2 * SIZE[1])).save(tmp_path / "page-1.png")
    with Workspace.open(team) as workspace:
        asked = ImportRequest("plans", replace=True, scale=True)
        run_import(workspace.acting_as("lead"), asked, ReadRequest(tmp_path / "page-1.png"), Report())
    ui.drag((200, 200), (250, 250))
    drawn = ui.bounds
    ui.window.close()
    ui = launch(team, "designer")
    ui.keys("Ctrl+Return")
    assert ui.notice.startswith("Not submitted yet.")
    ui.click("Scale and turn it too")
    ui.keys("Ctrl+Z", "Ctrl+Return")
    assert (ui.bounds, stored(team, "page-1.png").item.state) == (drawn, "open")
    assert ui.button("Scale and turn it too").isVisible()
    ui.keys("Ctrl+Y", "Ctrl+Return")
    submitted = stored(team, "page-1.png").document.elements
    assert [one.bounds for one in submitted] == [tuple(2 * edge for edge in one) for one in drawn]
    assert len(drawn) == 2


def test_history_compares_any_two_and_restores_one_as_an_undo_step(launch, team):
    for left in (30.0, 40.0, 50.0):
        submit(team, "page-1.png", bounds=(left, 50.0, 150.0, 120.0))
    reject(team)
    ui = launch(team, "designer")
    ui.tab("History")
    follow = ui.page.inspector.history.anchorClicked.emit
    follow(QUrl("compare:1"))
    ui.keys("Down", "Down", "Return")
    assert "from revision 1 to revision 2: 1 moved" in ui.page.changes_bar.text.text()
    ui.click_row(ui.page.inspector.changes.list, 0)
    assert ui.page.changes_bar.text.text().endswith("120×70 at 30, 50 → 110×70 at 40, 50")

    follow(QUrl("restore:1"))
    ui.settle()
    assert (ui.bounds[0][0], ui.page.changes_bar.isVisible()) == (30, False)
    ui.keys("Ctrl+Z")
    assert (ui.bounds[0][0], ui.bench.item.work().restored) == (50, 0)
    ui.keys("Ctrl+Y")
    follow(QUrl("compare:3"))
    ui.keys("Down", "Return")
    assert "from revision 3 to your draft: 1 moved" in ui.page.changes_bar.text.text()
    ui.click("Back to the current one")
    item = ui.bench.item
    ui.keys("Ctrl+Return")
    assert stored(team, "page-1.png").history.revisions[3].notes == "Restored revision 1."
    assert item.work().restored == 0
