"""The keyboard path: which strokes the next typed class is for, and what typed text means."""

from dataclasses import dataclass, field

from annotators.core import edits
from annotators.core.document import Document, new_id
from annotators.core.ink import Ink
from annotators.core.labels import LabelSet
from annotators.core.tools import Edit
from annotators.domains.ink.classes import ALIASES, is_math
from annotators.domains.ink.elements import Symbol, ungrouped
from annotators.domains.ink.grouping import regrouped


@dataclass
class TypingPath:
    """It names the selected symbols, or else a proposed group of the earliest ungrouped strokes."""

    ink: Ink
    # Strokes that the member has put off until the rest is done.
    _skipped: list[str] = field(default_factory=list)
    # The first stroke of the proposal, and the size that the member gave it.
    _sized: tuple[str, int] = ("", 0)
    # The last question to the segmenter and its answer, which each key asks for several times.
    _guessed: tuple[list[str] | None, str, int] = (None, "", 0)

    def proposal(self, document: Document, expected: str) -> list[str]:
        from annotators.domains.ink.segmenting import next_group

        free = self._free(document)
        if not free:
            return []
        if self._sized[0] == free[0]:
            return free[: self._sized[1]]
        if self._guessed[:2] != (free, expected):
            self._guessed = (free, expected, next_group(self.ink, free, expected))
        return free[: self._guessed[2]]

    def resize(self, document: Document, proposal: list[str], step: int) -> None:
        if proposal:
            self._sized = (proposal[0], min(max(len(proposal) + step, 1), len(self._free(document))))

    def skip(self, proposal: list[str]) -> None:
        self._skipped = [*(one for one in self._skipped if one not in proposal), *proposal]

    def resized(self, document: Document, symbol: Symbol, step: int) -> Document:
        """With the next ungrouped stroke, or without its last one."""
        if step < 0:
            return regrouped(document, self.ink, symbol, symbol.strokes[:-1] or symbol.strokes)
        last = max((self.ink.positions.get(one, -1) for one in symbol.strokes), default=-1)
        later = [one for one in ungrouped(document, self.ink) if self.ink.positions[one] > last]
        return regrouped(document, self.ink, symbol, [*symbol.strokes, *later[:1]])

    def named(
        self, document: Document, chosen: list[Symbol], proposal: list[str], name: str, labels: LabelSet
    ) -> Edit:
        """The next symbol that lacks a name is selected, if there is one."""
        if chosen:
            after = document.put(*edits.relabelled(chosen, name, labels))
        else:
            after = regrouped(document, self.ink, Symbol((), id=new_id(), label=name), proposal)
        return Edit(after, frozenset([one.id for one in after.of_kind(Symbol) if not one.label][:1]))

    def _free(self, document: Document) -> list[str]:
        turn = {stroke: at for at, stroke in enumerate(self._skipped)}
        return sorted(ungrouped(document, self.ink), key=lambda stroke: turn.get(stroke, -1))


def completions(typed: str, labels: LabelSet, offers: list[str]) -> list[str]:
    """The best first: the exact name, then what the file's LaTeX calls for."""
    names = [label.name for label in labels.offered]
    exact = _exact(typed, labels)
    bare = typed.removeprefix("\\")
    starting = [
        name
        for name in names
        if name.startswith(typed)
        or (len(typed) > 1 and name.lower().startswith((typed.lower(), f"\\{bare.lower()}")))
    ]
    starting.sort(key=lambda name: (offers.index(name) if name in offers else len(offers), len(name)))
    return list(dict.fromkeys([*([exact] if exact else []), *starting]))


def finished(typed: str, labels: LabelSet, offers: list[str]) -> str | None:
    """The class, if more keys could not make it another. "s" waits while the file calls for \\sin."""
    name = _exact(typed, labels) or _numbered(typed, labels)
    longer = [*(label.name for label in labels.offered), *(one.removeprefix("\\") for one in offers[:1])]
    return None if any(other != typed and other.startswith(typed) for other in longer) else name


def _numbered(typed: str, labels: LabelSet) -> str | None:
    """Where classes are words, as in diagrams, a digit means what the list of labels shows beside it."""
    if is_math(labels):
        return None
    return dict(zip("1234567890", (label.name for label in labels.offered), strict=False)).get(typed)


def _exact(typed: str, labels: LabelSet) -> str | None:
    known = (labels.get(name) for name in (typed, ALIASES.get(typed, ""), f"\\{typed}" * (len(typed) > 1)))
    return next((label.name for label in known if label and not label.retired), None)
