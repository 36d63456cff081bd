"""Reads the results, pairs them with the truth and measures each pair. Every score comes from here."""

import shutil
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final, Literal, TypeAlias

from annotators.core.errors import InputError
from annotators.core.files.names import natural_key
from annotators.core.files.placing import flat_name
from annotators.core.formats import ReadOptions
from annotators.core.limits import MAX_FILE_BYTES
from annotators.core.metrics import Json, Loaded, Metric, OptionError, Parameters, Tallies
from annotators.core.report import Report
from annotators.core.samples import Sample
from review.benchmark import sides, truths
from review.benchmark.pairing import Pair, item_name, pair_up
from review.benchmark.protocols import Protocol
from review.benchmark.truths import Truth

# One item's result: a file, whatever it calls the item, or a sample. None if there is none.
Answer: TypeAlias = Path | Sample | None

_BLANK_BYTES: Final = 64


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

    @property
    def notes(self) -> Sequence[str]:
        return self.metric.notes(self.parameters)

    @property
    def figures(self) -> dict[str, float | None]:
        """The measures by which systems are ranked."""
        return {measure.key: measure.of(self.summary) for measure in self.metric.measures}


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
    pairs = _pairs(truth, request.result, report, request.result_format, request.confidences)
    # Each pair is let go once it is measured, along with all that measuring it has cached.
    truth = replace(truth, items=())
    return _measured(truth, pairs, report, keep=False)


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
    return _measured(truth, _pairs(truth, results, report, result_format, confidences), report, keep=keep)


def score_each(
    truth: Truth,
    answers: Mapping[str, Answer],
    report: Report,
    *,
    result_format: str | None = None,
    keep: bool = False,
) -> Scores:
    """Results that were given for one item each. One that is absent or cannot be read counts as empty."""
    return _measured(truth, _answered(truth, answers, report, result_format), report, keep=keep)


def _pairs(
    truth: Truth,
    results: Path | Iterable[Sample],
    report: Report,
    format_key: str | None,
    confidences: bool | None,
) -> deque[Pair]:
    about = (truth.protocol, truth.parameters, report)
    if isinstance(results, Path):
        options = ReadOptions(confidences=confidences)
        given = sides.from_files(
            "result", results, *about, truth=truth.items, format_key=format_key, options=options
        )
        two_files = bool(truth.path and sides.is_file(truth.path)) and sides.is_file(results)
    else:
        given, two_files = sides.from_samples("result", results, *about, truth=truth.items), False
    # An export gives a page, or an item whose name no disk would take, another name.
    exported = {item_name(flat_name(sample)): sample.name for sample in truth.samples.values()}
    given = [
        one
        if (name := item_name(one.name)) in truth.samples
        else replace(one, name=exported.get(name, one.name))
        for one in given
    ]
    items = [one if truth.counts(item_name(one.name)) else replace(one, value=None) for one in truth.items]
    return deque(pair_up(items, given, report, two_files=two_files))


def _answered(
    truth: Truth, answers: Mapping[str, Answer], report: Report, format_key: str | None
) -> deque[Pair]:
    sides.check_format(truth.protocol, format_key)
    given = {name if name in truth.named else item_name(name): answer for name, answer in answers.items()}
    pairs: deque[Pair] = deque()
    report.progress.begin("Reading the results", len(truth.named))
    with TemporaryDirectory(prefix="truthmark-") as scratch:
        for done, name in enumerate(sorted(truth.named, key=natural_key), start=1):
            own, answer, found = Report(report.progress), given.get(name), None
            try:
                if answer is None:
                    report.tally(name, "There is no result, which counts as an empty one.")
                else:
                    found = _one_result(truth, name, answer, Path(scratch), format_key, own)
            except OptionError:
                raise
            except InputError as error:
                own.error("", f"{error.message} The result counts as an empty one.")
            for finding in own.findings:
                (report.error if finding.severity == "error" else report.tally)(
                    f"result {name}", finding.message
                )
            pairs.append(Pair(name, truth.named[name], found))
            report.progress.begin("Reading the results", len(truth.named))
            report.progress.done = done
    return pairs


def _one_result(
    truth: Truth, name: str, answer: Path | Sample, scratch: Path, format_key: str | None, report: Report
) -> Loaded | None:
    about, true = (truth.protocol, truth.parameters, report), [truth.named[name]]
    if isinstance(answer, Sample):
        found = sides.from_samples("result", [answer], *about, truth=true)
    else:
        # Readers look at a file's neighbours, of which there may be thousands.
        alone = scratch / f"result{answer.suffix}"
        try:
            size = answer.stat().st_size
            if size > MAX_FILE_BYTES:
                raise InputError(f"The file has more than {MAX_FILE_BYTES:,} bytes, which is the limit.")
            if size <= _BLANK_BYTES and not answer.read_bytes().strip():
                return Loaded(name, answer.name, None)
            shutil.copyfile(answer, alone)
            found = sides.from_files("result", alone, *about, truth=true, format_key=format_key)
        except OSError as error:
            raise InputError(f"The file cannot be read ({error.strerror or error}).") from error
        finally:
            alone.unlink(missing_ok=True)
    if len(found) > 1:
        raise InputError(f"It answers {len(found):,} items, not one.")
    return found[0] if found and found[0].value is not None else None


def _measured(truth: Truth, waiting: deque[Pair], report: Report, *, keep: bool) -> Scores:
    metric, parameters = truth.protocol.metric, truth.parameters
    missing = [pair.name for pair in waiting if pair.result is None]
    results = {pair.name: pair.result.value for pair in waiting if pair.result} if keep else {}
    tallies, cause = {}, ""
    report.progress.begin("Scoring", len(waiting))
    while waiting:
        name, true, given = waiting.popleft()
        try:
            tallies[name] = metric.measure(true.value, given and given.value, parameters, report.progress)
        except InputError as error:
            report.error(error.where or name, f"Not scored. {error.message}")
            cause = cause or f" {name}: {error.message}"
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
    )
