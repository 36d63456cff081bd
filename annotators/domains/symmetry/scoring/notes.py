"""The constants and choices behind the figures, in words."""

from typing import Final

from annotators.core.metrics import Parameters
from annotators.domains.symmetry.scoring.measuring import SIZES

_AMBIGUOUS: Final = {
    "ignore": "are neither hit nor missed, and a detection that fits only such a one is not false",
    "count": "count like any other",
    "drop": "are left out, so a detection of one is false",
}
_SUBSETS: Final = {
    "all": "All images are scored.",
    "single": "Only images with a single symmetry are scored.",
    "multiple": "Only images with multiple symmetries are scored.",
}


def on_axes(parameters: Parameters) -> list[str]:
    return [
        f"A detection fits a true axis if their angle is under {parameters['angle']:g}° and its midpoint is "
        f"nearer to the true segment than {parameters['distance']:g} of the shorter one's length. "
        "It goes to the nearest that it fits.",
        *_common(parameters),
    ]


def on_centres(parameters: Parameters) -> list[str]:
    stated = parameters["image_size"].strip()
    return [
        f"A detection fits a true centre if it is nearer than {parameters['distance']:g} of the image's "
        f"{SIZES[parameters['size']][0]}; the paper does not define the size. It goes to the nearest that it "
        "fits. Rim and fold are not scored.",
        f"Images of unknown size are {f'taken to be {stated}' if stated else 'not scored'}.",
        *_common(parameters),
    ]


def on_lattices(parameters: Parameters) -> list[str]:
    pattern = parameters["pattern"]
    return [
        "The tile success ratio (TSR) is correct tiles over true tiles, at most 1. A detection goes to the "
        f"truth with the highest TSR, and fits it if that is above tau = {parameters['tau']:g}.",
        "The paper leaves the alignment open, so this is not the official scorer. A detection is shifted by "
        "up to half a tile to match the most vertices. A tile is correct if its corners match four different "
        f"true vertices, each within {parameters['corner_tolerance']:g} of the shorter tile side there.",
        ("Lattices and friezes are both counted." if pattern == "all" else f"Only {pattern}s are counted.")
        + " Either kind of detection can fit either. A false one counts under the kind of the image's truth, "
        "or under its own if the image has both or neither.",
        *_common(parameters),
    ]


def _common(parameters: Parameters) -> list[str]:
    return [
        "TP counts the truths that are hit. Further detections of one truth are neither true nor false.",
        f"Ambiguous truths {_AMBIGUOUS[parameters['ambiguous']]}. The paper has no rule for them.",
        f"{_SUBSETS[parameters['subset']]} Single and multiple go by the number of truths that count.",
        "A curve keeps the detections at or above each confidence. Those without one always count.",
    ]
