"""A document being worked on: its selection, what is hidden or locked, and unlimited undo."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from annotators.core.changes import Change, difference
from annotators.core.document import Document, Element
from annotators.core.suggestions import changed_ones_accepted


@dataclass(frozen=True, slots=True)
class _Step:
    forward: Change
    backward: Change
    selection_before: frozenset[str]
    selection_after: frozenset[str]
    borrowed: frozenset[int]
    merge: str
    restored: int


class Editor:
    """Steps hold changes and not documents, so a long history of a large document stays small."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.selection: frozenset[str] = frozenset()
        self.hidden: frozenset[str] = frozenset()
        self.locked: frozenset[str] = frozenset()
        # Called with the change, or with None if only the selection, hiding or locking changed.
        self.listeners: list[Callable[[Change | None], None]] = []
        # What the member removed before this editor was opened.
        self.deleted_before: tuple[Element, ...] = ()
        self._done: list[_Step] = []
        self._undone: list[_Step] = []

    @property
    def selected(self) -> list[Element]:
        return self.document.pick(self.selection)

    @property
    def changeable(self) -> list[Element]:
        return self.document.pick(self.selection - self.locked)

    @property
    def borrowed(self) -> frozenset[int]:
        """The authors whose work was pasted in, as long as that is not undone."""
        return frozenset().union(*(step.borrowed for step in self._done))

    @property
    def restored(self) -> int:
        """The revision that was last restored, as long as that is not undone; 0 for none."""
        return next((step.restored for step in reversed(self._done) if step.restored), 0)

    def deleted(self) -> list[Element]:
        """What the member has removed, as long as that is not undone."""
        undoing = (step.backward.placed for step in self._done if step.forward.removed)
        earlier = {one.id: one for one in self.deleted_before}
        earlier |= {one.id: one for placed in undoing for _, one in placed}
        return [one for one in earlier.values() if one.id not in self.document.positions]

    def forget_restoring(self) -> None:
        for steps in (self._done, self._undone):
            steps[:] = [replace(step, restored=0) if step.restored else step for step in steps]

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def apply(
        self,
        document: Document,
        selection: Iterable[str] | None = None,
        *,
        borrowed: frozenset[int] = frozenset(),
        merge: str = "",
        restored: int = 0,
        by_hand: bool = True,
    ) -> None:
        """One undo step. Edits that follow each other with the same `merge`, such as typing, share one.

        Only a change `by_hand` accepts the suggestions that it touches.
        """
        chosen = self.selection if selection is None else frozenset(selection)
        change = difference(self.document, document)
        if by_hand and (accepted := changed_ones_accepted(self.document, document, change)) is not document:
            document, change = accepted, difference(self.document, accepted)
        if not change.touched and (change.answer, change.properties) == (
            self.document.answer,
            self.document.properties,
        ):
            self.select(chosen)
            return
        before, selection_before, forward = self.document, self.selection, change
        if merge and not self._undone and self._done and self._done[-1].merge == merge:
            earlier = self._done.pop()
            before, selection_before = earlier.backward.apply(before), earlier.selection_before
            forward = difference(before, document)
        self._done.append(
            _Step(forward, difference(document, before), selection_before, chosen, borrowed, merge, restored)
        )
        self._undone.clear()
        self._become(document, change, chosen)

    def undo(self) -> None:
        if self._done:
            step = self._done.pop()
            self._undone.append(step)
            self._become(step.backward.apply(self.document), step.backward, step.selection_before)

    def redo(self) -> None:
        if self._undone:
            step = self._undone.pop()
            self._done.append(step)
            self._become(step.forward.apply(self.document), step.forward, step.selection_after)

    def select(self, ids: Iterable[str]) -> None:
        chosen = frozenset(one for one in ids if one in self.document.positions)
        if chosen != self.selection:
            self.selection = chosen
            self._tell(None)

    def set_hidden(self, ids: Iterable[str]) -> None:
        self.hidden = frozenset(ids)
        self.selection -= self.hidden
        self._tell(None)

    def single_out(self, element_id: str) -> None:
        """Selects it alone, and shows it if it was hidden."""
        if element_id in self.hidden:
            self.set_hidden(self.hidden - {element_id})
        self.select([element_id])

    def set_locked(self, ids: Iterable[str]) -> None:
        self.locked = frozenset(ids)
        self._tell(None)

    def _become(self, document: Document, change: Change, selection: frozenset[str]) -> None:
        self.document = document
        self.selection = frozenset(one for one in selection if one in document.positions)
        self._tell(change)

    def _tell(self, change: Change | None) -> None:
        for listener in list(self.listeners):
            listener(change)
