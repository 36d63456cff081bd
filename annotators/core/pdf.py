"""The pages of a PDF as pixels. No form is filled in and no script is run."""

from typing import Final

from PIL import Image

from annotators.core import drawing_child, drawing_process
from annotators.core.errors import InputError
from annotators.core.limits import MAX_PAGES
from annotators.core.report import Progress

_POINTS_PER_INCH: Final = 72


def page_inches(data: bytes) -> list[tuple[float, float]]:
    """As a viewer shows each page, cropped and turned; (0, 0) for a damaged one. No content is read."""
    sizes = _inches(data, 0, MAX_PAGES + 1)
    if len(sizes) > MAX_PAGES:
        raise InputError(f"The file has more than {MAX_PAGES:,} pages, which is the limit.")
    return sizes


def one_page_inches(data: bytes, index: int) -> tuple[float, float]:
    return next(iter(_inches(data, index, 1)), (0, 0))


def render(data: bytes, index: int, size: tuple[int, int], progress: Progress | None = None) -> Image.Image:
    """RGB on white. The page fills `size` exactly."""
    try:
        pixels = _ask(drawing_child.PDF_PAGE, data, (index, *size), progress)
        return Image.frombytes("RGB", size, pixels, "raw", "BGR")
    except MemoryError as error:
        raise InputError("There is not enough memory for this page.") from error


def _inches(data: bytes, first: int, count: int) -> list[tuple[float, float]]:
    sizes = drawing_child.SIZE.iter_unpack(_ask(drawing_child.PDF_SIZES, data, (first, count, 0)))
    return [(width / _POINTS_PER_INCH, height / _POINTS_PER_INCH) for width, height in sizes]


def _ask(job: int, data: bytes, numbers: tuple[int, int, int], progress: Progress | None = None) -> bytes:
    seconds = drawing_process.seconds_for(numbers[1:])
    if (reply := drawing_process.ask(job, data, seconds, numbers, progress)) is None:
        raise InputError(
            f"The PDF takes more than {seconds} seconds or too much memory to draw. Save its pages as images."
        )
    if reply.done:
        return reply.data
    if reply.data == drawing_child.LOCKED:
        raise InputError("The PDF is locked with a password. Save a copy without one.")
    raise InputError("The PDF is damaged or incomplete, or has no pages.")
