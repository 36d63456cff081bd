"""Sentences about reopening a list, which the window and the command line share."""

from typing import TYPE_CHECKING, Final

from app.wording import counted

if TYPE_CHECKING:
    from review.workflow.reopening import Plan

_MOST_NAMED: Final = 5


def reopening_summary(plan: "Plan") -> str:
    way = "go back to review" if plan.second_look else "be returned for rework"
    void = f"{counted(plan.approvals, 'approval')} would be void"
    lines = [
        f"{counted(len(plan.items), 'item')} would {way}, and {void}."
        if plan.items
        else "None of these items is validated, so nothing would be reopened."
    ]
    if plan.passed_over:
        states = (f"{count:,} {state.replace('-', ' ')}" for state, count in sorted(plan.passed_over.items()))
        lines.append(f"Passed over, since they are not validated: {', '.join(states)}.")
    if plan.stuck:
        when = "" if plan.second_look else " once submitted again"
        some = ", ".join(plan.stuck[:_MOST_NAMED]) + ", …" * (len(plan.stuck) > _MOST_NAMED)
        lines.append(
            f"{counted(len(plan.stuck), 'item')} would be stuck{when}, "
            f"with too few members who may judge: {some}"
        )
    if plan.releases:
        held = ", ".join(f"“{name}” ({counted(count, 'item')})" for name, count in plan.releases.items())
        lines.append(f"Releases that hold them, and stay as they are: {held}.")
    if plan.items:
        lines.append("Exports leave them out until they are validated again.")
    return "\n".join(lines)
