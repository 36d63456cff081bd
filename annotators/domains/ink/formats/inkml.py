"""InkML as CROHME uses it: the strokes, a group for each symbol, and the layout as MathML."""

from contextlib import suppress

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files.assembly import Entry
from annotators.core.files.gathering import Gathering
from annotators.core.files.ink_assembly import InkSamples
from annotators.core.files.lookup import Match
from annotators.core.files.output import Output
from annotators.core.files.placing import load_source
from annotators.core.files.tree import Tree
from annotators.core.formats import Format, ReadOptions, WriteOptions
from annotators.core.inkml import INK_SUFFIX, open_ink
from annotators.core.labels import LabelSet
from annotators.core.native import reader as native
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.ink.classes import is_math
from annotators.domains.ink.formats.inkml_reading import document_in, groups_in, has_other_layout
from annotators.domains.ink.formats.inkml_writing import inkml_of
from annotators.domains.ink.formats.placing import InkPlacer, note_extras


def _detect(tree: Tree) -> bool:
    # Beside label graphs or Truthmark XML, the files are their sources.
    return bool(tree.with_suffix(INK_SUFFIX)) and not tree.with_suffix(".lg") and not native.detect(tree)


def _read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    files = tree.with_suffix(INK_SUFFIX)
    entries = [Entry(file, Match(file), file, _gather) for file in files]
    samples = InkSamples(tree, entries, options, report, apart=True)
    return Collection("ink", samples, _diagram_labels(tree, files), size=samples.size)


def _gather(found: Gathering) -> None:
    assert found.ink_file
    found.take(document_in(found.ink_file, found.where, found.report))


def _diagram_labels(tree: Tree, files: list[str]) -> LabelSet:
    """A set that starts with a diagram has labels of its own, in place of the classes of mathematics."""
    for name in files[:1]:
        with suppress(InputError):
            file = open_ink(tree.read(name), name, Report())
            if has_other_layout(file.root):
                used = {group.symbol.label for group in groups_in(file, name, Report())}
                return LabelSet.named(sorted(used - {""}))
    return LabelSet()


def _write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    placer, math = InkPlacer(collection, output, options, report), is_math(collection.labels)
    for sample in collection.samples:
        data, document = load_source(sample), sample.document or Document()
        if data is None:
            output.left_out.append((sample.name, "its InkML file, which holds the strokes, is missing."))
            continue
        if document.answer:
            report.tally(sample.name, "InkML cannot say “Nothing here”, so the strokes were written alone.")
        note_extras(sample, "InkML", report)
        file = open_ink(data, sample.name, Report(report.progress))
        output.write(placer.place(sample)[1], inkml_of(file, document, sample.name, report, math=math))
        report.wrote(len(document.elements))


INKML = Format(
    key="inkml",
    title="InkML",
    summary="CROHME's ink files: the strokes, a group for each symbol, the layout as MathML, and LaTeX.",
    detect=_detect,
    read=_read,
    write=_write,
    write_options=("anonymous",),
    takes_unlabelled=True,
)
