"""An InkML file without the personal details of its writer."""

import re
from typing import Final

from annotators.core.files.decoding import Node, tag_of
from annotators.core.inkml import LATEX_NOTES, inkml_bytes, parse_inkml, text_of
from annotators.core.inkml_traces import XML_ID
from annotators.core.report import Report

# The LaTeX that a file had before an export replaced it.
FORMER_TRUTH: Final = "formerTruth"
# Identifiers (UI, sampleId) are not among these: they often hold the writer's name or number.
_KEPT: Final = frozenset(
    kind.lower()
    for kind in (
        *(*LATEX_NOTES, FORMER_TRUTH, "copyright", "category", "expression"),
        *("splitTagOriginal", "inkCreationMethod", "labelCreationMethod"),
    )
)
_PARTS: Final = frozenset(
    {"definitions", "context", "inkSource", "traceFormat", "channel", "intermittentChannels", "timestamp"}
    | {"brush", "brushProperty", "canvas", "canvasTransform", "mapping", "channelProperties"}
    | {"channelProperty", "trace", "traceGroup", "traceView"}
)
_LINKS: Final = frozenset({"id", XML_ID})
# Their other attributes name the document, the device or the day.
_BARED: Final = frozenset({"ink", "inkSource", "timestamp"})
_WORD: Final = re.compile(r"[^\W\d_]{3,}")
_NO_NAMES: Final = frozenset({"user", "writer", "annot", "json", "unknown"})


def anonymous(data: bytes, name: str, report: Report) -> bytes:
    """Keeps only what is known to be impersonal."""
    root = parse_inkml(data, name, Report(report.progress))
    notes = root.iter("{*}annotation")
    writer = _words(" ".join(text_of(note) for note in notes if _kind(note) in ("writer", "author", "name")))
    writer -= _NO_NAMES
    if writer & _words(name):
        report.tally(name, "The file's name still holds its writer's name. Rename it before you share it.")
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if tag_of(node) in _BARED:
            for attribute in set(node.keys()) - _LINKS:
                del node.attrib[attribute]
        for child in list(node):
            if not _is_kept(child, node, writer):
                node.remove(child)
            elif tag_of(child) not in ("annotationXML", "mapping"):
                waiting.append(child)
    return inkml_bytes(root)


def _is_kept(node: Node, parent: Node, writer: set[str]) -> bool:
    kind = _kind(node)
    if tag_of(node) == "annotationXML":
        is_link = tag_of(parent) == "traceGroup" and not len(node) and not text_of(node)
        return is_link or kind == "truth" or node.find("{*}math") is not None
    if tag_of(node) != "annotation":
        return tag_of(node) in _PARTS
    if kind == "copyright":
        return not writer & _words(text_of(node))
    # A group's only annotation is its class, also if it has no type.
    is_class = not kind and tag_of(parent) == "traceGroup" and len(parent.findall("{*}annotation")) == 1
    return kind in _KEPT or is_class


def _kind(node: Node) -> str:
    return node.get("type", "").strip().lower()


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
