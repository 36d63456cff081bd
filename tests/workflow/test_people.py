"""Crews, questions, recall, approvals set aside and enrolling from a list, on both engines."""

import secrets
from datetime import UTC, datetime, timedelta

import pytest

from annotators.core.errors import Cancelled, InputError
from annotators.core.report import Report
from review.datasets import recipe_storing, releases
from review.quality import blind, figures_members
from review.workflow import (
    assigning,
    crews,
    datasets,
    drafts,
    enrolling,
    items,
    members,
    outbox,
    questions,
    queue,
    recalling,
    revisions,
    timeline,
    verdicts,
    voiding,
)
from review.workflow.workspace import Workspace
from tests.workflow.team import Team, bare, drawing, refused


def offered(team, actor, task="draw"):
    return [
        items.by_id(team.workspace, one).name for one in queue.claim_ahead(actor, team.dataset.id, task, None)
    ]


def peek(team, actor, task="draw"):
    names = offered(team, actor, task)
    queue.release(actor)
    return names


def story(team, name="p1"):
    return [(entry.member, entry.summary) for entry in timeline.history_of(team.workspace, team.item(name))]


def test_a_dataset_names_who_draws_and_who_judges(team):
    both, first, second = (team.member(name).id for name in ("both", "first", "second"))
    item = verdicts.approve(team.second, team.submit())
    drafts.save(team.designer, team.work(drawing(2), "p2"))
    assigning.assign(team.lead, [team.item("p10").id], team.designer.member_id)
    with refused("not-admin"):
        crews.name_crew(team.both, team.dataset, designers=[both])
    with pytest.raises(InputError, match="lacks the designer role"):
        crews.name_crew(team.lead, team.dataset, designers=[first])
    crews.name_crew(team.lead, team.dataset, designers=[both], validators=[first])

    # What those who are left out have done is kept.
    assert team.view(team.both, "p2").document == drawing(2)
    assert team.item().approvals == 1
    assert team.view(team.both, "p10").listed.assigned_to is None
    assert peek(team, team.designer) == peek(team, team.both, "review") == []
    assert (peek(team, team.both), peek(team, team.first, "review")) == (["p2.png", "p10.png"], ["p1.png"])
    assert "own designers (both), and you are not" in team.view(team.designer, "p2").why_no_drawing
    assert "own validators (first), and you are not" in team.view(team.both).why_no_verdict
    for act in (
        lambda: verdicts.approve(team.both, item),
        lambda: team.submit(team.designer, "p10"),
        lambda: assigning.assign(team.lead, [item.id], second),
    ):
        with refused("not-in-crew"):
            act()
    # The refused work is a draft, which cannot be handed over any more, and must not stop an assignment.
    assert assigning.assign(team.lead, [team.item("p10").id], both) == 1
    assert team.view(team.designer, "p10").draft
    assert [one.name for one in figures_members.validators(team.workspace, team.dataset)] == [
        "first",
        "second",
    ]
    assert members.record(team.workspace, 1)[0].endswith("lead named the validators of plans: first")

    crew = crews.name_crew(team.lead, team.dataset, validators=[])
    assert crew == {"designer": {both}, "validator": set()}
    assert verdicts.approve(team.both, item).state == "validated"
    assert not team.faults()


