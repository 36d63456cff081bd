"""status, export, audit and dataset."""

from collections import Counter
from dataclasses import replace as replaced
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter
from msgspec.structs import replace

from annotators.core.label_models import with_models
from app.cli.common import NO_OPTIONS, Common, UsageError, followed, table
from app.cli.options import WITH_IMAGES, Writing, check_quorum, known_format
from app.cli.where import ANYWHERE, Where
from app.wording import counted, export_summary, written_summary
from review.datasets import exporting, label_files
from review.quality import blind
from review.workflow import audit as auditing
from review.workflow import datasets, queue
from review.workflow.datasets import Dataset
from review.workflow.workspace import Actor
from storage.records import STATES


def register(program: App) -> None:
    program.command("app.cli.importing:import_files", name="import")
    for command in (status, export, audit):
        program.command(command)
    dataset = App(name="dataset", help="List, set up, archive and restore datasets.")
    dataset.command(list_datasets, name="list")
    dataset.command(set_rules, name="set")
    dataset.command(archive)
    dataset.command(restore)
    program.command(dataset)


def status(dataset: str, /, *, where: Where = ANYWHERE, common: Common = NO_OPTIONS) -> int:
    """Count a dataset's items by state."""
    with common.workspace() as workspace:
        found = datasets.named(workspace, dataset)
        # As nobody sees it, so that no item is hidden as someone's blind work.
        tally = queue.tally(Actor(workspace, 0), found.id)
        if where:
            listed = where.listed(common, workspace, found)
            stuck = replaced(where, stuck=True).listed(common, workspace, found) if tally.stuck else []
            tally = queue.Tally(
                dict.fromkeys(STATES, 0) | Counter(one.state for one in listed), 0, len(stuck)
            )
    rows = [[state, f"{count:,}"] for state, count in tally.states.items()]
    text = table(rows)
    if tally.stuck:
        text += (
            f"\n{tally.stuck:,} in review cannot reach the quorum (`item list --stuck`). Enrol a validator, "
            "or lower the quorum (`dataset set`) and have an author submit them again."
        )
    return common.finish(text, {"counts": tally.states, "stuck": tally.stuck})


def export(
    dataset: str,
    out: Path,
    /,
    *,
    format: str,
    include_unvalidated: bool = False,
    release: str | None = None,
    pseudonyms: bool = False,
    without_test_truth: bool = False,
    where: Where = ANYWHERE,
    writing: Writing = WITH_IMAGES,
    common: Common = NO_OPTIONS,
) -> int:
    """Write the validated and generated items to a new or empty folder, or a .zip.

    Parameters
    ----------
    format
        One of the keys that `truthmark formats` lists.
    include_unvalidated
        Also write your drafts and the other items' latest revisions, marked as unvalidated.
    release
        Write this release instead, with a manifest and a card: the same bytes every time.
    pseudonyms
        For a release: replace the names of authors and validators.
    without_test_truth
        For a release: write the test split's images without their annotations.
    """
    key = known_format(format)
    if release is not None:
        from app.cli import release_files

        if include_unvalidated or writing.split or where:
            flag = "--split" if writing.split else "A condition" if where else "--include-unvalidated"
            raise UsageError(f"{flag} does not go with --release: a release's items and splits are fixed.")
        return release_files.export(
            *(dataset, release, out, key, writing.options(key), common),
            pseudonyms=pseudonyms,
            without_test_truth=without_test_truth,
        )
    if pseudonyms or without_test_truth:
        raise UsageError("--pseudonyms and --without-test-truth need --release NAME.")
    options = writing.options(key)
    with common.workspace() as workspace, followed() as report:
        member_id = common.known_member(workspace)
        if include_unvalidated and member_id is None:
            report.warn("", "No drafts are included, because no member was named with --as.")
        found = datasets.named(workspace, dataset)
        criteria = where.criteria(workspace, found)
        if criteria.is_personal:
            member_id = common.acting_in(workspace).member_id
        selection = exporting.Selection(found.id, include_unvalidated, member_id, criteria)
        contents = exporting.export(workspace, selection, out, key, options, report)
    value = {
        "out": str(out),
        "format": key,
        "items": report.items_written,
        "elements": report.elements_written,
        "validated": contents.validated,
        "generated": contents.generated,
        "unvalidated": contents.unvalidated,
        "left_out": [{"item": name, "reason": reason} for name, reason in contents.left_out],
    }
    text = f"{written_summary(report, out)}\n{export_summary(contents)}"
    return common.finish(text, value, report)


