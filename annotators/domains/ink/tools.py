"""Grouping strokes and relating symbols with the pointer."""

from typing import Final

from annotators.core.document import Document, Mark, new_id
from annotators.core.geometry import Point, beyond
from annotators.core.ink import Ink, Stroke
from annotators.core.selecting import clicked, next_pointer, until_dragged
from annotators.core.tools import Context, Edit, Gesture, Pointer, Preview, Tool
from annotators.domains.ink import picking
from annotators.domains.ink.elements import Relation, Symbol
from annotators.domains.ink.grouping import placed_on, regrouped

_SWIPE_SHARE_OF_REACH: Final = 0.35


def group(document: Document, context: Context, press: Pointer) -> Gesture:
    pointer = yield from until_dragged(document, press)
    ink = context.ink
    if ink is None:
        return None
    symbols = document.of_kind(Symbol)
    barred = {one for symbol in symbols if symbol.id in context.out_of_reach for one in symbol.strokes}
    strokes = [stroke for stroke in ink.strokes if stroke.id not in barred]
    chosen = context.chosen(document, Symbol)
    growing = chosen[0] if press.shift and len(chosen) == 1 else None
    symbol = growing or Symbol((), id=new_id())

    def with_these(picked: list[Stroke]) -> Edit:
        ids = {stroke.id for stroke in picked}.union(symbol.strokes)
        same = next((one for one in symbols if set(one.strokes) == ids), None)
        if same or not ids:
            return _selecting(document, same)
        return Edit(regrouped(document, ink, symbol, ids), frozenset({symbol.id}), drawn=symbol.id)

    if pointer is None:
        stroke = picking.nearest(strokes, press.at, press.reach)
        if stroke is None:
            return Edit(document, context.selection if press.shift else frozenset({context.hit or ""}))
        if growing and stroke.id in growing.strokes:
            rest = set(growing.strokes) - {stroke.id}
            after = regrouped(document, ink, growing, rest)
            return Edit(after, frozenset({growing.id}), drawn=growing.id if rest else None)
        owner = next((one for one in symbols if stroke.id in one.strokes), None)
        return _selecting(document, owner) if owner and not growing else with_these([stroke])

    path, swiped = [press.at], list[Stroke]()
    while True:
        swiped += picking.crossed(strokes, path[-1], pointer.at, pointer.reach * _SWIPE_SHARE_OF_REACH)
        path.append(pointer.at)
        lassoed = picking.enclosed(strokes, path) if picking.is_lasso(path) else []
        edit = with_these(lassoed or swiped)
        if pointer.kind == "release":
            return edit
        trail = Mark(tuple(path), closed=bool(lassoed), style="thin")
        hint = "Cross the strokes of one symbol, or circle them. Esc cancels."
        pointer = yield from next_pointer(Preview(edit.document, (trail,), hint, precise=False))


def _selecting(document: Document, symbol: Symbol | None) -> Edit:
    return Edit(
        document, frozenset({symbol.id} if symbol else ()), symbol.id if symbol and not symbol.label else None
    )


def relate(document: Document, context: Context, press: Pointer) -> Gesture:
    from annotators.domains.ink.layout import guess

    pointer = yield from until_dragged(document, press)
    ink = context.ink
    if pointer is None or ink is None:
        return clicked(document, context, press, context.hit)
    symbols = [one for one in placed_on(document, ink).of_kind(Symbol) if one.id not in context.out_of_reach]
    start, relation_id = _symbol_at(symbols, ink, press.at, press.reach), new_id()
    if start is None:
        return Edit(document, context.selection, news="Begin the drag on a symbol. Group strokes first.")
    others = [one for one in symbols if one is not start]
    while True:
        end = _symbol_at(symbols, ink, pointer.at, pointer.reach)
        if end is start:
            end = None
        elif end is None:
            end = _symbol_at(others, ink, pointer.at, pointer.reach * 2)
        if end:
            relation = Relation(start.id, end.id, id=relation_id, label=guess(start, end, symbols))
            after = related(document, relation)
            if pointer.kind == "release":
                return Edit(after, frozenset({relation.id}))
            preview = Preview(after, hint=f"Release for {relation.label}. Esc cancels.", precise=False)
        elif pointer.kind == "release":
            return None
        else:
            line = Mark((press.at, pointer.at), closed=False, style="thin", arrow=True)
            preview = Preview(document, (line,), "Release on the symbol that hangs on this one.", False)
        pointer = yield from next_pointer(preview)


def related(document: Document, relation: Relation) -> Document:
    """A symbol has one parent, so the new relation takes the place of its old one, and of its own reverse."""
    replaced = {
        old.id
        for old in document.of_kind(Relation)
        if old.end == relation.end or (old.end, old.start) == relation.ends
    }
    return document.remove(replaced).put(relation)


def _symbol_at(symbols: list[Symbol], ink: Ink, at: Point, reach: float) -> Symbol | None:
    """The one with a stroke right there, or else the smallest around the point."""
    owners = {stroke: symbol for symbol in symbols for stroke in symbol.strokes}
    if stroke := picking.nearest(ink.pick(owners), at, reach):
        return owners[stroke.id]
    around = [(b, one) for one in symbols if (b := one.bounds) and beyond(at, b) <= reach]
    around.sort(key=lambda pair: (pair[0][2] - pair[0][0] + reach) * (pair[0][3] - pair[0][1] + reach))
    return around[0][1] if around else None


GROUP: Final = Tool(
    *("Group", "lasso", ("G",)),
    "Click a stroke, swipe across strokes or circle them. Shift adds to the selected symbol.",
    group,
    draws=False,
)
RELATE: Final = Tool(
    *("Relate", "arrow-top-right-thin", ("R",)),
    "Drag from a symbol to the one that hangs on it.",
    relate,
    draws=False,
)
TOOLS: Final = (GROUP, RELATE)
