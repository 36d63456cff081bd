"""Brings images and annotations into a dataset, in small transactions so that work can go on beside it."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files.decoding import decode_start, json_keys
from annotators.core.inkml import read_ink
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from annotators.core.workers import keeping_helpers
from annotators.domains import domain_named
from review.datasets.files import ReadRequest, reading
from review.datasets.import_authors import Authors
from review.datasets.import_checking import Checker
from review.datasets.import_loading import Loaded, batches
from review.datasets.import_matching import Matcher
from review.datasets.import_planning import Planner, Step, folder_prefix
from review.datasets.import_request import Fate, ImportRequest, ImportResult
from review.datasets.import_shaping import Shaper
from review.datasets.import_storing import Writer
from review.datasets.splits_files import adopt_imported, is_release
from review.workflow import datasets, items
from review.workflow.datasets import Dataset
from review.workflow.errors import Refused
from review.workflow.workspace import Actor, clean_name

__all__ = ["Fate", "ImportRequest", "ImportResult", "add_ink", "import_collection", "run_import"]

# One process writes, and cannot keep more busy.
_MOST_PROCESSES: Final = 3


@keeping_helpers(_MOST_PROCESSES)
def run_import(
    actor: Actor,
    request: ImportRequest,
    files: ReadRequest,
    report: Report,
    result: ImportResult | None = None,
) -> ImportResult:
    """`result` is filled as the import goes, so that another thread can follow it.

    What a cancelled import has stored stays, each item whole, and running it again adds the rest.
    """
    result = result or ImportResult()
    dataset = datasets.find(actor.workspace, request.dataset)
    if not request.model and (request.min_confidence is not None or _is_result_list(files)):
        request = replace(request, model=(files.path.stem or "model").strip()[:200])
    _check_request(actor, request)
    matcher = _matcher(actor, dataset, request)
    if dataset and matcher:
        options = replace(
            files.options,
            size_of=matcher.size_of,
            results=bool(request.model),
            wants_images=not request.model,
        )
        files = replace(files, domain_key=files.domain_key or dataset.domain, options=options)
    report.progress.begin("Looking through the files")
    with reading(files, report) as (result.format, collection):
        import_collection(actor, request, collection, report, result, matcher)
    # It holds the names of all files, which looking for split lists gathers again.
    del collection
    if not result.fates and not report.failed:
        raise InputError("No images or annotations were found here.", str(files.path))
    if result.dataset_id is not None and not request.model:
        lists = files.path if result.format == "voc" or is_release(files.path) else None
        result.splits = adopt_imported(actor, result.dataset_id, result.stored_as, lists, report)
    return result


def import_collection(
    actor: Actor,
    request: ImportRequest,
    collection: Collection,
    report: Report,
    result: ImportResult | None = None,
    matcher: Matcher | None = None,
) -> None:
    result = result or ImportResult()
    _check_request(actor, request)
    request = replace(request, model=request.model and clean_name(request.model, "A model"))
    result.model = request.model
    with actor.reading() as tx:
        actor.require(tx, "contributor", "designer")
    dataset = datasets.find(actor.workspace, request.dataset)
    quorum = datasets.DEFAULT_QUORUM if request.quorum is None else request.quorum
    if dataset:
        _check_target(dataset, request, collection, report)
    else:
        clean_name(request.dataset, "A dataset")
        datasets.check_quorum(quorum)
    matcher = matcher or _matcher(actor, dataset, request)
    planning, crediting, writing = (Report(report.progress) for _ in range(3))
    planner = Planner(actor, request, matcher, planning)
    authors = Authors(actor, request.authors, result, crediting)
    authors.check(collection.samples)
    collection = Shaper(request, dataset.labels if dataset else LabelSet(), result, report).shaped(collection)
    labels = dataset.labels if dataset else _first_labels(collection)
    report.progress.begin("Reading" if request.preview else "Importing", collection.size)
    checker = Checker()
    with (
        _told_afterwards(report, planning, writing, crediting),
        closing(checker.checked(batches(collection, report), collection.size, report.progress)) as ready,
    ):
        for batch in ready:
            if dataset is None and not request.preview and any(loaded.sha256 for loaded in batch):
                dataset = _create(actor, request.dataset, quorum, collection, batch)
            planner.prepare(batch)
            if dataset is None or request.preview:
                with actor.reading() as tx:
                    steps = planner.plan(tx, dataset, batch)
                    authors.plan(
                        tx, dataset.id if dataset else 0, dataset.quorum if dataset else quorum, steps
                    )
                before, labels = labels, _grown(labels, collection, steps)
            else:
                with actor.writing(dataset.name) as tx:
                    dataset = datasets.load_to_change(tx, dataset.id)
                    steps = planner.plan(tx, dataset, batch)
                    before, labels = dataset.labels, _grown(dataset.labels, collection, steps)
                    dataset = datasets.store_labels(tx, actor, dataset, labels)
                    credits = authors.plan(tx, dataset.id, dataset.quorum, steps)
                    submitted = Writer(tx, actor, dataset, request, writing).write(steps, credits)
                result.submitted += submitted
                result.dataset_id = dataset.id
                checker.dataset = (
                    dataset if labels == before and any(step.revises for step in steps) else None
                )
            result.new_labels += [label.name for label in labels.labels[len(before) :]]
            _count(steps, result)
        authors.finish()


@contextmanager
def _told_afterwards(report: Report, *stages: Report) -> Iterator[None]:
    """Where a batch ends depends on the machine's speed. The order of the findings must not."""
    try:
        yield
    finally:
        for stage in stages:
            report.take(stage.notes())