def audit(*, common: Common = NO_OPTIONS) -> int:
    """Recompute every state from history, and check the guards and the images."""
    with common.workspace() as workspace, followed() as report:
        checked = auditing.audit(workspace, report)
    outcome = counted(len(report.findings), "fault") if report.failed else "no faults"
    text = f"Checked {counted(checked, 'item')}: {outcome}."
    return common.finish(text, {"ok": not report.failed, "items": checked}, report)


def list_datasets(*, common: Common = NO_OPTIONS) -> int:
    """List the datasets."""
    with common.workspace() as workspace:
        found = datasets.all_datasets(workspace)
    return common.finish(
        table([_as_row(one) for one in found]), {"datasets": [_as_json(one) for one in found]}
    )


def set_rules(
    dataset: str,
    /,
    *,
    quorum: int | None = None,
    guideline: str | None = None,
    licence: str | None = None,
    language: Annotated[str | None, Parameter(help="Of the text: a BCP 47 tag such as hi, or ''.")] = None,
    labels: Annotated[
        Path | None, Parameter(help="A file with a label on each line. Others are retired.")
    ] = None,
    models: Annotated[
        Path | None, Parameter(help="A folder of images, SVG or VEC. Each gives a label and its picture.")
    ] = None,
    grammar: Annotated[Path | None, Parameter(help="For ink: a grammar in CROHME's XML form.")] = None,
    no_grammar: bool = False,
    duplicate_percent: Annotated[
        int | None, Parameter(help="Of submitted items, how many a second designer draws blind.")
    ] = None,
    gold_percent: Annotated[
        int | None,
        Parameter(help="Of what a designer is offered, how much is a validated item, unannounced."),
    ] = None,
    common: Common = NO_OPTIONS,
) -> int:
    """Change a dataset's rules, on record. A new quorum holds for later submissions."""
    check_quorum(quorum)
    if not all(0 <= (share or 0) <= 100 for share in (duplicate_percent, gold_percent)):
        raise UsageError("--duplicate-percent and --gold-percent must be between 0 and 100.")
    with common.actor() as actor, followed() as report:
        seen = datasets.named(actor.workspace, dataset)
        new = seen.labels.replaced(label_files.read_label_list(labels)) if labels else seen.labels
        if models:
            new = with_models(new, label_files.read_models(models, report))
        if grammar or no_grammar:
            new = replace(new, grammar=label_files.read_grammar(grammar, seen.rules) if grammar else "")
        if language is not None:
            new = replace(new, language=datasets.language_tag(language))
        now = datasets.revise(actor, seen, labels=new, quorum=quorum, guideline=guideline, licence=licence)
        shares = blind.set_sampling(
            actor, now, duplicate_percent=duplicate_percent, gold_percent=gold_percent
        )
    text = table([_as_row(now)])
    if any(shares):
        text += f"\nBlind duplicates: {shares.duplicate_percent}%. Gold checks: {shares.gold_percent}%."
    return common.finish(text, {"dataset": _as_json(now) | shares._asdict()}, report if models else None)


def archive(dataset: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Make a dataset read-only and take it out of the lists."""
    return _set_archived(common, dataset, True)


def restore(dataset: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Bring an archived dataset back."""
    return _set_archived(common, dataset, False)


def _set_archived(common: Common, name: str, archived: bool) -> int:
    with common.actor() as actor:
        datasets.set_archived(actor, datasets.named(actor.workspace, name), archived)
        now = datasets.named(actor.workspace, name)
    return common.finish(table([_as_row(now)]), {"dataset": _as_json(now)})


def _as_row(dataset: Dataset) -> list[str]:
    labels = counted(len(dataset.labels), "label")
    return [
        dataset.name,
        dataset.domain,
        f"quorum {dataset.quorum}",
        labels,
        "archived" if dataset.archived else "",
    ]


def _as_json(dataset: Dataset) -> dict[str, Any]:
    value = {name: getattr(dataset, name) for name in ("name", "domain", "quorum", "licence", "archived")}
    value["language"] = dataset.labels.language
    value |= {"guideline_version": dataset.guideline_version, "labels_version": dataset.label_set_version}
    return value | {"labels": [label.name for label in dataset.labels], "guideline": dataset.guideline}
