from dataclasses import replace

import pytest

from annotators.core.errors import InputError
from review.quality import blind
from review.workflow import comments, crews, revisions, verdicts, versions
from tests.workflow.team import drawing, refused


def test_each_validator_is_shown_the_changes_since_their_own_last_look(team):
    comments.add(team.second, team.submit(document=drawing(1)), comments.pin("label"))
    verdicts.reject(team.first, team.submit(document=drawing(2)), "One more")
    team.submit(document=drawing(3))
    item = team.submit(document=drawing(4))
    comments.add(team.first, item, comments.pin("label"))
    seen = [team.view(one).last_seen for one in (team.first, team.second, team.lead, team.designer)]
    assert seen == [(2, drawing(2)), (1, drawing(1)), None, None]
    item = verdicts.approve(team.first, item)
    assert team.view(team.first).last_seen is None
    verdicts.withdraw(team.first, item)
    assert team.view(team.first).last_seen == (2, drawing(2))


def test_a_restored_revision_is_a_draft_and_then_a_new_revision_with_a_note(team):
    team.submit(document=drawing(1))
    item = team.validate(document=drawing(2))
    with refused("validated"):
        versions.restore(team.designer, team.view(), 1)
    verdicts.reopen(team.lead, item, "It was right before")
    with refused("not-designer"):
        versions.restore(team.first, team.view(team.first), 1)
    versions.restore(team.designer, team.view(), 1)
    assert (team.view().draft.document, team.item().head) == (drawing(1), 2)
    revisions.submit_stored(team.designer, item.id)
    assert team.view().document == drawing(1)
    work = versions.restore(team.designer, team.view(), 2)
    revisions.submit(team.designer, replace(work, document=drawing(5)))
    notes = [one.notes for one in team.view().history.revisions]
    assert notes == ["", "", "Restored revision 1.", "Restored revision 2, and changed it."]


def test_a_designer_whom_the_dataset_leaves_out_is_told_so_when_restoring(team):
    team.submit(document=drawing(1))
    team.submit(document=drawing(2))
    crews.name_crew(team.lead, team.view().dataset, designers=[team.both.member_id])
    with refused("not-in-crew"):
        versions.restore(team.designer, team.view(), 1)


def test_blind_work_has_nothing_to_compare_or_restore(team):
    team.submit(document=drawing(1))
    blind.serve(team.both, team.submit(document=drawing(2)), "duplicate")
    view = team.view(team.both)
    assert view.last_seen is None
    with pytest.raises(InputError, match="no revision 1"):
        versions.restore(team.both, view, 1)
