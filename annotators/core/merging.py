"""One document from two independent ones: what they agree on, and a choice wherever they do not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

from msgspec.structs import replace

from annotators.core.agreement import Agreement, agreement_of, stated
from annotators.core.checks import Setting
from annotators.core.document import Document, Element, new_id
from annotators.core.domain import Domain
from annotators.core.edits import renamed
from annotators.core.graphs import connected_parts
from annotators.core.pairing import Pairing

Pick: TypeAlias = Literal["first", "second", "both", "neither"]
PICKS: Final[tuple[Pick, ...]] = ("first", "second", "both", "neither")
_EXCLUSIVE: Final[tuple[Pick, ...]] = ("first", "second", "neither")


@dataclass(frozen=True, slots=True)
class Dispute:
    """A link to an element that only one side has is no dispute: it stays if its ends do."""

    kind: Literal["answer", "property", "meaning", "grouping", "one-sided"]
    first: tuple[Element, ...] = ()
    second: tuple[Element, ...] = ()
    picks: tuple[Pick, ...] = PICKS
    # Of the property.
    name: str = ""


@dataclass(frozen=True)
class Versions:
    first: Document
    second: Document
    agreement: Agreement
    disputes: tuple[Dispute, ...]


def compared(domain: Domain, first: Document, second: Document, setting: Setting) -> Versions:
    agreement = agreement_of(domain, first, second, setting)
    if first.answer or second.answer:
        whole = Dispute("answer", first.elements, second.elements, ("first", "second"))
        return Versions(first, second, agreement, () if agreement.whole else (whole,))
    rules = domain.pairing()
    disputes = [*_of_pairs(rules, first, second, agreement), *_of_the_rest(rules, first, second, agreement)]

    def place(dispute: Dispute) -> tuple[bool, int, int]:
        """Links come last, since a choice about their ends may take them away."""
        element = (dispute.first or dispute.second)[0]
        return (
            bool(element.ends),
            (first if dispute.first else second).positions[element.id],
            not dispute.first,
        )

    facts = [
        Dispute("property", picks=_EXCLUSIVE, name=name)
        for name in rules.properties
        if stated(first, name) != stated(second, name)
    ]
    return Versions(first, second, agreement, (*sorted(disputes, key=place), *facts))


def _of_pairs(rules: Pairing, first: Document, second: Document, agreement: Agreement) -> Iterator[Dispute]:
    for a, b in agreement.pairs:
        if (a, b) in agreement.differing:
            one, other = first.get(a), second.get(b)
            yield Dispute("meaning", (one,), (other,), _EXCLUSIVE if list(rules.claims(one)) else PICKS)


def _of_the_rest(
    rules: Pairing, first: Document, second: Document, agreement: Agreement
) -> Iterator[Dispute]:
    """Elements that claim the same thing, directly or through others, are one dispute."""
    loose: list[tuple[int, Element]] = []
    for side, document in enumerate((first, second)):
        paired = {pair[side] for pair in agreement.pairs}
        loose += [(side, e) for e in document.elements if e.id not in paired and paired.issuperset(e.ends)]
    claimant: dict[str, int] = {}
    rivals = (
        (at, claimant.setdefault(claim, at))
        for at, (_, one) in enumerate(loose)
        for claim in rules.claims(one)
    )
    for group in connected_parts(range(len(loose)), rivals):
        ones, others = (tuple(loose[at][1] for at in group if loose[at][0] == side) for side in (0, 1))
        yield (
            Dispute("grouping", ones, others, _EXCLUSIVE)
            if ones and others
            else Dispute("one-sided", ones, others)
        )


def merged(versions: Versions, picks: Mapping[int, Pick]) -> Document:
    """`picks` goes by position among the disputes. What is agreed or undecided is as the first has it."""
    first, second = versions.first, versions.second
    partners = {b: a for a, b in versions.agreement.pairs}
    dropped: set[str] = set()
    taken = {e.id for e in second.elements if e.id not in partners}
    properties = dict(first.properties)
    for at, dispute in enumerate(versions.disputes):
        pick = picks.get(at, "first")
        if pick not in dispute.picks:
            raise ValueError(f"“{pick}” cannot settle a dispute of the kind “{dispute.kind}”")
        if dispute.kind == "answer":
            return first if pick == "first" else second
        if pick in ("second", "neither"):
            dropped.update(element.id for element in dispute.first)
            properties.pop(dispute.name, None)
        if pick in ("second", "both"):
            taken.update(element.id for element in dispute.second)
            properties |= {key: value for key, value in second.properties.items() if key == dispute.name}
        else:
            taken.difference_update(element.id for element in dispute.second)
    if first.answer:
        return first
    elements = _joined(first, _translated(first, second, partners), partners, dropped, taken)
    return Document(tuple(elements), "", properties)


def _translated(first: Document, second: Document, partners: Mapping[str, str]) -> dict[str, Element]:
    """The second's elements by their own ids, each with the first's ids and group numbers or unused ones."""
    ids = {key: partners.get(key) or new_id() for key in second.positions}
    groups = {
        second.get(b).group: group for b, a in partners.items() if (group := first.get(a).group) is not None
    }
    unused = 1 + max((abs(element.group or 0) for element in first.elements), default=0)
    for element in second.elements:
        groups.setdefault(element.group, unused + len(groups))
    return {
        e.id: replace(renamed(e, ids), group=None if e.group is None else groups[e.group])
        for e in second.elements
    }


def _joined(
    first: Document,
    second: Mapping[str, Element],
    partners: Mapping[str, str],
    dropped: set[str],
    taken: set[str],
) -> list[Element]:
    """An element of the second stands behind the one that it follows there, which keeps the reading order."""
    behind, last = defaultdict[str, list[Element]](list), ""
    for key, element in second.items():
        last = partners.get(key, last)
        if key in taken:
            beside = key in partners and last not in dropped
            behind[last].append(replace(element, id=new_id()) if beside else element)
    elements = behind[""]
    for element in first.elements:
        elements += behind[element.id] if element.id in dropped else [element, *behind[element.id]]
    ids = {element.id for element in elements}
    return _nested([e for e in elements if ids.issuperset(e.ends)], {e.id: e.parent for e in second.values()})


def _nested(elements: Sequence[Element], other_parents: Mapping[str, str | None]) -> list[Element]:
    """Each keeps its parent if that is there, or else gets its partner's, but never lies within itself."""
    parents: dict[str, str | None] = dict.fromkeys(element.id for element in elements)
    for element in elements:
        for wanted in (element.parent, other_parents.get(element.id)):
            above = wanted
            while above in parents and above is not None and above != element.id:
                above = parents[above]
            if wanted in parents and above is None:
                parents[element.id] = wanted
                break
    return [e if e.parent == parents[e.id] else replace(e, parent=parents[e.id]) for e in elements]
