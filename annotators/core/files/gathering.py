"""The annotations of one image while they are being read."""

from dataclasses import dataclass, field
from typing import Any, Final, get_args

from msgspec.structs import replace

from annotators.core.document import Answer, Document, Element, Value
from annotators.core.errors import InputError
from annotators.core.inkml import InkFile
from annotators.core.limits import MAX_ELEMENTS, MAX_NESTING
from annotators.core.report import Report
from annotators.core.samples import Provenance, State

_UNVALIDATED: Final = tuple(one for one in get_args(State) if one != "validated")


@dataclass
class Gathering:
    where: str
    report: Report
    # Of the picture that the coordinates belong to; 0 if unknown.
    width: int
    height: int
    elements: dict[str, Element] = field(default_factory=dict)
    properties: dict[str, Value] = field(default_factory=dict)
    # None leaves it to the content: annotations that list nothing say "nothing here".
    answer: Answer | None = None
    provenance: Provenance | None = None
    tags: tuple[tuple[str, str], ...] = ()
    annotated: bool = True
    partial: bool = False
    # None if the source is an image, or is missing.
    ink_file: InkFile | None = None

    @property
    def next_id(self) -> str:
        return f"e{len(self.elements) + 1}"

    def expect(self, count: int) -> None:
        if count > MAX_ELEMENTS:
            raise InputError(f"An item can have at most {MAX_ELEMENTS:,} elements; this has {count:,}.")

    def add(self, element: Element) -> None:
        if element.id in self.elements:
            raise InputError(f"Another element has the id “{element.id}” already.")
        check_name(element.label)
        for name in element.attributes:
            check_name(name)
        check_text(element.text + "".join(v for v in element.attributes.values() if isinstance(v, str)))
        self.elements[element.id] = element

    def take(self, document: Document | None) -> None:
        """For a reader that makes the whole document at once."""
        self.annotated = document is not None
        if document:
            self.expect(len(document.elements))
            self.properties = document.properties
            for element in document.elements:
                self.add(element)

    def skip(self, where: str, error: InputError) -> None:
        """One object is lost, and the rest of the file goes on."""
        self.report.progress.check()
        self.report.error(error.where or where, error.message)
        self.partial = True

    def note(self, message: str, count: int = 1) -> None:
        self.report.tally(self.where, message, count)

    def mark_unvalidated(self, state: Any) -> None:
        """From what a file says of `Sample.unvalidated`. It lives on through a conversion."""
        if state in _UNVALIDATED:
            self.provenance = Provenance(state)
            self.note("The item was not validated when it was exported.")

    def document(self) -> Document | None:
        # A file of which nothing could be read does not say that nothing is there.
        if not self.annotated or (self.partial and not self.elements):
            return None
        self.expect(len(self.elements))
        elements = tuple(map(self._with_sound_parent, self.elements.values()))
        answer: Answer = self.answer if self.answer is not None else "" if elements else "nothing"
        return Document(elements, answer, self.properties)

    def _with_sound_parent(self, element: Element) -> Element:
        if element.parent is not None and element.parent not in self.elements:
            self.note("An element's parent is missing, so it now stands alone.")
            return replace(element, parent=None)
        above: Element | None = element
        for _ in range(MAX_NESTING + 1):
            if above is None or above.parent is None:
                return element
            above = self.elements.get(above.parent)
        raise InputError(f"Elements are their own parents, or nested more than {MAX_NESTING} deep.")


def check_text(text: str) -> None:
    try:
        text.encode()
    except UnicodeError as error:
        raise InputError("A text holds half of a Unicode surrogate pair, which is no character.") from error


def check_name(name: str) -> None:
    check_text(name)
    if "\0" in name:
        raise InputError("A name or label holds a NUL character.")
