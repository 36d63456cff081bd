"""Making releases, on both engines."""

import msgspec
import pytest
import sqlalchemy as sa

from annotators.core.errors import Cancelled, InputError
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from review.datasets import backup, purge, releases, splits, splits_setting
from review.quality import blind
from review.workflow import datasets, items, revisions, verdicts
from review.workflow.drafts import Work
from review.workflow.workspace import Workspace
from storage import releases as stored
from storage.errors import GuardRefusal, StorageError
from tests.workflow.team import bare, drawing, refused


def release(team, name="v1", **more):
    return releases.create(team.lead, team.dataset, name, Report(), **more)


def contents(workspace, made):
    with releases.opened(workspace, made) as entries:
        assert [entry.sample.name for entry in entries] == [entry.sample.name for entry in entries]
        return {
            e.sample.name: (
                e.revision,
                e.split,
                e.sample.document,
                e.sample.provenance,
                e.sha256,
                e.validated,
            )
            for e in entries
        }


def put(team, split, *names):
    splits_setting.tag_items(team.designer, team.dataset.id, [team.item(n).id for n in names], "split", split)


def test_later_work_never_changes_a_release(team, tmp_path):
    team.validate("p10"), team.validate("p2"), team.submit(name="p1")
    put(team, "test", "p2")
    made, plan = releases.create_with_plan(team.contributor, team.dataset, "v1", Report())
    before = contents(team.workspace, made)
    assert list(before) == ["p2.png", "p10.png"]
    assert plan.left_out == [("p1.png", "still in review")]
    assert (made.maker, made.splits, before["p2.png"][3].authors) == (
        "contributor",
        {"test": 1, "": 1},
        ("designer",),
    )

    door, window = team.dataset.labels
    renamed = LabelSet((msgspec.structs.replace(door, name="gate", former_names=("door",)), window))
    datasets.revise(team.lead, team.dataset, labels=renamed, guideline="New.", licence="CC0")
    verdicts.reopen(team.lead, team.item("p2"), "Wrong.")
    team.submit(team.both, "p2")
    team.bring(bare("p10.png", 77), replace=True)
    items.set_archived(team.lead, [team.item("p10")], True)
    assert releases.named(team.workspace, team.dataset, "V1") == made
    assert contents(team.workspace, made) == before

    backup.copy(team.workspace, str(tmp_path / "copy.truthmark"), Report())
    with Workspace.open(tmp_path / "copy.truthmark") as copy:
        assert contents(copy, releases.named(copy, team.dataset, "v1")) == before


def test_an_item_under_repair_goes_in_as_last_validated_only_on_request(team):
    for name in ("p1", "p2", "p10"):
        team.validate(name, drawing(1))
    verdicts.reopen(team.lead, team.item("p1"), "One is missing.")
    team.enrol("mender", ["designer"])
    team.submit(team.acting_as("mender"), "p1", drawing(2))
    verdicts.reject(
        team.first, verdicts.reopen(team.lead, team.item("p2"), "Look.", second_look=True), "Bad."
    )
    verdicts.withdraw(team.first, team.item("p10"))
    plan = releases.preview(team.workspace, team.dataset, Report())
    assert plan.under_repair == [("p1.png", 1)]
    assert not plan.picks
    with pytest.raises(InputError, match=r"nothing to release.*--last-validated"):
        release(team)
    ((name, (number, _, document, provenance, *_)),) = contents(
        team.workspace, release(team, last_validated=True)
    ).items()
    assert (name, number, document, provenance.authors) == ("p1.png", 1, drawing(1), ("designer",))
    assert [v.validator for v in provenance.verdicts if v.standing] == ["first", "second"]


def test_a_release_is_superseded_once_and_withdrawn_once(team):
    team.validate("p1"), team.validate("p2")
    first = release(team)
    verdicts.reopen(team.lead, team.item("p1"), "Wrong.")
    team.validate("p1"), team.validate("p10")
    items.set_archived(team.lead, [team.item("p2")], True)
    second = release(team, "v2", supersedes="v1")
    assert releases.changes(team.workspace, second) == releases.Changes(
        ("p10.png",), ("p2.png",), ("p1.png",)
    )
    assert releases.changes(team.workspace, first) is None
    for name, more, message in (
        ("V2", {}, "of this name"),
        ("v3", {"supersedes": "v1"}, "supersedes it already"),
    ):
        with pytest.raises(InputError, match=message):
            release(team, name, **more)
    with refused("not-releaser"):
        releases.withdraw(team.designer, second, "No.")
    with refused("no-reason"):
        releases.withdraw(team.lead, second, " ")
    releases.withdraw(team.lead, second, "A licence problem.")
    with pytest.raises(InputError, match="already"):
        releases.withdraw(team.lead, second, "Again.")
    assert [one.state for one in releases.all_of(team.workspace, team.dataset)] == ["superseded", "withdrawn"]


