"""release, releases, withdraw-release and split."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cyclopts import App

from annotators.core.report import Report
from app.cli.common import NO_OPTIONS, Common, Text, followed, table
from app.cli.where import ANYWHERE, All, Where
from app.wording import counted
from app.wording_releases import plan_summary, sizes_summary, splits_summary, state_of
from review.datasets import releases, splits, splits_files, splits_setting
from review.datasets.releases import Release
from review.datasets.releases_choosing import stamp
from review.workflow import datasets, tags
from review.workflow.datasets import Dataset
from review.workflow.workspace import Workspace


def register(program: App) -> None:
    program.command(release)
    program.command(list_releases, name="releases")
    program.command(withdraw_release)
    split = App(name="split", help="List, set, draw and import the train, validation and test splits.")
    split.command(list_splits, name="list")
    split.command(set_split, name="set")
    split.command(draw)
    split.command(import_splits, name="import")
    program.command(split)


def release(
    dataset: str,
    name: str,
    /,
    *,
    supersedes: str | None = None,
    notes: Text = "",
    last_validated: bool = False,
    dry_run: bool = False,
    common: Common = NO_OPTIONS,
) -> int:
    """Freeze the validated items with the labels, guideline, licence and splits.

    Parameters
    ----------
    supersedes
        The release that this one takes the place of.
    notes
        For the dataset card.
    last_validated
        Take each item that is under repair as it was last validated.
    dry_run
        Say what would go in, and freeze nothing.
    """
    with common.actor() as actor, followed() as report:
        found = datasets.named(actor.workspace, dataset)
        value: dict[str, Any] = {"dataset": found.name}
        if dry_run:
            plan = releases.preview(actor.workspace, found, report, last_validated=last_validated)
            value |= {"name": name, "items": len(plan.picks), "splits": _sizes_json(plan.splits)}
            text = f"Would release {plan_summary(plan)}"
        else:
            made, plan = releases.create_with_plan(
                actor, found, name, report, notes=notes, supersedes=supersedes, last_validated=last_validated
            )
            value |= _as_json(made)
            text = f"Released “{made.name}” with {plan_summary(plan)}"
            if changes := releases.changes(actor.workspace, made):
                value["changes"] = asdict(changes)
                counts = ", ".join(f"{len(names):,} {how}" for how, names in asdict(changes).items())
                text += f"\nSince “{made.supersedes}”: {counts}."
    if plan.under_repair and not last_validated:
        text += "\nWith --last-validated a release takes those revisions."
    value["left_out"] = [{"item": item, "reason": reason} for item, reason in plan.left_out]
    value["under_repair"] = [
        {"item": item, "revision": number, "included": last_validated} for item, number in plan.under_repair
    ]
    return common.finish(text, value, report)


def list_releases(dataset: str, /, *, common: Common = NO_OPTIONS) -> int:
    """List a dataset's releases, oldest first."""
    with common.workspace() as workspace:
        found = releases.all_of(workspace, datasets.named(workspace, dataset))
    rows = [
        [
            one.name,
            f"{one.time:%Y-%m-%d}",
            counted(one.size, "item"),
            sizes_summary(one.splits),
            state_of(one),
        ]
        for one in found
    ]
    return common.finish(table(rows) or "No releases yet.", {"releases": [_as_json(one) for one in found]})


def withdraw_release(dataset: str, name: str, /, *, reason: Text, common: Common = NO_OPTIONS) -> int:
    """Mark a release as withdrawn, for good. Its later exports say so."""
    with common.actor() as actor:
        found = datasets.named(actor.workspace, dataset)
        releases.withdraw(actor, releases.named(actor.workspace, found, name), reason)
        now = releases.named(actor.workspace, found, name)
    return common.finish(f"Withdrew “{now.name}”.", _as_json(now))


def list_splits(dataset: str, /, *, common: Common = NO_OPTIONS) -> int:
    """List each item's split."""
    with common.workspace() as workspace:
        now = splits.overview(workspace, datasets.named(workspace, dataset).id)
    text = table([[name, split or "-"] for name, split in now.splits.items()])
    value = {"items": {name: split or None for name, split in now.splits.items()}, **_splits_json(now)}
    return common.finish(f"{text}\n{splits_summary(now)}".lstrip(), value)


def set_split(
    dataset: str,
    split: str,
    /,
    *item: str,
    every: All = False,
    where: Where = ANYWHERE,
    common: Common = NO_OPTIONS,
) -> int:
    """Put items in train, validation or test, or in none."""
    where.whole(item, every)
    with common.actor() as actor:
        found = datasets.named(actor.workspace, dataset)
        chosen = [one.id for one in where.chosen(actor, found, item)]
        splits_setting.tag_items(actor, found.id, chosen, tags.SPLIT, split)
        return _finish(common, actor.workspace, found, "Set", len(chosen), Report())


def draw(
    dataset: str,
    /,
    *,
    seed: int = 0,
    shares: str = "80/10/10",
    by: str | None = None,
    afresh: bool = False,
    common: Common = NO_OPTIONS,
) -> int:
    """Draw a split for the items that have none, keeping groups together.

    Parameters
    ----------
    seed
        The same seed and items give the same splits. The default is 0.
    shares
        Of train, validation and test. The default is 80/10/10.
    by
        item, folder, file, or a tag such as writer. The default is the last draw's, or else item.
    afresh
        Also for those that have a split, unless a release has settled it.
    """
    request = splits_setting.Draw(seed, splits_setting.parse_shares(shares), by, afresh)
    with common.actor() as actor:
        found = datasets.named(actor.workspace, dataset)
        with followed() as report:
            drawn = splits_setting.draw(actor, found.id, request, report)
        if not drawn and not afresh:
            report.warn("", "Every group has a split already. With --afresh they are drawn again.")
        return _finish(common, actor.workspace, found, "Drew", drawn, report)


def import_splits(dataset: str, path: Path | None = None, /, *, common: Common = NO_OPTIONS) -> int:
    """Take splits from a CSV file (item,split), a folder with VOC ImageSets, or the items' own folders."""
    with common.actor() as actor:
        found = datasets.named(actor.workspace, dataset)
        with followed() as report:
            done = splits_files.import_splits(actor, found.id, path, report)
        return _finish(common, actor.workspace, found, "Imported", done, report)


def _finish(
    common: Common, workspace: Workspace, dataset: Dataset, verb: str, done: int, report: Report
) -> int:
    now = splits.overview(workspace, dataset.id)
    text = f"{verb} the split of {counted(done, 'item')}.\n{splits_summary(now)}"
    return common.finish(text, {"set": done, **_splits_json(now)}, report)


def _sizes_json(sizes: Mapping[str, int]) -> dict[str, int]:
    return {split or "none": sizes.get(split, 0) for split in (*splits.SPLITS, "")}


def _splits_json(now: splits.Overview) -> dict[str, Any]:
    return {"splits": _sizes_json(now.sizes), "settled": now.fixed, "conflicts": now.conflicts}


def _as_json(release: Release) -> dict[str, Any]:
    plain = (
        "name",
        "state",
        "maker",
        "notes",
        "licence",
        "supersedes",
        "superseded_by",
        "purged",
        "set_aside",
    )
    gone = release.withdrawal
    return {name: getattr(release, name) for name in plain} | {
        "time": stamp(release.time),
        "items": release.size,
        "splits": _sizes_json(release.splits),
        "withdrawal": gone and {"member": gone.member, "time": stamp(gone.time), "reason": gone.reason},
    }
