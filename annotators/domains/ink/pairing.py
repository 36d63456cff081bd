"""Two designers mean the same symbol if theirs have the same strokes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Final

from annotators.core.checks import Setting
from annotators.core.document import Element
from annotators.core.pairing import Candidate, Pairing
from annotators.domains.ink.elements import Symbol


def _strokes(element: Element) -> frozenset[str]:
    return frozenset(element.strokes if isinstance(element, Symbol) else ())


def _candidates(first: Sequence[Element], second: Sequence[Element], setting: Setting) -> Iterator[Candidate]:
    places = defaultdict[frozenset[str], list[int]](list)
    for at, symbol in enumerate(second):
        places[_strokes(symbol)].append(at)
    for at, symbol in enumerate(first):
        yield from ((at, other, 1.0) for other in places.get(_strokes(symbol), ()))


PAIRING: Final = Pairing(_candidates, claims=_strokes)
