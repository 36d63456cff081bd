"""What a scoring protocol has to provide."""

import math
import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from annotators.core.charts import Chart
from annotators.core.document import Value
from annotators.core.errors import InputError
from annotators.core.labels import LabelSet
from annotators.core.remarks import Case, Confusions, Remark
from annotators.core.report import Progress, Report
from annotators.core.spool import Shelved, Spool, fetch, shelve
from annotators.core.spreadsheets import csv_text

Json: TypeAlias = dict[str, Any]
# A value for each of a protocol's options, by name.
Parameters: TypeAlias = Mapping[str, Any]
# What was measured on each item, by name. Only the protocol knows what a tally is.
Tallies: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Option:
    """A flag of `score`, a keyword of `truthmark.score` and a field in the window."""

    # With underscores, which the flag turns into hyphens.
    name: str
    title: str
    # Its type is the option's. A switch is off by default.
    default: Value
    help: str
    choices: tuple[str, ...] = ()
    minimum: float = -math.inf
    maximum: float = math.inf

    @property
    def type(self) -> type[Value]:
        return type(self.default)

    def parse(self, given: object) -> Value:
        """Takes typed text too. Raises ValueError with what the option takes."""
        if self.type is bool:
            if isinstance(given, bool):
                return given
            raise ValueError("True or False")
        if self.type is str:
            if isinstance(given, str) and (not self.choices or given.lower() in self.choices):
                return given.lower() if self.choices else given
            raise ValueError(f"one of {', '.join(self.choices)}" if self.choices else "text")
        number = math.nan
        if isinstance(given, str | int | float) and not isinstance(given, bool):
            with suppress(ValueError, OverflowError):
                number = float(given)
        whole = self.type is int
        if math.isfinite(number) and self.minimum <= number <= self.maximum:
            if not whole:
                return number
            if number.is_integer():
                return int(number)
        low = f" from {self.minimum:g}" if math.isfinite(self.minimum) else ""
        high = f" up to {self.maximum:g}" if math.isfinite(self.maximum) else ""
        raise ValueError(f"a {'whole ' * whole}number{low}{high}")


@dataclass(frozen=True, slots=True)
class Loaded:
    """One item of the truth or of the results."""

    # Its path, with or without an extension.
    name: str
    # The file that it came from.
    where: str
    # Its value, or what `shelve` gave for that.
    held: Any

    @property
    def value(self) -> Any:
        """What `measure` is given. None if it cannot be scored, which the loader has reported."""
        return fetch(self.held)

    @property
    def usable(self) -> bool:
        return self.held is not None

    def holding(self, value: Any) -> "Loaded":
        """With another value, which is kept as this one's is."""
        shelved = value is not None and isinstance(self.held, Shelved)
        return Loaded(self.name, self.where, shelve(self.held.spool, value) if shelved else value)


@dataclass(frozen=True, slots=True)
class Side:
    """The truth or the results, as a loader is asked for them."""

    role: Literal["truth", "result"]
    path: Path
    # The format that the user named, if any.
    format_key: str | None
    parameters: Parameters
    report: Report
    # Reads `path` as every other command does, in the format given or else the one detected.
    # The values are Samples that have a document. Their images cannot be loaded any more.
    samples: Callable[[str | None], list[Loaded]]
    # Empty while the truth itself is loaded. Some results name their items by the truth's ids.
    truth: Sequence[Loaded] = ()
    # There are no files: `samples` gives all there is, and `path` only names it in messages.
    in_memory: bool = False
    # The names of the labels, in class order, of truth in memory.
    classes: Sequence[str] = ()
    # The file is the result of the one item in `truth`, whatever it says of that.
    single: bool = False
    _spool: Spool = field(default_factory=Spool)

    def loaded(self, name: str, where: str, value: Any) -> Loaded:
        """An item whose value waits outside the memory."""
        return Loaded(name, where, None if value is None else shelve(self._spool, value))

    def converted(self, items: Sequence[Loaded], convert: Callable[[Any], Any]) -> list[Loaded]:
        """With other values, made on all cores. Both `convert` and what it gives must be fit for pickling."""
        from annotators.core.workers import in_order

        jobs = (item.held for item in items)
        with closing(in_order(partial(_converted, convert), jobs, len(items), self.report.progress)) as made:
            return [
                Loaded(item.name, item.where, Shelved(self._spool, self._spool.add(data))) if data else item
                for item, data in zip(items, made, strict=True)
            ]


def _converted(convert: Callable[[Any], Any], held: Any, _: Progress) -> bytes:
    return b"" if held is None else pickle.dumps(convert(fetch(held)), pickle.HIGHEST_PROTOCOL)


