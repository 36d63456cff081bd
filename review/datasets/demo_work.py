"""What the demo's members do to an item, with the slips that give the others something to find."""

import dataclasses

from msgspec.structs import replace

from annotators.core.document import Document, Element
from annotators.core.geometry import Matrix, centre_of, union
from annotators.core.merging import merged
from review.quality import adjudication, blind
from review.workflow import comments, items, questions, queue, revisions, verdicts
from review.workflow.datasets import Dataset
from review.workflow.drafts import Work
from review.workflow.workspace import Actor
from storage.attempts import Kind
from storage.listing import Filter
from storage.records import Item


def lacking_one(truth: Document) -> tuple[Document, str]:
    """With the reason to reject it."""
    missed = _things(truth)[-2:][0]
    return truth.remove({missed.id}), _not_marked(missed)


def reject_for_missing(validator: Actor, item: Item, truth: Document, reason: str) -> Item:
    """Pins the place of the first element of the truth that the item lacks."""
    workspace, view = validator.workspace, items.view(validator, item.id)
    missed = next(one for one in truth.elements if one.id not in view.document.positions)
    marks = comments.marks_of(workspace, dataclasses.replace(view, document=truth), missed.id)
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


def resubmitted(designer: Actor, validator: Actor, item: Item, truth: Document) -> None:
    """It then waits for the validator who rejected it."""
    things = _things(truth)
    flawed = truth.remove({things[-1].id})
    if len(things) > 2:
        flawed = flawed.put(replace(flawed.get(things[0].id), label=_other_label(things)))
        flawed = flawed.put(flawed.get(things[-2].id).transformed(Matrix(dx=12, dy=8)))
    revisions.submit(designer, Work(item.id, 0, flawed if flawed.elements else Document(answer="nothing")))
    reason = f"{_not_marked(things[-1])} Check the rest too."
    item = reject_for_missing(validator, items.by_id(designer.workspace, item.id), truth, reason)
    answer(designer, item, resolved=True)
    revisions.submit(designer, Work(item.id, item.head, truth))


def draw_again(designer: Actor, item: Item, kind: Kind, *, misses_one: bool = False) -> Item:
    """Blind. The dataset's shares stay at 0, so that "Next" holds no surprise."""
    document = items.view(designer, item.id).document
    if misses_one:
        document = lacking_one(document)[0]
    blind.serve(designer, item, kind)
    revisions.submit(designer, Work(item.id, 0, document))
    return item


def disputed(second_designer: Actor, item: Item) -> Item:
    """It then awaits adjudication."""
    document = _with_slips(items.view(second_designer, item.id).document)
    blind.serve(second_designer, item, "duplicate")
    revisions.submit(second_designer, Work(item.id, 0, document))
    return item


def adjudicated(second_designer: Actor, item: Item) -> Item:
    """By that designer, since either of the demo's validators would leave it stuck."""
    case = adjudication.case_of(second_designer, disputed(second_designer, item).id)
    adjudication.settle(second_designer, Work(item.id, item.head, merged(case.versions, {})))
    return items.by_id(second_designer.workspace, item.id)


def park_one(designer: Actor, dataset: Dataset) -> None:
    """The last item that nobody has touched."""
    waiting = queue.everything(designer, Filter(dataset.id, designer.member_id, "open"))
    for item in [one for one in waiting if not one.head][-1:]:
        questions.park(designer, item, "Should something that the edge of the page cuts off be marked?")


def _with_slips(truth: Document) -> Document:
    """The last element is missed, and the first has another's label."""
    things = _things(truth)
    if len(things) == 1:
        return Document(answer="nothing")
    return truth.put(replace(things[0], label=_other_label(things))).remove({things[-1].id})


def _things(truth: Document) -> list[Element]:
    return [element for element in truth.elements if not element.ends]


def _other_label(things: list[Element]) -> str:
    """Than the first has, if there is one."""
    return next((one.label for one in things if one.label != things[0].label), things[0].label)


def _not_marked(missed: Element) -> str:
    return f"One “{missed.label or missed.kind}” is not marked."
