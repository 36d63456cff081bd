"""Sentences that the window and the command line share."""

from pathlib import Path
from typing import TYPE_CHECKING

from annotators.core.report import Report, counts_text
from annotators.core.report import counted as counted

if TYPE_CHECKING:
    from review.datasets.exporting import Contents
    from review.datasets.import_request import FileOutcome
    from review.datasets.importing import ImportResult
    from review.quality.relabelling import Plan
    from review.workflow.batches import Batch

_MOST_JUDGES = 8


def import_summary(result: "ImportResult") -> str:
    fates = result.fates
    first = f"predictions of {result.model} for {counted(fates['annotated'], 'item')}"
    parts = [first if result.model else counted(fates["added"], "new item")]
    for count, words in (
        (0 if result.model else fates["annotated"], "newly annotated"),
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
    if result.left_out:
        text += f" {counted(result.left_out, 'element')} left out by confidence or label."
    if result.splits:
        text += f" Splits: {', '.join(f'{size:,} {split}' for split, size in result.splits.items())}."
    if result.new_labels:
        more = ", …" if len(result.new_labels) > 6 else "."
        text += f" {counted(len(result.new_labels), 'new label')}: {', '.join(result.new_labels[:6])}{more}"
    return text


def judging_summary(result: "ImportResult") -> str:
    """What an import means for who may judge; empty if it writes no revision."""
    judging = result.judging
    if not judging.items:
        return ""
    them = "it" if judging.items == 1 else "them"
    text = f"You become an author of {counted(judging.items, 'item')}, and can no longer judge {them}."
    judges = [
        name if count == judging.items else f"{name} ({count:,} of them)"
        for name, count in judging.judges.most_common(_MOST_JUDGES)
    ]
    more = len(judging.judges) - len(judges)
    text += f" Who still can: {', '.join(judges) or 'nobody'}{f' and {more:,} more' if more else ''}."
    if judging.stuck:
        text += f" That is too few for the quorum of {judging.quorum} on {counted(judging.stuck, 'item')}."
    return text


def file_status(outcome: "FileOutcome") -> str:
    words = {"different": "known name, other content", "unmatched": "no such item"}
    return words.get(outcome.status, outcome.status)


def file_effect(outcome: "FileOutcome") -> str:
    """What is done with a file, and why."""
    words = {"unchanged": "left as it is", "conflict": "not imported", "annotated": "attached"}
    text = words.get(outcome.fate, outcome.fate)
    text += f" ({outcome.item})" if outcome.item not in ("", outcome.name) else ""
    return f"{text}: {outcome.detail}" if outcome.detail else text


def submission_summary(batch: "Batch") -> str:
    text = f"Submitted {counted(len(batch.done), 'item')}."
    if batch.predictions_left:
        text += f" Left out {counted(batch.predictions_left, 'untouched prediction')}."
    return text


def export_summary(contents: "Contents") -> str:
    text = f"{counted(contents.size, 'item')}: {contents.validated:,} validated"
    text += f", {contents.generated:,} generated" if contents.generated else ""
    text += f", {contents.unvalidated:,} marked as unvalidated." if contents.unvalidated else "."
    if contents.left_out:
        text += f" Left out: {counts_text(contents.reasons)}."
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
