"""What can be wrong with annotated ink. Only what makes a document meaningless is an error."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Final

from annotators.core.checks import Setting, finding_on
from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.report import Finding, clipped
from annotators.domains.ink.classes import is_math
from annotators.domains.ink.elements import KEPT_LAYOUT, RELATIONS, Relation, Symbol, ungrouped
from annotators.domains.ink.fixes import low_primes, usual_class
from annotators.domains.ink.grammar import read_grammar, verdict
from annotators.domains.ink.latex import agrees, disagreement, to_latex
from annotators.domains.ink.tree import Tree, rows_of, tree_of, usable_relations, walk

# With more of the strokes ungrouped, the expression is still being worked on.
_STRAY_SHARE: Final = 0.25
_QUOTED_CHARACTERS: Final = 120


def findings(document: Document, setting: Setting) -> Iterator[Finding]:
    symbols, ink = document.of_kind(Symbol), setting.ink
    if not document.elements:
        return
    loose = len(ungrouped(document, ink)) if ink else 0
    if loose:
        count = "1 stroke is" if loose == 1 else f"{loose:,} strokes are"
        yield Finding("warning", f"{count} in no symbol.", code="ungrouped")
    yield from _of_symbols(symbols, setting)
    faults = list(_of_relations(document))
    yield from faults
    if not is_math(setting.labels):
        return
    tree, relations = tree_of(document), usable_relations(document)
    yield from _forks(document, relations)
    for prime in low_primes(document, tree):
        message = f"A prime is {tree.parents[prime.id].label} of its base, and should be Sup."
        yield Finding("warning", message, code="prime", element_id=prime.id)
    if KEPT_LAYOUT in document.properties:
        message = "The layout, such as a matrix, is kept as the file has it. It is not checked."
        yield Finding("warning", message, code="kept-layout")
    elif len(tree.roots) > 1:
        yield from _unattached(document, tree)
        return
    unfinished = ink is not None and loose > _STRAY_SHARE * len(ink.strokes)
    if symbols and all(symbol.label for symbol in symbols) and not (unfinished or faults):
        yield from _of_expression(document, ink.latex if ink else "", setting.labels.grammar)


def _of_symbols(symbols: list[Symbol], setting: Setting) -> Iterator[Finding]:
    labels, ink = setting.labels, setting.ink
    taken: set[str] = set()
    for symbol in symbols:
        if not symbol.label:
            yield finding_on(symbol, "error", "no-label", "has no class.")
        elif labels and labels.get(symbol.label) is None:
            yield finding_on(symbol, "error", "unknown-label", "has a class that the dataset lacks.")
        if usual := usual_class(symbol.label, labels):
            yield finding_on(symbol, "warning", "alias", f"is another spelling of the class “{usual}”.")
        if not symbol.strokes:
            yield finding_on(symbol, "error", "no-strokes", "has no strokes.")
        if ink and (absent := [stroke for stroke in symbol.strokes if stroke not in ink.positions]):
            yield finding_on(
                symbol, "error", "missing-stroke", f"has stroke {absent[0]}, which the ink lacks."
            )
        if shared := [stroke for stroke in symbol.strokes if stroke in taken]:
            yield finding_on(
                symbol, "error", "shared-stroke", f"shares stroke {shared[0]} with another symbol."
            )
        taken.update(symbol.strokes)


def _of_relations(document: Document) -> Iterator[Finding]:
    for relation in document.of_kind(Relation):
        if relation.label not in RELATIONS:
            yield finding_on(relation, "error", "unknown-relation", f"must be one of {', '.join(RELATIONS)}.")
        if not all(isinstance(end, Symbol) for end in document.pick(relation.ends)):
            yield finding_on(relation, "error", "not-a-symbol", "links something that is not a symbol.")
    for relation in _closing_cycles(usable_relations(document)):
        yield finding_on(relation, "error", "cycle", "closes a cycle.")


def _closing_cycles(relations: list[Relation]) -> Iterator[Relation]:
    untried: defaultdict[str, list[Relation]] = defaultdict(list)
    for relation in reversed(relations):
        untried[relation.start].append(relation)
    for first in relations:
        # A dict, as a stack that is quick to search.
        path = {first.start: None}
        while path:
            onward = untried[next(reversed(path))]
            if not onward:
                path.popitem()
            elif (relation := onward.pop()).end in path:
                yield relation
            else:
                path[relation.end] = None


def _forks(document: Document, relations: list[Relation]) -> Iterator[Finding]:
    children: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    parents: defaultdict[str, int] = defaultdict(int)
    for relation in relations:
        children[relation.start, relation.label].add(relation.end)
        parents[relation.end] += 1
    for (start, label), ends in children.items():
        if len(ends) > 1:
            problem = f"has {len(ends)} {label} relations. Keep one, and join the rest with Right."
            yield finding_on(document.get(start), "warning", "two-children", problem)
    for end, count in parents.items():
        if count > 1:
            yield finding_on(
                document.get(end), "warning", "two-parents", f"has {count} relations leading to it."
            )


def _unattached(document: Document, tree: Tree) -> Iterator[Finding]:
    if not document.of_kind(Relation):
        yield Finding("warning", "The symbols have no relations yet.", code="no-relations")
        return
    sizes = [sum(1 for _ in walk(row)) for row in rows_of(document)]
    main = sizes.index(max(sizes))
    for at, root in enumerate(tree.roots):
        if at != main:
            problem = "is not attached" if sizes[at] == 1 else "starts a part that is not attached"
            yield finding_on(root, "warning", "unattached", f"{problem} to the rest.")


def _of_expression(document: Document, latex: str, grammar: str) -> Iterator[Finding]:
    if difference := disagreement(document, latex):
        yield Finding("warning", difference.message, code="disagreement", element_id=difference.symbol_id)
    if not grammar:
        return
    # CROHME tests the file's own string, so that is tested as long as it stands for the document.
    if not latex.strip() or agrees(document, latex) is False:
        if KEPT_LAYOUT in document.properties:
            return
        latex = to_latex(document)
    try:
        result = verdict(read_grammar(grammar), latex)
    except InputError as error:
        yield Finding("warning", f"The grammar was not applied. {error}", code="grammar-untested")
        return
    if result.accepted:
        return
    if result.reached == len(result.tokens):
        cause = "It ends too early."
    else:
        before = " ".join(result.tokens[: result.reached][-4:])
        place = f"after “{before}”" if before else "at the start"
        cause = f"It stops at “{result.tokens[result.reached]}” {place}."
    shown = clipped(" ".join(latex.split()), _QUOTED_CHARACTERS)
    yield Finding("warning", f"The grammar rejects “{shown}”. {cause}", code="grammar")
