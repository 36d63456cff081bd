"""InkML as CROHME uses it: the strokes, a group for each symbol, and the layout as MathML."""

from contextlib import suppress

from annotators.core.errors import InputError
from annotators.core.files.assembly import Entry
from annotators.core.files.gathering import Gathering
from annotators.core.files.ink_assembly import InkSamples
from annotators.core.files.lookup import Match
from annotators.core.files.tree import Tree
from annotators.core.formats import Format, ReadOptions
from annotators.core.inkml import INK_SUFFIX, open_ink
from annotators.core.labels import LabelSet
from annotators.core.native import reader as native
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.ink.formats.inkml_reading import document_in, groups_in, has_other_layout


def _detect(tree: Tree) -> bool:
    # Beside label graphs or Truthmark XML, the files are their sources.
    return bool(tree.with_suffix(INK_SUFFIX)) and not tree.with_suffix(".lg") and not native.detect(tree)


def _read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    files = tree.with_suffix(INK_SUFFIX)
    samples = InkSamples(tree, [Entry(file, Match(file), file, _gather) for file in files], options, report)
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


INKML = Format(
    key="inkml",
    title="InkML",
    summary="CROHME's ink files: the strokes, a group for each symbol, the layout as MathML, and LaTeX.",
    detect=_detect,
    read=_read,
)
