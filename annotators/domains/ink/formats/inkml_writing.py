"""Puts a document into its InkML file. The traces and the other annotations stay as they are."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeAlias

from annotators.core.document import Document
from annotators.core.files.decoding import Node, parse_xml_text
from annotators.core.files.encoding import writable
from annotators.core.inkml import InkFile, add_node, inkml_bytes
from annotators.core.inkml_anonymous import FORMER_TRUTH
from annotators.core.inkml_traces import XML_ID, id_of
from annotators.core.limits import MAX_INK_NESTING
from annotators.core.report import Report
from annotators.domains.ink.elements import KEPT_LAYOUT, Relation, Symbol
from annotators.domains.ink.formats.inkml_reading import (
    document_in,
    groups_in,
    has_other_layout,
    label_node,
    math_of,
)
from annotators.domains.ink.formats.mathml_reading import symbol_nodes
from annotators.domains.ink.formats.mathml_writing import Layout, layout_of
from annotators.domains.ink.formats.placing import has_layout
from annotators.domains.ink.latex import agrees, to_latex

Note: TypeAlias = Callable[[str], None]


def inkml_of(file: InkFile, document: Document, name: str, report: Report, *, math: bool = True) -> bytes:
    """Changes `file`. Without `math` the symbols are a diagram's, which has no LaTeX."""
    root, note = file.root, partial(report.tally, name)
    kept, other = document.properties.get(KEPT_LAYOUT), has_other_layout(root)
    own = document_in(file, name, Report(report.progress))
    # What a document does not hold, such as MathML that no group refers to, is safest left alone.
    if (own is None and not document.elements) or ((kept or other) and document == own):
        return inkml_bytes(root)
    if math_of(root) is not None and not kept and (own is None or KEPT_LAYOUT in own.properties):
        note("The file's own MathML is not linked to these symbols, and was left out.")
    extras = {
        group.symbol.strokes: _other_notes(group.node)
        for group in groups_in(file, name, Report(report.progress))
    }
    _clear(file)
    layout = _kept_layout(str(kept), document, name, note) if kept else None
    new_id = _id_maker(root, layout.math if layout else None)
    if layout is None and (other or not math) and not document.of_kind(Relation):
        layout = Layout(None, {symbol.id: symbol.href for symbol in document.of_kind(Symbol)})
    layout = layout or layout_of(document, new_id, note)
    if math and not other:
        _put_latex(file, document, note)
    if layout.math is not None:
        holder = add_node(root, "annotationXML", type="truth", encoding="Content-MathML")
        holder.append(layout.math)
        _before_traces(holder, root)
    _put_groups(file, document, layout.ids, extras, new_id, note)
    return inkml_bytes(root)


def _other_notes(group: Node) -> list[Node]:
    label = label_node(group)
    return [note for note in group.iterfind("{*}annotation") if note is not label]


def _clear(file: InkFile) -> None:
    """Removes the groups and the MathML. Traces that lay in a group take its place."""
    root = file.root
    for stroke, trace in file.traces.items():
        if not id_of(trace):
            trace.set("id", stroke)
    for group in [
        g for g in root.iter("{*}traceGroup") if next(g.iterancestors("{*}traceGroup"), None) is None
    ]:
        for trace in list(group.iter("{*}trace")):
            for above in trace.iterancestors("{*}traceGroup"):
                for reference in ("contextRef", "brushRef"):
                    if (value := above.get(reference)) and not trace.get(reference):
                        trace.set(reference, value)
            group.addprevious(trace)
        _remove(group)
    for math in root.findall("{*}annotationXML/{*}math"):
        _remove(math.getparent())


def _remove(node: Node | None) -> None:
    if node is not None and (parent := node.getparent()) is not None:
        parent.remove(node)


def _id_maker(*trees: Node | None) -> Callable[[str], str]:
    taken = {id_of(node) for tree in trees if tree is not None for node in tree.iter()}
    counts: Counter[str] = Counter()

    def new_id(stem: str) -> str:
        counts[stem] += 1
        while f"{stem}_{counts[stem]}" in taken:
            counts[stem] += 1
        return f"{stem}_{counts[stem]}"

    return new_id


def _kept_layout(text: str, document: Document, name: str, note: Note) -> Layout:
    math, symbols = parse_xml_text(text, name, MAX_INK_NESTING), document.of_kind(Symbol)
    if Counter(symbol.href for symbol in symbols) != Counter(map(id_of, symbol_nodes(math))):
        note("The symbols no longer fit the layout that was kept from the file. It was written unchanged.")
    if document.of_kind(Relation):
        note("The relations were lost: the layout that was kept from the file was written in their place.")
    return Layout(math, {symbol.id: symbol.href for symbol in symbols})


def _put_latex(file: InkFile, document: Document, note: Note) -> None:
    own, root = file.ink.latex, file.root
    if not has_layout(document):
        return
    truth = next((n for n in root.iterfind("{*}annotation") if n.get("type", "").strip() == "truth"), None)
    verdict = agrees(document, own) if own else False
    if verdict is None:
        note("The file's LaTeX was kept, but could not be compared with the symbols.")
    elif not verdict:
        if own:
            note("The file's LaTeX disagrees with the symbols and relations, so theirs was written.")
        if own and truth is not None:
            truth.set("type", FORMER_TRUTH)
        else:
            _remove(truth)
        _before_traces(add_node(root, "annotation", f"${to_latex(document)}$", type="truth"), root)


def _before_traces(node: Node, root: Node) -> None:
    if (first := root.find("{*}trace")) is not None:
        first.addprevious(node)


def _put_groups(
    file: InkFile,
    document: Document,
    hrefs: Mapping[str, str],
    extras: Mapping[tuple[str, ...], list[Node]],
    new_id: Callable[[str], str],
    note: Note,
) -> None:
    symbols = document.of_kind(Symbol)
    if not symbols:
        return
    outer = add_node(file.root, "traceGroup")
    outer.set(XML_ID, new_id("group"))
    add_node(outer, "annotation", "Segmentation", type="truth")
    for symbol in symbols:
        group = add_node(outer, "traceGroup")
        group.set(XML_ID, new_id("group"))
        add_node(group, "annotation", symbol.label, type="truth")
        group.extend(extras.get(symbol.strokes, ()))
        if writable(symbol.label) != symbol.label:
            note("A label has a character that XML cannot hold, which was replaced.")
        for stroke in symbol.strokes:
            if stroke not in file.traces:
                note("A symbol has a stroke that the ink does not have, which was left out.")
            else:
                # The standard refers to an xml:id with "#"; CROHME to its plain id without.
                add_node(group, "traceView", traceDataRef="#" * (not file.traces[stroke].get("id")) + stroke)
        if href := hrefs.get(symbol.id):
            add_node(group, "annotationXML", href=href)
