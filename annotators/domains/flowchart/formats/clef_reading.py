"""Reads the text files of the CLEF-IP flowchart task, in the forms of 2012 and 2013."""

import re
from collections import Counter
from functools import partial
from typing import Final, NamedTuple

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, gather_entries
from annotators.core.files.decoding import decode_text, number, shortened, whole_number
from annotators.core.files.gathering import Gathering
from annotators.core.files.lookup import ImageFinder
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.flowchart.elements import META_NODES, TITLE, Edge, Node
from annotators.domains.flowchart.formats import importing
from annotators.domains.flowchart.shapes import EDGE_TYPES, NODE_TYPES

_COUNTED: Final = ("NO", "DE", "UE")
_RECORD: Final = re.compile(r"(MT|NO|DE|UE|MN)\s", re.IGNORECASE)
_TELLING: Final = re.compile(
    r'MT\s+(?:(?:NO|DE|UE)\s+\d|Title\s*")|(?:NO|[DU]E\s+-?\d+)\s+-?\d+\s+'
    rf'(?:(?:{"|".join((*NODE_TYPES, *EDGE_TYPES))})\b|[\w-]+\s+")',
    re.IGNORECASE,
)
_COMMENT: Final = re.compile(r"CO(?![a-z])", re.IGNORECASE)
_CENTRE: Final = re.compile(r"\(([^(),;]*)[,;]([^(),;]*)\)")
_META_ID: Final = re.compile(r"MN\s+(-?[0-9]{1,9})\b", re.IGNORECASE)


class _Record(NamedTuple):
    where: str
    line: str


def detect(tree: Tree) -> bool:
    return any(_is_ours(tree, file) for file in tree.with_suffix(".txt"))


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    finder = ImageFinder(tree, report)
    if tree.only:
        files = [] if tree.is_image(tree.only) else [tree.only]
    else:
        # A damaged chart beside its image gets a proper error.
        files = [
            file
            for file in tree.with_suffix(".txt")
            if _is_ours(tree, file) or (finder.twins(file) and any(map(_RECORD.match, _start(tree, file))))
        ]
    entries = gather_entries(files, partial(_entry, tree, finder), report)
    return importing.collected(tree, files, entries, options, report)


def meta_id(line: str) -> int | None:
    """The fields of an MN line are not known. Like a node's, the first is taken for its id."""
    match = _META_ID.match(line)
    return int(match[1]) if match else None


def edge_ends(line: str) -> tuple[int, int]:
    words = [*_split(line)[0].split(), "", "", ""]
    return whole_number(words[1], "The start node"), whole_number(words[2], "The end node")


def _start(tree: Tree, file: str) -> list[str]:
    lines = (line.strip()[:200] for line in tree.start(file).splitlines())
    return [line for line in lines if line and not _COMMENT.match(line)][:40]


def _is_ours(tree: Tree, file: str) -> bool:
    """Notes may quote a few records, but do not consist of them."""
    if names.stem_of(file).lower() == "readme":
        return False
    lines = _start(tree, file)
    return any(map(_TELLING.match, lines)) and 2 * sum(bool(_RECORD.match(one)) for one in lines) > len(lines)


def _entry(tree: Tree, finder: ImageFinder, file: str) -> Entry:
    stated = importing.image_in_name(file)
    return Entry(file, finder.for_file(file, stated), importing.item_name(file, stated), partial(_read, tree))


def _read(tree: Tree, found: Gathering) -> None:
    records = _records(decode_text(importing.content(tree, found.where), found.where, found.report), found)
    chart = _Chart(found, {meta_id(record.line) for kind, record in records if kind == "MN"})
    # Nodes come first, since the lines may stand in any order.
    for kind, record in sorted(records, key=lambda entry: entry[0] != "NO"):
        found.report.progress.check()
        try:
            {"NO": chart.node, "MT": chart.fact, "MN": chart.meta_node}.get(kind, chart.edge)(record)
        except InputError as error:
            found.skip(record.where, error)
    chart.finish(Counter(kind for kind, _ in records))
    importing.arrange(found)


def _records(text: str, found: Gathering) -> list[tuple[str, _Record]]:
    records: list[tuple[str, _Record]] = []
    strange = []
    for at, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not _COMMENT.match(line):
            kind, record = line.split(None, 1)[0].upper(), _Record(f"{found.where}:{at}", line)
            if kind in (*_COUNTED, "MT", "MN"):
                records.append((kind, record))
            else:
                strange.append(record)
            # Four lines are the title and the counts.
            importing.check_count(len(records) + len(strange) - 4)
    if not records:
        raise InputError("The file has no MT, NO, DE or UE line. A chart without nodes needs “MT NO 0”.")
    for record in strange:
        message = f"A line must start with MT, NO, DE, UE, MN or CO, unlike “{shortened(record.line)}”."
        found.skip(record.where, InputError(message))
    return records


