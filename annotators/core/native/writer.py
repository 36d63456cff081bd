"""Writes one file for each item, beside its image, and one for the dataset."""

import hashlib
import posixpath
from collections.abc import Mapping

from lxml import etree

from annotators.core.domain import Domain
from annotators.core.files import names
from annotators.core.files.decoding import Node
from annotators.core.files.encoding import xml_bytes
from annotators.core.files.output import Output
from annotators.core.files.placing import file_and_page, flat_name, load_source
from annotators.core.formats import WriteOptions
from annotators.core.labels import Tag
from annotators.core.native.layout import (
    DATASET_FILE,
    ROOT,
    VERSION,
    Dataset,
    DocumentFacts,
    Item,
    SourceFile,
)
from annotators.core.native.notation import record_of
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample


def write(
    domains: Mapping[str, Domain],
    collection: Collection,
    output: Output,
    options: WriteOptions,
    report: Report,
) -> None:
    domain = domains[collection.domain]
    labels = collection.labels
    dataset = Dataset(
        collection.name,
        collection.licence,
        collection.guideline,
        labels.labels,
        labels.grammar,
        labels.language,
    )
    output.write(DATASET_FILE, xml_bytes(_file(domain, "dataset", dataset)))
    wanted = (
        name
        for sample in collection.samples
        for name in (names.portable(file_and_page(sample)[0]), f"{_stem(sample)}.xml")
    )
    pool = names.NamePool(wanted, taken=(DATASET_FILE, names.REPORT_FILE))
    sources = _Sources(pool, output, options, report)
    for sample in collection.samples:
        image, digest = sources.place(sample)
        page = file_and_page(sample)[1]
        output.shown.append((sample.name, f"{image}#{page}" if page else image))
        file = pool.take(_stem(sample), ".xml")
        relative = posixpath.relpath(f"/{image}", f"/{names.folder_of(file)}")
        source = SourceFile(relative, page, sample.width, sample.height, digest)
        document = sample.document
        facts = DocumentFacts(document.answer, document.properties) if document else None
        tags = tuple(Tag(*pair) for pair in sample.tags)
        root = _file(domain, "item", Item(sample.name, source, sample.provenance, tags, facts))
        elements = document.elements if document else ()
        if elements:
            holder = etree.SubElement(root[0][-1], domain.key)
            for element in elements:
                record_of(type(element)).write(etree.SubElement(holder, element.kind), element)
        output.write(file, xml_bytes(root))
        report.wrote(len(elements))


def _stem(sample: Sample) -> str:
    return names.without_suffix(flat_name(sample))


def _file(domain: Domain, tag: str, content: Dataset | Item) -> Node:
    root = etree.Element(ROOT, version=str(VERSION), domain=domain.key)
    record_of(type(content)).write(etree.SubElement(root, tag), content)
    return root


class _Sources:
    """Writes each file once, however many pages it has."""

    def __init__(self, pool: names.NamePool, output: Output, options: WriteOptions, report: Report) -> None:
        self._pool, self._output, self._options, self._report = pool, output, options, report
        self._placed: dict[str, str] = {}
        self._last: tuple[bytes | None, str] = (None, "")

    def place(self, sample: Sample) -> tuple[str, str]:
        """The image's path and its SHA-256, which is also written when the image is not."""
        file, data = file_and_page(sample)[0], load_source(sample)
        if data != self._last[0]:
            self._last = data, "" if data is None else hashlib.sha256(data).hexdigest()
        digest = self._last[1]
        key = f"{digest}/{file}"
        if key not in self._placed:
            wanted = names.portable(file)
            stem = names.without_suffix(wanted)
            image = self._placed[key] = self._pool.take(stem, wanted[len(stem) :])
            if image != file:
                self._output.renamed.append((file, image))
                self._report.tally(file, "The image file was renamed to suit every system; the item was not.")
            if self._options.images and data is None:
                self._report.tally(file, "The image is missing, so only the annotations were written.")
            elif self._options.images and data is not None:
                self._output.write(image, data)
        return self._placed[key], digest
