"""Which images are scored, and what each protocol measures on one."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Final, TypeVar

from annotators.core.errors import InputError
from annotators.core.metrics import Loaded, Parameters, Side
from annotators.core.report import Progress
from annotators.core.samples import Sample
from annotators.domains.symmetry.elements import Axis, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import Lattice
from annotators.domains.symmetry.scoring.counting import Match, Tally, counts_as_truth, group_of, tally_of
from annotators.domains.symmetry.scoring.nearest import match_axes, match_centres

S = TypeVar("S", bound=Symmetry)

# By the value of the option: what it is called, and how it follows from width and height.
SIZES: Final[dict[str, tuple[str, Callable[[int, int], float]]]] = {
    "diagonal": ("diagonal", math.hypot),
    "long": ("long side", max),
    "short": ("short side", min),
    "geometric-mean": ("sides' geometric mean", lambda width, height: math.sqrt(width * height)),
}
_WIDTH_BY_HEIGHT: Final = re.compile(r"\s*([1-9][0-9]{0,8})\s*[xX×]\s*([1-9][0-9]{0,8})\s*")


def load(kind: type[Symmetry], noun: str, side: Side) -> list[Loaded]:
    """Truths outside the chosen subset lose their value, so that their results are passed over too."""
    items = side.samples(side.format_key)
    found = [_elements(item.value, kind) for item in items]
    every = [element for elements in found for element in elements]
    if items and not every:
        side.report.warn("", f"There is no {noun} in it. Is this the right protocol?")
    if side.role == "result":
        if 0 < (bare := sum(element.confidence is None for element in every)) < len(every):
            message = f"No confidence is given for {bare:,} of the {len(every):,} detections."
            side.report.warn("", f"{message} These count at every threshold.")
        return items
    if (subset := side.parameters["subset"]) == "all":
        return items
    groups = [group_of(sum(counts_as_truth(one, side.parameters) for one in elements)) for elements in found]
    if items and subset not in groups:
        raise InputError(f"No image belongs to the subset “{subset}”.", str(side.path))
    return [item if groups[at] == subset else item.holding(None) for at, item in enumerate(items)]


def measure_axes(truth: Sample, result: Sample | None, parameters: Parameters, progress: Progress) -> Tally:
    def match(truths: Sequence[Axis], detections: Sequence[Axis]) -> list[Match | None]:
        return match_axes(truths, detections, parameters["angle"], parameters["distance"], progress)

    return _measure(Axis, truth, result, parameters, match)


def measure_centres(
    truth: Sample, result: Sample | None, parameters: Parameters, progress: Progress
) -> Tally:
    size = (truth.width, truth.height) if truth.width and truth.height else stated_size(parameters)
    if size is None:
        raise InputError(
            "The image's size is unknown, and the tolerance is a share of it. "
            "Put the image beside the truth, or give the option “image size”, as in --image-size 640x480."
        )
    radius = parameters["distance"] * SIZES[parameters["size"]][1](*size)

    def match(truths: Sequence[Ellipse], detections: Sequence[Ellipse]) -> list[Match | None]:
        return match_centres(truths, detections, radius, progress)

    return _measure(Ellipse, truth, result, parameters, match)


def measure_lattices(
    truth: Sample, result: Sample | None, parameters: Parameters, progress: Progress
) -> Tally:
    # SciPy is slow to import, and listing the protocols does not need it.
    from annotators.domains.symmetry.scoring.alignment import match_lattices

    if not all(lattice.tiles for lattice in _elements(truth, Lattice)):
        raise InputError("A true lattice has no tile, so no share of its tiles can be found.")

    def match(truths: Sequence[Lattice], detections: Sequence[Lattice]) -> list[Match | None]:
        return match_lattices(truths, detections, parameters["corner_tolerance"], progress)

    tally = _measure(Lattice, truth, result, parameters, match)
    return tally if parameters["pattern"] == "all" else tally.of_kind(parameters["pattern"])


def stated_size(parameters: Parameters) -> tuple[int, int] | None:
    if not (text := parameters["image_size"]):
        return None
    if not (match := _WIDTH_BY_HEIGHT.fullmatch(text)):
        raise InputError(f"The image size must be a width and a height, as in 640x480, not “{text}”.")
    return int(match[1]), int(match[2])


def _elements(sample: Sample | None, kind: type[S]) -> list[S]:
    return sample.of_kind(kind) if sample else []


def _measure(
    kind: type[S],
    truth: Sample,
    result: Sample | None,
    parameters: Parameters,
    match: Callable[[Sequence[S], Sequence[S]], list[Match | None]],
) -> Tally:
    drawn, detections = _elements(truth, kind), _elements(result, kind)
    truths = [one for one in drawn if counts_as_truth(one, parameters)]
    doubtful = [one for one in drawn if one.ambiguous and parameters["ambiguous"] == "ignore"]
    matches, excuses = match(truths, detections), match(doubtful, detections)
    return tally_of(truths, detections, matches, excuses, parameters.get("tau", 0.0))
