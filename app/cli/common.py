"""The options that every command takes, and how results and errors are printed."""

import json
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, Final, TypeAlias

from cyclopts import Parameter

from annotators.core.errors import InputError
from annotators.core.report import Finding, Report
from review.workflow import connections, journal, members, outbox
from review.workflow.batches import Batch
from review.workflow.workspace import Actor, Workspace

DONE: Final = 0
FAILED: Final = 1
WRONG_USAGE: Final = 2
REFUSED: Final = 3


# Free text, which may begin with a hyphen.
Text: TypeAlias = Annotated[str, Parameter(allow_leading_hyphen=True)]


class UsageError(Exception):
    pass


@contextmanager
def as_usage(kind: type[InputError] = InputError) -> Iterator[None]:
    """For checking the arguments themselves with the product's own checks."""
    try:
        yield
    except kind as error:
        raise UsageError(error.message) from error


@Parameter(name="*", group="Common options")
@dataclass(frozen=True)
class Common:
    db: Annotated[
        str | None,
        Parameter(
            env_var="TRUTHMARK_DB", help="The workspace: a file, a postgresql:// URL or a connection file."
        ),
    ] = None
    member: Annotated[
        str | None,
        Parameter(
            name="--as", env_var="TRUTHMARK_USER", help="The member who acts. On a server it is the login."
        ),
    ] = None
    json: Annotated[bool, Parameter(help="Print one JSON value on standard output.")] = False

    @property
    def location(self) -> str:
        if not self.db:
            raise UsageError("Name the workspace with --db PATH|URL or TRUTHMARK_DB.")
        return connections.resolved(self.db).location

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        with Workspace.open(self.location) as workspace:
            if self.member and workspace.store.member_id:
                workspace.acting_as(self.member)
            elif self.member:
                workspace.member_named(self.member)
            recovery = journal.recover(workspace)
            for name in recovery.items:
                say("note", f"{name}: Unsaved work from a window that stopped was recovered.")
            for problem in (*recovery.problems, *outbox.send_left_over(workspace)):
                say("warning", problem)
            yield workspace

    @contextmanager
    def actor(self) -> Iterator[Actor]:
        with self.workspace() as workspace:
            if members.must_change_password(workspace):
                say(
                    "warning",
                    "You still have your first password. Change it with `truthmark member password`.",
                )
            yield self.acting_in(workspace)

    def acting_in(self, workspace: Workspace) -> Actor:
        if name := self.member or workspace.login or connections.resolved(self.db or "").member:
            return workspace.acting_as(name)
        active = [member for member in workspace.members() if member.active]
        if len(active) > 1:
            names = ", ".join(member.name for member in active)
            raise UsageError(f"Say who acts with --as NAME or TRUTHMARK_USER. The members are: {names}.")
        return Actor(workspace, active[0].id)

    def known_member(self, workspace: Workspace) -> int | None:
        """For a command that only reads, and can do without knowing who asks."""
        try:
            return None if workspace.is_owner else self.acting_in(workspace).member_id
        except UsageError:
            return None

    def finish(self, text: str, value: Mapping[str, Any], report: Report | None = None) -> int:
        """Prints the result, and the report's findings on standard error. Returns the exit status."""
        if report:
            for finding in report.findings:
                say(finding.severity, str(finding))
            value = {"findings": [finding.as_json() for finding in report.findings], **value}
        if self.json:
            print_json(value)
        elif text:
            print(printable(text))
        return FAILED if report and report.failed else DONE

    def finish_batch(self, text: str, value: Mapping[str, Any], batch: Batch | None, report: Report) -> int:
        """The status tells of a refusal only if nothing else went wrong. A preview has no batch."""
        status = self.finish(text, value, report)
        return REFUSED if batch and batch.refused and not batch.failed else status


NO_OPTIONS: Final = Common()


def failure_json(failure: Finding) -> dict[str, Any]:
    """Stands in for the result of a command that could not run."""
    return {"error": str(failure), "findings": [failure.as_json()]}


def print_json(value: object) -> None:
    # Escaped, so that it reads the same in every console encoding. Indenting is slow, and only for people.
    print(json.dumps(value, indent=1 if sys.stdout.isatty() else None))


def say(severity: str, message: str) -> None:
    print(f"{severity}: {printable(message)}", file=sys.stderr)


def printable(text: str) -> str:
    """Names come from files, and must not steer the terminal."""
    return "".join("\ufffd" if (c < " " and c not in "\n\t") or "\x7f" <= c <= "\x9f" else c for c in text)


def table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


@contextmanager
def followed() -> Iterator[Report]:
    """A report whose progress shows on a terminal."""
    report = Report()
    if not sys.stderr.isatty():
        yield report
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    over = threading.Event()
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task, progress = bar.add_task("", total=None), report.progress

        def follow() -> None:
            while not over.wait(0.1):
                bar.update(
                    task,
                    description=escape(progress.stage),
                    completed=progress.done,
                    total=progress.total or None,
                )

        threading.Thread(target=follow, daemon=True).start()
        try:
            yield report
        finally:
            over.set()
