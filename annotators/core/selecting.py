"""The tool that every domain shares: select, move and reshape."""

from collections.abc import Generator
from typing import Final

from annotators.core import edits
from annotators.core.document import Document, Element, Handle, Mark
from annotators.core.geometry import clamp, corners, enclose, overshoot, rounded
from annotators.core.tools import Context, Edit, Event, Gesture, Pointer, Preview, Tool


def select(document: Document, context: Context, press: Pointer) -> Gesture:
    if press.alt and context.hit and (handle := document.get(context.hit).handle_on_edge(press.at)):
        return (yield from _reshape(document, context, document.get(context.hit), handle, press))
    pointer = yield from until_dragged(document, press)
    if pointer is None:
        return None if context.handle and not press.shift else clicked(document, context, press, context.hit)
    if context.handle and not press.shift:
        element_id, handle = context.handle
        return (yield from _reshape(document, context, document.get(element_id), handle, pointer))
    if context.hit and context.movable and not press.shift:
        chosen = context.selection if context.hit in context.selection else frozenset({context.hit})
        return (yield from _move(document, context, chosen, press, pointer))
    return (yield from _sweep(document, context, press, pointer))


def clicked(document: Document, context: Context, press: Pointer, element_id: str | None) -> Edit:
    """Selects it alone, or with Shift adds it to the selection or takes it out."""
    hit = frozenset({element_id} if element_id else ())
    return Edit(document, context.selection ^ hit if press.shift else hit)


def until_dragged(document: Document, press: Pointer) -> Generator[Preview, Event, Pointer | None]:
    """None for a click. A hand that slips a little must not move anything."""
    while True:
        event = yield Preview(document, precise=False)
        if isinstance(event, Pointer):
            if event.tells_apart(press.at, event.at):
                return event
            if event.kind == "release":
                return None


def next_pointer(preview: Preview) -> Generator[Preview, Event, Pointer]:
    while not isinstance(event := (yield preview), Pointer):
        pass
    return event


def _reshape(
    document: Document, context: Context, element: Element, handle: Handle, pointer: Pointer
) -> Gesture:
    def outside(shape: Element) -> float:
        bounds = shape.footing(document)
        return overshoot(bounds, context.extent) if bounds else 0.0

    shape, allowed = element, outside(element) + 0.01
    while True:
        if handle.role == "turn":
            shape = element.dragged(handle, pointer.at)
        else:
            tried = element.dragged(handle, clamp(pointer.at, context.extent))
            tried = tried.trimmed(context.extent, element) if handle.role == "side" else tried
            shape = tried if outside(tried) <= allowed else shape
        if pointer.kind == "release":
            return Edit(document.put(shape), frozenset({element.id}))
        x0, y0, x1, y1 = shape.extent(document) or context.extent
        hint = f"{x1 - x0:.0f} × {y1 - y0:.0f} px. Esc cancels."
        pointer = yield from next_pointer(
            Preview(document.put(shape), hint=hint, precise=handle.role != "turn")
        )


def _move(
    document: Document, context: Context, chosen: frozenset[str], press: Pointer, pointer: Pointer
) -> Gesture:
    elements = edits.with_links(document, document.pick(chosen - context.out_of_reach))
    bounds = edits.footing_of(document, elements)
    while True:
        by = rounded((pointer.at[0] - press.at[0], pointer.at[1] - press.at[1]), 0)
        after = document.put(*edits.shifted(elements, edits.held_inside(by, bounds, context.extent)))
        if pointer.kind == "release":
            return Edit(after, chosen)
        pointer = yield from next_pointer(
            Preview(after, hint="Release to put it down. Esc cancels.", precise=False)
        )


def _sweep(document: Document, context: Context, press: Pointer, pointer: Pointer) -> Gesture:
    while pointer.kind != "release":
        band = Mark(corners(enclose([press.at, pointer.at])))
        pointer = yield from next_pointer(
            Preview(document, (band,), "Selects what lies wholly inside.", False)
        )
    area = enclose([press.at, pointer.at])
    inside = frozenset(
        element.id
        for element in document.elements
        if (bounds := element.extent(document) or element.footing(document)) and not overshoot(bounds, area)
    )
    return Edit(
        document, (inside - context.out_of_reach) | (context.selection if press.shift else frozenset())
    )


SELECT: Final = Tool(
    "Select",
    "cursor-default-outline",
    ("E", "Ctrl+J"),
    "Click to select, drag to move. Shift adds to the selection.",
    select,
    draws=False,
)
