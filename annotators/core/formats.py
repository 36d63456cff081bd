"""What a file format has to provide."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from annotators.core.errors import InputError
from annotators.core.limits import DEFAULT_DPI, MAX_DPI, MIN_DPI
from annotators.core.report import Report
from annotators.core.samples import Collection

if TYPE_CHECKING:
    from annotators.core.files.output import Output
    from annotators.core.files.tree import Tree


@dataclass(frozen=True, slots=True)
class ReadOptions:
    # Where VOC files count pixels from; None decides from the files.
    voc_origin: Literal[0, 1] | None = None
    # Turn annotations that were drawn on the stored pixels of a photo with an orientation tag.
    turn_sideways: bool = False
    # Whether a missing image is worth a warning. Scoring needs none.
    wants_images: bool = True
    # For the pages of a PDF whose annotations state no size.
    dpi: int = DEFAULT_DPI

    def __post_init__(self) -> None:
        if not (isinstance(self.dpi, int | float) and MIN_DPI <= self.dpi <= MAX_DPI):
            raise InputError(f"The resolution must be from {MIN_DPI} to {MAX_DPI:,} dpi, not {self.dpi!r}.")

    # Which kind of ICDAR lines a set has; None decides from the files.
    icdar_variant: Literal["2013", "2015", "mlt"] | None = None
    # Whether a confidence follows the corners in ICDAR files; None decides from the files.
    confidences: bool | None = None
    # The files are a model's output: lists of COCO results are read, and a label graph's weights.
    results: bool = False
    # The COCO file, or a folder with it, whose ids a list of results uses; None looks beside the list.
    coco_ids: Path | None = None
    # Tells the size of an image that is missing, by its name.
    size_of: Callable[[str], tuple[int, int] | None] | None = None


@dataclass(frozen=True, slots=True)
class WriteOptions:
    images: bool = True
    # Shares of train, validation and test, in percent.
    split: tuple[int, int, int] | None = None
    # None picks the kind of YOLO file that loses least.
    yolo_task: Literal["detect", "segment", "obb"] | None = None
    # Leave the personal details of those who wrote the ink out.
    anonymous: bool = False
    # Leave out the second Inside edge that CROHME gives a root sign.
    strict_tree: bool = False
    # Leave out the centres of a flowchart's nodes, which CLEF-IP added in 2013.
    no_positions: bool = False
    # For formats of one level. None picks words, or else the innermost level that has text.
    level: Literal["block", "line", "word", "glyph"] | None = None
    # The kind of ICDAR files. None picks MLT if elements have a script, and otherwise 2015.
    to_variant: Literal["2013", "2015", "mlt"] | None = None
    # Write a GREC participant's result file in place of the truth.
    result_file: bool = False


class Format(Struct, frozen=True):
    key: str
    title: str
    # One sentence for people choosing a format: what it carries and what it cannot.
    summary: str
    detect: Callable[["Tree"], bool]
    read: Callable[["Tree", ReadOptions, Report], Collection] | None
    write: Callable[[Collection, "Output", WriteOptions, Report], None] | None = None
    # The fields of WriteOptions, `images` aside, that this format heeds.
    write_options: tuple[str, ...] = ()
    # Whether it can hold an element that has no label yet.
    takes_unlabelled: bool = False
    # Of a file that was not read: why, if it is nearly of this format, and otherwise nothing.
    near_miss: Callable[["Tree", str], str] | None = None
