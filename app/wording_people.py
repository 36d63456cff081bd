"""What the window and the command line say of enrolling, and of approvals that are set aside."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from app.wording import counted

if TYPE_CHECKING:
    from review.workflow.enrolling import Entry
    from review.workflow.voiding import Plan

FATES: Final = {"new": "New", "enrolled": "Enrolled", "known": "A member already", "refused": "Not enrolled"}
HANDING_OUT: Final = (
    "First passwords are shown this once, and stored nowhere. Give each to its member by another way than "
    "their connection file. The window makes them change it before any work."
)
NO_PASSWORDS: Final = (
    "An SQLite workspace has no passwords. A connection file opens it as that member, on this computer."
)


def enrolment_summary(entries: Sequence["Entry"], *, done: bool) -> str:
    fates = Counter(entry.fate for entry in entries)
    parts = [
        f"Enrolled {counted(fates['enrolled'], 'member')}."
        if done
        else f"{counted(fates['new'], 'member')} would be enrolled."
    ]
    for count, words in (
        (fates["new"] * done, "not reached"),
        (fates["known"], "enrolled before"),
        (fates["refused"], "refused"),
    ):
        if count:
            parts.append(f"{counted(count, 'row')} {words}.")
    return " ".join(parts)


def outcome(entry: "Entry") -> str:
    return f"{FATES[entry.fate]}. {entry.note}" if entry.note else FATES[entry.fate]


def voiding_summary(plan: "Plan", *, done: bool) -> str:
    who, total = plan.validator.name, len(plan.approvals)
    if not total:
        return f"No approval by {who} from {plan.period} stands."

    def tense(count: int, one: str, several: str, would: str) -> str:
        return (one if count == 1 else several) if done else f"would {would}"

    lines = [
        f"{counted(total, 'approval')} by {who}, {plan.period}, {tense(total, 'is', 'are', 'be')} set aside."
    ]
    back = Counter(plan.dataset_names[one.dataset_id] for one in plan.back_to_review)
    where = f" ({', '.join(f'{count:,} in {name}' for name, count in back.items())})" if back else ""
    goes = tense(back.total(), "goes", "go", "go")
    lines.append(
        f"{counted(back.total(), 'validated item')} {goes} back to review{where}. Other approvals stand."
    )
    if earlier := sum(not one.current for one in plan.approvals):
        lines.append(
            f"Of earlier revisions or rounds, which changes no state: {counted(earlier, 'approval')}."
        )
    if stuck := plan.stuck:
        lines.append(
            f"{counted(stuck, 'item')} {tense(stuck, 'is', 'are', 'be')} stuck, with too few members left "
            "who may judge. Enrol or name another validator."
        )
    if plan.copies:
        lines.append(f"Degraded copies of items that miss their quorum: {plan.copies:,}.")
    lines.append("\nReleases concerned:" if plan.releases else "\nNo release is concerned.")
    lines += [
        f"  {one.release} of {one.dataset}{' (withdrawn)' * one.withdrawn}: {counted(one.items, 'item')}, "
        f"{one.below_quorum:,} below the quorum"
        for one in plan.releases
    ]
    if plan.releases:
        lines.append("A release never changes. Withdraw it, or supersede it once its items are judged again.")
    return "\n".join(lines)
