"""Draws a drawing in a process of its own.

resvg holds Python's lock while it works, which would freeze the window, and it cannot be interrupted.
"""

import atexit
import io
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Final, TypeAlias

from PIL import Image

from annotators.core import svg_child
from annotators.core.errors import Cancelled, InputError
from annotators.core.limits import MAX_DRAWING_SECONDS
from annotators.core.report import Progress
from annotators.core.svg import NAMESPACE, Drawing

_Process: TypeAlias = "subprocess.Popen[bytes]"

_PIXELS_PER_EXTRA_SECOND: Final = 2_000_000
_idle: deque[_Process] = deque()


def render(
    drawing: Drawing,
    size: tuple[int, int],
    zoom: float = 1.0,
    corner: tuple[int, int] = (0, 0),
    progress: Progress | None = None,
) -> Image.Image:
    """RGB on white: `size` pixels of the item enlarged by `zoom`, from the enlarged pixel `corner`."""
    start = (
        f'<svg xmlns="{NAMESPACE}" width="{size[0]}" height="{size[1]}">'
        f'<g transform="translate({-corner[0]} {-corner[1]}) scale({zoom * drawing.scale})">'
    )
    seconds = MAX_DRAWING_SECONDS + size[0] * size[1] // _PIXELS_PER_EXTRA_SECOND
    png = _ask(start.encode() + drawing.markup + b"</g></svg>", seconds, drawing.has_text, progress)
    return Image.open(io.BytesIO(png), formats=("PNG",)).convert("RGB")


def _ask(svg: bytes, seconds: int, has_text: bool, progress: Progress | None) -> bytes:
    process, done, progress = _free_process(), threading.Event(), progress or Progress()
    watch = threading.Thread(target=_watch, args=(process, done, seconds, progress), daemon=True)
    watch.start()
    reply = None
    try:
        with suppress(OSError):
            reply = _exchange(process, svg_child.REQUEST.pack(len(svg), seconds, has_text) + svg)
    finally:
        done.set()
        watch.join()
        if reply is None:
            _end(process)
        else:
            _idle.append(process)
    progress.check()
    if reply is None:
        raise InputError(
            f"The drawing takes more than {seconds} seconds or too much memory to draw. "
            "Simplify its filters and patterns, or save it as a PNG."
        )
    if not reply[1]:
        raise InputError(f"The drawing cannot be drawn ({reply[0].decode(errors='replace')}).")
    return reply[0]


def _exchange(process: _Process, request: bytes) -> tuple[bytes, bool] | None:
    assert process.stdin
    assert process.stdout
    process.stdin.write(request)
    process.stdin.flush()
    header = process.stdout.read(svg_child.ANSWER.size)
    if len(header) < svg_child.ANSWER.size:
        return None
    length, drawn = svg_child.ANSWER.unpack(header)
    answer = process.stdout.read(length)
    return (answer, drawn) if len(answer) == length else None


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
        [sys.executable, "-P", svg_child.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _end(process: _Process) -> None:
    with suppress(OSError), process:
        process.kill()


@atexit.register
def _end_idle() -> None:
    while _idle:
        _end(_idle.pop())


if sys.platform != "win32":
    import os

    # A forked worker, as in a training loader, must not talk through its parent's pipes.
    os.register_at_fork(after_in_child=_idle.clear)
