"""An item's earlier sources: which one a revision was drawn on, and how elements get to a later one."""

import re
from dataclasses import replace
from itertools import takewhile
from typing import Final, Literal, TypeAlias

from msgspec import Struct

from annotators.core.document import Document
from annotators.core.geometry import Matrix, Point
from review.workflow.datasets import Dataset
from review.workflow.workspace import Workspace
from storage.blobs import PURGED
from storage.history import History
from storage.records import Draft, Event, Item

Size: TypeAlias = tuple[int, int]
# Clockwise on screen.
Turn: TypeAlias = Literal[0, 90, 180, 270]

# The origin of a revision that holds an item's elements, scaled or turned to fit its new source.
CARRIED: Final = "carried"

_DETAIL: Final = re.compile(
    r"was (\w{64}), (\d+) × (\d+); now (\d+) × (\d+)(?:; turned by (90|180|270)°)?(; scaled)?"
)


class Replacement(Struct, frozen=True):
    """One change of an item's source, as its event records it."""

    was: str
    before: Size
    after: Size
    turn_degrees: int = 0
    scaled: bool = False

    @staticmethod
    def of(event: Event) -> "Replacement | None":
        """None also for the events of earlier versions, which name only the hash."""
        match = _DETAIL.fullmatch(event.detail) if event.kind == "new-source" else None
        if match is None:
            return None
        a, b, c, d = map(int, match.group(2, 3, 4, 5))
        return Replacement(match[1], (a, b), (c, d), int(match[6] or 0), bool(match[7]))

    @property
    def detail(self) -> str:
        sizes = "{} × {}; now {} × {}".format(*self.before, *self.after)
        turned = f"; turned by {self.turn_degrees}°" if self.turn_degrees else ""
        return f"was {self.was}, {sizes}{turned}{'; scaled' * self.scaled}"

    @property
    def turned_size(self) -> Size:
        return self.before[::-1] if self.turn_degrees % 180 else self.before

    @property
    def matrix(self) -> Matrix:
        width, height = map(float, self.before)
        a, b, c, d, dx, dy = {
            0: Matrix(),
            90: Matrix(0.0, -1.0, 1.0, 0.0, height, 0.0),
            180: Matrix(-1.0, 0.0, 0.0, -1.0, width, height),
            270: Matrix(0.0, 1.0, -1.0, 0.0, 0.0, width),
        }[self.turn_degrees]
        x, y = (self.after[at] / self.turned_size[at] if self.scaled else 1.0 for at in (0, 1))
        return Matrix(a * x, b * x, c * y, d * y, dx * x, dy * y)

    def carry(self, document: Document) -> Document:
        """Ink needs none of this: a symbol names its strokes, wherever they lie."""
        matrix = self.matrix
        if matrix == Matrix():
            return document
        return document.put(*(element.carried(matrix) for element in document.elements))


def as_drawn(workspace: Workspace, dataset: Dataset, recorded: History, item: Item, number: int) -> Item:
    """The item with the source, and its size, that this revision was drawn on."""
    source = next((one.source for one in recorded.revisions if one.number == number), item.source)
    if source in (item.source, PURGED):
        return replace(item, source=source)
    changes = _since(recorded, source)
    width, height = changes[0].before if changes else _measured(workspace, dataset, item, source)
    return replace(item, source=source, width=width, height=height)


def carried_to_now(recorded: History, item: Item, number: int, document: Document) -> Document:
    """An old revision's document, scaled and turned as each import since then asked."""
    for change in _since_revision(recorded, item, number):
        document = change.carry(document)
    return document


def point_on(recorded: History, shown: Item, number: int, point: Point) -> Point:
    """Where a point of that revision lies on the source of `shown`, which may be an earlier one too."""
    changes = _since_revision(recorded, shown, number)
    for change in takewhile(lambda one: one.was != shown.source, changes):
        point = change.matrix.apply(point)
    return point


def stamp_of(item: Item) -> str:
    """Names the source as it is now. The size is part of that, since a PDF can come again at another."""
    return _stamp(item.source, (item.width, item.height))


def stamp_under(recorded: History, item: Item, draft: Draft) -> str:
    """Of the source that the draft was drawn on. For a draft of an earlier version, only its time tells."""
    later = (Replacement.of(event) for event in recorded.events if event.created_at > draft.created_at)
    return draft.drawn_on or next((_stamp(one.was, one.before) for one in later if one), stamp_of(item))


def is_replaced(item: Item, stamp: str) -> bool:
    return stamp not in ("", stamp_of(item)) and item.source != PURGED


def replaced_since(recorded: History, item: Item, stamp: str) -> list[Replacement]:
    """Nobody else can change a draft, so these did not carry its elements."""
    changes = list(filter(None, map(Replacement.of, recorded.events))) if is_replaced(item, stamp) else []
    found = (at for at, one in enumerate(changes) if _stamp(one.was, one.before) == stamp)
    return changes[max(found, default=len(changes)) :]


def carried_from(recorded: History, item: Item, stamp: str, document: Document) -> Document:
    """A draft's document, scaled and turned as each import since then asked."""
    for change in replaced_since(recorded, item, stamp):
        document = change.carry(document)
    return document


def may_not_fit(recorded: History, item: Item) -> bool:
    """Whether the current revision may still have the coordinates of a source of another size or turn."""
    head = recorded.revisions[-1]
    if head.origin == "handed-over":
        # It is on record under the source of that day, whichever its draft was drawn on.
        changes = list(filter(None, map(Replacement.of, recorded.events)))
    else:
        changes = _since(recorded, head.source) if head.source != item.source else []
    return any(one.before != one.after or one.turn_degrees for one in changes)


def _stamp(source: str, size: Size) -> str:
    return f"{source[:16]}-{size[0]}x{size[1]}"


def _since_revision(recorded: History, item: Item, number: int) -> list[Replacement]:
    source = next((one.source for one in recorded.revisions if one.number == number), item.source)
    return _since(recorded, source) if source != item.source else []


def _since(recorded: History, source: str) -> list[Replacement]:
    changes = list(filter(None, map(Replacement.of, recorded.events)))
    last = max((at for at, one in enumerate(changes) if one.was == source), default=len(changes))
    return changes[last:]


def _measured(workspace: Workspace, dataset: Dataset, item: Item, source: str) -> Size:
    from annotators.core.images import probe
    from annotators.core.inkml import read_ink
    from annotators.core.limits import DEFAULT_DPI

    data = workspace.source_bytes(source)
    if dataset.rules.source == "ink":
        return read_ink(data, item.name).size
    pages = probe(data)
    page = next((one for one in pages if one.number == item.page), pages[0]).at(DEFAULT_DPI)
    return page.width, page.height
