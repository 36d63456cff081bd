"""search and relabel."""

from cyclopts import App

from app.cli.common import NO_OPTIONS, Common, Text, UsageError, followed, table
from app.cli.where import ANYWHERE, Where
from app.wording import counted, relabelling_summary
from review.quality import relabelling, search
from review.workflow import datasets


def register(program: App) -> None:
    program.command(find, name="search")
    program.command(relabel)


def find(dataset: str, /, *, where: Where = ANYWHERE, common: Common = NO_OPTIONS) -> int:
    """List the elements of current revisions that meet all the conditions."""
    with common.actor() as actor, followed() as report:
        chosen = datasets.named(actor.workspace, dataset)
        found = search.everything(actor, chosen, where.criteria(actor.workspace, chosen), report)
        hits = [
            {"item": one.item.name, "state": one.item.state, "id": "", "kind": "", "label": "", "text": ""}
            | ({"id": e.id, "kind": e.kind, "label": e.label, "text": e.text} if e else {})
            for one in found
            for e in one.elements or (None,)
        ]
    rows = table([[" ".join(value.split()) for value in hit.values()] for hit in hits])
    return common.finish(f"{rows}\n{counted(len(hits), 'hit')}.".lstrip(), {"hits": hits}, report)


def relabel(
    dataset: str, /, *, to: Text, where: Where = ANYWHERE, yes: bool = False, common: Common = NO_OPTIONS
) -> int:
    """Give the hits of a search another label, as revisions. Without --yes, only show the effect."""
    if not where:
        raise UsageError("Give at least one condition, such as --label.")
    with common.actor() as actor, followed() as report:
        chosen = datasets.named(actor.workspace, dataset)
        hits = search.everything(actor, chosen, where.criteria(actor.workspace, chosen), report)
        plan = relabelling.plan(actor, chosen, hits, to)
        batch = relabelling.carry_out(actor, chosen, plan, report) if yes else None
    counts = (
        "elements",
        "lose_validation",
        "lose_approvals",
        "become_stuck",
        "stay_unsubmitted",
        "have_drafts",
    )
    value = {name: getattr(plan, name) for name in counts} | {
        "items": len(plan.targets),
        "done": batch.done if batch else [],
    }
    text = (
        f"Relabelled {counted(len(batch.done), 'item')}."
        if batch
        else f"{relabelling_summary(plan)}\nAdd --yes to do it."
    )
    return common.finish_batch(text, value, batch, report)
