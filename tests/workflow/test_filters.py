"""Tags, versions and saved filters; what members are told of new rules; reopening a list."""

from dataclasses import replace
from datetime import date

import pytest

from annotators.core import guideline, label_changes
from annotators.core.document import Document
from annotators.core.errors import Cancelled, InputError
from annotators.core.report import Report
from review.datasets import exporting, releases
from review.datasets.splits_setting import tag_items
from review.quality import search
from review.workflow import (
    crews,
    datasets,
    drafts,
    filters,
    questions,
    queue,
    reopening,
    revisions,
    rule_versions,
    saved_filters,
    verdicts,
    voiding,
)
from review.workflow.batches import Batch
from review.workflow.filters import Criteria, parse_tags
from storage import predictions
from storage import saved_filters as stored_filters
from storage.statements import SHARED
from tests.formats.making import box, picture
from tests.workflow.team import drawing, refused


def tagged(*typed, **more):
    return Criteria(tags=parse_tags(typed), **more)


def chosen(team, criteria, actor=None):
    return filters.resolved(team.workspace, team.dataset, criteria, (actor or team.lead).member_id)


def names(team, criteria):
    return [item.name.removesuffix(".png") for item in queue.everything(team.lead, chosen(team, criteria))]


def tag(team, name, value, *items):
    tag_items(team.lead, team.dataset.id, [team.item(one).id for one in items], name, value)


def test_one_filter_serves_lists_searches_and_exports_and_is_saved(team):
    first = team.validate("p1", Document((box((1.0, 1.0, 9.0, 9.0), "door", "e", text="Straße"),)))
    team.submit(name="p2", document=drawing())
    tag(team, "Language", "Tamil", "p1")
    tag(team, "language", "TAMIL", "p10")
    tag(team, "language", "Urdu", "p2")
    tag(team, "writer", "=1+1", "p1")
    assert team.item("p1") == first
    assert names(team, tagged("LANGUAGE=Tamil")) == ["p1", "p10"]
    assert names(team, tagged("language=Tamil", "language=Urdu", "writer=")) == ["p2", "p10"]
    assert names(team, tagged("writer")) == names(team, Criteria(text="STRASSE")) == ["p1"]
    assert names(team, tagged("writer=x", "writer=")) == ["p2", "p10"]
    assert names(team, tagged("language=Urdu", author="designer", label="door", state="in-review")) == ["p2"]
    hits = search.everything(team.lead, team.dataset, tagged("language=Urdu", label="door"), Report())
    assert [hit.item.name for hit in hits] == ["p2.png"]
    team.submit(name="p2", document=Document((box((1.0, 1.0, 9.0, 9.0), "door", "e", text="strasse"),)))
    assert names(team, Criteria(text="STRASSE")) == ["p1", "p2"]

    saved_filters.save(team.first, team.dataset, "Tamil", tagged("language=Urdu"))
    saved_filters.save(team.first, team.dataset, " tamil", tagged("language=Tamil"))
    with refused("not-admin"):
        saved_filters.delete(team.designer, team.dataset, "Tamil")
    with team.lead.writing() as tx:
        newer = stored_filters.Row("newer", team.lead.member_id, '{"state": "open", "colour": "red"}')
        stored_filters.put(tx, team.dataset.id, newer)
    (saved,) = saved_filters.all_of(team.workspace, team.dataset.id)
    assert (saved.name, saved.member, saved.criteria.words) == ("Tamil", "first", "with language Tamil")
    selection = exporting.Selection(team.dataset.id, criteria=saved.criteria)
    with exporting.snapshot(team.workspace, selection, Report()) as (collection, contents):
        assert [one.tags for one in collection.samples] == [(("language", "Tamil"), ("writer", "=1+1"))]
        assert contents.left_out == [("p10.png", "not submitted")]
    saved_filters.delete(team.lead, team.dataset, "TAMIL")
    with pytest.raises(InputError, match="None is saved"):
        saved_filters.named(team.workspace, team.dataset, "Tamil")


def test_lists_follow_crews_questions_predictions_and_approvals_set_aside(team):
    def marked(mark, actor=None):
        listed = queue.page(team.lead, chosen(team, Criteria(marks=(mark,)), actor), 0, 9)
        return [(one.item.name, one.stuck, one.parked, one.predicted) for one in listed]

    verdicts.approve(team.first, team.submit(name="p1"))
    questions.park(team.designer, team.submit(name="p2"), "Is this a door?")
    bare, dataset = team.item("p10"), team.dataset
    with team.designer.writing() as tx:
        revisions.append(
            tx, team.designer, dataset, bare, 1, drawing(), (), submitted=False, origin="predicted"
        )
        predictions.add(tx, dataset.id, 1, team.designer.member_id, predictions.Prediction(bare.id, "m", 0.5))
    assert marked("predicted") == [("p10.png", False, False, True)]
    assert marked("parked") == [("p2.png", False, True, False)]
    assert marked("judgeable", team.both) == [("p1.png", False, False, False)]
    crews.name_crew(team.lead, dataset, validators=[team.first.member_id, team.second.member_id])
    assert marked("judgeable", team.both) == marked("stuck") == []
    aside = voiding.preview(
        team.lead, team.member("first"), voiding.Period(date(2000, 1, 1), date(2900, 1, 1))
    )
    voiding.set_aside(team.lead, aside, "Unseen.", Report())
    assert (marked("judgeable", team.first), marked("stuck")) == ([], [("p1.png", True, False, False)])
    team.submit(name="p10")
    assert marked("predicted") == []


