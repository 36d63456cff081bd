"""How unlikely it is that a symbol follows another on its line or as a script. Lower is likelier."""

import math
from typing import Final, NamedTuple

from annotators.domains.ink.layout.bodies import (
    BIG,
    CLOSING,
    DIGITS,
    FUNCTIONS,
    MARKS,
    OPENING,
    OPERATORS,
    Body,
)

# The names of a bar and of a sign with limits, once they have their parts.
FRACTION: Final = r"\frac"
LIMITED: Final = r"\limits"
_NO_SCRIPTS: Final = OPERATORS | OPENING | MARKS | {r"\prime", "/"}
_NEVER_FIRST: Final = (OPERATORS - {"-", "+", r"\pm"}) | CLOSING | MARKS | {"!", "/"}
_NEVER_LAST: Final = OPERATORS | OPENING | FUNCTIONS | BIG | {"/", ","}
# The usual drop from line to line in letter heights, its spread, and the usual logarithm of the size ratio.
_USUAL: Final = {"Right": (0.0, 0.24, 0.0), "Sup": (-1.0, 0.34, -0.6), "Sub": (0.6, 0.27, -0.5)}


class Line(NamedTuple):
    """The end of a row so far."""

    last: Body
    axis: float
    size: float
    # Brackets that are still open.
    brackets: int = 0


def begun(body: Body, size: float) -> Line:
    return Line(body, body.axis, (2 * body.size + size) / 3 if body.size else size, body.name in OPENING)


def continued(line: Line, body: Body) -> Line:
    trust = 0.1 if body.name in MARKS else 0.75
    size = (line.size + body.size) / 2 if body.size else line.size
    brackets = max(line.brackets + (body.name in OPENING) - (body.name in CLOSING), 0)
    return Line(body, line.axis + trust * (body.axis - line.axis), size, brackets)


def placement(line: Line, body: Body, relation: str) -> float:
    drop, spread, ratio = _USUAL[relation]
    base = line.last
    scale = max(line.size, 0.2)
    if relation == "Right":
        scale = max((scale + (body.size or scale) + 1) / 3, 0.2)
        spread *= 1.8 if body.name in MARKS else 1.3 if base.name in BIG | {FRACTION, LIMITED} else 1.0
        off = (body.axis - line.axis) / scale
    else:
        # The scripts of a tall base stand at its ends.
        scale = max(scale, 0.36 * base.height)
        off = (body.axis - base.axis) / scale - drop
        # Further out than usual is no sign against a script.
        off *= 0.5 if off * drop > 0 else 1.0
    cost = _surprise(off / spread)
    if body.size and line.size:
        cost += _surprise((math.log(body.size) - math.log(line.size) - ratio) / 0.38)
    return cost


def joining(line: Line, body: Body, relation: str) -> float:
    base, name = line.last.name, body.name
    if name == r"\prime":
        # Several primes form one row, which is the superscript.
        return 0.0 if relation == ("Right" if base == name else "Sup") else 50.0
    cost = placement(line, body, relation)
    if relation == "Right":
        cost += 3.0 * (name in CLOSING and not line.brackets) + 6.0 * (base == r"\prime")
        return cost + 3.0 * (base in OPERATORS and name in _NEVER_FIRST)
    cost += 1.2 + 9.0 * (base in _NO_SCRIPTS) + 8.0 * (name in _NEVER_FIRST)
    cost += max((body.x0 - line.last.x1) / max(line.size, 0.2) - 0.8, 0.0) * 1.5
    cost += 1.5 * (name in OPERATORS | OPENING | FUNCTIONS | {FRACTION, LIMITED, r"\sqrt"})
    if relation == "Sub":
        cost += 4.0 * (base in DIGITS | (FUNCTIONS - {r"\log", r"\lim"})) + 2.0 * (base in CLOSING)
        cost += 2.0 * (name in OPERATORS and base not in BIG)
    elif base in DIGITS:
        cost += 0.5
    # A digit seldom follows a letter on its line.
    cost -= 2.0 * (name in DIGITS and (base in CLOSING or _is_letter(base)))
    return cost + 4.0 * (base in (FRACTION, LIMITED))


def ending(line: Line) -> float:
    return 4.0 * (line.last.name in _NEVER_LAST) + 3.0 * line.brackets


def _is_letter(name: str) -> bool:
    return name.lstrip("\\").isalpha() and name not in _NO_SCRIPTS | FUNCTIONS | BIG | {
        FRACTION,
        LIMITED,
        r"\sqrt",
    }


def _surprise(deviations: float) -> float:
    """Heavy-tailed, so that one stray symbol cannot outweigh the rest."""
    return 4.0 * math.log1p(deviations * deviations / 7)
