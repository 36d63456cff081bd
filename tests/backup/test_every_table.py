from annotators.core.report import Report
from review.datasets import backup, purge, releases, splits_setting
from review.quality import blind
from review.workflow import comments, datasets, revisions
from review.workflow.drafts import Work
from storage.rules import KEYS
from tests.backup.looking import rows
from tests.workflow.team import drawing


def test_blind_work_tags_and_releases_are_copied_and_purged(owner, team, request, empty, tmp_path):
    item, plans = team.item("p1"), team.dataset
    comments.add(team.first, item, comments.pin("missed"))
    blind.set_sampling(team.lead, plans, gold_percent=5)
    blind.serve(team.lead, item, "duplicate")
    revisions.submit(team.lead, Work(item.id, 0, drawing(), frozenset({team.first.member_id})))
    splits_setting.tag_items(team.lead, plans.id, [item.id], "split", "test")
    releases.withdraw(team.lead, releases.create(team.lead, plans, "v1", Report()), "Too soon.")
    releases.create(team.lead, plans, "v2", Report(), supersedes="v1")
    here, new = request.getfixturevalue("busy" if owner.path else "on_server"), (*KEYS, "item_tag")
    before = rows(here)
    assert all(before[table] for table in new)

    backup.backup(owner, tmp_path / "all.backup", Report())
    backup.copy(owner, copied := empty(), Report(), existing_logins=True)
    assert rows(tmp_path / "all.backup") == rows(copied) == before

    purge.purge_image(owner, item, Report())
    assert [one.purged for one in releases.all_of(owner, plans)] == [1, 1]
    assert not team.faults()
    datasets.set_archived(team.lead, plans, True)
    purge.purge_dataset(owner, plans, Report())
    after = rows(here)
    assert not any(after[table] for table in new)
    assert not team.faults()
