"""Rows of symbols as MathML for the typesetter, with each symbol's id on the element that draws it."""

from typing import Final
from xml.etree.ElementTree import Element, ParseError, fromstring

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.inkml_traces import XML_ID
from annotators.core.report import clipped
from annotators.domains.ink.elements import KEPT_LAYOUT, Symbol
from annotators.domains.ink.signs import BAR, FUNCTIONS, ROOT, character_of, class_of
from annotators.domains.ink.tree import Node, Row, rows_of, rows_within

MAX_DEPTH: Final = 20
TOO_DEEP: Final = "The expression is nested too deeply to typeset."
OWNER: Final = "owner"

_LONGEST_LABEL: Final = 40
_UNNAMED: Final = "□"
_ARITY: Final = {
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}
_OPENING: Final = ("(", "[", "{")
_CLOSING: Final = (")", "]", "}")


def of_document(document: Document, owners: list[str]) -> Element:
    """Fills `owners` with symbols' ids. An element's OWNER attribute is a position in it."""
    kept = _kept_layout(document, owners)
    rest = rows_of(document.remove(set(owners)))
    return of_rows(rest, owners, kept)


def of_rows(rows: list[Row], owners: list[str], first: Element | None = None) -> Element:
    if any(depth > MAX_DEPTH for row in rows for _, depth in rows_within(row)):
        raise InputError(TOO_DEEP)
    math = Element("math", display="block")
    for part in ([] if first is None else [first]) + [_row(row, owners) for row in rows]:
        if len(math):
            math.append(Element("mspace", width="1em"))
        math.append(part)
    return math


def _element(tag: str, *children: Element) -> Element:
    element = Element(tag)
    element.extend(children)
    return element


def _owned(element: Element, symbol_id: str | None, owners: list[str]) -> Element:
    if symbol_id is not None:
        element.set(OWNER, str(len(owners)))
        owners.append(symbol_id)
    return element


def _row(row: Row | None, owners: list[str]) -> Element:
    if not row:
        return Element("mspace", width="0.6em")
    return _joined([_node(node, owners) for node in row])


def _joined(elements: list[Element]) -> Element:
    """Brackets grow only around something tall, and a sign clings to its number."""
    opened: list[int] = []
    tall = -1
    for at, element in enumerate(elements):
        sign = element[0] if element.tag in ("msub", "msup", "msubsup") else element
        if sign.text in ("+", "\u2212", "±") and at and elements[at - 1].text in (*_OPENING, "=", ","):
            sign.set("form", "prefix")
        elif sign.tag in ("mfrac", "mtable"):
            tall = at
        elif sign.text in _CLOSING or (sign.text == "|" and opened and elements[opened[-1]].text == "|"):
            start = opened.pop() if opened else at
            if tall > start:
                sign.set("stretchy", "true")
                elements[start].set("stretchy", "true")
        elif sign.text in (*_OPENING, "|"):
            opened.append(at)
    return elements[0] if len(elements) == 1 else _element("mrow", *elements)


def _node(node: Node, owners: list[str]) -> Element:
    name = class_of(node.label)
    rows = {relation: _row(row, owners) for relation, row in node.rows.items()}
    blank = _row(None, owners)
    if name == BAR and ("Above" in rows or "Below" in rows):
        base = _element("mfrac", rows.pop("Above", blank), rows.pop("Below", blank))
    elif name == ROOT and "Above" in rows:
        base = _element("mroot", rows.pop("Inside", blank), rows.pop("Above"))
    elif name == ROOT:
        base = _element("msqrt", rows.pop("Inside", blank))
    else:
        base = _sign(name)
    _owned(base, node.id, owners)
    if "Inside" in rows:
        # Only a root sign has a notation for this.
        base = _element("mrow", base, _sign("⟦"), rows["Inside"], _sign("⟧"))
    for low, high, tags in (
        ("Below", "Above", ("munder", "mover", "munderover")),
        ("Sub", "Sup", ("msub", "msup", "msubsup")),
    ):
        if scripts := [rows[relation] for relation in (low, high) if relation in rows]:
            base = _element(tags[2] if len(scripts) == 2 else tags[high in rows], base, *scripts)
    return base


def _sign(name: str) -> Element:
    text = character_of(name) or " ".join(name.split()) or _UNNAMED
    text = "".join(character if character.isprintable() else "\ufffd" for character in text)
    text = clipped(text, _LONGEST_LABEL)
    if name in FUNCTIONS or (len(text) == 1 and (text.isalpha() or text in "∞.")):
        element = Element("mi")
    elif len(text) > 1:
        element, text = Element("mtext"), f"\u2009{text}\u2009"
    elif text.isdigit() or text == _UNNAMED:
        element = Element("mn")
    else:
        element = Element("mo", stretchy="false")
    element.text = "\u2212" if text == "-" else text
    return element


def _kept_layout(document: Document, owners: list[str]) -> Element | None:
    """None if there is none, or if it is not MathML."""
    text = document.properties.get(KEPT_LAYOUT)
    if not isinstance(text, str) or "<!DOCTYPE" in text:
        return None
    try:
        root = fromstring(text)
    except (ParseError, ValueError):
        return None
    symbols = {symbol.href: symbol for symbol in reversed(document.of_kind(Symbol)) if symbol.href}
    return _kept(root, symbols, owners, 0)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _kept(element: Element, symbols: dict[str, Symbol], owners: list[str], depth: int) -> Element:
    """A copy that takes only the layout from the file, and the classes from the symbols."""
    if depth > 2 * MAX_DEPTH:
        raise InputError(TOO_DEEP)
    tag = _tag(element)
    symbol = symbols.pop(element.get(XML_ID) or element.get("id", ""), None)
    if tag in ("mi", "mn", "mo", "mtext"):
        return _owned(_sign(class_of(symbol.label)), symbol.id, owners) if symbol else _row(None, owners)
    if _ARITY.get(tag) == len(element):
        copy = _element(tag, *(_kept(child, symbols, owners, depth + 1) for child in element))
    elif tag in ("mtable", "mtr") and len(element):
        inner = "mtr" if tag == "mtable" else "mtd"
        parts = (_kept(child, symbols, owners, depth + 1) for child in element)
        copy = _element(tag, *(part if part.tag == inner else _element(inner, part) for part in parts))
    else:
        parts = (_kept(child, symbols, owners, depth + 1) for child in _flattened(element))
        copy = _joined(list(parts) or [_row(None, owners)])
        copy = _element("msqrt", copy) if tag == "msqrt" else copy
    draws = tag == copy.tag and tag in ("mfrac", "mroot", "msqrt")
    return _owned(copy, symbol.id if symbol and draws else None, owners)


def _flattened(element: Element) -> list[Element]:
    """CROHME nests a row to the right, one level for each symbol."""
    found, waiting = [], list(reversed(element))
    while waiting:
        child = waiting.pop()
        if _tag(child) in ("mrow", "mstyle"):
            waiting.extend(reversed(child))
        else:
            found.append(child)
    return found
