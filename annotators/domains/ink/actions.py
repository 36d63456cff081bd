"""The commands of the ink domain."""

from functools import partial
from typing import Final

from annotators.core import edits
from annotators.core.document import Document, new_id
from annotators.core.errors import InputError
from annotators.core.ink import Ink
from annotators.core.report import Progress
from annotators.core.suggestions import suggestion_actions
from annotators.core.tools import Action, Context, Edit
from annotators.domains.ink import grouping
from annotators.domains.ink.classes import is_math
from annotators.domains.ink.elements import KEPT_LAYOUT, Relation, Symbol, ungrouped


def merge(document: Document, context: Context, progress: Progress) -> Edit:
    symbols = context.chosen(document, Symbol)
    if len(symbols) < 2:
        raise InputError("Select two or more symbols to merge. With the Select tool, Shift adds one.")
    after, whole = grouping.merged(document, _ink(context), symbols)
    return Edit(after, frozenset({whole.id}), drawn=whole.id)


def split(document: Document, context: Context, progress: Progress) -> Edit:
    symbols = [symbol for symbol in context.chosen(document, Symbol) if len(symbol.strokes) > 1]
    if not symbols:
        raise InputError("Select a symbol of several strokes to split.")
    for symbol in symbols:
        document = grouping.split(document, _ink(context), symbol)
    return Edit(document, frozenset({symbols[0].id}), drawn=symbols[0].id)


def propose(document: Document, context: Context, progress: Progress) -> Edit:
    from annotators.domains.ink import layout

    if KEPT_LAYOUT in document.properties:
        raise InputError("This keeps the layout of its file, such as a matrix, which no tree can express.")
    if not is_math(context.labels):
        raise InputError("Relations are proposed for mathematics only, and these labels are not its classes.")
    symbols = grouping.placed_on(document, _ink(context)).of_kind(Symbol)
    if len(symbols) < 2:
        raise InputError("There is nothing to relate yet. Group the strokes into symbols first.")
    progress.begin("Proposing relations")
    old = {(one.start, one.end, one.label): one for one in document.of_kind(Relation)}
    new = [
        old.pop((start, end, label), Relation(start, end, id=new_id(), label=label))
        for start, end, label in layout.propose(symbols)
    ]
    news = f"Replaced {len(old)} of the relations that were there. Undo brings them back." if old else ""
    if ungrouped(document, _ink(context)):
        news = f"{news} Some strokes are in no symbol yet.".strip()
    return Edit(document.remove({one.id for one in old.values()}).put(*new), frozenset(), news=news)


def change_relation(step: int, document: Document, context: Context, progress: Progress) -> Edit:
    """Of the selected relations, and of those that lead to the selected symbols."""
    chosen = context.selection - context.out_of_reach
    relations = [one for one in document.of_kind(Relation) if one.id in chosen or one.end in chosen]
    if not relations:
        raise InputError("Select a relation, or the symbol that it leads to.")
    return Edit(document.put(*edits.with_next_own_label(relations, step)), context.selection)


def mend(document: Document, context: Context, progress: Progress) -> Edit:
    from annotators.domains.ink.fixes import mended

    after = mended(document, context.labels)
    if after == document:
        raise InputError("All primes are Sup, and all classes have their usual names.")
    return Edit(after, context.selection)


def _ink(context: Context) -> Ink:
    if context.ink is None:
        raise InputError("The ink is not loaded yet.")
    return context.ink


ACTIONS: Final = (
    Action("merge", "Merge the symbols", ("J",), merge, "changeable"),
    Action("split", "Split into strokes", ("U",), split, "changeable"),
    Action("propose", "Propose all relations", ("P",), propose, slow=True),
    Action("next_relation", "Change the relation", ("C",), partial(change_relation, 1), "changeable"),
    Action("last_relation", "Change it back", ("Shift+C",), partial(change_relation, -1), "changeable"),
    Action("mend", "Fix primes and class names", ("Q",), mend, fixes=("prime", "alias")),
    Action("order", "Show the stroke order", ("O",), needs="item", switch=False),
    Action("replay", "Replay the writing", ("Shift+O",), needs="item"),
    Action("write", "Write a new sample…", ("Ctrl+Shift+N",), needs="contributor"),
    *suggestion_actions(),
)
