"""Puts items in splits: as someone says, or by a seeded draw."""

import hashlib
import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Final

from annotators.core.errors import InputError
from annotators.core.report import Report, some
from review.datasets import splits
from review.datasets.splits import GROUPINGS, SPLITS
from review.workflow import tags
from review.workflow.errors import Refused
from review.workflow.tags import SPLIT
from review.workflow.workspace import Actor
from storage import history, releases
from storage import tags as stored_tags
from storage.releases import Candidate
from storage.store import Transaction

# A group of more than this part of the items is placed early, while there is room for it.
_LARGE: Final = 0.01
_NOTICEABLE: Final = 0.05


@dataclass(frozen=True, slots=True)
class Draw:
    seed: int = 0
    # Of train, validation and test, in any unit.
    shares: tuple[float, ...] = (80, 10, 10)
    # One of GROUPINGS, or a tag's name. "tag:folder" is a tag that is called folder.
    # None is the last draw's, so that drawing for new items does not part their groups.
    by: str | None = None
    # Also draws for items that have a split, unless a release has settled it.
    afresh: bool = False


def parse_shares(text: str) -> tuple[float, ...]:
    try:
        return _checked(tuple(float(part) for part in re.split(r"[\s,/:%]+", text.strip(" %"))))
    except ValueError:
        return _checked(())


def tag_items(actor: Actor, dataset_id: int, item_ids: Collection[int], name: str, value: str) -> None:
    """Any tag, the split too. All or nothing; an empty value takes the tag off."""

    def refuse(where: str, message: str) -> None:
        raise Refused("split", where, message)

    with tags.tagging(actor, dataset_id) as tx:
        if tags.tag_name(name) == SPLIT:
            assign(tx, dataset_id, dict.fromkeys(item_ids, splits.spelled(value)), refuse)
        else:
            tags.put(tx, name, dict.fromkeys(item_ids, value))


def assign(
    tx: Transaction, dataset_id: int, wanted: Mapping[int, str], refuse: Callable[[str, str], None]
) -> dict[int, str]:
    """Returns the part of `wanted` that was done. `refuse` hears of the rest."""
    everything = releases.candidates(tx, dataset_id)
    fixed = splits.standing(tx, dataset_id, everything).fixed
    tagged, done = stored_tags.values(tx, dataset_id, SPLIT), {}
    for one in everything:
        if one.archived and one.id in wanted:
            refuse(one.name, "It is archived, and so in no split. Restore it first.")
    for same in splits.copies(everything):
        asked = [one for one in same if one.id in wanted]
        moved = [one.name for one in asked if fixed.get(one.id, wanted[one.id]) != wanted[one.id]]
        after = [(one.name, split) for one in same if (split := wanted.get(one.id, tagged.get(one.id, "")))]
        if moved:
            message = f"A release has put this image in {fixed[same[0].id]}, and there it stays."
            refuse(some(moved), message)
        elif asked and same[0].id not in fixed and len({split for _, split in after}) > 1:
            refuse(asked[0].name, f"{splits.straddling(after)} Give them one split together.")
        else:
            done.update({one.id: wanted[one.id] for one in asked})
    stored_tags.put(tx, SPLIT, done)
    return done


def draw(actor: Actor, dataset_id: int, request: Draw, report: Report) -> int:
    """Returns how many items it drew for. The outcome follows from the names, the seed and the shares."""
    shares = dict(zip(SPLITS, _checked(request.shares), strict=True))
    report.progress.begin("Drawing the splits")
    with tags.tagging(actor, dataset_id) as tx:
        everything = [one for one in releases.candidates(tx, dataset_id) if not one.archived]
        if not everything:
            raise InputError("There are no items to split. Import some first.")
        by = request.by or splits.grouping_of(stored_tags.last_draw(tx, dataset_id))
        if by not in GROUPINGS:
            by = "tag:" + tags.tag_name(by.removeprefix("tag:"))
            _check_tagged(tx, dataset_id, everything, by.removeprefix("tag:"), report)
        now, tagged = splits.standing(tx, dataset_id, everything), stored_tags.values(tx, dataset_id, SPLIT)
        placed = dict(now.fixed if request.afresh else now.splits)
        free = []
        for group in splits.groups(tx, dataset_id, everything, by):
            report.progress.check()
            if len({placed[one.id] for one in group if one.id in placed}) > 1:
                report.tally(group[0].name, "Its group was in several splits before, and stays so.")
            if split := splits.commonest(group, placed):
                placed.update({one.id: split for one in group if one.id not in placed})
            else:
                free.append(group)
        sizes = Counter(placed.values())
        for group, split in _dealt(free, sizes, shares, request.seed):
            placed.update({one.id: split for one in group})
        report.progress.check()
        stored_tags.put(tx, SPLIT, {one: split for one, split in placed.items() if tagged.get(one) != split})
        rule = f"seed {request.seed}, shares {'/'.join(f'{share:g}' for share in request.shares)}, by {by}"
        history.add_event(tx, "splits", actor.member_id, rule, dataset_id=dataset_id)
        report.progress.check()
    sizes, whole = Counter(placed.values()), sum(shares.values())
    if any(abs(sizes[split] / len(placed) - shares[split] / whole) > _NOTICEABLE for split in SPLITS):
        report.warn("", "The splits are not near the shares: too few groups were free to be placed.")
    return sum(map(len, free))


def _dealt(
    free: Sequence[list[Candidate]], sizes: Counter[str], shares: Mapping[str, float], seed: int
) -> list[tuple[list[Candidate], str]]:
    total = sizes.total() + sum(map(len, free))
    room = {one: total * share / sum(shares.values()) - sizes[one] for one, share in shares.items() if share}
    empty = [one for one in room if not sizes[one]]
    # A hash, since the sequences of `random` may change with Python's version.
    lots = [(_lot(f"{seed} {min(one.name for one in group)}"), group) for group in free]
    lots.sort(key=lambda lot: (-len(lot[1]) if len(lot[1]) > total * _LARGE else 0, lot[0]))
    dealt = []
    for at, (lot, group) in enumerate(lots):
        # No split that has a share stays empty while there are groups for it.
        open_to = empty if len(lots) - at <= len(empty) else list(room)
        fitting = {one: room[one] for one in open_to if room[one] >= len(group)}
        # The lot's high digits have decided the order, and its low ones decide the split.
        split = _weighted(fitting, lot % 2**32 / 2**32) if fitting else max(open_to, key=room.__getitem__)
        room[split] -= len(group)
        empty = [one for one in empty if one != split]
        dealt.append((group, split))
    return dealt


def _weighted(weights: Mapping[str, float], fraction: float) -> str:
    bounds = list(accumulate(weights.values()))
    return list(weights)[bisect_left(bounds, fraction * bounds[-1])]


def _lot(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:12])


def _checked(shares: tuple[float, ...]) -> tuple[float, ...]:
    if len(shares) != len(SPLITS) or not 0 < sum(shares) < math.inf or min(shares) < 0:
        raise InputError("Give three shares, for train, validation and test, such as 80/10/10.")
    return shares


def _check_tagged(
    tx: Transaction, dataset_id: int, everything: Sequence[Candidate], name: str, report: Report
) -> None:
    tagged = stored_tags.values(tx, dataset_id, name)
    if name == SPLIT or not tagged:
        known = [*GROUPINGS, *(one for one in stored_tags.counts(tx, dataset_id) if one != SPLIT)]
        raise InputError(f"The items cannot be grouped by “{name}”. Choose from: {', '.join(known)}.")
    for one in everything:
        if one.id not in tagged:
            report.tally(one.name, f"It has no tag “{name}”, and is a group by itself.")
