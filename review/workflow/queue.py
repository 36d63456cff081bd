"""Which item a member is offered next. Leases only share out work; no rule depends on them."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Final, TypeAlias

from review.quality import blind, serving
from review.workflow.members import is_alone
from review.workflow.workspace import Actor, Workspace
from storage import attempts, items, leases, listing, members, offers
from storage.listing import Filter
from storage.records import Item, Listed, State

Task: TypeAlias = offers.Task

LEASE: Final = timedelta(minutes=10)
# More than the validators of any team hold at one time.
_MOST_HELD: Final = 100


@dataclass(frozen=True, slots=True)
class Tally:
    """A dataset's progress, as one member sees it."""

    states: dict[State, int]
    judgeable: int
    stuck: int


def claim_next(actor: Actor, dataset_id: int, task: Task, after: int | None = None) -> int | None:
    """Leases it in place of what the member held. Never offers `after` itself."""
    return next(iter(_claim(actor, dataset_id, task, after, keep=False, count=1)), None)


def claim_ahead(actor: Actor, dataset_id: int, task: Task, current: int | None, count: int = 3) -> list[int]:
    """Leases `current` and the items that "Next" would offer after it, and hands back all others."""
    return _claim(actor, dataset_id, task, current, keep=True, count=count)


def next_for(actor: Actor, dataset_id: int, task: Task, after: int | None = None) -> int | None:
    """As `claim_next`. Failing that, a validator may join another on an item that needs them both."""
    found = claim_next(actor, dataset_id, task, after)
    if found is not None or task != "review":
        return found
    waiting = page(
        actor, Filter(dataset_id, actor.member_id, "in-review", having=("judgeable",)), 0, _MOST_HELD
    )
    shared = (one.item for one in waiting if not one.assigned_to and one.item.id != after)
    return next((item.id for item in shared if item.quorum - item.approvals > 1), None)


def peek_next(actor: Actor, dataset_id: int, task: Task, after: int | None = None) -> int | None:
    found = actor.at_once(lambda tx: leases.offered(tx, actor.member_id, dataset_id, task, after, 1))
    return next(iter(found), None)


def hold(actor: Actor, item_id: int) -> None:
    """Leases it in place of what the member held."""
    actor.at_once(lambda tx: items.lease(tx, item_id, actor.member_id, LEASE), writes=True)


def renew(actor: Actor) -> None:
    actor.at_once(lambda tx: leases.renew(tx, actor.member_id, LEASE), writes=True)


def release(actor: Actor) -> None:
    actor.at_once(lambda tx: items.release(tx, actor.member_id), writes=True)


def skip(actor: Actor, item: Item) -> None:
    """The member is offered it again only when nothing else is left. Blind work is given up."""
    if item.head == 0 and blind.abandon(actor, item):
        return
    with actor.writing() as tx:
        items.set_skipped(tx, item.id, actor.member_id, item.head)


def change_token(workspace: Workspace) -> object:
    """Differs from an earlier one if anything may have been committed since. Cheap enough to poll."""
    return workspace.store.change_token()


def tally(actor: Actor, dataset_id: int) -> Tally:
    everything = Filter(dataset_id, actor.member_id)
    with actor.reading() as tx:
        states = items.counts(tx, dataset_id)
        for served in attempts.pending(tx, dataset_id, actor.member_id):
            states[served.state] -= 1
            states["open"] += 1
        if not states["in-review"] or is_alone(members.all_members(tx)):
            return Tally(states, 0, 0)
        judgeable = listing.count(tx, replace(everything, having=("judgeable",)))
        return Tally(states, judgeable, listing.count(tx, replace(everything, having=("stuck",))))


def count(actor: Actor, chosen: Filter) -> int:
    return actor.at_once(lambda tx: listing.count(tx, chosen))


def page(actor: Actor, chosen: Filter, offset: int, limit: int, after: Item | None = None) -> list[Listed]:
    return actor.at_once(lambda tx: listing.page(tx, chosen, offset, limit, after))


def position(actor: Actor, chosen: Filter, item_id: int) -> int | None:
    with actor.reading() as tx:
        return listing.position(tx, chosen, item_id)


def matching(actor: Actor, chosen: Filter) -> list[int]:
    return actor.at_once(lambda tx: listing.ids(tx, chosen))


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


def _claim(
    actor: Actor, dataset_id: int, task: Task, after: int | None, *, keep: bool, count: int
) -> list[int]:
    found = actor.at_once(
        lambda tx: leases.claim(
            tx, actor.member_id, dataset_id, task, after, keep=keep, count=count, duration=LEASE
        ),
        writes=True,
    )
    if task == "draw" and count:
        return serving.mixed_in(actor, dataset_id, after, found, keep=keep)
    return found
