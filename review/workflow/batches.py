"""One action on many items. Each item is its own transaction, so a refusal stops only that item."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Final, TypeVar

from annotators.core.errors import InputError
from annotators.core.report import Report
from review.workflow import items, queue, revisions, sources, verdicts
from review.workflow.datasets import Dataset
from review.workflow.errors import Refused
from review.workflow.workspace import Actor
from storage import drafts, history, predictions
from storage.listing import Filter
from storage.records import Item

T = TypeVar("T")
# For fewer, planning the guards anew would cost more than it saves.
_MANY: Final = 20


@dataclass
class Batch:
    done: list[str] = field(default_factory=list)
    refused: list[Refused] = field(default_factory=list)
    failed: list[InputError] = field(default_factory=list)
    predictions_left: int = 0


def run(
    actor: Actor,
    chosen: Sequence[T],
    find: Callable[[T], Item],
    act: Callable[[Item], object],
    report: Report,
) -> Batch:
    batch = Batch()
    report.progress.begin("Working", len(chosen))
    with actor.workspace.store.in_bulk() if len(chosen) >= _MANY else nullcontext():
        for one in chosen:
            try:
                item = find(one)
                act(item)
                batch.done.append(item.name)
            except Refused as refusal:
                batch.refused.append(refusal)
                report.error(refusal.where, refusal.message)
            except InputError as error:
                batch.failed.append(error)
                report.error(error.where, error.message)
            report.progress.step()
    return batch


def submit_one(actor: Actor, item: Item, report: Report) -> None:
    for warning in revisions.submit_stored(actor, item.id):
        report.warn(item.name, warning.message)


def submit_all(
    actor: Actor, dataset: Dataset, report: Report, among: Filter | None = None, *, predicted: bool = False
) -> Batch:
    """The member's drafts, and the unsubmitted revisions that they wrote, but no parked item.

    Predictions that they attached and have not touched count only with `predicted`.
    """
    with actor.reading() as tx:
        actor.require(tx, "designer")
        untouched = set() if predicted else predictions.untouched(tx, dataset.id, actor.member_id)
        replaced = history.with_new_source(tx, dataset.id)

    def submit(item: Item) -> None:
        if item.id in replaced:
            _refuse_misfit(actor, item)
        submit_one(actor, item, report)

    among = among or Filter(dataset.id, actor.member_id)
    unsent = queue.matching(
        actor, replace(among, having=(*among.having, "unsent"), lacking=(*among.lacking, "parked"))
    )
    chosen = [one for one in unsent if one not in untouched]
    batch = run(actor, chosen, _finder(actor), submit, report)
    batch.predictions_left = len(unsent) - len(chosen)
    return batch


def untouched_predictions(actor: Actor, dataset_id: int) -> int:
    """How many more `submit_all` would take with `predicted`."""
    unsent = queue.matching(actor, Filter(dataset_id, actor.member_id, having=("unsent", "predicted")))
    return len(actor.at_once(lambda tx: predictions.untouched(tx, dataset_id, actor.member_id)) & set(unsent))


def approve_all(actor: Actor, dataset: Dataset, report: Report, among: Filter | None = None) -> Batch:
    """All that the member may judge. Refused if items wait and they may judge none of them."""
    among = among or Filter(dataset.id, actor.member_id)
    if among.state not in (None, "in-review"):
        return Batch()
    waiting = replace(among, state="in-review")
    judgeable = queue.matching(actor, replace(waiting, having=(*waiting.having, "judgeable")))
    if not judgeable and (count := queue.count(actor, waiting)):
        why = items.view(actor, queue.page(actor, waiting, 0, 1)[0].item.id).why_no_verdict
        message = f"{count:,} in review, and you may judge none. {why or 'You have given your verdict.'}"
        raise Refused("not-in-review", dataset.name, message)
    return run(actor, judgeable, _finder(actor), lambda item: verdicts.approve(actor, item), report)


def _refuse_misfit(actor: Actor, item: Item) -> None:
    """A draft says for itself what it was drawn on."""
    with actor.reading() as tx:
        drafted = drafts.current_stamp(tx, item.id, actor.member_id)
        if item.head and not drafted and sources.may_not_fit(history.of_items(tx, [item.id])[item.id], item):
            message = (
                "Its source was replaced, and its elements may not fit. Check it, and submit it on its own."
            )
            raise Refused("source-replaced", item.name, message)


def _finder(actor: Actor) -> Callable[[int], Item]:
    return lambda item_id: items.by_id(actor.workspace, item_id)
