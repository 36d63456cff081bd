"""COCO's average precision and recall of boxes."""

from collections.abc import Mapping, Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from annotators.core.charts import Chart, Line
from annotators.core.metrics import Json, Measure, Metric, Option, Parameters, Table, Tallies, figure
from annotators.core.remarks import confusions_in
from annotators.domains.boxes.scoring.coco_loading import load
from annotators.domains.boxes.scoring.coco_matching import (
    BANDS,
    FALSE,
    IGNORED,
    THRESHOLDS,
    TRUE,
    Tally,
    measure,
    remarks,
)

_RECALLS: Final = np.linspace(0, 1, 101)
_AT_75: Final = 5
_SIZES: Final = ("small", "medium", "large")
_RANKS: Final = (1, 10, 100)
_TITLES: Final = {
    "ap": "AP",
    "ap50": "AP at IoU 0.50",
    "ap75": "AP at IoU 0.75",
    **{f"ap_{size}": f"AP, {size} objects" for size in _SIZES},
    **{f"ar{rank}": f"AR with {rank} for each image" for rank in _RANKS},
    **{f"ar_{size}": f"AR, {size} objects" for size in _SIZES},
}


def _describe(tally: Tally) -> Json:
    truths, outcomes = sum(counts[0] for counts in tally.truths.values()), tally.outcomes[:, 0, 0]
    tp, fp, ignored = (int((outcomes == kind).sum()) for kind in (TRUE, FALSE, IGNORED))
    return {"tp": tp, "fp": fp, "fn": truths - tp, "ignored": ignored, "dropped": tally.dropped}


def _summarise(tallies: Tallies, parameters: Parameters) -> Json:
    ordered: list[Tally] = sorted(tallies.values(), key=lambda tally: tally.order)
    truths: dict[str, NDArray[np.int64]] = {}
    for tally in ordered:
        for label, counts in tally.truths.items():
            truths[label] = truths.get(label, 0) + np.array(counts)
    numbers = {label: at for at, label in enumerate(sorted(truths))}
    classes = np.array([numbers.get(label, -1) for tally in ordered for label in tally.labels], int)
    scores = np.array([score for tally in ordered for score in tally.scores])
    ranking = np.lexsort((-scores, classes))
    ranks = np.array([rank for tally in ordered for rank in tally.ranks])[ranking]
    outcomes = np.concatenate([tally.outcomes for tally in ordered])[ranking]
    starts = np.searchsorted(classes[ranking], range(len(numbers) + 1))
    per_class, curves = {}, []
    for label, at in numbers.items():
        if truths[label][0]:
            own = slice(starts[at], starts[at + 1])
            per_class[label], curve = _of_class(outcomes[own], ranks[own], truths[label].tolist())
            curves.append(curve)
    mean = np.mean(curves, axis=0) if curves else np.zeros((len(THRESHOLDS), 0))
    return {
        **{key: _mean([figures[key] for figures in per_class.values()]) for key in _TITLES},
        "truths": sum(figures["truths"] for figures in per_class.values()),
        "detections": len(scores),
        "dropped": sum(tally.dropped for tally in ordered),
        "classes": per_class,
        "curves": {"0.50": mean[0].tolist(), "0.75": mean[_AT_75].tolist()},
    }


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def _of_class(
    outcomes: NDArray[np.int8], ranks: NDArray[np.int64], truths: Sequence[int]
) -> tuple[Json, NDArray[np.float64]]:
    curve = _precisions(outcomes[:, 0], truths[0])
    figures: Json = dict.fromkeys(_TITLES)
    figures.update(ap=float(curve.mean()), ap50=float(curve[0].mean()), ap75=float(curve[_AT_75].mean()))
    for rank in _RANKS:
        figures[f"ar{rank}"] = _recall(outcomes[ranks < rank, 0], truths[0])
    for band, size in enumerate(_SIZES, start=1):
        if truths[band]:
            figures[f"ap_{size}"] = float(_precisions(outcomes[:, band], truths[band]).mean())
            figures[f"ar_{size}"] = _recall(outcomes[:, band], truths[band])
    return {**figures, "truths": truths[0], "detections": len(ranks)}, curve


def _recall(outcomes: NDArray[np.int8], truths: int) -> float:
    return int((outcomes == TRUE).sum()) / truths / len(THRESHOLDS)


def _precisions(outcomes: NDArray[np.int8], truths: int) -> NDArray[np.float64]:
    """For each threshold, the best precision at or beyond each recall."""
    rows = []
    for column in outcomes.T:
        places = np.flatnonzero(column[column != IGNORED] == TRUE) + 1
        hits = np.arange(1, len(places) + 1)
        best = np.maximum.accumulate(np.append(hits / places, 0)[::-1])[::-1]
        rows.append(best[np.searchsorted(hits / truths, _RECALLS)])
    return np.array(rows)


def _tables(summary: Json) -> list[Table]:
    keys = ("truths", "detections", "ap", "ap50", "ap75", "ar100")
    rows = [(title, figure(summary[key])) for key, title in _TITLES.items()]
    if summary["dropped"]:
        rows.append(("Detections beyond the limit", figure(summary["dropped"])))
    return [
        Table(("Measure", "Value"), rows),
        Table(
            ("Class", "Truths", "Detections", "AP", "AP50", "AP75", "AR100"),
            [(label, *(figure(one[key]) for key in keys)) for label, one in summary["classes"].items()],
        ),
    ]


def _charts(summary: Json) -> Mapping[str, Chart]:
    lines = [
        Line(f"IoU {name}", list(zip(_RECALLS.tolist(), curve, strict=True)))
        for name, curve in summary["curves"].items()
        if curve
    ]
    return {"precision-recall": Chart("Mean over the classes", "Recall", "Precision", lines)} if lines else {}


def _notes(parameters: Parameters) -> list[str]:
    return [
        f"In each image and class, the {parameters['max_detections']:,} best-scored detections each take the "
        "free truth of highest IoU, if that is at least the threshold. Shapes count as their upright boxes.",
        "AP is the mean over IoU 0.50, 0.55, …, 0.95, over 101 recalls and over the classes that have truth.",
        "A detection of a crowd or a “don't care” region counts neither way.",
        f"Sizes part at areas of {BANDS[2][0]:,} and {BANDS[2][1]:,} pixels; a truth's stated area is used.",
        "Equal scores keep the order of the truth's image ids, or else names, and then that of the file.",
    ]


COCO: Final = Metric(
    key="coco",
    title="COCO",
    version=1,
    about="Labelled boxes, by COCO's average precision and recall.",
    options=(
        Option(
            "max_detections",
            "Detections",
            100,
            "How many detections count in each image and class.",
            minimum=100,
            maximum=100_000,
        ),
    ),
    load=load,
    measure=measure,
    describe=_describe,
    summarise=_summarise,
    measures=tuple(Measure(key, _TITLES[key]) for key in ("ap", "ap50", "ap75", "ar100")),
    errors=lambda tally: sum(_describe(tally)[key] for key in ("fp", "fn")),
    errors_are="missed objects and false detections, at IoU 0.50 and whatever their score",
    remarks=remarks,
    confusions=lambda case: confusions_in("Labels, at IoU 0.50", remarks(case)),
    result_suffix=".json",
    suits=lambda labels: 1,
    notes=_notes,
    charts=_charts,
    tables=_tables,
    columns=(
        ("tp", "Truths that were found, at IoU 0.50"),
        ("fp", "Detections that fit no free truth"),
        ("fn", "Truths that were missed"),
        ("ignored", "Detections of crowds"),
        ("dropped", "Detections beyond the limit for their class"),
    ),
)