def test_members_are_told_of_new_rules_and_items_keep_the_version_they_were_validated_under(team):
    def unread(actor, **more):
        seen = rule_versions.last_seen(actor, team.dataset, **more)
        return rule_versions.subject(seen, rule_versions.in_force(team.dataset))

    team.validate("p1")
    halfway = verdicts.approve(team.first, team.submit(name="p2"))
    drafts.save(team.both, team.work(name="p10"))
    name, data = guideline.as_picture(picture())
    text = f"Include the frame.\n\n{guideline.reference(name, 'A [frame]')}"
    with pytest.raises(InputError, match="not the picture"):
        datasets.revise(team.lead, team.dataset, guideline=text, pictures={name: data + b" "})
    datasets.revise(team.lead, team.dataset, guideline=text, pictures={name: data, "unused": b""})
    assert [unread(one) for one in (team.designer, team.first, team.both)] == ["guideline"] * 3
    assert (unread(team.lead), unread(team.contributor)) == ("", "")
    assert unread(team.contributor, present_at=rule_versions.Versions(1, 1)) == "guideline"

    verdicts.approve(team.second, halfway)
    team.validate("p10")
    assert unread(team.designer) == "guideline"
    assert names(team, Criteria(guideline="1")) == names(team, Criteria(guideline="old")) == ["p1", "p2"]
    assert names(team, Criteria(guideline="2-9", label_set="1")) == ["p10"]
    history = rule_versions.history(team.workspace, team.dataset, "guideline")
    assert [(one.number, one.member, one.validated) for one in history] == [(1, "lead", 2), (2, "lead", 1)]

    rule_versions.mark_seen(team.designer, team.dataset, rule_versions.in_force(team.dataset))
    assert unread(team.designer) == ""
    before = team.item("p1")
    now = datasets.revise(
        team.lead, team.dataset, labels=label_changes.merged(team.dataset.labels, ["door"], "window")
    )
    assert (unread(team.designer), unread(team.first)) == ("labels", "guideline and labels")
    seen = rule_versions.last_seen(team.first, now)
    news = rule_versions.changes(team.workspace, now, seen, rule_versions.in_force(now))
    assert news.labels == ["Merged “door” into “window”.", "Class numbers in exports have changed."]
    assert news.pictures == {name: data}
    assert names(team, Criteria(label="window", label_set="old")) == ["p1", "p2", "p10"]
    assert (team.item("p1"), team.faults()) == (before, [])


def test_reopening_a_list_does_what_its_preview_says(team, monkeypatch):
    team.validate("p1")
    team.approve(team.submit(team.both, "p2"))
    releases.create(team.lead, team.dataset, "v1", Report())
    datasets.revise(team.lead, team.dataset, quorum=4)
    everything = chosen(team, Criteria())
    with refused("not-reopener"):
        reopening.plan(team.contributor, everything, Report())
    rework = reopening.plan(team.first, everything, Report())
    again = reopening.plan(team.first, everything, Report(), second_look=True)
    assert (len(rework.items), rework.approvals, rework.passed_over) == (2, 4, {"open": 1})
    assert (rework.stuck, again.stuck, again.releases) == (("p2.png",), (), {"v1": 2})
    assert reopening.plan(team.first, replace(everything, state="open"), Report()).items == ()
    with refused("no-reason"):
        reopening.carry_out(team.first, again, " ", Report())

    # One item has changed since the preview, and the other goes through.
    verdicts.withdraw(team.second, team.item("p2"))
    batch = reopening.carry_out(team.first, again, "The guideline changed.", Report())
    assert (batch.done, [one.where for one in batch.refused]) == (["p1.png"], ["p2.png"])
    assert (team.item("p1").state, team.item("p1").approvals) == ("in-review", 0)
    with refused("own-work"):
        verdicts.approve(team.both, team.item("p2"))
    team.approve(team.item("p1"))
    verdicts.approve(team.second, team.item("p2"))

    class Stopping(list):
        def __iadd__(self, more):
            report.progress.cancel()
            return [*self, *more]

    monkeypatch.setattr(reopening, "_AT_ONCE", 1)
    report, batch = Report(), Batch(Stopping())
    with pytest.raises(Cancelled):
        reopening.carry_out(team.lead, reopening.plan(team.lead, everything, report), "Redo.", report, batch)
    assert (batch.done, team.item("p1").state, team.item("p2").state) == (["p1.png"], "returned", "validated")
    assert team.faults() == []


def test_listing_other_items_makes_no_new_statement(team):
    """Each would be kept, with all its ids."""
    everything = chosen(team, Criteria())
    ids = queue.matching(team.lead, everything)

    def listed(among):
        some = replace(everything, among=frozenset(among))
        return [one.item.id for one in queue.page(team.lead, some, 0, 9)], queue.count(team.lead, some)

    assert listed(ids[:1]) == (ids[:1], 1)
    compiled = set(SHARED["compiled_cache"])
    assert listed([]) == ([], 0)
    assert listed([*ids[1:], *range(100, 70_000)]) == (ids[1:], len(ids) - 1)
    assert set(SHARED["compiled_cache"]) <= compiled
