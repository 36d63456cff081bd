"""Scoring results against ground truth."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from annotators.core.files.output import check_free
from annotators.core.report import Report
from review.benchmark import reports, scoring
from review.benchmark.protocols import parameters_of, protocol_named
from truthmark._errors import Finding, findings_of, raise_errors, translated, warn_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Scores:
    """What `score` measured, under the keys of `truthmark score --json`, as `.summary` or `["summary"]`."""

    protocol: str
    version: int
    parameters: dict[str, Any]
    summary: dict[str, Any]
    items: dict[str, dict[str, Any]] = field(repr=False)
    # The items that were scored against an empty result.
    missing: tuple[str, ...] = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    findings: tuple[Finding, ...]

    def __getitem__(self, key: str) -> Any:
        if key not in self.__dataclass_fields__:
            raise KeyError(key)
        return getattr(self, key)


def score(
    truth: str | os.PathLike[str],
    result: str | os.PathLike[str],
    protocol: str,
    *,
    out: str | os.PathLike[str] | None = None,
    truth_format: str | None = None,
    result_format: str | None = None,
    strict: bool = True,
    **options: bool | float | str,
) -> Scores:
    """Scores two files, or folders or zips paired by item name. `options` are the protocol's own.

    With `out`, the report files are written to that new or empty folder, or .zip.
    Raises Error if any part cannot be read. With `strict=False` the rest is scored instead.
    Every finding that is not raised is issued as a FindingWarning.
    """
    report = Report()
    with translated(report):
        chosen = protocol_named(protocol)
        parameters = parameters_of(chosen.metric, options)
        if out is not None:
            check_free(Path(out))
        request = scoring.ScoreRequest(
            Path(truth), Path(result), chosen, parameters, truth_format, result_format
        )
        scores = scoring.score(request, report)
        findings = findings_of(report)
        if strict:
            raise_errors(findings, "Pass strict=False to score the rest.")
        if out is not None:
            reports.write_scores(scores, report.findings, Path(out))
    warn_of(findings)
    return Scores(
        protocol=chosen.metric.key,
        version=chosen.metric.version,
        parameters=dict(parameters),
        summary=scores.summary,
        items=scores.items,
        missing=scores.missing,
        notes=tuple(scores.notes),
        findings=findings,
    )
