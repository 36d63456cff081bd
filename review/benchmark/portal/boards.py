"""Leaderboards, and an entrant's own entries with their ranks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date
from typing import Any, Final

from review.benchmark.portal import tasks
from review.benchmark.portal.outcomes import Outcome, outcome_of
from review.benchmark.portal.site import Missing
from review.benchmark.portal.tasks import Column, Task, label_of
from storage.portal import entrants, entries
from storage.portal import tasks as stored
from storage.portal.entrants import Entrant
from storage.portal.entries import EntryRow, Mode
from storage.portal.tasks import Edition
from storage.records import folded
from storage.store import Store

MODES: Final[tuple[Mode, ...]] = ("offline", "online")


@dataclass(frozen=True, slots=True)
class Entry:
    row: EntryRow
    task: Task
    edition: Edition
    entrant: Entrant
    outcome: Outcome
    # Why an admin's word keeps it off the leaderboard; empty if none does.
    excluded: str = ""
    # Among the public entries. For a private one, where it would stand.
    rank: int | None = None
    among: int = 0
    # Of an upload: a public online entry of the same entrant and method is flagged.
    shown_up: bool = False

    @property
    def state(self) -> str:
        """An entry waits again after the task's protocols have changed."""
        outdated = self.row.state == "scored" and not self.row.stamp.startswith(self.task.stamp)
        return "waiting" if outdated else self.row.state

    @property
    def listed(self) -> bool:
        return self.row.public and self.state == "scored" and not self.excluded

    @property
    def flagged(self) -> bool:
        """As likely overfitting."""
        gap = self.outcome.gap
        wide = gap is not None and round(gap, 9) > self.task.settings.gap_threshold
        return self.state == "scored" and (wide or self.shown_up)

    def value(self, column: Column) -> float | None:
        return self.outcome.figures.get(column.key) if self.state == "scored" else None

    def shown(self, column: Column) -> str:
        return column.measure.shown(self.value(column))


def mode_named(name: str | None) -> Mode:
    for mode in MODES:
        if mode == (name or "offline").lower():
            return mode
    raise Missing("The mode is offline or online.")


def all_entries(
    store: Store,
    task: Task,
    edition: Edition,
    *,
    by: Column | None = None,
    days: tuple[date, date] | None = None,
) -> list[Entry]:
    """Of both modes, private ones too, best first. `days` keeps to those made in a challenge's time."""
    with store.reading() as tx:
        rows = entries.of_edition(tx, edition.id)
        people = {one.id: one for one in entrants.of_edition(tx, edition.id)}
        inside = stored.insiders(tx, edition, {one.member_id for one in people.values() if one.member_id})

    def excluded(row: EntryRow) -> str:
        who = people[row.entrant_id]
        if who.member_id in inside:
            return "Its entrant worked on the data"
        return "Its entrant is blocked" if who.blocked else "Hidden by the organisers" if row.hidden else ""

    found = [
        Entry(row, task, edition, people[row.entrant_id], outcome_of(row), excluded(row))
        for row in rows
        if days is None or days[0] <= row.created_at.astimezone(UTC).date() <= days[1]
    ]
    caught = {_method(one) for one in found if one.listed and one.flagged}
    found = [
        replace(e, shown_up=True) if e.row.mode == "offline" and _method(e) in caught else e for e in found
    ]
    column = by or task.columns[0]
    return [one for mode in MODES for one in _ranked([e for e in found if e.row.mode == mode], column)]


def leaderboard(
    store: Store,
    task: Task,
    edition: Edition,
    mode: Mode,
    *,
    by: Column | None = None,
    days: tuple[date, date] | None = None,
    viewer: Entrant | None = None,
) -> list[Entry]:
    """The public entries, and among them the viewer's private ones."""
    return [
        one
        for one in all_entries(store, task, edition, by=by, days=days)
        if one.row.mode == mode and (one.listed or (viewer and viewer.id == one.entrant.id and one.rank))
    ]


def history(store: Store, entrant: Entrant) -> list[Entry]:
    """Newest first."""
    editions = tasks.by_edition(tasks.all_tasks(store))
    entered = {row.edition_id for row in store.at_once(lambda tx: entries.of_entrant(tx, entrant.id))}
    found = (one for at in entered & editions.keys() for one in all_entries(store, *editions[at]))
    return sorted((one for one in found if one.entrant.id == entrant.id), key=lambda one: -one.row.id)


def entry(store: Store, entry_id: int, viewer: Entrant | None) -> Entry:
    row = store.at_once(lambda tx: entries.get(tx, entry_id)) if 0 < entry_id < 2**31 else None
    of = tasks.by_edition(tasks.all_tasks(store)).get(row.edition_id) if row else None
    for one in all_entries(store, *of) if of else ():
        if one.row.id == entry_id and (one.listed or (viewer and viewer.id == one.entrant.id)):
            return one
    raise Missing("There is no such entry.")


def entry_json(one: Entry, *, own: bool = False) -> dict[str, Any]:
    outcome, timing = one.outcome, one.outcome.timing
    value = {
        "id": one.row.id,
        "task": one.task.name,
        "release": label_of(one.edition),
        "mode": one.row.mode,
        "entrant": one.entrant.name,
        "method": one.row.method,
        "description": one.row.description,
        "public": one.row.public,
        "made": f"{one.row.created_at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "state": one.state,
        "rank": one.rank,
        "figures": {column.key: one.value(column) for column in one.task.columns},
        "gap": outcome.gap,
        "flagged": one.flagged,
        "mean_seconds": timing and timing.mean,
    }
    private = {"excluded": one.excluded, "failure": outcome.failure, "notes": list(outcome.notes)}
    return value | private if own else value


def _method(one: Entry) -> tuple[int, str]:
    return one.entrant.id, folded(one.row.method)


def _ranked(found: Sequence[Entry], column: Column) -> Iterable[Entry]:
    """Equal figures share a rank, and the earlier entry stands first."""
    sign = -1 if column.measure.higher_is_better else 1

    def order(one: Entry) -> tuple[bool, float]:
        value = one.value(column)
        return value is None, sign * (value or 0)

    ahead = tied = 0
    among, last = sum(one.listed for one in found), None
    for one in sorted(found, key=lambda one: (*order(one), one.row.id)):
        if order(one) != last:
            ahead, tied, last = ahead + tied, 0, order(one)
        tied += one.listed
        stands = one.state == "scored" and not one.excluded
        yield replace(one, rank=ahead + 1, among=among + (not one.listed)) if stands else one
