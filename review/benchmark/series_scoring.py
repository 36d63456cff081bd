"""Methods' figures over a series, and the degradation index (GREC framework, section 3.4)."""

import math
import zlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotators.core.errors import InputError
from annotators.core.metrics import Measure, OptionError
from annotators.core.pixels import Floats
from annotators.core.report import Progress, Report
from review.benchmark.comparing import Comparison, Results, System, check_results, compare, pass_on
from review.benchmark.intervals import MAX_SEED, Bootstrap, Estimate, estimate, resample
from review.benchmark.runs import RUN_FILE, parse_run
from review.benchmark.series import Series, Test, results_in
from review.benchmark.truths import Truth, with_sources


class Value(NamedTuple):
    """A figure with its resamples, so that means and indices get intervals too. NaN is undefined."""

    value: float
    resampled: Floats

    @property
    def estimate(self) -> Estimate:
        return estimate(None if math.isnan(self.value) else self.value, self.resampled)


class Outcome(NamedTuple):
    """Of one method on one test."""

    figure: Value
    items: int
    missing: int
    # For each item, if the run was timed.
    seconds: float | None


def mean(values: Sequence[Value | None]) -> Value | None:
    """None if any was not run: a mean of the rest would stand for other tests."""
    known = [one for one in values if one]
    if not known or len(known) < len(values):
        return None
    most = min(len(one.resampled) for one in known)
    resampled = np.mean([one.resampled[:most] for one in known], axis=0)
    return Value(math.fsum(one.value for one in known) / len(known), resampled)


def degradation_index(reference: Value | None, figure: Value | None, measure: Measure) -> Value | None:
    """(r0 - r) / r0. Of an error rate or a distance, r is 1 less that. None if the test was not run."""
    if figure is None:
        return None
    if reference is None:
        return Value(math.nan, figure.resampled * math.nan)
    most = 1 + min(len(reference.resampled), len(figure.resampled))
    r0, r = (np.append(one.value, one.resampled)[:most] for one in (reference, figure))
    if not measure.higher_is_better:
        r0, r = 1 - r0, 1 - r
    index = np.divide(r0 - r, r0, out=np.full(most, math.nan), where=r0 > 0)
    return Value(float(index[0]), index[1:])


@dataclass(frozen=True)
class SeriesScores:
    series: Series
    bootstrap: Bootstrap
    # By method and test. A test that a method did not run is absent.
    outcomes: Mapping[str, Mapping[str, Outcome]]

    @property
    def measure(self) -> Measure:
        return self.series.protocol.metric.measures[0]

    @cached_property
    def references(self) -> Mapping[int, Test]:
        """The easiest test of each size, which is the ideal one if there is that."""
        by_ease = sorted(self.series.tests, key=lambda test: sum(test.degradation.values()))
        return dict(sorted({test.size: test for test in reversed(by_ease)}.items()))

    def figure(self, method: str, test: Test) -> Value | None:
        outcome = self.outcomes[method].get(test.name)
        return outcome.figure if outcome else None

    def index(self, method: str, test: Test) -> Value | None:
        reference = self.figure(method, self.references[test.size])
        if test.degradation and sum(one.size == test.size for one in self.series.tests) == 1:
            # As its own reference it would seem to have lost nothing.
            reference = None
        return degradation_index(reference, self.figure(method, test), self.measure)


def score_series(
    series: Series, methods: Sequence[Results], bootstrap: Bootstrap, report: Report
) -> SeriesScores:
    """A result that cannot be read is an error in `report`, and its test counts as not run."""
    check_results(methods)
    outcomes: dict[str, dict[str, Outcome]] = {method.name: {} for method in methods}
    with ExitStack() as stack:
        found = {method.name: _found(method, series, stack, report) for method in methods}
        for at, test in enumerate(series.tests):
            report.progress.begin("Scoring tests", len(series.tests))
            report.progress.done = at
            paths = [
                (method, found[method.name][test.name])
                for method in methods
                if test.name in found[method.name]
            ]
            # Each test has draws of its own, which all methods share.
            drawn = replace(
                bootstrap, seed=(bootstrap.seed + zlib.crc32(test.name.encode())) % (MAX_SEED + 1)
            )
            own, truth = Report(_Quiet(whole=report.progress)), None
            try:
                truth = test.truth(own) if paths else None
            except InputError as error:
                own.error(error.where, f"Not scored. {error.message}")
            pass_on(own, test.name, report)
            for method, path in paths if truth else ():
                own = Report(_Quiet(whole=report.progress))
                if truth and (outcome := _scored(truth, method._replace(path=path), drawn, own)):
                    outcomes[method.name][test.name] = outcome
                pass_on(own, f"{method.name}, {test.name}", report)
    if not any(outcomes.values()):
        example = f"such as “{series.tests[0].name}”"
        raise InputError(
            f"No test was scored. Results are a folder or a file for each test, {example}.", series.name
        )
    return SeriesScores(series, bootstrap, outcomes)


def compare_on(scores: SeriesScores, test: Test, methods: Sequence[Results], report: Report) -> Comparison:
    """One test in detail, for the methods that ran it."""
    with ExitStack() as stack:
        ran = (method for method in methods if test.name in scores.outcomes.get(method.name, ()))
        # What was amiss in finding them has been reported.
        found = ((one, _found(one, scores.series, stack, Report(report.progress))) for one in ran)
        results = [one._replace(path=paths[test.name]) for one, paths in found if test.name in paths]
        truth = replace(with_sources(test.truth(report), report), title=test.name)
        return compare(truth, results, report)


@dataclass
class _Quiet(Progress):
    """Is cancelled with the whole, but leaves its count of tests alone."""

    whole: Progress | None = None

    def check(self) -> None:
        if self.whole:
            self.whole.check()


def _found(method: Results, series: Series, stack: ExitStack, report: Report) -> dict[str, Path]:
    own, found = Report(report.progress), {}
    try:
        found = stack.enter_context(results_in(method.path, series, own))
    except InputError as error:
        own.error(error.where, error.message)
    except OSError as error:
        own.error(str(method.path), f"This cannot be read ({error.strerror or error}).")
    pass_on(own, method.name, report)
    return found


def _scored(truth: Truth, results: Results, bootstrap: Bootstrap, report: Report) -> Outcome | None:
    record = results.path / RUN_FILE
    try:
        if record.is_file() and not parse_run(record.read_bytes(), str(record)).complete:
            report.warn("", "Its run was stopped before the end, so it counts as not run.")
            return None
        scores = results.scored(truth, report)
    except OptionError:
        raise
    except InputError as error:
        report.error(error.where, f"{error.message} It counts as not run.")
        return None
    # A recogniser that crashed on every item did run, and has earned its 0.
    if len(scores.missing) == len(scores.items) and not record.is_file():
        report.warn("", "No item has a result, so it counts as not run.")
        return None
    main = scores.metric.measures[0]
    value = main.of(scores.summary)
    resampled = resample(scores, list(scores.tallies), [main], bootstrap, report.progress).figures[main.key]
    figure = Value(math.nan if value is None else value, resampled)
    return Outcome(figure, len(scores.items), len(scores.missing), System("", scores).mean_seconds)
