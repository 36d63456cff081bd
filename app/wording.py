"""Sentences that the window and the command line share."""

from pathlib import Path
from typing import TYPE_CHECKING

from annotators.core.report import Report

if TYPE_CHECKING:
    from review.datasets.exporting import Contents
    from review.datasets.importing import ImportResult
    from review.quality.relabelling import Plan


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def import_summary(result: "ImportResult") -> str:
    fates = result.fates
    parts = [counted(fates["added"], "new item")]
    for count, words in (
        (fates["annotated"], "newly annotated"),
        (fates["replaced"], "replaced"),
        (fates["unchanged"], "there already"),
        (fates["conflict"], "with a known name and other content"),
        (fates["skipped"], "skipped"),
        (result.submitted, "submitted for review"),
    ):
        if count:
            parts.append(f"{count:,} {words}")
    text = ", ".join(parts) + "."
    if result.revisions:
        text += f" {counted(result.elements, 'element')} on {counted(result.revisions, 'item')}."
    if result.splits:
        text += f" Splits: {', '.join(f'{size:,} {split}' for split, size in result.splits.items())}."
    if result.new_labels:
        more = ", …" if len(result.new_labels) > 6 else "."
        text += f" {counted(len(result.new_labels), 'new label')}: {', '.join(result.new_labels[:6])}{more}"
    return text


def export_summary(contents: "Contents") -> str:
    text = f"{counted(contents.size, 'item')}: {contents.validated:,} validated"
    text += f", {contents.unvalidated:,} marked as unvalidated." if contents.unvalidated else "."
    if contents.left_out:
        text += " Left out: " + ", ".join(f"{count:,} {why}" for why, count in contents.reasons.items()) + "."
    return text


def written_summary(report: Report, out: Path) -> str:
    written = f"{counted(report.items_written, 'item')} with {counted(report.elements_written, 'element')}"
    return f"Wrote {written} to {out}."


def relabelling_summary(plan: "Plan") -> str:
    effects = (
        (plan.lose_validation, "would lose validation and go back to review"),
        (plan.lose_approvals, "would lose the approvals given so far"),
        (plan.become_stuck, "would be stuck, with too few members left who may judge"),
        (plan.stay_unsubmitted, "would be left open, for a designer to submit"),
        (plan.have_drafts, "would have drafts that lack this change"),
    )
    what = f"{counted(plan.elements, 'element')} in {counted(len(plan.targets), 'item')}"
    lines = [f"{counted(count, 'item')} {effect}." for count, effect in effects if count]
    lines = lines if plan.lose_validation else ["No item would lose validation.", *lines]
    return "\n".join([f"{what} would become “{plan.label}”, with you as an author.", *lines])
