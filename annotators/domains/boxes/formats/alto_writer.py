"""Writes ALTO 4.3 in pixels: one file beside each image."""

from typing import Final

from lxml import etree

from annotators.core.files.decoding import Node
from annotators.core.files.output import Output
from annotators.core.formats import WriteOptions
from annotators.core.geometry import corners, enclose
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.boxes.formats.layout_names import is_language_tag, language_tag
from annotators.domains.boxes.formats.layout_notes import OWN
from annotators.domains.boxes.formats.layout_parts import Part
from annotators.domains.boxes.formats.layout_writing import Layout, number_text, points_text, write_layouts
from annotators.domains.boxes.languages import main_tag
from annotators.domains.boxes.shapes import Thing

_NAMESPACE: Final = "http://www.loc.gov/standards/alto/ns-v4#"
_TAGS: Final = {"block": "TextBlock", "line": "TextLine", "word": "String", "glyph": "Glyph"}
_PLAIN_LABELS: Final = {tag: tier for tier, tag in _TAGS.items()} | {"GraphicalElement": "separator"}
_CONFIDENCE_KEYS: Final = {"String": "WC", "Glyph": "GC"}


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    write_layouts(
        collection, output, options, report, lambda layout: _File(layout).root(), whole_pixels=False
    )


def _put(parent: Node, tag: str, **attributes: str) -> Node:
    return etree.SubElement(parent, f"{{{_NAMESPACE}}}{tag}", attributes)


def _tag(part: Part) -> str:
    if part.parts and part.parts[0].tier in ("", "block"):
        return "ComposedBlock"
    return _TAGS.get(part.tier) or ("GraphicalElement" if part.label == "separator" else "Illustration")


def _gaps(text: str, words: list[str]) -> list[bool] | None:
    """Whether a space comes before each word; None if no spacing of the words gives the text."""
    gaps, at = [], 0
    for word in words:
        gaps.append(bool(word and at) and not text.startswith(word, at) and text.startswith(" ", at))
        at += gaps[-1]
        if not text.startswith(word, at):
            return None
        at += len(word)
    return gaps if at == len(text) else None


class _File:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._root = etree.fromstring(f'<alto xmlns="{_NAMESPACE}" SCHEMAVERSION="4.3"/>')
        self._description, self._tags = _put(self._root, "Description"), _put(self._root, "Tags")
        self._classes: dict[str, str] = {}

    def root(self) -> Node:
        layout = self._layout
        _put(self._description, "MeasurementUnit").text = "pixel"
        _put(_put(self._description, "sourceImageInformation"), "fileName").text = layout.image
        size, name = (
            {"WIDTH": str(layout.sample.width), "HEIGHT": str(layout.sample.height)},
            layout.new_id("page"),
        )
        page = _put(_put(self._root, "Layout"), "Page", ID=name, PHYSICAL_IMG_NR="1", **size)
        self._note(name, layout.page_notes)
        space = _put(page, "PrintSpace", HPOS="0", VPOS="0", **size)
        for part in layout.parts:
            self._write(space, part, layout.language)
        if not len(self._tags):
            self._root.remove(self._tags)
        return self._root

    def _note(self, about: str, notes: str) -> None:
        """No element refers to it, so that other programs do not take it for a class."""
        if notes:
            _put(
                self._tags,
                "OtherTag",
                ID=self._layout.new_id("note"),
                TYPE=OWN,
                LABEL=about,
                DESCRIPTION=notes,
            )

    def _class(self, label: str) -> str:
        if label not in self._classes:
            self._classes[label] = self._layout.new_id("class")
            _put(self._tags, "OtherTag", ID=self._classes[label], LABEL=label)
        return self._classes[label]

    def _write(self, parent: Node, part: Part, usual_language: str) -> None:
        thing, tag = self._layout.things.get(part.id) or Thing(id=part.id), _tag(part)
        node, stated = self._placed(parent, tag, part), []
        if tag == "ComposedBlock":
            part.tier = "block"
        if tag in ("ComposedBlock", "Illustration"):
            node.set("TYPE", part.label or "block")
        if tag != "Glyph":
            stated.append("label")
            if part.label not in ("", _PLAIN_LABELS.get(tag)):
                node.set("TAGREFS", self._class(part.label))
        language = main_tag(thing.language or usual_language)
        if tag in ("TextBlock", "TextLine", "String") and is_language_tag(language):
            node.set("LANG", language)
            stated += ["language"] if language_tag(language) == (thing.language or language) else []
        if tag in ("TextBlock", "TextLine") and thing.direction:
            node.set("BASEDIRECTION", thing.direction)
            stated.append("direction")
        if tag in _CONFIDENCE_KEYS and thing.confidence is not None and 0 <= thing.confidence <= 1:
            node.set(_CONFIDENCE_KEYS[tag], str(thing.confidence))
            stated.append("confidence")
        if tag == "TextLine":
            how = self._words(node, part)
        elif tag in _CONFIDENCE_KEYS:
            how = self._content(node, part)
        else:
            how = self._members(
                node, part, usual_language if tag == "ComposedBlock" and not thing.language else ""
            )
        self._note(part.id, self._layout.notes(part, stated, how))

    def _placed(self, parent: Node, tag: str, part: Part) -> Node:
        x0, y0, x1, y1 = bounds = enclose(part.outline)
        left, top, width, height = map(number_text, (x0, y0, x1 - x0, y1 - y0))
        node = _put(parent, tag, ID=part.id, HPOS=left, VPOS=top, WIDTH=width, HEIGHT=height)
        if part.baseline:
            node.set("BASELINE", points_text(part.baseline))
        if part.outline != corners(bounds):
            _put(_put(node, "Shape"), "Polygon", POINTS=points_text(part.outline))
        return node

    def _carrier(self, part: Part) -> Part:
        """Only a String has text, so one is made up for a line or block without words."""
        carrier = self._layout.wrapper("word" if part.tier == "line" else "line", part.outline)
        carrier.text = part.text
        return carrier

    def _members(self, node: Node, block: Part, usual_language: str) -> str:
        for part in block.parts or ([self._carrier(block)] if block.text else []):
            self._write(node, part, usual_language)
        if not (block.text and block.parts):
            return ""
        if block.text != block.text_of_parts:
            self._layout.say("Not written: a block's own text, where it differs from that of its lines.")
            return ""
        return "own"

    def _words(self, node: Node, line: Part) -> str:
        words = line.parts or [self._carrier(line)]
        texts = [word.text or word.text_of_parts for word in words]
        own = _gaps(line.text, texts) if line.text and line.parts else None
        if line.text and line.parts and own is None:
            self._layout.say("Not written: a line's own text, where it differs from that of its words.")
        begun = False
        for at, (word, text) in enumerate(zip(words, texts, strict=True)):
            if own[at] if own else text and begun:
                _put(node, "SP")
            begun = begun or bool(text)
            self._write(node, word, "")
        return "own" if own else ""

    def _content(self, node: Node, part: Part) -> str:
        text = part.text or part.text_of_parts
        node.set("CONTENT", text)
        if any(len(glyph.text) != 1 for glyph in part.parts):
            self._layout.say("Not written: a word's glyphs, since ALTO wants exactly one code point in each.")
            # The word keeps the text that they had.
            part.parts, part.text = [], text
        for glyph in part.parts:
            self._write(node, glyph, "")
        if text and not part.text:
            return "parts"
        return "word" if " " in text.strip() else ""
