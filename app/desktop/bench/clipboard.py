"""Cut, copy, paste and duplicate. What is copied carries its authors with it."""

from typing import Final

from annotators.canvas.widget import Canvas
from annotators.core import edits
from annotators.core.document import Element
from app.desktop.bench.autosave import Clip
from app.desktop.bench.bench import Bench
from app.desktop.commands import Commands

_DUPLICATE_OFFSET_PIXELS: Final = 14


class Clipboard:
    def __init__(self, bench: Bench, canvas: Canvas, commands: Commands) -> None:
        self._bench, self._canvas, self._commands = bench, canvas, commands
        commands.bind("copy", self._copy)
        commands.bind("cut", self._cut)
        commands.bind("paste", self._paste)
        commands.bind("duplicate", self._duplicate)

    def _copy(self) -> None:
        if item := self._bench.item:
            view, past = item.view, self._bench.past
            authors = (
                view.author_ids
                | item.work().borrowed
                | (past.draft.row.borrowed if past and past.draft else set())
            )
            self._bench.autosave.clip = Clip(
                edits.with_links(self._bench.editor.document, self._bench.editor.selected),
                view.dataset.domain,
                view.item.id,
                frozenset(authors),
            )

    def _cut(self) -> None:
        self._copy()
        self._commands["delete"].trigger()

    def _paste(self) -> None:
        clip, item = self._bench.autosave.clip, self._bench.item
        if clip is None or item is None or clip.domain != item.view.dataset.domain:
            self._bench.told.emit("There is nothing to paste. Copy some shapes first.")
            return
        on_originals = clip.item_id == item.view.item.id and bool(
            self._bench.editor.document.pick(e.id for e in clip.elements)
        )
        self._add_copies(clip.elements, offset=on_originals, borrowed=clip.authors)
        if others := clip.authors - item.view.author_ids - {item.view.me.id}:
            names = ", ".join(sorted(item.view.members[one].name for one in others))
            self._bench.told.emit(
                f"Pasted. This is work by {names}, who will count among this item’s authors."
            )

    def _duplicate(self) -> None:
        self._add_copies(
            edits.with_links(self._bench.editor.document, self._bench.editor.changeable), offset=True
        )

    def _add_copies(
        self, elements: list[Element], *, offset: bool, borrowed: frozenset[int] = frozenset()
    ) -> None:
        document, canvas = self._bench.editor.document, self._canvas
        distance = max(round(_DUPLICATE_OFFSET_PIXELS / canvas.view.scale), 1) if offset else 0
        made = edits.copies(document, elements, canvas.content.extent, distance)
        self._commands["tool.Select"].trigger()
        self._bench.editor.apply(
            self._bench.editor.document.put(*made), (element.id for element in made), borrowed=borrowed
        )
