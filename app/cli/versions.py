"""diff, restore-revision and export-revision."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from cyclopts import Parameter

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from app import wording_differences as wording
from app.cli.common import NO_OPTIONS, Common
from app.cli.options import known_format
from app.wording import written_summary
from review.datasets.one_revision import write_revision
from review.quality.differences import Comparison, Difference, compare
from review.workflow import datasets, items, revisions, versions
from review.workflow.versions import Version
from review.workflow.workspace import Actor


def diff(
    dataset: str,
    item: str,
    /,
    *,
    start: Annotated[int | None, Parameter(name="--from")] = None,
    to: int | Literal["draft"] | None = None,
    common: Common = NO_OPTIONS,
) -> int:
    """List what changed between two revisions of an item.

    Parameters
    ----------
    start
        A revision's number. Without it, the one before --to.
    to
        A revision's number, or "draft" for your own. Without it, the current revision.
    """
    with common.workspace() as workspace:
        found = datasets.named(workspace, dataset)
        one = items.named(workspace, found, item)
        asker = common.acting_in(workspace).member_id if to == "draft" else common.known_member(workspace)
        view = items.view(Actor(workspace, asker), one.id) if asker else None
        recorded = view.history if view else versions.history_of(workspace, one)
        head = len(recorded.revisions)
        last: Version = head if to is None else to
        first = start if start is not None else head if last == "draft" else last - 1
        if start is None and to in (None, 1, "draft") and first < 1:
            raise InputError("There is no earlier revision to compare with.", one.name)

        def document(version: Version) -> Document:
            if version != "draft":
                versions.require(recorded, one, version)
                return items.revision_document(workspace, found, one, version)
            if view is None or view.draft is None:
                raise InputError("You have no draft of this item.", one.name)
            return view.draft.document

        after = document(last)
        comparison = compare(found.rules, document(first), after, versions.setting_of(found, one))
    replaced = versions.source_of(recorded, one, first) != versions.source_of(recorded, one, last)
    span = f"revision {first} to {'your draft' if last == 'draft' else last}"
    lines = [f"{one.name}, {span}: {wording.summary(comparison) or 'nothing changed'}."]
    lines += ["The source was replaced in between."] * replaced
    lines += [f"{wording.headline(d)}  {wording.particulars(comparison, d)}" for d in comparison.differences]
    value = {
        "item": one.name,
        "from": first,
        "to": last,
        "source_replaced": replaced,
        "paired_by": "place" if comparison.by_place else "id",
        "differences": [_as_json(comparison, d) for d in comparison.differences],
    }
    return common.finish("\n".join(lines), value)


def restore_revision(
    dataset: str, item: str, revision: int, /, *, submit: bool = False, common: Common = NO_OPTIONS
) -> int:
    """Make an old revision your draft. A draft that you had is set aside.

    Parameters
    ----------
    submit
        Also submit it, as a new revision.
    """
    report = Report()
    with common.actor() as actor:
        workspace = actor.workspace
        view = items.view(actor, items.named(workspace, datasets.named(workspace, dataset), item).id)
        work, name = versions.restore(actor, view, revision), view.item.name
        if versions.source_of(view.history, view.item, revision) != view.item.source:
            report.warn(name, f"Revision {revision} was drawn on a source that has since been replaced.")
        for finding in revisions.submit(actor, work) if submit else ():
            report.warn(name, finding.message)
    text = (
        f"Submitted revision {revision} of {name} again, as revision {work.base + 1}."
        if submit
        else f"Revision {revision} of {name} is now your draft. `submit` makes it a new revision."
    )
    value = {"item": name, "restored": revision, "revision": work.base + 1 if submit else None}
    return common.finish(text, value, report)


def export_revision(
    dataset: str, item: str, revision: int, out: Path, /, *, format: str = "xml", common: Common = NO_OPTIONS
) -> int:
    """Write any revision with the source that it was drawn on, marked as unvalidated.

    Parameters
    ----------
    format
        One of the keys that `truthmark formats` lists. The default is xml.
    """
    key, report = known_format(format), Report()
    with common.workspace() as workspace:
        found = datasets.named(workspace, dataset)
        one, asker = items.named(workspace, found, item), common.known_member(workspace)
        view = items.view(Actor(workspace, asker), one.id) if asker else None
        recorded = view.history if view else versions.history_of(workspace, one)
        write_revision(workspace, found, recorded, one, revision, out, key, WriteOptions(), report)
    replaced = versions.source_of(recorded, one, revision) != one.source
    value = {"out": str(out), "item": one.name, "revision": revision, "source_replaced": replaced}
    return common.finish(written_summary(report, out), value, report)


def _as_json(comparison: Comparison, difference: Difference) -> dict[str, Any]:
    element = difference.element
    return {
        "element": element.id if element else None,
        "kinds": difference.kinds,
        "before": msgspec.to_builtins(difference.before),
        "after": msgspec.to_builtins(difference.after),
        "fields": [msgspec.to_builtins(one._asdict()) for one in difference.details],
        "description": wording.particulars(comparison, difference),
    }
