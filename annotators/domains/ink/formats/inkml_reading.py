"""The symbols and the layout that an InkML file holds."""

from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

from lxml import etree
from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files.decoding import Node, shortened, tag_of
from annotators.core.inkml import InkFile, text_of
from annotators.core.inkml_traces import id_of
from annotators.core.report import Report
from annotators.domains.ink.classes import ALIASES, CLASSES
from annotators.domains.ink.elements import KEPT_LAYOUT, RELATIONS, Relation, Symbol, with_strokes
from annotators.domains.ink.formats.mathml_reading import edges_of, foreign_tag, symbol_nodes


class Group(NamedTuple):
    node: Node
    symbol: Symbol


def math_of(root: Node) -> Node | None:
    return root.find("{*}annotationXML/{*}math")


def has_other_layout(root: Node) -> bool:
    """Such as the FlowchartML of a diagram. It stays in the source, and the symbols keep their ids in it."""
    return math_of(root) is None and root.find("{*}annotationXML[@type='truth']/*") is not None


def label_node(group: Node) -> Node | None:
    notes = {node.get("type", "").strip().lower(): node for node in reversed(group.findall("{*}annotation"))}
    return next((notes[kind] for kind in ("truth", "label", "") if kind in notes), None)


def document_in(file: InkFile, where: str, report: Report) -> Document | None:
    """None for a file without symbol groups."""
    groups, math = groups_in(file, where, report), math_of(file.root)
    if not groups:
        return None
    symbols = [group.symbol for group in groups]
    if loose := len(file.ink.strokes) - sum(len(symbol.strokes) for symbol in symbols):
        report.tally(where, "A stroke belongs to no symbol.", loose)
    if has_other_layout(file.root):
        report.tally(where, "The layout is not MathML. The symbols were read; it stays in the InkML file.")
        return Document(tuple(symbols))
    _flag_classes(symbols, where, report)
    if math is not None and (tag := foreign_tag(math)):
        what = "a matrix" if math.find(".//{*}mtable") is not None else f"<{shortened(tag)}>"
        message = f"The layout has {what}, which relations cannot express. Only the symbols were read"
        report.tally(where, f"{message}; the layout is kept for export to InkML.")
        return Document(tuple(symbols), properties={KEPT_LAYOUT: _compact(math)})
    if math is None and len(symbols) > 1:
        report.tally(where, "The file has symbols but no MathML, so their layout is missing.")
    relations = [] if math is None else _relations(math, groups, where, report)
    return Document((*(replace(symbol, href="") for symbol in symbols), *relations))


def groups_in(file: InkFile, where: str, report: Report) -> list[Group]:
    groups: list[Group] = []
    taken: set[str] = set()
    ids = {node: stroke for stroke, node in file.traces.items()}
    for node in file.root.iter("{*}traceGroup"):
        report.progress.check()
        place, label, link = (
            f"{where}:{node.sourceline}",
            label_node(node),
            node.find("{*}annotationXML[@href]"),
        )
        href = "" if link is None else link.get("href", "").strip().removeprefix("#")
        named = list(_strokes_named(node, file, ids, where))
        is_outer = node.getparent() is file.root or node.find("{*}traceGroup") is not None
        if is_outer and not named and not href:
            continue
        # Programs also group traces for a brush or a page, which makes no symbol.
        if label is None and not href and node.find("{*}traceView") is None:
            continue
        strokes = []
        for stroke in named:
            if stroke not in file.traces:
                report.tally(place, "A group refers to a trace that is not there; the reference was dropped.")
            elif stroke in taken:
                report.tally(place, "A stroke is listed twice; its first use was kept.")
            else:
                strokes.append(stroke)
                taken.add(stroke)
        if not strokes:
            report.tally(place, "A group without strokes was skipped.")
            continue
        name = "" if label is None else text_of(label)
        symbol = Symbol((), id=f"s{len(groups) + 1}", label=name, href=href)
        groups.append(Group(node, with_strokes(symbol, strokes, file.ink)))
    return groups


def _strokes_named(group: Node, file: InkFile, ids: dict[Node, str], where: str) -> Iterator[str]:
    for child in group:
        if child in ids:
            yield ids[child]
        for view in child.iter("{*}traceView") if tag_of(child) == "traceView" else ():
            if view.get("from") or view.get("to"):
                message = "A group takes only part of a trace (from, to), and symbols have whole strokes."
                raise InputError(message, f"{where}:{view.sourceline}")
            if reference := view.get("traceDataRef", "").strip():
                yield reference if reference in file.traces else reference.removeprefix("#")


def _flag_classes(symbols: list[Symbol], where: str, report: Report) -> None:
    for name in dict.fromkeys(symbol.label for symbol in symbols):
        if name in ALIASES:
            report.tally(where, f"The class “{name}” was kept as it is. CROHME calls it “{ALIASES[name]}”.")
        elif name and name not in CLASSES:
            report.tally(where, f"The class “{shortened(name)}” is not one of CROHME's.")


def _relations(math: Node, groups: list[Group], where: str, report: Report) -> list[Relation]:
    def warn(node: Node, message: str) -> None:
        report.tally(f"{where}:{node.sourceline}", message)

    places = _places(math, groups, where, report)
    edges = sorted(
        (places[edge.start], RELATIONS.index(edge.label), places[edge.end])
        for edge in edges_of(math, lambda node: bool(id_of(node)), warn)
        if edge.start in places and edge.end in places
    )
    if len({edge[:2] for edge in edges}) < len(edges):
        report.tally(where, "A symbol has two children by one relation.")
    return [
        Relation(groups[start].symbol.id, groups[end].symbol.id, id=f"r{number}", label=RELATIONS[label])
        for number, (start, label, end) in enumerate(edges, start=1)
    ]


def _places(math: Node, groups: list[Group], where: str, report: Report) -> dict[Node, int]:
    """The group of each MathML symbol that has one. Those that share an id are paired in order."""
    waiting: dict[str, list[Node]] = defaultdict(list)
    for node in reversed(symbol_nodes(math)):
        if id_of(node):
            waiting[id_of(node).removeprefix("#")].append(node)
        else:
            report.tally(f"{where}:{node.sourceline}", "A MathML symbol has no id, and was skipped.")
    places: dict[Node, int] = {}
    for at, (node, symbol) in enumerate(groups):
        place, nodes = f"{where}:{node.sourceline}", waiting.get(symbol.href)
        if not symbol.href:
            report.tally(place, "A group has no href, so its symbol is unattached.")
        elif nodes is None:
            report.tally(place, "A group's href matches no MathML id, so its symbol is unattached.")
        elif len(nodes) != 1:
            report.tally(place, "Two symbols have one id. Both were kept: check their relations.")
        if nodes:
            places[nodes.pop()] = at
    for nodes in waiting.values():
        for node in nodes:
            report.tally(f"{where}:{node.sourceline}", "A MathML symbol has no group, so it relates nothing.")
    return places


def _compact(math: Node) -> str:
    copy = deepcopy(math)
    for node in copy.iter():
        node.tail = node.tail if (node.tail or "").strip() else None
        node.text = node.text if (node.text or "").strip() else None
    etree.cleanup_namespaces(copy)
    return etree.tostring(copy, encoding="unicode", with_tail=False)
