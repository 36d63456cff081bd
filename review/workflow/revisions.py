"""Writing revisions: the only way in which work passes from one member to another."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.ink import Ink
from annotators.core.report import Finding
from annotators.core.suggestions import all_accepted, credit
from review.quality import blind
from review.workflow import datasets, drafts, items, sizes, sources
from review.workflow.datasets import Dataset
from review.workflow.drafts import Work
from review.workflow.errors import Incomplete, Refused
from review.workflow.workspace import Actor, clean_text
from storage import attempts, history, predictions
from storage import drafts as stored_drafts
from storage.blobs import PURGED
from storage.history import NewRevision, SummaryRow
from storage.records import Item
from storage.store import Transaction


def check(dataset: Dataset, item: Item, document: Document, load: Callable[[str], bytes]) -> list[Finding]:
    """`load` gives a source by its hash. Only ink is looked at."""
    ink = ink_of(dataset, item, load)
    return dataset.rules.check(document, item.width, item.height, dataset.labels, ink)


def ink_of(dataset: Dataset, item: Item, load: Callable[[str], bytes]) -> Ink | None:
    if dataset.rules.source != "ink" or item.source == PURGED:
        return None
    from annotators.core.inkml import read_ink

    return read_ink(load(item.source), item.name)


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def submit(actor: Actor, work: Work) -> list[Finding]:
    """Returns the warnings. If it is refused, the work stays as the member's draft.

    After a dropped connection it may be sent again: what was saved the first time counts, once.
    """
    return _submit(actor, *actor.at_once(lambda tx: datasets.with_item(tx, work.item_id)), work)


def _submit(actor: Actor, dataset: Dataset, item: Item, work: Work, note: str = "") -> list[Finding]:
    document = dataset.labels.current(work.document)
    if dataset.rules.placed_on and (ink := ink_of(dataset, item, actor.workspace.source_bytes)):
        # The ink may have been replaced, and each symbol notes where its strokes lie.
        document = dataset.rules.placed_on(document, Setting(ink.bounds, dataset.labels, ink))
    findings = check(dataset, item, document, actor.workspace.source_bytes)
    try:
        if sources.is_replaced(item, work.drawn_on):
            raise Refused("source-replaced", item.name)
        if errors := errors_in(findings):
            raise Incomplete(errors, item.name)
        if work.base == 0 and item.head and (served := actor.at_once(partial(drafts.serving, actor, item))):
            ink = ink_of(dataset, item, actor.workspace.source_bytes)
            blind.store(actor, dataset, item, served, work, ink)
            return findings
        with actor.writing(item.name) as tx:
            number = work.base + 1
            append(
                *(tx, actor, dataset, item, number, document, findings),
                active_seconds=work.active_seconds,
                notes=note or _restoring_note(tx, dataset, item, work.restored, document),
            )
            history.add_authors(tx, item.id, number, work.borrowed, "pasted")
            drafts.clear(tx, actor, work)
    except (Refused, Incomplete) as error:
        if isinstance(error, Refused) and error.code == "quorum":
            # An admin changed it a moment ago.
            return submit(actor, work)
        if isinstance(error, Refused) and error.code == "blind" and blind.abandon(actor, item):
            # The work began from a revision, so the member has seen it.
            return submit(actor, work)
        if not _is_saved(actor, dataset, item, work.base + 1, document):
            if not note:
                # Otherwise the member has drawn nothing, and a draft would pass for their work.
                drafts.save(actor, work)
            raise
    return findings


def _restoring_note(tx: Transaction, dataset: Dataset, item: Item, number: int, document: Document) -> str:
    if not 0 < number <= item.head:
        return ""
    same = items.document_at(tx, dataset, item, number) == document
    return f"Restored revision {number}{'' if same else ', and changed it'}."


def _is_saved(actor: Actor, dataset: Dataset, item: Item, number: int, document: Document) -> bool:
    stored = actor.at_once(lambda tx: history.submitted_by(tx, item.id, number, actor.member_id))
    return stored is not None and items.read_document(dataset, stored, item.name) == document


def submit_stored(actor: Actor, item_id: int) -> list[Finding]:
    """Submits the member's draft or, without one, the current revision. A prediction is thereby accepted."""
    said = ""
    with actor.reading() as tx:
        dataset, item = datasets.with_item(tx, item_id)
        own = [row for row in stored_drafts.of_member(tx, actor.member_id, [item_id]) if not row.set_aside]
        if own:
            drawn_on = sources.stamp_under(history.of_items(tx, [item.id])[item.id], item, own[0])
            work = drafts.work_on(own[0], items.read_document(dataset, own[0].document, item.name), drawn_on)
        elif item.head == 0 or attempts.is_hidden(tx, item.id, actor.member_id):
            raise InputError("There is nothing to submit: nothing was drawn or imported.", item.name)
        elif item.state == "in-review" and item.quorum == dataset.quorum:
            raise InputError("There is nothing to submit: it is in review, and you have no draft.", item.name)
        else:
            document = items.document_at(tx, dataset, item, item.head)
            if predicted := predictions.current(tx, [item.id]).get(item.id):
                document = all_accepted(document)
                said = f"The prediction of {predicted.model} was accepted unopened, as it is."
            work = Work(item.id, item.head, document)
    return _submit(actor, dataset, item, work, said)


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
    new = revision_of(
        *(actor, dataset, item, number, document),
        submitted=submitted,
        origin=origin,
        active_seconds=active_seconds,
        notes=notes,
    )
    history.add_revisions(tx, [(new, summary(document, findings))])


def revision_of(
    actor: Actor,
    dataset: Dataset,
    item: Item,
    number: int,
    document: Document,
    *,
    submitted: bool,
    origin: str,
    active_seconds: float = 0.0,
    notes: str,
) -> NewRevision:
    return NewRevision(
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
        notes=clean_text("\n".join(filter(None, (notes, credit(document))))),
        document=dataset.rules.codec.encode_checked(document),
    )


def summary(document: Document, findings: Iterable[Finding]) -> list[SummaryRow]:
    """What search and team figures read in place of the document."""
    counted = Counter(("label", element.label) for element in document.elements if element.label)
    counted.update(("text", clean_text(element.text)) for element in document.elements if element.text)
    counted.update(("suggested", clean_text(e.suggested_by)) for e in document.elements if e.suggested_by)
    counted.update(("size", sizes.value(e, step)) for e, step in sizes.measured(document))
    counted.update(("finding", finding.code) for finding in findings)
    return [SummaryRow(kind, value, amount) for (kind, value), amount in counted.items()]
