"""What the readers share. Each file holds the chart of one image."""

from typing import Final

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples
from annotators.core.files.gathering import Gathering
from annotators.core.files.lookup import expected_image
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.images import IMAGE_SUFFIXES
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.flowchart.arranging import arranged

MAX_CHART_ELEMENTS: Final = 20_000
MAX_CHART_BYTES: Final = 20_000_000


def collected(
    tree: Tree, files: list[str], entries: list[Entry], options: ReadOptions, report: Report
) -> Collection:
    tree.used.update(files)
    samples = Samples(tree, entries, options, report, apart=True)
    return Collection("flowchart", samples, size=samples.size)


def content(tree: Tree, file: str) -> bytes:
    return tree.read(file, MAX_CHART_BYTES)


def image_in_name(file: str) -> str:
    """For a file named like chart.tif.txt."""
    stem = names.stem_of(file)
    return stem if names.suffix_of(stem) in IMAGE_SUFFIXES else ""


def item_name(file: str, stated: str) -> str:
    """For want of an image. The task's images were TIFFs; an import takes any extension."""
    return expected_image(file, stated or f"{names.stem_of(file)}.tif", "images")


def check_count(count: int) -> None:
    if count > MAX_CHART_ELEMENTS:
        raise InputError(
            f"The chart has more than {MAX_CHART_ELEMENTS:,} nodes and edges, which is the limit."
        )


def arrange(found: Gathering) -> None:
    check_count(len(found.elements))
    found.report.progress.check()
    document = arranged(Document(tuple(found.elements.values())), (0.0, 0.0, found.width, found.height))
    found.elements = {element.id: element for element in document.elements}
