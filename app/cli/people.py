"""crew, park, unpark, answer, questions, recall and set-aside."""

from functools import partial
from typing import Annotated, Any, TypeAlias

from cyclopts import Parameter

from app.cli.common import NO_OPTIONS, Common, Text, UsageError, as_usage, followed, say, table
from app.cli.where import ANYWHERE
from app.wording import counted
from app.wording_people import voiding_summary
from review.workflow import crews, datasets, items, recalling, voiding
from review.workflow import questions as asking
from review.workflow.workspace import Workspace
from storage.questions import Asked

Names: TypeAlias = Annotated[list[str] | None, Parameter(consume_multiple=True)]


def crew(
    dataset: str,
    /,
    *,
    designers: Names = None,
    validators: Names = None,
    any_designer: bool = False,
    any_validator: bool = False,
    common: Common = NO_OPTIONS,
) -> int:
    """Show or name a dataset's own designers and validators. Every member can still read it.

    Parameters
    ----------
    designers
        Only these members may draw. Others' drafts are handed over as revisions.
    validators
        Only these members may judge. Verdicts that others gave stand.
    any_designer
        Everyone with the designer role may draw again.
    any_validator
        Everyone with the validator role may judge again.
    """
    if (designers is not None and any_designer) or (validators is not None and any_validator):
        raise UsageError("Either name members for a role, or open it to anyone.")
    with common.workspace() as workspace:
        found = datasets.named(workspace, dataset)
        draw = [] if any_designer else _ids(workspace, designers)
        judge = [] if any_validator else _ids(workspace, validators)
        if (draw, judge) != (None, None):
            crews.name_crew(common.acting_in(workspace), found, designers=draw, validators=judge)
        named, everyone = crews.crew_of(workspace, found.id), workspace.members()
    able = {duty: crews.serving(everyone, duty, found.id) for duty in crews.DUTIES}
    if warning := crews.shortfall(found, able["designer"], able["validator"]):
        say("warning", warning)
    rows, value = [], dict[str, Any](dataset=found.name)
    for duty, those in able.items():
        names = [one.name for one in those]
        rows.append([f"{duty.title()}s", "named" if named[duty] else "anyone", ", ".join(names)])
        value[f"{duty}s"] = {"named": bool(named[duty]), "members": names}
    return common.finish(table(rows), value)


def park(dataset: str, item: str, /, *, question: Text, common: Common = NO_OPTIONS) -> int:
    """Take an item out of the queues until an admin answers your question. Your draft is kept."""
    with common.actor() as actor:
        found = items.named(actor.workspace, datasets.named(actor.workspace, dataset), item)
        asking.park(actor, found, question)
    return common.finish(f"Parked {found.name}.", {"item": found.name, "parked": True})


