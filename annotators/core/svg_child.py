"""The program that svg_rendering.py starts. It answers each SVG with a PNG, until its input ends."""

import shutil
import signal
import struct
import subprocess
import sys
from contextlib import suppress
from functools import cache
from typing import Final

# The length of the SVG, the seconds allowed, and whether there is text.
REQUEST: Final = struct.Struct("<QI?")
# The length of what follows, and whether that is a PNG and not an error's text.
ANSWER: Final = struct.Struct("<Q?")
_MEMORY_BYTES: Final = 4_000_000_000


@cache
def _font(generic: str) -> str | None:
    """resvg's own choices, such as Arial, are missing from most Linux systems, and text with them."""
    if not shutil.which("fc-match"):
        return None
    found = subprocess.run(["fc-match", "-f", "%{family[0]}", generic], capture_output=True, check=False)
    return found.stdout.decode(errors="replace") or None


def _png(svg: bytes, has_text: bool) -> bytes:
    import resvg_py

    sans, serif, mono = (_font(name) if has_text else None for name in ("sans-serif", "serif", "monospace"))
    return resvg_py.svg_to_bytes(
        svg.decode(),
        background="white",
        dpi=96,
        skip_system_fonts=not has_text,
        font_family=serif,
        serif_family=serif,
        sans_serif_family=sans,
        monospace_family=mono,
    )


def _serve() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Ends a drawing that outlasts the process that asked for it.
    alarm = getattr(signal, "alarm", lambda _: None)
    while header := sys.stdin.buffer.read(REQUEST.size):
        length, seconds, has_text = REQUEST.unpack(header)
        alarm(seconds + 5)
        try:
            answer, drawn = _png(sys.stdin.buffer.read(length), has_text), True
        except ValueError as error:
            answer, drawn = str(error).encode(), False
        alarm(0)
        sys.stdout.buffer.write(ANSWER.pack(len(answer), drawn) + answer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
