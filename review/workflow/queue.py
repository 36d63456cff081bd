"""Which item a member is offered next. Leases only share out work; no rule depends on them."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Final, Literal, TypeAlias

from review.workflow.members import is_alone
from review.workflow.workspace import Actor
from storage import datasets, items, listing, members
from storage.listing import Filter
from storage.records import Item, Listed, State
from storage.store import Transaction

Task: TypeAlias = Literal["draw", "review"]

LEASE: Final = timedelta(minutes=10)


@dataclass(frozen=True, slots=True)
class Tally:
    """A dataset's progress, as one member sees it."""

    states: dict[State, int]
    judgeable: int
    stuck: int


def claim_next(actor: Actor, dataset_id: int, task: Task, after: int | None = None) -> int | None:
    """Never offers `after` itself."""
    with actor.writing() as tx:
        found = _next(tx, actor, dataset_id, task, after)
        if found is not None:
            items.lease(tx, found, actor.member_id, LEASE)
        return found


def peek_next(actor: Actor, dataset_id: int, task: Task, after: int | None = None) -> int | None:
    with actor.reading() as tx:
        return _next(tx, actor, dataset_id, task, after)


def hold(actor: Actor, item_id: int) -> None:
    with actor.writing() as tx:
        items.lease(tx, item_id, actor.member_id, LEASE)


def release(actor: Actor) -> None:
    with actor.writing() as tx:
        items.release(tx, actor.member_id)


def skip(actor: Actor, item: Item) -> None:
    """The member is offered it again only when nothing else is left."""
    with actor.writing() as tx:
        items.set_skipped(tx, item.id, actor.member_id, item.head)
        items.release(tx, actor.member_id)


def tally(actor: Actor, dataset_id: int) -> Tally:
    everything = Filter(dataset_id, actor.member_id)
    with actor.reading() as tx:
        states = items.counts(tx, dataset_id)
        if not states["in-review"] or is_alone(members.all_members(tx)):
            return Tally(states, 0, 0)
        judgeable = listing.count(tx, replace(everything, having=("judgeable",)))
        return Tally(states, judgeable, listing.count(tx, replace(everything, having=("stuck",))))


def count(actor: Actor, chosen: Filter) -> int:
    with actor.reading() as tx:
        return listing.count(tx, chosen)


def page(actor: Actor, chosen: Filter, offset: int, limit: int) -> list[Listed]:
    with actor.reading() as tx:
        return listing.page(tx, chosen, offset, limit)


def position(actor: Actor, chosen: Filter, item_id: int) -> int | None:
    with actor.reading() as tx:
        return listing.position(tx, chosen, item_id)


def matching(actor: Actor, chosen: Filter) -> list[int]:
    with actor.reading() as tx:
        return listing.ids(tx, chosen)


def everything(actor: Actor, chosen: Filter) -> list[Item]:
    with actor.reading() as tx:
        return listing.everything(tx, chosen)


def neighbours(
    actor: Actor, chosen: Filter, item_id: int | None, *, forward: bool, limit: int = 1
) -> list[Item]:
    with actor.reading() as tx:
        if forward or item_id is None:
            found = listing.following(tx, chosen, item_id, limit)
        else:
            found = listing.preceding(tx, chosen, item_id, limit)
        return [items.get(tx, one) for one in found]


def _next(tx: Transaction, actor: Actor, dataset_id: int, task: Task, after: int | None) -> int | None:
    if datasets.get(tx, dataset_id).archived:
        return None
    free = Filter(dataset_id, actor.member_id, having=("free",))
    returned = replace(free, state="returned", having=("free", "for-me"))
    judgeable = replace(free, state="in-review", having=("free", "judgeable"))
    opened = replace(free, state="open")
    tiers = {
        "draw": (
            replace(returned, lacking=("skipped",)),
            replace(opened, lacking=("skipped", "drafted-by-others")),
            returned,
            replace(opened, lacking=("drafted-by-others",)),
            opened,
        ),
        "review": (replace(judgeable, lacking=("skipped",)), judgeable),
    }
    for tier in tiers[task]:
        # Onwards from here first, then round from the start.
        for start in dict.fromkeys((after, None)):
            for found in listing.following(tx, tier, start):
                if found != after:
                    return found
    return None
