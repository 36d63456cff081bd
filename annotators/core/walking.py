"""The order in which a validator looks at a document's elements."""

import math
from collections.abc import Callable, Iterator, Sequence

from annotators.core.document import Document, Element
from annotators.core.geometry import Bounds


def walk(document: Document, bounds_of: Callable[[str], Bounds | None], *, in_rows: bool = True) -> list[str]:
    """Nested or written things keep their reading order, and others go by position.

    A link comes as soon as all its ends have been seen.
    """
    things = [element for element in document.elements if not element.ends]
    links = [element for element in document.elements if element.ends]
    if not links and any(thing.parent or thing.text for thing in things):
        return list(_nested(things))
    order = _by_position({thing.id: bounds_of(thing.id) for thing in things}, in_rows)
    rank: dict[str, tuple[float, ...]] = {one: (at,) for at, one in enumerate(order)}
    for link in links:
        rank[link.id] = (*sorted((rank.get(end, (math.inf,))[0] for end in link.ends), reverse=True), 0)
    return sorted(rank, key=rank.__getitem__)


def _nested(things: Sequence[Element]) -> Iterator[str]:
    children: dict[str | None, list[str]] = {}
    for thing in things:
        children.setdefault(thing.parent, []).append(thing.id)
    seen: set[str] = set()
    # The second part is for things whose parent is missing.
    waiting = [*children.get(None, ()), *(thing.id for thing in things)][::-1]
    while waiting:
        if (one := waiting.pop()) not in seen:
            seen.add(one)
            yield one
            waiting += children.get(one, [])[::-1]


def _by_position(bounds: dict[str, Bounds | None], in_rows: bool) -> list[str]:
    """What has no geometry is about the whole source, and comes first."""
    placed = {one: box for one, box in bounds.items() if box}
    rows: dict[str, float] = {}
    foot = -math.inf
    for one in sorted(placed, key=lambda one: placed[one][1] + placed[one][3]):
        _, top, _, bottom = placed[one]
        if top > foot:
            foot = (top + bottom) / 2
        rows[one] = foot if in_rows else 0
    return [
        *(one for one in bounds if one not in placed),
        *sorted(placed, key=lambda one: (rows[one], placed[one][0])),
    ]
