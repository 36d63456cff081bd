"""The faults that can be mended without asking: other spellings of classes, and primes that are not Sup."""

from collections import defaultdict
from typing import Final

from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.domains.ink.classes import ALIASES, is_math
from annotators.domains.ink.elements import RELATIONS, Symbol
from annotators.domains.ink.signs import BAR, PRIME, ROOT, class_of
from annotators.domains.ink.tree import Tree, tree_of

# A prime that hung on a prime can be low once it has moved. The limit is for graphs with cycles.
_PASSES: Final = 12


def mended(document: Document, labels: LabelSet) -> Document:
    """Every element keeps its id."""
    symbols = document.of_kind(Symbol)
    renamed = [replace(s, label=name) for s in symbols if (name := usual_class(s.label, labels))]
    document = document.put(*renamed)
    for _ in range(_PASSES if is_math(labels) else 0):
        before, document = document, _with_primes_raised(document)
        if document == before:
            break
    return document


def usual_class(label: str, labels: LabelSet) -> str | None:
    """The dataset's class of which `label` is another spelling."""
    name = ALIASES.get(label)
    if name and labels:
        known = labels.get(name)
        name = known.name if known and not known.retired else None
    return None if name == label else name


def low_primes(document: Document, tree: Tree) -> list[Symbol]:
    """The primes that have a base and are not its Sup. Of several in a row, only the first."""
    found = []
    for symbol in document.of_kind(Symbol):
        relation = tree.parents.get(symbol.id)
        if relation is None or relation.label == "Sup" or class_of(symbol.label) != PRIME:
            continue
        base = class_of(document.get(relation.start).label)
        # What a bar or a root sign holds is no prime of it.
        if base != PRIME and (relation.label in ("Right", "Sub") or base not in (BAR, ROOT)):
            found.append(symbol)
    return found


class _Links:
    """A tree whose symbols can be hung elsewhere."""

    def __init__(self, tree: Tree) -> None:
        self.parents = dict(tree.parents)
        self.children = defaultdict(list, {key: [s.id for s in held] for key, held in tree.children.items()})

    def move(self, child: str, parent: str, label: str) -> None:
        old = self.parents[child]
        self.children[old.start, old.label].remove(child)
        self.children[parent, label].append(child)
        self.parents[child] = replace(old, start=parent, label=label)

    def append(self, child: str, parent: str, label: str) -> None:
        """At the end of the row that hangs there, if there is one."""
        while others := [other for other in self.children[parent, label] if other != child]:
            parent, label = others[-1], "Right"
        self.move(child, parent, label)


def _with_primes_raised(document: Document) -> Document:
    """The primes lead their base's Sup, as LaTeX sets them, and the base takes over all that they held."""
    tree = tree_of(document)
    links = _Links(tree)
    primes = {symbol.id for symbol in document.of_kind(Symbol) if class_of(symbol.label) == PRIME}
    for prime in low_primes(document, tree):
        base, label = links.parents[prime.id].start, links.parents[prime.id].label
        if base in primes or label == "Sup":
            continue
        run = [prime.id]
        while following := [child for child in links.children[run[-1], "Right"] if child in primes]:
            run.append(following[0])
        own = set(run)
        held = [
            (c, r) for member in run for r in RELATIONS for c in links.children[member, r] if c not in own
        ]
        raised = list(links.children[base, "Sup"])
        links.move(prime.id, base, "Sup")
        for child, relation in held:
            if relation != "Sup":
                links.append(child, base, label if relation == "Right" else relation)
        for child in [*raised, *(child for child, relation in held if relation == "Sup")]:
            links.append(child, run[-1], "Right")
    return document.put(*links.parents.values())
