"""How far two documents agree that were made independently of one source."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import msgspec
from msgspec.structs import replace

from annotators.core.checks import Setting
from annotators.core.document import Document, Element
from annotators.core.domain import Domain
from annotators.core.pairing import Pairing, assigned

_Pair: TypeAlias = tuple[Element, Element]
_Key: TypeAlias = Callable[[Element], Hashable]


@dataclass(frozen=True)
class Agreement:
    """An answer, and a property such as a chart's title, counts like an element but is in no pair."""

    # Ids in the first and the second document.
    pairs: tuple[tuple[str, str], ...]
    matched: int
    # Paired, but with another label, text, direction or other meaning.
    wrong_label: int
    only_first: int
    only_second: int
    # The labels of all pairs that have any.
    label_pairs: Counter[tuple[str, str]]
    # Those of `pairs` that are counted in `wrong_label`.
    differing: frozenset[tuple[str, str]] = frozenset()

    @property
    def whole(self) -> bool:
        return not (self.wrong_label or self.only_first or self.only_second)

    @property
    def score(self) -> float | None:
        return score(self.matched, self.wrong_label, self.only_first, self.only_second)


def score(matched: int, wrong_label: int, only_first: int, only_second: int) -> float | None:
    """The share of both sides' elements that are matched. None if there are none."""
    total = 2 * (matched + wrong_label) + only_first + only_second
    return 2 * matched / total if total else None


def kappa(label_pairs: Mapping[tuple[str, str], int]) -> float | None:
    """Cohen's. None where chance explains everything: without pairs, or with one label throughout."""
    firsts, seconds = Counter[str](), Counter[str]()
    for (one, other), count in label_pairs.items():
        firsts[one] += count
        seconds[other] += count
    total = firsts.total()
    same = sum(count for (one, other), count in label_pairs.items() if one == other)
    chance = sum(count * seconds[label] for label, count in firsts.items())
    return (same * total - chance) / (total**2 - chance) if total**2 != chance else None


def agreement_of(domain: Domain, first: Document, second: Document, setting: Setting) -> Agreement:
    rules = domain.pairing()
    ones, others = _prints(first), _prints(second)
    # Ties are broken by order, so both the elements and the sides are put in one that ignores ids.
    if list(ones.values()) <= list(others.values()):
        judged = _judged(rules, first, second, ones, others, setting)
    else:
        judged = [(a, b, same) for b, a, same in _judged(rules, second, first, others, ones, setting)]
    judged.sort(key=lambda pair: first.positions[pair[0].id])
    differing = frozenset((a.id, b.id) for a, b, same in judged if not same)
    labels = ((rules.label(a), rules.label(b)) for a, b, _ in judged)
    facts: list[tuple[str, str]] = [(first.answer, second.answer)]
    facts += [(stated(first, name), stated(second, name)) for name in rules.properties]
    return Agreement(
        pairs=tuple((a.id, b.id) for a, b, _ in judged),
        matched=len(judged) - len(differing) + sum(a == b for a, b in facts if a),
        wrong_label=len(differing) + sum(a != b for a, b in facts if a and b),
        only_first=len(ones) - len(judged) + sum(not b for a, b in facts if a),
        only_second=len(others) - len(judged) + sum(not a for a, b in facts if b),
        label_pairs=Counter(pair for pair in labels if any(pair)),
        differing=differing,
    )


def stated(document: Document, name: str) -> str:
    """A property as it is compared."""
    return "" if document.answer else _plain(str(document.properties.get(name, "")))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _prints(document: Document) -> dict[str, bytes]:
    """By id, all that an element says without its id, in the order of that. Links tell twins apart."""
    elements = () if document.answer == "unusable" else document.elements
    bare = {
        e.id: msgspec.json.encode(
            replace(e.relinked(dict.fromkeys(e.ends, "")), id="", parent=None), order="sorted"
        )
        for e in elements
    }
    around = defaultdict[str, list[bytes]](list)
    for link in (element for element in elements if element.ends):
        bare[link.id] += b"".join(bare.get(end, b"") for end in link.ends)
        for at, end in enumerate(link.ends):
            around[end].append(b"%d%b" % (at, bare[link.id]))
    prints = {key: own + b"".join(sorted(around.get(key, ()))) for key, own in bare.items()}
    return dict(sorted(prints.items(), key=lambda entry: entry[1]))


def _judged(
    rules: Pairing,
    first: Document,
    second: Document,
    prints: Mapping[str, bytes],
    other_prints: Mapping[str, bytes],
    setting: Setting,
) -> list[tuple[Element, Element, bool]]:
    """The pairs, and whether each means the same."""

    def meaning(element: Element) -> Hashable:
        label = setting.labels.get(element.label)
        names = [attribute.name for attribute in label.attributes] if label else []
        values = tuple(element.attributes.get(name) or None for name in names)
        return rules.label(element), _plain(element.text), values, rules.remark(element)

    ones, others = [first.get(key) for key in prints], [second.get(key) for key in other_prints]
    things, other_things = [e for e in ones if not e.ends], [e for e in others if not e.ends]
    pairs = _equal(things, other_things, lambda e: prints[e.id], lambda e: other_prints[e.id])
    pairs += _close(rules, *_left(things, other_things, pairs), meaning, setting)
    judged = [(a, b, meaning(a) == meaning(b)) for a, b in pairs]

    partners = {b.id: a.id for a, b in pairs}
    links = [e for e in ones if e.ends]
    other_links = [e.relinked(partners) for e in others if e.ends and all(end in partners for end in e.ends)]

    def place(link: Element) -> Hashable:
        return link.kind, frozenset(link.ends)

    def whole(link: Element) -> Hashable:
        return place(link), link.one_way and link.ends, meaning(link)

    keys: tuple[_Key, ...] = (whole, lambda link: (place(link), link.label), place)
    for key in keys:
        found = _equal(links, other_links, key, key)
        judged += [(a, second.get(b.id), key is whole) for a, b in found]
        links, other_links = _left(links, other_links, found)
    return judged


def _equal(ones: Sequence[Element], others: Sequence[Element], key: _Key, other_key: _Key) -> list[_Pair]:
    free = defaultdict[Hashable, list[Element]](list)
    for other in reversed(others):
        free[other_key(other)].append(other)
    return [(one, alike.pop()) for one in ones if (alike := free.get(key(one)))]


def _left(
    ones: Sequence[Element], others: Sequence[Element], pairs: Sequence[_Pair]
) -> tuple[list[Element], list[Element]]:
    taken, other_taken = {a.id for a, _ in pairs}, {b.id for _, b in pairs}
    return [e for e in ones if e.id not in taken], [e for e in others if e.id not in other_taken]


def _close(
    rules: Pairing, ones: Sequence[Element], others: Sequence[Element], meaning: _Key, setting: Setting
) -> list[_Pair]:
    """Those that mean the same pair first, then those with one label, then the rest."""
    candidates = list(rules.candidates(ones, others, setting)) if ones and others else []
    pairs: dict[int, int] = {}
    keys: tuple[_Key, ...] = (meaning, rules.label, lambda element: None)
    for key in keys:
        pairs.update(
            assigned([(i, j, alike) for i, j, alike in candidates if key(ones[i]) == key(others[j])])
        )
        taken = set(pairs.values())
        candidates = [(i, j, alike) for i, j, alike in candidates if i not in pairs and j not in taken]
    return [(ones[i], others[j]) for i, j in pairs.items()]