class Measure(NamedTuple):
    """A figure of the summary by which systems are compared."""

    # Its key in the summary, with dots between the levels.
    key: str
    title: str
    # An item's share of the figure's numerator and denominator. None if it is no ratio of sums.
    parts: Callable[[Any], tuple[float, float]] | None = None
    higher_is_better: bool = True
    # A "rate" is shown in percent. A "sum" is its numerator alone.
    kind: Literal["rate", "number", "sum"] = "rate"

    def of(self, summary: Json) -> float | None:
        value: Any = summary
        for key in self.key.split("."):
            value = value[key]
        found: float | None = value
        return found

    def shown(self, value: float | None) -> str:
        if self.kind == "rate":
            return percent(value)
        return figure(value if value is None else round(value) if self.kind == "sum" else float(value))


class Table(NamedTuple):
    """Part of a summary, worded for people. The first column names the rows."""

    head: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class Metric:
    key: str
    title: str
    # Raised whenever the same files could get another score.
    version: int
    # One sentence for people choosing a protocol.
    about: str
    # From the truth and the result, which is None if missing, to a tally. May raise InputError.
    # A function of a module, with values and tallies that can be pickled, is run on all cores.
    measure: Callable[[Any, Any, Parameters, Progress], Any]
    # An item's entry in the report.
    describe: Callable[[Any], Json]
    # Pools the counts. A mean of the items' F-scores would be another, wrong figure.
    summarise: Callable[[Tallies, Parameters], Json]
    # The first ranks systems.
    measures: tuple[Measure, ...] = ()
    options: tuple[Option, ...] = ()
    # Raises InputError if the options' values do not go together.
    check: Callable[[Parameters], None] = lambda parameters: None
    load: Callable[[Side], list[Loaded]] = lambda side: side.samples(side.format_key)
    # The constants and choices behind the figures, printed with each report.
    notes: Callable[[Parameters], Sequence[str]] = lambda parameters: ()
    # More report files, such as CSV, as text by file name.
    files: Callable[[Tallies, Parameters], Mapping[str, str]] = lambda tallies, parameters: {}
    # Curves from the summary, by file name without .svg. The window shows them too.
    charts: Callable[[Json], Mapping[str, Chart]] = lambda summary: {}
    # The summary for people. Without this its figures are listed by key.
    tables: Callable[[Json], Sequence[Table]] | None = None
    # The keys of an item that the window shows, each with its meaning. Without these it shows all.
    columns: tuple[tuple[str, str], ...] = ()
    # How much is wrong in an item, from its tally. A system fails the item unless that is 0.
    errors: Callable[[Any], float] = lambda tally: 0
    # What `errors` counts.
    errors_are: str = ""
    remarks: Callable[[Case], Iterable[Remark]] = lambda case: ()
    confusions: Callable[[Case], Confusions] = lambda case: {}
    # Of the file that a recogniser is asked to write, unless the user says otherwise.
    result_suffix: str = ".xml"
    # Of a domain's protocols, the window first offers the one that rates a dataset's labels highest.
    suits: Callable[[LabelSet], int] = lambda labels: 0


def rate(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def detection_rates(correct: int, truth: int, detected: int) -> Json:
    return {
        "recall": rate(correct, truth),
        "precision": rate(correct, detected),
        "f": rate(2 * correct, truth + detected),
    }


def detection_errors(correct: int, truth: int, detected: int) -> int:
    """The missed and the false ones."""
    return truth + detected - 2 * correct


def detection_measures(
    counts: Callable[[Any], tuple[int, int, int]], f_key: str, f_title: str
) -> tuple[Measure, ...]:
    """F, precision and recall. `counts` gives an item's correct, true and detected ones."""

    def f_parts(tally: Any) -> tuple[float, float]:
        correct, truth, detected = counts(tally)
        return 2 * correct, truth + detected

    return (
        Measure(f_key, f_title, f_parts),
        Measure("precision", "Precision", lambda tally: counts(tally)[::2]),
        Measure("recall", "Recall", lambda tally: counts(tally)[:2]),
    )


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.2%}"


def figure(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.4f}"
    return "n/a" if value is None else str(value)


def confusion_csv(counts: Mapping[tuple[str, str], int]) -> str:
    """A row for each true label and a column for each given one; a list of cells if there are too many."""
    labels = sorted({label for pair in counts for label in pair})
    if len(labels) > 2000:
        return csv_text([("truth", "result", "count"), *((*pair, n) for pair, n in sorted(counts.items()))])
    rows = ([true, *(counts.get((true, given), 0) for given in labels)] for true in labels)
    return csv_text([["truth \\ result", *labels], *rows])


class OptionError(InputError):
    """A protocol, or an option of one, that does not exist or has a wrong value."""
