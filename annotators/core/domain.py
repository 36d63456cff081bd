"""What a domain has to provide. docs/architecture.md says how to add one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from annotators.core.checks import common_findings
from annotators.core.codec import Codec
from annotators.core.document import Document, Element
from annotators.core.formats import Format
from annotators.core.geometry import Bounds
from annotators.core.labels import LabelSet
from annotators.core.report import Finding
from annotators.core.samples import Collection
from annotators.core.tools import Tool


@dataclass(frozen=True)
class Domain:
    key: str
    title: str
    element_types: tuple[type[Element], ...]
    tools: tuple[Tool, ...]
    # Besides Truthmark's own XML, which every domain gets. A function, to keep parsers out of start-up.
    formats: Callable[[], tuple[Format, ...]]
    # The domain's own checks. The extent is None where the source's size is unknown.
    findings: Callable[[Document, Bounds | None, LabelSet], Iterable[Finding]]
    # Generated sources with their truth, for the demo.
    examples: Callable[[int], Collection]

    @cached_property
    def codec(self) -> Codec:
        return Codec(self.element_types)

    def check(self, document: Document, width: int, height: int, labels: LabelSet) -> list[Finding]:
        """Errors, which block a submission, come first."""
        if document.answer == "unusable":
            return []
        extent = (0.0, 0.0, float(width), float(height)) if width and height else None
        found = [*common_findings(document, labels), *self.findings(document, extent, labels)]
        return sorted(found, key=lambda finding: finding.severity != "error")
