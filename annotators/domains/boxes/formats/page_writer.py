"""Writes PAGE XML of 2019: one file beside each image."""

from contextlib import suppress
from datetime import datetime
from typing import Final

from lxml import etree

from annotators.core.files.decoding import Node
from annotators.core.files.output import Output
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection, Provenance
from annotators.domains.boxes.formats.layout_names import DIRECTIONS, REGIONS, SCRIPT_NAMES
from annotators.domains.boxes.formats.layout_notes import notes_text
from annotators.domains.boxes.formats.layout_parts import Part
from annotators.domains.boxes.formats.layout_writing import Layout, points_text, write_layouts
from annotators.domains.boxes.languages import LANGUAGE_NAMES, main_language
from annotators.domains.boxes.shapes import Thing

_NAMESPACE: Final = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_TAGS: Final = {"block": "TextRegion", "line": "TextLine", "word": "Word", "glyph": "Glyph"}
_LANGUAGE_KEYS: Final = {"TextRegion": "primaryLanguage", "TextLine": "primaryLanguage", "Word": "language"}
_TYPES: Final = {
    "TextRegion": (
        *("paragraph", "heading", "caption", "header", "footer", "page-number", "drop-capital", "credit"),
        *("floating", "signature-mark", "catch-word", "marginalia", "footnote", "footnote-continued"),
        *("endnote", "TOC-entry", "list-label", "other"),
    ),
    "GraphicRegion": (
        *("logo", "letterhead", "decoration", "frame", "handwritten-annotation", "stamp", "signature"),
        *("barcode", "paper-grow", "punch-hole", "other"),
    ),
    "ChartRegion": ("bar", "line", "pie", "scatter", "surface", "other"),
}


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    write_layouts(collection, output, options, report, _root, whole_pixels=True)


def _put(parent: Node, tag: str, **attributes: str) -> Node:
    stated = {name: value for name, value in attributes.items() if value}
    return etree.SubElement(parent, f"{{{_NAMESPACE}}}{tag}", stated)


def _root(layout: Layout) -> Node:
    root, sample = etree.fromstring(f'<PcGts xmlns="{_NAMESPACE}"/>'), layout.sample
    metadata = _put(root, "Metadata")
    _put(metadata, "Creator").text = "Truthmark"
    for tag in ("Created", "LastChange"):
        _put(metadata, tag).text = _time(sample.provenance)
    page = _put(
        root,
        "Page",
        imageFilename=layout.image,
        imageWidth=str(sample.width),
        imageHeight=str(sample.height),
        primaryLanguage=_language_name(layout.language),
        custom=layout.page_notes,
    )
    if layout.parts:
        _order(
            _put(_put(page, "ReadingOrder"), "OrderedGroup", id=layout.new_id("order")), layout.parts, layout
        )
    for part in layout.parts:
        _write_part(page, part, layout)
    return root


def _time(provenance: Provenance | None) -> str:
    """That of the last verdict. The clock would make equal exports differ."""
    with suppress(ValueError):
        last = max(verdict.time for verdict in (provenance.verdicts if provenance else ()))
        return datetime.fromisoformat(last).isoformat(timespec="seconds")
    return "1970-01-01T00:00:00+00:00"


def _language_name(tag: str) -> str:
    return LANGUAGE_NAMES.get(main_language(tag), "")


def _order(group: Node, regions: list[Part], layout: Layout) -> None:
    for at, region in enumerate(regions):
        if within := [part for part in region.parts if part.tier in ("", "block")]:
            inner = _put(
                group, "OrderedGroupIndexed", id=layout.new_id("order"), index=str(at), regionRef=region.id
            )
            _order(inner, within, layout)
        else:
            _put(group, "RegionRefIndexed", index=str(at), regionRef=region.id)


def _tag(part: Part, thing: Thing) -> str:
    kind = REGIONS.get(str(thing.attributes.get("region", part.label)), "CustomRegion")
    is_table = kind == "TableRegion" and not part.text and all(p.tier in ("", "block") for p in part.parts)
    return kind if not part.tier or (part.tier == "block" and is_table) else _TAGS[part.tier]


def _write_part(parent: Node, part: Part, layout: Layout) -> None:
    thing = layout.things.get(part.id) or Thing(id=part.id)
    tag = _tag(part, thing)
    if tag == "TableRegion":
        part.tier = "block"
    node, stated = _put(parent, tag, id=part.id), ["label"]
    _put(node, "Coords", points=points_text(part.outline))
    if part.baseline:
        _put(node, "Baseline", points=points_text(part.baseline))
    for within in part.parts:
        _write_part(node, within, layout)
    if tag == "CustomRegion" or part.label in _TYPES.get(tag, ()):
        node.set("type", part.label)
    if tag in _LANGUAGE_KEYS:
        if name := _language_name(thing.language):
            node.set(_LANGUAGE_KEYS[tag], name)
            stated += ["language"] if thing.language in LANGUAGE_NAMES else []
        if thing.direction:
            node.set("readingDirection", DIRECTIONS[thing.direction])
            stated.append("direction")
    text = ""
    if tag in _TAGS.values():
        if (script := str(thing.attributes.get("script"))) in SCRIPT_NAMES:
            node.set("script" if tag == "Glyph" else "primaryScript", f"{script} - {SCRIPT_NAMES[script]}")
        if text := part.text or part.text_of_parts:
            is_share = thing.confidence is not None and 0 <= thing.confidence <= 1
            _put(
                _put(node, "TextEquiv", conf=str(thing.confidence) if is_share else ""), "Unicode"
            ).text = text
            stated += ["confidence"] if is_share else []
    is_plain = not part.label or _TAGS.get(part.label) == tag or REGIONS.get(part.label) == tag
    structure = "" if is_plain else notes_text({"structure": {"type": part.label}})
    notes = layout.notes(part, stated, "parts" if text and not part.text else "")
    if custom := f"{structure} {notes}".strip():
        node.set("custom", custom)
    if thing.pending:
        node.set("comments", "A suggestion that nobody has accepted.")
