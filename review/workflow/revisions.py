"""Writing revisions: the only way in which work passes from one member to another."""

from collections import Counter
from collections.abc import Iterable

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.report import Finding
from review.workflow import datasets, drafts, items
from review.workflow.datasets import Dataset
from review.workflow.drafts import Work
from review.workflow.errors import Incomplete, Refused
from review.workflow.workspace import Actor, clean_text
from storage import drafts as stored_drafts
from storage import history
from storage import items as stored_items
from storage.history import NewRevision, SummaryRow
from storage.records import Item
from storage.store import Transaction


def check(dataset: Dataset, item: Item, document: Document) -> list[Finding]:
    return dataset.rules.check(document, item.width, item.height, dataset.labels)


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def submit(actor: Actor, work: Work) -> list[Finding]:
    """Returns the warnings. If it is refused, the work stays as the member's draft."""
    with actor.reading() as tx:
        item = stored_items.get(tx, work.item_id)
        dataset = datasets.load(tx, item.dataset_id)
    return _submit(actor, dataset, item, work)


def _submit(actor: Actor, dataset: Dataset, item: Item, work: Work) -> list[Finding]:
    document = dataset.labels.current(work.document)
    findings = check(dataset, item, document)
    try:
        if errors := errors_in(findings):
            raise Incomplete(errors, item.name)
        with actor.writing(item.name) as tx:
            number = work.base + 1
            now = datasets.load(tx, item.dataset_id)
            append(tx, actor, now, item, number, document, findings, active_seconds=work.active_seconds)
            history.add_authors(tx, item.id, number, work.borrowed, "pasted")
            drafts.clear(tx, actor, work)
            stored_items.release(tx, actor.member_id)
    except (Refused, Incomplete):
        drafts.save(actor, work)
        raise
    return findings


def submit_stored(actor: Actor, item_id: int) -> list[Finding]:
    """Submits the member's draft or, without one, the current revision as it is."""
    with actor.reading() as tx:
        item = stored_items.get(tx, item_id)
        dataset = datasets.load(tx, item.dataset_id)
        own = [row for row in stored_drafts.of_member(tx, actor.member_id, [item_id]) if not row.set_aside]
        if own:
            work = drafts.work_on(own[0], items.read_document(dataset, own[0].document, item.name))
        elif item.head == 0:
            raise InputError("There is nothing to submit: nothing was drawn or imported.", item.name)
        elif item.state == "in-review" and item.quorum == dataset.quorum:
            raise InputError("There is nothing to submit: it is in review, and you have no draft.", item.name)
        else:
            work = Work(item.id, item.head, items.document_at(tx, dataset, item, item.head))
    return _submit(actor, dataset, item, work)


def append(
    tx: Transaction,
    actor: Actor,
    dataset: Dataset,
    item: Item,
    number: int,
    document: Document,
    findings: Iterable[Finding],
    *,
    submitted: bool = True,
    origin: str = "drawn",
    active_seconds: float = 0.0,
    notes: str = "",
) -> None:
    """The guards refuse a stale number, and make the writer an author."""
    new = NewRevision(
        item_id=item.id,
        number=number,
        author_id=actor.member_id,
        submitted=submitted,
        quorum=dataset.quorum,
        origin=origin,
        answer=document.answer,
        source=item.source,
        label_set_version=dataset.label_set_version,
        guideline_version=dataset.guideline_version,
        active_seconds=active_seconds,
        notes=clean_text(notes),
        document=dataset.rules.codec.encode_checked(document),
    )
    history.add_revision(tx, new, _summary(document, findings))


def _summary(document: Document, findings: Iterable[Finding]) -> list[SummaryRow]:
    """What search and team figures read in place of the document."""
    counted = Counter(("label", element.label) for element in document.elements if element.label)
    counted.update(("text", clean_text(element.text)) for element in document.elements if element.text)
    counted.update(("finding", finding.code) for finding in findings)
    return [SummaryRow(kind, value, amount) for (kind, value), amount in counted.items()]
