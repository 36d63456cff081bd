"""Elements that a program proposed. They look different until a member accepts or changes them."""

from collections import Counter
from collections.abc import Iterable, Set
from typing import Final

from msgspec.structs import asdict, replace

from annotators.core.changes import Change
from annotators.core.document import Document, E, Element, Former
from annotators.core.errors import InputError
from annotators.core.report import Progress
from annotators.core.tools import Action, Context, Edit


def with_suggested_text(element: E, text: str, confidence: float | None, program: str) -> E:
    was = (
        element.former if element.pending else Former(element.text, element.confidence, element.suggested_by)
    )
    return replace(element, text=text, confidence=confidence, suggested_by=program, pending=True, former=was)


def changed_ones_accepted(before: Document, after: Document, change: Change) -> Document:
    """Whoever corrects a suggestion has looked at it. Nesting and order are no such correction."""
    corrected = []
    for _, element in change.placed:
        if element.pending and element.id in before.positions:
            old = before.get(element.id)
            same_origin = (old.pending, old.suggested_by, old.confidence) == (
                True,
                element.suggested_by,
                element.confidence,
            )
            if same_origin and replace(old, parent=element.parent) != element:
                corrected.append(element.accepted())
    return after.put(*corrected) if corrected else after


def accept(document: Document, context: Context, progress: Progress) -> Edit:
    """The selected ones with all that is within them, or else all."""
    ids = _meant(document, context)
    return Edit(document.put(*(one.accepted() for one in document.pick(ids))), context.selection)


def dismiss(document: Document, context: Context, progress: Progress) -> Edit:
    """An element of which only the text was suggested stays, as it was before."""
    ids = _meant(document, context)
    back = [replace(one.accepted(), **asdict(one.former)) for one in document.pick(ids) if one.former]
    kept = {one.id for one in back}
    return Edit(document.put(*back).remove(ids - kept), context.selection & kept)


def as_predicted(document: Document, model: str) -> Document:
    return document.put(
        *(replace(e, suggested_by=model, pending=True, former=None) for e in document.elements)
    )


def all_accepted(document: Document) -> Document:
    return document.put(*(element.accepted() for element in document.elements if element.pending))


def lowest_confidence(elements: Iterable[Element]) -> float | None:
    return min((one.confidence for one in elements if one.confidence is not None), default=None)


def credit(document: Document) -> str:
    """For the notes of a revision."""
    counts = Counter(element.suggested_by for element in document.elements if element.suggested_by)
    return "\n".join(f"Suggested by {name}: {count:,} of its elements." for name, count in counts.items())


def waiting(document: Document, selection: Set[str], out_of_reach: Set[str]) -> set[str]:
    """The suggestions that accepting or deleting would take."""
    chosen, parents = set(selection), selection
    while parents := frozenset(e.id for e in document.elements if e.parent in parents) - chosen:
        chosen |= parents
    pending = {element.id for element in document.elements if element.pending} - out_of_reach
    return (pending & chosen) or pending


def _meant(document: Document, context: Context) -> set[str]:
    if ids := waiting(document, context.selection, context.out_of_reach):
        return ids
    raise InputError("No suggestion is waiting.")


def suggestion_actions(
    keys: tuple[str, str] = ("Y", "Shift+Y"), name: str = "accept_suggestions"
) -> tuple[Action, Action]:
    """A domain may have other uses for the usual keys and name."""
    return (
        Action(name, "Accept the suggestions", keys[:1], accept, fixes=("pending",)),
        Action("dismiss", "Delete the suggestions", keys[1:], dismiss),
    )


SUGGESTION_ACTIONS: Final = suggestion_actions(name="accept")
