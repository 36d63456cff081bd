"""The two zips of a task: training data with its truth, and test data with its description."""

import hashlib
import logging
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures import TimeoutError as StillRunning
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from lxml import etree

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.encoding import writable, xml_bytes
from annotators.core.files.output import Output, open_output
from annotators.core.formats import Format, WriteOptions
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection
from review.benchmark.portal import material, tasks
from review.benchmark.portal.material import Material
from review.benchmark.portal.site import Missing, Site
from review.benchmark.portal.tasks import Task, label_of
from review.datasets.files import formats_of
from review.datasets.files_writing import write_collection
from review.workflow.errors import Refused
from storage.errors import StorageError
from storage.portal import tasks as stored
from storage.portal.entrants import Entrant
from storage.portal.tasks import Edition, ItemRow

DESCRIPTION_FILE: Final = "description.xml"
_MODELS: Final = "models"
_log: Final = logging.getLogger("truthmark.portal")


def training_formats(task: Task) -> list[Format]:
    return [known for known in formats_of(task.domain) if known.write]


class Downloads:
    """Each zip is packed once, in the background, and kept until the portal stops."""

    def __init__(self, site: Site) -> None:
        self._site, self._folder = site, TemporaryDirectory(prefix="truthmark-portal-")
        self._pool, self._lock, self._report = ThreadPoolExecutor(1), threading.Lock(), Report()
        self._packed: dict[object, tuple[Path, Future[None]]] = {}

    def fetch(
        self, entrant: Entrant, task: Task, edition: Edition, part: str, format_key: str, seconds: float
    ) -> Path | None:
        """None if it is still being packed after so many seconds."""
        if edition.withdrawn:
            raise Refused("withdrawn", message="This release was withdrawn, and is no longer served.")
        keys = [known.key for known in training_formats(task)]
        if part not in ("training", "test") or format_key not in keys:
            raise Missing(f"There are the training data, as one of {', '.join(keys)}, and the test data.")
        store, format_key = self._site.store, format_key if part == "training" else "xml"
        every = tasks.all_tasks(store, drafts=True)
        # What the zip depends on: a purge changes the sizes, and another task may hide more.
        sizes = store.at_once(lambda tx: material.sizes(tx, task, edition))
        hiding = [(one.editions, one.settings.online) for one in every] if part == "training" else None
        facts = repr((edition, part, format_key, sizes, task.settings, hiding))
        path = Path(self._folder.name, f"{hashlib.sha256(facts.encode()).hexdigest()[:24]}.zip")
        with self._lock:
            key = (edition.id, part, format_key)
            old, job = self._packed.get(key, (None, None))
            if old != path or job is None:
                source = Material(store, task, edition)
                job = self._pool.submit(self._pack, source, every, part, format_key, path, old)
                self._packed[key] = (path, job)
        try:
            job.result(seconds)
        except StillRunning:
            return None
        except Exception as error:
            with self._lock:
                self._packed.pop(key, None)
            if isinstance(error, StorageError):
                raise
            # The cause may name a hidden item, or quote its file.
            _log.error("The %s data of %s cannot be packed", part, task.name, exc_info=error)
            advice = "Choose another format, or tell" if part == "training" else "Tell"
            raise InputError(f"This download cannot be made. {advice} the organisers.") from None
        with store.writing() as tx:
            stored.note_download(tx, edition.id, entrant.id, part, self._site.now())
        return path

    def close(self) -> None:
        self._report.progress.cancel()
        self._pool.shutdown(cancel_futures=True)
        self._folder.cleanup()

    def _pack(
        self, source: Material, every: Sequence[Task], part: str, format_key: str, out: Path, old: Path | None
    ) -> None:
        for stale in filter(None, (old, out)):
            stale.unlink(missing_ok=True)
        report = Report(self._report.progress)
        if part == "test":
            write_test(source, out, report)
        else:
            write_training(source, every, out, format_key, report)


