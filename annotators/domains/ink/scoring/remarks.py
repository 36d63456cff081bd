"""The symbols and relations of one expression that a result has right and wrong."""

from collections.abc import Iterator

from annotators.core.document import Mark
from annotators.core.geometry import centre_of, corners
from annotators.core.ink import Ink
from annotators.core.remarks import Case, Confusions, Kind, Remark, quoted
from annotators.core.report import counted
from annotators.domains.ink.elements import Relation, Symbol
from annotators.domains.ink.labelgraph.graph import LabelGraph, Labels, Link, Strokes, symbol_order


def confusions(case: Case) -> Confusions:
    tally = case.tally
    return {
        "Classes of strokes": tally.classes,
        "Directed pairs of strokes": tally.directed,
        "Undirected pairs of strokes": tally.undirected,
    }


def remarks(case: Case) -> list[Remark]:
    truth, result = case.truth, case.result or LabelGraph()
    found = [*_on_symbols(truth, result, case), *_on_relations(truth, result, case)]
    if (errors := case.tally.measures["D_B"]) and all(remark.kind == "right" for remark in found):
        found.append(Remark("wrong", f"{errors:,} labels between strokes that make no whole relation"))
    return found


def _on_symbols(truth: LabelGraph, result: LabelGraph, case: Case) -> Iterator[Remark]:
    ids = {frozenset(symbol.strokes): symbol.id for symbol in case.document.of_kind(Symbol)}
    for strokes in sorted(truth.symbols, key=symbol_order):
        name, given = _name(truth.symbols[strokes]), result.symbols.get(strokes)
        marks, own = _lines(strokes, case.ink), ids.get(strokes, "")
        if given is None:
            regrouped = ": its strokes are grouped otherwise" * any(one in result.nodes for one in strokes)
            yield Remark("missed", name + regrouped, marks, (), own)
        elif given == truth.symbols[strokes]:
            yield Remark("right", name, marks, (), own)
        else:
            yield Remark("wrong", f"{name} taken for {_name(given)}", marks, (), own)
    for strokes in sorted(result.symbols.keys() - truth.symbols.keys(), key=symbol_order):
        bounds = case.ink.bounds_of(strokes) if case.ink else None
        text = f"{_name(result.symbols[strokes])} of {counted(len(strokes), 'stroke')}"
        yield Remark("false", text, (), (Mark(corners(bounds)),) if bounds else ())


def _on_relations(truth: LabelGraph, result: LabelGraph, case: Case) -> Iterator[Remark]:
    strokes = {symbol.id: frozenset(symbol.strokes) for symbol in case.document.of_kind(Symbol)}
    ids = {(strokes.get(one.start), strokes.get(one.end)): one.id for one in case.document.of_kind(Relation)}
    links = truth.relations.keys() | result.relations.keys()
    for link in sorted(links, key=lambda link: tuple(map(symbol_order, link))):
        true, given = truth.relations.get(link), result.relations.get(link)
        start, end = (_name((truth if true else result).symbols[one]) for one in link)
        text, arrow = (
            f"{' & '.join(sorted(true or given or ()))} from {start} to {end}",
            _arrow(link, case.ink),
        )
        if not true:
            yield Remark("false", text, (), arrow)
            continue
        kind: Kind = "missed" if not given else "right" if given == true else "wrong"
        if given and kind == "wrong":
            text += f" taken for {' & '.join(sorted(given))}"
        yield Remark(kind, text, arrow, (), ids.get(link, ""))


def _name(labels: Labels) -> str:
    return quoted(" & ".join(sorted(labels)))


def _lines(strokes: Strokes, ink: Ink | None) -> tuple[Mark, ...]:
    return tuple(Mark(stroke.curve, closed=False) for stroke in ink.pick(strokes)) if ink else ()


def _arrow(link: Link, ink: Ink | None) -> tuple[Mark, ...]:
    boxes = [box for strokes in link if ink and (box := ink.bounds_of(strokes))]
    middles = tuple(centre_of(box) for box in boxes)
    return (Mark(middles, closed=False, style="thin", arrow=True),) if len(middles) == 2 else ()
