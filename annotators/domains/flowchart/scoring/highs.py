"""Runs HiGHS. It cannot be interrupted and may overrun its time limit, so long runs get a process of their own.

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
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

# The best values found, if any, and what no values can exceed.
Answer: TypeAlias = tuple[NDArray[np.float64] | None, float]

NO_ANSWER: Final[Answer] = (None, math.inf)
_POLL_SECONDS: Final = 0.02


class Programme(NamedTuple):
    """Maximise gains · v, where matrix · v ≤ limits and each v lies from 0 to 1."""

    gains: NDArray[np.float64]
    matrix: "sparse.csr_array[np.float64]"
    limits: NDArray[np.float64]


def run_here(programme: Programme, whole: bool, seconds: float) -> Answer:
    """Without `whole` it solves the LP relaxation."""
    if seconds <= 0:
        return NO_ANSWER
    found = milp(
        -programme.gains,
        integrality=np.full(len(programme.gains), int(whole)),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(programme.matrix, -np.inf, programme.limits),
        options={"time_limit": seconds, "mip_rel_gap": 0, "presolve": True},
    )
    # An LP that was cut short bounds nothing.
    if found.status not in ((0, 1) if whole else (0,)):
        return NO_ANSWER
    bound = found.mip_dual_bound if whole else found.fun
    return found.x, -bound if bound is not None and math.isfinite(bound) else math.inf


def run_apart(programme: Programme, whole: bool, seconds: float, check: Callable[[], None]) -> Answer:
    """Ends the process when time is up or `check` raises. Raises OSError if the process fails."""
    if seconds <= 0:
        return NO_ANSWER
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
                    return NO_ANSWER
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            raise OSError(f"its process ended with status {process.returncode}")
        answer.seek(0)
        values, bound = pickle.load(answer)
        return values, bound


def _serve() -> None:
    parts, whole, stop_at = pickle.load(sys.stdin.buffer)
    with os.fdopen(os.dup(1), "wb") as answer:
        # HiGHS prints now and then, whatever it is told.
        os.dup2(2, 1)
        pickle.dump(run_here(Programme(*parts), whole, stop_at - time.time()), answer)


if __name__ == "__main__":
    _serve()
