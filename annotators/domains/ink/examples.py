"""Generated handwritten equations whose truth is known, because it is what was written."""

import random
import re
from collections import deque
from dataclasses import dataclass, field
from functools import partial
from typing import Final

from annotators.core.document import Document
from annotators.core.geometry import Bounds, enclose, union
from annotators.core.ink import Ink, Stroke
from annotators.core.inkml import write_ink
from annotators.core.samples import Collection, Sample, Source
from annotators.domains.ink.classes import LABELS
from annotators.domains.ink.elements import Relation, Symbol
from annotators.domains.ink.handwriting import Curve, Hand

_EXPRESSIONS: Final = (
    r"x = \frac{- b \pm \sqrt{b^{2} - 4 a c}}{2 a}",
    r"a^{2} + b^{2} = c^{2}",
    r"\sum_{i = 1}^{n} i = \frac{n ( n + 1 )}{2}",
    r"e^{i \pi} + 1 = 0",
    r"\lim_{x \rightarrow 0} \frac{\sin x}{x} = 1",
    r"r = \sqrt{x^{2} + y^{2}}",
    r"\int_{0}^{1} x^{2} d x = \frac{1}{3}",
    r"E = m c^{2}",
    r"\sin^{2} \theta + \cos^{2} \theta = 1",
    r"m = \frac{y_{2} - y_{1}}{x_{2} - x_{1}}",
    r"e^{x} = \sum_{k = 0}^{\infty} \frac{x^{k}}{k !}",
    r"A = \pi r^{2}",
    r"\sqrt{a b} \leq \frac{a + b}{2}",
    r"a_{n} = a_{n - 1} + a_{n - 2}",
    r"f^{\prime} ( x ) = n x^{n - 1}",
    r"\sum_{n = 1}^{\infty} \frac{1}{n^{2}} = \frac{\pi^{2}}{6}",
    r"x = \frac{1 + \sqrt{5}}{2}",
    r"\sqrt[3]{x} = x^{\frac{1}{3}}",
)
_GUIDELINE: Final = """\
Group the strokes into symbols, name each, and relate them in one tree.

- The dot of an **i** and both bars of **=** belong to their symbol; **sin** and **lim** are one symbol each.
- A **fraction bar** is `-`. It points to the first symbol *Above* it and the first *Below* it.
- A **root** points to the first symbol *Inside* it, and its index is *Above*.
- Limits are *Above* and *Below* where they are written so, and *Sup* and *Sub* where they stand beside.
- What follows a script or a fraction is *Right* of the base or the bar.
"""
# In the font's units: the height of a minus sign, and the size of scripts.
_AXIS: Final = 4.0
_SMALL: Final = 0.58
# The ink's units for one of the font's.
_UNIT: Final = 8


def expressions(count: int) -> Collection:
    samples = [_sample(number) for number in range(1, count + 1)]
    return Collection("ink", samples, LABELS, "Equations", _GUIDELINE, "MIT", count)


@dataclass(eq=False)
class _Written:
    label: str
    curves: list[Curve]
    children: "list[tuple[str, _Written]]" = field(default_factory=list)


def _sample(number: int) -> Sample:
    latex = _EXPRESSIONS[(number - 1) % len(_EXPRESSIONS)]
    written = _row(deque(re.findall(r"\\[a-z]+|\S", latex)), Hand(random.Random(number)))
    left, _, _, top = _extent(written)
    strokes: list[Stroke] = []
    symbols: dict[_Written, Symbol] = {}
    for one in written:
        own = [
            Stroke(
                str(at), tuple((round((x - left) * _UNIT, 1), round((top - y) * _UNIT, 1)) for x, y in curve)
            )
            for at, curve in enumerate(one.curves, len(strokes))
        ]
        strokes += own
        ids, bounds = tuple(stroke.id for stroke in own), union(stroke.bounds for stroke in own)
        symbols[one] = Symbol(ids, bounds, id=f"e{len(symbols) + 1}", label=one.label)
    links = [(one, label, child) for one in written for label, child in one.children]
    relations = [
        Relation(symbols[start].id, symbols[end].id, id=f"e{at}", label=label)
        for at, (start, label, end) in enumerate(links, len(symbols) + 1)
    ]
    ink, document = Ink(tuple(strokes), latex), Document((*symbols.values(), *relations))
    return Sample(f"equation-{number:02}.inkml", *ink.size, document, Source(partial(write_ink, ink)))


