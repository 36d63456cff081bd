"""What differs between two documents, by element id. Undo, the journal and the canvas all use it."""

from itertools import compress, count
from operator import is_not

from msgspec import Struct

from annotators.core.document import Answer, Document, Element, Value


class Change(Struct, frozen=True):
    removed: tuple[str, ...]
    # New and altered elements with their positions in the later document, in rising order.
    placed: tuple[tuple[int, Element], ...]
    answer: Answer
    properties: dict[str, Value]

    @property
    def touched(self) -> set[str]:
        return {*self.removed, *(element.id for _, element in self.placed)}

    def apply(self, document: Document) -> Document:
        touched = self.touched
        elements = [element for element in document.elements if element.id not in touched]
        for position, element in self.placed:
            elements.insert(position, element)
        return Document(tuple(elements), self.answer, self.properties)


def difference(before: Document, after: Document) -> Change:
    old, new = before.elements, after.elements
    # Most edits leave the others in place and share them, so identity finds the change quickly.
    unequal = list(compress(count(), map(is_not, old, new)))
    if len(old) <= len(new) and all(old[at].id == new[at].id for at in unequal):
        altered = [at for at in unequal if old[at] != new[at]]
        placed = tuple((at, new[at]) for at in (*altered, *range(len(old), len(new))))
        return Change((), placed, after.answer, after.properties)

    removed = tuple(element.id for element in old if element.id not in after.positions)
    moved, last = [], -1
    for at, element in enumerate(new):
        was = before.positions.get(element.id, -1)
        if was > last and (old[was] is element or old[was] == element):
            last = was
        else:
            moved.append((at, element))
    return Change(removed, tuple(moved), after.answer, after.properties)
