"""The demo's blind duplicates and gold checks. Its shares stay at 0, so that "Next" holds no surprise."""

from review.quality import blind
from review.workflow import items, revisions
from review.workflow.drafts import Work
from review.workflow.workspace import Actor
from storage.attempts import Kind
from storage.records import Item


def draw_again(designer: Actor, item: Item, kind: Kind, *, misses_one: bool = False) -> Item:
    document = items.view(designer, item.id).document
    if misses_one:
        document = document.remove({[one for one in document.elements if not one.ends][-2:][0].id})
    blind.serve(designer, item, kind)
    revisions.submit(designer, Work(item.id, 0, document))
    return item
