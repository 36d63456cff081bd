"""What differs between two versions of one item, in a validator's terms. It knows no domain."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Final, Literal, NamedTuple, TypeAlias, get_args, get_origin

from msgspec import Struct, structs

from annotators.core.checks import Setting
from annotators.core.document import Document, Element
from annotators.core.domain import Domain

Kind: TypeAlias = Literal["added", "removed", "moved", "relabelled", "retyped", "relinked", "restated"]
KINDS: Final[tuple[Kind, ...]] = get_args(Kind)
READING_ORDER: Final = "reading_order"

_SHARED: Final[dict[str, Kind]] = {"text": "retyped", "parent": "relinked", "group": "relinked"}


class Detail(NamedTuple):
    kind: Kind
    # A field of the element, "attributes.NAME", "kind", READING_ORDER, "answer" or "properties.NAME".
    field: str
    # None where there is no such value.
    old: object
    new: object


class Difference(Struct, frozen=True):
    """Of one element. Without either side, it is of the document's answer or one of its properties."""

    before: Element | None
    after: Element | None
    details: tuple[Detail, ...] = ()

    @property
    def element(self) -> Element | None:
        return self.after or self.before

    @property
    def kinds(self) -> tuple[Kind, ...]:
        if not self.details:
            return ("added",) if self.after else ("removed",)
        return tuple(kind for kind in KINDS if any(one.kind == kind for one in self.details))


class Comparison(Struct, frozen=True):
    # Where the two were paired by place, its elements have their partners' ids.
    before: Document
    after: Document
    differences: tuple[Difference, ...]
    by_place: bool = False


def compare(domain: Domain, before: Document, after: Document, setting: Setting) -> Comparison:
    """Versions that share no id, as after a new import, are paired like the work of two designers."""
    by_place = bool(before.elements and after.elements) and before.positions.keys().isdisjoint(
        after.positions
    )
    if by_place:
        from annotators.core.agreement import agreement_of

        before = _renamed(before, dict(agreement_of(domain, before, after, setting).pairs))
    return Comparison(before, after, differences(before, after), by_place)


def differences(before: Document, after: Document) -> tuple[Difference, ...]:
    """By id: the document's own, then in the later one's order, then what was removed."""
    facts = [Detail("restated", "answer", before.answer, after.answer)] * (before.answer != after.answer)
    facts += _entries("restated", "properties", before.properties, after.properties)
    found, reordered = [Difference(None, None, (fact,)) for fact in facts], _reordered(before, after)
    for new in after.elements:
        if new.id not in before.positions:
            found.append(Difference(None, new))
            continue
        old = before.get(new.id)
        details = (*(_details(old, new) if old != new else ()), *reordered.get(new.id, ()))
        if details:
            found.append(Difference(old, new, details))
    return (*found, *(Difference(old, None) for old in before.elements if old.id not in after.positions))


def _details(old: Element, new: Element) -> Iterator[Detail]:
    was, now = structs.asdict(old), structs.asdict(new)
    if old.kind != new.kind:
        # A kind that has no labels says by itself what the element is.
        yield Detail("relabelled" if new.own_labels == () else "moved", "kind", old.kind, new.kind)
    geometry = _geometry(type(old)) | _geometry(type(new))
    turned_round = old.ends != new.ends and old.ends == new.ends[::-1]
    for name in now | was:
        a, b = was.get(name), now.get(name)
        if a == b:
            continue
        if name == "attributes":
            yield from _entries("relabelled", name, old.attributes, new.attributes)
        elif name in _SHARED:
            yield Detail(_SHARED[name], name, a, b)
        elif old.ends and name in was and _links(old, name, b):
            yield Detail("relinked", name, a, b)
        elif name not in geometry:
            yield Detail("relabelled", name, a, b)
        elif not (turned_round and isinstance(a, tuple) and a[::-1] == b):
            yield Detail("moved", name, a, b)


def _links(link: Element, name: str, value: object) -> bool:
    probe = structs.replace(link, **{name: value})
    return (probe.ends, probe.one_way) != (link.ends, link.one_way)


@cache
def _geometry(kind: type[Element]) -> frozenset[str]:
    """Of the fields that a kind adds: those it cannot do without, and those with lengths or sequences."""

    def measures(annotation: object) -> bool:
        return (
            annotation is float or get_origin(annotation) is tuple or any(map(measures, get_args(annotation)))
        )

    own = (one for one in structs.fields(kind) if one.name not in Element.__struct_fields__)
    return frozenset(one.name for one in own if one.required or measures(one.type))


def _entries(kind: Kind, field: str, old: Mapping[str, object], new: Mapping[str, object]) -> list[Detail]:
    names = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
    return [Detail(kind, f"{field}.{name}", old.get(name), new.get(name)) for name in names]


def _reordered(before: Document, after: Document) -> dict[str, tuple[Detail]]:
    """The fewest elements whose moving explains the new reading order, with their places among siblings."""
    old_places, new_places = _reading_places(before), _reading_places(after)
    families = defaultdict[str | None, list[str]](list)
    for key, (parent, _) in new_places.items():
        if key in old_places and old_places[key][0] == parent:
            families[parent].append(key)
    found = {}
    for keys in families.values():
        kept = _longest_rise([old_places[key][1] for key in keys])
        for key in (key for at, key in enumerate(keys) if at not in kept):
            found[key] = (Detail("relinked", READING_ORDER, old_places[key][1], new_places[key][1]),)
    return found


def _reading_places(document: Document) -> dict[str, tuple[str | None, int]]:
    parents, counts, places = {e.parent for e in document.elements}, defaultdict[str | None, int](int), {}
    for element in document.elements:
        if element.parent or element.id in parents or element.is_read:
            counts[element.parent] += 1
            places[element.id] = (element.parent, counts[element.parent])
    return places


def _longest_rise(values: Sequence[int]) -> set[int]:
    """The positions of a longest rising subsequence."""
    tails: list[int] = []
    previous: list[int] = []
    for at, value in enumerate(values):
        length = bisect_left(tails, value, key=values.__getitem__)
        previous.append(tails[length - 1] if length else -1)
        tails[length : length + 1] = [at]
    kept, at = set(), tails[-1]
    while at >= 0:
        kept.add(at)
        at = previous[at]
    return kept


def _renamed(document: Document, ids: Mapping[str, str]) -> Document:
    elements = tuple(
        structs.replace(e.relinked(ids), id=ids.get(e.id, e.id), parent=ids.get(e.parent or "", e.parent))
        for e in document.elements
    )
    return Document(elements, document.answer, document.properties)
