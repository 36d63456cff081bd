"""The demo's parked item."""

from review.workflow import questions, queue
from review.workflow.datasets import Dataset
from review.workflow.workspace import Actor
from storage.listing import Filter


def park_one(designer: Actor, dataset: Dataset) -> None:
    """The last item that nobody has touched."""
    waiting = queue.everything(designer, Filter(dataset.id, designer.member_id, "open"))
    for item in [one for one in waiting if not one.head][-1:]:
        questions.park(designer, item, "Should something that the edge of the page cuts off be marked?")
