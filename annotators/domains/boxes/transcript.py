"""What is typed on a page: the rows of each level, and edits that keep the levels in step."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Final

from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from annotators.core.document import Document
from annotators.core.editing import Editor
from annotators.core.labels import Label, LabelSet
from annotators.domains.boxes.shapes import LEVELS, Thing, WholeImage
from annotators.domains.boxes.structure import (
    JOINTS,
    Children,
    ancestors,
    children_of,
    in_reading_order,
    text_of,
)

# In the order in which they are preferred. "text" and "label" are those of the whole image.
TITLES: Final = {
    "line": "Lines",
    "word": "Words",
    "other": "Other shapes",
    "block": "Blocks",
    "glyph": "Glyphs",
    "text": "Text of the image",
    "label": "Label of the image",
}


def rows_by_level(document: Document) -> dict[str, list[Thing]]:
    """Only the levels that there are. With nothing drawn, they are the whole image's, and empty."""
    rows: defaultdict[str, list[Thing]] = defaultdict(list)
    for thing in in_reading_order(document):
        rows["text" if isinstance(thing, WholeImage) else thing.tier or "other"].append(thing)
    if not rows or "text" in rows:
        rows["label"] = rows["text"]
    return {level: rows[level] for level in TITLES if level in rows}


def usual_level(rows: Mapping[str, list[Thing]], labels: LabelSet) -> str:
    """The one that carries the text, or else wants it."""
    asking = {label.name for label in labels if is_for_text(label)}
    carrying = (level for level, things in rows.items() if any(thing.text for thing in things))
    wanting = (level for level, things in rows.items() if any(thing.label in asking for thing in things))
    if found := next(carrying, "") or next(wanting, ""):
        return found
    first = next(iter(rows))
    return "label" if first == "text" and labels.offered and (rows[first] or not asking) else first


def is_for_text(label: Label) -> bool:
    return not label.retired and (label.has_text or label.name.lower() in LEVELS)


def with_text(document: Document, thing: Thing, text: str, children: Children) -> Document:
    """Its parts and what holds it change too, where they agreed with it and the place is certain."""
    changed = [*_downwards(thing, text, children)]
    for parent in ancestors(document, thing):
        parts = _parts(parent, children)
        if thing not in parts:
            break
        texts = [text_of(part, children) for part in parts]
        whole = _spliced(text_of(parent, children), texts, parts.index(thing), text, JOINTS[parts[0].tier])
        if whole is None:
            break
        if parent.text and whole != parent.text:
            changed.append(replace(parent.accepted(), text=whole))
        thing, text = parent, whole
    return document.put(*changed)


def accepted(document: Document, thing: Thing) -> Document:
    """With all that is within it, and with each holder in which nothing else waits."""
    children, within = children_of(document), {thing.id: thing}
    waiting = [thing]
    while waiting:
        parts = [part for part in children.get(waiting.pop().id, []) if part.id not in within]
        within |= {part.id: part for part in parts}
        waiting += parts
    for parent in ancestors(document, thing):
        if any(part.pending and part.id not in within for part in children[parent.id]):
            break
        within[parent.id] = parent
    return document.put(*(one.accepted() for one in within.values() if one.pending))


class Typist:
    """Works each key out from the document as it was before the first, since half-typed text fits nothing."""

    def __init__(self) -> None:
        self._id = ""
        self._before = self._after = Document()
        self._children: Children = {}

    def type(self, editor: Editor, thing_id: str, text: str) -> None:
        if thing_id != self._id or editor.document is not self._after:
            self._id, self._before, self._children = thing_id, editor.document, children_of(editor.document)
        thing = self._before.get(thing_id)
        assert isinstance(thing, Thing)
        editor.apply(with_text(self._before, thing, text, self._children), merge=f"text {thing_id}")
        self._after = editor.document


def _parts(thing: Thing, children: Children) -> list[Thing]:
    """Those of a lower level, so that nothing goes round or deep."""
    rank = LEVELS.index(thing.tier) if thing.tier else -1
    return [part for part in children.get(thing.id, []) if part.tier and LEVELS.index(part.tier) > rank]


def _downwards(thing: Thing, text: str, children: Children) -> Iterator[Thing]:
    parts = _parts(thing, children)
    olds = [text_of(part, children) for part in parts]
    fits = False
    if parts and all(olds):
        joint = JOINTS[parts[0].tier]
        news = _cut(text, joint)
        fits = len(news) == len(parts) and _cut(text_of(thing, children), joint) == olds
        fits = fits and not _shifted(olds, news, joint)
        for part, old, new in zip(parts, olds, news, strict=True) if fits else ():
            if new != old:
                yield from _downwards(part, new, children)
    # What had its text from its parts needs none of its own as long as they can hold it.
    yield replace(thing.accepted(), text="" if fits and not thing.text else text)


def _shifted(olds: Sequence[str], news: Sequence[str], joint: str) -> bool:
    """As when one word is dropped and another added: as many as before, but not each in its box."""
    apart = sum(Levenshtein.distance(old, new) for old, new in zip(olds, news, strict=True))
    return apart > Levenshtein.distance(joint.join(olds), joint.join(news))


def _cut(text: str, joint: str) -> list[str]:
    return [piece for piece in text.split(joint) if piece] if joint else list(text)


def _spliced(whole: str, texts: Sequence[str], at: int, new: str, joint: str) -> str | None:
    if whole == joint.join(filter(None, texts)):
        return joint.join(filter(None, (*texts[:at], new, *texts[at + 1 :])))
    # Spaced otherwise, as where a comma is a word of its own.
    end = 0
    for text in texts[: at + 1]:
        start = whole.find(text, end)
        if not text or start < 0 or whole[end:start].strip():
            return None
        end = start + len(text)
    return whole[: end - len(texts[at])] + new + whole[end:]