def add_ink(actor: Actor, dataset: Dataset, name: str, data: bytes) -> int:
    """Adds what was just written as an item, and returns its id."""
    sample = Sample(name, *read_ink(data, name).size, None, Source(lambda: data))
    report = Report()
    import_collection(actor, ImportRequest(dataset.name), Collection(dataset.domain, [sample]), report)
    for finding in report.findings:
        raise InputError(finding.message, finding.where)
    return items.named(actor.workspace, dataset, name).id


def _matcher(actor: Actor, dataset: Dataset | None, request: ImportRequest) -> Matcher | None:
    return Matcher(actor.workspace, dataset.id, folder_prefix(request.into)) if dataset else None


def _is_result_list(files: ReadRequest) -> bool:
    """Only a model writes one. Whatever fails here is reported when the file is read."""
    if files.path.suffix.lower() != ".json" or files.format_key not in (None, "coco"):
        return False
    try:
        with files.path.open("rb") as file:
            start = decode_start(file.read(16_384))
    except OSError:
        return False
    return start.lstrip("\ufeff \t\r\n").startswith("[") and "image_id" in json_keys(start)


def _check_request(actor: Actor, request: ImportRequest) -> None:
    if (request.scale or request.turn_degrees) and not request.replace:
        raise InputError("Elements are scaled or turned only where a source is replaced (--replace).")
    if request.min_confidence is not None and not math.isfinite(request.min_confidence):
        raise InputError("The least confidence must be a number, such as 0.4.")
    if not request.model:
        return
    if request.replace:
        raise InputError("Predictions never replace human work, so they do not go with --replace.")
    if request.submit:
        raise InputError("Predictions are attached for a designer to check, so they do not go with --submit.")
    if datasets.find(actor.workspace, request.dataset) is None:
        raise InputError(
            "Predictions attach to a dataset's items. Import its sources first.", request.dataset
        )


def _check_target(dataset: Dataset, request: ImportRequest, collection: Collection, report: Report) -> None:
    if dataset.archived:
        raise Refused("archived", dataset.name)
    if collection.domain != dataset.domain:
        raise InputError(f"Its domain is {dataset.domain}, not {collection.domain}.", dataset.name)
    if request.quorum not in (None, dataset.quorum):
        report.warn(
            dataset.name,
            f"The quorum stays {dataset.quorum}; an admin can change it in the dataset's settings.",
        )


def _create(actor: Actor, name: str, quorum: int, found: Collection, first: list[Loaded]) -> Dataset:
    # Asked first, so that a refused import leaves no empty dataset behind.
    if any(loaded.sample.document for loaded in first):
        with actor.reading() as tx:
            actor.require(tx, "designer")
    return datasets.create(
        *(actor, name, found.domain),
        quorum=quorum,
        labels=_first_labels(found),
        guideline=found.guideline or None,
        licence=found.licence,
        pictures=found.pictures,
    )


def _first_labels(found: Collection) -> LabelSet:
    """Labels that the files declare take the place of the domain's."""
    return found.labels.holding(() if found.labels else domain_named(found.domain).labels)


def _grown(labels: LabelSet, collection: Collection, steps: list[Step]) -> LabelSet:
    changing = [step for step in steps if step.changes]
    used = (element for step in changing if step.document for element in step.document.elements)
    return labels.merged(collection.labels).covering(used) if changing else labels


def _count(steps: list[Step], result: ImportResult) -> None:
    for step in steps:
        result.fates[step.fate] += 1
        result.files.append(step.outcome)
        if step.fate not in ("conflict", "skipped"):
            result.stored_as[step.loaded.sample.name] = step.name
        if step.changes and (document := step.document or step.carried):
            result.revisions += 1
            result.elements += len(document.elements)
