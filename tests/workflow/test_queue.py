"""What "Next" offers, and what the item list shows."""

from dataclasses import replace
from datetime import timedelta

import pytest

from annotators.core.errors import InputError
from review.workflow import datasets, drafts, items, members, queue, revisions, verdicts
from storage import items as stored_items
from storage.listing import Filter
from tests.workflow.team import ROLES, bare, drawing


def claim(team, actor, task="draw", after=None):
    found = queue.claim_next(actor, team.dataset.id, task, after and team.item(after).id)
    return found and items.by_id(team.workspace, found).name


def listed(team, **chosen):
    rows = queue.page(team.designer, Filter(team.dataset.id, team.designer.member_id, **chosen), 0, 99)
    return [row.item.name for row in rows]


def test_open_items_come_in_natural_order_and_then_from_the_start(team):
    offered = [claim(team, team.designer, after=after) for after in (None, "p1", "p2", "p10")]
    assert offered == ["p1.png", "p2.png", "p10.png", "p1.png"]


def test_natural_order_knows_folders_case_and_other_digits(team):
    names = ["a/x.png", "a b/x.png", "B9.png", "b010.png", "पन्ना२.png", "पन्ना१०.png"]
    team.bring(*map(bare, reversed(names)))
    assert [name for name in listed(team) if name in names] == names


def test_returned_work_comes_first_and_only_to_its_designer(team):
    verdicts.reject(team.first, team.submit(name="p10"), "Too wide.")
    assert claim(team, team.both) == "p1.png"
    assert claim(team, team.designer) == "p10.png"
    members.set_active(team.lead, team.member("designer"), False)
    assert claim(team, team.both) == "p10.png"


def test_a_skipped_item_comes_last_and_only_for_who_skipped_it(team):
    queue.skip(team.designer, team.item("p1"))
    assert queue.peek_next(team.both, team.dataset.id, "draw") == team.item("p1").id
    assert claim(team, team.designer) == "p2.png"
    team.submit(name="p2")
    team.submit(name="p10")
    assert claim(team, team.designer) == "p1.png"
    team.submit(name="p1")
    assert claim(team, team.designer) is None


def test_an_item_that_another_has_begun_comes_last(team):
    drafts.save(team.both, team.work(name="p1"))
    assert claim(team, team.designer) == "p2.png"


def test_leases_share_out_work_one_item_each(team):
    assert [claim(team, actor) for actor in (team.designer, team.both)] == ["p1.png", "p2.png"]
    assert team.view(team.both, "p1").listed.held_by == "designer"
    queue.hold(team.both, team.item("p1").id)
    assert team.view(team.lead, "p1").listed.held_by == "designer"
    assert claim(team, team.designer, after="p2") == "p10.png"
    assert claim(team, team.lead) == "p1.png"
    queue.release(team.lead)
    assert claim(team, team.both) == "p1.png"


def test_a_lease_expires(team):
    item = team.item()
    with team.designer.writing() as tx:
        stored_items.lease(tx, item.id, team.designer.member_id, timedelta(seconds=-1))
    assert team.view(team.both).listed.held_by is None
    assert claim(team, team.both) == "p1.png"


def test_the_review_queue_holds_only_what_the_member_may_judge(team):
    team.submit(team.both, "p1")
    verdicts.approve(team.both, team.submit(name="p2"))
    team.submit(name="p10")
    assert claim(team, team.both, "review") == "p10.png"
    assert claim(team, team.both, "review", after="p10") is None
    assert claim(team, team.designer, "review") is None
    assert [queue.tally(a, team.dataset.id).judgeable for a in (team.both, team.first)] == [1, 3]


def test_archived_work_is_not_offered(team):
    items.set_archived(team.lead, [team.item("p1")], True)
    assert claim(team, team.designer) == "p2.png"
    assert listed(team, archived=True) == ["p1.png"]
    datasets.set_archived(team.lead, team.dataset, True)
    assert claim(team, team.designer) is None


@pytest.mark.parametrize("way_out", ["enrol", "lower"])
def test_an_item_that_too_few_may_judge_is_stuck_until_there_is_a_way_out(team, way_out):
    for actor in (team.lead, team.both, team.first):
        team.submit(actor)
    assert (listed(team, having=("stuck",)), queue.tally(team.lead, team.dataset.id).stuck) == (["p1.png"], 1)
    if way_out == "enrol":
        team.enrol("third", ["validator"])
    else:
        datasets.revise(team.lead, team.dataset, quorum=1)
        assert team.view().listed.stuck
        revisions.submit_stored(team.both, team.item().id)
    assert not team.view().listed.stuck


def test_nothing_is_stuck_for_one_person_alone(team):
    for name in ROLES:
        members.set_active(team.lead, team.member(name), False)
    team.submit(team.lead)
    assert queue.tally(team.lead, team.dataset.id).stuck == 0


def test_the_list_filters_by_state_name_label_author_and_draft(team):
    team.bring(bare("100%_done.png"))
    team.submit(team.both, "p1", drawing(label="door"))
    team.submit(team.designer, "p1", drawing(label="window"))
    team.submit(team.designer, "p2", drawing(label="door"))
    drafts.save(team.designer, team.work(name="p10"))
    assert listed(team, state="in-review") == ["p1.png", "p2.png"]
    assert listed(team, text="P1") == ["p1.png", "p10.png"]
    assert listed(team, text="%") == ["100%_done.png"]
    assert listed(team, label=("door",)) == ["p2.png"]
    assert listed(team, author_id=team.both.member_id) == ["p1.png"]
    assert listed(team, having=("drafted",)) == ["p10.png"]


def test_pages_positions_and_neighbours_agree(team):
    actor, middle = team.designer, team.item("p2").id
    chosen = Filter(team.dataset.id, actor.member_id)
    assert (queue.count(actor, chosen), queue.position(actor, chosen, middle)) == (3, 1)
    assert [row.item.id for row in queue.page(actor, chosen, 1, 1)] == [middle]
    assert queue.neighbours(actor, chosen, middle, forward=True) == [team.item("p10")]
    assert queue.neighbours(actor, chosen, middle, forward=False) == [team.item("p1")]
    assert queue.position(actor, replace(chosen, state="returned"), middle) is None


def test_a_short_name_must_fit_one_item(team):
    team.bring(bare("a/x.png"), bare("b/x.png"))
    assert team.item("a\\x").name == "a/x.png"
    with pytest.raises(InputError, match="Several items fit"):
        team.item("x.png")


def test_a_page_can_start_after_an_item(team):
    everything = Filter(team.dataset.id, team.lead.member_id)
    onwards = queue.page(team.lead, everything, 0, 5, after=team.item("p2"))
    assert onwards == queue.page(team.lead, everything, 2, 5)
    assert [listed.item.name for listed in onwards] == ["p10.png"]


def test_a_validator_joins_another_only_on_an_item_that_needs_them_both(team):
    item = team.submit()
    assert queue.claim_next(team.first, team.dataset.id, "review") == item.id
    assert queue.next_for(team.second, team.dataset.id, "review") == item.id
    verdicts.approve(team.both, item)
    queue.hold(team.first, item.id)
    assert queue.next_for(team.second, team.dataset.id, "review") is None
