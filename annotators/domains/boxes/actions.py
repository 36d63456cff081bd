"""The commands for pages of text and for drawings."""

from functools import partial
from typing import Final

from msgspec.structs import replace

from annotators.core import edits
from annotators.core.document import Document, Element
from annotators.core.errors import InputError
from annotators.core.labels import Attribute, LabelSet
from annotators.core.report import Progress
from annotators.core.suggestions import SUGGESTION_ACTIONS
from annotators.core.tools import Action, Context, Edit
from annotators.domains.boxes import nesting
from annotators.domains.boxes.shapes import LEVELS, Box, Shape, Thing, WholeImage


def tighten(document: Document, context: Context, progress: Progress) -> Edit:
    from annotators.domains.boxes.cutting import tightened

    boxes = [one for one in _chosen(document, context) if isinstance(one, Box)]
    if not boxes:
        raise InputError("Select an upright box first.")
    return Edit(document.put(*(tightened(box, context.image) for box in boxes)), context.selection)


def split(document: Document, context: Context, progress: Progress) -> Edit:
    from annotators.domains.boxes import cutting

    box, *others = _chosen(document, context)
    if others or not isinstance(box, Box):
        raise InputError("Select one upright box to split.")
    at = context.pointer
    inside = at is not None and box.x0 < at[0] < box.x1 and box.y0 < at[1] < box.y1
    outcome = cutting.split(document, box, context.image, at if inside else None)
    if outcome is None:
        raise InputError("The ink has no gap. Point at the place to cut, and try again.")
    return Edit(outcome[0], frozenset({outcome[1][1].id}))


def merge(document: Document, context: Context, progress: Progress) -> Edit:
    from annotators.domains.boxes.cutting import merged

    shapes = [one for one in _chosen(document, context) if isinstance(one, Shape)]
    if len(shapes) < 2 or len({shape.tier for shape in shapes}) > 1:
        raise InputError("Select two or more shapes of one level to merge.")
    after, box = merged(document, shapes)
    return Edit(after, frozenset({box.id}))


def arrange(document: Document, context: Context, progress: Progress) -> Edit:
    """The selection, or else everything."""
    ids = (context.selection or set(document.positions)) - context.out_of_reach
    progress.begin("Arranging")
    after = nesting.sorted_by_place(nesting.nested(document, ids), ids)
    return Edit(
        after, context.selection, news="" if after != document else "All is nested and in order already."
    )


def take_out(document: Document, context: Context, progress: Progress) -> Edit:
    return Edit(
        document.put(*(replace(one, parent=None) for one in _chosen(document, context))), context.selection
    )


def step(way: int, document: Document, context: Context, progress: Progress) -> Edit:
    for thing in _chosen(document, context)[::-way]:
        document = nesting.stepped(document, thing, way)
    return Edit(document, context.selection)


def toggle_dont_care(document: Document, context: Context, progress: Progress) -> Edit:
    return Edit(document.put(*edits.toggled(_chosen(document, context), "dont_care")), context.selection)


def label_whole(document: Document, context: Context, progress: Progress) -> Edit:
    whole = next(iter(document.of_kind(WholeImage)), None) or WholeImage(id="whole", label=context.label)
    return Edit(document.put(whole), frozenset({whole.id}), drawn=whole.id)


def suggest_text(document: Document, context: Context, progress: Progress) -> Edit:
    from annotators.domains.boxes.ocr import suggest

    return suggest(document, context, progress)


def find_similar(document: Document, context: Context, progress: Progress) -> Edit:
    from annotators.domains.boxes.similar import propose_copies

    return propose_copies(document, context, progress)


def fields(element: Element, labels: LabelSet) -> list[Attribute]:
    """Only those that mean something for it, so that a plain object keeps a plain form."""
    if not isinstance(element, Thing):
        return []
    label, found = labels.get(element.label), []
    if element.tier or element.text or element.dont_care or (label and label.has_text):
        found += [
            Attribute("level", "choice", LEVELS),
            Attribute("dont_care", "yes-no"),
            Attribute("language", "text"),
            Attribute("direction", "choice", ("ltr", "rtl", "ttb")),
        ]
    if (label and (label.picture or label.tags)) or (element.orientation_degrees, element.scale) != (
        None,
        None,
    ):
        found += [Attribute("orientation_degrees", "number"), Attribute("scale", "number")]
    return found


def _chosen(document: Document, context: Context) -> list[Thing]:
    return context.chosen(document, Thing, "something")


ACTIONS: Final = (
    Action("tighten", "Tighten to the ink", ("W",), tighten, "changeable"),
    Action("split", "Split the box", ("Shift+J",), split, "changeable"),
    Action("merge", "Merge into one box", ("J",), merge, "changeable"),
    Action("dont_care", "Don’t care, or care", ("#",), toggle_dont_care, "changeable"),
    Action("whole", "Label the whole image", ("Shift+W",), label_whole),
    Action("arrange", "Nest and order by position", ("Shift+A",), arrange, slow=True),
    Action("take_out", "Take out of its parent", (), take_out, "changeable"),
    Action("earlier", "Earlier in the reading order", ("Alt+Up",), partial(step, -1), "changeable"),
    Action("later", "Later in the reading order", ("Alt+Down",), partial(step, 1), "changeable"),
    Action("order", "Show the reading order", ("Shift+O",), needs="item", switch=False),
    Action("transcribe", "Transcription view", ("Ctrl+T",), needs="item", switch=False),
    Action("read", "Suggest text with Tesseract", ("Q",), suggest_text, slow=True),
    Action("similar", "Find similar", ("Shift+F",), find_similar, "changeable", slow=True),
    *SUGGESTION_ACTIONS,
)
