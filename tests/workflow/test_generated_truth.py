"""Generated truth is never called validated, and a release holds it with its recipe."""

import json
from dataclasses import replace

import pytest
import sqlalchemy as sa

from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from review.datasets import exporting, recipe_storing, releases, splits_setting, verifying
from review.datasets.release_export import export_release
from review.workflow import datasets, queue, verdicts
from storage import recipes
from storage.records import RecipeRow
from storage.transfer_purge import unguarded
from tests.workflow.team import Team, bare, drawing, refused

STEPS = {"seed": 7, "noise": 2}


@pytest.fixture
def made(team):
    """One item from a model, and a degraded copy of p1. The lead, who made it, had validated p1."""
    original = verdicts.approve(team.lead, verdicts.approve(team.first, team.submit()))
    datasets.create(team.lead, "made", labels=team.dataset.labels)
    team.bring(bare("model.png", 50), bare("copy.png", 60), bare("spare.png", 70), dataset="made")
    made = Team(team.workspace, "made")
    made._logins = team._logins
    for name, source in (("model", None), ("copy", original)):
        with team.lead.writing() as tx:
            recipe_storing.store(tx, team.lead, made.dataset, made.item(name), drawing(), STEPS, source)
    return made


def exported(made, name, out, **options):
    release = releases.create(made.lead, made.dataset, name, Report())
    export_release(made.workspace, release, out, "xml", WriteOptions(), Report(), **options)
    listed = json.loads((out / "truthmark-manifest.json").read_text(encoding="utf-8"))["items"]
    return {item["name"]: item for item in listed}


def test_it_is_read_only_and_is_released_with_its_recipe(team, made, tmp_path):
    model, copy = made.item("model"), made.item("copy")
    assert datasets.counts(made.workspace, model.dataset_id)["generated"] == 2
    assert "generated" not in datasets.counts(team.workspace, team.dataset.id)
    assert made.view(name="copy").author_ids == {team.designer.member_id, team.lead.member_id}
    assert queue.claim_ahead(team.both, model.dataset_id, "draw", None) == [made.item("spare").id]
    with refused("generated"):
        made.submit(name="model")
    with refused("not-in-review"):
        verdicts.approve(team.second, copy)
    forged, spare = replace(team.submit(name="p2"), state="validated"), made.item("spare")
    with refused("not-degradable"), team.lead.writing() as tx:
        recipe_storing.store(tx, team.lead, made.dataset, spare, drawing(), STEPS, forged)
    with refused("history"), team.designer.writing() as tx:
        recipes.add(
            tx, RecipeRow(team.item().id, 1, team.designer.member_id, "generated", "{}", None, None, None)
        )

    listed = exported(made, "1", tmp_path / "1")
    assert listed["model.png"]["recipe"] == {"kind": "generated", "by": "lead", "steps": STEPS}
    assert (listed["model.png"]["validators"], listed["model.png"]["validated"]) == ([], "")
    assert listed["copy.png"]["recipe"]["original"] == ["plans", "p1.png"]
    assert listed["copy.png"]["authors"] == ["designer"]
    assert [one["name"] for one in listed["copy.png"]["validators"]] == ["first", "lead"]
    card = (tmp_path / "1" / "README.md").read_text(encoding="utf-8")
    assert "Generated ground truth" in card
    assert "Validated ground truth" not in card
    found = verifying.verify(tmp_path / "1", Report())
    assert (found.faults, found.generated, made.faults()) == ((), 2, [])

    splits_setting.tag_items(team.lead, model.dataset_id, [model.id, copy.id], "split", "test")
    hidden = exported(made, "2", tmp_path / "2", without_test_truth=True, pseudonyms=True)
    assert hidden["copy.png"]["recipe"] == {"kind": "degraded", "by": "person-3", "steps": {"noise": 2}}

    verdicts.reject(team.second, verdicts.reopen(team.lead, team.item(), "Odd.", second_look=True), "Wrong.")
    plan = releases.preview(made.workspace, made.dataset, Report())
    assert ("copy.png", "original no longer validated") in plan.left_out
    chosen = exporting.Selection(model.dataset_id)
    now = exporting.export(made.workspace, chosen, tmp_path / "now", "xml", WriteOptions(), Report())
    assert ("copy.png", "copied from work that is no longer validated") in now.left_out
    assert [one.name for one in (tmp_path / "now").rglob("*.png")] == ["model.png"]
    assert made.faults() == []


@pytest.mark.parametrize("engine", ["sqlite"])
def test_audit_finds_a_copy_that_names_other_validators(made):
    with made.lead.writing() as tx, unguarded(tx):
        tx.execute(sa.text("UPDATE recipe SET body = replace(body, 'first', 'second')"))
    assert made.faults() == [
        "made/copy.png: Its recipe misstates the authors or the verdicts of its original."
    ]
