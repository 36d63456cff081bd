"""Calls a program without a shell, times it, and ends it together with all that it started."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Final, NamedTuple

from annotators.core.errors import InputError

_KEPT_BYTES: Final = 2_000
_CHECK_SECONDS: Final = 0.05


class Ending(NamedTuple):
    # None if time ran out. Negative for a signal.
    status: int | None
    seconds: float
    # The end of what it printed.
    said: str


def call(
    command: Sequence[str], environment: Mapping[str, str], time_limit: float, check: Callable[[], object]
) -> Ending:
    """`check` may raise, which ends the program too. Raises InputError if it cannot be started."""
    began, flags = time.perf_counter(), 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            start_new_session=True,
            creationflags=flags,
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"The recogniser cannot be started ({cause}).", command[0]) from error
    tail, ended = bytearray(), list[float]()

    def wait() -> None:
        process.wait()
        ended.append(time.perf_counter())

    # Waiting with a timeout polls, and would add up to 50 ms to the time.
    waiter = threading.Thread(target=wait, daemon=True)
    listener = threading.Thread(target=_listen, args=(process.stdout, tail), daemon=True)
    waiter.start()
    listener.start()
    try:
        while not ended and (left := began + time_limit - time.perf_counter()) > 0:
            check()
            waiter.join(min(left, _CHECK_SECONDS))
        in_time = bool(ended)
    finally:
        _end_tree(process.pid, running=not ended)
        process.kill()
        waiter.join()
    # A child that got away may hold the pipe open for ever.
    listener.join(1)
    said = bytes(tail).decode(errors="replace").strip()
    return Ending(process.returncode, ended[0] - began, said) if in_time else Ending(None, time_limit, said)


def _listen(pipe: IO[bytes], tail: bytearray) -> None:
    with pipe:
        while chunk := os.read(pipe.fileno(), 65_536):
            tail[:] = (tail + chunk)[-_KEPT_BYTES:]


def _end_tree(leader: int, *, running: bool) -> None:
    """Its process group, and those of its descendants that have left that."""
    if sys.platform == "win32":
        if running:
            with suppress(OSError):
                subprocess.run(
                    ["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False
                )
        return
    family = [leader]
    if running:
        # Stopped first, so that the group starts nothing new while its descendants are listed.
        with suppress(OSError):
            os.killpg(leader, signal.SIGSTOP)
        children = defaultdict(list)
        for child, parent in _parents():
            children[parent].append(child)
        for member in family:
            family += children.pop(member, [])
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
    for member in family[1:]:
        with suppress(OSError):
            os.kill(member, signal.SIGKILL)


def _parents() -> Iterator[tuple[int, int]]:
    if Path("/proc/self/stat").exists():
        for file in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError, IndexError):
                yield int(file.parent.name), int(file.read_bytes().rpartition(b")")[2].split()[1])
        return
    with suppress(OSError):
        listed = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True, check=False)
        for child, parent in map(bytes.split, listed.stdout.splitlines()):
            yield int(child), int(parent)