def write_training(
    source: Material, every: Sequence[Task], out: Path, format_key: str, report: Report
) -> None:
    """`every` is all tasks: no item goes out that one of them hides, nor a copy or the original of one."""
    task, edition = source.task, source.edition
    with source.store.reading() as tx:
        hidden = material.hidden_traces(tx, every)
        rows = material.rows_by_part(tx, task, edition)["training"]
        samples = source.training(tx, [row for row in rows if hidden.isdisjoint(material.traces_of(row))])

    def finish(output: Output) -> None:
        # The GREC format has written them.
        if not (samples and format_key == "grec"):
            _write_models(source.labels, output)
        if validation := [sample.name for sample in samples if sample.split == "validation"]:
            output.write("validation.list", "".join(f"{name}\n" for name in validation).encode())
        output.write("LICENCE", f"{edition.licence or 'The organisers have stated no licence.'}\n".encode())

    if not samples:
        with open_output(out) as output:
            finish(output)
        return
    about = (source.labels, task.name, source.guideline, edition.licence, len(samples))
    write_collection(
        Collection(task.domain, samples, *about), out, format_key, WriteOptions(), report, (), finish
    )


def write_test(source: Material, out: Path, report: Report) -> None:
    task = source.task
    with source.store.reading() as tx:
        rows = source.in_public_order(material.rows_by_part(tx, task, source.edition)["test"])
    report.progress.begin("Packing", len(rows))
    # Kept names hold their folders already, by which results are paired.
    folder = "" if source.edition.keeps_names else "items"
    with open_output(out) as output:
        for row in rows:
            output.write(names.under(folder, source.public_name(row)), source.bare(row))
            report.progress.step()
        models = _write_models(source.labels, output)
        output.write(DESCRIPTION_FILE, _description(source, rows, folder, models))
        if any(metric.key.startswith("grec") for metric in task.metrics):
            sections = {
                "testname": [task.name],
                "modelspath": [_MODELS],
                "imagespath": [folder or "."],
                "models": [names.base_of(file) for file in models.values()],
                "images": [source.public_name(row) for row in rows],
            }
            lines = (f"{line}\n" for key, values in sections.items() for line in (f"[{key}]", *values))
            output.write(f"{task.name}.test", "".join(lines).encode())


def _write_models(labels: LabelSet, output: Output) -> dict[str, str]:
    """Returns each label's file."""
    pictured = {names.portable(one.name.replace("/", "_")): one for one in labels if one.picture}
    pool, files = names.NamePool(f"{stem}.png" for stem in pictured), {}
    for stem, label in pictured.items():
        files[label.name] = f"{_MODELS}/{pool.take(stem, '.png')}"
        output.write(files[label.name], label.picture)
    return files


def _description(source: Material, rows: Sequence[ItemRow], folder: str, models: dict[str, str]) -> bytes:
    """Items and labels are numbered as a list of COCO results has to number them."""
    task, settings = source.task, source.task.settings

    def put(parent: etree._Element, tag: str, text: str = "", /, **attributes: object) -> etree._Element:
        node = etree.SubElement(parent, tag, {k: writable(str(v)) for k, v in attributes.items() if v != ""})
        node.text = writable(text) or None
        return node

    root = etree.Element("task", version="1", name=task.name, domain=task.domain)
    for tag, text in (
        *(("title", settings.title), ("description", settings.description)),
        *(("release", label_of(source.edition)), ("licence", source.edition.licence)),
        *((name, value) for name, values in tasks.facets_of(task).items() for value in values),
    ):
        put(root, tag, text)
    for one, metric in zip(settings.protocols, task.metrics, strict=True):
        node = put(root, "protocol", name=metric.key, version=metric.version)
        for name, value in one.parameters.items():
            put(node, "parameter", name=name, value=str(value).lower() if isinstance(value, bool) else value)
    labels, items = put(root, "labels"), put(root, "items", count=len(rows), folder=folder)
    for number, label in enumerate(source.labels, start=1):
        put(labels, "label", id=number, name=label.name, model=models.get(label.name, ""))
    for number, row in enumerate(rows, start=1):
        put(items, "item", id=number, name=source.public_name(row), width=row.width, height=row.height)
    return xml_bytes(root)
