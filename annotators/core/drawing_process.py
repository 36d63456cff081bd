"""Has drawings and the pages of PDFs drawn in a process of their own, with limits on time and memory.

resvg holds Python's lock while it works, PDFium ends its process when memory runs out, and neither can be
interrupted.
"""

import atexit
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Final, NamedTuple, TypeAlias

from annotators.core import drawing_child
from annotators.core.errors import Cancelled
from annotators.core.limits import MAX_DRAWING_SECONDS
from annotators.core.report import Progress

_Process: TypeAlias = "subprocess.Popen[bytes]"

_PIXELS_PER_EXTRA_SECOND: Final = 2_000_000
_idle: deque[_Process] = deque()


class Reply(NamedTuple):
    data: bytes
    # Otherwise the data are an error's text.
    done: bool


def seconds_for(size: tuple[int, int]) -> int:
    return MAX_DRAWING_SECONDS + size[0] * size[1] // _PIXELS_PER_EXTRA_SECOND


def ask(
    job: int,
    file: bytes,
    seconds: int,
    numbers: tuple[int, int, int] = (0, 0, 0),
    progress: Progress | None = None,
) -> Reply | None:
    """None if it took too long or too much memory."""
    process, done, progress = _free_process(), threading.Event(), progress or Progress()
    watch = threading.Thread(target=_watch, args=(process, done, seconds, progress), daemon=True)
    watch.start()
    reply = None
    try:
        with suppress(OSError):
            reply = _exchange(process, drawing_child.REQUEST.pack(job, len(file), seconds, *numbers), file)
    finally:
        done.set()
        watch.join()
        if reply is None:
            _end(process)
        else:
            _idle.append(process)
    progress.check()
    return reply


def _exchange(process: _Process, *request: bytes) -> Reply | None:
    assert process.stdin
    assert process.stdout
    process.stdin.writelines(request)
    process.stdin.flush()
    header = process.stdout.read(drawing_child.ANSWER.size)
    if len(header) < drawing_child.ANSWER.size:
        return None
    length, done = drawing_child.ANSWER.unpack(header)
    answer = process.stdout.read(length)
    return Reply(answer, done) if len(answer) == length else None


def _watch(process: _Process, done: threading.Event, seconds: int, progress: Progress) -> None:
    due = time.monotonic() + seconds
    with suppress(Cancelled):
        while time.monotonic() < due:
            if done.wait(0.05):
                return
            progress.check()
    process.kill()
    process.wait()


def _free_process() -> _Process:
    with suppress(IndexError):
        while (process := _idle.pop()).poll() is not None:
            _end(process)
        return process
    # With -P, the modules beside the program shadow nothing.
    return subprocess.Popen(
        [sys.executable, "-P", drawing_child.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _end(process: _Process) -> None:
    with suppress(OSError), process:
        process.kill()


@atexit.register
def end_idle() -> None:
    while _idle:
        _end(_idle.pop())


if sys.platform != "win32":
    import os

    # A forked worker, as in a training loader, must not talk through its parent's pipes.
    os.register_at_fork(after_in_child=_idle.clear)
