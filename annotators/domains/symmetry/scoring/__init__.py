"""Scores by the rules of the 2013 symmetry competition."""

from dataclasses import replace
from functools import partial
from typing import Final

from annotators.core.metrics import Metric, Option, Parameters
from annotators.domains.symmetry import tolerances
from annotators.domains.symmetry.elements import Axis, Ellipse
from annotators.domains.symmetry.lattice import Lattice
from annotators.domains.symmetry.scoring import measuring, notes, remarks, summary

_COMMON: Final = (
    Option(
        "subset", "Images", "all", "Which images, by their number of truths.", ("all", "single", "multiple")
    ),
    Option(
        "ambiguous",
        "Ambiguous",
        "ignore",
        "Whether ambiguous truths are neither hit nor missed, count like others, or are left out.",
        ("ignore", "count", "drop"),
    ),
)
_COLUMNS: Final = (
    ("tp", "Truths that were hit"),
    ("fp", "Detections that fit no truth"),
    ("fn", "Truths that were missed"),
    ("repeated", "Further detections of a truth that was already hit"),
    ("ignored", "Detections of ambiguous truths"),
    ("group", "By the number of truths in the image"),
)


def _share(name: str, title: str, default: float, about: str) -> Option:
    return Option(name, title, default, about, minimum=0, maximum=1)


def _check_size(parameters: Parameters) -> None:
    measuring.stated_size(parameters)


REFLECTION: Final = Metric(
    key="reflection",
    title="Reflection",
    version=1,
    about="Reflection axes, by the rules of the 2013 symmetry competition.",
    options=(
        Option("angle", "Angle", tolerances.AXIS_DEGREES, "The limit, in degrees.", minimum=0, maximum=90),
        _share(
            "distance", "Distance", tolerances.AXIS_DISTANCE, "The limit, as a share of the shorter axis."
        ),
        *_COMMON,
    ),
    load=partial(measuring.load, Axis, "axis"),
    measure=measuring.measure_axes,
    describe=summary.describe,
    summarise=summary.summarise,
    measures=summary.MEASURES,
    errors=remarks.errors,
    errors_are="missed truths and false detections, whatever their confidence",
    remarks=remarks.remarks,
    confusions=remarks.confusions,
    result_suffix=".txt",
    notes=notes.on_axes,
    files=summary.files,
    charts=summary.charts,
    tables=summary.tables,
    columns=_COLUMNS,
)
ROTATION: Final = replace(
    REFLECTION,
    key="rotation",
    title="Rotation",
    version=1,
    about="Centres of rotation, by the rules of the 2013 symmetry competition.",
    options=(
        _share(
            "distance", "Distance", tolerances.CENTRE_DISTANCE, "The limit, as a share of the image's size."
        ),
        Option(
            "size", "Of the image's", "diagonal", "What counts as an image's size.", tuple(measuring.SIZES)
        ),
        Option(
            "image_size", "Image size", "", "For images of unknown size: width and height, as in 640x480."
        ),
        *_COMMON,
    ),
    check=_check_size,
    load=partial(measuring.load, Ellipse, "ellipse"),
    measure=measuring.measure_centres,
    notes=notes.on_centres,
)
LATTICE: Final = replace(
    REFLECTION,
    key="lattice",
    title="Lattice",
    version=1,
    about="Lattices and friezes, by the share of the true tiles that are found.",
    options=(
        _share("tau", "Tau", 0.0, "The share of the true tiles that a detection must exceed."),
        _share(
            "corner_tolerance",
            "Corner tolerance",
            tolerances.VERTEX_DISTANCE,
            "How far a corner may be off, as a share of the shorter tile side.",
        ),
        Option("pattern", "Patterns", "all", "Which kind to count.", ("all", "lattice", "frieze")),
        *_COMMON,
    ),
    load=partial(measuring.load, Lattice, "lattice or frieze"),
    measure=measuring.measure_lattices,
    describe=summary.describe_lattices,
    measures=(*summary.MEASURES, summary.TSR),
    notes=notes.on_lattices,
    columns=(("tsr", "Tile success ratio: the mean over the truths of the best that each got"), *_COLUMNS),
)
METRICS: Final = (REFLECTION, ROTATION, LATTICE)
