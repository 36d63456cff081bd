"""comment add, list, reply, resolve and reopen."""

from collections.abc import Callable
from functools import partial
from typing import Any

from cyclopts import App

from annotators.core.errors import InputError
from app.cli.common import NO_OPTIONS, Common, Text
from review.workflow import comments, datasets, items
from review.workflow.threads import Thread
from review.workflow.workspace import Workspace
from storage.comments import Comment, Remark
from storage.records import Item


def register(program: App) -> None:
    group = App(name="comment", help="Pin comments on items, reply to them and resolve them.")
    group.command(list_threads, name="list")
    for command in (add, reply, resolve, reopen):
        group.command(command)
    program.command(group)


def add(
    dataset: str,
    item: str,
    /,
    *,
    reason: str = "",
    text: Text = "",
    element: str = "",
    at: tuple[float, float] | None = None,
    common: Common = NO_OPTIONS,
) -> int:
    """Pin a comment on an element, on a place or on the whole item.

    Parameters
    ----------
    reason
        missed, extra, label, shape, text or link.
    element
        The id of an element of the current revision, as Truthmark XML has it.
    at
        X and Y in the source.
    """
    with common.actor() as actor:
        workspace = actor.workspace
        found = _item(workspace, dataset, item)
        place = comments.place_of(workspace, items.view(actor, found.id), element) if element else None
        remark = comments.pin(reason, text, element_id=element, at=at or place)
        comments.add(actor, found, remark)
        return _report(common, workspace, found, remark.token, "Added")


def list_threads(dataset: str, item: str, /, *, open: bool = False, common: Common = NO_OPTIONS) -> int:
    """List an item's pins with their replies.

    Parameters
    ----------
    open
        Only those that are not resolved.
    """
    with common.workspace() as workspace:
        found, names = _item(workspace, dataset, item), workspace.member_names()
        threads = [one for one in comments.of_item(workspace, found) if one.is_open or not open]
    lines = []
    for thread in threads:
        said = ": ".join(filter(None, (thread.title, thread.pin.text)))
        state = "open" if thread.is_open else "resolved"
        lines.append(f"{thread.number}. [{state}] {names[thread.pin.member_id]}: {said}")
        for one in thread.later:
            deed = {"resolve": " resolved it", "unresolve": " reopened it"}.get(one.kind, "")
            lines.append(f"   {names[one.member_id]}{deed}" + (f": {one.text}" if one.text else ""))
    value = {"item": found.name, "threads": [_thread_json(thread, names) for thread in threads]}
    return common.finish("\n".join(lines) or f"{found.name} has no {'open ' * open}pins.", value)


def reply(dataset: str, item: str, pin: int, /, *, text: Text, common: Common = NO_OPTIONS) -> int:
    """Reply to the pin of this number."""
    return _follow(common, dataset, item, pin, "Replied to", partial(comments.reply, text=text))


def resolve(dataset: str, item: str, pin: int, /, *, text: Text = "", common: Common = NO_OPTIONS) -> int:
    """Mark the pin of this number as dealt with."""
    return _follow(common, dataset, item, pin, "Resolved", partial(comments.resolve, text=text))


def reopen(dataset: str, item: str, pin: int, /, *, text: Text = "", common: Common = NO_OPTIONS) -> int:
    """Open a resolved pin again."""
    return _follow(common, dataset, item, pin, "Reopened", partial(comments.reopen, text=text))


def _follow(
    common: Common, dataset: str, item: str, number: int, verb: str, make: Callable[[Thread], Remark]
) -> int:
    with common.actor() as actor:
        found = _item(actor.workspace, dataset, item)
        threads = comments.of_item(actor.workspace, found)
        if not 1 <= number <= len(threads):
            raise InputError(f"There is no pin {number}. `comment list` shows the pins.", found.name)
        thread = threads[number - 1]
        remark = make(thread)
        if remark.kind == ("unresolve" if thread.is_open else "resolve"):
            raise InputError(
                f"Pin {number} is {'open' if thread.is_open else 'resolved'} already.", found.name
            )
        comments.add(actor, found, remark)
        return _report(common, actor.workspace, found, remark.pin_token, verb)


def _report(common: Common, workspace: Workspace, item: Item, token: str, verb: str) -> int:
    thread = next(one for one in comments.of_item(workspace, item) if one.pin.token == token)
    value = {"item": item.name, "thread": _thread_json(thread, workspace.member_names())}
    return common.finish(f"{verb} pin {thread.number} on {item.name}.", value)


def _item(workspace: Workspace, dataset: str, item: str) -> Item:
    return items.named(workspace, datasets.named(workspace, dataset), item)


def _thread_json(thread: Thread, names: dict[int, str]) -> dict[str, Any]:
    def said(comment: Comment) -> dict[str, Any]:
        return {
            "member": names[comment.member_id],
            "time": comment.created_at.isoformat(),
            "revision": comment.revision,
            "text": comment.text,
        }

    return {
        "number": thread.number,
        "open": thread.is_open,
        "reason": thread.pin.reason,
        "element": thread.pin.element_id or None,
        "at": thread.place,
        **said(thread.pin),
        "replies": [{"kind": one.kind, **said(one)} for one in thread.later],
    }
