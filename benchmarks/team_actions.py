"""One member's actions, timed one at a time: in a very large dataset, and over a slow link."""

import secrets
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Final, TypeVar

from benchmarks.slow_link import SlowLink
from benchmarks.team_clients import drawing
from benchmarks.team_site import Figures, Site, median_and_tail
from review.workflow import drafts, items, queue, revisions, verdicts
from scripts.local_server import LocalServer
from storage.listing import Filter

T = TypeVar("T")

_PAGE: Final = 200
_ROUND_TRIP: Final = 0.05


class Stopwatch:
    def __init__(self, link: SlowLink | None = None) -> None:
        self._link = link
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)
        self.trips: defaultdict[str, list[int]] = defaultdict(list)

    def time(self, action: str, call: Callable[[], T]) -> T:
        trips, began = self._link.round_trips if self._link else 0, time.perf_counter()
        result = call()
        self.seconds[action].append(time.perf_counter() - began)
        if self._link:
            self.trips[action].append(self._link.round_trips - trips)
        return result


def scale(server: LocalServer, size: int = 1_000_000, repeats: int = 60) -> Figures:
    site = Site.found(server, designers=1, validators=1, items=size)
    watch = Stopwatch()
    with site.opened(site.designers[0]) as designer, site.opened(site.validators[0]) as validator:
        everything = Filter(site.dataset_id, designer.member_id)
        for turn in range(repeats):
            # From places all over the dataset, so that no run profits from the one before.
            place = 1 + turn * (size // repeats)
            found = watch.time(
                "Next to draw", partial(queue.claim_next, designer, site.dataset_id, "draw", place)
            )
            revisions.submit(designer, drafts.Work(_offered(found), 0, drawing(secrets.token_hex(8))))
            watch.time(
                "Next to review", partial(queue.claim_next, validator, site.dataset_id, "review", place)
            )
            pages = {
                "First page of the list": (everything, 0),
                "Page of a rare state": (replace(everything, state="in-review"), 0),
            }
            if turn % 6 == 0:
                pages["Page after a jump to the middle"] = (everything, size // 2)
                watch.time("Counts per state", partial(queue.tally, designer, site.dataset_id))
            onwards = partial(
                queue.page, designer, everything, 0, _PAGE, items.by_id(designer.workspace, place)
            )
            watch.time("Next page, anywhere in the list", onwards)
            for action, (chosen, offset) in pages.items():
                watch.time(action, partial(queue.page, designer, chosen, offset, _PAGE))
    for action, seconds in watch.seconds.items():
        yield f"{action}, {size:,} items", median_and_tail(seconds)


def latency(server: LocalServer, repeats: int = 5) -> Figures:
    site = Site.found(server, designers=1, validators=1, items=1000)
    with (
        SlowLink(server.port, _ROUND_TRIP) as link,
        site.opened(site.designers[0], link.port) as designer,
        site.opened(site.validators[0], link.port) as validator,
    ):
        watch, dataset_id = Stopwatch(link), site.dataset_id
        for _ in range(repeats):
            item_id = _offered(
                watch.time("Next to draw", partial(queue.claim_next, designer, dataset_id, "draw"))
            )
            view = watch.time("Open an item", partial(items.view, designer, item_id))
            watch.time("Fetch its image", partial(designer.workspace.source_bytes, view.item.source))
            work = drafts.Work(item_id, 0, drawing(secrets.token_hex(8)))
            watch.time("Save a draft", partial(drafts.save, designer, work))
            watch.time("Submit", partial(revisions.submit, designer, work))
            found = watch.time("Next to review", partial(queue.claim_next, validator, dataset_id, "review"))
            seen = items.by_id(validator.workspace, _offered(found))
            watch.time("Approve", partial(verdicts.approve, validator, seen))
            everything = Filter(dataset_id, designer.member_id)
            watch.time("Page of the list", partial(queue.page, designer, everything, 0, _PAGE))
    for action, seconds in watch.seconds.items():
        trips, taken = statistics.median_low(watch.trips[action]), statistics.median(seconds)
        yield f"{action}, {_ROUND_TRIP * 1000:.0f} ms away", f"{taken * 1000:.0f} ms, round trips: {trips}"


def _offered(item_id: int | None) -> int:
    if item_id is None:
        raise RuntimeError("The queue offered nothing, though items wait.")
    return item_id
