"""What the writers share: the images, and saying what is lost."""

from collections.abc import Iterator

from annotators.core.files.output import Output
from annotators.core.files.placing import Placer, flat_names
from annotators.core.formats import WriteOptions
from annotators.core.geometry import Point
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.symmetry.elements import Symmetry
from annotators.domains.symmetry.lattice import Lattice


def placed(
    collection: Collection, output: Output, options: WriteOptions, report: Report
) -> Iterator[tuple[str, Sample, list[Symmetry]]]:
    """Writes each image, and gives its name in the export and its symmetries."""
    placer = Placer(flat_names(collection), output, options, report, by_stem=False)
    for sample in collection.samples:
        document = sample.document
        elements = sample.of_kind(Symmetry)
        if document and document.properties:
            report.tally(sample.name, "This format has no place for an item's properties.")
        if lost := sum(
            bool(e.label or e.text or e.attributes or e.parent or e.group is not None) for e in elements
        ):
            message = "This format has no place for an element's label, text, attributes, parent or group."
            report.tally(sample.name, message, lost)
        yield placer.place(sample).image, sample, elements
        report.wrote(len(elements))


def summary(lattice: Lattice) -> tuple[Point, Point, Point, int, int]:
    """Origin, T1, T2, and the columns and rows that the tiles span. All are 0 without tiles."""
    basis = lattice.basis
    if basis is None:
        return (0.0, 0.0), (0.0, 0.0), (0.0, 0.0), 0, 0
    rows, columns = zip(*lattice.tiles, strict=True)
    return *basis, max(columns) - min(columns) + 1, max(rows) - min(rows) + 1
