"""Setting one validator's approvals over a period aside. Rejections and others' approvals stand."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Final, NamedTuple, Self

from annotators.core.errors import InputError
from annotators.core.report import Report
from review.workflow.errors import Refused
from review.workflow.workspace import Actor, clean_text
from storage import datasets, history, voidings
from storage.records import Member
from storage.store import Transaction
from storage.voidings import Approval, Choice, Inclusion

_BATCH: Final = 200
_MOST_LETTERS: Final = 2000


@dataclass(frozen=True, slots=True)
class Period:
    """Both ends are included. A date is a whole day, and a time without a zone is this computer's."""

    first: date | datetime
    last: date | datetime

    def __post_init__(self) -> None:
        if not all(1971 <= end.year <= 2999 for end in (self.first, self.last)):
            raise InputError("A period must lie between the years 1971 and 2999.")
        if self.since >= self.before:
            raise InputError("The period ends before it begins.")

    @classmethod
    def between(cls, first: str, last: str) -> Self:
        return cls(_typed(first), _typed(last))

    @property
    def since(self) -> datetime:
        return _moment(self.first)

    @property
    def before(self) -> datetime:
        step = timedelta(seconds=1) if isinstance(self.last, datetime) else timedelta(days=1)
        return _moment(self.last + step)

    def __str__(self) -> str:
        first, last = self.since, (self.before - timedelta(seconds=1)).astimezone(self.since.tzinfo)
        if isinstance(self.first, datetime) or isinstance(self.last, datetime):
            return f"{first:%Y-%m-%d %H:%M:%S} to {last:%Y-%m-%d %H:%M:%S} (UTC{first:%z})"
        return f"{self.first} to {self.last} (UTC{first:%z})"


class Concerned(NamedTuple):
    dataset: str
    release: str
    # How many of its items carry one of the approvals, and how many of those then miss their quorum.
    items: int
    below_quorum: int
    withdrawn: bool


@dataclass(frozen=True, slots=True)
class Plan:
    validator: Member
    period: Period
    dataset_id: int | None
    approvals: list[Approval]
    releases: list[Concerned]
    # Degraded copies whose original then misses its quorum.
    copies: int
    dataset_names: Mapping[int, str]

    @property
    def back_to_review(self) -> list[Approval]:
        return [one for one in self.approvals if one.decisive]

    @property
    def stuck(self) -> int:
        return sum(one.strands for one in self.approvals)


def preview(actor: Actor, validator: Member, period: Period, dataset_id: int | None = None) -> Plan:
    """Over all datasets, unless one is named. It changes nothing."""
    with actor.reading() as tx:
        actor.require(tx, "admin")
        return _plan(tx, validator, period, dataset_id)


def set_aside(actor: Actor, seen: Plan, reason: str, report: Report) -> Plan:
    """All or nothing, and only those approvals of the preview that still stand. Returns what was done."""
    reason = clean_text(reason)
    if not reason:
        raise Refused("no-reason", seen.validator.name)
    if len(reason) > _MOST_LETTERS:
        raise InputError(f"A reason can have up to {_MOST_LETTERS:,} characters.")
    with actor.writing(seen.validator.name) as tx:
        actor.require(tx, "admin")
        shown = {one.verdict_id for one in seen.approvals}
        plan = _plan(tx, seen.validator, seen.period, seen.dataset_id, shown)
        report.progress.begin("Setting approvals aside", len(plan.approvals))
        for start in range(0, len(plan.approvals), _BATCH):
            voidings.add(tx, plan.approvals[start : start + _BATCH], actor.member_id, reason)
            report.progress.done = min(start + _BATCH, len(plan.approvals))
            report.progress.check()
        for dataset_id, count in Counter(one.dataset_id for one in plan.approvals).items():
            names = [one.release for one in plan.releases if one.dataset == plan.dataset_names[dataset_id]]
            detail = f"{count:,} by {plan.validator.name}, {plan.period}. Reason: {reason}"
            detail += f" (releases concerned: {', '.join(names)})" if names else ""
            history.add_event(tx, "set-aside", actor.member_id, detail, dataset_id=dataset_id)
    return plan


def _plan(
    tx: Transaction, validator: Member, period: Period, dataset_id: int | None, only: set[int] | None = None
) -> Plan:
    chosen = Choice(validator.id, period.since, period.before, dataset_id)
    names = {row.id: row.name for row in datasets.all_datasets(tx)}
    found = [one for one in voidings.approvals(tx, chosen) if only is None or one.verdict_id in only]
    included = (one for one in voidings.inclusions(tx, chosen) if only is None or one.verdict_id in only)
    releases = _concerned(included, names)
    return Plan(validator, period, dataset_id, found, releases, voidings.copies(tx, chosen), names)


def _concerned(included: Iterable[Inclusion], names: Mapping[int, str]) -> list[Concerned]:
    by_release = defaultdict[int, list[Inclusion]](list)
    for one in included:
        by_release[one.release_id].append(one)
    return [
        Concerned(
            *(names[own[0].dataset_id], own[0].release_name, len(own)),
            below_quorum=sum(one.decisive for one in own),
            withdrawn=own[0].withdrawn,
        )
        for _, own in sorted(by_release.items())
    ]


def _typed(text: str) -> date | datetime:
    """Only ISO 8601, since 03/04 is another day in another country."""
    text = text.strip()
    try:
        return date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
    except ValueError:
        message = f"“{text[:40]}” is no date. Write it as 2026-03-02, or with a time as 2026-03-02 14:00."
        raise InputError(message) from None


def _moment(end: date | datetime) -> datetime:
    moment = end if isinstance(end, datetime) else datetime.combine(end, time())
    return (moment if moment.tzinfo else moment.astimezone()).replace(microsecond=0)
