"""Checking an exported release."""

import os
from dataclasses import dataclass
from pathlib import Path

from annotators.core.report import Report
from review.datasets import verifying
from truthmark._errors import Finding, findings_of, translated, warn_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Verification:
    """What `verify` found. It is true only if there is no fault."""

    ok: bool
    # The manifest's SHA-256, for citing.
    digest: str
    dataset: str
    release: str
    # The reason, if the release was withdrawn before it was exported.
    withdrawn: str | None
    # The items that the export declares to be lacking.
    gaps: tuple[str, ...]
    # Each fault is an error.
    findings: tuple[Finding, ...]
    # How many items have a recipe, and were not validated themselves.
    generated: int = 0

    def __bool__(self) -> bool:
        return self.ok


def verify(path: str | os.PathLike[str], *, digest: str | None = None) -> Verification:
    """Checks a release's folder or zip against its manifest, and the manifest against a cited `digest`.

    Raises Error only if there is no manifest that can be read. Every finding is issued as a FindingWarning.
    """
    report = Report()
    with translated(report):
        found = verifying.verify(Path(path), report, digest=digest)
    findings = findings_of(report)
    warn_of(findings)
    return Verification(
        ok=found.ok,
        digest=found.digest,
        dataset=found.dataset,
        release=found.release,
        withdrawn=found.withdrawn,
        gaps=found.gaps,
        findings=findings,
        generated=found.generated,
    )
