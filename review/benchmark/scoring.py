"""Reads the truth and the results, pairs them and measures each pair."""

import zipfile
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from annotators.core.errors import InputError
from annotators.core.files.tree import open_tree
from annotators.core.formats import ReadOptions
from annotators.core.metrics import Json, Loaded, Metric, OptionError, Parameters, Side, Tallies
from annotators.core.report import Report
from review.benchmark.pairing import pair_up
from review.benchmark.protocols import Protocol
from review.datasets.files import AmbiguousFormat, ReadRequest, formats_of, reading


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

    @property
    def notes(self) -> Sequence[str]:
        return self.metric.notes(self.parameters)


def score(request: ScoreRequest, report: Report) -> Scores:
    """What cannot be read is an error in `report`, and the rest is scored. Raises if that is nothing."""
    metric, parameters = request.protocol.metric, request.parameters
    keys = [known.key for known in formats_of(request.protocol.domain)]
    for key in (request.truth_format, request.result_format):
        if key and key not in keys:
            raise OptionError(f"{metric.key} reads no format “{key}”. Choose from: {', '.join(keys)}.")
    truth = _load(request, "truth", (), report)
    if all(item.value is None for item in truth):
        raise InputError("There is no ground truth here that can be scored.", str(request.truth))
    results = _load(request, "result", truth, report)
    pairs = pair_up(truth, results, report, two_files=_is_file(request.truth) and _is_file(request.result))
    missing = [pair.name for pair in pairs if pair.result is None]
    # Each pair is let go once it is measured, along with all that measuring it has cached.
    waiting = deque(pairs)
    del truth, results, pairs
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
        raise InputError(f"No item could be scored.{cause}", str(request.truth))
    return Scores(
        metric,
        parameters,
        metric.summarise(tallies, parameters),
        {name: metric.describe(tally) for name, tally in tallies.items()},
        tallies,
        tuple(name for name in missing if name in tallies),
    )


def _is_file(path: Path) -> bool:
    return path.is_file() and not zipfile.is_zipfile(path)


def _load(
    request: ScoreRequest, role: Literal["truth", "result"], truth: Sequence[Loaded], report: Report
) -> list[Loaded]:
    path, key = (
        (request.truth, request.truth_format) if role == "truth" else (request.result, request.result_format)
    )
    # The two sides' files have the same names, so each finding has to say whose it is.
    own = Report(report.progress)
    options = ReadOptions(
        wants_images=False,
        icdar_variant=request.icdar_variant if role == "truth" else None,
        confidences=request.confidences if role == "result" else None,
    )
    samples = partial(_samples, path, request.protocol.domain, role, options, own)
    try:
        return request.protocol.metric.load(Side(role, path, key, request.parameters, own, samples, truth))
    except AmbiguousFormat as error:
        message = f"This holds several formats: {', '.join(error.candidates)}."
        raise InputError(f"{message} Choose one with --{role}-format.", str(path)) from error
    finally:
        for finding in own.findings:
            say = report.error if finding.severity == "error" else report.warn
            say(f"{role} {finding.where}".strip(), finding.message)


def _samples(
    path: Path, domain: str, role: str, options: ReadOptions, report: Report, format_key: str | None
) -> list[Loaded]:
    if role == "result" and not _is_file(path):
        with open_tree(path, Report(report.progress)) as tree:
            if not tree.names:
                return []
    loaded = []
    request = ReadRequest(path, format_key, domain, options)
    with reading(request, report) as (_, collection):
        report.progress.begin(f"Reading the {role}", collection.size)
        for sample in collection.samples:
            report.progress.step()
            where, document = sample.where or sample.name, sample.document
            if role == "result":
                loaded += [Loaded(sample.name, where, sample)] if document else []
                continue
            usable = False
            if sample.partial:
                report.error(where, f"{sample.name} was not scored, as only part of its truth could be read.")
            elif document is None or document.answer == "unusable":
                report.tally(where, "Not scored: the item has no ground truth.")
            else:
                usable = True
            loaded.append(Loaded(sample.name, where, sample if usable else None))
    return loaded
