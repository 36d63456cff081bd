"""One item with everything that a member needs to work on it or judge it."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Final

from msgspec import Struct

from annotators.core.document import Document
from annotators.core.errors import InputError
from review.workflow import datasets
from review.workflow.datasets import Dataset
from review.workflow.errors import REASONS
from review.workflow.origins import origin_of
from review.workflow.standing import Standing, standing_of
from review.workflow.threads import Thread, threads_of
from review.workflow.workspace import Actor, Workspace
from storage import adjudication, drafts, history, items, listing, members
from storage.history import History
from storage.records import Draft, Item, Listed, Member, Question, Role, Verdict, Voiding, folded
from storage.store import Transaction

_MOST_NAMED: Final = 5


class OwnDraft(Struct, frozen=True):
    row: Draft
    document: Document


@dataclass(frozen=True, slots=True)
class ItemView:
    listed: Listed
    dataset: Dataset
    me: Member
    members: Mapping[int, Member]
    history: History
    standing: Standing
    # The current revision's; blank if there is none.
    document: Document
    draft: OwnDraft | None
    set_aside: tuple[OwnDraft, ...]
    # Of a resubmission: the number and document of the revision that the member last looked at.
    last_seen: tuple[int, Document] | None = None
    # Their work was pasted into its disputed duplicate, so the next revision makes them authors.
    lenders: frozenset[int] = frozenset()
    # Of a generated item: where it came from.
    origin: str = ""

    @property
    def item(self) -> Item:
        return self.listed.item

    @property
    def author_ids(self) -> frozenset[int]:
        return frozenset(author.member_id for author in self.history.authors)

    @property
    def threads(self) -> tuple[Thread, ...]:
        return threads_of(self.history.comments)

    @property
    def own_verdict(self) -> Verdict | None:
        return next((v for v in self.standing.verdicts if v.validator_id == self.me.id), None)

    @property
    def question(self) -> Question | None:
        """The one that it is parked with."""
        return next((one for one in self.history.questions[-1:] if one.kind == "ask"), None)

    @property
    def answered(self) -> tuple[Question, Question] | None:
        """The last question and its answer, until the next submission."""
        asked = self.history.questions[-2:]
        if len(asked) < 2 or asked[1].kind != "answer":
            return None
        since = any(r.submitted and r.created_at >= asked[1].created_at for r in self.history.revisions)
        return None if since else (asked[0], asked[1])

    @property
    def voided(self) -> list[tuple[Verdict, Voiding]]:
        """The approvals of the current revision and round that were set aside."""
        now = {
            v.id: v
            for v in self.history.verdicts
            if (v.revision, v.round) == (self.item.head, self.item.round)
        }
        return [(now[one.verdict_id], one) for one in self.history.voidings if one.verdict_id in now]

    @property
    def recalled_by(self) -> Member | None:
        last = self.history.revisions[-1:]
        return next((self.members[one.author_id] for one in last if one.origin == "recalled"), None)

    @property
    def recallable(self) -> bool:
        """This is for showing; the database has the last word."""
        if self.item.state != "in-review" or self.why_no_drawing:
            return False
        judged = any(verdict.revision == self.item.head for verdict in self.history.verdicts)
        return self.history.revisions[-1].author_id == self.me.id and not judged

    @property
    def archived(self) -> bool:
        return self.item.archived or self.dataset.archived

    @property
    def return_reasons(self) -> list[tuple[str, str]]:
        """Who sent the item back, and why."""
        if self.item.state != "returned":
            return []
        rejections = [(v.validator_id, v.reason) for v in self.standing.verdicts if v.decision == "reject"]
        reopening = self.standing.reopening
        causes = rejections or ([(reopening.member_id, reopening.reason)] if reopening else [])
        return [(self.members[member_id].name, reason) for member_id, reason in causes]

    @property
    def why_no_verdict(self) -> str:
        """Empty if the member may judge. This is for showing; the database has the last word."""
        if self.item.state == "generated":
            return REASONS["generated"]
        if self.me.id in self.author_ids:
            return REASONS["own-work"]
        if not (self.me.active and "validator" in self.me.roles):
            return REASONS["not-validator"]
        if self.archived:
            return REASONS["archived"]
        if not self.me.may("validator", self.dataset.id):
            return left_out(self.members.values(), "validator", self.dataset)
        if any(verdict.validator_id == self.me.id for verdict, _ in self.voided):
            return REASONS["set-aside"]
        return "" if self.item.state == "in-review" or self.own_verdict else REASONS["not-in-review"]

    @property
    def drawing_refusal(self) -> str:
        """The code of the rule that keeps the member from drawing; empty if none does."""
        if self.archived:
            return "archived"
        if self.item.state in ("validated", "generated"):
            return self.item.state
        if not (self.me.active and "designer" in self.me.roles):
            return "not-designer"
        return "" if self.me.may("designer", self.dataset.id) else "not-in-crew"

    @property
    def why_no_drawing(self) -> str:
        if (code := self.drawing_refusal) == "not-in-crew":
            return left_out(self.members.values(), "designer", self.dataset)
        return code and REASONS[code]


def left_out(everyone: Iterable[Member], role: Role, dataset: Dataset) -> str:
    """For a member who holds the role, but not in this dataset."""
    names = [member.name for member in everyone if member.may(role, dataset.id)]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    who = f" ({', '.join(names[:_MOST_NAMED])}{more})" if names else ""
    return (
        f"“{dataset.name}” names its own {role}s{who}, and you are not among them. "
        f"You can read it, but not {'draw' if role == 'designer' else 'judge'}. An admin can add you."
    )


def view(actor: Actor, item_id: int) -> ItemView:
    with actor.reading() as tx:
        listed = listing.one(tx, item_id, actor.member_id)
        dataset = datasets.load(tx, listed.item.dataset_id)
        everyone = {member.id: member for member in members.all_members(tx)}
        recorded = history.of_items(tx, [item_id])[item_id]
        if listed.blind:
            recorded = History(questions=_asked_by(recorded.questions, actor.member_id))
        own = [
            OwnDraft(row, read_document(dataset, row.document, listed.item.name))
            for row in drafts.of_member(tx, actor.member_id, [item_id])
        ]
        looked = last_looked_at(recorded, listed.item, actor.member_id)
        return ItemView(
            *(listed, dataset, everyone[actor.member_id], everyone, recorded, standing_of(recorded)),
            document=document_at(tx, dataset, listed.item, listed.item.head),
            draft=next((draft for draft in own if not draft.row.set_aside), None),
            set_aside=tuple(draft for draft in own if draft.row.set_aside),
            last_seen=(looked, document_at(tx, dataset, listed.item, looked)) if looked else None,
            lenders=adjudication.lenders(tx, item_id) if listed.disputed else frozenset(),
            origin=origin_of(tx, recorded),
        )


def _asked_by(questions: list[Question], member_id: int) -> list[Question]:
    """Each with the row that settled it, which is the next."""
    own = [at for at, one in enumerate(questions) if (one.kind, one.member_id) == ("ask", member_id)]
    return [one for at in own for one in questions[at : at + 2]]


def last_looked_at(recorded: History, item: Item, member_id: int) -> int:
    """The latest earlier revision with a verdict or pin of theirs; 0 if the whole item is to be shown.

    A pin on the current revision is a review in progress, and so does not count.
    """
    own = [one for one in recorded.verdicts if one.validator_id == member_id]
    if {one.id for one in own} & {one.verdict_id for one in recorded.voidings}:
        # A look that an admin does not trust must not spare them the whole item.
        return 0
    judged = bool(own) and own[-1].revision == item.head and own[-1].decision != "withdraw"
    if judged or item.state != "in-review" or any(a.member_id == member_id for a in recorded.authors):
        return 0
    pinned = (one.revision for one in recorded.comments if (one.member_id, one.kind) == (member_id, "pin"))
    return max((n for n in (*(one.revision for one in own), *pinned) if n < item.head), default=0)


def read_document(dataset: Dataset, stored: bytes, where: str) -> Document:
    try:
        return dataset.labels.current(dataset.rules.codec.decode(stored))
    except InputError as error:
        raise InputError(error.message, where) from error


def document_at(tx: Transaction, dataset: Dataset, item: Item, number: int) -> Document:
    return read_document(dataset, history.document(tx, item.id, number), item.name) if number else Document()


def revision_document(workspace: Workspace, dataset: Dataset, item: Item, number: int) -> Document:
    return workspace.store.at_once(lambda tx: document_at(tx, dataset, item, number))


def by_id(workspace: Workspace, item_id: int) -> Item:
    return workspace.store.at_once(lambda tx: items.get(tx, item_id))


def named(workspace: Workspace, dataset: Dataset, name: str) -> Item:
    """By its whole name or, where only one item fits, without its folders or extension."""
    wanted = name.replace("\\", "/").encode(errors="replace").decode()
    with workspace.store.reading() as tx:
        if exact := items.named(tx, dataset.id, [wanted, unicodedata.normalize("NFC", wanted)]):
            return exact.get(wanted) or next(iter(exact.values()))
        near = [
            item for item in items.containing(tx, dataset.id, wanted) if folded(wanted) in _short_names(item)
        ]
    if len(near) == 1:
        return near[0]
    if near:
        raise InputError(
            f"Several items fit: {', '.join(item.name for item in near[:5])}. Give the whole name.", name
        )
    raise InputError(f"There is no such item in “{dataset.name}”.", name)


def set_archived(actor: Actor, chosen: Iterable[Item], archived: bool) -> None:
    """An archived item keeps its history, and leaves the lists, queues, counts and exports."""
    with actor.writing() as tx:
        actor.require(tx, "contributor", "admin")
        for item in sorted(chosen, key=lambda one: one.id):
            kind = "archive" if archived else "restore"
            history.add_event(tx, kind, actor.member_id, dataset_id=item.dataset_id, item_id=item.id)
            items.set_archived(tx, item.id, archived)


def _short_names(item: Item) -> set[str]:
    path = PurePosixPath(folded(item.name))
    return {str(path), path.name, path.stem, str(path.with_suffix(""))}
