"""A document's relations as presentation MathML, in the elements that CROHME's converter knows."""

from collections.abc import Callable, Mapping
from typing import Final, NamedTuple

from lxml import etree

from annotators.core.document import Document
from annotators.core.files.decoding import Node
from annotators.core.inkml import add_node
from annotators.core.inkml_traces import XML_ID
from annotators.core.limits import MAX_INK_NESTING
from annotators.domains.ink.elements import Relation, Symbol
from annotators.domains.ink.signs import BAR, ROOT
from annotators.domains.ink.tree import Tree, tree_of

MATHML: Final = "http://www.w3.org/1998/Math/MathML"
# Leaves room for the elements around the MathML, and for those of the deepest symbol.
_DEEPEST: Final = MAX_INK_NESTING - 10


class Layout(NamedTuple):
    # None if no symbol is placed.
    math: Node | None
    # The MathML id of each symbol that is placed, by the symbol's id.
    ids: Mapping[str, str]


class _Row(NamedTuple):
    holder: Node
    first: Symbol
    depth: int


def layout_of(document: Document, new_id: Callable[[str], str], note: Callable[[str], None]) -> Layout:
    """`note` is told what MathML cannot express."""
    tree, symbols = tree_of(document), document.of_kind(Symbol)
    parents = {parent for parent, _ in tree.children}
    roots = [root for root in tree.roots if root.id in parents or len(symbols) == 1]
    writer = _Writer(tree, new_id)
    math = etree.fromstring(f'<math xmlns="{MATHML}"/>')
    top = add_node(math, "mrow")
    for root in roots:
        if len(top):
            # Neighbours in a row are related. A token that no group refers to keeps them apart.
            add_node(top, "mi").set(XML_ID, new_id("gap"))
        writer.write(top, root)
    if len(roots) > 1:
        note("The symbols form several trees. MathML has one row, so they were written with gaps between.")
    if roots and len(writer.ids) < len(symbols):
        note("An unattached symbol was written as a group only, without a place in the MathML.")
    elif not roots and symbols:
        note("The symbols have no relations, so no MathML was written.")
    for relation in document.of_kind(Relation):
        if (relation.start, relation.end, relation.label) not in writer.written:
            note(f"A relation “{relation.label}” was lost, as MathML cannot express {_why(relation, tree)}.")
    return Layout(math if roots else None, writer.ids)


def _why(relation: Relation, tree: Tree) -> str:
    held = tree.parents.get(relation.end)
    if held is None:
        return "a cycle"
    if held.id != relation.id:
        return "a symbol with two parents"
    if len(tree.children[relation.start, relation.label]) > 1:
        return "two children by this relation"
    return "what hangs on a lost relation, or lies this deep"


class _Writer:
    def __init__(self, tree: Tree, new_id: Callable[[str], str]) -> None:
        self._tree, self._new_id = tree, new_id
        self._waiting: list[_Row] = []
        self.ids: dict[str, str] = {}
        self.written: set[tuple[str, str, str]] = set()

    def write(self, holder: Node, root: Symbol) -> None:
        self._waiting.append(_Row(holder, root, 0))
        while self._waiting:
            holder, symbol, depth = self._waiting.pop()
            self._symbol(holder, symbol, depth)
            for following in self._children(symbol, "Right")[:1]:
                self.written.add((symbol.id, following.id, "Right"))
                self._waiting.append(_Row(holder, following, depth))

    def _children(self, symbol: Symbol, label: str) -> list[Symbol]:
        return self._tree.children.get((symbol.id, label), [])

    def _symbol(self, holder: Node, symbol: Symbol, depth: int) -> None:
        left = {
            label: self._children(symbol, label)[::-1] for label in ("Inside", "Above", "Below", "Sub", "Sup")
        }
        if depth + sum(map(len, left.values())) > _DEEPEST:
            left = {label: [] for label in left}
        layers = [_core(symbol, left)]
        while left["Above"] or left["Below"]:
            layers.append(
                _take("munderover", left, "Below", "Above")
                if left["Above"]
                else _take("munder", left, "Below")
            )
        while labels := [label for label in ("Sub", "Sup") if left[label]]:
            layers.append(_take("m" + "".join(labels).lower(), left, *labels))
        # From the outside in: a base is the first child of its script.
        for at, (tag, slots) in enumerate(reversed(layers), start=1):
            node = add_node(holder, tag, None if slots else symbol.label)
            if at > 1:
                holder.insert(0, node)
            for label, child in slots:
                row = node if tag == "msqrt" else add_node(node, "mrow")
                if child:
                    self.written.add((symbol.id, child.id, label))
                    self._waiting.append(_Row(row, child, depth + at + 1))
            holder = node
        self.ids[symbol.id] = self._new_id("symbol")
        holder.set(XML_ID, self.ids[symbol.id])


class _Layer(NamedTuple):
    tag: str
    # An empty slot stays an empty row.
    slots: list[tuple[str, Symbol | None]]


def _take(tag: str, left: Mapping[str, list[Symbol]], *labels: str) -> _Layer:
    return _Layer(tag, [(label, left[label].pop() if left[label] else None) for label in labels])


def _core(symbol: Symbol, left: Mapping[str, list[Symbol]]) -> _Layer:
    if left["Inside"] or symbol.label == ROOT:
        return _take("mroot", left, "Inside", "Above") if left["Above"] else _take("msqrt", left, "Inside")
    if symbol.label == BAR and left["Above"] and left["Below"]:
        return _take("mfrac", left, "Above", "Below")
    return _Layer("mn" if symbol.label.isdecimal() else "mi" if symbol.label.isalpha() else "mo", [])
