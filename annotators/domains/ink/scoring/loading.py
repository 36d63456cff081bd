"""The label graphs of one side. An .lg file is taken as it is, since a document could not hold its faults."""

from contextlib import closing
from functools import partial
from typing import Final

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import decode_text, shortened
from annotators.core.files.sharing import each_file
from annotators.core.files.tree import Tree, open_tree
from annotators.core.inkml import INK_SUFFIX, open_ink
from annotators.core.metrics import Loaded, OptionError, Parameters, Side
from annotators.core.native import reader as native
from annotators.core.report import Report
from annotators.domains.ink.elements import KEPT_LAYOUT, RELATIONS
from annotators.domains.ink.formats.inkml_reading import document_in
from annotators.domains.ink.labelgraph import LabelGraph, graph_of, parse_lg
from annotators.domains.ink.labelgraph.inheritance import with_inherited, without_inherited

_FORMATS: Final = ("lg", "lg-primitive", "inkml", "xml")
_SURELY_SIMPLE: Final = 500


def load_graphs(side: Side) -> list[Loaded]:
    if side.format_key and side.format_key not in _FORMATS:
        raise OptionError(f"crohme cannot score {side.format_key}. Choose from: {', '.join(_FORMATS)}.")
    if side.in_memory:
        return [_graph_in_sample(item, side) for item in side.samples(None)]
    with open_tree(side.path, side.report) as tree:
        is_native = not side.format_key and not tree.with_suffix(".lg") and native.detect(tree)
        if is_native or side.format_key == "xml":
            return [_graph_in_sample(item, side) for item in side.samples("xml")]
        files = _files(tree, side)
        if not files and (tree.names or side.role == "truth"):
            kinds = f"{side.format_key} files" if side.format_key else ".lg, InkML or Truthmark XML files"
            raise InputError(f"There are no {kinds} here.", str(side.path))
        return _graphs_in(tree, files, side)


def _graphs_in(tree: Tree, files: list[str], side: Side) -> list[Loaded]:
    progress, loaded = side.report.progress, []
    progress.begin(f"Reading the {side.role}", len(files))
    read = partial(_graph_in_file, side.role, side.format_key, dict(side.parameters))
    with closing(each_file(tree, files, read, side.report)) as graphs:
        for file, graph in graphs:
            progress.step()
            loaded.append(side.loaded(file, file, graph))
    return loaded


def _files(tree: Tree, side: Side) -> list[str]:
    if tree.only:
        return [tree.only]
    graphs = [] if side.format_key == "inkml" else tree.with_suffix(".lg")
    inks = tree.with_suffix(INK_SUFFIX) if side.format_key in (None, "inkml") else []
    paths = {names.folded(names.without_suffix(file)) for file in graphs}
    # Sets also keep their graphs in a folder of their own.
    apart = set(map(names.base_of, paths - {names.folded(names.without_suffix(file)) for file in inks}))
    alone = [
        file
        for file in inks
        if names.folded(names.without_suffix(file)) not in paths
        and names.folded(names.stem_of(file)) not in apart
    ]
    if graphs and side.role == "result":
        # These are the recogniser's input, and may well hold the truth.
        for file in alone:
            side.report.tally(file, "Not read: InkML among .lg results is taken for their input.")
        return graphs
    return [*graphs, *alone]


def _is_ink(tree: Tree, file: str, format_key: str | None) -> bool:
    if format_key:
        return format_key == "inkml"
    suffix = names.suffix_of(file)
    return suffix == INK_SUFFIX or (suffix != ".lg" and tree.start(file).lstrip().startswith("<"))


def _graph_in_file(
    role: str, format_key: str | None, parameters: Parameters, tree: Tree, name: str, report: Report
) -> LabelGraph | None:
    data = tree.read(name)
    if _is_ink(tree, name, format_key):
        document = document_in(open_ink(data, name, report), name, report)
        graph = _graph_in_document(document or Document(), name, report)
        if document is None:
            report.tally(name, "The file has no symbols, so it was not used.")
            return None
    else:
        text = decode_text(data, name, report)
        if role == "truth" and not text.strip():
            raise InputError("The file is empty.")
        graph = parse_lg(text, name, report, rename=not parameters["as_written"])
        _note_oddities(graph, name, report)
    return _in_form(graph, parameters)


def _graph_in_sample(item: Loaded, side: Side) -> Loaded:
    if not item.usable:
        return item
    try:
        graph = _graph_in_document(item.value.document, item.where, side.report)
        return item.holding(_in_form(graph, side.parameters))
    except InputError as error:
        side.report.error(item.where, error.message)
        return item.holding(None)


def _graph_in_document(document: Document, where: str, report: Report) -> LabelGraph:
    if KEPT_LAYOUT in document.properties:
        report.tally(where, "The layout of a matrix is not scored from this format. Use .lg files for that.")
    return graph_of(document)


def _note_oddities(graph: LabelGraph, file: str, report: Report) -> None:
    if not graph.nodes:
        report.tally(file, "The graph has no strokes.")
    if any(len(labels) > 1 for labels in graph.nodes.values()):
        report.tally(
            file, "Strokes have several labels, as in a matrix: only D_B, D_C and D_L follow LgEval."
        )
        return
    used = {label for pair, labels in graph.edges.items() if pair not in graph.merges for label in labels}
    for label in sorted(used.difference(RELATIONS))[:5]:
        report.tally(file, f"“{shortened(label)}” is no relation of CROHME's, and was compared as written.")


def _in_form(graph: LabelGraph, parameters: Parameters) -> LabelGraph:
    if parameters["strict_tree"]:
        graph = without_inherited(graph)
    if parameters["inherited"]:
        graph = with_inherited(graph)
    if len(graph.edges) > _SURELY_SIMPLE:
        # A result too tangled to compare has to fail here, where it still counts as an empty one.
        _ = graph.relations
    return graph
