"""Searching a dataset, relabelling the hits, and sending marked crops back."""

import pytest
from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.report import Report
from annotators.domains.boxes.shapes import Box
from review.quality import marking, relabelling, search
from review.workflow import datasets, timeline, verdicts
from review.workflow.filters import Criteria
from tests.workflow.team import refused

DOOR = Box(10.0, 10.0, 30.0, 30.0, id="d", label="door", text="Straße ÉTÉ")
WINDOW = Box(-5.0, 40.0, 30.0, 60.0, id="w", label="window", text="exit")


@pytest.fixture
def busy(team):
    """p1 is validated, p2 has one approval, and p10 was returned."""
    team.validate("p1", Document((DOOR, WINDOW)))
    verdicts.approve(team.first, team.submit(team.both, "p2", Document((replace(DOOR, text="exit"),))))
    verdicts.reject(team.first, team.submit(team.designer, "p10", Document((DOOR,))), "Not quite.")
    return team


def hits(team, actor=None, **query):
    return list(search.everything(actor or team.lead, team.dataset, Criteria(**query), Report()))


def names(team, actor=None, **query):
    return [f"{one.item.name[:-4]}{e.id}" for one in hits(team, actor, **query) for e in one.elements]


def test_every_condition_must_hold_for_one_element(busy):
    assert names(busy) == ["p1d", "p1w", "p2d", "p10d"]
    assert names(busy, text="STRASSE été") == ["p1d", "p10d"]
    assert names(busy, label="door", text="exit") == names(busy, author="both") == ["p2d"]
    assert names(busy, text="%") == names(busy, busy.first, marks=("judgeable",)) == []
    assert names(busy, state="returned") == ["p10d"]
    assert names(busy, finding="overshoot") == ["p1w"]
    assert search.finding_codes(busy.lead, busy.dataset) == ["overshoot"]
    door, window = busy.dataset.labels
    renamed = busy.dataset.labels.holding([replace(door, name="gate", former_names=("door",)), window])
    datasets.revise(busy.lead, busy.dataset, labels=renamed)
    assert names(busy, label="gate") == ["p1d", "p2d", "p10d"]


def test_relabelling_does_what_its_plan_says(busy):
    datasets.revise(busy.lead, busy.dataset, quorum=3)
    plan = relabelling.plan(busy.lead, busy.dataset, hits(busy), "window")
    assert (
        plan.elements,
        plan.lose_validation,
        plan.lose_approvals,
        plan.become_stuck,
        plan.stay_unsubmitted,
    ) == (3, 1, 1, 1, 1)
    assert busy.item("p1").state == "validated"
    assert len(relabelling.carry_out(busy.lead, busy.dataset, plan, Report()).done) == 3
    views = [busy.view(name=name) for name in ("p1", "p2", "p10")]
    assert [(v.item.state, v.item.approvals, v.listed.stuck) for v in views] == [
        ("in-review", 0, False),
        ("in-review", 0, True),
        ("open", 0, False),
    ]
    assert views[0].document == Document((replace(DOOR, label="window"), WINDOW))
    assert "1 from “door” to “window”" in timeline.history_of(busy.workspace, views[0].item)[-1].detail
    with refused("own-work"):
        verdicts.approve(busy.lead, views[0].item)
    assert busy.faults() == []


def test_an_item_that_changed_after_the_plan_is_left_alone(busy):
    plan = relabelling.plan(busy.lead, busy.dataset, hits(busy), "window")
    verdicts.approve(busy.second, busy.item("p2"))
    busy.submit(busy.designer, "p10")
    batch = relabelling.carry_out(busy.lead, busy.dataset, plan, Report())
    assert (batch.done, [one.code for one in batch.refused]) == (["p1.png"], ["validated", "stale"])
    with refused("not-designer"):
        relabelling.plan(busy.first, busy.dataset, hits(busy), "door")
    with pytest.raises(InputError, match="no label"):
        relabelling.plan(busy.lead, busy.dataset, hits(busy), "cat")


def test_marked_crops_become_pins_once_and_return_what_may_be_judged(busy):
    marked, report = {busy.item("p2"): ["d"], busy.item("p10"): ["d"]}, Report()
    for _ in range(2):
        marking.send_back(busy.second, marked, "text", report)
    view = busy.view(name="p2")
    assert [(thread.pin.element_id, thread.pin.reason) for thread in view.threads] == [("d", "text")]
    assert (view.item.state, "Wrong text" in view.return_reasons[0][1]) == ("returned", True)
    assert {finding.where for finding in report.findings} == {"p10.png"}
