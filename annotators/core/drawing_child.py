"""The program that drawing_process.py starts. It draws SVGs and the pages of PDFs, until its input ends."""

import ctypes
import shutil
import signal
import struct
import subprocess
import sys
from contextlib import closing, suppress
from functools import cache
from typing import Any, Final

SVG, SVG_WITH_TEXT, PDF_SIZES, PDF_PAGE = range(4)
# The job, the length of the file and the seconds allowed. Then the first page and how many for PDF_SIZES,
# or the page, the width and the height for PDF_PAGE.
REQUEST: Final = struct.Struct("<BQI3q")
# The length of what follows, and whether that is the result and not an error's text.
ANSWER: Final = struct.Struct("<Q?")
# Of a page, in points.
SIZE: Final = struct.Struct("<2d")
LOCKED: Final = b"locked"
_SVG_MEMORY_BYTES: Final = 4_000_000_000
# Besides the file and the page's pixels.
_PDF_MEMORY_BYTES: Final = 2_000_000_000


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


def _pdf(data: bytes, job: int, page: int, *numbers: int) -> bytes | bytearray:
    import pypdfium2 as pdfium  # type: ignore[import-untyped]

    def size(document: Any, index: int) -> bytes:
        with suppress(pdfium.PdfiumError):
            return SIZE.pack(*document.get_page_size(index))
        return SIZE.pack(0, 0)

    raw = pdfium.raw
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            if job == PDF_SIZES:
                return b"".join(size(document, at) for at in range(page, len(document))[: numbers[0]])
            width, height = numbers
            pixels = bytearray(3 * width * height)
            shared = (ctypes.c_ubyte * len(pixels)).from_buffer(pixels)
            made = pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR, buffer=shared)
            with closing(made) as bitmap, closing(document[page]) as content:
                bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
                raw.FPDF_RenderPageBitmap(bitmap, content, 0, 0, width, height, 0, raw.FPDF_ANNOT)
            return pixels
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise ValueError(LOCKED.decode() if locked else "damaged") from error


def _limit_memory(most: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (most, resource.getrlimit(resource.RLIMIT_DATA)[1]))


def _answer(job: int, length: int, page: int, width: int, height: int) -> bytes | bytearray:
    if job in (SVG, SVG_WITH_TEXT):
        _limit_memory(_SVG_MEMORY_BYTES)
        return _png(sys.stdin.buffer.read(length), job == SVG_WITH_TEXT)
    _limit_memory(_PDF_MEMORY_BYTES + length + 3 * width * height)
    return _pdf(sys.stdin.buffer.read(length), job, page, width, height)


def _serve() -> None:
    # Ends a drawing that outlasts the process that asked for it.
    alarm = getattr(signal, "alarm", lambda _: None)
    while header := sys.stdin.buffer.read(REQUEST.size):
        job, length, seconds, *numbers = REQUEST.unpack(header)
        alarm(seconds + 5)
        try:
            answer, done = _answer(job, length, *numbers), True
        except ValueError as error:
            answer, done = str(error).encode(), False
        alarm(0)
        sys.stdout.buffer.writelines((ANSWER.pack(len(answer), done), answer))
        sys.stdout.buffer.flush()
        del answer


if __name__ == "__main__":
    _serve()
