"""Differences between revisions in words, for the window and the command line."""

from collections import Counter
from typing import Final

from annotators.core.document import Document, Element
from annotators.core.report import clipped
from app.wording import counted
from review.quality.differences import KINDS, Comparison, Detail, Difference

_LONGEST_VALUE: Final = 80
_LEAD: Final = 12


def summary(comparison: Comparison) -> str:
    """Such as "1 added, 2 moved"."""
    counts = Counter(kind for one in comparison.differences for kind in one.kinds)
    return ", ".join(
        f"{counted(counts[kind], 'fact')} about the whole item"
        if kind == "restated"
        else f"{counts[kind]} {kind}"
        for kind in KINDS
        if counts[kind]
    )


def headline(difference: Difference) -> str:
    if (element := difference.element) is None:
        return "The whole item"
    return f"{', '.join(difference.kinds).capitalize()}: {element.label or element.kind}"


def particulars(comparison: Comparison, difference: Difference) -> str:
    """Old and new values, on one line."""
    old, new, before, after = difference.before, difference.after, comparison.before, comparison.after
    if (element := difference.element) and not difference.details:
        document = after if new else before
        text = [_value(element.text)] if element.text else []
        where = _ends(element, document) or _place(element, document).removeprefix("0×0 ")
        return " ".join([*text, where]).strip()
    details, parts = list(difference.details), []
    if old and new and old.ends and (old.ends, old.one_way) != (new.ends, new.one_way):
        parts.append(f"was {_ends(old, before)}, now {_ends(new, after)}")
        details = [d for d in details if d.kind != "relinked" or d.field in Element.__struct_fields__]
    # Names, such as those of strokes, say more than the place. Coordinates say less.
    measures = [d for d in details if d.kind == "moved" and not _is_names(d.new) and d.field != "kind"]
    if old and new and measures:
        places = _place(old, before), _place(new, after)
        if places[0] != places[1]:
            details = [d for d in details if d not in measures]
            (size, _, spot), (new_size, _, new_spot) = (place.partition(" at ") for place in places)
            shifted = size == new_size
            parts.append(f"{spot} → {new_spot}" if shifted else " → ".join(p or "nowhere" for p in places))
    return "; ".join([*(_detail(comparison, one) for one in details), *parts])


def _detail(comparison: Comparison, detail: Detail) -> str:
    name = detail.field.partition(".")[2] or detail.field.replace("_", " ").replace("dont", "don’t")
    _, field, old, new = detail
    if field == "parent":
        return f"within {_named(old, comparison.before)} → {_named(new, comparison.after)}"
    if isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > _LONGEST_VALUE:
        # In a long text, the place where the two part must be in sight.
        same = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
        if (cut := (min(len(old), len(new)) if same is None else same) - _LEAD) > 0:
            old, new = f"…{old[cut:]}", f"…{new[cut:]}"
    values = _value(old), _value(new)
    return f"{name} changed" if values[0] == values[1] else f"{name} {values[0]} → {values[1]}"


def _is_names(value: object) -> bool:
    return isinstance(value, tuple) and bool(value) and isinstance(value[0], str)


def _value(value: object) -> str:
    if value is None or value in ("", ()):
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:.8g}"
    if isinstance(value, str):
        return f"“{_short(value)}”"
    if isinstance(value, tuple):
        plain = all(isinstance(one, str | int | float) for one in value)
        return _short(" ".join(map(str, value[:_LONGEST_VALUE]))) if plain else counted(len(value), "part")
    return "some"


def _short(text: str) -> str:
    text = text.replace("\n", "↵")
    return clipped(text, _LONGEST_VALUE)


def _named(element_id: object, document: Document) -> str:
    found = document.pick([str(element_id)]) if element_id else []
    return next((f"“{_short(one.text or one.label or one.kind)}”" for one in found), "nothing")


def _ends(element: Element, document: Document) -> str:
    return (" to " if element.one_way else " with ").join(_named(end, document) for end in element.ends)


def _place(element: Element, document: Document) -> str:
    if (bounds := element.extent(document)) is None:
        return ""
    x0, y0, x1, y1 = bounds
    x, y, across, down = (f"{round(value, 1):g}" for value in (x0, y0, x1 - x0, y1 - y0))
    return f"{across}×{down} at {x}, {y}"
