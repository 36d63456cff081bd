"""How the API says that something went wrong, or went through with a catch."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from annotators.core.errors import InputError
from annotators.core.report import Report
from review.workflow.errors import EXPECTED


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """An error means that something was not read or written; a warning, that it was with a catch."""

    severity: Literal["error", "warning"]
    # A file and line, or an item. It may be empty.
    where: str
    message: str

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


class Error(Exception):
    """Every failure of this package that is not a bug. `findings` lists all that was found."""

    def __init__(self, message: str, findings: Iterable[Finding] = ()) -> None:
        super().__init__(message)
        self.findings = tuple(findings) or (Finding(severity="error", where="", message=message),)


class FindingWarning(UserWarning):
    """Carries each finding that is not raised, so that none goes unseen."""


def findings_of(report: Report) -> tuple[Finding, ...]:
    return tuple(Finding(severity=f.severity, where=f.where, message=f.message) for f in report.findings)


@contextmanager
def translated(report: Report | None = None) -> Iterator[None]:
    try:
        yield
    except (*EXPECTED, OSError) as error:
        where, message = (error.where, error.message) if isinstance(error, InputError) else ("", str(error))
        last = Finding(severity="error", where=where, message=message)
        raise Error(str(last), (*(findings_of(report) if report else ()), last)) from error


def raise_errors(findings: tuple[Finding, ...], advice: str) -> None:
    if errors := [finding for finding in findings if finding.severity == "error"]:
        more = f" (and {len(errors) - 1:,} more)" if len(errors) > 1 else ""
        raise Error(f"{errors[0]}{more} {advice}", findings)


def warn_of(findings: Iterable[Finding]) -> None:
    """The warnings point at whoever called the public function."""
    for finding in findings:
        warnings.warn(str(finding), FindingWarning, stacklevel=3)
