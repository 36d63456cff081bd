"""The nodes and edges of one chart that a result has right and wrong, by the map of their structure."""

from collections.abc import Iterator, Mapping

from annotators.core.document import Document, Element, Mark
from annotators.core.metrics import detection_errors
from annotators.core.remarks import NOTHING, Case, Confusions, Remark, confusions_in, quoted
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.scoring.graphs import label_at
from annotators.domains.flowchart.scoring.measuring import Tally


def errors(tally: Tally) -> float:
    complete = tally.levels["complete"]
    return detection_errors(complete.common, complete.truth_size, complete.result_size)


def remarks(case: Case) -> list[Remark]:
    return [*_on_nodes(case), *_on_edges(case)]


def confusions(case: Case) -> Confusions:
    return {
        **confusions_in("Types of nodes", _on_nodes(case)),
        **confusions_in("Types of edges", _on_edges(case)),
    }


def _on_nodes(case: Case) -> Iterator[Remark]:
    truth, result, pairs = case.truth, case.result or Document(), case.tally.levels["basic"].nodes
    for node in truth.of_kind(Node):
        other = result.get(pairs[node.id]) if node.id in pairs else None
        yield _compared(node, other, _name(node), _marks(node, truth), _marks(other, result), case)
    taken = set(pairs.values())
    for node in result.of_kind(Node):
        if node.id not in taken:
            yield Remark("false", _name(node), (), _marks(node, result), "", (NOTHING, node.label))


def _on_edges(case: Case) -> Iterator[Remark]:
    truth, result, pairs = case.truth, case.result or Document(), case.tally.levels["basic"].nodes
    back = {theirs: ours for ours, theirs in pairs.items()}
    free: dict[object, list[Edge]] = {}
    for edge in _joined(result):
        free.setdefault(_key(edge, back, case), []).append(edge)
    same, partners = {ours: ours for ours in pairs}, dict[str, Edge]()
    # Among parallel edges, those that agree in type and text are paired first.
    for exact in (True, False):
        for edge in (edge for edge in _joined(truth) if edge.id not in partners):
            others = free.get(key, []) if (key := _key(edge, same, case)) else []
            if found := next((one for one in others if not exact or _agree(edge, one, case)), None):
                others.remove(found)
                partners[edge.id] = found
    for edge in _joined(truth):
        yield _compared(edge, partners.get(edge.id), _edge_name(edge, truth), _marks(edge, truth), (), case)
    for edge in (edge for edges in free.values() for edge in edges):
        # A result's nodes may have no place, so its edge is drawn between the true ones where it can be.
        known = all(end in back for end in edge.ends)
        marks = _marks(edge.relinked(back), truth) if known else _marks(edge, result)
        yield Remark("false", _edge_name(edge, result), (), marks, "", (NOTHING, edge.label))


def _joined(document: Document) -> list[Edge]:
    return [edge for edge in document.of_kind(Edge) if len(edge.nodes(document)) == 2]


def _key(edge: Edge, ids: Mapping[str, str], case: Case) -> object:
    """Equal for edges that match in structure. None if an end has no partner."""
    if any(end not in ids for end in edge.ends):
        return None
    ends = tuple(ids[end] for end in edge.ends)
    return ends if edge.directed and not case.parameters["ignore_direction"] else frozenset(ends)


def _agree(true: Element, given: Element, case: Case) -> bool:
    return len({label_at(one, "complete", case.parameters["ignore_case"]) for one in (true, given)}) == 1


def _compared(
    true: Element,
    given: Element | None,
    name: str,
    ours: tuple[Mark, ...],
    theirs: tuple[Mark, ...],
    case: Case,
) -> Remark:
    if given is None:
        return Remark("missed", name, ours, (), true.id, (true.label, NOTHING))
    labels = (true.label, given.label)
    if _agree(true, given, case):
        return Remark("right", name, ours, theirs, true.id, labels)
    how = f"read as {quoted(given.text)}" if true.label == given.label else f"taken for {_name(given)}"
    return Remark("wrong", f"{name} {how}", ours, theirs, true.id, labels)


def _marks(element: Element | None, document: Document) -> tuple[Mark, ...]:
    nodes = element.nodes(document) if isinstance(element, Edge) else [element]
    placed = all(isinstance(node, Node) and node.known != "nothing" for node in nodes)
    return element.marks(document) if element and placed else ()


def _name(element: Element) -> str:
    return f"{element.label} {quoted(element.text)}" if element.text.strip() else element.label


def _edge_name(edge: Edge, document: Document) -> str:
    start, end = (quoted(node.text) if node.text.strip() else node.label for node in edge.nodes(document))
    text = f" {quoted(edge.text)}" if edge.text.strip() else ""
    return f"Edge{text} from {start} to {end}" if edge.directed else f"Edge{text} between {start} and {end}"
