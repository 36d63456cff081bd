"""The symbols that a file's LaTeX calls for, as guesses at what was written next."""

from bisect import bisect_left
from collections import defaultdict
from typing import Final

from annotators.core.document import Document
from annotators.core.ink import Ink
from annotators.domains.ink.elements import Symbol, ungrouped
from annotators.domains.ink.latex_reading import read_latex
from annotators.domains.ink.normal_form import with_classes
from annotators.domains.ink.signs import BAR, class_of
from annotators.domains.ink.tree import Node, Row

_ORDER: Final = ("Above", "Inside", "Below", "Sub", "Sup")
# How far before the last symbol written one that was passed over is still expected.
_LOOK_BACK: Final = 1
# A stroke this many times wider than high is a dash.
_FLAT: Final = 3
# Classes whose first stroke can be a dash too.
_BEGUN_FLAT: Final = frozenset(
    {*"=+.TEFI", r"\div", r"\neq", r"\pm", r"\rightarrow", r"\sum", r"\pi", r"\ldots"}
)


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
    places: defaultdict[str, list[int]] = defaultdict(list)
    for place, name in enumerate(wanted):
        places[name].append(place)
    written = sorted(
        (symbol for symbol in document.of_kind(Symbol) if symbol.label),
        key=lambda symbol: min((ink.positions.get(stroke, 0) for stroke in symbol.strokes), default=0),
    )
    last = -1
    for symbol in written:
        if free := places[class_of(symbol.label)]:
            last = free.pop(min(bisect_left(free, last - _LOOK_BACK), len(free) - 1))
    # What was passed over a while ago is probably not in the ink at all, so it comes last.
    unused = sorted(place for free in places.values() for place in free)
    cut = bisect_left(unused, last - _LOOK_BACK)
    left = [wanted[place] for place in unused[cut:] + unused[:cut]]
    found = list(dict.fromkeys(left))
    # A fraction bar is written before, between or after its parts, so the next stroke has to tell.
    if BAR in found and (strokes := ink.pick(ungrouped(document, ink)[:1])):
        x0, y0, x1, y1 = strokes[0].bounds
        flat = x1 - x0 > _FLAT * (y1 - y0)
        if not flat and found[0] == BAR:
            found[:2] = found[1::-1]
        elif flat and found[0] not in _BEGUN_FLAT:
            found.insert(0, found.pop(found.index(BAR)))
    return found
