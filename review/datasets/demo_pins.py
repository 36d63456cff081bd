"""The demo's pins."""

from dataclasses import replace

from annotators.core.document import Document
from annotators.core.geometry import centre_of, union
from review.workflow import comments, items, verdicts
from review.workflow.workspace import Actor
from storage.records import Item


def reject_for_missing(validator: Actor, item: Item, truth: Document, reason: str) -> Item:
    """Pins the place of the first element of the truth that the item lacks."""
    workspace, view = validator.workspace, items.view(validator, item.id)
    missed = next(one for one in truth.elements if one.id not in view.document.positions)
    marks = comments.marks_of(workspace, replace(view, document=truth), missed.id)
    bounds = union((*point, *point) for mark in marks for point in mark.points) if marks else None
    at = centre_of(bounds) if bounds else None
    comments.add(validator, item, comments.pin("missed", reason, at=at))
    return verdicts.reject(validator, item, reason)


def answer(designer: Actor, item: Item, *, resolved: bool) -> Item:
    thread = comments.of_item(designer.workspace, item)[0]
    said = (
        comments.resolve(thread, "Added.") if resolved else comments.reply(thread, "I see it. I will add it.")
    )
    comments.add(designer, item, said)
    return item
