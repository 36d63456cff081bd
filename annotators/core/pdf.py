"""The pages of a PDF as pixels. No form is filled in and no script is run."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Final

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from PIL import Image
from pypdfium2 import raw

from annotators.core.errors import InputError
from annotators.core.limits import MAX_PAGES

# PDFium may be in use on only one thread at a time, even for different files.
_LOCK: Final = threading.Lock()
_POINTS_PER_INCH: Final = 72


def page_inches(data: bytes) -> list[tuple[float, float]]:
    """As a viewer shows each page, cropped and turned; (0, 0) for a damaged one. No content is read."""
    with _opened(data) as document:
        if len(document) > MAX_PAGES:
            raise InputError(f"The file has more than {MAX_PAGES:,} pages, which is the limit.")
        return [_inches(document, index) for index in range(len(document))]


def one_page_inches(data: bytes, index: int) -> tuple[float, float]:
    with _opened(data) as document:
        return _inches(document, index)


def render(data: bytes, index: int, size: tuple[int, int]) -> Image.Image:
    """RGB on white. The page fills `size` exactly."""
    with (
        _opened(data) as document,
        closing(document[index]) as page,
        closing(pdfium.PdfBitmap.new_native(*size, raw.FPDFBitmap_BGR)) as bitmap,
    ):
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, *size)
        raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, *size, 0, raw.FPDF_ANNOT)
        return Image.frombytes("RGB", size, bitmap.buffer, "raw", "BGR", bitmap.stride)


def _inches(document: pdfium.PdfDocument, index: int) -> tuple[float, float]:
    try:
        width, height = document.get_page_size(index)
    except pdfium.PdfiumError:
        return 0, 0
    return width / _POINTS_PER_INCH, height / _POINTS_PER_INCH


@contextmanager
def _opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    """Everything is closed under the lock, since the garbage collector would do it on any thread."""
    with _LOCK:
        try:
            with closing(pdfium.PdfDocument(data)) as document:
                yield document
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise InputError("The PDF is locked with a password. Save a copy without one.") from error
            raise InputError("The PDF is damaged or incomplete, or has no pages.") from error
        except MemoryError as error:
            raise InputError("There is not enough memory for this page.") from error
