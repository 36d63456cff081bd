"""The demo's disagreements: one that awaits adjudication, and one that has had it."""

from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.merging import merged
from review.quality import adjudication, blind
from review.workflow import items, revisions
from review.workflow.drafts import Work
from review.workflow.workspace import Actor
from storage.records import Item


def disputed(second_designer: Actor, item: Item) -> Item:
    document = _with_slips(items.view(second_designer, item.id).document)
    blind.serve(second_designer, item, "duplicate")
    revisions.submit(second_designer, Work(item.id, 0, document))
    return item


def adjudicated(second_designer: Actor, item: Item) -> Item:
    """By that designer, since either of the demo's validators would leave it stuck."""
    case = adjudication.case_of(second_designer, disputed(second_designer, item).id)
    adjudication.settle(second_designer, Work(item.id, item.head, merged(case.versions, {})))
    return items.by_id(second_designer.workspace, item.id)


def _with_slips(truth: Document) -> Document:
    """The last element is missed, and the first has another's label."""
    things = [element for element in truth.elements if not element.ends]
    if len(things) == 1:
        return Document(answer="nothing")
    first = things[0]
    other = next((one for one in things if one.label != first.label), first)
    return truth.put(replace(first, label=other.label)).remove({things[-1].id})
