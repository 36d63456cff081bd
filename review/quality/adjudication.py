"""Settling a blind duplicate that disagrees with its item, by one revision that is built from both."""

from dataclasses import dataclass

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.merging import Versions, compared
from annotators.core.report import Finding
from review.workflow import datasets, drafts, items, revisions, sources
from review.workflow.drafts import Work
from review.workflow.errors import REASONS, Incomplete, Refused
from review.workflow.items import ItemView
from review.workflow.workspace import Actor, Workspace
from storage import adjudication as stored
from storage import history
from storage.records import Member


@dataclass(frozen=True)
class Case:
    view: ItemView
    # The first is the current revision, so that corrections made since the duplicate are not lost.
    versions: Versions
    setting: Setting
    second_designer: Member

    @property
    def first_designer(self) -> Member:
        return self.view.members[self.view.history.revisions[-1].author_id]

    def findings(self, document: Document) -> list[Finding]:
        dataset, item = self.view.dataset, self.view.item
        return dataset.rules.check(document, item.width, item.height, dataset.labels, self.setting.ink)


def waiting(workspace: Workspace, dataset_id: int) -> list[int]:
    """The ids of the items that await adjudication, in the list's order."""
    return workspace.store.at_once(lambda tx: stored.waiting(tx, dataset_id))


def case_of(actor: Actor, item_id: int) -> Case:
    view = items.view(actor, item_id)
    dataset, item = view.dataset, view.item
    duplicate = actor.at_once(lambda tx: stored.duplicate_of(tx, item_id))
    if duplicate is None or not view.listed.disputed:
        raise InputError("This item does not await adjudication.", item.name)
    ink = revisions.ink_of(dataset, item, actor.workspace.source_bytes)
    setting = Setting.of(item.width, item.height, dataset.labels, ink)
    second = items.read_document(dataset, duplicate.document, item.name)
    second = sources.carried_to_now(view.history, item, duplicate.revision, second)
    versions = compared(dataset.rules, view.document, second, setting)
    return Case(view, versions, setting, view.members[duplicate.member_id])


def why_not(view: ItemView) -> str:
    """Empty if the member may adjudicate. An author may only if no other can without stranding the item."""
    if view.archived:
        return REASONS["archived"]
    if not _can_revise(view, view.me):
        if view.me.may("validator", view.dataset.id):
            return "While it is back with its designers, only a designer can adjudicate."
        if view.me.active and view.me.roles & {"designer", "validator"}:
            return REASONS["not-in-crew"]
        return "Only an active designer or validator can adjudicate."
    others = [
        member.name
        for member in view.members.values()
        if member.id not in view.author_ids
        and _can_revise(view, member)
        and (not _strands(view, member) or _strands(view, view.me))
    ]
    if view.me.id in view.author_ids and others:
        return f"You are an author, so this is for someone else to adjudicate, such as {others[0]}."
    return ""


def consequences(view: ItemView) -> list[str]:
    """What the member should know before adjudicating."""
    others = (view.author_ids | view.lenders) - {view.me.id}
    names = [one.name for one in view.members.values() if one.id in others]
    who = f"{', '.join(['You', *names[:-1]])} and {names[-1]}" if names else "You"
    said = [f"{who} will be authors, and cannot validate this item."]
    if view.item.state == "validated":
        said.append("It is validated, and will be reopened on record.")
    elif view.item.approvals:
        said.append("Its approvals will be void.")
    if _strands(view, view.me):
        left = _judges(view, view.me)
        said.append(
            f"It will be stuck: its quorum is {view.dataset.quorum}, and {left or 'no'} other can judge it."
        )
    return said


def settle(actor: Actor, work: Work) -> list[Finding]:
    """Submits the work as the adjudicated revision, all or nothing. Returns the warnings."""
    view = items.view(actor, work.item_id)
    dataset, item = view.dataset, view.item
    if work.base != item.head or not view.listed.disputed:
        raise Refused("stale", item.name)
    if why := why_not(view):
        raise Refused("not-adjudicator", item.name, why)
    if sources.is_replaced(item, work.drawn_on):
        raise Refused("source-replaced", item.name)
    document = dataset.labels.current(work.document)
    findings = revisions.check(dataset, item, document, actor.workspace.source_bytes)
    if errors := revisions.errors_in(findings):
        raise Incomplete(errors, item.name)
    with actor.writing(item.name) as tx:
        duplicate = stored.duplicate_of(tx, item.id)
        if duplicate is None:
            raise Refused("stale", item.name)
        sides = f"revision {item.head} and the blind duplicate by {view.members[duplicate.member_id].name}"
        if datasets.with_item(tx, item.id)[1].state == "validated":
            # A second look puts it in review, where a validator too may write a revision.
            reason = f"To adjudicate between {sides}."
            history.add_reopening(
                tx, item.id, item.head, item.round + 1, actor.member_id, "second-look", reason
            )
        revisions.append(
            *(tx, actor, dataset, item, item.head + 1, document, findings),
            origin=stored.ORIGIN,
            active_seconds=work.active_seconds,
            notes=f"Adjudicated between {sides}.",
        )
        history.add_authors(tx, item.id, item.head + 1, work.borrowed, "pasted")
        drafts.clear(tx, actor, work)
    return findings


def _can_revise(view: ItemView, member: Member) -> bool:
    judging = member.may("validator", view.dataset.id) and view.item.state in ("in-review", "validated")
    return judging or member.may("designer", view.dataset.id)


def _judges(view: ItemView, adjudicator: Member) -> int:
    authors = view.author_ids | view.lenders | {adjudicator.id}
    return sum(m.may("validator", view.dataset.id) and m.id not in authors for m in view.members.values())


def _strands(view: ItemView, adjudicator: Member) -> bool:
    return _judges(view, adjudicator) < view.dataset.quorum
