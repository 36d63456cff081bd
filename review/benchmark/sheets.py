"""Tables of figures with their intervals, as text, CSV and LaTeX. The window and the report show them too."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Final, NamedTuple, TypeAlias

from annotators.core.metrics import Json, figure
from annotators.core.spreadsheets import csv_text
from review.benchmark.intervals import Estimate

# None is undefined.
Cell: TypeAlias = str | int | float | Estimate | None

NOT_RUN: Final = "not run"

_LONG_TABLE: Final = 35
_LATEX: Final = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in '[]*`"'},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "“": "``",
    "”": "''",
}
_CONTROLS: Final = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Column(NamedTuple):
    title: str
    # How its numbers are worded. None for a column of text.
    shown: Callable[[float | None], str] | None = figure
    about: str = ""

    def words(self, cell: Cell) -> tuple[str, str]:
        """The figure, and its interval if it has one."""
        shown = self.shown or figure
        if isinstance(cell, Estimate):
            return shown(cell.value), "" if cell.low is None else f"{shown(cell.low)} to {shown(cell.high)}"
        return cell if isinstance(cell, str) else shown(cell), ""


class Sheet(NamedTuple):
    # Its files' name.
    key: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]

    def worded(self) -> Iterator[list[tuple[str, str]]]:
        for row in self.rows:
            yield [column.words(cell) for column, cell in zip(self.columns, row, strict=True)]


def estimate_json(estimate: Estimate | None) -> Json | None:
    return None if estimate is None else estimate._asdict()


def as_text(sheet: Sheet) -> str:
    rows = [[column.title for column in sheet.columns]]
    rows += [
        [f"{main} ({interval})" if interval else main for main, interval in row] for row in sheet.worded()
    ]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    pads = [str.rjust if column.shown else str.ljust for column in sheet.columns]
    lines = ("  ".join(pads[at](cell, widths[at]) for at, cell in enumerate(row)) for row in rows)
    return "\n".join([sheet.title, *map(str.rstrip, lines)])


def as_csv(sheet: Sheet) -> str:
    """Numbers are not rounded, and an interval has two columns of its own. Undefined is empty."""
    wide = [any(isinstance(row[at], Estimate) for row in sheet.rows) for at in range(len(sheet.columns))]
    head = [
        f"{column.title}{end}"
        for column, three in zip(sheet.columns, wide, strict=True)
        for end in (("", ", low", ", high") if three else ("",))
    ]

    def spread(row: Sequence[Cell]) -> Iterator[object]:
        for cell, three in zip(row, wide, strict=True):
            yield from cell if isinstance(cell, Estimate) else (cell, None, None) if three else (cell,)

    return csv_text([head, *map(spread, sheet.rows)])


def as_latex(sheet: Sheet) -> str:
    """To be taken in with \\input. A long one needs the package longtable."""
    layout = "".join("r" if column.shown else "l" for column in sheet.columns)
    kind = "longtable" if len(sheet.rows) > _LONG_TABLE else "tabular"
    lines = [f"% {_latex(sheet.title)}", rf"\begin{{{kind}}}{{{layout}}}", r"\hline"]
    lines += [" & ".join(_latex(column.title) for column in sheet.columns) + r" \\", r"\hline"]
    lines += [r"\endhead"] * (kind == "longtable")
    for row in sheet.worded():
        cells = (_latex(main) + (rf" {{\scriptsize({_latex(ends)})}}" if ends else "") for main, ends in row)
        lines.append(" & ".join(cells) + r" \\")
    return "\n".join([*lines, r"\hline", rf"\end{{{kind}}}", ""])


def _latex(text: str) -> str:
    return "".join(_LATEX.get(letter, letter) for letter in _CONTROLS.sub(" ", text))
