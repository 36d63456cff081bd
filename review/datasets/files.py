"""Reading, writing, inspecting and converting files. None of it needs a workspace."""

from dataclasses import dataclass, replace
from pathlib import Path

from annotators.core.files.output import check_free
from annotators.core.formats import WriteOptions
from annotators.core.geometry import Bounds
from annotators.core.ink_sources import ink_of
from annotators.core.report import Finding, Report
from annotators.core.workers import keeping_helpers
from annotators.domains import domain_named
from review.datasets.files_formats import (
    BARE_IMAGES,
    all_formats,
    formats_of,
    ink_format_keys,
    starting_labels,
)
from review.datasets.files_reading import AmbiguousFormat, ReadRequest, reading
from review.datasets.files_writing import write_collection

__all__ = [
    "BARE_IMAGES",
    "AmbiguousFormat",
    "InspectedElement",
    "InspectedItem",
    "Inspection",
    "ReadRequest",
    "all_formats",
    "convert",
    "formats_of",
    "ink_format_keys",
    "inspect",
    "reading",
    "write_collection",
]


@dataclass(frozen=True, slots=True)
class InspectedElement:
    kind: str
    label: str
    bounds: Bounds | None
    text: str


@dataclass(frozen=True, slots=True)
class InspectedItem:
    name: str
    width: int
    height: int
    elements: list[InspectedElement]


@dataclass(frozen=True, slots=True)
class Inspection:
    domain: str
    format: str
    items: list[InspectedItem]
    # What reading reported, then what the domain's checks found.
    findings: list[Finding]


@keeping_helpers()
def inspect(request: ReadRequest, report: Report) -> Inspection:
    """The checks' findings stay out of `report`, which fails only if something could not be read."""
    items: list[InspectedItem] = []
    checked: list[Finding] = []
    with reading(request, report) as (format_key, collection):
        domain = domain_named(collection.domain)
        labels = starting_labels(collection)
        report.progress.begin("Reading", collection.size)
        for sample in collection.samples:
            elements = []
            if document := sample.document:
                labels = labels.covering(document.elements)
                elements = [
                    InspectedElement(e.kind, e.label, e.extent(document), e.text) for e in document.elements
                ]
                ink = ink_of(sample) if domain.source == "ink" else None
                findings = domain.check(document, sample.width, sample.height, labels, ink)
                # One file may annotate many images, so the item is named too.
                where = (
                    f"{sample.where} ({sample.name})"
                    if sample.where not in ("", sample.name)
                    else sample.name
                )
                checked += [replace(finding, where=where) for finding in findings]
            items.append(InspectedItem(sample.name, sample.width, sample.height, elements))
            report.progress.step()
    return Inspection(domain.key, format_key, items, [*report.findings, *checked])


@keeping_helpers()
def convert(request: ReadRequest, out: Path, to_key: str, options: WriteOptions, report: Report) -> None:
    check_free(out)
    with reading(request, report) as (_, collection):
        write_collection(collection, out, to_key, options, report)
