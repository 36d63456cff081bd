"""The symbols that a file's LaTeX calls for, as guesses at what was written next."""

from collections import Counter
from typing import Final

from annotators.core.document import Document
from annotators.core.ink import Ink
from annotators.domains.ink.elements import Symbol
from annotators.domains.ink.latex_reading import read_latex
from annotators.domains.ink.normal_form import with_classes
from annotators.domains.ink.signs import BAR, class_of
from annotators.domains.ink.tree import Node, Row

_ORDER: Final = ("Above", "Inside", "Below", "Sub", "Sup")


def symbols_of(latex: str) -> list[str]:
    """In the order in which people mostly write them: numerator, bar, denominator."""
    found: list[str] = []
    waiting: list[Node | str] = [*reversed(with_classes(read_latex(latex).row))]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            found.append(node)
            continue
        first: Row = node.rows.pop("Above", []) if node.label == BAR else []
        rest = [inner for relation in _ORDER for inner in node.rows.get(relation, ())]
        waiting += [*reversed(rest), node.label, *reversed(first)]
    return found


def offers(document: Document, ink: Ink) -> list[str]:
    """The classes that are still to come, each once, the likeliest first."""
    wanted = symbols_of(ink.latex)
    written = sorted(
        (symbol for symbol in document.of_kind(Symbol) if symbol.label),
        key=lambda symbol: min((ink.positions.get(stroke, 0) for stroke in symbol.strokes), default=0),
    )
    used = Counter(class_of(symbol.label) for symbol in written)
    left = []
    for name in wanted:
        used[name] -= 1
        if used[name] < 0:
            left.append(name)
    return list(dict.fromkeys(left))
