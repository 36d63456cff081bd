"""An item's comments as threads: a pin with all that followed it."""

from collections.abc import Iterable, Sequence
from typing import Final

from msgspec import Struct

from annotators.core.document import Mark
from annotators.core.geometry import Point, enclose, midpoint
from annotators.core.report import clipped
from storage.comments import Comment

# The codes are stored and counted, so they never change. The order is that of the digit keys.
QUICK_REASONS: Final = {
    "missed": "Missed",
    "extra": "Should not be there",
    "label": "Wrong label",
    "shape": "Wrong place or shape",
    "text": "Wrong text",
    "link": "Wrong link",
}
# An open mark with more points than this is handwriting, which a pin in its middle would cover.
_MOST_BENDS: Final = 10
_MOST_IN_A_REASON: Final = 8
_LONGEST_IN_A_REASON: Final = 200


class Thread(Struct, frozen=True):
    # From 1, in the order in which the item's pins were made.
    number: int
    pin: Comment
    later: tuple[Comment, ...] = ()

    @property
    def resolution(self) -> Comment | None:
        last = next((one for one in reversed(self.later) if one.kind != "reply"), None)
        return last if last and last.kind == "resolve" else None

    @property
    def is_open(self) -> bool:
        return self.resolution is None

    @property
    def taken_back(self) -> bool:
        """Its own writer resolved it before anyone else spoke, or the item changed."""
        own = (self.pin.member_id, self.pin.revision)
        return not self.is_open and all((one.member_id, one.revision) == own for one in self.later)

    @property
    def place(self) -> Point | None:
        return None if self.pin.x is None or self.pin.y is None else (self.pin.x, self.pin.y)

    @property
    def title(self) -> str:
        return QUICK_REASONS.get(self.pin.reason, self.pin.reason)

    @property
    def words(self) -> str:
        """The quick reason and the text, which may have been added as the first reply."""
        own = (one.text for one in self.later[:1] if one.member_id == self.pin.member_id)
        return ": ".join(filter(None, (self.title, self.pin.text or next(own, ""))))


def threads_of(comments: Sequence[Comment]) -> tuple[Thread, ...]:
    later: dict[int | None, list[Comment]] = {}
    for comment in comments:
        later.setdefault(comment.thread, []).append(comment)
    pins = enumerate(later.get(None, ()), 1)
    return tuple(Thread(number, pin, tuple(later.get(pin.id, ()))) for number, pin in pins)


def reason_from(threads: Iterable[Thread]) -> str:
    """A rejection's reason, from the open pins. Empty if there are none."""
    parts = [f"({one.number}) {_one_line(one.words)}" for one in threads if one.is_open]
    more = len(parts) - _MOST_IN_A_REASON
    return "; ".join(parts[:_MOST_IN_A_REASON] + ([f"and {more} more"] if more > 0 else []))


def place_on(marks: Sequence[Mark]) -> Point | None:
    """Where a pin on an element sits: at the middle of a line, or else at the corner that tags leave free."""
    if not marks:
        return None
    points = marks[0].points
    if not marks[0].closed and len(points) <= _MOST_BENDS:
        return midpoint(points[(len(points) - 1) // 2], points[len(points) // 2])
    if not marks[0].closed:
        points = tuple(point for mark in marks for point in mark.points)
    _, top, right, _ = enclose(points)
    return min(points, key=lambda point: right - point[0] + point[1] - top)


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    return clipped(text, _LONGEST_IN_A_REASON)
