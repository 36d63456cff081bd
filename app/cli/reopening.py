"""reopen, for all the items that meet some conditions."""

from app.cli.common import Common, followed
from app.cli.where import Where
from app.wording import counted
from app.wording_rules import reopening_summary
from review.workflow import datasets, items, reopening


def reopen_listed(
    common: Common,
    dataset: str,
    names: tuple[str, ...],
    where: Where,
    reason: str | None,
    *,
    second_look: bool,
) -> int:
    """Without a reason it only shows the effect."""
    with common.actor() as actor, followed() as report:
        found = datasets.named(actor.workspace, dataset)
        chosen = where.among(actor, found, [items.named(actor.workspace, found, name) for name in names])
        plan = reopening.plan(actor, chosen, report, second_look=second_look)
        batch = None if reason is None else reopening.carry_out(actor, plan, reason, report)
    value = {
        "items": [item.name for item in plan.items],
        "approvals": plan.approvals,
        "passed_over": plan.passed_over,
        "stuck": plan.stuck,
        "releases": plan.releases,
        "done": batch.done if batch else [],
    }
    if batch:
        text = f"Reopened {counted(len(batch.done), 'item')}."
        text += f" Passed over {sum(plan.passed_over.values()):,} that are not validated." * bool(
            plan.passed_over
        )
    else:
        text = reopening_summary(plan) + "\nAdd --yes and a --reason to do it." * bool(
            plan.items and not names
        )
    return common.finish_batch(text, value, batch, report)
