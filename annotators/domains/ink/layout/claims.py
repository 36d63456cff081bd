"""Fraction bars, roots and signs with limits take the symbols that stand over, under and in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from annotators.domains.ink.layout.bodies import CLOSING, MARKS, OPENING, OPERATORS, Body

WITH_LIMITS: Final = frozenset({r"\sum", r"\lim", r"\int"})
_NEVER_INDEX: Final = OPERATORS | MARKS | OPENING | CLOSING
Parts = dict[str, list[Body]]


@dataclass
class Region:
    """The symbols of one row with their scripts, from left to right."""

    bodies: list[Body]
    owner: Body | None = None
    relation: str = ""


def regions(bodies: Sequence[Body]) -> list[Region]:
    """The widest sign chooses first, and each chooses only in the region that it is in by then."""
    found = [Region(sorted(bodies, key=lambda body: (body.x0, body.y0)))]
    home = dict.fromkeys(bodies, found[0])
    signs = [body for body in found[0].bodies if body.name in {"-", r"\sqrt", *WITH_LIMITS}]
    for sign in sorted(signs, key=lambda body: -body.width):
        region = home[sign]
        claim = {"-": _fraction, r"\sqrt": _root}.get(sign.name, _limits)
        for relation, part in claim(sign, [body for body in region.bodies if body is not sign]).items():
            if part:
                found.append(Region(sorted(part, key=lambda body: body.x0), sign, relation))
                home.update(dict.fromkeys(part, found[-1]))
                region.bodies = [body for body in region.bodies if home[body] is region]
    return found


def index_of(root: Body, others: Sequence[Body]) -> list[Body]:
    """Those of `others` that are small and stand over the root's hook."""
    height = root.height
    left, right = root.x0 - 0.15 * height, root.x0 + min(0.45 * height, 0.4 * root.width)
    top, bottom = root.y0 - 0.5 * height, root.y0 + 0.68 * height
    return [
        body
        for body in others
        if body.y1 < bottom
        and body.x1 > root.x0
        and left < body.x < right
        and body.y > top
        and body.height < 0.6 * height
        and body.name not in _NEVER_INDEX
    ]


def _fraction(bar: Body, others: list[Body]) -> Parts:
    x0, x1, y = bar.x0, bar.x1, bar.y
    over = [body for body in others if x0 <= (body.x0 + body.x1) / 2 <= x1]
    above, below = [body for body in over if body.y < y], [body for body in over if body.y > y]
    if not (above and below):
        # A part may be written off-centre, just beyond the bar's end.
        if not over:
            return {}
        near = [body for body in others if x0 - 0.15 * bar.width < body.x < x1 + 0.15 * bar.width]
        above = above or [body for body in near if body.y1 < y]
        below = below or [body for body in near if body.y0 > y]
        if not (above and below):
            return {}
    return {
        "Above": _widened(above, [body for body in others if body.y1 < y], others, bar, 0.6),
        "Below": _widened(below, [body for body in others if body.y0 > y], others, bar, 0.6),
    }


def _root(root: Body, others: list[Body]) -> Parts:
    bottom = root.y1 + 0.2 * root.height
    near = [b for b in others if b.x1 >= root.x0 and b.x0 <= root.x1 and b.y0 < bottom]
    index = index_of(root, near)
    taken = set(index)
    inside = [
        body
        for body in near
        if root.x0 < body.x and body.x0 + 0.35 * body.width < root.x1 and root.y0 < body.y < bottom
    ]
    if rest := [body for body in inside if body not in taken]:
        return {"Inside": rest, "Above": index}
    return {"Inside": inside}


def _limits(sign: Body, others: list[Body]) -> Parts:
    slack = 0.0 if sign.name == r"\int" else 0.2 * sign.height
    sides = {
        "Below": [body for body in others if body.y > sign.y1 and body.y0 > sign.y1 - 0.1 - slack],
        "Above": [body for body in others if body.y < sign.y0 and body.y1 < sign.y0 + 0.1 + slack],
    }
    if sign.name == r"\lim":
        del sides["Above"]
    return {
        relation: _widened([b for b in side if b.x < sign.x1 and b.x1 > sign.x0], side, others, sign, 1.8)
        for relation, side in sides.items()
    }


def _widened(part: list[Body], side: list[Body], others: list[Body], sign: Body, gap: float) -> list[Body]:
    """With the symbols of `side` that continue it beyond the sign's ends, up to the sign's next neighbour."""
    if not part:
        return part
    taken, allowed = set(part), set(side)
    x0, x1 = min(body.x0 for body in part), max(body.x1 for body in part)
    y0, y1 = min(body.y0 for body in part), max(body.y1 for body in part)
    rest = [body for body in others if body not in taken]
    level = [body for body in rest if body.name == "-" or body not in allowed]
    level = [body for body in level if body.y0 - 0.5 < sign.y < body.y1 + 0.5]
    reach = 1.0 if sign.name in WITH_LIMITS else 0.0
    left = max((b.x1 - reach * (b.name != "-") for b in level if b.x < sign.x0), default=float("-inf"))
    right = min((b.x0 + reach * (b.name != "-") for b in level if b.x > sign.x1), default=float("inf"))
    beside = [b for b in rest if b in allowed and left < b.x < right and b.y1 > y0 and b.y0 < y1]
    more = []
    for body in beside:
        if body.x > sign.x and body.x0 < x1 + gap:
            more.append(body)
            x1 = max(x1, body.x1)
    for body in reversed(beside):
        # Further down on the left stands the base of a fraction that is an exponent.
        if body.x < sign.x and body.x1 > x0 - gap and y0 < body.y < y1:
            more.append(body)
            x0 = min(x0, body.x0)
    return part + more
