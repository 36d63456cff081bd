"""Reads the text of an .lg file, in the primitive style, the object style or a mix of both."""

import csv
import math
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files.decoding import filled_lines, shortened
from annotators.core.report import Report
from annotators.domains.ink.labelgraph.graph import MERGE_ERROR, NOTHING, Builder, LabelGraph

_OLD_NAMES: Final = {"R": "Right", "A": "Above", "B": "Below", "I": "Inside"}
_RELATION_LINE: Final = "R, object, object, relation, weight"
_SHAPES: Final = {
    "N": "N, stroke, class, weight",
    "E": "E, stroke, stroke, label, weight",
    "O": "O, object, class, weight, stroke, stroke…",
    "R": _RELATION_LINE,
    "EO": _RELATION_LINE,
}


def parse_lg(
    text: str,
    where: str,
    report: Report,
    *,
    rename: bool = True,
    weights: dict[tuple[str, ...], float] | None = None,
) -> LabelGraph:
    """Raises InputError at the first bad line. `rename` turns the old R, A, B and I into today's names.

    `weights` is filled with the weight of each stroke, and of each pair of strokes.
    """
    reader = _Reader(where, report, rename)
    for number, line in filled_lines(text):
        report.progress.check()
        try:
            if fields := _fields(line):
                reader.take(fields, number)
                if weights is not None:
                    weights.update(reader.weights(fields))
        except InputError as error:
            raise InputError(error.message, f"{where}:{number}") from error
    try:
        graph = reader.graph.finish()
    except InputError as error:
        raise InputError(error.message, where) from error
    return _renamed(graph) if rename else graph


def _fields(line: str) -> list[str]:
    line = line.strip()
    if line.startswith(("#", '"#')):
        return []
    try:
        cells = next(csv.reader([line])) if '"' in line else line.split(",")
    except csv.Error as error:
        raise InputError("The line cannot be read as comma-separated values.") from error
    fields = list(map(str.strip, cells))
    # A spreadsheet pads its short rows.
    while fields and not fields[-1]:
        fields.pop()
    return fields


class _Reader:
    def __init__(self, where: str, report: Report, rename: bool) -> None:
        self.graph = Builder()
        self._objects: dict[str, tuple[str, ...]] = {}
        self._where, self._report, self._rename = where, report, rename

    def take(self, fields: list[str], line: int) -> None:
        kind = fields[0].upper()
        _check(kind, fields)
        if kind == "N":
            self.graph.node(fields[1], _label(fields[2]))
        elif kind == "E":
            self._edge(fields[1], fields[2], _label(fields[3]), line)
        elif kind == "O":
            if fields[1] in self._objects:
                self._warn(line, "Two objects have one id; the relations that follow mean the later one.")
            self._objects[fields[1]] = tuple(dict.fromkeys(fields[4:]))
            self.graph.symbol(self._objects[fields[1]], _label(fields[2]))
        elif fields[1] in self._objects and fields[2] in self._objects:
            label = _OLD_NAMES.get(fields[3], fields[3]) if self._rename else fields[3]
            self.graph.relate(self._objects[fields[1]], self._objects[fields[2]], _label(label))
        else:
            self._warn(line, "A relation names an object that no earlier line defines, so it was left out.")

    def weights(self, fields: list[str]) -> dict[tuple[str, ...], float]:
        """Of a line that was taken. An object's holds for each stroke, and a relation's for the first two."""
        kind = fields[0].upper()
        at = 3 if kind in ("N", "O") else 4
        if len(fields) <= at or not math.isfinite(weight := float(fields[at])):
            return {}
        if kind in ("N", "E"):
            return {tuple(fields[1 : at - 1]): weight}
        if kind == "O":
            return {(stroke,): weight for stroke in fields[4:]}
        ends = [self._objects[end][0] for end in fields[1:3] if end in self._objects]
        return {tuple(ends): weight} if len(ends) == 2 else {}

    def _edge(self, first: str, second: str, label: str, line: int) -> None:
        if first == second:
            self._warn(line, "An edge from a stroke to itself was left out.")
            return
        if label == "*":
            nodes = self.graph.nodes
            classes = nodes.get(first, NOTHING)
            if len(classes) == 1 and classes == nodes.get(second):
                (label,) = classes
            else:
                label = MERGE_ERROR
                nodes[first] = nodes[second] = frozenset({label})
                self._warn(line, f"“*” joins strokes that have no class in common, so they count as {label}.")
        self.graph.relate((first,), (second,), label)

    def _warn(self, line: int, message: str) -> None:
        self._report.tally(f"{self._where}:{line}", message)


def _check(kind: str, fields: list[str]) -> None:
    if kind not in _SHAPES:
        raise InputError(
            f"The line starts with “{shortened(fields[0])}”. A label graph's lines start with N, E, O, R "
            "or #, and have commas between their fields."
        )
    weight = 3 if kind in ("N", "O") else 4
    fits = len(fields) > 4 if kind == "O" else weight <= len(fields) <= weight + 1
    if not fits or "" in fields:
        hint = " A comma as a class is written COMMA." if "" in fields else ""
        raise InputError(f"The line should read “{_SHAPES[kind]}”.{hint}")
    if len(fields) > weight:
        try:
            float(fields[weight])
        except ValueError as error:
            raise InputError(
                f"The weight is “{shortened(fields[weight])}”, which is not a number. "
                f"The line should read “{_SHAPES[kind]}”."
            ) from error


def _label(text: str) -> str:
    return "," if text == "COMMA" else text


def _renamed(graph: LabelGraph) -> LabelGraph:
    # The four letters are classes too, and a merge edge must keep its class.
    changed = {
        pair: frozenset(
            label if label in graph.merges.get(pair, NOTHING) else _OLD_NAMES.get(label, label)
            for label in labels
        )
        for pair, labels in graph.edges.items()
        if not labels.isdisjoint(_OLD_NAMES)
    }
    return LabelGraph(graph.nodes, {**graph.edges, **changed}) if changed else graph
