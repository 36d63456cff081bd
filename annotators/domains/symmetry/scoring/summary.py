"""Pooled counts and curves, as JSON, tables, CSV and charts."""

from collections.abc import Iterator, Sequence
from typing import Final

from annotators.core.charts import Chart, Line
from annotators.core.curves import Counts, best_step, sweep
from annotators.core.metrics import (
    Json,
    Measure,
    Parameters,
    Table,
    Tallies,
    detection_measures,
    figure,
    percent,
    rate,
)
from annotators.core.spreadsheets import csv_text
from annotators.domains.symmetry.scoring.counting import Tally

_TAUS: Final = tuple(at / 20 for at in range(21))
_NAMES: Final = {"none": "No symmetry"}
_CURVE_KEYS: Final = ("threshold", "tp", "fp", "fn", "precision", "recall", "f")


def _counts(tally: Tally) -> tuple[int, int, int]:
    tp, fp, fn = tally.counts
    return tp, tp + fn, tp + fp


MEASURES: Final = detection_measures(_counts, "f", "F")
TSR: Final = Measure(
    "tsr", "Tile success ratio", lambda tally: (sum(one.ratio for one in tally.targets), len(tally.targets))
)


def describe(tally: Tally) -> Json:
    repeated = sum(len(target.confidences[1:]) for target in tally.targets)
    return {**tally.counts.figures, "repeated": repeated, "ignored": len(tally.ignored), "group": tally.group}


def describe_lattices(tally: Tally) -> Json:
    ratios = [target.ratio for target in tally.targets]
    return {**describe(tally), "tsr": rate(sum(ratios), len(ratios)), "tsr_by_truth": ratios}


def summarise(tallies: Tallies, parameters: Parameters) -> Json:
    every: list[Tally] = list(tallies.values())
    splits = {group: [one for one in every if one.group == group] for group in ("single", "multiple", "none")}
    tiled = "tau" in parameters
    for kind in ("lattice", "frieze") if tiled else ():
        parts = (tally.of_kind(kind) for tally in every)
        splits[kind] = [part for part in parts if part.targets or part.false or part.ignored]
    return {**_pooled(every, tiled), "splits": {name: _pooled(part, tiled) for name, part in splits.items()}}


def _pooled(tallies: Sequence[Tally], tiled: bool) -> Json:
    targets = [target for tally in tallies for target in tally.targets]
    hits = [max(target.confidences) for target in targets if target.confidences]
    false = [stray.confidence for tally in tallies for stray in tally.false]
    true = [confidence for target in targets for confidence in target.confidences]
    steps = sweep(hits, false, len(targets), true)
    best = best_step(steps)
    pooled: Json = {
        "images": len(tallies),
        **Counts(len(hits), len(false), len(targets) - len(hits)).figures,
        "repeated": len(true) - len(hits),
        "ignored": sum(len(tally.ignored) for tally in tallies),
        "best": best.figures if best else None,
        "curve": [step.figures for step in steps],
    }
    if tiled:
        ratios = [target.ratio for target in targets]
        pooled["tsr"] = rate(sum(ratios), len(ratios))
        pooled["recall_by_tau"] = [
            {"tau": tau, "recall": rate(sum(ratio > tau for ratio in ratios), len(ratios))} for tau in _TAUS
        ]
    return pooled


def _parts(summary: Json) -> Iterator[tuple[str, Json]]:
    yield "all", summary
    yield from ((name, part) for name, part in summary["splits"].items() if part["images"])


def _shown(summary: Json) -> list[tuple[str, Json]]:
    """Without the splits that only repeat the whole."""
    keys = ("tp", "fp", "fn")
    return [
        (_NAMES.get(name, name.capitalize()), part)
        for name, part in _parts(summary)
        if part is summary or any(part[key] != summary[key] for key in keys)
    ]


def tables(summary: Json) -> list[Table]:
    parts, rates = _shown(summary), ("precision", "recall", "f")
    counts = [
        (
            name,
            *(figure(part[key]) for key in ("images", "tp", "fp", "fn")),
            *(percent(part[k]) for k in rates),
        )
        for name, part in parts
    ]
    found = [Table(("All detections", "Images", "TP", "FP", "FN", "Precision", "Recall", "F"), counts)]
    if any(step["threshold"] is not None for step in summary["curve"]):
        rows = [
            (
                name,
                "n/a" if best["threshold"] is None else f"{best['threshold']:g}",
                *(figure(best[key]) for key in ("tp", "fp", "fn")),
                *(percent(best[key]) for key in rates),
            )
            for name, part in parts
            if (best := part["best"]) and best["recall"] is not None
        ]
        found.append(
            Table(("At the best F", "Threshold", "TP", "FP", "FN", "Precision", "Recall", "F"), rows)
        )
    if "tsr" in summary:
        ratios = [(name, percent(part["tsr"])) for name, part in parts if part["tsr"] is not None]
        found.append(Table(("Tile success ratio", "Mean"), ratios))
    return found


def files(tallies: Tallies, parameters: Parameters) -> dict[str, str]:
    summary, texts = summarise(tallies, parameters), {}
    for file, curve, keys in (
        ("precision-recall.csv", "curve", _CURVE_KEYS),
        ("recall-tau.csv", "recall_by_tau", ("tau", "recall")),
    ):
        if curve in summary:
            rows = [(name, *map(step.get, keys)) for name, part in _parts(summary) for step in part[curve]]
            texts[file] = csv_text([("split", *keys), *rows])
    return texts


def charts(summary: Json) -> dict[str, Chart]:
    parts = [(name, part) for name, part in _shown(summary) if part["recall"] is not None]
    lines = []
    for name, part in parts:
        points = [(step["recall"], step["precision"]) for step in part["curve"]]
        best = part["best"]
        lines.append(Line(name, points, (best["recall"], best["precision"]) if best else None))
    found = {"precision-recall": Chart("Precision and recall, with the best F", "Recall", "Precision", lines)}
    if "recall_by_tau" in summary:
        lines = [
            Line(name, [(at["tau"], at["recall"]) for at in part["recall_by_tau"]]) for name, part in parts
        ]
        found["recall-tau"] = Chart(
            "Recall against tau", "Tau: share of the tiles to exceed", "Recall", lines
        )
    return found