def test_a_parked_item_waits_for_an_admin_and_a_recalled_one_for_its_author(team):
    me, item = team.designer.member_id, team.item()
    drafts.save(team.designer, team.work(drawing(2)))
    parcel = outbox.Parcel("park", me, item, "Is an arch a door?")
    assert [outbox.send(team.designer.workspace, parcel) for _ in range(2)] == [None, None]
    assert "p1.png" not in peek(team, team.designer) + peek(team, team.both)
    (asked,) = questions.current(team.workspace, team.lead.member_id)
    for code, act in (
        ("parked", lambda: questions.park(team.both, item, "And this?")),
        ("not-admin", lambda: questions.answer(team.both, item, "Yes.")),
        ("not-asker", lambda: questions.withdraw(team.both, item)),
        ("stale", lambda: questions.answer(team.lead, item, "Yes.", question_id=asked.id + 99)),
    ):
        with refused(code):
            act()
    questions.answer(team.lead, item, "No.", question_id=asked.id)
    view = team.view()
    assert (view.question, view.answered[1].text, view.draft.document) == (None, "No.", drawing(2))
    assert [one.answer for one in questions.current(team.workspace, me)] == ["No."]
    assert questions.current(team.workspace, team.lead.member_id) == []

    revisions.submit_stored(team.designer, item.id)
    submitted = team.item()
    assert questions.current(team.workspace, me) == []
    assert team.view().recallable
    drafts.save(team.designer, team.work(drawing(3)))
    with refused("not-recallable"):
        recalling.recall(team.both, submitted)
    assert recalling.recall(team.designer, submitted).state == "open"
    view = team.view()
    assert (view.document, view.draft.document, view.draft.row.base) == (drawing(2), drawing(3), 2)
    assert "p1.png" in peek(team, team.designer)
    assert "p1.png" not in peek(team, team.both)
    with refused("stale"):
        verdicts.approve(team.first, submitted)
    revisions.submit_stored(team.designer, item.id)
    verdicts.approve(team.first, team.item())
    with refused("not-recallable"):
        recalling.recall(team.designer, team.item())
    verdicts.approve(team.second, team.item())
    assert {
        ("designer", "Parked it with a question"),
        ("lead", "Answered the question"),
        ("designer", "Recalled revision 1, as revision 2"),
    } < set(story(team))
    own = next(
        one for one in figures_members.designers(team.workspace, team.dataset) if one.name == "designer"
    )
    assert (own.items, own.first_pass.hits, own.first_pass.sample) == (1, 1, 1)

    # A gold check is parked like any item, and shows nothing of what others asked.
    blind.set_sampling(team.lead, team.dataset, gold_percent=1)
    blind.serve(team.both, team.item(), "gold")
    assert questions.answered(team.workspace, team.both.member_id) == []
    questions.park(team.both, item, "Which way is up?")
    assert [one.text for one in team.view(team.both).history.questions] == ["Which way is up?"]
    assert "p1.png" not in peek(team, team.both)
    assert not team.faults()


def test_approvals_that_are_set_aside_send_items_back_and_name_the_releases(team):
    original, _ = team.validate("p1"), team.validate("p2")
    releases.create(team.lead, team.dataset, "v1", Report())
    verdicts.reopen(team.lead, team.item("p2"), "Again.")
    verdicts.reject(team.first, team.submit(name="p10"), "No.")
    copies = Team(team.workspace, "copies")
    copies.bring(bare("noisy.png", 9))
    with team.lead.writing() as tx:
        recipe_storing.store(tx, team.lead, copies.dataset, copies.item("noisy"), drawing(), {}, original)
    releases.create(team.lead, copies.dataset, "c1", Report())
    assert "drawn by designer and approved by first, second." in copies.view(team.lead, "noisy").origin

    first, now = team.member("first"), datetime.now(UTC)
    period = voiding.Period(now - timedelta(hours=1), now + timedelta(hours=1))
    for days in (-2, 2):
        other = now.date() + timedelta(days)
        assert voiding.preview(team.lead, first, voiding.Period(other, other)).approvals == []
    assert voiding.preview(team.lead, first, period, copies.dataset.id).approvals == []
    with refused("not-admin"):
        voiding.preview(team.both, first, period)
    plan = voiding.preview(team.lead, first, period)
    assert [(one.item_name, one.decisive) for one in plan.approvals] == [("p1.png", True), ("p2.png", False)]
    assert plan.releases == [("plans", "v1", 2, 2, False), ("copies", "c1", 1, 1, False)]
    assert (plan.copies, plan.stuck) == (1, 0)
    with refused("no-reason"):
        voiding.set_aside(team.lead, plan, " ", Report())
    stopping = Report()
    stopping.progress.begin = lambda *_: stopping.progress.cancel()
    with pytest.raises(Cancelled):
        voiding.set_aside(team.lead, plan, "Unseen.", stopping)
    assert team.item().state == "validated"

    # One that was not previewed is left alone.
    verdicts.approve(team.first, team.submit(name="p2"))
    assert len(voiding.set_aside(team.lead, plan, "Unseen.", Report()).approvals) == 2
    states = [(one.state, one.approvals) for one in map(team.item, ("p1", "p2", "p10"))]
    assert states == [("in-review", 1), ("in-review", 1), ("returned", 0)]
    assert story(team)[1:] == [
        ("first", "Approved, and since set aside"),
        ("second", "Approved"),
        ("lead", "Set aside first’s approval of revision 1"),
    ]
    assert "Reason: Unseen. (releases concerned: v1)" in members.record(team.workspace, 1)[0]
    assert "lost its quorum" in copies.view(team.lead, "noisy").origin
    counted = {one.name: one for one in figures_members.validators(team.workspace, team.dataset)}
    assert [(counted[n].approvals, counted[n].set_aside) for n in ("first", "second")] == [(1, 2), (2, 0)]
    assert "set your approval" in team.view(team.first).why_no_verdict
    assert peek(team, team.first, "review") == []
    with refused("set-aside"):
        verdicts.approve(team.first, team.item())
    crews.name_crew(
        team.lead, team.dataset, validators=[first.id, team.both.member_id, team.second.member_id]
    )
    assert voiding.preview(team.lead, team.member("second"), period).stuck == 1
    assert verdicts.approve(team.both, team.item()).state == "validated"
    releases.create(team.lead, team.dataset, "v2", Report())
    made = [*releases.all_of(team.workspace, team.dataset), *releases.all_of(team.workspace, copies.dataset)]
    assert [(one.name, one.set_aside) for one in made] == [("v1", 2), ("v2", 0), ("c1", 1)]
    assert not team.faults()


