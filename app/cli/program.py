"""Parses the command line, and turns every failure into a message and an exit status."""

import io
import os
import re
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import takewhile
from typing import NamedTuple

from cyclopts import App, CycloptsError, Parameter

from annotators.core.errors import Cancelled, InputError
from annotators.core.report import Finding
from app.cli import backup, blind, comments, datasets, files, installation, members, releases, search, work
from app.cli.common import FAILED, REFUSED, WRONG_USAGE, UsageError, failure_json, print_json, say
from app.diagnosis import version
from review.workflow.errors import EXPECTED, Refused
from review.workflow.passwords import without_password


def build() -> App:
    program = App(
        name="truthmark",
        help="Draw, validate and export ground truth. Without a command, this opens the window.",
        version=version,
        default_parameter=Parameter(negative=(), show_default=False),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for module in (members, datasets, work, blind, comments, search, releases, backup, files, installation):
        module.register(program)
    program.command("app.cli.figures:figures", name="figures")
    program.command("app.cli.tags:group", name="tag")
    program.command("app.cli.filters:group", name="filter")
    for name in ("guideline", "label", "news"):
        program.command(f"app.cli.rules:{name}", name=name)
    for name in ("crew", "park", "unpark", "answer", "questions", "recall", "set-aside"):
        program.command(f"app.cli.people:{name.replace('-', '_')}", name=name)
    program.command("app.cli.generate:generate", name="generate")
    for name in ("compare", "series", "run", "suspect"):
        program.command(f"app.cli.benchmarks:{name}", name=name)
    program.command("app.cli.serve:serve", name="serve")
    program.command("app.cli.serve:portal_login", name="portal-login")
    program.command("app.cli.tasks:group", name="task")
    program.command("app.cli.entrants:entrant", name="entrant")
    program.command("app.cli.entrants:post", name="post")
    program.command("app.cli.score:score", name="score")
    program.command("app.cli.versions:diff", name="diff")
    program.command("app.cli.versions:restore_revision", name="restore-revision")
    program.command("app.cli.versions:export_revision", name="export-revision")
    program.command("app.cli.importing:export_unannotated", name="export-unannotated")
    program.command("app.cli.release_files:verify", name="verify")
    return program


def run(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    program = build()
    try:
        status = program(_command_first(program, arguments), exit_on_error=False, print_error=False)
        sys.stdout.flush()
        return int(status or 0)
    except (CycloptsError, UsageError) as error:
        helping = " ".join(["truthmark", *_split(program, arguments).words, "--help"])
        status = WRONG_USAGE
        failure = Finding("error", f"{_discreet(str(error), arguments)} See `{helping}`.")
    except (InputError, Refused) as error:
        status = REFUSED if isinstance(error, Refused) else FAILED
        failure = Finding("error", error.message, error.where)
    except EXPECTED as error:
        status, failure = FAILED, Finding("error", str(error))
    except BrokenPipeError:
        # Python flushes once more when it ends, and would complain of the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except OSError as error:
        status, failure = FAILED, Finding("error", error.strerror or str(error), str(error.filename or ""))
    except (KeyboardInterrupt, Cancelled):
        status, failure = FAILED, Finding("error", "Stopped. Nothing was left half written.")
    say("error", str(failure))
    # What follows "--" is another program's.
    if "--json" in takewhile("--".__ne__, arguments):
        print_json(failure_json(failure))
    return int(status)


def _discreet(message: str, arguments: Sequence[str]) -> str:
    """The parser repeats an argument that it cannot place, and that may be a URL with a password."""
    for argument in arguments:
        if url := re.search(r"\w+://.*", argument):
            message = message.replace(url[0], without_password(url[0]))
    return message


class _Line(NamedTuple):
    # The command or group that the words name.
    group: App
    words: list[str]
    common_options: list[str]
    rest: list[str]


def _split(program: App, arguments: Sequence[str]) -> _Line:
    rest = list(arguments)
    words: list[str] = []
    options: list[str] = []
    group = program
    while rest:
        if rest[0].partition("=")[0] in ("--db", "--as", "--json"):
            taken = 2 if rest[0] in ("--db", "--as") else 1
            options, rest = [*options, *rest[:taken]], rest[taken:]
        elif rest[0] in _commands(group):
            group = group[rest[0]]
            words.append(rest.pop(0))
        else:
            break
    return _Line(group, words, options, rest)


def _command_first(program: App, arguments: Sequence[str]) -> list[str]:
    """The common options may stand before the command's words, but the parser wants them after."""
    group, words, options, rest = _split(program, arguments)
    if rest and not rest[0].startswith("-") and _commands(group):
        opens_window = group is program and ("://" in rest[0] or os.path.lexists(rest[0]))
        if not opens_window:
            nor = ", nor a file or folder" if group is program else f" of “{words[-1]}”"
            hint = "".join(f" Did you mean “{w}”?" for w in get_close_matches(rest[0], _commands(group), 1))
            raise UsageError(f"“{rest[0]}” is not a command{nor}.{hint}")
    if words and not rest and _commands(group):
        raise UsageError(f"“{words[-1]}” needs one of: {', '.join(_commands(group))}.")
    if not {"--help", "-h"}.isdisjoint(rest[:1]):
        # A command that is not loaded yet would be listed without its description.
        for name in _commands(group):
            _ = group[name]
    return [*words, *options, *rest]


def _commands(group: App) -> list[str]:
    return [name for name in group if not name.startswith("-")]
