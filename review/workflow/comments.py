"""Pinning, replying and resolving. Comments are only ever added, and make nobody an author."""

import math
import secrets
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Final

from annotators.core.document import Mark
from annotators.core.errors import InputError
from annotators.core.geometry import Point
from review.workflow import revisions
from review.workflow.errors import Refused
from review.workflow.items import ItemView
from review.workflow.threads import QUICK_REASONS, Thread, place_on, threads_of
from review.workflow.workspace import Actor, Workspace, clean_text
from storage import comments, history
from storage.comments import Comment, Kind, Remark
from storage.records import Item

LONGEST_TEXT: Final = 4000


def pin(reason: str = "", text: str = "", *, element_id: str = "", at: Point | None = None) -> Remark:
    """With neither element nor place, it is about the whole item."""
    if reason and reason not in QUICK_REASONS:
        raise InputError(f"There is no reason “{reason}”. The reasons are: {', '.join(QUICK_REASONS)}.")
    if not (reason or clean_text(text)):
        raise InputError("A pin needs a reason or some text.")
    if at and not all(map(math.isfinite, at)):
        raise InputError("A pin's place has to be two finite numbers.")
    x, y = at or (None, None)
    return Remark("pin", secrets.token_hex(12), "", element_id, x, y, reason, _checked(text))


def reply(thread: Thread, text: str) -> Remark:
    if not clean_text(text):
        raise InputError("A reply needs some text.")
    return _following(thread, "reply", text)


def resolve(thread: Thread, text: str = "") -> Remark:
    return _following(thread, "resolve", text)


def reopen(thread: Thread, text: str = "") -> Remark:
    return _following(thread, "unresolve", text)


def add(actor: Actor, seen: Item, remark: Remark) -> None:
    """Sending a remark twice counts once."""
    if not seen.head:
        raise InputError("There is nothing to comment on yet: this item has no revision.", seen.name)
    try:
        actor.at_once(
            lambda tx: comments.add(tx, seen.id, seen.head, actor.member_id, remark),
            writes=True,
            where=seen.name,
        )
    except Refused as refusal:
        if refusal.code != "repeated":
            raise


def of_item(workspace: Workspace, item: Item) -> tuple[Thread, ...]:
    return threads_of(workspace.store.at_once(lambda tx: history.of_items(tx, [item.id]))[item.id].comments)


def marks_of(workspace: Workspace, view: ItemView, element_id: str) -> tuple[Mark, ...]:
    """As the canvas draws the element."""
    document, look = view.document, view.dataset.rules.look
    if element_id not in document.positions:
        raise InputError(f"The current revision has no element “{element_id}”.", view.item.name)
    element = document.get(element_id)
    if look is None:
        return element.marks(document)
    return look(element, document, revisions.ink_of(view.dataset, view.item, workspace.source_bytes)).marks


def place_of(workspace: Workspace, view: ItemView, element_id: str) -> Point | None:
    return place_on(marks_of(workspace, view, element_id))


def with_unsent(stored: Sequence[Comment], unsent: Iterable[tuple[int, Item, Remark]]) -> list[Comment]:
    """As the comments will be once these, each with its writer, have arrived."""
    merged, ids = list(stored), {comment.token: comment.id for comment in stored}
    for member_id, seen, remark in unsent:
        if remark.token not in ids and (remark.kind == "pin" or remark.pin_token in ids):
            ids[remark.token] = -len(merged) - 1
            merged.append(
                Comment(
                    id=ids[remark.token],
                    item_id=seen.id,
                    revision=seen.head,
                    thread=ids.get(remark.pin_token),
                    member_id=member_id,
                    kind=remark.kind,
                    element_id=remark.element_id,
                    x=remark.x,
                    y=remark.y,
                    reason=remark.reason,
                    text=remark.text,
                    token=remark.token,
                    created_at=datetime.now(UTC),
                )
            )
    return merged


def _following(thread: Thread, kind: Kind, text: str) -> Remark:
    return Remark(kind, secrets.token_hex(12), thread.pin.token, text=_checked(text))


def _checked(text: str) -> str:
    if len(text := clean_text(text)) > LONGEST_TEXT:
        raise InputError(f"A comment can have up to {LONGEST_TEXT} characters.")
    return text
