"""Reads the results, pairs them with the truth and measures each pair. Every score comes from here."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from annotators.core.errors import InputError
from annotators.core.files.placing import flat_name
from annotators.core.formats import ReadOptions
from annotators.core.metrics import Json, Loaded, Metric, Parameters, Tallies
from annotators.core.report import Progress, Report
from annotators.core.samples import Sample
from annotators.core.spool import fetch
from annotators.core.workers import in_order, keeping_helpers
from review.benchmark import answers, sides, truths
from review.benchmark.answers import Answer
from review.benchmark.pairing import Pair, item_name, pair_up
from review.benchmark.protocols import Protocol
from review.benchmark.runs import holds_run
from review.benchmark.truths import Truth


@dataclass(frozen=True)
class ScoreRequest:
    truth: Path
    result: Path
    protocol: Protocol
    # Complete and checked, as `parameters_of` gives them.
    parameters: Parameters
    truth_format: str | None = None
    result_format: str | None = None
    # For ICDAR files that are told wrongly: the truth's kind, and whether the results have confidences.
    icdar_variant: Literal["2013", "2015", "mlt"] | None = None
    confidences: bool | None = None


@dataclass(frozen=True)
class Scores:
    metric: Metric
    parameters: Parameters
    summary: Json
    items: dict[str, Json]
    tallies: Tallies
    # The items that were scored against an empty result.
    missing: tuple[str, ...]
    # What each item's result was read as, if that was asked for.
    results: Mapping[str, Any] = field(default_factory=dict)
    # What each item took, if the results are those of a timed run.
    seconds: Mapping[str, float] = field(default_factory=dict)

    @property
    def notes(self) -> Sequence[str]:
        return self.metric.notes(self.parameters)

    @property
    def figures(self) -> dict[str, float | None]:
        """The measures by which systems are ranked."""
        return {measure.key: measure.of(self.summary) for measure in self.metric.measures}


@keeping_helpers()
def score(request: ScoreRequest, report: Report) -> Scores:
    """What cannot be read is an error in `report`, and the rest is scored. Raises if that is nothing."""
    for key in (request.truth_format, request.result_format):
        sides.check_format(request.protocol, key)
    options = ReadOptions(icdar_variant=request.icdar_variant)
    truth = truths.in_files(
        *(request.truth, request.protocol, request.parameters, report),
        format_key=request.truth_format,
        options=options,
    )
    pairs, seconds = _read(truth, request.result, report, request.result_format, request.confidences)
    # Each pair is let go once it is measured, along with all that measuring it has cached.
    truth = replace(truth, items=())
    return _measured(truth, pairs, seconds, report, keep=False)


@keeping_helpers()
def score_against(
    truth: Truth,
    results: Path | Iterable[Sample],
    report: Report,
    *,
    result_format: str | None = None,
    confidences: bool | None = None,
    keep: bool = False,
) -> Scores:
    """A file, folder or zip of results, or samples, paired by name. `keep` fills `Scores.results`."""
    return _measured(truth, *_read(truth, results, report, result_format, confidences), report, keep=keep)


def score_each(
    truth: Truth,
    given: Mapping[str, Answer],
    report: Report,
    *,
    result_format: str | None = None,
    keep: bool = False,
) -> Scores:
    """Results that were given for one item each. One that is absent or cannot be read counts as empty."""
    pairs = _paired(truth, answers.load(truth, given, report, result_format), report)
    return _measured(truth, pairs, {}, report, keep=keep)


def _read(
    truth: Truth,
    results: Path | Iterable[Sample],
    report: Report,
    format_key: str | None,
    confidences: bool | None,
) -> tuple[deque[Pair], dict[str, float]]:
    """The pairs, and for a recogniser's run the seconds that each item took."""
    about = (truth.protocol, truth.parameters, report)
    if not isinstance(results, Path):
        return _paired(truth, sides.from_samples("result", results, *about, truth=truth.items), report), {}
    if holds_run(results):
        with answers.of_run(results, report) as (run, held):
            pairs = _paired(truth, answers.load(truth, held, report, format_key, confidences), report)
        called = (call for call in run.calls if call.outcome != "no-input")
        return pairs, {item_name(call.item): call.seconds for call in called}
    options = ReadOptions(confidences=confidences)
    given = sides.from_files(
        "result", results, *about, truth=truth.items, format_key=format_key, options=options
    )
    two_files = bool(truth.path and sides.is_file(truth.path)) and sides.is_file(results)
    return _paired(truth, given, report, two_files=two_files), {}


def _paired(truth: Truth, given: list[Loaded], report: Report, *, two_files: bool = False) -> deque[Pair]:
    # An export gives a page, or an item whose name no disk would take, another name.
    exported = {item_name(flat_name(sample)): sample.name for sample in truth.samples.values()}
    exported = {name: own for name, own in exported.items() if name not in truth.samples}
    if exported:
        given = [replace(one, name=exported.get(item_name(one.name), one.name)) for one in given]
    items = [one if truth.counts(item_name(one.name)) else one.holding(None) for one in truth.items]
    return deque(pair_up(items, given, report, two_files=two_files))


class _Refusal(NamedTuple):
    where: str
    message: str


def _measure(
    measure: Callable[..., Any], parameters: Parameters, job: tuple[str, Any, Any], progress: Progress
) -> tuple[str, Any]:
    name, true, given = job
    try:
        return name, measure(fetch(true), fetch(given), parameters, progress)
    except InputError as error:
        return name, _Refusal(error.where, error.message)


def _measured(
    truth: Truth, waiting: deque[Pair], seconds: Mapping[str, float], report: Report, *, keep: bool
) -> Scores:
    metric, parameters = truth.protocol.metric, truth.parameters
    missing = [pair.name for pair in waiting if pair.result is None]
    results = {pair.name: pair.result.value for pair in waiting if pair.result} if keep else {}
    tallies, cause = {}, ""
    report.progress.begin("Scoring", len(waiting))
    work, count = partial(_measure, metric.measure, dict(parameters)), len(waiting)
    pairs = (waiting.popleft() for _ in range(count))
    jobs = ((name, true.held, given and given.held) for name, true, given in pairs)
    with closing(in_order(work, jobs, count, report.progress)) as measured:
        for name, tally in measured:
            if isinstance(tally, _Refusal):
                report.error(tally.where or name, f"Not scored. {tally.message}")
                cause = cause or f" {name}: {tally.message}"
            else:
                tallies[name] = tally
            report.progress.step()
    if not tallies:
        raise InputError(f"No item could be scored.{cause}", truth.title)
    return Scores(
        metric,
        parameters,
        metric.summarise(tallies, parameters),
        {name: metric.describe(tally) for name, tally in tallies.items()},
        tallies,
        tuple(name for name in missing if name in tallies),
        results,
        {name: time for name, time in seconds.items() if name in tallies},
    )