def test_a_list_is_enrolled_row_by_row_with_files_that_hold_no_secret(team, engine, tmp_path):
    new, listed, folder = f"நிலா/{secrets.token_hex(2)}", tmp_path / "people.csv", tmp_path / "files"
    rows = [
        "Name;Roles",
        f"{new};Designer, validator",
        "clerk;typist",
        "FIRST;designer",
        "twin;admin",
        "twin;",
    ]
    listed.write_text("\r\n".join(rows), encoding="utf-16")
    with refused("not-admin"):
        enrolling.preview(team.designer, listed, Report())
    before, report = team.workspace.members(), Report()
    entries = enrolling.preview(team.lead, listed, report)
    assert [one.fate for one in entries] == ["new", "refused", "known", "refused", "refused"]
    assert [one.where for one in report.findings] == [f"{listed}:{line}" for line in (3, 5, 6)]
    assert team.workspace.members() == before

    made, _, known, *_ = enrolling.enrol(team.lead, entries, folder, Report())
    assert team.member(new).roles == {"designer", "validator"}
    assert team.member("first").roles == {"validator"}
    assert (bool(made.password), known.password) == (engine == "postgresql", None)
    again = enrolling.enrol(team.lead, enrolling.preview(team.lead, listed, Report()), folder, Report())
    assert (again[0].fate, again[0].password) == ("known", None)
    assert sorted(folder.iterdir()) == sorted([made.file, known.file])
    with Workspace.open(made.file, made.password) as theirs:
        assert datasets.named(theirs, "plans")
        assert members.must_change_password(theirs) == bool(made.password)
        if made.password:
            stored = made.file.read_text("utf-8") + "".join(members.record(theirs, 9))
            assert made.password not in stored + repr(made)
            assert "p@ss" not in stored
            assert "p%40ss" not in stored
            for weak in (made.password, "short"):
                with pytest.raises(InputError, match="of your own"):
                    members.change_password(theirs.acting_as(new), weak)
            members.change_password(theirs.acting_as(new), "one of my own")
            assert not members.must_change_password(theirs)
            members.new_first_password(team.lead, team.member(new))
            assert members.with_first_password(team.workspace) == {team.member(new).id}
    assert not team.faults()
