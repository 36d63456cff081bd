"""Mixes blind work into what "Next" offers a designer."""

import hashlib
from typing import Final

from review.quality import blind
from review.workflow.errors import Refused
from review.workflow.workspace import Actor
from storage import attempts, blind_offers, datasets, items
from storage.attempts import Kind, Pending, Sampling
from storage.records import Item, sort_key
from storage.store import Transaction

# So that someone who only leafs through the queue does not collect all the duplicates.
_MOST_PENDING: Final = 3
# Searching all validated items for a duplicate is slow, and the lately validated lie near the open ones.
_FAR_EVERY: Final = 25


def mixed_in(actor: Actor, dataset_id: int, after: int | None, real: list[int], *, keep: bool) -> list[int]:
    """`real` is the ordinary offer. With `keep` it is fetched ahead, and `after` is still on the bench."""
    shares = actor.at_once(lambda tx: attempts.sampling_of(tx, dataset_id))
    if shares is None:
        return real
    with actor.reading() as tx:
        if datasets.get(tx, dataset_id).archived:
            return real
        pending = attempts.pending(tx, dataset_id, actor.member_id)
        first = items.get(tx, real[0]) if real else None
        due = _due(tx, pending, after, first)
        is_busy = sum(one.age < blind.PATIENCE for one in pending) >= _MOST_PENDING
        # Returned work is the most urgent, and keeps its place.
        waits = due or is_busy or (first and first.state == "returned")
        new = None if waits else _choose(tx, actor, dataset_id, shares, after, first)
    if new:
        try:
            blind.serve(actor, *new)
            due = new[0].id
        except Refused:
            # Someone was quicker. There is a new chance at the next item.
            return real
    unshown = {one.item_id for one in pending if not one.shown} | ({new[0].id} if new else set())
    if (shown := after if keep else due) and shown in unshown:
        with actor.writing() as tx:
            attempts.mark_shown(tx, shown, actor.member_id)
    return [due, *(one for one in real if one != due)] if due else real


def _due(tx: Transaction, pending: list[Pending], after: int | None, first: Item | None) -> int | None:
    """One that was fetched ahead is next. One that was passed over has its turn, like any open item."""
    others = [one for one in pending if one.item_id != after and not one.held_back]
    if not others or (first and first.state == "returned"):
        return None
    here = (sort_key(items.get(tx, after).name), after) if after else ("", 0)

    def turn(name: str, item_id: int) -> tuple[bool, tuple[str, int]]:
        place = (sort_key(name), item_id)
        return place < here, place

    best = min(others, key=lambda one: (one.shown, turn(one.name, one.item_id)))
    if best.shown and first and turn(first.name, first.id) < turn(best.name, best.item_id):
        return None
    return best.item_id


def _choose(
    tx: Transaction, actor: Actor, dataset_id: int, shares: Sampling, after: int | None, first: Item | None
) -> tuple[Item, Kind] | None:
    me = actor.member_id
    duplicate = None
    if shares.duplicate_percent:
        near = first.name if first and _lot(actor, first.id, "far") % _FAR_EVERY else None
        duplicate = blind_offers.duplicate(tx, dataset_id, me, shares.duplicate_percent, blind.PATIENCE, near)
    if work := duplicate or (first and first.id):
        place, chance = divmod(_lot(actor, after or -work, "gold"), 100)
        gold = blind_offers.gold(tx, dataset_id, me, place) if chance < shares.gold_percent else None
        if gold and gold != after:
            return items.get(tx, gold), "gold"
    return (items.get(tx, duplicate), "duplicate") if duplicate and duplicate != after else None


def _lot(actor: Actor, turn: int, question: str) -> int:
    """It has no rhythm, yet asking again from the same item gives no second chance."""
    seed = f"{actor.workspace.store.workspace_id} {actor.member_id} {turn} {question}"
    return int.from_bytes(hashlib.sha256(seed.encode()).digest()[:8])
