"""Gives many elements another label, through one ordinary revision of each item."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final, NamedTuple

from annotators.core import edits
from annotators.core.document import Document, Element
from annotators.core.errors import InputError
from annotators.core.report import Report
from review.quality.search import Found, label_names
from review.workflow import batches, datasets, items, revisions
from review.workflow.datasets import Dataset
from review.workflow.errors import Incomplete
from review.workflow.members import is_alone
from review.workflow.workspace import Actor
from storage import history, members, search
from storage.records import Item

_BATCH: Final = 500


class Target(NamedTuple):
    # As it was when the plan was made. If it has changed since, it is refused.
    item: Item
    element_ids: tuple[str, ...]

    @property
    def is_submitted(self) -> bool:
        """Work that its designer has yet to finish must not go to review as a side effect."""
        return self.item.state in ("in-review", "validated")


@dataclass(frozen=True, slots=True)
class Plan:
    label: str
    targets: tuple[Target, ...]
    elements: int
    # Each counts items.
    lose_validation: int
    lose_approvals: int
    become_stuck: int
    stay_unsubmitted: int
    have_drafts: int


def plan(actor: Actor, dataset: Dataset, hits: Iterable[Found], label: str) -> Plan:
    """Elements that have the label already, or whose kind cannot have it, are passed over."""
    known = dataset.labels.get(label)
    label = known.name if known else label
    if label not in label_names(dataset) or (known and known.retired):
        raise InputError(f"The dataset offers no label “{label}”.", dataset.name)
    with actor.reading() as tx:
        actor.require(tx, "designer")
    changing = ((hit.item, [e.id for e in hit.elements if _can_take(e, label, dataset)]) for hit in hits)
    targets = tuple(Target(item, tuple(ids)) for item, ids in changing if ids and item.state != "generated")
    sent = [target.item for target in targets if target.is_submitted]
    with actor.reading() as tx:
        everyone, stuck = members.all_members(tx), 0
        judges = {one.id for one in everyone if one.may("validator", dataset.id)} - {actor.member_id}
        for start in range(0, 0 if is_alone(everyone) else len(sent), _BATCH):
            for recorded in history.of_items(tx, [item.id for item in sent[start : start + _BATCH]]).values():
                stuck += len(judges - {author.member_id for author in recorded.authors}) < dataset.quorum
        drafted = search.with_drafts(tx, {target.item.id for target in targets})
    return Plan(
        *(label, targets, sum(len(target.element_ids) for target in targets)),
        lose_validation=sum(item.state == "validated" for item in sent),
        lose_approvals=sum(item.state == "in-review" and item.approvals > 0 for item in sent),
        become_stuck=stuck,
        stay_unsubmitted=len(targets) - len(sent),
        have_drafts=len(drafted),
    )


def carry_out(actor: Actor, dataset: Dataset, planned: Plan, report: Report) -> batches.Batch:
    """Each item is reopened, if need be, and revised in one transaction."""
    targets = {target.item.id: target for target in planned.targets}

    def revise(item: Item) -> None:
        target = targets[item.id]
        before = items.revision_document(actor.workspace, dataset, item, item.head)
        after = _relabelled(before, target, planned.label, dataset)
        findings = revisions.check(dataset, item, after, actor.workspace.source_bytes)
        if target.is_submitted and (errors := revisions.errors_in(findings)):
            raise Incomplete(errors, item.name)
        old = ", ".join(dict.fromkeys(f"“{one.label}”" for one in before.pick(target.element_ids)))
        note = f"Relabelled in bulk: {len(target.element_ids):,} from {old} to “{planned.label}”."
        with actor.writing(item.name) as tx:
            if item.state == "validated":
                history.add_reopening(tx, item.id, item.head, item.round + 1, actor.member_id, "rework", note)
            now = datasets.load(tx, dataset.id)
            revisions.append(
                *(tx, actor, now, item, item.head + 1, after, findings),
                submitted=target.is_submitted,
                origin="relabelled",
                notes=note,
            )

    return batches.run(actor, planned.targets, lambda target: target.item, revise, report)


def _can_take(element: Element, label: str, dataset: Dataset) -> bool:
    allowed = dataset.labels.numbers if element.own_labels is None else element.own_labels
    return label != element.label and label in allowed


def _relabelled(document: Document, target: Target, label: str, dataset: Dataset) -> Document:
    chosen = document.pick(target.element_ids)
    own = (element.with_own_label(label) for element in chosen if element.own_labels is not None)
    return document.put(*edits.relabelled(chosen, label, dataset.labels), *own)
