"""What a check, an import or an export has to say, and how it is followed and stopped."""

import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, Literal, TypeAlias

from annotators.core.errors import Cancelled

Severity: TypeAlias = Literal["error", "warning"]

_EXAMPLES: Final = 5


@dataclass(frozen=True, slots=True)
class Finding:
    severity: Severity
    message: str
    where: str = ""
    # Set by the checks of a document, so that the window can jump to the element.
    code: str = ""
    element_id: str | None = None

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message

    def as_json(self) -> dict[str, str]:
        return {"severity": self.severity, "where": self.where, "message": self.message}


# The findings, and each tallied message with its count and places.
Notes: TypeAlias = tuple[list[Finding], list[tuple[str, int, list[str]]]]


@dataclass
class Progress:
    """Written by the thread that works and read by the one that shows it."""

    stage: str = ""
    done: int = 0
    # 0 while unknown.
    total: int = 0
    _stop: threading.Event = field(default_factory=threading.Event)

    def begin(self, stage: str, total: int = 0) -> None:
        self.check()
        self.stage, self.done, self.total = stage, 0, total

    def step(self) -> None:
        self.check()
        self.done += 1

    def check(self) -> None:
        if self._stop.is_set():
            raise Cancelled

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def cancel(self) -> None:
        self._stop.set()


@dataclass
class Report:
    """An error means that something was not read or not written; a warning, that it was with a catch."""

    progress: Progress = field(default_factory=Progress)
    items_written: int = 0
    elements_written: int = 0
    _findings: list[Finding] = field(default_factory=list)
    _counts: Counter[str] = field(default_factory=Counter)
    _places: dict[str, dict[str, None]] = field(default_factory=dict)

    def error(self, where: str, message: str) -> None:
        self._findings.append(Finding("error", message, where))

    def warn(self, where: str, message: str) -> None:
        self._findings.append(Finding("warning", message, where))

    def repeat(self, finding: Finding, where: str) -> None:
        """One of another report's findings, at a place that says more."""
        self._findings.append(Finding(finding.severity, finding.message, where))

    def tally(self, where: str, message: str, count: int = 1) -> None:
        """A warning that may hold for thousands of elements: it is reported once, with its count."""
        self._counts[message] += count
        places = self._places.setdefault(message, {})
        if len(places) <= _EXAMPLES:
            places[where] = None

    def notes(self) -> Notes:
        """What it has to say, in a form that can come back from another process."""
        return self._findings, [
            (text, count, list(self._places[text])) for text, count in self._counts.items()
        ]

    def take(self, notes: Notes) -> None:
        """As if the other's findings had been reported here."""
        self._findings += notes[0]
        for message, count, places in notes[1]:
            for at, where in enumerate(places):
                self.tally(where, message, 0 if at else count)

    def wrote(self, elements: int) -> None:
        """A writer calls this once for each item, which also moves the progress on."""
        self.items_written += 1
        self.elements_written += elements
        self.progress.step()

    @property
    def findings(self) -> list[Finding]:
        tallied = []
        for message, count in self._counts.items():
            places = list(self._places[message])
            where = ", ".join(places[:_EXAMPLES]) + (", …" if len(places) > _EXAMPLES else "")
            tallied.append(
                Finding("warning", message if count == 1 else f"{message} ({count:,} times)", where)
            )
        return [*self._findings, *tallied]

    @property
    def failed(self) -> bool:
        return any(finding.severity == "error" for finding in self._findings)


def clipped(text: str, most: int) -> str:
    """For quoting in a message."""
    return text if len(text) <= most else f"{text[:most]}…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def counts_text(counts: Mapping[str, int]) -> str:
    """Such as "3 archived, 1 still in review"."""
    return ", ".join(f"{count:,} {what}" for what, count in counts.items())


def some(names: Sequence[str], most: int = _EXAMPLES) -> str:
    """The first few, and how many more there are."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")
