"""A project under way: new scans, a model's predictions and work from a laptop."""

from dataclasses import replace

import pytest

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.report import Report
from annotators.core.samples import Provenance, Sample
from annotators.core.suggestions import all_accepted
from review.datasets import recipe_storing, releases
from review.workflow import batches, crews, drafts, items, questions, queue, sources, verdicts, versions
from review.workflow.queue import LeastConfident
from tests.formats.making import box, picture, sample
from tests.workflow.team import bare, drawing, refused


def guess(name, *confidences, label="door"):
    boxes = (box(label=label, id=f"e{at}", confidence=one) for at, one in enumerate(confidences))
    return Sample(name, 0, 0, Document(tuple(boxes)), None)


def rescan(name, size):
    return sample(name, data=picture(*size, shade=7), size=size, document=None)


def fates(result):
    return {one.name: (one.status, one.fate) for one in result.files}


def test_a_new_scan_takes_the_elements_and_history_and_releases_keep_the_old_one(team):
    old = team.validate(
        "p1", Document((box((20.0, 30.0, 80.0, 70.0), orientation_degrees=300.0, scale=1.5),))
    )
    release = releases.create(team.lead, team.dataset, "v1", Report())
    team.validate("p2")
    arriving = (rescan("p1.png", (200, 400)), bare("p10.png", 2), bare("new.png"))
    assert fates(team.bring(*arriving, preview=True)[0]) == {
        "p1.png": ("different", "conflict"),
        "p10.png": ("identical", "unchanged"),
        "new.png": ("new", "added"),
    }
    with refused("not-designer"):
        team.bring(*arriving, actor=team.contributor, replace=True, scale=True)
    result, errors = team.bring(*arriving, replace=True, scale=True, turn_degrees=90)
    assert (errors, result.judging.judges) == ([], {"both": 1, "first": 1, "second": 1})
    view = team.view()
    assert (view.item.state, view.document.elements[0].bounds) == ("open", (60, 40, 140, 160))
    assert (view.document.elements[0].orientation_degrees, view.document.elements[0].scale) == (30, 3)

    team.bring(rescan("p1.png", (100, 200)), replace=True, scale=True)
    view = team.view()
    then = [sources.as_drawn(team.workspace, team.dataset, view.history, view.item, n) for n in (1, 2, 3)]
    assert [(one.width, one.height) for one in then] == [(200, 100), (200, 400), (100, 200)]
    assert (then[0].source, then[2]) == (old.source, view.item)
    with pytest.raises(InputError, match="nothing to restore"):
        versions.restore(team.designer, view, 1)
    with releases.opened(team.workspace, release) as entries:
        (kept,) = (entry.sample for entry in entries)
        assert (kept.source.load(), kept.width) == (picture(shade=0), 200)
        assert kept.document.elements[0].bounds == (20, 30, 80, 70)

    # Left as they are, the elements go back to their designer, and the contributor is no author.
    report = Report()
    team.bring(rescan("p2.png", (400, 200)), actor=team.contributor, replace=True, report=report)
    view = team.view(name="p2")
    assert (view.item.state, view.item.head, view.author_ids) == ("returned", 1, {team.designer.member_id})
    assert "were not scaled" in report.findings[0].message
    # Earlier versions recorded only the hash.
    terse = [replace(event, detail=event.detail[:68]) for event in view.history.events]
    recorded = replace(view.history, events=terse)
    assert sources.as_drawn(team.workspace, team.dataset, recorded, view.item, 1).width == 200
    assert team.faults() == []


