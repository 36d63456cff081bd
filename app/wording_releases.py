"""What the window and the command line both say about releases and splits."""

from collections.abc import Mapping

from annotators.core.report import counts_text, some
from app.wording import counted
from review.datasets.releases import Release
from review.datasets.releases_choosing import Plan
from review.datasets.splits import Overview

_MOST_NAMED = 200


def sizes_summary(sizes: Mapping[str, int]) -> str:
    if not any(sizes):
        return "no splits"
    return ", ".join(f"{size:,} {split or 'in no split'}" for split, size in sizes.items())


def splits_summary(overview: Overview) -> str:
    lines = [f"{counted(len(overview.splits), 'item')}: {sizes_summary(overview.sizes)}."]
    if overview.fixed:
        lines.append(f"Releases have settled the split of {overview.fixed:,}.")
    if overview.drawn:
        lines.append(f"Last drawn with {overview.drawn}.")
    return "\n".join([*lines, *overview.conflicts[:_MOST_NAMED]])


def generated_summary(count: int) -> str:
    return f"Generated, with a recipe in place of a validation: {counted(count, 'item')}."


def plan_summary(plan: Plan) -> str:
    lines = [f"{counted(len(plan.picks), 'item')}: {sizes_summary(plan.splits)}."]
    if generated := sum(pick.item.state == "generated" for pick in plan.picks):
        lines.append(generated_summary(generated))
    if plan.left_out:
        lines.append(f"Left out: {counts_text(plan.reasons)}.")
    if plan.under_repair:
        names = [f"{name} (revision {number})" for name, number in plan.under_repair]
        fate = "taken as last validated" if plan.last_validated else "left out, though validated before"
        lines.append(f"Under repair and {fate}: {some(names, _MOST_NAMED)}.")
    return "\n".join(lines)


def release_summary(release: Release) -> str:
    lines = [
        f"Release “{release.name}”, made by {release.maker} on {release.time.astimezone():%d %b %Y}.",
        f"{counted(release.size, 'item')}: {sizes_summary(release.splits)}.",
        f"State: {state_of(release)}",
        f"Supersedes: {release.supersedes}" if release.supersedes else "",
        f"Licence: {release.licence or 'none stated'}",
        release.notes,
    ]
    return "\n".join(filter(None, lines))


def state_of(release: Release) -> str:
    if release.withdrawal:
        state = f"withdrawn: {' '.join(release.withdrawal.reason.split())}"
    else:
        state = f"superseded by {release.superseded_by}" if release.superseded_by else "current"
    if release.set_aside:
        state += f"; approvals of {counted(release.set_aside, 'item')} set aside"
    return state + (f"; {counted(release.purged, 'image')} purged" if release.purged else "")
