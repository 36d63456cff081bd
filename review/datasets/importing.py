"""Brings images and annotations into a dataset, in small transactions so that work can go on beside it."""

from dataclasses import replace

from annotators.core.errors import InputError
from annotators.core.inkml import read_ink
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from annotators.domains import domain_named
from review.datasets.files import ReadRequest, reading
from review.datasets.import_loading import Loaded, batches
from review.datasets.import_planning import Planner, Step
from review.datasets.import_request import Fate, ImportRequest, ImportResult
from review.datasets.import_storing import Writer
from review.datasets.splits_files import adopt_imported, is_release
from review.workflow import datasets, items
from review.workflow.datasets import Dataset
from review.workflow.errors import Refused
from review.workflow.workspace import Actor, clean_name

__all__ = ["Fate", "ImportRequest", "ImportResult", "add_ink", "import_collection", "run_import"]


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
    if dataset and files.domain_key is None:
        files = replace(files, domain_key=dataset.domain)
    report.progress.begin("Looking through the files")
    with reading(files, report) as (result.format, collection):
        import_collection(actor, request, collection, report, result)
    if not result.fates and not report.failed:
        raise InputError("No images or annotations were found here.", str(files.path))
    if result.dataset_id is not None:
        lists = files.path if result.format == "voc" or is_release(files.path) else None
        result.splits = adopt_imported(actor, result.dataset_id, result.stored_as, lists, report)
    return result


def import_collection(
    actor: Actor,
    request: ImportRequest,
    collection: Collection,
    report: Report,
    result: ImportResult | None = None,
) -> None:
    planner, result = Planner(actor, request, report), result or ImportResult()
    with actor.reading() as tx:
        actor.require(tx, "contributor", "designer")
    dataset = datasets.find(actor.workspace, request.dataset)
    quorum = datasets.DEFAULT_QUORUM if request.quorum is None else request.quorum
    if dataset:
        _check_target(dataset, request, collection, report)
    else:
        clean_name(request.dataset, "A dataset")
        datasets.check_quorum(quorum)
    labels = dataset.labels if dataset else _first_labels(collection)
    report.progress.begin("Reading" if request.preview else "Importing", collection.size)
    for batch in batches(collection, report):
        if dataset is None and not request.preview and any(loaded.sha256 for loaded in batch):
            dataset = _create(actor, request.dataset, quorum, collection, batch)
        if dataset is None or request.preview:
            with actor.reading() as tx:
                steps = planner.plan(tx, dataset, batch)
            before, labels = labels, _grown(labels, collection, steps)
        else:
            with actor.writing(dataset.name) as tx:
                dataset = datasets.load_to_change(tx, dataset.id)
                steps = planner.plan(tx, dataset, batch)
                before, labels = dataset.labels, _grown(dataset.labels, collection, steps)
                dataset = datasets.store_labels(tx, actor, dataset, labels)
                submitted = Writer(tx, actor, dataset, request.submit, report).write(steps)
            result.submitted += submitted
            result.dataset_id = dataset.id
        result.new_labels += [label.name for label in labels.labels[len(before) :]]
        _count(steps, result)


def add_ink(actor: Actor, dataset: Dataset, name: str, data: bytes) -> int:
    """Adds what was just written as an item, and returns its id."""
    sample = Sample(name, *read_ink(data, name).size, None, Source(lambda: data))
    report = Report()
    import_collection(actor, ImportRequest(dataset.name), Collection(dataset.domain, [sample]), report)
    for finding in report.findings:
        raise InputError(finding.message, finding.where)
    return items.named(actor.workspace, dataset, name).id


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
        if step.fate not in ("conflict", "skipped"):
            result.stored_as[step.loaded.sample.name] = step.name
        if step.changes and step.document:
            result.revisions += 1
            result.elements += len(step.document.elements)
