"""An item's history as lines to read, in the order in which things happened."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Final

from review.workflow.origins import origin_of
from review.workflow.threads import threads_of
from review.workflow.workspace import Workspace
from storage import history, members
from storage.history import History
from storage.records import Item, Member

_ORIGINS: Final = {
    "imported": "Imported",
    "handed-over": "Began",
    "generated": "Generated",
    "predicted": "Attached a prediction as",
    "carried": "Carried the elements over as",
}
_QUESTIONS: Final = {
    "ask": ("question", "Parked it with a question"),
    "answer": ("answer", "Answered the question"),
    "withdraw": ("unpark", "Withdrew the question"),
}
_COMMENTS: Final = {"pin": "Added", "reply": "Replied to", "resolve": "Resolved", "unresolve": "Reopened"}
_EVENTS: Final = {
    "archive": "Archived",
    "restore": "Restored",
    "new-source": "Replaced the image",
    "purge": "Purged the image",
    "assign": "Assigned",
    "unassign": "Took back the assignment",
}


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of an item's history."""

    kind: str
    member: str
    time: datetime
    revision: int
    summary: str
    detail: str = ""
    # Of an approval: it no longer counts.
    set_aside: bool = False


def history_of(workspace: Workspace, item: Item) -> list[Entry]:
    with workspace.store.reading() as tx:
        everyone = {member.id: member for member in members.all_members(tx)}
        recorded = history.of_items(tx, [item.id])[item.id]
        return entries(recorded, everyone, origin_of(tx, recorded))


def entries(recorded: History, everyone: Mapping[int, Member], origin: str = "") -> list[Entry]:
    """Oldest first. The order comes from the records' keys, since clocks can tie or go back."""
    placed: list[tuple[tuple[int, int, int], Entry]] = []
    for r in recorded.revisions:
        verb = "Submitted" if r.submitted else _ORIGINS.get(r.origin, "Saved")
        answer = {"nothing": ": nothing here", "unusable": ": unusable"}.get(r.answer, "")
        others = [
            everyone[author.member_id].name
            for author in recorded.authors
            if author.revision == r.number and author.member_id != r.author_id
        ]
        credit = origin or (f"Includes work by {', '.join(others)}." if others else "")
        detail = "\n".join(filter(None, [credit, r.notes]))
        summary = f"{verb} revision {r.number}{answer}"
        if r.origin == "recalled":
            summary = f"Recalled revision {r.number - 1}, as revision {r.number}"
        entry = Entry("revision", everyone[r.author_id].name, r.created_at, r.number, summary, detail)
        placed.append(((r.number, -1, 0), entry))
    void = {one.verdict_id: one for one in recorded.voidings}
    for v in recorded.verdicts:
        summary = {"approve": "Approved", "reject": "Rejected", "withdraw": "Withdrew the verdict"}[
            v.decision
        ]
        entry = Entry(v.decision, everyone[v.validator_id].name, v.created_at, v.revision, summary, v.reason)
        if v.id in void:
            entry = replace(entry, summary="Approved, and since set aside", set_aside=True)
        placed.append(((v.revision, v.round, v.id), entry))
    for o in recorded.reopenings:
        summary = "Reopened for a second look" if o.kind == "second-look" else "Reopened"
        entry = Entry("reopen", everyone[o.member_id].name, o.created_at, o.revision, summary, o.reason)
        placed.append(((o.revision, o.round, 0), entry))
    ordered = [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]
    for entry in _beside(recorded, everyone):
        at = sum(other.time <= entry.time for other in ordered)
        ordered.insert(at, replace(entry, revision=entry.revision or (ordered[at - 1].revision if at else 0)))
    return _with_comments(ordered, recorded, everyone)


def _beside(recorded: History, everyone: Mapping[int, Member]) -> Iterator[Entry]:
    """What only the clock can place among the revisions."""
    for e in recorded.events:
        who = everyone[e.member_id].name if e.member_id else "The owner"
        yield Entry(e.kind, who, e.created_at, 0, _EVENTS.get(e.kind, e.kind.capitalize()), e.detail)
    for q in recorded.questions:
        kind, summary = _QUESTIONS[q.kind]
        yield Entry(kind, everyone[q.member_id].name, q.created_at, 0, summary, q.text)
    verdicts = {one.id: one for one in recorded.verdicts}
    for o in recorded.voidings:
        v = verdicts[o.verdict_id]
        summary = f"Set aside {everyone[v.validator_id].name}’s approval of revision {v.revision}"
        yield Entry("set-aside", everyone[o.member_id].name, o.created_at, v.revision, summary, o.reason)


def _with_comments(ordered: list[Entry], recorded: History, everyone: Mapping[int, Member]) -> list[Entry]:
    """Each follows its revision, and otherwise goes by the clock."""
    threads = {thread.pin.id: thread for thread in threads_of(recorded.comments)}
    placed = list(enumerate(ordered))
    for c in recorded.comments:
        thread, who = threads[c.thread or c.id], everyone[c.member_id].name
        # A file's clock counts seconds. Within one, a member's pins come before their own verdict.
        earlier = (
            at
            for at, e in enumerate(ordered)
            if (e.revision, e.kind != "revision", e.time, e.member == who)
            < (c.revision, True, c.created_at, True)
        )
        reason = f": {thread.title}" if c.reason else ""
        summary = f"{_COMMENTS[c.kind]} pin {thread.number}{reason}"
        entry = Entry(c.kind, who, c.created_at, c.revision, summary, c.text)
        placed.append((max(earlier, default=0), entry))
    return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]