def test_an_item_and_its_copies_keep_the_split_they_were_released_in(team):
    team.validate("p1")
    put(team, "test", "p1")
    release(team)
    team.bring(bare("copy.png", 0))
    for name in ("p1", "copy"):
        with refused("split"):
            put(team, "train", name)
    splits_setting.draw(
        team.designer, team.dataset.id, splits_setting.Draw(shares=(1, 0, 0), afresh=True), Report()
    )
    assert splits.overview(team.workspace, team.dataset.id).sizes == {"train": 2, "test": 2}
    team.validate("copy")
    assert release(team, "v2").splits == {"test": 2}


def test_the_guards_hold_against_plain_sql(team):
    one, copy = team.validate("p1"), (team.bring(bare("copy.png", 0)), team.validate("copy"))[1]
    waiting = team.submit(name="p2")
    put(team, "train", "p1")
    made = release(team)

    overturned = verdicts.reopen(team.lead, team.validate("p10"), "Look.", second_look=True)
    verdicts.reject(team.first, overturned, "Bad.")

    def insert(actor, item, split, into=None, licence=""):
        with actor.writing() as tx:
            into = into or stored.insert(
                tx,
                dataset_id=item.dataset_id,
                name="x",
                member_id=actor.member_id,
                size=1,
                licence=licence,
                label_set_version=1,
                guideline_version=1,
            )
            stored.add_items(tx, into, [stored.Frozen(0, item.id, 1, 0, item.source, 0, 1, 1, split, "{}")])

    for code, *attempt in (
        ("not-releaser", team.designer, one, "train"),
        ("unreleasable", team.lead, waiting, ""),
        ("unreleasable", team.lead, overturned, ""),
        ("stale", team.lead, waiting, "", None, "Another licence"),
        # Its image is not of this size.
        ("stale", team.lead, one, "train"),
        ("split", team.lead, one, "test"),
        ("split", team.lead, copy, "validation"),
        ("history", team.lead, one, "train", made.id),
    ):
        with refused(code):
            insert(*attempt)
    for statement in ("UPDATE release_item SET split = 'test'", "DELETE FROM dataset_release"):
        with pytest.raises((GuardRefusal, StorageError)), team.workspace.store.writing() as tx:
            tx.execute(sa.text(statement))
    assert releases.all_of(team.workspace, team.dataset) == [made]


@pytest.mark.parametrize("engine", ["sqlite"])
def test_a_cancelled_release_leaves_nothing(team, monkeypatch):
    team.validate()
    report, add = Report(), stored.add_items
    monkeypatch.setattr(stored, "add_items", lambda *given: (add(*given), report.progress.cancel()))
    with pytest.raises(Cancelled):
        releases.create(team.lead, team.dataset, "v1", report)
    assert not releases.all_of(team.workspace, team.dataset)


@pytest.mark.parametrize("engine", ["sqlite"])
def test_a_purge_names_the_releases_and_takes_the_replaced_image_too(team):
    old = team.validate("p1").source
    team.validate("p2")
    made = release(team)
    releases.withdraw(team.lead, release(team, "v2", supersedes="v1"), "Early.")
    team.bring(bare("p1.png", 77), replace=True)
    assert purge.releases_touched(team.workspace, team.dataset, team.item("p10")) == []
    assert purge.releases_touched(team.workspace, team.dataset, team.item()) == ["plans/v1", "plans/v2"]
    report = Report()
    purge.purge_image(team.workspace, team.item(), report)
    assert [finding.where for finding in report.findings] == ["plans/v1", "plans/v2"]
    with releases.opened(team.workspace, made) as entries:
        assert [(e.purged, e.sample.source is None) for e in entries] == [(True, True), (False, False)]
    with pytest.raises(StorageError):
        team.workspace.source_bytes(old)

    datasets.set_archived(team.lead, team.dataset, True)
    purge.purge_dataset(team.workspace, team.dataset, report := Report())
    assert [finding.where for finding in report.findings] == ["plans/v1", "plans/v2"]
    with pytest.raises(InputError, match="purged"), releases.opened(team.workspace, made):
        pass


def test_audit_finds_a_forged_record_but_allows_for_later_work(team):
    item = team.validate("p1")
    release(team)
    with team.contributor.writing() as tx:
        ((_, row),) = stored.holding(tx, [item.id])
        for name, size, true, forged in (
            ("a", 1, '"designer"', '"lead"'),
            ("b", 1, '"second"', '"both"'),
            ("c", 2, '"quorum":2', '"quorum":1'),
        ):
            same = {"licence": "", "label_set_version": 1, "guideline_version": 1}
            whose = {"dataset_id": item.dataset_id, "member_id": team.contributor.member_id}
            made = stored.insert(tx, name=name, size=size, **same, **whose)
            stored.add_items(tx, made, [row._replace(provenance=row.provenance.replace(true, forged))])
    blind.serve(team.both, item, "duplicate")
    revisions.submit(team.both, Work(item.id, 0, drawing()))
    verdicts.reject(team.first, item, "On second thoughts.")
    assert sorted(fault.partition("The release ")[2] for fault in team.faults()) == [
        "“a” misstates its authors.",
        "“b” misstates its verdicts.",
        "“c” has 1 of its 2 items.",
        "“c” misstates its revision, quorum or times.",
    ]