def _row(tokens: deque[str], hand: Hand) -> list[_Written]:
    """Writes up to the closing bracket, from x = 0 on the baseline."""
    row: list[_Written] = []
    last, x = None, 0.0
    while tokens and (token := tokens.popleft()) not in "}]":
        term = {r"\frac": _fraction, r"\sqrt": _root}.get(token, partial(_scripted, token))(tokens, hand)
        head = _head(term)
        space = 1.2 if token in ("=", "+", "-", r"\pm", r"\leq", r"\sum", r"\sin", r"\cos", r"\lim") else 0.0
        _move(term, x + space - _extent(term)[0], 0)
        x = _extent(term)[2] + 1.7 + space
        if last:
            last.children.append(("Right", head))
        last = head
        row += term
    _move(row, -_extent(row)[0], 0)
    return row


def _argument(tokens: deque[str], hand: Hand, scale: float = 1.0) -> list[_Written]:
    tokens.popleft()
    row = _row(tokens, hand)
    _move(row, 0, 0, scale)
    return row


def _fraction(tokens: deque[str], hand: Hand) -> list[_Written]:
    above, below = _argument(tokens, hand, 0.9), _argument(tokens, hand, 0.9)
    width = max(_extent(above)[2], _extent(below)[2]) + 4
    _move(above, (width - _extent(above)[2]) / 2, _AXIS + 2.4 - _extent(above)[1])
    _move(below, (width - _extent(below)[2]) / 2, _AXIS - 2.4 - _extent(below)[3])
    bar = hand.line((0, _AXIS - 0.2), (width, _AXIS + 0.2))
    return [*above, _Written("-", [bar], [("Above", _head(above)), ("Below", _head(below))]), *below]


def _root(tokens: deque[str], hand: Hand) -> list[_Written]:
    index = _argument(tokens, hand, 0.5) if tokens[0] == "[" else []
    inside = _argument(tokens, hand)
    _move(inside, 7.5, 0)
    _, low, right, high = _extent(inside)
    high = max(high, 8) + 2.4
    sign = hand.line((0, low + 3.6), (1.4, low + 4.6), (3.2, low - 1), (5.8, high), (right + 1, high + 0.3))
    root = _Written(r"\sqrt", [sign], [("Inside", _head(inside))])
    if index:
        _move(index, 3 - _extent(index)[2], low + 6.6)
        root.children.append(("Above", _head(index)))
    return [root, *index, *inside]


def _scripted(name: str, tokens: deque[str], hand: Hand) -> list[_Written]:
    base = _Written(name, hand.letter(name))
    term = [base]
    _, low, right, high = _extent(term)
    while tokens and tokens[0] in "_^":
        raised = tokens.popleft() == "^"
        script = _argument(tokens, hand, _SMALL)
        _, bottom, width, top = _extent(script)
        if name in (r"\sum", r"\lim"):
            label = "Above" if raised else "Below"
            _move(script, (right - width) / 2, high + 2 - bottom if raised else low - 2 - top)
        elif raised:
            label = "Sup"
            _move(script, right + 1, high - (2 if high > 9 else 0.2) - bottom)
        else:
            label = "Sub"
            _move(script, right + (-1.5 if name == r"\int" else 0.8), min(-3.2, low + 0.5) - bottom)
        base.children.append((label, _head(script)))
        term += script
    return term


def _head(written: list[_Written]) -> _Written:
    children = {child for one in written for _, child in one.children}
    return next(one for one in written if one not in children)


def _extent(written: list[_Written]) -> Bounds:
    return enclose([point for one in written for curve in one.curves for point in curve])


def _move(written: list[_Written], dx: float, dy: float, scale: float = 1.0) -> None:
    for one in written:
        one.curves = [tuple((x * scale + dx, y * scale + dy) for x, y in curve) for curve in one.curves]
