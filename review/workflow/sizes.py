"""Sizes as summary rows hold them. Step n is a longer side from 2ⁿ up to 2ⁿ⁺¹, in the source's units."""

import math
from collections.abc import Iterator

from annotators.core.document import Document, Element


def measured(document: Document) -> Iterator[tuple[Element, int]]:
    """The elements with their steps. A link's length says nothing about it."""
    for element in document.elements:
        if not element.ends and (extent := element.extent(document)):
            left, top, right, bottom = extent
            yield element, math.frexp(max(right - left, bottom - top, 1))[1] - 1


def group(element: Element) -> str:
    """What it is compared with."""
    return element.label or element.kind


def value(element: Element, step: int) -> str:
    return f"{step} {group(element)}"


def parsed(stored: str) -> tuple[str, int] | None:
    """On a server any member can write a row, so it may be nonsense."""
    step, _, label = stored.partition(" ")
    return (label, int(step)) if step.isdecimal() and len(step) < 3 else None
