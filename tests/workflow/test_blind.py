from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from threading import Barrier

import pytest

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.domains.boxes.shapes import RotatedBox
from review.datasets import exporting
from review.quality import blind
from review.workflow import assigning, batches, drafts, members, queue, revisions, verdicts
from review.workflow.drafts import Work
from review.workflow.errors import Refused
from storage import attempts, blind_offers
from storage.listing import Filter
from storage.transfer_purge import unguarded
from tests.workflow.team import attempts_in, attempts_on, bare, drawing, refused


def share(team, duplicates=0, gold=0):
    blind.set_sampling(team.lead, team.dataset, duplicate_percent=duplicates, gold_percent=gold)


def offer(team, actor, after=None):
    return queue.next_for(actor, team.dataset.id, "draw", after)


def test_a_served_item_looks_untouched_everywhere(team):
    item = verdicts.approve(team.first, team.submit(document=drawing(3)))
    assigning.assign(team.lead, [item.id], team.second.member_id)
    blind.serve(team.both, item, "duplicate")
    served, untouched = team.view(team.both), team.view(team.both, "p2")
    same = replace(served.item, id=untouched.item.id, name="p2.png", source=untouched.item.source)
    assert replace(served, listed=replace(served.listed, item=same, blind=False)) == untouched

    everything = Filter(item.dataset_id, team.both.member_id)
    assert queue.count(team.both, replace(everything, state="open")) == 3
    for narrowed in (
        {"state": "in-review"},
        {"label": ("door",)},
        {"flagged": (("label", "door"),)},
        {"author_id": team.designer.member_id},
        {"assignee_id": team.second.member_id},
        {"having": ("judgeable",)},
    ):
        assert queue.matching(team.both, replace(everything, **narrowed)) == []
        assert queue.matching(team.second, replace(everything, member_id=team.second.member_id, **narrowed))
    assert queue.tally(team.both, item.dataset_id).states["open"] == 3
    assigning.assign(team.lead, [item.id], None)
    assert queue.next_for(team.both, item.dataset_id, "review") is None
    with refused("blind"):
        verdicts.approve(team.both, item)
    with pytest.raises(InputError, match="nothing was drawn"):
        revisions.submit_stored(team.both, item.id)


@pytest.mark.parametrize("engine", ["sqlite"])
def test_the_export_preview_says_nothing_of_a_served_items_shapes(team):
    def notes(actor):
        selection, report = exporting.Selection(team.dataset.id, False, actor.member_id), Report()
        exporting.preview(team.workspace, selection, "voc", WriteOptions(), report)
        return " ".join(map(str, report.findings))

    tilted = RotatedBox(60.0, 50.0, 40.0, 20.0, 30.0, id="a", label="door")
    blind.serve(team.both, team.validate(document=Document((tilted,))), "gold")
    assert "p1.png" in notes(team.lead)
    assert notes(team.both) == ""


def test_a_duplicate_is_stored_once_and_makes_an_author(team):
    item = team.submit(document=drawing(3))
    share(team, duplicates=100)
    assert offer(team, team.designer) == team.item("p2").id
    assert offer(team, team.both) == item.id
    assert offer(team, team.lead) != item.id
    work = Work(item.id, 0, drawing(2), active_seconds=7)
    drafts.save(team.both, work)
    revisions.submit(team.both, work)
    revisions.submit(team.both, work)
    # As a journal that was left behind would.
    drafts.save(team.both, work)

    (attempt,) = attempts_in(team.workspace, item.dataset_id)
    assert (attempt.kind, attempt.revision, attempt.active_seconds) == ("duplicate", 1, 7)
    assert attempt.outcome == (2, 0, 1, 0, {("door", "door"): 2})
    assert blind.attempt_document(team.workspace, team.dataset, item, team.both.member_id) == drawing(2)
    view = team.view(team.both)
    assert (view.item, view.document, view.draft, view.set_aside) == (item, drawing(3), None, ())
    with refused("own-work"):
        verdicts.approve(team.both, item)
    with refused("stale"):
        revisions.submit(team.both, Work(item.id, 0, drawing(5)))
    assert team.view(team.both).draft is None
    assert offer(team, team.lead) != item.id
    assert team.faults() == []