def test_predictions_pass_human_work_by_and_wait_for_a_designer(team):
    team.bring(*(bare(f"{name}.png") for name in ("a", "b", "c", "d", "made")))
    team.submit(name="p1")
    drafts.save(team.designer, team.work(name="p2"))
    made = team.item("made")
    with team.lead.writing() as tx:
        recipe_storing.store(tx, team.lead, team.dataset, made, drawing(), {"seed": 1})
    crews.name_crew(team.lead, team.dataset, validators=[team.member(n).id for n in ("both", "first")])
    arriving = [guess(name, 0.9) for name in ("p1.png", "p2.png", "made.png", "gone.png")]
    arriving += [guess("images/A.jpg", 0.8, 0.1), guess("b", 0.4, label="gate"), guess("c.png", 0.6)]
    arriving += [guess("d.png", 0.2)]
    asked = {"actor": team.both, "model": "net", "min_confidence": 0.3, "labels": {"gate": "window"}}
    foreseen, _ = team.bring(*arriving, **asked, preview=True)
    result, (error,) = team.bring(*arriving, **asked)
    assert foreseen == replace(result, dataset_id=None)
    assert [one.item for one in result.files if one.fate == "annotated"] == ["a.png", "b.png", "c.png"]
    assert [one.detail for one in result.files[:3]] == [
        "it holds human work (in review)",
        "it holds human work (a draft)",
        "it is generated",
    ]
    assert ("gone.png" in error, result.left_out, result.new_labels) == (True, 2, [])
    assert (result.judging.judges, result.judging.stuck) == ({"first": 3}, 3)
    (element,) = team.view(name="b.png").document.elements
    assert (element.label, element.pending, element.suggested_by) == ("window", True, "net")
    assert "generated" in team.bring(bare("made.png", 5), replace=True)[1][0]

    again, _ = team.bring(guess("a.png", 0.8), guess("c.png", 0.35), **asked | {"labels": {}})
    assert [one.fate for one in again.files] == ["unchanged", "annotated"]

    def offered(actor, *passed):
        order = LeastConfident(frozenset(team.item(name).id for name in passed))
        return items.by_id(team.workspace, queue.next_for(actor, team.dataset.id, "draw", None, order)).name

    assert [offered(team.designer), offered(team.lead), offered(team.lead, "b.png")] == [
        "c.png",
        "b.png",
        "a.png",
    ]
    verdicts.reject(team.first, team.item(), "No.")
    assert offered(team.designer) == "p1.png"

    questions.park(team.both, team.item("a.png"), "Is this a plan?")
    batch = batches.submit_all(team.both, team.dataset, Report())
    assert (batch.done, batch.predictions_left) == ([], 2)
    team.submit(name="b.png", document=all_accepted(team.view(name="b.png").document))
    assert batches.submit_all(team.both, team.dataset, Report(), predicted=True).done == ["c.png"]
    assert "accepted unopened" in team.view(name="c.png").history.revisions[-1].notes
    with refused("own-work"):
        verdicts.approve(team.both, team.item("b.png"))
    assert team.bring(guess("b.png", 0.99), model="net")[0].fates == {"skipped": 1}
    # People's annotations take the place of an untouched prediction, but not of a draft.
    people = [Sample(name, 0, 0, drawing(2), None) for name in ("a.png", "p2.png")]
    assert [one.fate for one in team.bring(*people)[0].files] == ["annotated", "conflict"]
    assert team.faults() == []


def test_no_mapping_frees_an_author_of_laptop_work(team):
    def work(name, *authors, **more):
        return sample(name, document=drawing(), provenance=Provenance("draft", authors=authors), **more)

    arriving = (work("x.png", "laptop", tags=(("writer", "7"),)), work("y.png", "Both", "guest"))
    with pytest.raises(InputError, match="no author “laptob”"):
        team.bring(*arriving, authors={"laptob": "first"})
    report, mapping = Report(), {"Laptop": "first", "both": "designer", "guest": ""}
    result, errors = team.bring(*arriving, authors=mapping, submit=True, report=report)
    assert (errors, [one.where for one in report.findings]) == ([], ["guest"])
    assert result.authors["Both"].members == ("designer", "both")
    assert result.judging.judges == {"both": 1, "first": 1, "second": 2}
    team.bring(arriving[1], authors={"guest": "second"})
    laptop = team.enrol("laptop", ["validator"])
    for actor, name in (
        (team.first, "x"),
        (team.lead, "x"),
        (laptop, "x"),
        (team.both, "y"),
        (team.second, "y"),
    ):
        with refused("own-work"):
            verdicts.approve(actor, team.item(name))
    exported = team.exported(include_unvalidated=True)[0]["x.png"]
    assert ({"first", "lead"} < set(exported.provenance.authors), exported.tags) == (True, (("writer", "7"),))
    assert team.faults() == []
