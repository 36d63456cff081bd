"""How the things on a page nest, and in which order they are read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Final, TypeAlias

from annotators.core.document import Document
from annotators.core.limits import MAX_NESTING
from annotators.domains.boxes.shapes import Thing

Children: TypeAlias = Mapping[str | None, list[Thing]]

# What stands between the texts of two neighbours of a level.
JOINTS: Final = {"block": "\n", "line": "\n", "word": " ", "glyph": ""}


def children_of(document: Document) -> Children:
    """In reading order. Those without a parent are under None."""
    children: defaultdict[str | None, list[Thing]] = defaultdict(list)
    for thing in document.of_kind(Thing):
        children[thing.parent if thing.parent in document.positions else None].append(thing)
    return dict(children)


def readable_children_of(document: Document) -> Children:
    """Without what is marked "don't care"."""
    return {
        parent: [thing for thing in things if not thing.dont_care]
        for parent, things in children_of(document).items()
    }


def in_reading_order(document: Document) -> Iterator[Thing]:
    """Each thing, followed by all that is within it."""
    children = children_of(document)
    waiting = children.get(None, [])[::-1]
    while waiting:
        thing = waiting.pop()
        yield thing
        waiting += children.get(thing.id, [])[::-1]


def ancestors(document: Document, thing: Thing) -> Iterator[Thing]:
    """From its parent outwards."""
    for _ in range(MAX_NESTING):
        parent = document.get(thing.parent) if thing.parent and thing.parent in document.positions else None
        if not isinstance(parent, Thing):
            return
        yield (thing := parent)


def text_of(thing: Thing, children: Children) -> str:
    """Its own text, or else that of its parts."""
    parts = [part for part in children.get(thing.id, []) if part.tier]
    if thing.text or not parts:
        return thing.text
    return JOINTS[parts[0].tier].join(filter(None, (text_of(part, children) for part in parts)))


def language_of(document: Document, thing: Thing, dataset_language: str = "") -> str:
    return next(
        (one.language for one in (thing, *ancestors(document, thing)) if one.language), dataset_language
    )
