"""A document as LaTeX."""

from typing import Final

from annotators.core.document import Document
from annotators.domains.ink.signs import BAR, ROOT, WITH_LIMITS, character_of, class_of
from annotators.domains.ink.tree import Node, Row, rows_of, walk

UNNAMED: Final = r"\square"

# LaTeX itself has no \lt or \gt.
_WRITTEN: Final = {"": UNNAMED, r"\lt": "<", r"\gt": ">"}
_ESCAPES: Final = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "{}%&#$_"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
    }
)
_SIGNED: Final = frozenset({"+", "-", r"\pm"})
_OPERATORS: Final = _SIGNED | {
    *("=", r"\times", r"\div", r"\cdot", r"\neq", r"\lt", r"\gt", r"\leq", r"\geq", r"\rightarrow", r"\in")
}
_OPENING: Final = frozenset({"(", "[", r"\{"})
_CLOSING: Final = frozenset({")", "]", r"\}", ",", "!"})


def to_latex(document: Document) -> str:
    """Without "$". Detached parts follow one another, left to right, with a wide space between them."""
    return r" \quad ".join(_written(row) for row in rows_of(document))


def _written(row: Row) -> str:
    text: list[str] = []
    waiting: list[str | Row] = [row]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            text.append(item)
            continue
        for at in reversed(range(len(item))):
            waiting.extend(reversed(_parts(item[at])))
            if at and _has_space_before(item, at):
                waiting.append(" ")
    return "".join(text)


def _parts(node: Node) -> list[str | Row]:
    name, rows = class_of(node.label), dict(node.rows)
    parts: list[str | Row]
    if _is_fraction(node):
        parts = [r"\frac{", rows.pop("Above", []), "}{", rows.pop("Below", []), "}"]
    elif name == ROOT:
        parts = [ROOT]
        if index := rows.pop("Above", None):
            guarded = _ends_index(index)
            parts += ["[{" if guarded else "[", index, "}]" if guarded else "]"]
        parts += ["{", rows.pop("Inside", []), "}"]
    else:
        parts = [_spelled(name)]
    if "Inside" in rows:
        parts += [r"\boxed{", rows["Inside"], "}"]
    for relation, script, command in (("Below", "Sub", r"\underset{"), ("Above", "Sup", r"\overset{")):
        if relation in rows and name in WITH_LIMITS and script not in rows:
            rows[script] = rows[relation]
        elif relation in rows:
            parts = [command, rows[relation], "}{", *parts, "}"]
    for script, opening in (("Sub", "_{"), ("Sup", "^{")):
        if script in rows:
            parts += [opening, rows[script], "}"]
    return parts


def _ends_index(index: Row) -> bool:
    """Whether it would write a "]", which ends a root's index unless it is in braces."""
    return any("]" in node.label or (node.label == ROOT and "Above" in node.rows) for node in walk(index))


def _spelled(name: str) -> str:
    if name in _WRITTEN:
        return _WRITTEN[name]
    if character_of(name) or (len(name) == 1 and "!" <= name < "~" and name not in "\\^"):
        return name if len(name) > 1 else name.translate(_ESCAPES)
    if name[:-2] in (r"\mathbb{", r"\mathcal{", r"\mathfrak{") and name[-2].isalnum() and name[-1] == "}":
        return name
    return rf"\text{{{' '.join(name.split()).translate(_ESCAPES)}}}"


def _is_fraction(node: Node) -> bool:
    return class_of(node.label) == BAR and ("Above" in node.rows or "Below" in node.rows)


def _name(node: Node) -> str:
    return r"\frac" if _is_fraction(node) else class_of(node.label) or UNNAMED


def _has_space_before(row: Row, at: int) -> bool:
    before, name = _name(row[at - 1]), _name(row[at])
    if before in _OPENING or name in _CLOSING:
        return False
    if before in _SIGNED and (at == 1 or _name(row[at - 2]) in _OPERATORS | _OPENING | {","}):
        # A sign clings to its number.
        return before == r"\pm"
    if before in _OPERATORS or name in _OPERATORS or before == ",":
        return True
    if name in _OPENING:
        return before in (r"\frac", ROOT) or before in WITH_LIMITS
    return len(before) > 1 or len(name) > 1 or bool(row[at - 1].rows)
