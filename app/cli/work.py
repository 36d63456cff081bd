"""submit, approve, reject, withdraw, reopen, assign, history and item."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, TypeAlias

from cyclopts import App, Parameter

from annotators.core.report import Report
from app.cli.common import NO_OPTIONS, REFUSED, Common, UsageError, followed, table
from app.wording import counted
from review.workflow import assigning, batches, comments, datasets, items, queue, verdicts
from review.workflow.batches import Batch
from review.workflow.datasets import Dataset
from review.workflow.threads import reason_from
from review.workflow.workspace import Actor
from storage.listing import Filter, Trait
from storage.records import Item, State

All: TypeAlias = Annotated[bool, Parameter(name="--all")]
Reason: TypeAlias = Annotated[str, Parameter(allow_leading_hyphen=True)]


def register(program: App) -> None:
    for command in (submit, approve, reject, withdraw, reopen, assign, history):
        program.command(command)
    item = App(name="item", help="List, archive and restore items.")
    item.command(list_items, name="list")
    item.command(archive)
    item.command(restore)
    program.command(item)


def submit(dataset: str, /, *item: str, every: All = False, common: Common = NO_OPTIONS) -> int:
    """Submit your drafts and unsubmitted revisions for review."""
    if _wants_all(item, every):
        return _run(common, dataset, "Submitted", batches.submit_all)
    return _each(common, dataset, item, "Submitted", batches.submit_one)


def approve(dataset: str, /, *item: str, every: All = False, common: Common = NO_OPTIONS) -> int:
    """Approve the current revision of items, or of all that you may judge."""
    if _wants_all(item, every):
        return _run(common, dataset, "Approved", batches.approve_all)
    return _each(common, dataset, item, "Approved", lambda actor, one, _: verdicts.approve(actor, one))


def reject(
    dataset: str,
    /,
    *item: str,
    reason: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    common: Common = NO_OPTIONS,
) -> int:
    """Return items to their designer, with a reason. Without one, an item's open pins are the reason."""
    pinned: dict[int, str] = {}
    if reason is None:
        with common.workspace() as workspace:
            found = datasets.named(workspace, dataset)
            for one in (items.named(workspace, found, name) for name in item):
                pinned[one.id] = reason_from(comments.of_item(workspace, one))
                if not pinned[one.id]:
                    raise UsageError(f"Give a --reason: {one.name} has no open pins.")

    def act(actor: Actor, one: Item, _: Report) -> Item:
        return verdicts.reject(actor, one, reason or pinned.get(one.id, ""))

    return _each(common, dataset, item, "Rejected", act)


def withdraw(dataset: str, /, *item: str, common: Common = NO_OPTIONS) -> int:
    """Take back your verdict on the current revision."""
    return _each(common, dataset, item, "Withdrew from", lambda actor, one, _: verdicts.withdraw(actor, one))


def reopen(
    dataset: str, /, *item: str, reason: Reason, second_look: bool = False, common: Common = NO_OPTIONS
) -> int:
    """Void the approvals of validated items, and return them or send them to review again."""
    act = partial(verdicts.reopen, reason=reason, second_look=second_look)
    return _each(common, dataset, item, "Reopened", lambda actor, one, _: act(actor, one))


def assign(
    dataset: str,
    /,
    *item: str,
    to: str | None = None,
    nobody: bool = False,
    every: All = False,
    state: State | None = None,
    common: Common = NO_OPTIONS,
) -> int:
    """Give items to a member. Others' drafts of them become revisions in their own name.

    Parameters
    ----------
    to
        The member who is offered them first.
    nobody
        Take the assignments back.
    state
        Only those in this state.
    """
    if (to is not None) == nobody:
        raise UsageError("Give either --to NAME or --nobody.")
    whole = _wants_all(item, every)
    with common.actor() as actor:
        workspace = actor.workspace
        found = datasets.named(workspace, dataset)
        member = None if to is None else workspace.member_named(to)
        if whole:
            chosen = queue.matching(actor, Filter(found.id, actor.member_id, state))
        else:
            named = (items.named(workspace, found, name) for name in item)
            chosen = [one.id for one in named if state in (None, one.state)]
        changed = assigning.assign(actor, chosen, member.id if member else None)
    text = f"Assigned {counted(changed, 'item')} to {member.name if member else 'nobody'}."
    return common.finish(text, {"assigned": changed, "to": member.name if member else None})


def list_items(
    dataset: str,
    /,
    *,
    state: State | None = None,
    stuck: bool = False,
    disputed: bool = False,
    archived: bool = False,
    common: Common = NO_OPTIONS,
) -> int:
    """List a dataset's items in page order.

    Parameters
    ----------
    state
        Only those in this state.
    stuck
        Only those that too few members may judge.
    disputed
        Only those that await adjudication.
    archived
        The archived ones, in place of the others.
    """
    with common.workspace() as workspace:
        found = datasets.named(workspace, dataset)
        traits: dict[Trait, bool] = {"stuck": stuck, "disputed": disputed}
        having = tuple(trait for trait, wanted in traits.items() if wanted)
        # As nobody sees it, so that no item is hidden as someone's blind work.
        chosen = Filter(found.id, 0, state, having=having, archived=archived)
        listed = queue.everything(Actor(workspace, found.created_by), chosen)
    rows = [
        [one.name, one.state, f"{one.approvals} of {one.quorum}" if one.state == "in-review" else ""]
        for one in listed
    ]
    keys = ("name", "state", "width", "height", "approvals", "quorum")
    return common.finish(table(rows), {"items": [{key: getattr(one, key) for key in keys} for one in listed]})


def archive(dataset: str, /, *item: str, common: Common = NO_OPTIONS) -> int:
    """Take items out of the lists, queues and exports. Their history stays."""
    return _each(
        common, dataset, item, "Archived", lambda actor, one, _: items.set_archived(actor, [one], True)
    )


def restore(dataset: str, /, *item: str, common: Common = NO_OPTIONS) -> int:
    """Bring archived items back."""
    return _each(
        common, dataset, item, "Restored", lambda actor, one, _: items.set_archived(actor, [one], False)
    )


def history(dataset: str, item: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Show every revision and verdict of an item."""
    with common.workspace() as workspace:
        found = items.named(workspace, datasets.named(workspace, dataset), item)
        entries = items.history_of(workspace, found)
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
        }
        for entry in entries
    ]
    value = {"item": found.name, "state": found.state, "history": listed}
    return common.finish(f"{found.name}: {found.state}\n{table(rows)}".rstrip(), value)


def _wants_all(names: tuple[str, ...], every: bool) -> bool:
    if bool(names) == every:
        raise UsageError("Name the items, or give --all, but not both.")
    return every


def _each(
    common: Common,
    dataset: str,
    names: tuple[str, ...],
    verb: str,
    act: Callable[[Actor, Item, Report], object],
) -> int:
    if not names:
        raise UsageError("Name at least one item.")

    def batch(actor: Actor, found: Dataset, report: Report) -> Batch:
        find = partial(items.named, actor.workspace, found)
        return batches.run(list(dict.fromkeys(names)), find, lambda item: act(actor, item, report), report)

    return _run(common, dataset, verb, batch)


def _run(common: Common, dataset: str, verb: str, work: Callable[[Actor, Dataset, Report], Batch]) -> int:
    with common.actor() as actor, followed() as report:
        batch = work(actor, datasets.named(actor.workspace, dataset), report)
    status = common.finish(f"{verb} {counted(len(batch.done), 'item')}.", {"done": batch.done}, report)
    return REFUSED if batch.refused and not batch.failed else status
