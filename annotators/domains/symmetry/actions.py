"""The commands of the symmetry domain."""

import math
from functools import partial
from typing import Final

from msgspec.structs import replace

from annotators.core import edits
from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.geometry import along, clamp, midpoint, overshoot
from annotators.core.report import Progress
from annotators.core.suggestions import suggestion_actions
from annotators.core.tools import Action, Context, Edit
from annotators.domains.symmetry.elements import CONTINUOUS, MAX_FOLD, UNKNOWN_FOLD, Axis, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import Frieze, Lattice


def snap(document: Document, context: Context, progress: Progress) -> Edit:
    from annotators.domains.symmetry.snapping import centred, snapped

    progress.begin("Snapping")
    moved: list[Symmetry] = []
    distance = 0.0
    shapes = context.chosen(document, Symmetry, "an axis or an ellipse")
    if all(isinstance(shape, Lattice) for shape in shapes):
        raise InputError("Select an axis or an ellipse first. A lattice is fitted to the image by Grow.")
    if all(isinstance(shape, Ellipse) and shape.fold == UNKNOWN_FOLD for shape in shapes):
        raise InputError("Set the ellipse’s fold first.")
    for shape in shapes:
        progress.check()
        if isinstance(shape, Axis) and (axis := snapped(context.image, shape)):
            moved.append(_within(axis, context))
            distance = max(distance, math.dist(axis.start, shape.start), math.dist(axis.end, shape.end))
        elif isinstance(shape, Ellipse) and (ellipse := centred(context.image, shape)):
            if overshoot(ellipse.footing(document), context.extent):
                continue
            moved.append(ellipse)
            distance = max(distance, math.dist(ellipse.centre, shape.centre))
    if not moved:
        raise InputError("The image shows no better place nearby.")
    return Edit(document.put(*moved), context.selection, news=f"Snapped by {distance:.1f} px.")


def _within(axis: Axis, context: Context) -> Axis:
    """Shortened along its own line, which clamping its ends would turn."""
    middle, ends = clamp(midpoint(axis.start, axis.end), context.extent), []
    for end in (axis.start, axis.end):
        held = clamp(end, context.extent)
        share = min(
            (held[i] - middle[i]) / (end[i] - middle[i]) if held[i] != end[i] else 1.0 for i in (0, 1)
        )
        ends.append(end if share == 1 else along(middle, end, share))
    return replace(axis, start=ends[0], end=ends[1])


def grow(document: Document, context: Context, progress: Progress) -> Edit:
    from annotators.domains.symmetry.growing import grown

    before = context.chosen(document, Lattice, "a lattice or a frieze")
    after = [grown(context.image, lattice, progress) for lattice in before]
    old, new = (sum(len(lattice.tiles) for lattice in side) for side in (before, after))
    news = (
        f"Grew from {old:,} to {new:,} tiles." if new != old else "The pattern could be followed no further."
    )
    return Edit(document.put(*after), context.selection, news=news)


def step_fold(step: int, document: Document, context: Context, progress: Progress) -> Edit:
    """Continuous lies below 2."""
    ellipses = context.chosen(document, Ellipse, "an ellipse")
    fold = min(max(ellipses[0].fold, 1) + step, MAX_FOLD)
    return with_fold(fold if fold > 1 else CONTINUOUS, document, context, progress)


def with_fold(fold: int, document: Document, context: Context, progress: Progress) -> Edit:
    ellipses = context.chosen(document, Ellipse, "an ellipse")
    return Edit(document.put(*(replace(one, fold=fold) for one in ellipses)), context.selection)


def flag_ambiguous(document: Document, context: Context, progress: Progress) -> Edit:
    shapes = context.chosen(document, Symmetry, "something")
    return Edit(document.put(*edits.toggled(shapes, "ambiguous")), context.selection)


def swap_frieze(document: Document, context: Context, progress: Progress) -> Edit:
    """A frieze in perspective begins as a lattice's four corners."""
    swapped = []
    for lattice in context.chosen(document, Lattice, "a lattice or a frieze"):
        if len({row for row, _ in lattice.tiles}) > 1 and not isinstance(lattice, Frieze):
            raise InputError("A frieze has one row of tiles. Take the other rows away first.")
        fields = {name: getattr(lattice, name) for name in lattice.__struct_fields__}
        swapped.append((Lattice if isinstance(lattice, Frieze) else Frieze)(**fields))
    return Edit(document.put(*swapped), context.selection)


def shorten(document: Document, context: Context, progress: Progress) -> Edit:
    from annotators.domains.symmetry.reducing import is_shortest, reduced

    lattices = [one for one in document.of_kind(Lattice) if one.id not in context.out_of_reach]
    changed = [reduced(lattice) for lattice in lattices if not is_shortest(lattice)]
    if not changed:
        raise InputError("Every lattice has its shortest pair of vectors.")
    return Edit(document.put(*changed), frozenset(lattice.id for lattice in changed))


ACTIONS: Final = (
    Action("snap", "Snap to the image", ("W",), snap, "changeable", slow=True),
    Action("grow", "Grow the lattice", ("J",), grow, "changeable", slow=True),
    Action("more_folds", "One fold more", (".",), partial(step_fold, 1), "changeable"),
    Action("fewer_folds", "One fold less", (",",), partial(step_fold, -1), "changeable"),
    Action("ambiguous", "Flag as ambiguous, or not", ("?",), flag_ambiguous, "changeable"),
    Action("frieze", "Lattice to frieze, or back", ("Shift+Y",), swap_frieze, "changeable"),
    Action("shorten", "Use the shortest vectors", ("Q",), shorten, fixes=("not-shortest",)),
    Action("preview", "Blend, flicker, difference or none", ("Shift+B",), needs="item"),
    Action("zones", "Tolerance zones in review", ("Shift+Z",), needs="item", switch=True),
    *suggestion_actions(("Shift+A", "Shift+D")),
)
