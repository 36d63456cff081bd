"""Which detections of one image are true, in each size band and at each IoU threshold."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from annotators.core.errors import InputError
from annotators.core.metrics import Parameters
from annotators.core.remarks import Case, Remark, quoted
from annotators.core.report import Progress
from annotators.domains.boxes.scoring.coco_loading import Object, Scene
from annotators.domains.boxes.scoring.leftovers import Spot, remarks_on

THRESHOLDS: Final[list[float]] = np.linspace(0.5, 0.95, 10).tolist()
# All, small, medium and large. An area on a border belongs to both sides.
BANDS: Final = ((0, 1e10), (0, 32**2), (32**2, 96**2), (96**2, 1e10))
TRUE, FALSE, IGNORED = 1, 0, -1
# Of one class in one image: all pairs, and those that overlap enough to match.
MAX_PAIRS: Final = 25_000_000
MAX_CLOSE_PAIRS: Final = 1_000_000

_Wishes: TypeAlias = list[tuple[int, list[tuple[bool, float, int]]]]


class Tally(NamedTuple):
    order: tuple[int, str]
    # By label, the count in each band.
    truths: dict[str, list[int]]
    # Of each detection. Its rank is among those of its label.
    labels: list[str]
    scores: list[float]
    ranks: list[int]
    # By detection, band and threshold.
    outcomes: NDArray[np.int8]
    # Beyond the limit for their class.
    dropped: int


def measure(truth: Scene, result: Scene | None, parameters: Parameters, progress: Progress) -> Tally:
    given = result.objects if result else []
    targets = _by_label(truth.objects)
    found = _best_scored(given, parameters)
    kept = [one for objects in found.values() for one in objects]
    areas, (low, high) = np.array([one.area for one in kept])[:, None], np.array(BANDS).T
    outcomes = np.full((len(kept), len(BANDS), len(THRESHOLDS)), FALSE, np.int8)
    outcomes[(areas < low) | (areas > high)] = IGNORED
    start = 0
    for label, objects in found.items():
        if label in targets:
            _match(targets[label], objects, outcomes[start : start + len(objects)], progress)
        start += len(objects)
    return Tally(
        truth.order,
        {label: [sum(_counted(objects, band)) for band in BANDS] for label, objects in targets.items()},
        [one.label for one in kept],
        [one.score for one in kept],
        [rank for objects in found.values() for rank in range(len(objects))],
        outcomes,
        len(given) - len(kept),
    )


def remarks(case: Case) -> Iterator[Remark]:
    """At the lowest threshold, over all sizes."""
    targets = _by_label(case.truth.objects)
    found = _best_scored(case.result.objects if case.result else [], case.parameters)
    true, given, pairs = list[Spot](), list[Spot](), dict[int, int]()
    for label in sorted({*targets, *found}):
        ours, theirs = targets.get(label, []), found.get(label, [])
        counted, places = _counted(ours, BANDS[0]), {}
        for at in (at for at in range(len(ours)) if counted[at]):
            places[at] = len(true)
            true.append(_spot(ours[at]))
        close = _close_pairs(ours, theirs) if ours and theirs else {}
        claims = {at: target for at, target, _ in _claims(_wishes(close, counted), THRESHOLDS[0], ours)}
        for at, one in enumerate(theirs):
            if at in claims and claims[at] not in places:
                yield Remark("ignored", f"{quoted(label)}, on a crowd", (), _spot(one).marks)
                continue
            if at in claims:
                pairs[places[claims[at]]] = len(given)
            given.append(_spot(one))
    yield from remarks_on(true, given, pairs)


def _spot(one: Object) -> Spot:
    return Spot(one.label, (one.x, one.y, one.x + one.width, one.y + one.height), one.id)


def _best_scored(given: Iterable[Object], parameters: Parameters) -> dict[str, list[Object]]:
    return {
        label: objects[: parameters["max_detections"]]
        for label, objects in _by_label(sorted(given, key=lambda one: -one.score)).items()
    }


def _by_label(objects: Iterable[Object]) -> dict[str, list[Object]]:
    groups = defaultdict(list)
    for one in objects:
        groups[one.label].append(one)
    return dict(groups)


def _counted(targets: Sequence[Object], band: tuple[float, float]) -> list[bool]:
    return [not one.crowd and band[0] <= one.area <= band[1] for one in targets]


def _match(
    targets: Sequence[Object], found: Sequence[Object], outcomes: NDArray[np.int8], progress: Progress
) -> None:
    close = _close_pairs(targets, found)
    for band, limits in enumerate(BANDS if close else ()):
        wishes = _wishes(close, _counted(targets, limits))
        for step, threshold in enumerate(THRESHOLDS):
            progress.check()
            for at, _, counts in _claims(wishes, threshold, targets):
                outcomes[at, band, step] = TRUE if counts else IGNORED


def _wishes(close: Mapping[int, list[tuple[int, float]]], counted: Sequence[bool]) -> _Wishes:
    """Targets that count come first, then the higher IoU, then the later in the file."""
    return [
        (at, sorted(((counted[target], iou, target) for target, iou in pairs), reverse=True))
        for at, pairs in close.items()
    ]


def _claims(wishes: _Wishes, threshold: float, targets: Sequence[Object]) -> Iterator[tuple[int, int, bool]]:
    """Each detection that gets a target, with that and whether it counts."""
    taken = set()
    for at, choices in wishes:
        for counts, iou, target in choices:
            if iou >= threshold and target not in taken:
                yield at, target, counts
                if not targets[target].crowd:
                    taken.add(target)
                break


def _close_pairs(targets: Sequence[Object], found: Sequence[Object]) -> dict[int, list[tuple[int, float]]]:
    """For each detection in turn, the targets that it could match, with the IoU."""
    if len(targets) * len(found) > MAX_PAIRS:
        raise InputError(f"One class has more than {MAX_PAIRS:,} pairs of boxes, which is the limit.")
    tx, ty, tw, th = np.array([one[:4] for one in targets]).T
    x, y, w, h = np.array([one[:4] for one in found]).T[:, :, None]
    across = (np.minimum(x + w, tx + tw) - np.maximum(x, tx)).clip(0)
    shared = across * (np.minimum(y + h, ty + th) - np.maximum(y, ty)).clip(0)
    union = np.where([one.crowd for one in targets], w * h, w * h + tw * th - shared)
    ious = np.divide(shared, union, out=np.zeros(shared.shape), where=(shared > 0) & (union > 0))
    rows, columns = np.nonzero(ious >= THRESHOLDS[0])
    if len(rows) > MAX_CLOSE_PAIRS:
        raise InputError(f"More than {MAX_CLOSE_PAIRS:,} pairs of boxes overlap, which is the limit.")
    close = defaultdict(list)
    for at, target, iou in zip(rows.tolist(), columns.tolist(), ious[rows, columns].tolist(), strict=True):
        close[at].append((target, iou))
    return close
