"""The checks that hold in every domain."""

from collections.abc import Iterator

from annotators.core.document import Document, Element
from annotators.core.labels import LabelSet
from annotators.core.report import Finding, Severity


def finding_on(element: Element, severity: Severity, code: str, problem: str) -> Finding:
    kind = element.kind.replace("-", " ")
    subject = f"The {kind} “{element.label}”" if element.label else f"A {kind}"
    return Finding(severity, f"{subject} {problem}", code=code, element_id=element.id)


def common_findings(document: Document, labels: LabelSet) -> Iterator[Finding]:
    if document.is_blank:
        yield Finding("error", "Nothing is drawn. Draw something, or answer “Nothing here”.", code="empty")
    if document.answer == "nothing" and document.elements:
        yield Finding("error", "The answer is “Nothing here”, but something is drawn.", code="not-empty")
    for element in document.elements:
        label = labels.get(element.label)
        if label is None:
            continue
        if label.retired:
            yield finding_on(element, "warning", "retired-label", "has a retired label.")
        if label.has_text and not element.text.strip():
            yield finding_on(element, "warning", "empty-text", "has no text.")
        for attribute in label.attributes:
            value = element.attributes.get(attribute.name)
            if value is not None and not attribute.accepts(value):
                problem = f"has “{value}” for “{attribute.name}”, which the label does not allow."
                yield finding_on(element, "warning", "bad-attribute", problem)
