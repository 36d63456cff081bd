"""What the writers share: a file beside each image, and saying what is lost."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.files.encoding import NOT_XML
from annotators.core.files.output import Output
from annotators.core.files.placing import Placer, flat_names
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.flowchart.arranging import without_made_up_bends
from annotators.domains.flowchart.elements import META_NODES, TITLE, Edge, Node


@dataclass(frozen=True)
class Chart:
    """Every type is a listed one, and every edge has both its nodes."""

    sample: Sample
    image: str
    document: Document
    report: Report

    @property
    def nodes(self) -> list[Node]:
        return self.document.of_kind(Node)

    @property
    def edges(self) -> list[Edge]:
        return self.document.of_kind(Edge)

    @property
    def title(self) -> str:
        return str(self.document.properties.get(TITLE, ""))

    @property
    def meta_nodes(self) -> str:
        return str(self.document.properties.get(META_NODES, ""))

    def node_names(self) -> dict[str, str]:
        """By id. Unlike ids, they are valid in any language."""
        return {node.id: f"n{at}" for at, node in enumerate(self.nodes, 1)}

    def note(self, message: str, count: int = 1) -> None:
        if count:
            self.report.tally(self.sample.name, message, count)

    def lacks(self, what: str, count: int) -> None:
        self.note(f"This format has no place for {what}.", count)

    def lacks_bends(self) -> None:
        self.lacks("an edge's bends", sum(bool(edge.bends) for edge in self.edges))

    def lacks_geometry(self) -> None:
        self.lacks("a node's position and size", sum(node.known != "nothing" for node in self.nodes))
        self.lacks_bends()

    def printable(self, text: str) -> str:
        text, count = NOT_XML.subn("\ufffd", text)
        self.note("A control character, which this format cannot hold, was written as U+FFFD.", count)
        return text


def write_charts(
    suffix: str,
    content: Callable[[Chart, WriteOptions], bytes],
    collection: Collection,
    output: Output,
    options: WriteOptions,
    report: Report,
) -> None:
    placer = Placer(flat_names(collection), output, options, report)
    for sample in collection.samples:
        placed, count = placer.place(sample), 0
        if sample.document:
            document = without_made_up_bends(sample.document, (0, 0, sample.width, sample.height))
            chart = Chart(sample, placed.image, _sound(document, sample.name, report), report)
            elements = chart.document.elements
            chart.lacks(
                "an element's attributes, parent, group or confidence",
                sum(
                    bool(e.attributes or e.parent) or (e.group, e.confidence) != (None, None)
                    for e in elements
                ),
            )
            chart.lacks(
                "an item's other properties", len(chart.document.properties.keys() - {TITLE, META_NODES})
            )
            output.write(placed.stem + suffix, content(chart, options))
            count = len(elements)
        report.wrote(count)


def _sound(document: Document, where: str, report: Report) -> Document:
    elements = []
    for element in document.elements:
        if isinstance(element, Edge) and len(element.nodes(document)) < 2:
            report.tally(where, "An edge that lacks one of its nodes was left out.")
        elif element.label in (element.own_labels or ()):
            elements.append(element)
        else:
            report.tally(where, "An element without a listed type was written as “unknown”.")
            elements.append(replace(element, label="unknown"))
    return Document(tuple(elements), document.answer, document.properties)
