"""The demo's resubmission, which waits for the validator who rejected it."""

from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.geometry import Matrix
from review.datasets import demo_pins
from review.workflow import items, revisions
from review.workflow.drafts import Work
from review.workflow.workspace import Actor
from storage.records import Item


def resubmitted(designer: Actor, validator: Actor, item: Item, truth: Document) -> None:
    things = [element for element in truth.elements if not element.ends]
    flawed = truth.remove({things[-1].id})
    if len(things) > 2:
        other = next((one for one in things if one.label != things[0].label), things[0])
        flawed = flawed.put(replace(flawed.get(things[0].id), label=other.label))
        flawed = flawed.put(flawed.get(things[-2].id).transformed(Matrix(dx=12, dy=8)))
    revisions.submit(designer, Work(item.id, 0, flawed if flawed.elements else Document(answer="nothing")))
    reason = f"One “{things[-1].label or things[-1].kind}” is not marked. Check the rest too."
    item = demo_pins.reject_for_missing(validator, items.by_id(designer.workspace, item.id), truth, reason)
    demo_pins.answer(designer, item, resolved=True)
    revisions.submit(designer, Work(item.id, item.head, truth))
