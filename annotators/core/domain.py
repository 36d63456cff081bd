"""What a domain has to provide. docs/adding-a-domain.md says how to add one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias

from annotators.core.checks import Setting, common_findings
from annotators.core.codec import Codec
from annotators.core.document import Document, Element, Look
from annotators.core.formats import Format
from annotators.core.ink import Ink
from annotators.core.labels import Attribute, LabelSet
from annotators.core.report import Finding
from annotators.core.samples import Collection
from annotators.core.tools import Action, Tool

if TYPE_CHECKING:
    from annotators.core.metrics import Metric
    from annotators.core.pairing import Pairing

Looks: TypeAlias = Callable[[Element, Document, Ink | None], Look]
# The families of edits that the window offers wherever they make sense.
Ability: TypeAlias = Literal["move", "copy", "turn", "group", "text"]


@dataclass(frozen=True)
class Domain:
    key: str
    title: str
    element_types: tuple[type[Element], ...]
    tools: tuple[Tool, ...]
    # Besides Truthmark's own XML, which every domain gets. A function, to keep parsers out of start-up.
    formats: Callable[[], tuple[Format, ...]]
    # The domain's own checks.
    findings: Callable[[Document, Setting], Iterable[Finding]]
    # Generated sources with their truth, for the demo.
    examples: Callable[[int], Collection]
    # Which elements of two designers are the same thing.
    pairing: Callable[[], "Pairing"]
    source: Literal["image", "ink"] = "image"
    actions: tuple[Action, ...] = ()
    metrics: Callable[[], "tuple[Metric, ...]"] = tuple
    # None draws each element's marks in the colour of its label.
    look: Looks | None = None
    abilities: frozenset[Ability] = frozenset({"move", "copy", "turn", "group", "text"})
    # The fields of an element, beyond label and text, that the window offers; by the struct's names.
    fields: Callable[[Element, LabelSet], Sequence[Attribute]] = lambda element, labels: ()
    # What a new dataset starts with.
    labels: LabelSet = field(default_factory=LabelSet)
    guideline: str = ""
    # For a domain whose labels are signs: each as a palette shows it.
    glyph: Callable[[str], str] | None = None
    # Completes a document that was read without its source.
    placed_on: Callable[[Document, Setting], Document] | None = None
    # For a domain whose datasets can have a grammar: raises InputError unless the text is one.
    check_grammar: Callable[[str], object] | None = None
    # Further datasets for the demo, each made like `examples`.
    more_examples: tuple[Callable[[int], Collection], ...] = ()
    # For a domain that proposes elements: `Context.deleted` then also gives what was removed on other days.
    remembers_deleted: bool = False

    @property
    def has_labels(self) -> bool:
        return any(kind.own_labels is None for kind in self.element_types)

    @cached_property
    def codec(self) -> Codec:
        return Codec(self.element_types)

    def check(
        self, document: Document, width: int, height: int, labels: LabelSet, ink: Ink | None = None
    ) -> list[Finding]:
        """Errors, which block a submission, come first."""
        if document.answer == "unusable":
            return []
        setting = Setting.of(width, height, labels, ink)
        found = [*common_findings(document, labels), *self.findings(document, setting)]
        return sorted(found, key=lambda finding: finding.severity != "error")
