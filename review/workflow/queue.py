"""Which item a member is offered next. Leases only share out work; no rule depends on them."""

from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Final, TypeAlias

from msgspec import Struct

from review.quality import blind, serving
from review.workflow.members import is_alone
from review.workflow.workspace import Actor, Workspace
from storage import attempts, items, leases, listing, members, offers, predictions
from storage.listing import Filter
from storage.predictions import Prediction
from storage.records import Item, Listed, State
from storage.store import Transaction

Task: TypeAlias = offers.Task

LEASE: Final = timedelta(minutes=10)
# More than the validators of any team hold at one time.
_MOST_HELD: Final = 100
# On a server another member may take the least confident item between the search and the lease.
_MOST_TRIES: Final = 4


class Tally(Struct, frozen=True):
    """A dataset's progress, as one member sees it."""

    states: dict[State, int]
    judgeable: int
    stuck: int


class LeastConfident(Struct, frozen=True):
    """Has "Next" offer predictions by rising confidence, after returned and assigned work."""

    # Those that the member has just looked at, or they would be offered the same two in turn.
    passed: frozenset[int] = frozenset()


def claim_next(
    actor: Actor,
    dataset_id: int,
    task: Task,
    after: int | None = None,
    order: LeastConfident | None = None,
    *,
    waiting: bool = False,
) -> int | None:
    """Leases it in place of what the member held. Never offers `after` itself.

    Someone who is `waiting` for work asks after every change. On a server even a claim that finds nothing
    counts as a change, so they look first.
    """
    claimed = _claim(actor, dataset_id, task, after, order, keep=False, count=1, look_first=waiting)
    return next(iter(claimed), None)


def claim_ahead(
    actor: Actor,
    dataset_id: int,
    task: Task,
    current: int | None,
    count: int = 3,
    order: LeastConfident | None = None,
) -> list[int]:
    """Leases `current` and the items that "Next" would offer after it, and hands back all others."""
    return _claim(actor, dataset_id, task, current, order, keep=True, count=count)


def next_for(
    actor: Actor,
    dataset_id: int,
    task: Task,
    after: int | None = None,
    order: LeastConfident | None = None,
    *,
    waiting: bool = False,
) -> int | None:
    """As `claim_next`. Failing that, a validator may join another on an item that needs them both."""
    found = claim_next(actor, dataset_id, task, after, order, waiting=waiting)
    if found is not None or task != "review":
        return found
    judgeable = page(
        actor, Filter(dataset_id, actor.member_id, "in-review", having=("judgeable",)), 0, _MOST_HELD
    )
    shared = (one.item for one in judgeable if not one.assigned_to and one.item.id != after)
    return next((item.id for item in shared if item.quorum - item.approvals > 1), None)


def peek_next(
    actor: Actor, dataset_id: int, task: Task, after: int | None = None, order: LeastConfident | None = None
) -> int | None:
    found = actor.at_once(lambda tx: _offered(tx, actor.member_id, dataset_id, task, after, 1, order))
    return next(iter(found), None)


def foreseen(
    actor: Actor, dataset_id: int, count: int, order: LeastConfident | None = None
) -> list[tuple[Item, Prediction | None]]:
    """What "Next" would offer for drawing, blind work aside. Nothing is leased."""
    with actor.reading() as tx:
        actor.require(tx, "designer")
        found = _offered(tx, actor.member_id, dataset_id, "draw", None, count, order)
        predicted = predictions.current(tx, found)
        return [(items.get(tx, one), predicted.get(one)) for one in found]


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


def _offered(
    tx: Transaction,
    me: int,
    dataset_id: int,
    task: Task,
    after: int | None,
    count: int,
    order: LeastConfident | None,
) -> list[int]:
    usual = leases.offered(tx, me, dataset_id, task, after, count)
    if order is None or task != "draw":
        return usual
    doubtful = partial(predictions.least_confident, tx, me, dataset_id, order.passed | {after or 0}, count)
    listed = [listing.one(tx, item_id, me) for item_id in usual]
    fresh = [one for one in listed if not one.skipped]
    ranked = (
        *(one.item.id for one in fresh if one.item.state == "returned"),
        *doubtful(assigned=True),
        *(one.item.id for one in fresh if items.assignees(tx, [one.item.id]) == [me]),
        *doubtful(assigned=False),
        *usual,
    )
    return list(dict.fromkeys(ranked))[:count]


def _claim(
    actor: Actor,
    dataset_id: int,
    task: Task,
    after: int | None,
    order: LeastConfident | None,
    *,
    keep: bool,
    count: int,
    look_first: bool = False,
) -> list[int]:
    me = actor.member_id

    def lease(tx: Transaction) -> list[int]:
        if look_first and not _offered(tx, me, dataset_id, task, after, 1, order):
            return []
        if order is None or task != "draw":
            return leases.claim(tx, me, dataset_id, task, after, keep=keep, count=count, duration=LEASE)
        for _ in range(_MOST_TRIES):
            wanted = _offered(tx, me, dataset_id, task, after, min(count, offers.MOST_LEASES - 1), order)
            if wanted or keep:
                leases.hold(tx, me, [*wanted, after] if keep and after else wanted, LEASE)
            if leases.held(tx, me).issuperset(wanted):
                return wanted
        return leases.claim(tx, me, dataset_id, task, after, keep=keep, count=count, duration=LEASE)

    found = actor.at_once(lease, writes=True)
    if task == "draw" and count:
        return serving.mixed_in(actor, dataset_id, after, found, keep=keep)
    return found
