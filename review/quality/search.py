"""Finds elements across a dataset. Summary rows narrow the items down, and only those are opened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from annotators.core.document import Document, Element
from annotators.core.errors import InputError
from annotators.core.report import Report
from review.workflow import items, revisions
from review.workflow.datasets import Dataset
from review.workflow.workspace import Actor
from storage import search
from storage.listing import Filter
from storage.records import Item, State, folded


@dataclass(frozen=True, slots=True)
class Query:
    """What is left empty matches everything."""

    label: str = ""
    text: str = ""
    author_id: int | None = None
    state: State | None = None
    # The code of a finding that the checks gave when the revision was written.
    finding: str = ""
    # Only what the member may still judge.
    judgeable: bool = False


@dataclass(frozen=True, slots=True)
class Found:
    item: Item
    document: Document
    # Empty if the item matches as a whole, as for a finding on no element.
    elements: tuple[Element, ...]


def candidates(actor: Actor, dataset: Dataset, query: Query, report: Report) -> list[Item]:
    known = dataset.labels.get(query.label)
    names = (known.name, *known.former_names) if known else (query.label,) * bool(query.label)
    chosen = Filter(
        *(dataset.id, actor.member_id, query.state),
        having=("judgeable",) if query.judgeable else (),
        label=names,
        author_id=query.author_id,
    )
    with actor.reading() as tx:
        return search.items_with(tx, chosen, query.text.strip(), query.finding, report.progress.check)


def found_in(
    actor: Actor, dataset: Dataset, query: Query, among: Sequence[Item], report: Report
) -> Iterator[Found]:
    """All conditions must hold for one element, not merely within one item."""
    known, text = dataset.labels.get(query.label), folded(query.text.strip())
    label = known.name if known else query.label
    for item in among:
        report.progress.step()
        try:
            document = items.revision_document(actor.workspace, dataset, item, item.head)
            elements = [e for e in document.elements if label in ("", e.label) and text in folded(e.text)]
            if query.finding:
                findings = revisions.check(dataset, item, document, actor.workspace.source_bytes)
                if ids := {one.element_id for one in findings if one.code == query.finding} - {None}:
                    elements = [element for element in elements if element.id in ids]
                elif not (label or text):
                    elements = []
        except InputError as error:
            report.error(item.name, error.message)
            continue
        if elements or not (label or text):
            yield Found(item, document, tuple(elements))


def everything(actor: Actor, dataset: Dataset, query: Query, report: Report) -> Iterator[Found]:
    among = candidates(actor, dataset, query, report)
    report.progress.begin("Searching", len(among))
    return found_in(actor, dataset, query, among, report)


def finding_codes(actor: Actor, dataset: Dataset) -> list[str]:
    with actor.reading() as tx:
        return search.finding_codes(tx, dataset.id)


def label_names(dataset: Dataset) -> list[str]:
    """The dataset's, and then those that kinds of element have of their own."""
    own = (name for kind in dataset.rules.element_types for name in kind.own_labels or ())
    return list(dict.fromkeys([*(label.name for label in dataset.labels), *own]))
