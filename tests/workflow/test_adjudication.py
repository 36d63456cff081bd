from dataclasses import replace

import pytest
import sqlalchemy as sa

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.merging import merged
from review.quality import adjudication, blind
from review.workflow import drafts, outbox, revisions, verdicts
from review.workflow.drafts import Work
from storage import listing
from tests.formats.making import sample
from tests.workflow.team import PAGES, drawing, refused


def duplicated(team, name="p1", boxes=3, second=None):
    item, second = team.submit(name=name, document=drawing(2)), second or team.both
    blind.serve(second, item, "duplicate")
    revisions.submit(second, Work(item.id, 0, drawing(boxes)))
    return item


def settle(actor, item):
    case = adjudication.case_of(actor, item.id)
    adjudication.settle(actor, Work(item.id, case.view.item.head, merged(case.versions, {0: "second"})))


def waiting(team):
    found = adjudication.waiting(team.workspace, team.dataset.id)
    with team.lead.reading() as tx:
        assert (
            listing.ids(tx, listing.Filter(team.dataset.id, team.lead.member_id, having=("disputed",)))
            == found
        )
    return found


def test_only_a_disagreement_waits_and_only_adjudication_settles_it(team):
    item, agreed = duplicated(team), duplicated(team, "p2", boxes=2)
    team.submit(document=drawing(2))
    assert waiting(team) == [item.id]
    with pytest.raises(InputError, match="does not await"):
        adjudication.case_of(team.lead, agreed.id)
    with refused("stale"):
        adjudication.settle(team.lead, Work(item.id, 1, drawing(3)))
    with pytest.raises(InputError, match="Nothing is drawn"):
        adjudication.settle(team.lead, Work(item.id, 2, Document()))
    settle(team.lead, item)
    view = team.view()
    assert (waiting(team), view.item.state, len(view.document.elements)) == ([], "in-review", 3)
    assert view.history.revisions[-1].origin == "adjudicated"
    with refused("stale"):
        adjudication.settle(team.lead, Work(item.id, 3, drawing(3)))
    assert team.approve(team.item()).state == "validated"
    assert team.faults() == []


def test_none_of_the_three_can_judge_even_with_plain_sql(team):
    item = team.submit(team.lead, document=drawing(2))
    blind.serve(team.both, item, "duplicate")
    revisions.submit(team.both, Work(item.id, 0, drawing(3)))
    assert "will be stuck" in adjudication.consequences(team.view(team.first))[-1]
    settle(team.first, item)
    assert team.view().listed.stuck
    insert = sa.text(
        "INSERT INTO verdict (item_id, revision, round, validator_id, decision, reason) "
        "VALUES (:item, 2, 0, :who, 'approve', '')"
    )
    for actor in (team.lead, team.both, team.first):
        with refused("own-work"):
            verdicts.approve(actor, team.item())
        with refused("own-work"), actor.writing() as tx:
            tx.execute(insert, {"item": item.id, "who": actor.member_id})
    with team.second.writing() as tx:
        tx.execute(insert, {"item": item.id, "who": team.second.member_id})
    assert team.item().approvals == 1


def test_a_validator_reopens_a_validated_item_on_record(team):
    item = team.approve(duplicated(team))
    assert "will be reopened" in adjudication.consequences(team.view(team.first))[1]
    settle(team.first, item)
    view = team.view()
    assert (view.item.state, view.item.approvals) == ("in-review", 0)
    assert [one.member_id for one in view.history.reopenings] == [team.first.member_id]
    assert team.faults() == []


def test_a_designer_adjudicates_their_own_only_if_any_other_would_strand_it(team):
    item = duplicated(team)
    for actor in (team.designer, team.both, team.contributor):
        with refused("not-adjudicator"):
            settle(actor, item)
    verdicts.reject(team.first, item, "Look again.")
    with refused("not-adjudicator"):
        settle(team.first, item)
    # With the lead as an author too, just two validators are left.
    team.submit(team.lead, document=drawing(2))
    settle(team.designer, item)
    assert team.approve(team.item()).state == "validated"


def test_a_gold_check_neither_waits_nor_shows_the_dispute(team):
    item = team.approve(duplicated(team))
    other = team.validate("p2")
    for one in (item, other):
        blind.serve(team.lead, one, "gold")
    with pytest.raises(InputError, match="does not await"):
        adjudication.case_of(team.lead, item.id)
    for one in (item, other):
        revisions.submit(team.lead, Work(one.id, 0, drawing(9)))
    assert waiting(team) == [item.id]


def test_work_that_was_pasted_into_a_duplicate_keeps_its_authors(team):
    item = team.submit(document=drawing(2))
    blind.serve(team.both, item, "duplicate")
    revisions.submit(team.both, Work(item.id, 0, drawing(3), frozenset({team.first.member_id})))
    # Nothing of theirs is in the first revision.
    verdicts.approve(team.first, item)
    said = " ".join(adjudication.consequences(team.view(team.lead)))
    assert "both and first will be authors" in said
    assert "It will be stuck" in said
    settle(team.lead, item)
    with refused("own-work"):
        verdicts.approve(team.first, team.item())
    assert verdicts.approve(team.second, team.item()).approvals == 1
    assert team.faults() == []


def test_no_way_of_submitting_takes_work_on_a_replaced_source(team):
    disputed, served = duplicated(team), team.submit(name="p2")
    blind.serve(team.both, served, "duplicate")
    team.submit(name="p10")
    settling, attempt, fix = (
        replace(drafts.resume(team.view(actor, name)), document=drawing(4))
        for actor, name in ((team.lead, "p1"), (team.both, "p2"), (team.first, "p10"))
    )
    team.bring(*(sample(name, size=(400, 200), document=None) for name in PAGES), replace=True)
    with refused("source-replaced"):
        adjudication.settle(team.lead, settling)
    for actor, name, work in ((team.both, "p2", attempt), (team.first, "p10", fix)):
        parcel = outbox.submission(actor, team.dataset, team.item(name), work)
        assert outbox.send(actor.workspace, parcel).code == "source-replaced"
        assert team.view(actor, name).draft.document == drawing(4)
    assert (team.item().head, attempt.base) == (disputed.head, 0)


def test_a_duplicate_is_scaled_with_the_revision_when_the_source_is_replaced(team):
    item = duplicated(team)
    larger = sample("p1.png", size=(2 * item.width, 2 * item.height), document=None)
    team.bring(larger, replace=True, scale=True)
    versions = adjudication.case_of(team.lead, item.id).versions
    settled = merged(versions, {0: "second"})
    assert [box.extent(settled) for box in settled.elements] == [
        tuple(2 * edge for edge in box.extent(settled)) for box in drawing(3).elements
    ]
