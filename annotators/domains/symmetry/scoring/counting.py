"""From matches to hits, false detections and misses. Several detections may share one truth."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotators.core.curves import CERTAIN, Counts
from annotators.core.metrics import Parameters
from annotators.domains.symmetry.elements import Symmetry


class Match(NamedTuple):
    # A position among the truths.
    truth: int
    # The tile success ratio, for a lattice.
    ratio: float = 1.0


class Target(NamedTuple):
    """A truth that counts."""

    kind: str
    # Of each detection that hit it.
    confidences: tuple[float, ...]
    # The best that a detection reached, whether or not that made a hit.
    ratio: float
    # The element's, and those of the detections that hit it.
    id: str
    hits: tuple[str, ...]


class Stray(NamedTuple):
    kind: str
    confidence: float
    id: str


class Tally(NamedTuple):
    """One image."""

    # "single", "multiple" or "none", by the number of truths that count.
    group: str
    targets: tuple[Target, ...]
    false: tuple[Stray, ...]
    # Detections of ambiguous truths.
    ignored: tuple[Stray, ...]

    @property
    def counts(self) -> Counts:
        hit = sum(bool(target.confidences) for target in self.targets)
        return Counts(hit, len(self.false), len(self.targets) - hit)

    def of_kind(self, kind: str) -> "Tally":
        return Tally(
            self.group,
            tuple(one for one in self.targets if one.kind == kind),
            tuple(one for one in self.false if one.kind == kind),
            tuple(one for one in self.ignored if one.kind == kind),
        )


def counts_as_truth(element: Symmetry, parameters: Parameters) -> bool:
    return not element.ambiguous or parameters["ambiguous"] == "count"


def group_of(truths: int) -> str:
    return ("none", "single", "multiple")[min(truths, 2)]


def tally_of(
    truths: Sequence[Symmetry],
    detections: Sequence[Symmetry],
    matches: Iterable[Match | None],
    excuses: Iterable[Match | None],
    tau: float,
) -> Tally:
    """Each detection has a match among `truths`, and as an excuse one among the ambiguous truths."""
    confidences: list[list[float]] = [[] for _ in truths]
    hits: list[list[str]] = [[] for _ in truths]
    ratios = [0.0] * len(truths)
    false: list[Stray] = []
    ignored: list[Stray] = []
    kinds = {truth.kind for truth in truths}
    for detection, match, excuse in zip(detections, matches, excuses, strict=True):
        stated = detection.confidence
        confidence = stated if stated is not None and math.isfinite(stated) else CERTAIN
        if match:
            ratios[match.truth] = max(ratios[match.truth], match.ratio)
        if match and match.ratio > tau:
            confidences[match.truth].append(confidence)
            hits[match.truth].append(detection.id)
        else:
            # Detectors seldom tell a frieze from a lattice, so the image decides where it can.
            kind = truths[0].kind if len(kinds) == 1 else detection.kind
            (ignored if excuse and excuse.ratio > tau else false).append(
                Stray(kind, confidence, detection.id)
            )
    targets = tuple(
        Target(one.kind, tuple(confidences[at]), ratios[at], one.id, tuple(hits[at]))
        for at, one in enumerate(truths)
    )
    return Tally(group_of(len(truths)), targets, tuple(false), tuple(ignored))
