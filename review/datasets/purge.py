"""Destroys what must not be kept. On a server only the owner can, and in a file an admin; both on record."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from annotators.core.errors import InputError
from annotators.core.report import Report
from review.home import home
from review.workflow.errors import Refused
from review.workflow.workspace import Actor, Workspace
from storage import blobs, datasets, history, items, members, releases, transfer_purge
from storage.errors import StorageError
from storage.portal import tasks
from storage.records import DatasetRow, Item
from storage.store import Transaction
from storage.transfer_upgrade import copies_before_upgrades


def purge_dataset(
    workspace: Workspace, dataset: DatasetRow, report: Report, *, by: Actor | None = None
) -> None:
    """All of an archived dataset goes, but for images that other datasets use.

    In a file `by` is the admin who does it; it may be left out where there is only one.
    """
    with _purging(workspace, by, report) as (tx, member_id):
        now = next((one for one in datasets.all_datasets(tx) if one.id == dataset.id), None)
        # SQLite gives a purged dataset's id to the next one.
        if now is None or now.name != dataset.name:
            raise InputError("This dataset has been purged already.", dataset.name)
        if not now.archived:
            raise Refused(
                "not-archived", now.name, "Only an archived dataset can be purged. Archive it first."
            )
        size = sum(sum(items.counts(tx, now.id, archived=flag).values()) for flag in (False, True))
        touched = [one.name for one in releases.of_dataset(tx, now.id)]
        emptied = tasks.of_dataset(tx, now.id)
        gone = transfer_purge.delete_dataset(tx, now.id)
        history.add_event(tx, "purge", member_id, f"{now.name} (items: {size:,}, images: {len(gone):,})")
    for name in touched:
        report.warn(f"{now.name}/{name}", "This release is gone with its dataset.")
    for name in emptied:
        report.warn(name, "This task of the portal has lost the dataset's releases, with their entries.")
    _wipe(workspace, gone, report)


def purge_image(workspace: Workspace, item: Item, report: Report, *, by: Actor | None = None) -> None:
    """The item's file goes, with those that it replaced. Every item that shows it is archived.

    Their annotations and history stay, and their `source` becomes `blobs.PURGED`.
    """
    if item.source == blobs.PURGED:
        raise InputError("Its image has been purged already.", item.name)
    with _purging(workspace, by, report) as (tx, member_id):
        affected = transfer_purge.showing(tx, item.source)
        if item.id not in (one.id for one in affected):
            raise Refused(
                "stale", item.name, "Its image has changed since you looked. Look at it again first."
            )
        touched = releases.showing(tx, item.source)
        gone = transfer_purge.delete_image(tx, item.source)
        names = {one.id: one.name for one in datasets.all_datasets(tx)}
        for one in affected:
            detail = f"was {item.source}"
            history.add_event(tx, "purge", member_id, detail, dataset_id=one.dataset_id, item_id=one.id)
            if one.id != item.id:
                report.tally(
                    f"{names[one.dataset_id]}/{one.name}", "It showed the same file, and is archived too."
                )
    for of, name in touched:
        report.warn(f"{of}/{name}", "This release has lost the image, and its exports declare the gap.")
    _wipe(workspace, gone, report)


def sharing_image(workspace: Workspace, item: Item) -> list[Item]:
    """The other items, in any dataset, that would lose their image with this one."""
    with workspace.store.reading() as tx:
        return [one for one in transfer_purge.showing(tx, item.source) if one.id != item.id]


def releases_touched(workspace: Workspace, dataset: DatasetRow, item: Item | None) -> list[str]:
    """By a purge of the item's image or, without an item, of the dataset. Each reads "dataset/release"."""
    with workspace.store.reading() as tx:
        if item is None:
            return [f"{dataset.name}/{one.name}" for one in releases.of_dataset(tx, dataset.id)]
        shown = [] if item.source == blobs.PURGED else releases.showing(tx, item.source)
        return [f"{of}/{name}" for of, name in shown]


@contextmanager
def _purging(
    workspace: Workspace, by: Actor | None, report: Report
) -> Iterator[tuple[Transaction, int | None]]:
    if workspace.login is not None and not workspace.is_owner:
        raise Refused(
            "not-owner", workspace.login, "Only the database's owner can purge. Use the owner's login."
        )
    report.progress.begin("Purging")
    with workspace.store.writing() as tx:
        member_id = None if workspace.is_owner else _admin(tx, by)
        with transfer_purge.unguarded(tx):
            yield tx, member_id
        # The last chance to cancel.
        report.progress.begin("Writing the database's files anew")


def _admin(tx: Transaction, by: Actor | None) -> int:
    if by:
        by.require(tx, "admin")
        return by.member_id
    admins = [one.id for one in members.all_members(tx) if one.active and "admin" in one.roles]
    if len(admins) > 1:
        raise InputError("A purge goes on record. Say which admin does it.")
    return admins[0]


def _wipe(workspace: Workspace, images: Collection[str], report: Report) -> None:
    """The purge stands whatever fails here, so the report says where bytes may be left."""
    for sha256 in filter(str.isalnum, images):
        cached = home() / "images" / sha256
        try:
            cached.unlink(missing_ok=True)
        except OSError as error:
            report.error(str(cached), f"This copy of the image is left ({error.strerror}). Delete it.")
    try:
        transfer_purge.rewrite(workspace.store)
    except StorageError as error:
        vacuum = "VACUUM" if workspace.path else "VACUUM FULL"
        report.error("", f"Purged, but the bytes may linger until {vacuum} is run on the database. {error}")
    for kept in copies_before_upgrades(workspace.path) if workspace.path else ():
        report.warn(str(kept), "This copy from before an upgrade may still hold what was purged.")
