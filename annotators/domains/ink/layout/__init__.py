"""Proposes the relations between symbols from their boxes and classes."""

from collections.abc import Sequence
from dataclasses import replace

from annotators.domains.ink.elements import Symbol
from annotators.domains.ink.layout.bodies import CLOSING, Body, bodies_of, unit_of
from annotators.domains.ink.layout.claims import WITH_LIMITS, index_of, regions
from annotators.domains.ink.layout.costs import FRACTION, LIMITED, begun, joining
from annotators.domains.ink.layout.rows import read_row


def propose(symbols: Sequence[Symbol]) -> list[tuple[str, str, str]]:
    """Start, end and relation of one strict tree over the symbols that have bounds."""
    bodies = bodies_of(symbols, unit_of(symbols))
    if not bodies:
        return []
    found = regions(bodies)
    names = {"-": FRACTION, **dict.fromkeys(WITH_LIMITS, LIMITED)}
    owners = {region.owner for region in found}
    complete = {body: replace(body, name=names[body.name]) for body in owners if body and body.name in names}
    links = []
    for region in found:
        row = sorted((complete.get(body, body) for body in region.bodies), key=_reading_order)
        if region.owner:
            links.append((region.owner.id, row[0].id, region.relation))
        links += [(start.id, end.id, relation) for start, end, relation in read_row(row)]
    return links


def guess(start: Symbol, end: Symbol, symbols: Sequence[Symbol]) -> str:
    """The likeliest relation from `start` to `end`."""
    pair = bodies_of((start, end), unit_of(symbols))
    if len(pair) < 2:
        return "Right"
    base, body = pair
    if base.name == r"\sqrt" and index_of(base, [body]):
        return "Above"
    if base.name == r"\sqrt" and base.x0 < body.x < base.x1 and base.y0 < body.y < base.y1 + 0.5:
        return "Inside"
    if _stacked(base, body):
        return "Above" if body.y < base.y else "Below"
    line = begun(base, 1.0)
    return min(("Right", "Sup", "Sub"), key=lambda relation: joining(line, body, relation))


def _reading_order(body: Body) -> float:
    # Brackets curl around their neighbours, and other symbols trail to the right.
    share = 0.7 if body.name in CLOSING else 0.3
    return body.x0 + min(share * body.width, 2 * share)


def _stacked(base: Body, body: Body) -> bool:
    clear = body.y < base.y0 or body.y > base.y1
    if base.name == "-":
        return body.x < base.x1 and (body.y1 < base.y or body.y0 > base.y or (clear and body.x > base.x0))
    return clear and body.x < (base.x1 if base.name in WITH_LIMITS else base.x + 0.25 * base.width)
