"""guideline, label and news: a dataset's rules, their versions and what has changed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from cyclopts import App

from annotators.core import label_changes
from annotators.core.errors import InputError
from annotators.core.labels import Label, LabelSet, colour_for
from app.cli.common import NO_OPTIONS, Common, UsageError, followed, table
from app.wording import counted
from review.datasets import guideline_files
from review.workflow import datasets, rule_versions
from review.workflow.datasets import Dataset
from review.workflow.rule_versions import Changes, Rules, in_force
from review.workflow.text_changes import as_text
from storage.versions import Versioned, Versions

guideline = App(name="guideline", help="Show and set the guideline, and compare its versions.")
label = App(name="label", help="List, add, rename, merge and retire labels, and compare their versions.")


@guideline.command
def show(
    dataset: str, version: int | None = None, /, *, out: Path | None = None, common: Common = NO_OPTIONS
) -> int:
    """Print the guideline as Markdown, or an earlier version of it.

    Parameters
    ----------
    out
        Write it with its pictures to this new folder, as `guideline set` reads it.
    """
    number, rules = _rules_at(common, dataset, "guideline", version)
    if out:
        guideline_files.write_guideline(out, rules.guideline, rules.pictures)
    text = f"Wrote version {number} with {counted(len(rules.pictures), 'picture')} to {out}."
    value = {"version": number, "guideline": rules.guideline, "pictures": list(rules.pictures)}
    return common.finish(text if out else rules.guideline, value)


@guideline.command(name="set")
def set_guideline(dataset: str, file: Path, /, *, common: Common = NO_OPTIONS) -> int:
    """Make a Markdown file the guideline's next version, with the pictures in its folder that it shows."""
    with common.actor() as actor, followed() as report:
        seen = datasets.named(actor.workspace, dataset)
        text, pictures = guideline_files.read_guideline(file, report)
        if not text.strip():
            raise InputError("The file is empty.", str(file))
        now = datasets.revise(actor, seen, guideline=text, pictures=pictures)
    changed = now.guideline != seen.guideline
    said = f"version {now.guideline_version}, with {counted(len(pictures), 'picture')}."
    value = {"version": now.guideline_version, "changed": changed, "pictures": list(pictures)}
    return common.finish(f"The guideline {'is now at' if changed else 'stays at'} {said}", value, report)


@guideline.command(name="versions")
def guideline_versions(dataset: str, /, *, common: Common = NO_OPTIONS) -> int:
    """List the guideline's versions, and how many items stand validated under each."""
    return _versions(common, dataset, "guideline")


@guideline.command(name="diff")
def guideline_diff(
    dataset: str, since: int | None = None, until: int | None = None, /, *, common: Common = NO_OPTIONS
) -> int:
    """Show what changed between two versions. The default is the last change."""
    return _diff(common, dataset, "guideline", since, until)


@label.command(name="list")
def list_labels(dataset: str, version: int | None = None, /, *, common: Common = NO_OPTIONS) -> int:
    """List the labels with their class numbers, or an earlier version of them."""
    number, rules = _rules_at(common, dataset, "label_set", version)
    rows = [
        [
            str(at),
            one.name,
            "retired" * one.retired,
            f"was {', '.join(one.former_names)}" * bool(one.former_names),
        ]
        for at, one in enumerate(rules.labels)
    ]
    return common.finish(
        table(rows) or "No labels.", {"version": number, "labels": _labels_json(rules.labels)}
    )


@label.command
def add(dataset: str, /, *name: str, has_text: bool = False, common: Common = NO_OPTIONS) -> int:
    """Add labels at the end.

    Parameters
    ----------
    has_text
        Ask for text after drawing.
    """

    def change(labels: LabelSet) -> LabelSet:
        for new in dict.fromkeys(map(datasets.label_name, name)):
            if labels.get(new):
                label_changes.known(labels, new)
            else:
                labels = labels.put(Label(new, colour_for(len(labels)), has_text=has_text))
        return labels

    return _change(common, dataset, name, change)


