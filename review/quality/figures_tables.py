"""The team's figures as tables, for the window, CSV and JSON alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, TypeAlias

from annotators.core.spreadsheets import csv_text
from review.quality.figures import Backlog, Progress
from review.quality.figures_members import OTHER, Designer, Validator
from review.quality.figures_rates import Rate
from review.workflow.threads import QUICK_REASONS


class Measure(NamedTuple):
    """A figure that has no interval, with the size of its sample."""

    value: float | None
    sample: int


Cell: TypeAlias = str | int | float | Rate | Measure


class Column(NamedTuple):
    key: str
    title: str
    meaning: str = ""


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    # An empty table still needs its heading.
    blank: Sequence[Cell] = ()


_MEMBER: Final = Column("member", "Member")
_DESIGNERS: Final = (
    _MEMBER,
    Column("items", "Items", "Items that they submitted, with finished blind work"),
    Column("active_hours", "Active hours", "Time spent drawing, without pauses"),
    Column("first_pass", "Accepted at first", "Of the items that they submitted first, and that are decided"),
    Column(
        "duplicates_agreeing", "Duplicates alike", "Blind duplicates in which both designers agree wholly"
    ),
    Column("agreement", "Agreement", "The share of shapes that match, and the number of duplicates"),
    Column("kappa", "Kappa", "Cohen’s kappa for the labels, and the number of paired shapes"),
    Column("gold_faultless", "Gold faultless", "Gold checks without any difference from the truth"),
    Column("gold_score", "Gold score", "The share of shapes that match, and the number of gold checks"),
)
_VALIDATORS: Final = (
    _MEMBER,
    Column("approvals", "Approvals"),
    Column("rejections", "Rejections"),
    Column(
        "overturned", "Overturned", "Approvals of a revision that was then rejected, or reopened for rework"
    ),
    Column("overturned_followed", "When another followed", "Of the approvals that another verdict followed"),
    Column("overturned_last", "When they were last", "Of the approvals that no other verdict followed"),
    Column("set_aside", "Set aside", "Approvals that an admin set aside. They count in no other column"),
)


def designers(found: Sequence[Designer]) -> Table:
    def cells(one: Designer) -> list[Cell]:
        twice, gold = one.duplicates, one.gold
        return [
            *(one.name, one.items, one.active_seconds / 3600, one.first_pass),
            *(twice.whole, Measure(twice.score, twice.whole.sample), Measure(twice.kappa, twice.label_pairs)),
            *(gold.whole, Measure(gold.score, gold.whole.sample)),
        ]

    rate, measure = Rate(), Measure(None, 0)
    blank = ("", 0, 0.0, rate, rate, measure, measure, rate, measure)
    return Table("designers", _DESIGNERS, [cells(one) for one in found], blank)


def reasons(found: Sequence[Designer]) -> Table:
    def cells(one: Designer) -> list[Cell]:
        other = sum(count for reason, count in one.reasons.items() if reason not in QUICK_REASONS)
        return [one.name, one.returns, *(one.reasons.get(reason, 0) for reason in QUICK_REASONS), other]

    columns = [
        _MEMBER,
        Column("returns", "Returns", "Rejections of their revisions. One may have several reasons."),
        *(Column(reason, title) for reason, title in QUICK_REASONS.items()),
        Column(OTHER, "Other", "Without a pin, or with a pin that has no quick reason"),
    ]
    return Table("reasons", columns, [cells(one) for one in found])


def validators(found: Sequence[Validator]) -> Table:
    rows: list[list[Cell]] = [
        [
            v.name,
            v.approvals,
            v.rejections,
            v.overturned,
            v.overturned_followed,
            v.overturned_last,
            v.set_aside,
        ]
        for v in found
    ]
    return Table("validators", _VALIDATORS, rows, ("", 0, 0, Rate(), Rate(), Rate(), 0))


def progress(found: Progress) -> Table:
    rows: list[list[Cell]] = [[day.isoformat(), sent, validated] for day, sent, validated in found.days]
    return Table("progress", _plain("day", "submitted", "validated"), rows)


def backlog(found: Backlog) -> Table:
    return Table("backlog", _plain("waiting", "items"), list(found.ages.items()))


def labels(found: Mapping[str, int]) -> Table:
    return Table("labels", _plain("label", "shapes"), list(found.items()))


def as_json(table: Table) -> list[dict[str, Any]]:
    return [_record(table, row) for row in table.rows]


def as_csv(table: Table) -> str:
    def flat(row: Sequence[Cell]) -> dict[str, Any]:
        return {
            key if part == "value" else f"{key}_{part}": round(value, 4) if type(value) is float else value
            for key, cell in _record(table, row).items()
            for part, value in (cell if isinstance(cell, dict) else {"value": cell}).items()
        }

    head = flat(table.blank or [""] * len(table.columns))
    return csv_text([head, *(flat(row).values() for row in table.rows)])


def words(cell: Cell) -> str:
    match cell:
        case Rate(sample=0) | Measure(value=None):
            return "\N{EN DASH}"
        case Rate():
            return f"{_percent(cell.hits / cell.sample)} of {cell.sample:,}"
        case Measure():
            return f"{cell.value:.2f} ({cell.sample:,})"
        case float():
            return f"{cell:,.1f}"
        case int():
            return f"{cell:,}"
    return cell


def _percent(share: float) -> str:
    """A few among many must not read as none, nor nearly all as all."""
    if 0.1 <= share <= 0.99 or share in (0, 1):
        return f"{share:.0%}"
    return "<0.1%" if share < 0.001 else ">99.9%" if share > 0.999 else f"{share:.1%}"


def _record(table: Table, row: Sequence[Cell]) -> dict[str, Any]:
    return {column.key: _json(cell) for column, cell in zip(table.columns, row, strict=True)}


def _json(cell: Cell) -> Any:
    if isinstance(cell, Rate):
        low, high = cell.interval if cell.sample else (None, None)
        counts = {"value": cell.value, "hits": cell.hits, "sample": cell.sample}
        return counts | {"low": low, "high": high, "stands_out": cell.stands_out}
    return cell._asdict() if isinstance(cell, Measure) else cell


def _plain(*keys: str) -> list[Column]:
    return [Column(key, key.capitalize()) for key in keys]
