"""The `truthmark` command: the window, or the command line if a command is given."""

import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from app.heap import share_one_heap


def main(arguments: Sequence[str] | None = None) -> int:
    is_own_process = arguments is None
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    # The usual ways to start the window go around the argument parser, which is slow to import.
    if not arguments or (len(arguments) == 1 and _is_plainly_a_path(arguments[0])):
        location = arguments[0] if arguments else os.environ.get("TRUTHMARK_DB")
        return open_window(location, os.environ.get("TRUTHMARK_USER"))
    if is_own_process:
        gc.disable()
        _import_numpy_quietly()
    from app.cli.program import run

    if is_own_process:
        # Every full collection of a long command would go through all the modules again.
        gc.freeze()
        gc.enable()
    return run(arguments)


def open_window(location: str | None, member: str | None) -> int:
    problem = window_problem()
    if not problem:
        # Importing makes no garbage worth collecting. The window turns the collector on again.
        gc.disable()
        share_one_heap()
        try:
            _import_numpy_quietly()
            from app.desktop.start import run
        except ImportError as error:
            problem = f"Qt cannot be loaded ({error}). scripts/run installs or names what is missing."
        else:
            return run(location, member)
    print(f"error: The window cannot open. {problem}", file=sys.stderr)
    return 1


def window_problem() -> str:
    """Qt aborts the process when it finds no screen, so this is asked first."""
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform.startswith("linux") and not any(map(os.environ.get, screens)):
        return "There is no display. `truthmark --help` lists the commands that work without one."
    return ""


def _import_numpy_quietly() -> None:
    """Its OpenBLAS threads would spin for 0.1 s on the other cores. Programs that we start are left alone."""
    name = "OPENBLAS_THREAD_TIMEOUT"
    if name not in os.environ:
        os.environ[name] = "16"
        try:
            import numpy  # noqa: F401
        finally:
            del os.environ[name]


def _is_plainly_a_path(argument: str) -> bool:
    return (
        not argument.replace("-", "").isalpha() and not argument.startswith("-") and Path(argument).exists()
    )
