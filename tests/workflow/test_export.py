"""What leaves a workspace, and the demo."""

import pytest

from annotators.core.document import Document
from annotators.core.errors import Cancelled, InputError
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from review.datasets import exporting
from review.datasets.files import ReadRequest
from review.datasets.importing import ImportRequest, run_import
from review.quality import figures, figures_members
from review.workflow import datasets, drafts, items, queue, verdicts
from review.workflow.workspace import Workspace
from tests.formats.making import FORMATS, read, report_in
from tests.workflow.team import Team, drawing, faults_in, refused


def export(team, out, key="xml", report=None, **selection):
    chosen = exporting.Selection(team.dataset.id, **selection)
    # On a server only a member's own login reaches their drafts.
    return exporting.export(team.designer.workspace, chosen, out, key, WriteOptions(), report or Report())


@pytest.mark.parametrize("key", FORMATS)
def test_nothing_here_is_an_empty_item_and_unusable_is_listed(team, tmp_path, key):
    team.validate("p1", Document(answer="nothing"))
    team.validate("p2", Document(answer="unusable"))
    export(team, tmp_path / "out", key)
    assert read(tmp_path / "out").only.document == Document(answer="nothing")
    assert {"item": "p2.png", "reason": "marked unusable"} in report_in(tmp_path / "out")["left_out"]


def test_on_request_own_drafts_and_latest_revisions_go_out_marked(team, tmp_path):
    team.submit(name="p1", document=drawing(1))
    drafts.save(team.designer, team.work(drawing(2), "p2"))
    drafts.save(team.both, team.work(drawing(3), "p1"))
    drafts.save(team.both, team.work(drawing(3), "p10"))
    contents = export(team, tmp_path / "out", include_unvalidated=True, member_id=team.designer.member_id)
    assert (contents.validated, contents.unvalidated) == (0, 2)
    assert contents.left_out == [("p10.png", "not annotated yet")]
    found = read(tmp_path / "out").samples.values()
    assert [(s.document, s.provenance.state, s.provenance.authors) for s in found] == [
        (drawing(1), "in-review", ("designer",)),
        (drawing(2), "draft", ("designer",)),
    ]
    assert report_in(tmp_path / "out")["counts"]["unvalidated"] == 2


def test_reopened_and_archived_items_are_left_out(team):
    verdicts.reopen(team.lead, team.validate("p1"), "Look again.")
    items.set_archived(team.lead, [team.validate("p2")], True)
    samples, left_out = team.exported()
    assert (samples, left_out["p1.png"], left_out["p2.png"]) == ({}, "returned for rework", "archived")


def test_with_nothing_to_export_or_when_cancelled_nothing_is_written(team, tmp_path):
    with pytest.raises(InputError, match="3 not submitted"):
        export(team, tmp_path / "out")
    team.validate("p1")
    team.validate("p2")

    class Cancelling(Report):
        def wrote(self, elements):
            super().wrote(elements)
            self.progress.cancel()

    with pytest.raises(Cancelled):
        export(team, tmp_path / "out", report=Cancelling())
    assert list(tmp_path.iterdir()) == []


def test_an_export_shows_one_moment_while_others_work(team):
    item = team.validate(document=drawing(1))
    with exporting.snapshot(team.workspace, exporting.Selection(team.dataset.id), Report()) as (
        collection,
        _,
    ):
        verdicts.reopen(team.lead, item, "Look again.")
        team.submit(document=drawing(2))
        assert [(s.document, s.provenance.state) for s in collection.samples] == [(drawing(1), "validated")]


def test_a_preview_tells_what_would_go_out(team):
    team.validate()
    selection = exporting.Selection(team.dataset.id)
    contents = exporting.preview(team.workspace, selection, "yolo", WriteOptions(), Report())
    assert (contents.size, contents.reasons) == (1, {"not submitted": 2})


def test_xml_carries_authors_and_verdicts_to_another_dataset(team, tmp_path):
    verdicts.reject(team.first, team.submit(team.both), "Too wide.")
    team.validate()
    export(team, tmp_path / "out.zip")
    provenance = read(tmp_path / "out.zip").only.provenance
    assert provenance.authors == ("both", "designer")
    assert [(v.decision, v.standing) for v in provenance.verdicts] == [
        ("reject", False),
        ("approve", True),
        ("approve", True),
    ]
    run_import(team.lead, ImportRequest("copy", submit=True), ReadRequest(tmp_path / "out.zip"), Report())
    copy = Team(team.workspace, "copy")
    assert (copy.view().document, copy.dataset.labels) == (team.view().document, team.dataset.labels)
    with refused("own-work"):
        verdicts.approve(team.both, copy.item())


def test_the_demo_has_work_in_every_state_a_past_and_a_clean_audit(demo):
    with Workspace.open(demo) as workspace:
        tallies = [queue.tally(workspace.acting_as("Lead"), d.id) for d in datasets.all_datasets(workspace)]
        # Generated truth takes no part in the workflow.
        tallies = [tally for tally in tallies if "generated" not in tally.states]
        assert tallies
        assert all(min(*tally.states.values(), tally.stuck, tally.judgeable) > 0 for tally in tallies)
        simulated = datasets.named(workspace, "Simulated team")
        assert figures.progress(workspace, simulated).forecast
        assert sum(map(bool, figures.backlog(workspace, simulated).ages.values())) >= 3
        designers = figures_members.designers(workspace, simulated)
        assert [one.name for one in designers if one.first_pass.stands_out] == ["Designer"]
        validators = figures_members.validators(workspace, simulated)
        assert [one.name for one in validators if one.overturned.stands_out] == ["Validator B"]
        assert faults_in(workspace) == []
