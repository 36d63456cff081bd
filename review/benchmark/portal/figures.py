"""The portal's figures, and a task as JSON."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from review.benchmark.portal import tasks
from review.benchmark.portal.tasks import Task, label_of
from storage.portal import entrants, entries
from storage.portal import tasks as stored
from storage.portal.entrants import Entrant
from storage.portal.tasks import Edition
from storage.store import Store


@dataclass(frozen=True, slots=True)
class Counts:
    tasks: int
    entrants: int
    # By task.
    entries: Counter[int]
    downloads: Counter[int]


def of_portal(store: Store, shown: Sequence[Task], *, public_only: bool = True) -> Counts:
    with store.reading() as tx:
        people = entrants.count(tx)
        by_edition = entries.counts(tx, public_only=public_only), stored.download_counts(tx)
    made, fetched = (
        Counter({task.id: sum(counts.get(one.id, 0) for one in task.editions) for task in shown})
        for counts in by_edition
    )
    return Counts(len(shown), people, made, fetched)


def downloads_of(store: Store, entrant: Entrant) -> list[tuple[Task, Edition, str, datetime]]:
    editions = tasks.by_edition(tasks.all_tasks(store))
    rows = store.at_once(lambda tx: stored.downloads(tx, entrant.id))
    return [(*editions[at], part, time) for at, part, time in rows if at in editions]


def task_json(task: Task) -> dict[str, Any]:
    return {
        "name": task.name,
        "domain": task.domain,
        **msgspec.to_builtins(task.settings),
        "releases": [{"name": label_of(one), "withdrawn": one.withdrawn} for one in task.editions],
        "measures": [
            {"key": one.key, "title": one.title, "higher_is_better": one.measure.higher_is_better}
            for one in task.columns
        ],
    }
