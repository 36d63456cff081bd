"""A task: protocols and limits, with one or more releases to be tested on."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from annotators.core.document import Value
from annotators.core.metrics import Measure, Metric
from review.benchmark.portal.site import Missing
from review.benchmark.protocols import protocol_named
from storage.portal import tasks as stored
from storage.portal.tasks import Edition
from storage.records import folded
from storage.store import Store

# A draft is not shown. A closed task keeps its leaderboards, and takes no entries.
State: TypeAlias = Literal["open", "closed", "draft"]
# What the online set has beyond the offline one. "unseen" is the validation split, which is then kept back.
Online: TypeAlias = Literal["degraded", "unseen", "off"]


class Scoring(msgspec.Struct, frozen=True):
    protocol: str
    parameters: dict[str, Value] = {}


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    title: str = ""
    description: str = ""
    language: str = ""
    modality: str = ""
    purpose: str = ""
    tags: tuple[str, ...] = ()
    # The first measure of the first ranks.
    protocols: tuple[Scoring, ...] = ()
    state: State = "open"
    entries_per_day: int = 5
    online: Online = "degraded"
    item_seconds: float = 30.0
    # In the unit of the ranking measure.
    gap_threshold: float = 0.15


class Column(NamedTuple):
    """A measure of a leaderboard."""

    # Such as "grec.recognition_rate".
    key: str
    title: str
    metric: Metric
    measure: Measure


@dataclass(frozen=True)
class Task:
    id: int
    # As in its address.
    name: str
    domain: str
    settings: Settings
    # Oldest first.
    editions: tuple[Edition, ...]
    created_at: datetime

    @cached_property
    def metrics(self) -> list[Metric]:
        return [protocol_named(one.protocol).metric for one in self.settings.protocols]

    @cached_property
    def columns(self) -> list[Column]:
        several = len(self.metrics) > 1
        return [
            Column(f"{metric.key}.{m.key}", f"{m.title} ({metric.key})" if several else m.title, metric, m)
            for metric in self.metrics
            for m in metric.measures
        ]

    @cached_property
    def stamp(self) -> str:
        """Changes whenever the same results could get other figures."""
        facts = (self.settings.protocols, [metric.version for metric in self.metrics])
        return hashlib.sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()[:16]

    @property
    def current(self) -> Edition:
        return next((one for one in reversed(self.editions) if not one.withdrawn), self.editions[-1])

    def edition(self, name: str | None) -> Edition:
        """By "dataset/release", or by the release alone where that is clear. The newest without a name."""
        if not name:
            return self.current
        for key in (label_of, lambda one: one.name):
            if len(found := [one for one in self.editions if folded(key(one)) == folded(name)]) == 1:
                return found[0]
        known = ", ".join(map(label_of, self.editions))
        raise Missing(f"Name one of the releases of the task “{self.name}”: {known}.")

    def column(self, key: str | None) -> Column:
        found = [one for one in self.columns if not key or key in (one.key, one.measure.key)]
        if not found:
            raise Missing(f"Name one of the measures: {', '.join(one.key for one in self.columns)}.")
        return found[0]


def label_of(edition: Edition) -> str:
    return f"{edition.dataset}/{edition.name}"


def all_tasks(store: Store, *, drafts: bool = False) -> list[Task]:
    with store.reading() as tx:
        rows, editions = stored.all_tasks(tx), stored.all_editions(tx)
    decode = msgspec.json.Decoder(Settings).decode
    found = [
        Task(row.id, row.name, row.domain, decode(row.settings), tuple(editions[row.id]), row.created_at)
        for row in rows
        if editions.get(row.id)
    ]
    return [task for task in found if drafts or task.settings.state != "draft"]


def named(store: Store, name: str, *, drafts: bool = False) -> Task:
    every = all_tasks(store, drafts=drafts)
    for task in every:
        if task.name == name.strip().lower():
            return task
    known = f"The tasks are: {', '.join(one.name for one in every)}." if every else "There are none yet."
    raise Missing(f"There is no task “{name[:60]}”. {known}")


def by_edition(tasks: Iterable[Task]) -> dict[int, tuple[Task, Edition]]:
    return {edition.id: (task, edition) for task in tasks for edition in task.editions}


def facets_of(task: Task) -> dict[str, tuple[str, ...]]:
    settings = task.settings
    single = {"language": settings.language, "modality": settings.modality, "purpose": settings.purpose}
    return {name: (value,) if value else () for name, value in single.items()} | {"tag": settings.tags}


def facets(tasks: Iterable[Task]) -> dict[str, list[str]]:
    """The values that the tasks can be filtered by."""
    found: dict[str, dict[str, str]] = {name: {} for name in ("language", "modality", "purpose", "tag")}
    for task in tasks:
        for name, values in facets_of(task).items():
            found[name] |= {folded(value): value for value in values}
    return {name: [values[key] for key in sorted(values)] for name, values in found.items()}


def matching(tasks: Iterable[Task], wanted: Mapping[str, Iterable[str]], words: str = "") -> list[Task]:
    """Those that have every wanted value of each facet, and every word."""

    def fits(task: Task) -> bool:
        own = facets_of(task)
        texts = (task.name, task.settings.title, task.settings.description)
        text = folded(" ".join((*texts, *(value for values in own.values() for value in values))))
        return all(word in text for word in folded(words).split()) and all(
            folded(value) in map(folded, own[name]) for name in own for value in wanted.get(name, ()) if value
        )

    return list(filter(fits, tasks))