def _split(line: str) -> tuple[str, str]:
    """What stands outside the quotes, and the text within them."""
    opening, closing = '""' if '"' in line or "“" not in line else "“”"
    first, last = line.find(opening), line.rfind(closing)
    if first < 0:
        return line, ""
    if last <= first:
        raise InputError("The text has no closing quote. It must end on the line where it starts.")
    return f"{line[:first]} {line[last + 1 :]}", line[first + 1 : last]


class _Chart:
    def __init__(self, found: Gathering, meta_ids: set[int | None]) -> None:
        self._found, self._meta_ids = found, meta_ids
        self._edges: list[Edge] = []
        self._kept: list[str] = []
        self._stated: dict[str, str] = {}

    def fact(self, record: _Record) -> None:
        outside, text = _split(record.line)
        key, *rest = outside.split()[1:] or [""]
        if key.lower() == "title":
            if TITLE in self._found.properties:
                self._warn(record, "Not read: the chart has a title already.")
            elif title := text or " ".join(rest):
                self._found.properties[TITLE] = title
                self._check_rest(record, rest if text else [])
        elif key.upper() in _COUNTED:
            self._stated[key.upper()] = " ".join(rest)
        else:
            self._warn(record, "Not read: an MT line holds only Title, NO, DE or UE.")

    def node(self, record: _Record) -> None:
        outside, text = _split(record.line)
        centre = _CENTRE.search(outside)
        words = _CENTRE.sub(" ", outside, count=1).split()
        own = whole_number("".join(words[1:2]), "The node's id")
        if f"n{own}" in self._found.elements:
            raise InputError(f"Another node has the id {own} already.")
        x, y = (
            (number(centre[1], "The centre's x"), number(centre[2], "The centre's y"))
            if centre
            else (0.0, 0.0)
        )
        label = self._type(record, words[2:], NODE_TYPES, "A node")
        if own in self._meta_ids:
            self._warn(record, "A meta-node has the id of this node. Edges were taken to mean the node.")
        self._found.add(
            Node((x, y, x, y), "centre" if centre else "nothing", own, id=f"n{own}", label=label, text=text)
        )

    def meta_node(self, record: _Record) -> None:
        self._kept.append(record.line)
        self._warn(record, "A meta-node and its edges are kept for export, but neither shown nor scored.")

    def edge(self, record: _Record) -> None:
        (outside, text), ends = _split(record.line), edge_ends(record.line)
        for end in ends:
            if f"n{end}" not in self._found.elements and end not in self._meta_ids:
                self._warn(
                    record, "An edge ends at a node that no NO line declares. It was added as “unknown”."
                )
                self._found.add(Node((0.0, 0.0, 0.0, 0.0), "nothing", end, id=f"n{end}", label="unknown"))
        if any(f"n{end}" not in self._found.elements for end in ends):
            self._kept.append(record.line)
            return
        words, name = outside.split(), f"e{len(self._edges) + 1}"
        label = self._type(record, words[3:], EDGE_TYPES, "An edge")
        self._edges.append(
            Edge(f"n{ends[0]}", f"n{ends[1]}", words[0].upper() == "DE", id=name, label=label, text=text)
        )

    def finish(self, counts: Counter[str]) -> None:
        for edge in self._edges:
            self._found.add(edge)
        if self._kept:
            self._found.properties[META_NODES] = "\n".join(self._kept)
        for kind in _COUNTED:
            if kind not in self._stated:
                self._found.note(f"The count “MT {kind}” is missing.")
            elif not re.fullmatch(f"0*{counts[kind]}", self._stated[kind]):
                message = f"“MT {kind}” says {shortened(self._stated[kind])}, but the {kind} lines number"
                self._found.report.warn(
                    self._found.where, f"{message} {counts[kind]}. The lines were trusted."
                )

    def _type(self, record: _Record, words: list[str], types: tuple[str, ...], what: str) -> str:
        self._check_rest(record, words[1:])
        if words and words[0].lower() in types:
            return words[0].lower()
        fault = f"the unlisted type “{shortened(words[0])}”" if words else "no type"
        self._warn(record, f"{what} has {fault}, so it was read as “unknown”.")
        return "unknown"

    def _check_rest(self, record: _Record, words: list[str]) -> None:
        if words:
            self._warn(
                record, "Part of a line was not read. Text needs double quotes, and a centre is (x,y)."
            )

    def _warn(self, record: _Record, message: str) -> None:
        self._found.report.tally(record.where, message)
