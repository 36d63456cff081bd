"""Remarks on the labelled boxes of one image, once a protocol has paired them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final, NamedTuple

from annotators.core.document import Mark
from annotators.core.geometry import Bounds, corners
from annotators.core.remarks import NOTHING, Remark, quoted
from annotators.core.report import Progress
from annotators.domains.boxes.scoring.grec_matching import best_first

_SAME_PLACE: Final = 0.5


class Spot(NamedTuple):
    label: str
    # None for a result without a location.
    bounds: Bounds | None
    id: str = ""

    @property
    def marks(self) -> tuple[Mark, ...]:
        return (Mark(corners(self.bounds)),) if self.bounds else ()


def remarks_on(true: Sequence[Spot], given: Sequence[Spot], pairs: Mapping[int, int]) -> Iterator[Remark]:
    """A missed truth and a false result in its place, with another label, make one remark."""
    taken = set(pairs.values())
    missed = {at: one.bounds for at, one in enumerate(true) if at not in pairs and one.bounds}
    false = {at: one.bounds for at, one in enumerate(given) if at not in taken and one.bounds}
    near = best_first([*missed.values()], [*false.values()], "union", _SAME_PLACE, Progress())
    ours, theirs = list(missed), list(false)
    mixed = {
        ours[a]: theirs[b] for a, (b, _) in near.items() if true[ours[a]].label != given[theirs[b]].label
    }
    for at, one in enumerate(true):
        name = quoted(one.label)
        if at in pairs:
            yield Remark("right", name, one.marks, given[pairs[at]].marks, one.id, (one.label, one.label))
        elif at in mixed:
            other = given[mixed[at]]
            text = f"{name} taken for {quoted(other.label)}"
            yield Remark("wrong", text, one.marks, other.marks, one.id, (one.label, other.label))
        else:
            yield Remark("missed", name, one.marks, (), one.id, (one.label, NOTHING))
    taken.update(mixed.values())
    for at, one in enumerate(given):
        if at not in taken:
            text = quoted(one.label) + ("" if one.bounds else ", without a location")
            yield Remark("false", text, (), one.marks, "", (NOTHING, one.label))
