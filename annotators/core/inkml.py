"""Reads and writes the strokes of an InkML file. Its symbols and layout are the ink domain's business."""

from lxml import etree

from annotators.core.files.decoding import parse_xml, xml_bytes
from annotators.core.ink import Ink, Stroke
from annotators.core.report import Report


def read_ink(data: bytes, where: str = "", report: Report | None = None) -> Ink:
    root = parse_xml(data, where, report or Report())
    strokes = tuple(
        Stroke(
            node.get("id", ""),
            tuple((float(p.split()[0]), float(p.split()[1])) for p in (node.text or "").split(",")),
        )
        for node in root.iter("{*}trace")
    )
    notes = {node.get("type", ""): (node.text or "").strip() for node in root.iterfind("{*}annotation")}
    return Ink(strokes, notes.pop("truth", "").strip("$ "), notes)


def write_ink(ink: Ink) -> bytes:
    """A new file that holds strokes and annotations only."""
    root = etree.Element("ink", xmlns="http://www.w3.org/2003/InkML")
    for kind, text in {**({"truth": f"${ink.latex}$"} if ink.latex else {}), **ink.notes}.items():
        etree.SubElement(root, "annotation", type=kind).text = text
    for stroke in ink.strokes:
        etree.SubElement(root, "trace", id=stroke.id).text = ", ".join(
            f"{x:g} {y:g}" for x, y in stroke.points
        )
    return xml_bytes(root)
