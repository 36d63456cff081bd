"""Whether a document says what its file's LaTeX says."""

from dataclasses import dataclass
from typing import Final

from annotators.core.document import Document
from annotators.domains.ink.classes import glyph
from annotators.domains.ink.elements import KEPT_LAYOUT
from annotators.domains.ink.latex_reading import read_latex
from annotators.domains.ink.normal_form import normalised
from annotators.domains.ink.signs import BAR, ROOT
from annotators.domains.ink.tree import Node, Row, rows_of

_PLACES: Final = {
    "Above": "above",
    "Below": "below",
    "Inside": "inside",
    "Sub": "as a subscript of",
    "Sup": "as a superscript of",
}


@dataclass(frozen=True)
class Disagreement:
    message: str
    # The symbol at fault, or the one beside which something is missing.
    symbol_id: str | None = None


def agrees(document: Document, latex: str) -> bool | None:
    """None if there is no telling: no LaTeX, a matrix, or a command that is not understood."""
    wanted = _wanted(document, latex)
    return None if wanted is None else _difference(document, wanted) is None


def disagreement(document: Document, latex: str) -> Disagreement | None:
    """The first difference. None if they agree, or if there is no telling."""
    wanted = _wanted(document, latex)
    return None if wanted is None else _difference(document, wanted)


def _wanted(document: Document, latex: str) -> Row | None:
    if KEPT_LAYOUT in document.properties:
        return None
    reading = read_latex(latex)
    return normalised(reading.row) if reading.understood and reading.row else None


def _difference(document: Document, wanted: Row) -> Disagreement | None:
    parts = rows_of(document)
    if len(parts) > 1:
        loose = parts[1][0]
        return Disagreement(
            f"The file's LaTeX is one expression, but {_named(loose)} is not attached.", loose.id
        )
    # Each entry is a place in both rows, with the symbol that leads there and how.
    waiting: list[tuple[Row, Row, int, Node | None, str]] = [
        (normalised(parts[0]) if parts else [], wanted, 0, None, "")
    ]
    while waiting:
        ours, theirs, at, anchor, how = waiting.pop()
        have, want = (row[at] if at < len(row) else None for row in (ours, theirs))
        if have and want and have.label == want.label:
            waiting.append((ours, theirs, at + 1, have, "after"))
            waiting.extend(
                (have.rows.get(relation, []), want.rows.get(relation, []), 0, have, place)
                for relation, place in reversed(_PLACES.items())
                if relation in have.rows or relation in want.rows
            )
        elif have or want:
            place = f"{how} {_named(anchor)}" if anchor else "at the start"
            instead = f", not {_named(have)}" if have else ""
            culprit = have or anchor
            message = f"The file's LaTeX has {_named(want) if want else 'nothing'} {place}{instead}."
            return Disagreement(message, culprit.id if culprit else None)
    return None


def _named(node: Node) -> str:
    if node.label == BAR and ("Above" in node.rows or "Below" in node.rows):
        return "a fraction bar"
    if node.label == ROOT:
        return "a root sign"
    return f"“{glyph(node.label)}”" if node.label else "an unnamed symbol"
