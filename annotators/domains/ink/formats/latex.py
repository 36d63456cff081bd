"""One .tex file for each expression."""

from annotators.core.files.output import Output
from annotators.core.formats import Format, WriteOptions
from annotators.core.ink_sources import ink_of
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.ink.formats.placing import InkPlacer, has_layout
from annotators.domains.ink.latex import to_latex
from annotators.domains.ink.tree import tree_of


def _write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    placer = InkPlacer(collection, output, options, report)
    for sample in collection.samples:
        if sample.withheld and options.images:
            placer.place_with_source(sample)
            report.wrote(0)
        elif latex := _latex(sample, report):
            output.write(f"{placer.place_with_source(sample)}.tex", f"${latex}$\n".encode(errors="replace"))
            report.wrote(len(sample.document.elements) if sample.document else 0)
        else:
            output.left_out.append((sample.name, "it has neither related symbols nor LaTeX of its own."))


def _latex(sample: Sample, report: Report) -> str:
    document = sample.document
    if document and has_layout(document):
        if len(tree_of(document).roots) > 1:
            report.tally(sample.name, "Some symbols are unattached. The parts were written side by side.")
        return to_latex(document)
    ink = None if document and document.answer else ink_of(sample)
    if ink and ink.latex:
        report.tally(sample.name, "No relations give the layout, so the InkML file's own LaTeX was written.")
    return ink.latex if ink else ""


LATEX = Format(
    key="latex",
    title="LaTeX",
    summary="A .tex file for each expression. It does not say which strokes make which symbol.",
    detect=lambda tree: False,
    read=None,
    write=_write,
    write_options=("anonymous",),
    takes_unlabelled=True,
)
