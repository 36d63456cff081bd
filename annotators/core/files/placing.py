"""Gives the items of an export their file names, and writes their images, for other tools' formats."""

import re
from collections.abc import Callable, Mapping
from typing import Final, NamedTuple

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.output import Output
from annotators.core.formats import WriteOptions
from annotators.core.images import Page, probe, upright_png, vector_kind
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample

_PAGE: Final = re.compile(r"(.+)#([1-9][0-9]{0,5})", re.DOTALL)
_COMMON_ENCODINGS: Final = frozenset({"JPEG", "PNG", "BMP", "TIFF", "WEBP"})
_COMMON_SUFFIXES: Final = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"})
_OWN_STEMS: Final = ("truthmark-report", "truthmark-dataset", "truthmark-manifest")


class Placed(NamedTuple):
    image: str
    # The image's path without its extension, for the annotation file.
    stem: str
    # Whether the image is in the export.
    written: bool


def file_and_page(sample: Sample) -> tuple[str, int]:
    """The two parts of "scan.tif#2"."""
    match = _PAGE.fullmatch(sample.name)
    if sample.source:
        return (match[1] if match and sample.source.page else sample.name), sample.source.page
    return (match[1], int(match[2])) if match else (sample.name, 0)


def flat_name(sample: Sample) -> str:
    """A file name of the item's own, which a page does not have otherwise."""
    file, page = file_and_page(sample)
    return names.portable(f"{names.without_suffix(file)}-page{page}.png" if page else file)


def flat_names(collection: Collection) -> dict[str, str]:
    """For a `Placer` that keeps each image under its item's name."""
    return {sample.name: flat_name(sample) for sample in collection.samples}


def leave_out_if_bare(sample: Sample, output: Output, options: WriteOptions) -> bool:
    """Whether nothing at all would be written of it, which the export's report then says."""
    if sample.document is not None or (options.images and sample.source):
        return False
    output.left_out.append((sample.name, "it has no annotations, and its image is not written."))
    return True


def load_source(sample: Sample) -> bytes | None:
    try:
        return sample.source.load() if sample.source else None
    except InputError as error:
        raise InputError(error.message, sample.name) from error


def opens_anywhere(page: Page, suffix: str) -> bool:
    """Training code disagrees on orientation tags, and knows only the common kinds of file."""
    common = page.encoding in _COMMON_ENCODINGS and suffix in _COMMON_SUFFIXES
    return common and page.orientation == 1 and page.mode not in ("I", "F", "LAB")


class Placer:
    def __init__(
        self,
        wanted: Mapping[str, str],
        output: Output,
        options: WriteOptions,
        report: Report,
        *,
        by_stem: bool = True,
        opens: Callable[[Page, str], bool] = opens_anywhere,
    ) -> None:
        """`wanted` maps items to image paths. With `by_stem`, a.jpg and a.png clash as their labels would."""
        self._wanted, self._by_stem, self._opens = wanted, by_stem, opens
        self._output, self._options, self._report = output, options, report
        paths = map(names.without_suffix, wanted.values()) if by_stem else wanted.values()
        self._pool = names.NamePool(paths, taken=_OWN_STEMS)

    def place(self, sample: Sample) -> Placed:
        wanted = self._wanted[sample.name]
        stem = names.without_suffix(wanted)
        suffix = wanted[len(stem) :]
        data = load_source(sample) if self._options.images else None
        if self._options.images and data is None:
            self._report.tally(sample.name, "The image is missing, so only the annotations were written.")
        if data is not None and (png := self._converted(sample, data, suffix.lower())):
            data, suffix = png, ".png"
        if self._by_stem:
            image = self._pool.take(stem) + suffix
        else:
            image = self._pool.take(stem, suffix, announced=stem + suffix == wanted)
        if image != stem + suffix:
            self._report.tally(sample.name, "Renamed, because its files would clash with another item's.")
        elif names.portable(sample.name) != sample.name:
            self._report.tally(sample.name, "Renamed, because the name is not valid on every system.")
        if image != sample.name and not image.endswith(f"/{sample.name}"):
            self._output.renamed.append((sample.name, image))
        if data is not None:
            self._output.write(image, data)
        self._output.shown.append((sample.name, image))
        return Placed(image, image.removesuffix(suffix), data is not None)

    def _converted(self, sample: Sample, data: bytes, suffix: str) -> bytes | None:
        page, kind = file_and_page(sample)[1], vector_kind(data)
        try:
            if not page and (not kind or suffix == ".vec") and self._opens(probe(data)[0], suffix):
                return None
            png = upright_png(data, page, (sample.width, sample.height))
        except InputError as error:
            raise InputError(error.message, sample.name) from error
        what = "A page of a file" if page else "An image that other tools would show turned, or not open,"
        if kind:
            what = "A page of a PDF" if kind == "PDF" else "A drawing"
        self._report.tally(sample.name, f"{what} was written as an upright PNG.")
        return png
