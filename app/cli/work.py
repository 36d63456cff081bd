"""approve, reject, withdraw, reopen, assign, history and item."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated

from cyclopts import App, Parameter

from annotators.core.report import Report
from app.cli.common import NO_OPTIONS, Common, UsageError, followed, say, table
from app.cli.where import ANYWHERE, Where
from app.cli.where import All as All
from app.wording import counted
from review.workflow import (
    assigning,
    batches,
    comments,
    datasets,
    items,
    tags,
    timeline,
    verdicts,
)
from review.workflow.batches import Batch
from review.workflow.datasets import Dataset
from review.workflow.threads import reason_from
from review.workflow.workspace import Actor
from storage.listing import Trait
from storage.records import Item


def register(program: App) -> None:
    program.command("app.cli.submitting:submit", name="submit")
    program.command("app.cli.submitting:next_items", name="next")
    for command in (approve, reject, withdraw, reopen, assign, history):
        program.command(command)
    item = App(name="item", help="List, archive and restore items.")
    item.command(list_items, name="list")
    item.command(archive)
    item.command(restore)
    program.command(item)


def approve(
    dataset: str, /, *item: str, every: All = False, where: Where = ANYWHERE, common: Common = NO_OPTIONS
) -> int:
    """Approve the current revision of items, or of all that you may judge."""
    if not where.whole(item, every):
        return _each(
            common, dataset, item, "Approved", lambda actor, one, _: verdicts.approve(actor, one), where
        )

    def batch(actor: Actor, found: Dataset, report: Report) -> Batch:
        return batches.approve_all(actor, found, report, where.filter(actor, found))

    return _run(common, dataset, "Approved", batch)


def reject(
    dataset: str,
    /,
    *item: str,
    reason: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    where: Where = ANYWHERE,
    common: Common = NO_OPTIONS,
) -> int:
    """Return items to their designer, with a reason. Without one, an item's open pins are the reason."""
    pinned: dict[int, str] = {}
    if reason is None:
        if where and not item:
            raise UsageError("Give a --reason, or name the items whose pins are the reason.")
        with common.workspace() as workspace:
            found = datasets.named(workspace, dataset)
            for one in (items.named(workspace, found, name) for name in item):
                pinned[one.id] = reason_from(comments.of_item(workspace, one))
                if not pinned[one.id]:
                    raise UsageError(f"Give a --reason: {one.name} has no open pins.")

    def act(actor: Actor, one: Item, _: Report) -> Item:
        return verdicts.reject(actor, one, reason or pinned.get(one.id, ""))

    return _each(common, dataset, item, "Rejected", act, where, "judgeable")


def withdraw(dataset: str, /, *item: str, where: Where = ANYWHERE, common: Common = NO_OPTIONS) -> int:
    """Take back your verdict on the current revision."""
    return _each(
        common,
        dataset,
        item,
        "Withdrew from",
        lambda actor, one, _: verdicts.withdraw(actor, one),
        where,
        "judged",
    )


def reopen(
    dataset: str,
    /,
    *item: str,
    reason: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    second_look: bool = False,
    every: All = False,
    yes: bool = False,
    dry_run: bool = False,
    where: Where = ANYWHERE,
    common: Common = NO_OPTIONS,
) -> int:
    """Void the approvals of validated items, and return them or send them to review again.

    Parameters
    ----------
    reason
        It goes on record, and is needed unless the effect is only shown.
    second_look
        Send them to review as they are, and not back to a designer.
    yes
        With --all or conditions: do it. Without this, only the effect is shown.
    dry_run
        For named items too: only show the effect.
    """
    whole = where.whole(item, every)
    doing = not dry_run and (yes or not whole)
    if doing and reason is None:
        raise UsageError("Give a --reason.")
    if whole or dry_run:
        from app.cli.reopening import reopen_listed

        return reopen_listed(common, dataset, item, where, reason if doing else None, second_look=second_look)
    act = partial(verdicts.reopen, reason=reason or "", second_look=second_look)
    return _each(common, dataset, item, "Reopened", lambda actor, one, _: act(actor, one), where)


