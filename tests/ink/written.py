"""Our generated equations as files, and their truth in a form without ids."""

from annotators.core.ink import Ink
from annotators.core.inkml import read_ink, write_ink
from annotators.domains.ink.elements import Relation, Symbol
from annotators.domains.ink.examples import expressions

# By their numbers among the examples.
PYTHAGORAS, EULER, LIMIT, ENERGY, DERIVATIVE = 2, 4, 5, 8, 15
_SAMPLES = list(expressions(DERIVATIVE).samples)


def ink_of(number):
    return read_ink(_SAMPLES[number - 1].source.load())


def truth_of(number):
    return _SAMPLES[number - 1].document


def write_bare(folder, *numbers, latex=False):
    folder.mkdir(exist_ok=True)
    for at, number in enumerate(numbers, start=1):
        ink = ink_of(number)
        (folder / f"ink-{at}.inkml").write_bytes(write_ink(ink if latex else Ink(ink.strokes)))
    return folder


def groups(document):
    return {symbol.strokes: symbol.label for symbol in document.of_kind(Symbol)}


def links(document):
    return {
        (document.get(one.start).strokes, one.label, document.get(one.end).strokes)
        for one in document.of_kind(Relation)
    }


def meaning(document):
    return groups(document), links(document)
