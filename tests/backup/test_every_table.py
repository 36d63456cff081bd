import sqlalchemy as sa

from annotators.core.report import Report
from review.datasets import backup, purge, recipe_storing, releases, splits_setting
from review.quality import blind
from review.workflow import comments, datasets, revisions
from review.workflow.drafts import Work
from storage import tables
from storage.rules import KEYS
from tests.backup.looking import rows
from tests.workflow.team import bare, drawing


def add_what_changes_under_way(team):
    plans, item = team.dataset, team.item("p1")
    team.bring(bare("predicted.png", 91), bare("degraded.png", 92))
    predicted, degraded, approval = (
        team.item("predicted"),
        team.item("degraded"),
        team.view().history.verdicts[0],
    )
    rows = {
        tables.crew: {"dataset_id": plans.id, "role": "designer", "members": ""},
        tables.question: {"item_id": item.id, "kind": "ask", "text": "A door?"},
        tables.saved_filter: {"dataset_id": plans.id, "name": "All", "body": "{}"},
        tables.briefing: {"dataset_id": plans.id, "label_set_version": 1, "guideline_version": 1},
        tables.guideline_picture: {"dataset_id": plans.id, "name": "door.png", "data": b"png"},
        tables.prediction: {
            "dataset_id": plans.id,
            "item_id": predicted.id,
            "revision": 1,
            "model": "m",
            "confidence": 0.5,
        },
        tables.voiding: {"verdict_id": approval.id, "item_id": item.id, "reason": "Careless."},
    }
    with team.lead.writing() as tx:
        revisions.append(
            tx, team.lead, plans, predicted, 1, drawing(), (), submitted=False, origin="predicted"
        )
        recipe_storing.store(tx, team.lead, plans, degraded, drawing(), {"seed": 1}, item)
        for table, row in rows.items():
            tx.execute(sa.insert(table).inline(), row | {"member_id": team.lead.member_id})


def test_blind_work_tags_and_releases_are_copied_and_purged(owner, team, request, empty, tmp_path):
    item, plans = team.item("p1"), team.dataset
    comments.add(team.first, item, comments.pin("missed"))
    blind.set_sampling(team.lead, plans, gold_percent=5)
    blind.serve(team.lead, item, "duplicate")
    revisions.submit(team.lead, Work(item.id, 0, drawing(), frozenset({team.first.member_id})))
    splits_setting.tag_items(team.lead, plans.id, [item.id], "split", "test")
    releases.withdraw(team.lead, releases.create(team.lead, plans, "v1", Report()), "Too soon.")
    releases.create(team.lead, plans, "v2", Report(), supersedes="v1")
    add_what_changes_under_way(team)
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
