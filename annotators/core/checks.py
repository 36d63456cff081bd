"""The checks that hold in every domain."""

from collections.abc import Iterator

from msgspec import Struct

from annotators.core.document import Document, Element
from annotators.core.geometry import Bounds
from annotators.core.ink import Ink
from annotators.core.labels import LabelSet
from annotators.core.report import Finding, Severity


class Setting(Struct, frozen=True):
    """What a document is checked against."""

    # None where the source's size is unknown.
    extent: Bounds | None
    labels: LabelSet
    # None if the source is an image, or is missing.
    ink: Ink | None = None

    @staticmethod
    def of(width: int, height: int, labels: LabelSet, ink: Ink | None = None) -> "Setting":
        """Ink has its own bounds. A size of 0 is unknown."""
        extent = (0.0, 0.0, float(width), float(height)) if width and height else None
        return Setting(ink.bounds if ink else extent, labels, ink)


def finding_on(element: Element, severity: Severity, code: str, problem: str) -> Finding:
    kind = element.kind.replace("-", " ")
    subject = (
        f"The {kind} “{element.label}”" if element.label else f"{'An' if kind[0] in 'aeiou' else 'A'} {kind}"
    )
    return Finding(severity, f"{subject} {problem}", code=code, element_id=element.id)


def common_findings(document: Document, labels: LabelSet) -> Iterator[Finding]:
    if document.is_blank:
        yield Finding("error", "Nothing is drawn. Draw something, or answer “Nothing here”.", code="empty")
    if document.answer == "nothing" and document.elements:
        yield Finding("error", "The answer is “Nothing here”, but something is drawn.", code="not-empty")
    if pending := [element.id for element in document.elements if element.pending]:
        count = f"{len(pending):,} suggestions wait" if len(pending) > 1 else "A suggestion waits"
        yield Finding("error", f"{count} to be accepted or deleted.", code="pending", element_id=pending[0])
    for element in document.elements:
        if not all(end in document.positions for end in element.ends):
            yield finding_on(element, "error", "missing-end", "links something that is not there.")
        label = labels.get(element.label) if element.own_labels is None else None
        if label is None:
            continue
        if label.retired:
            yield finding_on(element, "warning", "retired-label", "has a retired label.")
        if label.has_text and element.wants_text and not element.text.strip():
            yield finding_on(element, "warning", "empty-text", "has no text.")
        for attribute in label.attributes:
            value = element.attributes.get(attribute.name)
            if value is not None and not attribute.accepts(value):
                problem = f"has “{value}” for “{attribute.name}”, which the label does not allow."
                yield finding_on(element, "warning", "bad-attribute", problem)
