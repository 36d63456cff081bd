"""Parses the command line, and turns every failure into a message and an exit status."""

import io
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from annotators.core.errors import Cancelled
from app.cli import datasets, files, installation, members, work
from app.cli.common import FAILED, REFUSED, WRONG_USAGE, UsageError, print_json, say
from app.diagnosis import version
from review.workflow.errors import EXPECTED, Refused


def build() -> App:
    program = App(
        name="truthmark",
        help="Draw, validate and export ground truth. Without a command, this opens the window.",
        version=version,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for module in (members, datasets, work, files, installation):
        module.register(program)
    return program


def run(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return int(build()(_command_first(arguments), exit_on_error=False, print_error=False) or 0)
    except (CycloptsError, UsageError) as error:
        status, message = WRONG_USAGE, f"{error} See `truthmark --help`."
    except EXPECTED as error:
        status, message = REFUSED if isinstance(error, Refused) else FAILED, str(error)
    except BrokenPipeError:
        return FAILED
    except OSError as error:
        status, message = FAILED, f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except (KeyboardInterrupt, Cancelled):
        status, message = FAILED, "Stopped. Nothing was left half written."
    say("error", message)
    if "--json" in arguments:
        print_json({"error": message, "findings": [{"severity": "error", "where": "", "message": message}]})
    return status


def _command_first(arguments: Sequence[str]) -> list[str]:
    """The common options may stand before the command, but the parser wants them after it."""
    rest = list(arguments)
    leading: list[str] = []
    while rest and rest[0].partition("=")[0] in ("--db", "--as", "--json"):
        taken = 2 if rest[0] in ("--db", "--as") else 1
        leading, rest = [*leading, *rest[:taken]], rest[taken:]
    end = rest.index("--") if "--" in rest else len(rest)
    return [*rest[:end], *leading, *rest[end:]]
