"""Finds elements across a dataset. Summary rows narrow the items down, and only those are opened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from annotators.core.document import Document, Element
from annotators.core.errors import InputError
from annotators.core.report import Report
from review.workflow import filters, items, revisions
from review.workflow.datasets import Dataset
from review.workflow.filters import Criteria
from review.workflow.workspace import Actor
from storage import search
from storage.records import Item, folded


@dataclass(frozen=True, slots=True)
class Found:
    item: Item
    document: Document
    # Empty if the item matches as a whole, as for a finding on no element.
    elements: tuple[Element, ...]


def candidates(actor: Actor, dataset: Dataset, query: Criteria, report: Report) -> list[Item]:
    chosen = filters.resolved(actor.workspace, dataset, query, actor.member_id)
    with actor.reading() as tx:
        return search.items_with(tx, chosen, report.progress.check)


def found_in(
    actor: Actor, dataset: Dataset, query: Criteria, among: Sequence[Item], report: Report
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


def everything(actor: Actor, dataset: Dataset, query: Criteria, report: Report) -> Iterator[Found]:
    among = candidates(actor, dataset, query, report)
    report.progress.begin("Searching", len(among))
    return found_in(actor, dataset, query, among, report)


def item_ids(actor: Actor, dataset: Dataset, query: Criteria, report: Report) -> list[int]:
    """Of the items with a hit. Documents are opened only where two conditions must meet in one element."""
    if sum(map(bool, (query.label, query.text, query.finding))) > 1:
        return [one.item.id for one in everything(actor, dataset, query, report)]
    return [item.id for item in candidates(actor, dataset, query, report)]


def finding_codes(actor: Actor, dataset: Dataset) -> list[str]:
    with actor.reading() as tx:
        return search.finding_codes(tx, dataset.id)


def label_names(dataset: Dataset) -> list[str]:
    """The dataset's, and then those that kinds of element have of their own."""
    own = (name for kind in dataset.rules.element_types for name in kind.own_labels or ())
    return list(dict.fromkeys([*(label.name for label in dataset.labels), *own]))
