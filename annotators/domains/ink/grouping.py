"""Edits that decide which strokes make which symbol."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from annotators.core.document import Document, new_id
from annotators.core.ink import Ink
from annotators.domains.ink.elements import Relation, Symbol, with_strokes


def regrouped(document: Document, ink: Ink, symbol: Symbol, strokes: Collection[str]) -> Document:
    """Gives `symbol` these strokes, and takes them from others. A symbol left with none goes."""
    losers = [
        with_strokes(other, set(other.strokes).difference(strokes), ink)
        for other in document.of_kind(Symbol)
        if other.id != symbol.id and not set(other.strokes).isdisjoint(strokes)
    ]
    changed = [*losers, with_strokes(symbol, strokes, ink)]
    return document.put(*changed).remove({one.id for one in changed if not one.strokes})


def merged(document: Document, ink: Ink, symbols: Sequence[Symbol]) -> tuple[Document, Symbol]:
    """The whole is another class than its parts, so it has no name yet. It keeps their outer relations."""
    ids = dict.fromkeys((symbol.id for symbol in symbols), symbols[0].id)
    kept: dict[tuple[str, ...], Relation] = {}
    dropped = set()
    for relation in (one.relinked(ids) for one in document.of_kind(Relation) if ids.keys() & set(one.ends)):
        # One parent for the whole, and one child by each relation.
        role = ("parent",) if relation.end in ids else ("child", relation.label)
        if relation.start == relation.end or kept.setdefault(role, relation) is not relation:
            dropped.add(relation.id)
    whole = replace(symbols[0], label="")
    strokes = {stroke for symbol in symbols for stroke in symbol.strokes}
    return regrouped(document.put(*kept.values()).remove(dropped), ink, whole, strokes), whole


def split(document: Document, ink: Ink, symbol: Symbol) -> Document:
    """Into one unnamed symbol for each stroke. The first keeps the relations."""
    parts = [replace(symbol, label=""), *(Symbol((), id=new_id()) for _ in symbol.strokes[1:])]
    return document.put(*(with_strokes(p, [one], ink) for p, one in zip(parts, symbol.strokes, strict=True)))


def placed_on(document: Document, ink: Ink) -> Document:
    symbols = document.of_kind(Symbol)
    return document.put(*(replace(symbol, bounds=ink.bounds_of(symbol.strokes)) for symbol in symbols))
