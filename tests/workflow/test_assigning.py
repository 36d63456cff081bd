"""Assignments, leases ahead, and what becomes of drafts when an item or a member changes."""

from dataclasses import replace
from datetime import timedelta

import pytest

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.samples import Provenance
from review.workflow import drafts, items, members, queue, revisions, timeline, verdicts
from review.workflow.assigning import assign
from storage import items as stored_items
from storage.listing import Filter
from tests.formats.making import sample
from tests.workflow.team import bare, drawing, refused
from tests.workflow.test_queue import claim, listed


def give(team, to, *names):
    return assign(team.lead, [team.item(name).id for name in names], to and to.member_id)


def ahead(team, actor, current, count=3):
    found = queue.claim_ahead(actor, team.dataset.id, "draw", current and team.item(current).id, count)
    return [items.by_id(team.workspace, one).name for one in found]


def held(team):
    rows = queue.page(team.lead, Filter(team.dataset.id, team.lead.member_id), 0, 99)
    return {row.item.name: row.held_by for row in rows if row.held_by}


def test_assigned_items_come_first_and_go_to_nobody_else(team):
    queue.hold(team.both, team.item("p10").id)
    assert (give(team, team.designer, "p10", "p2"), give(team, team.designer, "p2")) == (2, 0)
    assert ahead(team, team.both, None) == ["p1.png"]
    queue.release(team.both)
    assert ahead(team, team.designer, None) == ["p2.png", "p10.png", "p1.png"]
    assert listed(team, assignee_id=team.designer.member_id) == ["p2.png", "p10.png"]
    assert team.view(team.both, "p2").listed.assigned_to == "designer"
    assert give(team, None, "p2") == 1
    assert claim(team, team.both) == "p2.png"
    told = [
        (entry.kind, entry.member, entry.detail)
        for entry in timeline.history_of(team.workspace, team.item("p2"))
    ]
    assert told == [("assign", "lead", "designer"), ("unassign", "lead", "")]


def test_an_assignment_never_keeps_an_item_from_its_validators(team):
    give(team, team.designer, "p1")
    give(team, team.first, "p2")
    team.submit(name="p1")
    assert claim(team, team.both) == "p2.png"
    item = team.submit(team.both, "p2")
    assert (claim(team, team.first, "review"), claim(team, team.second, "review")) == ("p2.png", "p1.png")
    queue.release(team.first)
    assert claim(team, team.second, "review", after="p1") is None
    verdicts.approve(team.first, item)
    assert claim(team, team.second, "review", after="p1") == "p2.png"


def test_only_an_admin_assigns_and_only_to_who_can_work(team):
    with refused("not-admin"):
        assign(team.both, [team.item().id], team.both.member_id)
    with pytest.raises(InputError, match="designer or a validator"):
        give(team, team.contributor, "p1")
    members.set_active(team.lead, team.member("both"), False)
    with refused("inactive"):
        give(team, team.both, "p1")


def test_reassigning_hands_a_draft_over_in_its_members_name(team):
    drafts.save(team.both, team.work(drawing(3, "window"), borrowed=frozenset({team.second.member_id})))
    drafts.save(team.both, team.work(Document(answer="nothing"), "p2"))
    drafts.save(team.designer, team.work(drawing(1), "p10"))
    give(team, team.designer, "p1", "p2", "p10")
    view = team.view()
    (revision,) = view.history.revisions
    assert (view.item.state, view.document, team.view(team.both).draft) == (
        "open",
        drawing(3, "window"),
        None,
    )
    assert (revision.author_id, revision.submitted) == (team.both.member_id, False)
    assert team.view(name="p2").history.revisions[0].answer == "nothing"
    assert (listed(team, label=("window",)), listed(team, having=("drafted",))) == (["p1.png"], ["p10.png"])
    item = team.submit()
    for author in (team.both, team.second):
        with refused("own-work"):
            verdicts.approve(author, item)
    verdicts.approve(team.lead, item)
    assert team.faults() == []