def assign(
    dataset: str,
    /,
    *item: str,
    to: str | None = None,
    nobody: bool = False,
    every: All = False,
    where: Where = ANYWHERE,
    common: Common = NO_OPTIONS,
) -> int:
    """Give items to a member. Others' drafts of them become revisions in their own name.

    Parameters
    ----------
    to
        The member who is offered them first.
    nobody
        Take the assignments back.
    """
    if (to is not None) == nobody:
        raise UsageError("Give either --to NAME or --nobody.")
    where.whole(item, every)
    with common.actor() as actor:
        found = datasets.named(actor.workspace, dataset)
        member = None if to is None else actor.workspace.member_named(to)
        chosen = [one.id for one in where.chosen(actor, found, item)]
        changed = assigning.assign(actor, chosen, member.id if member else None)
    text = f"Assigned {counted(changed, 'item')} to {member.name if member else 'nobody'}."
    return common.finish(text, {"assigned": changed, "to": member.name if member else None})


def list_items(dataset: str, /, *, where: Where = ANYWHERE, common: Common = NO_OPTIONS) -> int:
    """List a dataset's items in page order."""
    with common.workspace() as workspace:
        found = datasets.named(workspace, dataset)
        listed = where.listed(common, workspace, found)
        tagged = tags.by_item(workspace, found.id)
    rows = [
        [
            one.name,
            one.state,
            f"{one.approvals} of {one.quorum}" if one.state == "in-review" else "",
            ", ".join(f"{name}={value}" for name, value in tagged.get(one.name, {}).items()),
        ]
        for one in listed
    ]
    keys = ("name", "state", "width", "height", "approvals", "quorum")
    value = [{key: getattr(one, key) for key in keys} | {"tags": tagged.get(one.name, {})} for one in listed]
    return common.finish(table(rows), {"items": value})


def archive(dataset: str, /, *item: str, where: Where = ANYWHERE, common: Common = NO_OPTIONS) -> int:
    """Take items out of the lists, queues and exports. Their history stays."""
    return _each(
        common, dataset, item, "Archived", lambda actor, one, _: items.set_archived(actor, [one], True), where
    )


def restore(dataset: str, /, *item: str, where: Where = ANYWHERE, common: Common = NO_OPTIONS) -> int:
    """Bring archived items back."""
    among = replace(where, archived=True) if where else where
    return _each(
        common,
        dataset,
        item,
        "Restored",
        lambda actor, one, _: items.set_archived(actor, [one], False),
        among,
    )


def history(dataset: str, item: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Show every revision and verdict of an item."""
    with common.workspace() as workspace:
        found = items.named(workspace, datasets.named(workspace, dataset), item)
        entries = timeline.history_of(workspace, found)
    rows = [
        [f"{e.time:%Y-%m-%d %H:%M:%S}Z", e.member, e.summary, " ".join(e.detail.split())] for e in entries
    ]
    listed = [
        {
            "kind": entry.kind,
            "member": entry.member,
            "time": entry.time.isoformat(),
            "revision": entry.revision,
            "summary": entry.summary,
            "detail": entry.detail,
            "set_aside": entry.set_aside,
        }
        for entry in entries
    ]
    value = {"item": found.name, "state": found.state, "history": listed}
    return common.finish(f"{found.name}: {found.state}\n{table(rows)}".rstrip(), value)


def _each(
    common: Common,
    dataset: str,
    names: tuple[str, ...],
    verb: str,
    act: Callable[[Actor, Item, Report], object],
    where: Where = ANYWHERE,
    *having: Trait,
) -> int:
    """On the named items that meet the conditions or, without names, on all that do and have these traits."""
    if not (names or where):
        raise UsageError("Name at least one item, or give a condition such as --tag.")

    def batch(actor: Actor, found: Dataset, report: Report) -> Batch:
        return where.each(actor, found, names, lambda item: act(actor, item, report), report, *having)

    return _run(common, dataset, verb, batch)


def _run(common: Common, dataset: str, verb: str, work: Callable[[Actor, Dataset, Report], Batch]) -> int:
    with common.actor() as actor, followed() as report:
        found = datasets.named(actor.workspace, dataset)
        tell_news(actor, found)
        batch = work(actor, found, report)
    return common.finish_batch(
        f"{verb} {counted(len(batch.done), 'item')}.", {"done": batch.done}, batch, report
    )


def tell_news(actor: Actor, dataset: Dataset) -> None:
    from review.workflow import rule_versions

    if changed := rule_versions.subject(
        rule_versions.last_seen(actor, dataset), rule_versions.in_force(dataset)
    ):
        say("note", f"{dataset.name}: The {changed} changed since you last worked. See `truthmark news`.")
