"""Runs HiGHS. It cannot be interrupted and may overrun its time limit, so a long run gets its own process.

That process runs this file as a script, which therefore imports nothing of Truthmark.
"""

import math
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

_POLL_SECONDS: Final = 0.02
_OPTIMAL, _CUT_SHORT, _INFEASIBLE = 0, 1, 2


class Programme(NamedTuple):
    """Maximise gains · v, where matrix · v ≤ limits and v ≥ 0. The limits keep each v at 1 or under."""

    gains: NDArray[np.float64]
    matrix: "sparse.csr_array[np.float64]"
    limits: NDArray[np.float64]


class Answer(NamedTuple):
    # What no values can exceed: minus infinity if there are none.
    bound: float = math.inf
    values: NDArray[np.float64] | None = None
    # Of a relaxation: how much at least the bound falls if a variable is set to 1.
    costs: NDArray[np.float64] | None = None


def run_here(programme: Programme, whole: bool, seconds: float) -> Answer:
    """Without `whole` it solves the LP relaxation."""
    if seconds <= 0:
        return Answer()
    # scipy's stubs do not know that linprog takes a sparse matrix.
    matrix: Any
    gains, matrix, limits = programme
    if not whole:
        # These programmes are so degenerate that the simplex method's time varies widely.
        relaxed = linprog(-gains, matrix, limits, method="highs-ipm", options={"time_limit": seconds})
        # An LP that was cut short bounds nothing.
        if relaxed.status != _OPTIMAL or relaxed.fun is None:
            return Answer()
        return Answer(-relaxed.fun, relaxed.x, relaxed["lower"].marginals)
    found = milp(
        -gains,
        integrality=np.ones(len(gains), dtype=np.int64),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(matrix, -np.inf, limits),
        options={"time_limit": seconds, "mip_rel_gap": 0, "presolve": True},
    )
    if found.status not in (_OPTIMAL, _CUT_SHORT):
        # A faulty model has the same status, and proves nothing.
        impossible = found.status == _INFEASIBLE and "infeasible" in found.message
        return Answer(-math.inf if impossible else math.inf)
    bound = found.mip_dual_bound
    return Answer(-bound if bound is not None and math.isfinite(bound) else math.inf, found.x)


def run_apart(programme: Programme, whole: bool, seconds: float, check: Callable[[], None]) -> Answer:
    """Ends the process when time is up or `check` raises. Raises OSError if the process fails."""
    if seconds <= 0:
        return Answer()
    deadline = time.monotonic() + seconds
    # HiGHS is asked to stop a little earlier, so that it can still hand over what it has.
    stop_at = time.time() + seconds - min(seconds / 5, 2)
    with tempfile.TemporaryFile() as question, tempfile.TemporaryFile() as answer:
        pickle.dump((tuple(programme), whole, stop_at), question)
        question.seek(0)
        process = subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=question,
            stdout=answer,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            while process.poll() is None:
                check()
                if time.monotonic() >= deadline:
                    return Answer()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            raise OSError(f"its process ended with status {process.returncode}")
        answer.seek(0)
        return Answer(*pickle.load(answer))


def _serve() -> None:
    parts, whole, stop_at = pickle.load(sys.stdin.buffer)
    with os.fdopen(os.dup(1), "wb") as answer:
        # HiGHS prints now and then, whatever it is told.
        os.dup2(2, 1)
        pickle.dump(tuple(run_here(Programme(*parts), whole, stop_at - time.time())), answer)


if __name__ == "__main__":
    _serve()
