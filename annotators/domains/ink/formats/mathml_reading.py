"""Presentation MathML to relations, by the rules of CROHME's converter."""

from collections.abc import Callable
from itertools import pairwise
from typing import Final, NamedTuple

from annotators.core.files.decoding import Node, shortened, tag_of

_TOKENS: Final = frozenset({"mi", "mn", "mo", "mtext", "ms"})
_ROWS: Final = frozenset({"math", "mrow", "mstyle", "mpadded", "mspace", "none"})
# An element that is a symbol itself, and what its children are to it.
_SIGNS: Final = {"mfrac": ("Above", "Below"), "mroot": ("Inside", "Above")}
# An element whose first child is a base, and what the others are to the base's last symbol.
_SCRIPTS: Final = {
    "msub": ("Sub",),
    "msup": ("Sup",),
    "msubsup": ("Sub", "Sup"),
    "munder": ("Below",),
    "mover": ("Above",),
    "munderover": ("Below", "Above"),
}
_KNOWN: Final = frozenset({*_TOKENS, *_ROWS, *_SIGNS, *_SCRIPTS, "msqrt"})


class Edge(NamedTuple):
    start: Node
    end: Node
    label: str


class _Baseline(NamedTuple):
    first: Node
    last: Node


def foreign_tag(math: Node) -> str | None:
    """The first element whose layout relations cannot express, such as "mtable"."""
    return next((tag_of(node) for node in math.iter() if tag_of(node) not in _KNOWN), None)


def symbol_nodes(math: Node) -> list[Node]:
    return [node for node in math.iter() if tag_of(node) in _TOKENS or tag_of(node) in (*_SIGNS, "msqrt")]


def edges_of(math: Node, is_symbol: Callable[[Node], bool], warn: Callable[[Node, str], None]) -> list[Edge]:
    """A strict tree. The row closes over a token that is no symbol."""
    edges: list[Edge] = []
    baselines: dict[Node, _Baseline | None] = {}

    def joined(parts: list[_Baseline | None]) -> _Baseline | None:
        present = [part for part in parts if part]
        edges.extend(Edge(left.last, right.first, "Right") for left, right in pairwise(present))
        return _Baseline(present[0].first, present[-1].last) if present else None

    def hang(node: Node, on: Node | None, parts: list[_Baseline | None], labels: tuple[str, ...]) -> None:
        if len(parts) != len(labels):
            amount = "few" if len(parts) < len(labels) else "many"
            warn(node, f"A MathML <{shortened(tag_of(node))}> has too {amount} children. The rest was used.")
        if on is not None:
            edges.extend(
                Edge(on, part.first, label) for part, label in zip(parts, labels, strict=False) if part
            )
        elif any(parts):
            warn(node, "A MathML script has no base, so its symbols are unattached.")

    # Backwards, so that children come before their parent without recursion.
    for node in reversed(list(math.iter())):
        tag, parts = tag_of(node), [baselines.pop(child) for child in node]
        own = _Baseline(node, node)
        if tag in _TOKENS:
            baselines[node] = own if is_symbol(node) else None
        elif tag in _SCRIPTS:
            base = baselines[node] = parts[0] if parts else None
            hang(node, base.last if base else None, parts[1:], _SCRIPTS[tag])
        elif tag in _SIGNS:
            hang(node, node, parts, _SIGNS[tag])
            baselines[node] = own
        elif tag == "msqrt":
            hang(node, node, [joined(parts)], ("Inside",))
            baselines[node] = own
        else:
            baselines[node] = joined(parts)
    return edges
