"""Changes to a dataset's labels and guideline."""

import pytest
from msgspec.structs import replace

from annotators.core.errors import InputError
from annotators.core.labels import Label, LabelSet
from review.workflow import datasets, drafts, revisions
from storage import history
from tests.formats.making import sample
from tests.workflow.team import drawing, refused


def change_door(team, *more, **changes):
    door, *others = team.dataset.labels
    return datasets.revise(
        team.lead, team.dataset, labels=LabelSet((replace(door, **changes), *others, *more))
    )


def test_a_rename_applies_on_reading_and_verdicts_stand(team):
    item = team.validate(document=drawing())
    change_door(team, name="gate", former_names=("door",))
    assert team.item() == item
    assert team.view().document == team.exported()[0]["p1.png"].document == drawing(label="gate")
    with team.lead.reading() as tx:
        assert b'"door"' in history.document(tx, item.id, 1)


def test_work_begun_before_a_rename_is_submitted_under_the_new_name(team):
    work = team.work(drawing())
    change_door(team, name="gate", former_names=("door",))
    revisions.submit(team.designer, work)
    drafts.save(team.designer, work)
    assert (team.view().document, team.view().draft) == (drawing(label="gate"), None)


def test_an_import_with_the_old_name_makes_no_new_label(team):
    team.bring(sample("new.png", document=drawing()))
    change_door(team, name="gate", former_names=("door",))
    result, _ = team.bring(*(sample(name, document=drawing()) for name in ("new.png", "newer.png")))
    assert (result.fates, result.new_labels) == ({"unchanged": 1, "added": 1}, [])


def test_a_former_name_is_never_forgotten_or_given_another_meaning(team):
    change_door(team, name="gate", former_names=("door",))
    with pytest.raises(InputError, match="once belonged"):
        change_door(team, Label("door", "#000000"))
    with pytest.raises(InputError, match="former name"):
        change_door(team, former_names=())
    with pytest.raises(InputError, match="former name"):
        change_door(team, Label("door", "#000000"), former_names=())


def test_a_label_can_be_merged_into_another_but_not_removed(team):
    team.submit(document=drawing())
    window = team.dataset.labels.get("window")
    with pytest.raises(InputError, match="not removed"):
        datasets.revise(team.lead, team.dataset, labels=LabelSet((window,)))
    datasets.revise(team.lead, team.dataset, labels=LabelSet((replace(window, former_names=("door",)),)))
    assert team.view().document == drawing(label="window")


def test_a_retired_label_keeps_its_number_and_only_warns(team):
    labels = change_door(team, retired=True).labels
    assert ([label.name for label in labels.offered], labels.numbers["window"]) == (["window"], 1)
    assert [f.code for f in revisions.submit(team.designer, team.work(drawing()))] == ["retired-label"]


def test_only_an_admin_adds_a_label_by_typing_it(team):
    with refused("not-admin"):
        datasets.add_label(team.designer, team.dataset.id, "stair")
    for typed in (" stair ", "stair"):
        now = datasets.add_label(team.lead, team.dataset.id, typed)
    assert list(now.labels.numbers) == ["door", "window", "stair"]


def test_one_admin_does_not_overwrite_the_change_of_another(team):
    seen = team.dataset
    datasets.revise(team.lead, seen, guideline="Include the frame.")
    with refused("stale"):
        datasets.revise(team.lead, seen, guideline="Leave the frame out.")
    assert datasets.revise(team.lead, seen, licence="CC0-1.0").guideline == "Include the frame."