def test_gold_changes_nothing_and_needs_real_work(team):
    item = team.validate(document=drawing(2))
    before = team.exported()[0]["p1.png"]
    share(team, gold=100)
    assert offer(team, team.designer) != item.id
    queue.release(team.designer)
    assert offer(team, team.both) == item.id
    drafts.save(team.both, Work(item.id, 0, drawing(2)))
    assert team.view(team.both).draft.document == drawing(2)
    drafts.save(team.both, replace(drafts.resume(team.view(team.both)), document=drawing(2, "window")))
    assert batches.submit_all(team.both, team.dataset, Report()).done == ["p1.png"]
    assert attempts_on(team.workspace, item.id)[0].outcome[:4] == (0, 2, 0, 0)
    after = team.exported()[0]["p1.png"]
    assert (team.item(), after.document, after.provenance) == (item, before.document, before.provenance)
    assert team.faults() == []

    team.submit(name="p2"), team.submit(name="p10")
    assert offer(team, team.lead) is None


def test_a_blind_draft_never_becomes_the_truth(team):
    item = team.submit(document=drawing(3))
    blind.serve(team.both, item, "duplicate")
    drafts.save(team.both, Work(item.id, 0, drawing(1)))
    item = verdicts.reject(team.first, item, "No.")
    assigning.assign(team.lead, [item.id], team.designer.member_id)
    assert team.exported(True, team.both)[0]["p1.png"].document == drawing(3)

    with refused("not-admin"):
        blind.abandon(team.designer, item, team.both.member_id)
    assert blind.abandon(team.lead, item, team.both.member_id)
    assert batches.submit_all(team.both, team.dataset, Report()).done == []
    view = team.view(team.both)
    assert (view.item, view.draft, view.set_aside[0].document) == (item, None, drawing(1))
    assert view.author_ids == {team.designer.member_id}


def test_work_that_began_from_the_revision_is_no_attempt(team):
    item = verdicts.reject(team.first, team.submit(), "No.")
    blind.serve(team.both, item, "duplicate")
    drafts.save(team.both, team.work(drawing(4)))
    assigning.assign(team.lead, [item.id], team.designer.member_id)
    assert team.item().head == 1
    revisions.submit_stored(team.both, item.id)
    assert (team.item().head, attempts_on(team.workspace, item.id)) == (2, [])


def test_a_skipped_or_forgotten_duplicate_goes_to_another(team, monkeypatch):
    item = team.submit()
    third = team.enrol("third", ["designer"])
    share(team, duplicates=100)
    assert offer(team, team.both) == item.id
    queue.skip(team.both, team.view(team.both).item)
    assert offer(team, team.both) != item.id
    assert offer(team, team.lead) == item.id
    assert offer(team, third) != item.id
    monkeypatch.setattr(blind, "PATIENCE", timedelta(minutes=-1))
    assert offer(team, third) == item.id


def test_a_duplicate_never_takes_a_validator_whom_the_item_needs(team):
    item = team.submit(team.lead)
    members.set_active(team.lead, team.member("second"), False)
    share(team, duplicates=100)
    assert offer(team, team.both) != item.id
    assert offer(team, team.designer) == item.id


def test_one_that_is_passed_over_waits_its_turn(team):
    p1, p2, p10 = team.submit().id, team.item("p2").id, team.item("p10").id
    share(team, duplicates=100)
    for _ in range(2):
        assert queue.claim_ahead(team.both, team.dataset.id, "draw", p2) == [p1, p10]
    assert queue.claim_ahead(team.both, team.dataset.id, "draw", p1) == [p2, p10]
    assert [offer(team, team.both, one) for one in (p1, p2, p10)] == [p2, p10, p1]


