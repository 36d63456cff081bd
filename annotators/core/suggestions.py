"""Elements that a program proposed. They look different until a member accepts or changes them."""

from collections import Counter
from typing import Final

from msgspec.structs import replace

from annotators.core.changes import Change
from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.report import Progress
from annotators.core.tools import Action, Context, Edit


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
                corrected.append(replace(element, pending=False))
    return after.put(*corrected) if corrected else after


def accept(document: Document, context: Context, progress: Progress) -> Edit:
    """The selected ones with all that is within them, or else all."""
    ids = _meant(document, context)
    return Edit(document.put(*(replace(one, pending=False) for one in document.pick(ids))), context.selection)


def dismiss(document: Document, context: Context, progress: Progress) -> Edit:
    return Edit(document.remove(_meant(document, context)), frozenset())


def credit(document: Document) -> str:
    """For the notes of a revision."""
    counts = Counter(element.suggested_by for element in document.elements if element.suggested_by)
    return "\n".join(f"Suggested by {name}: {count:,} of its elements." for name, count in counts.items())


def _meant(document: Document, context: Context) -> set[str]:
    chosen, parents = set(context.selection), context.selection
    while parents := frozenset(e.id for e in document.elements if e.parent in parents) - chosen:
        chosen |= parents
    pending = {element.id for element in document.elements if element.pending} - context.out_of_reach
    if not pending:
        raise InputError("No suggestion is waiting.")
    return (pending & chosen) or pending


SUGGESTION_ACTIONS: Final = (
    Action("accept", "Accept the suggestions", ("Y",), accept, fixes=("pending",)),
    Action("dismiss", "Delete the suggestions", ("Shift+Y",), dismiss),
)
