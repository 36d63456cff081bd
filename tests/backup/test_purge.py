import pytest

from annotators.core.errors import Cancelled, InputError
from annotators.core.report import Progress, Report
from review.datasets import purge
from review.workflow import datasets, items, members, timeline
from storage import blobs
from tests.backup.looking import OWN_SHADE, rows
from tests.formats.making import picture
from tests.workflow.team import bare, refused


def on_disk(workspace, request):
    """All the bytes of the database's files. A server's write-ahead log is not among them."""
    if workspace.path:
        return b"".join(path.read_bytes() for path in workspace.path.parent.glob(f"{workspace.path.name}*"))
    server = request.getfixturevalue("server")
    with server.superuser(workspace.location.rpartition("/")[2]) as connection:
        connection.execute("CHECKPOINT")
        (oid,) = connection.execute(
            "SELECT oid FROM pg_database WHERE datname = current_database()"
        ).fetchone()
    return b"".join(path.read_bytes() for path in (server.data / "base" / str(oid)).iterdir())


def test_a_purged_dataset_leaves_only_its_record(owner, team, own_home, request):
    image, private = picture(shade=OWN_SHADE), datasets.named(owner, "private")
    cached = own_home / "images" / blobs.digest(image)
    cached.parent.mkdir()
    cached.write_bytes(image)
    with refused("not-archived"):
        purge.purge_dataset(owner, private, Report())
    datasets.set_archived(team.lead, private, True)
    assert image in on_disk(owner, request)

    purge.purge_dataset(owner, private, report := Report())

    left = on_disk(owner, request)
    assert image not in left
    assert b"same-as-p1" not in left
    assert not cached.exists()
    assert not report.findings
    assert [one.name for one in datasets.all_datasets(owner)] == ["plans"]
    assert owner.source_bytes(team.item("p1").source) == picture(shade=0)
    who = "lead" if owner.path else "The owner"
    assert members.record(owner, 1)[0].endswith(f"{who} purged the dataset private (items: 2, images: 1)")
    assert team.validate("p2").state == "validated"
    assert not team.faults()
    with pytest.raises(InputError, match="purged already"):
        purge.purge_dataset(owner, private, Report())


def test_a_purged_image_goes_from_every_item_and_their_history_stays(owner, team, request):
    before = timeline.history_of(owner, team.item("p1"))
    assert [one.name for one in purge.sharing_image(owner, team.item("p1"))] == ["same-as-p1.png"]

    purge.purge_image(owner, team.item("p1"), report := Report())

    assert picture(shade=0) not in on_disk(owner, request)
    assert [finding.where for finding in report.findings] == ["private/same-as-p1.png"]
    *kept, purged = timeline.history_of(owner, team.item("p1"))
    assert (kept, purged.summary) == (before, "Purged the image")
    assert team.view().archived
    with pytest.raises(InputError, match="purged"):
        owner.source_bytes(team.item("p1").source)
    assert not team.faults()

    # Importing the same folder again does not bring it back, and no export holds an item without its image.
    assert team.bring(bare("p1.png", 0))[1]
    items.set_archived(team.lead, [team.item("p1")], False)
    assert team.exported(include_unvalidated=True)[1] == {"p1.png": "image purged"}

    assert not team.bring(bare("p1.png", 99), replace=True)[1]
    assert team.validate("p1").state == "validated"
    assert not team.faults()


def test_the_images_that_an_item_had_before_go_too(owner, team):
    for shade in (50, 51):
        team.bring(bare("p2.png", shade), replace=True)
    purge.purge_image(owner, team.item("p2"), Report())
    with owner.store.reading() as tx:
        left = blobs.all_digests(tx)
    assert left == {blobs.PURGED, *(blobs.digest(picture(shade=shade)) for shade in (0, 2, OWN_SHADE))}
    assert not team.faults()


def test_a_member_without_the_right_or_a_cancelled_purge_changes_nothing(owner, team):
    class CancelledAtTheEnd(Progress):
        def begin(self, stage, total=0):
            if self.stage:
                self.cancel()
            super().begin(stage, total)

    actor, item = team.designer if owner.path else team.lead, team.item("p1")
    with refused("not-admin" if owner.path else "not-owner"):
        purge.purge_image(actor.workspace, item, Report(), by=actor)
    with pytest.raises(Cancelled):
        purge.purge_image(owner, item, Report(CancelledAtTheEnd()))
    assert team.item("p1") == item
    assert owner.source_bytes(item.source) == picture(shade=0)
    assert not team.faults()


def test_the_command_needs_yes(run, busy):
    before = rows(busy)
    assert "same file: 1" in run("purge plans p1 --as lead --db", busy, status=2).err
    run("purge plans --yes --as lead --db", busy, status=3)
    assert rows(busy) == before
    assert run("purge plans p1 --yes --json --as lead --db", busy).json["item"] == "p1.png"
    run("dataset archive plans --as lead --db", busy)
    run("purge plans --yes --as lead --db", busy)
    assert [row.name for row in rows(busy)["dataset"]] == ["private"]
    run("backup after.backup --db", busy)
    assert run("audit --json --db after.backup").json["ok"]
