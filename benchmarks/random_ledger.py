"""A record of every member's last document of every item, kept apart from the window's own saving."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from annotators.core.changes import Change
from annotators.core.document import Document
from annotators.core.editing import Editor
from annotators.core.report import Report
from app.desktop.bench.bench import Bench
from review.workflow import audit, drafts, items
from review.workflow.workspace import Actor, Workspace


@dataclass(slots=True)
class _Entry:
    document: Document
    # The item's revision when this was on screen.
    head: int
    # The member asked for the draft to be set aside.
    discarded: bool = False


class Ledger:
    def __init__(self, on_edit: Callable[[], None]) -> None:
        self.faults: list[str] = []
        self.returns = self.stored = 0
        self._on_edit = on_edit
        self._entries: dict[tuple[int, int], _Entry] = {}
        self._editor: Editor | None = None
        self._listener: Callable[[Change | None], None] = lambda _: None
        self._key = (0, 0)

    def watch(self, bench: Bench) -> None:
        bench.changed.connect(partial(self._follow, bench))
        self._follow(bench)

    def note_discarding(self) -> None:
        self._entries[self._key].discarded = True

    def compare_with(self, path: Path) -> None:
        """With the closed workspace, which is audited too."""
        # These would keep the closed workspace's pages alive.
        self._editor, self._listener = None, lambda _: None
        with Workspace.open(path) as workspace:
            for member_id, item_id in self._entries:
                actor = Actor(workspace, member_id)
                self._compare(actor, item_id, drafts.resume(items.view(actor, item_id)).document, "reopening")
                self.stored += 1
            report = Report()
            audit.audit(workspace, report)
        self.faults += [f"Audit: {finding}" for finding in report.findings]

    def _follow(self, bench: Bench) -> None:
        item = bench.item
        editor = item.editor if item else None
        if editor is self._editor:
            return
        if self._editor:
            self._editor.listeners.remove(self._listener)
        self._editor = editor
        if item is None:
            return
        key = self._key = (item.view.me.id, item.view.item.id)
        if key in self._entries:
            self._compare(Actor(bench.desk.workspace, key[0]), key[1], item.editor.document, "returning")
            self.returns += 1

        def note(change: Change | None) -> None:
            if change:
                self._entries[key] = _Entry(item.editor.document, item.view.item.head)
                self._on_edit()

        self._entries[key], self._listener = _Entry(item.editor.document, item.view.item.head), note
        item.editor.listeners.append(note)

    def _compare(self, actor: Actor, item_id: int, found: Document, when: str) -> None:
        entry = self._entries[actor.member_id, item_id]
        if found == entry.document:
            return
        view = items.view(actor, item_id)
        if found == view.document:
            # Then the member's document must have become a revision that another has followed, or lie aside.
            kept = [draft.document for draft in view.set_aside if entry.discarded] + [
                items.revision_document(actor.workspace, view.dataset, view.item, number)
                for number in range(entry.head, view.item.head)
            ]
            if entry.document in kept:
                return
        self.faults.append(f"After {when}, {view.item.name} is not as {view.me.name} left it.")
