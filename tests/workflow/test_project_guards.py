"""Crews, recalls, questions and approvals set aside hold against plain inserts."""

import pytest
import sqlalchemy as sa

from review.workflow import datasets, queue, revisions, verdicts
from review.workflow.errors import Refused
from storage import tables
from tests.workflow.team import drawing, refused


def insert(actor, table, **values):
    with actor.writing() as tx:
        tx.execute(sa.insert(table).inline(), {"member_id": actor.member_id} | values)


def recall(team, actor, name="p1"):
    dataset, item = team.dataset, team.item(name)
    with actor.writing() as tx:
        revisions.append(
            tx, actor, dataset, item, item.head + 1, drawing(), (), submitted=False, origin="recalled"
        )


def test_a_crew_bars_everyone_else_from_writing_and_from_the_queues(team):
    waiting, validated, plans = team.submit(), team.validate("p2"), team.dataset.id
    named = {"designer": team.both.member_id, "validator": team.first.member_id}
    with refused("not-admin"):
        insert(team.both, tables.crew, dataset_id=plans, role="designer", members="")
    for role, member_id in named.items():
        insert(team.lead, tables.crew, dataset_id=plans, role=role, members=f"{member_id} 1{member_id}")
    for act in (
        lambda: team.submit(team.designer, "p10"),
        lambda: team.submit(team.second),
        lambda: verdicts.approve(team.both, waiting),
        lambda: verdicts.reopen(team.second, validated, "Why not?"),
    ):
        with refused("not-in-crew"):
            act()
    offered = [queue.peek_next(who, plans, "draw") for who in (team.designer, team.both)]
    offered += [queue.peek_next(who, plans, "review") for who in (team.second, team.first)]
    assert offered == [None, team.item("p10").id, None, waiting.id]
    assert team.item("p2").state == "validated"
    insert(team.lead, tables.crew, dataset_id=plans, role="validator", members="")
    assert verdicts.approve(team.second, waiting).approvals == 1


def test_only_an_admin_sets_aside_and_only_approvals(team):
    approved = team.validate()
    rejected = verdicts.reject(team.first, team.submit(team.lead, "p2"), "Wrong.")
    (approval, _), (rejection,) = (team.view(name=name).history.verdicts for name in ("p1", "p2"))
    for who, verdict, item, code in (
        (team.second, approval, approved, "not-admin"),
        (team.lead, rejection, rejected, "no-approval"),
        (team.lead, approval, rejected, "no-approval"),
    ):
        with refused(code):
            insert(who, tables.voiding, verdict_id=verdict.id, item_id=item.id, reason="Careless.")
    insert(team.lead, tables.voiding, verdict_id=approval.id, item_id=approved.id, reason="Careless.")
    assert (team.item().state, team.item().approvals) == ("in-review", 1)
    assert queue.peek_next(team.first, approved.dataset_id, "review") is None
    with refused("set-aside"):
        verdicts.approve(team.first, team.item())
    datasets.revise(team.lead, team.dataset, guideline="Newer.")
    assert verdicts.approve(team.both, team.item()).state == "validated"
    assert [one.guideline_version for one in team.view().history.verdicts] == [1, 1, 2]
    assert team.faults() == []


def test_a_recall_and_an_answer_are_for_those_whom_they_concern(team):
    waiting = team.submit()
    verdicts.approve(team.first, team.submit(name="p2"))
    for who, name in ((team.both, "p1"), (team.designer, "p2")):
        with refused("not-recallable"):
            recall(team, who, name)
    insert(team.first, tables.question, item_id=waiting.id, kind="ask", text="A door?")
    assert queue.peek_next(team.first, waiting.dataset_id, "review") is None
    for kind, code in (("ask", "parked"), ("answer", "not-admin"), ("withdraw", "not-asker")):
        with refused(code):
            insert(team.second, tables.question, item_id=waiting.id, kind=kind, text="Yes.")
    insert(team.lead, tables.question, item_id=waiting.id, kind="answer", text="Yes.")
    recall(team, team.designer)
    offered = [queue.peek_next(who, waiting.dataset_id, "draw") for who in (team.designer, team.both)]
    assert offered == [waiting.id, team.item("p10").id]
    with pytest.raises(Refused):
        insert(team.lead, tables.question, item_id=waiting.id, kind="answer", text="Again.")
