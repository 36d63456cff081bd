"""Turns the crops that a validator marked as bad into pins, and returns their items."""

from collections.abc import Mapping, Sequence

from annotators.core.report import Report
from review.workflow import batches, comments, items, verdicts
from review.workflow.errors import Refused
from review.workflow.threads import reason_from
from review.workflow.workspace import Actor
from storage.records import Item


def send_back(
    actor: Actor, marked: Mapping[Item, Sequence[str]], reason: str, report: Report
) -> batches.Batch:
    """An empty element id stands for the whole item. One that the member cannot reject only gets the pins."""

    def pin_and_reject(seen: Item) -> None:
        view = items.view(actor, seen.id)
        if view.item.head != seen.head:
            raise Refused("stale", seen.name)
        pinned = {(t.pin.element_id, t.pin.reason) for t in view.threads if t.is_open}
        for element_id in (one for one in marked[seen] if (one, reason) not in pinned):
            at = comments.place_of(actor.workspace, view, element_id) if element_id else None
            comments.add(actor, seen, comments.pin(reason, element_id=element_id, at=at))
        if view.why_no_verdict:
            report.warn(seen.name, f"Pinned, but not returned. {view.why_no_verdict}")
        elif not (view.own_verdict and view.own_verdict.decision == "reject"):
            verdicts.reject(actor, view.item, reason_from(comments.of_item(actor.workspace, seen)))

    return batches.run(actor, list(marked), lambda item: item, pin_and_reject, report)
