"""import and export-unannotated."""

import math
from dataclasses import replace as replaced
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, get_args

from cyclopts import Parameter

from annotators.core.formats import WriteOptions
from app.cli.common import NO_OPTIONS, Common, UsageError, followed, table
from app.cli.options import DETECT, Reading, check_quorum, known_format
from app.wording import counted, file_effect, file_status, import_summary, judging_summary, written_summary
from review.datasets import predicting
from review.datasets.importing import Fate, ImportRequest, ImportResult, run_import
from review.workflow import datasets, members

Pairs: TypeAlias = Annotated[tuple[str, ...], Parameter(json_list=False, allow_leading_hyphen=True)]


def import_files(
    dataset: str,
    path: Path,
    /,
    *,
    quorum: int | None = None,
    submit: bool = False,
    into: str = "",
    replace: bool = False,
    scale: bool = False,
    turn: Literal[90, 180, 270] | None = None,
    model: str | None = None,
    min_confidence: float | None = None,
    coco_ids: Path | None = None,
    map_label: Pairs = (),
    map_author: Pairs = (),
    dry_run: bool = False,
    reading: Reading = DETECT,
    common: Common = NO_OPTIONS,
) -> int:
    """Add images, annotations or predictions from a folder, a zip or a file. Creates the dataset if needed.

    Parameters
    ----------
    quorum
        How many validators must approve, for a new dataset. The default is 2.
    submit
        Submit the annotations for review.
    into
        Put what the dataset does not hold already under this folder. Annotations without images look there.
    replace
        Replace items of the same name with other content. Their approvals are void.
    scale
        With --replace: scale an item's elements to the size of its new image.
    turn
        With --replace: the new images are turned clockwise by this many degrees, so turn the elements too.
    model
        Attach the annotations as this model's predictions, to items that hold no human work.
    min_confidence
        Leave out predictions below this. Without --model, the model is named after PATH.
    coco_ids
        For a list of COCO results: the COCO file that the model was run on, unless it lies beside the list.
    map_label
        THEIRS=OURS, or THEIRS= to leave those elements out. Repeat it for more.
    map_author
        NAME=MEMBER: an author that the xml names is this member. Repeat it for more.
    dry_run
        List what would happen to each file, and write nothing.
    """
    check_quorum(quorum)
    if (scale or turn) and not replace:
        raise UsageError("--scale and --turn go with --replace.")
    if (model is not None or min_confidence is not None) and (submit or replace):
        raise UsageError("Predictions go with neither --submit nor --replace: a designer checks them first.")
    if (model is not None and not model.strip()) or not math.isfinite(min_confidence or 0):
        raise UsageError("--model takes a name, and --min-confidence a number.")
    authors = _mapping(map_author, "--map-author", "NAME=MEMBER")
    if not all(authors.values()):
        raise UsageError("--map-author takes NAME=MEMBER. An author cannot be left out.")
    request = ImportRequest(
        *(dataset, quorum, submit, into, replace, dry_run, scale, turn or 0, model or "", min_confidence),
        labels=_mapping(map_label, "--map-label", "THEIRS=OURS"),
        authors=authors,
    )
    files = reading.request(path)
    files = replaced(files, options=replaced(files.options, coco_ids=coco_ids))
    with common.actor() as actor, followed() as report:
        result = run_import(actor, request, files, report)
        alone = members.is_alone(actor.workspace.members())
    verb = "Would import" if dry_run else "Imported"
    lines = [
        *(_preview(result) if dry_run else ()),
        f"{verb} {result.format} into “{dataset}”: {import_summary(result)}",
        "" if alone else judging_summary(result),
    ]
    return common.finish("\n".join(filter(None, lines)), {"dataset": dataset} | _as_json(result), report)


def export_unannotated(
    dataset: str, out: Path, /, *, format: str = "xml", common: Common = NO_OPTIONS
) -> int:
    """Write the sources of the items that hold no human work, for a model to predict on.

    Parameters
    ----------
    format
        One of the keys that `truthmark formats` lists. The default is xml.
    """
    key = known_format(format)
    with common.workspace() as workspace, followed() as report:
        predicting.export_unannotated(
            workspace, datasets.named(workspace, dataset), out, key, WriteOptions(), report
        )
    value = {"out": str(out), "format": key, "items": report.items_written}
    return common.finish(written_summary(report, out), value, report)


def _mapping(pairs: tuple[str, ...], flag: str, form: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in pairs:
        # A label of ink may be "=" itself.
        rest, sign, new = pair[1:].partition("=")
        old = (pair[:1] + rest).strip()
        if not (sign and old):
            raise UsageError(f"{flag} takes {form}, not “{pair}”.")
        if found.setdefault(old, new.strip()) != new.strip():
            raise UsageError(f"{flag} gives “{old}” two meanings.")
    return found


def _preview(result: ImportResult) -> list[str]:
    files = [[one.name, file_status(one), file_effect(one)] for one in result.files]
    labels = [
        [f"Label {name}", counted(one.elements, "element"), f"→ {one.becomes}" if one.becomes else "left out"]
        for name, one in result.labels.items()
        if one.becomes != name
    ]
    authors = [
        [f"Author {name}", counted(one.items, "item"), f"→ {' and '.join(one.members) or 'no member'}"]
        for name, one in result.authors.items()
    ]
    return [table(files), table([*labels, *authors])]


def _as_json(result: ImportResult) -> dict[str, Any]:
    judging = result.judging
    return {
        "format": result.format,
        "items": {fate: result.fates[fate] for fate in get_args(Fate)},
        "elements": result.elements,
        "submitted": result.submitted,
        "new_labels": result.new_labels,
        "files": [one._asdict() | {"item": one.item or None} for one in result.files],
        "model": result.model or None,
        "left_out": result.left_out,
        "labels": {
            name: {"elements": one.elements, "becomes": one.becomes or None}
            for name, one in result.labels.items()
        },
        "authors": {name: one._asdict() for name, one in result.authors.items()},
        "judging": {"items": judging.items, "judges": dict(judging.judges), "stuck": judging.stuck},
    }
