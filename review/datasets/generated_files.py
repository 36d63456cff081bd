"""A degraded copy of a dataset's validated items, written straight to files."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from annotators.core.files.output import check_free
from annotators.core.files.placing import load_source
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Source
from annotators.degrade.recipe import Recipe, check, check_seed, title
from review.datasets import exporting
from review.datasets.files_formats import format_named
from review.datasets.files_writing import write_collection
from review.datasets.generated import PngNames, copy_of, validated
from review.workflow.datasets import Dataset
from review.workflow.workspace import Workspace


def write_degraded(
    workspace: Workspace,
    dataset: Dataset,
    out: Path,
    format_key: str,
    recipe: Recipe,
    seed: int,
    report: Report,
) -> None:
    """The items are those that a copy in the workspace would have, and are marked as generated."""
    check(recipe, dataset.domain)
    check_seed(seed)
    check_free(out)
    format_named(format_key, dataset.domain)
    validated(workspace, dataset)
    copies, pool = [], PngNames()
    # Writers go through the samples more than once, and the images need not fit in memory.
    with TemporaryDirectory() as scratch:
        with exporting.snapshot(workspace, exporting.Selection(dataset.id), report) as (collection, contents):
            report.progress.begin("Degrading", contents.validated)
            for number, sample in enumerate(collection.samples):
                if not (sample.provenance and sample.provenance.validated):
                    continue
                if copy := copy_of(sample, dataset.domain, recipe, seed, report):
                    file = Path(scratch, str(number))
                    file.write_bytes(load_source(copy) or b"")
                    copy = replace(
                        copy,
                        name=pool.take(copy.name),
                        source=Source(file.read_bytes),
                        provenance=structs.replace(sample.provenance, state="generated"),
                        tags=tuple(sorted({**dict(sample.tags), "degradation": title(recipe)}.items())),
                    )
                    copies.append(copy)
                report.progress.step()
        degraded = replace(collection, samples=copies, size=len(copies))
        write_collection(degraded, out, format_key, WriteOptions(), report)