def unpark(dataset: str, item: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Withdraw your question, and put the item back in the queues."""
    with common.actor() as actor:
        found = items.named(actor.workspace, datasets.named(actor.workspace, dataset), item)
        asking.withdraw(actor, found)
    return common.finish(f"{found.name} is no longer parked.", {"item": found.name, "parked": False})


def answer(dataset: str, item: str, /, *, text: Text, common: Common = NO_OPTIONS) -> int:
    """As an admin, answer the question that an item is parked with, and put it back in the queues."""
    with common.actor() as actor:
        found = items.named(actor.workspace, datasets.named(actor.workspace, dataset), item)
        asking.answer(actor, found, text)
    return common.finish(f"Answered the question on {found.name}.", {"item": found.name, "parked": False})


def questions(dataset: str | None = None, /, *, answered: bool = False, common: Common = NO_OPTIONS) -> int:
    """List the questions that wait, and the answers to yours that you have yet to act on.

    Parameters
    ----------
    answered
        Everyone's answered questions, in place of those.
    """
    with common.workspace() as workspace:
        dataset_id = datasets.named(workspace, dataset).id if dataset else 0
        find = asking.answered if answered else asking.current
        found = find(workspace, common.known_member(workspace) or 0, dataset_id)
        people = workspace.member_names()
        names = {one.id: one.name for one in datasets.all_datasets(workspace)}
    if len(found) == asking.MOST_LISTED:
        say("warning", f"Only the newest {asking.MOST_LISTED:,} are listed.")

    def as_json(one: Asked) -> dict[str, Any]:
        return {
            "dataset": names[one.dataset_id],
            "item": one.item_name,
            "member": people[one.asker_id],
            "time": one.asked_at.isoformat(),
            "question": one.text,
            "answer": one.answer,
            "answered_by": people.get(one.admin_id or 0),
            "answered_at": one.answered_at and one.answered_at.isoformat(),
        }

    lines = [
        f"{names[one.dataset_id]}  {one.item_name}  {one.asked_at:%Y-%m-%d %H:%M}Z\n"
        f"  {people[one.asker_id]}: {one.text}\n  "
        + (f"{people[one.admin_id]}: {one.answer}" if one.admin_id else "Waits for an admin.")
        for one in found
    ]
    return common.finish("\n".join(lines) or "No questions.", {"questions": [as_json(one) for one in found]})


def recall(dataset: str, /, *item: str, common: Common = NO_OPTIONS) -> int:
    """Take back your submissions that have no verdict yet. The work is yours again, unsubmitted."""
    if not item:
        raise UsageError("Name at least one item.")
    with common.actor() as actor, followed() as report:
        found = datasets.named(actor.workspace, dataset)
        batch = ANYWHERE.each(actor, found, item, partial(recalling.recall, actor), report)
    return common.finish_batch(
        f"Recalled {counted(len(batch.done), 'item')}.", {"done": batch.done}, batch, report
    )


def set_aside(
    validator: str,
    /,
    *,
    first: Annotated[str, Parameter(name="--from")],
    last: Annotated[str, Parameter(name="--to")],
    dataset: str | None = None,
    reason: Text = "",
    yes: bool = False,
    common: Common = NO_OPTIONS,
) -> int:
    """As an admin, set one validator's approvals over a period aside. Without --yes, only a preview.

    Parameters
    ----------
    first
        The first day, such as 2026-03-02, or a time such as 2026-03-02T14:00. Local, unless it has a zone.
    last
        The last day or time, which is included.
    dataset
        Only in this dataset. By default in all.
    reason
        It is recorded with each approval.
    yes
        Do it. It cannot be undone.
    """
    with as_usage():
        period = voiding.Period.between(first, last)
    if yes and not reason.strip():
        raise UsageError("Give a --reason.")
    with common.actor() as actor, followed() as report:
        workspace = actor.workspace
        dataset_id = datasets.named(workspace, dataset).id if dataset else None
        plan = voiding.preview(actor, workspace.member_named(validator), period, dataset_id)
        plan = voiding.set_aside(actor, plan, reason, report) if yes else plan
    value = {
        "validator": plan.validator.name,
        "since": period.since.isoformat(),
        "before": period.before.isoformat(),
        "applied": yes,
        "approvals": len(plan.approvals),
        "back_to_review": [
            {"dataset": plan.dataset_names[one.dataset_id], "item": one.item_name}
            for one in plan.back_to_review
        ],
        "stuck": plan.stuck,
        "copies": plan.copies,
        "releases": [one._asdict() for one in plan.releases],
    }
    hint = "\nNothing was changed. Add --reason TEXT --yes to do it." if plan.approvals and not yes else ""
    return common.finish(voiding_summary(plan, done=yes) + hint, value)


def _ids(workspace: Workspace, typed: list[str] | None) -> list[int] | None:
    """Commas part names too, unless a member's name holds them."""
    if typed is None:
        return None
    whole = {member.name for member in workspace.members()}
    names = [name for one in typed for name in ([one] if one in whole else one.split(",")) if name.strip()]
    if not names:
        raise UsageError("Name at least one member. --any-designer and --any-validator open a role to all.")
    return [workspace.member_named(name).id for name in names]
