"""What the writers of ink share: file names, the copy of the source, and the warnings about losses."""

from annotators.core.document import Document
from annotators.core.files import names
from annotators.core.files.output import Output
from annotators.core.files.placing import load_source
from annotators.core.formats import WriteOptions
from annotators.core.inkml import INK_SUFFIX
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.ink.elements import KEPT_LAYOUT, Relation, Symbol


class InkPlacer:
    def __init__(self, collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
        self._output, self._options, self._report = output, options, report
        self._pool = names.NamePool(_wanted(sample)[0] for sample in collection.samples)

    def place(self, sample: Sample) -> tuple[str, str]:
        """The stem of the item's files, and the name of its InkML file."""
        wanted, suffix = _wanted(sample)
        stem = self._pool.take(wanted)
        if stem + suffix != sample.name:
            self._output.renamed.append((sample.name, stem + suffix))
            self._report.tally(
                sample.name, "Renamed, so that its files are valid and distinct on every system."
            )
        self._output.shown.append((sample.name, stem + suffix))
        return stem, stem + suffix

    def place_with_source(self, sample: Sample) -> str:
        stem, file = self.place(sample)
        if self._options.images and (data := load_source(sample)) is not None:
            self._output.write(file, data)
        elif self._options.images:
            self._report.tally(
                sample.name, "The InkML file is missing, so only the annotations were written."
            )
        return stem


def _wanted(sample: Sample) -> tuple[str, str]:
    name = names.portable(sample.name)
    if names.suffix_of(name) == INK_SUFFIX:
        return names.without_suffix(name), name[-len(INK_SUFFIX) :]
    return name, INK_SUFFIX


def has_layout(document: Document) -> bool:
    """Whether its relations say how the symbols stand, so that it has LaTeX of its own."""
    if KEPT_LAYOUT in document.properties:
        return False
    return len(document.of_kind(Symbol)) == 1 or bool(document.of_kind(Relation))


def note_extras(sample: Sample, title: str, report: Report) -> None:
    elements = sample.document.elements if sample.document else ()
    if count := sum(bool(e.text or e.attributes) or e.confidence is not None for e in elements):
        report.tally(
            sample.name, f"{title} has no place for an element's text, attributes or confidence.", count
        )