def test_a_draft_that_would_displace_other_work_stays_with_its_member(team):
    drafts.save(team.both, team.work(drawing(7)))
    verdicts.reject(team.first, team.submit(), "Too wide.")
    verdicts.approve(team.first, team.submit(name="p2"))
    drafts.save(team.both, team.work(drawing(8), "p2"))
    give(team, team.lead, "p1", "p2")
    views = [team.view(team.both, name) for name in ("p1", "p2")]
    assert [(view.item.state, view.draft.document) for view in views] == [
        *(("returned", drawing(7)), ("in-review", drawing(8)))
    ]


def test_who_leaves_hands_everything_over_and_their_verdicts_stand(team):
    verdicts.approve(team.both, team.submit(name="p1"))
    verdicts.reject(team.first, team.submit(team.both, "p2"), "Too wide.")
    give(team, team.both, "p2", "p10")
    drafts.save(team.both, team.work(drawing(9), "p10"))
    ahead(team, team.both, "p10")
    members.set_active(team.lead, team.member("both"), False)
    assert (held(team), ahead(team, team.designer, None)) == ({}, ["p2.png", "p10.png"])
    view = team.view(name="p10")
    assert (view.document, view.author_ids, view.listed.assigned_to) == (
        drawing(9),
        {team.both.member_id},
        None,
    )
    assert (team.item("p1").approvals, team.faults()) == (1, [])


def test_claiming_ahead_keeps_the_current_item_and_finishing_frees_only_that(team):
    team.bring(bare("q1.png"), bare("q2.png"))
    assert ahead(team, team.designer, "p2", 2) == ["p10.png", "q1.png"]
    assert ahead(team, team.both, None) == ["p1.png", "q2.png"]
    assert ahead(team, team.designer, "p10") == ["q1.png", "p2.png"]
    team.submit(name="p10")
    queue.skip(team.designer, team.item("q1"))
    ahead(team, team.both, "p1", 0)
    assert held(team) == {"p1.png": "both", "p2.png": "designer"}
    queue.hold(team.first, team.item("p10").id)
    verdicts.approve(team.first, team.item("p10"))
    assert held(team) == {"p1.png": "both", "p2.png": "designer"}


def test_renewing_keeps_a_lease_alive(team):
    with team.designer.writing() as tx:
        stored_items.lease(tx, 1, team.designer.member_id, timedelta(seconds=-1))
    assert held(team) == {}
    queue.renew(team.designer)
    assert held(team) == {"p1.png": "designer"}


def test_a_submission_that_is_sent_again_counts_once(team):
    work = team.work(drawing(2))
    revisions.submit(team.designer, work)
    team.approve(team.item())
    revisions.submit(team.designer, work)
    assert (team.item().head, team.item().state, team.view().draft) == (1, "validated", None)
    for actor, again in ((team.both, work), (team.designer, replace(work, document=drawing(3)))):
        with refused("stale"):
            revisions.submit(actor, again)


def test_the_change_token_tells_of_every_commit(team):
    for change in (team.submit, lambda: queue.hold(team.both, 2), lambda: give(team, team.both, "p2")):
        before = queue.change_token(team.workspace)
        change()
        assert queue.change_token(team.workspace) != before


def test_waiting_for_work_is_no_change_that_stirs_the_team(team):
    def ask():
        before = queue.change_token(team.workspace)
        found = queue.next_for(team.first, team.dataset.id, "review", waiting=True)
        return found, queue.change_token(team.workspace) == before

    # A server's own upkeep may count as a change now and then.
    assert (None, True) in [ask() for _ in range(5)]
    team.submit()
    assert ask() == (team.item().id, False)


def test_only_a_writer_of_an_item_can_name_its_authors(team):
    team.bring(sample("new.png", document=drawing()))
    named = sample("new.png", document=drawing(), provenance=Provenance("open", authors=("first",)))
    (error,) = team.bring(named, actor=team.designer)[1]
    assert "names first" in error
    assert team.view(name="new").author_ids == {team.lead.member_id}
    assert team.bring(named)[1] == team.bring(named, actor=team.designer)[1] == []
    assert team.first.member_id in team.view(name="new").author_ids
