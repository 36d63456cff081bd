"""Edits that work in every domain. Each takes elements and returns their replacements."""

import math
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import fields, replace

from annotators.core.document import Document, E, Element, Value, new_id
from annotators.core.geometry import Bounds, Matrix, Point, union
from annotators.core.labels import LabelSet


def footing_of(document: Document, elements: Sequence[Element]) -> Bounds | None:
    extents = [extent for element in elements if (extent := element.footing(document))]
    return union(extents) if extents else None


def held_inside(by: Point, bounds: Bounds | None, extent: Bounds) -> Point:
    """The part of a move that takes `bounds` no further out of `extent` than it is."""
    if bounds is None:
        return by
    dx, dy = (
        min(
            max(by[axis], min(0.0, extent[axis] - bounds[axis])),
            max(0.0, extent[axis + 2] - bounds[axis + 2]),
        )
        for axis in (0, 1)
    )
    return (dx, dy)


def with_links(document: Document, elements: Sequence[Element]) -> list[Element]:
    """The links between elements move and are copied with them."""
    ids = {element.id for element in elements}
    links = (e.id for e in document.elements if e.ends and ids.issuperset(e.ends))
    return document.pick(ids.union(links))


def deleted(document: Document, ids: Collection[str]) -> Document:
    """The elements that lose a link by it may tidy up."""
    after = document.remove(ids)
    bereft = {end for one in document.elements if one.id not in after.positions for end in one.ends}
    for element in after.pick(bereft):
        after = element.after_losing_link(after)
    return after


def shifted(elements: Sequence[Element], by: Point) -> list[Element]:
    shift = Matrix.shift(*by)
    return [element.transformed(shift) for element in elements]


def moved(document: Document, elements: Sequence[Element], by: Point, extent: Bounds) -> list[Element]:
    elements = with_links(document, elements)
    return shifted(elements, held_inside(by, footing_of(document, elements), extent))


def copies(
    document: Document, elements: Sequence[Element], extent: Bounds, offset: float = 0.0
) -> list[Element]:
    """With new ids and groups, and brought into `extent` if they came from a larger image."""
    copied = {element.id for element in elements}
    elements = [element for element in elements if copied.issuperset(element.ends)]
    ids = {element.id: new_id() for element in elements}
    free_group = _free_group(document)
    groups = {
        g: free_group + at for at, g in enumerate({e.group: None for e in elements if e.group is not None})
    }
    made = [replace(renamed(e, ids), group=None if e.group is None else groups[e.group]) for e in elements]
    bounds = footing_of(document, made)
    if bounds is None:
        return made
    dx, dy = (
        max(min(offset, extent[axis + 2] - bounds[axis + 2]), extent[axis] - bounds[axis]) for axis in (0, 1)
    )
    return shifted(made, (dx, dy)) if dx or dy else made


def renamed(element: Element, ids: Mapping[str, str]) -> Element:
    """With other ids for itself and for those that it refers to. A parent that `ids` lacks is dropped."""
    parent = None if element.parent is None else ids.get(element.parent)
    return replace(element.relinked(ids), id=ids[element.id], parent=parent)


def relabelled(elements: Sequence[Element], label: str, labels: LabelSet) -> list[Element]:
    """Attributes of the old label that the new one lacks go with it."""

    def declared(name: str) -> set[str]:
        known = labels.get(name)
        return {attribute.name for attribute in known.attributes} if known else set()

    kept = declared(label)
    changed = []
    for element in (one for one in elements if one.own_labels is None):
        dropped = declared(element.label) - kept
        attributes = {name: value for name, value in element.attributes.items() if name not in dropped}
        changed.append(replace(element, label=label, attributes=attributes))
    return changed


def with_attribute(elements: Sequence[Element], name: str, value: Value | None) -> list[Element]:
    def attributes(element: Element) -> dict[str, Value]:
        if value is None:
            return {key: old for key, old in element.attributes.items() if key != name}
        return element.attributes | {name: value}

    return [replace(element, attributes=attributes(element)) for element in elements]


def with_field(element: Element, name: str, value: Value | None) -> Element:
    """None gives the field its default."""
    default = next(field.default for field in fields(element) if field.name == name)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return replace(element, **{name: default if value is None else float(value) if is_number else value})


def toggled(elements: Sequence[E], name: str) -> list[E]:
    """A yes-no field is set in all of them, unless all have it already."""
    flag = not all(getattr(element, name) for element in elements)
    return [replace(element, **{name: flag}) for element in elements]


def with_next_own_label(elements: Sequence[E], step: int = 1) -> list[E]:
    """All get the one that is `step` places on from the first's, going round."""
    names = elements[0].own_labels or ("",)
    at = names.index(elements[0].label) + step if elements[0].label in names else 0
    return [element.with_own_label(names[at % len(names)]) for element in elements]


def grouped(document: Document, elements: Sequence[Element], together: bool) -> list[Element]:
    group = _free_group(document) if together else None
    return [replace(element, group=group) for element in elements]


def neighbour(
    document: Document, start: Element, direction: Point, among: Sequence[Element]
) -> Element | None:
    """The nearest element that lies that way, with a strong liking for straight ahead."""
    origin = start.extent(document)
    best, best_cost = None, math.inf
    for element in among:
        bounds = element.extent(document)
        if origin and bounds:
            dx, dy = (bounds[axis] + bounds[axis + 2] - origin[axis] - origin[axis + 2] for axis in (0, 1))
            ahead, aside = dx * direction[0] + dy * direction[1], abs(dx * direction[1] - dy * direction[0])
            if ahead > 0 and ahead + 3 * aside < best_cost:
                best, best_cost = element, ahead + 3 * aside
    return best


def _free_group(document: Document) -> int:
    return max((element.group or 0 for element in document.elements), default=0) + 1
