"""How far a dataset is: its progress, backlog, forecast and labels. Days are those of UTC."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Final, NamedTuple

from annotators.core.report import counted
from review.quality.flags import under_current_names
from review.workflow.datasets import Dataset
from review.workflow.members import is_alone
from review.workflow.workspace import Workspace
from storage import figures, items, listing, members
from storage.listing import Filter
from storage.records import State

RECENT_DAYS: Final = 14
LEAST_DAYS: Final = 3
LEAST_VALIDATED: Final = 20
# Each with the most days that it holds.
_AGES: Final = (
    ("Today", 0),
    ("1 to 2 days", 2),
    ("3 to 7 days", 7),
    ("8 to 30 days", 30),
    ("Over 30 days", math.inf),
)


class Day(NamedTuple):
    """With the totals at its end."""

    day: date
    submitted: int
    validated: int


@dataclass(frozen=True, slots=True)
class Forecast:
    # It rests on this many validations in this many days.
    validated: int
    days: int
    backlog_days: int
    remaining_days: int


@dataclass(frozen=True, slots=True)
class Progress:
    today: date
    counts: Mapping[State, int]
    # Only days on which something happened.
    days: tuple[Day, ...]
    forecast: Forecast | None


@dataclass(frozen=True, slots=True)
class Backlog:
    ages: Mapping[str, int]
    oldest_days: int | None


def progress(workspace: Workspace, dataset: Dataset, today: date | None = None) -> Progress:
    with workspace.store.reading() as tx:
        counts = items.counts(tx, dataset.id)
        submitted = figures.submitted_by_day(tx, dataset.id)
        validated = figures.validated_by_day(tx, dataset.id)
    days, sent, signed = [], 0, 0
    for day in sorted({*submitted, *validated}):
        sent, signed = sent + submitted.get(day, 0), signed + validated.get(day, 0)
        days.append(Day(day, sent, signed))
    # The database's clock may be ahead of this computer's.
    today = max([today or _today(), *submitted, *validated])
    return Progress(today, counts, tuple(days), forecast(validated, counts, today))


def forecast(validated: Mapping[date, int], counts: Mapping[State, int], today: date) -> Forecast | None:
    """Carries the recent pace on. Idle days count, since there will be more of them."""
    start = max(today - timedelta(RECENT_DAYS - 1), min(validated, default=today))
    recent = [count for day, count in validated.items() if day >= start]
    remaining = unfinished(counts)
    if len(recent) < LEAST_DAYS or sum(recent) < LEAST_VALIDATED or not remaining:
        return None
    done, days = sum(recent), (today - start).days + 1
    return Forecast(
        done, days, math.ceil(counts["in-review"] * days / done), math.ceil(remaining * days / done)
    )


def unfinished(counts: Mapping[State, int]) -> int:
    """Generated items are not validated, but nobody has to work on them either."""
    return counts["open"] + counts["in-review"] + counts["returned"]


def forecast_words(of: Progress) -> str:
    if not (ahead := of.forecast):
        if not unfinished(of.counts):
            return "Nothing is left to do."
        return (
            f"No forecast yet. It needs {LEAST_VALIDATED} items validated on {LEAST_DAYS} or more "
            f"of the last {RECENT_DAYS} days."
        )
    backlog = f"the backlog takes {counted(ahead.backlog_days, 'day')}, and " if ahead.backlog_days else ""
    return (
        f"{ahead.validated:,} items were validated in the last {ahead.days} days. At that pace {backlog}"
        f"all that is left takes {counted(ahead.remaining_days, 'day')}."
    )


def backlog(workspace: Workspace, dataset: Dataset, today: date | None = None) -> Backlog:
    waiting = workspace.store.at_once(lambda tx: figures.waiting_by_day(tx, dataset.id))
    waited = [(max(((today or _today()) - day).days, 0), count) for day, count in waiting.items()]
    ages = {name: 0 for name, _ in _AGES}
    for days, count in waited:
        ages[next(name for name, most in _AGES if days <= most)] += count
    return Backlog(ages, max((days for days, _ in waited), default=None))


def stuck(workspace: Workspace, dataset: Dataset) -> int:
    with workspace.store.reading() as tx:
        if is_alone(members.all_members(tx)):
            return 0
        return listing.count(tx, Filter(dataset.id, 0, "in-review", having=("stuck",)))


def label_balance(workspace: Workspace, dataset: Dataset) -> dict[str, int]:
    """Shapes in the current revisions, commonest first. Labels that nobody used come last."""
    stored = workspace.store.at_once(lambda tx: figures.amounts(tx, dataset.id, "label"))
    uses = Counter({label.name: 0 for label in dataset.labels if not label.retired})
    uses.update(under_current_names(stored, dataset.labels.renames))
    return dict(sorted(uses.items(), key=lambda use: (-use[1], use[0])))


def _today() -> date:
    return datetime.now(UTC).date()
