"""backup, restore, copy and purge."""

import shlex
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from annotators.core.report import Report
from app.cli.common import NO_OPTIONS, Common, UsageError, followed
from review.datasets import backup as backups
from review.datasets import purge as purging
from review.workflow import datasets, items

ExistingLogins = Annotated[
    bool,
    Parameter(
        name=["--existing-login", "--existing-logins"],
        help="Logins that the server has under members' names are theirs. Their passwords stay.",
    ),
]


def register(program: App) -> None:
    for command in (backup, restore, copy, purge):
        program.command(command)


def backup(out: Path, /, *, common: Common = NO_OPTIONS) -> int:
    """Write the whole workspace to one new file. Others can go on working."""
    with common.workspace() as workspace, followed() as report:
        backups.backup(workspace, out, report)
    size = out.stat().st_size
    return common.finish(f"Wrote {out} ({size / 1e6:,.1f} MB).", {"out": str(out), "bytes": size}, report)


def restore(file: Path, /, *, existing_login: ExistingLogins = False, common: Common = NO_OPTIONS) -> int:
    """Make a workspace from a backup. --db names a new file, or an empty database with its owner's login."""
    with followed() as report:
        copied = backups.restore(file, common.location, report, existing_logins=existing_login)
    return _finish(common, "Restored", copied, report)


def copy(target: str, /, *, existing_login: ExistingLogins = False, common: Common = NO_OPTIONS) -> int:
    """Copy the workspace to a new file, or to an empty database with its owner's login."""
    with common.workspace() as workspace, followed() as report:
        copied = backups.copy(workspace, target, report, existing_logins=existing_login)
    return _finish(common, "Copied", copied, report)


def purge(dataset: str, item: str | None = None, /, *, yes: bool = False, common: Common = NO_OPTIONS) -> int:
    """Destroy an archived dataset or, if an item is named, only that item's image.

    Parameters
    ----------
    yes
        Needed, because nothing but a backup brings it back.
    """
    with common.workspace() as workspace, followed() as report:
        found = datasets.named(workspace, dataset)
        shown = None if item is None else items.named(workspace, found, item)
        what = f"the image of {shown.name}" if shown else f"the dataset {found.name} with all its history"
        touched = purging.releases_touched(workspace, found, shown)
        of_releases = f" Releases affected: {', '.join(touched)}." if touched else ""
        if not yes:
            others = purging.sharing_image(workspace, shown) if shown else []
            also = f" Other items that show the same file: {len(others):,}." if others else ""
            raise UsageError(f"This would destroy {what} for good.{also}{of_releases} Add --yes to do it.")
        by = common.acting_in(workspace) if workspace.path else None
        if shown:
            purging.purge_image(workspace, shown, report, by=by)
        else:
            purging.purge_dataset(workspace, found, report, by=by)
    value = {"dataset": found.name, "item": shown.name if shown else None, "releases": touched}
    text = f"Purged {what}.{of_releases} Earlier backups and exports still hold it."
    return common.finish(text, value, report)


def _finish(common: Common, verb: str, copied: backups.Copied, report: Report) -> int:
    text = f"{verb} to {copied.location}."
    if copied.locked:
        text += (
            f"\nThese logins are locked until they get a password: {', '.join(copied.locked)}."
            "\nAs the owner, begin with an admin's:"
            f"\n  truthmark member reset NAME --password-stdin --db {shlex.quote(copied.location)}"
        )
    return common.finish(text, {"workspace": copied.location, "locked": copied.locked}, report)
