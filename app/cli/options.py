"""The options of commands that read or write annotation files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Final, Literal

from cyclopts import Parameter

from annotators.core.formats import ReadOptions, WriteOptions
from annotators.core.limits import DEFAULT_DPI, MAX_DPI, MIN_DPI
from annotators.domains import all_domains
from app.cli.common import UsageError
from review.datasets.files import ReadRequest, all_formats
from review.workflow.datasets import MAX_QUORUM


@Parameter(name="*", group="Reading")
@dataclass(frozen=True)
class Reading:
    format: Annotated[str | None, Parameter(help="Only if it cannot be told from the content.")] = None
    domain: Annotated[str | None, Parameter(help="What bare images are to be annotated with.")] = None
    voc_origin: Annotated[Literal[0, 1] | None, Parameter(help="Where VOC files count pixels from.")] = None
    turn_sideways: Annotated[
        bool, Parameter(help="Turn annotations that were drawn on a photo's stored, sideways pixels.")
    ] = False
    icdar_variant: Annotated[
        Literal["2013", "2015", "mlt"] | None,
        Parameter(help="The kind of ICDAR files, if it is told wrongly."),
    ] = None
    confidences: Annotated[
        bool | None,
        Parameter(
            negative="--no-confidences", help="Whether a confidence follows the corners in ICDAR files."
        ),
    ] = None
    dpi: Annotated[int, Parameter(help="The resolution of PDF pages.")] = DEFAULT_DPI

    def request(self, path: Path) -> ReadRequest:
        if not MIN_DPI <= self.dpi <= MAX_DPI:
            raise UsageError(f"--dpi must be from {MIN_DPI} to {MAX_DPI}.")
        if self.domain and self.domain not in all_domains():
            raise UsageError(
                f"There is no domain “{self.domain}”. The domains are: {', '.join(all_domains())}."
            )
        key = self.format and known_format(self.format, "images")
        options = ReadOptions(
            self.voc_origin,
            self.turn_sideways,
            icdar_variant=self.icdar_variant,
            confidences=self.confidences,
            dpi=self.dpi,
        )
        return ReadRequest(path, key, self.domain, options)


@Parameter(name="*", group="Writing")
@dataclass(frozen=True)
class Writing:
    no_images: Annotated[bool, Parameter(help="Write the annotations alone.")] = False
    split: Annotated[str | None, Parameter(help="Shares of train, validation and test: 80/10/10.")] = None
    yolo_task: Annotated[
        Literal["detect", "segment", "obb"] | None, Parameter(help="By default, the kind that loses least.")
    ] = None
    anonymous: Annotated[bool, Parameter(help="Leave out the personal details of the ink's writers.")] = False
    strict_tree: Annotated[
        bool, Parameter(help="Leave out the second Inside edge that CROHME's label graphs give a root.")
    ] = False
    no_positions: Annotated[
        bool, Parameter(help="Leave out the centres of nodes, for the CLEF-IP text of 2012.")
    ] = False
    level: Annotated[
        Literal["block", "line", "word", "glyph"] | None,
        Parameter(help="What icdar and words write. By default words, or the innermost level with text."),
    ] = None
    to_variant: Annotated[
        Literal["2013", "2015", "mlt"] | None,
        Parameter(help="The kind of ICDAR files to write. By default 2015, or mlt if words have a script."),
    ] = None
    result_file: Annotated[bool, Parameter(help="For grec: write a result file in place of the truth.")] = (
        False
    )

    def options(self, format_key: str) -> WriteOptions:
        heeded = next(one.write_options for one in all_formats() if one.key == format_key)
        for name in (
            "split",
            "yolo_task",
            "anonymous",
            "strict_tree",
            "no_positions",
            "level",
            "to_variant",
            "result_file",
        ):
            if getattr(self, name) and name not in heeded:
                raise UsageError(f"--{name.replace('_', '-')} does not apply to the format {format_key}.")
        split = _shares(self.split) if self.split else None
        return WriteOptions(
            not self.no_images,
            split,
            self.yolo_task,
            self.anonymous,
            self.strict_tree,
            self.no_positions,
            level=self.level,
            to_variant=self.to_variant,
            result_file=self.result_file,
        )


DETECT: Final = Reading()
WITH_IMAGES: Final = Writing()


def check_quorum(quorum: int | None) -> None:
    if quorum is not None and not 1 <= quorum <= MAX_QUORUM:
        raise UsageError(f"--quorum must be between 1 and {MAX_QUORUM}.")


def known_format(key: str, *others: str) -> str:
    keys = [*(one.key for one in all_formats()), *others]
    if key.lower() not in keys:
        raise UsageError(f"There is no format “{key}”. The formats are: {', '.join(keys)}.")
    return key.lower()


def _shares(text: str) -> tuple[int, int, int]:
    parts = [part.strip() for part in text.split("/")]
    if len(parts) not in (2, 3) or not all(map(str.isdecimal, parts)) or sum(map(int, parts)) != 100:
        raise UsageError("--split takes whole percentages that add up to 100, such as 80/10/10.")
    return (int(parts[0]), int(parts[1]), int(parts[2]) if len(parts) == 3 else 0)