@label.command
def rename(dataset: str, old: str, new: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Give a label another name in all work. Verdicts stand, and releases keep the old name."""
    return _change(
        common, dataset, (old,), partial(label_changes.renamed, old=old, new=datasets.label_name(new))
    )


@label.command
def merge(dataset: str, /, *name: str, into: str, common: Common = NO_OPTIONS) -> int:
    """Make labels part of another in all work, for good. Verdicts stand, and releases keep them apart.

    Parameters
    ----------
    into
        The label that stays.
    """
    return _change(common, dataset, name, partial(label_changes.merged, names=name, into=into))


@label.command
def retire(dataset: str, /, *name: str, common: Common = NO_OPTIONS) -> int:
    """Stop offering labels. They keep their class numbers, and work that has them stands."""
    return _change(common, dataset, name, partial(label_changes.retired, names=name))


@label.command
def restore(dataset: str, /, *name: str, common: Common = NO_OPTIONS) -> int:
    """Offer retired labels again."""
    return _change(common, dataset, name, partial(label_changes.retired, names=name, offered=True))


@label.command(name="versions")
def label_versions(dataset: str, /, *, common: Common = NO_OPTIONS) -> int:
    """List the label set's versions, and how many items stand validated under each."""
    return _versions(common, dataset, "label_set")


@label.command(name="diff")
def label_diff(
    dataset: str, since: int | None = None, until: int | None = None, /, *, common: Common = NO_OPTIONS
) -> int:
    """Show what changed between two versions. The default is the last change."""
    return _diff(common, dataset, "label_set", since, until)


def news(dataset: str, /, *, keep: bool = False, common: Common = NO_OPTIONS) -> int:
    """Show what changed in the guideline and the labels since you last worked.

    Parameters
    ----------
    keep
        Do not mark it as read.
    """
    with common.actor() as actor:
        found = datasets.named(actor.workspace, dataset)
        since, now = rule_versions.last_seen(actor, found), in_force(found)
        status = _finish(common, rule_versions.changes(actor.workspace, found, since, now))
        if since != now and not keep:
            rule_versions.mark_seen(actor, found, now)
    return status


def _rules_at(common: Common, dataset: str, of: Versioned, version: int | None) -> tuple[int, Rules]:
    with common.workspace() as workspace:
        found = datasets.named(workspace, dataset)
        at = _at(found, of, version)
        if version == 0:
            raise UsageError("Versions count from 1.")
        return getattr(at, of), rule_versions.rules_at(workspace, found, at)


def _at(dataset: Dataset, of: Versioned, version: int | None) -> Versions:
    return in_force(dataset) if version is None else in_force(dataset)._replace(**{of: version})


def _versions(common: Common, dataset: str, of: Versioned) -> int:
    with common.workspace() as workspace:
        found = rule_versions.history(workspace, datasets.named(workspace, dataset), of)
    rows = [
        [str(v.number), f"{v.time:%Y-%m-%d %H:%M}Z", v.member, f"{v.validated:,} validated"] for v in found
    ]
    listed = [
        {"version": v.number, "member": v.member, "time": v.time.isoformat(), "validated": v.validated}
        for v in found
    ]
    return common.finish(table(rows), {"versions": listed})


def _diff(common: Common, dataset: str, of: Versioned, since: int | None, until: int | None) -> int:
    with common.workspace() as workspace:
        found = datasets.named(workspace, dataset)
        last = _at(found, of, until)
        first = _at(found, of, getattr(last, of) - 1 if since is None else since)
        return _finish(common, rule_versions.changes(workspace, found, first, last))


def _change(
    common: Common, dataset: str, names: tuple[str, ...], change: Callable[[LabelSet], LabelSet]
) -> int:
    if not names:
        raise UsageError("Name at least one label.")
    with common.actor() as actor:
        seen = datasets.named(actor.workspace, dataset)
        now = datasets.revise(actor, seen, labels=change(seen.labels))
    said = label_changes.differences(seen.labels, now.labels)
    end = f"The labels {'are now at' if said else 'stay at'} version {now.label_set_version}."
    value = {"version": now.label_set_version, "changes": said, "labels": _labels_json(now.labels)}
    return common.finish("\n".join([*said, end]), value)


def _finish(common: Common, changes: Changes) -> int:
    since, until, parts = changes.since, changes.until, []
    if changes.guideline:
        parts.append(
            f"Guideline, version {since.guideline} to {until.guideline}:\n{as_text(changes.guideline)}"
        )
    if changes.labels:
        parts.append(
            "\n  ".join([f"Labels, version {since.label_set} to {until.label_set}:", *changes.labels])
        )
    lines = {
        kind: [one.text for one in changes.guideline if one.kind == kind] for kind in ("added", "removed")
    }
    value = {
        "changed": since != until,
        "guideline": {"since": since.guideline, "until": until.guideline, **lines},
        "labels": {"since": since.label_set, "until": until.label_set, "changes": changes.labels},
    }
    return common.finish("\n\n".join(parts) or "Nothing has changed.", value)


def _labels_json(labels: LabelSet) -> list[dict[str, Any]]:
    plain = ("name", "colour", "retired", "has_text", "former_names")
    return [{"number": at} | {key: getattr(one, key) for key in plain} for at, one in enumerate(labels)]