def test_only_an_admin_sets_shares_and_only_strangers_are_served(team):
    with refused("not-admin"):
        blind.set_sampling(team.designer, team.dataset, gold_percent=5)
    with pytest.raises(InputError, match="between 0 and 100"):
        share(team, gold=101)
    share(team, 10, 5)
    assert blind.set_sampling(team.lead, team.dataset, gold_percent=0) == (10, 0)
    item = verdicts.approve(team.both, team.submit())
    for actor, kind, code in (
        (team.designer, "duplicate", "not-blind"),
        (team.both, "duplicate", "not-blind"),
        (team.first, "duplicate", "not-designer"),
        (team.lead, "gold", "stale"),
    ):
        with refused(code):
            blind.serve(actor, item, kind)


def race(*deeds):
    gate = Barrier(len(deeds))

    def run(deed):
        gate.wait()
        try:
            deed()
        except Refused as refusal:
            return refusal.code
        return "done"

    with ThreadPoolExecutor(len(deeds)) as pool:
        return list(pool.map(run, deeds))


def test_races_leave_one_second_designer_who_never_judges(team):
    lead, both = team.lead, team.both
    item = team.submit()
    outcomes = race(
        lambda: blind.serve(lead, item, "duplicate"), lambda: blind.serve(both, item, "duplicate")
    )
    assert sorted(outcomes) == ["done", "stale"]
    winner, work = (lead, both)[outcomes.index("done")], Work(item.id, 0, drawing())
    submit = lambda: revisions.submit(winner, work)  # noqa: E731
    *sent, judged = race(submit, submit, lambda: verdicts.approve(winner, item))
    assert sent == ["done", "done"]
    assert judged in ("blind", "own-work")

    other = team.submit(name="p2")
    outcomes = race(lambda: blind.serve(both, other, "duplicate"), lambda: verdicts.approve(both, other))
    assert outcomes in (["done", "blind"], ["not-blind", "done"])
    assert team.faults() == []


def test_nobody_attempts_in_the_name_of_another(team, engine):
    if engine == "sqlite":
        pytest.skip("a file has no logins")
    item = team.submit()
    blind.serve(team.both, item, "duplicate")
    whose = team.both.member_id
    with refused("not-you"), team.designer.writing() as tx:
        attempts.abandon(tx, item.id, whose)
    with refused("not-you"), team.lead.writing() as tx:
        attempts.add(tx, item.id, whose, attempts.Outcome(1, 0, 0, 0, {}), b"{}", 0)
    with refused("not-you"), team.lead.writing() as tx:
        attempts.add_serving(tx, item.id, team.designer.member_id, "duplicate", 1)


@pytest.mark.parametrize("engine", ["sqlite"])
def test_the_shares_come_out_as_set(team, monkeypatch):
    monkeypatch.setattr(team.workspace.store, "workspace_id", "seed")
    names = [f"q{at}.png" for at in range(100)]
    team.bring(*(bare(name) for name in names))
    for name in names[:40]:
        team.validate(name)
    share(team, gold=25)
    kinds, at = "", None
    for _ in range(60):
        at = offer(team, team.both, at)
        kinds += "g" if blind.open_servings(team.workspace, team.dataset.id) else "."
        revisions.submit(team.both, Work(at, 0, Document(answer="nothing")))
    assert 8 <= kinds.count("g") <= 22
    assert len(set(map(len, kinds.split("g")))) > 3

    def duplicate(tx):
        return blind_offers.duplicate(tx, dataset_id, team.lead.member_id, 20, blind.PATIENCE)

    dataset_id, served = team.dataset.id, 0
    while found := team.lead.at_once(duplicate):
        with team.lead.writing() as tx:
            attempts.add_serving(tx, found, team.lead.member_id, "duplicate", 1)
        served += 1
    assert abs(served - 0.2 * (40 + kinds.count("."))) <= 3


@pytest.mark.parametrize("engine", ["sqlite"])
def test_audit_checks_the_authors_against_the_duplicates(team):
    item = team.submit()
    blind.serve(team.both, item, "duplicate")
    revisions.submit(team.both, Work(item.id, 0, drawing()))
    with team.lead.writing() as tx, unguarded(tx):
        tx.exec_driver_sql(f"UPDATE author SET member_id = {team.lead.member_id} WHERE cause = 'duplicate'")
    missing, extra = team.faults()
    assert "both drew a blind duplicate but is not listed" in missing
    assert "lead is an author by a blind duplicate that is not on record" in extra
