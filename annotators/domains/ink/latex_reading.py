"""LaTeX as rows of symbols. Files hold sloppy LaTeX, so stray braces and missing arguments are forgiven."""

import re
from dataclasses import dataclass
from typing import Final

from annotators.domains.ink.signs import BAR, ROOT, character_of, class_of
from annotators.domains.ink.tree import Node, Row

MAX_LATEX_CHARACTERS: Final = 50_000
MAX_NESTING: Final = 100

_TOKEN: Final = re.compile(r"\\(?:begin|end)\s*\{[A-Za-z*]*\}|\\[A-Za-z]+|\\.|&[lg]t;|\S", re.DOTALL)
_SPELLINGS: Final = {
    "&lt;": "<",
    "&gt;": ">",
    "\u2212": "-",
    r"\lbrack": "[",
    r"\rbrack": "]",
    r"\lbrace": r"\{",
    r"\rbrace": r"\}",
    r"\vert": "|",
    r"\mid": "|",
    r"\lvert": "|",
    r"\rvert": "|",
}
_SILENT: Final = frozenset(
    {"$", "~", "\\"}
    | {"\\" + sign for sign in ",;:>!()[]"}
    | {
        "\\" + name
        for names in (
            "quad qquad limits nolimits displaystyle textstyle scriptstyle rm it bf",
            "mbox hbox text textrm mathrm mathit mathbf mathop operatorname",
        )
        for name in names.split()
    }
)
_SIZE: Final = re.compile(r"\\(?:left|right|middle|[bB]igg?[lrm]?)")
_FRACTIONS: Final = (r"\frac", r"\dfrac", r"\tfrac", r"\cfrac")
_STACKS: Final = {r"\overset": "Above", r"\stackrel": "Above", r"\underset": "Below"}
_SCRIPTS: Final = {"^": "Sup", "_": "Sub"}
_ALPHABETS: Final = (r"\mathbb", r"\mathcal", r"\mathfrak")
_MATRIX_BRACKETS: Final = {"p": "()", "b": "[]", "v": "||", "B": (r"\{", r"\}"), "V": (r"\|", r"\|")}


@dataclass(frozen=True)
class Reading:
    row: Row
    # False if the row has the symbols but perhaps not their layout, as with a matrix or an accent.
    understood: bool


class _TooDeep(Exception):
    pass


def read_latex(latex: str) -> Reading:
    """LaTeX that is too long or too deeply nested gives no symbols."""
    if len(latex) > MAX_LATEX_CHARACTERS:
        return Reading([], False)
    parser = _Parser(_tokens(latex))
    try:
        row = parser.row(None, 0)
    except _TooDeep:
        return Reading([], False)
    return Reading(row, parser.understood)


def _tokens(latex: str) -> list[str]:
    found, sized = [], False
    for token in _TOKEN.findall(latex):
        # "\left." is a bracket that is not there.
        absent = sized and token == "."
        sized = bool(_SIZE.fullmatch(token))
        if not (sized or absent or token.strip() in _SILENT):
            found.append(_SPELLINGS.get(token, token))
    return found


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.waiting = tokens[::-1]
        self.understood = True

    def row(self, closer: str | None, depth: int) -> Row:
        row: Row = []
        numerator: Row | None = None
        while self.waiting:
            token = self.waiting.pop()
            if token == closer:
                break
            if token in _SCRIPTS:
                self._hang(row, _SCRIPTS[token], self._argument(depth))
            elif token == r"\over" and numerator is None:
                numerator, row = row, []
            else:
                row.extend(self._item(token, depth))
        return row if numerator is None else [_node(BAR, Above=numerator, Below=row)]

    def _hang(self, row: Row, relation: str, script: Row) -> None:
        if not script:
            return
        if row:
            row[-1].rows.setdefault(relation, []).extend(script)
        else:
            self.understood = False
            row.extend(script)

    def _argument(self, depth: int) -> Row:
        if not self.waiting or self.waiting[-1] in ("}", *_SCRIPTS):
            return []
        return self._item(self.waiting.pop(), depth + 1)

    def _item(self, token: str, depth: int) -> Row:
        if depth > MAX_NESTING:
            raise _TooDeep
        if token == "{":
            return self.row("}", depth + 1)
        if token == "}":
            return []
        if token in _FRACTIONS:
            return [_node(BAR, Above=self._argument(depth), Below=self._argument(depth))]
        if token == ROOT:
            index = self.row("]", depth + 1) if self._takes("[") else []
            return [_node(ROOT, Above=index, Inside=self._argument(depth))]
        if token in _STACKS:
            script, base = self._argument(depth), self._argument(depth)
            self._hang(base, _STACKS[token], script)
            return base
        if token in _ALPHABETS:
            self.understood = False
            return [Node(f"{token}{{{node.label}}}", rows=node.rows) for node in self._argument(depth)]
        if token in ("&", "\\\\") or (token.startswith((r"\begin", r"\end")) and token.endswith("}")):
            return self._table_mark(token, depth)
        name = class_of(token)
        if name.startswith("\\") and character_of(name) is None:
            self.understood = False
        return [Node(name)]

    def _takes(self, token: str) -> bool:
        return self.waiting[-1:] == [token] and bool(self.waiting.pop())

    def _table_mark(self, token: str, depth: int) -> Row:
        self.understood = False
        name, opens = token.partition("{")[2][:-1], token.startswith(r"\begin")
        if opens and name == "array":
            self._argument(depth)
        if opens and name == "cases":
            return [Node(r"\{")]
        brackets = _MATRIX_BRACKETS.get(name.removesuffix("matrix"))
        return [Node(brackets[0 if opens else 1])] if brackets else []


def _node(label: str, **rows: Row) -> Node:
    return Node(label, rows={relation: row for relation, row in rows.items() if row})
