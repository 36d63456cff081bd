"""Reads and writes the strokes of an InkML file. Its symbols and layout are the ink domain's business."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from lxml import etree

from annotators.core.errors import InputError
from annotators.core.files.decoding import Node, decode_markup, parse_xml_text, shortened, tag_of
from annotators.core.files.encoding import numbers_text, writable, xml_bytes
from annotators.core.ink import Ink, Stroke
from annotators.core.inkml_traces import id_of, points_of, traces_of
from annotators.core.limits import MAX_INK_BYTES, MAX_INK_NESTING, MAX_STROKES
from annotators.core.report import Report

INKML: Final = "http://www.w3.org/2003/InkML"
INK_SUFFIX: Final = ".inkml"
# The annotations that can hold the LaTeX, best first. The last two are MathWriting's.
LATEX_NOTES: Final = ("truth", "normalizedLabel", "label")

_MARKUP: Final = re.compile(
    r"(?P<kept><!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z))"
    r"""|<(?P<tag>/?[A-Za-z_][\w:.-]*+(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"]{0,500}+"|'[^']{0,500}+'))"""
    r"{0,50}+\s*+/?>)|[<&][^<&]*+",
    re.DOTALL,
)
_BARE_AMPERSAND: Final = re.compile(r"&(?!#?\w{1,12};)")


@dataclass(frozen=True)
class InkFile:
    root: Node
    ink: Ink
    # By the id of its stroke, which a trace need not state.
    traces: Mapping[str, Node]


def read_ink(data: bytes, where: str = "", report: Report | None = None) -> Ink:
    return open_ink(data, where, report or Report()).ink


def open_ink(data: bytes, where: str, report: Report) -> InkFile:
    root = parse_inkml(data, where, report)
    strokes, traces = _strokes(root, where, report)
    notes: dict[str, str] = {}
    for node in root.iterfind("{*}annotation"):
        notes.setdefault(node.get("type", "").strip(), text_of(node))
    latex = next((notes[kind] for kind in LATEX_NOTES if notes.get(kind)), "")
    notes.pop("truth", None)
    if any(node.get("type", "identity") != "identity" for node in root.iter("{*}mapping")):
        report.tally(where, "The file maps its coordinates to others. They are shown as they are written.")
    return InkFile(root, Ink(strokes, _without_dollars(latex), notes), traces)


def parse_inkml(data: bytes, where: str, report: Report) -> Node:
    if len(data) > MAX_INK_BYTES:
        raise InputError(f"The file has {len(data):,} bytes; the limit for ink is {MAX_INK_BYTES:,}.", where)
    text = decode_markup(data, where, report)
    # Before the parser takes twenty times the file's size for them.
    _check_count(text.count("</trace>"), where)
    try:
        root = parse_xml_text(text, where, MAX_INK_NESTING)
    except InputError as error:
        try:
            root = parse_xml_text(_MARKUP.sub(_escaped, text), where, MAX_INK_NESTING)
        except InputError:
            raise error from None
        report.tally(error.where, "A “<” or “&” is not escaped, as XML demands. It was read as text.")
    if tag_of(root) != "ink":
        raise InputError(f"This is not InkML: it starts with <{shortened(tag_of(root))}>, not <ink>.", where)
    return root


def _check_count(traces: int, where: str) -> None:
    if traces > MAX_STROKES:
        raise InputError(f"The file has {traces:,} traces; the limit is {MAX_STROKES:,}.", where)


def _escaped(match: re.Match[str]) -> str:
    if match["kept"]:
        return match[0]
    text = _BARE_AMPERSAND.sub("&amp;", match["tag"] or match[0]).replace("<", "&lt;")
    return f"<{text}" if match["tag"] else text


def _strokes(root: Node, where: str, report: Report) -> tuple[tuple[Stroke, ...], dict[str, Node]]:
    stated = [id_of(node) for node in root.iter("{*}trace")]
    _check_count(len(stated), where)
    taken = set(stated)
    strokes: list[Stroke] = []
    traces: dict[str, Node] = {}
    try:
        found = list(traces_of(root))
    except InputError as error:
        raise InputError(error.message, where) from error
    for position, (node, channels) in enumerate(found):
        report.progress.check()
        name, place = stated[position], f"{where}:{node.sourceline}"
        if not name:
            name = str(position)
            while name in taken:
                name += "_"
        if name in traces:
            raise InputError(f"Two traces have the id “{shortened(name)}”. Give each its own.", place)
        try:
            if len(node):
                raise InputError("It holds tags, where only numbers belong.")
            points = points_of(node.text or "", channels)
        except InputError as error:
            raise InputError(f"Trace “{shortened(name)}” cannot be read. {error.message}", place) from error
        if node.get("type") == "penUp":
            report.tally(where, "A trace of the lifted pen is no stroke, and is not shown.")
        elif not points:
            report.tally(where, "A trace without points was skipped.")
        else:
            strokes.append(Stroke(name, points))
            traces[name] = node
    return tuple(strokes), traces


def text_of(node: Node) -> str:
    return "".join(map(str, node.itertext())).strip()


def _without_dollars(latex: str) -> str:
    bare = latex.strip("$")
    # The last of them may be a dollar sign that was written.
    escaped = (len(bare) - len(bare.rstrip("\\"))) % 2 and latex.endswith("$")
    return f"{bare}$".strip() if escaped else bare.strip()


def add_node(parent: Node, tag: str, text: str | None = None, /, **attributes: str) -> Node:
    """A child in its parent's namespace. A character that XML cannot hold becomes U+FFFD."""
    space = str(parent.tag).removesuffix(tag_of(parent))
    node = etree.SubElement(parent, space + tag, {k: writable(v) for k, v in attributes.items()})
    node.text = None if text is None else writable(text)
    return node


def inkml_bytes(root: Node) -> bytes:
    etree.indent(root, "\t")
    return xml_bytes(root)


def write_ink(ink: Ink) -> bytes:
    """A new file that holds strokes and annotations only."""
    root = etree.fromstring(f'<ink xmlns="{INKML}"/>')
    trace_format = add_node(root, "traceFormat")
    for name in "XY":
        add_node(trace_format, "channel", name=name, type="decimal")
    for kind, text in {**({"truth": f"${ink.latex}$"} if ink.latex else {}), **ink.notes}.items():
        add_node(root, "annotation", text, **({"type": kind} if kind else {}))
    for stroke in ink.strokes:
        points = ", ".join(numbers_text(x, y) for x, y in stroke.points)
        add_node(root, "trace", points, id=stroke.id)
    return inkml_bytes(root)
