"""submit and next."""

from functools import partial

from app.cli.common import NO_OPTIONS, Common, UsageError, followed, table
from app.cli.where import ANYWHERE, All, Where
from app.cli.work import tell_news
from app.wording import submission_summary
from review.workflow import batches, datasets, queue
from storage.offers import MOST_LEASES


def submit(
    dataset: str,
    /,
    *item: str,
    every: All = False,
    with_predictions: bool = False,
    where: Where = ANYWHERE,
    common: Common = NO_OPTIONS,
) -> int:
    """Submit your drafts and unsubmitted revisions for review. Naming a predicted item accepts it as it is.

    Parameters
    ----------
    with_predictions
        With --all: also accept and submit the predictions that you attached and nobody has touched.
    """
    whole = where.whole(item, every)
    with common.actor() as actor, followed() as report:
        found = datasets.named(actor.workspace, dataset)
        tell_news(actor, found)
        if whole:
            batch = batches.submit_all(
                actor, found, report, where.filter(actor, found), predicted=with_predictions
            )
        else:
            batch = where.each(actor, found, item, partial(batches.submit_one, actor, report=report), report)
    text = submission_summary(batch) + " Add --with-predictions for those." * bool(batch.predictions_left)
    return common.finish_batch(
        text, {"done": batch.done, "predictions_left": batch.predictions_left}, batch, report
    )


def next_items(
    dataset: str, /, *, least_confident: bool = False, count: int = 5, common: Common = NO_OPTIONS
) -> int:
    """List the items that "Next" would offer you to draw. None is taken from the others.

    Parameters
    ----------
    least_confident
        Predictions first, by their least confident element. Returned and assigned work keeps its place.
    count
        How many, up to 7. The default is 5.
    """
    if not 1 <= count < MOST_LEASES:
        raise UsageError(f"--count must be from 1 to {MOST_LEASES - 1}.")
    with common.actor() as actor:
        found = datasets.named(actor.workspace, dataset)
        offers = queue.foreseen(actor, found.id, count, queue.LeastConfident() if least_confident else None)
    rows = [[one.name, one.state, f"{by.model} {by.confidence:.2f}" if by else ""] for one, by in offers]
    listed = [
        {"name": one.name, "state": one.state, "model": by and by.model, "confidence": by and by.confidence}
        for one, by in offers
    ]
    return common.finish(table(rows) or "Nothing waits for you.", {"items": listed})
